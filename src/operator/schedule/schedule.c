#include "operator/schedule/schedule.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECOVERY_MS = 500
};

void ksettle__schedule_init(ksettle__schedule *schedule, const ksettle_controller_opts *opts,
                            uint64_t now_ms)
{
    *schedule = (ksettle__schedule){
        .queue.max_running = opts->max_runs,
        .queue.retry_first_ms = opts->retry_first_ms,
        .queue.retry_max_ms = opts->retry_max_ms,
        .queue.retries = {.per_second = opts->retries_per_second, .burst = opts->retry_burst},
        .cache_wait_ms = opts->cache_wait_ms,
        .resync_ms = opts->resync_ms,
        .next_resync_ms = opts->resync_ms ? now_ms + opts->resync_ms : KSETTLE__NEVER,
        .recovery_ms = KSETTLE__NEVER,
    };
    ksettle__ring_init(&schedule->lagging);
}

static ksettle__work *key_new(ksettle__schedule *schedule, const char *ns, const char *name)
{
    const size_t ns_size = strlen(ns) + 1;
    const size_t name_size = strlen(name) + 1;
    ksettle__key *key = calloc(1, sizeof *key + ns_size + name_size);
    if (!key)
        return NULL;
    key->work.ns = memcpy(key->text, ns, ns_size);
    key->work.name = memcpy(key->text + ns_size, name, name_size);
    ksettle__ring_init(&key->lag_link);
    if (ksettle__queue_insert(&schedule->queue, &key->work))
        return &key->work;
    free(key);
    return NULL;
}

static void key_free(ksettle__key *key)
{
    ksettle__lag_clear(&key->lag);
    free(key->memos);
    free(key);
}

void ksettle__schedule_free(ksettle__schedule *schedule)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&schedule->queue.keys, &cursor));)
        key_free(KSETTLE__CONTAINER(slot->item, ksettle__key, work));
    ksettle__queue_free(&schedule->queue);
}

static void drop_if_unused(ksettle__schedule *schedule, ksettle__key *key)
{
    const ksettle__cache *primary = schedule->primary;
    if (!ksettle__work_idle(&key->work) ||
        primary->source->get(primary, key->work.ns, key->work.name))
        return;
    ksettle__queue_remove(&schedule->queue, &key->work);
    key_free(key);
}

static void add_key(ksettle__schedule *schedule, const char *ns, const char *name,
                    ksettle__occasion occasion, uint64_t now_ms)
{
    ksettle__work *work = ksettle__queue_find(&schedule->queue, ns, name);
    if (work && occasion == KSETTLE__RESYNCED && (work->failures > 0 || work->running))
        return;
    if (!work && !(work = key_new(schedule, ns, name))) {
        schedule->recovery_ms = KSETTLE__MIN(schedule->recovery_ms, now_ms + RECOVERY_MS);
        return;
    }
    schedule->added += work->due_ms > now_ms;
    if (occasion == KSETTLE__CHANGED)
        ksettle__queue_add(&schedule->queue, work, now_ms);
    else
        ksettle__queue_add_low(&schedule->queue, work, now_ms);
}

/* One object must have one key, whatever namespace is given for a resource that has none. */
static bool has_no_namespaces(const ksettle__schedule *schedule)
{
    const ksettle_resource *resource = schedule->primary->source->resource(schedule->primary);
    return resource && !ksettle_resource_namespaced(resource);
}

void ksettle__schedule_add(ksettle__schedule *schedule, const char *ns, const char *name,
                           ksettle__occasion occasion, uint64_t now_ms)
{
    if (!schedule->open)
        return;
    if (!ns || has_no_namespaces(schedule))
        ns = "";
    if (name && *name) {
        add_key(schedule, ns, name, occasion, now_ms);
        return;
    }
    const ksettle__cache *primary = schedule->primary;
    const bool anywhere = !*ns || strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0;
    size_t cursor = 0;
    for (const ksettle_object *object; (object = primary->source->next(primary, &cursor));)
        if (anywhere || strcmp(ksettle_object_namespace(object), ns) == 0)
            add_key(schedule, ksettle_object_namespace(object), ksettle_object_name(object),
                    occasion, now_ms);
}

bool ksettle__schedule_note_change(ksettle__schedule *schedule)
{
    schedule->caches_changed = true;
    return schedule->lagging_count > 0;
}

