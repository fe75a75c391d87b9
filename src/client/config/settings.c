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
    ksettle__error_give(settings->error ? NULL : &settings->error, error);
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
    ksettle__settings_fail(settings, ksettle__error_nomem());
    return NULL;
}

const char *ksettle__settings_copy(ksettle__settings *settings, const char *text)
{
    return ksettle__text_empty(text) ? NULL : ksettle__settings_format(settings, "%s", text);
}

/* Files are read again later, when the program may have changed its working directory. */
char *ksettle__settings_path(ksettle__settings *settings, const char *beside, const char *path)
{
    if (*path == '/')
        return ksettle__settings_format(settings, "%s", path);
    const char *slash = beside ? strrchr(beside, '/') : NULL;
    char here[PATH_MAX];
    size_t size = sizeof here;
    const bool from_here = !(slash && *beside == '/') && uv_cwd(here, &size) == 0;
    return ksettle__settings_format(settings, "%s%s%.*s%s", from_here ? here : "",
                                    from_here ? "/" : "", slash ? (int)(slash + 1 - beside) : 0,
                                    slash ? beside : "", path);
}

bool ksettle__looks_like_contents(const char *path)
{
    const size_t encoded = *path == '/' ? 0 : strspn(path, BASE64);
    return strchr(path, '\n') || strstr(path, ": ") || strstr(path, "\":") ||
           strstr(path, "-----BEGIN") || (encoded >= SHORTEST_ENCODED_SECRET && !path[encoded]);
}

ksettle__source ksettle__settings_file(ksettle__settings *settings, const char *what,
                                       const char *beside, const char *path)
{
    const char *whole = what && path ? ksettle__settings_path(settings, beside, path) : NULL;
    if (!whole)
        return (ksettle__source){0};
    const bool secret = strlen(path) > LONGEST_QUOTED_PATH || ksettle__looks_like_contents(path);
    return (ksettle__source){.path = whole,
                             .origin = ksettle__settings_format(
                                 settings, "%s %s", what, secret ? "(taken as a path)" : whole)};
}

void ksettle__settings_push(ksettle__settings *settings, ksettle__vector *list, char *text)
{
    if (!ksettle__vector_push(list, text))
        ksettle__settings_fail(settings, ksettle__error_nomem());
}
