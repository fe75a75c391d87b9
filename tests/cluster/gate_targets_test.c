/* Names, selectors, manifests and shards, and the requests that they cost. */
#include "gate/private.h"
#include "object/object.h"
#include "support/gate_run.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

#include <ksettle/object.h>

static gate_run *start_on_manifests(const char *yaml, ksettle_gate_opts opts)
{
    json_t *manifests;
    ck_assert_int_eq(ksettle__manifest_parse(yaml, strlen(yaml), "test", &manifests, NULL), 0);
    opts.size = sizeof opts;
    opts.manifests = manifests;
    gate_run *run = gate_start_with(&opts);
    json_decref(manifests);
    return run;
}

static void create_config_map(const char *ns, int number)
{
    cluster_request("POST",
                    textf("{\"metadata\":{\"name\":\"c%d\",\"labels\":{\"a\":\"b\"}}}", number),
                    "/api/v1/namespaces/%s/configmaps", ns);
}

START_TEST(a_finished_rollout_costs_one_list)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    ksettle_client *client = gates_connect(proxy_kubeconfig(faults));
    await_end(gate_start(.targets = KSETTLE_LIST("deploy/web", "Deployment.apps/web")),
              KSETTLE_OUTCOME_READY, "web is ready");
    round_trip(client);
    ck_assert_uint_eq(proxy_count(faults, NULL) - proxy_count(faults, "/version"), 1);
    ck_assert_uint_eq(proxy_count(faults, "fieldSelector=metadata.name"), 1);
    proxy_stop(faults);
}

START_TEST(many_objects_share_a_watch_of_metadata)
{
    ksettle__buffer yaml = {0};
    for (int i = 0; i < 30; i++) {
        ksettle__buffer_printf(
            &yaml, "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}\n", i % 20);
        if (i < 19)
            create_config_map(cluster_namespace(), i);
    }
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = start_on_manifests(yaml.data, (ksettle_gate_opts){.names_only = true});
    await_record(run, "'c19','state':'missing'");
    create_config_map(cluster_namespace(), 19);
    await_end(run, KSETTLE_OUTCOME_READY, "all 20 objects");
    ck_assert_uint_eq(proxy_count(faults, NULL), 2);
    ck_assert_uint_eq(proxy_count(faults, "as=PartialObjectMetadata"), 2);
    ksettle__buffer_free(&yaml);
    proxy_stop(faults);
}

START_TEST(a_watch_across_namespaces_narrows_when_forbidden)
{
    ksettle__buffer yaml = {0};
    for (int i = 0; i < 9; i++)
        ksettle__buffer_printf(
            &yaml, "---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: %s-%d}}\n",
            cluster_namespace(), i);
    proxy *faults = proxy_start(PROXY_HTTPS);
    if (_i)
        proxy_add(faults, (proxy_rule){"/api/v1/secrets", PROXY_ANSWER, .status = 403});
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = start_on_manifests(yaml.data, (ksettle_gate_opts){0});
    await_record(run, "synced");
    size_t informers = 0;
    while (ksettle__gate_informer_at(run->gate, informers, NULL))
        informers++;
    ck_assert_uint_eq(informers, _i ? 9 : 1);
    ck_assert_uint_eq(ksettle__gate_count_in(run->gate, KSETTLE_STATE_MISSING), 9);
    ksettle__buffer_free(&yaml);
    proxy_stop(faults);
}

START_TEST(a_definition_and_its_resource_may_both_come_later)
{
    const char *group = widget_group();
    const char *widget = widget_manifest("v1");
    gate_run *run =
        start_on_manifests(textf("%s%s", widget_definition("Cluster", "v1"), widget),
                           (ksettle_gate_opts){.targets = KSETTLE_LIST(textf("%s/w", widgets()))});
    await_record(run, "KindNotServed");
    await_end(start_on_manifests(widget, (ksettle_gate_opts){.until = KSETTLE_LIST("delete")}),
              KSETTLE_OUTCOME_READY, "gone");
    define_widgets("Cluster", "v1");
    await_record(run, "synced");
    cluster_request("APPLY", widget, "/apis/%s/v1/widgets/w", group);
    await_record(run, "'state':'unknown'");
    cluster_request("PATCH",
                    "{\"status\":{\"conditions\":[{\"type\":\"Ready\",\"status\":\"True\"}]}}",
                    "/apis/%s/v1/widgets/w", group);
    await_end(run, KSETTLE_OUTCOME_READY, "all 2 objects");
    ck_assert_uint_eq(gate_said(run, "Undecodable"), 0);
    undefine_widgets();
}

