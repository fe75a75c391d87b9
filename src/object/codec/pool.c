#include "object/codec/pool.h"

#include "base/table.h"

#include <stdlib.h>

enum {
    LONGEST_TEXT = 200,
    MOST_PROBES = 8,
};

ksettle__pool *ksettle__pool_new(void)
{
    /* The text is left untouched, so that pages which are never used cost nothing. */
    ksettle__pool *pool = malloc(sizeof *pool);
    if (pool)
        memset(pool, 0, offsetof(ksettle__pool, text));
    return pool;
}

/* The slot that has the text, or else a free one; -1 if there is neither. */
static int find_slot(const ksettle__pool *pool, ksettle__span text, uint32_t hash)
{
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        const int slot = (int)((hash + probe) % KSETTLE__POOL_SLOTS);
        const char *held = pool->text + pool->slots[slot];
        if (held == pool->text ||
            ((uint8_t)held[-1] == text.size && ksettle__span_starts(text, held)))
            return slot;
    }
    return -1;
}

const char *ksettle__pool_find(const ksettle__pool *pool, ksettle__span text)
{
    if (!pool || text.size > LONGEST_TEXT)
        return NULL;
    const int slot = find_slot(pool, text, ksettle__hash(text.data, text.size, 0));
    if (slot < 0 || pool->slots[slot] == 0)
        return NULL;
    return pool->text + pool->slots[slot];
}

static bool seen_in_another(ksettle__pool *pool, uint32_t hash, uint32_t owner)
{
    uint32_t *sighting = &pool->sightings[hash % KSETTLE__POOL_SIGHTINGS];
    const uint32_t earlier = *sighting;
    *sighting = (hash & 0xFFFF0000U) | (owner & 0xFFFFU);
    return earlier >> 16 == hash >> 16 && earlier != *sighting;
}

const char *ksettle__pool_share(ksettle__pool *pool, ksettle__span text, uint32_t owner)
{
    if (text.size > LONGEST_TEXT)
        return NULL;
    const uint32_t hash = ksettle__hash(text.data, text.size, 0);
    const int slot = find_slot(pool, text, hash);
    if (slot < 0)
        return NULL;
    if (pool->slots[slot] == 0) {
        if (text.size + 2 > sizeof pool->text - pool->used || !seen_in_another(pool, hash, owner))
            return NULL;
        pool->text[pool->used++] = (char)text.size;
        pool->slots[slot] = (uint16_t)pool->used;
        *ksettle__span_copy(pool->text + pool->used, text) = '\0';
        pool->used += (uint32_t)text.size + 1;
    }
    return pool->text + pool->slots[slot];
}
