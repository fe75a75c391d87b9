/* What every kind of link reads and answers with. */
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/sources/parent.h"

#include <string.h>

bool ksettle__json_text_is(const json_t *object, const char *path, const char *text)
{
    return strcmp(ksettle__json_text_at(object, path), text) == 0;
}

int64_t ksettle__json_time_at(const json_t *object, const char *path)
{
    const char *text = ksettle__json_text_at(object, path);
    int64_t seconds = 0;
    ksettle__timestamp_parse(text, strlen(text), &seconds);
    return seconds;
}

int64_t ksettle__last_write_s(const json_t *object, const char *subresource)
{
    size_t i;
    const json_t *entry;
    int64_t latest = 0;
    json_array_foreach (ksettle__json_at(object, "metadata.managedFields"), i, entry)
        if (ksettle__json_text_is(entry, "subresource", subresource))
            latest = KSETTLE__MAX(latest, ksettle__json_time_at(entry, "time"));
    return latest;
}

int ksettle__names_add(json_t *names, const ksettle__object_name *name, ksettle_error **error)
{
    if (!*name->version || !*name->kind || !*name->name)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "it lists an object with no name, no kind or no version");
    if (json_array_size(names) >= KSETTLE__SOURCE_MAX_OBJECTS)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it lists more than %d objects",
                             KSETTLE__SOURCE_MAX_OBJECTS);

    const char *group = ksettle__text_or(name->group, "");
    json_t *manifest = json_pack("{ss++ ss s{ss ss*}}", "apiVersion", group, *group ? "/" : "",
                                 name->version, "kind", name->kind, "metadata", "name", name->name,
                                 "namespace", ksettle__text_or(name->ns, NULL));
    return json_array_append_new(names, manifest) ? KSETTLE__NOMEM(error) : 0;
}

void ksettle__children_add(ksettle__children *children, const ksettle__object_name *name)
{
    if (!children->error)
        ksettle__names_add(children->objects, name, &children->error);
}

void ksettle__link_set(ksettle__link *link, ksettle__link_state state, ksettle_state trouble,
                       const char *format, ...)
{
    char why[sizeof link->why]; /* the arguments may hold the link's own */
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(why, sizeof why, format, args);
    va_end(args);
    memcpy(link->why, why, sizeof why);
    link->state = state;
    link->trouble = trouble;
}
