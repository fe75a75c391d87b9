/* From a commit to a workload, in the cases that the recorded histories do not reach. */
#include "base/macros.h"
#include "gate/private.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define OLD "fedcba9876fedcba9876fedcba9876fedcba9876"
#define OURS "0123abcdef0123abcdef0123abcdef0123abcdef"
#define LATER "5555555555555555555555555555555555555555"
#define ROOT .targets = KSETTLE_LIST("kustomizations/root"), .commit = "0123ABC", .no_causes = true
#define APP .targets = KSETTLE_LIST("applications/root"), .commit = OURS, .no_causes = true
#define ENTRY(name, kind) "{'id':'shop_" name "_" kind "','v':'v1'}"
#define WEB ENTRY("web", "apps_Deployment")
#define READY "{'type':'Ready','status':'True'}"
#define STUCK                                                                                      \
    .unavailable = 1, .status = "'conditions':[{'type':'Progressing','status':'False',"            \
                                "'reason':'ProgressDeadlineExceeded'}],"
#define ASKED "'annotations':{'reconcile.fluxcd.io/requestedAt':'2'},"

typedef struct sketch {
    const char *name;
    const char *metadata; /* these three are members, each followed by a comma */
    const char *spec;
    const char *status;
    const char *conditions;
    const char *children;
    const char *at; /* a commit */
} sketch;

#define OR(text, fallback) ((text) ? (text) : (fallback))
#define SEE_SOURCE(...) see_source((sketch){__VA_ARGS__})
#define SEE_FLUX(...) see_kustomization((sketch){__VA_ARGS__})
#define SEE_ARGO(...) see_application((sketch){__VA_ARGS__})

static void see(const char *api_version, const char *kind, sketch model, const char *spec,
                const char *status)
{
    static int version;
    const char *name = OR(model.name, "root");
    const char *json =
        textf("{'apiVersion':'%s','kind':'%s','metadata':{%s'name':'%s','namespace':'shop',"
              "'uid':'%s','generation':1,'resourceVersion':'%d'},'spec':{%s%s},'status':{%s%s}}",
              api_version, kind, OR(model.metadata, ""), name, name, ++version + 100,
              OR(model.spec, ""), spec, OR(model.status, ""), status);
    scripted_put(engine_cluster(), test_managed_object(json));
    engine_settle();
}

static void see_source(sketch model)
{
    see("source.toolkit.fluxcd.io/v1", "GitRepository", model, "'url':'https://git.example/fleet'",
        textf("'observedGeneration':1,'conditions':[%s],'artifact':{'revision':'main@sha1:%s'}",
              OR(model.conditions, READY), model.at));
}

static void see_kustomization(sketch model)
{
    see("kustomize.toolkit.fluxcd.io/v1", "Kustomization", model,
        "'interval':'10m','sourceRef':{'kind':'GitRepository','name':'root'}",
        textf("'observedGeneration':1,'conditions':[%s],'lastAppliedRevision':'main@sha1:%s',"
              "'inventory':{'entries':[%s]}",
              OR(model.conditions, READY), model.at, OR(model.children, WEB)));
}

static void see_flux_at(const char *commit)
{
    SEE_SOURCE(.at = commit);
    SEE_FLUX(.at = commit);
}

static void see_application(sketch model)
{
    see("argoproj.io/v1alpha1", "Application", model, "'project':'default'",
        textf("'health':{'status':'Healthy'},'sync':{'status':'Synced','revision':'%s'},"
              "'resources':[%s]",
              model.at, OR(model.children, "")));
}

static void serve(void)
{
    scripted_cluster *cluster = engine_cluster();
    scripted_serve(cluster, "source.toolkit.fluxcd.io/v1", "GitRepository", "gitrepositories",
                   true);
    scripted_serve(cluster, "kustomize.toolkit.fluxcd.io/v1", "Kustomization", "kustomizations",
                   true);
    scripted_serve(cluster, "helm.toolkit.fluxcd.io/v2", "HelmRelease", "helmreleases", true);
    scripted_serve(cluster, "source.toolkit.fluxcd.io/v1", "HelmChart", "helmcharts", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "Application", "applications", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "Rollout", "rollouts", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "AnalysisRun", "analysisruns", true);
    scripted_serve(cluster, "argoproj.io/v1alpha1", "ApplicationSet", "applicationsets", true);
    scripted_serve(cluster, "flagger.app/v1beta1", "Canary", "canaries", true);
}

