#include "client/core/index.h"

#include <stdlib.h>
#include <string.h>

typedef struct bucket {
    ksettle__table objects;
    char key[];
} bucket;

struct ksettle_index_keys {
    ksettle__index *index;
    const ksettle_object *object;
    void (*take)(const ksettle_index_keys *keys, const char *key);
};

static bool has_key(const void *item, const void *key)
{
    return strcmp(((const bucket *)item)->key, key) == 0;
}

static bool is_object(const void *item, const void *object)
{
    return item == object;
}

static uint32_t hash_address(const ksettle_object *object)
{
    return ksettle__hash(&object, sizeof object, 0);
}

static ksettle__slot *find_bucket(const ksettle__index *index, const char *key)
{
    return ksettle__table_find(&index->buckets, ksettle__hash_text(key, 0), has_key, key);
}

static bucket *add_bucket(ksettle__index *index, const char *key)
{
    const size_t size = strlen(key) + 1;
    bucket *made = calloc(1, sizeof *made + size);
    if (!made || !ksettle__table_add(&index->buckets, ksettle__hash_text(key, 0), made)) {
        free(made);
        return NULL;
    }
    memcpy(made->key, key, size);
    return made;
}

static void free_bucket(bucket *emptied)
{
    ksettle__table_free(&emptied->objects);
    free(emptied);
}

static void insert_under(const ksettle_index_keys *keys, const char *key)
{
    const ksettle__slot *slot = find_bucket(keys->index, key);
    bucket *under = slot ? slot->item : add_bucket(keys->index, key);
    const uint32_t hash = hash_address(keys->object);
    if (!under || (!ksettle__table_find(&under->objects, hash, is_object, keys->object) &&
                   !ksettle__table_add(&under->objects, hash, ksettle__table_item(keys->object))))
        keys->index->failed = true;
}

static void erase_under(const ksettle_index_keys *keys, const char *key)
{
    ksettle__slot *slot = find_bucket(keys->index, key);
    if (!slot)
        return;
    bucket *under = slot->item;
    ksettle__slot *held =
        ksettle__table_find(&under->objects, hash_address(keys->object), is_object, keys->object);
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

void ksettle__index_insert(ksettle__index *index, const ksettle_object *object)
{
    index->name_keys(object, &(ksettle_index_keys){index, object, insert_under}, index->arg);
}

void ksettle__index_erase(ksettle__index *index, const ksettle_object *object)
{
    index->name_keys(object, &(ksettle_index_keys){index, object, erase_under}, index->arg);
}

const ksettle__table *ksettle__index_get(const ksettle__index *index, const char *key)
{
    const ksettle__slot *slot = find_bucket(index, key);
    return slot ? &((const bucket *)slot->item)->objects : NULL;
}

void ksettle__index_clear(ksettle__index *index)
{
    size_t cursor = 0;
    for (ksettle__slot *slot; (slot = ksettle__table_next(&index->buckets, &cursor));)
        free_bucket(slot->item);
    ksettle__table_free(&index->buckets);
    index->failed = false;
}
