/* A growing array of pointers, which it does not own. Zero is an empty vector. */
#ifndef KSETTLE_BASE_VECTOR_H
#define KSETTLE_BASE_VECTOR_H

#include <ksettle/common.h>

typedef struct ksettle__vector {
    void **items;
    size_t count;
    size_t capacity;
} ksettle__vector;

/* Makes room for `count` items in all. Both give false without memory. */
bool ksettle__vector_reserve(ksettle__vector *vector, size_t count);
bool ksettle__vector_push(ksettle__vector *vector, void *item);

/* Removes `item` if it is there, keeping the order of the rest. */
void ksettle__vector_remove(ksettle__vector *vector, const void *item);

/* The second also gives each item to free(). */
void ksettle__vector_free(ksettle__vector *vector);
void ksettle__vector_free_all(ksettle__vector *vector);

#endif
