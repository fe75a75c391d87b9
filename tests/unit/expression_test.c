#include "base/buffer.h"
#include "base/macros.h"
#include "rules/judge.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/sketch.h"
#include "support/suite.h"

#include <ksettle/rules.h>

#define HOLDS KSETTLE_STATE_READY
#define UNMET KSETTLE_STATE_PROGRESSING
#define UNKNOWN KSETTLE_STATE_UNKNOWN

typedef struct row {
    const char *text;
    ksettle_state state;
    const char *message; /* a part of it */
} row;

static ksettle_verdict judge(const char *text, const ksettle_object *object)
{
    ksettle__expression *expression;
    ksettle_error *error = NULL;
    ck_assert_msg(!ksettle__expression_parse(text, &expression, &error), "%s",
                  ksettle_error_message(error));
    ck_assert_str_eq(ksettle__expression_text(expression), text);
    ksettle_verdict verdict;
    ksettle__expression_judge(expression, object, &verdict);
    ksettle__expression_free(expression);
    return verdict;
}

static void check_rows(const ksettle_object *object, const row *rows)
{
    for (; rows->text; rows++) {
        ksettle_verdict verdict = judge(rows->text, object);
        ck_assert_msg(verdict.state == rows->state, "%s is %s: %s", rows->text,
                      ksettle_state_name(verdict.state), verdict.message);
        assert_contains(verdict.message, rows->message);
    }
}

#define CHECK(object, ...) check_rows((object), (const row[]){__VA_ARGS__, {0}})

static const ksettle_object *widget(const char *fields)
{
    return sketch("example.com/v1 Widget", fields);
}

START_TEST(conditions_ignore_case_and_say_what_they_found)
{
    CHECK(widget("status: {" CONDITIONS(IS(Ready, True) IS_WITH(
              Synced, False, "reason: Denied, message: no access") WAS(Healthy, True)) "}"),
          {"condition=Ready", HOLDS, "Ready is True"}, {"condition=rEADY=TRUE", HOLDS, ""},
          {"condition=Synced=false", HOLDS, ""},
          {"condition=Synced", UNMET, "Synced is False, not True: Denied: no access"},
          {"condition=Gone=False", UNMET, "no Gone condition; it has Ready, Synced, Healthy"},
          {"condition=Healthy", UNMET, "generation 1, not 2"});
    CHECK(widget("status: {conditions: null}"), {"condition=Ready", UNMET, ""});
}
END_TEST

START_TEST(an_old_condition_counts_in_no_form)
{
    CHECK(widget("status: {phase: Up, " CONDITIONS(WAS(Ready, True) IS(Synced, True)) "}"),
          {"jsonpath={.status.conditions[?(@.type==\"Ready\")].status}=True", UNMET,
           "older than the spec"},
          {"jsonpath={.status.conditions[0].status}=True", UNMET, ""},
          {"jsonpath={.status.conditions[*].status}=True", UNMET, ""},
          {"status.conditions[Ready].status==True", UNMET, ""},
          {"status.conditions[Synced].status==True", HOLDS, ""},
          {"count(status.conditions[Ready])==0", UNMET, ""},
          {"count(status.conditions)<2", UNMET, ""}, {"count(status.conditions)>=2", UNMET, ""},
          {"count(status.conditions)>=1", HOLDS, ""}, {"jsonpath={..phase}=Up", HOLDS, ""});
}
END_TEST

/* A controller that never sets the field may still write it. */
START_TEST(a_condition_with_generation_0_names_none_in_any_spelling)
{
    CHECK(widget("status: {" CONDITIONS(IS_WITH(Ready, True, "observedGeneration: 0")) "}"),
          {"condition=Ready", HOLDS, ""}, {"status.conditions[Ready].status==True", HOLDS, ""},
          {"count(status.conditions)==1", HOLDS, ""});
}
END_TEST

