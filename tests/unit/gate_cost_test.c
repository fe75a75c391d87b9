/* The work of one change does not grow with a workload, and what saves that work changes no report.
 */
#include "base/macros.h"
#include "base/random.h"
#include "gate/pods/examine.h"
#include "support/allocations.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define LONG_AGO "'2026-01-01T00:00:00Z'"
#define RUNNING(ready)                                                                             \
    "'phase':'Running','conditions':[{'type':'Ready','status':'" ready "'}],"                      \
    "'containerStatuses':[{'name':'main','state':{'running':{'startedAt':" LONG_AGO "}}}]"
#define WAITING(reason)                                                                            \
    "'phase':'Pending','containerStatuses':[{'name':'main','state':{'waiting':{'reason':'" reason  \
    "'}}}]"

typedef enum shape {
    HEALTHY,
    EVICTED,
    UNPULLABLE,
    UNREADY,
    TERMINATING,
    CREATING,
    SHAPES
} shape;

static const char *pod(int number, shape how, const char *hash)
{
    static const char *const statuses[SHAPES] = {
        [HEALTHY] = RUNNING("True"),     [EVICTED] = "'phase':'Failed','reason':'Evicted'",
        [UNREADY] = RUNNING("False"),    [UNPULLABLE] = WAITING("ErrImagePull"),
        [TERMINATING] = RUNNING("True"), [CREATING] = WAITING("ContainerCreating")};
    return textf(
        "{'apiVersion':'v1','kind':'Pod','metadata':{%s'name':'p%03d','namespace':'shop',"
        "'uid':'p%03d','labels':{'app':'web','pod-template-hash':'%s'},'ownerReferences':"
        "[{'kind':'ReplicaSet','name':'web-%s','uid':'%s','controller':true}]},'spec':"
        "{'containers':[{'name':'main','livenessProbe':{'periodSeconds':1}}]},'status':{%s}}",
        how == TERMINATING ? "'deletionTimestamp':" LONG_AGO "," : "", number, number, hash, hash,
        hash, statuses[how]);
}

#define REVISION(number) "'annotations':{'deployment.kubernetes.io/revision':'" number "'},"

static const char *replica_set(const char *hash, int replicas, int ready)
{
    return textf(
        "{'apiVersion':'apps/v1','kind':'ReplicaSet','metadata':{" REVISION(
            "%s") "'name':'web-%s','namespace':'shop','uid':'%s','labels':{'pod-template-hash':'%s'"
                  "},"
                  "'ownerReferences':[{'kind':'Deployment','name':'web','uid':'u1','controller':"
                  "true}]},'spec':{'replicas':1},'status':{'replicas':%d,'readyReplicas':%d}}",
        hash, hash, hash, hash, replicas, ready);
}

/* The watches beneath the Deployment "web", which waits to be drained. */
typedef struct watches {
    ksettle__pod_index of[KSETTLE__EVIDENCE_TYPES];
    bool has_events;
    size_t work; /* of the latest report */
} watches;

static void see_pod(watches *self, const ksettle_object *object)
{
    ck_assert(ksettle__pod_index_put(&self->of[KSETTLE__PODS], object) &&
              ksettle__pod_index_put(&self->of[KSETTLE__ALL_PODS], object));
}

static void see_sets(watches *self)
{
    ck_assert(ksettle__pod_index_put(&self->of[KSETTLE__REPLICA_SETS],
                                     test_object(replica_set("1", 1, 1))) &&
              ksettle__pod_index_put(&self->of[KSETTLE__REPLICA_SETS],
                                     test_object(replica_set("2", 1, 1))));
}

static void free_watches(watches *self)
{
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        ksettle__pod_index_free(&self->of[i]);
}

