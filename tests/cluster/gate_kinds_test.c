/* Kinds that are served in another version or not at all. */
#include "base/macros.h"
#include "gate/private.h"
#include "support/gate_run.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

#define GONE .until = KSETTLE_LIST("delete")

static void create_widget(void)
{
    define_widgets("Cluster", "v1");
    gate_run *run = gate_start(.targets = KSETTLE_LIST(widgets()), .until = KSETTLE_LIST("create"));
    await_record(run, "synced");
    cluster_request("APPLY", widget_manifest("v1"), "/apis/%s/v1/widgets/w", widget_group());
    await_end(run, KSETTLE_OUTCOME_READY, "");
}

static gate_run *await_deletion_of(const char *api_version, const char *kind)
{
    json_t *manifests = json_pack("[{ss ss s{ss}}]", "apiVersion", api_version, "kind", kind,
                                  "metadata", "name", "w");
    gate_run *run = gate_start(GONE, .manifests = manifests);
    json_decref(manifests);
    return run;
}

/* Without a cluster to ask, `helm template` often chooses a version that is no longer served. */
START_TEST(a_manifest_of_a_version_that_is_not_served_is_read_in_another)
{
    cluster_request("POST", "{\"metadata\":{\"name\":\"w\"}}",
                    "/apis/policy/v1/~/poddisruptionbudgets");
    gate_run *run = await_deletion_of("policy/v1beta1", "PodDisruptionBudget");
    await_record(run, "still exists");
    ck_assert_uint_eq(gate_said(run, "is read as policy/v1"), 1);
    cluster_request("DELETE", NULL, "/apis/policy/v1/~/poddisruptionbudgets/w");
    await_end(run, KSETTLE_OUTCOME_READY, "is gone");
}

START_TEST(a_kind_that_cannot_have_been_removed_proves_no_deletion)
{
    await_end(await_deletion_of("apps/v1", "Deploymnet"), KSETTLE_OUTCOME_ERROR, "did you mean");
    await_end(await_deletion_of("extensions/v1beta1", "Ingress"), KSETTLE_OUTCOME_ERROR, "Ingress");
    await_end(gate_start(GONE, .targets = KSETTLE_LIST("deplyoment/w")), KSETTLE_OUTCOME_ERROR,
              "did you mean");
}

/* On a cluster of its own, as a broken API upsets the garbage collector and kubectl. */
START_TEST(an_api_that_is_down_proves_no_deletion)
{
    cluster_start_private("--no-controllers");
    cluster_request("POST",
                    "{apiVersion: apiregistration.k8s.io/v1, kind: APIService,"
                    " metadata: {name: v1.down.example.com}, spec: {group: down.example.com,"
                    " version: v1, groupPriorityMinimum: 1, versionPriority: 1,"
                    " service: {namespace: default, name: absent}}}",
                    "/apis/apiregistration.k8s.io/v1/apiservices");
    wait_until(strstr(
        shell("curl --silent --cacert '%s' --oauth2-bearer %s %s/apis --header "
              "'Accept: application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList'",
              cluster_file("ca.crt"), file_text(cluster_file("admin.token")), cluster_url()),
        "down.example.com"));
    gate_run *run = await_deletion_of("down.example.com/v1", "Widget");
    await_record(run, "is not answering");
    cluster_request("DELETE", NULL,
                    "/apis/apiregistration.k8s.io/v1/apiservices/v1.down.example.com");
    await_end(run, KSETTLE_OUTCOME_READY, "is gone");
}

/* An API server that is starting answers discovery before it has read the definitions. */
START_TEST(one_discovery_without_the_kind_proves_no_deletion)
{
    create_widget();
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"GET /apis HTTP", PROXY_ANSWER, .status = 200, .times = 1,
                                   .body = "{\"kind\":\"APIGroupDiscoveryList\"}"});
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = await_deletion_of(textf("%s/v1", widget_group()), "Widget");
    await_record(run, "still exists");
    undefine_widgets();
    await_end(run, KSETTLE_OUTCOME_READY, "is gone");
    proxy_stop(faults);
}

