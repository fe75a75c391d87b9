/* What a run reads from its caches. */
#include "rules/judge.h"
#include "support/reconcile.h"

#include <stdlib.h>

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
    begin(.owns = _i == 0 ? KSETTLE_LIST("cm") : NULL);
    if (_i == 1)
        watch(.resource = "cm", .detail = KSETTLE_DETAIL_METADATA);
    if (_i == 2)
        watch(.resource = "cm", .paths = KSETTLE_LIST("data.other"));
    put(MAP("name: source", "data: {text: real}"));
    assert_run(copy_text, "", misread);
    watch(.resource = "cm", .paths = _i == 2 ? NULL : KSETTLE_LIST("data.text"));
    assert_run(copy_text, "patch sites/shop 200; ", "");
    ksettle_test_free(test);
}
END_TEST

static void judge_source(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle__expression *expression;
    ksettle_verdict verdict;
    ck_assert_int_eq(ksettle__expression_parse("count(data.text)==0", &expression, NULL), 0);
    ksettle__expression_judge(expression, ksettle_run_get(run, "cm", NULL, "source"), &verdict);
    ck_assert_str_eq(verdict.reason, "NotWhole");
    ksettle__expression_free(expression);
}

START_TEST(a_rule_does_not_take_a_path_that_was_not_kept_for_absent)
{
    begin();
    watch(.resource = "cm", .paths = KSETTLE_LIST("data.other"));
    put(MAP("name: source", "data: {text: real}"));
    assert_run(judge_source, "", "");
    ksettle_test_free(test);
}
END_TEST

static int getter;

/* Each takes a failure for absence, as the obvious code does, and would then empty the copy. */
static void copy_source(ksettle_run *run, const ksettle_object *site)
{
    const ksettle_object *map = ksettle_run_get(run, "cm", NULL, "source");
    int64_t number = 0;
    char *data = NULL;
    if (getter == 0)
        json_decref(ksettle_object_json(map));
    if (getter == 1)
        ksettle_object_data(map, "size", &data, NULL, NULL);
    if (getter == 2)
        ksettle_object_quantity(map, "data.size", 1, &number, NULL);
    if (getter == 3)
        ksettle_object_duration(map, "data.size", &number, NULL);
    free(data);
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", "copied"), NULL, NULL);
}

START_TEST(no_getter_takes_what_was_not_kept_for_absent)
{
    getter = _i;
    begin(OWNING);
    put(MAP("name: source", "data: {size: '5'}"));
    ck_assert_str_eq(run_with(copy_source), "");
    assert_contains(complaint, "of ConfigMap: the cache did not keep it");
    watch(.resource = "cm", .paths = _i == 0 ? NULL : KSETTLE_LIST("data.size"));
    put(MAP("name: source, labels: [not, a, map]", ""));
    ck_assert_str_eq(run_with(copy_source), "");
    assert_contains(complaint, "of ConfigMap: the object cannot be decoded");
    put(MAP("name: source, labels: null", ""));
    assert_run(copy_source, "patch sites/shop 200; ", "");
    ksettle_test_free(test);
}
END_TEST

static void on_timer(uv_timer_t *timer)
{
    ksettle_run *run = timer->data;
    const int64_t number = ksettle_object_int(ksettle_run_object(run), "spec.text", 0);
    ksettle_run_set_status_field(run, "number", json_integer(number));
    ksettle_run_release(run);
    uv_close((uv_handle_t *)timer, NULL);
}

static void read_later(ksettle_run *run, const ksettle_object *site)
{
    static uv_timer_t timer;
    (void)site;
    ksettle_run_hold(run);
    uv_timer_init(uv_default_loop(), &timer);
    timer.data = run;
    uv_timer_start(&timer, on_timer, 0, 0);
}

START_TEST(a_mistake_in_the_users_own_callback_fails_a_held_run)
{
    begin();
    assert_run(read_later, "", "cannot read spec.text of Site: it is not an integer");
    ksettle_test_free(test);
}
END_TEST

START_TEST(a_stranger_that_is_put_before_any_owner_is_not_whole)
{
    ck_assert_int_eq(
        ksettle_test_new(NULL,
                         KSETTLE_OPTS(ksettle_controller_opts, .name = "sites", OWNING,
                                      .resource = "sites.example.com", .reconcile = run_script),
                         &test, NULL),
        0);
    put(MAP("name: source", "data: {text: real}"));
    put(SITE("uid: u1", ""));
    run_with(copy_text);
    assert_contains(complaint, "the cache did not keep it");
    ksettle_test_free(test);
}
END_TEST

static void by_text(const ksettle_object *site, ksettle_index_keys *keys, void *arg)
{
    (void)arg;
    ksettle_index_add(keys, ksettle_object_string(site, "spec.text", NULL));
}

static void sites_naming(ksettle_controller *controller, const ksettle_object *secret, void *arg)
{
    (void)arg;
    ksettle_controller_enqueue_matching(
        controller, KSETTLE_OPTS(ksettle_query, .ns = ksettle_object_namespace(secret),
                                 .index = by_text, .index_key = ksettle_object_name(secret)));
}

static void do_nothing(ksettle_run *run, const ksettle_object *site)
{
    (void)run, (void)site;
}

#define SECRET(metadata) "{apiVersion: v1, kind: Secret, metadata: {" metadata "}}"

START_TEST(filters_owners_maps_and_indexes_decide_what_is_due)
{
    static const struct {
        const char *change;
        bool due;
    } steps[] = {
        {SITE("labels: {a: b}", ""), false},
        {SITE("", "spec: {replicas: 2}"), true},
        {MAP("name: a", ""), false},
        {MAP("name: a, " OWNED_BY("shop", "u1"), ""), true},
        {SECRET("name: other"), false},
        {SECRET("name: hello, namespace: elsewhere"), false},
        {SECRET("name: hello"), true},
        {MAP("name: a, " OWNED_BY("other", "u2"), ""), true},
        {MAP("name: a", "data: {a: b}"), false},
    };
    begin(.owns = KSETTLE_LIST("cm"), .filter = ksettle_filter_generation);
    watch(.resource = "secrets", .map = sites_naming);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        run_with(do_nothing);
        put(steps[i].change);
        ck_assert_msg(ksettle_test_is_due(test, NULL, "shop") == steps[i].due, "%s",
                      steps[i].change);
    }
    run_with(do_nothing);
    ksettle_test_remove(test, "secrets", NULL, "hello");
    ck_assert(ksettle_test_is_due(test, NULL, "shop"));
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_run_lists_each_object_once);
    tcase_add_loop_test(tests, the_watch_with_the_most_detail_answers, 0, 2);
    tcase_add_loop_test(tests, a_path_that_was_not_kept_is_reported, 0, 3);
    tcase_add_test(tests, a_rule_does_not_take_a_path_that_was_not_kept_for_absent);
    tcase_add_loop_test(tests, no_getter_takes_what_was_not_kept_for_absent, 0, 4);
    tcase_add_test(tests, a_mistake_in_the_users_own_callback_fails_a_held_run);
    tcase_add_test(tests, a_stranger_that_is_put_before_any_owner_is_not_whole);
    tcase_add_test(tests, filters_owners_maps_and_indexes_decide_what_is_due);
}
