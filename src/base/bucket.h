/* A token bucket on the caller's clock. Set the first two fields and zero the last. */
#ifndef KSETTLE_BASE_BUCKET_H
#define KSETTLE_BASE_BUCKET_H

#include <stdint.h>

typedef struct ksettle__bucket {
    uint32_t per_second; /* 0 is no limit */
    uint32_t burst;      /* at least 1 */
    uint64_t full_at_us;
} ksettle__bucket;

/* Takes a token, on credit if need be, and returns how long to wait before using it. */
uint64_t ksettle__bucket_take_ms(ksettle__bucket *bucket, uint64_t now_ms);

#endif
