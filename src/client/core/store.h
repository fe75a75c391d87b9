/*
 * The objects of one watch, by namespace and name. Each call makes at most one change, so that its
 * caller can report it before the next.
 *
 * A list is applied in place: what it shows is marked, and what is left unmarked is then swept. So
 * a relist never holds a second copy of the cache.
 */
#ifndef KSETTLE_CORE_STORE_H
#define KSETTLE_CORE_STORE_H

#include "base/table.h"
#include "base/vector.h"
#include "object/kinds/reader.h"

#include <ksettle/informer.h>

typedef struct ksettle__index ksettle__index;

/* Zero is an empty store. */
typedef struct ksettle__store {
    ksettle__table objects;
    ksettle__vector indexes;
    uint64_t digest; /* the sum of the fingerprints of the objects */
    uint32_t epoch;  /* the mark of what the newest list has shown */
    size_t sweep_cursor;
    size_t free_cursor;
} ksettle__store;

/* An addition has no `before`, and a deletion no `after`; with neither, nothing changed. */
typedef struct ksettle__change {
    const ksettle_object *before; /* the receiver owns this reference */
    const ksettle_object *after;  /* borrowed from the store */
} ksettle__change;

void ksettle__store_free(ksettle__store *store);

/* Frees a large store in parts: true while there is more. Then it is only fit for _free(). */
bool ksettle__store_free_some(ksettle__store *store);

const ksettle_object *ksettle__store_get(const ksettle__store *store, const char *ns,
                                         const char *name);

typedef enum ksettle__put_result {
    KSETTLE__PUT_DONE,
    KSETTLE__PUT_AGAIN, /* the name had another UID, which this change deletes; put it again */
    KSETTLE__PUT_NO_MEMORY,
} ksettle__put_result;

/* These take their own references. */
ksettle__put_result ksettle__store_put(ksettle__store *store, const ksettle_object *object,
                                       ksettle__change *change);
ksettle__change ksettle__store_delete(ksettle__store *store, const ksettle_object *last_state);

void ksettle__store_begin_list(ksettle__store *store);

/* If the store has this very version, marks it as listed and returns true. */
bool ksettle__store_confirm(ksettle__store *store, const ksettle__identity *identity);

/* After a whole list: deletes one object that it did not show. No change once none is left. */
ksettle__change ksettle__store_sweep(ksettle__store *store);

/* Finds or builds an index, which is kept up until its owner drops it. NULL without memory. */
const ksettle__index *ksettle__store_index(ksettle__store *store, ksettle_index_fn name_keys,
                                           void *arg, const void *owner);
void ksettle__store_drop_indexes(ksettle__store *store, const void *owner);

/* The objects with this key, or NULL. */
const ksettle__table *ksettle__index_get(const ksettle__index *index, const char *key);

/* A hash of one version of an object; 0 for a NULL object. */
uint64_t ksettle__fingerprint(const char *uid, const char *version);
uint64_t ksettle__fingerprint_of(const ksettle_object *object);

#endif
