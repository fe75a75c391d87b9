/*
 * A hash table of pointers to items that hold their own keys. It owns neither. Zero is an empty
 * table. Adding or removing moves slots, which ends any walk.
 */
#ifndef KSETTLE_BASE_TABLE_H
#define KSETTLE_BASE_TABLE_H

#include <ksettle/common.h>

typedef struct ksettle__slot {
    void *item; /* may be replaced by another with the same key */
    uint32_t hash;
    uint32_t mark; /* the user's; starts at 0 */
} ksettle__slot;

typedef struct ksettle__table {
    ksettle__slot *slots;
    size_t capacity;
    size_t count;
} ksettle__table;

typedef bool (*ksettle__match_fn)(const void *item, const void *key);

/* To hash several parts, pass each result on as `seed`. Not stable between versions. */
uint32_t ksettle__hash(const void *data, size_t size, uint32_t seed);
uint32_t ksettle__hash_text(const char *text, uint32_t seed);
uint32_t ksettle__hash_name(const char *ns, const char *name);
uint32_t ksettle__hash_address(const void *address);

/* For keeping a const item, which must then be read back as const. */
static inline void *ksettle__table_item(const void *item)
{
    const union {
        const void *given;
        void *kept;
    } same = {item};
    return same.kept;
}

/* For items that are their own keys. */
bool ksettle__same_address(const void *item, const void *key);

/* NULL if no item matches. With a NULL `matches`, the hash is enough. */
ksettle__slot *ksettle__table_find(const ksettle__table *table, uint32_t hash,
                                   ksettle__match_fn matches, const void *key);

/* Adds an item whose key is not there yet. NULL without memory. */
ksettle__slot *ksettle__table_add(ksettle__table *table, uint32_t hash, void *item);

/* Items from later slots may move back into `slot`. */
void ksettle__table_remove(ksettle__table *table, ksettle__slot *slot);

/* Each used slot in turn, then NULL. Start `cursor` at 0. */
ksettle__slot *ksettle__table_next(const ksettle__table *table, size_t *cursor);

void ksettle__table_free(ksettle__table *table);

#endif
