/* Reading an informer: its health and its objects. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "client/runtime/client.h"
#include "client/runtime/informer.h"

#include <stdlib.h>
#include <string.h>

static ksettle__mirror *mirror_of(const ksettle_informer *informer, size_t part)
{
    return &ksettle__informer_source(informer, part)->mirror;
}

static size_t part_count(const ksettle_informer *informer)
{
    return informer ? informer->part_count : 0;
}

const ksettle_resource *ksettle_informer_resource(const ksettle_informer *informer)
{
    return part_count(informer) > 0 ? ksettle__informer_source(informer, 0)->scope.resource : NULL;
}

bool ksettle_informer_synced(const ksettle_informer *informer)
{
    return informer && informer->synced;
}

bool ksettle_informer_fresh(const ksettle_informer *informer)
{
    bool fresh = informer && informer->fresh;
    for (size_t i = 0; fresh && i < part_count(informer); i++)
        fresh = ksettle__source_is_fresh(ksettle__informer_source(informer, i));
    return fresh;
}

bool ksettle_informer_confirming(const ksettle_informer *informer)
{
    return informer && informer->confirming;
}

uint64_t ksettle_informer_last_contact_ms(const ksettle_informer *informer)
{
    uint64_t oldest_ms = part_count(informer) > 0 ? UINT64_MAX : 0;
    for (size_t i = 0; i < part_count(informer); i++)
        oldest_ms = KSETTLE__MIN(oldest_ms, mirror_of(informer, i)->reflector.last_contact_ms);
    if (oldest_ms == 0)
        return 0;
    const ksettle_client *client = informer->client;
    return KSETTLE__MIN(ksettle__clock_to_loop(&client->dispatcher.clock, oldest_ms),
                        uv_now(client->loop));
}

const ksettle_error *ksettle_informer_last_error(const ksettle_informer *informer)
{
    const ksettle_error *error = informer ? informer->error : NULL;
    for (size_t i = 0; !error && i < part_count(informer); i++)
        error = mirror_of(informer, i)->last_error;
    return error;
}

const ksettle_informer_stats *ksettle_informer_get_stats(ksettle_informer *informer)
{
    static const ksettle_informer_stats none;
    if (!informer)
        return &none;
    informer->stats = (ksettle_informer_stats){.errors = informer->failures};
    for (size_t i = 0; i < part_count(informer); i++) {
        const ksettle_informer_stats *part = &mirror_of(informer, i)->stats;
        informer->stats.lists += part->lists;
        informer->stats.watches += part->watches;
        informer->stats.events += part->events;
        informer->stats.errors += part->errors;
    }
    return &informer->stats;
}

const ksettle_object *ksettle_informer_get(const ksettle_informer *informer, const char *ns,
                                           const char *name)
{
    const ksettle_object *object = NULL;
    for (size_t i = 0; !object && name && i < part_count(informer); i++) {
        const bool namespaced = ksettle__informer_source(informer, i)->scope.resource->namespaced;
        const char *place = ns ? ns : ksettle_client_namespace(informer->client);
        object = ksettle__store_get(&mirror_of(informer, i)->store, namespaced ? place : "", name);
    }
    return object;
}

size_t ksettle_informer_count(const ksettle_informer *informer)
{
    size_t count = 0;
    for (size_t i = 0; i < part_count(informer); i++)
        count += mirror_of(informer, i)->store.objects.count;
    return count;
}

/* The cursor runs through the slots of each part in turn. */
const ksettle_object *ksettle_informer_next(const ksettle_informer *informer, size_t *cursor)
{
    size_t passed = 0;
    for (size_t i = 0; i < part_count(informer); i++) {
        const ksettle__table *objects = &mirror_of(informer, i)->store.objects;
        size_t within = *cursor - passed;
        const ksettle__slot *slot = ksettle__table_next(objects, &within);
        *cursor = passed + within;
        if (slot)
            return slot->item;
        passed += objects->capacity;
    }
    return NULL;
}

