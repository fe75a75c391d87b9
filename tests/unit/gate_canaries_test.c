/* Flagger's Canary, Argo Rollouts and cert-manager's Certificate, which follow a few children. */
#include "base/macros.h"
#include "support/allocations.h"
#include "support/chain.h"
#include "support/scratch.h"
#include "support/suite.h"

static void see_rollout(int observed)
{
    see_link("argoproj.io/v1alpha1", "Rollout", (link_sketch){0},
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
    see_link("flagger.app/v1beta1", "Canary", (link_sketch){0},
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

START_TEST(no_failed_allocation_passes_a_canary)
{
    for (size_t n = 0; allocations_fail_nth(n); n += 1 + n / 16) {
        allocations_suspend(true);
        engine_close();
        serve_links();
        engine_see(DEPLOYMENT(.image = "web:2"));
        engine_see(DEPLOYMENT(.name = "web-primary"));
        see_canary("Succeeded");
        allocations_suspend(false);
        const int rc = engine_try_open(
            KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("canaries/root")), NULL);
        allocations_suspend(true);
        ck_assert(rc ? rc == KSETTLE_ENOMEM : !engine_is_open());
        if (!allocations_failed())
            break;
    }
    assert_running();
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
    see_link("apps/v1", "Deployment", (link_sketch){.name = "web"},
             textf(ANNOTATED_PODS, pod_annotations[_i].target), "'observedGeneration':1");
    see_link("apps/v1", "Deployment", (link_sketch){.name = "web-primary"},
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
    see_link("cert-manager.io/v1", "CertificateRequest", (link_sketch){.name = "root-1"}, "'a':1",
             "'conditions':[{'type':'Ready','status':'False','reason':'Pending','message':'no such "
             "Issuer'}]");
    see_link("cert-manager.io/v1", "Certificate", (link_sketch){0}, "'a':1",
             "'conditions':[{'type':'Issuing','status':'True'}]");
    engine_open(.targets = KSETTLE_LIST("certificates/root"));
    ck_assert(_i || strstr(engine_verdict("root-1")->message, "no such Issuer"));
    see_link("cert-manager.io/v1", "Certificate", (link_sketch){0}, "'a':1",
             "'conditions':[" READY "]");
    assert_outcome(KSETTLE_OUTCOME_READY);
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
    const link_sketch tracking = {.status = "'trackedConfigs':{'configmap/settings':'abc'},"};
    const char *spec = "'targetRef':{'kind':'Deployment','name':'web'}";
    see_link("flagger.app/v1beta1", "Canary", tracking, spec, "'phase':'Succeeded'");
    engine_open(.targets = KSETTLE_LIST("canaries/root", "configmaps/settings"));
    assert_contains(engine_verdict("root")->message,
                    "configmap/settings is not known to have been");
    see_config("settings-primary", "2");
    see_link("flagger.app/v1beta1", "Canary", tracking, spec, "'phase':'Succeeded'");
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(an_aborted_rollout_shows_the_log_of_its_analysis)
{
    see_link(
        "argoproj.io/v1alpha1", "AnalysisRun", (link_sketch){.name = "run"}, "'a':1",
        "'phase':'Failed','metricResults':[{'phase':'Failed','measurements':[{'metadata':{'job-"
        "name':'smoke'}}]}]");
    see_link("batch/v1", "Job",
             (link_sketch){.name = "smoke",
                           .metadata = OWNER("argoproj.io/v1alpha1", "AnalysisRun", "run", "run")},
             "'backoffLimit':0,'selector':{'matchLabels':{'job':'smoke'}}",
             "'failed':1,'conditions':[{'type':'Failed','status':'True'}]");
    see_link(
        "v1", "Pod",
        (link_sketch){.name = "smoke-a",
                      .metadata =
                          "'labels':{'job':'smoke'}," OWNER("batch/v1", "Job", "smoke", "smoke")},
        "'nodeName':'n','restartPolicy':'Never','containers':[{'name':'app','image':'a'}]",
        "'phase':'Failed','containerStatuses':[{'name':'app','state':{'terminated':{'exitCode':1}}}"
        "]");
    scripted_write_log(engine_cluster(), "smoke-a", "checkout is broken\n");
    see_link(
        "argoproj.io/v1alpha1", "Rollout", (link_sketch){0}, "'a':1",
        "'observedGeneration':'1','canary':{'currentStepAnalysisRunStatus':{'name':'run','status':'"
        "Running'}}");
    engine_open(.targets = KSETTLE_LIST("rollouts/root"));
    see_link("argoproj.io/v1alpha1", "Rollout", (link_sketch){0}, "'a':1",
             "'observedGeneration':'1','phase':'Degraded','abort':true");
    engine_wait_for_end(5000);
    assert_outcome(KSETTLE_OUTCOME_FAILED);
    const ksettle_cause *cause = ksettle_item_cause_at(engine_item("smoke"), 0);
    ck_assert(cause);
    assert_contains(cause->log, "checkout is broken");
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

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_links, engine_close);
    tcase_add_test(tests, an_image_is_looked_for_in_a_rollouts_workload);
    tcase_add_loop_test(tests, a_canarys_last_phase_is_not_about_a_new_template, 0, 3);
    tcase_add_test(tests, no_failed_allocation_passes_a_canary);
    tcase_add_test(tests, a_canarys_target_is_compared_even_if_it_is_ignored);
    tcase_add_loop_test(tests, a_primary_need_not_have_annotations_that_flagger_never_gives_it, 0,
                        KSETTLE__COUNT(pod_annotations));
    tcase_add_test(tests, a_canary_whose_target_is_excluded_says_so);
    tcase_add_loop_test(tests, a_reverted_canary_is_ready_only_with_the_template_that_serves, 0, 2);
    tcase_add_loop_test(tests, a_certificate_is_explained_by_its_request_if_that_may_be_read, 0, 2);
    tcase_add_test(tests, a_canary_waits_for_a_config_map_to_be_promoted);
    tcase_add_test(tests, an_aborted_rollout_shows_the_log_of_its_analysis);
    tcase_add_test(tests, a_canarys_rollback_does_not_hide_the_failed_check);
}