START_TEST(an_old_status_counts_for_nothing_but_the_spec_does)
{
#define READY "phase: Up, " CONDITIONS(IS_WITH(Ready, True, "observedGeneration: 2")) "}"
    const ksettle_object *behind[] = {
        widget("spec: {size: 3}, status: {observedGeneration: 1, " READY),
        widget("spec: {size: 3}, status: {observedGeneration: '1', " READY),
        widget("spec: {size: 3}, status: {observedGeneration: -1, " READY),
        widget("spec: {size: 3}, status: {observedGeneration: 0, " READY),
        widget("spec: {size: 3}, status: {observedGeneration: 0, phase: Up, " CONDITIONS(
            IS(Ready, True) WAS(Synced, True)) "}"),
        widget("metadata: {name: a, generation: 2, deletionTimestamp: '2026-01-01T00:00:00Z'}, "
               "spec: {size: 3}, status: {observedGeneration: 1, " READY),
        sketch("apps/v1 Deployment", "spec: {size: 3}, status: {" READY),
    };
    for (size_t i = 0; i < KSETTLE__COUNT(behind); i++)
        CHECK(behind[i], {"condition=Ready", UNMET, ""}, {"jsonpath={.status.phase}=Up", UNMET, ""},
              {"jsonpath={..phase}=Up", UNMET, ""}, {"status.phase==Up", UNMET, ""},
              {"spec.size!=status.phase", UNMET, ""}, {"spec.size==3", HOLDS, ""},
              {"jsonpath={.metadata.name}=a", HOLDS, ""});
    CHECK(widget("metadata: {name: a, deletionTimestamp: '2026-01-01T00:00:00Z'}, status: {" READY),
          {"condition=Ready", HOLDS, ""});
    CHECK(NULL, {"condition=Ready", KSETTLE_STATE_MISSING, ""});
}
END_TEST

START_TEST(jsonpath_selects_as_documented)
{
    CHECK(widget("spec: {a.b: dot, pad: ' x ', eq: 'a=b', half: 0.5, up: true, none: null, "
                 "empty: [], map: {k: v}, ports: [{name: a, port: 80}, {name: b, port: 443, tls: "
                 "{}}, {name: 'c)]', port: 8080, to: 8080}]}"),
          {"jsonpath=spec.map.k=v", HOLDS, ""}, {"jsonpath={$.spec.map.*}='v'", HOLDS, ""},
          {"jsonpath={.spec.map.k}=V", UNMET, ".spec.map.k is \"v\", not V"},
          {"jsonpath={.spec.a\\.b}=dot", HOLDS, ""}, {"jsonpath={.spec['a.b']}=dot", HOLDS, ""},
          {"jsonpath={.spec.pad}=x", HOLDS, ""}, {"jsonpath={.spec.eq}=a=b", HOLDS, ""},
          {"jsonpath={.spec.half}=0.5", HOLDS, ""}, {"jsonpath={.spec.up}=true", HOLDS, ""},
          {"jsonpath={.spec.up}=True", UNMET, ""}, {"jsonpath={.spec.none}", UNMET, ""},
          {"jsonpath={.spec.empty}", HOLDS, ""}, {"jsonpath={.spec.replicas}=1", UNMET, "absent"},
          {"jsonpath={.spec.ports[-1].port}=8080", HOLDS, ""},
          {"jsonpath={.spec.ports[3]}", UNMET, ""}, {"jsonpath={.spec.ports[-4]}", UNMET, ""},
          {"jsonpath={.spec.ports[1:2].port}=443", HOLDS, ""},
          {"jsonpath={.spec.ports[2:9].port}", UNMET, ""}, {"count(spec.ports[::2])==2", HOLDS, ""},
          {"count(spec.ports[:-1])==2", HOLDS, ""},
          {"count(spec.ports[0,2]['name','to'])==3", HOLDS, ""},
          {"jsonpath={.spec.ports[?(@.tls)].name}=b", HOLDS, ""},
          {"jsonpath={.spec.ports[?(@.name=='c)]')].port}=8080", HOLDS, ""},
          {"jsonpath={.spec.ports[?( @.port <= 80 )].name}=a", HOLDS, ""},
          {"jsonpath={.spec.ports[?(@.name<\"b\")].port}=80", HOLDS, ""},
          {"jsonpath={.spec.ports[?(@.port==@.to)].port}=8080", HOLDS, ""},
          {"jsonpath={.spec.ports[?(@.typo!=1)]}", UNMET, ""},
          {"jsonpath={.spec.ports[*].port}=80", UNKNOWN, "gives 3 values"},
          {"count(spec.ports[?(@.*==443)])==0", UNKNOWN, "several values"},
          {"jsonpath={.spec.map}=v", UNKNOWN, "a list or a map"});
}
END_TEST

