/* Targets that the cluster lists: Helm's records and GitOps parents; and what is left out. */
#include "base/macros.h"
#include "support/allocations.h"
#include "support/engine.h"
#include "support/helm_record.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

#define SHOP .helm_releases = KSETTLE_LIST("shop"), .ns = "store"
#define ROOT .targets = KSETTLE_LIST("kustomizations/root"), .children = true
#define READY "'observedGeneration':1,'conditions':[{'type':'Ready','status':'True'}],"
#define IGNORED "'annotations':{'ksettle/ignore':'true'},"
#define ROLLING DEPLOYMENT(.unavailable = 1)
#define ENTRY(name, group_and_kind) "{'id':'shop_" name "_" group_and_kind "','v':'v1'}"
#define WEB_ENTRY ENTRY("web", "apps_Deployment")
#define KUSTOMIZATION(name) ENTRY(name, "kustomize.toolkit.fluxcd.io_Kustomization")

/* A record of the release "shop" whose one object is that Deployment, or which is damaged. */
static const char *record(const char *kind, int revision, const char *status, const char *name)
{
    const char *release =
        textf("{\"name\":\"shop\",\"namespace\":\"shop\",\"manifest\":\"apiVersion: apps/v1\\n"
              "kind: Deployment\\nmetadata: {name: %s}\"}",
              name);
    json_t *json = helm_record_new(kind, release, strlen(release), *name ? 0 : 9);
    json_object_set_new(json, "apiVersion", json_string("v1"));
    json_object_set_new(json, "metadata",
                        json_pack("{ss ss ss s{ss ss ss ss}}", "name",
                                  textf("sh.helm.release.v1.shop.v%d", revision), "namespace",
                                  "store", "uid", textf("r%d", revision), "labels", "owner", "helm",
                                  "name", "shop", "status", status, "version",
                                  textf("%d", revision)));
    const char *text = scratch_keep(json_dumps(json, 0));
    json_decref(json);
    return text;
}

START_TEST(a_release_is_awaited_and_then_its_objects)
{
    const char *kind = _i ? "ConfigMap" : "Secret";
    if (_i == 2)
        scripted_refuse(engine_cluster(), "secrets", KSETTLE_EFORBIDDEN);
    engine_see(ROLLING);
    engine_see(record(kind, 1, "pending-install", "web"));
    engine_open(SHOP);
    ck_assert_str_eq(engine_notices(),
                     "the Helm release store/shop is pending-install, at revision 1\n");
    engine_see(record(kind, 1, "deployed", "web"));
    ck_assert_int_eq(engine_verdict("web")->state, KSETTLE_STATE_PROGRESSING);
    engine_see(DEPLOYMENT(0));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

/* The objects of the revision before are ready all along. */
START_TEST(a_rollback_that_is_pending_holds_the_gate)
{
    engine_see(DEPLOYMENT(0));
    engine_see(record("Secret", 1, "deployed", "web"));
    engine_see(record("Secret", 2, "pending-rollback", "web"));
    engine_open(SHOP);
    engine_wait(60 * 1000);
    assert_running();
    assert_contains(engine_notices(), "store/shop is pending-rollback, at revision 2");
    engine_see(record("Secret", 2, _i ? "failed" : "deployed", "web"));
    assert_outcome(_i ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_READY);
}

START_TEST(a_release_that_may_not_be_read_is_an_error)
{
    scripted_refuse(engine_cluster(), "secrets", KSETTLE_EFORBIDDEN);
    if (_i)
        scripted_refuse(engine_cluster(), "configmaps", KSETTLE_EFORBIDDEN);
    engine_open(SHOP);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    assert_contains(ksettle_gate_missing_rule(engine), "resources: [\"secrets\"]");
}

static const struct {
    const char *status;
    const char *name;
    int revision;
    ksettle_outcome outcome;
    const char *message;
} endings[] = {
    {"pending-upgrade", "web", 2, KSETTLE_OUTCOME_SUPERSEDED, "revision 2 has followed 1"},
    {"pending-rollback", "web", 2, KSETTLE_OUTCOME_SUPERSEDED, "revision 2 has followed 1"},
    {"uninstalling", "web", 1, KSETTLE_OUTCOME_DELETED, "was deleted during the wait"},
    {"failed", "web", 1, KSETTLE_OUTCOME_FAILED, "has failed, at revision 1"},
};

START_TEST(a_wait_pins_the_revision)
{
    engine_see(record("Secret", 1, "deployed", "web"));
    engine_open(SHOP);
    engine_see(record("Secret", endings[_i].revision, endings[_i].status, endings[_i].name));
    assert_outcome(endings[_i].outcome);
    assert_contains(engine_message(), endings[_i].message);
}

START_TEST(a_watch_follows_revisions_and_outlasts_a_damaged_one)
{
    engine_see(DEPLOYMENT(0));
    engine_open(SHOP, .mode = KSETTLE_GATE_WATCH);
    ck_assert_str_eq(engine_notices(), "the Helm release store/shop does not exist yet\n");
    engine_see(record("Secret", 1, "deployed", "web"));
    ck_assert(engine_is_open());
    engine_see(record("Secret", 2, "deployed", ""));
    ck_assert(!engine_is_open());
    assert_contains(engine_notices(), "it is damaged");
    engine_clear_trace();
    engine_see(record("Secret", 3, "deployed", "api"));
    ck_assert_str_eq(engine_trace(), "deleted web ready;missing api missing;");
    ck_assert_str_eq(scripted_watches(engine_cluster(), "deployments"),
                     "deployments/shop[metadata.name=api]");
}

START_TEST(a_damaged_record_ends_a_wait)
{
    engine_see(record("Secret", 1, "deployed", ""));
    engine_open(SHOP);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(engine)), KSETTLE_EPROTO);
}

