#include "base/json.h"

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
