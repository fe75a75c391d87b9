/* From a commit to a workload, in the cases that the recorded histories do not reach. */
#include "base/macros.h"
#include "support/chain.h"
#include "support/scratch.h"
#include "support/suite.h"

START_TEST(a_commit_implies_children_unless_told_not_to)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_flux_at(OURS);
    engine_open(ROOT, .no_children = _i);
    ck_assert(engine_ended() == _i);
    ck_assert_uint_eq(engine_count(), _i ? 1 : 3);
}

START_TEST(an_old_failure_is_shown_and_a_new_one_counts)
{
    engine_see(DEPLOYMENT(STUCK));
    see_flux_at(OLD);
    engine_open(ROOT);
    engine_wait(300 * 1000);
    assert_running();
    assert_contains(engine_verdict("web")->message, "before this release: ");
    scripted_pause(engine_cluster(), "deployments", true);
    if (_i)
        engine_see(DEPLOYMENT(.generation = 2));
    see_flux_at(OURS);
    assert_running();
    scripted_pause(engine_cluster(), "deployments", false);
    engine_settle();
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_FAILED);
}

START_TEST(a_request_to_reconcile_must_be_handled)
{
    const char *stalled = "{'type':'Stalled','status':'True'}";
    SEE_FLUX(.at = OURS, .metadata = ASKED, .conditions = _i ? stalled : READY,
             .status = "'lastHandledReconcileAt':'1',");
    engine_open(.targets = KSETTLE_LIST("kustomizations/root"));
    assert_running();
    SEE_FLUX(.at = OURS, .metadata = ASKED, .status = "'lastHandledReconcileAt':'2',");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_blocked_dependency_is_named)
{
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OLD, .conditions = "{'type':'Ready','status':'False',"
                                      "'reason':'DependencyNotReady','message':'db is not ready'}");
    engine_open(ROOT, .timeout_ms = 1000, .exclude = KSETTLE_LIST("deploy"));
    engine_wait(1000);
    assert_contains(engine_message(), "for commit 0123ABC; it has fedcba9876fe; db is not ready");
}

START_TEST(a_suspended_target_never_passes_without_the_commit)
{
    engine_see(DEPLOYMENT(0));
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OLD, .spec = "'suspend':true,");
    engine_open(ROOT, .on_paused = _i ? KSETTLE_PAUSED_FAIL : KSETTLE_PAUSED_PASS,
                .timeout_ms = 1000);
    engine_wait(1000);
    assert_outcome(_i ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "it is suspended");
}

START_TEST(remote_children_need_a_parent_that_waits_for_them)
{
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .spec = textf("'kubeConfig':{'secretRef':{'name':'prod'}},'wait':%s,",
                                       _i ? "true" : "false"));
    engine_open(ROOT);
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_ERROR);
    assert_contains(_i ? engine_notices() : engine_message(), "the cluster of secret/prod");
}

START_TEST(a_child_that_its_parent_ignores_is_left_out)
{
    const char *annotations[] = {"'annotations':{'kustomize.toolkit.fluxcd.io/ssa':'Ignore'},",
                                 "'annotations':{'argocd.argoproj.io/ignore-healthcheck':'true'},"};
    engine_see(DEPLOYMENT(.unavailable = 1, .metadata = annotations[_i]));
    see_flux_at(OURS);
    engine_open(ROOT);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(only_a_child_with_no_rollout_is_taken_on_trust)
{
    engine_see(DEPLOYMENT(0));
    scripted_refuse(engine_cluster(), _i ? "deployments" : "secrets", KSETTLE_EFORBIDDEN);
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .children = WEB "," ENTRY("a", "_Secret") "," ENTRY("b", "_Secret"));
    engine_open(ROOT);
    assert_outcome(_i ? KSETTLE_OUTCOME_ERROR : KSETTLE_OUTCOME_READY);
    ck_assert(_i || strstr(engine_notices(), "Secret shop/b is left out, as it may not be read"));
}

