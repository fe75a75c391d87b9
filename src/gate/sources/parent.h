/*
 * GitOps objects that apply others: Flux's Kustomization and HelmRelease, and Argo CD's
 * Application. Each function reads the object's whole JSON, with its apiVersion and kind.
 */
#ifndef KSETTLE_GATE_SOURCES_PARENT_H
#define KSETTLE_GATE_SOURCES_PARENT_H

#include "gate/sources/commit.h"
#include "gate/sources/names.h"

typedef enum ksettle__children_place {
    KSETTLE__CHILDREN_UNLISTED, /* the controller has written no list yet */
    KSETTLE__CHILDREN_LISTED,   /* in `objects`, which may be empty */
    KSETTLE__CHILDREN_IN_HELM,  /* in the Helm record that `helm` names */
    KSETTLE__CHILDREN_REMOTE,   /* in the cluster that `cluster` names */
} ksettle__children_place;

typedef struct ksettle__children {
    ksettle__children_place place;

    /*
     * As names.h describes, and the caller's to release; NULL after a failure. Each object that is
     * namespaced has its namespace. Remote children are here too, where the parent lists them.
     */
    json_t *objects;

    struct {
        char name[KSETTLE__SOURCE_NAME_SIZE];
        char ns[KSETTLE__SOURCE_NAME_SIZE]; /* of the record */
        uint32_t revision;
    } helm;

    /* To follow "in", such as "the cluster https://prod.example". */
    char cluster[KSETTLE__SOURCE_NAME_SIZE + 64];
} ksettle__children;

typedef enum ksettle__commit_state {
    KSETTLE__COMMIT_AWAITED, /* the parent's verdict is about another commit */
    KSETTLE__COMMIT_TRIED,   /* it was begun, or failed: the parent may fail, but must not pass */
    KSETTLE__COMMIT_APPLIED,
} ksettle__commit_state;

bool ksettle__is_parent(const char *api_version, const char *kind);

/* Fails with KSETTLE_EPROTO, KSETTLE_ELIMIT or KSETTLE_ENOMEM. The error names the parent. */
int ksettle__parent_children(const json_t *parent, ksettle__children *children,
                             ksettle_error **error);

/* False for a parent that reports no commits, such as the HelmRelease of a published chart. */
bool ksettle__parent_has_commits(const json_t *parent);

/* Whether the two follow one source, so that a commit that reaches one will reach the other. */
bool ksettle__parents_share_source(const json_t *parent, const json_t *other);

/* `applied` receives the revision that the parent did apply last, for a message; or "". */
ksettle__commit_state ksettle__parent_commit(const json_t *parent, const char *commit,
                                             char *applied, size_t applied_size);

#endif
