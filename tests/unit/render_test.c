#include "cli/commands.h"
#include "cli/describe.h"
#include "cli/report.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static json_t *deployment(const char *name, int available)
{
    return json_pack("{ss ss s{ss ss si} s{si} s{si si si si si}}", "apiVersion", "apps/v1", "kind",
                     "Deployment", "metadata", "name", name, "namespace", "shop", "generation", 1,
                     "spec", "replicas", 4, "status", "observedGeneration", 1, "replicas", 4,
                     "updatedReplicas", 4, "readyReplicas", available, "availableReplicas",
                     available);
}

/* `ready` finished Deployments, and then one that is half done. */
static ksettle_gate *gate_of(int ready, const char *last)
{
    json_t *objects = json_array();
    for (int i = 0; i < ready; i++)
        json_array_append_new(objects, deployment(textf("done-%d", i), 4));
    json_array_append_new(objects, deployment(last, 2));
    ksettle_gate *gate;
    ck_assert_int_eq(
        ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = objects), &gate, NULL), 0);
    json_decref(objects);
    return gate;
}

static const char *take(cli_canvas *canvas)
{
    canvas->column = 0;
    return scratch_keep(ksettle__buffer_take(&canvas->text));
}

static size_t widest_line(const char *text)
{
    size_t widest = 0;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1) {
        const size_t width = cli_text_width(text, (size_t)(end - text));
        widest = width > widest ? width : widest;
    }
    return widest;
}

START_TEST(a_bar_counts_only_pods_that_are_surely_done)
{
    static const struct {
        ksettle_counts counts; /* desired, current, updated, ready, available */
        const char *bar;
    } cases[] = {
        {{4, 4, 4, 4, 4}, "########"}, {{4, 4, 0, 4, 4}, "........"},
        {{4, 5, 2, 4, 4}, "##==...."}, {{999, 999, 999, 998, 998}, "#######="},
        {{0, 0, 0, 0, 0}, "########"}, {{0, 2, 2, 2, 2}, "........"},
        {{1, 9, 9, 9, 9}, "########"}, {{4, INT32_MAX, INT32_MIN, 0, -1}, "........"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cli_canvas canvas = {0};
        cli_describe_bar(&canvas, &cases[i].counts, 8);
        ck_assert_str_eq(take(&canvas), cases[i].bar);
    }
}
END_TEST

START_TEST(a_cause_from_the_cluster_stays_text)
{
    const ksettle_cause cause = {.reason = "Unhealthy",
                                 .message = "one\033[2J\r\n::error::two",
                                 .container = "main",
                                 .pods = KSETTLE_LIST("a", "b", "c"),
                                 .pod_count = 7,
                                 .log = "first\a\r\n\n\033]0;title\xff\n"};
    cli_canvas canvas = {0};
    cli_describe_cause(&canvas, &cause, 2);
    cli_describe_log(&canvas, &cause, 2);
    cli_describe_cause(&canvas,
                       &(ksettle_cause){.reason = "Crash\033[2J",
                                        .message = "",
                                        .container = "main",
                                        .pods = KSETTLE_LIST("a"),
                                        .pod_count = 1},
                       0);
    ck_assert_str_eq(take(&canvas),
                     "  Unhealthy: one?[2J  ::error::two (pods a, b and 5 more; container main)\n"
                     "    | first?\n"
                     "    |\n"
                     "    | ?]0;title?\n"
                     "Crash?[2J (pod a)\n");
}
END_TEST

START_TEST(lines_are_cut_by_columns_and_between_characters)
{
    setenv("LC_ALL", "C.UTF-8", 1);
    cli_canvas canvas = {.terminal.unicode = true, .limit = 8};
    cli_print(&canvas, CLI_PLAIN, "é日本語のテキスト");
    cli_print(&canvas, CLI_PLAIN, "more");
    ck_assert_str_eq(take(&canvas), "é日本語…");
    canvas.terminal = (cli_terminal){.color = true};
    cli_print(&canvas, CLI_RED, "123456789");
    ck_assert_str_eq(take(&canvas), "\033[31m12345...\033[0m");
}
END_TEST

START_TEST(a_label_has_two_forms)
{
    char out[KSETTLE__LABEL_SIZE];
    ksettle__label_parts parts = {.kind = "Deployment", .name = "W\033b", .api_version = "v1"};
    ck_assert_str_eq(ksettle__label(out, KSETTLE__LABEL_PROSE, &parts), "Deployment W?b");
    ck_assert_str_eq(ksettle__label(out, KSETTLE__LABEL_KUBECTL, &parts), "deployment/W?b");
    parts = (ksettle__label_parts){"Deployment", "web", "shop", "eu", "apps/v1"};
    ck_assert_str_eq(ksettle__label(out, KSETTLE__LABEL_PROSE, &parts),
                     "Deployment.apps shop/web in context eu");
    ck_assert_str_eq(ksettle__label(out, KSETTLE__LABEL_KUBECTL, &parts),
                     "deployment.apps/web -n shop --context eu");
}
END_TEST

START_TEST(the_page_orders_states_as_the_command_does)
{
    const char *list =
        strstr(file_text(TEST_SOURCE_DIR "/src/sidecar/page/model.js"), "WORST_FIRST = [");
    ck_assert_ptr_nonnull(list);
    list = textf("%.*s", (int)strcspn(list, "]"), list);
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        list = strstr(list, ksettle_state_name(ksettle__worst_first[i]));
        ck_assert_ptr_nonnull(list);
    }
}
END_TEST

