/* RFC 3339 times, as Kubernetes writes them. */
#ifndef KSETTLE_BASE_TIMESTAMP_H
#define KSETTLE_BASE_TIMESTAMP_H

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

#endif
