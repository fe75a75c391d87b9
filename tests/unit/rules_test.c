#include "base/macros.h"
#include "rules/judge.h"
#include "support/allocations.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <ksettle/rules.h>

#define VERSION_1 TEST_SOURCE_DIR "/tests/data/rules-version-1.yaml"
#define WIDGET "example.com/v1 Widget"
#define RULE "version: 1\nrules:\n  - group: example.com\n    kind: Widget\n"

static ksettle_rules *rules;
static ksettle_verdict verdict;

static void set_up(void)
{
    ck_assert_int_eq(ksettle_rules_new(&rules, NULL), 0);
}

static void tear_down(void)
{
    ksettle_rules_unref(rules);
}

static void add(const char *text)
{
    ksettle_error *error = NULL;
    ck_assert_msg(!ksettle__rules_add_text(rules, text, strlen(text), "r.yaml", &error), "%s",
                  ksettle_error_message(error));
}

static const char *state_of(const char *kind, const char *fields)
{
    ksettle_rules_judge(rules, sketch(kind, fields), &verdict);
    return ksettle_state_name(verdict.state);
}

START_TEST(a_version_1_file_keeps_its_meaning)
{
#define DONE "spec: {size: 2}, status: {size: 2, " CONDITIONS(IS(Ready, True))
#define BROKEN_PART "parts: [{ok: false}], "
    static const char *const rows[][3] = {
        {WIDGET, DONE "}", "ready"},
        {WIDGET, DONE ", revision: 1-a}", "progressing"},
        {WIDGET, DONE ", phase: Broken}", "failed"},
        {WIDGET, "spec: {suspend: true}, status: {" CONDITIONS(IS(Stalled, True)) "}", "failed"},
        {WIDGET, "spec: {suspend: true}", "paused"},
        {WIDGET, "status: {" BROKEN_PART CONDITIONS(IS_WITH(Synced, False, "reason: Pending")) "}",
         "progressing"},
        {"example.com/v2 Gadget", DONE ", phase: Broken}", "failed"},
        {"example.com/v1 Other", "", "unknown"},
        {"a.b.example.com/v1 Other", "", "progressing"},
        {"a.b.example.com/v1 Other", DONE "}", "ready"},
        {"badexample.com/v1 Other", "", "unknown"},
        {"static.example.com/v1 Template", "", "ready"},
        {"v1 ConfigMap", "", "progressing"},
        {"v1 ConfigMap", "data: {ca.crt: x}", "ready"},
    };
    ck_assert_int_eq(ksettle_rules_add_file(rules, VERSION_1, NULL), 0);
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++)
        ck_assert_msg(!strcmp(state_of(rows[i][0], rows[i][1]), rows[i][2]), "%s: %s", rows[i][1],
                      verdict.message);

    const char *trouble = "status: {" BROKEN_PART CONDITIONS(
        IS_WITH(Synced, False, "reason: Refused, message: disk full")) "}";
    ck_assert_str_eq(state_of(WIDGET, trouble), "degraded");
    ck_assert_str_eq(verdict.reason, "Degraded");
    assert_contains(verdict.message, "disk full (status.conditions[Synced].reason is");
}
END_TEST

