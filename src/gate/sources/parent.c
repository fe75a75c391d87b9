#include "gate/sources/parent.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "gate/sources/parent_kind.h"

#include <assert.h>
#include <string.h>

enum {
    SOURCE_SIZE = 1024,
    MAX_SOURCES = 64, /* of one parent, that are compared */
};

static const ksettle__parent_kind *const kinds[] = {
    &ksettle__flux_kustomization,
    &ksettle__flux_helm_release,
    &ksettle__argo_application,
};

static const ksettle__parent_kind *find_kind(const char *api_version, const char *kind)
{
    for (size_t i = 0; i < KSETTLE__COUNT(kinds); i++) {
        const char *group = kinds[i]->group;
        if (strcmp(kind, kinds[i]->kind) == 0 && ksettle__text_starts_with(api_version, group) &&
            api_version[strlen(group)] == '/')
            return kinds[i];
    }
    return NULL;
}

static const ksettle__parent_kind *kind_of(const json_t *parent)
{
    const ksettle__parent_kind *kind = find_kind(ksettle__json_text_at(parent, "apiVersion"),
                                                 ksettle__json_text_at(parent, "kind"));
    assert(kind);
    return kind;
}

bool ksettle__is_parent(const char *api_version, const char *kind)
{
    return find_kind(api_version, kind);
}

int ksettle__parent_children(const json_t *parent, ksettle__children *children,
                             ksettle_error **error)
{
    const ksettle__parent_kind *kind = kind_of(parent);
    *children = (ksettle__children){.objects = json_array()};
    if (!children->objects)
        return KSETTLE__NOMEM(error);
    const int rc = kind->children(parent, children, error);
    if (rc) {
        json_decref(children->objects);
        *children = (ksettle__children){0};
        ksettle__error_prefix(error, "cannot read the inventory of %s/%s -n %s", kind->kind,
                              ksettle__json_text_at(parent, "metadata.name"),
                              ksettle__json_text_at(parent, "metadata.namespace"));
    }
    return rc;
}

bool ksettle__parent_has_commits(const json_t *parent)
{
    return kind_of(parent)->has_commits(parent);
}

bool ksettle__parents_share_source(const json_t *parent, const json_t *other)
{
    char own[SOURCE_SIZE];
    char others[SOURCE_SIZE];
    for (size_t i = 0; i < MAX_SOURCES; i++) {
        if (!kind_of(parent)->source_at(parent, i, own, sizeof own))
            break;
        for (size_t j = 0; *own && j < MAX_SOURCES; j++) {
            if (!kind_of(other)->source_at(other, j, others, sizeof others))
                break;
            if (strcmp(own, others) == 0)
                return true;
        }
    }
    return false;
}

ksettle__commit_state ksettle__parent_commit(const json_t *parent, const char *commit,
                                             char *applied, size_t applied_size)
{
    assert(ksettle__is_commit(commit) && applied_size > 0);
    *applied = '\0';
    const ksettle__commit_state state =
        kind_of(parent)->commit(parent, commit, applied, applied_size);
    ksettle__text_make_plain(applied);
    return state;
}
