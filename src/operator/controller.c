/*
 * A controller's life, and its turns. Whatever may give it something to do wakes it. On each turn
 * of the loop it then meets its deadlines and takes a bounded number of steps. A turn with no step
 * to take sets the alarm for the next deadline, and the controller sleeps.
 *
 * The turns are an idle handle's and not tasks of the client, so that the changes which arrive
 * together are all queued before a key is taken.
 */
#include "operator/controller.h"

#include "base/error.h"
#include "base/metrics.h"
#include "base/time.h"
#include "client/runtime/client.h"
#include "gate/sharing.h"

#include <assert.h>
#include <stdlib.h>

enum {
    TURN_STEPS = 128,
    TURN_NS = 5 * 1000 * 1000
};

/* Leading and stopping */

void ksettle__controller_cut_off(ksettle_controller *controller, const char *why)
{
    controller->leading = false;
    controller->schedule.open = false;
    ksettle__runs_cut_off(controller, why);
    ksettle__events_cancel(controller);
    ksettle__controller_wake(controller);
}

static void on_term(ksettle__follower *follower, bool leading)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    assert(controller->state < KSETTLE__CONTROLLER_STOPPED);
    if (!leading) {
        ksettle__controller_cut_off(controller, "the lease was lost");
        return;
    }
    controller->leading = true;
    controller->schedule.open = controller->state == KSETTLE__CONTROLLER_RUNNING;

    /* The caches may not yet show what the last leader wrote. */
    ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(controller, i)); i++) {
        cache->listing = true;
        ksettle_informer_relist(cache->informer);
    }
    ksettle__schedule_add(&controller->schedule, NULL, NULL, KSETTLE__LISTED,
                          ksettle__controller_now_ms(controller));
    ksettle__controller_wake(controller);
}

static void begin_stop(ksettle__follower *follower, uint32_t grace_ms)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    assert(controller->state != KSETTLE__CONTROLLER_CLOSED);
    const uint64_t deadline_ms = ksettle__controller_now_ms(controller) + grace_ms;
    controller->stop_deadline_ms = KSETTLE__MIN(controller->stop_deadline_ms, deadline_ms);
    controller->state = KSETTLE__CONTROLLER_STOPPING;
    controller->schedule.open = false;
    ksettle__events_flush(controller);
    ksettle__controller_wake(controller);
}

void ksettle__controller_stop(ksettle_controller *controller, uint32_t grace_ms,
                              ksettle_stopped_cb on_stopped, void *arg)
{
    assert(!controller->on_stopped);
    controller->on_stopped = on_stopped;
    controller->stopped_arg = arg;
    begin_stop(&controller->follower, grace_ms);
}

/* Syncing */

/* The first watch that has not synced; with `or_stale`, that is not fresh. Or NULL. */
static const ksettle__cache *first_unready(const ksettle_controller *controller, bool or_stale)
{
    const ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(controller, i)); i++)
        if (!ksettle_informer_synced(cache->informer) ||
            (or_stale && !ksettle_informer_fresh(cache->informer)))
            break;
    return cache;
}

int ksettle_controller_check(const ksettle_controller *controller, ksettle_error **error)
{
    const ksettle__cache *cache = first_unready(controller, true);
    if (!cache)
        return 0;
    const char *state = ksettle_informer_synced(cache->informer) ? "is stale" : "has not synced";
    const ksettle_error *cause = ksettle__informer_last_error(cache->informer);
    if (!cause)
        return KSETTLE__FAIL(error, KSETTLE_EBUSY, "the cache of %s %s", cache->spelling, state);
    ksettle__error_give(error, ksettle__error_like(cause, "the cache of %s %s: %s", cache->spelling,
                                                   state, cause->message));
    return cause->code;
}

void ksettle_controller_when_synced(ksettle_controller *controller, ksettle_synced_cb on_synced,
                                    void *arg)
{
    controller->on_synced = on_synced;
    controller->synced_arg = arg;
    ksettle__controller_wake(controller);
}

static void decide_sync(ksettle_controller *controller, uint64_t now_ms)
{
    const ksettle__cache *late = first_unready(controller, false);
    if (late && now_ms < controller->sync_deadline_ms)
        return;
    controller->sync_decided = true;
    controller->sync_deadline_ms = KSETTLE__NEVER;
    if (!late)
        return;
    char limit[KSETTLE__DURATION_SIZE];
    const char *cause = "its list is still under way";
    if (ksettle__informer_last_error(late->informer))
        cause = ksettle__informer_last_error(late->informer)->message;
    controller->sync_error = ksettle__error_new(
        KSETTLE_ETIMEDOUT, "the cache of %s did not sync in %s: %s", late->spelling,
        ksettle__duration_format(limit, controller->context.opts.sync_timeout_ms), cause);
    if (!controller->on_synced)
        ksettle__run_context_log(&controller->context, NULL, NULL, KSETTLE_LOG_ERROR, "%s",
                                 controller->sync_error->message);
}

