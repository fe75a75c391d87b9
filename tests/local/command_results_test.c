/* What CI systems read: the result files, the list of problems, and logs that hold no commands. */
#include "base/ci_commands.h"
#include "base/macros.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <unistd.h>

#define FILES "--junit junit.xml --summary summary.md --result-file result.json"

#define HOSTILE                                                                                    \
    "a ##[error]b ##vso[task.complete] ##teamcity[buildStatus] </failure></pre><img src=x> "       \
    "![i](https://example.com/i) me@example.com | `c` \"q\" & ]]>"

static const char *job(const char *name, const char *condition, const char *message)
{
    return textf("---\napiVersion: batch/v1\nkind: Job\nmetadata: {name: %s, namespace: shop}\n"
                 "status: {conditions: [{type: %s, status: 'True', message: '%s'}]}\n",
                 name, condition, message);
}

static process *judge(const char *objects, const char *flags, int code)
{
    ck_assert_int_eq(chdir(scratch_dir()), 0);
    process *status = command_start("status --local -f %s -n shop %s",
                                    scratch_write("objects.yaml", objects), flags);
    assert_exit(status, code);
    return status;
}

static const char *mixed(void)
{
    return textf("%s%s%s", job("done", "Complete", ""), job("running", "Other", ""),
                 job("broken", "Failed", "no database"));
}

/* xmllint fails on a file that is not well formed. */
static const char *junit(const char *xpath)
{
    return shell("xmllint --xpath '%s' '%s'", xpath, scratch_path("junit.xml"));
}

static json_t *result(void)
{
    return last_record(file_text(scratch_path("result.json")), "result");
}

START_TEST(the_files_tell_each_object_beside_the_usual_output)
{
    scratch_write("junit.xml", "an earlier report");
    scratch_write("result.json", "an earlier result");
    scratch_write("summary.md", "an earlier step");
    assert_contains(process_stdout(judge(mixed(), FILES, 1)), "job/broken");

    ck_assert_str_eq(junit("concat(count(//testcase), count(//failure), count(//error))"), "320");
    ck_assert_str_eq(junit("concat(//testsuite/@tests, //testsuite/@failures)"), "32");
    assert_contains(junit("string(//testcase[@name=\"job/broken\"]/failure)"), "no database");
    ck_assert_str_eq(record_text(result(), "outcome"), "failed");
    ck_assert_uint_eq(json_array_size(json_object_get(result(), "objects")), 3);

    const char *summary = file_text("summary.md");
    assert_contains(summary, "an earlier step\n### ksettle: failed\n");
    assert_contains(summary, "| --- |\n| job/broken -n shop | **failed** | ");
    assert_contains(summary, "|\n| job/done -n shop | ready | ");

    judge(job("done", "Complete", ""), FILES, 0);
    ck_assert_str_eq(junit("concat(count(//testcase), count(//failure))"), "10");
    ck_assert_uint_eq(count_occurrences(file_text("summary.md"), "### ksettle: "), 2);
}
END_TEST

START_TEST(kinds_of_one_name_are_cases_of_their_own)
{
    const char *rest = "/v1\nkind: Gateway\nmetadata: {name: x, namespace: shop}\n"
                       "status: {conditions: [{type: Ready, status: 'False'}]}\n";
    judge(textf("apiVersion: a.example.com%s---\napiVersion: b.example.com%s", rest, rest), FILES,
          3);
    ck_assert_str_eq(junit("concat(//testcase[1]/@name, \" \", //testcase[2]/@name)"),
                     "gateway.a.example.com/x gateway.b.example.com/x");
}
END_TEST

START_TEST(an_error_before_the_gate_is_written_too)
{
    judge("kind: [", FILES, 2);
    assert_contains(junit("string(//error/@message)"), "objects.yaml:");
    ck_assert_str_eq(junit("concat(//testsuite/@errors, //testsuite/@failures)"), "10");
    ck_assert_str_eq(record_text(result(), "outcome"), "error");
    assert_contains(file_text("summary.md"), "### ksettle: error");
}
END_TEST

static bool catches_sigterm(const process *child)
{
    const char *mask = shell("sed -n 's/^SigCgt:\\s*/0x/p' /proc/%d/status", process_id(child));
    return *shell("echo $((%s >> %d & 1))", mask, SIGTERM - 1) == '1';
}

START_TEST(a_signal_while_input_is_awaited_is_written_too)
{
    ck_assert_int_eq(chdir(scratch_dir()), 0);
    process *gate = command_start("wait -f - " FILES);
    wait_until(access("result.json", F_OK) == 0 && catches_sigterm(gate));
    process_signal(gate, SIGTERM);
    assert_exit(gate, 143);
    ck_assert_int_eq(json_integer_value(json_object_get(result(), "signal")), SIGTERM);
    assert_contains(junit("string(//error)"), "interrupted by SIGTERM");
    assert_contains(file_text("summary.md"), "interrupted by SIGTERM");
}
END_TEST

