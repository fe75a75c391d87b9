#include "object/kinds/pool.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_TEXT = 200,
    MOST_PROBES = 8,
};

ksettle__pool *ksettle__pool_new(void)
{
    /* The text is left untouched, so that pages which are never used cost nothing. */
    ksettle__pool *pool = malloc(sizeof *pool);
    if (pool) {
        memset(pool, 0, offsetof(ksettle__pool, text));
        pool->used = 1;
    }
    return pool;
}

static bool seen_in_another(ksettle__pool *pool, uint32_t hash, uint32_t owner)
{
    uint32_t *sighting = &pool->sightings[hash % KSETTLE__POOL_SIGHTINGS];
    const uint32_t earlier = *sighting;
    *sighting = (hash & 0xFFFF0000U) | (owner & 0xFFFFU);
    return earlier >> 16 == hash >> 16 && earlier != *sighting;
}

/* musl's strcmp() and memcmp() take a byte at a time; with a fixed size, the compiler does not. */
static bool holds_at(const ksettle__pool *pool, size_t offset, const char *text, size_t size)
{
    const char *held = pool->text + offset;
    if (size >= pool->used - offset)
        return false;
    size_t i = 0;
    while (i + sizeof(uint64_t) <= size && memcmp(held + i, text + i, sizeof(uint64_t)) == 0)
        i += sizeof(uint64_t);
    return strcmp(held + i, text + i) == 0;
}

const char *ksettle__pool_share(ksettle__pool *pool, const char *text, size_t size, uint32_t owner)
{
    if (size > LONGEST_TEXT)
        return NULL;
    const uint32_t hash = ksettle__hash(text, size, 0);
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        uint16_t *slot = &pool->slots[(hash + probe) % KSETTLE__POOL_SLOTS];
        if (*slot == 0) {
            if (size >= sizeof pool->text - pool->used || !seen_in_another(pool, hash, owner))
                return NULL;
            *slot = (uint16_t)pool->used;
            pool->used += (uint32_t)size + 1;
            return memcpy(pool->text + *slot, text, size + 1);
        }
        if (holds_at(pool, *slot, text, size))
            return pool->text + *slot;
    }
    return NULL;
}
