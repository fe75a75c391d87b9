/* Blocking work and gates, in a test with no cluster. */
#include "support/reconcile.h"

#include <stdatomic.h>
#include <stdio.h>

enum {
    JOBS = 8 /* more than libuv's pool has threads */
};

static atomic_int started;
static uv_barrier_t all_started;
static int finished;
static const char *path = "spec.text";

static void meet_the_others(const ksettle_run *run, void *arg)
{
    (void)arg;
    started += *ksettle_object_string(ksettle_run_object(run), path, "?") != '\0';
    uv_barrier_wait(&all_started);
}

static void count(ksettle_run *run, void *arg)
{
    (void)arg;
    ksettle_run_set_status_field(run, "finished", json_sprintf("%d", ++finished));
}

static void work_after_the_finalizer(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_add_finalizer(run, "x.io/ours");
    for (int i = 0; i < JOBS; i++)
        ksettle_run_work(run, meet_the_others, count, NULL);
}

START_TEST(work_follows_the_writes_before_it_and_waits_for_no_thread)
{
    uv_barrier_init(&all_started, JOBS);
    begin();
    ksettle_test_fail_write(test, "sites", NULL, 403, NULL);
    ck_assert_str_eq(run_with(work_after_the_finalizer), "patch sites/shop 403; ");
    ck_assert_int_eq(started, 0);
    run_with(work_after_the_finalizer);
    ck_assert_str_eq(stored("sites", "status.finished"), "8");

    path = "spec";
    assert_run(work_after_the_finalizer, "",
               "cannot read spec of Site: it is not a string, or has a NUL");
    ck_assert_int_eq(finished, JOBS);
    ksettle_test_free(test);
    uv_barrier_destroy(&all_started);
}
END_TEST

static char status_before_work[16];
static bool cleanup_fails;

static void clean_up(const ksettle_run *run, void *arg)
{
    (void)run;
    (void)arg;
}

static void on_cleaned_up(ksettle_run *run, void *arg)
{
    (void)arg;
    snprintf(status_before_work, sizeof status_before_work, "%s", stored("sites", "status.token"));
    ck_assert_str_eq(stored("sites", "metadata.finalizers.0"), "x.io/ours");
    if (cleanup_fails)
        ksettle_run_fail(run, "it is still there");
}

static void clean_up_and_let_go(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_set_status_field(run, "token", json_string("t"));
    ksettle_run_work(run, clean_up, on_cleaned_up, NULL);
    ksettle_run_remove_finalizer(run, "x.io/ours");
}

START_TEST(work_follows_the_status_and_a_finalizer_outlasts_work_that_fails)
{
    cleanup_fails = _i;
    begin();
    put(SITE("finalizers: [x.io/ours]", "spec: {text: hello}"));
    run_with(clean_up_and_let_go);
    ck_assert_str_eq(status_before_work, "t");
    ck_assert_str_eq(stored("sites", "metadata.finalizers.0"), _i ? "x.io/ours" : "");
    ksettle_test_free(test);
}
END_TEST

static void note_and_fail(ksettle_run *run, void *arg)
{
    (void)arg;
    ksettle_run_set_status_field(run, "trouble", json_string("it broke"));
    ksettle_run_fail(run, "it broke");
}

static void work_then_report(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_work(run, clean_up, note_and_fail, NULL);
    ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
    ksettle_run_set_condition(run, "Ready", "True", "Stored", "all of it");
    ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Stored", "all of it");
}

START_TEST(nothing_reports_a_write_that_failed_work_dropped)
{
    begin(OWNING);
    assert_run(work_then_report, "patch sites/shop/status 200; ", "it broke");
    ck_assert_str_eq(stored("sites", "status.trouble"), "it broke");
    ck_assert_str_eq(stored("sites", "status.conditions[0].status"), "");
    ck_assert_ptr_null(ksettle_test_event_at(test, 0));
    ksettle_test_free(test);
}
END_TEST

static void clean_up_a_failed_run(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_fail(run, "another matter");
    clean_up_and_let_go(run, site);
}

static void let_go_in_any_case(ksettle_run *run, const ksettle_object *child,
                               const ksettle_error *error, void *arg)
{
    (void)child, (void)error, (void)arg;
    clean_up_and_let_go(run, NULL);
}

static void clean_up_after_a_failed_write(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_test_fail_write(test, "configmaps", NULL, 403, NULL);
    ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), let_go_in_any_case, NULL);
}

