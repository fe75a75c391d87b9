/* Reading values of objects, and making objects from templates. */
#include "base/macros.h"
#include "base/misread.h"
#include "object/kinds/reader.h"
#include "object/object.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>
#include <stdlib.h>

static const ksettle_object *object_with(const char *kind, const char *members)
{
    const char *json = textf(
        "{\"apiVersion\":\"v1\",\"kind\":\"%s\",\"metadata\":{\"name\":\"a\"},%s}", kind, members);
    const ksettle_object *object;
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &object, NULL), 0);
    return object;
}

/* Takes over the error. */
static const char *complaint(ksettle_error *error)
{
    ck_assert_ptr_nonnull(error);
    const char *message = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return message;
}

/* Takes over the value. */
static const char *text_of(json_t *value)
{
    const char *text = scratch_keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    json_decref(value);
    return text;
}

START_TEST(every_getter_takes_null)
{
    const char *(*const texts[])(const ksettle_object *) = {
        ksettle_object_api_version, ksettle_object_kind, ksettle_object_namespace,
        ksettle_object_name,        ksettle_object_uid,  ksettle_object_resource_version};
    int64_t (*const numbers[])(const ksettle_object *) = {
        ksettle_object_generation, ksettle_object_observed_generation, ksettle_object_creation_time,
        ksettle_object_deletion_time};
    for (size_t i = 0; i < KSETTLE__COUNT(texts); i++)
        ck_assert_str_eq(texts[i](NULL), "");
    for (size_t i = 0; i < KSETTLE__COUNT(numbers); i++)
        ck_assert_int_eq(numbers[i](NULL), 0);
    ck_assert(!ksettle__object_problem(NULL) && !ksettle_object_json(NULL));
    ck_assert(!ksettle_object_label(NULL, "a") && !ksettle_object_annotation(NULL, "a"));
    ck_assert(!ksettle__object_label_at(NULL, 0) && !ksettle__object_annotation_at(NULL, 0));
    ck_assert(!ksettle__object_finalizer_at(NULL, 0) && !ksettle_object_has_finalizer(NULL, "a"));
    ck_assert(!ksettle_object_owner_at(NULL, 0) && !ksettle_object_controlling_owner(NULL));
    ck_assert(!ksettle_object_condition_at(NULL, 0) && !ksettle_object_condition(NULL, "Ready"));
    ck_assert(!ksettle_object_has_counts(NULL) && ksettle_object_counts(NULL)->desired == 0);
    ck_assert(!ksettle_object_json_at(NULL, "spec") && !ksettle_object_has(NULL, "spec"));
    ck_assert_int_eq(ksettle_object_int(NULL, "spec.replicas", 7), 7);
    ck_assert_int_eq(ksettle__object_detail(NULL), KSETTLE_DETAIL_DEFAULT);
    ck_assert_ptr_null(ksettle__misread_take());
}
END_TEST

START_TEST(lists_and_maps_are_found_by_path)
{
    const ksettle_object *object =
        object_with("Thing", "\"spec\":{\"hosts\":[\"a\",{\"b\":1}],\"none\":null}");
    ck_assert_str_eq(text_of(ksettle_object_json_at(object, "spec.hosts")), "[\"a\",{\"b\":1}]");
    ck_assert_str_eq(text_of(ksettle_object_json_at(object, "spec.hosts.1")), "{\"b\":1}");
    ck_assert_ptr_null(ksettle_object_json_at(object, "spec.hosts.2"));
    ck_assert(ksettle_object_has(object, "spec.hosts") && !ksettle_object_has(object, "spec.none"));
    ck_assert_int_eq(ksettle__object_detail(object), KSETTLE_DETAIL_WHOLE);
    ksettle_object_unref(object);
}
END_TEST