START_TEST(a_table_has_columns)
{
    ksettle_gate *gate = gate_of(1, "web");
    cli_canvas canvas = {.terminal = {.live = true, .width = 80}};
    cli_table_draw(&canvas, (cli_walk){.gate = gate}, "shop", SIZE_MAX);
    const char *text = take(&canvas);
    assert_contains(text, "+ deployment/done-0  ########## 4/4  ready        ");
    assert_contains(text, "* deployment/web     #####===== 2/4  progressing  ");
    canvas.terminal = (cli_terminal){0};
    cli_table_draw(&canvas, (cli_walk){.gate = gate}, "default", SIZE_MAX);
    assert_contains(take(&canvas), "\ndeployment/web -n shop     2/4  progressing  ");
    ksettle_gate_close(gate);
}
END_TEST

START_TEST(one_long_name_does_not_widen_every_row)
{
    ksettle_gate *gate = gate_of(1, textf("%0100d", 7));
    cli_canvas canvas = {0};
    cli_table_draw(&canvas, (cli_walk){.gate = gate}, "shop", SIZE_MAX);
    const char *text = take(&canvas);
    assert_contains(text, "deployment/done-0  4/4  ready");
    assert_contains(text, "007  2/4  progressing");
    ksettle_gate_close(gate);
}
END_TEST

START_TEST(a_frame_fits_any_terminal_and_shows_the_worst_first)
{
    ksettle_gate *gate = gate_of(30, "a-name-that-is-a-good-deal-longer-than-most-names-are");
    for (size_t size = 2; size < 130; size += size < 12 ? 1 : 13) {
        cli_canvas canvas = {.terminal = {.live = true, .width = size, .height = size}};
        cli_live_draw(&canvas, gate, "shop", (cli_clock){12500, 600000});
        const char *text = strstr(take(&canvas), "\033[A") + 3; /* past the erasure */
        const size_t lines = count_occurrences(text, "\n");
        ck_assert_uint_lt(lines, size);
        ck_assert_uint_lt(widest_line(text), size);
        assert_contains(text, textf("\n\033[%zuA", lines));
    }
    cli_canvas canvas = {.terminal = {.live = true, .width = 80, .height = 6}};
    cli_live_draw(&canvas, gate, "shop", (cli_clock){12500, 600000});
    const char *text = take(&canvas);
    assert_contains(text, "30 of 31 ready after 12s, 9m48s left\n* deployment/a-name-");
    assert_contains(text, "\n  and 28 more ready\n");
    ksettle_gate_close(gate);
}
END_TEST

START_TEST(a_log_gets_a_heartbeat_after_a_silence)
{
    const char *path = scratch_write("log", "");
    const int fd = open(path, O_WRONLY);
    const cli_arguments arguments = {.command = CLI_WAIT, .gate.timeout_ms = 600000};
    ksettle_gate *gate = gate_of(1, "web");
    cli_report report;
    cli_report_open(&report, &arguments, fd, fd);
    for (uint64_t now = 0; now < 70000; now += cli_report_tick_ms(&report))
        cli_report_tick(&report, gate, now);
    ck_assert_int_eq(cli_report_close(&report, 3), 3);
    const char *log = file_text(path);
    ck_assert_uint_eq(count_occurrences(log, "\n"), 2);
    assert_contains(log, "Z 1 of 2 ready after 30s, 9m30s left");
    assert_contains(log, "Z 1 of 2 ready after 1m, 9m left");
    assert_contains(log, "web is progressing: 2 of 4");
    ksettle_gate_close(gate);
    close(fd);
}
END_TEST

START_TEST(without_memory_a_status_is_right_or_an_error)
{
    const char *path =
        scratch_write("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}}");
    char *const *words =
        (char *const *)KSETTLE_LIST("status", "--local", "-f", path, "-o", _i ? "json" : "text");
    cli_arguments arguments;
    ck_assert_int_eq(cli_arguments_parse(&arguments, words, NULL), 0);
    const char *log = scratch_write("log", "");
    const int fd = open(log, O_WRONLY | O_APPEND);
    const int saved_stderr = dup(STDERR_FILENO);
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int code = cli_judge(&arguments);
        allocations_suspend(true);
        const char *said = file_text(log);
        ck_assert_msg(code == 3 || (code == 2 && allocations_failed()), "%d: %s", code, said);
        ck_assert_msg(strstr(said, "progressing") || strstr(said, "memory"), "%s", said);
        ck_assert_int_eq(ftruncate(fd, 0), 0);
        allocations_suspend(false);
    }
    dup2(saved_stderr, STDERR_FILENO);
    cli_arguments_free(&arguments);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bar_counts_only_pods_that_are_surely_done);
    tcase_add_test(tests, a_cause_from_the_cluster_stays_text);
    tcase_add_test(tests, lines_are_cut_by_columns_and_between_characters);
    tcase_add_test(tests, a_label_has_two_forms);
    tcase_add_test(tests, the_page_orders_states_as_the_command_does);
    tcase_add_test(tests, a_table_has_columns);
    tcase_add_test(tests, one_long_name_does_not_widen_every_row);
    tcase_add_test(tests, a_frame_fits_any_terminal_and_shows_the_worst_first);
    tcase_add_test(tests, a_log_gets_a_heartbeat_after_a_silence);
    tcase_add_loop_test(tests, without_memory_a_status_is_right_or_an_error, 0, 2);
}
