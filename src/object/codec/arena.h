/*
 * Memory for many small things, given back all at once. Zero is an empty arena. A failed allocation
 * sets `failed`, so that a run of them needs one check.
 */
#ifndef KSETTLE_CODEC_ARENA_H
#define KSETTLE_CODEC_ARENA_H

#include "object/codec/pool.h"

typedef struct ksettle__arena {
    struct ksettle__arena_block *newest;
    size_t used;
    bool failed;
    const ksettle__pool *pool; /* may be set, for ksettle__arena_text() */
} ksettle__arena;

/* Aligned for pointers and 64-bit numbers. NULL without memory. */
void *ksettle__arena_take(ksettle__arena *arena, size_t size);
void *ksettle__arena_zeroed(ksettle__arena *arena, size_t size);

/* A copy of these bytes, with a NUL after them. NULL without memory. */
char *ksettle__arena_copy(ksettle__arena *arena, const char *data, size_t size);

/* The same, with U+FFFD for each NUL and each byte that is not UTF-8; or the pool's copy. */
const char *ksettle__arena_text(ksettle__arena *arena, const char *data, size_t size);

/*
 * Adds a zeroed item to the list at `*list`, which starts as NULL and may move. Another zeroed item
 * always follows the last. NULL without memory.
 */
void *ksettle__arena_append(ksettle__arena *arena, void **list, size_t item_size);

/* Of a list made by ksettle__arena_append(), or NULL. */
size_t ksettle__arena_count(const void *list);

/* Forgets all that was taken, and a failure. Keeps enough memory for a usual object. */
void ksettle__arena_reset(ksettle__arena *arena);

void ksettle__arena_free(ksettle__arena *arena);

#endif