/* The weaker evidence that an item's checks went by; or "". */
static const char *weaker_of(const char *kind, const char *name)
{
    for (ksettle_item *item = NULL; (item = ksettle_gate_next(engine, item));) {
        ksettle__item_checks checks;
        ksettle__item_list_checks(item, &checks);
        if (strcmp(ksettle_item_kind(item), kind) == 0 &&
            strcmp(ksettle_item_name(item), name) == 0)
            return OR(checks.weaker[0], "");
    }
    ck_abort_msg("there is no %s %s", kind, name);
}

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
    see("argoproj.io/v1alpha1", "Application", (sketch){0}, "'syncPolicy':{'automated':{}}",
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
    see("source.toolkit.fluxcd.io/v1", "GitRepository", (sketch){0}, "'ref':{'tag':'v2'}",
        "'observedGeneration':1,'conditions':[" READY "],'artifact':{'revision':'v2@sha1:" LATER
        "'}");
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

#define SUBSTITUTES(kind) "'postBuild':{'substituteFrom':[{'kind':'" kind "','name':'values'}]},"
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

static void see_rollout(int observed)
{
    see("argoproj.io/v1alpha1", "Rollout", (sketch){0},
        "'workloadRef':{'kind':'Deployment','name':'web'}",
        textf("'observedGeneration':'1','phase':'Healthy','workloadObservedGeneration':'%d'",
              observed));
}

START_TEST(an_image_is_looked_for_in_a_rollouts_workload)
{
    engine_see(DEPLOYMENT(0));
    see_rollout(1);
    engine_open(.targets = KSETTLE_LIST("rollouts/root"), .images = KSETTLE_LIST("web:2"));
    engine_see(DEPLOYMENT(.image = "web:2", .generation = 2));
    assert_running();
    see_rollout(2);
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static void see_canary(const char *phase)
{
    see("flagger.app/v1beta1", "Canary", (sketch){0},
        "'targetRef':{'kind':'Deployment','name':'web'}", textf("'phase':'%s'", phase));
}

START_TEST(a_canarys_last_phase_is_not_about_a_new_template)
{
    engine_see(DEPLOYMENT(.image = "web:2"));
    engine_see(DEPLOYMENT(.name = "web-primary"));
    see_canary(_i ? "Failed" : "Succeeded");
    engine_open(.targets = KSETTLE_LIST("canaries/root"));
    engine_wait(60 * 1000);
    assert_running();
    see_canary("Progressing");
    if (_i != 2)
        engine_see(DEPLOYMENT(.name = "web-primary", .image = "web:2", .generation = 2));
    see_canary(_i == 2 ? "Failed" : "Succeeded");
    assert_outcome(_i == 2 ? KSETTLE_OUTCOME_FAILED : KSETTLE_OUTCOME_READY);
}

START_TEST(a_canarys_target_is_compared_even_if_it_is_ignored)
{
    const char *ignored = "'annotations':{'argocd.argoproj.io/ignore-healthcheck':'true'},";
    engine_see(DEPLOYMENT(.image = "web:2", .metadata = ignored));
    engine_see(DEPLOYMENT(.name = "web-primary"));
    see_canary("Succeeded");
    engine_open(.targets = KSETTLE_LIST("canaries/root"));
    assert_running();
    engine_see(DEPLOYMENT(.generation = 2, .metadata = ignored));
    assert_outcome(KSETTLE_OUTCOME_READY);
    ck_assert_str_eq(weaker_of("Canary", "root"), "");
}

#define ANNOTATED_PODS                                                                             \
    "'replicas':0,'template':{'metadata':{'annotations':{%s}},'spec':{'containers':[]}}"
#define RESTARTED(second) "'kubectl.kubernetes.io/restartedAt':'2027-01-01T00:00:" second "Z'"

static const struct {
    const char *target;
    const char *primary;
    bool is_promoted;
} pod_annotations[] = {
    {"'kustomize.toolkit.fluxcd.io/substitute':'disabled'", "", true},
    {"", RESTARTED("20"), true},
    {RESTARTED("10"), RESTARTED("20"), true},
    {RESTARTED("20"), RESTARTED("10"), false},
    {RESTARTED("20"), "", false},
    {"", "'checksum':'1'", false},
};

START_TEST(a_primary_need_not_have_annotations_that_flagger_never_gives_it)
{
    see("apps/v1", "Deployment", (sketch){.name = "web"},
        textf(ANNOTATED_PODS, pod_annotations[_i].target), "'observedGeneration':1");
    see("apps/v1", "Deployment", (sketch){.name = "web-primary"},
        textf(ANNOTATED_PODS, pod_annotations[_i].primary), "'observedGeneration':1");
    see_canary("Succeeded");
    engine_open(.targets = KSETTLE_LIST("canaries/root"));
    ck_assert(engine_is_open() == pod_annotations[_i].is_promoted);
}

START_TEST(a_canary_whose_target_is_excluded_says_so)
{
    see_canary("Succeeded");
    engine_open(.targets = KSETTLE_LIST("canaries/root"), .exclude = KSETTLE_LIST("deploy"));
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_of("Canary", "root"), "was not compared");
}

START_TEST(a_reverted_canary_is_ready_only_with_the_template_that_serves)
{
    engine_see(DEPLOYMENT(.image = _i ? "web:3" : "web:1"));
    engine_see(DEPLOYMENT(.name = "web-primary"));
    see_canary("Failed','lastAppliedSpec':'a','lastPromotedSpec':'a");
    engine_open(.targets = KSETTLE_LIST("canaries/root"), .mode = KSETTLE_GATE_ONCE);
    assert_outcome(_i ? KSETTLE_OUTCOME_PENDING : KSETTLE_OUTCOME_READY);
}

START_TEST(a_certificate_is_explained_by_its_request_if_that_may_be_read)
{
    scripted_serve(engine_cluster(), "cert-manager.io/v1", "Certificate", "certificates", true);
    scripted_serve(engine_cluster(), "cert-manager.io/v1", "CertificateRequest",
                   "certificaterequests", true);
    scripted_refuse(engine_cluster(), "certificaterequests", _i ? KSETTLE_EFORBIDDEN : KSETTLE_OK);
    see("cert-manager.io/v1", "CertificateRequest", (sketch){.name = "root-1"}, "'a':1",
        "'conditions':[{'type':'Ready','status':'False','reason':'Pending','message':'no such "
        "Issuer'}]");
    see("cert-manager.io/v1", "Certificate", (sketch){0}, "'a':1",
        "'conditions':[{'type':'Issuing','status':'True'}]");
    engine_open(.targets = KSETTLE_LIST("certificates/root"));
    ck_assert(_i || strstr(engine_verdict("root-1")->message, "no such Issuer"));
    see("cert-manager.io/v1", "Certificate", (sketch){0}, "'a':1", "'conditions':[" READY "]");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static void see_set(const char *elements, const char *resources)
{
    see("argoproj.io/v1alpha1", "ApplicationSet", (sketch){0},
        textf("'generators':[{'list':{'elements':[%s],'template':{'metadata':{}}}}],'template':{'"
              "metadata':{'name':'{{ .name }}'},"
              "'spec':{'source':{'path':'apps/{{path}}','repoURL':'{{ .url | lower }}'}}}",
              elements),
        textf("'conditions':[{'type':'ResourcesUpToDate','status':'True'}],'resources':[%s]",
              resources));
}

START_TEST(a_sets_applications_must_have_been_made_from_its_spec)
{
    const char *elements[] = {"{'name':'web','path':'two'}",
                              "{'name':'web','path':'one'},{'name':'api','path':'two'}"};
    SEE_ARGO(.name = "web", .at = OURS, .spec = "'source':{'path':'apps/one'},");
    see_set(elements[_i], "{'name':'web','namespace':'shop'}");
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    assert_contains(engine_verdict("root")->message, "has not been made from its spec yet");
    if (_i) {
        SEE_ARGO(.name = "api", .at = OLD, .spec = "'source':{'path':'apps/two'},");
        see_set(elements[_i],
                "{'name':'web','namespace':'shop'},{'name':'api','namespace':'shop'}");
    }
    assert_running();
    SEE_ARGO(.name = _i ? "api" : "web", .at = OURS, .spec = "'source':{'path':'apps/two'},");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

static const struct {
    const char *wanted;
    const char *found;
    bool fits;
} sources[] = {
    {"'helm':{'valuesObject':{'n':2}}", "'helm':{'valuesObject':{'n':1}}"},
    {"'helm':{'valuesObject':{'on':false}}", "'helm':{'valuesObject':{'on':true}}"},
    {"'helm':{'valuesObject':{'a':{'on':false}}}", ""},
    {"'helm':{'valuesObject':{'list':[]}}", "'helm':{'valuesObject':{}}"},
    {"'helm':{'valuesObject':{'n':0}}", "'helm':{'valuesObject':{'n':false}}"},
    {"", "'helm':{'valuesObject':{'n':0}}"},
    {"'helm':{'skipCrds':true}", ""},
    {"'helm':{'parameters':[{'name':'a','value':'2'}]}",
     "'helm':{'parameters':[{'name':'a','value':'1'}]}"},
    {"'kustomize':{'images':['a:1']}", "'kustomize':{'images':['a:1','b:1']}"},
    {"'path':'a'", "'path':'a','kustomize':{'images':['a:1']}"},
    {"'repoURL':'https://git.example/a'", "'repoURL':'https://git.example/b'"},
    {"'helm':{'skipCrds':false},'directory':{}", "", true},
    {"'helm':{'valuesObject':{'n':0,'gone':null}}", "'helm':{'valuesObject':{'n':0}}", true},
};

static void see_generator(const char *metadata, const char *generator, const char *source)
{
    see("argoproj.io/v1alpha1", "ApplicationSet", (sketch){.metadata = metadata},
        textf("'generators':[%s],'template':{'metadata':{'name':'web'},'spec':{'source':{%s}}}",
              generator, source),
        "'conditions':[{'type':'ResourcesUpToDate','status':'True'}],'resources':[{'name':'web'}]");
}

START_TEST(a_sets_template_is_compared_whole)
{
    SEE_ARGO(.name = "web", .at = OURS, .spec = textf("'source':{%s},", sources[_i].found));
    see_generator(NULL, "{'list':{'elements':[{}]}}", sources[_i].wanted);
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    ck_assert(engine_ended() == sources[_i].fits);
    ck_assert_str_eq(weaker_of("ApplicationSet", "root"), "");
}

START_TEST(an_applications_source_is_compared_whole)
{
    SEE_ARGO(.at = textf(OURS "','comparedTo':{'source':{%s}},'a':'", sources[_i].found),
             .spec = textf("'source':{%s},", sources[_i].wanted));
    engine_open(APP);
    ck_assert(engine_ended() == sources[_i].fits);
}

START_TEST(a_git_generator_is_given_its_period_or_a_refresh)
{
    const char *source = "'repoURL':'https://git.example/fleet'";
    const char *generator = textf("{'matrix':{'generators':[{'git':{'repoURL':'https://git.example/"
                                  "%s.git','revision':'HEAD','requeueAfterSeconds':60}}]}}",
                                  _i == 2 ? "other" : "fleet");
    SEE_ARGO(.name = "web", .at = OURS, .spec = textf("'source':{%s},", source));
    see_generator(NULL, generator, source);
    engine_open(.targets = KSETTLE_LIST("applicationsets/root"), .commit = OURS);
    ck_assert(engine_ended() == (_i == 2));
    if (_i == 0) {
        engine_wait(60 * 1000);
        assert_contains(engine_verdict("root")->message, "looks every 60s");
        engine_wait_for_end(10 * 1000);
    } else if (_i == 1) {
        see_generator("'annotations':{'argocd.argoproj.io/application-set-refresh':'true'},",
                      generator, source);
        assert_running();
        see_generator(NULL, generator, source);
    }
    assert_outcome(KSETTLE_OUTCOME_READY);
    assert_contains(weaker_of("ApplicationSet", "root"), "does not say which spec or commit");
}

static void see_config(const char *name, const char *value)
{
    engine_see(textf("{'apiVersion':'v1','kind':'ConfigMap','metadata':{'name':'%s','namespace':'"
                     "shop','uid':'%s',"
                     "'resourceVersion':'%s'},'data':{'a':'%s'}}",
                     name, name, value, value));
}

START_TEST(a_canary_waits_for_a_config_map_to_be_promoted)
{
    engine_see(DEPLOYMENT(0));
    engine_see(DEPLOYMENT(.name = "web-primary"));
    see_config("settings", "2");
    see_config("settings-primary", "1");
    const sketch tracking = {.status = "'trackedConfigs':{'configmap/settings':'abc'},"};
    const char *spec = "'targetRef':{'kind':'Deployment','name':'web'}";
    see("flagger.app/v1beta1", "Canary", tracking, spec, "'phase':'Succeeded'");
    engine_open(.targets = KSETTLE_LIST("canaries/root", "configmaps/settings"));
    assert_contains(engine_verdict("root")->message,
                    "configmap/settings is not known to have been");
    see_config("settings-primary", "2");
    see("flagger.app/v1beta1", "Canary", tracking, spec, "'phase':'Succeeded'");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

#define OWNER(api_version, kind, name, uid)                                                        \
    "'ownerReferences':[{'apiVersion':'" api_version "','kind':'" kind "','name':'" name           \
    "','uid':'" uid "','controller':true}],"

START_TEST(an_aborted_rollout_shows_the_log_of_its_analysis)
{
    see("argoproj.io/v1alpha1", "AnalysisRun", (sketch){.name = "run"}, "'a':1",
        "'phase':'Failed','metricResults':[{'phase':'Failed','measurements':[{'metadata':{'job-"
        "name':'smoke'}}]}]");
    see("batch/v1", "Job",
        (sketch){.name = "smoke",
                 .metadata = OWNER("argoproj.io/v1alpha1", "AnalysisRun", "run", "run")},
        "'backoffLimit':0,'selector':{'matchLabels':{'job':'smoke'}}",
        "'failed':1,'conditions':[{'type':'Failed','status':'True'}]");
    see("v1", "Pod",
        (sketch){.name = "smoke-a",
                 .metadata =
                     "'labels':{'job':'smoke'}," OWNER("batch/v1", "Job", "smoke", "smoke")},
        "'nodeName':'n','restartPolicy':'Never','containers':[{'name':'app','image':'a'}]",
        "'phase':'Failed','containerStatuses':[{'name':'app','state':{'terminated':{'exitCode':1}}}"
        "]");
    scripted_write_log(engine_cluster(), "smoke-a", "checkout is broken\n");
    see("argoproj.io/v1alpha1", "Rollout", (sketch){0}, "'a':1",
        "'observedGeneration':'1','canary':{'currentStepAnalysisRunStatus':{'name':'run','status':'"
        "Running'}}");
    engine_open(.targets = KSETTLE_LIST("rollouts/root"));
    see("argoproj.io/v1alpha1", "Rollout", (sketch){0}, "'a':1",
        "'observedGeneration':'1','phase':'Degraded','abort':true");
    engine_wait_for_end(5000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    const ksettle_cause *cause = ksettle_item_cause_at(engine_item("smoke"), 0);
    ck_assert(cause);
    assert_contains(cause->log, "checkout is broken");
}

START_TEST(a_parent_that_has_tried_nothing_may_yet_have_the_commit)
{
    see("kustomize.toolkit.fluxcd.io/v1", "Kustomization", (sketch){0}, "'interval':'10m'",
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

#define OWN_SOURCE "'sourceRef':{'kind':'GitRepository','name':'root'}"
#define OBSERVED "'observedGeneration':1,'conditions':[" READY "],"

static void see_chart(const char *commit, const char *version)
{
    SEE_SOURCE(.at = commit);
    see("source.toolkit.fluxcd.io/v1", "HelmChart", (sketch){.name = "shop-root"}, OWN_SOURCE,
        textf(OBSERVED
              "'observedSourceArtifactRevision':'main@sha1:%s','artifact':{'revision':'%s'}",
              commit, version));
}

static void see_helm_release(const char *strategy, const char *version)
{
    see("helm.toolkit.fluxcd.io/v2", "HelmRelease", (sketch){.status = OBSERVED},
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

static void see_warning(const char *name, const char *message)
{
    engine_see(textf(
        "{'apiVersion':'v1','kind':'Event','metadata':{'name':'%s','namespace':'shop','uid':'%s'},"
        "'type':'Warning','reason':'Synced','message':'%s','lastTimestamp':'2027-01-15T08:00:0%sZ',"
        "'involvedObject':{'kind':'Canary','name':'root','uid':'root'}}",
        name, name, message, name));
    engine_wait(2000);
}

START_TEST(a_canarys_rollback_does_not_hide_the_failed_check)
{
    engine_see(DEPLOYMENT(.image = "web:2"));
    engine_see(DEPLOYMENT(.name = "web-primary"));
    see_canary("Progressing','failedChecks':1,'a':'");
    engine_open(.targets = KSETTLE_LIST("canaries/root"));
    see_warning("1", "Halt web.shop advancement success rate 3% < 99%");
    see_warning("2", "Canary failed! Scaling down web.shop");
    see_canary("Failed");
    assert_contains(engine_notices(), "failed a check: Halt web.shop advancement success rate");
}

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
    see("source.toolkit.fluxcd.io/v1", "GitRepository", (sketch){.name = "platform"},
        textf("'url':'%s'", url), textf(OBSERVED "'artifact':{'revision':'main@sha1:%s'}", commit));
    see("kustomize.toolkit.fluxcd.io/v1", "Kustomization",
        (sketch){.name = "platform", .metadata = metadata},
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
    const sketch apps = {"apps", .at = OURS, .spec = SUBSTITUTES("ConfigMap"), .children = ""};
    sketch busy = apps;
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
    see("helm.toolkit.fluxcd.io/v2", "HelmRelease",
        (sketch){.status = OBSERVED, .metadata = _i ? "" : APPLIED_BY("root")},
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
    see("argoproj.io/v1alpha1", "Application", (sketch){.spec = spec}, "'project':'default'",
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
    tcase_add_loop_test(tests, a_target_waits_for_the_parent_that_applies_its_spec, 0, 2);
    tcase_add_loop_test(tests, a_failure_of_the_old_spec_does_not_count, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_cannot_apply_the_commit_says_why, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_had_the_commit_need_not_apply_a_later_one, 0, 2);
    tcase_add_loop_test(tests, appliers_are_followed_to_the_top_and_round_a_loop, 0, 2);
    tcase_add_loop_test(tests, an_applier_that_cannot_be_read_is_weaker_evidence, 0, 4);
    tcase_add_test(tests, nothing_above_is_read_without_a_commit);
    tcase_add_test(tests, an_applier_that_becomes_a_child_is_judged);
    tcase_add_test(tests, an_applier_that_is_selected_too_is_judged);
    tcase_add_loop_test(tests, values_that_another_parent_applies_are_waited_for, 0, 2);
    tcase_add_loop_test(tests, a_helm_release_waits_for_what_applies_it_or_its_source, 0, 2);
    tcase_add_loop_test(tests, a_child_application_waits_until_the_app_of_apps_has_synced_it, 0, 3);
    tcase_add_test(tests, many_parents_share_the_watches_of_what_lies_above_them);
    tcase_add_loop_test(
        tests, a_child_that_is_in_sync_only_at_a_later_commit_may_have_been_reverted, 0, 2);
    tcase_add_test(tests, an_app_of_apps_in_another_repository_adds_no_wait);
    tcase_add_test(tests, a_change_elsewhere_does_not_vouch_for_a_parent_that_skipped_the_commit);
    tcase_add_test(tests, a_commit_that_flux_could_not_apply_does_not_pass_by_its_revert);
    tcase_add_loop_test(tests, a_sync_that_a_later_commit_overtakes_must_have_succeeded, 0, 2);
    tcase_add_test(tests, a_later_commit_that_takes_back_the_tag_of_a_source_supersedes_ours);
    tcase_add_loop_test(tests, a_chart_that_is_taken_back_before_it_is_installed_supersedes_ours, 0,
                        2);
    tcase_add_test(tests, a_parent_with_the_commit_follows_its_source_to_another_ref);
    tcase_add_test(tests, a_job_that_a_later_commit_makes_again_is_unchanged);
    tcase_add_loop_test(tests, a_target_whose_own_parent_is_not_judged_says_so, 0, 4);
    tcase_add_loop_test(tests, a_primary_need_not_have_annotations_that_flagger_never_gives_it, 0,
                        KSETTLE__COUNT(pod_annotations));
    tcase_add_test(tests, a_skipped_commit_that_git_knows_to_be_reverted_is_superseded);
    tcase_add_loop_test(tests, a_source_that_breaks_is_reported_once_before_the_commit_or_after, 0,
                        2);
    tcase_add_loop_test(tests, an_input_that_is_not_watched_is_named_as_weaker_evidence, 0, 3);
    tcase_add_test(tests, a_write_to_metadata_is_no_reconciliation);
    tcase_add_test(tests, a_write_to_metadata_does_not_begin_a_reconciliation_again);
    tcase_add_test(tests, a_canarys_target_is_compared_even_if_it_is_ignored);
    tcase_add_test(tests, a_canary_whose_target_is_excluded_says_so);
    tcase_add_loop_test(tests, a_reverted_canary_is_ready_only_with_the_template_that_serves, 0, 2);
    tcase_add_loop_test(tests, a_sets_template_is_compared_whole, 0, KSETTLE__COUNT(sources));
    tcase_add_loop_test(tests, an_applications_source_is_compared_whole, 0,
                        KSETTLE__COUNT(sources));
    tcase_add_loop_test(tests, a_git_generator_is_given_its_period_or_a_refresh, 0, 3);
    tcase_add_test(tests, a_canarys_rollback_does_not_hide_the_failed_check);
    tcase_add_test(tests, a_parent_that_has_tried_nothing_may_yet_have_the_commit);
    tcase_add_loop_test(tests, a_charts_version_gives_a_commit_only_if_flux_put_it_there, 0,
                        KSETTLE__COUNT(charts));
    tcase_add_loop_test(tests, a_sets_applications_must_have_been_made_from_its_spec, 0, 2);
    tcase_add_test(tests, a_canary_waits_for_a_config_map_to_be_promoted);
    tcase_add_test(tests, an_aborted_rollout_shows_the_log_of_its_analysis);
    tcase_add_checked_fixture(tests, serve, engine_close);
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
    tcase_add_loop_test(tests, a_config_map_that_changed_in_the_last_reconciliation_may_be_unread,
                        0, 2);
    tcase_add_test(tests, the_hydrator_gives_the_commit_of_the_dry_source);
    tcase_add_loop_test(tests, a_commit_concerns_the_children_that_follow_its_branch, 0,
                        KSETTLE__COUNT(branches));
    tcase_add_loop_test(tests, a_commit_that_can_never_be_met_is_an_error_at_once, 0, 3);
    tcase_add_loop_test(tests, a_certificate_is_explained_by_its_request_if_that_may_be_read, 0, 2);
    tcase_add_test(tests, an_image_is_looked_for_in_a_rollouts_workload);
    tcase_add_loop_test(tests, a_canarys_last_phase_is_not_about_a_new_template, 0, 3);
}
