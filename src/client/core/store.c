#include "client/core/store.h"

#include "base/random.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

#define FNV_BASIS 0xCBF29CE484222325U

enum {
    FREED_AT_ONCE = 500
};

/* Finds the objects of a store by keys that a function gives. It holds no references. */
struct ksettle__index {
    ksettle_index_fn name_keys;
    void *arg;
    const void *owner;
    ksettle__table buckets;
    bool failed; /* an allocation was refused, so it is incomplete */
};

typedef struct index_bucket {
    ksettle__table objects;
    char key[];
} index_bucket;

struct ksettle_index_keys {
    ksettle__index *index;
    const ksettle_object *object;
    void (*take)(const ksettle_index_keys *keys, const char *key);
};

static bool has_key(const void *item, const void *key)
{
    return strcmp(((const index_bucket *)item)->key, key) == 0;
}

static ksettle__slot *find_bucket(const ksettle__index *index, const char *key)
{
    return ksettle__table_find(&index->buckets, ksettle__hash_text(key, 0), has_key, key);
}

/* NULL without memory. */
static index_bucket *find_or_add_bucket(ksettle__index *index, const char *key)
{
    const ksettle__slot *slot = find_bucket(index, key);
    if (slot)
        return slot->item;
    const size_t size = strlen(key) + 1;
    index_bucket *made = calloc(1, sizeof *made + size);
    if (!made || !ksettle__table_add(&index->buckets, ksettle__hash_text(key, 0), made)) {
        free(made);
        return NULL;
    }
    memcpy(made->key, key, size);
    return made;
}

static void free_bucket(index_bucket *emptied)
{
    ksettle__table_free(&emptied->objects);
    free(emptied);
}

static void insert_under(const ksettle_index_keys *keys, const char *key)
{
    index_bucket *under = find_or_add_bucket(keys->index, key);
    const uint32_t hash = ksettle__hash_address(keys->object);
    if (!under ||
        (!ksettle__table_find(&under->objects, hash, ksettle__same_address, keys->object) &&
         !ksettle__table_add(&under->objects, hash, ksettle__table_item(keys->object))))
        keys->index->failed = true;
}

static void erase_under(const ksettle_index_keys *keys, const char *key)
{
    ksettle__slot *slot = find_bucket(keys->index, key);
    if (!slot)
        return;
    index_bucket *under = slot->item;
    ksettle__slot *held = ksettle__table_find(&under->objects, ksettle__hash_address(keys->object),
                                              ksettle__same_address, keys->object);
    if (held)
        ksettle__table_remove(&under->objects, held);
    if (under->objects.count == 0) {
        ksettle__table_remove(&keys->index->buckets, slot);
        free_bucket(under);
    }
}

void ksettle_index_add(ksettle_index_keys *keys, const char *key)
{
    if (key)
        keys->take(keys, key);
}

const ksettle__table *ksettle__index_get(const ksettle__index *index, const char *key)
{
    const ksettle__slot *slot = find_bucket(index, key);
    if (!slot)
        return NULL;
    return &((const index_bucket *)slot->item)->objects;
}

static void for_each_key(ksettle__index *index, const ksettle_object *object,
                         void (*take)(const ksettle_index_keys *keys, const char *key))
{
    index->name_keys(object, &(ksettle_index_keys){index, object, take}, index->arg);
}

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
    return ksettle__table_find(&store->objects, ksettle__hash_name(identity->ns, identity->name),
                               has_name, identity);
}

static uint64_t fnv1a(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return hash;
}

/* Shards of different versions run side by side during an upgrade, so this can never change. */
uint32_t ksettle_shard_of(const char *ns, const char *name, uint32_t shard_count)
{
    if (shard_count <= 1)
        return 0;
    const uint64_t hash = fnv1a(fnv1a(fnv1a(FNV_BASIS, ns), "/"), name);
    /* The low bits of FNV depend on the low bits of the text alone. */
    return (uint32_t)((hash ^ hash >> 32) % shard_count);
}

/* Mixed once more, since fingerprints are added up and those of close versions are close. */
uint64_t ksettle__fingerprint(const char *uid, const char *version)
{
    ksettle__random mixer = {fnv1a(fnv1a(FNV_BASIS, uid), version)};
    return ksettle__random_next(&mixer);
}