START_TEST(comparisons_follow_the_types_of_values)
{
    CHECK(widget("spec: {size: 10, version: '1.10', since: '2026-01-01T12:00:00+02:00'}, status: "
                 "{size: '9', phase: Up, version: '1.1', ok: true, flag: 'True', load: 0.25, big: "
                 "9007199254740993, since: '2026-01-01T11:00:00Z', synced: 2-9f2c, list: [1]}"),
          {"status.size>=spec.size", UNMET,
           "status.size>=spec.size does not hold: status.size is \"9\" and spec.size is 10"},
          {"status.size < spec.size", HOLDS, ""}, {".status.size=9", HOLDS, ""},
          {"status.size>-1", HOLDS, ""}, {"status.size>9", UNMET, ""},
          {"status.size<=9", HOLDS, ""}, {"status.size!=9", UNMET, ""},
          {"status.phase==Up", HOLDS, ""}, {"status.phase=='up'", UNMET, ""},
          {"status.phase!=3", HOLDS, ""}, {"status.version==spec.version", UNMET, ""},
          {"status.version==\"1.1\"", HOLDS, ""}, {"status.ok==true", HOLDS, ""},
          {"status.flag==true", HOLDS, ""}, {"status.ok==1", UNMET, ""},
          {"status.load<0.3", HOLDS, ""}, {"status.big>9007199254740992", HOLDS, ""},
          {"status.since>spec.since", HOLDS, ""}, {"status.since<2026-01-01T11:00:01Z", HOLDS, ""},
          {"int(status.synced)==metadata.generation", HOLDS, ""},
          {"int(status.phase)>=0", UNMET, ""}, {"status.phase>=1", UNKNOWN, "cannot decide"},
          {"status.list!=1", UNKNOWN, ""}, {"status.*!=1", UNKNOWN, "count()"});
}
END_TEST

START_TEST(a_value_may_hold_a_phrase_or_be_one_of_several)
{
    CHECK(widget("status: {phase: Up, code: 3, message: cannot resolve it, list: [a], nodes: "
                 "[{why: disk is full}, {why: ok}]}"),
          {"status.message contains 'cannot resolve'", HOLDS, ""},
          {"status.message contains Resolve", UNMET, ""}, {"status.typo contains a", UNMET, ""},
          {"status.code contains '3'", UNMET, ""}, {"status.list contains a", UNKNOWN, ""},
          {"status.message contains status.typo", UNMET, ""},
          {"count(status.nodes[?(@.why contains full)])==1", HOLDS, ""},
          {"status.phase in (Down, 'Up')", HOLDS, ""}, {"status.phase in (Up)", HOLDS, ""},
          {"status.phase in (Down,up)", UNMET, "is \"Up\""}, {"status.code in (1, 3)", HOLDS, ""},
          {"status.typo in (Up, '')", UNMET, ""});
}
END_TEST

#define PARENT(conditions) "{" CONDITIONS(conditions) "},"

START_TEST(all_needs_evidence_from_each_item_and_any_from_one)
{
    CHECK(widget("spec: {size: 2}, status: {tags: [a, b], none: [], nodes: [{phase: Up, size: 2, "
                 "zone: a}, {phase: Up, size: 3}]}"),
          {"all(status.nodes[*].phase)==Up", HOLDS, "true of 2 of 2"},
          {"all(status.nodes[*].size)>=spec.size", HOLDS, ""},
          {"all(status.nodes[*].size)==2", UNMET, "true of 1 of 2 values; one is 3"},
          {"all(status.nodes[*].zone)==a", UNMET, "a value is absent"},
          {"all(status.nodes[?(@.zone)].zone)==a", HOLDS, ""}, {"all(status..zone)==a", HOLDS, ""},
          {"all(status.none)==a", UNMET, ""}, {"all(status.typo[*])!=a", UNMET, ""},
          {"all(status.tags) in (a, b)", HOLDS, ""}, {"all(status.nodes)==a", UNKNOWN, ""},
          {"all(status.nodes[*].size)!=spec.typo", UNMET, ""}, {"any(status.tags)==b", HOLDS, ""},
          {"any(status.nodes[*].zone)==a", HOLDS, ""}, {"any(status.tags)==c", UNMET, ""},
          {"any(status.tags)>1", UNKNOWN, ""});

    const char *second[] = {PARENT(IS(Ready, True)), PARENT(WAS(Ready, True)), PARENT(), "{}"};
    for (size_t i = 0; i < KSETTLE__COUNT(second); i++)
        CHECK(widget(textf("status: {parents: [" PARENT(IS(Ready, True)) "%s]}", second[i])),
              {"all(status.parents[*].conditions[Ready].status)==True", i ? UNMET : HOLDS, ""},
              {"any(status.parents[*].conditions[Ready].status)==True", HOLDS, ""});
}
END_TEST

