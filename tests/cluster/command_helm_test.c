/* --helm, and a Flux HelmRelease under --children, on what the real Helm records. */
#include "support/cluster.h"
#include "support/gitops.h"
#include "support/process.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

#define RECORD "/api/v1/~/secrets/sh.helm.release.v1.shop.v%d"
#define ALL_NAMES "configmap/shop-settings\ndeployment.apps/shop-web\nsecret/shop-keys"

static void write_chart(void)
{
    scratch_write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n");
    scratch_write("chart/values.yaml", "image: app:1\npassword: hunter2\nhook: app:1\n");
    scratch_write(
        "chart/templates/all.yaml",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: '{{ .Release.Name }}-keys'}\n"
        "stringData: {password: '{{ .Values.password }}'}\n"
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: '{{ .Release.Name }}-settings'}\n"
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: '{{ .Release.Name }}-web'}\n"
        "spec:\n  selector: {matchLabels: {app: '{{ .Release.Name }}'}}\n  template:\n"
        "    metadata: {labels: {app: '{{ .Release.Name }}'}}\n"
        "    spec: {containers: [{name: main, image: '{{ .Values.image }}',"
        " readinessProbe: {exec: {command: ['true']}}}]}\n"
        "---\napiVersion: v1\nkind: PersistentVolumeClaim\n"
        "metadata: {name: '{{ .Release.Name }}-later', annotations: {ksettle/ignore: 'true'}}\n"
        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n"
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: '{{ .Release.Name }}-hook'\n"
        "  annotations: {helm.sh/hook: test}\n");
}

static void helm(const char *arguments)
{
    write_chart();
    shell("cd '%s' && '%s' %s", scratch_dir(), cluster_file("bin/helm"), arguments);
}

static void set_status(int revision, const char *status)
{
    cluster_request("PATCH", textf("{\"metadata\":{\"labels\":{\"status\":\"%s\"}}}", status),
                    RECORD, revision);
}

static const char *sorted_names(const char *arguments)
{
    const char *names = process_result(command_start("%s -o name", arguments));
    return shell("sort '%s'", scratch_write("names", names));
}

static const char *all_output(process *child)
{
    return textf("%s%s", process_stdout(child), process_stderr(child));
}

START_TEST(a_release_is_awaited_and_then_judged)
{
    cluster_namespace();
    process *gate = command_start("wait --helm shop -vv --result-file %s", scratch_path("result"));
    process_expect(gate, "shop");
    assert_exit(command_start("status --helm shop"), 3);
    helm("install shop ./chart --set image=held:1");
    process_expect(gate, "deployment/shop-web progressing: 0 of 1");
    process_expect(gate, "shop-later");
    release_pods("shop");
    assert_contains(process_result(gate), "ready");
    assert_lacks(all_output(gate), "hunter2");
    assert_lacks(file_text(scratch_path("result")), "hunter2");
    ck_assert_str_eq(sorted_names("wait --helm shop"), ALL_NAMES);
    ck_assert_str_eq(sorted_names("status --helm shop"), ALL_NAMES);

    helm("install cart ./chart");
    ck_assert_uint_eq(count_occurrences(sorted_names("wait --helm shop --helm cart"), "/"), 6);
    assert_exit(command_start("status --helm shop --helm absent"), 3);
    assert_exit(command_start("status --helm shop deploy/absent"), 3);
}
END_TEST

START_TEST(objects_take_the_namespace_of_the_release)
{
    const char *ns = textf("%s-other", cluster_namespace());
    apply_deployment("shop-web", 0, "app:1");
    helm(textf("install shop ./chart -n %s --create-namespace --set image=held:1", ns));
    process *status = command_start("status --helm shop -n %s -o json --problems", ns);
    assert_exit(status, 3);
    ck_assert_str_eq(record_text(last_record(process_stdout(status), "object"), "namespace"), ns);
    cluster_request("DELETE", NULL, "/api/v1/namespaces/%s", ns);
}
END_TEST

