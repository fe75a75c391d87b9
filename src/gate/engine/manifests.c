#include "gate/engine/manifests.h"

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "gate/engine/items.h"
#include "gate/engine/template.h"
#include "gate/sources/names.h"

#include <stdlib.h>
#include <string.h>

const char *ksettle__manifest_name(const json_t *manifest)
{
    return ksettle__json_text_at(manifest, "metadata.name");
}

const char *ksettle__manifest_namespace(const json_t *manifest, const char *fallback)
{
    const char *ns = ksettle__json_text_at(manifest, "metadata.namespace");
    return *ns ? ns : fallback;
}

int ksettle__name_target(ksettle__target_kind *kind, const char *ns, const char *name,
                         const json_t *manifest, ksettle__origin origin, ksettle_error **error)
{
    /* A pattern, a list or an unexpanded variable names nothing, and so would count as deleted. */
    if (!*name || strpbrk(name, origin == KSETTLE__FROM_ARGUMENT ? "/*?,${" : "/"))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the name of a %s", name,
                             kind->name);
    if (strpbrk(ns, "*/%") || !ns[strspn(ns, ".")])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "\"%s\" cannot be the namespace of %s %s", ns,
                             kind->name, name);
    ksettle__target *target = calloc(1, sizeof *target);
    if (!target)
        return KSETTLE__NOMEM(error);
    const json_t *annotations = ksettle__json_at(manifest, "metadata.annotations");
    target->origin = origin;
    target->ignored = ksettle__says_to_ignore(
        json_string_value(json_object_get(annotations, KSETTLE__IGNORE_ANNOTATION)));
    target->generation = json_integer_value(ksettle__json_at(manifest, "metadata.generation"));
    if (!ksettle__text_copy(&target->id.ns, ns) || !ksettle__text_copy(&target->id.name, name) ||
        !ksettle__text_copy(&target->uid,
                            json_string_value(ksettle__json_at(manifest, "metadata.uid"))) ||
        !ksettle__template_images(manifest, &target->images)) {
        ksettle__target_free(target);
        return KSETTLE__NOMEM(error);
    }
    return ksettle__items_name(kind, target) ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__manifest_kind(ksettle__context *context, const json_t *manifests, size_t index,
                           ksettle__target_kind **kind, ksettle_error **error)
{
    const json_t *manifest = json_array_get(manifests, index);
    const char *api_version = ksettle__json_text_at(manifest, "apiVersion");
    const char *name = ksettle__json_text_at(manifest, "kind");
    if (!*api_version || !*name || !*ksettle__manifest_name(manifest))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "manifest %zu lacks an apiVersion, a kind or a metadata.name",
                             index + 1);
    char spelling[KSETTLE__SPELLING_SIZE];
    *kind = ksettle__items_kind(context, ksettle__spell_kind(spelling, api_version, name),
                                api_version, name);
    return *kind ? 0 : KSETTLE__NOMEM(error);
}