START_TEST(a_path_may_look_up_a_value_from_the_root)
{
#define STEPS "spec: {steps: [{name: a}, {name: b}], sizes: {b: 7}, far: 2}, "
    CHECK(widget(STEPS "status: {step: 1, name: b}"),
          {"spec.steps[$.status.step].name==b", HOLDS, ""},
          {"spec.sizes[$.status.name]==7", HOLDS, ""},
          {"count(spec.steps[$.spec.far])==0", HOLDS, ""},
          {"count(spec.steps[$.status.typo])==0", HOLDS, ""},
          {"count(spec.steps[?(@.name==$.status.name)])==1", HOLDS, ""});
    CHECK(widget(STEPS "status: {step: 1, name: b, observedGeneration: 1}"),
          {"spec.steps[$.status.step].name==b", UNMET, "not observed"},
          {"count(spec.steps[?(@.name==$.status.name)])==1", UNMET, "not observed"});
}
END_TEST

static void check_awaits_failure(const char *const *texts, bool expected)
{
    for (; *texts; texts++) {
        ksettle__expression *expression;
        ck_assert_int_eq(ksettle__expression_parse(*texts, &expression, NULL), 0);
        ck_assert_msg(ksettle__expression_awaits_failure(expression) == expected, "%s", *texts);
        ksettle__expression_free(expression);
    }
}

START_TEST(every_spelling_of_a_wait_for_failure_is_seen)
{
    check_awaits_failure(
        KSETTLE_LIST("condition=Failed", " condition=failed=true", "status.phase==Failed",
                     "status.phase = 'Failed' ", "status.phase in (Succeeded, Failed)",
                     "jsonpath={.status.phase}=Failed", "jsonpath={.status.phase}=\" Failed\"",
                     "status.conditions[Failed].status==True",
                     "status.conditions[Failed].status!=False",
                     "status.conditions[Failed].reason==DeadlineExceeded",
                     "jsonpath={.status.conditions[?(@.type=='Failed')].status}=True",
                     "jsonpath={.status.conditions[Failed]}", "count(status.conditions[Failed])>0",
                     "any(status.conditions[*].type)==Failed"),
        true);
    check_awaits_failure(
        KSETTLE_LIST("condition=Complete", "condition=Failed=False", "status.phase!=Failed",
                     "status.phase != 'Failed'", "status.phase==FailedOver",
                     "jsonpath={.metadata.labels.a}=b=Failed",
                     "status.conditions[Failed].status==False",
                     "status.conditions[Failed].status!=True",
                     "count(status.conditions[Failed])==0", "count(status.conditions[Failed])<1"),
        false);
}
END_TEST

