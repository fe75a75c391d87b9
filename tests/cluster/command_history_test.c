/* What has ended and been replaced does not fail a live release, and nothing passes by it. */
#include "support/cluster.h"
#include "support/gitops.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *first_pod(const char *app)
{
    const char *name;
    wait_until(*(name = kubectl("get pods -l app=%s -o name | head -n 1", app)));
    return name + strlen("pod/");
}

static void end_pod(const char *name, const char *phase, const char *reason)
{
    cluster_request("PATCH",
                    textf("{\"status\":{\"phase\":\"%s\",\"reason\":\"%s\"}}", phase, reason),
                    "/api/v1/~/pods/%s/status", name);
}

static void assert_selection_passes(const char *app)
{
    assert_exit(command_start("wait pods -l app=%s --timeout 1m", app), 0);
    assert_exit(command_start("wait all -l app=%s --timeout 1m", app), 0);
    assert_exit(command_start("status all -l app=%s", app), 0);
}

START_TEST(an_evicted_pod_that_was_replaced_passes)
{
    apply_deployment("web", 1, "app:1");
    assert_exit(command_start("wait deploy/web"), 0);
    const char *evicted = first_pod("web");
    end_pod(evicted, "Failed", "Evicted");
    wait_until(count_occurrences(kubectl("get pods -o name"), "pod/") == 2);
    assert_selection_passes("web");
    assert_exit(command_start("wait pod/%s", evicted), 1);
}
END_TEST

START_TEST(an_evicted_pod_does_not_pass_for_its_replacement)
{
    apply_deployment("web", 1, "manual:1");
    end_pod(first_pod("web"), "Failed", "Evicted");
    ck_assert_int_ne(process_wait(command_start("status pods -l app=web")), 0);
    assert_exit(command_start("wait pods -l app=web --timeout 2s"), 3);
}
END_TEST

#define JOB_SPEC(limit, image)                                                                     \
    "{backoffLimit: " limit ", template: {metadata: {labels: {app: task}},"                        \
    " spec: {restartPolicy: Never, containers: [{name: main, image: " image "}]}}}"

START_TEST(the_failed_pod_of_a_job_that_completed_passes)
{
    cluster_request("POST",
                    "metadata: {name: task, labels: {app: task}}\nspec: " JOB_SPEC("3", "manual"),
                    "/apis/batch/v1/~/jobs");
    const char *failed = first_pod("task");
    end_pod(failed, "Failed", "");
    process *gate = command_start("wait all -l app=task");
    process_expect(gate, failed);
    wait_until(count_occurrences(cluster_request("GET", NULL, "/api/v1/~/pods"), "\"phase\"") > 1);
    end_pod(kubectl("get pods -o name | grep -v %s", failed) + strlen("pod/"), "Succeeded", "");
    assert_exit(gate, 0);
    assert_selection_passes("task");
    assert_exit(command_start("wait pod/%s", failed), 1);
}
END_TEST

START_TEST(the_pod_of_a_job_that_failed_still_fails)
{
    apply_job("task", "crash");
    assert_exit(command_start("wait job/task"), 1);
    assert_exit(command_start("wait pods -l app=task --timeout 1m"), 1);
    assert_exit(command_start("wait all -l app=task"), 1);
}
END_TEST

static void run_cron_job(const char *name, const char *image, int code)
{
    const char *uid = kubectl("get cronjob task -o 'jsonpath={.metadata.uid}'");
    cluster_request("POST",
                    textf("metadata: {name: %s, labels: {app: task}, ownerReferences: [{apiVersion:"
                          " batch/v1, kind: CronJob, name: task, uid: %s, controller: true}]}\n"
                          "spec: " JOB_SPEC("0", "%s"),
                          name, uid, image),
                    "/apis/batch/v1/~/jobs");
    assert_exit(command_start("wait job/%s", name), code);
}

START_TEST(an_old_failed_run_of_a_cron_job_passes)
{
    cluster_request("POST",
                    "metadata: {name: task, labels: {app: task}}\nspec: {schedule: '0 0 29 2 *',"
                    " jobTemplate: {spec: " JOB_SPEC("0", "app") "}}",
                    "/apis/batch/v1/~/cronjobs");
    run_cron_job("task-1", "crash", 1);
    run_cron_job("task-2", "app", 0);
    assert_selection_passes("task");
    assert_exit(command_start("wait job/task-1"), 1);
}
END_TEST

START_TEST(no_replicas_do_not_meet_min_available)
{
    apply_deployment("web", 0, "app:1");
    assert_exit(command_start("wait deploy/web"), 0);
    assert_exit(command_start("status deploy/web --min-available 1"), 3);
}
END_TEST

#define CANARY "strategy: {canary: {steps: [{pause: {duration: 5s}}, {pause: {}}]}}"
#define PAUSED_AT(step)                                                                            \
    "observedGeneration: '1', phase: Paused, pauseConditions: [{reason: CanaryPauseStep}],"        \
    " currentStepIndex: " step

START_TEST(a_timed_pause_of_a_rollout_does_not_pass)
{
    gitops_apply(&argo_rollout, "web", CANARY);
    gitops_set_status(&argo_rollout, "web", PAUSED_AT("0"));
    assert_exit(command_start("status rollouts.argoproj.io/web --on-paused=pass"), 3);
    gitops_set_status(&argo_rollout, "web", PAUSED_AT("1"));
    assert_exit(command_start("status rollouts.argoproj.io/web --on-paused=pass"), 0);
}
END_TEST

#define FILLED(tag)                                                                                \
    "template: {metadata: {creationTimestamp: null}, spec: {containers: [{name: main,"             \
    " image: 'web:" tag "', resources: {}, ports: [{containerPort: 80, protocol: TCP}]}]}}"

START_TEST(defaults_in_the_template_of_a_rollout_are_no_other_release)
{
    gitops_apply(&argo_rollout, "web",
                 "template: {spec: {containers: [{name: main, image: 'web:1',"
                 " ports: [{containerPort: 80}]}]}}");
    process *gate = command_start("wait rollouts.argoproj.io/web");
    process_expect(gate, "rollout/web");
    gitops_apply(&argo_rollout, "web", FILLED("1"));
    gitops_set_status(&argo_rollout, "web", "observedGeneration: '2', phase: Healthy");
    assert_exit(gate, 0);

    gitops_set_status(&argo_rollout, "web", "observedGeneration: '2', phase: Progressing");
    gate = command_start("wait rollouts.argoproj.io/web");
    process_expect(gate, "rollout/web");
    gitops_apply(&argo_rollout, "web", FILLED("2"));
    assert_exit(gate, 5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_evicted_pod_that_was_replaced_passes);
    tcase_add_test(tests, an_evicted_pod_does_not_pass_for_its_replacement);
    tcase_add_test(tests, the_failed_pod_of_a_job_that_completed_passes);
    tcase_add_test(tests, the_pod_of_a_job_that_failed_still_fails);
    tcase_add_test(tests, an_old_failed_run_of_a_cron_job_passes);
    tcase_add_test(tests, no_replicas_do_not_meet_min_available);
    tcase_add_test(tests, a_timed_pause_of_a_rollout_does_not_pass);
    tcase_add_test(tests, defaults_in_the_template_of_a_rollout_are_no_other_release);
}
