#include "support/suite.h"

#include <stdlib.h>

/* Only a guard against a hang: tests wait for conditions, and must pass on a loaded machine. */
enum {
    TEST_TIMEOUT_SECONDS = 180
};

int main(int argc, char **argv)
{
    const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;
    Suite *suite = suite_create(slash ? slash + 1 : "ksettle");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
