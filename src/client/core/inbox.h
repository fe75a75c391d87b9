/* Objects that were decoded and are not yet in the store, oldest first. Zero is an empty inbox. */
#ifndef KSETTLE_CORE_INBOX_H
#define KSETTLE_CORE_INBOX_H

#include <ksettle/object.h>

typedef struct ksettle__arrival {
    const ksettle_object *object;
    bool deleted;
} ksettle__arrival;

typedef struct ksettle__inbox {
    ksettle__arrival *arrivals;
    size_t capacity;
    size_t first;
    size_t count;
} ksettle__inbox;

/* Takes the reference, unless it returns false for lack of memory. */
bool ksettle__inbox_push(ksettle__inbox *inbox, ksettle__arrival arrival);

/* NULL if it is empty. */
const ksettle__arrival *ksettle__inbox_first(const ksettle__inbox *inbox);

/* Drops the first arrival and its reference. */
void ksettle__inbox_pop(ksettle__inbox *inbox);

/* Leaves an empty inbox. */
void ksettle__inbox_free(ksettle__inbox *inbox);

#endif
