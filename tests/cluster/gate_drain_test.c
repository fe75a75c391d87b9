/* --for=drained, with old pods of every lineage. */
#include "gate/private.h"
#include "support/gate_run.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#define DRAINED(target) .targets = KSETTLE_LIST(target), .until = KSETTLE_LIST("drained")

/* `labels` are those of the workload and its pods. A NULL `selector` asks for just those. */
static void apply(const char *kind, const char *name, const char *labels, const char *selector,
                  const char *image)
{
    kubectl_apply("apiVersion: apps/v1\nkind: %s\nmetadata: {name: %s, labels: {%s}}\n"
                  "spec: {selector: {%s}, template: {metadata: {labels: {%s}},"
                  " spec: {containers: [{name: main, image: %s}]}}}",
                  kind, name, labels, selector ? selector : textf("matchLabels: {%s}", labels),
                  labels, image);
}

static void drain(const char *target, const char *words, const char *old_app)
{
    gate_run *run = gate_start(DRAINED(target));
    await_record(run, words);
    release_pods(old_app);
    await_end(run, KSETTLE_OUTCOME_READY, "");
}

static void await_no_set(const char *name)
{
    wait_until(!strstr(cluster_request("GET", NULL, "/apis/apps/v1/~/replicasets"), name));
}

START_TEST(an_adopted_replica_set_counts_even_once_it_is_gone)
{
    apply("ReplicaSet", "legacy", "app: web", NULL, "lingering");
    settle("rs/legacy");
    apply("Deployment", "web", "app: web",
          "matchExpressions: [{key: app, operator: In, values: [www, web]},"
          " {key: app, operator: Exists}, {key: a, operator: DoesNotExist},"
          " {key: b, operator: NotIn, values: [c]}]",
          "web");
    gate_run *early = gate_start(DRAINED("deploy/web"));
    await_record(early, "1 old or terminating pod is left: legacy-");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/replicasets/legacy");
    await_no_set("legacy");
    gate_run *late = gate_start(DRAINED("deploy/web"));
    await_record(late, "1 old or terminating pod is left: legacy-");
    ck_assert(!early->done);
    release_pods("web");
    await_end(early, KSETTLE_OUTCOME_READY, "");
    await_end(late, KSETTLE_OUTCOME_READY, "");
}

/* A selector cannot be changed, so that is why workloads are replaced. */
START_TEST(the_pods_of_a_replaced_workload_count)
{
    const char *kind = (const char *[]){"Deployment", "DaemonSet", "ReplicaSet"}[_i];
    const char *target = textf("%s/web", kind);
    apply(kind, "web", "app: old", NULL, "lingering");
    settle(target);
    kubectl("delete %s", target);
    apply(kind, "web", "app: new", NULL, "web");
    drain(target, "Draining", "old");
}

START_TEST(an_orphan_counts_until_it_is_gone)
{
    apply("ReplicaSet", "legacy", "app: web", NULL, "lingering");
    settle("rs/legacy");
    kubectl("delete rs legacy --cascade=orphan");
    apply_deployment("web", 1, "web");
    gate_run *run = gate_start(DRAINED("deploy/web"));
    await_record(run, "is left: legacy-");
    kubectl("label pods -l '!pod-template-hash' app-");
    await_end(run, KSETTLE_OUTCOME_READY, "");
}

START_TEST(the_pods_of_a_neighbour_with_the_same_labels_do_not_count)
{
    apply("Deployment", "web-canary", "app: web, track: canary", NULL, "lingering");
    apply("StatefulSet", "db", "app: web, tier: db", NULL, "lingering");
    settle("deploy/web-canary");
    settle("sts/db");
    kubectl("delete pods --all --wait=false");
    apply_deployment("web", 1, "web");
    await_end(gate_start(DRAINED("deploy/web")), KSETTLE_OUTCOME_READY, "");
    drain("deploy/web-canary", "is left: web-canary-", "web");
}

START_TEST(a_confirming_list_that_is_slow_is_not_made_again)
{
    apply_deployment("web", 1, "held");
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = gate_start(DRAINED("deploy/web"), .stable_for_ms = 1, .no_causes = true);
    await_record(run, "synced");
    proxy_add(faults, (proxy_rule){"deployments?*limit=", PROXY_STALL});
    run_until((release_pods("web"), proxy_stalls(faults)));
    await_record(run, "'event':'stale'");
    proxy_clear(faults);
    await_end(run, KSETTLE_OUTCOME_READY, "");
    ck_assert_uint_eq(proxy_count(faults, "/pods?*limit="), 2);
    proxy_stop(faults);
}

