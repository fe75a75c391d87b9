#include "sidecar/reaper.h"

#include <stdbool.h>
#include <sys/wait.h>

enum {
    PAUSE_MS = 10
};

typedef struct claim {
    pid_t pid;
    bool by_libuv;
} claim;

static void check_handle(uv_handle_t *handle, void *arg)
{
    claim *child = arg;
    if (handle->type == UV_PROCESS && uv_is_active(handle) &&
        uv_process_get_pid((uv_process_t *)handle) == child->pid)
        child->by_libuv = true;
}

/* Each is looked at before it is taken: libuv never reports a child that another has waited for. */
static void reap(uv_timer_t *timer)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
            return;
        claim child = {.pid = ended.si_pid};
        uv_walk(timer->loop, check_handle, &child);
        if (child.by_libuv) {
            uv_timer_start(timer, reap, PAUSE_MS, 0); /* orphans may stand behind it */
            return;
        }
        waitpid(child.pid, NULL, WNOHANG);
    }
}

static void on_child_ended(uv_signal_t *signal, int number)
{
    uv_timer_t *timer = signal->data;
    (void)number;
    if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, reap, PAUSE_MS, 0);
}

void sidecar_reaper_start(sidecar_reaper *reaper, uv_loop_t *loop)
{
    uv_timer_init(loop, &reaper->timer);
    uv_signal_init(loop, &reaper->signal);
    reaper->signal.data = &reaper->timer;
    uv_signal_start(&reaper->signal, on_child_ended, SIGCHLD);
    uv_timer_start(&reaper->timer, reap, 0, 0);
}

void sidecar_reaper_close(sidecar_reaper *reaper)
{
    uv_close((uv_handle_t *)&reaper->signal, NULL);
    uv_close((uv_handle_t *)&reaper->timer, NULL);
}