START_TEST(a_finalizer_outlasts_work_that_is_not_done_in_a_failed_run)
{
    const script_fn scripts[] = {clean_up_a_failed_run, clean_up_after_a_failed_write};
    cleanup_fails = true;
    begin(OWNING);
    put(SITE("finalizers: [x.io/ours]", "spec: {text: hello}"));
    run_with(scripts[_i]);
    ck_assert_str_eq(stored("sites", "metadata.finalizers.0"), "x.io/ours");
    ksettle_test_free(test);
}
END_TEST

static void note_outcome(ksettle_gate *gate, ksettle_outcome outcome, void *run)
{
    (void)gate;
    ksettle_run_set_status_field(run, "outcome", json_string(ksettle_outcome_name(outcome)));
}

static void wait_for_job(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_gate(run, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("job/migrate"),
                                       .on_done = note_outcome, .arg = run));
}

START_TEST(a_gate_judges_what_is_stored)
{
    static const struct {
        const char *condition;
        ksettle_outcome outcome;
    } cases[] = {{"Other", KSETTLE_OUTCOME_TIMEOUT},
                 {"Failed", KSETTLE_OUTCOME_FAILED},
                 {"Complete", KSETTLE_OUTCOME_READY}};
    begin();
    run_with(wait_for_job);
    assert_contains(complaint, "of a stored object, and not job/migrate");
    put(textf("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},"
              " status: {conditions: [{type: %s, status: 'True'}]}}",
              cases[_i].condition));
    assert_run(wait_for_job, "patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("sites", "status.outcome"), ksettle_outcome_name(cases[_i].outcome));
    ksettle_test_free(test);
}
END_TEST

static void wait_in_any_case(ksettle_run *run, const ksettle_object *child,
                             const ksettle_error *error, void *arg)
{
    (void)child, (void)error, (void)arg;
    ksettle_run_ignore_error(run);
    wait_for_job(run, NULL);
}

static void wait_between_writes(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), wait_in_any_case, NULL);
    ksettle_run_delete(run, ksettle_test_get(test, "jobs", NULL, "migrate"), NULL, NULL);
}

START_TEST(a_gate_never_starts_ahead_of_a_write_that_is_behind_an_ignored_failure)
{
    begin(OWNING);
    put("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate},"
        " status: {conditions: [{type: Complete, status: 'True'}]}}");
    ksettle_test_fail_write(test, "configmaps", NULL, 403, NULL);
    run_with(wait_between_writes);
    ck_assert_str_eq(stored("sites", "status.outcome"), "");
    assert_contains(complaint, "a gate would start before the run's writes are made");
    ksettle_test_free(test);
}
END_TEST

static ksettle_gate_opts chosen;

static void wait_as_chosen(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    chosen.size = sizeof chosen;
    chosen.targets = KSETTLE_LIST("deploy/web");
    ksettle_run_gate(run, &chosen);
}

START_TEST(a_gates_option_counts_or_is_refused)
{
    const struct {
        ksettle_gate_opts opts;
        const char *complaint;
    } cases[] = {
        {{.label_selector = "a=b"}, "no manifests, selectors or children"},
        {{.field_selector = "a=b"}, "no manifests, selectors or children"},
        {{.commit = "abcdef0"}, "no manifests, selectors or children"},
        {{.match_images = true}, "without a cluster"},
        {{.children = true}, "without a cluster"},
        {{.min_objects = 2}, "2"},
        {{.revision = "7"}, "revision"},
        {{.exclude = KSETTLE_LIST("deploy/web")}, "left out"},
    };
    begin();
    put("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 1}, "
        "status:"
        " {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}");
    chosen = (ksettle_gate_opts){.min_uptime_ms = 5000, .stable_for_ms = 5000, .logs = true};
    assert_run(wait_as_chosen, "", "");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        chosen = cases[i].opts;
        run_with(wait_as_chosen);
        assert_contains(complaint, cases[i].complaint);
    }
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_gates_option_counts_or_is_refused);
    tcase_add_test(tests, work_follows_the_writes_before_it_and_waits_for_no_thread);
    tcase_add_loop_test(tests, work_follows_the_status_and_a_finalizer_outlasts_work_that_fails, 0,
                        2);
    tcase_add_test(tests, nothing_reports_a_write_that_failed_work_dropped);
    tcase_add_loop_test(tests, a_finalizer_outlasts_work_that_is_not_done_in_a_failed_run, 0, 2);
    tcase_add_test(tests, a_gate_never_starts_ahead_of_a_write_that_is_behind_an_ignored_failure);
    tcase_add_loop_test(tests, a_gate_judges_what_is_stored, 0, 3);
}