uint64_t ksettle__fingerprint_of(const ksettle_object *object)
{
    if (!object)
        return 0;
    return ksettle__fingerprint(ksettle_object_uid(object),
                                ksettle_object_resource_version(object));
}

/* Brings the digest and the indexes up to date with a change. */
static ksettle__change account_for(ksettle__store *store, ksettle__change change)
{
    store->digest += ksettle__fingerprint_of(change.after) - ksettle__fingerprint_of(change.before);
    for (size_t i = 0; i < store->indexes.count; i++) {
        if (change.before)
            for_each_key(store->indexes.items[i], change.before, erase_under);
        if (change.after)
            for_each_key(store->indexes.items[i], change.after, insert_under);
    }
    return change;
}

static ksettle__change evict(ksettle__store *store, ksettle__slot *slot)
{
    const ksettle__change change = {.before = slot->item};
    ksettle__table_remove(&store->objects, slot);
    return account_for(store, change);
}

static void drop_index(ksettle__store *store, ksettle__index *index)
{
    ksettle__vector_remove(&store->indexes, index);
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&index->buckets, &cursor));)
        free_bucket(slot->item);
    ksettle__table_free(&index->buckets);
    free(index);
}

bool ksettle__store_free_some(ksettle__store *store)
{
    for (size_t i = 0; i < FREED_AT_ONCE; i++) {
        const ksettle__slot *slot = ksettle__table_next(&store->objects, &store->free_cursor);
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
    while (ksettle__store_free_some(store))
        continue;
    ksettle__table_free(&store->objects);
    *store = (ksettle__store){0};
}

const ksettle_object *ksettle__store_get(const ksettle__store *store, const char *ns,
                                         const char *name)
{
    const ksettle__slot *slot = find(store, &(ksettle__identity){.ns = ns, .name = name});
    if (!slot)
        return NULL;
    return slot->item;
}

ksettle__put_result ksettle__store_put(ksettle__store *store, const ksettle_object *object,
                                       ksettle__change *change)
{
    const ksettle__identity identity = identity_of(object);
    ksettle__slot *slot = find(store, &identity);
    const ksettle_object *before = NULL;
    if (slot)
        before = slot->item;
    *change = (ksettle__change){0};
    if (before && !has_uid(before, &identity)) {
        *change = evict(store, slot);
        return KSETTLE__PUT_AGAIN;
    }
    if (!slot &&
        !(slot = ksettle__table_add(&store->objects, ksettle__hash_name(identity.ns, identity.name),
                                    ksettle__table_item(object))))
        return KSETTLE__PUT_NO_MEMORY;
    slot->mark = store->epoch;
    if (!before || !has_version(before, &identity)) {
        slot->item = ksettle__table_item(ksettle_object_ref(object));
        *change = account_for(store, (ksettle__change){before, object});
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
    if (has_uid(change.before, &identity) && !ksettle__object_problem(last_state)) {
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

const ksettle__index *ksettle__store_index(ksettle__store *store, ksettle_index_fn name_keys,
                                           void *arg, const void *owner)
{
    for (size_t i = 0; i < store->indexes.count; i++) {
        ksettle__index *known = store->indexes.items[i];
        if (known->name_keys != name_keys || known->arg != arg || known->owner != owner)
            continue;
        if (!known->failed)
            return known;
        drop_index(store, known);
        break;
    }

    ksettle__index *index = malloc(sizeof *index);
    if (!index || !ksettle__vector_push(&store->indexes, index)) {
        free(index);
        return NULL;
    }
    *index = (ksettle__index){.name_keys = name_keys, .arg = arg, .owner = owner};
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&store->objects, &cursor));)
        for_each_key(index, slot->item, insert_under);
    if (index->failed)
        return NULL;
    return index;
}

void ksettle__store_drop_indexes(ksettle__store *store, const void *owner)
{
    for (size_t i = store->indexes.count; i-- > 0;) {
        ksettle__index *index = store->indexes.items[i];
        if (index->owner == owner)
            drop_index(store, index);
    }
}
