/* The command without a cluster: saved objects, bad input, and servers that cannot be used. */
#include "base/macros.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static const char *deployment(const char *name, int available)
{
    return textf("apiVersion: apps/v1\nkind: Deployment\n"
                 "metadata:\n  name: %s\n  namespace: shop\n  generation: 2\n"
                 "spec:\n  replicas: 3\n"
                 "status:\n  observedGeneration: 2\n  replicas: 3\n  updatedReplicas: 3\n"
                 "  readyReplicas: %d\n  availableReplicas: %d\n",
                 name, available, available);
}

static const char failed_job[] =
    "{\"apiVersion\":\"batch/v1\",\"kind\":\"Job\",\"metadata\":{\"name\":\"j\"},\"status\":"
    "{\"conditions\":[{\"type\":\"Failed\",\"status\":\"True\",\"message\":\"\\u001b[2J\\u009b\"}]}"
    "}";

static process *judge(const char *input, const char *flags, int code)
{
    process *status = command_start("status --local -f - %s", flags);
    process_feed(status, input);
    assert_exit(status, code);
    return status;
}

static void assert_one_line(process *child, int code, const char *part)
{
    assert_exit(child, code);
    ck_assert_str_eq(process_stdout(child), "");
    assert_contains(process_stderr(child), part);
    ck_assert_msg(count_occurrences(process_stderr(child), "\n") == 1, "%s", process_stderr(child));
}

START_TEST(saved_objects_are_judged)
{
    process *status = judge(deployment("web", 3), "--kubeconfig /nowhere", 0);
    assert_contains(process_stdout(status), "deployment/web -n shop  3/3  ready");
    ck_assert_str_eq(process_stderr(status), "");

    const char *both = textf("%s---\n%s", deployment("web", 3), deployment("api", 2));
    assert_contains(process_stdout(judge(both, "-n shop", 3)), "deployment/api  2/3  progressing");
    ck_assert_str_eq(process_stdout(judge(both, "-o name", 3)), "deployment.apps/web\n");
    judge(textf("%s---\n%s", deployment("web", 3), deployment("web", 2)), "", 3);
    status = judge(both, "-q", 3);
    ck_assert_str_eq(textf("%s%s", process_stdout(status), process_stderr(status)), "");
}
END_TEST

START_TEST(flags_change_the_verdict)
{
    const char *web = deployment("web", 2);
    judge(web, "--for=updated", 0);
    judge(web, "--min-available 60%", 0);
    judge(web, "--for 'status.readyReplicas>=2' --for 'jsonpath={.spec.replicas}=4'", 3);
    judge(web, "--fail-on 'status.readyReplicas<3'", 1);
    assert_one_line(judge(web, "--for=redy", 2), 2, "redy");
    assert_one_line(judge(web, "--min-available lots", 2), 2, "lots");
}
END_TEST

START_TEST(a_rule_file_is_used)
{
    const char *widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, "
                         "status: {phase: Up}}";
    const char *rules = scratch_write(
        "rules.yaml",
        "version: 1\nrules:\n- {group: example.com, kind: Widget, ready: status.phase==Up}");
    assert_contains(process_stdout(judge(widget, "", 3)), "unknown");
    judge(widget, textf("--rules %s", rules), 0);
    assert_one_line(
        command_start("status --local -f %s --rules absent.yaml", scratch_write("w.yaml", widget)),
        2, "absent.yaml");
}
END_TEST

START_TEST(text_from_objects_carries_no_control_characters)
{
    for (const char *const *flags = KSETTLE_LIST("", "-o json"); *flags; flags++) {
        process *status = judge(failed_job, *flags, 1);
        const char *all = textf("%s%s", process_stdout(status), process_stderr(status));
        assert_contains(all, "[2J");
        assert_lacks(all, "\033");
        assert_lacks(all, "\xC2\x9B");
    }
}
END_TEST

START_TEST(files_read_alike_however_they_were_saved)
{
    const char *clean = scratch_write("clean.yaml", deployment("web", 3));
    const char *expected = process_result(command_start("status --local -o json -f %s", clean));
    static const char *const savers[] = {
        "sed 's/$/\\r/'",
        "{ printf '\\357\\273\\277'; cat; }",
        "sed 's/$/\\r/' | iconv -t UTF-16",
        "{ printf '# Source: web.yaml\\n---\\n---\\n'; cat; printf -- '---\\n# nothing'; }",
        "{ printf 'apiVersion: v1\\nkind: List\\nitems:\\n-\\n'; sed 's/^/  /'; }",
    };
    for (size_t i = 0; i < KSETTLE__COUNT(savers); i++)
        ck_assert_str_eq(shell("cat %s | %s | '%s/ksettle' status --local -o json -f -", clean,
                               savers[i], TEST_BINARY_DIR),
                         expected);
}
END_TEST

