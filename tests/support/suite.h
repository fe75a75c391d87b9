/* What every test program defines, and the assertions that they share. */
#ifndef TEST_SUPPORT_SUITE_H
#define TEST_SUPPORT_SUITE_H

#include <check.h>
#include <ksettle/common.h>
#include <string.h>

enum {
    EXIT_SKIPPED = 77
};

/* Defined by each test program: adds its tests. Each runs in a process of its own. */
void add_tests(TCase *tests);

/*
 * Says what cannot be tested on this machine, and why. The other tests still run; unless one of
 * them fails, the program then exits with 77, which ctest reports as skipped.
 */
void report_skip(const char *format, ...) KSETTLE_PRINTF(1, 2);

#define assert_contains(text, part) assert_contains_at((text), (part), true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at((text), (part), false, __FILE__, __LINE__)

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);

#endif
