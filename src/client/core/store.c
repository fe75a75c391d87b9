#include "client/core/store.h"

#include <stdlib.h>
#include <string.h>

enum {
    SHED_AT_ONCE = 500
};

static ksettle__identity identity_of(const ksettle_object *object)
{
    return (ksettle__identity){
        .ns = ksettle_object_namespace(object),
        .name = ksettle_object_name(object),
        .uid = ksettle_object_uid(object),
        .resource_version = ksettle_object_resource_version(object),
        .api_version = ksettle_object_api_version(object),
    };
}

static uint32_t hash_name(const ksettle__identity *identity)
{
    return ksettle__hash_text(identity->name, ksettle__hash_text(identity->ns, 0));
}

static bool has_name(const void *object, const void *key)
{
    const ksettle__identity *identity = key;
    return strcmp(ksettle_object_name(object), identity->name) == 0 &&
           strcmp(ksettle_object_namespace(object), identity->ns) == 0;
}

static bool has_uid(const ksettle_object *object, const ksettle__identity *identity)
{
    return strcmp(ksettle_object_uid(object), identity->uid) == 0;
}

/* An object keeps its resource version when its resource moves to another API version. */
static bool has_version(const ksettle_object *object, const ksettle__identity *identity)
{
    return *identity->resource_version && has_uid(object, identity) &&
           strcmp(ksettle_object_resource_version(object), identity->resource_version) == 0 &&
           strcmp(ksettle_object_api_version(object), identity->api_version) == 0;
}

static ksettle__slot *find(const ksettle__store *store, const ksettle__identity *identity)
{
    return ksettle__table_find(&store->objects, hash_name(identity), has_name, identity);
}

static ksettle__change reindex(const ksettle__store *store, ksettle__change change)
{
    for (size_t i = 0; i < store->indexes.count; i++) {
        if (change.before)
            ksettle__index_erase(store->indexes.items[i], change.before);
        if (change.after)
            ksettle__index_insert(store->indexes.items[i], change.after);
    }
    return change;
}

static ksettle__change evict(ksettle__store *store, ksettle__slot *slot)
{
    const ksettle__change change = {.before = slot->item};
    ksettle__table_remove(&store->objects, slot);
    return reindex(store, change);
}

static void drop_index(ksettle__store *store, ksettle__index *index)
{
    ksettle__vector_remove(&store->indexes, index);
    ksettle__index_clear(index);
    free(index);
}

bool ksettle__store_shed(ksettle__store *store)
{
    for (size_t i = 0; i < SHED_AT_ONCE; i++) {
        const ksettle__slot *slot = ksettle__table_next(&store->objects, &store->shed_cursor);
        if (!slot)
            return false;
        ksettle_object_unref(slot->item);
    }
    return true;
}

void ksettle__store_free(ksettle__store *store)
{
    while (store->indexes.count > 0)
        drop_index(store, store->indexes.items[0]);
    ksettle__vector_free(&store->indexes);
    while (ksettle__store_shed(store))
        continue;
    ksettle__table_free(&store->objects);
    *store = (ksettle__store){0};
}

const ksettle_object *ksettle__store_get(const ksettle__store *store, const char *ns,
                                         const char *name)
{
    const ksettle__slot *slot = find(store, &(ksettle__identity){.ns = ns, .name = name});
    return slot ? slot->item : NULL;
}

ksettle__put_result ksettle__store_put(ksettle__store *store, const ksettle_object *object,
                                       ksettle__change *change)
{
    const ksettle__identity identity = identity_of(object);
    ksettle__slot *slot = find(store, &identity);
    const ksettle_object *before = slot ? slot->item : NULL;
    *change = (ksettle__change){0};
    if (before && !has_uid(before, &identity)) {
        *change = evict(store, slot);
        return KSETTLE__PUT_AGAIN;
    }
    if (!slot && !(slot = ksettle__table_add(&store->objects, hash_name(&identity),
                                             ksettle__table_item(object))))
        return KSETTLE__PUT_NO_MEMORY;
    slot->mark = store->epoch;
    if (!before || !has_version(before, &identity)) {
        slot->item = ksettle__table_item(ksettle_object_ref(object));
        *change = reindex(store, (ksettle__change){before, object});
    }
    return KSETTLE__PUT_DONE;
}

ksettle__change ksettle__store_delete(ksettle__store *store, const ksettle_object *last_state)
{
    const ksettle__identity identity = identity_of(last_state);
    ksettle__slot *slot = find(store, &identity);
    if (!slot)
        return (ksettle__change){0};
    ksettle__change change = evict(store, slot);
    if (has_uid(change.before, &identity) && !ksettle_object_problem(last_state)) {
        ksettle_object_unref(change.before);
        change.before = ksettle_object_ref(last_state);
    }
    return change;
}

void ksettle__store_begin_list(ksettle__store *store)
{
    store->epoch++;
    store->sweep_cursor = 0;
}

bool ksettle__store_confirm(ksettle__store *store, const ksettle__identity *identity)
{
    ksettle__slot *slot = find(store, identity);
    if (!slot || !has_version(slot->item, identity))
        return false;
    slot->mark = store->epoch;
    return true;
}

ksettle__change ksettle__store_sweep(ksettle__store *store)
{
    for (ksettle__slot *slot;
         (slot = ksettle__table_next(&store->objects, &store->sweep_cursor));) {
        if (slot->mark != store->epoch) {
            store->sweep_cursor--; /* another object may move into this slot */
            return evict(store, slot);
        }
    }
    return (ksettle__change){0};
}

static ksettle__index *find_index(const ksettle__store *store, const ksettle__index *like)
{
    for (size_t i = 0; i < store->indexes.count; i++) {
        ksettle__index *index = store->indexes.items[i];
        if (index->name_keys == like->name_keys && index->arg == like->arg &&
            index->owner == like->owner)
            return index;
    }
    return NULL;
}

const ksettle__index *ksettle__store_index(ksettle__store *store, ksettle_index_fn name_keys,
                                           void *arg, const void *owner)
{
    const ksettle__index empty = {.name_keys = name_keys, .arg = arg, .owner = owner};
    ksettle__index *index = find_index(store, &empty);
    if (index && !index->failed)
        return index;
    if (index)
        drop_index(store, index);

    if (!(index = malloc(sizeof *index)) || !ksettle__vector_push(&store->indexes, index)) {
        free(index);
        return NULL;
    }
    *index = empty;
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&store->objects, &cursor));)
        ksettle__index_insert(index, slot->item);
    return index->failed ? NULL : index;
}

void ksettle__store_drop_indexes(ksettle__store *store, const void *owner)
{
    for (size_t i = store->indexes.count; i-- > 0;) {
        ksettle__index *index = store->indexes.items[i];
        if (index->owner == owner)
            drop_index(store, index);
    }
}
