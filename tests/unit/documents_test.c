#include "base/buffer.h"
#include "base/macros.h"
#include "object/object.h"
#include "object/yaml/yaml.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <iconv.h>
#include <ksettle/object.h>
#include <stdlib.h>

#define BOM "\xEF\xBB\xBF"
#define YAML(name) "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " name "\n"
#define JSON(name) "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":{\"name\":\"" name "\"}}"

typedef struct example {
    const char *input;
    const char *expected;
} example;

static const char *message_of(ksettle_error *error)
{
    const char *message = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return message;
}

/* The documents as JSON, or the error. */
static const char *read_documents(const char *text)
{
    ksettle__yaml *yaml;
    ksettle_error *error = NULL;
    if (ksettle__yaml_parse(text, strlen(text), "f", &yaml, &error))
        return message_of(error);
    char *dump = json_dumps(ksettle__yaml_documents(yaml), JSON_COMPACT);
    ksettle__yaml_free(yaml);
    return scratch_keep(dump);
}

/* "VERSION/KIND/NAME " for each object, or the error. */
static const char *read_manifest(const void *data, size_t size)
{
    json_t *objects;
    ksettle_error *error = NULL;
    if (ksettle__manifest_parse(data, size, "f", &objects, &error))
        return message_of(error);
    const char *names = "";
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const char *version, *kind, *name;
        ck_assert(!json_unpack(json_array_get(objects, i), "{ss ss s{ss}}", "apiVersion", &version,
                               "kind", &kind, "metadata", "name", &name));
        names = textf("%s%s/%s/%s ", names, version, kind, name);
    }
    json_decref(objects);
    return names;
}

static const example values[] = {
    {"[y, Yes, ON, true, n, NO, off, False, tRue]",
     "[true,true,true,true,false,false,false,false,\"tRue\"]"},
    {"[~, null, '', 'null', \"1\"]", "[null,null,\"\",\"null\",\"1\"]"},
    {"[0644, 0o17, 0x1F, -0b11, 1_000, +7, 08, 1.0, 1e3, .5, -2.5e-1]",
     "[420,15,31,-3,1000,7,8,1,1000,0.5,-0.25]"},
    {"[1.2.3, 12:30, 2001-02-03, 100m, 0x, 1e, -, ., _1, .inf, 1e999]",
     "[\"1.2.3\",\"12:30\",\"2001-02-03\",\"100m\",\"0x\",\"1e\",\"-\",\".\",\"_1\",\".inf\","
     "\"1e999\"]"},
    {"[9223372036854775807, -9223372036854775808, 18446744073709551616]",
     "[9223372036854775807,-9223372036854775808,1.8446744073709552e19]"},
    {"[!!str 1, !!int '2', !!binary aGk=, !own 3]", "[\"1\",2,\"hi\",\"3\"]"},
    {"{on: 1, 0x10: 2, 'on': 3, a: 4, a: 5}", "{\"true\":1,\"16\":2,\"on\":3,\"a\":5}"},
    {"a: |\r\n  x\r\n  ---\r\nb: >\r\n  x\r  y\r", "{\"a\":\"x\\n---\\n\",\"b\":\"x y\\n\"}"},
    {"- &a {x: 1, z: 1}\n- {x: 0, <<: [*a, {x: 2}], z: 3}\n- {'<<': 4}",
     "[{\"x\":1,\"z\":1},{\"x\":1,\"z\":3},{\"<<\":4}]"},
    {"\t{\n\t\"a\"\n\t:\t\"\\ud83d\\ude00 \\ud83d \\/ \\\\ud83d\"\n}",
     "{\"a\":\"\xF0\x9F\x98\x80 \xEF\xBF\xBD / \\\\ud83d\"}"},
    {"[\"\x7F\xC2\x85\xE2\x80\xA8\"]", "[\"\x7F\xC2\x85\xE2\x80\xA8\"]"},
    {"{\"a\": [1.0, \"x\\u0000y\", true], \"<<\": {}}", "{\"a\":[1,\"x\\u0000y\",true],\"<<\":{}}"},
    {"{\"a\": [1, \"x\ty\",],}", "{\"a\":[1,\"x\\ty\"]}"},
    {"{\"a\": [\"\\ud83d\\ude00\",\n],} [2,]", "{\"a\":[\"\xF0\x9F\x98\x80\"]},[2]"},
    {"\t{\"a\": 0644}", "{\"a\":420}"},
    {"%YAML 1.1\n--- # one\n  a: 1\n  b: 2\n...\n", "{\"a\":1,\"b\":2}"},
};

