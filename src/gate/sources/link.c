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
    json_t *manifest = json_pack("{ss++ ss s{ss}}", "apiVersion", group, *group ? "/" : "",
                                 name->version, "kind", name->kind, "metadata", "name", name->name);
    /* Without memory, json_pack() would leave an optional string out in silence. */
    const bool complete =
        ksettle__json_put_text(json_object_get(manifest, "metadata"), "namespace", name->ns);
    if (!ksettle__json_append(names, ksettle__json_finish(manifest, complete)))
        return KSETTLE__NOMEM(error);
    return 0;
}

json_t *ksettle__chain_json_at(ksettle__chain *chain, const ksettle_object *object,
                               const char *path)
{
    json_t *json = object ? ksettle_object_json_at(object, path) : NULL;
    chain->out_of_memory |= object && !json && ksettle_object_has(object, path);
    return json;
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
