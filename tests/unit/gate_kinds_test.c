/* How a gate finds its kinds, watches them, and what it makes of refusals. */
#include "base/macros.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define READY_CONDITION "'status':{'conditions':[{'type':'Ready','status':'True'}]}"

static const char *widget(const char *ns, const char *name, const char *status)
{
    return textf("{'apiVersion':'example.com/v1','kind':'Widget','metadata':{'name':'%s',"
                 "'namespace':'%s','uid':'%s'},%s}",
                 name, ns, name, status);
}

static void serve_widgets(bool namespaced)
{
    scripted_serve(engine_cluster(), "example.com/v1", "Widget", "widgets", namespaced);
}

START_TEST(a_kind_that_is_not_served_is_waited_for)
{
    engine_open(.targets = KSETTLE_LIST("widgets/w"), .no_causes = true);
    ck_assert_str_eq(engine_verdict("w")->reason, "KindNotServed");
    const ksettle_item *item = engine_item("w");
    engine_wait(60000);
    ck_assert_str_eq(engine_notices(), "waiting: widgets is not served\n");
    ck_assert(!ksettle__gate_synced(engine));

    serve_widgets(true);
    engine_see(widget("shop", "w", READY_CONDITION));
    engine_wait(2000);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_ptr_eq(engine_item("w"), item);
    ck_assert_str_eq(ksettle_item_kind(item), "Widget");
    ck_assert_str_eq(engine_trace(), "notice;missing w missing;added w ready;synced;");
}

START_TEST(a_time_out_names_the_kind_that_never_came)
{
    engine_open(.targets = KSETTLE_LIST("widgets/w"), .timeout_ms = 5000);
    engine_wait(5000);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    ck_assert_str_eq(engine_message(), "timed out after 5s: widgets is not served");
}

START_TEST(spellings_of_one_kind_share_their_items_and_watches)
{
    serve_widgets(_i);
    engine_open(.targets = KSETTLE_LIST("widget/a", "widgets.example.com/a", "Widgets/b"));
    ck_assert_uint_eq(engine_count(), 2);
    ck_assert_str_eq(ksettle_item_namespace(engine_item("b")), _i ? "shop" : "");
    engine_see(widget(_i ? "shop" : "", "a", READY_CONDITION));
    engine_see(widget(_i ? "shop" : "", "b", READY_CONDITION));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(count_occurrences(engine_trace(), "added"), 2);
}

START_TEST(a_kind_that_is_selected_in_two_spellings_is_watched_once)
{
    serve_widgets(true);
    engine_open(.targets = KSETTLE_LIST("widget,widgets.example.com"));
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL), "widgets/shop");
}

START_TEST(a_version_that_is_not_served_gives_way)
{
    serve_widgets(true);
    engine_see(widget("shop", "w", READY_CONDITION));
    engine_open(.manifests = test_json("[{'apiVersion':'example.com/v1beta1','kind':'Widget',"
                                       "'metadata':{'name':'w'}}]"));
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(engine_notices(), "so it is read as example.com/v1\n");
}

START_TEST(names_of_other_shards_are_dropped_once_their_kind_is_known)
{
    serve_widgets(false);
    engine_open(.targets = KSETTLE_LIST("widgets", "a", "b", "c", "d", "e", "f"),
                .mode = KSETTLE_GATE_WATCH, .shard = 1, .shard_count = 2);
    for (char name[] = "a"; *name <= 'f'; name[0]++)
        ck_assert(engine_has_item(name) == (ksettle_shard_of("", name, 2) == 1));
}

START_TEST(a_misspelt_kind_proves_no_deletion)
{
    engine_open(.targets = KSETTLE_LIST("wigdets/w"), .until = KSETTLE_LIST("delete"));
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(engine)), KSETTLE_ENOKIND);
}

