/*
 * The time by which caches age. It is the loop's, but for two things that would keep a cache fresh
 * too long: uv_now() stands still within a turn, however long the process is stopped in it, and the
 * monotonic clock can stand still while a machine is suspended. So it also counts each leap forward
 * of the wall clock.
 */
#ifndef KSETTLE_RUNTIME_CLOCK_H
#define KSETTLE_RUNTIME_CLOCK_H

#include <stdint.h>
#include <uv.h>

enum {
    /* Its owner reads it this often. A reading that comes much later shows a hold-up. */
    KSETTLE__CLOCK_TICK_MS = 3000
};

/* Zero is a clock that has not been read. */
typedef struct ksettle__clock {
    uint64_t now_ms;     /* at the last reading */
    uint64_t skipped_ms; /* how far that is ahead of the loop's time */
    uint64_t wall_ms;
    uint64_t turn_ms;

    /* The last stretch in which the process did not run, or its loop was blocked. */
    uint64_t held_from_ms;
    uint64_t held_until_ms;
} ksettle__clock;

/* Takes a reading of the system's clocks, and gives the time. */
uint64_t ksettle__clock_set(ksettle__clock *clock, uint64_t monotonic_ms, uint64_t wall_ms);

uint64_t ksettle__clock_read(ksettle__clock *clock);

/* Cheaper, as it reads once in a turn of the loop. */
uint64_t ksettle__clock_now(ksettle__clock *clock, const uv_loop_t *loop);

/* One of its times as uv_now() counts; at least 1. */
uint64_t ksettle__clock_to_loop(const ksettle__clock *clock, uint64_t time_ms);

#endif
