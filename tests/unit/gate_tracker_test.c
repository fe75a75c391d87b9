/* Which watches a gate holds beneath its targets, and which logs it reads. */
#include "base/macros.h"
#include "gate/private.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("deploy/web")
#define SELECTOR "'selector':{'matchLabels':{'app':'web'}},"
#define REVISION "'annotations':{'deployment.kubernetes.io/revision':'1'},"
#define ROLLING DEPLOYMENT(.unavailable = 1, .spec = SELECTOR, .metadata = REVISION)
#define RUNNING "'state':{'running':{'startedAt':'2026-01-01T00:00:00Z'}}"
#define LOOPING                                                                                    \
    "'restartCount':2,'lastState':{'terminated':{'exitCode':3,"                                    \
    "'finishedAt':'2026-01-01T00:00:00Z'}},'state':{'waiting':{'reason':'CrashLoopBackOff'}}"

static const char *pod(const char *ns, const char *name, const char *owner_kind, const char *owner,
                       const char *status)
{
    return textf("{'apiVersion':'v1','kind':'Pod','metadata':{'name':'%s','namespace':'%s',"
                 "'uid':'%s','labels':{'app':'web','pod-template-hash':'h'},'ownerReferences':"
                 "[{'kind':'%s','name':'%s','uid':'%s','controller':true}]},"
                 "'spec':{'containers':[{'name':'main'}]},'status':{'phase':'Running',"
                 "'containerStatuses':[{'name':'main',%s}]}}",
                 name, ns, name, owner_kind, owner, owner, status);
}

static const char *web_pod(const char *name, const char *status)
{
    return pod("shop", name, "ReplicaSet", "web-h", status);
}

static const char *unready_set(const char *ns, const char *name)
{
    return textf("{'apiVersion':'apps/v1','kind':'StatefulSet','metadata':{'name':'%s',"
                 "'namespace':'%s','uid':'%s'},'status':{'observedGeneration':1}}",
                 name, ns, name);
}

START_TEST(pods_are_watched_only_while_something_is_unfinished)
{
    engine_see(DEPLOYMENT(.spec = SELECTOR));
    engine_open(WEB, .mode = KSETTLE_GATE_WATCH);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "pods"), "");
    engine_see(ROLLING);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "pods"), "pods/shop[app=web]");
    engine_see(DEPLOYMENT(.spec = SELECTOR));
    engine_wait(10000);
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL),
                     "deployments/shop[metadata.name=web]");
}

START_TEST(without_permission_for_pods_the_gate_says_so)
{
    scripted_refuse(engine_cluster(), "pods", KSETTLE_EFORBIDDEN);
    engine_see(ROLLING);
    engine_open(WEB);
    assert_contains(engine_notices(), "resources: [\"pods\"], verbs: [\"list\", \"watch\"]}");
    ck_assert_str_eq(ksettle__item_causes_note(engine_item("web")),
                     "there is no permission to read its pods");
    engine_see(DEPLOYMENT(.spec = SELECTOR));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static void add_failing_sets(int namespaces)
{
    for (int i = 0; i < namespaces; i++) {
        const char *ns = textf("n%d", i);
        const char *name = textf("db%d", i);
        engine_see(unready_set(ns, name));
        engine_see(pod(ns, textf("%s-0", name), "StatefulSet", name, LOOPING));
    }
}

START_TEST(past_a_few_namespaces_one_watch_takes_in_all)
{
    add_failing_sets(12);
    engine_open(.targets = KSETTLE_LIST("sts"), .ns = KSETTLE_ALL_NAMESPACES);
    ck_assert_uint_eq(ksettle__gate_count_in(engine, KSETTLE_STATE_DEGRADED), 12);
    ck_assert_uint_eq(count_occurrences(scripted_watches(engine_cluster(), "pods"), "pods/"), 9);
}

START_TEST(where_that_is_forbidden_namespaces_take_turns)
{
    add_failing_sets(30);
    scripted_refuse(engine_cluster(), "pods/*", KSETTLE_EFORBIDDEN);
    scripted_refuse(engine_cluster(), "events/*", KSETTLE_EFORBIDDEN);
    engine_open(.targets = KSETTLE_LIST("sts"), .ns = KSETTLE_ALL_NAMESPACES,
                .mode = _i ? KSETTLE_GATE_ONCE : KSETTLE_GATE_WATCH);
    engine_wait(10000);
    ck_assert_uint_eq(ksettle__gate_count_in(engine, KSETTLE_STATE_DEGRADED), 30);
    ck_assert_uint_le(count_occurrences(scripted_watches(engine_cluster(), NULL), "/n"), 48);
    ck_assert((strstr(engine_notices(), "followed in turns") == NULL) == _i);
}

START_TEST(pods_that_were_filtered_out_are_listed_for_an_item_that_comes_late)
{
    engine_see(unready_set("shop", "db"));
    engine_see(pod("shop", "late-0", "StatefulSet", "late", LOOPING));
    engine_open(.targets = KSETTLE_LIST("sts"), .mode = KSETTLE_GATE_WATCH);
    engine_wait(5000);
    engine_see(unready_set("shop", "late"));
    engine_wait(100);
    ck_assert_str_eq(engine_verdict("late")->reason, "CrashLoopBackOff");
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "pods"), 2);
}