static const struct {
    const char *json;
    uint32_t scale; /* 0 for a duration */
    int64_t value;
    const char *complaint;
} amounts[] = {
    {"\"512Mi\"", 1, 536870912},
    {"\"1.5Gi\"", 1, 1610612736},
    {"\"100m\"", 1000, 100},
    {"\"100m\"", 1, 1},
    {"\"-1500m\"", 1, -2},
    {"\"0.07\"", 1000, 70},
    {"0.07", 1000, 70},
    {"2", 1000, 2000},
    {"\"+.5k\"", 1, 500},
    {"\"1n\"", 1000, 1},
    {"\"12e3\"", 1, 12000},
    {"\"12E-1\"", 1, 2},
    {"\"1E\"", 1, 1000000000000000000},
    {"\"0e999\"", 1, 0},
    {"\"9223372036854775807\"", 1, INT64_MAX},
    {"null", 1, -7},
    {"\"9223372036854775807.1\"", 1, -7, "too large"},
    {"\"8Ei\"", 1, -7, "spec.x: 8Ei is too large"},
    {"\"9999999999999999999999999999999999999999999999999999999999999Ei\"", UINT32_MAX, -7,
     "large"},
    {"\"512MB\"", 1, -7, "spec.x: \"512MB\" is not a quantity"},
    {"\"1 Gi\"", 1, -7, "not a quantity"},
    {"\"1e\"", 1, -7, "not a quantity"},
    {"\"1e-\"", 1, -7, "not a quantity"},
    {"\"Mi\"", 1, -7, "not a quantity"},
    {"\"\"", 1, -7, "spec.x must be a number"},
    {"[1]", 1, -7, "spec.x must be a number"},
    {"\"1h30m\"", 0, 5400000},
    {"\"2160h\"", 0, 7776000000},
    {"\"-0.3s\"", 0, -300},
    {"90", 0, 90000},
    {"null", 0, -7},
    {"\"1d\"", 0, -7, "spec.x: \"1d\" is not a duration"},
    {"\"9999999h\"", 0, -7, "too long"},
};

START_TEST(quantities_and_durations_are_exact_or_refused)
{
    const ksettle_object *object =
        object_with("Thing", textf("\"spec\":{\"x\":%s}", amounts[_i].json));
    int64_t value = -7;
    ksettle_error *error = NULL;
    const int rc = amounts[_i].scale ? ksettle_object_quantity(object, "spec.x", amounts[_i].scale,
                                                               &value, &error)
                                     : ksettle_object_duration(object, "spec.x", &value, &error);
    ck_assert_int_eq(value, amounts[_i].value);
    ck_assert_int_eq(rc, amounts[_i].complaint ? KSETTLE_EINVAL : 0);
    if (rc != 0)
        assert_contains(complaint(error), amounts[_i].complaint);
    ksettle_object_unref(object);
}
END_TEST

START_TEST(data_is_decoded)
{
    const ksettle_object *secret =
        object_with("Secret", textf("\"data\":{\"tls.key\":%s,\"empty\":\"\",\"bad\":\"hunter2\"}",
                                    text_of(ksettle_base64("a\0b", 3))));
    const ksettle_object *map =
        object_with("ConfigMap", "\"data\":{\"a\":\"YQ==\"},\"binaryData\":{\"b\":\"YQ==\"}");
    char *data;
    size_t size;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle_object_data(secret, "tls.key", &data, &size, NULL), 0);
    ck_assert_uint_eq(size, 3);
    ck_assert_mem_eq(scratch_keep(data), "a\0b", 4);
    ck_assert_int_eq(ksettle_object_data(secret, "empty", &data, NULL, NULL), 0);
    ck_assert_str_eq(scratch_keep(data), "");
    ck_assert_int_eq(ksettle_object_data(map, "a", &data, NULL, NULL), 0);
    ck_assert_str_eq(scratch_keep(data), "YQ==");
    ck_assert_int_eq(ksettle_object_data(map, "b", &data, NULL, NULL), 0);
    ck_assert_str_eq(scratch_keep(data), "a");
    ck_assert_int_eq(ksettle_object_data(secret, "bad", &data, NULL, &error), KSETTLE_EINVAL);
    ck_assert_str_eq(complaint(error), "the entry bad of Secret a is not base64");
    ck_assert_int_eq(ksettle_object_data(secret, "other", &data, NULL, NULL), KSETTLE_ENOTFOUND);
    ck_assert_int_eq(ksettle_object_data(secret, "", &data, NULL, NULL), KSETTLE_ENOTFOUND);
    ck_assert_int_eq(ksettle_object_data(secret, "a']", &data, NULL, NULL), KSETTLE_ENOTFOUND);
    ck_assert_int_eq(ksettle_object_data(NULL, "a", &data, NULL, NULL), KSETTLE_ENOTFOUND);
    ksettle_object_unref(secret);
    ksettle_object_unref(map);
}
END_TEST

