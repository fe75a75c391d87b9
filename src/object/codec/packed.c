#include "object/codec/packed.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "object/codec/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Stands for NUL in a string. UTF-8 never has this byte. */
#define NUL_STAND_IN "\xFF"

enum {
    CONTAINER_HEAD = 1 + sizeof(uint32_t),
    LARGEST_LOAD = 1024 * 1024 * 1024,
};

typedef enum level {
    AT_ROOT,
    IN_METADATA,
    ELSEWHERE
} level;

static void pack_value(ksettle__json *json, ksettle__buffer *out, level where);

static void pack_text(ksettle__buffer *out, const char *tag, ksettle__span raw, const char *nul)
{
    if (!ksettle__buffer_reserve(out, raw.size + 2))
        return;
    char *end = out->data + out->size;
    if (*tag)
        *end++ = *tag;
    end = ksettle__json_unescape(end, raw, nul);
    end[0] = end[1] = '\0';
    out->size = (size_t)(end + 1 - out->data);
}

static size_t open_container(ksettle__buffer *out, char tag)
{
    const char head[CONTAINER_HEAD] = {tag};
    ksettle__buffer_append(out, head, sizeof head);
    return out->size;
}

static void close_container(ksettle__buffer *out, size_t contents)
{
    const uint32_t size = (uint32_t)(out->size - contents);
    if (!out->failed)
        memcpy(out->data + contents - sizeof size, &size, sizeof size);
}

static bool is_left_out(ksettle__span key, level where)
{
    if (where == AT_ROOT)
        return ksettle__json_means(key, "apiVersion") || ksettle__json_means(key, "kind");
    return where == IN_METADATA && ksettle__json_means(key, "managedFields");
}

static void pack_members(ksettle__json *json, ksettle__buffer *out, level where)
{
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__span key = ksettle__json_key(json);
        if (is_left_out(key, where)) {
            ksettle__json_skip(json);
            continue;
        }
        const bool is_metadata = where == AT_ROOT && ksettle__json_means(key, "metadata");
        pack_text(out, "", key, "\xEF\xBF\xBD");
        pack_value(json, out, is_metadata ? IN_METADATA : ELSEWHERE);
    }
}

static void pack_value(ksettle__json *json, ksettle__buffer *out, level where)
{
    const char first = ksettle__json_peek(json);
    if (first == '{' || first == '[') {
        const size_t contents = open_container(out, first);
        if (first == '{') {
            pack_members(json, out, where);
        } else {
            for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, ']'))
                pack_value(json, out, ELSEWHERE);
        }
        close_container(out, contents);
    } else if (first == '"') {
        pack_text(out, "\"", ksettle__json_string(json), NUL_STAND_IN);
    } else if (first == 't' || first == 'f' || first == 'n') {
        ksettle__json_scalar(json);
        ksettle__buffer_putc(out, first);
    } else {
        pack_text(out, "#", ksettle__json_scalar(json), "");
    }
}

static void pack_string_member(ksettle__buffer *out, const char *key, const char *value)
{
    ksettle__buffer_append(out, key, strlen(key) + 1);
    ksettle__buffer_putc(out, '"');
    ksettle__buffer_append(out, value, strlen(value) + 1);
}

int ksettle__pack(const ksettle__document *document, const char *api_version, const char *kind,
                  ksettle__buffer *out, ksettle_error **error)
{
    ksettle__json json = ksettle__json_open(document);
    ksettle__buffer_clear(out);
    const size_t contents = open_container(out, '{');
    pack_string_member(out, "apiVersion", api_version);
    pack_string_member(out, "kind", kind);
    pack_members(&json, out, AT_ROOT);
    close_container(out, contents);
    if (out->failed)
        return KSETTLE__NOMEM(error);
    if (json.malformed)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "invalid JSON: a key, value or comma is out of place");
    return 0;
}

