/* Does whatever is due, a little on each turn of the loop, and sets the timer for the rest. */
#include "base/duration.h"
#include "base/error.h"
#include "operator/controller.h"

enum {
    TURN_STEPS = 128,
    TURN_NS = 5 * 1000 * 1000
};

static bool may_start_runs(const ksettle_controller *controller)
{
    if (controller->stopping || !ksettle__controller_may_act(controller))
        return false;
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++)
        if (watch->listing)
            return false;
    return controller->context.opts.run_while_stale ||
           !ksettle__controller_unready(controller, true);
}

static void decide_sync(ksettle_controller *controller, uint64_t now_ms)
{
    const ksettle__watch *late = ksettle__controller_unready(controller, false);
    if (late && now_ms < controller->sync_deadline_ms)
        return;
    controller->sync_decided = true;
    controller->sync_deadline_ms = KSETTLE__NEVER;
    if (!late)
        return;
    char limit[KSETTLE__DURATION_SIZE];
    const ksettle_error *cause = ksettle_informer_last_error(late->informer);
    controller->sync_error = ksettle__error_new(
        KSETTLE_ETIMEDOUT, "the cache of %s did not sync in %s: %s", late->cache.spelling,
        ksettle__duration_format(limit, controller->context.opts.sync_timeout_ms),
        cause ? cause->message : "its list is still under way");
    if (!controller->on_synced)
        ksettle__controller_log(controller, NULL, NULL, KSETTLE_LOG_ERROR, "%s",
                                controller->sync_error->message);
}

/* Acts on the deadlines that have passed, and returns the next. */
static uint64_t meet_deadlines(ksettle_controller *controller, uint64_t now_ms)
{
    if (!controller->sync_decided)
        decide_sync(controller, now_ms);
    if (now_ms >= controller->stop_deadline_ms) {
        controller->stop_deadline_ms = KSETTLE__NEVER;
        controller->term = 0;
        ksettle__runs_cut_off(controller, "the controller was stopped");
    }
    const uint64_t times[] = {ksettle__runs_time_out(controller, now_ms),
                              ksettle__schedule_advance(&controller->schedule, now_ms),
                              controller->sync_deadline_ms, controller->stop_deadline_ms};
    uint64_t next_ms = KSETTLE__NEVER;
    for (size_t i = 0; i < KSETTLE__COUNT(times); i++)
        next_ms = KSETTLE__MIN(next_ms, times[i]);
    return next_ms;
}

static bool report_sync(ksettle_controller *controller)
{
    const ksettle_synced_cb on_synced = controller->on_synced;
    if (!on_synced || !controller->sync_decided)
        return false;
    controller->on_synced = NULL;
    on_synced(controller, controller->sync_error, controller->synced_arg);
    return true;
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
    if (report_sync(controller) || ksettle__runs_step(controller) ||
        ksettle__recorder_step(&controller->recorder))
        return true;
    uint64_t waited_ms;
    ksettle__key *key = NULL;
    if (may_start_runs(controller))
        key = ksettle__schedule_take(&controller->schedule, now_ms, &waited_ms);
    if (!key)
        return finish_stop(controller);
    ksettle__histogram_observe(&controller->context.stats.queue_time, (double)waited_ms / 1000);
    ksettle__runs_start(controller, key);
    return true;
}

static void on_timer(uv_timer_t *timer)
{
    ksettle__controller_wake(timer->data);
}

static void rest(ksettle_controller *controller, uint64_t deadline_ms, uint64_t now_ms)
{
    const uint64_t event_ms = ksettle__recorder_next_ms(&controller->recorder);
    uint64_t run_ms = KSETTLE__NEVER;
    if (may_start_runs(controller))
        run_ms = ksettle__queue_next_ms(&controller->schedule.queue);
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
