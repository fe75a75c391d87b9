#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

bool ksettle__vector_push(ksettle__vector *vector, void *item)
{
    if (vector->count == vector->capacity) {
        const size_t capacity = vector->capacity ? vector->capacity * 2 : 4;
        void **items = realloc(vector->items, capacity * sizeof *items);
        if (!items)
            return false;
        vector->items = items;
        vector->capacity = capacity;
    }
    vector->items[vector->count++] = item;
    return true;
}

void ksettle__vector_remove(ksettle__vector *vector, const void *item)
{
    for (size_t i = 0; i < vector->count; i++) {
        if (vector->items[i] == item) {
            vector->count--;
            memmove(&vector->items[i], &vector->items[i + 1], (vector->count - i) * sizeof(void *));
            return;
        }
    }
}

void ksettle__vector_free(ksettle__vector *vector)
{
    free(vector->items);
    *vector = (ksettle__vector){0};
}
