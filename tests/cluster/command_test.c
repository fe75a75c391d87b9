/* Each way in which the command ends, and what it says then. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <signal.h>
#include <stdlib.h>

/* Gives the one object of the result. */
static json_t *assert_result(process *gate, int code, const char *outcome)
{
    assert_exit(gate, code);
    const json_t *records = records_of(process_stdout(gate));
    const json_t *last = json_array_get(records, json_array_size(records) - 1);
    ck_assert_str_eq(record_text(last, "event"), "result");
    ck_assert_str_eq(record_text(last, "outcome"), outcome);
    return json_array_get(json_object_get(last, "objects"), 0);
}

static process *start_held_wait(const char *flags)
{
    apply_deployment("web", 2, "held:1");
    wait_until(count_occurrences(cluster_request("GET", NULL, "/api/v1/~/pods"), "\"Running\"") ==
               2);
    process *gate = command_start("wait deploy/web %s", flags);
    process_expect(gate, "progressing");
    return gate;
}

START_TEST(a_log_follows_a_rollout)
{
    process *gate = start_held_wait("");
    ck_assert(process_running(gate));
    release_pods("web");
    const char *log = scratch_write("log", process_result(gate));
    assert_contains(shell("grep -E '^[0-9-]{10}T[0-9:]{8}Z ' %s", log), "Z deployment/web ready: ");
    assert_contains(shell("tail -n 1 %s", log), "/web is ready");
    assert_lacks(file_text(log), "\033");
    ck_assert_str_eq(shell("grep deployment/ %s | cut -d' ' -f2- | uniq -d", log), "");
    ck_assert_str_eq(process_stderr(gate), "");
    ck_assert_str_eq(process_result(command_start("wait deploy/web -q")), "");
    assert_contains(process_result(command_start("status deploy")), "deployment/web  2/2  ready");
}
END_TEST

START_TEST(records_come_as_things_happen)
{
    cluster_namespace();
    process *gate = command_start("wait deploy/web -o json");
    process_expect(gate, "{\"event\":\"synced\"}\n");
    ck_assert_str_eq(record_text(last_record(process_stdout(gate), "missing"), "name"), "web");
    apply_deployment("web", 1, "app:1");
    ck_assert_str_eq(record_text(assert_result(gate, 0, "ready"), "state"), "ready");
    ck_assert_str_eq(record_text(last_record(process_stdout(gate), "added"), "kind"), "Deployment");
    ck_assert_str_eq(record_text(last_record(process_stdout(gate), "modified"), "state"), "ready");
    ck_assert_str_eq(record_keys(last_record(process_stdout(gate), "result")),
                     "event outcome message objects");

    gate = command_start("wait deploy/web -q -o json");
    assert_result(gate, 0, "ready");
    ck_assert_uint_eq(count_occurrences(process_stdout(gate), "\n"), 1);
}
END_TEST

START_TEST(a_failure_comes_with_its_cause_and_log)
{
    proxy *logs = proxy_start(PROXY_HTTPS);
    proxy_add(logs, (proxy_rule){"/log?", PROXY_ANSWER, .status = 200, .body = "no \033[5mdb\n"});
    apply_deployment("web", 1, "crash:1");
    const char *wait =
        textf("wait deploy/web --fail-after 1s --kubeconfig %s", proxy_kubeconfig(logs));
    process *gate = command_start("%s", wait);
    assert_exit(gate, 1);
    assert_contains(process_stdout(gate), "deployment/web degraded");
    assert_contains(process_stderr(gate), "Unfinished (1 of 1):\n  deployment/web failed");
    assert_contains(process_stderr(gate), ")\n      | no ?[5mdb\n");

    const json_t *object = assert_result(command_start("%s -o json", wait), 1, "failed");
    ck_assert_str_eq(
        record_keys(json_array_get(json_object_get(object, "causes"), 0)),
        "reason message harmful container exitCode podCount pods nodes hasLog previousLog log");
    proxy_stop(logs);
}
END_TEST

START_TEST(not_ready_is_exit_3)
{
    apply_deployment("web", 1, "held:1");
    process *gates[] = {command_start("wait deploy/web --timeout 4 -o json"),
                        command_start("wait deploy -l app=none --timeout 4s -- true"),
                        command_start("status deploy/web"), command_start("status deplyo/web")};
    assert_result(gates[0], 3, "timeout");
    for (size_t i = 1; i < KSETTLE__COUNT(gates); i++)
        assert_exit(gates[i], 3);
    assert_contains(process_stderr(gates[1]), "timed out after 4s");
    assert_contains(process_stderr(gates[3]), "did you mean");
}
END_TEST

