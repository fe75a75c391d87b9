#include "base/bucket.h"

#include "base/macros.h"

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
