#include "kinds/pool.h"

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
        if (strcmp(pool->text + *slot, text) == 0)
            return pool->text + *slot;
    }
    return NULL;
}