START_TEST(after_a_break_the_pods_are_counted_before_the_gate_is_fresh)
{
    apply_deployment("web", 1, "web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = gate_start(DRAINED("deploy/web"), .mode = KSETTLE_GATE_WATCH);
    await_record(run, "'event':'opened'");
    proxy_add(faults, (proxy_rule){"/pods", PROXY_ANSWER, .status = 410});
    proxy_cut(faults);
    run_until(!ksettle_gate_fresh(run->gate));
    kubectl("run stray --image web --labels app=web");
    run_until(proxy_faults(faults) &&
              ksettle_informer_fresh(ksettle__gate_informer_at(run->gate, 0, NULL)));
    const size_t freshes = gate_said(run, "'event':'fresh'");
    ck_assert(!ksettle_gate_fresh(run->gate));
    proxy_clear(faults);
    run_until(gate_said(run, "'event':'fresh'") > freshes);
    await_record(run, "is left: stray");
    assert_contains(strstr(run->records.data, "is left: stray"), "'event':'fresh'");
    proxy_stop(faults);
}

/* Without its ReplicaSets, the Deployment's own pod could not be told from the stray one. */
START_TEST(while_replica_sets_are_stale_the_gate_is_not_fresh_and_counts_nothing)
{
    apply_deployment("web", 1, "web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    gate_run *run = gate_start(DRAINED("deploy/web"), .mode = KSETTLE_GATE_WATCH);
    await_record(run, "'event':'opened'");
    proxy_add(faults, (proxy_rule){"/replicasets", PROXY_ANSWER, .status = 410});
    const size_t pod_watches = proxy_count(faults, "/pods?*watch=");
    proxy_cut(faults);
    run_until(!ksettle_gate_fresh(run->gate) && proxy_count(faults, "/pods?*watch=") > pod_watches);
    const size_t freshes = gate_said(run, "'event':'fresh'");
    kubectl("run stray --image web --labels app=web");

    /* Each try comes after a pause, in which the other watches have told all. */
    const size_t tries = proxy_faults(faults);
    run_until(proxy_faults(faults) >= tries + 2 &&
              ksettle_informer_fresh(ksettle__gate_informer_at(run->gate, 0, NULL)));
    ck_assert(!ksettle_gate_fresh(run->gate));
    ck_assert_uint_eq(gate_said(run, "'event':'fresh'"), freshes);
    proxy_clear(faults);
    run_until(gate_said(run, "'event':'fresh'") > freshes);
    assert_contains(run->records.data, "is left: stray");
    assert_contains(strstr(run->records.data, "is left: stray"), "'event':'fresh'");
    ck_assert_uint_eq(gate_said(run, "is left: web"), 0);
    proxy_stop(faults);
}

START_TEST(judging_once_waits_longer_for_pods_than_for_causes)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/pods?", PROXY_ANSWER, .status = 429,
                                   .headers = "Retry-After: 6\r\n", .times = 1});
    gates_connect(proxy_kubeconfig(faults));
    await_end(gate_start(DRAINED("deploy/web"), .mode = KSETTLE_GATE_ONCE, .no_causes = true),
              KSETTLE_OUTCOME_READY, "");
    proxy_stop(faults);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_test(tests, an_adopted_replica_set_counts_even_once_it_is_gone);
    tcase_add_loop_test(tests, the_pods_of_a_replaced_workload_count, 0, 3);
    tcase_add_test(tests, an_orphan_counts_until_it_is_gone);
    tcase_add_test(tests, the_pods_of_a_neighbour_with_the_same_labels_do_not_count);
    tcase_add_test(tests, after_a_break_the_pods_are_counted_before_the_gate_is_fresh);
    tcase_add_test(tests, while_replica_sets_are_stale_the_gate_is_not_fresh_and_counts_nothing);
    tcase_add_test(tests, judging_once_waits_longer_for_pods_than_for_causes);
    tcase_add_test(tests, a_confirming_list_that_is_slow_is_not_made_again);
}
