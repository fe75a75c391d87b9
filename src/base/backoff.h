#ifndef KSETTLE_BASE_BACKOFF_H
#define KSETTLE_BASE_BACKOFF_H

#include "base/random.h"

/* `first_ms`, doubled `failures` times, and at most `max_ms`. */
uint32_t ksettle__backoff_ms(uint32_t first_ms, uint32_t max_ms, uint32_t failures);

/* From half of `delay_ms` to all of it, so that clients that failed together part again. */
uint32_t ksettle__jitter_ms(uint32_t delay_ms, ksettle__random *random);

#endif