START_TEST(values_read_as_in_kubectl)
{
    for (size_t row = 0; row < KSETTLE__COUNT(values); row++) {
        ck_assert_str_eq(read_documents(values[row].input), textf("[%s]", values[row].expected));
    }
}
END_TEST

START_TEST(json_keys_may_be_long)
{
    const char *document = textf("{\"%02000d\":1}", 0);
    ck_assert_str_eq(read_documents(document), textf("[%s]", document));
}
END_TEST

static const char *const two_pods[] = {
    YAML("a") "---\n" YAML("b"),
    "# head\n---\n\n---\n" YAML("a") "--- # next\n# nothing\n---\nnull\n---\n{}\n---\n" YAML(
        "b") "---",
    BOM YAML("a") BOM YAML("b"),
    BOM "---\n" YAML("a") "---\n" BOM "---\n" YAML("b"),
    "Pulled: example.com/charts/shop:1.0.0\nDigest: sha256:00ff\n---\n" YAML("a") "---\n" YAML("b"),
    JSON("a") JSON("b"),
    BOM JSON("a") BOM JSON("b") "\n",
    JSON("a") "\n---\n" YAML("b"),
    "[" JSON("a") ", null, [" JSON("b") "]]",
    "kind: List\nitems:\n- " JSON("a") "\n- {kind: List, items: [" JSON("b") "]}\n- {kind: List}",
    "apiVersion: v1\nkind: PodList\nitems: [metadata: {name: a}, metadata: {name: b}]",
    "kind: List\nitems:\n- &pod " JSON("a") "\n- {<<: *pod, metadata: {name: b}}",
    "apiVersion: v1\nitems: [metadata: {name: a}, metadata: {name: b}]\nkind: PodList",
    "kind: List\nitems: [" JSON("x") "]\nitems: [" JSON("a") ", " JSON("b") "]",
    "kind: List\nitems: &all [" JSON("a") ", " JSON("b") "]\nagain: *all",
    "kind: List\nitems: [" JSON("x") "]\n<<: {items: [" JSON("a") ", " JSON("b") "]}",
    "items:\n- {metadata: {name: a, labels: &l {x: [&k PodList]}}}\n- metadata: {name: b}\n"
    "apiVersion: v1\nkind: *k\nmetadata: {labels: *l}",
    "{\"items\": [" JSON("a") ", " JSON("b") ",], \"kind\": \"List\"}",
    "kind: Pod\n" YAML("a") "---\n" YAML("b"),
    "{apiVersion: v1, kind: Pod, metadata: {name: a}} # \"\n---\n" YAML("'b'"),
};

static const char *read_manifest_in(const char *encoding, const char *text)
{
    char *in = scratch_keep(strdup(text));
    char bytes[2048];
    char *out = bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    ck_assert(!iconv(converter, &in, &(size_t){strlen(in)}, &out, &(size_t){sizeof bytes}));
    iconv_close(converter);
    return read_manifest(bytes, (size_t)(out - bytes));
}

static const char *const line_ends[] = {"\n", "\r\n", "\r", "\r\r\n"};

static const char *with_line_ends(const char *text, const char *line_end)
{
    ksettle__buffer out = {0};
    for (; *text; text++) {
        if (*text == '\n')
            ksettle__buffer_puts(&out, line_end);
        else
            ksettle__buffer_putc(&out, *text);
    }
    return scratch_keep(ksettle__buffer_take(&out));
}