static const char *kustomization(const char *name, const char *metadata, const char *status)
{
    return textf("{'apiVersion':'kustomize.toolkit.fluxcd.io/v1','kind':'Kustomization',"
                 "'metadata':{%s'name':'%s','namespace':'shop','uid':'%s','generation':1},"
                 "'status':{%s}}",
                 metadata, name, name, status);
}

static const char *listing(const char *entries)
{
    return textf(READY "'inventory':{'entries':[%s]}", entries);
}

static const char *helm_release(const char *metadata, int revision)
{
    return textf("{'apiVersion':'helm.toolkit.fluxcd.io/v2','kind':'HelmRelease','metadata':{%s"
                 "'name':'chart','namespace':'shop','uid':'h','generation':1},'status':{" READY
                 "'storageNamespace':'store','history':[{'name':'shop','version':%d,"
                 "'status':'deployed'}]}}",
                 metadata, revision);
}

static void serve_flux(void)
{
    scripted_serve(engine_cluster(), "kustomize.toolkit.fluxcd.io/v1", "Kustomization",
                   "kustomizations", true);
    scripted_serve(engine_cluster(), "helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases",
                   true);
}

/* The record that one HelmRelease names has been superseded, so the list lacks it. */
START_TEST(many_helm_releases_share_a_list_of_records_and_a_watch_of_objects)
{
    serve_flux();
    for (int i = 0; i < 6; i++) {
        const char *name = textf("d%d", i);
        engine_see(record("Secret", i + 1, i ? "deployed" : "superseded", name));
        engine_see(
            textf("{'apiVersion':'helm.toolkit.fluxcd.io/v2','kind':'HelmRelease',"
                  "'metadata':{'name':'%s','namespace':'shop','generation':1},'status':{" READY
                  "'storageNamespace':'store','history':[{'name':'shop','version':%d,"
                  "'status':'deployed'}]}}",
                  name, i + 1));
    }
    engine_see(DEPLOYMENT(.name = "other"));
    scripted_refuse(engine_cluster(), "secrets", _i ? KSETTLE_EFORBIDDEN : 0);
    engine_open(.targets = KSETTLE_LIST("helmreleases"), .children = true);
    if (_i) {
        assert_outcome(KSETTLE_OUTCOME_ERROR);
        assert_contains(ksettle_gate_missing_rule(engine), "secrets");
        return;
    }
    ck_assert_uint_eq(engine_count(), 12);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "secrets"), 2);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "deployments"), "deployments/shop");
    ck_assert_str_eq(scripted_cached(engine_cluster(), "deployments"), "");
}

START_TEST(helm_releases_that_list_their_objects_need_no_record)
{
    for (int i = 0; i < 10; i++)
        engine_see(textf("{'apiVersion':'helm.toolkit.fluxcd.io/v2','kind':'HelmRelease',"
                         "'metadata':{'name':'d%d','namespace':'shop','generation':1},'status':{%s,"
                         "'history':[{'name':'shop','version':1,'status':'deployed'}]}}",
                         i, listing(textf(ENTRY("d%d", "apps_Deployment"), i))));
    engine_open(.targets = KSETTLE_LIST("helmreleases"), .children = true);
    ck_assert_uint_eq(engine_count(), 20);
    ck_assert_str_eq(scripted_watches(engine_cluster(), "deployments"), "deployments/shop");
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "secrets"), 0);
}

