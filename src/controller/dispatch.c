/* Does whatever is due, a little on each turn of the loop, and sets the timer for the rest. */
#include "base/error.h"
#include "controller/controller.h"
#include "controller/run.h"

#include <inttypes.h>

enum {
    TURN_STEPS = 128,
    TURN_NS = 5 * 1000 * 1000
};

static bool may_start_runs(const ksettle_controller *controller)
{
    if (controller->stopping || !ksettle__controller_may_act(controller))
        return false;
    return ksettle__watches_listed(controller) &&
           (controller->opts.run_while_stale || ksettle_controller_fresh(controller));
}

/* Returns when the next run will time out. */
static uint64_t time_out_runs(ksettle_controller *controller, uint64_t now_ms)
{
    const uint32_t timeout_ms = controller->opts.run_timeout_ms;
    KSETTLE__RING_EACH (node, &controller->runs) {
        ksettle_run *run = KSETTLE__CONTAINER(node, ksettle_run, link);
        if (run->started_ms + timeout_ms > now_ms)
            return run->started_ms + timeout_ms;
        if (run->cut_off)
            continue;
        controller->stats.runs_timed_out++;
        ksettle__run_cut_off(run, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                                     "the run was still open after %" PRIu32 " ms",
                                                     timeout_ms));
    }
    return KSETTLE__NEVER;
}

/* Acts on the deadlines that have passed, and returns the next. */
static uint64_t meet_deadlines(ksettle_controller *controller, uint64_t now_ms)
{
    if (now_ms >= controller->recovery_ms) {
        controller->recovery_ms = KSETTLE__NEVER;
        ksettle__keys_enqueue_all(controller, false);
    }
    if (now_ms >= controller->resync_ms) {
        controller->resync_ms = now_ms + controller->opts.resync_ms;
        ksettle__keys_enqueue_all(controller, true);
    }
    if (now_ms >= controller->stop_deadline_ms) {
        controller->stop_deadline_ms = KSETTLE__NEVER;
        controller->term = 0;
        ksettle__controller_cut_off(controller, "the controller was stopped");
    }
    const uint64_t times[] = {time_out_runs(controller, now_ms), ksettle__lag_review(controller),
                              controller->recovery_ms, controller->resync_ms,
                              controller->stop_deadline_ms};
    uint64_t next_ms = KSETTLE__NEVER;
    for (size_t i = 0; i < KSETTLE__COUNT(times); i++)
        next_ms = KSETTLE__MIN(next_ms, times[i]);
    return next_ms;
}

static bool finish_stop(ksettle_controller *controller)
{
    if (!controller->stopping || !ksettle__ring_empty(&controller->runs) ||
        ksettle__recorder_busy(&controller->recorder))
        return false;
    controller->stopped = true;
    ksettle__election_leave(&controller->follower);
    const ksettle_stopped_cb on_stopped = controller->on_stopped;
    controller->on_stopped = NULL;
    if (on_stopped)
        on_stopped(controller->stopped_arg);
    return on_stopped != NULL;
}

/* False if there was nothing to do. A step calls the user at most once. */
static bool take_step(ksettle_controller *controller, uint64_t now_ms)
{
    ksettle__ring *awake = ksettle__ring_shift(&controller->awake);
    if (awake) {
        ksettle__run_advance(KSETTLE__CONTAINER(awake, ksettle_run, awake_link));
        return true;
    }
    if (ksettle__recorder_step(&controller->recorder))
        return true;
    uint64_t waited_ms;
    ksettle__work *work = may_start_runs(controller)
                              ? ksettle__queue_take(&controller->queue, now_ms, &waited_ms)
                              : NULL;
    if (!work)
        return finish_stop(controller);
    controller->stats.queue_ms += waited_ms;
    ksettle__key *key = KSETTLE__CONTAINER(work, ksettle__key, work);
    if (!ksettle__key_refile(controller, key))
        ksettle__run_start(controller, key);
    return true;
}

static void on_timer(uv_timer_t *timer)
{
    ksettle__controller_wake(timer->data);
}

static void rest(ksettle_controller *controller, uint64_t deadline_ms, uint64_t now_ms)
{
    const uint64_t event_ms = ksettle__recorder_next_ms(&controller->recorder);
    const uint64_t run_ms =
        may_start_runs(controller) ? ksettle__queue_next_ms(&controller->queue) : KSETTLE__NEVER;
    const uint64_t next_ms = KSETTLE__MIN(deadline_ms, KSETTLE__MIN(event_ms, run_ms));
    uv_idle_stop(&controller->idle);
    if (next_ms == KSETTLE__NEVER)
        uv_timer_stop(&controller->timer);
    else
        uv_timer_start(&controller->timer, on_timer, next_ms > now_ms ? next_ms - now_ms : 0, 0);
}

static void on_idle(uv_idle_t *idle)
{
    ksettle_controller *controller = idle->data;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    const uint64_t until_ns = uv_hrtime() + TURN_NS;
    const uint64_t deadline_ms = meet_deadlines(controller, now_ms);

    /* Only a turn in which nothing happened knows every deadline. */
    if (!take_step(controller, now_ms)) {
        rest(controller, deadline_ms, now_ms);
        return;
    }
    for (int steps = 1; steps < TURN_STEPS && !controller->closed && uv_hrtime() < until_ns;
         steps++)
        if (!take_step(controller, now_ms))
            return;
}

void ksettle__controller_wake(ksettle_controller *controller)
{
    if (!controller->closed)
        uv_idle_start(&controller->idle, on_idle);
}
