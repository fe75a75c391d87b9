#include "client/runtime/clock.h"

#include <time.h>

enum {
    /* Less than this is a busy machine, or a wall clock that is being corrected. */
    SLACK_MS = 1000
};

uint64_t ksettle__clock_set(ksettle__clock *clock, uint64_t monotonic_ms, uint64_t wall_ms)
{
    const uint64_t before_ms = clock->now_ms;
    if (before_ms != 0) {
        const uint64_t expected_ms = clock->wall_ms + monotonic_ms + clock->skipped_ms - before_ms;
        if (wall_ms > expected_ms + SLACK_MS)
            clock->skipped_ms += wall_ms - expected_ms;
    }
    clock->wall_ms = wall_ms;
    clock->now_ms = monotonic_ms + clock->skipped_ms;
    if (before_ms != 0 && clock->now_ms > before_ms + KSETTLE__CLOCK_TICK_MS + SLACK_MS) {
        clock->held_from_ms = before_ms;
        clock->held_until_ms = clock->now_ms;
    }
    return clock->now_ms;
}

uint64_t ksettle__clock_read(ksettle__clock *clock)
{
    struct timespec wall;
    clock_gettime(CLOCK_REALTIME, &wall);
    return ksettle__clock_set(clock, uv_hrtime() / 1000000,
                              (uint64_t)wall.tv_sec * 1000 + (uint64_t)wall.tv_nsec / 1000000);
}

uint64_t ksettle__clock_now(ksettle__clock *clock, const uv_loop_t *loop)
{
    if (clock->turn_ms == uv_now(loop))
        return clock->now_ms;
    clock->turn_ms = uv_now(loop);
    return ksettle__clock_read(clock);
}

uint64_t ksettle__clock_to_loop(const ksettle__clock *clock, uint64_t time_ms)
{
    if (time_ms <= clock->skipped_ms)
        return 1;
    return time_ms - clock->skipped_ms;
}