static const struct {
    const char *yaml;
    const char *result; /* JSON, or the start of the error */
} templates[] = {
    {"a: $(evil)", "{\"a\":\"x\\nkind: Secret $(n)\"}"},
    {"{a: $(word), b: $(n), c: $(list)}", "{\"a\":\"true\",\"b\":3,\"c\":[1]}"},
    {"a: $(.metadata.name)-$(n):$(on)", "{\"a\":\"a-3:true\"}"},
    {"x/$(word): [$(.spec.env), 1.5, ~]", "{\"x/true\":[{\"k\":\"v\"},1.5,null]}"},
    {"a: $(no?)\nb:\n- $(.spec.no?)\n- --x=$(no?)\n- $(n?)\n$(no?): 1", "{\"b\":[3]}"},
    {"a: $$(HOME) $5 $$", "{\"a\":\"$(HOME) $5 $$\"}"},
    {"\xEF\xBB\xBF---\r\na: $(n)\r\n", "{\"a\":3}"},
    {"{a: $(n|text), b: $(on|text), c: $(no|text?), d: $(half|text)}",
     "{\"a\":\"3\",\"b\":\"true\",\"d\":\"0.5\"}"},
    {"{$(.spec.env...), a: 1, $(no...?)}", "{\"a\":1,\"k\":\"v\"}"},
    {"$(.spec.env...):\nk: ours", "{\"k\":\"ours\"}"},
    {"a: [0, $(list...), $(no...?), 2]", "{\"a\":[0,1,2]}"},
    {"a: $(.spec['env'].k)", "{\"a\":\"v\"}"},
    {"a: $(.spec.env[0]?)", "template:1: cannot read .spec.env[0] of Thing"},
    {"a: $(list|text)", "template:1: $(list) is in a text"},
    {"a: $(list...)", "template:1: $(list...) must be a whole item"},
    {"a: [$(.spec.env...)]", "template:1: $(.spec.env...) is an item of a list"},
    {"$(list...):", "template:1: $(list...) is a key of a map"},
    {"$(.spec.env...): 1", "template:1: the key $(.spec.env...) takes no value"},
    {"a: 1\nb:\n  c: $(wrod)", "template:3: there is no value for $(wrod)"},
    {"a:\n- 1\n- $(.spec.no)", "template:3: there is no value for $(.spec.no)"},
    {"a: x$(list)", "template:1: $(list) is in a text"},
    {"a: $(n", "template:1: a placeholder has no end"},
    {"'true': 1\n$(word): 2", "template:2: the key $(word) would repeat another"},
    {"a: 1\n---\nb: 1", "a template must hold exactly one object"},
    {"a: [", "template:"},
};

START_TEST(a_template_is_filled_or_refused)
{
    const ksettle_object *source = object_with("Thing", "\"spec\":{\"env\":{\"k\":\"v\"}}");
    json_t *values = json_pack("{s:s, s:s, s:i, s:[i], s:b, s:f}", "evil", "x\nkind: Secret $(n)",
                               "word", "true", "n", 3, "list", 1, "on", true, "half", 0.5);
    const char *expected = templates[_i].result;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        json_t *object;
        ksettle_error *error = NULL;
        ksettle__templates parsed = {0};
        const int rc =
            ksettle__template_fill(&parsed, templates[_i].yaml, values, source, &object, &error);
        ksettle__templates_free(&parsed);
        allocations_suspend(true);
        const char *result = rc == 0 ? text_of(object) : complaint(error);
        if (strcmp(result, "out of memory") != 0 || !allocations_failed())
            ck_assert_msg(strncmp(result, expected, strlen(expected)) == 0, "%s", result);
        allocations_suspend(false);
    }
    json_decref(values);
    ksettle_object_unref(source);
}
END_TEST

