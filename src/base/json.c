#include "base/json.h"

#include "base/table.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const json_t *ksettle__json_at(const json_t *object, const char *path)
{
    for (;;) {
        const size_t length = strcspn(path, ".");
        object = json_object_getn(object, path, length);
        if (!object || !path[length])
            return object;
        path += length + 1;
    }
}

const char *ksettle__json_text_at(const json_t *object, const char *path)
{
    return ksettle__text_or(json_string_value(ksettle__json_at(object, path)), "");
}

/* jansson's iterators take no const, though they change nothing. */
static json_t *iterable(const json_t *json)
{
    return (json_t *)(uintptr_t)json; /* NOLINT(performance-no-int-to-ptr) */
}

/* Whether `b` has all that `a` sets. */
static bool is_within(const json_t *a, const json_t *b)
{
    const char *key;
    json_t *value;
    json_object_foreach (iterable(a), key, value)
        if (!is_within(value, json_object_get(b, key)))
            return false;
    for (size_t i = 0; i < json_array_size(a); i++)
        if (i >= json_array_size(b) || !is_within(json_array_get(a, i), json_array_get(b, i)))
            return false;
    const bool is_set = json_is_true(a) || json_string_length(a) > 0 || json_number_value(a) != 0;
    return !is_set || json_equal(a, b);
}

bool ksettle__json_alike(const json_t *a, const json_t *b)
{
    return is_within(a, b) && is_within(b, a);
}

uint32_t ksettle__json_hash(const json_t *json)
{
    const double number = json_number_value(json);
    uint32_t hash = ksettle__hash(&number, sizeof number, json ? json_typeof(json) : JSON_NULL);
    const char *key;
    json_t *value;
    if (json_is_string(json))
        return ksettle__hash_text(json_string_value(json), hash);
    json_object_foreach (iterable(json), key, value)
        hash += ksettle__hash_text(key, ksettle__json_hash(value));
    for (size_t i = 0; i < json_array_size(json); i++)
        hash = ksettle__hash(&hash, sizeof hash, ksettle__json_hash(json_array_get(json, i)));
    return hash;
}

bool ksettle__json_put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(object, key, value) == 0;
}

bool ksettle__json_put_number(json_t *object, const char *key, int64_t number)
{
    return ksettle__json_put(object, key, json_integer(number));
}

bool ksettle__json_append(json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0;
}

bool ksettle__json_put_text(json_t *object, const char *key, const char *text)
{
    if (ksettle__text_empty(text))
        return object != NULL;
    return ksettle__json_put(object, key, ksettle__json_new_text(text));
}

json_t *ksettle__json_finish(json_t *json, bool complete)
{
    if (complete)
        return json;
    json_decref(json);
    return NULL;
}

json_t *ksettle__json_new_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = strdup(text);
    if (!plain)
        return NULL;
    ksettle__text_make_plain(plain);
    if (strcmp(plain, text) != 0)
        string = json_string(plain);
    free(plain);
    return string;
}

json_t *ksettle__json_new_texts(const char *const *texts)
{
    json_t *array = json_array();
    bool complete = true;
    for (; complete && *texts; texts++)
        complete = ksettle__json_append(array, ksettle__json_new_text(*texts));
    return ksettle__json_finish(array, complete);
}

static int append(const char *part, size_t size, void *buffer)
{
    return ksettle__buffer_append(buffer, part, size) ? 0 : -1;
}

bool ksettle__buffer_put_json(ksettle__buffer *buffer, const json_t *json, size_t flags)
{
    return json_dump_callback(json, append, buffer, JSON_COMPACT | flags) == 0 && !buffer->failed;
}