START_TEST(a_pending_release_waits_and_a_failed_one_fails)
{
    helm("install shop ./chart");
    assert_exit(command_start("wait --helm shop"), 0);
    set_status(1, "pending-install");
    process *gate = command_start("wait --helm shop");
    process_expect(gate, "pending-install");
    assert_exit(command_start("status --helm shop"), 3);
    set_status(1, "deployed");
    assert_exit(gate, 0);

    assert_exit(process_start("'%s' upgrade shop '%s' --set image=held:1 --wait --timeout 1s",
                              cluster_file("bin/helm"), scratch_path("chart")),
                1);
    gate = command_start("wait --helm shop");
    assert_exit(gate, 1);
    assert_contains(process_stderr(gate), "shop");
    assert_exit(command_start("status --helm shop"), 1);
}
END_TEST

START_TEST(a_later_revision_or_a_rollback_is_exit_5)
{
    helm("install shop ./chart --set image=held:1");
    process *gate = command_start("wait --helm shop");
    process *follower = command_start("wait --helm shop --follow");
    process_expect(gate, "progressing");
    process_expect(follower, "progressing");
    helm("upgrade shop ./chart --set image=held:1 --set password=other");
    assert_exit(gate, 5);

    gate = command_start("wait --helm shop");
    process_expect(gate, "progressing");
    helm("rollback shop 1");
    assert_exit(gate, 5);
    release_pods("shop");
    assert_exit(follower, 0);
}
END_TEST

START_TEST(records_may_be_config_maps)
{
    setenv("HELM_DRIVER", "configmap", 1);
    helm("install shop ./chart");
    ck_assert_str_eq(sorted_names("wait --helm shop --timeout 1m"), ALL_NAMES);
}
END_TEST

START_TEST(a_record_that_cannot_be_read_is_named)
{
    cluster_request("POST",
                    "metadata: {name: sh.helm.release.v1.shop.v1, labels: {owner: helm, name: shop,"
                    " version: '1', status: deployed}}\nstringData: {release: hunter2}",
                    "/api/v1/~/secrets");
    process *gate = command_start("wait --helm shop");
    assert_exit(gate, 4);
    assert_contains(process_stderr(gate), "secret/sh.helm.release.v1.shop.v1");
    assert_lacks(all_output(gate), "hunter2");

    const char *token =
        cluster_account("ci", "[{apiGroups: [apps], resources: [deployments], verbs: [list]}]");
    gate = command_start("wait --helm shop --token %s", token);
    assert_exit(gate, 4);
    assert_contains(process_stderr(gate), "resources: [\"secrets\"]");
}
END_TEST

START_TEST(a_helm_release_of_flux_has_the_children_that_helm_recorded)
{
    helm("install shop ./chart --set image=held:1");
    gitops_apply(&flux_helm_release, "shop", "chart: {spec: {reconcileStrategy: Revision}}");
    gitops_set_status(&flux_helm_release, "shop",
                      FLUX_READY "history: [{name: shop, version: 1, status: deployed,"
                                 " chartVersion: 1.0.0+0123abcdef01}]");
    assert_exit(command_start("status helmrelease/shop"), 0);
    process *gate = command_start("wait helmrelease/shop --children --commit 0123abc");
    process_expect(gate, "deployment/shop-web progressing: 0 of 1");
    release_pods("shop");
    assert_contains(process_result(gate), "all 4 objects are ready");
}
END_TEST

void add_tests(TCase *tests)
{
    require_helm();
    tcase_add_test(tests, a_release_is_awaited_and_then_judged);
    tcase_add_test(tests, objects_take_the_namespace_of_the_release);
    tcase_add_test(tests, a_pending_release_waits_and_a_failed_one_fails);
    tcase_add_test(tests, a_later_revision_or_a_rollback_is_exit_5);
    tcase_add_test(tests, records_may_be_config_maps);
    tcase_add_test(tests, a_record_that_cannot_be_read_is_named);
    tcase_add_test(tests, a_helm_release_of_flux_has_the_children_that_helm_recorded);
}
