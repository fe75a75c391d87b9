/* Whole releases, as pipelines hand them to the command. */
#include "base/buffer.h"
#include "base/macros.h"
#include "support/cluster.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

static const char *workload(const char *kind, const char *name, const char *image)
{
    return textf("---\napiVersion: apps/v1\nkind: %s\nmetadata: {name: %s, labels: {app: shop}}\n"
                 "spec:\n  selector: {matchLabels: {app: %s}}\n  template:\n"
                 "    metadata: {labels: {app: %s}}\n"
                 "    spec: {containers: [{name: main, image: '%s'}]}\n",
                 kind, name, name, name, image);
}

static const char secret[] = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: keys}\n"
                             "stringData: {password: hunter2}\n";

START_TEST(a_release_may_arrive_after_the_wait_began)
{
    const char *crd = widget_definition("Namespaced", "v1");
    const char *widget = widget_manifest("v1");
    const char *rest =
        textf("%s%s%s%s", secret, workload("Deployment", "web", "app:1"),
              workload("StatefulSet", "db", "app:1"), workload("DaemonSet", "agent", "app:1"));
    process *gate = command_start("wait -f -");
    process_feed(gate, textf("%s%s%s", crd, widget, rest));
    process_close_input(gate);
    process_expect(gate, "widget/w missing");
    process_expect(gate, "deployment/web missing");

    kubectl_apply("%s%s", crd, rest);
    process_expect(gate, textf("%s ready", widgets()));
    kubectl_apply("%s", widget);
    for (const char *const *line = KSETTLE_LIST("widget/w unknown", "deployment/web ready",
                                                "statefulset/db ready", "daemonset/agent ready");
         *line; line++)
        process_expect(gate, *line);
    ck_assert(process_running(gate));
    cluster_request("PATCH",
                    "{\"status\":{\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}",
                    "/apis/%s/v1/~/widgets/w", widget_group());
    assert_contains(process_result(gate), "all 6 objects are ready");
    assert_exit(command_start("status %s/w", widgets()), 0);
    undefine_widgets();
}
END_TEST

START_TEST(targets_are_spelt_as_for_kubectl)
{
    cluster_namespace();
    const char *release =
        textf("%s%s%s", workload("Deployment", "api", "app:1"),
              workload("Deployment", "web", "app:1"), workload("StatefulSet", "db", "app:1"));
    const char *applied = kubectl_with_input(release, "apply -f - -o name");
    ck_assert_str_eq(process_result(command_start("wait '%s' -o name", applied)), applied);

    const char *const spellings[][2] = {
        {"deploy/api DEPLOYMENTS/web StatefulSet/db", applied},
        {"deploy,sts -l app=shop --min-objects 3", applied},
        {textf("deploy,sts -A --field-selector metadata.namespace=%s", cluster_namespace()),
         applied},
        {textf("-f %s", scratch_write("release.yaml", release)), applied},
        {"deploy web api", "deployment.apps/api\ndeployment.apps/web"},
        {"deployments.v1.apps --all", "deployment.apps/api\ndeployment.apps/web"},
        {"sts --watch-transport=http", "statefulset.apps/db"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(spellings); i++) {
        const char *names = process_result(command_start("wait %s -o name", spellings[i][0]));
        ck_assert_str_eq(shell("sort %s", scratch_write("names", names)), spellings[i][1]);
    }
}
END_TEST

START_TEST(many_objects_share_a_few_watches)
{
    ksettle__buffer release = {0};
    for (int i = 0; i < 500; i++) {
        const char *object =
            textf("{\"apiVersion\":\"v1\",\"kind\":\"%s\",\"metadata\":{\"name\":\"o-%d\"}}",
                  i % 2 ? "Secret" : "ConfigMap", i);
        ksettle__buffer_puts(&release, object);
        if (i > 0)
            cluster_request("POST", object, "/api/v1/~/%s", i % 2 ? "secrets" : "configmaps");
    }
    proxy *spy = proxy_start(PROXY_HTTPS);
    process *gate =
        command_start("wait -o json -f %s --kubeconfig %s",
                      scratch_write("release.json", release.data), proxy_kubeconfig(spy));
    process_expect(gate, "synced");
    cluster_request("POST", "{\"metadata\":{\"name\":\"o-0\"}}", "/api/v1/~/configmaps");
    assert_exit(gate, 0);
    const json_t *result = last_record(process_stdout(gate), "result");
    ck_assert_uint_eq(json_array_size(json_object_get(result, "objects")), 500);
    ck_assert_uint_le(proxy_count(spy, NULL), 10);
    proxy_stop(spy);
    ksettle__buffer_free(&release);
}
END_TEST

START_TEST(secrets_are_read_as_metadata_only)
{
    proxy *spy = proxy_start(PROXY_HTTPS);
    process *gate = command_start("wait -vv -o json -f %s --kubeconfig %s",
                                  scratch_write("secret.yaml", secret), proxy_kubeconfig(spy));
    process_expect(gate, "synced");
    kubectl_apply("%s", secret);
    assert_lacks(process_result(gate), "hunter2");
    assert_lacks(process_stderr(gate), "hunter2");
    ck_assert_uint_ge(proxy_count(spy, "/secrets"), 2);
    ck_assert_uint_eq(proxy_count(spy, "/secrets*as=PartialObjectMetadata"),
                      proxy_count(spy, "/secrets"));
    proxy_stop(spy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_release_may_arrive_after_the_wait_began);
    tcase_add_test(tests, targets_are_spelt_as_for_kubectl);
    tcase_add_test(tests, many_objects_share_a_few_watches);
    tcase_add_test(tests, secrets_are_read_as_metadata_only);
}
