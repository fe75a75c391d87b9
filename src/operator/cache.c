#include "operator/cache.h"

#include "base/error.h"
#include "base/table.h"
#include "base/text.h"
#include "client/core/confirmation.h"
#include "client/core/search.h"
#include "client/kube/selector.h"
#include "client/runtime/child.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

void ksettle__caches_remove_last(ksettle__vector *caches)
{
    ksettle__cache *cache = caches->items[--caches->count];
    ksettle__store_free(&cache->store);
    free(cache->strings);
    free(cache->namespaces);
    free(cache->paths);
    free(cache->newest);
    free(cache);
}

void ksettle__caches_free(ksettle__vector *caches)
{
    while (caches->count > 0)
        ksettle__caches_remove_last(caches);
    ksettle__vector_free(caches);
}

ksettle__cache *ksettle__caches_add(ksettle__vector *caches, ksettle_controller *controller,
                                    const ksettle_watch_opts *opts)
{
    static const char *const everywhere[] = {KSETTLE_ALL_NAMESPACES, NULL};
    const char *const *namespaces = everywhere;
    if (ksettle__list_count(opts->namespaces) > 0)
        namespaces = opts->namespaces;
    else if (caches->count > 0)
        namespaces = ((const ksettle__cache *)caches->items[0])->namespaces;

    ksettle__cache *cache = malloc(sizeof *cache);
    if (!cache || !ksettle__vector_push(caches, cache)) {
        free(cache);
        return NULL;
    }
    *cache = (ksettle__cache){
        .controller = controller,
        .listing = true,
        .strings = ksettle__list_copy(KSETTLE_LIST(ksettle__text_or(opts->resource, ""),
                                                   ksettle__text_or(opts->label_selector, ""),
                                                   ksettle__text_or(opts->field_selector, ""))),
        .namespaces = ksettle__list_copy(namespaces),
        .newest = calloc(ksettle__list_count(namespaces), sizeof *cache->newest),
        .detail = opts->detail,
        .paths = ksettle__list_copy(opts->paths),
        .keeps_only_owned = opts->owned && !opts->filter && !opts->map,
        .owned = opts->owned,
        .filter = opts->filter,
        .map = opts->map,
        .arg = opts->arg,
    };
    if (!cache->strings || !cache->namespaces || !cache->paths || !cache->newest) {
        ksettle__caches_remove_last(caches);
        return NULL;
    }
    cache->spelling = cache->strings[0];
    cache->label_selector = cache->strings[1];
    cache->field_selector = cache->strings[2];
    if (cache->detail == KSETTLE_DETAIL_DEFAULT)
        cache->detail = KSETTLE_DETAIL_WHOLE;
    return cache;
}

const ksettle__resource *ksettle__cache_resource(const ksettle__cache *cache)
{
    if (cache->informer)
        return ksettle__informer_resource(cache->informer);
    return cache->resource;
}

const ksettle_object *ksettle__cache_get(const ksettle__cache *cache, const char *ns,
                                         const char *name)
{
    if (cache->informer)
        return ksettle_informer_get(cache->informer, ns, name);
    return ksettle__store_get(&cache->store, ns, name);
}

const ksettle_object *ksettle__cache_next(const ksettle__cache *cache, size_t *cursor)
{
    if (cache->informer)
        return ksettle_informer_next(cache->informer, cursor);
    const ksettle__slot *slot = ksettle__table_next(&cache->store.objects, cursor);
    if (!slot)
        return NULL;
    return slot->item;
}

int ksettle__cache_find(ksettle__cache *cache, const ksettle_query *query,
                        const ksettle_object ***objects, ksettle_error **error)
{
    if (cache->informer)
        return ksettle_informer_find(cache->informer, query, objects, error);
    ksettle__search search;
    const int rc = ksettle__search_begin(&search, query, cache->resource, error);
    if (rc != 0)
        return rc;
    ksettle__search_store(&search, &cache->store, true, cache);
    return ksettle__search_finish(&search, objects, error);
}

bool ksettle__owner_has_kind(const ksettle_owner *owner, const char *api_version, const char *kind)
{
    if (strcmp(owner->kind, kind) != 0)
        return false;
    const char *slash = strchr(api_version, '/');
    if (!slash)
        return !strchr(owner->api_version, '/'); /* the core group */
    return strncmp(owner->api_version, api_version, (size_t)(slash - api_version) + 1) == 0;
}

bool ksettle__same_resource(const ksettle__resource *a, const ksettle__resource *b)
{
    return a && b && strcmp(a->plural, b->plural) == 0 && strcmp(a->group, b->group) == 0;
}

bool ksettle__cache_holds(const ksettle__cache *cache, const ksettle__resource *resource)
{
    return ksettle__same_resource(ksettle__cache_resource(cache), resource);
}