/* What the report counts. */
static const char *report_on(watches *self, int32_t pods_needed)
{
    static const ksettle__gate_settings settings = {.finds_causes = true, .until_drained = true};
    ksettle__evidence evidence = {
        .object = test_object(DEPLOYMENT(.replicas = 15, .metadata = REVISION("2"))),
        .workload = KSETTLE__DEPLOYMENT,
        .selector = "app=web",
        .settings = &settings,
        .pods_needed = pods_needed,
        .rule = {.min_ms = 10000, .now_ms = 1000, .server_unix_ms = SCRIPTED_EPOCH_S * 1000LL}};
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (self->of[i].entries.count && (i != KSETTLE__EVENTS || self->has_events))
            evidence.indexes[i] = &self->of[i];
    ksettle__effort effort;
    ksettle__pod_report *report;
    while (!(report = ksettle__examine(&evidence, &effort)))
        ck_assert(effort.unfinished);
    self->work = effort.pods;

    const char *text = textf("%u left, hold %d, lacks %d", report->leftover_count, report->hold,
                             report->lacks_pods);
    for (const char *const *reason =
             KSETTLE_LIST("ImagePullBackOff", "NotReady", "Terminating", "ContainerCreating");
         *reason; reason++) {
        for (size_t i = 0; i < report->causes.count; i++) {
            const ksettle__cause *cause = report->causes.items[i];
            if (strcmp(cause->shown.reason, *reason) == 0)
                text = textf("%s, %s %u", text, *reason, cause->shown.pod_count);
        }
    }
    ksettle__report_free(report);
    return text;
}

START_TEST(one_change_takes_the_same_work_among_ten_times_as_many_pods)
{
    watches self = {0};
    size_t work[2];
    see_sets(&self);
    for (int round = 0, count = 0; round < 2; round++) {
        for (; count < (round ? 200 : 20); count++)
            see_pod(&self, test_object(pod(count, (shape)_i, "2")));
        report_on(&self, 0);
        see_pod(&self, test_object(pod(0, UNREADY, "2")));
        see_sets(&self);
        /* Nor is every group walked again, in search of orphans. */
        ck_assert_uint_gt(self.of[KSETTLE__ALL_PODS].orphans.count, 0);
        ck_assert_uint_eq(self.of[KSETTLE__ALL_PODS].orphans_sets_digest,
                          self.of[KSETTLE__REPLICA_SETS].digest);
        report_on(&self, 0);
        work[round] = self.work;
    }
    ck_assert_uint_eq(work[1], work[0]);
    free_watches(&self);
}

/* A first look comes before any cohort is formed, and so goes by every pod. */
START_TEST(a_report_from_cohorts_counts_as_one_from_every_pod_does)
{
    const ksettle_object *pods[50] = {0};
    ksettle__random random = {(uint64_t)_i};
    watches self = {0};
    see_sets(&self);
    for (size_t step = 0; step < 110; step++) {
        size_t i = step;
        if (step >= KSETTLE__COUNT(pods))
            i = ksettle__random_below(&random, KSETTLE__COUNT(pods));
        shape how = (shape)_i;
        if (ksettle__random_below(&random, 3) == 0)
            how = ksettle__random_below(&random, 2) ? HEALTHY
                                                    : (shape)ksettle__random_below(&random, SHAPES);
        if (pods[i]) { /* a container that was seen to start would be young */
            ksettle__pod_index_remove(&self.of[KSETTLE__PODS], pods[i]);
            ksettle__pod_index_remove(&self.of[KSETTLE__ALL_PODS], pods[i]);
            pods[i] = NULL;
        }
        if (ksettle__random_below(&random, 8)) {
            pods[i] = test_object(pod((int)i, how, ksettle__random_below(&random, 4) ? "2" : "1"));
            see_pod(&self, pods[i]);
        }
        if (step < KSETTLE__COUNT(pods) || step % 10)
            continue;

        watches fresh = {0};
        see_sets(&fresh);
        for (i = 0; i < KSETTLE__COUNT(pods); i++)
            if (pods[i])
                see_pod(&fresh, pods[i]);
        const int32_t needed = (int32_t)ksettle__random_below(&random, 30);
        const char *expected = report_on(&fresh, needed);
        ck_assert_str_eq(report_on(&self, needed), expected);
        free_watches(&fresh);
    }
    free_watches(&self);
}

