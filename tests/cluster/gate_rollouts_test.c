/* Real rollouts, and the wrong answers that other gates give about them. */
#include "support/gate_run.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("deploy/web")
#define WEB_PATH "/apis/apps/v1/~/deployments/web"

static void apply_kind(int kind, const char *image)
{
    if (kind == 0)
        apply_deployment("web", 3, image);
    else if (kind == 1)
        apply_stateful_set("web", 3, image);
    else
        apply_daemon_set("web", image);
}

/* Asks the server itself, and not the workload's status. */
static size_t count_ready_pods(const char *image)
{
    json_t *list = json_loads(cluster_request("GET", NULL, "/api/v1/~/pods"), 0, NULL);
    size_t count = 0;
    size_t index;
    json_t *pod;
    json_array_foreach (json_object_get(list, "items"), index, pod) {
        const char *running = "";
        int ready = 0;
        json_unpack(pod, "{s:{s:[{s:s,s:b}]}}", "status", "containerStatuses", "image", &running,
                    "ready", &ready);
        count += ready && strcmp(running, image) == 0;
    }
    json_decref(list);
    return count;
}

static bool release_until_done(const gate_run *run)
{
    if (!run->done) {
        release_pods("web");
        run_for(100); /* how often new pods are looked for */
    }
    return run->done;
}

START_TEST(a_rolling_update_never_passes_early)
{
    const char *target = (const char *[]){"deploy/web", "sts/web", "ds/web"}[_i];
    apply_kind(_i, "web:1");
    settle(target);
    apply_kind(_i, "held:2");
    gate_run *run = gate_start(.targets = KSETTLE_LIST(target));
    await_record(run, "'updated':1");
    if (_i == 2)
        await_record(run, "'LaggingNodes','message':'not yet updated and ready on node-");
    run_until(release_until_done(run));
    await_end(run, KSETTLE_OUTCOME_READY, "'generation':2");
    ck_assert_uint_eq(count_ready_pods("held:2"), 3);
    ck_assert_uint_eq(gate_said(run, "'state':'degraded'"), 0);
    await_end(gate_start(.targets = KSETTLE_LIST(target), .until = KSETTLE_LIST("drained")),
              KSETTLE_OUTCOME_READY, "");
}

START_TEST(a_healthy_old_release_is_not_the_named_one)
{
    apply_deployment("web", 1, "example.com/shop/web:1");
    settle("deploy/web");
    gate_run *by_image = gate_start(WEB, .images = KSETTLE_LIST("web:2"));
    gate_run *by_revision = gate_start(WEB, .revision = "2");
    gate_run *of_all = gate_start(.targets = KSETTLE_LIST("all"), .images = KSETTLE_LIST("web:2"));
    await_record(of_all, "synced");
    await_record(by_image, "AwaitingRelease");
    await_record(by_revision, "waiting for revision 2; it has 1");
    apply_deployment("web", 1, "example.com/shop/web:2");
    await_end(by_image, KSETTLE_OUTCOME_READY, "'generation':2");
    await_end(of_all, KSETTLE_OUTCOME_READY, ""); /* though the old ReplicaSet stays */
    await_end(by_revision, KSETTLE_OUTCOME_READY, "'generation':2");
    await_end(gate_start(WEB, .revision = "1"), KSETTLE_OUTCOME_SUPERSEDED, "it has 2");
}

START_TEST(a_rollback_supersedes_and_scaling_does_not)
{
    apply_deployment("web", 1, "web:1");
    settle("deploy/web");
    apply_deployment("web", 1, "held:2");
    gate_run *pinned = gate_start(WEB);
    gate_run *following = gate_start(WEB, .follow = true);
    await_record(pinned, "synced");
    apply_deployment("web", 2, "held:2");
    await_record(pinned, "'desired':2");
    apply_deployment("web", 2, "web:1");
    await_end(pinned, KSETTLE_OUTCOME_SUPERSEDED, "rollback");
    await_end(following, KSETTLE_OUTCOME_READY, "'generation':4");
}

/* The pods below the partition are of the revision that it goes back to, and count as updated. */
START_TEST(a_canary_that_is_rolled_back_is_waited_for)
{
    apply_stateful_set("web", 2, "web:1");
    settle("sts/web");
    kubectl(
        "patch sts web -p '{\"spec\":{\"updateStrategy\":{\"rollingUpdate\":{\"partition\":1}}}}'");
    apply_stateful_set("web", 2, "lingering");
    await_end(gate_start(.targets = KSETTLE_LIST("sts/web")), KSETTLE_OUTCOME_READY,
              "PartitionUpdated");
    apply_stateful_set("web", 2, "web:1");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("sts/web"));
    await_record(run, "1 of 2 replicas updated");
    release_pods("web");
    await_end(run, KSETTLE_OUTCOME_READY, "");
    ck_assert_uint_eq(count_ready_pods("web:1"), 2);
}

START_TEST(a_deletion_ends_one_wait_and_meets_another)
{
    apply_deployment("web", 1, "held");
    gate_run *for_ready = gate_start(WEB);
    gate_run *for_deletion = gate_start(WEB, .until = KSETTLE_LIST("delete"));
    await_record(for_ready, "synced");
    await_record(for_deletion, "synced");
    cluster_request("DELETE", NULL, WEB_PATH);
    await_end(for_ready, KSETTLE_OUTCOME_DELETED, "'state':'missing'");
    await_end(for_deletion, KSETTLE_OUTCOME_READY, "is gone");
}

