/* Patches and conditions. */
#include "support/reconcile.h"

static void patch_site(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_add_finalizer(run, "x.io/ours");
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", "bye"), NULL, NULL);
    ksettle_run_patch(run, site, json_pack("{s:{s:i}}", "spec", "replicas", 2), NULL, NULL);
}

static void patch_too_late(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", "mine"), NULL, NULL);
    put(SITE("", "spec: {text: theirs}"));
}

START_TEST(a_patch_holds_only_against_the_runs_own_changes)
{
    begin();
    assert_run(patch_site, "patch sites/shop 200; patch sites/shop 200; patch sites/shop 200; ",
               "");
    ck_assert_str_eq(stored("sites", "spec.text"), "bye");
    assert_run(patch_site, "", "");
    ck_assert_str_eq(run_with(patch_too_late), "patch sites/shop 409; ");
    ck_assert_str_eq(stored("sites", "spec.text"), "theirs");
    ksettle_test_free(test);
}
END_TEST

static void drop_condition(ksettle_run *run, const ksettle_object *site)
{
    ck_assert(ksettle_run_remove_condition(run, "Stalled") ==
              (ksettle_object_condition(site, "Stalled") != NULL));
}

static void set_odd_condition(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_set_condition(run, "Ready", "Yes", "Done", "all of it");
}

START_TEST(a_condition_is_removed)
{
    begin();
    assert_run(drop_condition, "", "");
    put(SITE("", "status: {conditions: [{type: Stalled, status: 'True'}, {type: Theirs}]}"));
    assert_run(drop_condition, "patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("sites", "status.conditions.0.type"), "Theirs");
    assert_run(drop_condition, "", "");
    ksettle_test_free(test);
}
END_TEST

START_TEST(an_odd_condition_is_reported)
{
    static const char *const mistake = "a condition is True, False or Unknown, and not \"Yes\"";
    begin();
    assert_run(set_odd_condition, "", mistake);
    ksettle_test_free(test);
}
END_TEST

static const char *meanwhile;

static void report_late(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_set_status_field(run, "id", json_string("ours"));
    ksettle_run_set_status_field(run, "stale", json_null());
    ksettle_run_set_condition(run, "Ready", "True", "Made", "it is");
    put(meanwhile);
}

static void finalize_late(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_add_finalizer(run, "x.io/ours");
    put(meanwhile);
}

START_TEST(edits_are_made_again_on_a_newer_version_of_the_same_spec)
{
    begin();
    meanwhile = SITE("annotations: {a: b}", "status: {other: theirs, stale: x}");
    assert_run(report_late, "patch sites/shop/status 409; patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("sites", "status.id"), "ours");
    ck_assert_str_eq(stored("sites", "status.other"), "theirs");
    ck_assert_str_eq(stored("sites", "status.stale"), "");
    ck_assert_str_eq(stored("sites", "status.conditions[0].reason"), "Made");

    meanwhile = SITE("finalizers: [x.io/theirs]", "");
    assert_run(finalize_late, "patch sites/shop 409; patch sites/shop 200; ", "");
    ck_assert_str_eq(stored("sites", "metadata.finalizers[0]"), "x.io/theirs");
    ck_assert_str_eq(stored("sites", "metadata.finalizers[1]"), "x.io/ours");
    ksettle_test_free(test);
}
END_TEST

START_TEST(edits_are_not_made_on_another_spec_or_object)
{
    static const char *const changes[] = {SITE("", "spec: {text: new}"), SITE("uid: u2", ""),
                                          SITE(DELETED ", finalizers: [x.io/theirs]", "")};
    begin();
    meanwhile = changes[_i];
    assert_run(report_late, "patch sites/shop/status 409; ",
               "the server answered 409 Conflict: sites \"shop\" has been modified");
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_patch_holds_only_against_the_runs_own_changes);
    tcase_add_test(tests, a_condition_is_removed);
    tcase_add_test(tests, an_odd_condition_is_reported);
    tcase_add_test(tests, edits_are_made_again_on_a_newer_version_of_the_same_spec);
    tcase_add_loop_test(tests, edits_are_not_made_on_another_spec_or_object, 0, 3);
}
