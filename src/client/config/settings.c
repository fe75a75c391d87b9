#include "client/config/settings.h"

#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* With the space that a shell makes of a line break. */
#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/= "

enum {
    SHORTEST_ENCODED_SECRET = 100,
    LONGEST_QUOTED_PATH = 200,
};

void ksettle__settings_free(ksettle__settings *settings)
{
    for (size_t i = 0; i < settings->strings.count; i++)
        free(settings->strings.items[i]);
    ksettle__vector_free(&settings->strings);
    ksettle__vector_free(&settings->as_groups);
    ksettle__vector_free(&settings->as_extras);
    ksettle__vector_free(&settings->exec.words);
    ksettle__vector_free(&settings->exec.env);
    json_decref(settings->exec.cluster_config);
    ksettle_error_free(settings->error);
}

void ksettle__settings_fail(ksettle__settings *settings, ksettle_error *error)
{
    if (settings->error)
        ksettle_error_free(error);
    else
        settings->error = error;
}

void ksettle__settings_refuse(ksettle__settings *settings, const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    ksettle__settings_fail(settings, ksettle__error_new(KSETTLE_ECONFIG, "%s", message));
}

void ksettle__settings_nomem(ksettle__settings *settings)
{
    ksettle__settings_fail(settings, ksettle__error_nomem());
}

const char *ksettle__settings_home_file(ksettle__settings *settings, const char *name)
{
    return ksettle__settings_format(settings, "%s/.kube/%s", ksettle__text_or(getenv("HOME"), "."),
                                    name);
}

char *ksettle__settings_format(ksettle__settings *settings, const char *format, ...)
{
    ksettle__buffer buffer = {0};
    va_list args;
    va_start(args, format);
    ksettle__buffer_vprintf(&buffer, format, args);
    va_end(args);
    char *text = ksettle__buffer_take(&buffer);
    if (text && ksettle__vector_push(&settings->strings, text))
        return text;
    free(text);
    ksettle__settings_nomem(settings);
    return NULL;
}

const char *ksettle__settings_copy(ksettle__settings *settings, const char *text)
{
    if (ksettle__text_empty(text))
        return NULL;
    return ksettle__settings_format(settings, "%s", text);
}

/* Files are read again later, when the program may have changed its working directory. */
char *ksettle__settings_path(ksettle__settings *settings, const char *beside, const char *path)
{
    if (*path == '/')
        return ksettle__settings_format(settings, "%s", path);
    beside = ksettle__text_or(beside, "");
    const char *slash = strrchr(beside, '/');
    const int folder = slash ? (int)(slash + 1 - beside) : 0;
    char here[PATH_MAX];
    size_t size = sizeof here;
    if (*beside == '/' || uv_cwd(here, &size) != 0)
        return ksettle__settings_format(settings, "%.*s%s", folder, beside, path);
    return ksettle__settings_format(settings, "%s/%.*s%s", here, folder, beside, path);
}

bool ksettle__looks_like_contents(const char *path)
{
    const size_t encoded = strspn(path, BASE64);
    return strchr(path, '\n') || strstr(path, ": ") || strstr(path, "\":") ||
           strstr(path, "-----BEGIN") ||
           (*path != '/' && encoded >= SHORTEST_ENCODED_SECRET && !path[encoded]);
}

ksettle__part_source ksettle__settings_file(ksettle__settings *settings, const char *what,
                                            const char *beside, const char *path)
{
    if (!what || !path)
        return (ksettle__part_source){0};
    const char *whole = ksettle__settings_path(settings, beside, path);
    if (!whole)
        return (ksettle__part_source){0};
    const char *shown = whole;
    if (strlen(path) > LONGEST_QUOTED_PATH || ksettle__looks_like_contents(path))
        shown = "(taken as a path)";
    return (ksettle__part_source){
        .path = whole, .origin = ksettle__settings_format(settings, "%s %s", what, shown)};
}

void ksettle__settings_push(ksettle__settings *settings, ksettle__vector *list, char *text)
{
    if (!ksettle__vector_push(list, text))
        ksettle__settings_nomem(settings);
}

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
    return ksettle__text_or(text, NULL);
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
        ksettle__settings_push(
            settings, list, ksettle__settings_format(settings, "%s", ksettle__text_or(text, "")));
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
