#include "object/codec/arena.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/codec/span.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 8 * 1024,
    LARGEST_IDLE_BLOCK = 64 * 1024,
    FIRST_LIST_CAPACITY = 8,
};

typedef struct ksettle__arena_block {
    struct ksettle__arena_block *older;
    size_t size;
    uint64_t data[];
} block;

/* Lies just before the items of a list. */
typedef struct list_header {
    uint32_t count;
    uint32_t capacity;
} list_header;

static bool add_block(ksettle__arena *arena, size_t least)
{
    size_t size = KSETTLE__MAX(least, (size_t)BLOCK_SIZE);
    if (arena->newest)
        size = KSETTLE__MAX(size, arena->newest->size * 2);
    block *added = malloc(sizeof *added + size);
    if (!added) {
        arena->failed = true;
        return false;
    }
    added->older = arena->newest;
    added->size = size;
    arena->newest = added;
    arena->used = 0;
    return true;
}

void *ksettle__arena_take(ksettle__arena *arena, size_t size)
{
    size = (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    if ((!arena->newest || size > arena->newest->size - arena->used) && !add_block(arena, size))
        return NULL;
    void *taken = (char *)arena->newest->data + arena->used;
    arena->used += size;
    return taken;
}

void *ksettle__arena_zeroed(ksettle__arena *arena, size_t size)
{
    void *taken = ksettle__arena_take(arena, size);
    if (taken)
        memset(taken, 0, size);
    return taken;
}

char *ksettle__arena_copy(ksettle__arena *arena, const char *data, size_t size)
{
    char *text = ksettle__arena_take(arena, size + 1);
    if (!text)
        return NULL;
    *ksettle__span_copy(text, (ksettle__span){data, size}) = '\0';
    return text;
}

/* Only NUL and bytes past 127 have the top bit set in themselves or in their predecessor. */
static bool is_plain_ascii(const char *data, size_t size)
{
    uint64_t bits = 0;
    for (size_t i = 0; size < sizeof bits && i < size; i++)
        bits |= (uint8_t)(data[i] | (data[i] - 1));
    /* The last word overlaps the one before it. */
    for (size_t i = 0; size >= sizeof bits && i < size; i += sizeof bits) {
        const uint64_t word = ksettle__word_at(data + KSETTLE__MIN(i, size - sizeof bits));
        bits |= word | (word - KSETTLE__EACH_BYTE);
    }
    return (bits & KSETTLE__EACH_BYTE << 7) == 0;
}

const char *ksettle__arena_text(ksettle__arena *arena, const char *data, size_t size)
{
    const char *shared = ksettle__pool_find(arena->pool, (ksettle__span){data, size});
    if (shared)
        return shared;
    if (is_plain_ascii(data, size))
        return ksettle__arena_copy(arena, data, size);
    char *text = ksettle__arena_take(arena, size * 3 + 1);
    if (!text)
        return NULL;
    char *out = text;
    for (size_t i = 0; i < size;) {
        const size_t length = ksettle__text_utf8_length(data + i, size - i);
        if (length > 0 && data[i] != '\0')
            out = (char *)memcpy(out, data + i, length) + length;
        else
            out = stpcpy(out, "\xEF\xBF\xBD");
        i += KSETTLE__MAX(length, 1U);
    }
    *out = '\0';
    return text;
}

size_t ksettle__arena_count(const void *list)
{
    if (!list)
        return 0;
    return ((const list_header *)list - 1)->count;
}

void *ksettle__arena_append(ksettle__arena *arena, void **list, size_t item_size)
{
    list_header old = {0};
    if (*list)
        old = ((list_header *)*list)[-1];
    const uint32_t count = old.count;
    if (count + 1 >= old.capacity) {
        const uint32_t capacity = KSETTLE__MAX(old.capacity * 2, (uint32_t)FIRST_LIST_CAPACITY);
        list_header *header = ksettle__arena_take(arena, sizeof *header + capacity * item_size);
        if (!header)
            return NULL;
        header->capacity = capacity;
        if (*list)
            memcpy(header + 1, *list, count * item_size);
        *list = header + 1;
    }
    ((list_header *)*list)[-1].count = count + 1;
    return memset((char *)*list + count * item_size, 0, 2 * item_size);
}

static void free_blocks(block *first)
{
    while (first) {
        block *older = first->older;
        free(first);
        first = older;
    }
}

void ksettle__arena_reset(ksettle__arena *arena)
{
    block *kept = arena->newest;
    if (!kept || kept->size > LARGEST_IDLE_BLOCK) {
        ksettle__arena_free(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (ksettle__arena){.newest = kept};
}

void ksettle__arena_free(ksettle__arena *arena)
{
    free_blocks(arena->newest);
    *arena = (ksettle__arena){0};
}
