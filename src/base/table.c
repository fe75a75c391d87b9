#include "base/table.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 4
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9E3779B97F4A7C15U;
    return state ^ state >> 32;
}

uint32_t ksettle__hash(const void *data, size_t size, uint32_t seed)
{
    const unsigned char *bytes = data;
    uint64_t state = (uint64_t)size << 32 | seed;
    uint64_t word;
    if (size >= sizeof word) {
        /* The last word overlaps the one before it. */
        for (size_t i = 0; i < size; i += sizeof word) {
            memcpy(&word, bytes + KSETTLE__MIN(i, size - sizeof word), sizeof word);
            state = mix(state, word);
        }
        return (uint32_t)mix(state, 0);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *bytes++;
    return (uint32_t)mix(mix(state, word), 0);
}

uint32_t ksettle__hash_text(const char *text, uint32_t seed)
{
    return ksettle__hash(text, strlen(text), seed);
}

uint32_t ksettle__hash_name(const char *ns, const char *name)
{
    return ksettle__hash_text(name, ksettle__hash_text(ns, 0));
}

uint32_t ksettle__hash_address(const void *address)
{
    return (uint32_t)mix(mix(0, (uintptr_t)address), 0);
}

bool ksettle__same_address(const void *item, const void *key)
{
    return item == key;
}

ksettle__slot *ksettle__table_find(const ksettle__table *table, uint32_t hash,
                                   ksettle__match_fn matches, const void *key)
{
    if (table->count == 0)
        return NULL;
    const size_t mask = table->capacity - 1;
    for (size_t i = hash & mask; table->slots[i].item; i = (i + 1) & mask) {
        if (table->slots[i].hash == hash && (!matches || matches(table->slots[i].item, key)))
            return &table->slots[i];
    }
    return NULL;
}

static ksettle__slot *free_slot(const ksettle__table *table, uint32_t hash)
{
    const size_t mask = table->capacity - 1;
    size_t i = hash & mask;
    while (table->slots[i].item)
        i = (i + 1) & mask;
    return &table->slots[i];
}

static bool grow(ksettle__table *table)
{
    ksettle__table larger = *table;
    larger.capacity = KSETTLE__MAX(table->capacity * 2, (size_t)FIRST_CAPACITY);
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].item)
            *free_slot(&larger, table->slots[i].hash) = table->slots[i];
    }
    free(table->slots);
    *table = larger;
    return true;
}

ksettle__slot *ksettle__table_add(ksettle__table *table, uint32_t hash, void *item)
{
    if ((table->count + 1) * 5 > table->capacity * 4 && !grow(table))
        return NULL;
    ksettle__slot *slot = free_slot(table, hash);
    *slot = (ksettle__slot){.item = item, .hash = hash};
    table->count++;
    return slot;
}

void ksettle__table_remove(ksettle__table *table, ksettle__slot *slot)
{
    /* Closes the gap with each later item whose probe passes over it: there are no tombstones. */
    const size_t mask = table->capacity - 1;
    size_t gap = (size_t)(slot - table->slots);
    for (size_t i = (gap + 1) & mask; table->slots[i].item; i = (i + 1) & mask) {
        if (((i - table->slots[i].hash) & mask) >= ((i - gap) & mask)) {
            table->slots[gap] = table->slots[i];
            gap = i;
        }
    }
    table->slots[gap].item = NULL;
    table->count--;
}

ksettle__slot *ksettle__table_next(const ksettle__table *table, size_t *cursor)
{
    while (*cursor < table->capacity) {
        ksettle__slot *slot = &table->slots[(*cursor)++];
        if (slot->item)
            return slot;
    }
    return NULL;
}

void ksettle__table_free(ksettle__table *table)
{
    free(table->slots);
    *table = (ksettle__table){0};
}