START_TEST(only_the_unready_pods_of_items_are_held_in_memory)
{
    engine_see(ROLLING);
    engine_see(web_pod("sick", LOOPING));
    engine_see(pod("shop", "other", "ReplicaSet", "api-h", LOOPING));
    engine_see(pod("shop", "db-0", "StatefulSet", "db", LOOPING));
    engine_see(
        "{'apiVersion':'v1','kind':'Event','metadata':{'name':'e','namespace':'shop'},"
        "'type':'Warning','reason':'BackOff','involvedObject':{'kind':'Pod','name':'db-0'}}");
    engine_open(.targets = KSETTLE_LIST("deploy"), .mode = KSETTLE_GATE_WATCH);
    ck_assert_str_eq(scripted_cached(engine_cluster(), NULL), " Deployment/web Pod/sick");
    engine_see(web_pod("sick", RUNNING "}],'conditions':[{'type':'Ready','status':'True'"));
    ck_assert_str_eq(scripted_cached(engine_cluster(), "pods"), "");
}

START_TEST(judging_once_waits_for_causes_until_their_list_fails)
{
    scripted_pause(engine_cluster(), "pods", true);
    engine_see(ROLLING);
    engine_open(WEB, .mode = KSETTLE_GATE_ONCE);
    engine_wait(13000);
    assert_running();
    scripted_refuse(engine_cluster(), "pods", KSETTLE_ETIMEDOUT);
    scripted_pause(engine_cluster(), "pods", false);
    engine_wait(100);
    assert_outcome(KSETTLE_OUTCOME_PENDING);
}

/* A list that takes long, as among thousands of failing pods, leaves its cache stale at first. */
START_TEST(judging_once_waits_for_a_stale_list_of_pods_until_it_is_fresh_or_fails)
{
    scripted_pause(engine_cluster(), "events", true);
    engine_see(unready_set("shop", "db"));
    engine_see(pod("shop", "db-0", "StatefulSet", "db", LOOPING));
    engine_open(.targets = KSETTLE_LIST("sts"), .mode = KSETTLE_GATE_ONCE);
    scripted_set_fresh(engine_cluster(), "pods", false);
    engine_settle();
    scripted_pause(engine_cluster(), "events", false);
    engine_wait(1000);
    assert_running();

    if (_i)
        scripted_refuse(engine_cluster(), "pods", KSETTLE_ETIMEDOUT);
    scripted_set_fresh(engine_cluster(), "pods", true);
    engine_wait(100);
    assert_outcome(KSETTLE_OUTCOME_PENDING);
    if (_i)
        assert_contains(ksettle__item_causes_note(engine_item("db")), "cannot be read just now");
    else
        ck_assert_str_eq(engine_verdict("db")->reason, "CrashLoopBackOff");
}

