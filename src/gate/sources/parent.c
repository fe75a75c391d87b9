/* Which kinds are links, and what the gate does with any of them. */
#include "gate/sources/parent.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const ksettle__link_kind *ksettle__link_kind_of(const char *group, const char *kind)
{
    static const ksettle__link_kind *const tables[] = {ksettle__flux_kinds, ksettle__argo_kinds,
                                                       ksettle__canary_kinds,
                                                       ksettle__certificate_kinds};
    for (size_t i = 0; i < KSETTLE__COUNT(tables); i++)
        for (const ksettle__link_kind *each = tables[i]; each->kind; each++)
            if (strcmp(each->kind, kind) == 0 && strcmp(each->group, group) == 0)
                return each;
    return NULL;
}

bool ksettle__parent_ignores(const ksettle_object *child)
{
    static const char *const annotations[][2] = {
        {"kustomize.toolkit.fluxcd.io/ssa", "ignore"},
        {"argocd.argoproj.io/ignore-healthcheck", "true"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(annotations); i++) {
        const char *value = ksettle_object_annotation(child, annotations[i][0]);
        if (value && strcasecmp(value, annotations[i][1]) == 0)
            return true;
    }
    return false;
}

bool ksettle__has_parent(const ksettle_object *object)
{
    return ksettle_object_label(object, "kustomize.toolkit.fluxcd.io/name") ||
           ksettle_object_label(object, "helm.toolkit.fluxcd.io/name") ||
           ksettle_object_label(object, "app.kubernetes.io/instance") ||
           ksettle_object_annotation(object, "argocd.argoproj.io/tracking-id") ||
           ksettle_object_controlling_owner(object);
}

/*
 * Argo CD's mark begins with NAME, or with NAMESPACE_NAME outside its own namespace, which only an
 * Application tells. Its label is one that charts set too, so that counts only on its own kinds.
 */
bool ksettle__name_applier(const ksettle_object *object, const json_t *json,
                           ksettle__object_name *name, char text[KSETTLE__SOURCE_NAME_SIZE])
{
    *name = (ksettle__object_name){
        "kustomize.toolkit.fluxcd.io", "v1", "Kustomization",
        ksettle_object_label(object, "kustomize.toolkit.fluxcd.io/namespace"),
        ksettle_object_label(object, "kustomize.toolkit.fluxcd.io/name")};
    if (ksettle_object_controlling_owner(object))
        return false;
    if (name->ns && name->name)
        return true;

    const char *mark = ksettle_object_annotation(object, "argocd.argoproj.io/tracking-id");
    const char *ns = "argocd";
    if (ksettle__text_starts_with(ksettle__json_text_at(json, "apiVersion"), "argoproj.io/")) {
        mark = ksettle__text_or(mark, ksettle_object_label(object, "argocd.argoproj.io/instance"));
        mark = ksettle__text_or(mark, ksettle_object_label(object, "app.kubernetes.io/instance"));
        ns = ksettle__text_or(ksettle__json_text_at(json, "status.controllerNamespace"),
                              ksettle_object_namespace(object));
    }
    if (!mark)
        return false;
    ksettle__text_format(text, KSETTLE__SOURCE_NAME_SIZE, "%.*s", (int)strcspn(mark, ":"), mark);
    *name = (ksettle__object_name){"argoproj.io", "v1alpha1", "Application", ns, text};
    char *underscore = strchr(text, '_');
    if (underscore) {
        *underscore = '\0';
        name->ns = text;
        name->name = underscore + 1;
    }
    return true;
}

int ksettle__link_read(ksettle__link *link, const ksettle_object *object,
                       ksettle__children *children, ksettle_error **error)
{
    json_decref(link->json);
    link->object = object;
    link->source = (ksettle__object_name){0};
    link->json = ksettle_object_json(object);
    *children = (ksettle__children){.objects = json_array(), .sources = json_array()};
    if (link->kind->role == KSETTLE__FETCHES || link->kind->role == KSETTLE__DELIVERS)
        children->place = KSETTLE__CHILDREN_LISTED;
    if (link->json && children->objects && children->sources)
        link->kind->list(link, children);
    else
        children->error = ksettle__error_nomem();
    if (link->source.name && !children->error)
        ksettle__names_add(children->sources, &link->source, &children->error);

    /* The rest of the JSON is kept, and these are most of it. */
    json_t *status = json_object_get(link->json, "status");
    link->status_written_s = ksettle__last_write_s(link->json, "status");
    json_object_del(json_object_get(link->json, "metadata"), "managedFields");
    json_object_del(status, "inventory");
    if (link->kind->role != KSETTLE__GENERATES && !link->is_hidden)
        json_object_del(status, "resources");
    json_object_del(json_object_get(json_object_get(status, "operationState"), "syncResult"),
                    "resources");
    if (!children->error)
        return 0;
    const int rc = ksettle_error_code(children->error);
    ksettle__error_give(error, children->error);
    json_decref(children->objects);
    json_decref(children->sources);
    *children = (ksettle__children){0};
    return rc;
}

void ksettle__link_assess(ksettle__link *link)
{
    assert(link->json);
    link->state = KSETTLE__LINK_CURRENT;
    link->trouble = KSETTLE_STATE_PROGRESSING;
    link->why[0] = '\0';
    link->weaker = NULL;
    link->is_concerned = false;
    link->has_commits = link->kind->role == KSETTLE__APPLIES;
    if (link->kind->assess)
        link->kind->assess(link);
}

void ksettle__link_free(ksettle__link *link)
{
    if (link)
        json_decref(link->json);
    free(link);
}