START_TEST(files_read_alike_with_any_line_ends_and_byte_order_mark)
{
    for (size_t row = 0; row < KSETTLE__COUNT(two_pods); row++) {
        const char *text = with_line_ends(two_pods[row], line_ends[_i]);
        ck_assert_str_eq(read_manifest_in("UTF-8", text), "v1/Pod/a v1/Pod/b ");
        ck_assert_str_eq(read_manifest_in("UTF-8", textf(BOM "%s", text)), "v1/Pod/a v1/Pod/b ");
    }
}
END_TEST

START_TEST(utf16_is_read_by_its_byte_order_mark)
{
    for (size_t row = 0; row < KSETTLE__COUNT(two_pods); row++) {
        /* Only UTF-8 may be several files joined, or JSON values with nothing between them. */
        const bool is_joined = strstr(two_pods[row], BOM) || strstr(two_pods[row], "}}{");
        const char *text = textf(BOM "%s", with_line_ends(two_pods[row], line_ends[_i]));
        for (const char *const *name = KSETTLE_LIST("UTF-16LE", "UTF-16BE"); *name; name++) {
            if (is_joined)
                assert_contains(read_manifest_in(*name, text), "save it as UTF-8");
            else
                ck_assert_str_eq(read_manifest_in(*name, text), "v1/Pod/a v1/Pod/b ");
        }
    }
}
END_TEST

START_TEST(other_encodings_are_refused_by_name)
{
    for (const char *const *name = KSETTLE_LIST("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32");
         *name; name++) {
        assert_contains(read_manifest_in(*name, YAML("a")), "not UTF-8");
        assert_contains(read_manifest_in(*name, "# a\n" JSON("a")), "save it as UTF-8");
    }
}
END_TEST

START_TEST(errors_give_the_line_with_any_line_ends)
{
    const char *text = with_line_ends("# a\n" YAML("a") "---\ndata:\n\tkey: 1\n", line_ends[_i]);
    assert_contains(read_manifest_in("UTF-8", text), "f:8: not valid YAML or JSON");
    assert_contains(read_manifest_in("UTF-8", text), "indent with spaces");
    assert_contains(read_manifest_in("UTF-16", text), "f:8: not valid YAML or JSON");
}
END_TEST

