#include "operator/run/compare.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdlib.h>

/* Reads JSON that is written with single quotes. */
static json_t *parse(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(copy, 0, NULL);
    ck_assert_msg(value, "bad JSON: %s", text);
    free(copy);
    return value;
}

static const ksettle_object *object_of(const char *text)
{
    json_t *value = parse(text);
    json_object_set_new(value, "apiVersion", json_string("example.com/v1"));
    json_object_set_new(value, "kind", json_string("Site"));
    char *json = json_dumps(value, 0);
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &object, NULL), 0);
    free(json);
    json_decref(value);
    return object;
}

static const struct {
    const char *live;
    const char *wanted;
    bool contained;
} containments[] = {
    {"{'spec':{'a':1,'default':2}}", "{'spec':{'a':1,'unset':null}}", true},
    {"{'spec':{'a':1}}", "{'spec':{'a':1.0}}", true},
    {"{'spec':{'a':1}}", "{'spec':{'a':2}}", false},
    {"{'spec':{}}", "{'spec':{'a':false}}", false},
    {"{'spec':{}}", "{'spec':{'emptyDir':{}}}", false},
    {"{'spec':[{'a':1,'default':2}]}", "{'spec':[{'a':1}]}", true},
    {"{'spec':['a','b']}", "{'spec':['a']}", false},
    {"{'spec':['a','b']}", "{'spec':['b','a']}", false},
    {"{'metadata':{'finalizers':['x','a']}}", "{'metadata':{'finalizers':['a'],'labels':{}}}",
     true},
    {"{'metadata':{'finalizers':['x']}}", "{'metadata':{'finalizers':['a']}}", false},
    {"{'metadata':{}}", "{'metadata':{'labels':{'a':''}}}", false},
};

START_TEST(containment_allows_defaults_but_no_drift)
{
    for (size_t i = 0; i < sizeof containments / sizeof *containments; i++) {
        const ksettle_object *live = object_of(containments[i].live);
        json_t *wanted = parse(containments[i].wanted);
        const bool contained =
            ksettle__contains_metadata(live, wanted) && ksettle__contains_content(live, wanted);
        ck_assert_msg(contained == containments[i].contained, "row %zu", i);
        ksettle_object_unref(live);
        json_decref(wanted);
    }
}
END_TEST

static uint64_t digest_of(uint64_t (*digest)(json_t *), const char *text)
{
    json_t *value = parse(text);
    const uint64_t result = digest(value);
    json_decref(value);
    return result;
}

START_TEST(digests_see_what_they_should)
{
    const uint64_t fields = digest_of(ksettle__digest_fields, "{'a':[{'b':'secret'}],'c':1}");
    ck_assert_uint_eq(fields, 17781266798373821179U); /* objects in clusters carry it */
    ck_assert(fields == digest_of(ksettle__digest_fields, "{'c':2,'a':[{'b':'other'}]}"));
    ck_assert(fields != digest_of(ksettle__digest_fields, "{'a':[{'b':'secret'}],'c':null}"));
    ck_assert(fields != digest_of(ksettle__digest_fields, "{'a':[{}],'c':1}"));
    const uint64_t whole = digest_of(ksettle__digest, "{'a':1,'b':[2,3]}");
    ck_assert(whole == digest_of(ksettle__digest, "{'b':[2,3],'a':1}"));
    ck_assert(whole != digest_of(ksettle__digest, "{'b':1,'a':[2,3]}"));
    ck_assert(whole != digest_of(ksettle__digest, "{'a':1,'b':[3,2]}"));
}
END_TEST

START_TEST(a_merge_patch_is_least_and_whole)
{
    json_t *from = parse("{'same':[1],'gone':1,'deep':{'x':1,'y':2},'list':[1,2],'still':{}}");
    json_t *to = parse("{'same':[1],'new':0,'deep':{'x':1},'list':[1],'still':{'unset':null}}");
    json_t *expected = parse("{'gone':null,'new':0,'deep':{'y':null},'list':[1]}");
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        json_t *patch = ksettle__merge_patch(from, to);
        ck_assert(patch ? json_equal(patch, expected) : allocations_failed());
        json_decref(patch);
    }
    json_decref(from);
    json_decref(to);
    json_decref(expected);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, containment_allows_defaults_but_no_drift);
    tcase_add_test(tests, digests_see_what_they_should);
    tcase_add_test(tests, a_merge_patch_is_least_and_whole);
}