static const char *failed_pod(const char *owner_kind, const char *owner)
{
    return textf(
        "{'apiVersion':'v1','kind':'Pod','metadata':{'name':'old','namespace':'shop',"
        "'uid':'p','ownerReferences':[{'apiVersion':'%s','kind':'%s','name':'%s','uid':'%s',"
        "'controller':true}]},'status':{'phase':'Failed','reason':'Evicted'}}",
        *owner_kind == 'J' ? "batch/v1" : "apps/v1", owner_kind, owner, owner);
}

static const char *replica_set(int replicas)
{
    return textf("{'apiVersion':'apps/v1','kind':'ReplicaSet','metadata':{'name':'web-h',"
                 "'namespace':'shop','uid':'web-h','generation':1},'spec':{'replicas':1},"
                 "'status':{'observedGeneration':1,'replicas':%d}}",
                 replicas);
}

START_TEST(a_failed_pod_counts_as_ready_once_it_is_replaced)
{
    engine_see(failed_pod("ReplicaSet", "web-h"));
    engine_see(replica_set(0));
    engine_open(.targets = KSETTLE_LIST("pods"), .mode = KSETTLE_GATE_WATCH);
    ck_assert_str_eq(engine_verdict("old")->reason, "AwaitingReplacement");
    engine_see(replica_set(1));
    engine_wait(100);
    ck_assert_str_eq(engine_verdict("old")->reason, "Replaced");
}

static const char *run_of_cron_job(const char *name, int minute, const char *condition)
{
    return textf("{'apiVersion':'batch/v1','kind':'Job','metadata':{'name':'%s','namespace':'shop',"
                 "'uid':'%s','creationTimestamp':'2026-01-01T00:0%d:00Z','ownerReferences':"
                 "[{'apiVersion':'batch/v1','kind':'CronJob','name':'nightly','uid':'c',"
                 "'controller':true}]},'status':{'conditions':[{'type':'%s','status':'True'}]}}",
                 name, name, minute, condition);
}

START_TEST(only_the_latest_run_of_a_cron_job_counts)
{
    engine_see(run_of_cron_job("first", 1, _i ? "Complete" : "Failed"));
    engine_see(run_of_cron_job("second", 2, _i ? "Failed" : "Complete"));
    engine_open(.targets = KSETTLE_LIST("jobs"));
    engine_wait_for_end(1000);
    assert_outcome(_i ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_READY);
}

START_TEST(a_claim_that_no_pod_uses_is_ready)
{
    engine_see("{'apiVersion':'v1','kind':'PersistentVolumeClaim','metadata':{'name':'data',"
               "'namespace':'shop','uid':'c'},'status':{'phase':'Pending'}}");
    engine_see("{'apiVersion':'v1','kind':'Event','metadata':{'name':'e','namespace':'shop'},"
               "'type':'Normal','reason':'WaitForFirstConsumer',"
               "'involvedObject':{'kind':'PersistentVolumeClaim','name':'data','uid':'c'}}");
    if (_i)
        engine_see("{'apiVersion':'v1','kind':'Pod','metadata':{'name':'user','namespace':'shop'},"
                   "'spec':{'volumes':[{'name':'v','persistentVolumeClaim':{'claimName':'data'}}]},"
                   "'status':{'phase':'Pending'}}");
    engine_open(.targets = KSETTLE_LIST("pvc/data"));
    engine_wait(1000);
    ck_assert(engine_is_open() == !_i);
    ck_assert((strstr(engine_notices(), "no pod uses this claim") != NULL) == !_i);
}

