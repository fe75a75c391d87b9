/* RFC 3339 times as Kubernetes writes them, and durations as people write them. */
#ifndef KSETTLE_BASE_TIME_H
#define KSETTLE_BASE_TIME_H

#include <ksettle/common.h>

enum {
    KSETTLE__TIMESTAMP_SIZE = sizeof "2006-01-02T15:04:05.000000Z"
};

/* Takes any offset, and drops a fraction of a second. False if `text` is not such a time. */
bool ksettle__timestamp_parse(const char *text, size_t size, int64_t *unix_seconds);

/* In UTC. The second is a MicroTime. Years outside 0 to 9999 give "". */
void ksettle__timestamp_format(char out[KSETTLE__TIMESTAMP_SIZE], int64_t unix_seconds);
void ksettle__timestamp_format_us(char out[KSETTLE__TIMESTAMP_SIZE], int64_t unix_us);

/* The wall clock. */
int64_t ksettle__timestamp_now_us(void);

/* Monotonic, for any thread. Unlike a loop's clock, it goes on in a turn and while a machine
 * sleeps. */
uint64_t ksettle__uptime_ms(void);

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
