#include "client/core/search.h"

#include "base/error.h"
#include "base/text.h"
#include "client/kube/selector.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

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

/* Narrows the search by the most selective index that the query allows. False without memory. */
static bool find_candidates(ksettle__store *store, bool spans_namespaces, const void *owner,
                            const ksettle_query *query, const ksettle__table **candidates)
{
    const ksettle__index *index;
    const char *key;
    if (query->index) {
        index = ksettle__store_index(store, query->index, query->index_arg, owner);
        key = query->index_key;
    } else if (query->owner_uid) {
        index = ksettle__store_index(store, by_owner, NULL, NULL);
        key = query->owner_uid;
    } else if (query->ns && spans_namespaces) {
        index = ksettle__store_index(store, by_namespace, NULL, NULL);
        key = query->ns;
    } else {
        *candidates = &store->objects;
        return true;
    }
    if (!index)
        return false;
    *candidates = ksettle__index_get(index, key);
    return true;
}

static bool collect(const ksettle__table *candidates, const ksettle_query *query,
                    ksettle__vector *found)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; candidates && (slot = ksettle__table_next(candidates, &cursor));) {
        const ksettle_object *object = slot->item;
        if ((!query->ns || strcmp(ksettle_object_namespace(object), query->ns) == 0) &&
            (!query->owner_uid || ksettle__is_owned_by(object, query->owner_uid)) &&
            ksettle__object_labels_match(query->label_selector, object) &&
            !ksettle__vector_push(found, slot->item))
            return false;
    }
    return true;
}

int ksettle__search_begin(ksettle__search *search, const ksettle_query *given,
                          const ksettle__resource *resource, ksettle_error **error)
{
    *search = (ksettle__search){0};
    ksettle_query *query = &search->query;
    int rc;
    if ((rc = ksettle__options_read(query, sizeof *query, given, error)) ||
        (rc = ksettle__labels_check(query->label_selector, error)))
        return rc;
    if (!query->index != !query->index_key)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "an index and its key go together");
    if (ksettle__text_empty(query->ns) || strcmp(query->ns, KSETTLE_ALL_NAMESPACES) == 0 ||
        (resource && !resource->namespaced))
        query->ns = NULL;
    return 0;
}

void ksettle__search_store(ksettle__search *search, ksettle__store *store, bool spans_namespaces,
                           const void *owner)
{
    const ksettle__table *candidates;
    search->out_of_memory =
        search->out_of_memory ||
        !find_candidates(store, spans_namespaces, owner, &search->query, &candidates) ||
        !collect(candidates, &search->query, &search->found);
}

int ksettle__search_finish(ksettle__search *search, const ksettle_object ***objects,
                           ksettle_error **error)
{
    ksettle__vector *found = &search->found;
    if (search->out_of_memory || !ksettle__vector_push(found, NULL)) {
        ksettle__vector_free(found);
        return KSETTLE__NOMEM(error);
    }
    qsort(found->items, found->count - 1, sizeof *found->items, ksettle__compare_keys);
    *objects = (void *)found->items;
    return 0;
}