START_TEST(a_test_that_cannot_be_decided_is_never_ready)
{
    static const char *const rows[][2] = {
        {"ready: {not: 'spec.a[*]==1'}", "unknown"},
        {"ready: {all: [spec.b==1, 'spec.a[*]==1']}", "unknown"},
        {"ready: {any: ['spec.a[*]==1', spec.b==2]}", "unknown"},
        {"ready: true\n    failed: spec.a[*]==1", "unknown"},
        {"ready: {all: ['spec.a[*]==1', spec.b==2]}", "progressing"},
        {"ready: {any: ['spec.a[*]==1', spec.b==1]}", "ready"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++) {
        add(textf(RULE "    %s\n", rows[i][0]));
        ck_assert_str_eq(state_of(WIDGET, "spec: {a: [1, 2], b: 1}"), rows[i][1]);
    }
}
END_TEST

START_TEST(only_current_conditions_show_trouble_in_a_status_that_is_behind)
{
#define NOW(type, status) IS_WITH(type, status, "reason: Why, observedGeneration: 2")
    static const char *const rows[][3] = {
        {"failed: condition=Stalled", NOW(Stalled, True), "failed"},
        {"failed: condition=Stalled", IS(Stalled, True) NOW(Ready, False), "progressing"},
        {"paused: condition=Held", NOW(Held, True) NOW(Stalled, True), "paused"},
        {"paused: spec.held==true", IS(Ready, False), "progressing"},
        {"degraded: status.conditions[Ready].reason==Why", NOW(Ready, False), "degraded"},
        {"degraded: status.conditions[Old].status==True", IS(Old, True) NOW(A, True),
         "progressing"},
        {"failed: status.phase==Broken", NOW(Ready, False), "progressing"},
        {"failed: {not: status.phase==Up}", NOW(Ready, False), "progressing"},
        {"failed: {not: condition=Up}", IS(Up, True) NOW(Ready, False), "progressing"},
        {"failed: count(status.parts)==0", NOW(Ready, False), "progressing"},
        {"message: status.phase", NOW(Ready, True), "progressing"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++) {
        add(textf(RULE "    ready: condition=Ready\n    %s\n", rows[i][0]));
        const char *state = state_of(
            WIDGET, textf("spec: {held: true}, status: {observedGeneration: 1, phase: Broken, "
                          "parts: [a], conditions: [%s]}",
                          rows[i][1]));
        ck_assert_msg(!strcmp(state, rows[i][2]), "%s: %s", rows[i][0], verdict.message);
    }
}
END_TEST

static void count_and_pass(const ksettle_object *object, ksettle_verdict *out, void *arg)
{
    ++*(int *)arg;
    if (ksettle_object_bool(object, "spec.judged", true))
        ksettle_verdict_set(out, KSETTLE_STATE_READY, "Counted", "counted");
}

START_TEST(common_checks_come_before_a_callback)
{
    int calls = 0;
    ck_assert_int_eq(ksettle_rules_add_callback(
                         rules,
                         KSETTLE_OPTS(ksettle_rule_opts, .group = "example.com", .kind = "*",
                                      .judge = count_and_pass, .arg = &calls),
                         NULL),
                     0);
    ck_assert_str_eq(state_of(WIDGET, "status: {observedGeneration: 1}"), "progressing");
    ck_assert_str_eq(
        state_of(WIDGET, "metadata: {name: a, deletionTimestamp: '2026-01-01T00:00:00Z'}"),
        "terminating");
    ck_assert_str_eq(state_of(WIDGET, "metadata: {name: a, generation: [1]}"), "unknown");
    ksettle_rules_judge(rules, NULL, &verdict);
    ck_assert_int_eq(verdict.state, KSETTLE_STATE_MISSING);
    ck_assert_int_eq(calls, 0);

    ck_assert_str_eq(state_of(WIDGET, ""), "ready");
    ck_assert_str_eq(
        state_of(WIDGET, "spec: {judged: false}, status: {" CONDITIONS(IS(Ready, True)) "}"),
        "unknown");
    ck_assert_int_eq(ksettle_rules_detail(rules, "example.com", "Widget"), KSETTLE_DETAIL_WHOLE);

    add(RULE "    ready: condition=Ready\n");
    ck_assert_str_eq(state_of(WIDGET, ""), "progressing");
    ck_assert_int_eq(calls, 2);
}
END_TEST

START_TEST(a_bad_callback_is_refused)
{
    const ksettle_rule_opts *bad[] = {
        NULL,
        KSETTLE_OPTS(ksettle_rule_opts, .kind = "Widget"),
        KSETTLE_OPTS(ksettle_rule_opts, .group = "apps/v1", .kind = "A", .judge = count_and_pass),
        KSETTLE_OPTS(ksettle_rule_opts, .kind = "", .judge = count_and_pass),
    };
    for (size_t i = 0; i < KSETTLE__COUNT(bad); i++)
        ck_assert_int_eq(ksettle_rules_add_callback(rules, bad[i], NULL), KSETTLE_EINVAL);
}
END_TEST

START_TEST(a_file_replaces_a_shipped_rule_and_sets_the_detail)
{
    ck_assert_int_eq(ksettle_rules_detail(rules, NULL, "Secret"), KSETTLE_DETAIL_METADATA);
    ck_assert_int_eq(ksettle_rules_detail(rules, "apps", "Deployment"), KSETTLE_DETAIL_STATUS);
    ck_assert_int_eq(ksettle_rules_detail(rules, "argoproj.io", "Rollout"), KSETTLE_DETAIL_WHOLE);
    ck_assert_int_eq(ksettle_rules_detail(rules, "cert-manager.io", "Issuer"),
                     KSETTLE_DETAIL_STATUS);
    add("{version: 1, rules: [{group: argoproj.io, kind: Rollout, ready: true}]}");
    ck_assert_int_eq(ksettle_rules_detail(rules, "argoproj.io", "Rollout"),
                     KSETTLE_DETAIL_METADATA);
    ck_assert_str_eq(state_of("argoproj.io/v1alpha1 Rollout", "status: {phase: Degraded}"),
                     "ready");
}
END_TEST

START_TEST(the_named_detail_is_enough_and_less_is_unknown)
{
    static const char *const tests[] = {"true", "{not: condition=Stalled}", "{not: spec.a==1}"};
    const char *list = requoted("{'metadata':{'resourceVersion':'1'},'items':[{'metadata':"
                                "{'name':'a'},'status':{'conditions':[]}}]}");
    add(textf(RULE "    ready: %s\n", tests[_i]));
    ksettle_detail needed = ksettle_rules_detail(rules, "example.com", "Widget");
    ck_assert_int_eq(needed, KSETTLE_DETAIL_METADATA + _i);

    for (ksettle_detail kept = KSETTLE_DETAIL_METADATA; kept <= KSETTLE_DETAIL_WHOLE; kept++) {
        reading read = {.api_version = "example.com/v1", .kind = "Widget", .detail = kept};
        reading_run(&read, list, strlen(list));
        ck_assert_uint_eq(read.objects.count, 1);
        ksettle_rules_judge(rules, read.objects.items[0], &verdict);
        ck_assert_int_eq(verdict.state,
                         kept < needed ? KSETTLE_STATE_UNKNOWN : KSETTLE_STATE_READY);
        reading_free(&read);
    }
}
END_TEST

START_TEST(built_in_kinds_cost_no_allocation)
{
    const ksettle_object *web = sketch("apps/v1 Deployment", "status: {observedGeneration: 2}");
    ksettle_verdict built_in;
    ksettle_judge(web, &built_in);
    size_t before = allocations_count();
    ksettle_rules_judge(rules, web, &verdict);
    ksettle_rules_detail(rules, "networking.k8s.io", "Ingress");
    size_t after = allocations_count();
    ck_assert_uint_eq(after, before);
    ck_assert_str_eq(verdict.message, built_in.message);
}
END_TEST

static void check_refused(const char *text, int code, const char *message)
{
    ksettle_error *error = NULL;
    ck_assert_msg(ksettle__rules_add_text(rules, text, strlen(text), "r.yaml", &error) == code,
                  "%.200s", text);
    assert_contains(ksettle_error_message(error), message);
    ksettle_error_free(error);
}

START_TEST(errors_name_the_line_and_add_nothing)
{
    static const char *const rows[][2] = {
        {"# nothing\n", "r.yaml:1: the rule file is empty"},
        {"rules: []\n", "r.yaml:1: a rule file needs \"version: 1\""},
        {"novelty: 1\nversion: 2\n", "r.yaml:2: ksettle " KSETTLE_VERSION " reads only"},
        {"version: 1\nrule: []\n", "r.yaml:2: unknown key \"rule\"; did you mean \"rules\"?"},
        {"version: 1\nrules:\n", "r.yaml:2: expected \"rules\" with a list"},
        {"version: 1\nrules:\n  - null\n", "r.yaml:2: a rule needs \"group\""},
        {RULE, "r.yaml:3: a rule needs \"ready\""},
        {RULE "    Ready: true\n", "r.yaml:5: unknown key \"Ready\"; did you mean \"ready\"?"},
        {RULE "    healthy: true\n", "r.yaml:5: unknown key \"healthy\"; expected group, kind"},
        {RULE "    ready: a.b==1\n    ready: true\n", "r.yaml:6: \"ready\" is given twice"},
        {RULE "    ready:\n", "r.yaml:5: expected an expression"},
        {RULE "    ready: false\n", "r.yaml:5: expected an expression"},
        {RULE "    ready: true\n    failed: true\n", "r.yaml:6: expected an expression"},
        {RULE "    ready: [a.b==1]\n", "r.yaml:5: expected an expression"},
        {RULE "    ready: {all: [a.b==1], any: [a.b==1]}\n", "just one of all, any and not"},
        {RULE "    ready: {all: []}\n", "r.yaml:5: \"all\" takes a list of one or more"},
        {RULE "    ready:\n      any:\n        - a.b==1\n        - a.b\n", "r.yaml:8: in 'a.b'"},
        {RULE "    ready: true\n    message: it is broken\n", "r.yaml:6: in 'it is broken'"},
        {RULE "    ready: true\n    message: {a: b}\n", "r.yaml:6: \"message\" takes a path"},
        {RULE "    ready: true\n  - {group: apps/v1, kind: A, ready: true}\n",
         "r.yaml:6: expected a group in lower case and without a version"},
        {RULE "    ready: true\n  - {group: a, kind: [], ready: true}\n", "kinds is empty"},
        {RULE "    ready: true\n  - {group: a, kind: 'A, B', ready: true}\n", "expected a kind"},
        {RULE "    ready: true\n---\nrules: []\n", "r.yaml:7: a rule file needs"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++)
        check_refused(rows[i][0], KSETTLE_EINVAL, rows[i][1]);
    ck_assert_str_eq(state_of(WIDGET, ""), "unknown");

    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle_rules_add_file(rules, "/absent.yaml", &error), KSETTLE_EINVAL);
    assert_contains(ksettle_error_message(error), "/absent.yaml");
    ksettle_error_free(error);
}
END_TEST

START_TEST(size_nesting_and_aliases_are_limited)
{
    check_refused(textf("%*s", 1024 * 1024 + 1, ""), KSETTLE_ELIMIT, "at most 1048576 bytes");
    ck_assert_int_eq(ksettle_rules_add_file(rules, "/dev/zero", NULL), KSETTLE_ELIMIT);

    const char *test = "a.b==1";
    for (int i = 0; i < 17; i++)
        test = textf("{not: %s}", test);
    check_refused(textf(RULE "    ready: %s\n", test), KSETTLE_ELIMIT, "more than 16 deep");

    test = "condition=A";
    for (int i = 0; i < 13; i++)
        test = textf("{all: [&a%d %s, *a%d]}", i, test, i);
    check_refused(textf(RULE "    ready: %s\n", test), KSETTLE_ELIMIT, "more than 10000 tests");
}
END_TEST

START_TEST(the_searches_of_one_object_share_one_limit)
{
    const char *test = _i ? "count(..b)==0" : "spec.a.a.a==1";
    for (int i = 0; i < 11; i++)
        test = textf("{all: [&a%d %s, *a%d]}", i, test, i);
    add(textf(RULE "    ready: %s\n", test));
    const ksettle_object *widget =
        sketch(WIDGET, "spec: {a: {a: {a: 1}}, list: [1, 2, 3, 4, 5, 6, 7, 8, 9]}");
    ck_assert_int_eq(ksettle_rules_judge(rules, widget, &verdict), _i ? KSETTLE_ELIMIT : 0);
    ck_assert_str_eq(verdict.reason, _i ? "SearchTooLong" : "Ready");
}
END_TEST

START_TEST(a_failed_allocation_is_an_error_when_adding)
{
    const char *text = RULE "    ready: {not: 'a.b==1 '}\n    message: a.c\n";
    const char *path = scratch_write("r.yaml", text);
    const ksettle_rule_opts *callback =
        KSETTLE_OPTS(ksettle_rule_opts, .kind = "Pod", .judge = count_and_pass);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle_rules *set;
        int rc = ksettle_rules_new(&set, NULL);
        if (!rc && !(rc = ksettle_rules_add_file(set, path, NULL)))
            rc = ksettle_rules_add_callback(set, callback, NULL);
        ksettle_rules_unref(set);
        ck_assert_int_eq(rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
    }
}
END_TEST

/* The generic rule would call this one ready. */
START_TEST(a_failed_allocation_is_never_ready_and_is_retried)
{
    const ksettle_object *scaled =
        sketch("keda.sh/v1alpha1 ScaledObject",
               "status: {" CONDITIONS(IS(Ready, True) IS(Fallback, True)) "}");
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle_rules *set;
        if (ksettle_rules_new(&set, NULL))
            continue;
        const int rc = ksettle_rules_judge(set, scaled, &verdict);
        ck_assert_int_eq(rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
        if (rc) {
            ck_assert_int_eq(verdict.state, KSETTLE_STATE_UNKNOWN);
            ksettle_rules_judge(set, scaled, &verdict);
        }
        ksettle_rules_unref(ksettle__rules_ref(set));
        ksettle_rules_unref(set);
        ck_assert_int_eq(verdict.state, KSETTLE_STATE_DEGRADED);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_version_1_file_keeps_its_meaning);
    tcase_add_test(tests, a_test_that_cannot_be_decided_is_never_ready);
    tcase_add_test(tests, only_current_conditions_show_trouble_in_a_status_that_is_behind);
    tcase_add_test(tests, common_checks_come_before_a_callback);
    tcase_add_test(tests, a_bad_callback_is_refused);
    tcase_add_test(tests, a_file_replaces_a_shipped_rule_and_sets_the_detail);
    tcase_add_loop_test(tests, the_named_detail_is_enough_and_less_is_unknown, 0, 3);
    tcase_add_test(tests, built_in_kinds_cost_no_allocation);
    tcase_add_test(tests, errors_name_the_line_and_add_nothing);
    tcase_add_test(tests, size_nesting_and_aliases_are_limited);
    tcase_add_loop_test(tests, the_searches_of_one_object_share_one_limit, 0, 2);
    tcase_add_test(tests, a_failed_allocation_is_an_error_when_adding);
    tcase_add_test(tests, a_failed_allocation_is_never_ready_and_is_retried);
}
