/* Why a workload is unfinished, and what a gate can tell with few permissions. */
#include "support/gate_run.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("deploy/web")

static void apply_with_pod_spec(const char *members)
{
    cluster_request("APPLY",
                    textf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {"
                          "replicas: 2, selector: {matchLabels: {app: web}},"
                          " template: {metadata: {labels: {app: web}}, spec: {%s}}}}",
                          members),
                    "/apis/apps/v1/~/deployments/web");
}

#define RUNS(image) "containers: [{name: main, image: " image "}]"

static const struct {
    const char *pod_spec;
    const char *cause;
    const char *words;
    bool harmful;
} troubles[] = {
    {RUNS("unpullable"), "ImagePullBackOff", "unpullable", true},
    {RUNS("crash"), "CrashLoopBackOff", "'exitCode':3", true},
    {RUNS("web") ", initContainers: [{name: first, image: oom}]", "OOMKilled",
     "'container':'first'", true},
    {RUNS("web, envFrom: [{secretRef: {name: late}}]"), "CreateContainerConfigError", "late", true},
    {RUNS("web, volumeMounts: [{name: v, mountPath: /v}]") ", volumes: [{name: v, configMap: "
                                                           "{name: late}}]",
     "FailedMount", "late", true},
    {RUNS("unready"), "Unhealthy", "probe failed", false},
    {RUNS("web") ", nodeSelector: {pool: none}", "Unschedulable", "nodes are available", false},
};

START_TEST(each_cause_is_reported_at_once_and_grouped)
{
    apply_with_pod_spec(troubles[_i].pod_spec);
    gate_run *run = gate_start(WEB);
    await_record(run, textf("'causes':[{'reason':'%s'", troubles[_i].cause));
    await_record(run, "'podCount':2");
    await_record(run, troubles[_i].words);
    if (troubles[_i].harmful)
        await_record(run, "'state':'degraded'");
    else
        ck_assert_uint_eq(gate_said(run, "'state':'degraded'"), 0);
    await_end(gate_start(.targets = KSETTLE_LIST("deploy"), .mode = KSETTLE_GATE_ONCE),
              KSETTLE_OUTCOME_PENDING, "'causes':[{");
}

START_TEST(a_late_secret_heals)
{
    apply_with_pod_spec(troubles[3].pod_spec);
    gate_run *run = gate_start(WEB);
    await_record(run, "'state':'degraded'");
    cluster_request("POST", "{\"metadata\":{\"name\":\"late\"}}", "/api/v1/~/secrets");
    await_end(run, KSETTLE_OUTCOME_READY, "");
}

START_TEST(crashing_old_pods_do_not_fail_their_cure)
{
    apply_deployment("web", 2, "crash");
    await_record(gate_start(WEB, .follow = true), "CrashLoopBackOff");
    apply_deployment("web", 2, "unready");
    gate_run *run = gate_start(WEB, .fail_after_ms = 1);
    await_record(run, "Unhealthy");
    ck_assert_uint_eq(gate_said(run, "Crash"), 0);
}

START_TEST(refused_pods_are_reported)
{
    cluster_request(
        "PATCH",
        "{\"metadata\":{\"labels\":{\"pod-security.kubernetes.io/enforce\":\"restricted\"}}}",
        "/api/v1/namespaces/%s", cluster_namespace());
    run_until(strstr(kubectl("run probe --image=web --dry-run=server 2>&1 | cat"), "violates"));
    apply_deployment("web", 1, "web");
    apply_stateful_set("web", 1, "web");
    apply_job("web", "web");
    for (const char *const *target = KSETTLE_LIST("deploy/web", "sts/web", "job/web"); *target;
         target++)
        await_end(gate_start(.targets = KSETTLE_LIST(*target), .fail_after_ms = 1),
                  KSETTLE_OUTCOME_FAILED, "violates PodSecurity");
}

