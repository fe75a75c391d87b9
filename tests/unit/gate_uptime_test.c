/* The hold on containers that have not run long enough, as traces on a virtual clock. */
#include "base/macros.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/private.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("Deployment/web"), .min_uptime_ms = 10000
#define PROBED "'readinessProbe':{'periodSeconds':10},"
#define LIVE "'livenessProbe':{'periodSeconds':2,'timeoutSeconds':1,'failureThreshold':3},"

/* Times are seconds on the engine's clock, which starts at 1. */
typedef struct sample {
    const char *name;
    const char *spec; /* more members of the container, each followed by a comma */
    int started;
    int restarts;
    int previous_run;
    int skew; /* of the node's clock */
    bool down;
    bool forgets_last_run;
    bool sidecar;
} sample;

static int version;

static const char *stamp(int seconds)
{
    char text[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(text, SCRIPTED_EPOCH_S + seconds);
    return textf("'%s'", text);
}

#define show_pod(...) show_pod_like((sample){__VA_ARGS__})
static void show_pod_like(sample pod)
{
    const char *name = pod.name ? pod.name : "a";
    const int born = pod.started - pod.previous_run;
    const char *state = pod.down
                            ? "'waiting':{}"
                            : textf("'running':{'startedAt':%s}", stamp(pod.started + pod.skew));
    const char *last = textf("'terminated':{'exitCode':0,'startedAt':%s,'finishedAt':%s}",
                             stamp(born + pod.skew), stamp(pod.started + pod.skew));
    engine_see(textf(
        "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'%s','namespace':'shop','uid':'%s',"
        "'resourceVersion':'%d','creationTimestamp':%s,'labels':{'pod-template-hash':'h'},"
        "'ownerReferences':[{'kind':'ReplicaSet','name':'web-h','uid':'h','controller':true}]},"
        "'spec':{'%s':[{%s%s'name':'app'}]},'status':{'phase':'Running','startTime':%s,"
        "'conditions':[{'type':'Ready','status':'%s'}],"
        "'%s':[{'name':'app','restartCount':%d,'state':{%s},'lastState':{%s}}]}}",
        name, name, ++version, stamp(born), pod.sidecar ? "initContainers" : "containers",
        pod.spec ? pod.spec : "", pod.sidecar ? "'restartPolicy':'Always'," : "",
        stamp(born + pod.skew), pod.down ? "False" : "True",
        pod.sidecar ? "initContainerStatuses" : "containerStatuses", pod.restarts, state,
        pod.restarts && !pod.forgets_last_run ? last : ""));
}

static void fail_liveness(int first, int last, int count)
{
    engine_see(textf("{'apiVersion':'v1','kind':'Event','metadata':{'name':'e','namespace':'shop','"
                     "resourceVersion':'%d'},"
                     "'involvedObject':{'uid':'a','name':'a','kind':'Pod','fieldPath':'spec."
                     "containers{app}'},'type':'Warning',"
                     "'reason':'Unhealthy','message':'Liveness probe failed: 500','count':%d,"
                     "'firstTimestamp':%s,'lastTimestamp':%s}",
                     ++version, count, stamp(first), stamp(last)));
}

/* Lets time pass until `second`, or until the wait ends. */
static void run_to(int second)
{
    engine_wait_for_end((uint64_t)second * 1000 - engine_now());
}

/* The gate looks at pods again at the next tenth of a second. */
#define assert_passed_at(second)                                                                   \
    do {                                                                                           \
        assert_outcome(KSETTLE_OUTCOME_READY);                                                     \
        ck_assert_uint_ge(engine_now(), (uint64_t)(second)*1000);                                  \
        ck_assert_uint_le(engine_now(), (uint64_t)(second)*1000 + 100);                            \
    } while (0)

static const struct {
    sample pod;
    int passes_at;
} holds[] = {
    {{.started = 1}, 11},
    {{.started = 1, .sidecar = true}, 11},
    {{.started = -4}, 11},
    {{.started = -65}, 6},
    {{.started = -3600}, 1},
    {{.started = 1, .spec = PROBED}, 1},
    {{.started = 1, .spec = "'startupProbe':{'periodSeconds':1},"}, 1},
    {{.started = 1, .spec = PROBED, .restarts = 1, .previous_run = 2}, 11},
    {{.started = 1, .spec = PROBED, .restarts = 1, .previous_run = 20}, 24},
    {{.started = 1, .restarts = 2, .previous_run = 40, .forgets_last_run = true}, 24},
    {{.started = 1, .restarts = 1, .previous_run = 5000}, 61},
    {{.started = -3600, .restarts = 9, .previous_run = 5000}, 1},
    {{.started = 1, .skew = -3600}, 11},
    {{.started = 1, .skew = 3600}, 11},
    {{.started = -7200, .skew = -3600}, 1},
    {{.started = 1, .spec = "'livenessProbe':{'periodSeconds':10},"}, 14},
};

START_TEST(a_container_is_believed_once_it_has_run_long_enough)
{
    show_pod_like(holds[_i].pod);
    engine_see(DEPLOYMENT(.replicas = 1));
    engine_open(WEB);
    run_to(100);
    assert_passed_at(holds[_i].passes_at);
    ck_assert(ksettle__text_starts_with(
        engine_trace(), holds[_i].passes_at == 1 ? "added web ready;" : "added web progressing;"));
}

START_TEST(without_the_servers_clock_only_what_was_seen_counts)
{
    scripted_hide_clock(engine_cluster());
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = -3600);
    engine_open(WEB);
    run_to(6);
    show_pod(.started = -3600);
    run_to(100);
    assert_passed_at(11);
}