START_TEST(a_file_that_cannot_be_written_is_exit_2)
{
    const char *done = job("done", "Complete", "");
    for (const char *const *flag = KSETTLE_LIST("--junit", "--summary", "--result-file"); *flag;
         flag++) {
        process *status = judge(done, textf("%s absent/file", *flag), 2);
        assert_contains(process_stderr(status), textf("cannot write %s absent/file", *flag));
        ck_assert_str_eq(process_stdout(status), "");
        assert_contains(process_stderr(judge(done, textf("%s /dev/full", *flag), 2)), "No space");
    }
    judge(mixed(), "--junit /dev/full", 1);
    assert_contains(process_stderr(judge(done, "--junit a --result-file ./a", 2)), "same file");

    scratch_write("log", "earlier lines\n");
    judge(done, "--result-file /dev/stdout >>log", 0);
    assert_contains(file_text("log"), "earlier lines\n{\"event\":\"result\"");
    judge(done, "--result-file /dev/stdout >log", 0);
    assert_contains(file_text("log"), "{\"event\":\"result\"");
    assert_contains(file_text("log"), "}\njob/done");
}
END_TEST

START_TEST(an_input_is_not_overwritten)
{
    const char *done = job("done", "Complete", "");
    assert_contains(process_stderr(judge(done, "--junit ./objects.yaml", 2)),
                    "--junit ./objects.yaml would overwrite an input");
    ck_assert_str_eq(file_text("objects.yaml"), file_text(scratch_write("same.yaml", done)));

    scratch_write("input", "kept");
    judge(done, "--rules input --summary input", 2);
    judge(done, "--kubeconfig input --result-file input", 2);
    ck_assert_str_eq(file_text("input"), "kept");
}
END_TEST

START_TEST(a_summary_stays_within_what_github_takes)
{
    ksettle__buffer objects = {0};
    for (int i = 0; i < 3000; i++)
        ksettle__buffer_puts(&objects, job(textf("j%0200d", i), "Complete", ""));
    ksettle__buffer_puts(&objects, job("broken", "Failed", ""));
    judge(objects.data, "-q --summary summary.md", 1);
    ksettle__buffer_free(&objects);
    ck_assert_uint_lt(strlen(file_text("summary.md")), 300 * 1024);
    assert_contains(file_text("summary.md"), "| job/broken");
    assert_contains(file_text("summary.md"), " more | | |\n");
}
END_TEST

static void assert_no_commands(const char *text)
{
    assert_contains(text, "teamcity");
    assert_lacks(text, "##[");
    assert_lacks(text, "##vso[");
    assert_lacks(text, "##teamcity[");
}

START_TEST(text_from_objects_stays_text_everywhere)
{
    const char *broken = job("broken", "Failed", HOSTILE);
    assert_no_commands(process_stdout(judge(broken, FILES, 1)));
    for (const char *const *file = KSETTLE_LIST("junit.xml", "summary.md", "result.json"); *file;
         file++)
        assert_no_commands(file_text(*file));
    assert_contains(junit("string(//failure/@message)"), HOSTILE);
    assert_contains(record_text(result(), "message"), HOSTILE);
    for (const char *const *markup = KSETTLE_LIST("<img", "](", "://", "`", "| `"); *markup;
         markup++)
        assert_lacks(file_text("summary.md"), *markup);
    assert_contains(file_text("summary.md"), "me<span>@</span>example");

    process *status = judge(broken, "-o json", 1);
    assert_no_commands(process_stdout(status));
    assert_no_commands(process_stderr(status));
    assert_contains(record_text(last_record(process_stdout(status), "object"), "message"), HOSTILE);
    assert_no_commands(process_stderr(judge(broken, "'--##teamcity[x]'", 2)));

    judge("{apiVersion: v1, kind: ConfigMap, metadata: {name: \"a\\uFFFE\\e\"}}", FILES, 0);
    ck_assert_str_eq(junit("string(//testcase/@name)"), "configmap/a??");
}
END_TEST

static const char *const escapes[][2] = {
    {"::error::x", ":\\:error::x"},
    {"a\n \t::stop-commands::x", "a\n \t:\\:stop-commands::x"},
    {"a\r\xC2\xA0:\xE2\x80\x8B:x", "a\r\xC2\xA0:\xE2\x80\x8B\\:x"},
    {"###[a] ##VSO[b] ##a##[c]", "###\\[a] ##VSO\\[b] ##a##\\[c]"},
    {"#\xE2\x80\x8B#[", "#\xE2\x80\x8B#\\["},
    {"at [::1]:80 std::sort #[derive] ## [x] ##a#[",
     "at [::1]:80 std::sort #[derive] ## [x] ##a#["},
};

