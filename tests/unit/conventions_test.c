/* The verdict on custom resources that have no rule. Objects are at generation 2. */
#include "base/macros.h"
#include "object/object.h"
#include "rules/judge.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <ksettle/object.h>
#include <ksettle/rules.h>

#define BECAUSE(type, status, reason) IS_WITH(type, status, "reason: " #reason)
#define NOW(type, status) IS_WITH(type, status, "message: why, observedGeneration: 2")

/* A status, and how "STATE REASON: MESSAGE" starts. */
typedef const char *const row[2];

static const ksettle_object *custom(const char *kind, const char *spec, const char *status)
{
    return sketch(textf("example.com/v1 %s", kind),
                  textf("spec: {%s}, status: {%s}", spec, status));
}

static const char *judged(const ksettle_object *object)
{
    ksettle_verdict verdict;
    ksettle_judge(object, &verdict);
    return textf("%s %s: %s", ksettle_state_name(verdict.state), verdict.reason, verdict.message);
}

static void check_rows(const char *kind, const char *spec, const row *rows)
{
    for (; (*rows)[0]; rows++) {
        const char *said = judged(custom(kind, spec, (*rows)[0]));
        ck_assert_msg(!strncmp(said, (*rows)[1], strlen((*rows)[1])), "%s {%s}: \"%s\", not \"%s\"",
                      kind, (*rows)[0], said, (*rows)[1]);
    }
}

#define CHECK(kind, spec, ...) check_rows(kind, spec, (const row[]){__VA_ARGS__, {NULL, NULL}})

/* clang-format off */
START_TEST(a_phase_is_read_however_it_is_spelt)
{
    CHECK("CacheCluster", "",
          {"phase: Running", "ready Ready: status.phase is \"Running\""},
          {"state: READY", "ready"},
          {"status: up-to-date", "ready"},
          {"health: {status: Healthy}", "ready"},
          {"cacheState: Cluster in healthy state", "ready"},
          {"ready: true", "ready"},
          {"ready: 'False'", "progressing"},
          {"phase: in_progress, message: why", "progressing NotReady: status.phase is \"in_progress\": why"},
          {"phase: NotReady", "progressing"},
          {"phase: Waiting for pods to be ready", "progressing"},
          {"phase: Suspended", "paused"},
          {"phase: ConfigError", "degraded"},
          {"phase: Error", "degraded"},
          {"phase: Failed", "failed Failed"});
}
END_TEST

START_TEST(what_is_no_evidence_is_never_ready)
{
    CHECK("Widget", "",
          {"phase: Created", "unknown"},
          {"phase: Accepted", "unknown"},
          {"phase: DatabaseReady", "unknown"},
          {"phase: InstallReady", "unknown"},
          {CONDITIONS(IS(UpdateAvailable, True)), "unknown"},
          {"syncState: Running", "progressing"},
          {"phase: NoErrors", "unknown"},
          {"phase: ProvisioningSucceeded", "unknown"},
          {CONDITIONS(BECAUSE(Synced, True, ReconcileSuccess)), "unknown"},
          {"phase: Already", "unknown"},
          {"phase: 1", "unknown"},
          {"phase: Readyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyyy", "unknown"},
          {"phase: ready is is is is is is is is is is is is not", "unknown"},
          {"phase: Zapping, health: green", "unknown"},
          {"lastState: Ready", "unknown"},
          {"desiredState: Running", "unknown"},
          {"backupState: Completed", "unknown"},
          {"backup: {state: Completed}", "unknown"},
          {"observedGeneration: 2", "unknown"},
          {"replicas: 0, readyReplicas: 0", "unknown"},
          {CONDITIONS(IS(DatabaseReady, True) IS(Initialized, True) IS(Running, True)), "unknown"});
}
END_TEST