/* Turns */

static bool may_start_runs(const ksettle_controller *controller)
{
    if (controller->state != KSETTLE__CONTROLLER_RUNNING ||
        !ksettle__controller_may_act(controller))
        return false;
    const ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(controller, i)); i++)
        if (cache->listing)
            return false;
    return controller->context.opts.run_while_stale || !first_unready(controller, true);
}

/* Acts on the deadlines that have passed, and returns the next. */
static uint64_t meet_deadlines(ksettle_controller *controller, uint64_t now_ms)
{
    if (!controller->sync_decided)
        decide_sync(controller, now_ms);
    if (now_ms >= controller->stop_deadline_ms) {
        controller->stop_deadline_ms = KSETTLE__NEVER;
        ksettle__controller_cut_off(controller, "the controller was stopped");
    }
    const uint64_t timeout_ms = ksettle__runs_time_out(controller, now_ms);
    const uint64_t schedule_ms = ksettle__schedule_advance(&controller->schedule, now_ms);
    const uint64_t own_ms =
        KSETTLE__MIN(controller->sync_deadline_ms, controller->stop_deadline_ms);
    return KSETTLE__MIN(own_ms, KSETTLE__MIN(timeout_ms, schedule_ms));
}

/* False if there was nothing to do. A step calls the user at most once. */
static bool take_step(ksettle_controller *controller, uint64_t now_ms)
{
    assert(controller->state != KSETTLE__CONTROLLER_CLOSED);
    const ksettle_synced_cb on_synced = controller->on_synced;
    if (on_synced && controller->sync_decided) {
        controller->on_synced = NULL;
        on_synced(controller, controller->sync_error, controller->synced_arg);
        return true;
    }
    if (ksettle__runs_step(controller) || ksettle__events_step(controller))
        return true;

    if (may_start_runs(controller)) {
        uint64_t waited_ms;
        ksettle__key *key = ksettle__schedule_take(&controller->schedule, now_ms, &waited_ms);
        if (!key)
            return false;
        ksettle__histogram_observe(&controller->context.stats.queue_time, (double)waited_ms / 1000);
        ksettle__runs_start(controller, key);
        return true;
    }

    if (controller->state != KSETTLE__CONTROLLER_STOPPING ||
        !ksettle__ring_empty(&controller->runs) || ksettle__events_busy(controller))
        return false;
    controller->state = KSETTLE__CONTROLLER_STOPPED;
    controller->leading = false;
    ksettle__election_leave(&controller->follower);
    if (controller->on_stopped)
        controller->on_stopped(controller->stopped_arg);
    return true;
}

static void on_idle(uv_idle_t *idle)
{
    ksettle_controller *controller = idle->data;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    const uint64_t until_ns = uv_hrtime() + TURN_NS;
    uint64_t next_ms = meet_deadlines(controller, now_ms);

    int steps = 0;
    while (take_step(controller, now_ms))
        if (++steps == TURN_STEPS || controller->state == KSETTLE__CONTROLLER_CLOSED ||
            uv_hrtime() >= until_ns)
            return;
    /* A step may have moved a deadline, so only a turn with none goes to sleep. */
    if (steps > 0)
        return;

    const uint64_t event_ms = ksettle__events_next_ms(controller);
    next_ms = KSETTLE__MIN(next_ms, event_ms);
    if (may_start_runs(controller)) {
        const uint64_t run_ms = ksettle__queue_next_ms(&controller->schedule.queue);
        next_ms = KSETTLE__MIN(next_ms, run_ms);
    }
    uv_idle_stop(idle);
    if (next_ms == KSETTLE__NEVER)
        ksettle__task_cancel(&controller->alarm);
    else
        ksettle__task_post_at(&controller->client->dispatcher, &controller->alarm, next_ms);
}

static void on_alarm(ksettle__task *alarm)
{
    ksettle__controller_wake(KSETTLE__CONTAINER(alarm, ksettle_controller, alarm));
}

/* Figures */

static void on_lag_expired(ksettle__schedule *schedule, const ksettle__key *key)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(schedule, ksettle_controller, schedule);
    controller->context.stats.cache_waits_expired++;
    ksettle__run_context_log(&controller->context, key->work.ns, key->work.name,
                             KSETTLE_LOG_WARNING,
                             "the caches still do not show the last run's writes");
}

