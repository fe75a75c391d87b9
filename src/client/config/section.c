#include "client/config/section.h"

#include "base/text.h"

#include <string.h>

void ksettle__section_fail(const ksettle__section *section, const char *key, const char *format,
                           ...)
{
    char cause[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(cause, sizeof cause, format, args);
    va_end(args);
    ksettle__settings_fail(section->settings, ksettle__yaml_error(section->yaml, section->node, key,
                                                                  KSETTLE_ECONFIG, "%s", cause));
}

const char *ksettle__section_origin(const ksettle__section *section, const char *key)
{
    return ksettle__settings_format(section->settings, "%s:%zu: %s", section->path,
                                    ksettle__yaml_line(section->yaml, section->node, key), key);
}

/* `value` if it has the type; else NULL, and a failure unless it is null. */
static json_t *typed(const ksettle__section *section, const char *key, json_t *value,
                     json_type type, const char *expected)
{
    if (!value || json_is_null(value))
        return NULL;
    if (json_typeof(value) != type)
        ksettle__section_fail(section, key, "%s must be %s", key, expected);
    else if (type == JSON_STRING && strlen(json_string_value(value)) != json_string_length(value))
        ksettle__section_fail(section, key, "%s cannot hold a NUL character", key);
    else
        return value;
    return NULL;
}

static json_t *member(const ksettle__section *section, const char *key, json_type type,
                      const char *expected)
{
    return typed(section, key, json_object_get(section->node, key), type, expected);
}

const char *ksettle__section_text(const ksettle__section *section, const char *key)
{
    const char *text =
        json_string_value(member(section, key, JSON_STRING, "a string; put it in quotes"));
    return ksettle__text_empty(text) ? NULL : text;
}

const char *ksettle__section_copy(const ksettle__section *section, const char *key)
{
    return ksettle__settings_copy(section->settings, ksettle__section_text(section, key));
}

bool ksettle__section_flag(const ksettle__section *section, const char *key)
{
    return !json_is_false(json_object_get(section->node, key)) &&
           member(section, key, JSON_TRUE, "true or false, without quotes");
}

ksettle__section ksettle__section_child(const ksettle__section *section, const char *key)
{
    ksettle__section child = *section;
    child.node = member(section, key, JSON_OBJECT, "a mapping");
    return child;
}

void ksettle__section_strings(const ksettle__section *section, const char *key,
                              const char *before_each, ksettle__vector *list)
{
    const char *expected = "a list of strings; put numbers and booleans in quotes";
    ksettle__settings *settings = section->settings;
    const json_t *array = member(section, key, JSON_ARRAY, expected);
    for (size_t i = 0; i < json_array_size(array) && !settings->error; i++) {
        const char *text =
            json_string_value(typed(section, key, json_array_get(array, i), JSON_STRING, expected));
        if (before_each)
            ksettle__settings_push(settings, list,
                                   ksettle__settings_format(settings, "%s", before_each));
        ksettle__settings_push(settings, list,
                               ksettle__settings_format(settings, "%s", text ? text : ""));
    }
}

bool ksettle__section_next(const ksettle__section *section, const char *key, size_t *cursor,
                           ksettle__section *item)
{
    const char *expected = "a list of mappings";
    const json_t *array = member(section, key, JSON_ARRAY, expected);
    *item = *section;
    item->node = NULL;
    while (!item->node && *cursor < json_array_size(array) && !section->settings->error)
        item->node = typed(section, key, json_array_get(array, (*cursor)++), JSON_OBJECT, expected);
    return item->node != NULL;
}
