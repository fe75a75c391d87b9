#include "base/macros.h"
#include "object/codec/packed.h"
#include "object/object.h"
#include "support/allocations.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/object.h>
#include <stdlib.h>

static const char widget[] =
    "{'kind':'Widget','apiVersion':'example.com/v1','metadata':{'name':'w','namespace':'shop',"
    "'creationTimestamp':'2001-09-09T01:46:40Z','labels':{'z':'w','a':'','gone':null},"
    "'annotations':{'kubectl.kubernetes.io/last-applied-configuration':'secret','a.b':'x\\u0000'},"
    "'finalizers':['f'],'ownerReferences':[{'name':'o','controller':true}],'managedFields':[{}]},"
    "'spec':{'replicas':2,'on':true,'ratio':0.5,'big':9223372036854775807,'huge':1e999,"
    "'items':[{'image':'\\u00e9'},7],'managedFields':1},"
    "'status':{'conditions':[{'type':'Ready','status':'True'}]}}";

static const char definition[] =
    "{'apiVersion':'apiextensions.k8s.io/v1','kind':'CustomResourceDefinition','status':{"
    "'acceptedNames':{'plural':'ws','shortNames':['w','x'],'kind':''},'storedVersions':['v1']}}";

static const char old_autoscaler[] =
    "{'apiVersion':'autoscaling/v1','kind':'HorizontalPodAutoscaler','metadata':{'annotations':{"
    "'autoscaling.alpha.kubernetes.io/conditions':'[{\\'type\\':\\'AbleToScale\\'}]'}},"
    "'status':{'currentCPUUtilizationPercentage':0,'lastScaleTime':'2001-09-09T01:46:40Z'}}";

static const ksettle_object *parse(const char *text)
{
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(requoted(text), strlen(text), &object, NULL), 0);
    return object;
}

static void assert_status_json(const ksettle_object *object, const char *expected)
{
    json_t *json = ksettle__object_status_json(object);
    ck_assert_str_eq(scratch_keep(json_dumps(json, JSON_COMPACT)), requoted(expected));
    json_decref(json);
}

START_TEST(metadata_is_kept)
{
    const ksettle_object *object = parse(widget);
    ck_assert_str_eq(ksettle_object_namespace(object), "shop");
    ck_assert_str_eq(ksettle_object_uid(object), "");
    ck_assert_int_eq(ksettle_object_creation_time(object), 1000000000);
    ck_assert_str_eq(ksettle__object_label_at(object, 0), "a");
    ck_assert_str_eq(ksettle_object_label(object, "z"), "w");
    ck_assert_ptr_null(ksettle__object_label_at(object, 2));
    ck_assert_str_eq(ksettle_object_annotation(object, "a.b"), "x\xEF\xBF\xBD");
    ck_assert_ptr_null(ksettle__object_annotation_at(object, 1));
    ck_assert_str_eq(ksettle__object_finalizer_at(object, 0), "f");
    const ksettle_owner *owner = ksettle_object_owner_at(object, 0);
    ck_assert(owner->controller && !owner->block_owner_deletion && !*owner->uid);
    ck_assert_ptr_eq(ksettle_object_controlling_owner(object), owner);
    ck_assert_ptr_null(ksettle_object_deployment_status(object));
    ck_assert_int_eq(ksettle_object_counts(object)->desired, 2);
    ksettle_object_unref(object);
}
END_TEST

START_TEST(common_keys_take_little_room_and_all_keys_read_back)
{
    const ksettle_object *object = parse(
        "{'apiVersion':'v1','kind':'X','spec':{'terminationGracePeriodSeconds':1,'':2,'nam':3,"
        "'names':4,'n\\u0061me':5,'\\u0001':6,'terminationGracePeriodSecondz':7},"
        "'status':{'lastTransitionTime':true}}");
    json_t *spec = ksettle_object_json_at(object, "spec");
    ck_assert_str_eq(scratch_keep(json_dumps(spec, JSON_COMPACT)),
                     requoted("{'terminationGracePeriodSeconds':1,'':2,'nam':3,'names':4,'name':5,"
                              "'\\u0001':6,'terminationGracePeriodSecondz':7}"));
    const ksettle__packed_walk status =
        ksettle__packed_children(ksettle__object_value(object, "status"));
    ck_assert_int_eq(status.end - status.next, 2);
    json_decref(spec);
    ksettle_object_unref(object);
}
END_TEST

