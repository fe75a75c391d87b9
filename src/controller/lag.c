/* Holds a key back until the caches show what its last run did. */
#include "controller/controller.h"

#include <stdlib.h>
#include <string.h>

typedef enum expectation {
    EXPECT_VERSION,  /* that version, or a later one */
    EXPECT_UNLISTED, /* that version lies outside the cache's selectors */
    EXPECT_GONE,
} expectation;

typedef struct awaited {
    ksettle__watch *watch;
    expectation expect;
    const char *name;
    const char *mark; /* the version; or the UID of what is gone, where "" stands for any */
    char ns[];
} awaited;

uint64_t ksettle__version_number(const char *version)
{
    const size_t digits = strspn(version, "0123456789");
    return version[digits] == '\0' && digits < 20 ? strtoull(version, NULL, 10) : 0;
}

static bool is_shown(const awaited *item)
{
    const ksettle_object *cached =
        ksettle_informer_get(item->watch->informer, item->ns, item->name);
    if (item->expect == EXPECT_GONE)
        return !cached || (*item->mark && strcmp(ksettle_object_uid(cached), item->mark) != 0);
    if (!cached && item->expect == EXPECT_UNLISTED)
        return true;
    const uint64_t written = ksettle__version_number(item->mark);
    if (cached) {
        const char *version = ksettle_object_resource_version(cached);
        return written ? ksettle__version_number(version) >= written
                       : strcmp(version, item->mark) == 0;
    }
    /* A watch reports in order, so any later event shows that the object has come and gone. */
    const uint64_t *newest = ksettle__watch_newest(item->watch, item->ns);
    return written && newest && *newest >= written;
}

static bool all_shown(const ksettle__key *key)
{
    for (size_t i = 0; i < key->awaited.count; i++)
        if (!is_shown(key->awaited.items[i]))
            return false;
    return !key->awaits_unknown;
}

static awaited *awaited_new(ksettle__watch *watch, const ksettle__effect *effect)
{
    const char *ns = ksettle_resource_namespaced(effect->resource) ? effect->ns : "";
    const char *mark = effect->version ? effect->version : effect->uid;
    const size_t sizes[] = {strlen(ns) + 1, strlen(effect->name) + 1, strlen(mark) + 1};
    awaited *item = malloc(sizeof *item + sizes[0] + sizes[1] + sizes[2]);
    if (!item)
        return NULL;
    item->watch = watch;
    memcpy(item->ns, ns, sizes[0]);
    item->name = memcpy(item->ns + sizes[0], effect->name, sizes[1]);
    item->mark = memcpy(item->ns + sizes[0] + sizes[1], mark, sizes[2]);
    if (!effect->version)
        item->expect = EXPECT_GONE;
    else if (effect->object && ksettle__informer_selects(watch->informer, effect->object))
        item->expect = EXPECT_VERSION;
    else
        item->expect = EXPECT_UNLISTED;
    return item;
}

void ksettle__lag_await(ksettle_controller *controller, ksettle__key *key,
                        const ksettle__effect *effect)
{
    for (size_t i = 0; i < controller->watches.count; i++) {
        if (!ksettle__watch_covers(controller->watches.items[i], effect->resource))
            continue;
        awaited *item = awaited_new(controller->watches.items[i], effect);
        if (!item || !ksettle__vector_push(&key->awaited, item)) {
            free(item);
            key->awaits_unknown = true;
        }
    }
}

void ksettle__lag_forget(ksettle__key *key)
{
    for (size_t i = 0; i < key->awaited.count; i++)
        free(key->awaited.items[i]);
    ksettle__vector_free(&key->awaited);
    key->awaits_unknown = false;
}

void ksettle__lag_begin(ksettle_controller *controller, ksettle__key *key)
{
    if (all_shown(key)) {
        ksettle__lag_forget(key);
        return;
    }
    key->lag_deadline_ms = ksettle__controller_now_ms(controller) + controller->opts.cache_wait_ms;
    ksettle__ring_append(&controller->lagging, &key->lag_link);
    ksettle__queue_hold(&controller->queue, &key->work, true);
    controller->stats.keys_lagging++;
}

static void end_wait(ksettle_controller *controller, ksettle__key *key)
{
    if (!all_shown(key)) {
        controller->stats.cache_waits_expired++;
        ksettle__log(ksettle__client_logger(controller->client), KSETTLE_LOG_WARNING,
                     "%s: %s%s%s: the caches still do not show the last run's writes",
                     controller->name, key->work.ns, *key->work.ns ? "/" : "", key->work.name);
    }
    controller->stats.keys_lagging--;
    ksettle__ring_remove(&key->lag_link);
    ksettle__lag_forget(key);
    ksettle__queue_hold(&controller->queue, &key->work, false);
    ksettle__key_drop_if_unused(controller, key);
}

uint64_t ksettle__lag_review(ksettle_controller *controller)
{
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    const bool changed = controller->caches_changed;
    controller->caches_changed = false;
    uint64_t next_ms = KSETTLE__NEVER;
    KSETTLE__RING_EACH (node, &controller->lagging) {
        ksettle__key *key = KSETTLE__CONTAINER(node, ksettle__key, lag_link);
        if (key->lag_deadline_ms <= now_ms || (changed && all_shown(key))) {
            end_wait(controller, key);
            continue;
        }
        next_ms = KSETTLE__MIN(next_ms, key->lag_deadline_ms);
        if (!changed)
            break;
    }
    return next_ms;
}
