/* Generated Deployments, with keys in any order or twice, escapes, nulls and wrong types. */
#include "base/macros.h"
#include "base/random.h"
#include "base/time.h"
#include "object/codec/packed.h"
#include "object/kinds/record.h"
#include "object/object.h"
#include "support/reading.h"
#include "support/suite.h"

#include <stdlib.h>

typedef struct generator {
    ksettle__random random;
    ksettle__buffer text;
    uint32_t odds_of_junk;
} generator;

static bool one_in(generator *gen, uint32_t odds)
{
    return ksettle__random_below(&gen->random, odds) == 0;
}

#define PICK(gen, array) ((array)[ksettle__random_below(&(gen)->random, KSETTLE__COUNT(array))])

static void put(generator *gen, const char *token)
{
    ksettle__buffer_puts(&gen->text, token);
    if (one_in(gen, 8))
        ksettle__buffer_puts(&gen->text, " \r\n\t");
}

static void put_name(generator *gen, const char *name)
{
    ksettle__buffer_putc(&gen->text, '"');
    for (; *name; name++) {
        if (one_in(gen, 40))
            ksettle__buffer_printf(&gen->text, "\\u%04X", *name);
        else
            ksettle__buffer_putc(&gen->text, *name);
    }
    put(gen, "\"");
}

static void put_string(generator *gen)
{
    static const char *const parts[] = {
        "a",   "True", "\\\\", "\\\"",    "\\/\\b\\f\\n\\r\\t", "{[",
        "]},", "é",    "😀",    "\\u20ac", "\\uD83D\\ude00",     "7"};
    ksettle__buffer_putc(&gen->text, '"');
    while (!one_in(gen, 3))
        ksettle__buffer_puts(&gen->text, PICK(gen, parts));
    put(gen, "\"");
}

static void put_junk(generator *gen, int depth)
{
    static const char *const scalars[] = {"null", "true", "false", "0",          "-7",
                                          "2.5",  "1e2",  "-0.0",  "4294967296", "\"12\""};
    const bool is_object = one_in(gen, 2);
    if (depth > 4 || one_in(gen, 2)) {
        if (is_object)
            put(gen, PICK(gen, scalars));
        else
            put_string(gen);
        return;
    }
    put(gen, is_object ? "{" : "[");
    for (bool first = true; !one_in(gen, 3); first = false) {
        put(gen, first ? "" : ",");
        if (is_object) {
            put_string(gen);
            put(gen, ":");
        }
        put_junk(gen, depth + 1);
    }
    put(gen, is_object ? "}" : "]");
}

static void put_value(generator *gen, const ksettle__field *field);

/* Leaves the object open, with at least one member. */
static void put_members(generator *gen, const ksettle__field *fields)
{
    uint32_t count = 0;
    while (fields[count].name)
        count++;
    put(gen, "{\"managedFields\":");
    put_junk(gen, 0);
    for (uint32_t i = 0; i < count + 2; i++) {
        const ksettle__field *field = &fields[ksettle__random_below(&gen->random, count)];
        put(gen, ",");
        put_name(gen, field->name);
        put(gen, ":");
        put_value(gen, field);
    }
}

static void put_entries(generator *gen, const ksettle__field *field)
{
    static const char *const keys[] = {"app", "a.b/c", "", "tier"};
    const ksettle__field entry = {
        .type = field->type == KSETTLE__FIELD_LIST ? KSETTLE__FIELD_MESSAGE : KSETTLE__FIELD_TEXT,
        .fields = field->fields};
    const bool is_map = field->type == KSETTLE__FIELD_MAP;
    put(gen, is_map ? "{" : "[");
    for (bool first = true; !one_in(gen, 3); first = false) {
        put(gen, first ? "" : ",");
        if (is_map) {
            put_name(gen, PICK(gen, keys));
            put(gen, ":");
        }
        put_value(gen, &entry);
    }
    put(gen, is_map ? "}" : "]");
}

static void put_value(generator *gen, const ksettle__field *field)
{
    static const char *const numbers[] = {"0", "1", "3", "\"2\"", "2147483647"};
    if (one_in(gen, gen->odds_of_junk)) {
        put_junk(gen, 2);
    } else if (one_in(gen, 12)) {
        put(gen, "null");
    } else if (field->type == KSETTLE__FIELD_MESSAGE) {
        put_members(gen, field->fields);
        put(gen, "}");
    } else if (field->type > KSETTLE__FIELD_MESSAGE) {
        put_entries(gen, field);
    } else if (field->type == KSETTLE__FIELD_TEXT) {
        put_string(gen);
    } else if (field->type == KSETTLE__FIELD_TIME) {
        put_name(gen, "2024-02-29T12:00:00Z");
    } else {
        put(gen, field->type == KSETTLE__FIELD_BOOL ? "true" : PICK(gen, numbers));
    }
}

static bool integer_of(const json_t *value, int64_t *number)
{
    const char *text = json_string_value(value);
    *number = text ? strtoll(text, NULL, 10) : json_integer_value(value);
    return text ? *text && !text[strspn(text, "0123456789")] : json_is_integer(value);
}