START_TEST(paths_reach_into_a_whole_object)
{
    const ksettle_object *object = parse(widget);
    ck_assert_int_eq(ksettle_object_int(object, "spec.big", 0), INT64_MAX);
    ck_assert_int_eq(ksettle_object_int(object, "spec.items.1", 0), 7);
    ck_assert_int_eq(ksettle_object_int(object, "spec.managedFields", 0), 1);
    ck_assert(ksettle_object_bool(object, "spec.on", false));
    ck_assert_str_eq(ksettle_object_string(object, "spec.items.0.image", ""), "é");
    ck_assert_str_eq(
        ksettle_object_string(
            object, "metadata.annotations.kubectl\\.kubernetes\\.io/last-applied-configuration",
            ""),
        "secret");
    static const char *const absent[] = {
        "",
        "spec",
        "spec.",
        "spec.ratio",
        "spec.items.2",
        "spec.on.x",
        "spec.items.-1",
        "spec.items.image",
        "spec.replica",
        "spec.replicas\\",
        "spec.huge",
        "metadata.labels.gone",
        "metadata.annotations.a\\.b",
    };
    for (size_t i = 0; i < KSETTLE__COUNT(absent); i++) {
        ck_assert_int_eq(ksettle_object_int(object, absent[i], -5), -5);
        ck_assert_ptr_null(ksettle_object_string(object, absent[i], NULL));
    }
    json_t *json = ksettle_object_json(object);
    const char *text = scratch_keep(json_dumps(json, JSON_COMPACT));
    assert_contains(text, "\"a.b\":\"x\\u0000\"");
    assert_contains(text, "\"ratio\":0.5");
    ck_assert_uint_eq(count_occurrences(text, "managedFields"), 1);
    json_decref(json);
    ksettle_object_unref(object);
}
END_TEST

START_TEST(a_definition_has_its_names)
{
    const ksettle_object *object = parse(definition);
    const ksettle_crd_status *status = ksettle_object_crd_status(object);
    ck_assert(KSETTLE_HAS(status, kind) && !KSETTLE_HAS(status, singular));
    ck_assert(KSETTLE_HAS(status, stored_versions) && !KSETTLE_HAS(status, categories));
    ck_assert_str_eq(status->singular, "");
    ck_assert_str_eq(status->short_names[1], "x");
    ck_assert(!status->short_names[2] && !status->categories[0]);
    assert_status_json(object, "{'acceptedNames':{'plural':'ws','shortNames':['w','x'],'kind':''},"
                               "'storedVersions':['v1']}");
    ksettle_object_unref(object);
}
END_TEST

START_TEST(both_autoscaler_versions_read_alike)
{
    const ksettle_object *versions[] = {
        parse(old_autoscaler),
        parse("{'apiVersion':'autoscaling/v2','kind':'HorizontalPodAutoscaler','status':{"
              "'lastScaleTime':'2001-09-09T01:46:40Z','conditions':[{'type':'AbleToScale'}],"
              "'currentMetrics':[{'resource':{'name':'cpu','current':{'averageUtilization':0}}},"
              "{'resource':{'name':'memory','current':{'averageUtilization':9}}},{}]}}"),
    };
    for (size_t i = 0; i < KSETTLE__COUNT(versions); i++) {
        const ksettle_autoscaler_status *status = ksettle_object_autoscaler_status(versions[i]);
        ck_assert(KSETTLE_HAS(status, current_cpu_utilization_percentage));
        assert_status_json(versions[i], "{'lastScaleTime':'2001-09-09T01:46:40Z',"
                                        "'currentCPUUtilizationPercentage':0,"
                                        "'conditions':[{'type':'AbleToScale'}]}");
        ksettle_object_unref(versions[i]);
    }
}
END_TEST

