/* Finds the objects of a store by keys that a function gives. It holds no references. */
#ifndef KSETTLE_CORE_INDEX_H
#define KSETTLE_CORE_INDEX_H

#include "base/table.h"

#include <ksettle/informer.h>

/* Set the first three fields and zero the rest. */
typedef struct ksettle__index {
    ksettle_index_fn name_keys;
    void *arg;
    const void *owner;
    ksettle__table buckets;
    bool failed; /* an allocation was refused, so it is incomplete */
} ksettle__index;

void ksettle__index_insert(ksettle__index *index, const ksettle_object *object);
void ksettle__index_erase(ksettle__index *index, const ksettle_object *object);

/* The objects with this key, or NULL. */
const ksettle__table *ksettle__index_get(const ksettle__index *index, const char *key);

/* Leaves it empty, and not failed. */
void ksettle__index_clear(ksettle__index *index);

#endif
