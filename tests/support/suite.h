/* What every test program defines, and the assertions that they share. */
#ifndef TEST_SUPPORT_SUITE_H
#define TEST_SUPPORT_SUITE_H

#include <check.h>
#include <ksettle/common.h>
#include <string.h>

/* Defined by each test program: adds its tests. Each runs in a process of its own. */
void add_tests(TCase *tests);

#define assert_contains(text, part) assert_contains_at((text), (part), true, __FILE__, __LINE__)
#define assert_lacks(text, part) assert_contains_at((text), (part), false, __FILE__, __LINE__)

void assert_contains_at(const char *text, const char *part, bool wanted, const char *file,
                        int line);

#endif
