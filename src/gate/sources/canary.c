/*
 * Flagger's Canary, and an Argo Rollout with a workloadRef. Each takes its pod template from
 * another workload, so its own generation does not say which release its status is about.
 */
#include "base/text.h"
#include "gate/sources/parent.h"

#include <stdlib.h>
#include <string.h>

#define PRIMARY "-primary"

/* False unless it is one of Kubernetes' own. */
static bool name_workload(const ksettle__link *link, const char *path, ksettle__object_name *name)
{
    const json_t *reference = ksettle__json_at(link->json, path);
    *name = (ksettle__object_name){.group = "apps",
                                   .version = "v1",
                                   .kind = ksettle__json_text_at(reference, "kind"),
                                   .ns = ksettle_object_namespace(link->object),
                                   .name = ksettle__json_text_at(reference, "name")};
    return *name->name &&
           (strcmp(name->kind, "Deployment") == 0 || strcmp(name->kind, "DaemonSet") == 0 ||
            strcmp(name->kind, "ReplicaSet") == 0);
}

static int list_rollout(ksettle__link *link, ksettle__children *children, ksettle_error **error)
{
    ksettle__object_name name;
    children->place = KSETTLE__CHILDREN_LISTED;
    if (!name_workload(link, "spec.workloadRef", &name))
        return 0;
    return ksettle__names_add(children->objects, &name, error);
}

static void assess_rollout(ksettle__link *link, ksettle__chain *chain)
{
    ksettle__object_name name;
    if (!name_workload(link, "spec.workloadRef", &name))
        return;
    const ksettle__found found = chain->find(chain, &name);
    const char *observed = ksettle__json_text_at(link->json, "status.workloadObservedGeneration");
    if (found.awaits_release)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING,
                          "waiting for the release to reach %s %s", name.kind, name.name);
    else if (found.object && strtoll(observed, NULL, 10) != ksettle_object_generation(found.object))
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING,
                          "it has not taken up the template of %s %s yet", name.kind, name.name);
}

/* The pods that serve are those of a copy of the target. */
static ksettle__object_name name_primary(ksettle__object_name name,
                                         char out[2 * KSETTLE__SOURCE_NAME_SIZE])
{
    ksettle__text_format(out, (size_t)2 * KSETTLE__SOURCE_NAME_SIZE, "%s" PRIMARY, name.name);
    name.name = out;
    return name;
}

static int list_canary(ksettle__link *link, ksettle__children *children, ksettle_error **error)
{
    ksettle__object_name target;
    char text[2 * KSETTLE__SOURCE_NAME_SIZE];
    children->place = KSETTLE__CHILDREN_LISTED;
    if (!name_workload(link, "spec.targetRef", &target))
        return 0;
    const ksettle__object_name primary = name_primary(target, text);
    const int rc = ksettle__names_add(children->objects, &target, error);
    return rc ? rc : ksettle__names_add(children->objects, &primary, error);
}

/* Flagger adds a suffix to the names of ConfigMaps and Secrets, and to the values of labels. */
static bool is_copy(json_t *original, json_t *copy)
{
    const char *key;
    json_t *value;
    if (json_is_string(original) && json_is_string(copy)) {
        const char *text = json_string_value(copy);
        const size_t size = json_string_length(original);
        return ksettle__text_starts_with(text, json_string_value(original)) &&
               (!text[size] || strcmp(text + size, PRIMARY) == 0);
    }
    if (!json_is_array(original) && !json_is_object(original))
        return original == copy || json_equal(original, copy);
    if (json_array_size(original) != json_array_size(copy) ||
        json_object_size(original) != json_object_size(copy))
        return false;
    for (size_t i = 0; i < json_array_size(original); i++)
        if (!is_copy(json_array_get(original, i), json_array_get(copy, i)))
            return false;
    json_object_foreach (original, key, value)
        if (!is_copy(value, json_object_get(copy, key)))
            return false;
    return true;
}

/* Less what Flagger itself writes there. NULL if the object is absent, or was not kept whole. */
static json_t *template_of(const ksettle_object *workload)
{
    json_t *template = workload ? ksettle_object_json_at(workload, "spec.template") : NULL;
    json_t *metadata = json_object_get(template, "metadata");
    json_t *spec = json_object_get(template, "spec");
    json_object_del(json_object_get(metadata, "annotations"), "flagger-id");
    json_object_del(json_object_get(spec, "nodeSelector"), "flagger.app/scale-to-zero");
    if (!json_object_size(json_object_get(metadata, "annotations")))
        json_object_del(metadata, "annotations");
    if (!json_object_size(json_object_get(spec, "nodeSelector")))
        json_object_del(spec, "nodeSelector");
    return template;
}

/* Flagger looks at the target once in each interval, and until then the last phase stands. */
static void assess_canary(ksettle__link *link, ksettle__chain *chain)
{
    ksettle__object_name name;
    char text[2 * KSETTLE__SOURCE_NAME_SIZE];
    if (!name_workload(link, "spec.targetRef", &name))
        return;
    const ksettle__object_name primary_name = name_primary(name, text);
    const ksettle__found found = chain->find(chain, &name);
    json_t *target = template_of(found.object);
    json_t *primary = template_of(chain->find(chain, &primary_name).object);
    const char *phase = ksettle__json_text_at(link->json, "status.phase");
    const bool has_failed = strcmp(phase, "Failed") == 0;
    const bool at_rest =
        has_failed || strcmp(phase, "Succeeded") == 0 || strcmp(phase, "Initialized") == 0;
    const bool is_promoted = !target || !primary || is_copy(target, primary);
    const uint32_t template = ksettle__json_hash(target);
    json_decref(target);
    json_decref(primary);

    if (!at_rest)
        link->tried_template = template;
    if (found.awaits_release)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING,
                          "waiting for the release to reach %s %s", name.kind, name.name);
    else if (!at_rest || is_promoted || (has_failed && !chain->waits))
        return;
    else if (!has_failed)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_PROGRESSING,
                          "%s %s has changed, and has not been promoted", name.kind, name.name);
    else if (link->tried_template != template)
        ksettle__link_set(link, KSETTLE__LINK_BEHIND, KSETTLE_STATE_DEGRADED,
                          "its last analysis failed, and Flagger has not begun another");
}

const ksettle__link_kind ksettle__canary_kinds[] = {
    {"argoproj.io", "Rollout", KSETTLE__DELIVERS, list_rollout, assess_rollout, true},
    {"flagger.app", "Canary", KSETTLE__DELIVERS, list_canary, assess_canary, true},
    {0},
};