START_TEST(only_the_marks_of_commands_are_escaped)
{
    ksettle__buffer text = {0};
    ksettle__buffer_puts(&text, escapes[_i][0]);
    ck_assert(ksettle__escape_ci_commands(&text, 0, KSETTLE__SYNTAX_TEXT));
    ck_assert_str_eq(text.data, escapes[_i][1]);
    ksettle__buffer_free(&text);
}
END_TEST

START_TEST(problems_come_worst_first_with_a_total)
{
    process *status = judge(mixed(), "--problems", 1);
    ck_assert_str_eq(shell("awk '{print $1}' %s", scratch_write("out", process_stdout(status))),
                     "job/broken\njob/running\n2");
    assert_contains(process_stdout(status),
                    "\n2 of 3 objects are not ready: 1 failed, 1 progressing\n");
    ck_assert_str_eq(process_stderr(status), "");

    ck_assert_str_eq(process_stdout(judge(mixed(), "--problems -o name", 1)),
                     "job.batch/broken\njob.batch/running\n");
    const json_t *records = records_of(process_stdout(judge(mixed(), "--problems -o json", 1)));
    ck_assert_uint_eq(json_array_size(records), 2);
    ck_assert_str_eq(record_text(json_array_get(records, 0), "name"), "broken");

    const char *done = textf("%s%s", job("a", "Complete", ""), job("b", "Complete", ""));
    ck_assert_str_eq(process_stdout(judge(done, "--problems", 0)), "all 2 objects are ready\n");
}
END_TEST

/* One object in each unready state that a file can show, the worst first. */
static const char *const by_state[][2] = {
    {"failed", "apiVersion: v1, kind: Pod, metadata: {name: failed}, status: {phase: Failed}"},
    {"degraded", "apiVersion: v1, kind: Node, metadata: {name: degraded},"
                 " status: {conditions: [{type: Ready, status: Unknown}]}"},
    {"terminating", "apiVersion: v1, kind: Pod,"
                    " metadata: {name: terminating, deletionTimestamp: '2026-01-01T00:00:00Z'}"},
    {"progressing", "apiVersion: v1, kind: Pod, metadata: {name: progressing}"},
    {"paused", "apiVersion: batch/v1, kind: Job, metadata: {name: paused}, spec: {suspend: true}"},
    {"unknown", "apiVersion: example.com/v1, kind: Widget, metadata: {name: unknown}"},
};

START_TEST(problems_and_the_result_agree_on_the_worst_object)
{
    const char *objects = "";
    for (size_t i = (size_t)_i; i < KSETTLE__COUNT(by_state); i++)
        objects = textf("---\n{%s}\n%s", by_state[i][1], objects);
    const char *state = by_state[_i][0];
    process *status = judge(objects, "--problems -o json --result-file result.json", _i ? 3 : 1);
    const json_t *first = json_array_get(records_of(process_stdout(status)), 0);
    ck_assert_str_eq(record_text(first, "state"), state);
    assert_contains(record_text(result(), "message"),
                    textf("%s %s %s: ", state, _i ? "is" : "has", state));
}
END_TEST

START_TEST(status_says_a_failure_once)
{
    process *status = judge(mixed(), "2>&1", 1);
    ck_assert_uint_eq(count_occurrences(process_stdout(status), "no database"), 1);
    status = judge(job("broken", "Failed", textf("no database\n\n %0900d", 0)), "2>&1", 1);
    ck_assert_uint_eq(count_occurrences(process_stdout(status), "no database"), 1);
    assert_contains(process_stderr(judge(mixed(), "-o name", 1)), "no database");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_files_tell_each_object_beside_the_usual_output);
    tcase_add_test(tests, kinds_of_one_name_are_cases_of_their_own);
    tcase_add_test(tests, an_error_before_the_gate_is_written_too);
    tcase_add_test(tests, a_signal_while_input_is_awaited_is_written_too);
    tcase_add_test(tests, a_file_that_cannot_be_written_is_exit_2);
    tcase_add_test(tests, an_input_is_not_overwritten);
    tcase_add_test(tests, a_summary_stays_within_what_github_takes);
    tcase_add_test(tests, text_from_objects_stays_text_everywhere);
    tcase_add_loop_test(tests, only_the_marks_of_commands_are_escaped, 0, KSETTLE__COUNT(escapes));
    tcase_add_test(tests, problems_come_worst_first_with_a_total);
    tcase_add_loop_test(tests, problems_and_the_result_agree_on_the_worst_object, 0,
                        KSETTLE__COUNT(by_state));
    tcase_add_test(tests, status_says_a_failure_once);
}
