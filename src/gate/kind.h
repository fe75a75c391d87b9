/* What a gate knows of one kind. It keeps its own copies, as items may outlast the client. */
#ifndef KSETTLE_GATE_KIND_H
#define KSETTLE_GATE_KIND_H

#include "base/ring.h"
#include "client/kube/catalog.h"
#include "gate/io.h"
#include "gate/pods/workload.h"
#include "gate/settings.h"

/* Whether the objects of a custom kind have a status. That is asked once one shows none. */
typedef enum ksettle__kind_schema {
    KSETTLE__KIND_UNASKED,
    KSETTLE__KIND_ASKED,
    KSETTLE__KIND_HAS_STATUS,
    KSETTLE__KIND_NO_STATUS,
} ksettle__kind_schema;

/* What a kind means for the gate's view of its cluster. */
typedef enum ksettle__kind_standing {
    KSETTLE__KIND_KNOWN, /* it is served, or no target is of it */
    KSETTLE__KIND_UNKNOWN,
    KSETTLE__KIND_NOT_SERVED,
    KSETTLE__KIND_REMOVED, /* it is not served, and the wait is for its objects to go */
    KSETTLE__KIND_STANDINGS,
} ksettle__kind_standing;

typedef struct ksettle__gate_kind {
    const ksettle__gate_settings *settings;

    /* Until there is a resource these are guesses, and "" where there is none. */
    const ksettle__resource *resource; /* lives only as long as the client */
    const char *api_version;
    const char *group;
    const char *name;
    const char *unversioned; /* a spelling for whichever version is served */
    const char *plural;      /* NULL until there is a resource */
    const char **strings;    /* which holds those */
    ksettle__workload workload;
    ksettle__role role;
    bool namespaced;
    bool is_parent;                             /* it lists what it has applied */
    const struct ksettle__link_kind *link_kind; /* or NULL */

    ksettle_detail detail; /* with which it is watched; DEFAULT until it is */
    ksettle__kind_schema schema;

    /* NULL while it is served; else the error, with any suggestion. */
    char *absence;

    /*
     * If it is absent, then it was removed with its objects, and is not misspelt: it was served
     * before, or a manifest names it in a group that can hold custom resources.
     */
    bool removable;

    /* The rest is the engine's alone. */
    struct ksettle__context *context;
    struct ksettle__spelling *spelling; /* the first */
    uint32_t number;
    ksettle__kind_standing standing;
    ksettle__ring link;      /* among those whose needs have changed */
    ksettle__ring unwatched; /* the targets that no watch covers yet */
    size_t named;            /* how many targets want one */
    bool selected;           /* what the selectors match of it are items */
    bool selection_watched;
    bool is_category;   /* it stands for the custom kinds of "all", until those are known */
    bool has_manifests; /* to compare its objects with */
    ksettle__channel lookup;
    uint64_t missed_since_ms; /* when discovery began to lack it; 0 if it does not */
    uint64_t schema_retry_ms;
    uint32_t schema_tries;
} ksettle__gate_kind;

#endif