START_TEST(only_known_counts_have_a_value_when_absent)
{
    CHECK(
        sketch("apps/v1 Deployment", "spec: {}, status: {observedGeneration: 2, replicas: 1}"),
        {"status.unavailableReplicas==0", HOLDS, ""}, {"status.replicas==spec.replicas", HOLDS, ""},
        {"status.updatedReplicas>=spec.replicas", UNMET,
         "status.updatedReplicas is absent, so 0 and spec.replicas is absent, so 1"},
        {"status.unavailabelReplicas==0", UNMET, "absent"}, {"status.typo!=0", UNMET, ""},
        {"status.typo>=spec.typo", UNMET, ""}, {"status.replicas>=spec.replica", UNMET, ""},
        {"count(status.typo)>=count(spec.typo)", UNMET, ""}, {"count(status.typo)==0", HOLDS, ""});
    CHECK(sketch("apps/v1 StatefulSet", "spec: {replicas: 0}, status: {observedGeneration: 2}"),
          {"status.updatedReplicas>=spec.replicas", HOLDS, ""},
          {"status.updatedReplicas==status.replicas", HOLDS, ""},
          {"status.unavailableReplicas==0", UNMET, ""});
    CHECK(sketch("apps/v1 DaemonSet", "status: {observedGeneration: 2, numberReady: 1}"),
          {"status.numberReady>=spec.replicas", UNMET, ""},
          {"status.numberUnavailable==0", HOLDS, ""});
    CHECK(sketch("batch/v1 Job", "status: {}"), {"status.active==0", UNMET, ""});
    CHECK(sketch("batch/v1 Job", "status: {succeeded: 1}"), {"status.active==0", HOLDS, ""});
    CHECK(widget("spec: {replicas: 0}, status: {phase: Up}"),
          {"status.readyReplicas>=spec.replicas", HOLDS, ""}, {"status.replicas==0", UNMET, ""},
          {"status.readyReplicas>=status.replicas", UNMET, ""});
    CHECK(widget("spec: {replicas: 0}"), {"status.readyReplicas>=spec.replicas", UNMET, ""});
    CHECK(widget("status: {readyReplicas: 1}"), {"status.readyReplicas==spec.replicas", HOLDS, ""});
}
END_TEST

START_TEST(the_data_of_a_secret_stays_out_of_messages)
{
    const ksettle_object *secret = sketch("v1 Secret", "data: {token: c2VjcmV0}");
    const char *texts[] = {"jsonpath={.data.token}", "jsonpath={.data.token}=x",
                           "data.token!=x",          "jsonpath={.data.token}=c2VjcmV0",
                           "data.token>1",           "all(data.*)==x",
                           "any(data.*)!=x"};
    for (size_t i = 0; i < KSETTLE__COUNT(texts); i++) {
        ksettle_verdict verdict = judge(texts[i], secret);
        assert_lacks(verdict.message, "c2VjcmV0");
    }
    CHECK(secret, {"jsonpath={.data.token}", HOLDS, ""}, {"jsonpath={.data.token}=x", UNMET, ""});
}
END_TEST

static void check_refused(const char *text, int code, const char *message)
{
    ksettle__expression *expression;
    ksettle_error *error = NULL;
    ck_assert_msg(ksettle__expression_parse(text, &expression, &error) == code, "%s", text);
    assert_contains(ksettle_error_message(error), message);
    ksettle_error_free(error);
}

