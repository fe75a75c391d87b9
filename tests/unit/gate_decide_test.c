/* When a gate passes, fails and times out. */
#include "base/macros.h"
#include "base/random.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("Deployment/web")
#define BOTH .targets = KSETTLE_LIST("Deployment", "web", "api")
#define ALL .targets = KSETTLE_LIST("Deployment")
#define READY DEPLOYMENT(.replicas = 3)
#define ROLLING DEPLOYMENT(.unavailable = 1)
#define REFUSED "'conditions':[{'type':'ReplicaFailure','status':'True','reason':'FailedCreate'}],"
#define PAST_DEADLINE                                                                              \
    "'conditions':[{'type':'Progressing','status':'False','reason':'ProgressDeadlineExceeded',"    \
    "'message':'ReplicaSet \\'web-b\\' has timed out progressing.'}],"

START_TEST(all_must_hold_at_one_moment)
{
    engine_open(BOTH);
    engine_see(READY);
    assert_running();
    engine_see(DEPLOYMENT(.name = "api", .stale = 1));
    engine_see(ROLLING);
    engine_see(DEPLOYMENT(.name = "api"));
    assert_running();
    engine_see(READY);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(engine_trace(), "missing api missing;missing web missing;synced;"
                                     "added web ready;added api progressing;modified web "
                                     "progressing;modified api ready;modified web ready;");
    ck_assert_str_eq(engine_message(), "all 2 objects are ready");
}

START_TEST(passes_only_on_fresh_watches_of_served_kinds)
{
    engine_see(READY);
    engine_see("{'apiVersion':'v1','kind':'ConfigMap','metadata':{'name':'c','namespace':'shop'}}");
    scripted_refuse(engine_cluster(), "configmaps", _i ? KSETTLE_ENOTFOUND : KSETTLE_ESERVER);
    engine_open(.targets = KSETTLE_LIST("deploy,cm"));
    engine_wait(600000);
    assert_running();
    scripted_refuse(engine_cluster(), "configmaps", 0);
    engine_settle();
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_time_out_names_the_object_and_the_clock)
{
    engine_open(BOTH, .timeout_ms = 90000);
    engine_see(DEPLOYMENT(.name = "api"));
    engine_see(DEPLOYMENT(.stale = 1));
    engine_wait(89999);
    assert_running();
    engine_wait(1);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "timed out after 1m30s: Deployment shop/web is progressing");
    assert_contains(engine_message(), "2 of 3");
}

START_TEST(stability_restarts_after_any_break_and_ends_in_a_list)
{
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_open(WEB, .stable_for_ms = 30000);
    engine_see(READY);
    engine_wait(29000);
    if (_i) {
        scripted_put(engine_cluster(), test_object(READY));
        scripted_skip(engine_cluster(), NULL);
        engine_settle();
    } else {
        engine_see(ROLLING);
        engine_see(READY);
    }
    engine_wait(29999);
    ck_assert(!scripted_confirming(engine_cluster()));
    engine_wait(1);
    ck_assert(scripted_confirming(engine_cluster()));
    engine_wait(60000);
    assert_running();
    scripted_release_confirmations(engine_cluster());
    engine_wait(0);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_list_confirms_only_the_hold_that_asked_for_it)
{
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_open(WEB, .stable_for_ms = 1000);
    engine_see(READY);
    engine_wait(1000);
    engine_see(ROLLING);
    engine_see(READY);
    scripted_release_confirmations(engine_cluster());
    engine_wait(1000);
    assert_running();
    ck_assert(scripted_confirming(engine_cluster()));
}

/* A list that is slow turns its own cache stale, and would do so again after a new hold. */
START_TEST(a_hold_that_is_over_outlasts_a_stale_cache_but_not_a_change)
{
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_open(WEB, .stable_for_ms = 1000);
    engine_see(READY);
    engine_wait(1000);
    engine_set_fresh(false);
    engine_wait(60000);
    if (_i) {
        engine_see(ROLLING);
        engine_see(READY);
    }
    scripted_release_confirmations(engine_cluster());
    assert_running();
    engine_set_fresh(true);
    ck_assert(engine_ended() == !_i && engine_is_open() == !_i);
}

