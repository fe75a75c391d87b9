#include "client/runtime/dispatcher.h"
#include "support/suite.h"

enum {
    WALL_MS = 1000 * 1000
};

START_TEST(a_suspended_machine_loses_no_time)
{
    ksettle__clock clock = {0};
    ck_assert_uint_eq(ksettle__clock_set(&clock, 5000, WALL_MS), 5000);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 5010, WALL_MS + 25010), 30010);
    ck_assert(clock.held_from_ms == 5000 && clock.held_until_ms == 30010);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 6010, WALL_MS + 26010), 31010);
    ck_assert_uint_eq(ksettle__clock_to_loop(&clock, 32010), 7010);
    ck_assert_uint_eq(ksettle__clock_to_loop(&clock, 5000), 1);
}
END_TEST

START_TEST(a_wall_clock_that_is_corrected_changes_nothing)
{
    ksettle__clock clock = {0};
    ksettle__clock_set(&clock, 5000, WALL_MS);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 8000, WALL_MS + 3500), 8000);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 11000, WALL_MS - 60000), 11000);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 14000, WALL_MS - 57000), 14000);
    ck_assert_uint_eq(clock.held_until_ms, 0);
}
END_TEST

START_TEST(a_tick_that_comes_late_shows_a_hold_up)
{
    ksettle__clock clock = {0};
    ksettle__clock_set(&clock, 5000, WALL_MS);
    ck_assert_uint_eq(ksettle__clock_set(&clock, 15000, WALL_MS + 10000), 15000);
    ck_assert(clock.held_from_ms == 5000 && clock.held_until_ms == 15000);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_suspended_machine_loses_no_time);
    tcase_add_test(tests, a_wall_clock_that_is_corrected_changes_nothing);
    tcase_add_test(tests, a_tick_that_comes_late_shows_a_hold_up);
}
