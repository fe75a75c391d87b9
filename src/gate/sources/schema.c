#include "gate/sources/schema.h"

#include "base/text.h"
#include "gate/sources/parent.h"

static bool describes(const json_t *schema, const ksettle__resource *resource)
{
    const json_t *kinds = json_object_get(schema, "x-kubernetes-group-version-kind");
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *kind = json_array_get(kinds, i);
        if (ksettle__json_text_is(kind, "group", resource->group) &&
            ksettle__json_text_is(kind, "kind", resource->kind))
            return true;
    }
    return false;
}

static bool has_status_subresource(const json_t *document, const ksettle__resource *resource)
{
    char path[3 * KSETTLE__SOURCE_NAME_SIZE];
    ksettle__text_format(path, sizeof path, "/apis/%s/%s%s/{name}/status", resource->api_version,
                         resource->namespaced ? "namespaces/{namespace}/" : "", resource->plural);
    return json_object_get(json_object_get(document, "paths"), path) != NULL;
}

ksettle__schema ksettle__schema_of(json_t *document, const ksettle__resource *resource)
{
    const char *name;
    json_t *schema;
    json_object_foreach (json_object_get(json_object_get(document, "components"), "schemas"), name,
                         schema) {
        if (!describes(schema, resource))
            continue;
        const json_t *properties = json_object_get(schema, "properties");
        if (!json_is_object(properties) || json_object_get(properties, "status") ||
            json_is_true(json_object_get(schema, "x-kubernetes-preserve-unknown-fields")) ||
            has_status_subresource(document, resource))
            return KSETTLE__SCHEMA_HAS_STATUS;
        return KSETTLE__SCHEMA_NO_STATUS;
    }
    return KSETTLE__SCHEMA_UNKNOWN;
}
