#include "base/random.h"

/* SplitMix64. */
uint64_t ksettle__random_next(ksettle__random *random)
{
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

uint32_t ksettle__random_below(ksettle__random *random, uint32_t bound)
{
    return (uint32_t)((ksettle__random_next(random) >> 32) * bound >> 32);
}