START_TEST(a_failure_shows_the_last_log_lines_if_they_come)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    const proxy_rule rules[] = {
        {"/log?*container=main", PROXY_ANSWER, .status = 200, .body = "up\r\n\x1b[31mpanic\xff\n"},
        {"/log?", PROXY_STALL},
        {"/log?", PROXY_ANSWER, .status = 403},
    };
    proxy_add(faults, rules[_i]);
    gates_connect(proxy_kubeconfig(faults));
    apply_deployment("web", 2, "crash");
    gate_run *run = gate_start(WEB, .fail_after_ms = 1);
    await_end(run, KSETTLE_OUTCOME_FAILED, _i ? "degraded for 1ms" : "'log':'up\\n?[31mpanic?\\n'");
    ck_assert_uint_eq(gate_said(run, "'message':'without permission to read pods/log"), _i == 2);
    proxy_stop(faults);
}

START_TEST(a_role_limited_by_names_is_enough)
{
    apply_deployment("web", 1, "held");
    apply_deployment("api", 1, "web");
    gates_connect(cluster_kubeconfig_for(
        NULL, cluster_account("narrow", "[{apiGroups: [apps], resources: [deployments],"
                                        " resourceNames: [web, api], verbs: [list, watch]}]")));
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy", "web", "api"));
    await_record(run, "without permission to read pods,");
    await_record(run, "without permission to read events,");
    run_until((release_pods("web"), run->done));
    await_end(run, KSETTLE_OUTCOME_READY, "");
    ck_assert_uint_eq(gate_said(run, "'message':'without permission to read pods,"), 1);

    run = gate_start(.targets = KSETTLE_LIST("deploy/web", "deploy/db"));
    await_end(run, KSETTLE_OUTCOME_ERROR, "forbidden");
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(run->gate)), KSETTLE_EFORBIDDEN);
    assert_contains(ksettle_gate_missing_rule(run->gate), "- apiGroups: [\"apps\"]\n"
                                                          "  resources: [\"deployments\"]\n"
                                                          "  resourceNames: [\"db\", \"web\"]\n"
                                                          "  verbs: [\"list\", \"watch\"]\n");
    await_end(gate_start(WEB, .until = KSETTLE_LIST("drained")), KSETTLE_OUTCOME_ERROR,
              "resources: [\\'pods\\']");
}

START_TEST(an_old_pod_that_holds_up_a_stateful_set_is_named)
{
    apply_stateful_set("db", 2, "crash");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("sts/db"), .follow = true);
    await_record(run, "CrashLoopBackOff");
    apply_stateful_set("db", 2, "db:2");
    await_record(run, "'reason':'OldPodNotReady'");
    cluster_request("DELETE", NULL, "/api/v1/~/pods/db-0");
    await_end(run, KSETTLE_OUTCOME_READY, "");
}

START_TEST(only_what_bears_on_the_targets_is_cached_and_a_newcomer_loses_nothing)
{
    apply_with_pod_spec(RUNS("web") ", nodeSelector: {pool: none}");
    apply_deployment("healthy", 2, "web");
    apply_deployment("api", 1, "held");
    apply_stateful_set("db", 1, "unready");
    settle("deploy/healthy");
    await_record(gate_start(WEB), "'podCount':2");
    await_record(gate_start(.targets = KSETTLE_LIST("sts/db")), "Unhealthy");
    kubectl("label deploy api healthy chosen=yes");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy"), .label_selector = "chosen",
                               .mode = KSETTLE_GATE_WATCH);
    await_record(run, "synced");
    await_record(run, "'causes'");
    kubectl("label deploy web chosen=yes");
    await_record(run, "'podCount':2");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_loop_test(tests, each_cause_is_reported_at_once_and_grouped, 0,
                        sizeof troubles / sizeof troubles[0]);
    tcase_add_test(tests, only_what_bears_on_the_targets_is_cached_and_a_newcomer_loses_nothing);
    tcase_add_test(tests, a_late_secret_heals);
    tcase_add_test(tests, crashing_old_pods_do_not_fail_their_cure);
    tcase_add_test(tests, refused_pods_are_reported);
    tcase_add_loop_test(tests, a_failure_shows_the_last_log_lines_if_they_come, 0, 3);
    tcase_add_test(tests, a_role_limited_by_names_is_enough);
    tcase_add_test(tests, an_old_pod_that_holds_up_a_stateful_set_is_named);
}
