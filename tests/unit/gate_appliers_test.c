/* The parents above a target, which apply its spec, its source or its values. */
#include "support/chain.h"
#include "support/scratch.h"
#include "support/suite.h"

#define APPS .targets = KSETTLE_LIST("kustomizations/apps"), .commit = OURS, .no_causes = true
#define APPLIED_BY(name)                                                                           \
    "'labels':{'kustomize.toolkit.fluxcd.io/name':'" name "',"                                     \
    "'kustomize.toolkit.fluxcd.io/namespace':'shop'},"
#define NOT_READY(reason) "{'type':'Ready','status':'False','reason':'" reason "','message':'oops'}"
#define TRIED(commit) "'lastAttemptedRevision':'main@sha1:" commit "',"

/* It applies itself, and a Deployment that never comes. */
#define FLEET .metadata = APPLIED_BY("root"), .children = ENTRY("sibling", "apps_Deployment")

static void see_apps_ahead_of_root(void)
{
    engine_see(DEPLOYMENT(0));
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(FLEET, .at = OLD);
    SEE_FLUX(.name = "apps", .at = OURS, .metadata = APPLIED_BY("root"));
}

START_TEST(a_target_waits_for_the_parent_that_applies_its_spec)
{
    see_apps_ahead_of_root();
    engine_open(APPS);
    assert_running();
    assert_contains(engine_verdict("apps")->message, "Kustomization shop/root: waiting for commit");
    scripted_pause(engine_cluster(), "deployments", true);
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2, .unavailable = 1));
    if (_i)
        SEE_FLUX(FLEET, .at = OLD, .status = TRIED(OURS),
                 .conditions = NOT_READY("HealthCheckFailed"));
    else
        SEE_FLUX(FLEET, .at = OURS);
    scripted_pause(engine_cluster(), "deployments", false);
    engine_settle();
    assert_running();
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(engine_message(), "all 3 objects are ready");
    ck_assert_str_eq(weaker_of("Kustomization", "apps"), "");
}

START_TEST(a_failure_of_the_old_spec_does_not_count)
{
    see_apps_ahead_of_root();
    SEE_FLUX(.name = "apps", .at = OLD, .metadata = APPLIED_BY("root"), .status = TRIED(OURS),
             .conditions = NOT_READY("BuildFailed"));
    engine_open(APPS);
    engine_wait(60 * 1000);
    assert_running();
    if (_i)
        SEE_FLUX(.name = "apps", .at = OURS, .metadata = APPLIED_BY("root"), .spec = "'path':'b',");
    SEE_FLUX(FLEET, .at = OURS);
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_FAILED);
}

START_TEST(an_applier_that_cannot_apply_the_commit_says_why)
{
    see_apps_ahead_of_root();
    SEE_FLUX(FLEET, .at = OLD, .status = TRIED(OURS),
             .conditions = _i ? NOT_READY("BuildFailed") : NOT_READY("ReconciliationFailed"));
    engine_open(APPS, .timeout_ms = 1000);
    engine_wait_for_end(1000);
    assert_outcome(_i ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "Kustomization shop/root: oops");
}

START_TEST(an_applier_that_had_the_commit_need_not_apply_a_later_one)
{
    see_apps_ahead_of_root();
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_open(APPS);
    if (_i)
        SEE_FLUX(FLEET, .at = OURS);
    SEE_SOURCE(.at = LATER);
    SEE_FLUX(FLEET, .at = _i ? OURS : OLD, .status = TRIED(LATER),
             .conditions = NOT_READY("ReconciliationFailed"));
    engine_see(DEPLOYMENT(0));
    ck_assert(engine_ended() == _i);
    ck_assert(engine_is_open() == _i);
}

/* With a source of its own. */
static void see_platform(const char *url, const char *commit, const char *metadata)
{
    see_link("source.toolkit.fluxcd.io/v1", "GitRepository", (link_sketch){.name = "platform"},
             textf("'url':'%s'", url),
             textf(OBSERVED "'artifact':{'revision':'main@sha1:%s'}", commit));
    see_link("kustomize.toolkit.fluxcd.io/v1", "Kustomization",
             (link_sketch){.name = "platform", .metadata = metadata},
             "'sourceRef':{'kind':'GitRepository','name':'platform'}",
             textf(OBSERVED "'lastAppliedRevision':'main@sha1:%s'", commit));
}

START_TEST(appliers_are_followed_to_the_top_and_round_a_loop)
{
    see_apps_ahead_of_root();
    SEE_FLUX(.at = OURS, .metadata = APPLIED_BY("platform"));
    see_platform(_i ? "https://git.example/other" : "https://git.example/fleet", OLD,
                 APPLIED_BY("root"));
    engine_open(APPS);
    ck_assert(engine_ended() == _i);
    if (!_i)
        see_platform("https://git.example/fleet", OURS, APPLIED_BY("root"));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(count_occurrences(weaker_of("Kustomization", "apps"), "is not judged"), _i);
}