static const struct {
    const char *image; /* that the later commit gives */
    bool follow;
    bool joins_late;
    ksettle_outcome outcome;
} sequels[] = {
    {"web:2", false, false, KSETTLE_OUTCOME_READY},
    {"web:2", false, true, KSETTLE_OUTCOME_READY},
    {"web:1", false, false, KSETTLE_OUTCOME_SUPERSEDED},
    {"web:1", false, true, KSETTLE_OUTCOME_SUPERSEDED},
    {"web:3", false, false, KSETTLE_OUTCOME_SUPERSEDED},
    {"web:3", true, false, KSETTLE_OUTCOME_READY},
    {"web:1", true, false, KSETTLE_OUTCOME_TIMEOUT},
    {"web:1", true, true, KSETTLE_OUTCOME_TIMEOUT},
};

START_TEST(a_later_commit_matters_only_if_it_changes_a_spec)
{
    engine_see(DEPLOYMENT(0));
    see_flux_at(OLD);
    if (!sequels[_i].joins_late)
        engine_open(ROOT, .follow = sequels[_i].follow, .timeout_ms = 1000);
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2, .unavailable = 1));
    see_flux_at(OURS);
    if (sequels[_i].joins_late)
        engine_open(ROOT, .follow = sequels[_i].follow, .timeout_ms = 1000);
    see_flux_at(LATER);
    engine_see(DEPLOYMENT(.image = sequels[_i].image, .generation = 3));
    engine_wait_for_end(1000);
    assert_outcome(sequels[_i].outcome);
}

START_TEST(a_later_commit_that_removes_what_ours_added_supersedes_it)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_flux_at(OURS);
    engine_open(ROOT);
    SEE_SOURCE(.at = LATER);
    SEE_FLUX(.at = LATER, .children = "");
    assert_outcome(KSETTLE_OUTCOME_SUPERSEDED);
    ck_assert_str_eq(engine_message(), "a later commit has removed Deployment shop/web");
}

START_TEST(the_commit_from_before_is_not_a_later_one)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_flux_at(OLD);
    engine_open(ROOT);
    see_flux_at(OURS);
    see_flux_at(OLD);
    engine_see(DEPLOYMENT(0));
    assert_running();
}

START_TEST(a_skipped_commit_needs_a_change_or_the_word_of_git)
{
    engine_see(DEPLOYMENT(0));
    see_flux_at(OLD);
    scripted_set_descendant(engine_cluster(), LATER, false);
    engine_open(ROOT, .git = _i ? "." : NULL);
    assert_running();
    SEE_SOURCE(.at = OURS);
    see_flux_at(LATER);
    ck_assert(engine_ended() == _i);
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2));
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_of("Kustomization", "root"), "only at a later commit");
}

START_TEST(a_change_elsewhere_does_not_vouch_for_a_parent_that_skipped_the_commit)
{
    const char *children = WEB "," ENTRY("apps", "kustomize.toolkit.fluxcd.io_Kustomization");
    engine_see(DEPLOYMENT(0));
    engine_see(DEPLOYMENT(.name = "api"));
    SEE_SOURCE(.at = OLD);
    SEE_FLUX(.at = OLD, .children = children);
    SEE_FLUX(.at = OLD, .name = "apps", .children = ENTRY("api", "apps_Deployment"));
    engine_open(ROOT);
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .children = children);
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2));
    SEE_SOURCE(.at = LATER);
    SEE_FLUX(.at = LATER, .children = children);
    SEE_FLUX(.at = LATER, .name = "apps", .children = ENTRY("api", "apps_Deployment"));
    assert_running();
    assert_contains(engine_verdict("apps")->message, "may have taken it back");
    engine_see(DEPLOYMENT(.name = "api", .image = "web:2", .generation = 2));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(weaker_of("Kustomization", "root"), "");
}

