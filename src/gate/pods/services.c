#include "gate/pods/services.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    PATH_SIZE = 80
};

typedef struct service {
    const char *ns;
    const char *name; /* NULL if there is none in this place */
} service;

static bool has_selector(const ksettle_object *object)
{
    /* The API server leaves out one that is empty. */
    return ksettle_object_has(object, "spec.selector") &&
           strcmp(ksettle_object_string(object, "spec.type", ""), "ExternalName") != 0;
}

static const char *text_at(const ksettle_object *object, const char *list, size_t index,
                           const char *field)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s.%zu.%s", list, index, field);
    return ksettle_object_string(object, path, NULL);
}

/* False past the last place. */
static bool service_at(ksettle__role role, const ksettle_object *object, size_t index, service *out)
{
    *out = (service){0};
    if (role == KSETTLE__WEBHOOKS) {
        *out = (service){text_at(object, "webhooks", index, "clientConfig.service.namespace"),
                         text_at(object, "webhooks", index, "clientConfig.service.name")};
        if (!out->ns)
            out->name = NULL;
        return text_at(object, "webhooks", index, "name") != NULL;
    }
    if (role == KSETTLE__API_SERVICE)
        *out = (service){ksettle_object_string(object, "spec.service.namespace", "default"),
                         ksettle_object_string(object, "spec.service.name", NULL)};
    else if (role == KSETTLE__SERVICE && index == 0 && has_selector(object))
        *out = (service){ksettle_object_namespace(object), ksettle_object_name(object)};
    return index == 0;
}

const char *ksettle__services_namespace(ksettle__role role, const ksettle_object *object)
{
    const char *ns = NULL;
    service each;
    for (size_t i = 0; service_at(role, object, i, &each); i++) {
        if (each.name && ns && strcmp(ns, each.ns) != 0)
            return KSETTLE_ALL_NAMESPACES;
        if (each.name)
            ns = each.ns;
    }
    return ns;
}

/* An endpoint that does not say counts as ready. */
static bool has_ready_endpoint(const ksettle_object *slice)
{
    char path[PATH_SIZE];
    for (size_t i = 0; text_at(slice, "endpoints", i, "addresses.0"); i++) {
        snprintf(path, sizeof path, "endpoints.%zu.conditions.ready", i);
        if (ksettle_object_bool(slice, path, true))
            return true;
    }
    return false;
}

static bool is_serving(const ksettle__pod_index *index, service wanted)
{
    char key[KSETTLE__KEY_SIZE];
    const ksettle__pod_group *slices =
        ksettle__pod_index_group(index, ksettle__name_key(key, wanted.ns, "Service", wanted.name));
    const ksettle_object *slice;
    for (ksettle__ring *cursor = NULL; (slice = ksettle__pod_group_next(slices, &cursor));)
        if (has_ready_endpoint(slice))
            return true;
    return false;
}

void ksettle__check_services(const ksettle__evidence *evidence, ksettle__pod_report *report)
{
    service each;
    report->services_checked = true;
    for (size_t i = 0; service_at(evidence->role, evidence->object, i, &each); i++) {
        if (each.name && !is_serving(evidence->indexes[KSETTLE__ENDPOINT_SLICES], each)) {
            report->idle_service = ksettle__text_new("%s/%s", each.ns, each.name);
            report->failed |= !report->idle_service;
            return;
        }
    }
}