START_TEST(draining_outlasts_an_old_pod_and_its_replica_set)
{
    apply_deployment("web", 1, "lingering:1");
    cluster_request("PATCH", "{\"spec\":{\"revisionHistoryLimit\":0}}", WEB_PATH);
    settle("deploy/web");
    apply_deployment("web", 1, "web:2");
    settle("deploy/web");
    gate_run *run = gate_start(WEB, .until = KSETTLE_LIST("drained"));
    await_record(run, "1 old or terminating pod is left: web-");
    await_end(gate_start(WEB, .until = KSETTLE_LIST("drained"), .mode = KSETTLE_GATE_ONCE),
              KSETTLE_OUTCOME_PENDING, "Draining");
    release_pods("web");
    await_end(run, KSETTLE_OUTCOME_READY, "");
    ck_assert_uint_eq(count_ready_pods("lingering:1"), 0);
}

START_TEST(ready_for_a_moment_is_not_stable)
{
    apply_deployment("web", 1, "fragile");
    gate_run *run = gate_start(WEB, .stable_for_ms = 60000, .fail_after_ms = 1);
    await_record(run, "'state':'ready'");
    release_pods("web");
    await_end(run, KSETTLE_OUTCOME_FAILED, "CrashLoopBackOff");
}

START_TEST(a_progress_deadline_is_told_from_the_waits_own)
{
    apply_deployment("web", 1, "web:1");
    settle("deploy/web");
    cluster_request("PATCH", "{\"spec\":{\"progressDeadlineSeconds\":1}}", WEB_PATH);
    apply_deployment("web", 1, "held:2");
    gate_run *patient = gate_start(WEB, .ignore_progress_deadline = true, .follow = true);
    await_end(gate_start(WEB), KSETTLE_OUTCOME_FAILED, "progressDeadlineSeconds");
    await_record(patient, "ProgressDeadlineIgnored");

    /* A redeploy that changes nothing is failed long before doubt would run out. */
    await_end(gate_start(WEB, .timeout_ms = 25000), KSETTLE_OUTCOME_FAILED, "has timed out");

    cluster_request("PATCH", "{\"spec\":{\"progressDeadlineSeconds\":600}}", WEB_PATH);
    apply_deployment("web", 1, "web:1");
    await_end(gate_start(WEB), KSETTLE_OUTCOME_READY, "");
    await_end(patient, KSETTLE_OUTCOME_READY, "");
}

START_TEST(a_job_ends_the_wait_either_way)
{
    gate_run *good = gate_start(.targets = KSETTLE_LIST("job/good", "job/last"));
    await_record(good, "'good','state':'missing'");
    apply_job("good", "held");
    run_until((release_pods("good"), gate_said(good, "'reason':'Complete'")));
    cluster_request("PATCH", "{\"spec\":{\"ttlSecondsAfterFinished\":0}}",
                    "/apis/batch/v1/~/jobs/good");
    await_record(good, "'event':'deleted'");
    apply_job("last", "done");
    await_end(good, KSETTLE_OUTCOME_READY, "completed before it was removed");

    apply_job("bad", "crash");
    await_end(gate_start(.targets = KSETTLE_LIST("job/bad")), KSETTLE_OUTCOME_FAILED,
              "'exitCode':3");
}

START_TEST(a_minimum_passes_a_fleet_that_never_finishes)
{
    apply_daemon_set("web", "held");
    gate_run *run = gate_start(.targets = KSETTLE_LIST("ds/web"), .min_available = "60%");
    await_record(run, "'updated':3");
    run_until(!strstr(cluster_request("GET", NULL, "/api/v1/~/pods"), "\"Pending\""));
    kubectl("annotate pods --field-selector spec.nodeName=node-1 simulator/released=true");
    await_record(run, "'available':1");
    kubectl("annotate pods --field-selector spec.nodeName=node-2 simulator/released=true");
    await_end(run, KSETTLE_OUTCOME_READY, "EnoughAvailable");
    await_end(gate_start(.targets = KSETTLE_LIST("ds/web"), .mode = KSETTLE_GATE_ONCE),
              KSETTLE_OUTCOME_PENDING, "ready on node-3'");

    /* A gate that goes on names them only once the rollout has come to a halt. */
    const uint64_t start_ms = now_ms();
    run = gate_start(.targets = KSETTLE_LIST("ds/web"));
    await_record(run, "ready on node-3'");
    ck_assert_uint_ge(now_ms() - start_ms, 2900);
}

START_TEST(an_autoscaler_is_waited_for_until_it_has_scaled)
{
    apply_deployment("web", 1, "web");
    cluster_request(
        "APPLY",
        "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},"
        " spec: {minReplicas: 2, maxReplicas: 4,"
        " scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}",
        "/apis/autoscaling/v2/~/horizontalpodautoscalers/web");
    await_end(gate_start(.targets = KSETTLE_LIST("hpa/web"), .until = KSETTLE_LIST("updated")),
              KSETTLE_OUTCOME_READY, "'desired':2,'current':2");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_loop_test(tests, a_rolling_update_never_passes_early, 0, 3);
    tcase_add_test(tests, a_healthy_old_release_is_not_the_named_one);
    tcase_add_test(tests, a_rollback_supersedes_and_scaling_does_not);
    tcase_add_test(tests, a_canary_that_is_rolled_back_is_waited_for);
    tcase_add_test(tests, a_deletion_ends_one_wait_and_meets_another);
    tcase_add_test(tests, draining_outlasts_an_old_pod_and_its_replica_set);
    tcase_add_test(tests, ready_for_a_moment_is_not_stable);
    tcase_add_test(tests, a_progress_deadline_is_told_from_the_waits_own);
    tcase_add_test(tests, a_job_ends_the_wait_either_way);
    tcase_add_test(tests, a_minimum_passes_a_fleet_that_never_finishes);
    tcase_add_test(tests, an_autoscaler_is_waited_for_until_it_has_scaled);
}