static const char *label_of(const void *object, const char *key)
{
    return ksettle_object_label(object, key);
}

static void by_namespace(const ksettle_object *object, ksettle_index_keys *keys, void *arg)
{
    (void)arg;
    ksettle_index_add(keys, ksettle_object_namespace(object));
}

static void by_owner(const ksettle_object *object, ksettle_index_keys *keys, void *arg)
{
    (void)arg;
    const ksettle_owner *owner;
    for (size_t i = 0; (owner = ksettle_object_owner_at(object, i)); i++)
        ksettle_index_add(keys, owner->uid);
}

static bool is_owned_by(const ksettle_object *object, const char *uid)
{
    const ksettle_owner *owner;
    for (size_t i = 0; (owner = ksettle_object_owner_at(object, i)); i++) {
        if (strcmp(owner->uid, uid) == 0)
            return true;
    }
    return false;
}

/* Narrows the search by the most telling index that the query allows. False without memory. */
static bool find_candidates(ksettle_informer *informer, size_t part, const ksettle_query *query,
                            const ksettle__table **candidates)
{
    ksettle__store *store = &mirror_of(informer, part)->store;
    const ksettle__index *index;
    const char *key;
    if (query->index) {
        index = ksettle__store_index(store, query->index, query->index_arg, informer);
        key = query->index_key;
    } else if (query->owner_uid) {
        index = ksettle__store_index(store, by_owner, NULL, NULL);
        key = query->owner_uid;
    } else if (query->ns && !*ksettle__informer_source(informer, part)->scope.ns) {
        index = ksettle__store_index(store, by_namespace, NULL, NULL);
        key = query->ns;
    } else {
        *candidates = &store->objects;
        return true;
    }
    *candidates = index ? ksettle__index_get(index, key) : NULL;
    return index != NULL;
}

static bool collect(const ksettle__table *candidates, const ksettle_query *query,
                    ksettle__vector *found)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; candidates && (slot = ksettle__table_next(candidates, &cursor));) {
        const ksettle_object *object = slot->item;
        if ((!query->ns || strcmp(ksettle_object_namespace(object), query->ns) == 0) &&
            (!query->owner_uid || is_owned_by(object, query->owner_uid)) &&
            ksettle__labels_match(query->label_selector, label_of, object) &&
            !ksettle__vector_push(found, slot->item))
            return false;
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    const ksettle_object *first = *(void *const *)a;
    const ksettle_object *second = *(void *const *)b;
    const int order = strcmp(ksettle_object_namespace(first), ksettle_object_namespace(second));
    return order != 0 ? order : strcmp(ksettle_object_name(first), ksettle_object_name(second));
}

int ksettle_informer_find(ksettle_informer *informer, const ksettle_query *given,
                          const ksettle_object ***objects, ksettle_error **error)
{
    ksettle_query query;
    int rc;
    *objects = NULL;
    if ((rc = ksettle__options_read(&query, sizeof query, given, error)) ||
        (rc = ksettle__labels_check(query.label_selector, error)))
        return rc;
    if (!informer)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "there is no informer to search");
    if (!query.index != !query.index_key)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "an index and its key go together");
    const ksettle_resource *resource = ksettle_informer_resource(informer);
    if (ksettle__text_empty(query.ns) || strcmp(query.ns, KSETTLE_ALL_NAMESPACES) == 0 ||
        (resource && !ksettle_resource_namespaced(resource)))
        query.ns = NULL;

    ksettle__vector found = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < part_count(informer); i++) {
        const ksettle__table *candidates;
        ok = find_candidates(informer, i, &query, &candidates) &&
             collect(candidates, &query, &found);
    }
    if (!ok || !ksettle__vector_push(&found, NULL)) {
        ksettle__vector_free(&found);
        return KSETTLE__NOMEM(error);
    }
    qsort(found.items, found.count - 1, sizeof *found.items, compare_names);
    *objects = (void *)found.items;
    return 0;
}
