#include <ksettle/informer.h>

static uint64_t fnv1a(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return hash;
}

/* Shards of different versions run side by side during an upgrade, so this can never change. */
uint32_t ksettle_shard_of(const char *ns, const char *name, uint32_t shard_count)
{
    const uint64_t hash = fnv1a(fnv1a(fnv1a(0xCBF29CE484222325U, ns), "/"), name);
    /* The low bits of FNV depend on the low bits of the text alone. */
    return shard_count > 1 ? (uint32_t)((hash ^ hash >> 32) % shard_count) : 0;
}
