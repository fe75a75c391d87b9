#include "object/codec/arena.h"

#include "base/macros.h"
#include "base/text.h"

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
    const size_t usual = arena->newest ? arena->newest->size * 2 : BLOCK_SIZE;
    const size_t size = KSETTLE__MAX(least, usual);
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

static bool is_plain_ascii(const char *data, size_t size)
{
    /* Only NUL and bytes past 127 have the top bit set in themselves or in their predecessor. */
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t bits = 0;
    uint64_t word;
    for (size_t i = 0; size < sizeof word && i < size; i++)
        bits |= (uint8_t)(data[i] | (data[i] - 1));
    /* The last word overlaps the one before it. */
    for (size_t i = 0; size >= sizeof word && i < size; i += sizeof word) {
        memcpy(&word, data + KSETTLE__MIN(i, size - sizeof word), sizeof word);
        bits |= word | (word - ones);
    }
    return (bits & ones << 7) == 0;
}

static char *copy_mended(char *out, const char *data, size_t size)
{
    for (size_t i = 0; i < size;) {
        const size_t length = data[i] ? ksettle__text_utf8_length(data + i, size - i) : 0;
        if (length > 0)
            out = (char *)memcpy(out, data + i, length) + length;
        else
            out = stpcpy(out, "\xEF\xBF\xBD");
        i += KSETTLE__MAX(length, 1U);
    }
    return out;
}

const char *ksettle__arena_text(ksettle__arena *arena, const char *data, size_t size)
{
    const bool plain = is_plain_ascii(data, size);
    char *text = ksettle__arena_take(arena, (plain ? size : size * 3) + 1);
    if (!text)
        return NULL;
    char *end = plain ? (char *)memcpy(text, data, size) + size : copy_mended(text, data, size);
    *end = '\0';
    return text;
}

size_t ksettle__arena_count(const void *list)
{
    return list ? ((const list_header *)list - 1)->count : 0;
}

void *ksettle__arena_append(ksettle__arena *arena, void **list, size_t item_size)
{
    list_header *header = *list ? (list_header *)*list - 1 : NULL;
    const uint32_t count = header ? header->count : 0;
    if (!header || count + 1 == header->capacity) {
        const uint32_t capacity = header ? header->capacity * 2 : FIRST_LIST_CAPACITY;
        if (!(header = ksettle__arena_take(arena, sizeof *header + capacity * item_size)))
            return NULL;
        header->capacity = capacity;
        if (*list)
            memcpy(header + 1, *list, count * item_size);
        *list = header + 1;
    }
    header->count = count + 1;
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
