#include "base/macros.h"
#include "support/allocations.h"
#include "support/node.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Only a guard against a hang: tests wait for conditions, and must pass on a loaded machine. */
enum {
    TEST_TIMEOUT_SECONDS = 400
};

/* Shared with the process of each test. */
static bool *skipped;

void report_skip(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("Skipped: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    *skipped = true;
}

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

void __real__mark_point(const char *file, int line);

/*
 * Check notes each assertion that holds in a file, so as to say after which one a test died. To
 * write and read a million notes takes seconds, so a repeat is not noted.
 */
void __wrap__mark_point(const char *file, int line)
{
    static _Thread_local struct place {
        const char *file;
        int line;
    } noted[256];
    struct place *place = &noted[(size_t)line % KSETTLE__COUNT(noted)];
    if (place->file == file && place->line == line)
        return;
    *place = (struct place){file, line};
    const bool was_suspended = allocations_suspend(true);
    __real__mark_point(file, line);
    allocations_suspend(was_suspended);
}

int main(int argc, char **argv)
{
    const char *slash = argc > 0 ? strrchr(argv[0], '/') : NULL;
    const char *name = slash ? slash + 1 : "ksettle";
    if (strncmp(name, "node_", strlen("node_")) == 0)
        node_enter(argv);

    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped == MAP_FAILED) {
        perror("mmap");
        return EXIT_FAILURE;
    }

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
    if (!passed)
        return EXIT_FAILURE;
    return *skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