static const example refusals[] = {
    {YAML("a") "data:\n\tkey: hunter2\n", "f:6: not valid YAML or JSON"},
    {YAML("a") "---\r\nkey: \"hunter2\n\nb: 1\n", "quoted scalar from line 6"},
    {YAML("a") "key: *hunter2\n", "f:5: an alias to no anchor"},
    {"a:\n\tb: 1\n", "; indent with spaces, not tabs"},
    {"```yaml\na: 1\n```\n", "; remove the ``` lines"},
    {"{\n  // hunter2\n  \"a\": 1\n}", "; JSON has no // comments"},
    {"a:\xC2\xA0x\nb: 1\n", "; replace the no-break spaces"},
    {YAML("a") "\xC2\xA0\xC2\xA0namespace: b\n", "f:5: indented with no-break spaces"},
    {"a: 1\n{{- if .Values.hunter2 }}\nb: 1\n", "; is this a template"},
    {"a: &a [*a]", "f:1: an alias to no anchor"},
    {YAML("a") "key: hunter2\xE9\n", "f:5: not UTF-8"},
    {"[\"\xC3\xA9\",\n\"hunter2\xE9\",\n1]", "f:2: not UTF-8"},
    {YAML("a") "\nkey: \x1B[0mhunter2\n", "f:6: not valid YAML or JSON: control characters"},
    {"[\"\xC3\xA9\xC3\xA9\xC3\xA9\",\n\"\x1B\",\n\n\"hunter2\"]",
     "f:2: not valid YAML or JSON: control"},
    {YAML("{{ .Values.hunter2 }}"), "f:4: a key must be text; is this a template"},
    {YAML("a") "<<: hunter2\n", "f:5: << needs a mapping"},
    {YAML("a") "key: !!binary hunter2\n", "f:5: a !!binary"},
    {JSON("a") "\n{\n\"key\": \"hunter2\",\n", "f:3: not valid YAML or JSON"},
    {YAML("a") YAML("b"), "f:6: a second kind in one document; is a --- line missing?"},
    {"kind: List\nitems: []\n" YAML("b"), "f:4: a second kind"},
    {YAML("a") "---\n\nhunter2\n", "f:7: not a Kubernetes object"},
    {"\n[" JSON("a") ",\n{\"key\": \"hunter2\"}]", "f:3: not a Kubernetes object: it has no kind"},
    {"kind: Pod\nmetadata: {name: a}", "f:1: this Pod has no apiVersion"},
    {"apiVersion: v1\nkind: Pod\nmetadata:\n", "f:3: this Pod has no metadata.name"},
    {"apiVersion: v1\nkind: Pod\nmetadata:\n  generateName: a-\n",
     "f:4: this Pod has a generateName"},
    {"apiVersion: v1\nkind: Kustomization\n", "f:2: a kustomization is not an object"},
    {YAML("123"), "f:4: name must be a string; put it in quotes"},
    {YAML("a") "  namespace: no\n", "f:5: namespace must be a string"},
    {YAML("\"a\\0b\""), "f:4: name cannot hold a NUL"},
    {"items:\n- " JSON("a") "\n- apiVersion: v1\n  kind: Pod\n  metadata:\nkind: List",
     "f:5: this Pod has no"},
    {"{\"items\": [\n" JSON("a") ",\n{\"kind\":\n1}],\n\"kind\": \"List\"}", "f:3: kind must be"},
    {"{\"items\": [\n" JSON("a") "\n],\n\"apiVersion\": 1, \"kind\": \"List\"}", "f:4: apiVersion"},
    {"{\n\"a\\u0000\": \"hunter2\"}", "f:2: a key cannot hold a NUL"},
    {"{\"a\": \"hunter2\"\n\"b\": 1}", "f:2: not valid YAML or JSON"},
    {"[\"hunter2\",,]", "f:1: not valid YAML or JSON"},
    {"{\"a\": 0644}\n{\"a\": \"hunter2\"}", "not strict JSON, so it needs a --- line"},
    {"kind: List\nitems: 3", "f:2: items must be a list"},
};

START_TEST(errors_give_the_line_and_no_value)
{
    for (size_t row = 0; row < KSETTLE__COUNT(refusals); row++) {
        const char *message = read_manifest(refusals[row].input, strlen(refusals[row].input));
        assert_contains(message, refusals[row].expected);
        assert_lacks(message, "hunter2");
    }
}
END_TEST

START_TEST(odd_inputs_are_told_apart)
{
    ck_assert_str_eq(read_manifest(NULL, 0), "");
    assert_contains(read_manifest("\xFF\xFE#\0\n\0a", 7), "f: not UTF-8 or UTF-16 text");
    assert_contains(read_manifest("a: 1\n\0", 6), "f:2: not UTF-8");
    const char *named = "{apiVersion: x/v1, kind: AllowList, metadata: {name: a}, items: [1]}";
    ck_assert_str_eq(read_manifest(named, strlen(named)), "x/v1/AllowList/a ");
}
END_TEST

static const char *nested(int depth, const char *inside)
{
    ksettle__buffer text = {0};
    for (int i = 0; i < depth; i++)
        ksettle__buffer_putc(&text, '[');
    ksettle__buffer_puts(&text, inside);
    for (int i = 0; i < depth; i++)
        ksettle__buffer_putc(&text, ']');
    return scratch_keep(ksettle__buffer_take(&text));
}

