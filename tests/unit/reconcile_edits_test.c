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
    begin(.strict = _i);
    assert_run(set_odd_condition, _i ? "" : "patch sites/shop/status 200; ", _i ? mistake : "");
    ck_assert_str_eq(ksettle_test_log_at(test, 0)->message, mistake);
    ck_assert_str_eq(stored("sites", "status.conditions.0.status"), _i ? "" : "Yes");
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_patch_holds_only_against_the_runs_own_changes);
    tcase_add_test(tests, a_condition_is_removed);
    tcase_add_loop_test(tests, an_odd_condition_is_reported, 0, 2);
}