/* It began as the container did, and goes on. */
static const char *liveness_failure(int number)
{
    return textf("{'apiVersion':'v1','kind':'Event','metadata':{'name':'e','namespace':'shop'},"
                 "'involvedObject':{'uid':'p%03d','name':'p%03d','kind':'Pod'},'type':'Warning',"
                 "'reason':'Unhealthy','message':'Liveness probe failed','firstTimestamp':" LONG_AGO
                 ",'lastTimestamp':'2027-01-15T08:00:01Z'}",
                 number, number);
}

START_TEST(a_pod_that_its_cohort_hides_is_doubted_once_events_are_known)
{
    watches self = {0};
    for (int i = 0; i < 30; i++)
        see_pod(&self, test_object(pod(i, HEALTHY, "2")));
    ck_assert(ksettle__pod_index_put(&self.of[KSETTLE__EVENTS], test_object(liveness_failure(20))));
    assert_contains(report_on(&self, 0), textf("hold %d", KSETTLE__HOLD_NONE));
    self.has_events = true;
    assert_contains(report_on(&self, 0), textf("hold %d", KSETTLE__HOLD_DOUBTED));
    free_watches(&self);
}

START_TEST(a_pod_that_its_cohort_hides_holds_the_wait_once_it_or_its_events_change)
{
    engine_see(DEPLOYMENT(.replicas = 30, .unavailable = 1));
    for (int i = 0; i < 30; i++)
        engine_see(pod(i, HEALTHY, "2"));
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .min_uptime_ms = 10000);
    engine_wait(100);
    engine_see(_i ? liveness_failure(20) : pod(20, CREATING, "2"));
    engine_see(DEPLOYMENT(.replicas = 30));
    engine_wait(1000);
    assert_running();
    assert_contains(engine_verdict("web")->message, "of pod p020");
}

/* Each report takes some. */
static size_t allocations_for(const char *change)
{
    const ksettle_object *object = test_object(change);
    engine_wait(4000);
    const size_t before = allocations_count();
    scripted_put(engine_cluster(), object);
    engine_wait(100);
    return allocations_count() - before;
}

START_TEST(evicted_pods_are_judged_again_only_when_their_own_controller_has_news)
{
    size_t work[2][2];
    engine_see(replica_set("1", 1, 1));
    engine_see(replica_set("2", 1, 1));
    engine_open(.targets = KSETTLE_LIST("pods"), .mode = KSETTLE_GATE_WATCH);
    for (int round = 0, count = 0; round < 2; round++) {
        for (; count < (round ? 50 : 5); count++)
            engine_see(pod(count, EVICTED, "2"));
        work[round][0] = allocations_for(replica_set("2", 1, round));
        work[round][1] = allocations_for(replica_set("1", round, round));
    }
    ck_assert_uint_le(work[1][0], work[0][0]);
    ck_assert_uint_le(work[1][1], work[0][1]);
    ck_assert_uint_eq(ksettle__gate_count_in(engine, KSETTLE_STATE_READY), 50);
    allocations_for(replica_set("2", 0, 0));
    ck_assert_uint_eq(ksettle__gate_count_in(engine, KSETTLE_STATE_PROGRESSING), 50);
}

static const char *slice(int number, bool ready)
{
    return textf("{'apiVersion':'discovery.k8s.io/v1','kind':'EndpointSlice','metadata':{'name':"
                 "'s%d','namespace':'shop','labels':{'kubernetes.io/service-name':'s%d'}},"
                 "'endpoints':[{'addresses':['10.0.0.1'],'conditions':{'ready':%s}}]}",
                 number, number, ready ? "true" : "false");
}

