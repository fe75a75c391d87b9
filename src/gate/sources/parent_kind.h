/* What each kind of parent supplies to parent.c. */
#ifndef KSETTLE_GATE_SOURCES_PARENT_KIND_H
#define KSETTLE_GATE_SOURCES_PARENT_KIND_H

#include "gate/sources/parent.h"

typedef struct ksettle__parent_kind {
    const char *group;
    const char *kind;

    /* `children` starts unlisted, with an empty array. */
    int (*children)(const json_t *parent, ksettle__children *children, ksettle_error **error);
    ksettle__commit_state (*commit)(const json_t *parent, const char *commit, char *applied,
                                    size_t applied_size);
    bool (*has_commits)(const json_t *parent);

    /* Describes one source of commits, or gives "" for another sort. False past the last. */
    bool (*source_at)(const json_t *parent, size_t index, char *source, size_t size);
} ksettle__parent_kind;

extern const ksettle__parent_kind ksettle__flux_kustomization;
extern const ksettle__parent_kind ksettle__flux_helm_release;
extern const ksettle__parent_kind ksettle__argo_application;

#endif
