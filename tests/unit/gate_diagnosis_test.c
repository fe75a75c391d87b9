/* Causes and leftovers, from pods in states that a simulated node does not hold still in. */
#include "base/macros.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define OBJECTS(...) ((const ksettle_object *const[]){__VA_ARGS__, NULL})
#define DOOMED "'deletionTimestamp':'2026-01-01T00:00:00Z',"
#define REVISION_2 "'annotations':{'deployment.kubernetes.io/revision':'2'},"
#define HEALTHY "'conditions':[{'type':'Ready','status':'True'}]"
#define MAIN(members) "'containerStatuses':[{'name':'main','image':'web:2'," members "}]"
#define WAITING(reason, message)                                                                   \
    "'state':{'waiting':{'reason':'" reason "','message':'" message "'}}"
#define CRASHED "'restartCount':2,'lastState':{'terminated':{'exitCode':3}},"
#define LOOPING MAIN(CRASHED WAITING("CrashLoopBackOff", ""))

static const ksettle_object *the_event;

/* A pod of "web", which a Deployment controls through a ReplicaSet of that hash. */
static const ksettle_object *pod_with(const char *name, const char *hash, const char *metadata,
                                      const char *members)
{
    const char *kind = ksettle_item_kind(engine_item("web"));
    const char *owner = strcmp(kind, "Deployment") == 0
                            ? textf("'kind':'ReplicaSet','name':'web-%s','uid':'%s'", hash, hash)
                            : textf("'kind':'%s','name':'web','uid':'u1'", kind);
    return test_object(textf("{'apiVersion':'v1','kind':'Pod','metadata':{%s'name':'%s',"
                             "'namespace':'shop','uid':'p','labels':{'pod-template-hash':'%s'},"
                             "'ownerReferences':[{%s,'controller':true}]},%s}",
                             metadata, name, hash, owner, members));
}

static const ksettle_object *pod(const char *name, const char *hash, const char *metadata,
                                 const char *status)
{
    return pod_with(name, hash, metadata,
                    textf("'spec':{'containers':[{'name':'main'}]},'status':{%s}", status));
}

/* Of the pod "a", whose UID is "p", or of "web". */
static void warn(const char *uid, const char *members)
{
    the_event = test_object(textf("{'apiVersion':'v1','kind':'Event','type':'Warning',"
                                  "'metadata':{'name':'e','namespace':'shop'},"
                                  "'involvedObject':{'uid':'%s','name':'%s'},%s}",
                                  uid, *uid == 'p' ? "a" : "web", members));
}

static const char *replica_set(const char *hash, const char *metadata)
{
    return textf("{'apiVersion':'apps/v1','kind':'ReplicaSet','metadata':{%s'name':'web-%s',"
                 "'namespace':'shop','uid':'%s','labels':{'pod-template-hash':'%s'},"
                 "'ownerReferences':[{'kind':'Deployment','name':'web','uid':'u1',"
                 "'controller':true}]}}",
                 metadata, hash, hash, hash);
}

/* Makes these the only pods, and lets the rollout stand still until its stages are named. */
static void diagnose(const ksettle_object *const *pods)
{
    static const ksettle_object *before[8];
    for (size_t i = 0; before[i]; i++) {
        scripted_delete(engine_cluster(), before[i]);
        before[i] = NULL;
    }
    for (size_t i = 0; pods[i]; i++)
        scripted_put(engine_cluster(), before[i] = pods[i]);
    engine_wait(100);
    if (the_event)
        scripted_put(engine_cluster(), the_event);
    engine_wait(3100);
}

static void add_replica_sets(void)
{
    engine_see(replica_set("new", REVISION_2));
    engine_see(replica_set("old", ""));
}

static void begin_rollout(void)
{
    engine_open(.targets = KSETTLE_LIST("Deployment/web"));
    engine_clear_trace();
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .stale = 2));
}

