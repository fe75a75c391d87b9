/* How long to wait before the next attempt. */
#ifndef KSETTLE_BASE_BACKOFF_H
#define KSETTLE_BASE_BACKOFF_H

#include "base/random.h"

/* `first_ms`, doubled `failures` times, and at most `max_ms`. */
uint32_t ksettle__backoff_ms(uint32_t first_ms, uint32_t max_ms, uint32_t failures);

/* From half of `delay_ms` to all of it, so that clients that failed together part again. */
uint32_t ksettle__jitter_ms(uint32_t delay_ms, ksettle__random *random);

/* A token bucket on the caller's clock. Set the first two fields and zero the last. */
typedef struct ksettle__bucket {
    uint32_t per_second; /* 0 is no limit */
    uint32_t burst;      /* at least 1 */
    uint64_t full_at_us;
} ksettle__bucket;

/* Takes a token, on credit if need be, and returns how long to wait before using it. */
uint64_t ksettle__bucket_take_ms(ksettle__bucket *bucket, uint64_t now_ms);

/* Returns a token that was taken and not used. */
void ksettle__bucket_give_back(ksettle__bucket *bucket);

#endif
