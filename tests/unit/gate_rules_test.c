/* What a gate does where a rule or an expression leaves an object undecided. */
#include "base/macros.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/rules.h>

#define LONG_SEARCH "count(..*..*..*..*..*..*..*..*.b)==0"
#define DEEP "{'a':{'a':{'a':{'a':{'a':{'a':{'a':{'a':{'a':{'a':1}}}}}}}}}}"
#define WIDGET                                                                                     \
    "{'apiVersion':'example.com/v1','kind':'Widget','metadata':{'name':'w','namespace':'shop',"    \
    "'uid':'u','resourceVersion':'1'},'spec':{'list':[1,2],'deep':[[[[[[[[" DEEP "]]]]]]]]}}"

static const char *const widget[] = {"Widget/w", NULL};
static const char *const long_search[] = {LONG_SEARCH, NULL};

static void open_with_rule(ksettle_gate_mode mode, const char *ready)
{
    ksettle_rules *rules;
    ck_assert_int_eq(ksettle_rules_new(&rules, NULL), 0);
    const char *path = scratch_write(
        "r.yaml",
        textf("version: 1\nrules: [{group: example.com, kind: Widget, ready: '%s'}]\n", ready));
    ck_assert_int_eq(ksettle_rules_add_file(rules, path, NULL), 0);
    engine_open(.targets = widget, .mode = mode, .rules = rules);
    ksettle_rules_unref(rules);
}

START_TEST(a_search_past_its_limit_ends_a_wait_at_once)
{
    if (_i == 0)
        open_with_rule(KSETTLE_GATE_WAIT, LONG_SEARCH);
    else if (_i == 1)
        engine_open(.targets = widget, .until = long_search);
    else
        engine_open(.targets = widget, .fail_on = long_search);
    engine_see(WIDGET);
    assert_outcome(KSETTLE_OUTCOME_ERROR);
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(engine)), KSETTLE_EINVAL);
    assert_contains(engine_message(), "Widget shop/w: ");
    assert_contains(engine_message(), "write out the path");
}
END_TEST

START_TEST(a_watch_outlives_a_search_past_its_limit)
{
    open_with_rule(KSETTLE_GATE_WATCH, LONG_SEARCH);
    engine_see(WIDGET);
    assert_running();
    ck_assert_str_eq(engine_verdict("w")->reason, "SearchTooLong");
}
END_TEST

START_TEST(a_kind_without_a_status_is_ready_unless_a_rule_is_undecided)
{
    if (_i)
        open_with_rule(KSETTLE_GATE_WAIT, "spec.list[*]==1");
    else
        engine_open(.targets = widget);
    scripted_answer(engine_cluster(), "/openapi/v3/apis/example.com/v1",
                    test_json("{'components':{'schemas':{'w':{'properties':{'spec':{}},"
                              "'x-kubernetes-group-version-kind':"
                              "[{'group':'example.com','kind':'Widget'}]}}}}"));
    engine_see(WIDGET);
    ck_assert_str_eq(engine_verdict("w")->reason, _i ? "SeveralValues" : "NoStatus");
}
END_TEST

static void serve_widgets(void)
{
    scripted_serve(engine_cluster(), "example.com/v1", "Widget", "widgets", true);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, serve_widgets, engine_close);
    tcase_add_loop_test(tests, a_search_past_its_limit_ends_a_wait_at_once, 0, 3);
    tcase_add_test(tests, a_watch_outlives_a_search_past_its_limit);
    tcase_add_loop_test(tests, a_kind_without_a_status_is_ready_unless_a_rule_is_undecided, 0, 2);
}