static const struct {
    const char *status;
    const char *event; /* its members */
    const char *reason;
    const char *words;
    bool harmful;
} troubles[] = {
    {LOOPING, NULL, "CrashLoopBackOff", "exit code 3", true},
    {MAIN(CRASHED "'state':{'running':{}}"), NULL, "Crashed", "exit code 3", false},
    {MAIN(WAITING("CreateContainerConfigError", "no secret")), NULL, "CreateContainerConfigError",
     "no secret", true},
    {"'conditions':[{'type':'Ready','status':'False'},{'type':'ContainersReady','status':'True'}]",
     NULL, "NodeUnreachable", "is unreachable", false},
    {MAIN(WAITING("ImagePullBackOff", "Back-off")),
     "'reason':'Failed','message':'Failed to pull image web:2: denied'", "ImagePullBackOff",
     "denied", true},
    {MAIN(WAITING("ContainerCreating", "")),
     "'reason':'FailedMount','message':'secret \\'key\\' not found'", "FailedMount", "key", true},
    {MAIN(WAITING("ContainerCreating", "")), "'reason':'FailedAttachVolume','message':'in use'",
     "FailedAttachVolume", "in use", false},
    {"'phase':'Failed','reason':'Evicted'," LOOPING, NULL, NULL, NULL, false},
};

START_TEST(only_trouble_that_will_not_pass_by_itself_degrades)
{
    begin_rollout();
    if (troubles[_i].event)
        warn("p", troubles[_i].event);
    diagnose(OBJECTS(pod("a", "new", "", troubles[_i].status)));
    const ksettle_cause *cause = ksettle_item_cause_at(engine_item("web"), 0);
    ck_assert_pstr_eq(cause ? cause->reason : NULL, troubles[_i].reason);
    if (cause)
        assert_contains(cause->message, troubles[_i].words);
    ck_assert_int_eq(engine_verdict("web")->state,
                     troubles[_i].harmful ? KSETTLE_STATE_DEGRADED : KSETTLE_STATE_PROGRESSING);
}

START_TEST(live_pods_of_the_target_revision_are_grouped)
{
    begin_rollout();
    const ksettle_object *const *pods =
        OBJECTS(pod("a", "new", "", "'conditions':[{'type':'PodScheduled','status':'False'}]"),
                pod("b", "old", "", LOOPING), pod("c", "new", "", "'phase':'Failed'," LOOPING),
                pod("d", "new", "", LOOPING), pod("e", "new", "", LOOPING));
    diagnose(pods);
    diagnose(pods);
    const ksettle_item *item = engine_item("web");
    const ksettle_cause *cause = ksettle_item_cause_at(item, 0);
    ck_assert_uint_eq(cause->pod_count, 2);
    ck_assert_str_eq(cause->pods[0], "d");
    ck_assert_ptr_null(cause->pods[2]);
    ck_assert_str_eq(ksettle_item_cause_at(item, 1)->reason, "Unschedulable");
    ck_assert_ptr_null(ksettle_item_cause_at(item, 2));
    ck_assert_str_eq(engine_trace(), "added web progressing;modified web degraded;");

    engine_see(DEPLOYMENT(.generation = 2, .stale = 2));
    ck_assert_ptr_null(ksettle_item_cause_at(item, 0));
}

START_TEST(the_registrys_words_outlast_the_back_off)
{
    begin_rollout();
    diagnose(OBJECTS(pod("a", "new", "", MAIN(WAITING("ErrImagePull", "manifest unknown")))));
    for (int i = 0; i < 2; i++)
        diagnose(OBJECTS(pod("a", "new", "", MAIN(WAITING("ImagePullBackOff", "Back-off")))));
    assert_contains(engine_verdict("web")->message, "manifest unknown");
}

#define MADE(time) "'creationTimestamp':'2026-01-01T00:" time "Z',"
#define REJECTED "'phase':'Failed','reason':'OutOfcpu','message':'Pod was rejected'"

START_TEST(pod_after_pod_rejected_is_harmful_until_one_gets_in)
{
    begin_rollout();
    const ksettle_object *first = pod("a", "new", MADE("00:00"), REJECTED);
    const ksettle_object *second = pod("b", "new", MADE("00:01"), REJECTED);
    diagnose(OBJECTS(first, pod("b", "old", MADE("00:00"), REJECTED)));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    diagnose(OBJECTS(first, second, pod("c", "new", MADE("00:02"), "")));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_DEGRADED);
    assert_contains(ksettle_item_cause_at(engine_item("web"), 0)->message, "OutOfcpu");

    diagnose(OBJECTS(first, second,
                     pod("c", "new", MADE("00:02"), MAIN(WAITING("ContainerCreating", "")))));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    diagnose(OBJECTS(
        first, second,
        pod("c", "new", MADE("00:02"), "'conditions':[{'type':'PodScheduled','status':'False'}]")));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    diagnose(OBJECTS(first, second, pod("c", "new", MADE("09:00"), "")));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);

    /* Their successors are healthy, and so not listed. An older pod is what is unavailable. */
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .unavailable = 1));
    diagnose(OBJECTS(first, second));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
}

