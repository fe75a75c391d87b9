#include "base/vector.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

bool ksettle__vector_reserve(ksettle__vector *vector, size_t count)
{
    if (count <= vector->capacity)
        return true;
    const size_t doubled = KSETTLE__MAX(vector->capacity * 2, (size_t)4);
    const size_t capacity = KSETTLE__MAX(count, doubled);
    void **items = realloc(vector->items, capacity * sizeof *items);
    if (!items)
        return false;
    vector->items = items;
    vector->capacity = capacity;
    return true;
}

bool ksettle__vector_push(ksettle__vector *vector, void *item)
{
    if (!ksettle__vector_reserve(vector, vector->count + 1))
        return false;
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

void ksettle__vector_free_all(ksettle__vector *vector)
{
    for (size_t i = 0; i < vector->count; i++)
        free(vector->items[i]);
    ksettle__vector_free(vector);
}
