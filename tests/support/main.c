#include "base/macros.h"
#include "support/node.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <fnmatch.h>
#include <stdlib.h>

/* Only a guard against a hang: tests wait for conditions, and must pass on a loaded machine. */
enum {
    TEST_TIMEOUT_SECONDS = 400
};

/* No test, nor any program that it starts, may find the user's own cluster or proxy. */
static void isolate(void)
{
    static const char *const hidden[] = {
        "KUBECONFIG",
        "KUBERNETES_SERVICE_HOST",
        "KUBERNETES_SERVICE_PORT",
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
        "NO_PROXY",
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
    };
    for (size_t i = 0; i < KSETTLE__COUNT(hidden); i++)
        unsetenv(hidden[i]);

    const char *home = getenv("HOME");
    if (home)
        setenv("XDG_CACHE_HOME", textf("%s/.cache", home), false);
    setenv("HOME", scratch_dir(), true);
}

void __real__tcase_add_test(TCase *tests, const TTest *test, int signal, int code, int from,
                            int to);

/* KSETTLE_TEST_ONLY is a pattern for the names of the tests to run, such as "*@(token|proxy)*". */
void __wrap__tcase_add_test(TCase *tests, const TTest *test, int signal, int code, int from, int to)
{
    const char *pattern = getenv("KSETTLE_TEST_ONLY");
    if (!pattern || fnmatch(pattern, test->name, FNM_EXTMATCH) == 0)
        __real__tcase_add_test(tests, test, signal, code, from, to);
}

int main(int argc, char **argv)
{
    const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;
    const char *name = slash ? slash + 1 : "ksettle";
    if (strncmp(name, "node_", strlen("node_")) == 0)
        node_enter(argv);

    Suite *suite = suite_create(name);
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TEST_TIMEOUT_SECONDS);
    tcase_add_checked_fixture(tests, isolate, node_clean_up);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    check_set_max_msg_size(16384);
    scratch_open();
    srunner_run_all(runner, CK_ENV);
    node_clean_up();
    scratch_close();
    const bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