/* The Deployment's status may never show a container that is restarted at once. */
START_TEST(a_container_that_keeps_ending_never_passes)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1);
    engine_open(WEB, .timeout_ms = 30000 + (uint32_t)_i * 1000);
    for (int run = 1; run_to(1 + run * 4), !engine_ended(); run++)
        show_pod(.started = 1 + run * 4, .restarts = run, .previous_run = 4);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "container app of pod a was restarted");
}

START_TEST(a_failing_liveness_probe_holds_until_it_passes_or_has_killed)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1, .spec = LIVE);
    engine_open(WEB);
    run_to(9);
    fail_liveness(5, 9, _i ? 3 : 2);
    assert_contains(engine_verdict("web")->message, "has failed its liveness probe");
    run_to(100);
    assert_passed_at(_i ? 44 : 14);
}

START_TEST(what_rolled_out_in_time_finishes_its_hold_after_the_deadline)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1, .restarts = _i == 2, .previous_run = _i == 2 ? 7 : 0);
    engine_open(WEB, .timeout_ms = 5000, .stable_for_ms = _i == 1 ? 4000 : 0);
    run_to(100);
    assert_passed_at(11);
}

START_TEST(one_restart_after_a_long_run_is_nothing_wrong)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1, .spec = PROBED, .restarts = 1, .previous_run = 5000);
    engine_open(WEB, .timeout_ms = 20000);
    run_to(100);
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_passed_at(61);
}

START_TEST(a_crash_that_is_heard_of_at_the_deadline_starts_the_hold_again)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1);
    engine_open(WEB, .timeout_ms = 5000);
    scripted_pause(engine_cluster(), "pods", true);
    show_pod(.started = 5, .restarts = 1, .previous_run = 4);
    engine_wait(5000);
    assert_running();
    scripted_pause(engine_cluster(), "pods", false);
    run_to(100);
    assert_passed_at(16);
}

START_TEST(a_hold_that_time_ends_is_confirmed_and_a_stale_report_passes_nothing)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1);
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_open(WEB);
    run_to(12);
    ck_assert(scripted_confirming(engine_cluster()));
    scripted_set_fresh(engine_cluster(), "pods", false);
    scripted_release_confirmations(engine_cluster());
    run_to(20);
    assert_running();
    engine_set_fresh(true);
    assert_passed_at(20);
}

START_TEST(pods_that_the_status_counts_are_looked_for_before_a_pass)
{
    engine_see(DEPLOYMENT(.replicas = 2));
    show_pod(.started = -3600);
    scripted_set_confirmations(engine_cluster(), CONFIRM_ON_RELEASE);
    engine_open(WEB);
    ck_assert(scripted_confirming(engine_cluster()));
    if (_i)
        show_pod(.name = "b", .started = 1);
    scripted_set_confirmations(engine_cluster(), CONFIRM_IN_ORDER);
    scripted_release_confirmations(engine_cluster());
    run_to(100);
    assert_passed_at(_i ? 11 : 1);
}

START_TEST(where_some_pods_are_enough_only_those_must_last)
{
    engine_see(DEPLOYMENT(.replicas = 4, .unavailable = 1));
    show_pod(.name = "a", .started = 1);
    show_pod(.name = "b", .started = -4);
    show_pod(.name = "c", .down = true);
    show_pod(.name = "d", .started = -3600);
    engine_open(WEB, .min_available = "2");
    run_to(100);
    assert_passed_at(11);
}

START_TEST(a_minimum_uptime_that_is_given_holds_any_goal)
{
    static const char *const goals[] = {"condition=Available", "updated", "spec.replicas>0"};
    engine_see(DEPLOYMENT(.replicas = 1,
                          .status = "'conditions':[{'type':'Available','status':'True'}],"));
    show_pod(.started = 1);
    engine_open(WEB, .until = KSETTLE_LIST(goals[_i]));
    run_to(100);
    assert_passed_at(11);
}