START_TEST(children_are_followed_to_any_depth_while_they_are_listed)
{
    engine_see(ROLLING);
    engine_see(kustomization("root", "", READY "'x':1"));
    engine_see(kustomization("apps", "", listing(WEB_ENTRY "," KUSTOMIZATION("apps"))));
    engine_open(ROOT);
    ck_assert_str_eq(engine_verdict("root")->reason, "ChildrenUnknown");
    engine_see(kustomization("root", "", listing(KUSTOMIZATION("root") "," KUSTOMIZATION("apps"))));
    ck_assert_uint_eq(engine_count(), 3);
    assert_running();
    engine_see(kustomization("root", "", listing(KUSTOMIZATION("root"))));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(engine_count(), 1);
}

START_TEST(a_list_that_cannot_be_read_ends_a_wait)
{
    engine_see(
        kustomization("root", "", listing(_i ? "{'id':'a'}" : "{'id':'._a__Pod','v':'v1'}")));
    engine_open(ROOT);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    assert_contains(engine_message(), "cannot follow the objects of Kustomization shop/root");
}

START_TEST(children_in_another_cluster_are_named)
{
    scripted_serve(engine_cluster(), "argoproj.io/v1alpha1", "Application", "applications", true);
    const char *resources = "";
    for (int i = 0; i < 7; i++)
        resources = textf("%s%c{'version':'v1','kind':'Service','name':'s%d','status':'Synced'}",
                          resources, i ? ',' : '[', i);
    engine_see(textf("{'apiVersion':'argoproj.io/v1alpha1','kind':'Application','metadata':{'name':"
                     "'app','namespace':'shop'},'spec':{'destination':{'name':'prod'}},"
                     "'status':{'resources':%s]}}",
                     resources));
    engine_open(.targets = KSETTLE_LIST("applications/app"), .children = true);
    ck_assert_uint_eq(engine_count(), 1);
    assert_contains(engine_notices(),
                    "are in the cluster prod, and are not looked for: Service s0");
    assert_contains(engine_notices(), "Service s4 and 2 more\n");
}

START_TEST(a_helm_releases_record_is_asked_for_until_it_can_be_read)
{
    engine_see(DEPLOYMENT(0));
    engine_see(helm_release("", 1));
    scripted_refuse(engine_cluster(), "secrets", KSETTLE_ESERVER);
    engine_open(.targets = KSETTLE_LIST("helmreleases/chart"), .children = true);
    engine_wait(_i ? 0 : 20000);
    ck_assert(!ksettle_gate_fresh(engine));
    scripted_refuse(engine_cluster(), "secrets", 0);
    if (!_i)
        engine_see(record("Secret", 1, "deployed", "web"));
    engine_wait(20000);
    assert_outcome(_i ? KSETTLE_OUTCOME_ERROR : KSETTLE_OUTCOME_READY);
    assert_contains(engine_message(), _i ? "has no record" : "all 2 objects");
}

START_TEST(children_return_with_a_parent_that_was_left_out)
{
    const char *ignored =
        _i ? helm_release(IGNORED, 1) : kustomization("chart", IGNORED, listing(WEB_ENTRY));
    const char *heeded = _i ? helm_release("", 1) : kustomization("chart", "", listing(WEB_ENTRY));
    engine_see(ROLLING);
    engine_see(record("Secret", 1, "deployed", "web"));
    engine_see(heeded);
    engine_see(kustomization("root", "", listing("")));
    engine_open(.targets = KSETTLE_LIST("kustomizations,helmreleases"), .children = true,
                .mode = KSETTLE_GATE_WATCH);
    ck_assert(!engine_is_open());
    engine_see(ignored);
    ck_assert(engine_is_open() && !engine_has_item("web"));
    engine_clear_trace();
    engine_see(heeded);
    ck_assert(!engine_is_open() && engine_has_item("web"));
    ck_assert_ptr_null(strstr(engine_trace(), "opened"));
}

START_TEST(a_selected_child_that_is_deleted_is_missing)
{
    engine_see(kustomization("root", "", listing(KUSTOMIZATION("zone"))));
    engine_see(kustomization("zone", "", listing("")));
    engine_open(.targets = KSETTLE_LIST("kustomizations"), .children = true,
                .mode = KSETTLE_GATE_WATCH);
    engine_see(kustomization("root", "'labels':{'a':'b'},", listing(KUSTOMIZATION("zone"))));
    ck_assert(engine_is_open());
    engine_see_deleted(kustomization("zone", "", listing("")));
    ck_assert_int_eq(engine_verdict("zone")->state, KSETTLE_STATE_MISSING);
    ck_assert(!engine_is_open());
}