START_TEST(a_mistyped_kind_gets_a_suggestion_and_never_passes)
{
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deplyoment/web"),
                               .until = KSETTLE_LIST("delete"), .mode = KSETTLE_GATE_ONCE);
    await_end(run, KSETTLE_OUTCOME_PENDING, "did you mean");
}

START_TEST(a_selector_that_matches_nothing_never_passes)
{
    create_config_map(cluster_namespace(), 0);
    await_end(gate_start(.targets = KSETTLE_LIST("cm,deploy"), .label_selector = "a=c",
                         .mode = KSETTLE_GATE_ONCE),
              KSETTLE_OUTCOME_PENDING, "no object matches");
    gate_run *run =
        gate_start(.targets = KSETTLE_LIST("cm,configmaps"), .label_selector = "a=b",
                   .ns = KSETTLE_ALL_NAMESPACES, .min_objects = 2,
                   .field_selector = textf("metadata.namespace=%s", cluster_namespace()));
    await_record(run, "only 1 of the 2");
    create_config_map(cluster_namespace(), 1);
    await_end(run, KSETTLE_OUTCOME_READY, "all 2 objects");
    await_end(gate_start(.targets = KSETTLE_LIST("cm"), .field_selector = "no.such=field"),
              KSETTLE_OUTCOME_ERROR, "no.such");
}

START_TEST(a_bad_selector_is_refused_before_its_kind_exists)
{
    ksettle_error *error = NULL;
    const ksettle_gate_opts *opts = KSETTLE_OPTS(
        ksettle_gate_opts, .targets = KSETTLE_LIST("nokind"), .label_selector = "a in (");
    ck_assert_int_eq(ksettle_gate_start(gates_connect(NULL), opts, NULL, &error), KSETTLE_EINVAL);
    assert_contains(ksettle_error_message(error), "a in (");
    ksettle_error_free(error);
}

START_TEST(shards_cover_everything_once)
{
    for (int i = 0; i < 3; i++)
        create_config_map(cluster_namespace(), i);
    size_t total = 0;
    for (uint32_t shard = 0; shard < 4; shard++) {
        gate_run *run =
            gate_start(.targets = _i ? KSETTLE_LIST("cm", "c0", "c1", "c2") : KSETTLE_LIST("cm"),
                       .label_selector = _i ? NULL : "a", .shard = shard, .shard_count = 4,
                       .stable_for_ms = 1);
        await_end(run, KSETTLE_OUTCOME_READY, "");
        total += ksettle_gate_count(run->gate);
    }
    ck_assert_uint_eq(total, 3);
}

START_TEST(a_watch_follows_what_comes_and_goes)
{
    apply_deployment("web", 1, "web:1");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy"), .mode = KSETTLE_GATE_WATCH);
    await_record(run, "'opened'");
    apply_deployment("api", 1, "crash");
    await_record(run, "CrashLoopBackOff");
    char why[300];
    ck_assert(!ksettle_gate_is_open(run->gate, NULL, why, sizeof why));
    assert_contains(why, "api is");
    ck_assert(ksettle_gate_is_open(run->gate, "deployments.apps/web", NULL, 0));
    ck_assert(!ksettle_gate_is_open(run->gate, "sts/web", NULL, 0));
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/api");
    apply_deployment("web", 1, "web:2");
    await_record(run, "'generation':2,'state':'ready'");
    ck_assert(ksettle_gate_is_open(run->gate, NULL, NULL, 0));
    ck_assert_uint_eq(ksettle_gate_count(run->gate), 1);
}

START_TEST(causes_take_a_bounded_number_of_watches)
{
    for (int i = 0; i < 12; i++)
        apply_deployment(textf("web%d", i), 1, "unpullable");
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy"));
    run_until(ksettle__gate_count_in(run->gate, KSETTLE_STATE_DEGRADED) == 12);
    ck_assert_uint_le(proxy_count(faults, "/pods?*watch="), 5);
    ck_assert_uint_le(proxy_count(faults, "/events?*watch="), 1);
    proxy_stop(faults);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_test(tests, a_finished_rollout_costs_one_list);
    tcase_add_test(tests, many_objects_share_a_watch_of_metadata);
    tcase_add_loop_test(tests, a_watch_across_namespaces_narrows_when_forbidden, 0, 2);
    tcase_add_test(tests, a_definition_and_its_resource_may_both_come_later);
    tcase_add_test(tests, a_mistyped_kind_gets_a_suggestion_and_never_passes);
    tcase_add_test(tests, a_selector_that_matches_nothing_never_passes);
    tcase_add_test(tests, a_bad_selector_is_refused_before_its_kind_exists);
    tcase_add_loop_test(tests, shards_cover_everything_once, 0, 2);
    tcase_add_test(tests, a_watch_follows_what_comes_and_goes);
    tcase_add_test(tests, causes_take_a_bounded_number_of_watches);
}