START_TEST(a_skipped_commit_that_git_knows_to_be_reverted_is_superseded)
{
    engine_see(DEPLOYMENT(0));
    see_flux_at(LATER);
    scripted_set_descendant(engine_cluster(), LATER, true);
    engine_open(ROOT, .git = ".");
    assert_outcome(KSETTLE_OUTCOME_SUPERSEDED);
    assert_contains(engine_message(), "has reverted 0123ABC");
}

START_TEST(a_commit_that_flux_could_not_apply_does_not_pass_by_its_revert)
{
    const char *refused = "{'type':'Ready','status':'False','reason':'ReconciliationFailed'}";
    engine_see(DEPLOYMENT(0));
    see_flux_at(OLD);
    engine_open(ROOT);
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OLD, .status = "'lastAttemptedRevision':'main@sha1:" OURS "',",
             .conditions = refused);
    SEE_SOURCE(.at = LATER);
    SEE_FLUX(.at = OLD, .status = "'lastAttemptedRevision':'main@sha1:" LATER "',",
             .conditions = refused);
    ck_assert_int_eq(engine_verdict("root")->state, KSETTLE_STATE_DEGRADED);
    SEE_FLUX(.at = LATER);
    assert_running();
    assert_contains(engine_verdict("root")->message, "may have taken it back");
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static void see_sync(const char *compared, const char *status, const char *tried, const char *phase)
{
    see_link("argoproj.io/v1alpha1", "Application", (link_sketch){0},
             "'syncPolicy':{'automated':{}}",
             textf("'health':{'status':'Healthy'},'sync':{'status':'%s','revision':'%s'},"
                   "'operationState':{'phase':'%s','syncResult':{'revision':'%s'}}",
                   status, compared, phase, tried));
}

START_TEST(a_sync_that_a_later_commit_overtakes_must_have_succeeded)
{
    see_sync(OURS, "OutOfSync", OURS, "Running");
    engine_open(APP);
    see_sync(LATER, "OutOfSync", OURS, "Running");
    see_sync(LATER, "Synced", OURS, _i ? "Succeeded" : "Failed");
    ck_assert(engine_ended() == _i);
    ck_assert(engine_is_open() == _i);
}

#define TENANT ENTRY("tenant", "source.toolkit.fluxcd.io_GitRepository")

START_TEST(a_later_commit_that_takes_back_the_tag_of_a_source_supersedes_ours)
{
    SEE_SOURCE(.name = "tenant", .at = OLD, .spec = "'ref':{'tag':'v1'},");
    SEE_SOURCE(.at = OLD);
    SEE_FLUX(.at = OLD, .children = TENANT);
    engine_open(ROOT);
    SEE_SOURCE(.at = OURS);
    SEE_SOURCE(.name = "tenant", .at = OLD, .spec = "'ref':{'tag':'v2'},",
               .conditions = "{'type':'Ready','status':'False','reason':'GitOperationFailed'}");
    SEE_FLUX(.at = OURS, .children = TENANT);
    SEE_SOURCE(.at = LATER);
    SEE_SOURCE(.name = "tenant", .at = OLD, .spec = "'ref':{'tag':'v1'},");
    SEE_FLUX(.at = LATER, .children = TENANT);
    assert_outcome(KSETTLE_OUTCOME_SUPERSEDED);
    assert_contains(engine_message(), "taken back GitRepository shop/tenant");
}

START_TEST(a_parent_with_the_commit_follows_its_source_to_another_ref)
{
    engine_see(DEPLOYMENT(0));
    SEE_FLUX(.at = OURS);
    see_link("source.toolkit.fluxcd.io/v1", "GitRepository", (link_sketch){0}, "'ref':{'tag':'v2'}",
             "'observedGeneration':1,'conditions':[" READY
             "],'artifact':{'revision':'v2@sha1:" LATER "'}");
    engine_open(ROOT);
    assert_running();
    assert_contains(engine_verdict("root")->message, "has not taken up v2@");
}

