/* Which release a gate judges, and what it makes of deletions. */
#include "base/macros.h"
#include "gate/pods/image.h"
#include "support/allocations.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("Deployment/web")
#define BOTH .targets = KSETTLE_LIST("Deployment", "web", "api")
#define ROLLING DEPLOYMENT(.unavailable = 1)
#define DOOMED "'deletionTimestamp':'2026-01-01T00:00:00Z',"
#define REVISION(number) "'annotations':{'deployment.kubernetes.io/revision':'" #number "'},"

START_TEST(another_template_supersedes_unless_followed)
{
    engine_open(WEB, .follow = _i);
    engine_see(ROLLING);
    engine_see(DEPLOYMENT(.generation = 2, .replicas = 5, .unavailable = 1));
    assert_running();
    engine_see(DEPLOYMENT(.generation = 3, .image = "web:0"));
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_SUPERSEDED);
}

START_TEST(without_memory_a_rollback_is_still_no_success)
{
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        engine_open(WEB, .images = _i ? KSETTLE_LIST("web:1") : NULL);
        engine_see(ROLLING);
        const ksettle_object *rolled_back = test_object(DEPLOYMENT(.generation = 2, .image = "db"));
        scripted_put(engine_cluster(), rolled_back);
        allocations_suspend(false);
        scripted_deliver(engine_cluster(), "deployments");
        allocations_suspend(true);
        assert_outcome(allocations_failed() ? KSETTLE_OUTCOME_ERROR : KSETTLE_OUTCOME_SUPERSEDED);
        engine_close();
    }
}

START_TEST(the_pin_outlasts_an_undecodable_version)
{
    engine_open(WEB);
    engine_see(ROLLING);
    engine_see(DEPLOYMENT(.generation = 2, .spec = "'paused':[],"));
    assert_running();
    engine_see(DEPLOYMENT(.generation = 2, .image = "web:0"));
    assert_outcome(KSETTLE_OUTCOME_SUPERSEDED);
}

START_TEST(a_deletion_ends_the_wait_even_if_a_healthy_twin_follows)
{
    if (_i == 0)
        engine_open(WEB);
    else
        engine_open(.targets = KSETTLE_LIST("Deployment"), .follow = _i == 2);
    engine_see(ROLLING);
    engine_set_fresh(false);
    engine_see_deleted(ROLLING);
    engine_see(DEPLOYMENT(.uid = "u2"));
    engine_set_fresh(true);
    assert_outcome(_i == 2 ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_DELETED);
}

START_TEST(only_a_deletion_that_begins_during_the_wait_ends_it)
{
    engine_open(WEB);
    engine_see(DEPLOYMENT(.metadata = DOOMED));
    engine_see_deleted(DEPLOYMENT(.metadata = DOOMED));
    engine_see(DEPLOYMENT(.uid = "u2", .stale = 1));
    assert_running();
    engine_see(DEPLOYMENT(.uid = "u2", .metadata = DOOMED));
    assert_outcome(KSETTLE_OUTCOME_DELETED);
}