START_TEST(an_applier_that_cannot_be_read_is_weaker_evidence)
{
    const char *marks[] = {"'labels':{'kustomize.toolkit.fluxcd.io/name':'root',"
                           "'kustomize.toolkit.fluxcd.io/namespace':'flux-system'},",
                           APPLIED_BY("absent"),
                           "'annotations':{'argocd.argoproj.io/tracking-id':'unserved:a/B:c/d'},",
                           "'annotations':{'argocd.argoproj.io/tracking-id':'a?_b/c:a/B:c/d'},"};
    scripted_refuse(engine_cluster(), "kustomizations/flux-system", KSETTLE_EFORBIDDEN);
    scripted_remove_kind(engine_cluster(), "applications");
    engine_see(DEPLOYMENT(0));
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.name = "apps", .at = OURS, .metadata = marks[_i]);
    engine_open(APPS);
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_of("Kustomization", "apps"), "applies it is not judged");
    ck_assert_str_eq(engine_notices(), "");
}

START_TEST(nothing_above_is_read_without_a_commit)
{
    see_apps_ahead_of_root();
    engine_see(DEPLOYMENT(.unavailable = 1));
    engine_open(.targets = KSETTLE_LIST("kustomizations/apps"), .children = true);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "kustomizations"), 1);
}

