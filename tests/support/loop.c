#include "support/loop.h"

#include "base/buffer.h"
#include "support/suite.h"

enum {
    TICK_MS = 20
};

static uv_loop_t loop;
static bool is_open;

/* Makes each turn end in time for the next look at a condition. */
static uv_timer_t tick;

uint64_t now_ms(void)
{
    return uv_hrtime() / 1000000;
}

uv_loop_t *test_loop(void)
{
    if (!is_open) {
        ck_assert_int_eq(uv_loop_init(&loop), 0);
        uv_timer_init(&loop, &tick);
        is_open = true;
    }
    return &loop;
}

static void on_tick(uv_timer_t *timer)
{
    (void)timer;
}

static void turn(void)
{
    uv_update_time(test_loop());
    uv_timer_start(&tick, on_tick, TICK_MS, TICK_MS);
    uv_run(&loop, UV_RUN_ONCE);
    uv_timer_stop(&tick);
}

static void check_patience(uint64_t since_ms, const char *condition, const char *file, int line)
{
    if (now_ms() - since_ms > PATIENCE_MS)
        ck_abort_msg("%s:%d: waited in vain for %s", file, line, condition);
}

void loop_turn(uint64_t since_ms, const char *condition, const char *file, int line)
{
    check_patience(since_ms, condition, file, line);
    turn();
}

void wait_turn(uint64_t since_ms, const char *condition, const char *file, int line)
{
    check_patience(since_ms, condition, file, line);
    uv_sleep(TICK_MS);
}

void run_for(uint64_t duration_ms)
{
    for (const uint64_t end_ms = now_ms() + duration_ms; now_ms() < end_ms;)
        turn();
}

static void name_handle(uv_handle_t *handle, void *names)
{
    if (handle != (uv_handle_t *)&tick)
        ksettle__buffer_printf(names, " %s", uv_handle_type_name(handle->type));
}

void loop_close(void)
{
    const uint64_t since_ms = now_ms();
    while (uv_loop_alive(test_loop()) && now_ms() - since_ms < PATIENCE_MS)
        turn();

    ksettle__buffer left = {0};
    uv_walk(&loop, name_handle, &left);
    ck_assert_msg(left.size == 0, "handles are left on the loop:%s", ksettle__buffer_text(&left));
    uv_close((uv_handle_t *)&tick, NULL);
    uv_run(&loop, UV_RUN_NOWAIT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    is_open = false;
}