START_TEST(a_rejection_outlasts_the_pod_that_a_stateful_set_deletes)
{
    engine_open(.targets = KSETTLE_LIST("StatefulSet/web"));
    engine_see("{'apiVersion':'apps/v1','kind':'StatefulSet','metadata':{'uid':'u1','name':'web',"
               "'namespace':'shop'},'spec':{'replicas':1},'status':{'observedGeneration':1}}");
    for (int i = 0; i < 2; i++) {
        diagnose(OBJECTS(pod("web-0", "", MADE("00:01"), REJECTED)));
        ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    }
    diagnose((const ksettle_object *[]){NULL});
    diagnose(OBJECTS(test_object("{'apiVersion':'v1','kind':'Pod','metadata':{" MADE(
        "00:02") "'name':'web-0','namespace':'shop',"
                 "'uid':'second','ownerReferences':[{'kind':'StatefulSet','name':'web','uid':'u1',"
                 "'controller':true}]},'status':{" REJECTED "}}")));
    diagnose(OBJECTS(pod("web-0", "", MADE("00:03"), "")));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_DEGRADED);
    assert_contains(ksettle_item_cause_at(engine_item("web"), 0)->message, "OutOfcpu");

    diagnose(OBJECTS(pod("web-0", "", MADE("00:03"), MAIN(WAITING("ContainerCreating", "")))));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
}

