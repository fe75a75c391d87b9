/*
 * Strings that many objects share. The pool has a fixed size and never forgets, so records need no
 * counts for what they borrow, and churn cannot make it grow. What it refuses stays in the record.
 */
#ifndef KSETTLE_CODEC_POOL_H
#define KSETTLE_CODEC_POOL_H

#include "object/codec/span.h"

enum {
    KSETTLE__POOL_SLOTS = 4096,
    KSETTLE__POOL_SIGHTINGS = 2048,
};

typedef struct ksettle__pool {
    uint32_t used;
    uint32_t sightings[KSETTLE__POOL_SIGHTINGS]; /* half a string's hash, and half its object's */
    uint16_t slots[KSETTLE__POOL_SLOTS];         /* offsets in `text`; 0 is free */
    char text[UINT16_MAX];                       /* each string comes after its size, in a byte */
} ksettle__pool;

/* For free(). NULL without memory. */
ksettle__pool *ksettle__pool_new(void);

/* The shared copy of `text`, or NULL. `pool` may be NULL. */
const char *ksettle__pool_find(const ksettle__pool *pool, ksettle__span text);

/*
 * The same, but a string gets in when a second object has it, so that the versions of one object
 * cannot fill the pool. `owner` is a hash of the object's name.
 */
const char *ksettle__pool_share(ksettle__pool *pool, ksettle__span text, uint32_t owner);

/* `pool` may be NULL. */
static inline bool ksettle__pool_holds(const ksettle__pool *pool, const char *text)
{
    return pool && (uintptr_t)text - (uintptr_t)pool->text < sizeof pool->text;
}

#endif