START_TEST(what_a_controller_owns_may_come_and_go)
{
    const char *owned =
        "'ownerReferences':[{'kind':'App','name':'a','uid':'o','controller':true}],";
    engine_open(.targets = KSETTLE_LIST("Deployment"));
    engine_see(DEPLOYMENT(.metadata = owned, .stale = 1));
    engine_see_deleted(DEPLOYMENT(.metadata = owned, .stale = 1));
    assert_running();
    engine_see(DEPLOYMENT(.metadata = owned, .name = "next"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(an_object_made_anew_has_been_deleted)
{
    engine_see(ROLLING);
    engine_see(DEPLOYMENT(.name = "api"));
    engine_open(BOTH, .until = KSETTLE_LIST("delete"));
    engine_see_deleted(ROLLING);
    engine_see(DEPLOYMENT(.uid = "u2"));
    assert_running();
    engine_see_deleted(DEPLOYMENT(.name = "api"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(what_will_not_go_names_what_holds_it)
{
    engine_see("{'apiVersion':'v1','kind':'Namespace','metadata':{" DOOMED
               "'name':'a','finalizers':['a/b','c/d']},'status':{'conditions':["
               "{'type':'NamespaceDeletionContentFailure','status':'False','message':'fine'},"
               "{'type':'NamespaceContentRemaining','status':'True','message':'1 pod remains'}]}}");
    engine_open(.targets = KSETTLE_LIST("ns/a"), .until = KSETTLE_LIST("delete"));
    ck_assert_str_eq(engine_verdict("a")->message,
                     "being deleted, and held by the finalizers a/b, c/d; 1 pod remains");
}

static const char *job(const char *metadata, const char *condition)
{
    return textf(
        "{'apiVersion':'batch/v1','kind':'Job','metadata':{%s'name':'j','namespace':'shop',"
        "'uid':'j1'},'status':{'conditions':[{'type':'%s','status':'True'}]}}",
        metadata, condition);
}

START_TEST(a_removed_job_is_judged_by_its_last_state)
{
    static const char *const endings[] = {"Complete", "Failed", "Other"};
    static const char *const reasons[] = {"Complete", "JobFailed", "Deleted"};
    static const ksettle_outcome outcomes[] = {KSETTLE_OUTCOME_READY, KSETTLE_OUTCOME_FAILED,
                                               KSETTLE_OUTCOME_DELETED};
    engine_open(.targets = KSETTLE_LIST(_i < 3 ? "Job/j" : "Job"));
    engine_see(job("", "Other"));
    engine_see_deleted(job(DOOMED, endings[_i % 3]));
    assert_outcome(outcomes[_i % 3]);
    ksettle_verdict verdict;
    ksettle_item_verdict(ksettle_gate_next(engine, NULL), &verdict);
    ck_assert_str_eq(verdict.reason, reasons[_i % 3]);
}

START_TEST(a_job_that_was_already_being_removed_is_an_old_one)
{
    engine_open(.targets = KSETTLE_LIST("Job/j"));
    engine_see(job(DOOMED, "Complete"));
    engine_see_deleted(job(DOOMED, "Complete"));
    assert_running();
}

START_TEST(a_failure_ends_any_wait_but_one_for_failure)
{
    engine_open(.targets = KSETTLE_LIST("Job/j"),
                .until = KSETTLE_LIST(_i ? "condition=failed" : "condition=Complete"));
    engine_see(job("", "FailureTarget"));
    if (_i)
        engine_see(job("", "Failed"));
    assert_outcome(_i ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_FAILED);
}

START_TEST(no_generation_before_the_manifests_is_judged)
{
    engine_open(.manifests = test_json(textf("[%s,%s]", DEPLOYMENT(.generation = 1),
                                             DEPLOYMENT(.generation = 2, .image = "web:2"))));
    ck_assert_uint_eq(engine_count(), 1);
    engine_see(DEPLOYMENT(.generation = 1, .image = "web:2"));
    assert_running();
    engine_see(DEPLOYMENT(.generation = 2, .image = "web:2"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(an_image_is_awaited_by_all_that_run_its_repository)
{
    engine_open(.targets = KSETTLE_LIST("Deployment", "web", "api", "db"),
                .images = KSETTLE_LIST("web:2"));
    engine_see(DEPLOYMENT(.name = "db", .image = "db:1"));
    engine_see(DEPLOYMENT(.name = "api", .image = "example.com/shop/web:1"));
    engine_see(DEPLOYMENT(.image = "web:2"));
    ck_assert_str_eq(engine_verdict("api")->message,
                     "waiting for image web:2; it has example.com/shop/web:1");
    engine_see(DEPLOYMENT(.name = "db", .generation = 2, .image = "db:2"));
    assert_running();
    engine_see(DEPLOYMENT(.name = "api", .generation = 2, .image = "example.com/shop/web:2"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_release_that_nothing_has_neither_passes_nor_fails)
{
    engine_open(WEB, .images = KSETTLE_LIST("wbe:2"), .on_paused = KSETTLE_PAUSED_FAIL,
                .timeout_ms = 1000);
    engine_see(DEPLOYMENT(.stale = 1, .spec = "'paused':true,"));
    engine_see(DEPLOYMENT(.generation = 2, .stale = _i));
    engine_wait(1000);
    assert_outcome(KSETTLE_OUTCOME_TIMEOUT);
    assert_contains(engine_message(), "no target has the image wbe:2");
}

START_TEST(a_failure_within_the_release_does_not_wait_for_the_rest)
{
    engine_open(BOTH, .images = KSETTLE_LIST("web:2"), .on_paused = KSETTLE_PAUSED_FAIL);
    engine_see(DEPLOYMENT(.name = "api"));
    engine_see(DEPLOYMENT(.image = "web:2", .stale = 1, .spec = "'paused':true,"));
    assert_outcome(KSETTLE_OUTCOME_FAILED);
}

START_TEST(two_tags_of_one_repository_must_both_arrive)
{
    engine_open(BOTH, .images = KSETTLE_LIST("web:2", "web:2-debug"));
    engine_see(DEPLOYMENT(.image = "web:2"));
    engine_see(DEPLOYMENT(.name = "api", .image = "web:1-debug"));
    assert_running();
    engine_see(DEPLOYMENT(.name = "api", .generation = 2, .image = "web:2-debug"));
    assert_outcome(KSETTLE_OUTCOME_READY);
}

START_TEST(a_revision_is_awaited_and_can_be_overtaken)
{
    engine_open(WEB, .revision = "9", .follow = _i == 2);
    engine_see(DEPLOYMENT(.metadata = REVISION(8)));
    engine_see(DEPLOYMENT(.metadata = REVISION(9), .generation = 2, .unobserved = 1));
    assert_running();
    engine_see(DEPLOYMENT(.metadata = _i ? REVISION(10) : REVISION(9), .generation = 2));
    assert_outcome(_i == 1 ? KSETTLE_OUTCOME_SUPERSEDED : KSETTLE_OUTCOME_READY);
}

START_TEST(an_annotation_is_awaited_and_then_pinned)
{
    engine_open(WEB, .annotations = KSETTLE_LIST("commit=a=b"));
    engine_see(DEPLOYMENT(.replicas = 3));
    engine_see(DEPLOYMENT(.metadata = "'annotations':{'commit':'a=b'},", .stale = 1));
    assert_running();
    engine_see(DEPLOYMENT(.metadata = textf("'annotations':{'commit':'%s'},", _i ? "c" : "a=b")));
    assert_outcome(_i ? KSETTLE_OUTCOME_SUPERSEDED : KSETTLE_OUTCOME_READY);
}

START_TEST(images_match_as_people_write_them)
{
    static const struct {
        const char *wanted;
        const char *image;
        bool same_repository;
        bool matches;
    } cases[] = {
        {"web:2", "example.com:5000/shop/web:2", true, true},
        {"shop/web:2", "example.com/shop/web:20", true, false},
        {"web:2", "example.com/cobweb:2", false, false},
        {"example.com/web:2", "web:2", false, false},
        {"example.com/web:2", "example.org/web:2", false, false},
        {"localhost:5000/web", "localhost:5000/web:7", true, true},
        {"docker.io/library/nginx:1", "nginx:1", true, true},
        {"web:latest", "web", true, true},
        {"web:latest", "web@sha256:ab", true, false},
        {"web:2", "web:2@sha256:ab", true, true},
        {"web@sha256:ab", "web:2@sha256:ab", true, true},
        {"web:2@sha256:ab", "web:2", true, false},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++)
        ck_assert_msg(ksettle__image_same_repository(cases[i].wanted, cases[i].image) ==
                              cases[i].same_repository &&
                          ksettle__image_matches(cases[i].wanted, cases[i].image) ==
                              cases[i].matches,
                      "%s against %s", cases[i].wanted, cases[i].image);
}

/* A queue such as Kueue writes a node selector into the template as it admits a Job. */
START_TEST(a_job_is_never_superseded)
{
    engine_open(.targets = KSETTLE_LIST("Job/j"));
    for (int generation = 1; generation <= 2; generation++)
        engine_see(textf("{'apiVersion':'batch/v1','kind':'Job','metadata':{'name':'j',"
                         "'namespace':'shop','uid':'j1','generation':%d},'spec':{'template':"
                         "{'spec':{'containers':[],'nodeSelector':{'pool':'%d'}}}}}",
                         generation, generation));
    assert_running();
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, engine_close);
    tcase_add_loop_test(tests, another_template_supersedes_unless_followed, 0, 2);
    tcase_add_loop_test(tests, without_memory_a_rollback_is_still_no_success, 0, 2);
    tcase_add_test(tests, the_pin_outlasts_an_undecodable_version);
    tcase_add_loop_test(tests, a_deletion_ends_the_wait_even_if_a_healthy_twin_follows, 0, 3);
    tcase_add_test(tests, only_a_deletion_that_begins_during_the_wait_ends_it);
    tcase_add_test(tests, what_a_controller_owns_may_come_and_go);
    tcase_add_test(tests, an_object_made_anew_has_been_deleted);
    tcase_add_loop_test(tests, a_removed_job_is_judged_by_its_last_state, 0, 6);
    tcase_add_test(tests, a_job_that_was_already_being_removed_is_an_old_one);
    tcase_add_loop_test(tests, a_failure_ends_any_wait_but_one_for_failure, 0, 2);
    tcase_add_test(tests, no_generation_before_the_manifests_is_judged);
    tcase_add_test(tests, an_image_is_awaited_by_all_that_run_its_repository);
    tcase_add_loop_test(tests, a_release_that_nothing_has_neither_passes_nor_fails, 0, 2);
    tcase_add_test(tests, a_failure_within_the_release_does_not_wait_for_the_rest);
    tcase_add_test(tests, two_tags_of_one_repository_must_both_arrive);
    tcase_add_loop_test(tests, a_revision_is_awaited_and_can_be_overtaken, 0, 3);
    tcase_add_loop_test(tests, an_annotation_is_awaited_and_then_pinned, 0, 2);
    tcase_add_test(tests, images_match_as_people_write_them);
    tcase_add_test(tests, what_will_not_go_names_what_holds_it);
    tcase_add_test(tests, a_job_is_never_superseded);
}