static const char *service(int number)
{
    return textf("{'apiVersion':'v1','kind':'Service','metadata':{'name':'s%d','namespace':'shop'},"
                 "'spec':{'selector':{'a':'b'}}}",
                 number);
}

START_TEST(an_endpoint_bears_on_its_service_and_on_webhooks_alone)
{
    size_t work[2];
    engine_open(.targets = KSETTLE_LIST("svc,validatingwebhookconfigurations"),
                .until = KSETTLE_LIST("serving"), .mode = KSETTLE_GATE_WATCH);
    for (int round = 0, count = 0; round < 2; round++) {
        for (; count < (round ? 30 : 3); count++) {
            engine_see(slice(count, true));
            engine_see(service(count));
        }
        engine_see(
            "{'apiVersion':'admissionregistration.k8s.io/v1','kind':"
            "'ValidatingWebhookConfiguration','metadata':{'name':'hook'},'webhooks':[{'name':"
            "'a','clientConfig':{'service':{'namespace':'shop','name':'s0'}}}]}");
        allocations_for(slice(0, true));
        work[round] = allocations_for(slice(0, false));
        ck_assert_str_eq(engine_verdict("hook")->reason, "NoEndpoints");
    }
    ck_assert_uint_le(work[1], work[0]);
}

START_TEST(a_pass_does_not_list_events_again)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_see(DEPLOYMENT(.name = "api", .uid = "u2"));
    engine_open(.targets = KSETTLE_LIST("deploy/web", "deploy/api"));
    engine_wait(4000);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "events"), 1);
    scripted_pause(engine_cluster(), "events", true);
    engine_see(DEPLOYMENT());
    engine_wait_for_end(100);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "events"), 1);
}

static size_t event_lists(void)
{
    return scripted_reads(engine_cluster(), "events");
}

/* Its status changes each second. */
static void roll_for(int seconds)
{
    for (int i = 0; i < seconds && !engine_ended(); i++) {
        engine_see(DEPLOYMENT(.unavailable = 1 + i % 2));
        engine_wait(1000);
    }
}

/* Only an event shows that its pod will never start. */
static void see_missing_secret(void)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_see(pod(0, CREATING, "2"));
    engine_see("{'apiVersion':'v1','kind':'Event','metadata':{'name':'e','namespace':'shop'},"
               "'involvedObject':{'uid':'p000','name':'p000','kind':'Pod'},'type':'Warning',"
               "'reason':'FailedMount','message':'secret \\\"key\\\" not found'}");
}

START_TEST(a_rollout_that_goes_well_takes_no_list_of_events)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_see(pod(0, CREATING, "2"));
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .min_uptime_ms = 10000);
    roll_for(15);
    engine_see_deleted(pod(0, CREATING, "2"));
    engine_see(DEPLOYMENT());
    engine_wait_for_end(100);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(event_lists(), 0);
}

/* A count of pods waits for no events, but they must be asked for all the same. */
START_TEST(events_explain_a_rollout_that_halts_or_has_trouble_or_goes_on_and_on)
{
    see_missing_secret();
    engine_open(.targets = KSETTLE_LIST("deploy/web"),
                .until = _i < 3 ? NULL : KSETTLE_LIST("drained"));
    engine_wait(100);
    ck_assert_uint_eq(event_lists(), 0);
    if (_i % 3 == 0)
        engine_wait(3000);
    else if (_i % 3 == 1)
        engine_see(pod(1, UNPULLABLE, "2"));
    else
        roll_for(21);
    engine_wait(200);
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("web"), 0)->reason, "FailedMount");
}

/* The list takes longer than other causes are waited for. */
START_TEST(a_wait_that_fails_while_it_moves_still_has_its_causes)
{
    see_missing_secret();
    scripted_pause(engine_cluster(), "events", true);
    engine_open(.targets = KSETTLE_LIST("deploy/web"),
                .fail_on = KSETTLE_LIST("status.availableReplicas == 1"));
    engine_wait(100);
    engine_see(DEPLOYMENT(.unavailable = 2));
    engine_wait(6000);
    scripted_pause(engine_cluster(), "events", false);
    engine_wait(100);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("web"), 0)->reason, "FailedMount");
}