START_TEST(the_worse_of_phase_conditions_and_counts_wins)
{
    CHECK("Widget", "",
          {"phase: Upgrading, " CONDITIONS(IS(Ready, True)), "progressing"},
          {"phase: Failed, " CONDITIONS(IS(Ready, True)), "failed"},
          {"phase: Failed, " CONDITIONS(IS(Reconciling, True)), "degraded"},
          {"phase: Failed, " CONDITIONS(WAS(Ready, False)), "progressing OldCondition"},
          {"phase: Ready, " CONDITIONS(IS(Ready, False)), "progressing"},
          {"phase: Ready, " CONDITIONS(WAS(Zapped, True)), "progressing OldCondition"},
          {"phase: Ready, health: red", "degraded"},
          {"phase: Ready, " CONDITIONS(IS(PodsHealthy, False)), "progressing"},
          {"phase: Ready, " CONDITIONS(IS(BackupFailed, True)), "degraded"},
          {"phase: Ready, " CONDITIONS(IS(BackupFailed, False) IS(Active, False)), "ready"},
          {"phase: Ready, " CONDITIONS(IS(Progressing, True)), "progressing"},
          {"phase: Ready, storage: {state: Resizing}", "progressing"},
          {"phase: Ready, errorMessage: why", "degraded Degraded: status.errorMessage is \"why\""},
          {"phase: Ready, errorMessage: '', lastBackupStatus: Failed", "ready"},
          {"phase: Ready, replicas: 3, readyReplicas: 2", "progressing Unavailable"},
          {"phase: Ready, expectedNodes: 3, availableNodes: 2", "progressing"},
          {"phase: Ready, unavailableReplicas: 1", "progressing"},
          {"phase: Ready, currentRevision: a, updateRevision: b", "progressing"},
          {"phase: Ready, lastOperation: {state: Processing}", "progressing"},
          {"phase: Ready, lastReconciledGeneration: 1", "progressing"},
          {CONDITIONS(IS(Ready, True) IS(Healthy, False)), "progressing"},
          {CONDITIONS(IS(Ready, True) IS(InvalidSpec, True)), "degraded"},
          {CONDITIONS(IS(Ready, True) IS(Paused, True)), "paused"});
}
END_TEST

START_TEST(a_summary_condition_outweighs_doubts_about_parts)
{
    CHECK("Widget", "",
          {"updateAvailable: false, health: Unknown, " CONDITIONS(IS(Ready, True)), "ready Ready"},
          {"phase: Zapping, " CONDITIONS(IS(Ready, True)), "ready Ready"},
          {"backupStatus: Failed, " CONDITIONS(IS(Ready, True) IS(BackupFailed, True)), "ready Ready"});
}
END_TEST

START_TEST(a_summary_condition_is_not_believed_against_the_rest)
{
    CHECK("Widget", "",
          {CONDITIONS(BECAUSE(Ready, True, Progressing)), "progressing Updating"},
          {CONDITIONS(BECAUSE(Ready, True, UpdateFailed)), "degraded"},
          {CONDITIONS(BECAUSE(Available, True, Reconciling)), "ready"},
          {CONDITIONS(IS(Healthy, True) IS(Installed, False)), "progressing NotReady: Installed"},
          {CONDITIONS(IS(Ready, True) BECAUSE(Accepted, False, InvalidConfig)), "degraded"},
          {CONDITIONS(IS(Ready, True) WAS(Valid, False) IS(Active, False) IS(DNSValid, False)), "ready"},
          {CONDITIONS(IS(Ready, True) IS(Draining, True)), "progressing"},
          {CONDITIONS(IS(Ready, True) IS(ScalingUp, True)), "progressing"},
          {CONDITIONS(IS(Ready, True) IS(ScalingActive, True) IS(Creating, True)), "ready"},
          {CONDITIONS(IS(Ready, True) IS(Hibernated, True)), "paused"},
          {"ready: false, " CONDITIONS(IS(Ready, True)), "progressing"},
          {"health: {status: Degraded}, message: why, " CONDITIONS(IS(Ready, True)),
           "degraded Degraded: status.health.status is \"Degraded\": why"},
          {"phase: ProvisioningSucceeded, " CONDITIONS(IS(Ready, True)), "ready"},
          {"phase: PartiallySucceeded, " CONDITIONS(IS(Ready, True)), "progressing"});
    CHECK("Widget", "replicas: 3",
          {"replicas: 3, updatedReplicas: 1, " CONDITIONS(IS(Ready, True)), "progressing Updating"},
          {"updatedReplicas: 3, readyReplicas: 2, " CONDITIONS(IS(Ready, True)), "ready"});
    CHECK("TrainingJob", "replicas: 3",
          {"updatedReplicas: 0, " CONDITIONS(IS(Succeeded, True) IS(Stopped, True)), "ready"});
}
END_TEST