static const char *past_text(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *past_value(const char *value)
{
    if (*value == '"' || *value == '#')
        return past_text(value);
    if (*value != '{' && *value != '[')
        return value + 1;
    uint32_t size;
    memcpy(&size, value + 1, sizeof size);
    return value + CONTAINER_HEAD + size;
}

/* The first step of a path: up to a dot that no backslash protects. */
static ksettle__span first_step(const char *path)
{
    size_t size = 0;
    while (path[size] && path[size] != '.')
        size += 1U + (path[size] == '\\' && path[size + 1]);
    return (ksettle__span){path, size};
}

static bool step_names(ksettle__span step, const char *key)
{
    for (size_t i = 0; i < step.size; i++, key++) {
        i += step.data[i] == '\\' && i + 1 < step.size;
        if (step.data[i] != *key)
            return false;
    }
    return *key == '\0';
}

static const char *find_member(const char *object, ksettle__span step)
{
    const char *const end = past_value(object);
    const char *last = NULL;
    for (const char *key = object + CONTAINER_HEAD; key < end;) {
        const char *value = past_text(key);
        if (step_names(step, key))
            last = value;
        key = past_value(value);
    }
    return last;
}

static const char *find_item(const char *array, ksettle__span step)
{
    const char *const end = past_value(array);
    int64_t index;
    if (!ksettle__json_integer(step, &index))
        return NULL;
    for (const char *item = array + CONTAINER_HEAD; item < end && index >= 0; index--) {
        if (index == 0)
            return item;
        item = past_value(item);
    }
    return NULL;
}

const char *ksettle__packed_find(const char *value, const char *path)
{
    while (value && (*value == '{' || *value == '[')) {
        const ksettle__span step = first_step(path);
        if (*value == '{')
            value = find_member(value, step);
        else
            value = find_item(value, step);
        if (!path[step.size])
            return value;
        path += step.size + 1;
    }
    return NULL;
}

static bool read_integer(const char *text, int64_t *number)
{
    return ksettle__json_integer((ksettle__span){text, strlen(text)}, number);
}

int64_t ksettle__packed_int(const char *value, int64_t fallback)
{
    int64_t number;
    if (value && *value == '#' && read_integer(value + 1, &number))
        return number;
    return fallback;
}

bool ksettle__packed_bool(const char *value, bool fallback)
{
    if (value && (*value == 't' || *value == 'f'))
        return *value == 't';
    return fallback;
}

const char *ksettle__packed_string(const char *value, const char *fallback)
{
    if (value && *value == '"' && !strchr(value, *NUL_STAND_IN))
        return value + 1;
    return fallback;
}

static json_t *string_to_json(const char *text)
{
    if (!strchr(text, *NUL_STAND_IN))
        return json_string_nocheck(text);
    char *copy = strdup(text);
    if (!copy)
        return NULL;
    for (char *nul = copy; (nul = strchr(nul, *NUL_STAND_IN)); nul++)
        *nul = '\0';
    json_t *string = json_stringn_nocheck(copy, strlen(text));
    free(copy);
    return string;
}

/* One that no double can hold becomes null. */
static json_t *number_to_json(const char *text)
{
    int64_t integer;
    if (read_integer(text, &integer))
        return json_integer(integer);
    double real;
    if (!ksettle__text_to_real(text, &real))
        return NULL;
    if (!isfinite(real))
        return json_null();
    return json_real(real);
}

static json_t *object_to_json(const char *object)
{
    const char *const end = past_value(object);
    json_t *json = json_object();
    bool ok = json;
    for (const char *key = object + CONTAINER_HEAD; ok && key < end;) {
        const char *value = past_text(key);
        ok = json_object_set_new_nocheck(json, key, ksettle__packed_to_json(value)) == 0;
        key = past_value(value);
    }
    return ksettle__json_finish(json, ok);
}

static json_t *array_to_json(const char *array)
{
    const char *const end = past_value(array);
    json_t *json = json_array();
    bool ok = json;
    for (const char *item = array + CONTAINER_HEAD; ok && item < end; item = past_value(item))
        ok = ksettle__json_append(json, ksettle__packed_to_json(item));
    return ksettle__json_finish(json, ok);
}

json_t *ksettle__packed_to_json(const char *value)
{
    switch (*value) {
    case '{':
        return object_to_json(value);
    case '[':
        return array_to_json(value);
    case '"':
        return string_to_json(value + 1);
    case '#':
        return number_to_json(value + 1);
    case 'n':
        return json_null();
    default:
        return json_boolean(*value == 't');
    }
}

json_t *ksettle__json_load(const char *data, size_t size)
{
    ksettle__span text = {data, size};
    if (!ksettle__span_skip_space(&text) || (*text.data != '{' && *text.data != '['))
        return NULL;
    ksettle__scan scan;
    ksettle__scan_start(&scan);
    scan.limit = LARGEST_LOAD;
    ksettle__scan_feed(&scan, text.data, text.size);
    if (scan.state != KSETTLE__SCAN_DONE || !ksettle__scan_is_utf8(&scan, text.data))
        return NULL;

    const ksettle__document document = {text, &scan, text.data};
    ksettle__json json = ksettle__json_open(&document);
    ksettle__buffer packed = {0};
    pack_value(&json, &packed, ELSEWHERE);
    ksettle__json_peek(&json);
    json_t *loaded = NULL;
    if (!packed.failed && !json.malformed && json.at == json.end)
        loaded = ksettle__packed_to_json(packed.data);
    ksettle__buffer_free(&packed);
    return loaded;
}