START_TEST(old_terminating_and_surplus_pods_are_left_over)
{
    scripted_pause(engine_cluster(), "pods", true);
    engine_open(.targets = KSETTLE_LIST("Deployment/web"), .until = KSETTLE_LIST("drained"));
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .replicas = 1));
    ck_assert_str_eq(engine_verdict("web")->reason, "PodsNotCounted");
    const ksettle_object *const others[] = {pod("b", "old", "", HEALTHY),
                                            pod("b", "new", DOOMED, HEALTHY),
                                            pod("b", "new", "", HEALTHY)};
    scripted_put(engine_cluster(), pod("a", "new", "", HEALTHY));
    for (size_t i = 0; i < KSETTLE__COUNT(others); i++) {
        scripted_put(engine_cluster(), others[i]);
        scripted_pause(engine_cluster(), "pods", false);
        engine_wait(100);
        ck_assert_str_eq(engine_verdict("web")->message, "1 old or terminating pod is left: b");
    }
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    scripted_put(engine_cluster(), pod("b", "old", "", "'phase':'Failed'"));
    engine_wait(100);
    assert_running();
    scripted_release_confirmations(engine_cluster());
    engine_settle();
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(what_only_a_new_release_can_mend_fails_at_once)
{
    static const char *const hopeless[] = {
        MAIN(WAITING("InvalidImageName", "bad")),
        MAIN(WAITING("ErrImageNeverPull", "not present")),
        MAIN(WAITING("CreateContainerConfigError", "container has runAsNonRoot and image will")),
        MAIN(WAITING("RunContainerError", "exec: \\'x\\': executable file not found in $PATH")),
    };
    begin_rollout();
    diagnose(OBJECTS(pod("a", "new", "", hopeless[_i])));
    engine_wait_for_end(2000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    assert_contains(engine_message(), "only a new release can mend it");
}

START_TEST(a_first_crash_starts_the_clock_and_progress_resets_it)
{
    begin_rollout();
    diagnose(OBJECTS(pod("a", "new", "", MAIN(CRASHED "'state':{'running':{}}"))));
    engine_wait(60000);
    if (_i)
        engine_see(DEPLOYMENT(.metadata = REVISION_2, .stale = 1));
    diagnose(OBJECTS(pod("a", "new", "", LOOPING)));
    engine_wait_for_end(60000);
    ck_assert(engine_ended() == !_i);
}

START_TEST(each_pod_is_given_its_own_error)
{
    begin_rollout();
    diagnose(OBJECTS(pod("a", "new", "", MAIN(WAITING("CreateContainerError", "disk 1 is full"))),
                     pod("b", "new", "", MAIN(WAITING("CreateContainerError", "no such user"))),
                     pod("c", "new", "", MAIN(WAITING("CreateContainerError", "disk 2 is full")))));
    const ksettle_cause *second = ksettle_item_cause_at(engine_item("web"), 1);
    ck_assert_uint_eq(ksettle_item_cause_at(engine_item("web"), 0)->pod_count, 2);
    ck_assert_str_eq(second->pods[0], "b");
    assert_contains(second->message, "no such user");
}

START_TEST(a_full_quota_waits_for_the_old_pods_that_are_making_room)
{
    engine_open(.targets = KSETTLE_LIST("Deployment/web"));
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .unavailable = 1,
                          .status = "'conditions':[{'type':'ReplicaFailure','status':'True',"
                                    "'message':'exceeded quota: pods'}],"));
    if (_i)
        diagnose(OBJECTS(pod("a", "old",
                             "'deletionTimestamp':'2027-01-01T00:00:00Z',"
                             "'deletionGracePeriodSeconds':90,",
                             HEALTHY)));
    engine_wait(_i ? 180000 : 119000);
    assert_running();
    engine_wait_for_end(20000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

/* The pods differ only in their grace period, and are too many for a cause to name each. */
START_TEST(a_full_quota_waits_for_the_slowest_of_many_old_pods)
{
    const ksettle_object *pods[16];
    engine_open(.targets = KSETTLE_LIST("Deployment/web"));
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .unavailable = 1,
                          .status = "'conditions':[{'type':'ReplicaFailure','status':'True',"
                                    "'message':'exceeded quota: pods'}],"));
    for (int i = 0; i < 16; i++) {
        pods[i] =
            pod(textf("p%02d", i), "old",
                textf(DOOMED "'deletionGracePeriodSeconds':%d,", i == _i * 14 ? 90 : 30), HEALTHY);
        scripted_put(engine_cluster(), pods[i]);
    }
    engine_wait(80000);
    scripted_delete(engine_cluster(), pods[15]);
    engine_wait(180000);
    assert_running();
    engine_wait_for_end(20000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(an_old_pod_that_comes_and_goes_at_once_is_a_break)
{
    engine_open(.targets = KSETTLE_LIST("Deployment/web"), .until = KSETTLE_LIST("drained"),
                .stable_for_ms = 30000);
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .replicas = 1));
    diagnose(OBJECTS(pod("a", "new", "", HEALTHY)));
    engine_wait(20000);
    const ksettle_object *old = pod("b", "old", "", HEALTHY);
    scripted_put(engine_cluster(), old);
    scripted_delete(engine_cluster(), old);
    engine_wait(29000);
    assert_running();
    engine_wait_for_end(2000);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_watch_does_not_open_on_a_count_that_is_about_to_change)
{
    engine_open(.targets = KSETTLE_LIST("Deployment/web"), .until = KSETTLE_LIST("drained"),
                .mode = KSETTLE_GATE_WATCH);
    engine_see(DEPLOYMENT(.metadata = REVISION_2, .replicas = 1));
    diagnose(OBJECTS(pod("a", "new", "", HEALTHY)));
    ck_assert(engine_is_open());
    engine_clear_trace();
    scripted_set_fresh(engine_cluster(), _i ? "pods" : "replicasets", false);
    engine_settle();
    scripted_put(engine_cluster(), pod("b", "old", "", HEALTHY));
    engine_wait(1000);
    ck_assert(!ksettle_gate_fresh(engine));
    engine_set_fresh(true);
    engine_wait(1000);
    ck_assert_str_eq(engine_trace(), "stale;closed;modified web progressing;fresh;");
    ck_assert_str_eq(engine_verdict("web")->message, "1 old or terminating pod is left: b");
}

START_TEST(a_pod_that_has_ended_does_its_job_no_harm)
{
    engine_open(.targets = KSETTLE_LIST("Job/web"));
    engine_see("{'apiVersion':'batch/"
               "v1','kind':'Job','metadata':{'uid':'u1','name':'web','namespace':'shop'},"
               "'status':{'active':1,'failed':1}}");
    warn("p", "'reason':'FailedMount','message':'secret \\'key\\' not found'");
    const char *waiting = (const char *[]){MAIN(WAITING("ErrImagePull", "")),
                                           MAIN(WAITING("CreateContainerConfigError", "")),
                                           MAIN(WAITING("ContainerCreating", ""))}[_i];
    diagnose(OBJECTS(pod("a", "", "", textf("'phase':'Failed','reason':'Evicted',%s", waiting)),
                     pod("b", "", "", HEALTHY)));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("web"), 0)->reason, "Evicted");
}