START_TEST(a_part_in_doubt_holds_a_phase)
{
    CHECK("Widget", "",
          {"phase: Running, members: [1, {state: Ready}, {state: Failed}]", "degraded"},
          {"phase: Running, components: [{ready: false}]", "progressing"},
          {"phase: Running, nodes: [{state: Ready, ready: true}], history: [{state: Failed}]", "ready"},
          {"nodes: [{state: Ready, ready: true}]", "unknown"},
          {"phase: Running, pod: {" CONDITIONS(IS(ContainersReady, False)) "}",
           "progressing NotReady: ContainersReady is False in status.pod.conditions"},
          {"phase: Running, listeners: [{" CONDITIONS(IS(Accepted, False)) "}]", "progressing"},
          {"phase: Running, pod: {" CONDITIONS(IS(Ready, True) IS(UpdateAvailable, False) "{}, 1") "}", "ready"},
          {"phase: Running, errors: [why]", "degraded"},
          {"phase: Running, errors: []", "ready"});
    CHECK("DiskBackup", "",
          {"phase: Completed, pods: [{phase: Failed}], pod: {" CONDITIONS(IS(Ready, False)) "}", "ready"});
}
END_TEST

START_TEST(lesser_conditions_and_counts_are_evidence)
{
    CHECK("Widget", "",
          {CONDITIONS(IS(Synced, True)), "ready Ready: Synced is True"},
          {CONDITIONS("{type: example.com/widget-ready, status: 'True'}"), "ready"},
          {CONDITIONS(WAS(Valid, True)), "progressing OldCondition"},
          {CONDITIONS(BECAUSE(Valid, False, ErrorPresent)), "degraded"},
          {CONDITIONS(IS(Deployed, True) IS(Configured, False)), "progressing"},
          {"ancestors: [{" CONDITIONS(NOW(Accepted, True)) "}]", "ready"},
          {"ancestors: [{" CONDITIONS(NOW(Accepted, True)) "}, {}]", "progressing"},
          {"ancestors: [{" CONDITIONS(WAS(Accepted, True)) "}]", "progressing"},
          {"ancestors: [{" CONDITIONS(NOW(Accepted, False)) "}]", "degraded"},
          {"ancestors: []", "unknown"});
    CHECK("Widget", "replicas: 3",
          {"phase: Deployed, " CONDITIONS(IS(Reconciled, True)), "unknown"},
          {"replicas: 3, readyReplicas: 3", "ready Available: 3 of 3"},
          {"replicas: 4, readyReplicas: 3", "progressing"},
          {"replicas: 3, readyReplicas: 3, updatedReplicas: 1", "progressing Updating"},
          {"phase: Running, replicas: 3, updatedReplicas: 3", "unknown"},
          {"replicas: 3", "unknown"});
}
END_TEST

START_TEST(what_runs_once_is_ready_at_its_end_and_fails_at_once)
{
    CHECK("DiskBackup", "",
          {"phase: Running", "progressing"},
          {"phase: Deployed", "unknown"},
          {"phase: Completed", "ready"},
          {"phase: PartiallyFailed", "failed"},
          {"phase: Error", "failed"},
          {"phase: RetryingAfterError", "degraded"},
          {CONDITIONS(IS(Failed, True)), "failed"},
          {CONDITIONS(IS(Running, False) IS(Completed, True)), "ready"});
    CHECK("ScheduledBackup", "", {"phase: Active", "ready"});
    CHECK("Widget", "",
          {"phase: Running, startTime: '2026-01-01T00:00:00Z'", "progressing"},
          {CONDITIONS(IS(Succeeded, Unknown)), "progressing"},
          {CONDITIONS(BECAUSE(Succeeded, False, Timeout)), "failed Failed"},
          {CONDITIONS(BECAUSE(Succeeded, False, CreateInProgress)), "progressing"},
          {CONDITIONS(BECAUSE(Complete, True, JobFailed)), "failed"});
}
END_TEST