/* The list takes 6 s. */
START_TEST(a_wait_that_times_out_while_it_moves_has_its_causes_by_then)
{
    see_missing_secret();
    scripted_pause(engine_cluster(), "events", true);
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .timeout_ms = 15000);
    while (!engine_ended() && !*scripted_watches(engine_cluster(), "events"))
        roll_for(2);
    roll_for(6);
    scripted_pause(engine_cluster(), "events", false);
    assert_running();
    roll_for(10);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("web"), 0)->reason, "FailedMount");
}

START_TEST(events_are_asked_for_ten_seconds_before_the_deadline_with_no_change_to_prompt_it)
{
    see_missing_secret();
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .timeout_ms = 11000);
    engine_wait(500);
    ck_assert_uint_eq(event_lists(), 0);
    engine_wait(700);
    ck_assert_uint_eq(event_lists(), 1);
}

START_TEST(events_that_never_come_keep_a_wait_a_second_past_its_deadline_at_most)
{
    see_missing_secret();
    scripted_pause(engine_cluster(), "events", true);
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .timeout_ms = 5000,
                .fail_on = KSETTLE_LIST("status.availableReplicas == 1"));
    if (_i)
        engine_see(DEPLOYMENT(.unavailable = 2));
    engine_wait(6000);
    assert_outcome(_i ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_TIMEOUT);
    ck_assert(ksettle__engine_is_done(engine));
}

START_TEST(status_explains_a_rollout_at_once)
{
    see_missing_secret();
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .mode = KSETTLE_GATE_ONCE);
    assert_outcome(KSETTLE_OUTCOME_PENDING);
    ck_assert_str_eq(engine_verdict("web")->reason, "FailedMount");
}

START_TEST(only_the_named_objects_are_held_in_memory)
{
    for (int i = 0; i < 20; i++)
        engine_see(DEPLOYMENT(.name = textf("d%d", i), .uid = textf("u%d", i)));
    engine_open(.targets =
                    KSETTLE_LIST("deploy", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9"),
                .stable_for_ms = 1000);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "deployments"), "deployments/shop");
    ck_assert_str_eq(scripted_cached(engine_cluster(), "deployments"),
                     " Deployment/d1 Deployment/d2 Deployment/d3 Deployment/d4 Deployment/d5"
                     " Deployment/d6 Deployment/d7 Deployment/d8 Deployment/d9");
}

/* A watch may lag, and hide that "api" broke before "web" was ready. */
START_TEST(a_few_names_have_a_watch_each_and_pass_only_once_all_are_confirmed)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_see(DEPLOYMENT(.name = "api", .uid = "u2"));
    engine_open(.targets = KSETTLE_LIST("deploy/web", "deploy/api"), .no_causes = true);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "deployments"),
                     "deployments/shop[metadata.name=api] deployments/shop[metadata.name=web]");
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_see(DEPLOYMENT());
    assert_running();
    engine_see(DEPLOYMENT(.name = "api", .uid = "u2", .unavailable = 1));
    scripted_release_confirmations(engine_cluster());
    engine_wait(100);
    assert_running();
    scripted_set_confirmations(engine_cluster(), CONFIRM_IN_ORDER);
    engine_see(DEPLOYMENT(.name = "api", .uid = "u2"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static const struct {
    const char *labels[3];
    const char *watches;
} selectors[] = {
    {{"'app':'a','of':'x'", "'app':'b','of':'x','tier':'t'", "'of':'x','app':'c'"},
     "pods/shop[app in (a,b,c),of in (x,x,x)]"},
    {{"'app':'a','of':'x'", "'myapp':'b','of':'y'", "'of':'z'"}, "pods/shop[of in (x,y,z)]"},
    {{"'app':'a'", "'app':''", "'app':'c'"}, "pods/shop[app=a] pods/shop[app=] pods/shop[app=c]"},
};

START_TEST(the_workloads_of_a_release_share_one_list_of_pods)
{
    for (int i = 0; i < 3; i++)
        engine_see(
            DEPLOYMENT(.name = textf("d%d", i), .uid = textf("u%d", i), .unavailable = 1,
                       .spec = textf("'selector':{'matchLabels':{%s}},", selectors[_i].labels[i])));
    engine_open(.targets = KSETTLE_LIST("deploy", "d0", "d1", "d2"));
    engine_wait(100);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "pods"), selectors[_i].watches);
}