START_TEST(what_is_excluded_needs_no_watch)
{
    engine_see(DEPLOYMENT(0));
    engine_open(.targets = KSETTLE_LIST("deploy/web", "secret/key", "kustomization/root"),
                .exclude = KSETTLE_LIST("secrets", "Kustomization/shop/root"));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(engine_message(), "Deployment shop/web is ready, with 2 left out");
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "secrets"), 0);
    assert_contains(engine_notices(), "Secret shop/key is left out, as it is excluded\n");
}

START_TEST(a_gate_that_is_left_with_nothing_never_opens)
{
    engine_see(DEPLOYMENT(.metadata = IGNORED));
    engine_open(.targets = KSETTLE_LIST("deploy"), .until = KSETTLE_LIST(_i ? "delete" : "ready"),
                .exclude = _i == 2 ? KSETTLE_LIST("deployment") : NULL, .timeout_ms = 1000);
    engine_see_deleted(DEPLOYMENT(.metadata = IGNORED));
    engine_wait(1000);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "nothing has been found but what is left out");
}

START_TEST(only_a_name_given_by_hand_overrules_the_annotation)
{
    const json_t *manifests = test_json(textf("[%s,%s]", DEPLOYMENT(.name = "api"),
                                              DEPLOYMENT(.metadata = _i == 1 ? IGNORED : "")));
    engine_see(DEPLOYMENT(.name = "api"));
    engine_see(DEPLOYMENT(.unavailable = 1, .metadata = _i == 1 ? "" : IGNORED));
    engine_open(.manifests = manifests, .targets = _i == 2 ? KSETTLE_LIST("deploy/web") : NULL);
    ck_assert(engine_is_open() == (_i != 2));
}

START_TEST(each_allocation_may_fail)
{
    for (size_t n = 0; allocations_fail_nth(n); n += 1 + n / 16) {
        allocations_suspend(true);
        engine_close();
        serve_flux();
        engine_see(ROLLING);
        engine_see(record("Secret", 1, "deployed", "web"));
        engine_see(helm_release("", 1));
        allocations_suspend(false);
        const int rc = engine_try_open(KSETTLE_OPTS(ksettle_gate_opts, .children = true,
                                                    .targets = KSETTLE_LIST("helmreleases/chart")),
                                       NULL);
        allocations_suspend(true);
        ck_assert(rc ? rc == KSETTLE_ENOMEM : !engine_is_open());
        if (!allocations_failed())
            break;
    }
    ck_assert(engine_has_item("web"));
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_flux, engine_close);
    tcase_add_loop_test(tests, a_release_is_awaited_and_then_its_objects, 0, 3);
    tcase_add_loop_test(tests, a_rollback_that_is_pending_holds_the_gate, 0, 2);
    tcase_add_loop_test(tests, a_release_that_may_not_be_read_is_an_error, 0, 2);
    tcase_add_loop_test(tests, a_wait_pins_the_revision, 0, KSETTLE__COUNT(endings));
    tcase_add_test(tests, a_watch_follows_revisions_and_outlasts_a_damaged_one);
    tcase_add_test(tests, a_damaged_record_ends_a_wait);
    tcase_add_loop_test(tests, many_helm_releases_share_a_list_of_records_and_a_watch_of_objects, 0,
                        2);
    tcase_add_test(tests, helm_releases_that_list_their_objects_need_no_record);
    tcase_add_test(tests, children_are_followed_to_any_depth_while_they_are_listed);
    tcase_add_loop_test(tests, a_list_that_cannot_be_read_ends_a_wait, 0, 2);
    tcase_add_test(tests, children_in_another_cluster_are_named);
    tcase_add_loop_test(tests, a_helm_releases_record_is_asked_for_until_it_can_be_read, 0, 2);
    tcase_add_loop_test(tests, children_return_with_a_parent_that_was_left_out, 0, 2);
    tcase_add_test(tests, a_selected_child_that_is_deleted_is_missing);
    tcase_add_test(tests, what_is_excluded_needs_no_watch);
    tcase_add_loop_test(tests, a_gate_that_is_left_with_nothing_never_opens, 0, 3);
    tcase_add_loop_test(tests, only_a_name_given_by_hand_overrules_the_annotation, 0, 3);
    tcase_add_test(tests, each_allocation_may_fail);
}