START_TEST(a_refusal_is_exit_4_and_names_the_rule)
{
    const char *token =
        cluster_account("ci", "[{apiGroups: [''], resources: [pods], verbs: [get]}]");
    process *gate = command_start("wait deploy/web --token %s -vv", token);
    assert_exit(gate, 4);
    const char *said = process_stderr(gate);
    assert_contains(said, "Role");
    assert_contains(said, "resources: [\"deployments\"]");
    assert_lacks(said, token);
    assert_result(command_start("wait deploy/web --token wrong -o json"), 4, "error");
    assert_exit(command_start("status deploy --as nobody"), 4);
    assert_exit(command_start("wait deploy --field-selector spec.colour=red"), 2);
}
END_TEST

START_TEST(losing_the_release_is_exit_5)
{
    process *gate = start_held_wait("-o json");
    apply_deployment("web", 2, "held:2");
    assert_result(gate, 5, "superseded");

    gate = command_start("wait deploy/web -o json");
    process_expect(gate, "synced");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/web");
    assert_result(gate, 5, "deleted");
}
END_TEST

START_TEST(an_interrupted_wait_says_what_is_unfinished)
{
    process *gate = start_held_wait("-- echo ran");
    process_signal(gate, SIGINT);
    assert_exit(gate, 130);
    assert_contains(process_stderr(gate), "Unfinished (1 of 1):\n  deployment/web progressing");
    assert_lacks(process_stdout(gate), "ran\n");

    gate = start_held_wait("-o json");
    process_signal(gate, SIGTERM);
    ck_assert_str_eq(record_text(assert_result(gate, 143, "error"), "state"), "progressing");
    assert_contains(process_stdout(gate), "\"signal\":15");
}
END_TEST

START_TEST(the_command_replaces_the_gate_and_inherits_nothing_of_it)
{
    const char *probe = scratch_write(
        "probe",
        "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; printf '<%s>' \"$@\"");
    const char *alone = process_result(process_start("sh %s -n 'a b'", probe));
    process *gate = command_start("wait ns/%s -- sh %s -n 'a b'", cluster_namespace(), probe);
    const char *output = process_result(gate);
    ck_assert_str_eq(strstr(output, "SigBlk"), alone);
    ck_assert(strstr(output, "is ready") && strstr(output, "is ready") < strstr(output, "SigBlk"));

    gate = command_start("wait ns/default -q -- sh -c 'echo $$; exit 42'");
    assert_exit(gate, 42);
    ck_assert_str_eq(process_stdout(gate), textf("%d\n", process_id(gate)));
    assert_exit(command_start("wait ns/default -- no-such-program"), 127);
    assert_exit(command_start("wait ns/default -- %s", probe), 126);
    assert_exit(command_start("wait ns/default -- true >/dev/full"), 2);
}
END_TEST

START_TEST(a_selector_goes_by_the_labels_in_the_file)
{
    apply_deployment("web", 0, "app:1");
    const char *release = scratch_write(
        "release.yaml",
        "- {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front}}}\n"
        "- {apiVersion: example.com/v1, kind: Unserved, metadata: {name: other}}");
    ck_assert_str_eq(
        process_result(command_start("wait -f %s -l tier=front --revision=0 -o name", release)),
        "deployment.apps/web");
    assert_exit(command_start("wait -f %s -l tier=back --for=delete", release), 2);
}
END_TEST

START_TEST(a_watch_reports_until_it_is_stopped)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    process *records =
        command_start("watch deploy -o json --kubeconfig %s", proxy_kubeconfig(faults));
    process *lines = command_start("watch deploy");
    process_expect(records, "synced");
    apply_deployment("web", 1, "app:1");
    process_expect(lines, "deployment/web ready");
    process_expect(records, "{\"event\":\"opened\"}");
    proxy_set_down(faults, true);
    process_expect(records, "{\"event\":\"stale\"");
    process_expect(records, "{\"event\":\"closed\"}");
    assert_exit(command_start("watch deploy >/dev/full"), 2);
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/web");
    proxy_set_down(faults, false);
    process_expect(records, "{\"event\":\"fresh\"}");
    process_expect(lines, "deployment/web deleted");
    process_signal(records, SIGTERM);
    process_signal(lines, SIGINT);
    assert_exit(records, 0);
    assert_exit(lines, 0);
    ck_assert_str_eq(record_text(last_record(process_stdout(records), "deleted"), "name"), "web");
    proxy_stop(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_log_follows_a_rollout);
    tcase_add_test(tests, records_come_as_things_happen);
    tcase_add_test(tests, a_failure_comes_with_its_cause_and_log);
    tcase_add_test(tests, not_ready_is_exit_3);
    tcase_add_test(tests, a_refusal_is_exit_4_and_names_the_rule);
    tcase_add_test(tests, losing_the_release_is_exit_5);
    tcase_add_test(tests, an_interrupted_wait_says_what_is_unfinished);
    tcase_add_test(tests, the_command_replaces_the_gate_and_inherits_nothing_of_it);
    tcase_add_test(tests, a_selector_goes_by_the_labels_in_the_file);
    tcase_add_test(tests, a_watch_reports_until_it_is_stopped);
}