/* NULL if the namespace is not watched. What has no namespace is counted with the first. */
static uint64_t *newest_in(const ksettle__cache *cache, const char *ns)
{
    for (size_t i = 0; cache->namespaces[i]; i++)
        if (!*ns || strcmp(cache->namespaces[i], ns) == 0 ||
            strcmp(cache->namespaces[i], KSETTLE_ALL_NAMESPACES) == 0)
            return &cache->newest[i];
    return NULL;
}

static const char *field_of(const void *object, const char *path)
{
    return ksettle__object_text(object, path);
}

bool ksettle__selectors_match(const char *labels, const char *fields, const ksettle_object *object)
{
    return ksettle__object_labels_match(labels, object) &&
           ksettle__fields_match(fields, field_of, object);
}

bool ksettle__cache_selects(const ksettle__cache *cache, const ksettle_object *object)
{
    return newest_in(cache, ksettle_object_namespace(object)) &&
           ksettle__selectors_match(cache->label_selector, cache->field_selector, object);
}

uint64_t ksettle__object_revision(const ksettle_object *object)
{
    return ksettle__revision_of(ksettle_object_resource_version(object));
}

uint64_t ksettle__cache_newest(const ksettle__cache *cache, const char *ns)
{
    const uint64_t *newest = newest_in(cache, ns);
    if (!newest)
        return 0;
    return *newest;
}

void ksettle__cache_note_change(ksettle__cache *cache, const ksettle_object *object)
{
    const uint64_t version = ksettle__object_revision(object);
    uint64_t *newest = newest_in(cache, ksettle_object_namespace(object));
    if (newest && version > *newest)
        *newest = version;
}

/* Versions start again lower when a cluster is restored from a backup. */
void ksettle__cache_note_list(ksettle__cache *cache)
{
    memset(cache->newest, 0, ksettle__list_count(cache->namespaces) * sizeof *cache->newest);
}

bool ksettle__caches_cover(const ksettle__vector *caches, const ksettle__resource *resource,
                           const char *ns)
{
    if (!resource)
        return false;
    if (!resource->namespaced || strcmp(ns, KSETTLE_ALL_NAMESPACES) == 0)
        ns = "";
    for (size_t i = 0; i < caches->count; i++) {
        const ksettle__cache *cache = caches->items[i];
        if (ksettle__cache_holds(cache, resource) &&
            (!cache->informer || ksettle_informer_synced(cache->informer)) && newest_in(cache, ns))
            return true;
    }
    return false;
}

/* Orders how much is kept. Some paths are more than the status, and less than the whole. */
static unsigned richness(const ksettle__cache *cache, ksettle_detail detail)
{
    if (*cache->paths)
        return 2 * KSETTLE_DETAIL_WHOLE - 1;
    return 2 * detail;
}

const ksettle_object *ksettle__caches_get(const ksettle__vector *caches,
                                          const ksettle__resource *resource, const char *ns,
                                          const char *name)
{
    if (resource && !resource->namespaced)
        ns = "";
    const ksettle_object *best = NULL;
    unsigned most = 0;
    for (size_t i = 0; i < caches->count; i++) {
        const ksettle__cache *cache = caches->items[i];
        if (!ksettle__cache_holds(cache, resource))
            continue;
        const ksettle_object *object = ksettle__cache_get(cache, ns, name);
        if (object && richness(cache, ksettle__object_detail(object)) > most) {
            best = object;
            most = richness(cache, ksettle__object_detail(object));
        }
    }
    /* A richer cache that lacks the object is about to show it, or has seen it go. */
    for (size_t i = 0; best && i < caches->count; i++) {
        const ksettle__cache *cache = caches->items[i];
        if (richness(cache, cache->detail) > most && ksettle__cache_holds(cache, resource) &&
            !*cache->field_selector && ksettle__cache_selects(cache, best) &&
            !ksettle__cache_get(cache, ns, name))
            return NULL;
    }
    return best;
}

int ksettle__caches_find(const ksettle__vector *caches, const ksettle__resource *resource,
                         const ksettle_query *query, ksettle__vector *found, ksettle_error **error)
{
    for (size_t i = 0; i < caches->count; i++) {
        ksettle__cache *cache = caches->items[i];
        if (!ksettle__cache_holds(cache, resource))
            continue;
        const ksettle_object **objects;
        const int rc = ksettle__cache_find(cache, query, &objects, error);
        if (rc != 0)
            return rc;
        bool complete = true;
        for (const ksettle_object **at = objects; complete && *at; at++)
            if (*at == ksettle__caches_get(caches, resource, ksettle_object_namespace(*at),
                                           ksettle_object_name(*at)))
                complete = ksettle__vector_push(found, ksettle__table_item(*at));
        free(objects);
        if (!complete)
            return KSETTLE__NOMEM(error);
    }
    if (found->count == 0)
        return 0;

    /* Watches with the same options share their objects, so one may have been found twice. */
    qsort(found->items, found->count, sizeof *found->items, ksettle__compare_keys);
    size_t kept = 1;
    for (size_t i = 1; i < found->count; i++)
        if (found->items[i] != found->items[kept - 1])
            found->items[kept++] = found->items[i];
    found->count = kept;
    return 0;
}
