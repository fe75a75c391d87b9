/* scripts/demo, with the programs of this build. */
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdlib.h>

static const char users_kubeconfig[] = "not for the demo's eyes: [";

static process *start_demo(const char *options)
{
    scratch_write("tmp/.keep", "");
    setenv("TMPDIR", scratch_path("tmp"), true);
    setenv("KSETTLE_PROGRAMS", TEST_BINARY_DIR, true);
    setenv("KUBECONFIG", scratch_write(".kube/config", users_kubeconfig), true);
    return process_start("'%s/scripts/demo' %s", TEST_SOURCE_DIR, options);
}

static void assert_no_trace(void)
{
    ck_assert_str_eq(shell("ls '%s'", scratch_path("tmp")), "");
    ck_assert_str_eq(shell("ls -A ~/.kube"), "config");
    ck_assert_str_eq(file_text(scratch_path(".kube/config")), users_kubeconfig);
    ck_assert_str_eq(shell("grep -ls \"$TMPDIR/[k]settle-cluster\" /proc/[0-9]*/cmdline; true"),
                     "");
}

START_TEST(runs_to_its_end)
{
    process *demo = start_demo("--simulate");
    process_expect(demo, "==> A first release");
    process_expect(demo, "==> Rolling updates");
    process_expect(demo, "==> A bad release");
    process_expect(demo, "manifest unknown");
    assert_exit(demo, 0);
    assert_no_trace();
}
END_TEST

/* With a real node, where there can be one. */
START_TEST(cleans_up_when_interrupted)
{
    process *demo = start_demo("");
    process_expect(demo, "==> Starting");
    wait_until(*shell("cat \"$TMPDIR\"/*/kube-apiserver.pid; true"));
    process_signal(demo, SIGINT);
    assert_exit(demo, 128 + SIGINT);
    assert_no_trace();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_to_its_end);
    tcase_add_test(tests, cleans_up_when_interrupted);
}