const ksettle_controller_stats *ksettle_controller_get_stats(ksettle_controller *controller)
{
    ksettle_controller_stats *stats = &controller->context.stats;
    const ksettle__queue *queue = &controller->schedule.queue;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    stats->keys_ready = ksettle__queue_count_due(queue, now_ms);
    stats->keys_low_priority = queue->low_heap.count;
    stats->keys_delayed = queue->heap.count + queue->low_heap.count - stats->keys_ready;
    stats->keys_lagging = controller->schedule.lagging_count;
    stats->keys_added = controller->schedule.added;
    stats->runs_open = queue->running;
    stats->oldest_run_ms = ksettle__runs_oldest_ms(controller);
    return stats;
}

/* Starting and closing */

static void close_child(ksettle__child *child)
{
    ksettle_controller_close(KSETTLE__CONTAINER(child, ksettle_controller, child));
}

int ksettle_controller_start(ksettle_client *client, const ksettle_controller_opts *given,
                             ksettle_controller **out, ksettle_error **error)
{
    if (out)
        *out = NULL;
    ksettle_controller *controller = calloc(1, sizeof *controller);
    if (!controller)
        return KSETTLE__NOMEM(error);
    ksettle__run_context *context = &controller->context;
    const ksettle_controller_opts *opts = &context->opts;
    int rc = ksettle__run_context_init(context, &ksettle__controller_run_host, given,
                                       ksettle_client_namespace(client), error);
    if (rc == 0 && opts->election && ksettle__election_client(opts->election) != client)
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "the election belongs to another client");
    if (rc == 0)
        rc = ksettle__child_attach(client, &controller->child, close_child, error);
    if (rc != 0) {
        ksettle__run_context_unref(context);
        return rc;
    }

    static const double seconds[] = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 15, 60, 300};
    context->stats.queue_time =
        (ksettle_histogram){.bounds = seconds, .bound_count = KSETTLE__COUNT(seconds)};
    context->stats.run_time = context->stats.queue_time;
    context->logger = *ksettle__client_logger(client);
    context->loop = ksettle_client_loop(client);
    controller->client = client;
    uv_idle_init(context->loop, &controller->idle);
    controller->idle.data = controller;
    controller->on_idle = on_idle;
    ksettle__task_init(&controller->alarm, on_alarm);

    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    ksettle__schedule_init(&controller->schedule, opts, now_ms);
    controller->schedule.on_lag_expired = on_lag_expired;
    ksettle__ring_init(&controller->runs);
    ksettle__ring_init(&controller->awake);
    ksettle__ring_init(&controller->triggers);
    ksettle__events_init(controller);
    controller->follower = (ksettle__follower){.on_term = on_term, .stop = begin_stop};
    controller->stop_deadline_ms = KSETTLE__NEVER;
    controller->sync_deadline_ms = KSETTLE__NEVER;
    if (opts->sync_timeout_ms != KSETTLE_NEVER)
        controller->sync_deadline_ms = now_ms + opts->sync_timeout_ms;

    ksettle_watch_opts watch;
    for (size_t i = 0; ksettle__run_context_watch(context, i, &watch); i++) {
        if ((rc = ksettle_controller_watch(controller, &watch, error)) != 0) {
            ksettle_controller_close(controller);
            return rc;
        }
    }
    if (opts->election) {
        ksettle__election_join(opts->election, &controller->follower);
    } else {
        controller->leading = true;
        controller->follower.lead_until_ms = KSETTLE__NEVER;
        controller->schedule.open = true;
    }
    ksettle__controller_wake(controller); /* to set the alarm for the first sync */
    if (out)
        *out = controller;
    return 0;
}

/* A run that is held keeps the context, which is all that it uses from now on. */
static void on_closed(uv_handle_t *idle)
{
    ksettle_controller *controller = idle->data;
    assert(controller->state == KSETTLE__CONTROLLER_CLOSED);
    ksettle__runs_discard(controller);
    ksettle__schedule_free(&controller->schedule);
    ksettle__events_free(controller);
    ksettle_error_free(controller->sync_error);
    ksettle__run_context_unref(&controller->context);
}

void ksettle_controller_close(ksettle_controller *controller)
{
    if (!controller || controller->state == KSETTLE__CONTROLLER_CLOSED)
        return;
    controller->state = KSETTLE__CONTROLLER_CLOSED;
    controller->context.logger = (ksettle__logger){0};
    ksettle__child_detach(&controller->child);
    ksettle__controller_cut_off(controller, "the controller was closed");
    ksettle__election_leave(&controller->follower);
    ksettle__triggers_close(controller);
    ksettle__shared_watches_close(&controller->gates.shared);
    const ksettle__cache *cache;
    for (size_t i = 0; (cache = ksettle__controller_cache_at(controller, i)); i++)
        ksettle_informer_close(cache->informer);
    ksettle__task_cancel(&controller->alarm);
    uv_close((uv_handle_t *)&controller->idle, on_closed);
}
