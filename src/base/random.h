/* A seeded generator for jitter and tests. Not for secrets. */
#ifndef KSETTLE_BASE_RANDOM_H
#define KSETTLE_BASE_RANDOM_H

#include <stdint.h>

typedef struct ksettle__random {
    uint64_t state; /* any value is a good seed */
} ksettle__random;

uint64_t ksettle__random_next(ksettle__random *random);

/* From 0 to bound - 1; 0 if `bound` is 0. */
uint32_t ksettle__random_below(ksettle__random *random, uint32_t bound);

#endif
