/*
 * The descriptor is libuv's own epoll descriptor. That shows I/O but not timers or queued tasks, so
 * a timerfd is polled with the rest, and set after each step to when libuv next wants to run.
 */
#include "base/error.h"
#include "base/file.h"
#include "base/macros.h"
#include "client/runtime/child.h"

#include <assert.h>
#include <errno.h>
#include <ksettle/embed.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
    LONGEST_PAUSE_MS = 1000,
    NS_PER_MS = 1000 * 1000,
};

struct ksettle_loop {
    uv_loop_t uv;
    uv_poll_t alarm;
    int alarm_fd;
    ksettle_client *client; /* NULL once it has closed */
    ksettle__child child;
    bool stepping;
    bool closing;
};

/* Setting a timerfd also clears it, so it is never read. */
static void on_alarm(uv_poll_t *alarm, int status, int events)
{
    (void)alarm, (void)status, (void)events;
}

static void set_alarm(const ksettle_loop *loop, int delay_ms)
{
    /* One nanosecond more, as a time of zero would turn it off. */
    const struct itimerspec when = {
        .it_value = {.tv_sec = delay_ms / 1000, .tv_nsec = (long)(delay_ms % 1000) * NS_PER_MS + 1},
    };
    timerfd_settime(loop->alarm_fd, 0, &when, NULL);
}

static void destroy(ksettle_loop *loop)
{
    assert(!loop->stepping && !loop->client);
    loop->stepping = true;
    if (loop->alarm.loop)
        uv_close((uv_handle_t *)&loop->alarm, NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    if (loop->alarm_fd >= 0)
        close(loop->alarm_fd);
    /* A handle of the user's that is open but idle still points into the loop. */
    if (uv_loop_close(&loop->uv) == 0)
        free(loop);
}

/* Returns false if a callback closed the loop, which is then gone. */
static bool step(ksettle_loop *loop)
{
    if (loop->stepping)
        return false;
    loop->stepping = true;
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    loop->stepping = false;
    if (loop->closing) {
        destroy(loop);
        return false;
    }
    uv_update_time(&loop->uv);
    int delay_ms = uv_backend_timeout(&loop->uv);
    if (delay_ms < 0 || delay_ms > LONGEST_PAUSE_MS)
        delay_ms = LONGEST_PAUSE_MS;
    set_alarm(loop, delay_ms);
    return true;
}

/* Returns 0 or a libuv code. */
static int start_alarm(ksettle_loop *loop)
{
    loop->alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (loop->alarm_fd < 0)
        return uv_translate_sys_error(errno);
    int rc = uv_poll_init(&loop->uv, &loop->alarm, loop->alarm_fd);
    if (rc == 0)
        rc = uv_poll_start(&loop->alarm, UV_READABLE, on_alarm);
    if (rc != 0)
        return rc;
    /* libuv hands a descriptor to the kernel only when it runs. */
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    set_alarm(loop, 0);
    return 0;
}

static int fail_to_make(int uv_code, ksettle_error **error)
{
    if (uv_code == UV_ENOMEM)
        return KSETTLE__NOMEM(error);
    return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "cannot make an event loop: %s",
                         uv_strerror(uv_code));
}

static void on_client_closed(ksettle__child *child)
{
    KSETTLE__CONTAINER(child, ksettle_loop, child)->client = NULL;
}

int ksettle_loop_new(const ksettle_client_opts *opts, ksettle_loop **loop, ksettle_error **error)
{
    *loop = NULL;
    ksettle_loop *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = ksettle__loop_init(&made->uv);
    if (rc != 0) {
        free(made);
        return fail_to_make(rc, error);
    }
    if ((rc = start_alarm(made))) {
        destroy(made);
        return fail_to_make(rc, error);
    }
    if ((rc = ksettle_client_new(&made->uv, opts, &made->client, error)) ||
        (rc = ksettle__child_attach(made->client, &made->child, on_client_closed, error))) {
        ksettle_loop_close(made);
        return rc;
    }
    *loop = made;
    return 0;
}

ksettle_client *ksettle_loop_client(const ksettle_loop *loop)
{
    return loop->client;
}

int ksettle_loop_fd(const ksettle_loop *loop)
{
    return uv_backend_fd(&loop->uv);
}

void ksettle_loop_step(ksettle_loop *loop)
{
    step(loop);
}

bool ksettle_loop_wait(ksettle_loop *loop, ksettle_done_fn done, void *arg, uint32_t timeout_ms)
{
    const uint64_t deadline_ms = uv_hrtime() / NS_PER_MS + timeout_ms;
    struct pollfd due = {.fd = ksettle_loop_fd(loop), .events = POLLIN};
    while (step(loop) && loop->client) {
        if (done && done(arg))
            return true;
        const uint64_t now_ms = uv_hrtime() / NS_PER_MS;
        uint64_t left_ms = LONGEST_PAUSE_MS;
        if (timeout_ms != KSETTLE_NEVER)
            left_ms = deadline_ms - KSETTLE__MIN(now_ms, deadline_ms);
        if (left_ms == 0)
            break;
        poll(&due, 1, (int)KSETTLE__MIN(left_ms, (uint64_t)LONGEST_PAUSE_MS));
    }
    return false;
}

typedef struct gate_wait {
    ksettle_gate_opts given;
    bool ended;
} gate_wait;

static void on_gate_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    const gate_wait *wait = arg;
    if (wait->given.on_event)
        wait->given.on_event(gate, event, wait->given.arg);
}

static void on_gate_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    gate_wait *wait = arg;
    wait->ended = true;
    if (wait->given.on_done)
        wait->given.on_done(gate, outcome, wait->given.arg);
}

static bool has_ended(void *wait)
{
    return ((const gate_wait *)wait)->ended;
}

int ksettle_loop_wait_gate(ksettle_loop *loop, const ksettle_gate_opts *given, ksettle_gate **gate,
                           ksettle_error **error)
{
    *gate = NULL;
    gate_wait wait = {0};
    int rc = ksettle__options_read(&wait.given, sizeof wait.given, given, error);
    if (rc != 0)
        return rc;
    if (wait.given.mode == KSETTLE_GATE_WATCH)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a gate that watches would never end");
    if (wait.given.contexts && *wait.given.contexts)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a blocking wait has only its loop's own client, and no contexts");
    if (loop->stepping)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a callback cannot wait for a gate");
    if (!loop->client)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the client has closed");

    ksettle_gate_opts opts = wait.given;
    opts.size = sizeof opts;
    opts.on_event = on_gate_event;
    opts.on_done = on_gate_done;
    opts.arg = &wait;
    ksettle_gate *started;
    if ((rc = ksettle_gate_start(loop->client, &opts, &started, error)))
        return rc;
    if (!ksettle_loop_wait(loop, has_ended, &wait, KSETTLE_NEVER))
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the client has closed");
    *gate = started;
    return 0;
}

void ksettle_loop_close(ksettle_loop *loop)
{
    if (!loop || loop->closing)
        return;
    loop->closing = true;
    ksettle_client_close(loop->client);
    if (!loop->stepping)
        destroy(loop);
}
