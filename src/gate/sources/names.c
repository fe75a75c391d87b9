#include "gate/sources/names.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

static const char *missing_part(const ksettle__object_name *name)
{
    if (ksettle__text_empty(name->version))
        return "version";
    if (ksettle__text_empty(name->kind))
        return "kind";
    if (ksettle__text_empty(name->name))
        return "name";
    return NULL;
}

static json_t *new_api_version(const ksettle__object_name *name)
{
    if (ksettle__text_empty(name->group))
        return json_string(name->version);
    return json_sprintf("%s/%s", name->group, name->version);
}

int ksettle__names_add(json_t *names, const ksettle__object_name *name, ksettle_error **error)
{
    const char *missing = missing_part(name);
    if (missing)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "it lists an object that has no %s", missing);
    if (json_array_size(names) >= KSETTLE__SOURCE_MAX_OBJECTS)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "it lists more than %d objects",
                             KSETTLE__SOURCE_MAX_OBJECTS);

    json_t *manifest = json_pack("{so ss s{ss}}", "apiVersion", new_api_version(name), "kind",
                                 name->kind, "metadata", "name", name->name);
    if (json_array_append_new(names, manifest))
        return KSETTLE__NOMEM(error);
    json_t *metadata = json_object_get(manifest, "metadata");
    if (!ksettle__text_empty(name->ns) &&
        json_object_set_new(metadata, "namespace", json_string(name->ns)))
        return KSETTLE__NOMEM(error);
    if (name->ignore &&
        json_object_set_new(metadata, "annotations",
                            json_pack("{ss}", KSETTLE__IGNORE_ANNOTATION, name->ignore)))
        return KSETTLE__NOMEM(error);
    return 0;
}
