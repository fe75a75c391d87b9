/* scripts/demo starts a real node of its own, and leaves nothing of it. */
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

START_TEST(runs_on_a_real_node)
{
    scratch_write("tmp/.keep", "");
    setenv("TMPDIR", scratch_path("tmp"), true);
    setenv("KSETTLE_PROGRAMS", TEST_BINARY_DIR, true);
    process *demo = process_start("'%s/scripts/demo'", TEST_SOURCE_DIR);
    process_expect(demo, "==> A first release");

    /* The namespace is held open, so that no other can take its number. */
    process *holder = process_start(
        "sh -c 'echo held; read -r _' 3<\"/proc/$(cat \"$TMPDIR\"/*/node.pid)/ns/net\"");
    process_expect(holder, "held");
    const char *count =
        textf("readlink /proc/[0-9]*/ns/net | grep -cFx \"$(readlink /proc/%d/fd/3)\"; true",
              (int)process_id(holder));
    ck_assert_str_ne(shell("%s", count), "0");

    process_expect(demo, "==> Rolling updates");
    process_expect(demo, "==> A bad release");
    process_expect(demo, "==> A release with no probe");
    assert_exit(demo, 0);
    ck_assert_uint_ge(count_occurrences(process_stderr(demo), "cannot reach database"), 2);
    wait_until(strcmp(shell("%s", count), "0") == 0);
    ck_assert_str_eq(shell("ls \"$TMPDIR\""), "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, runs_on_a_real_node);
}