START_TEST(a_problem_names_its_field_and_leaves_only_the_identity)
{
    static const char *const cases[][2] = {
        {"'status':{'conditions':[{'lastUpdateTime':'noon'}]}",
         "status.conditions.lastUpdateTime is not an RFC 3339 time"},
        {"'status':[]", "status is not an object"},
        {"'spec':{'paused':'true'}", "spec.paused is not true or false"},
        {"'spec':{'template':{'skipped':'\xC0\xAF'}}", "a string is not valid UTF-8"},
        {"'spec':{'template':'\xED\xA0\x80'}", "a string is not valid UTF-8"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        const ksettle_object *object = parse(textf("{'apiVersion':'apps/v1','kind':'Deployment',%s,"
                                                   "'metadata':{'name':'a','labels':{'b':'c'}}}",
                                                   cases[i][0]));
        ck_assert_pstr_eq(ksettle__object_problem(object), cases[i][1]);
        ck_assert_str_eq(ksettle_object_name(object), "a");
        ck_assert(!ksettle_object_label(object, "b") && !ksettle_object_json(object) &&
                  !ksettle_object_deployment_status(object) && !ksettle_object_has_counts(object));
        assert_status_json(object, "{}");
        ksettle_object_unref(object);
    }
}
END_TEST

START_TEST(what_is_not_an_object_is_refused)
{
    static const char *const cases[] = {
        "",           "[]",       "{'kind':'A'}", "'a':1}{",   "'a':01}",    "'a':1,}", "'a' 1}",
        "'a':[1 2]}", "'a':nul}", "'a':1.}",      "'a':'\n'}", "'a':'\\x'}", "'a':[}]", "'a':",
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        const char *start = *cases[i] == '\'' ? "{'apiVersion':'v1','kind':'A'," : "";
        const char *text = requoted(textf("%s%s", start, cases[i]));
        const ksettle_object *object;
        ksettle_error *error;
        ck_assert_msg(ksettle_object_parse(text, strlen(text), &object, &error) == KSETTLE_EINVAL,
                      "%s", text);
        ck_assert_int_eq(ksettle_error_code(error), KSETTLE_EINVAL);
        ksettle_error_free(error);
    }
}
END_TEST

START_TEST(each_failed_allocation_is_reported)
{
    const char *text = requoted((const char *[]){widget, definition, old_autoscaler}[_i]);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const ksettle_object *object;
        const int rc = ksettle_object_parse(text, strlen(text), &object, NULL);
        json_t *status = rc ? NULL : ksettle__object_status_json(object);
        const bool noticed = rc == KSETTLE_ENOMEM || (!rc && !status);
        const bool failed = allocations_failed();
        json_t *whole = status ? ksettle_object_json(object) : NULL;
        ck_assert(noticed == failed && (whole || allocations_failed()));
        ck_assert(rc || !ksettle__object_problem(object));
        json_decref(status);
        json_decref(whole);
        ksettle_object_unref(object);
    }
}
END_TEST

START_TEST(loading_is_strict_and_survives_failed_allocations)
{
    static const char *const refused[] = {"", "ok", "{} x", "[1,]", "[\"\xFF\"]", "{\"a\":1"};
    for (size_t i = 0; i < KSETTLE__COUNT(refused); i++)
        ck_assert_ptr_null(ksettle__json_load(refused[i], strlen(refused[i])));
    const char *text = " [\"a token that outgrows a small buffer\", 1.2345678901234567890] \n";
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        json_t *json = ksettle__json_load(text, strlen(text));
        ck_assert(!json == allocations_failed());
        json_decref(json);
    }
}
END_TEST

START_TEST(a_reply_may_be_larger_than_any_object)
{
    const size_t size = KSETTLE__MAX_DOCUMENT_SIZE + 8;
    char *text = memset(scratch_keep(malloc(size)), 'a', size);
    text[0] = '[';
    text[1] = text[size - 2] = '"';
    text[size - 1] = ']';
    json_t *json = ksettle__json_load(text, size);
    ck_assert_uint_eq(json_string_length(json_array_get(json, 0)), size - 4);
    json_decref(json);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, loading_is_strict_and_survives_failed_allocations);
    tcase_add_test(tests, a_reply_may_be_larger_than_any_object);
    tcase_add_test(tests, metadata_is_kept);
    tcase_add_test(tests, common_keys_take_little_room_and_all_keys_read_back);
    tcase_add_test(tests, paths_reach_into_a_whole_object);
    tcase_add_test(tests, a_definition_has_its_names);
    tcase_add_test(tests, both_autoscaler_versions_read_alike);
    tcase_add_test(tests, a_problem_names_its_field_and_leaves_only_the_identity);
    tcase_add_test(tests, what_is_not_an_object_is_refused);
    tcase_add_loop_test(tests, each_failed_allocation_is_reported, 0, 3);
}
