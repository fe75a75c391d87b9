/* Whole runs, and the means of testing them with no cluster. */
#include "support/allocations.h"
#include "support/reconcile.h"

START_TEST(an_operator_is_tested_from_creation_to_deletion)
{
    begin(OWNING);
    assert_run(operate, FIRST_WRITES, "");
    ck_assert_str_eq(stored("cm", "data.text"), "hello");
    ck_assert_str_eq(stored("sites", "status.conditions.0.status"), "True");
    ck_assert_str_eq(ksettle_test_event_at(test, 0)->reason, "Stored");
    ck_assert_int_eq(ksettle_test_requeue_ms(test), 60000);
    assert_run(operate, "", "");
    ck_assert_ptr_null(ksettle_test_event_at(test, 0));

    put(SITE("", "spec: {text: 'a: b'}"));
    ck_assert_int_eq(ksettle_test_fail_write(test, "configmaps", NULL, 403, NULL), 0);
    assert_run(operate, "apply configmaps/shop 403; patch sites/shop/status 200; ",
               "the server answered 403 Forbidden: the test fails this write");
    ck_assert_int_eq(ksettle_test_requeue_ms(test), -1);
    const ksettle_log_record *logged = ksettle_test_log_at(test, 0);
    ck_assert_str_eq(textf("%s %s %s %s %s", logged->controller, logged->resource, logged->ns,
                           logged->name, logged->message),
                     textf("sites sites.example.com default shop %s", complaint));
    assert_run(operate, "apply configmaps/shop 200; patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("cm", "data.text"), "a: b");
    const ksettle_object *site = ksettle_test_get(test, "sites", NULL, "shop");
    ck_assert_int_eq(ksettle_object_int(site, "status.conditions.0.observedGeneration", 0), 2);

    put(SITE(DELETED, ""));
    assert_run(operate, "delete configmaps/shop 200; patch sites/shop 200; ", "");
    ck_assert(!ksettle_test_get(test, "sites", NULL, "shop") && !*stored("cm", "kind"));
    ksettle_test_free(test);
}
END_TEST

static void apply_child(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
}

static void work(uv_work_t *job)
{
    (void)job;
}

static void after_work(uv_work_t *job, int status)
{
    (void)status;
    apply_child(job->data, NULL);
    ksettle_run_release(job->data);
}

static void work_elsewhere(ksettle_run *run, const ksettle_object *site)
{
    static uv_work_t job;
    (void)site;
    job.data = run;
    ksettle_run_hold(run);
    uv_queue_work(uv_default_loop(), &job, work, after_work);
}

static ksettle_code cut_off_by;

static void on_cut_off(ksettle_run *run, const ksettle_error *why, void *arg)
{
    (void)arg;
    ck_assert(cut_off_by == KSETTLE_OK && !ksettle_run_active(run));
    cut_off_by = ksettle_error_code(why);
    ksettle_run_release(run);
}

static void hold_for_good(ksettle_run *run, const ksettle_object *site)
{
    cut_off_by = KSETTLE_OK;
    ksettle_run_hold(run);
    ksettle_run_on_cut_off(run, on_cut_off, NULL);
    apply_child(run, site);
}

START_TEST(a_held_run_finishes_or_hears_why_not)
{
    begin();
    assert_run(work_elsewhere, "apply configmaps/shop 200; ", "");
    run_with(hold_for_good);
    ck_assert_int_eq(cut_off_by, KSETTLE_ETIMEDOUT);
    ck_assert_int_eq(ksettle_test_fail_write(test, "cm", "shop", 503, NULL), 0);
    run_with(hold_for_good);
    ck_assert_int_eq(cut_off_by, KSETTLE_ESERVER);
    ksettle_test_free(test);
    ck_assert_int_eq(uv_loop_close(uv_default_loop()), 0);
}
END_TEST

START_TEST(an_irregular_kind_needs_its_definition)
{
    begin(.owns = KSETTLE_LIST("mice.example.com"));
    run_with(apply_child);
    assert_contains(complaint, "knows no resource \"mice.example.com\": put its CustomResource");
    ck_assert_int_eq(ksettle_test_fail_write(test, "mice", NULL, 500, NULL), KSETTLE_ENOKIND);
    put("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: m},"
        " spec: {group: example.com, scope: Cluster, names: {kind: Mouse, plural: mice},"
        " versions: [{name: v1}]}}\n---\n"
        "{apiVersion: example.com/v1, kind: Mouse, metadata: {name: shop}}");
    assert_run(apply_child, "apply configmaps/shop 200; ", "");
    ck_assert(*stored("mice", "metadata.uid") && !*stored("mice", "metadata.namespace"));
    ck_assert(ksettle_test_remove(test, "mice", NULL, "shop") && !*stored("mice", "kind"));
    ksettle_test_free(test);
}
END_TEST

static void do_everything(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_children(run, "cm");
    operate(run, site);
    ksettle_run_patch(run, site, json_pack("{s:{s:i}}", "spec", "replicas", 2), NULL, NULL);
}

/* The child is an orphan that the cache does not select, which takes the longest way. */
START_TEST(a_run_without_memory_fails_or_does_it_all)
{
    script = do_everything;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        begin();
        watch(.resource = "cm", .label_selector = "ours");
        put(MAP("name: shop, annotations: {ksettle/child-of: Site/shop}", ""));
        allocations_suspend(false);
        const int rc = ksettle_test_run(test, NULL, "shop", NULL);
        allocations_suspend(true);
        ck_assert(rc == 0 || allocations_failed());
        if (rc == 0) {
            ck_assert_str_eq(stored("cm", "data.text"), "hello");
            ck_assert_str_eq(stored("sites", "status.conditions.0.status"), "True");
        }
        ksettle_test_free(test);
        allocations_suspend(false);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_operator_is_tested_from_creation_to_deletion);
    tcase_add_test(tests, a_held_run_finishes_or_hears_why_not);
    tcase_add_test(tests, an_irregular_kind_needs_its_definition);
    tcase_add_test(tests, a_run_without_memory_fails_or_does_it_all);
}