void ksettle__schedule_note_deletion(ksettle__schedule *schedule, const char *ns, const char *name)
{
    ksettle__work *work = ksettle__queue_find(&schedule->queue, ns, name);
    if (work)
        drop_if_unused(schedule, KSETTLE__CONTAINER(work, ksettle__key, work));
}

static void end_lag(ksettle__schedule *schedule, ksettle__key *key)
{
    assert(key->work.held && schedule->lagging_count > 0);
    if (!ksettle__lag_is_over(&key->lag))
        schedule->on_lag_expired(schedule, key);
    schedule->lagging_count--;
    ksettle__ring_remove(&key->lag_link);
    ksettle__lag_clear(&key->lag);
    ksettle__queue_hold(&schedule->queue, &key->work, false);
    drop_if_unused(schedule, key);
}

/* Returns the next deadline. Unless a cache has changed, only the oldest lags can have ended. */
static uint64_t review_lags(ksettle__schedule *schedule, uint64_t now_ms)
{
    const bool changed = schedule->caches_changed;
    schedule->caches_changed = false;
    uint64_t next_ms = KSETTLE__NEVER;
    KSETTLE__RING_EACH (node, &schedule->lagging) {
        ksettle__key *key = KSETTLE__CONTAINER(node, ksettle__key, lag_link);
        if (key->lag_deadline_ms <= now_ms || (changed && ksettle__lag_is_over(&key->lag))) {
            end_lag(schedule, key);
            continue;
        }
        next_ms = KSETTLE__MIN(next_ms, key->lag_deadline_ms);
        if (!changed)
            break;
    }
    return next_ms;
}

uint64_t ksettle__schedule_advance(ksettle__schedule *schedule, uint64_t now_ms)
{
    if (now_ms >= schedule->recovery_ms) {
        schedule->recovery_ms = KSETTLE__NEVER;
        ksettle__schedule_add(schedule, NULL, NULL, KSETTLE__LISTED, now_ms);
    }
    if (now_ms >= schedule->next_resync_ms) {
        schedule->next_resync_ms = now_ms + schedule->resync_ms;
        ksettle__schedule_add(schedule, NULL, NULL, KSETTLE__RESYNCED, now_ms);
    }
    const uint64_t lag_ms = review_lags(schedule, now_ms);
    const uint64_t sweep_ms = KSETTLE__MIN(schedule->recovery_ms, schedule->next_resync_ms);
    return KSETTLE__MIN(lag_ms, sweep_ms);
}

ksettle__key *ksettle__schedule_take(ksettle__schedule *schedule, uint64_t now_ms,
                                     uint64_t *waited_ms)
{
    for (ksettle__work *work; (work = ksettle__queue_take(&schedule->queue, now_ms, waited_ms));) {
        ksettle__key *key = KSETTLE__CONTAINER(work, ksettle__key, work);
        if (!*work->ns || !has_no_namespaces(schedule))
            return key;
        /* It was added before the resource was known to have no namespaces. */
        add_key(schedule, "", work->name, KSETTLE__CHANGED, now_ms);
        ksettle__queue_finish(&schedule->queue, work, KSETTLE__SUCCEEDED, now_ms);
        ksettle__queue_remove(&schedule->queue, work);
        key_free(key);
    }
    return NULL;
}

void ksettle__schedule_finish(ksettle__schedule *schedule, ksettle__key *key,
                              ksettle__outcome outcome, uint64_t requeue_ms, uint64_t now_ms)
{
    assert(key->work.running && !key->work.held);
    if (outcome == KSETTLE__SUCCEEDED && requeue_ms != KSETTLE__NEVER)
        ksettle__queue_add(&schedule->queue, &key->work, now_ms + requeue_ms);
    if (ksettle__lag_is_over(&key->lag)) {
        ksettle__lag_clear(&key->lag);
    } else {
        key->lag_deadline_ms = now_ms + schedule->cache_wait_ms;
        ksettle__ring_append(&schedule->lagging, &key->lag_link);
        ksettle__queue_hold(&schedule->queue, &key->work, true);
        schedule->lagging_count++;
    }
    ksettle__queue_finish(&schedule->queue, &key->work, outcome, now_ms);
    drop_if_unused(schedule, key);
}
