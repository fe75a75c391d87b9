/* What a run reads from its caches. */
#include "support/reconcile.h"

static const char *names_in(const ksettle_object *const *objects)
{
    const char *names = "";
    for (; *objects; objects++)
        names = textf("%s%s ", names, ksettle_object_name(*objects));
    return names;
}

static void list_and_prune(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ck_assert_str_eq(names_in(ksettle_run_list(run, "cm", NULL, NULL)), "a b c d ");
    ck_assert_str_eq(names_in(ksettle_run_list(run, "cm", "*", "x")), "d e ");
    for (const ksettle_object *const *child = ksettle_run_children(run, "cm"); *child; child++)
        ksettle_run_delete(run, *child, NULL, NULL);
}

static void list_pods(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ck_assert_ptr_null(*ksettle_run_children(run, "pods"));
}

START_TEST(a_run_lists_each_object_once)
{
    begin(OWNING);
    watch(.resource = "configmaps");
    watch(.resource = "configmaps", .detail = KSETTLE_DETAIL_METADATA);
    put(MAP("name: c, " OWNED_BY("shop", "u1"), ""));
    put(MAP("name: a, " OWNED_BY("shop", "u1"), ""));
    put(MAP("name: b, " OWNED_BY("shop", "earlier"), ""));
    put(MAP("name: d, labels: {x: z}", ""));
    put(MAP("name: e, namespace: other, labels: {x: z}", ""));
    assert_run(list_and_prune, "delete configmaps/a 200; delete configmaps/c 200; ", "");
    run_with(list_pods);
    assert_contains(complaint, "does not watch pods");
    ksettle_test_free(test);
}
END_TEST

static void copy_text(ksettle_run *run, const ksettle_object *site)
{
    const ksettle_object *map = ksettle_run_get(run, "cm", NULL, "source");
    const char *text = ksettle_object_string(map, "data.text", "fallback");
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", text), NULL, NULL);
}

START_TEST(the_watch_with_the_most_detail_answers)
{
    begin();
    for (int i = 0; i < 2; i++)
        watch(.resource = "cm", .detail = i == _i ? KSETTLE_DETAIL_METADATA : KSETTLE_DETAIL_WHOLE);
    put(MAP("name: source", "data: {text: real}"));
    assert_run(copy_text, "patch sites/shop 200; ", "");
    ck_assert_str_eq(stored("sites", "spec.text"), "real");
    ksettle_test_free(test);
}
END_TEST

START_TEST(a_path_that_was_not_kept_is_reported)
{
    static const char *const misread =
        "cannot read data.text of ConfigMap: the cache did not keep it: watch the resource whole, "
        "or name it in `paths`";
    begin(.strict = _i);
    watch(.resource = "cm", .detail = KSETTLE_DETAIL_METADATA);
    put(MAP("name: source", "data: {text: real}"));
    assert_run(copy_text, _i ? "" : "patch sites/shop 200; ", _i ? misread : "");
    ck_assert_str_eq(ksettle_test_log_at(test, 0)->message, misread);
    run_with(copy_text);
    ck_assert((ksettle_test_log_at(test, 0) != NULL) == _i);
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_run_lists_each_object_once);
    tcase_add_loop_test(tests, the_watch_with_the_most_detail_answers, 0, 2);
    tcase_add_loop_test(tests, a_path_that_was_not_kept_is_reported, 0, 2);
}