START_TEST(a_probed_container_is_held_by_a_liveness_probe_that_fails)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = -14,
             .spec = PROBED "'livenessProbe':{'periodSeconds':10,'failureThreshold':3},");
    fail_liveness(-4, -4, 1);
    engine_open(WEB);
    assert_contains(engine_verdict("web")->message, "has failed its liveness probe");
    run_to(100);
    assert_passed_at(10);
}

START_TEST(a_kubelet_that_has_stopped_sending_warnings_has_not_cleared_a_liveness_probe)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = -14,
             .spec = PROBED "'livenessProbe':{'periodSeconds':1,'failureThreshold':30},");
    fail_liveness(-14, -4, 25);
    engine_open(WEB);
    run_to(100);
    assert_passed_at(51);
}

static const struct {
    sample pod;
    ksettle_outcome outcome;
} glances[] = {
    {{.started = 1}, KSETTLE_OUTCOME_READY},
    {{.started = -3600, .restarts = 1, .previous_run = 5}, KSETTLE_OUTCOME_READY},
    {{.started = -2, .restarts = 3, .previous_run = 5}, KSETTLE_OUTCOME_PENDING},
};

START_TEST(one_look_believes_a_young_container_but_not_one_between_crashes)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod_like(glances[_i].pod);
    ksettle_gate_opts opts = {
        .size = sizeof opts, .mode = KSETTLE_GATE_ONCE, .targets = KSETTLE_LIST("Deployment/web")};
    engine_open_with_defaults(&opts);
    assert_outcome(glances[_i].outcome);
}

static const char *weaker_evidence(void)
{
    ksettle__item_checks checks;
    ksettle__item_list_checks(engine_item("web"), &checks);
    return checks.weaker[0] ? checks.weaker[0] : "";
}

START_TEST(without_pods_the_counts_must_last)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    scripted_refuse(engine_cluster(), "pods", KSETTLE_EFORBIDDEN);
    engine_open(WEB, .no_causes = _i);
    run_to(6);
    engine_see(DEPLOYMENT(.replicas = 1, .unavailable = 1));
    engine_see(DEPLOYMENT(.replicas = 1));
    run_to(100);
    assert_passed_at(16);
    assert_contains(weaker_evidence(), "its pods were not read");
}

START_TEST(a_node_that_is_silent_holds_until_it_would_be_known_as_lost)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1);
    scripted_pause(engine_cluster(), "log", !_i);
    scripted_end_logs(engine_cluster(), "a", _i);
    engine_open(WEB);
    run_to(70);
    assert_running();
    run_to(72 + _i);
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_evidence(), "its node gave no answer");
}

START_TEST(events_that_fail_midway_hold_nothing)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1, .spec = LIVE);
    engine_open(WEB);
    run_to(5);
    scripted_refuse(engine_cluster(), "events", KSETTLE_EBUSY);
    run_to(100);
    assert_passed_at(11);
}

START_TEST(a_watch_does_not_open_on_pods_that_it_has_yet_to_see)
{
    engine_see(DEPLOYMENT(.replicas = 1, .unavailable = 1));
    engine_open(WEB, .mode = KSETTLE_GATE_WATCH);
    engine_see(DEPLOYMENT(.replicas = 1));
    engine_wait(5000);
    ck_assert(!engine_is_open());
    show_pod(.started = 1);
    engine_wait(11000);
    ck_assert(engine_is_open());
}

START_TEST(a_watch_looks_at_proven_pods_again_after_a_gap)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = -3600);
    engine_open(WEB, .mode = KSETTLE_GATE_WATCH);
    engine_wait(59000);
    ck_assert(engine_is_open());
    show_pod(.started = 59, .restarts = 3, .previous_run = 5);
    scripted_put(engine_cluster(), test_object(DEPLOYMENT(.replicas = 1)));
    scripted_skip(engine_cluster(), "deployments");
    engine_wait(1000);
    ck_assert(!engine_is_open());
}

/* What really happens to a container that restarts at once, and what gets in the gate's way. */
typedef struct fate {
    int lasts; /* each run; 0 is for ever */
    int lag;   /* of the kubelet's reports, after the first */
    int timeout;
    int throttled_from; /* pods, for 15 s */
    ksettle_code log_refusal;
} fate;

