/* Lengths of time as people write them. */
#ifndef KSETTLE_BASE_DURATION_H
#define KSETTLE_BASE_DURATION_H

#include <ksettle/common.h>

#define KSETTLE__DURATION_MAX_MS (49U * 24 * 60 * 60 * 1000)

enum {
    KSETTLE__DURATION_SIZE = 32
};

/*
 * Takes Go's durations ("1h30m", "1.5s") and plain seconds, but no minus sign. Only zero gives 0:
 * anything shorter than a millisecond gives 1. Anything past the maximum gives the maximum.
 */
bool ksettle__duration_parse(const char *text, uint32_t *ms);

/* The same with no maximum. Drop the fraction of the result. */
bool ksettle__duration_read(const char *text, double *ms);

/* In at most two units, rounding down: "250ms", "1.5s", "42s", "2m5s", "1h30m". Returns `out`. */
const char *ksettle__duration_format(char out[KSETTLE__DURATION_SIZE], uint64_t ms);

#endif