START_TEST(objects_go_with_their_definition_though_no_watch_saw_it)
{
    create_widget();
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"watch=", PROXY_ANSWER, .status = 410});
    gates_connect(proxy_kubeconfig(faults));
    gate_run *runs[] = {
        gate_start(GONE, .targets = KSETTLE_LIST(widgets())),
        gate_start(GONE, .targets = KSETTLE_LIST(widgets(), "w")),
        gate_start(.targets = KSETTLE_LIST(widgets(), "w")),
        gate_start(GONE, .targets = KSETTLE_LIST(widgets()), .mode = KSETTLE_GATE_WATCH)};
    for (size_t i = 0; i < KSETTLE__COUNT(runs); i++)
        await_record(runs[i], "'event':'added'");
    undefine_widgets();
    await_end(runs[0], KSETTLE_OUTCOME_READY, "no object is left");
    await_end(runs[1], KSETTLE_OUTCOME_READY, "is gone");
    await_end(runs[2], KSETTLE_OUTCOME_DELETED, "");
    await_record(runs[3], "'event':'deleted'");
    await_record(runs[3], "'event':'opened'");
    kubectl("delete crd %s --ignore-not-found", widgets()); /* it outlasts its objects a little */
    define_widgets("Cluster", "v1");
    cluster_request("APPLY", widget_manifest("v1"), "/apis/%s/v1/widgets/w", widget_group());
    run_until(gate_said(runs[3], "'event':'added'") == 2);
    undefine_widgets();
    proxy_stop(faults);
}

START_TEST(a_gate_outlasts_the_version_that_it_began_with)
{
    create_widget();
    gate_run *run = gate_start(GONE, .targets = KSETTLE_LIST(widgets(), "w"));
    await_record(run, "synced");
    define_widgets("Cluster", "v2");
    await_record(run, "'event':'stale'");
    await_record(run, "'event':'fresh'");
    undefine_widgets();
    await_end(run, KSETTLE_OUTCOME_READY, "is gone");
}

START_TEST(a_new_definition_has_null_conditions)
{
    const char *created = define_widgets("Cluster", "v1");
    assert_contains(created, "\"conditions\":null");
    json_t *manifests = json_pack("[o]", json_loads(created, 0, NULL));
    ksettle_gate *saved;
    ck_assert_int_eq(
        ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = manifests), &saved, NULL),
        0);
    ck_assert_uint_eq(ksettle__gate_count_in(saved, KSETTLE_STATE_PROGRESSING), 1);
    ksettle_gate_close(saved);
    await_end(gate_start(.manifests = manifests), KSETTLE_OUTCOME_READY, "");
    json_decref(manifests);
    undefine_widgets();
}

START_TEST(all_stands_for_the_workloads_and_their_kin)
{
    apply_deployment("web", 1, "web");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("all,deploy"), .min_objects = 3);
    await_end(run, KSETTLE_OUTCOME_READY, "all 3 objects");
}

START_TEST(a_revision_that_no_target_can_have_is_refused)
{
    ksettle_error *error = NULL;
    const ksettle_gate_opts *opts =
        KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST(_i ? "sts/db" : "deploy/web"),
                     .revision = _i ? "3" : "v3");
    ck_assert_int_eq(ksettle_gate_start(gates_connect(NULL), opts, NULL, &error), KSETTLE_EINVAL);
    assert_contains(ksettle_error_message(error), "updateRevision");
    ksettle_error_free(error);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_test(tests, a_manifest_of_a_version_that_is_not_served_is_read_in_another);
    tcase_add_test(tests, a_kind_that_cannot_have_been_removed_proves_no_deletion);
    tcase_add_test(tests, an_api_that_is_down_proves_no_deletion);
    tcase_add_test(tests, one_discovery_without_the_kind_proves_no_deletion);
    tcase_add_test(tests, objects_go_with_their_definition_though_no_watch_saw_it);
    tcase_add_test(tests, a_gate_outlasts_the_version_that_it_began_with);
    tcase_add_test(tests, a_new_definition_has_null_conditions);
    tcase_add_test(tests, all_stands_for_the_workloads_and_their_kin);
    tcase_add_loop_test(tests, a_revision_that_no_target_can_have_is_refused, 0, 2);
}
