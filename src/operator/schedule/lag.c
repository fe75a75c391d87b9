#include "operator/schedule/lag.h"

#include <stdlib.h>
#include <string.h>

typedef enum expectation {
    EXPECT_VERSION,  /* that version, or a later one */
    EXPECT_UNLISTED, /* that version lies outside the cache's selectors */
    EXPECT_GONE,
} expectation;

typedef struct awaited {
    const ksettle__cache *cache;
    expectation expect;
    const char *name;
    const char *mark; /* the version; or the UID of what is gone, where "" stands for any */
    char ns[];
} awaited;

static bool is_shown(const awaited *item)
{
    const ksettle_object *cached = item->cache->source->get(item->cache, item->ns, item->name);
    if (item->expect == EXPECT_GONE)
        return !cached || (*item->mark && strcmp(ksettle_object_uid(cached), item->mark) != 0);
    if (!cached && item->expect == EXPECT_UNLISTED)
        return true;
    const uint64_t written = ksettle__version_number(item->mark);
    const char *version = ksettle_object_resource_version(cached);
    if (written == 0)
        return cached && strcmp(version, item->mark) == 0;
    if (cached)
        return ksettle__version_number(version) >= written;
    /* A watch reports in order, so any later event shows that the object has come and gone. */
    return ksettle__cache_newest(item->cache, item->ns) >= written;
}

bool ksettle__lag_is_over(const ksettle__lag *lag)
{
    for (size_t i = 0; i < lag->awaited.count; i++)
        if (!is_shown(lag->awaited.items[i]))
            return false;
    return !lag->unknown;
}

static awaited *awaited_new(const ksettle__cache *cache, const ksettle__effect *effect)
{
    const char *ns = ksettle_resource_namespaced(effect->resource) ? effect->ns : "";
    const char *mark = effect->version ? effect->version : effect->uid;
    const size_t sizes[] = {strlen(ns) + 1, strlen(effect->name) + 1, strlen(mark) + 1};
    awaited *item = malloc(sizeof *item + sizes[0] + sizes[1] + sizes[2]);
    if (!item)
        return NULL;
    item->cache = cache;
    memcpy(item->ns, ns, sizes[0]);
    item->name = memcpy(item->ns + sizes[0], effect->name, sizes[1]);
    item->mark = memcpy(item->ns + sizes[0] + sizes[1], mark, sizes[2]);
    if (!effect->version)
        item->expect = EXPECT_GONE;
    else if (effect->object && ksettle__cache_selects(cache, effect->object))
        item->expect = EXPECT_VERSION;
    else
        item->expect = EXPECT_UNLISTED;
    return item;
}

void ksettle__lag_add(ksettle__lag *lag, const ksettle__vector *caches,
                      const ksettle__effect *effect)
{
    if (!effect) {
        lag->unknown = true;
        return;
    }
    for (size_t i = 0; i < caches->count; i++) {
        if (!ksettle__cache_holds(caches->items[i], effect->resource))
            continue;
        awaited *item = awaited_new(caches->items[i], effect);
        if (!item || !ksettle__vector_push(&lag->awaited, item)) {
            free(item);
            lag->unknown = true;
        }
    }
}

void ksettle__lag_clear(ksettle__lag *lag)
{
    for (size_t i = 0; i < lag->awaited.count; i++)
        free(lag->awaited.items[i]);
    ksettle__vector_free(&lag->awaited);
    lag->unknown = false;
}
