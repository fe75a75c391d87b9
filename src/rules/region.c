#include "rules/region.h"

#include <stdlib.h>
#include <string.h>

void *ksettle__region_alloc(ksettle__region *region, size_t size)
{
    void *block = calloc(1, size);
    if (block && ksettle__vector_push(&region->blocks, block))
        return block;
    free(block);
    return NULL;
}

char *ksettle__region_text(ksettle__region *region, const char *text, size_t size)
{
    char *copy = ksettle__region_alloc(region, size + 1);
    if (copy)
        memcpy(copy, text, size);
    return copy;
}

void ksettle__region_free(ksettle__region *region)
{
    for (size_t i = 0; i < region->blocks.count; i++)
        free(region->blocks.items[i]);
    ksettle__vector_free(&region->blocks);
}