START_TEST(limits_hold)
{
    ck_assert_str_eq(read_documents(nested(1000, "1")), nested(1001, "1"));
    ck_assert_str_eq(read_documents(nested(1001, "1")), "f:1: nested deeper than 1000 levels");
    assert_contains(read_documents(nested(50000, "1")), "nested deeper");
    const char *skipped = textf("items: %s", nested(50000, "1"));
    assert_contains(read_manifest(skipped, strlen(skipped)), "nested deeper");
    assert_contains(read_documents(textf("- &a %s\n- %s", nested(600, "1"), nested(600, "*a"))),
                    "f:2: nested deeper");

    const char *bomb = "- &0 [x, x]\n";
    for (int i = 1; i < 60; i++)
        bomb = textf("%s- &%d [*%d, *%d]\n", bomb, i, i - 1, i - 1);
    assert_contains(
        read_manifest(bomb, strlen(bomb)),
        textf("f:15: aliases expand to more than %zu values", 100000 + strlen(bomb) / 4));

    json_t *objects;
    ck_assert_int_eq(
        ksettle__manifest_parse("", (size_t)KSETTLE__YAML_MAX_BYTES + 1, "f", &objects, NULL),
        KSETTLE_ELIMIT);
}
END_TEST

START_TEST(objects_share_nothing)
{
    const char *text = "[{apiVersion: v1, kind: Pod, metadata: &m {name: a}},"
                       " {apiVersion: v1, kind: Service, metadata: *m}]";
    json_t *objects;
    ck_assert_int_eq(ksettle__manifest_parse(text, strlen(text), "f", &objects, NULL), 0);
    json_object_clear(json_object_get(json_array_get(objects, 0), "metadata"));
    ck_assert_uint_eq(json_object_size(json_object_get(json_array_get(objects, 1), "metadata")), 1);
    json_decref(objects);
}
END_TEST

START_TEST(items_that_are_not_a_lists_stay_in_their_object)
{
    const char *text = YAML("a") "items: [1, 2]\n";
    json_t *objects;
    ck_assert_int_eq(ksettle__manifest_parse(text, strlen(text), "f", &objects, NULL), 0);
    ck_assert_uint_eq(json_array_size(json_object_get(json_array_get(objects, 0), "items")), 2);
    json_decref(objects);
}
END_TEST

/* Whatever else held the object before would show in its count of references. */
static int take_three(json_t *object, void *taken, ksettle_error **error)
{
    (void)error;
    const size_t count = json_array_size(taken);
    ck_assert(count == 0 || json_array_get(taken, count - 1)->refcount == 1);
    json_array_append(taken, object);
    return count == 2 ? KSETTLE_ECANCELED : 0;
}

START_TEST(objects_are_held_one_at_a_time)
{
    static const char *const texts[] = {
        YAML("a") "---\n" YAML("b") "---\n" YAML("c") "---\n" YAML("d"),
        "items: [" JSON("a") "," JSON("b") "," JSON("c") "," JSON("d") "]\nkind: List",
        "[" JSON("a") "," JSON("b") "," JSON("c") "," JSON("d") "]",
    };
    json_t *taken = json_array();
    ck_assert_int_eq(
        ksettle_manifest_each(texts[_i], strlen(texts[_i]), "f", take_three, taken, NULL),
        KSETTLE_ECANCELED);
    ck_assert_uint_eq(json_array_size(taken), 3);
    json_decref(taken);
}
END_TEST

START_TEST(each_allocation_may_fail)
{
    const char *text =
        JSON("\\ud83d\\ude00") "\n---\napiVersion: v1\nkind: PodList\nitems:\n"
                               "- &a {metadata: {name: a}, x: [1.5, !!binary aGk=]}\n"
                               "- {<<: *a, 1: 2}\n";
    json_t *expected;
    ck_assert_int_eq(ksettle__manifest_parse(text, strlen(text), "f", &expected, NULL), 0);
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        json_t *objects;
        ksettle_error *error = NULL;
        const int rc = ksettle__manifest_parse(text, strlen(text), "f", &objects, &error);
        ck_assert(rc ? rc == KSETTLE_ENOMEM && error && !objects : json_equal(objects, expected));
        ksettle_error_free(error);
        json_decref(objects);
    }
    json_decref(expected);
}
END_TEST

