/* The command answers the question that was asked, or refuses it; and says what it proved. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

#include <signal.h>

enum {
    EXIT_USAGE = 2,
    EXIT_NOT_READY = 3,
    EXIT_CLUSTER = 4,
};

static const char *config_map(const char *name, const char *ns)
{
    return textf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: '%s'}\n",
                 name, ns);
}

static void assert_refused(process *command, const char *why)
{
    assert_exit(command, EXIT_USAGE);
    assert_contains(process_stderr(command), why);
}

START_TEST(a_namespace_or_context_that_would_be_ignored_is_refused)
{
    const char *ns = cluster_namespace();
    kubectl_apply("%s", config_map("a", ns));
    const char *path = scratch_write("a.yaml", config_map("a", ns));
    assert_refused(command_start("wait -n prod -f %s", path), "the namespace prod was given");
    assert_refused(command_start("wait -n prod -n %s -f %s", ns, path), "-n is given twice");
    assert_refused(command_start("wait --context a --context b -f %s", path), "given twice");
    assert_exit(command_start("wait -n %s -n %s -f %s", ns, ns, path), 0);

    path =
        scratch_write("chart.yaml", textf("%s%s", config_map("a", ""), config_map(ns, "default")));
    kubectl("apply -f %s", path);
    const char *result = scratch_path("result.json");
    const char *junit = scratch_path("junit.xml");
    const char *summary = scratch_path("summary.md");
    assert_exit(command_start("wait -q -n %s -f %s --result-file %s --junit %s --summary %s", ns,
                              path, result, junit, summary),
                0);
    for (const char *const *file = KSETTLE_LIST(result, junit, summary); *file; file++) {
        assert_contains(file_text(*file), "does not apply to ConfigMap default/");
        assert_contains(file_text(*file), "rolledOut");
    }
}
END_TEST

START_TEST(a_folder_inside_a_folder_is_not_passed_over_and_no_result_replaces_a_manifest)
{
    const char *ns = cluster_namespace();
    const char *folder = scratch_path("release");
    kubectl_apply("%s", config_map("a", ns));
    shell("mkdir -p %s/inner %s/docs", folder, folder);
    const char *path = scratch_write("release/a.yaml", config_map("a", ns));
    assert_exit(command_start("status -f %s", folder), 0);
    scratch_write("release/inner/b.yaml", config_map("b", ns));
    assert_refused(command_start("status -f %s", folder), "inner has manifests too");
    assert_exit(command_start("status -R -f %s", folder), EXIT_NOT_READY);
    assert_exit(command_start("status --recursive=false -f %s", folder), 0);

    assert_refused(command_start("status -R -f %s --result-file %s", folder, path),
                   "would overwrite an input");
    assert_refused(command_start("status -f '%s/*.yaml' --junit %s", folder, path),
                   "would overwrite an input");
    ck_assert_str_eq(file_text(path), config_map("a", ns));
}
END_TEST

START_TEST(a_custom_kind_is_neither_left_out_nor_misjudged)
{
    define_widgets("Namespaced", "v1");
    kubectl_apply("%s", widget_manifest("v1"));
    const char *rules =
        scratch_write("rules.yaml", textf("version: 1\nrules:\n- {group: %s, kind: Widgets, ready: "
                                          "'jsonpath={.status.up}=true'}\n",
                                          widget_group()));
    assert_refused(command_start("wait %s/w --rules %s", widgets(), rules), "its kind is Widget");
    assert_refused(command_start("wait %s/w --for=drained", widgets()), "as drained");
    undefine_widgets();
}
END_TEST

START_TEST(all_takes_in_the_custom_kinds_of_that_category)
{
    cluster_start_private("--no-controllers");
    define_widgets("Namespaced", "v1");
    kubectl_apply("%s", widget_manifest("v1"));
    kubectl("patch crd %s --type merge -p '{\"spec\":{\"names\":{\"categories\":[\"all\"]}}}'",
            widgets());
    wait_until(strstr(kubectl("api-resources --categories all -o name"), "widgets"));
    process *status = command_start("status all");
    assert_exit(status, EXIT_NOT_READY);
    assert_contains(process_stdout(status), "widget/w");
}
END_TEST

START_TEST(pods_that_cannot_be_read_prove_nothing_and_events_hold_nothing)
{
    apply_deployment("web", 1, "app:1");
    assert_exit(command_start("wait deploy/web"), 0);
    proxy *faults = proxy_start(PROXY_HTTPS);
    const char *kubeconfig = proxy_kubeconfig(faults);
    proxy_add(faults, (proxy_rule){"/events", PROXY_ANSWER, .status = 429});
    assert_exit(command_start("wait deploy/web --kubeconfig %s", kubeconfig), 0);
    proxy_add(faults, (proxy_rule){"/pods", PROXY_ANSWER, .status = _i ? 503 : 429});
    process *status = command_start("status deploy/web --kubeconfig %s", kubeconfig);
    process *gate = command_start("wait deploy/web --timeout 3s --kubeconfig %s", kubeconfig);
    assert_exit(gate, EXIT_CLUSTER);
    assert_exit(status, EXIT_CLUSTER);
    proxy_stop(faults);
}
END_TEST

START_TEST(a_server_that_has_just_come_back_may_refuse_for_a_moment)
{
    apply_deployment("web", 1, "app:1");
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/deployments", PROXY_ANSWER, .status = 403, .times = 1});
    proxy_set_down(faults, true);
    process *gate = command_start("wait deploy/web --kubeconfig %s", proxy_kubeconfig(faults));
    process_expect(gate, "trying again");
    proxy_set_down(faults, false);
    assert_exit(gate, 0);
    ck_assert_uint_eq(proxy_faults(faults), 1);
    proxy_stop(faults);
}
END_TEST

/* Each missing object is a record, and together they fill the pipe, which sleep never reads. */
START_TEST(a_wait_whose_output_stalls_still_ends_and_writes_its_result)
{
    cluster_namespace();
    const char *fifo = scratch_path("fifo");
    const char *result = scratch_path("result.json");
    shell("mkfifo %s", fifo);
    process *reader = process_start("sleep 600 <%s", fifo);
    process *gate = command_start("wait -o json --timeout %s --result-file %s cm $(seq -f 'c%%g' "
                                  "1000) >%s",
                                  _i ? "10m" : "2s", result, fifo);
    if (_i) {
        wait_until(*shell("grep -l pipe_write /proc/%d/task/*/wchan || true", process_id(gate)));
        process_signal(gate, SIGTERM);
    }
    assert_exit(gate, _i ? 128 + SIGTERM : EXIT_NOT_READY);
    assert_contains(file_text(result), _i ? "SIGTERM" : "\"outcome\":\"timeout\"");
    ck_assert(process_running(reader));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_namespace_or_context_that_would_be_ignored_is_refused);
    tcase_add_test(tests,
                   a_folder_inside_a_folder_is_not_passed_over_and_no_result_replaces_a_manifest);
    tcase_add_test(tests, a_custom_kind_is_neither_left_out_nor_misjudged);
    tcase_add_test(tests, all_takes_in_the_custom_kinds_of_that_category);
    tcase_add_loop_test(tests, pods_that_cannot_be_read_prove_nothing_and_events_hold_nothing, 0,
                        2);
    tcase_add_test(tests, a_server_that_has_just_come_back_may_refuse_for_a_moment);
    tcase_add_loop_test(tests, a_wait_whose_output_stalls_still_ends_and_writes_its_result, 0, 2);
}
