/* What the command prints of real containers. */
#include "support/cluster.h"
#include "support/node.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *template_of(const char *restart_policy, const char *script)
{
    return textf("template: {metadata: {labels: {app: a}}, spec: {restartPolicy: %s, containers:"
                 " [{name: main, image: '" NODE_IMAGE "', command: [sh, -c, \"%s\"]}]}}",
                 restart_policy, script);
}

static void start_deployment(const char *script)
{
    cluster_request("POST",
                    textf("metadata: {name: app}\nspec: {selector: {matchLabels: {app: a}}, %s}",
                          template_of("Always", script)),
                    "/apis/apps/v1/~/deployments");
}

START_TEST(the_last_lines_name_the_pod_the_cause_and_the_log_once)
{
    start_deployment("sleep 2; echo cannot reach database; exit 1");
    process *gate = command_start("wait deploy/app --min-uptime 1m --fail-after 1s --junit %s 2>&1",
                                  scratch_path("junit"));
    assert_exit(gate, 1);
    const char *said = process_stdout(gate);
    const char *last = shell("tail -n 4 %s", scratch_write("log", said));
    assert_contains(last, "exit code 1 (pod app-");
    assert_contains(last, "| cannot reach database\n");
    ck_assert_uint_eq(count_occurrences(said, "cannot reach database"), 1);
    ck_assert_uint_eq(count_occurrences(said, "degraded for 1s"), 1);
    assert_contains(file_text(scratch_path("junit")), "| cannot reach database\n");
}
END_TEST

START_TEST(only_a_wait_holds_a_new_container_unless_asked)
{
    start_deployment("exec sleep 9999");
    assert_exit(command_start("wait deploy/app --min-uptime 0"), 0);
    assert_exit(command_start("status deploy/app"), 0);
    assert_exit(command_start("status deploy/app --min-uptime 1h"), 3);
    assert_exit(command_start("wait deploy/app --timeout 5s"), 0);
}
END_TEST

START_TEST(streamed_logs_are_marked_and_stay_text)
{
    cluster_request("POST",
                    textf("metadata: {name: task}\nspec: {%s}",
                          template_of("Never", "echo one; echo '::error::##[two]'; sleep 3")),
                    "/apis/batch/v1/~/jobs");
    process *records = command_start("wait job/task --logs -o json");
    process *names = command_start("wait job/task --logs -o name");
    const char *text = process_result(command_start("wait job/task --logs"));
    const char *pod = kubectl("get pods -o name") + strlen("pod/");
    assert_contains(text, textf("[%s/main] one\n", pod));
    assert_contains(text, textf("[%s/main] ::error::##\\[two]\n", pod));

    const json_t *record = last_record(process_result(records), "log");
    ck_assert_str_eq(record_text(record, "pod"), pod);
    ck_assert_str_eq(record_text(record, "message"), "::error::##[two]");
    assert_lacks(process_stdout(records), "##[");
    ck_assert_str_eq(process_result(names), "job.batch/task");
    assert_contains(process_stderr(names), "/main] one\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_last_lines_name_the_pod_the_cause_and_the_log_once);
    tcase_add_test(tests, only_a_wait_holds_a_new_container_unless_asked);
    tcase_add_test(tests, streamed_logs_are_marked_and_stay_text);
}