/* A list's items are built once, so it takes few more allocations than its objects alone. */
START_TEST(a_list_costs_about_what_its_items_do)
{
    const char *item = JSON("a");
    const char *texts[2] = {"", "null"};
    for (int i = 0; i < 50; i++) {
        texts[0] = textf("%s%s", texts[0], item);
        texts[1] = textf("%s,%s", texts[1], item);
    }
    texts[1] = textf("{\"items\":[%s],\"kind\":\"List\"}", texts[1]);
    size_t counts[2];
    for (int i = 0; i < 2; i++) {
        json_t *objects;
        const size_t before = allocations_count();
        ck_assert(!ksettle__manifest_parse(texts[i], strlen(texts[i]), "f", &objects, NULL));
        counts[i] = allocations_count() - before;
        json_decref(objects);
    }
    ck_assert_uint_lt(counts[1], counts[0] * 11 / 10);
}
END_TEST

/* Every value that jansson can write reads back the same, however it is laid out. */
START_TEST(json_agrees_with_jansson)
{
    static const char *const texts[] = {
        "",   "a: b",  " # ",         "\"\\/", "\t\r\n\b\f\x01",   "---",
        "<<", "true",  "1",           BOM,     "\xF0\x9F\x98\x80", "\x7F",
        "*a", "{[,]}", "\xEF\xBF\xBF"};
    json_t *object = json_object();
    for (size_t i = 0; i < KSETTLE__COUNT(texts); i++)
        json_object_set_new(object, texts[i],
                            json_pack("[s i f b n {} []]", texts[i], -(int)i, 1e-7, (int)i % 2));
    const size_t layouts[] = {JSON_COMPACT, JSON_INDENT(2), JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH};
    for (size_t i = 0; i < KSETTLE__COUNT(layouts); i++)
        ck_assert_str_eq(read_documents(scratch_keep(json_dumps(object, layouts[i]))),
                         textf("[%s]", (char *)scratch_keep(json_dumps(object, JSON_COMPACT))));
    json_decref(object);
}
END_TEST

static int spoil(json_t *object, void *count, ksettle_error **error)
{
    (void)error;
    json_t *labels = json_object_get(object, "labels");
    ck_assert_uint_eq(json_object_size(labels), 1);
    json_object_clear(labels);
    ++*(int *)count;
    return 0;
}

START_TEST(an_edit_of_one_item_does_not_reach_a_later_alias)
{
    const char *text = "apiVersion: v1\nkind: PodList\nitems:\n"
                       "- {metadata: {name: a}, labels: &same {app: web}}\n"
                       "- {metadata: {name: b}, labels: *same}\n";
    int count = 0;
    ck_assert_int_eq(ksettle_manifest_each(text, strlen(text), "f", spoil, &count, NULL), 0);
    ck_assert_int_eq(count, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_read_as_in_kubectl);
    tcase_add_test(tests, json_keys_may_be_long);
    tcase_add_test(tests, json_agrees_with_jansson);
    tcase_add_loop_test(tests, files_read_alike_with_any_line_ends_and_byte_order_mark, 0,
                        KSETTLE__COUNT(line_ends));
    tcase_add_loop_test(tests, utf16_is_read_by_its_byte_order_mark, 0, KSETTLE__COUNT(line_ends));
    tcase_add_test(tests, other_encodings_are_refused_by_name);
    /* The last of them is two line breaks. */
    tcase_add_loop_test(tests, errors_give_the_line_with_any_line_ends, 0,
                        KSETTLE__COUNT(line_ends) - 1);
    tcase_add_test(tests, errors_give_the_line_and_no_value);
    tcase_add_test(tests, odd_inputs_are_told_apart);
    tcase_add_test(tests, limits_hold);
    tcase_add_test(tests, objects_share_nothing);
    tcase_add_test(tests, items_that_are_not_a_lists_stay_in_their_object);
    tcase_add_loop_test(tests, objects_are_held_one_at_a_time, 0, 3);
    tcase_add_test(tests, each_allocation_may_fail);
    tcase_add_test(tests, a_list_costs_about_what_its_items_do);
    tcase_add_test(tests, an_edit_of_one_item_does_not_reach_a_later_alias);
}
