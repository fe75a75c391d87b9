#include "base/backoff.h"

#include "base/macros.h"

uint32_t ksettle__backoff_ms(uint32_t first_ms, uint32_t max_ms, uint32_t failures)
{
    const uint64_t doubled = (uint64_t)first_ms << KSETTLE__MIN(failures, 32U);
    return (uint32_t)KSETTLE__MIN(doubled, max_ms);
}

uint32_t ksettle__jitter_ms(uint32_t delay_ms, ksettle__random *random)
{
    return delay_ms - ksettle__random_below(random, delay_ms / 2 + 1);
}

uint64_t ksettle__bucket_take_ms(ksettle__bucket *bucket, uint64_t now_ms)
{
    if (bucket->per_second == 0)
        return 0;
    const uint64_t token_us = 1000000 / bucket->per_second;
    const uint64_t now_us = now_ms * 1000;
    bucket->full_at_us = KSETTLE__MAX(bucket->full_at_us, now_us) + token_us;
    const uint64_t covered_us = now_us + token_us * bucket->burst;
    if (bucket->full_at_us > covered_us)
        return (bucket->full_at_us - covered_us + 999) / 1000;
    return 0;
}

void ksettle__bucket_give_back(ksettle__bucket *bucket)
{
    if (bucket->per_second > 0)
        bucket->full_at_us -= 1000000 / bucket->per_second;
}