static void play(const fate *self)
{
    engine_see(DEPLOYMENT(.replicas = 1));
    show_pod(.started = 1);
    scripted_refuse(engine_cluster(), "log", self->log_refusal);
    engine_open(WEB, .timeout_ms = (uint32_t)self->timeout * 1000);
    for (int age = 1; run_to(1 + age), !engine_ended(); age++) {
        const int told = age - self->lag;
        if (age == self->throttled_from || age == self->throttled_from + 15)
            scripted_refuse(engine_cluster(), "pods",
                            age == self->throttled_from ? KSETTLE_EBUSY : 0);
        if (self->lasts && age % self->lasts == 0) {
            scripted_end_logs(engine_cluster(), "a", true);
            engine_settle();
            scripted_end_logs(engine_cluster(), "a", false);
        }
        if (self->lasts && told > 0 && told % self->lasts == 0)
            show_pod(.started = 1 + told, .restarts = told / self->lasts,
                     .previous_run = self->lasts);
        engine_settle();
    }
}

START_TEST(a_pass_implies_that_the_container_stayed_up_or_names_weaker_evidence)
{
    static const ksettle_code refusals[] = {0, 0, KSETTLE_EFORBIDDEN, KSETTLE_EBUSY};
    ksettle__random random = {(uint64_t)_i};
    int passes = 0;
    for (int i = 0; i < 25; i++) {
        fate drawn = {.timeout = 2 + (int)ksettle__random_below(&random, 40)};
        if (ksettle__random_below(&random, 3))
            drawn.lasts = 2 + (int)ksettle__random_below(&random, 8);
        drawn.lag = (int)ksettle__random_below(&random, 45);
        drawn.throttled_from = 1 + (int)ksettle__random_below(&random, 60);
        drawn.log_refusal = refusals[ksettle__random_below(&random, KSETTLE__COUNT(refusals))];
        play(&drawn);
        const bool passed = ksettle_gate_outcome(engine) == KSETTLE_OUTCOME_READY;
        const bool is_excused = drawn.log_refusal == KSETTLE_EFORBIDDEN && *weaker_evidence() &&
                                drawn.lasts + drawn.lag > 10;
        ck_assert_msg(!passed || (engine_now() >= 11000 && (!drawn.lasts || is_excused)),
                      "history %d passed: %s", i, engine_trace());
        if (!drawn.lasts && drawn.throttled_from > 11 && drawn.log_refusal != KSETTLE_EBUSY)
            assert_outcome(KSETTLE_OUTCOME_READY);
        passes += passed;
        engine_close();
    }
    ck_assert_int_gt(passes, 0);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_loop_test(tests, a_container_is_believed_once_it_has_run_long_enough, 0,
                        KSETTLE__COUNT(holds));
    tcase_add_test(tests, without_the_servers_clock_only_what_was_seen_counts);
    tcase_add_loop_test(tests, a_container_that_keeps_ending_never_passes, 0, 4);
    tcase_add_loop_test(tests, a_failing_liveness_probe_holds_until_it_passes_or_has_killed, 0, 2);
    tcase_add_loop_test(tests, what_rolled_out_in_time_finishes_its_hold_after_the_deadline, 0, 3);
    tcase_add_test(tests, one_restart_after_a_long_run_is_nothing_wrong);
    tcase_add_test(tests, a_crash_that_is_heard_of_at_the_deadline_starts_the_hold_again);
    tcase_add_test(tests, a_hold_that_time_ends_is_confirmed_and_a_stale_report_passes_nothing);
    tcase_add_loop_test(tests, pods_that_the_status_counts_are_looked_for_before_a_pass, 0, 2);
    tcase_add_test(tests, a_probed_container_is_held_by_a_liveness_probe_that_fails);
    tcase_add_loop_test(tests, one_look_believes_a_young_container_but_not_one_between_crashes, 0,
                        KSETTLE__COUNT(glances));
    tcase_add_loop_test(tests, without_pods_the_counts_must_last, 0, 2);
    tcase_add_loop_test(tests, a_node_that_is_silent_holds_until_it_would_be_known_as_lost, 0, 2);
    tcase_add_test(tests, events_that_fail_midway_hold_nothing);
    tcase_add_loop_test(tests, a_pass_implies_that_the_container_stayed_up_or_names_weaker_evidence,
                        0, 4);
    tcase_add_test(tests,
                   a_kubelet_that_has_stopped_sending_warnings_has_not_cleared_a_liveness_probe);
    tcase_add_test(tests, a_watch_does_not_open_on_pods_that_it_has_yet_to_see);
    tcase_add_test(tests, a_watch_looks_at_proven_pods_again_after_a_gap);
    tcase_add_test(tests, where_some_pods_are_enough_only_those_must_last);
    tcase_add_loop_test(tests, a_minimum_uptime_that_is_given_holds_any_goal, 0, 3);
}
