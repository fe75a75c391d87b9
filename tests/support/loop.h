/* The test's libuv loop, and waiting. */
#ifndef TEST_SUPPORT_LOOP_H
#define TEST_SUPPORT_LOOP_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

/* How long any wait lasts before it fails the test. */
enum {
    PATIENCE_MS = 90 * 1000
};

/* Made on first use. */
uv_loop_t *test_loop(void);

/* Runs the loop until `condition` holds. It is checked after each turn, and every 20 ms. */
#define run_until(condition)                                                                       \
    for (const uint64_t since_ms_ = now_ms();                                                      \
         !(condition) && (loop_turn(since_ms_, #condition, __FILE__, __LINE__), true);)            \
    continue

/* Waits until `condition` holds, without running the loop. */
#define wait_until(condition)                                                                      \
    for (const uint64_t since_ms_ = now_ms();                                                      \
         !(condition) && (wait_turn(since_ms_, #condition, __FILE__, __LINE__), true);)            \
    continue

/* Runs the loop for a while. Only to poll, or where the time itself is what is tested. */
void run_for(uint64_t duration_ms);

/* Runs the loop until it stops, and asserts that no handle is left. A new one may follow. */
void loop_close(void);

/* A monotonic clock. */
uint64_t now_ms(void);

void loop_turn(uint64_t since_ms, const char *condition, const char *file, int line);
void wait_turn(uint64_t since_ms, const char *condition, const char *file, int line);

#endif