/* A controller tries again within milliseconds, and times are whole seconds. */
START_TEST(a_refusal_is_over_once_a_pod_is_made_in_the_same_second)
{
    engine_open(.targets = KSETTLE_LIST("StatefulSet/web"));
    engine_see("{'apiVersion':'apps/v1','kind':'StatefulSet','metadata':{'uid':'u1','name':'web',"
               "'namespace':'shop'},'spec':{'replicas':3},'status':{'observedGeneration':1}}");
    warn("u1", "'reason':'FailedCreate','lastTimestamp':'2026-01-01T00:00:01Z'");
    diagnose(OBJECTS(pod("a", "", textf("'creationTimestamp':'2026-01-01T00:00:0%dZ',", _i), "")));
    ck_assert_int_eq(engine_verdict("web")->state,
                     _i ? KSETTLE_STATE_PROGRESSING : KSETTLE_STATE_DEGRADED);
}

START_TEST(a_node_with_two_pods_lags_once)
{
    engine_open(.targets = KSETTLE_LIST("DaemonSet/web"));
    engine_see("{'apiVersion':'apps/"
               "v1','kind':'DaemonSet','metadata':{'uid':'u1','name':'web','namespace':"
               "'shop'},'status':{'observedGeneration':1,'desiredNumberScheduled':1}}");
    diagnose(OBJECTS(pod_with("a", "", "", "'spec':{'nodeName':'n1'}"),
                     pod_with("b", "", "", "'spec':{'nodeName':'n1'}")));
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("web"), 1)->message,
                     "not yet updated and ready on n1");
}

START_TEST(draining_is_refused_where_it_cannot_find_the_pods)
{
    ksettle_gate *gate;
    const json_t *fleet =
        test_json("[{'apiVersion':'example.com/v1','kind':'Fleet','metadata':{'name':'f'},"
                  "'status':{'replicas':1,'conditions':[{'type':'Ready','status':'True'}]}}]");
    ck_assert_int_eq(ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = fleet,
                                                     .until = KSETTLE_LIST("drained")),
                                        &gate, NULL),
                     0);
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(gate)), KSETTLE_EINVAL);
    assert_contains(ksettle_gate_message(gate), "cannot be waited for as drained");
    ksettle_gate_close(gate);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, add_replica_sets, engine_close);
    tcase_add_loop_test(tests, only_trouble_that_will_not_pass_by_itself_degrades, 0,
                        KSETTLE__COUNT(troubles));
    tcase_add_test(tests, live_pods_of_the_target_revision_are_grouped);
    tcase_add_test(tests, the_registrys_words_outlast_the_back_off);
    tcase_add_test(tests, pod_after_pod_rejected_is_harmful_until_one_gets_in);
    tcase_add_test(tests, a_rejection_outlasts_the_pod_that_a_stateful_set_deletes);
    tcase_add_test(tests, old_terminating_and_surplus_pods_are_left_over);
    tcase_add_loop_test(tests, what_only_a_new_release_can_mend_fails_at_once, 0, 4);
    tcase_add_loop_test(tests, a_first_crash_starts_the_clock_and_progress_resets_it, 0, 2);
    tcase_add_test(tests, each_pod_is_given_its_own_error);
    tcase_add_loop_test(tests, a_full_quota_waits_for_the_old_pods_that_are_making_room, 0, 2);
    tcase_add_loop_test(tests, a_full_quota_waits_for_the_slowest_of_many_old_pods, 0, 2);
    tcase_add_test(tests, an_old_pod_that_comes_and_goes_at_once_is_a_break);
    tcase_add_loop_test(tests, a_watch_does_not_open_on_a_count_that_is_about_to_change, 0, 2);
    tcase_add_loop_test(tests, a_pod_that_has_ended_does_its_job_no_harm, 0, 3);
    tcase_add_loop_test(tests, a_refusal_is_over_once_a_pod_is_made_in_the_same_second, 0, 2);
    tcase_add_test(tests, a_node_with_two_pods_lags_once);
    tcase_add_test(tests, draining_is_refused_where_it_cannot_find_the_pods);
}