START_TEST(errors_say_where_and_what_was_expected)
{
    static const char *const rows[][2] = {
        {"", "expected condition=TYPE[=STATUS], jsonpath="},
        {"Available", "expected condition=TYPE[=STATUS], jsonpath="},
        {"conditon=Ready", "column 1 ('conditon=Ready'): expected condition=TYPE[=STATUS]"},
        {"JSONPath={.a}", "expected jsonpath={PATH}"},
        {"condition=", "at the end: expected the type of a condition"},
        {"condition=Ready=", "expected a status"},
        {"condition=Ready==True", "expected a status"},
        {"condition=Ready!=True", "expected '='"},
        {"jsonpath=", "expected a key"},
        {"jsonpath={.a", "in 'jsonpath={.a', at the end: expected '}'"},
        {"jsonpath={.a}=''", "expected a value"},
        {"jsonpath={.a}>=1", "for other operators"},
        {"jsonpath='{.a}'=1", "meant for a shell"},
        {"jsonpath={.a[?(@.b=='c)]}", "a closing quote"},
        {"jsonpath={.a[?(@.b==1 && @.c==2)]}", "expected ')'"},
        {"jsonpath={.a[?(@.b=~x)]}", "expected a path, a number"},
        {"jsonpath={.a[?(b)]}", "starts with '@'"},
        {"jsonpath={.a[::0]}", "a step above 0"},
        {"jsonpath={.a[-]}", "an index"},
        {"jsonpath={.a..}", "expected a key"},
        {"status.replicas", "expected one of == !="},
        {"status.replicas=>2", "column 17 ('>2')"},
        {"status.replicas!=sepc.replicas", "text in quotes, or a path"},
        {"status.replicas>=replicas", "a number, a time or a path"},
        {"status.replicas!=null", "count(PATH)==0"},
        {"status.phase==not ready", "expected nothing more"},
        {"status.a contains ''", "a phrase in quotes"},
        {"status.a in A", "expected '('"},
        {"status.a in (A,)", "expected a path, a number"},
        {"status.a in (A B)", "expected ')'"},
        {"status.a==all(spec.b)", "expected nothing more"},
        {"count(status.a>1", "expected ')'"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(rows); i++)
        check_refused(rows[i][0], KSETTLE_EINVAL, rows[i][1]);
    check_refused("status.phase\u00a0in\u00a0(Failed)", KSETTLE_EINVAL, "no-break spaces");
}
END_TEST

static const char *repeated(const char *text, int times)
{
    ksettle__buffer all = {0};
    while (times--)
        ksettle__buffer_puts(&all, text);
    return scratch_keep(ksettle__buffer_take(&all));
}

START_TEST(length_nesting_and_work_are_limited)
{
    check_refused(repeated(".a", 2049), KSETTLE_ELIMIT, "4096 bytes");
    check_refused(textf("a%s", repeated("[?(@", 9)), KSETTLE_ELIMIT, "8 deep");
    CHECK(widget(textf("spec: %s1%s", repeated("{a: ", 40), repeated("}", 40))),
          {textf("count(%s..b)==0", repeated("..a", 20)), UNKNOWN, "20 steps for each"},
          {textf("count(spec%s.b)==0", repeated("['a','a']", 16)), UNKNOWN, "20 steps for each"},
          {"count(..a..b)==0", HOLDS, ""});
    check_refused(textf("a%s", repeated("[$.a", 9)), KSETTLE_ELIMIT, "8 deep");
}
END_TEST

START_TEST(only_paths_need_the_whole_object)
{
    const char *texts[] = {"condition=Ready", "jsonpath={.a}", "status.a>1"};
    for (size_t i = 0; i < KSETTLE__COUNT(texts); i++) {
        ksettle__expression *expression;
        ck_assert_int_eq(ksettle__expression_parse(texts[i], &expression, NULL), 0);
        ck_assert_int_eq(ksettle__expression_detail(expression),
                         i ? KSETTLE_DETAIL_WHOLE : KSETTLE_DETAIL_STATUS);
        ksettle__expression_free(expression);
    }
}
END_TEST

START_TEST(a_failed_allocation_is_an_error_or_unknown)
{
    const ksettle_object *object = widget("spec: {a: [{b: c}]}");
    const char *texts[] = {"count(spec.a[?(@.b=='c')]['b','d'])==0", "jsonpath={.spec.a[0].b}=d",
                           "spec.a[?(@.b==c)].b==.kind", "spec.a!=spec.a"};
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__expression *expression;
        int rc = ksettle__expression_parse(texts[_i], &expression, NULL);
        if (rc) {
            ck_assert_int_eq(rc, KSETTLE_ENOMEM);
            continue;
        }
        ksettle_verdict verdict;
        rc = ksettle__expression_judge(expression, object, &verdict);
        ck_assert_int_eq(rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
        ck_assert_int_eq(verdict.state, rc ? UNKNOWN : UNMET);
        ksettle__expression_free(expression);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, conditions_ignore_case_and_say_what_they_found);
    tcase_add_test(tests, an_old_condition_counts_in_no_form);
    tcase_add_test(tests, a_condition_with_generation_0_names_none_in_any_spelling);
    tcase_add_test(tests, an_old_status_counts_for_nothing_but_the_spec_does);
    tcase_add_test(tests, jsonpath_selects_as_documented);
    tcase_add_test(tests, comparisons_follow_the_types_of_values);
    tcase_add_test(tests, a_value_may_hold_a_phrase_or_be_one_of_several);
    tcase_add_test(tests, all_needs_evidence_from_each_item_and_any_from_one);
    tcase_add_test(tests, a_path_may_look_up_a_value_from_the_root);
    tcase_add_test(tests, every_spelling_of_a_wait_for_failure_is_seen);
    tcase_add_test(tests, only_known_counts_have_a_value_when_absent);
    tcase_add_test(tests, the_data_of_a_secret_stays_out_of_messages);
    tcase_add_test(tests, errors_say_where_and_what_was_expected);
    tcase_add_test(tests, length_nesting_and_work_are_limited);
    tcase_add_test(tests, only_paths_need_the_whole_object);
    tcase_add_loop_test(tests, a_failed_allocation_is_an_error_or_unknown, 0, 4);
}