START_TEST(an_applier_that_becomes_a_child_is_judged)
{
    see_apps_ahead_of_root();
    engine_open(APPS);
    SEE_FLUX(.name = "apps", .at = OURS, .metadata = APPLIED_BY("root"),
             .children = ENTRY("root", "kustomize.toolkit.fluxcd.io_Kustomization"));
    SEE_FLUX(FLEET, .at = OURS);
    assert_running();
    engine_see(DEPLOYMENT(.name = "sibling"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(an_applier_that_is_selected_too_is_judged)
{
    engine_see(DEPLOYMENT(0));
    SEE_SOURCE(.at = OLD);
    SEE_FLUX(.name = "apps", .at = OLD, .metadata = APPLIED_BY("root"));
    engine_open(.targets = KSETTLE_LIST("kustomizations"), .commit = OURS);
    SEE_FLUX(FLEET, .at = OURS);
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.name = "apps", .at = OURS, .metadata = APPLIED_BY("root"));
    assert_running();
    engine_see(DEPLOYMENT(.name = "sibling"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(many_parents_share_the_watches_of_what_lies_above_them)
{
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(FLEET, .at = OURS);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 20; i++)
            SEE_FLUX(.name = textf("app-%d", i), .at = round ? OURS : OLD, .children = "",
                     .metadata = "'labels':{'kustomize.toolkit.fluxcd.io/name':'root','team':'a',"
                                 "'kustomize.toolkit.fluxcd.io/namespace':'shop'},",
                     .spec = textf(
                         "'postBuild':{'substituteFrom':[{'kind':'Secret','name':'key-%d'}]},", i));
        if (!round)
            engine_open(.targets = KSETTLE_LIST("kustomizations"), .label_selector = "team=a",
                        .commit = OURS);
    }
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "kustomizations"), 2);
    ck_assert_uint_eq(scripted_reads(engine_cluster(), "secrets"), 1);
}

static void see_applied_values(int version)
{
    engine_see(textf("{'apiVersion':'v1','kind':'ConfigMap','metadata':{%s'name':'values',"
                     "'uid':'c','namespace':'shop','resourceVersion':'%d'}}",
                     APPLIED_BY("platform"), version));
}

START_TEST(values_that_another_parent_applies_are_waited_for)
{
    const char *building = "{'type':'Reconciling','status':'True','reason':'Progressing',"
                           "'message':'Building manifests'}";
    const link_sketch apps = {"apps", .at = OURS, .spec = SUBSTITUTES("ConfigMap"), .children = ""};
    link_sketch busy = apps;
    busy.conditions = building;
    see_applied_values(7);
    see_flux_at(OURS);
    see_platform(_i ? "https://git.example/other" : "https://git.example/fleet", OLD, "");
    see_kustomization(apps);
    engine_open(APPS);
    ck_assert(engine_ended() == _i);
    if (!_i) {
        see_kustomization(busy);
        see_kustomization(apps);
        assert_contains(engine_verdict("apps")->message, "Kustomization shop/platform: waiting");
        see_applied_values(108);
        see_platform("https://git.example/fleet", OURS, "");
        assert_contains(engine_verdict("apps")->message, "has not read ConfigMap values");
        see_kustomization(busy);
        see_kustomization(apps);
    }
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(weaker_of("Kustomization", "apps"), "");
}

START_TEST(a_helm_release_waits_for_what_applies_it_or_its_source)
{
    see_chart(OURS, "1.0.0");
    SEE_SOURCE(.at = OURS, .metadata = _i ? APPLIED_BY("root") : "");
    SEE_FLUX(FLEET, .at = OLD);
    see_link("helm.toolkit.fluxcd.io/v2", "HelmRelease",
             (link_sketch){.status = OBSERVED, .metadata = _i ? "" : APPLIED_BY("root")},
             "'chart':{'spec':{" OWN_SOURCE "}}",
             "'inventory':{},'history':[{'version':1,'status':'deployed','chartVersion':'1.0.0'}]");
    engine_open(.targets = KSETTLE_LIST("helmreleases/root"), .commit = OURS);
    assert_running();
    SEE_FLUX(FLEET, .at = OURS);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

#define IN_REPOSITORY(name) "'source':{'repoURL':'https://git.example/" name "'},"
#define RESOURCE                                                                                   \
    "{'group':'argoproj.io','version':'v1alpha1','kind':'Application','namespace':'shop',"         \
    "'name':'%s','status':'%s'}"

/* Its sync never gets past a sibling. */
static void see_app_of_apps(const char *spec, const char *commit, const char *child_status)
{
    see_link(
        "argoproj.io/v1alpha1", "Application", (link_sketch){.spec = spec}, "'project':'default'",
        textf("'health':{'status':'Degraded'},'sync':{'status':'OutOfSync','revision':'%s'},"
              "'operationState':{'phase':'Failed','message':'oops','syncResult':{'revision':'%s'}},"
              "'resources':[" RESOURCE "," RESOURCE "]",
              commit, commit, "sibling", "OutOfSync", "child", child_status));
}

START_TEST(a_child_application_waits_until_the_app_of_apps_has_synced_it)
{
    const char *marks[] = {
        "'annotations':{'argocd.argoproj.io/tracking-id':'root:argoproj.io/Application:shop/"
        "child'},",
        "'annotations':{'argocd.argoproj.io/tracking-id':'shop_root:a/B:shop/child'},",
        "'labels':{'app.kubernetes.io/instance':'root'},"};
    see_app_of_apps(IN_REPOSITORY("fleet"), OLD, "Synced");
    SEE_ARGO(.name = "child", .at = OURS, .spec = IN_REPOSITORY("fleet"), .metadata = marks[_i]);
    engine_open(.targets = KSETTLE_LIST("applications/child"), .commit = OURS);
    assert_running();
    see_app_of_apps(IN_REPOSITORY("fleet"), OURS, "OutOfSync");
    assert_running();
    assert_contains(engine_verdict("child")->message, "Application shop/root: ");
    assert_contains(engine_verdict("child")->message, "oops");
    see_app_of_apps(IN_REPOSITORY("fleet"), OURS, "Synced");
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(weaker_of("Application", "child"), "");
}

START_TEST(a_child_that_is_in_sync_only_at_a_later_commit_may_have_been_reverted)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_app_of_apps(IN_REPOSITORY("fleet"), OURS, _i ? "Synced" : "OutOfSync");
    SEE_ARGO(.name = "child", .at = OURS, .spec = IN_REPOSITORY("fleet"),
             .metadata = "'labels':{'app.kubernetes.io/instance':'root'},");
    engine_open(.targets = KSETTLE_LIST("applications/child", "deploy/web"), .commit = OURS);
    see_app_of_apps(IN_REPOSITORY("fleet"), LATER, "Synced");
    engine_see(DEPLOYMENT(0));
    ck_assert(engine_ended() == _i);
    ck_assert(engine_is_open() == _i);
}

START_TEST(an_app_of_apps_in_another_repository_adds_no_wait)
{
    see_app_of_apps(IN_REPOSITORY("other"), OLD, "OutOfSync");
    SEE_ARGO(.name = "child", .at = OURS, .spec = IN_REPOSITORY("fleet"),
             .metadata = "'labels':{'app.kubernetes.io/instance':'root'},");
    engine_open(.targets = KSETTLE_LIST("applications/child"), .commit = OURS);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(weaker_of("Application", "child"), "");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_links, engine_close);
    tcase_add_loop_test(tests, a_target_waits_for_the_parent_that_applies_its_spec, 0, 2);
    tcase_add_loop_test(tests, a_failure_of_the_old_spec_does_not_count, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_cannot_apply_the_commit_says_why, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_had_the_commit_need_not_apply_a_later_one, 0, 2);
    tcase_add_loop_test(tests, appliers_are_followed_to_the_top_and_round_a_loop, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_cannot_be_read_is_weaker_evidence, 0, 4);
    tcase_add_test(tests, nothing_above_is_read_without_a_commit);
    tcase_add_test(tests, an_applier_that_becomes_a_child_is_judged);
    tcase_add_test(tests, an_applier_that_is_selected_too_is_judged);
    tcase_add_test(tests, many_parents_share_the_watches_of_what_lies_above_them);
    tcase_add_loop_test(tests, values_that_another_parent_applies_are_waited_for, 0, 2);
    tcase_add_loop_test(tests, a_helm_release_waits_for_what_applies_it_or_its_source, 0, 2);
    tcase_add_loop_test(tests, a_child_application_waits_until_the_app_of_apps_has_synced_it, 0, 3);
    tcase_add_loop_test(
        tests, a_child_that_is_in_sync_only_at_a_later_commit_may_have_been_reverted, 0, 2);
    tcase_add_test(tests, an_app_of_apps_in_another_repository_adds_no_wait);
}
