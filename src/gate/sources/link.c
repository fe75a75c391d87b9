/* What every kind of link reads and answers with. */
#include "base/error.h"
#include "base/text.h"
#include "gate/sources/parent.h"

#include <string.h>

bool ksettle__json_text_is(const json_t *object, const char *path, const char *text)
{
    return strcmp(ksettle__json_text_at(object, path), text) == 0;
}

int ksettle__names_add(json_t *names, const ksettle__object_name *name, ksettle_error **error)
{
    const char *missing = NULL;
    if (!*name->version)
        missing = "version";
    else if (!*name->kind)
        missing = "kind";
    else if (!*name->name)
        missing = "name";
    if (missing)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "it lists an object that has no %s", missing);
    if (json_array_size(names) >= KSETTLE__SOURCE_MAX_OBJECTS)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it lists more than %d objects",
                             KSETTLE__SOURCE_MAX_OBJECTS);

    const char *group = ksettle__text_or(name->group, "");
    json_t *manifest = json_pack("{ss++ ss s{ss ss*}}", "apiVersion", group, *group ? "/" : "",
                                 name->version, "kind", name->kind, "metadata", "name", name->name,
                                 "namespace", ksettle__text_or(name->ns, NULL));
    return json_array_append_new(names, manifest) ? KSETTLE__NOMEM(error) : 0;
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
