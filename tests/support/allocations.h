/*
 * Fails one chosen allocation, among those of ksettle, jansson and the test itself:
 *
 *     for (size_t n = 0; allocations_fail_nth(n); n++)
 *         scenario(); // must give its result, or KSETTLE_ENOMEM
 */
#ifndef TEST_SUPPORT_ALLOCATIONS_H
#define TEST_SUPPORT_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Arms allocation `n` from now, counted from 0. False, and disarmed, if n - 1 was never reached. */
bool allocations_fail_nth(size_t n);

/* Whether the armed allocation has been refused. */
bool allocations_failed(void);

/* While suspended, allocations are neither counted nor refused. Returns the old setting. */
bool allocations_suspend(bool suspended);

/* How many allocations the process has asked for. */
size_t allocations_count(void);

/* How many bytes the process holds, by the sanitizer's count or else by glibc's. */
size_t allocations_bytes_in_use(void);

#endif