START_TEST(available_holds_through_an_upgrade)
{
    CHECK("Widget", "",
          {CONDITIONS(IS(Available, True) IS(Progressing, True)), "progressing Updating"},
          {CONDITIONS(IS(Available, True) BECAUSE(Progressing, True, AsExpected)), "progressing"},
          {CONDITIONS(IS(Available, True) BECAUSE(Progressing, True, PodsNotReady)), "progressing"},
          {CONDITIONS(IS(Available, True) BECAUSE(Progressing, True, RolloutComplete)), "ready"},
          {CONDITIONS(IS(Available, True) BECAUSE(Progressing, False, RolloutAborted)), "degraded"},
          {CONDITIONS(IS(Ready, True) BECAUSE(Progressing, True, Upgrading)), "progressing"},
          {CONDITIONS(IS(Ready, True) BECAUSE(Progressing, True, Succeeded)), "ready"},
          {CONDITIONS(IS(Ready, True) IS(UpgradeInProgress, True)), "progressing"},
          {CONDITIONS(IS(Ready, True) IS(NodesUpdating, True)), "progressing"},
          {CONDITIONS(IS(Ready, True) IS(NotUpdating, True) IS(Upgradeable, True)), "ready"});
}
END_TEST

START_TEST(a_current_condition_shows_trouble_in_a_status_that_is_behind)
{
#define BEHIND(conditions) "observedGeneration: 1, phase: Failed, " CONDITIONS(conditions)
    CHECK("Widget", "",
          {BEHIND(NOW(Stalled, True)), "failed Stalled"},
          {BEHIND(NOW(Degraded, True)), "degraded"},
          {BEHIND(NOW(Reconciling, True) NOW(Ready, False)),
           "progressing NotObserved: its controller has not observed generation 2 yet; Ready is False: why"},
          {BEHIND(NOW(Paused, True)), "paused"},
          {BEHIND(IS(Stalled, True)), "progressing NotObserved"},
          {BEHIND(WAS(Stalled, True)), "progressing NotObserved"},
          {BEHIND(NOW(Ready, True)), "progressing NotObserved"});
}
END_TEST
/* clang-format on */

START_TEST(unknown_tells_what_there_is_and_a_test_that_holds)
{
    static const char *const rows[][2] = {
        {"phase: All set, token: hush", "it has phase=All set, token;"},
        {"token: hush, " CONDITIONS(IS(Zapped, True)),
         "it has token, and the conditions Zapped=True"},
        {"zapped: true", "it has zapped=true;"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++) {
        const ksettle_object *object = custom("Widget", "", rows[i][0]);
        const char *said = judged(object);
        assert_contains(said, rows[i][1]);
        assert_lacks(said, "hush");

        assert_contains(said, "--for='");
        const char *test = strstr(said, "--for='") + strlen("--for='");
        ksettle__expression *expression;
        ck_assert_int_eq(ksettle__expression_parse(textf("%.*s", (int)strcspn(test, "'"), test),
                                                   &expression, NULL),
                         0);
        ksettle_verdict verdict;
        ksettle__expression_judge(expression, object, &verdict);
        ck_assert_int_eq(verdict.state, KSETTLE_STATE_READY);
        ksettle__expression_free(expression);
    }
    assert_contains(judged(custom("Widget", "", "phase: \"it's `odd`\"")), "'status.FIELD==VALUE'");
    assert_contains(judged(custom("Widget", "", "")), "--for=create");
}
END_TEST

START_TEST(an_empty_status_is_told_from_one_that_says_nothing)
{
    ck_assert(ksettle__object_status_is_empty(sketch("example.com/v1 Widget", "")));
    ck_assert(ksettle__object_status_is_empty(custom("Widget", "", "")));
    ck_assert(!ksettle__object_status_is_empty(custom("Widget", "", "a: 1")));
    ck_assert(!ksettle__object_status_is_empty(sketch("v1 ConfigMap", "")));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_phase_is_read_however_it_is_spelt);
    tcase_add_test(tests, what_is_no_evidence_is_never_ready);
    tcase_add_test(tests, the_worse_of_phase_conditions_and_counts_wins);
    tcase_add_test(tests, a_summary_condition_outweighs_doubts_about_parts);
    tcase_add_test(tests, a_summary_condition_is_not_believed_against_the_rest);
    tcase_add_test(tests, a_part_in_doubt_holds_a_phase);
    tcase_add_test(tests, lesser_conditions_and_counts_are_evidence);
    tcase_add_test(tests, what_runs_once_is_ready_at_its_end_and_fails_at_once);
    tcase_add_test(tests, available_holds_through_an_upgrade);
    tcase_add_test(tests, a_current_condition_shows_trouble_in_a_status_that_is_behind);
    tcase_add_test(tests, unknown_tells_what_there_is_and_a_test_that_holds);
    tcase_add_test(tests, an_empty_status_is_told_from_one_that_says_nothing);
}