static const struct {
    const char *path;
    const char *value; /* or NULL for the fallback */
    const char *mistake;
} paths[] = {
    {"spec.ports[1].name", "b"},
    {".spec.ports.1.name", "b"},
    {"$.spec['ports'][0][\"name\"]", "a"},
    {"spec.labels['x.io/app']", "web"},
    {"spec.labels.x\\.io/app", "web"},
    {"spec.ports[2].name"},
    {"spec.none.deeper[0]"},
    {"spec.labels.x.io/app", NULL, "write a key that has dots as"},
    {"spec.count", NULL, "it is not a string"},
    {"spec.count.deeper", NULL, "not the map or the list"},
    {"spec.ports.name", NULL, "not the map or the list"},
    {"spec.labels[0]", NULL, "not the map or the list"},
    {"absent..x", NULL, "a path is keys and indexes"},
    {"{.spec.count}", NULL, "a path is keys and indexes"},
    {"spec.ports[*].name", NULL, "a path is keys and indexes"},
    {"spec.ports[0", NULL, "a path is keys and indexes"},
    {"spec.ports[0]name", NULL, "a path is keys and indexes"},
    {"spec['ports", NULL, "a path is keys and indexes"},
    {"", NULL, "a path is keys and indexes"},
};

START_TEST(a_path_is_followed_or_noted_as_a_mistake)
{
    const ksettle_object *object = object_with(
        "Thing",
        "\"spec\":{\"ports\":[{\"name\":\"a\"},{\"name\":\"b\"}],\"count\":1,\"none\":null,"
        "\"labels\":{\"x.io/app\":\"web\"}}");
    ck_assert_pstr_eq(ksettle_object_string(object, paths[_i].path, NULL), paths[_i].value);
    const char *noted = ksettle__misread_take();
    if (paths[_i].mistake)
        assert_contains(noted, paths[_i].mistake);
    else
        ck_assert_pstr_eq(noted, NULL);
    ksettle_object_unref(object);
}
END_TEST

START_TEST(a_value_of_another_type_is_a_mistake)
{
    const ksettle_object *object =
        object_with("Thing", "\"a\":\"3\",\"b\":1.5,\"c\":0,\"d\":false");
    ck_assert(ksettle_object_int(object, "c", 7) == 0 && !ksettle_object_bool(object, "d", true));
    ck_assert_ptr_null(ksettle__misread_take());
    for (const char *const *path = KSETTLE_LIST("a", "b"); *path; path++) {
        ck_assert_int_eq(ksettle_object_int(object, *path, 7), 7);
        assert_contains(ksettle__misread_take(), "it is not an integer");
    }
    ck_assert(ksettle_object_bool(object, "c", true));
    ck_assert_str_eq(ksettle__misread_take(), "cannot read c of Thing: it is not a boolean");
    ksettle_object_unref(object);
}
END_TEST

static const ksettle_object *pod_keeping(const char *const *kept)
{
    static const char json[] =
        "{\"metadata\":{\"name\":\"a\"},\"spec\":{\"nodeName\":\"n1\",\"initContainers\":[{"
        "\"name\":"
        "\"i\"}],\"containers\":[{\"name\":\"z\",\"image\":\"one\"},{\"name\":\"b\",\"image\":"
        "\"two\"}]},\"status\":{\"phase\":\"Running\",\"hostIP\":\"10.0.0.1\",\"podIPs\":[{\"ip\":"
        "\"10.1.0.2\"},{\"ip\":\"fd00::2\"}],\"containerStatuses\":[{\"name\":\"b\","
        "\"containerID\":"
        "\"c://b\"},{\"name\":\"z\",\"containerID\":\"c://z\"}]}}";
    const ksettle_object *pod;
    ksettle__decoder *decoder = ksettle__decoder_new("v1", "Pod", KSETTLE_DETAIL_WHOLE);
    ck_assert(ksettle__decoder_keep(decoder, kept, NULL));
    ck_assert_int_eq(ksettle__decode_with(decoder, json, strlen(json), &pod, NULL), 0);
    ksettle__decoder_release(decoder);
    return pod;
}

