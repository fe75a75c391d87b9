/* The small examples, and the programs in docs/operators.md. */
#include "support/operator.h"

#include <signal.h>

#define DEPLOYMENTS "/apis/apps/v1/~/deployments"
#define PAGES "/apis/example.com/v1/~/pages"
#define CONFIG_MAPS "/api/v1/~/configmaps"

static process *start(const char *command)
{
    return process_start("env KUBECONFIG='%s' '%s'/%s", cluster_kubeconfig(), TEST_BINARY_DIR,
                         command);
}

START_TEST(the_count_watcher_tells_of_parting_and_meeting)
{
    const char *key = textf("%s/web: ", cluster_namespace());
    apply_deployment("web", 0, "web");
    process *watcher = start("count-watcher");
    process_expect(watcher, textf("%ssettled, 0 of 0", key));
    cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"no\":\"news\"}}}", DEPLOYMENTS "/web");
    cluster_request("PATCH", "{\"spec\":{\"replicas\":1}}", DEPLOYMENTS "/web");
    process_expect(watcher, textf("%ssettled, 1 of 1", key));
    cluster_request("DELETE", NULL, DEPLOYMENTS "/web");
    process_expect(watcher, textf("%sdeleted", key));
    ck_assert_uint_eq(count_occurrences(process_stdout(watcher), textf("%ssettled, 0", key)), 1);
    assert_exit(start("count-watcher no/such"), 1);
}
END_TEST

START_TEST(the_embedded_gate_waits_for_a_rollout)
{
    apply_deployment("web", 1, "held");
    process *gate = start("embedded-gate deploy/web");
    process_expect(gate, "web: progressing");
    wait_until(*field_of(cluster_request("GET", NULL, "/api/v1/~/pods"), "items.0"));
    ck_assert(process_running(gate));
    release_pods("web");
    assert_contains(process_result(gate), "web: ready");
    assert_exit(start("embedded-gate"), 2);
}
END_TEST

START_TEST(the_smallest_operator_keeps_a_deployment)
{
    install_site_crd();
    put_site("shop", "web", 0);
    start("guide-smallest");
    await_field(DEPLOYMENTS, "shop", "spec.replicas", "0");
    cluster_request("DELETE", NULL, DEPLOYMENTS "/shop");
    await_field(DEPLOYMENTS, "shop", "spec.template.spec.containers.0.image", "web");
}
END_TEST

static void put_theme(const char *colour)
{
    cluster_request("APPLY",
                    textf("{apiVersion: v1, kind: Secret,"
                          " metadata: {name: plain, labels: {colour: %s}}}",
                          colour),
                    "/api/v1/~/secrets/plain");
}

START_TEST(the_fuller_operator_renders_pages)
{
    const char *crd = scratch_path("pages.yaml");
    shell("cd '%s' && tests/guide/extract.sh docs/operators.md pages.yaml '%s'", TEST_SOURCE_DIR,
          crd);
    kubectl("apply -f '%s'", crd);
    await_field("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "pages.example.com",
                "status.conditions.1.status", "True");
    process *pages = start("guide-pages");
    cluster_request("POST",
                    "{apiVersion: example.com/v1, kind: Page, metadata: {name: home},"
                    " spec: {text: hello, theme: plain}}",
                    PAGES);
    await_field(PAGES, "home", "status.conditions.0.reason", "NoTheme");
    put_theme("red");
    await_field(PAGES, "home", "status.conditions.0.status", "True");
    assert_field(CONFIG_MAPS, "home", "data", "{\"page.txt\":\"[red] hello\"}");
    put_theme("blue");
    await_field(CONFIG_MAPS, "home", "data", "{\"page.txt\":\"[blue] hello\"}");
    process_signal(pages, SIGTERM);
    assert_exit(pages, 0);
    assert_field("/apis/coordination.k8s.io/v1/~/leases", "pages", "spec.holderIdentity", "");
}
END_TEST

START_TEST(a_client_with_no_log_callback_tells_of_a_missing_permission)
{
    install_site_crd();
    const char *token =
        cluster_account("idle", "[{apiGroups: [''], resources: [pods], verbs: [list]}]");
    process *smallest = process_start("env KUBECONFIG='%s' '%s'/guide-smallest",
                                      cluster_kubeconfig_for(NULL, token), TEST_BINARY_DIR);
    wait_until(strstr(process_stderr(smallest), "forbidden"));
    assert_contains(process_stderr(smallest), "level=warning");
}
END_TEST

START_TEST(the_reloader_rolls_a_deployment_whose_config_map_changes)
{
    cluster_request("POST",
                    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: "
                    "{example.com/reload: ''}},"
                    " spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: "
                    "{labels: {a: b}},"
                    " spec: {containers: [{name: a, image: a, envFrom: [{configMapRef: {name: "
                    "settings}}]}]}}}}",
                    DEPLOYMENTS);
    start(textf("reloader --namespace %s", cluster_namespace()));
    const char *first;
    wait_until(*(first = fetch_field(DEPLOYMENTS, "web", "spec.template.metadata.annotations")));
    put_subject("settings", "1");
    wait_until(
        strcmp(fetch_field(DEPLOYMENTS, "web", "spec.template.metadata.annotations"), first) != 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_count_watcher_tells_of_parting_and_meeting);
    tcase_add_test(tests, the_embedded_gate_waits_for_a_rollout);
    tcase_add_test(tests, the_smallest_operator_keeps_a_deployment);
    tcase_add_test(tests, the_fuller_operator_renders_pages);
    tcase_add_test(tests, a_client_with_no_log_callback_tells_of_a_missing_permission);
    tcase_add_test(tests, the_reloader_rolls_a_deployment_whose_config_map_changes);
}
