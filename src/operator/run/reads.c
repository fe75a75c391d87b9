/* What a run reads: its controller's caches, and templates. */
#include "base/error.h"
#include "base/text.h"
#include "operator/run/owner.h"
#include "operator/run/run.h"

#include <stdlib.h>
#include <string.h>

/* NULL, and the run fails, unless the caches can tell what exists there. */
static const ksettle_resource *watched(ksettle_run *run, const char *name, const char *ns)
{
    if (run->cut_off)
        return NULL;
    const ksettle_resource *resource = run->context->host->find_resource(run, name);
    if (ksettle__caches_cover(&run->context->caches, resource, ns))
        return resource;
    ksettle__run_seal(run,
                      ksettle__error_new(KSETTLE_EINVAL,
                                         "the controller does not watch %s in namespace %s, or has "
                                         "yet to list them",
                                         name ? name : "(null)", ns));
    return NULL;
}

const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource, const char *ns,
                                      const char *name)
{
    if (run->cut_off || !name)
        return NULL;
    if (ksettle__text_empty(ns))
        ns = ksettle__run_default_ns(run);
    return ksettle__caches_get(&run->context->caches, watched(run, resource, ns), ns, name);
}

const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource, const char *name)
{
    const ksettle_object *object = ksettle_run_get(run, resource, NULL, name);
    return ksettle__controls(run->object, object) ? object : NULL;
}

static void free_list(void *list)
{
    for (const ksettle_object **at = list; *at; at++)
        ksettle_object_unref(*at);
    free(list);
}

static const ksettle_object *const no_objects[] = {NULL};

/* With an owner, only what that controls. */
static const ksettle_object *const *list(ksettle_run *run, const char *spelling, const char *ns,
                                         const char *label_selector, const ksettle_object *owner)
{
    const ksettle_resource *resource = watched(run, spelling, ns);
    if (!resource)
        return no_objects;
    ksettle_query query = {.size = sizeof query, .label_selector = label_selector};
    if (ksettle_resource_namespaced(resource) && strcmp(ns, KSETTLE_ALL_NAMESPACES) != 0)
        query.ns = ns;
    if (owner)
        query.owner_uid = ksettle_object_uid(owner);

    ksettle__vector found = {0};
    ksettle_error *error = NULL;
    const ksettle_object **objects = NULL;
    if (ksettle__caches_find(&run->context->caches, resource, &query, &found, &error) == 0)
        objects = calloc(found.count + 1, sizeof(const ksettle_object *));
    for (size_t i = 0, count = 0; objects && i < found.count; i++)
        if (!owner || ksettle__controls(owner, found.items[i]))
            objects[count++] = ksettle_object_ref(found.items[i]);
    ksettle__vector_free(&found);
    if (!objects) {
        ksettle__run_seal(run, error ? error : ksettle__error_nomem());
        return no_objects;
    }
    return ksettle_run_defer(run, free_list, objects) ? objects : no_objects;
}

const ksettle_object *const *ksettle_run_list(ksettle_run *run, const char *resource,
                                              const char *ns, const char *label_selector)
{
    if (ksettle__text_empty(ns))
        ns = ksettle__run_default_ns(run);
    return list(run, resource, ns, label_selector, NULL);
}

const ksettle_object *const *ksettle_run_children(ksettle_run *run, const char *resource)
{
    if (!run->object)
        return no_objects;
    return list(run, resource, *run->ns ? run->ns : KSETTLE_ALL_NAMESPACES, NULL, run->object);
}

json_t *ksettle_run_template(ksettle_run *run, const char *yaml, json_t *values)
{
    json_t *object;
    ksettle_error *error = NULL;
    if (ksettle_template_fill(yaml, values, run->object, &object, &error) != 0)
        ksettle__run_seal(run, error);
    json_decref(values);
    return object;
}