START_TEST(only_the_named_paths_are_kept)
{
    const ksettle_object *pod =
        pod_keeping(KSETTLE_LIST("spec.containers[1].image", "status.podIPs", "spec.absent"));
    ck_assert_str_eq(ksettle_object_string(pod, "spec.containers.1.image", ""), "two");
    ck_assert_str_eq(ksettle_object_string(pod, ".status['podIPs'][1].ip", ""), "fd00::2");
    ck_assert(!ksettle_object_has(pod, "spec.absent.deeper"));
    ck_assert_int_eq(ksettle_object_pod_phase(pod), KSETTLE_POD_RUNNING);
    ck_assert_ptr_null(ksettle__misread_take());
    ck_assert(!ksettle_object_json(pod) && ksettle__misread_take());
    for (const char *const *path =
             KSETTLE_LIST("spec.containers[0].image", "spec.nodeName", "status.hostIP", "spec");
         *path; path++) {
        ck_assert(!ksettle_object_has(pod, *path));
        assert_contains(ksettle__misread_take(), "the cache did not keep it");
    }
    ck_assert_ptr_null(ksettle__object_text(pod, "spec.containers[0].image"));
    ck_assert_ptr_null(ksettle__object_text(pod, "spec.nodeName"));
    ksettle_pod view;
    ck_assert(!ksettle_object_pod(pod, &view));
    assert_contains(ksettle__misread_take(), "cannot read spec.nodeName of Pod");
    ksettle_object_unref(pod);
}
END_TEST

START_TEST(a_pod_tells_where_it_runs)
{
    const ksettle_object *pod = pod_keeping(_i ? KSETTLE_LIST(KSETTLE_POD_PATHS) : NULL);
    ksettle_pod view;
    ck_assert(ksettle_object_pod(pod, &view));
    const char *seen = textf("%s %s %s %s", view.node, view.host_ip, view.ips[0], view.ips[1]);
    ksettle_container container;
    for (size_t i = 0; ksettle_object_container_at(pod, i, &container); i++)
        seen = textf("%s, %s=%s %d", seen, container.name, container.id, container.init);
    ck_assert_str_eq(seen, "n1 10.0.0.1 10.1.0.2 fd00::2, i= 1, z=c://z 0, b=c://b 0");
    ck_assert(!ksettle_object_pod(NULL, &view) && !*view.node && !*view.ips[0]);
    ck_assert_ptr_null(ksettle__misread_take());
    ksettle_object_unref(pod);
}
END_TEST

START_TEST(a_template_is_known_by_its_text_and_is_not_changed_by_its_results)
{
    ksettle__templates parsed = {0};
    char yaml[32];
    for (int i = 0; i < 200; i++) {
        json_t *object;
        const int number = i % 2 ? i % 80 : 0; /* one that stays parsed, and more than can */
        snprintf(yaml, sizeof yaml, "a: [t%d]", number);
        ck_assert_int_eq(ksettle__template_fill(&parsed, yaml, NULL, NULL, &object, NULL), 0);
        json_t *item = json_array_get(json_object_get(object, "a"), 0);
        ck_assert_str_eq(json_string_value(item), textf("t%d", number));
        json_string_set(item, "changed");
        json_decref(object);
    }
    ksettle__templates_free(&parsed);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_template_is_known_by_its_text_and_is_not_changed_by_its_results);
    tcase_add_test(tests, every_getter_takes_null);
    tcase_add_test(tests, lists_and_maps_are_found_by_path);
    tcase_add_loop_test(tests, quantities_and_durations_are_exact_or_refused, 0,
                        KSETTLE__COUNT(amounts));
    tcase_add_test(tests, data_is_decoded);
    tcase_add_loop_test(tests, a_template_is_filled_or_refused, 0, KSETTLE__COUNT(templates));
    tcase_add_loop_test(tests, a_path_is_followed_or_noted_as_a_mistake, 0, KSETTLE__COUNT(paths));
    tcase_add_test(tests, a_value_of_another_type_is_a_mistake);
    tcase_add_test(tests, only_the_named_paths_are_kept);
    tcase_add_loop_test(tests, a_pod_tells_where_it_runs, 0, 2);
}