START_TEST(a_manifests_kind_must_stay_unserved_to_prove_a_deletion)
{
    engine_open(.manifests = test_json(textf("[%s]", widget("shop", "w", "'spec':{}"))),
                .until = KSETTLE_LIST("delete"));
    engine_wait(1499);
    assert_running();
    engine_wait(2001);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_kind_that_is_removed_takes_its_objects_with_it)
{
    serve_widgets(true);
    engine_see(widget("shop", "w", READY_CONDITION));
    engine_see(DEPLOYMENT(0));
    engine_open(.targets = KSETTLE_LIST("widgets/w", "deploy/web"),
                .until = KSETTLE_LIST("delete"));
    engine_see_deleted(widget("shop", "w", READY_CONDITION));
    scripted_remove_kind(engine_cluster(), "widgets");
    engine_see_deleted(DEPLOYMENT(0));
    engine_wait(1500);
    assert_running();
    scripted_skip(engine_cluster(), "widgets");
    engine_settle();
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(discovery_that_fails_is_the_clusters_fault)
{
    scripted_refuse(engine_cluster(), "apis", KSETTLE_ESERVER);
    engine_open(.targets = KSETTLE_LIST("widgets/w"), .timeout_ms = 9000);
    char why[200];
    ck_assert(!ksettle_gate_is_open(engine, NULL, why, sizeof why));
    ck_assert_str_eq(why, "not synced: widgets is refused");
    engine_wait(9000);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_str_eq(engine_message(), "still failing at the deadline: widgets is refused");
    ck_assert_str_eq(engine_notices(), "trying again: widgets is refused\n");
}

START_TEST(silence_until_the_deadline_is_the_clusters_fault)
{
    scripted_pause(engine_cluster(), NULL, true);
    engine_open(.targets = KSETTLE_LIST("deploy/web"), .timeout_ms = 9000);
    engine_wait(9000);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_str_eq(engine_message(), "no answer from https://cluster.test by the deadline");
}

START_TEST(a_schema_is_asked_for_until_it_is_published)
{
    serve_widgets(true);
    engine_see(widget("shop", "w", "'spec':{}"));
    engine_open(.targets = KSETTLE_LIST("widgets/w"));
    engine_wait(5000);
    assert_running();
    scripted_answer(engine_cluster(), "/openapi/v3/apis/example.com/v1",
                    test_json(textf("{'components':{'schemas':{'w':{'properties':{'%s':{}},"
                                    "'x-kubernetes-group-version-kind':"
                                    "[{'group':'example.com','kind':'Widget'}]}}}}",
                                    _i ? "status" : "spec")));
    engine_wait(30000);
    ck_assert(engine_is_open() == !_i);
}

static const json_t *deployments_in(int namespaces, int each)
{
    const char *list = "";
    for (int i = 0; i < namespaces * each; i++)
        list = textf("%s%c{'apiVersion':'apps/v1','kind':'Deployment',"
                     "'metadata':{'name':'d%d','namespace':'n%d'}}",
                     list, i ? ',' : '[', i, i % namespaces);
    return test_json(textf("%s]", list));
}

START_TEST(names_share_a_watch_for_each_namespace_or_one_for_many)
{
    engine_open(.manifests = deployments_in(_i ? 9 : 2, _i ? 2 : 5));
    ck_assert_str_eq(scripted_watches(engine_cluster(), NULL),
                     _i ? "deployments/*" : "deployments/n0 deployments/n1");
    const char *name;
    ck_assert_ptr_nonnull(ksettle__gate_informer_at(engine, 0, &name));
    ck_assert_str_eq(name, _i ? "deployments.apps/d0,... in *" : "deployments.apps/d0,... in n0");
    ck_assert_ptr_null(ksettle__gate_informer_at(engine, 2, &name));
}

START_TEST(a_forbidden_watch_gives_way_to_narrower_ones)
{
    scripted_refuse(engine_cluster(), "deployments/*", KSETTLE_EFORBIDDEN);
    engine_open(.manifests = deployments_in(9, 2));
    assert_running();
    ck_assert_uint_eq(count_occurrences(scripted_watches(engine_cluster(), NULL), "/n"), 9);
    ck_assert(ksettle_gate_fresh(engine));
}

START_TEST(a_refusal_names_the_rule_that_is_missing)
{
    scripted_refuse(engine_cluster(), "deployments", KSETTLE_EFORBIDDEN);
    engine_open(.targets = KSETTLE_LIST("deploy", "web", "api"));
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_str_eq(ksettle_gate_missing_rule(engine),
                     "# for a Role in the namespace shop\n- apiGroups: [\"apps\"]\n"
                     "  resources: [\"deployments\"]\n  resourceNames: [\"api\", \"web\"]\n"
                     "  verbs: [\"list\", \"watch\"]\n");
}

START_TEST(a_watch_that_has_worked_outlasts_two_refusals)
{
    engine_open(.targets = KSETTLE_LIST("deploy/web"));
    for (int refusals = 0; refusals < 3; refusals++) {
        assert_running();
        scripted_refuse(engine_cluster(), "deployments", KSETTLE_EFORBIDDEN);
        engine_settle();
    }
    assert_outcome(KSETTLE_OUTCOME_ERROR);
}

START_TEST(each_context_must_be_ready_by_itself)
{
    scripted_cluster *other = engine_other_cluster();
    engine_open(.targets = KSETTLE_LIST("deploy"), .timeout_ms = 1000);
    engine_see(DEPLOYMENT(0));
    if (_i)
        scripted_put(other, test_object(DEPLOYMENT(0)));
    engine_wait(1000);
    assert_contains(engine_message(), _i ? "all 2 objects are ready"
                                         : "no object matches in the namespace shop in context us");
}

START_TEST(no_notice_is_lost_however_many_there_are)
{
    enum {
        COUNT = 300
    };
    const char *kinds = "deploy";
    for (int i = 0; i < COUNT; i++)
        kinds = textf("%s,k%d", kinds, i);
    engine_open(.targets = KSETTLE_LIST(kinds));
    ck_assert_uint_eq(count_occurrences(engine_notices(), "waiting: "), COUNT);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_test(tests, a_kind_that_is_not_served_is_waited_for);
    tcase_add_test(tests, a_time_out_names_the_kind_that_never_came);
    tcase_add_loop_test(tests, spellings_of_one_kind_share_their_items_and_watches, 0, 2);
    tcase_add_test(tests, a_kind_that_is_selected_in_two_spellings_is_watched_once);
    tcase_add_test(tests, a_version_that_is_not_served_gives_way);
    tcase_add_test(tests, names_of_other_shards_are_dropped_once_their_kind_is_known);
    tcase_add_test(tests, a_misspelt_kind_proves_no_deletion);
    tcase_add_test(tests, a_manifests_kind_must_stay_unserved_to_prove_a_deletion);
    tcase_add_test(tests, a_kind_that_is_removed_takes_its_objects_with_it);
    tcase_add_test(tests, discovery_that_fails_is_the_clusters_fault);
    tcase_add_test(tests, silence_until_the_deadline_is_the_clusters_fault);
    tcase_add_loop_test(tests, a_schema_is_asked_for_until_it_is_published, 0, 2);
    tcase_add_loop_test(tests, names_share_a_watch_for_each_namespace_or_one_for_many, 0, 2);
    tcase_add_test(tests, a_forbidden_watch_gives_way_to_narrower_ones);
    tcase_add_test(tests, a_refusal_names_the_rule_that_is_missing);
    tcase_add_test(tests, a_watch_that_has_worked_outlasts_two_refusals);
    tcase_add_loop_test(tests, each_context_must_be_ready_by_itself, 0, 2);
    tcase_add_test(tests, no_notice_is_lost_however_many_there_are);
}
