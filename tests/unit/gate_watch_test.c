/* What only a gate that never ends has to get right, as traces on a virtual clock. */
#include "base/time.h"
#include "gate/private.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define watch(...)                                                                                 \
    engine_open_with_defaults(                                                                     \
        KSETTLE_OPTS(ksettle_gate_opts, .mode = KSETTLE_GATE_WATCH, __VA_ARGS__))
#define WEB .targets = KSETTLE_LIST("deploy/web")
#define REVISION "'annotations':{'deployment.kubernetes.io/revision':'1'},"
#define LIVE "'livenessProbe':{'periodSeconds':2,'timeoutSeconds':1,'failureThreshold':3},"

static const char *stamp(int seconds_ago)
{
    char text[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(text, SCRIPTED_EPOCH_S + (int64_t)engine_now() / 1000 - seconds_ago);
    return textf("'%s'", text);
}

/* A Ready pod of web. Each earlier run lasted 20 s. */
static void show_pod(const char *name, const char *spec, int age, int restarts)
{
    static int version;
    engine_see(textf(
        "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'%s','namespace':'shop','uid':'%s',"
        "'resourceVersion':'%d','labels':{'pod-template-hash':'h'},"
        "'ownerReferences':[{'kind':'ReplicaSet','name':'web-h','uid':'h','controller':true}]},"
        "'spec':{'containers':[{%s'name':'app'}]},'status':{'phase':'Running',"
        "'conditions':[{'type':'Ready','status':'True'}],'containerStatuses':[{'name':'app',"
        "'restartCount':%d,'state':{'running':{'startedAt':%s}},"
        "'lastState':{'terminated':{'exitCode':1,'startedAt':%s,'finishedAt':%s}}}]}}",
        name, name, ++version, spec, restarts, stamp(age), stamp(age + 20), stamp(age)));
}

static const char *pod_watches(void)
{
    return scripted_watches(engine_cluster(), "pods");
}

START_TEST(the_gate_stays_closed_between_crashes_and_pods_are_watched_only_meanwhile)
{
    engine_see(DEPLOYMENT());
    show_pod("a", "", 3600, 0);
    watch(WEB);
    ck_assert(engine_is_open());
    ck_assert_str_eq(scripted_cached(engine_cluster(), "pods"), "");
    engine_wait(13200);
    ck_assert_str_eq(pod_watches(), "");

    const uint64_t crashed_ms = engine_now();
    engine_clear_trace();
    for (int restarts = 1; restarts < 4; restarts++) {
        engine_see(DEPLOYMENT(.unavailable = 1));
        show_pod("a", "", 0, restarts);
        engine_see(DEPLOYMENT());
        engine_wait(20000);
    }
    assert_lacks(engine_trace(), "ready");
    ck_assert_uint_eq(ksettle__item_unsettled_since_ms(engine_item("web")), crashed_ms);
    engine_wait(4000);
    ck_assert(engine_is_open());
    engine_wait(13200);
    ck_assert_str_eq(pod_watches(), "");
}

START_TEST(pods_are_kept_for_as_long_as_a_liveness_probe_could_count)
{
    engine_see(DEPLOYMENT());
    show_pod("a", LIVE, 0, 0);
    watch(WEB);
    engine_wait(25000);
    ck_assert(engine_is_open());
    ck_assert_str_ne(pod_watches(), "");
    engine_wait(60000);
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL),
                     "deployments/shop[metadata.name=web]");
}

START_TEST(without_pods_a_dependency_must_stay_available_and_may_then_be_released_again)
{
    engine_see(DEPLOYMENT());
    watch(WEB, .until = KSETTLE_LIST("available"), .no_causes = true);
    engine_wait(9000);
    engine_see(DEPLOYMENT(.unavailable = 3));
    engine_see(DEPLOYMENT());
    engine_wait(9000);
    assert_lacks(engine_trace(), "opened");
    engine_wait(1100);
    engine_see(DEPLOYMENT(.generation = 2, .unobserved = 1));
    engine_see(DEPLOYMENT(.generation = 2, .stale = 2, .unavailable = 1));
    ck_assert(engine_is_open());
    assert_lacks(engine_trace(), "closed");
}

START_TEST(a_change_of_counts_has_the_pods_looked_at_again)
{
    engine_see(DEPLOYMENT());
    show_pod("a", "", 3600, 0);
    watch(WEB, .until = KSETTLE_LIST("available"));
    engine_wait(13200);
    ck_assert(engine_is_open() && !*pod_watches());
    show_pod("a", "", 0, 1);
    engine_see(DEPLOYMENT(.unavailable = 2));
    ck_assert(!engine_is_open());
}

START_TEST(an_outage_changes_no_item)
{
    static const char *const plurals[] = {"deployments", "replicasets", "events", "pods"};
    engine_see(DEPLOYMENT(.unavailable = 1, .stale = 2, .metadata = REVISION,
                          .status = "'conditions':[{'type':'Progressing','status':'False','reason':"
                                    "'ProgressDeadlineExceeded','message':'\\\"web-h\\\"'}],"));
    engine_see(
        "{'apiVersion':'apps/v1','kind':'ReplicaSet','metadata':{" REVISION
        "'name':'web-h','namespace':'shop','uid':'h','labels':{'pod-template-hash':'h'},"
        "'ownerReferences':[{'kind':'Deployment','name':'web','uid':'u1','controller':true}]}}");
    watch(WEB);
    engine_wait(5000);
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_FAILED);
    engine_clear_trace();
    for (int step = 0; step < 8; step++) {
        scripted_set_fresh(engine_cluster(), plurals[(step + _i) % 4], step >= 4);
        engine_settle();
        engine_wait(2000);
    }
    assert_lacks(engine_trace(), "web");
}

START_TEST(a_shard_says_that_it_is_one_and_does_not_vouch_for_the_others)
{
    const uint32_t own = ksettle_shard_of("shop", "web", 3);
    ck_assert_uint_ne(ksettle_shard_of("shop", "cart", 3), own);
    engine_see(DEPLOYMENT());
    watch(.targets = _i ? KSETTLE_LIST("deploy/web", "deploy/cart") : KSETTLE_LIST("deploy"),
          .shard = own, .shard_count = 3);
    char why[200];
    ck_assert(ksettle_gate_is_open(engine, NULL, why, sizeof why) == !_i);
    assert_contains(why, textf("shard %u/3: Deployment shop/%s", own,
                               _i ? "cart is another shard's" : "web is ready"));
    ck_assert(ksettle_gate_is_open(engine, "deploy", why, sizeof why) == !_i);
    ck_assert(!ksettle_gate_is_open(engine, "deploy/cart", why, sizeof why));
    ck_assert(ksettle_gate_is_open(engine, "deploy/web", why, sizeof why));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests,
                   the_gate_stays_closed_between_crashes_and_pods_are_watched_only_meanwhile);
    tcase_add_test(tests, pods_are_kept_for_as_long_as_a_liveness_probe_could_count);
    tcase_add_test(tests,
                   without_pods_a_dependency_must_stay_available_and_may_then_be_released_again);
    tcase_add_test(tests, a_change_of_counts_has_the_pods_looked_at_again);
    tcase_add_loop_test(tests, an_outage_changes_no_item, 0, 4);
    tcase_add_loop_test(tests, a_shard_says_that_it_is_one_and_does_not_vouch_for_the_others, 0, 2);
}