static bool suits(json_t *value, const ksettle__field *field)
{
    const ksettle__field entry = {
        .type = field->type == KSETTLE__FIELD_LIST ? KSETTLE__FIELD_MESSAGE : KSETTLE__FIELD_TEXT,
        .fields = field->fields};
    bool all = true;
    int64_t number;
    const char *key;
    json_t *inner;
    if (!value || json_is_null(value))
        return true;
    switch (field->type) {
    case KSETTLE__FIELD_BOOL:
        return json_is_boolean(value);
    case KSETTLE__FIELD_COUNT:
        return integer_of(value, &number) && number >= 0 && number <= INT32_MAX;
    case KSETTLE__FIELD_INT64:
        return integer_of(value, &number);
    case KSETTLE__FIELD_TIME:
        return json_is_string(value) &&
               ksettle__timestamp_parse(json_string_value(value), json_string_length(value),
                                        &number);
    case KSETTLE__FIELD_TEXT:
        return json_is_string(value);
    case KSETTLE__FIELD_MESSAGE:
        for (const ksettle__field *member = field->fields; member->name; member++)
            all = all && suits(json_object_get(value, member->name), member);
        return all && json_is_object(value);
    case KSETTLE__FIELD_MAP:
        json_object_foreach (value, key, inner)
            all = all && suits(inner, &entry);
        return all && json_is_object(value);
    default:
        for (size_t i = 0; i < json_array_size(value); i++)
            all = all && suits(json_array_get(value, i), &entry);
        return all && json_is_array(value);
    }
}

static void assert_text(const char *actual, const json_t *holder, const char *key)
{
    const char *expected = json_string_value(json_object_get(holder, key));
    ck_assert_str_eq(actual, expected ? expected : "");
}

static void assert_status(const ksettle_object *object, const json_t *status)
{
    const ksettle_deployment_status *typed = ksettle_object_deployment_status(object);
    int64_t number;
    ck_assert(integer_of(json_object_get(status, "updatedReplicas"), &number) ==
              KSETTLE_HAS(typed, updated_replicas));
    ck_assert_int_eq(typed->updated_replicas, number);
    size_t count = 0;
    const json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const json_t *condition = json_array_get(conditions, i);
        if (!json_is_null(condition))
            assert_text(ksettle_object_condition_at(object, count++)->message, condition,
                        "message");
    }
    ck_assert_ptr_null(ksettle_object_condition_at(object, count));
}

static void assert_fields(const ksettle_object *object, json_t *expected)
{
    json_t *metadata = json_object_get(expected, "metadata");
    json_t *labels = json_object_get(metadata, "labels");
    const char *key;
    json_t *value;
    json_object_foreach (labels, key, value)
        ck_assert_pstr_eq(ksettle_object_label(object, key), json_string_value(value));
    assert_status(object, json_object_get(expected, "status"));

    json_object_del(metadata, "managedFields");
    json_t *whole = ksettle_object_json(object);
    ck_assert(json_equal(whole, expected));
    json_decref(whole);
}

/* Jansson's own output has sorted keys, each once, and few escapes. */
static void assert_same_when_rewritten(const ksettle_object *object, const json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    const ksettle_object *rewritten;
    ck_assert_int_eq(ksettle_object_parse(text, strlen(text), &rewritten, NULL), 0);
    ksettle__buffer first = {0}, second = {0};
    describe_object(&first, object);
    describe_object(&second, rewritten);
    ck_assert_str_eq(first.data, second.data);
    ksettle__buffer_free(&first);
    ksettle__buffer_free(&second);
    ksettle_object_unref(rewritten);
    free(text);
}

/* Returns whether the object had a problem. */
static bool compare_one(const ksettle__field *fields, uint64_t seed)
{
    generator gen = {.random = {seed}, .odds_of_junk = seed % 2 ? 10 : 100};
    put_members(&gen, fields);
    put(&gen, ",\"kind\":\"Deployment\",\"apiVersion\":\"apps\\/v1\"}");
    json_t *expected = json_loads(gen.text.data, 0, NULL);
    const ksettle_object *object;
    ck_assert_ptr_nonnull(expected);
    ck_assert_int_eq(ksettle_object_parse(gen.text.data, gen.text.size, &object, NULL), 0);

    json_t *loaded = ksettle__json_load(gen.text.data, gen.text.size);
    ck_assert(json_equal(loaded, expected));
    json_decref(loaded);

    const bool sound = suits(expected, &(ksettle__field)KSETTLE__MESSAGE("", 0, fields));
    ck_assert_msg(sound == !ksettle__object_problem(object), "%.9000s", gen.text.data);
    assert_text(ksettle_object_name(object), json_object_get(expected, "metadata"), "name");
    assert_same_when_rewritten(object, expected);
    if (sound)
        assert_fields(object, expected);
    ksettle_object_unref(object);
    json_decref(expected);
    ksettle__buffer_free(&gen.text);
    return !sound;
}

START_TEST(projection_agrees_with_jansson)
{
    enum {
        OBJECTS = 400
    };
    ksettle__decoder *decoder = ksettle__decoder_new("apps/v1", "Deployment", KSETTLE_DETAIL_WHOLE);
    int problems = 0;
    for (uint64_t seed = 0; seed < OBJECTS; seed++)
        problems += compare_one(decoder->fields, seed);
    ck_assert_int_gt(problems, OBJECTS / 5);
    ck_assert_int_lt(problems, OBJECTS - OBJECTS / 5);
    ksettle__decoder_release(decoder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, projection_agrees_with_jansson);
}
