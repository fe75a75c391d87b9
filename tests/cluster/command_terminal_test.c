/* The live table, on a real terminal: tmux shows what a person would see. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

#define TMUX "tmux -u -f /dev/null -S socket "

static const char *tmux(const char *arguments)
{
    return shell("cd %s && " TMUX "%s", scratch_dir(), arguments);
}

static const char *screen(void)
{
    return tmux("capture-pane -p");
}

/* For counting in: another look could fall between the erasing and the drawing of a frame. */
static const char *await_screen(const char *text)
{
    const char *shown;
    wait_until(strstr(shown = screen(), text));
    return shown;
}

/* The server stays in the foreground, so that it ends with the test. */
static void start_script(const char *text, int width, int height)
{
    const char *script = scratch_write("run", textf("trap : INT; unset CI NO_COLOR\n%s\n"
                                                    "echo \"exit $?\"; read -r line\n",
                                                    text));
    process_start("env -C %s " TMUX "-D", scratch_dir());
    wait_until(*shell("ls %s | grep socket || true", scratch_dir()));
    tmux(textf("new-session -d -x %d -y %d sh %s", width, height, script));
}

#define WAIT "'" TEST_BINARY_DIR "/ksettle' wait deploy"

static void start_wait(const char *environment, int width, int height)
{
    start_script(textf("env LC_ALL=C.UTF-8 %s %s", environment, WAIT), width, height);
}

START_TEST(the_table_is_redrawn_in_place)
{
    apply_deployment("api", 1, "app:1");
    apply_deployment("web", 2, "unready:1");
    start_wait("", 100, 20);
    wait_until(strstr(screen(), "✓ deployment/api  ━━━━━━━━━━ 1/1  ready"));
    wait_until(strstr(screen(), "deployment/web  ╍╍╍╍╍╍╍╍╍╍ 0/2"));
    wait_until(strstr(screen(), "\n    Unhealthy") || strstr(screen(), "probe"));
    wait_until(strstr(screen(), "s left"));
    wait_until(strstr(tmux("capture-pane -pe"), "\033[32m"));

    release_pods("web");
    wait_until(strstr(screen(), "exit 0"));
    const char *history = tmux("capture-pane -p -S -");
    ck_assert_uint_eq(count_occurrences(history, "deployment/web"), 1);
    assert_lacks(history, " left");
}
END_TEST

START_TEST(the_table_follows_the_size_of_the_terminal)
{
    for (int i = 0; i < 12; i++)
        apply_deployment(textf("idle-%d", i), 0, "app:1");
    apply_deployment("web", 1, "held:1");
    start_wait("NO_COLOR=1", 80, 8);
    wait_until(strstr(screen(), "and 8 more ready"));
    wait_until(strstr(screen(), " left\n● deployment/web"));
    assert_lacks(tmux("capture-pane -pe"), "\033");

    tmux("resize-window -x 50 -y 30");
    wait_until(count_occurrences(screen(), "0/0  ready") == 12 && !strstr(screen(), "━"));
    ck_assert_uint_eq(count_occurrences(await_screen("deployment/web"), "deployment/web"), 1);

    tmux("send-keys C-c");
    wait_until(strstr(screen(), "exit 130"));
    assert_contains(screen(), "Unfinished (1 of 13):");
    assert_lacks(screen(), "idle");
}
END_TEST

static void report_width(int columns)
{
    shell("stty -F %s columns %d", tmux("display-message -p '#{pane_tty}'"), columns);
}

/* A terminal narrows some time before it says so, and frames are on their way meanwhile. */
START_TEST(a_frame_that_is_too_wide_leaves_nothing_behind)
{
    apply_deployment("web", 1, "held:1");
    start_wait("NO_COLOR=1", 50, 20);
    wait_until(strstr(screen(), "deployment/web"));

    report_width(120);
    wait_until(strstr(screen(), "╍"));
    report_width(50);
    ck_assert_uint_eq(count_occurrences(await_screen("deployment/web  0/1"), " left"), 1);
    wait_until(strcmp(tmux("display-message -p '#{wrap_flag}'"), "1") == 0);
}
END_TEST

START_TEST(a_suspended_wait_leaves_the_screen_to_the_shell)
{
    apply_deployment("web", 1, "held:1");
    start_script("set -m; " WAIT "\necho suspended; bg >/dev/null; read -r line; fg >/dev/null",
                 100, 20);
    wait_until(strstr(screen(), " left"));
    tmux("send-keys C-z");
    wait_until(strstr(screen(), "suspended"));
    assert_lacks(screen(), "deployment/web");

    tmux("send-keys typed Enter");
    wait_until(strstr(screen(), "suspended\ntyped\n  0 of 1 ready"));
    wait_until((release_pods("web"), strstr(screen(), "exit 0")));
    ck_assert_uint_eq(count_occurrences(screen(), "deployment/web"), 1);
}
END_TEST

/* timeout runs its command in a process group of its own, as a background job is. */
static const char *const unfit[] = {"TERM=dumb", "CI=true", "timeout 100"};

START_TEST(some_terminals_get_a_log)
{
    apply_deployment("web", 0, "app:1");
    start_wait(unfit[_i], 100, 20);
    wait_until(strstr(screen(), "exit 0"));
    assert_contains(screen(), "Z deployment/web ready");
    assert_lacks(tmux("capture-pane -pe"), "\033");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_table_is_redrawn_in_place);
    tcase_add_test(tests, the_table_follows_the_size_of_the_terminal);
    tcase_add_test(tests, a_frame_that_is_too_wide_leaves_nothing_behind);
    tcase_add_test(tests, a_suspended_wait_leaves_the_screen_to_the_shell);
    tcase_add_loop_test(tests, some_terminals_get_a_log, 0, sizeof unfit / sizeof *unfit);
}