START_TEST(folders_are_read_in_order_and_entered_on_request)
{
    scratch_write("app/b.YML", deployment("b", 3));
    scratch_write("app/a.yaml", deployment("a", 3));
    scratch_write("app/empty.yaml", "# off\n");
    scratch_write("app/README.md", "not: [yaml");
    scratch_write("app/._a.yaml", "\x05\x16\x07");
    scratch_write("app/jobs/j.json", failed_job);
    ck_assert_int_eq(symlink("..", scratch_path("app/jobs/loop")), 0);

    process *status =
        command_start("status --local --recursive=false -o name -f %s/", scratch_path("app"));
    ck_assert_str_eq(process_result(status), "deployment.apps/a\ndeployment.apps/b");
    assert_exit(command_start("status --local -f %s", scratch_path("app")), 2);
    assert_exit(command_start("status --local -Rf %s", scratch_path("app")), 1);
}
END_TEST

START_TEST(files_may_be_listed_or_matched)
{
    scratch_write("a.yaml", deployment("a", 3));
    scratch_write("b.yaml", deployment("b", 3));
    scratch_write("c,[d].json", failed_job);
    ck_assert_int_eq(chdir(scratch_dir()), 0);
    for (const char *const *paths = KSETTLE_LIST("a.yaml,b.yaml", "*.yaml", "a.*,[b].yaml"); *paths;
         paths++)
        ck_assert_str_eq(process_result(command_start("status --local -o name -f '%s'", *paths)),
                         "deployment.apps/a\ndeployment.apps/b");
    assert_exit(command_start("status --local -f 'c,[d].json'"), 1);
    assert_one_line(command_start("status --local -f 'a.yaml,*.yml'"), 2, "cannot read *.yml");
    assert_one_line(command_start("status --local -f a.yaml,"), 2, "is empty");
}
END_TEST

START_TEST(a_selector_chooses_among_the_objects_of_a_file)
{
    const char *both = textf("%s---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c, labels: "
                             "{app: shop}}}",
                             deployment("web", 2));
    ck_assert_str_eq(process_stdout(judge(both, "-l app=shop -o name", 0)), "configmap/c\n");
    judge(both, "-l 'app notin (shop)'", 3);
    judge(both, "--all", 3);
    assert_one_line(judge(both, "-l app=shp", 2), 2, "app=shp");
    assert_one_line(judge(both, "-l =shop", 2), 2, "expected a label key");
}
END_TEST

START_TEST(bad_or_empty_input_never_passes)
{
    const char *good = scratch_write("good.yaml", deployment("web", 3));
    assert_one_line(judge("", "", 2), 2, "standard input holds no objects");
    assert_one_line(judge("# none\n---\n", textf("-f %s", good), 2), 2, "holds no objects");
    assert_one_line(judge("{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[]}", "", 2), 2,
                    "holds no objects");
    assert_one_line(command_start("status --local -f %s -f absent.yaml", good), 2,
                    "cannot read absent.yaml: No such file");
    assert_one_line(
        command_start("status --local -f %s", scratch_write("bad.yaml", "a: b\n\tc: [")), 2,
        "bad.yaml:2");
    assert_one_line(judge("deployment.apps/web created\n", "", 2), 2, "give it -o yaml");
    assert_one_line(command_start("wait %s", good), 2, "put -f before it");
    assert_one_line(command_start("status --local -f - <&-"), 2, "holds no objects");
}
END_TEST

/* Any process that shares a pipe may leave it so. */
START_TEST(input_that_does_not_block_is_read_to_its_end)
{
    const char *text = deployment("web", 3);
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    ck_assert_int_eq(write(ends[1], text, 1), 1);
    process *status = process_start("bash -c '\"%s/ksettle\" status --local -f - <&%d'",
                                    TEST_BINARY_DIR, ends[0]);
    wait_until(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 0) == 0);
    ck_assert_int_eq(write(ends[1], text + 1, strlen(text + 1)), strlen(text + 1));
    close(ends[1]);
    assert_contains(process_result(status), "3/3  ready");
}
END_TEST