static void see_job(const char *uid)
{
    engine_see(textf("{'apiVersion':'batch/v1','kind':'Job','metadata':{'name':'seed','namespace':"
                     "'shop','uid':'%s'},'spec':{'template':{'metadata':{'labels':{'controller-uid'"
                     ":'%s'}},'spec':{'containers':[{'name':'a','image':'a'}]}}},"
                     "'status':{'conditions':[{'type':'Complete','status':'True'}]}}",
                     uid, uid));
}

START_TEST(a_job_that_a_later_commit_makes_again_is_unchanged)
{
    const char *children = WEB "," ENTRY("seed", "batch_Job");
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_job("first");
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .children = children);
    engine_open(ROOT);
    SEE_SOURCE(.at = LATER);
    see_job("second");
    SEE_FLUX(.at = LATER, .children = children);
    engine_see(DEPLOYMENT(0));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_target_whose_own_parent_is_not_judged_says_so)
{
    const char *metadata[] = {"", "'labels':{'kustomize.toolkit.fluxcd.io/name':'fleet'},",
                              "'annotations':{'argocd.argoproj.io/tracking-id':'fleet'},"};
    const bool lists_itself = _i == 3;
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .metadata = metadata[lists_itself ? 1 : _i],
             .children =
                 lists_itself ? ENTRY("root", "kustomize.toolkit.fluxcd.io_Kustomization") : "");
    engine_open(ROOT);
    assert_outcome(KSETTLE_OUTCOME_READY);
    const bool says_so = strstr(weaker_of("Kustomization", "root"), "applies it is not judged");
    ck_assert(says_so == (_i && !lists_itself));
}

START_TEST(a_source_that_breaks_is_reported_once_before_the_commit_or_after)
{
    engine_see(DEPLOYMENT(.unavailable = 1));
    see_flux_at(_i ? OURS : OLD);
    engine_open(ROOT, .fail_after_ms = 5000);
    SEE_SOURCE(.at = _i ? OURS : OLD,
               .conditions = "{'type':'Ready','status':'False','reason':'GitOperationFailed',"
                             "'message':'no such branch'}");
    ck_assert_uint_eq(count_occurrences(engine_trace(), "degraded"), 1);
    engine_see(DEPLOYMENT(0));
    engine_wait_for_end(10 * 1000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    assert_contains(engine_message(), "no such branch");
}

#define STATUS_WRITTEN(second)                                                                     \
    "'managedFields':[{'subresource':'status','time':'2027-01-01T00:00:" second "Z'},"             \
    "{'time':'2027-01-01T00:00:59Z'}],"

/* It was last written at that second. */
static void see_values(int version, const char *second)
{
    scripted_answer(engine_cluster(), "configmaps",
                    test_json(textf("{'items':[{'metadata':{'managedFields':[{'time':"
                                    "'2027-01-01T00:00:%sZ'}]}}]}",
                                    second)));
    engine_see(textf("{'apiVersion':'v1','kind':'ConfigMap','metadata':{'name':'values','uid':'c',"
                     "'namespace':'shop','resourceVersion':'%d',"
                     "'creationTimestamp':'2026-01-01T00:00:00Z'}}",
                     version));
}

#define READS_VALUES                                                                               \
    .at = OURS, .spec = SUBSTITUTES("ConfigMap"), .children = ENTRY("values", "_ConfigMap")

START_TEST(an_input_that_is_not_watched_is_named_as_weaker_evidence)
{
    scripted_refuse(engine_cluster(), "secrets", KSETTLE_EFORBIDDEN);
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .spec = _i ? SUBSTITUTES("Secret") : "",
             .children = _i == 2 ? "" : ENTRY("values", "_Secret"));
    engine_open(ROOT);
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(
        count_occurrences(weaker_of("Kustomization", "root"), "that it reads is left out"), _i > 0);
}