START_TEST(a_selector_must_match_enough)
{
    engine_open(ALL, .label_selector = "a=b", .min_objects = (uint32_t)_i * 2, .timeout_ms = 1000);
    if (_i)
        engine_see(DEPLOYMENT(.metadata = "'labels':{'a':'b'},"));
    engine_wait(1000);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(),
                    _i ? "only 1 of the 2" : "no object matches a=b in the namespace shop");
}

START_TEST(nothing_is_enough_for_a_shard_or_a_deletion)
{
    if (_i)
        engine_open(ALL, .shard = 1, .shard_count = 2);
    else
        engine_open(ALL, .until = KSETTLE_LIST("delete"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(degraded_fails_only_when_it_lasts)
{
    engine_open(WEB, .fail_after_ms = _i ? KSETTLE_NEVER : 0);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    engine_wait(119999);
    assert_running();
    engine_wait(1);
    ck_assert(engine_ended() == !_i);
    if (!_i) {
        assert_outcome(KSETTLE_OUTCOME_FAILED);
        assert_contains(engine_message(), "degraded for 2m");
    }
}

START_TEST(trouble_counts_from_its_first_sign_until_progress_or_a_calm)
{
    engine_open(WEB, .fail_after_ms = 60000);
    engine_see(DEPLOYMENT(.unavailable = 2, .status = REFUSED));
    engine_wait(30000);
    engine_see(DEPLOYMENT(.unavailable = 2));
    engine_wait(_i == 2 ? 61000 : 10000);
    engine_see(DEPLOYMENT(.unavailable = _i == 1 ? 1 : 2, .status = REFUSED));
    engine_wait(_i ? 59999 : 19999);
    assert_running();
    engine_wait(1);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(stale_causes_fail_nothing)
{
    engine_open(WEB);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    scripted_set_fresh(engine_cluster(), "pods", false);
    engine_wait(600000);
    assert_running();
    scripted_set_fresh(engine_cluster(), "pods", true);
    engine_wait(250);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(a_deadline_that_passes_during_the_wait_is_believed_unless_ignored)
{
    engine_open(WEB, .ignore_progress_deadline = _i);
    engine_see(ROLLING);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = PAST_DEADLINE));
    if (_i) {
        engine_wait(3600000);
        engine_see(READY);
    }
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_FAILED);
    assert_contains(engine_message(), _i ? "is ready" : "progressDeadlineSeconds");
}

#define REVISION_2 "'annotations':{'deployment.kubernetes.io/revision':'2'},"

static const char *current_replica_set(const char *name)
{
    return textf("{'apiVersion':'apps/v1','kind':'ReplicaSet','metadata':{" REVISION_2
                 "'name':'%s','namespace':'shop','uid':'%s','ownerReferences':"
                 "[{'apiVersion':'apps/"
                 "v1','kind':'Deployment','name':'web','uid':'u1','controller':true}]}}",
                 name, name);
}

START_TEST(an_earlier_deadline_is_doubted_for_a_while)
{
    engine_see(current_replica_set("web-a"));
    engine_open(WEB);
    engine_see(DEPLOYMENT(.unavailable = 1, .metadata = REVISION_2, .status = PAST_DEADLINE));
    engine_see(DEPLOYMENT(.unavailable = 2, .metadata = REVISION_2, .status = PAST_DEADLINE));
    engine_wait(29999);
    assert_running();
    ck_assert_str_eq(engine_verdict("web")->reason, "ProgressDeadlineDoubted");
    if (_i == 0) {
        engine_wait(1);
    } else if (_i == 1) {
        scripted_delete(engine_cluster(), test_object(current_replica_set("web-a")));
        engine_see(current_replica_set("web-b"));
    } else {
        engine_see(READY);
    }
    assert_outcome(_i == 2 ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_FAILED);
}

START_TEST(judging_once_waits_for_findings_and_weighs_the_deadline_by_them)
{
    engine_see(DEPLOYMENT(.unavailable = 1, .metadata = REVISION_2, .status = PAST_DEADLINE));
    engine_see(current_replica_set(_i ? "web-a" : "web-b"));
    scripted_pause(engine_cluster(), "replicasets", true);
    engine_open(WEB, .mode = KSETTLE_GATE_ONCE);
    engine_wait(4999);
    assert_running();
    scripted_pause(engine_cluster(), "replicasets", false);
    engine_settle();
    assert_outcome(_i ? KSETTLE_OUTCOME_PENDING : KSETTLE_OUTCOME_FAILED);
}

static const struct {
    const char *minimum;
    deployment seen;
    bool passes;
} minimums[] = {
    {"95%", {.replicas = 100, .unavailable = 5}, true},
    {"95%", {.replicas = 100, .unavailable = 6}, false},
    {"95%", {.replicas = 10, .unavailable = 1}, false},
    {"95%", {.replicas = 100, .stale = 3, .unavailable = 3}, false},
    {"50%", {.replicas = 4, .stale = 2, .surge = 2, .unavailable = 2}, false}, /* all old */
    {"0%", {.replicas = 4, .unavailable = 4}, false},
    {"0", {.replicas = 4, .unavailable = 3}, true},
    {"2", {.replicas = 4, .unavailable = 2}, true},
    {"2", {.replicas = 4, .generation = 2, .unobserved = 1}, false},
    {"2", {.replicas = 4, .unavailable = 1, .spec = "'paused':true,"}, false},
    {"9", {.replicas = 4}, true},
};

START_TEST(a_minimum_counts_only_pods_that_are_surely_new)
{
    engine_open(WEB, .min_available = minimums[_i].minimum);
    engine_see(deployment_json(minimums[_i].seen));
    ck_assert(engine_is_open() == minimums[_i].passes);
}

static const struct {
    const char *minimum;
    deployment seen;
    bool passes;
} dependencies[] = {
    {NULL, {.unavailable = 2}, true},
    {NULL, {.unavailable = 3}, false},
    {NULL, {.generation = 2, .unobserved = 1, .stale = 3}, true},
    {NULL, {.stale = 3, .surge = 1, .unavailable = 1, .status = PAST_DEADLINE}, true},
    {"2", {.unavailable = 2}, false},
    {"50%", {.replicas = 4, .stale = 4, .unavailable = 2}, true},
};

START_TEST(a_dependency_needs_enough_pods_old_or_new)
{
    engine_open(WEB, .until = KSETTLE_LIST("available"), .min_available = dependencies[_i].minimum);
    engine_see(DEPLOYMENT(.image = "web:0", .unavailable = 3));
    engine_see(deployment_json(dependencies[_i].seen));
    ck_assert(engine_ended() == dependencies[_i].passes &&
              engine_is_open() == dependencies[_i].passes);
}

START_TEST(no_replicas_are_never_enough)
{
    engine_open(WEB, .until = KSETTLE_LIST(_i ? "available" : "ready"),
                .min_available = _i ? NULL : "1");
    engine_see(
        "{'apiVersion':'apps/v1','kind':'Deployment','metadata':{'name':'web','namespace':'shop',"
        "'generation':1},'spec':{'replicas':0},'status':{'observedGeneration':1}}");
    assert_running();
    ck_assert_str_eq(engine_verdict("web")->reason, "NoReplicas");
}

START_TEST(a_pause_does_as_it_is_told)
{
    static const ksettle_outcome outcomes[] = {KSETTLE_OUTCOME_TIMEOUT, KSETTLE_OUTCOME_READY,
                                               KSETTLE_OUTCOME_FAILED};
    engine_open(WEB, .on_paused = (ksettle_on_paused)_i, .timeout_ms = 600000);
    engine_see(DEPLOYMENT(.stale = 3, .spec = "'paused':true,"));
    engine_wait(600000);
    assert_outcome(outcomes[_i]);
}

static const struct {
    const char *until[3];
    const char *fail_on[2];
    deployment seen;
    ksettle_state state;
} goals[] = {
    {{"updated"}, {0}, {.unavailable = 3}, KSETTLE_STATE_READY},
    {{"updated"}, {0}, {.surge = 1}, KSETTLE_STATE_PROGRESSING},
    {{"create"}, {0}, {.unobserved = 1}, KSETTLE_STATE_READY},
    {{"delete"}, {0}, {0}, KSETTLE_STATE_PROGRESSING},
    {{"drained"}, {0}, {0}, KSETTLE_STATE_PROGRESSING},
    {{"status.updatedReplicas>=spec.replicas"}, {0}, {.unavailable = 3}, KSETTLE_STATE_READY},
    {{"status.updatedReplicas>=spec.replicas"},
     {0},
     {.generation = 2, .unobserved = 1},
     KSETTLE_STATE_PROGRESSING},
    {{"ready", "spec.replicas>3"}, {0}, {0}, KSETTLE_STATE_PROGRESSING},
    {{"spec.replicas>2", "ready"}, {0}, {.stale = 1}, KSETTLE_STATE_PROGRESSING},
    {{"ready"}, {"spec.replicas<5"}, {0}, KSETTLE_STATE_FAILED},
    {{"ready"}, {"spec.replicas>5"}, {0}, KSETTLE_STATE_READY},
    {{"ready"}, {"jsonpath={.status.*}=7"}, {0}, KSETTLE_STATE_UNKNOWN},
    {{"create"}, {0}, {.spec = "'paused':[],"}, KSETTLE_STATE_UNKNOWN}, /* undecodable */
};

START_TEST(every_goal_must_be_met)
{
    engine_see(deployment_json(goals[_i].seen));
    scripted_pause(engine_cluster(), "pods", true);
    engine_open(WEB, .until = goals[_i].until, .fail_on = goals[_i].fail_on);
    ck_assert_msg(engine_verdict("web")->state == goals[_i].state, "%s",
                  engine_verdict("web")->message);
    ck_assert(engine_is_open() == (goals[_i].state == KSETTLE_STATE_READY));
}

START_TEST(a_watch_opens_and_closes_and_never_ends)
{
    engine_open(ALL, .mode = KSETTLE_GATE_WATCH, .stable_for_ms = 5000, .timeout_ms = 1,
                .no_causes = true);
    engine_see(READY);
    engine_wait(5000);
    engine_set_fresh(false);
    engine_set_fresh(true);
    engine_wait(4999);
    ck_assert(!engine_is_open());
    engine_wait(1);
    engine_see(DEPLOYMENT(.generation = 2, .image = "web:2", .stale = 1, .status = REFUSED));
    engine_wait(600000);
    engine_see_deleted(READY);
    assert_running();
    ck_assert_uint_eq(engine_count(), 0);
    ck_assert_str_eq(engine_trace(),
                     "synced;notice;added web ready;stable web ready;opened;stale;closed;fresh;"
                     "stable web ready;opened;modified web degraded;closed;deleted web missing;");
}

/* The model is the time since which the set has been fresh, not empty, and wholly ready. */
START_TEST(a_watch_agrees_with_a_model)
{
    enum {
        NAMES = 3,
        STABLE_MS = 100
    };
    ksettle__random random = {(uint64_t)_i};
    int states[NAMES] = {0}; /* absent, ready, unready */
    bool fresh = true;
    int64_t held_ms = -1;
    engine_open(ALL, .mode = KSETTLE_GATE_WATCH, .stable_for_ms = STABLE_MS, .no_causes = true);
    for (int step = 0; step < 300; step++) {
        const uint32_t which = ksettle__random_below(&random, NAMES);
        const uint32_t roll = ksettle__random_below(&random, 12);
        const char *json = DEPLOYMENT(.name = textf("d%u", which), .unavailable = roll == 2);
        if (roll == 0 || !fresh) {
            fresh = roll % 2;
            engine_set_fresh(fresh);
        } else {
            states[which] = roll == 1 ? 0 : roll == 2 ? 2 : 1;
            (roll == 1 ? engine_see_deleted : engine_see)(json);
        }
        const bool holds = fresh && (states[0] | states[1] | states[2]) == 1;
        const uint32_t pause_ms = ksettle__random_below(&random, STABLE_MS);
        engine_wait(pause_ms);
        held_ms = holds ? KSETTLE__MAX(held_ms, 0) + pause_ms : -1;
        ck_assert_msg(engine_is_open() == (held_ms >= STABLE_MS), "step %d", step);
    }
}

/* Under a full quota the surge is refused throughout a rollout that goes well. */
START_TEST(progress_within_a_spell_starts_it_anew)
{
    engine_open(WEB, .fail_after_ms = 60000);
    for (int stale = 3; stale > 0; stale--) {
        engine_see(DEPLOYMENT(.stale = stale, .status = REFUSED));
        engine_wait(59000);
        assert_running();
    }
    engine_see(DEPLOYMENT(.stale = 1, .unavailable = 1, .status = REFUSED));
    engine_see(DEPLOYMENT(.stale = 1, .status = REFUSED));
    engine_wait(1000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(a_followed_release_owes_nothing_for_the_last)
{
    engine_open(WEB, .fail_after_ms = 60000, .follow = true);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    engine_wait(59000);
    engine_see(DEPLOYMENT(.generation = 2, .unobserved = 1));
    engine_see(DEPLOYMENT(.generation = 2, .stale = 3, .status = REFUSED));
    engine_wait(59999);
    assert_running();
}

START_TEST(a_watch_that_resumes_with_no_loss_is_no_break)
{
    engine_see(READY);
    engine_open(WEB, .stable_for_ms = 30000);
    engine_wait(21000);
    engine_set_fresh(false);
    engine_wait(_i ? 20000 : 1000);
    assert_running();
    engine_set_fresh(true);
    engine_wait_for_end(8000);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_cluster_that_is_away_hides_no_failure_in_another)
{
    scripted_refuse(engine_other_cluster(), NULL, KSETTLE_ECONNECT);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    engine_open(WEB, .images = _i ? KSETTLE_LIST("web:1") : NULL);
    engine_wait_for_end(121000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(a_refusal_is_final_only_a_while_after_an_outage)
{
    scripted_refuse(engine_cluster(), NULL, KSETTLE_ECONNECT);
    engine_open(WEB);
    engine_wait(_i ? 15000 : 14000);
    scripted_refuse(engine_cluster(), NULL, KSETTLE_EFORBIDDEN);
    engine_settle();
    ck_assert(engine_ended() == (_i == 1));
}

/* A controller that names no generation wrote its status at 0, and the spec was written at 1. */
START_TEST(a_status_that_is_older_than_its_spec_is_held_for_a_time)
{
    static const char widget[] =
        "{'apiVersion':'example.com/v1','kind':'Widget','metadata':{'name':'w','namespace':'shop',"
        "'uid':'w','managedFields':[{'time':'2027-01-15T08:00:01Z','fieldsV1':{'f:spec':{}}},"
        "{'time':'2027-01-15T08:00:0%dZ','fieldsV1':{'f:status':{}}}]},"
        "'status':{'conditions':[{'type':'Ready','status':'True'}]}}";
    scripted_serve(engine_cluster(), "example.com/v1", "Widget", "widgets", true);
    scripted_put(engine_cluster(), test_managed_object(textf(widget, 0)));
    engine_open(.targets = KSETTLE_LIST("widgets/w"), .timeout_ms = 5000);
    engine_wait(_i ? 2000 : 19999);
    assert_running();
    if (_i)
        scripted_put(engine_cluster(), test_managed_object(textf(widget, 3)));
    engine_wait(1);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(spells_add_up_across_readiness_that_does_not_last)
{
    engine_open(BOTH, .fail_after_ms = 60000, .stable_for_ms = 30000);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    engine_wait(10000);
    engine_see(READY);
    engine_wait(_i ? 30000 : 29999);
    engine_see(DEPLOYMENT(.unavailable = 1, .status = REFUSED));
    engine_wait(_i ? 59999 : 20000);
    assert_running();
    engine_wait(1);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(an_autoscaler_with_a_wrong_target_fails_though_its_status_is_behind)
{
    engine_see("{'apiVersion':'autoscaling/v2','kind':'HorizontalPodAutoscaler','metadata':{"
               "'name':'web','namespace':'shop','uid':'a','resourceVersion':'1','generation':2},"
               "'status':{'observedGeneration':1,'conditions':[{'type':'AbleToScale',"
               "'status':'False','reason':'FailedGetScale','observedGeneration':2}]}}");
    engine_open(.targets = KSETTLE_LIST("hpa/web"));
    engine_wait_for_end(3600 * 1000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests, all_must_hold_at_one_moment);
    tcase_add_loop_test(tests, passes_only_on_fresh_watches_of_served_kinds, 0, 2);
    tcase_add_test(tests, a_time_out_names_the_object_and_the_clock);
    tcase_add_loop_test(tests, stability_restarts_after_any_break_and_ends_in_a_list, 0, 2);
    tcase_add_test(tests, a_list_confirms_only_the_hold_that_asked_for_it);
    tcase_add_loop_test(tests, a_hold_that_is_over_outlasts_a_stale_cache_but_not_a_change, 0, 2);
    tcase_add_loop_test(tests, a_selector_must_match_enough, 0, 2);
    tcase_add_loop_test(tests, nothing_is_enough_for_a_shard_or_a_deletion, 0, 2);
    tcase_add_loop_test(tests, degraded_fails_only_when_it_lasts, 0, 2);
    tcase_add_loop_test(tests, trouble_counts_from_its_first_sign_until_progress_or_a_calm, 0, 3);
    tcase_add_test(tests, stale_causes_fail_nothing);
    tcase_add_loop_test(tests, a_deadline_that_passes_during_the_wait_is_believed_unless_ignored, 0,
                        2);
    tcase_add_loop_test(tests, an_earlier_deadline_is_doubted_for_a_while, 0, 3);
    tcase_add_loop_test(tests, judging_once_waits_for_findings_and_weighs_the_deadline_by_them, 0,
                        2);
    tcase_add_loop_test(tests, a_minimum_counts_only_pods_that_are_surely_new, 0,
                        KSETTLE__COUNT(minimums));
    tcase_add_loop_test(tests, a_dependency_needs_enough_pods_old_or_new, 0,
                        KSETTLE__COUNT(dependencies));
    tcase_add_loop_test(tests, no_replicas_are_never_enough, 0, 2);
    tcase_add_loop_test(tests, a_pause_does_as_it_is_told, 0, 3);
    tcase_add_loop_test(tests, every_goal_must_be_met, 0, KSETTLE__COUNT(goals));
    tcase_add_test(tests, a_watch_opens_and_closes_and_never_ends);
    tcase_add_loop_test(tests, a_watch_agrees_with_a_model, 0, 3);
    tcase_add_test(tests, progress_within_a_spell_starts_it_anew);
    tcase_add_test(tests, a_followed_release_owes_nothing_for_the_last);
    tcase_add_loop_test(tests, a_watch_that_resumes_with_no_loss_is_no_break, 0, 2);
    tcase_add_loop_test(tests, a_cluster_that_is_away_hides_no_failure_in_another, 0, 2);
    tcase_add_loop_test(tests, a_refusal_is_final_only_a_while_after_an_outage, 0, 2);
    tcase_add_loop_test(tests, a_status_that_is_older_than_its_spec_is_held_for_a_time, 0, 2);
    tcase_add_loop_test(tests, spells_add_up_across_readiness_that_does_not_last, 0, 2);
    tcase_add_test(tests, an_autoscaler_with_a_wrong_target_fails_though_its_status_is_behind);
}
