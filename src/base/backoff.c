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