START_TEST(the_pods_of_a_custom_resource_are_found_through_its_workloads)
{
    scripted_serve(engine_cluster(), "example.com/v1", "Widget", "widgets", true);
    engine_see("{'apiVersion':'example.com/v1','kind':'Widget','metadata':{'name':'w','namespace':"
               "'shop','uid':'w'},'status':{'conditions':[{'type':'Ready','status':'False'}]}}");
    engine_see("{'apiVersion':'apps/v1','kind':'StatefulSet','metadata':{'name':'store','uid':"
               "'store','namespace':'shop','ownerReferences':[{'kind':'Widget','name':'w',"
               "'uid':'w','controller':true}]}}");
    engine_see(pod("shop", "store-0", "StatefulSet", "store", LOOPING));
    if (_i)
        scripted_refuse(engine_cluster(), "statefulsets", KSETTLE_EFORBIDDEN);
    engine_open(.targets = KSETTLE_LIST("widgets/w"));
    engine_wait(100);
    ck_assert_int_eq(engine_verdict("w")->state,
                     _i ? KSETTLE_STATE_PROGRESSING : KSETTLE_STATE_DEGRADED);
    ck_assert((strstr(engine_notices(), "are not followed") != NULL) == _i);
}

START_TEST(a_wait_that_fails_ends_with_the_last_lines_of_the_log)
{
    engine_see(ROLLING);
    engine_see(web_pod("a", LOOPING));
    scripted_write_log(engine_cluster(), "a", "starting\ncannot reach \033[1mdatabase");
    if (_i)
        scripted_refuse(engine_cluster(), "log", KSETTLE_EFORBIDDEN);
    engine_open(WEB);
    engine_wait(124000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    ck_assert(ksettle__engine_is_done(engine));
    json_t *result = ksettle_gate_result_json(engine);
    const json_t *causes =
        json_object_get(json_array_get(json_object_get(result, "objects"), 0), "causes");
    ck_assert_pstr_eq(json_string_value(json_object_get(json_array_get(causes, 0), "log")),
                      _i ? NULL : "starting\ncannot reach ?[1mdatabase\n");
    ck_assert((strstr(engine_notices(), "pods/log") != NULL) == _i);
    json_decref(result);
}

START_TEST(logs_are_streamed_within_limits)
{
    engine_see(ROLLING);
    for (int i = 0; i < 17; i++)
        engine_see(web_pod(textf("p%02d", i), RUNNING));
    engine_open(WEB, .logs = true);
    ck_assert_str_eq(engine_notices(), "only 16 logs are followed at once\n");
    scripted_write_log(engine_cluster(), "p03", "one\ntw");
    engine_settle();
    scripted_write_log(engine_cluster(), "p03", "one\ntwo\n");
    engine_settle();
    assert_contains(engine_notices(), "once\none\ntwo\n");

    scripted_write_log(engine_cluster(), "p04", textf("%*s\n", 1 << 20, "long"));
    engine_settle();
    assert_contains(engine_notices(), "the log of p04/main is cut off after 1 MiB\n");
}

START_TEST(a_job_that_loses_its_pod_keeps_its_log)
{
    const char *job = "{'apiVersion':'batch/v1','kind':'Job','metadata':{'name':'j','uid':'j',"
                      "'namespace':'shop'},'spec':{'activeDeadlineSeconds':5},'status':{%s}}";
    engine_see(textf(job, "'active':1"));
    engine_see(pod("shop", "j-a", "Job", "j", RUNNING));
    scripted_write_log(engine_cluster(), "j-a", "migrating\n");
    engine_open(.targets = KSETTLE_LIST("job/j"));
    engine_wait(1000);
    engine_see_deleted(pod("shop", "j-a", "Job", "j", RUNNING));
    engine_wait(1000);
    engine_see(textf(job, "'conditions':[{'type':'Failed','status':'True'}]"));
    engine_wait(3000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    ck_assert_str_eq(ksettle_item_cause_at(engine_item("j"), 0)->log, "migrating\n");
    ck_assert_str_eq(engine_notices(), "");
}

START_TEST(a_list_of_pods_that_is_stale_at_first_makes_no_healthy_workload_unready)
{
    scripted_pause(engine_cluster(), "pods", true);
    engine_see(DEPLOYMENT(.spec = SELECTOR));
    engine_open(WEB, .mode = KSETTLE_GATE_ONCE, .min_uptime_ms = 10000);
    scripted_pause(engine_cluster(), "pods", false);
    while (scripted_deliver(engine_cluster(), "pods"))
        continue;
    scripted_set_fresh(engine_cluster(), "pods", false);
    while (scripted_deliver(engine_cluster(), "pods"))
        continue;
    engine_wait(1000);
    assert_running();
    scripted_set_fresh(engine_cluster(), "pods", true);
    engine_wait(100);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_proof_that_is_in_doubt_does_not_hold_a_watch_open_on_stale_pods)
{
    engine_see(DEPLOYMENT(.spec = SELECTOR));
    engine_open(WEB, .mode = KSETTLE_GATE_WATCH, .min_uptime_ms = 10000);
    engine_wait(4000);
    ck_assert(engine_is_open());
    ck_assert_str_eq(scripted_watches(engine_cluster(), "pods"), "pods/shop[app=web]");
    scripted_set_fresh(engine_cluster(), "pods", false);
    engine_settle();
    scripted_put(engine_cluster(), test_object(DEPLOYMENT(.spec = SELECTOR)));
    scripted_skip(engine_cluster(), "deployments"); /* after a gap, the pods are looked at again */
    engine_wait(1000);
    ck_assert(!engine_is_open());
    scripted_set_fresh(engine_cluster(), "pods", true);
    engine_wait(12000);
    ck_assert(engine_is_open());
}

START_TEST(a_dependency_gets_its_causes_before_its_controller_has_seen_the_spec)
{
    engine_see(DEPLOYMENT(.generation = 2, .unobserved = 1, .unavailable = 3));
    engine_see(web_pod("a", LOOPING));
    engine_open(WEB, .until = KSETTLE_LIST("available"));
    engine_wait(100);
    ck_assert_str_eq(engine_verdict("web")->reason, "CrashLoopBackOff");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests, pods_are_watched_only_while_something_is_unfinished);
    tcase_add_test(tests, without_permission_for_pods_the_gate_says_so);
    tcase_add_test(tests, past_a_few_namespaces_one_watch_takes_in_all);
    tcase_add_loop_test(tests, where_that_is_forbidden_namespaces_take_turns, 0, 2);
    tcase_add_test(tests, pods_that_were_filtered_out_are_listed_for_an_item_that_comes_late);
    tcase_add_test(tests, only_the_unready_pods_of_items_are_held_in_memory);
    tcase_add_test(tests, judging_once_waits_for_causes_until_their_list_fails);
    tcase_add_loop_test(
        tests, judging_once_waits_for_a_stale_list_of_pods_until_it_is_fresh_or_fails, 0, 2);
    tcase_add_test(tests, a_failed_pod_counts_as_ready_once_it_is_replaced);
    tcase_add_loop_test(tests, only_the_latest_run_of_a_cron_job_counts, 0, 2);
    tcase_add_loop_test(tests, a_claim_that_no_pod_uses_is_ready, 0, 2);
    tcase_add_loop_test(tests, the_pods_of_a_custom_resource_are_found_through_its_workloads, 0, 2);
    tcase_add_loop_test(tests, a_wait_that_fails_ends_with_the_last_lines_of_the_log, 0, 2);
    tcase_add_test(tests, logs_are_streamed_within_limits);
    tcase_add_test(tests, a_job_that_loses_its_pod_keeps_its_log);
    tcase_add_test(tests, a_list_of_pods_that_is_stale_at_first_makes_no_healthy_workload_unready);
    tcase_add_test(tests, a_proof_that_is_in_doubt_does_not_hold_a_watch_open_on_stale_pods);
    tcase_add_test(tests, a_dependency_gets_its_causes_before_its_controller_has_seen_the_spec);
}