START_TEST(a_write_to_metadata_is_no_reconciliation)
{
    see_values(7, "20");
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(READS_VALUES, .metadata = STATUS_WRITTEN("10"));
    engine_open(ROOT);
    assert_running();
    SEE_FLUX(READS_VALUES, .metadata = STATUS_WRITTEN("30"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_write_to_metadata_does_not_begin_a_reconciliation_again)
{
    const char *building = "{'type':'Reconciling','status':'True','reason':'Progressing',"
                           "'message':'Building manifests'}";
    see_values(7, "20");
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(READS_VALUES);
    engine_open(ROOT);
    SEE_FLUX(READS_VALUES, .conditions = building);
    see_values(103, "21");
    SEE_FLUX(READS_VALUES, .conditions = building, .metadata = "'labels':{'a':'b'},");
    SEE_FLUX(READS_VALUES);
    assert_running();
    SEE_FLUX(READS_VALUES, .conditions = building);
    SEE_FLUX(READS_VALUES);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_config_map_that_changed_in_the_last_reconciliation_may_be_unread)
{
    see_values(7, _i ? "10" : "27");
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(READS_VALUES, .metadata = STATUS_WRITTEN("30"),
             .status = "'history':[{'lastReconciled':'2027-01-01T00:00:30Z',"
                       "'lastReconciledDuration':'5.123456789s'}],");
    engine_open(ROOT);
    ck_assert(engine_ended() == _i);
}

START_TEST(the_hydrator_gives_the_commit_of_the_dry_source)
{
    const char *spec = "'sourceHydrator':{'drySource':{'repoURL':'https://git.example/fleet'}},";
    const char *status = "'sourceHydrator':{'lastSuccessfulOperation':{'drySHA':'" OURS
                         "','hydratedSHA':'" LATER "'}},";
    SEE_ARGO(.at = OLD, .spec = spec, .status = status);
    engine_open(APP);
    assert_running();
    SEE_ARGO(.at = LATER, .spec = spec, .status = status);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static const struct {
    const char *source;
    bool is_awaited;
    bool until_compared;
} branches[] = {
    {"'repoURL':'git@GIT.example:Fleet','targetRevision':'refs/heads/main'", true},
    {"'repoURL':'ssh://git@git.example:22/fleet/','targetRevision':'main'", true},
    {"'repoURL':'https://git.example/fleet.git'", true, true},
    {"'repoURL':'https://git.example/fleet.git','targetRevision':'staging'", false},
    {"'repoURL':'https://git.example/other.git','targetRevision':'main'", false},
    {"'repoURL':'https://git.example/fleet.git','chart':'web'", false},
};

START_TEST(a_commit_concerns_the_children_that_follow_its_branch)
{
    const char *spec = textf("'source':{%s},", branches[_i].source);
    SEE_ARGO(.name = "child", .at = OLD, .spec = spec,
             .status = "'reconciledAt':'2027-01-01T00:00:00Z',");
    SEE_ARGO(.at = OURS, .status = "'reconciledAt':'2027-01-01T00:00:10Z',",
             .spec =
                 "'source':{'repoURL':'https://git.example/fleet.git','targetRevision':'main'},",
             .children = "{'group':'argoproj.io','version':'v1alpha1','kind':'Application',"
                         "'namespace':'shop','name':'child','status':'Synced'}");
    engine_open(APP);
    ck_assert(engine_ended() != branches[_i].is_awaited);
    SEE_ARGO(.name = "child", .at = OLD, .spec = spec,
             .status = "'reconciledAt':'2027-01-01T00:00:11Z',");
    ck_assert(engine_ended() == (!branches[_i].is_awaited || branches[_i].until_compared));
}

START_TEST(a_commit_that_can_never_be_met_is_an_error_at_once)
{
    engine_see(DEPLOYMENT(0));
    if (_i == 2)
        SEE_ARGO(.at = "sha256:" OLD, .spec = "'source':{'repoURL':'oci://registry.example/a'},");
    else
        SEE_ARGO(.at = "1.2.3", .spec = "'source':{'chart':'web'},");
    engine_open(.targets = KSETTLE_LIST(_i ? "applications/root" : "deploy/web"), .commit = OURS);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    assert_contains(engine_message(), "can never be met");
}

/* As source-watcher writes it: it stays Ready while it lags, and may name its origin's commit. */
static void see_external_artifact(const char *origin)
{
    const char *metadata = "";
    if (origin)
        metadata = textf("'org.opencontainers.image.revision':'main@sha1:%s'", origin);
    see_link("source.toolkit.fluxcd.io/v1", "ExternalArtifact", (link_sketch){0},
             "'sourceRef':{'kind':'ArtifactGenerator','name':'root'}",
             textf("'conditions':[" READY "],'artifact':{'revision':'latest@sha256:" LATER
                   "','metadata':{%s}}",
                   metadata));
}

START_TEST(an_external_artifact_that_may_lag_the_commit_is_weaker_evidence)
{
    static const char *const origins[] = {NULL, OLD, OURS};
    scripted_serve(engine_cluster(), "source.toolkit.fluxcd.io/v1", "ExternalArtifact",
                   "externalartifacts", true);
    see_external_artifact(origins[_i]);
    see_link("kustomize.toolkit.fluxcd.io/v1", "Kustomization", (link_sketch){.name = "apps"},
             "'sourceRef':{'kind':'ExternalArtifact','name':'root'}",
             OBSERVED "'lastAppliedRevision':'latest@sha256:" LATER "','inventory':{}");
    SEE_SOURCE(.at = OURS);
    SEE_FLUX(.at = OURS, .children = ENTRY("apps", "kustomize.toolkit.fluxcd.io_Kustomization"));
    engine_open(ROOT);
    assert_outcome(KSETTLE_OUTCOME_READY);
    if (_i == 2)
        ck_assert_str_eq(weaker_of("Kustomization", "apps"), "");
    else
        assert_contains(weaker_of("Kustomization", "apps"), "ExternalArtifact");
}

START_TEST(a_parent_that_has_tried_nothing_may_yet_have_the_commit)
{
    see_link("kustomize.toolkit.fluxcd.io/v1", "Kustomization", (link_sketch){0},
             "'interval':'10m'",
             "'conditions':[{'type':'Ready','status':'False','reason':'DependencyNotReady'}]");
    engine_open(ROOT, .no_children = true);
    assert_running();
    SEE_FLUX(.at = OURS);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static const struct {
    const char *strategy;
    const char *version;
    bool passes;
} charts[] = {
    {"ChartVersion", "1.0.0+20270102", true},
    {"Revision", "1.0.0+0123abcdef01", true},
    {"Revision", "1.0.0+fedcba9876fe", false},
};

static void see_helm_release(const char *strategy, const char *version)
{
    see_link(
        "helm.toolkit.fluxcd.io/v2", "HelmRelease", (link_sketch){.status = OBSERVED},
        textf("'chart':{'spec':{'reconcileStrategy':'%s'," OWN_SOURCE "}}", strategy),
        textf("'inventory':{},'history':[{'version':1,'status':'deployed','chartVersion':'%s'}]",
              version));
}

START_TEST(a_charts_version_gives_a_commit_only_if_flux_put_it_there)
{
    see_chart(OURS, charts[_i].version);
    see_helm_release(charts[_i].strategy, charts[_i].version);
    engine_open(.targets = KSETTLE_LIST("helmreleases/root"), .commit = OURS, .timeout_ms = 1000);
    engine_wait_for_end(1000);
    assert_outcome(charts[_i].passes ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_TIMEOUT);
}

START_TEST(a_chart_that_is_taken_back_before_it_is_installed_supersedes_ours)
{
    see_chart(OLD, "1.0.0");
    see_helm_release("ChartVersion", "1.0.0");
    engine_open(.targets = KSETTLE_LIST("helmreleases/root"), .commit = OURS);
    see_chart(OURS, "2.0.0");
    see_chart(LATER, _i ? "2.0.0" : "1.0.0");
    if (_i)
        see_helm_release("ChartVersion", "2.0.0");
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_SUPERSEDED);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_links, engine_close);
    tcase_add_loop_test(tests, a_commit_implies_children_unless_told_not_to, 0, 2);
    tcase_add_loop_test(tests, an_old_failure_is_shown_and_a_new_one_counts, 0, 2);
    tcase_add_loop_test(tests, a_request_to_reconcile_must_be_handled, 0, 2);
    tcase_add_test(tests, a_blocked_dependency_is_named);
    tcase_add_loop_test(tests, a_suspended_target_never_passes_without_the_commit, 0, 2);
    tcase_add_loop_test(tests, remote_children_need_a_parent_that_waits_for_them, 0, 2);
    tcase_add_loop_test(tests, a_child_that_its_parent_ignores_is_left_out, 0, 2);
    tcase_add_loop_test(tests, only_a_child_with_no_rollout_is_taken_on_trust, 0, 2);
    tcase_add_loop_test(tests, a_later_commit_matters_only_if_it_changes_a_spec, 0,
                        KSETTLE__COUNT(sequels));
    tcase_add_test(tests, a_later_commit_that_removes_what_ours_added_supersedes_it);
    tcase_add_test(tests, the_commit_from_before_is_not_a_later_one);
    tcase_add_loop_test(tests, a_skipped_commit_needs_a_change_or_the_word_of_git, 0, 2);
    tcase_add_test(tests, a_change_elsewhere_does_not_vouch_for_a_parent_that_skipped_the_commit);
    tcase_add_test(tests, a_skipped_commit_that_git_knows_to_be_reverted_is_superseded);
    tcase_add_test(tests, a_commit_that_flux_could_not_apply_does_not_pass_by_its_revert);
    tcase_add_loop_test(tests, a_sync_that_a_later_commit_overtakes_must_have_succeeded, 0, 2);
    tcase_add_test(tests, a_later_commit_that_takes_back_the_tag_of_a_source_supersedes_ours);
    tcase_add_test(tests, a_parent_with_the_commit_follows_its_source_to_another_ref);
    tcase_add_test(tests, a_job_that_a_later_commit_makes_again_is_unchanged);
    tcase_add_loop_test(tests, a_target_whose_own_parent_is_not_judged_says_so, 0, 4);
    tcase_add_loop_test(tests, a_source_that_breaks_is_reported_once_before_the_commit_or_after, 0,
                        2);
    tcase_add_loop_test(tests, an_input_that_is_not_watched_is_named_as_weaker_evidence, 0, 3);
    tcase_add_test(tests, a_write_to_metadata_is_no_reconciliation);
    tcase_add_test(tests, a_write_to_metadata_does_not_begin_a_reconciliation_again);
    tcase_add_loop_test(tests, a_config_map_that_changed_in_the_last_reconciliation_may_be_unread,
                        0, 2);
    tcase_add_test(tests, the_hydrator_gives_the_commit_of_the_dry_source);
    tcase_add_loop_test(tests, a_commit_concerns_the_children_that_follow_its_branch, 0,
                        KSETTLE__COUNT(branches));
    tcase_add_loop_test(tests, a_commit_that_can_never_be_met_is_an_error_at_once, 0, 3);
    tcase_add_loop_test(tests, an_external_artifact_that_may_lag_the_commit_is_weaker_evidence, 0,
                        3);
    tcase_add_test(tests, a_parent_that_has_tried_nothing_may_yet_have_the_commit);
    tcase_add_loop_test(tests, a_charts_version_gives_a_commit_only_if_flux_put_it_there, 0,
                        KSETTLE__COUNT(charts));
    tcase_add_loop_test(tests, a_chart_that_is_taken_back_before_it_is_installed_supersedes_ours, 0,
                        2);
}
