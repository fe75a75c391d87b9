#include "operator/schedule/schedule.h"

#include "client/core/confirmation.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    RECOVERY_MS = 500
};

/* The writes that a key waits for */

typedef enum write_sign {
    EXPECT_VERSION,  /* that version, or a later one */
    EXPECT_UNLISTED, /* that version lies outside the cache's selectors */
    EXPECT_GONE,
} write_sign;

typedef struct awaited_write {
    const ksettle__cache *cache;
    write_sign expect;
    const char *name;
    const char *version_or_uid; /* the UID is of what is gone, where "" stands for any */
    char ns[];
} awaited_write;

static bool is_shown(const awaited_write *item)
{
    const ksettle_object *cached = ksettle__cache_get(item->cache, item->ns, item->name);
    if (item->expect == EXPECT_GONE)
        return !cached || (*item->version_or_uid &&
                           strcmp(ksettle_object_uid(cached), item->version_or_uid) != 0);
    if (!cached && item->expect == EXPECT_UNLISTED)
        return true;
    const uint64_t written = ksettle__revision_of(item->version_or_uid);
    const char *version = ksettle_object_resource_version(cached);
    if (written == 0)
        return cached && strcmp(version, item->version_or_uid) == 0;
    if (cached)
        return ksettle__revision_of(version) >= written;
    /* A watch reports in order, so any later event shows that the object has come and gone. */
    return ksettle__cache_newest(item->cache, item->ns) >= written;
}

static bool caches_show_writes(const ksettle__key *key)
{
    for (size_t i = 0; i < key->awaited.count; i++)
        if (!is_shown(key->awaited.items[i]))
            return false;
    return !key->awaits_unknown;
}

static awaited_write *awaited_new(const ksettle__cache *cache, const ksettle__effect *effect)
{
    const char *ns = "";
    if (effect->resource->namespaced)
        ns = effect->ns;
    const char *id = effect->version;
    if (!id)
        id = effect->uid;
    const size_t sizes[] = {strlen(ns) + 1, strlen(effect->name) + 1, strlen(id) + 1};
    awaited_write *item = malloc(sizeof *item + sizes[0] + sizes[1] + sizes[2]);
    if (!item)
        return NULL;
    item->cache = cache;
    memcpy(item->ns, ns, sizes[0]);
    item->name = memcpy(item->ns + sizes[0], effect->name, sizes[1]);
    item->version_or_uid = memcpy(item->ns + sizes[0] + sizes[1], id, sizes[2]);
    if (!effect->version)
        item->expect = EXPECT_GONE;
    else if (effect->object && ksettle__cache_selects(cache, effect->object))
        item->expect = EXPECT_VERSION;
    else
        item->expect = EXPECT_UNLISTED;
    return item;
}

void ksettle__key_await(ksettle__key *key, const ksettle__vector *caches,
                        const ksettle__effect *effect)
{
    assert(key->work.running);
    if (!effect) {
        key->awaits_unknown = true;
        return;
    }
    for (size_t i = 0; i < caches->count; i++) {
        if (!ksettle__cache_holds(caches->items[i], effect->resource))
            continue;
        awaited_write *item = awaited_new(caches->items[i], effect);
        if (!item || !ksettle__vector_push(&key->awaited, item)) {
            free(item);
            key->awaits_unknown = true;
        }
    }
}

static void forget_writes(ksettle__key *key)
{
    for (size_t i = 0; i < key->awaited.count; i++)
        free(key->awaited.items[i]);
    ksettle__vector_free(&key->awaited);
    key->awaits_unknown = false;
}

/* Keys */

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
        .next_resync_ms = KSETTLE__NEVER,
        .recovery_ms = KSETTLE__NEVER,
    };
    if (opts->resync_ms > 0)
        schedule->next_resync_ms = now_ms + opts->resync_ms;
    ksettle__ring_init(&schedule->lagging);
}

static ksettle__queue_item *key_new(ksettle__schedule *schedule, const char *ns, const char *name)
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
    forget_writes(key);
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
    if (!ksettle__queue_item_idle(&key->work) ||
        ksettle__cache_get(primary, key->work.ns, key->work.name))
        return;
    ksettle__queue_remove(&schedule->queue, &key->work);
    key_free(key);
}

static void add_key(ksettle__schedule *schedule, const char *ns, const char *name,
                    ksettle__add_reason reason, uint64_t now_ms)
{
    ksettle__queue_item *work = ksettle__queue_find(&schedule->queue, ns, name);
    if (work && reason == KSETTLE__RESYNCED && (work->failures > 0 || work->running))
        return;
    if (!work && !(work = key_new(schedule, ns, name))) {
        schedule->recovery_ms = KSETTLE__MIN(schedule->recovery_ms, now_ms + RECOVERY_MS);
        return;
    }
    schedule->added += work->due_ms > now_ms;
    if (reason == KSETTLE__CHANGED)
        ksettle__queue_add(&schedule->queue, work, now_ms);
    else
        ksettle__queue_add_low(&schedule->queue, work, now_ms);
}

/* One object must have one key, whatever namespace is given for a resource that has none. */
static bool has_no_namespaces(const ksettle__schedule *schedule)
{
    const ksettle__resource *resource = ksettle__cache_resource(schedule->primary);
    return resource && !resource->namespaced;
}

void ksettle__schedule_add(ksettle__schedule *schedule, const char *ns, const char *name,
                           ksettle__add_reason reason, uint64_t now_ms)
{
    if (!schedule->open)
        return;
    if (!ns || has_no_namespaces(schedule))
        ns = "";
    if (name && *name) {
        add_key(schedule, ns, name, reason, now_ms);
        return;
    }
    const ksettle__cache *primary = schedule->primary;
    const bool anywhere = !*ns || strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0;
    size_t cursor = 0;
    for (const ksettle_object *object; (object = ksettle__cache_next(primary, &cursor));)
        if (anywhere || strcmp(ksettle_object_namespace(object), ns) == 0)
            add_key(schedule, ksettle_object_namespace(object), ksettle_object_name(object), reason,
                    now_ms);
}

bool ksettle__schedule_note_change(ksettle__schedule *schedule)
{
    schedule->caches_changed = true;
    return schedule->lagging_count > 0;
}

void ksettle__schedule_note_deletion(ksettle__schedule *schedule, const char *ns, const char *name)
{
    ksettle__queue_item *work = ksettle__queue_find(&schedule->queue, ns, name);
    if (work)
        drop_if_unused(schedule, KSETTLE__CONTAINER(work, ksettle__key, work));
}

static void end_lag(ksettle__schedule *schedule, ksettle__key *key)
{
    assert(key->work.held && schedule->lagging_count > 0);
    if (!caches_show_writes(key))
        schedule->on_lag_expired(schedule, key);
    schedule->lagging_count--;
    ksettle__ring_remove(&key->lag_link);
    forget_writes(key);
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
        if (key->lag_deadline_ms <= now_ms || (changed && caches_show_writes(key))) {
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
    for (ksettle__queue_item *work;
         (work = ksettle__queue_take(&schedule->queue, now_ms, waited_ms));) {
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
    if (caches_show_writes(key)) {
        forget_writes(key);
    } else {
        key->lag_deadline_ms = now_ms + schedule->cache_wait_ms;
        ksettle__ring_append(&schedule->lagging, &key->lag_link);
        ksettle__queue_hold(&schedule->queue, &key->work, true);
        schedule->lagging_count++;
    }
    ksettle__queue_finish(&schedule->queue, &key->work, outcome, now_ms);
    drop_if_unused(schedule, key);
}