START_TEST(a_long_list_is_taken_in_over_several_steps_with_later_changes_behind_it)
{
    scripted_pause(engine_cluster(), "deployments", true);
    for (int i = 0; i < 300; i++)
        scripted_put(engine_cluster(), test_object(DEPLOYMENT(.name = textf("d%03d", i))));
    engine_open(.targets = KSETTLE_LIST("deploy"), .no_causes = true);
    while (!engine_count())
        ck_assert(scripted_deliver(engine_cluster(), "deployments"));
    ck_assert_uint_lt(engine_count(), 300);
    assert_running();

    scripted_put(engine_cluster(), test_object(DEPLOYMENT(.name = "d299", .unavailable = 1)));
    scripted_pause(engine_cluster(), "deployments", false);
    while (scripted_deliver(engine_cluster(), "deployments"))
        continue;
    engine_wait(100);
    ck_assert_uint_eq(engine_count(), 300);
    ck_assert_int_eq(engine_verdict("d299")->state, KSETTLE_STATE_PROGRESSING);
    assert_running();
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_loop_test(tests, one_change_takes_the_same_work_among_ten_times_as_many_pods, HEALTHY,
                        UNREADY);
    tcase_add_loop_test(tests, a_report_from_cohorts_counts_as_one_from_every_pod_does, 0, UNREADY);
    tcase_add_test(tests, a_pod_that_its_cohort_hides_is_doubted_once_events_are_known);
    tcase_add_loop_test(
        tests, a_pod_that_its_cohort_hides_holds_the_wait_once_it_or_its_events_change, 0, 2);
    tcase_add_test(tests, evicted_pods_are_judged_again_only_when_their_own_controller_has_news);
    tcase_add_test(tests, an_endpoint_bears_on_its_service_and_on_webhooks_alone);
    tcase_add_test(tests, a_pass_does_not_list_events_again);
    tcase_add_test(tests, a_rollout_that_goes_well_takes_no_list_of_events);
    tcase_add_loop_test(tests, events_explain_a_rollout_that_halts_or_has_trouble_or_goes_on_and_on,
                        0, 6);
    tcase_add_test(tests, a_wait_that_fails_while_it_moves_still_has_its_causes);
    tcase_add_test(tests, a_wait_that_times_out_while_it_moves_has_its_causes_by_then);
    tcase_add_loop_test(
        tests, events_that_never_come_keep_a_wait_a_second_past_its_deadline_at_most, 0, 2);
    tcase_add_test(
        tests, events_are_asked_for_ten_seconds_before_the_deadline_with_no_change_to_prompt_it);
    tcase_add_test(tests, status_explains_a_rollout_at_once);
    tcase_add_test(tests, a_few_names_have_a_watch_each_and_pass_only_once_all_are_confirmed);
    tcase_add_test(tests, only_the_named_objects_are_held_in_memory);
    tcase_add_loop_test(tests, the_workloads_of_a_release_share_one_list_of_pods, 0,
                        KSETTLE__COUNT(selectors));
    tcase_add_test(tests, a_long_list_is_taken_in_over_several_steps_with_later_changes_behind_it);
}