START_TEST(lost_output_spoils_success_and_hides_no_failure)
{
    const char *ready = scratch_write("ready.yaml", deployment("web", 3));
    const char *failed = scratch_write("failed.json", failed_job);
    assert_one_line(command_start("status --local -f %s >/dev/full", ready), 2, "No space left");
    assert_one_line(command_start("status --local -f %s >&-", ready), 2, "cannot write");
    assert_one_line(command_start("--help >/dev/full"), 2, "No space left");
    assert_exit(command_start("status --local -f %s >/dev/full 2>&1", failed), 1);

    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    const char *run = "bash -c '\"%s/ksettle\" status --local -f %s >&%d'";
    assert_exit(process_start(run, TEST_BINARY_DIR, ready, ends[1]), 0);
    assert_exit(process_start(run, TEST_BINARY_DIR, failed, ends[1]), 1);
}
END_TEST

START_TEST(a_bad_kubeconfig_is_one_line)
{
    assert_one_line(command_start("wait deploy/web"), 2, "kubeconfig");
    assert_one_line(command_start("watch deploy --kubeconfig absent"), 2, "absent");
    const char *bad = scratch_write("config", "clusters: [");
    assert_one_line(command_start("status deploy --kubeconfig %s", bad), 2, bad);

    process *gate = command_start("wait deploy/web -o json --kubeconfig %s", bad);
    assert_exit(gate, 2);
    ck_assert_str_eq(record_text(last_record(process_stdout(gate), "result"), "outcome"), "error");
}
END_TEST

static void answer_with_a_page(peer *client, const http_request *request, void *arg)
{
    (void)request;
    (void)arg;
    peer_reply(client, 200, "Content-Type: text/html\r\n", "<html>Sign in</html>");
}

START_TEST(a_server_that_cannot_be_used_is_exit_4)
{
    server *portal = server_start(&(server_opts){.handler = answer_with_a_page, .tls = true});
    const char *url = textf("%s", server_url(portal));
    assert_one_line(command_start("wait deploy/web -s %s", url), 4, "certificate");
    assert_one_line(command_start("status deploy --kubeconfig %s", server_kubeconfig(portal)), 4,
                    "ksettle: ");
    server_stop(portal);

    assert_one_line(command_start("status deploy -s %s", url), 4, "127.0.0.1");
    process *gate = command_start("wait deploy/web -s %s --timeout 1 --token hunter2 -vv", url);
    assert_exit(gate, 4);
    assert_lacks(textf("%s%s", process_stdout(gate), process_stderr(gate)), "hunter2");

    process *watch = command_start("watch deploy -s %s", url);
    process_expect(watch, "127.0.0.1");
    process_signal(watch, SIGTERM);
    assert_exit(watch, 0);
}
END_TEST

/* As a real server does, it gives no versions and no UIDs, and refuses a watch. */
static void list_components(peer *client, const http_request *request, void *arg)
{
    atomic_int *lists = arg;
    if (!request_matches(request, "GET /api/v1/componentstatuses") ||
        request_matches(request, "watch=")) {
        peer_reply(client, 405, NULL, "");
        return;
    }
    char body[256];
    snprintf(body, sizeof body,
             "{\"kind\":\"ComponentStatusList\",\"metadata\":{},\"items\":[{\"metadata\":{\"name\":"
             "\"etcd-0\"},\"conditions\":[{\"type\":\"Healthy\",\"status\":\"%s\"}]}]}",
             ++*lists > 2 ? "True" : "False");
    peer_reply(client, 200, NULL, body);
}

START_TEST(component_statuses_are_polled)
{
    atomic_int lists = 0;
    server *api = server_start(&(server_opts){.handler = list_components, .arg = &lists});
    process *status = command_start("status componentstatuses -s %s", server_url(api));
    assert_exit(status, 3);
    assert_contains(process_stdout(status), "Healthy is False");
    assert_exit(command_start("wait cs/etcd-0 --stable-for 10ms -s %s", server_url(api)), 0);
    ck_assert_uint_eq(server_count(api, "watch="), 0);
    server_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, saved_objects_are_judged);
    tcase_add_test(tests, flags_change_the_verdict);
    tcase_add_test(tests, a_rule_file_is_used);
    tcase_add_test(tests, text_from_objects_carries_no_control_characters);
    tcase_add_test(tests, files_read_alike_however_they_were_saved);
    tcase_add_test(tests, folders_are_read_in_order_and_entered_on_request);
    tcase_add_test(tests, files_may_be_listed_or_matched);
    tcase_add_test(tests, a_selector_chooses_among_the_objects_of_a_file);
    tcase_add_test(tests, bad_or_empty_input_never_passes);
    tcase_add_test(tests, input_that_does_not_block_is_read_to_its_end);
    tcase_add_test(tests, lost_output_spoils_success_and_hides_no_failure);
    tcase_add_test(tests, a_bad_kubeconfig_is_one_line);
    tcase_add_test(tests, a_server_that_cannot_be_used_is_exit_4);
    tcase_add_test(tests, component_statuses_are_polled);
}
