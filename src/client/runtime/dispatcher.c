#include "client/runtime/dispatcher.h"

#include "base/misread.h"
#include "base/time.h"

#include <assert.h>

enum {
    /* Less than this is a busy machine, or a wall clock that is being corrected. */
    SLACK_MS = 1000,
    TURN_BUDGET_NS = 2 * 1000 * 1000,
};

uint64_t ksettle__clock_set(ksettle__clock *clock, uint64_t monotonic_ms, uint64_t wall_ms)
{
    const uint64_t before_ms = clock->now_ms;
    if (before_ms != 0) {
        const uint64_t expected_ms = clock->wall_ms + monotonic_ms + clock->skipped_ms - before_ms;
        if (wall_ms > expected_ms + SLACK_MS)
            clock->skipped_ms += wall_ms - expected_ms;
    }
    clock->wall_ms = wall_ms;
    clock->now_ms = monotonic_ms + clock->skipped_ms;
    if (before_ms != 0 && clock->now_ms > before_ms + KSETTLE__CLOCK_TICK_MS + SLACK_MS) {
        clock->held_from_ms = before_ms;
        clock->held_until_ms = clock->now_ms;
    }
    return clock->now_ms;
}

uint64_t ksettle__clock_read(ksettle__clock *clock)
{
    return ksettle__clock_set(clock, uv_hrtime() / 1000000,
                              (uint64_t)ksettle__timestamp_now_us() / 1000);
}

uint64_t ksettle__clock_now(ksettle__clock *clock, const uv_loop_t *loop)
{
    if (clock->turn_ms == uv_now(loop))
        return clock->now_ms;
    clock->turn_ms = uv_now(loop);
    return ksettle__clock_read(clock);
}

uint64_t ksettle__clock_to_loop(const ksettle__clock *clock, uint64_t time_ms)
{
    if (time_ms <= clock->skipped_ms)
        return 1;
    return time_ms - clock->skipped_ms;
}

static ksettle__task *task_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle__task, link);
}

static void on_handle_closed(uv_handle_t *handle)
{
    ksettle__dispatcher *dispatcher = handle->data;
    if (--dispatcher->open_handles == 0)
        dispatcher->on_closed(dispatcher);
}

static void run_for_a_while(ksettle__ring *tasks)
{
    if (ksettle__ring_empty(tasks))
        return;
    const uint64_t stop_ns = uv_hrtime() + TURN_BUDGET_NS;
    do {
        ksettle__task *task = task_of(ksettle__ring_shift(tasks));
        task->run(task);
        ksettle__misread_clear(); /* or a run that is held would take it for its own */
    } while (!ksettle__ring_empty(tasks) && uv_hrtime() < stop_ns);
}

/* An idle handle lets the loop poll between turns, which a timer that re-arms itself would not. */
static void on_idle(uv_idle_t *idle)
{
    ksettle__dispatcher *dispatcher = idle->data;
    run_for_a_while(&dispatcher->ready);

    /* While closing, the last callback of a request may still touch a handle that was closed. */
    if (ksettle__ring_empty(&dispatcher->ready) || !dispatcher->on_closed)
        run_for_a_while(&dispatcher->retired);
    if (!ksettle__ring_empty(&dispatcher->ready) || !ksettle__ring_empty(&dispatcher->retired))
        return;
    uv_idle_stop(idle);
    if (dispatcher->on_closed) {
        uv_close((uv_handle_t *)&dispatcher->idle, on_handle_closed);
        uv_close((uv_handle_t *)&dispatcher->timer, on_handle_closed);
    }
}

static void on_timer(uv_timer_t *timer);

static void arm_timer(ksettle__dispatcher *dispatcher)
{
    const uint64_t now_ms = uv_now(dispatcher->timer.loop);
    uint64_t due_ms = now_ms + KSETTLE__CLOCK_TICK_MS;
    ksettle__clock_now(&dispatcher->clock, dispatcher->timer.loop);
    if (!ksettle__ring_empty(&dispatcher->timed))
        due_ms = KSETTLE__MIN(due_ms, task_of(dispatcher->timed.next)->due_ms);
    uv_timer_start(&dispatcher->timer, on_timer, KSETTLE__MAX(due_ms, now_ms) - now_ms, 0);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle__dispatcher *dispatcher = timer->data;
    KSETTLE__RING_EACH (link, &dispatcher->timed) {
        if (task_of(link)->due_ms > uv_now(timer->loop))
            break;
        ksettle__task_post(dispatcher, task_of(link));
    }
    arm_timer(dispatcher);
}

void ksettle__dispatcher_init(ksettle__dispatcher *dispatcher, uv_loop_t *loop)
{
    *dispatcher = (ksettle__dispatcher){.open_handles = 2};
    ksettle__ring_init(&dispatcher->ready);
    ksettle__ring_init(&dispatcher->timed);
    ksettle__ring_init(&dispatcher->retired);
    uv_idle_init(loop, &dispatcher->idle);
    uv_timer_init(loop, &dispatcher->timer);
    dispatcher->idle.data = dispatcher;
    dispatcher->timer.data = dispatcher;
    arm_timer(dispatcher);
}

void ksettle__dispatcher_close(ksettle__dispatcher *dispatcher, ksettle__dispatcher_fn on_closed)
{
    assert(!dispatcher->on_closed);
    dispatcher->on_closed = on_closed;
    uv_idle_start(&dispatcher->idle, on_idle);
}

void ksettle__task_init(ksettle__task *task, ksettle__task_fn run)
{
    *task = (ksettle__task){.run = run};
    ksettle__ring_init(&task->link);
}

void ksettle__task_cancel(ksettle__task *task)
{
    ksettle__ring_remove(&task->link);
    task->due_ms = 0;
}

void ksettle__task_post(ksettle__dispatcher *dispatcher, ksettle__task *task)
{
    assert(task->run);
    if (task->due_ms == 0 && !ksettle__ring_empty(&task->link))
        return;
    ksettle__task_cancel(task);
    ksettle__ring_append(&dispatcher->ready, &task->link);
    uv_idle_start(&dispatcher->idle, on_idle);
}

void ksettle__task_post_at(ksettle__dispatcher *dispatcher, ksettle__task *task, uint64_t due_ms)
{
    if (due_ms <= uv_now(dispatcher->timer.loop)) {
        ksettle__task_post(dispatcher, task);
        return;
    }
    ksettle__task_cancel(task);
    task->due_ms = due_ms;
    /* From the back: writes that wait for the rate limit, the one long queue, come in order. */
    ksettle__ring *later = &dispatcher->timed;
    while (later->previous != &dispatcher->timed && task_of(later->previous)->due_ms > due_ms)
        later = later->previous;
    ksettle__ring_append(later, &task->link);
    if (dispatcher->timed.next == &task->link)
        arm_timer(dispatcher);
}

void ksettle__task_retire(ksettle__dispatcher *dispatcher, ksettle__task *task,
                          ksettle__task_fn destroy)
{
    ksettle__task_cancel(task);
    task->run = destroy;
    ksettle__ring_append(&dispatcher->retired, &task->link);
    uv_idle_start(&dispatcher->idle, on_idle);
}
