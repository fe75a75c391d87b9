/* What a gate knows of one kind. It keeps its own copies, as items may outlast the client. */
#ifndef KSETTLE_GATE_ENGINE_KIND_H
#define KSETTLE_GATE_ENGINE_KIND_H

#include "base/ring.h"
#include "gate/pods/workload.h"

struct ksettle__engine;
struct ksettle__context;
struct ksettle__gate_settings;

/* Whether a custom kind has a status. That is asked once an object shows none. */
typedef enum ksettle__kind_status {
    KSETTLE__STATUS_UNASKED,
    KSETTLE__STATUS_TO_ASK,
    KSETTLE__STATUS_ASKED,
    KSETTLE__STATUS_POSSIBLE,
    KSETTLE__STATUS_NONE,
} ksettle__kind_status;

typedef struct ksettle__target_kind {
    struct ksettle__engine *engine;
    struct ksettle__context *context;
    struct ksettle__target_kind *twin; /* has its items, if this is another spelling of that */
    ksettle__ring link;                /* among those whose needs have changed */
    ksettle__ring unwatched;           /* the targets that no watch covers yet */
    size_t named;                      /* how many targets want one */
    uint32_t number;
    char *spelling;    /* as resource.h takes it */
    char *unversioned; /* a spelling for whichever version is served */
    char *api_version; /* these three are guesses until it is resolved; "" if there is none */
    char *group;
    char *name;
    char *plural;  /* NULL until it is resolved, and without a cluster */
    char *absence; /* NULL, or what the cluster's lack of it was said to be, with any suggestion */
    struct ksettle__watched_kind *watched; /* not the engine's to use */
    ksettle__workload workload;
    ksettle__role role;
    ksettle_detail detail;
    ksettle__kind_status status;
    bool selected;   /* what the selectors match of it are items */
    bool has_images; /* a manifest of it names some */
    bool is_parent;  /* it lists what it has applied */
    bool is_watched;
    bool namespaced;
    bool resolved;
    bool absent;    /* the cluster said that it serves no such kind */
    bool removable; /* if so, it was removed with its objects, and is not misspelt */
} ksettle__target_kind;

/* Sets the API version, the group, the name, and what follows from them. False without memory. */
bool ksettle__target_kind_describe(ksettle__target_kind *kind, const char *api_version,
                                   const char *name);
void ksettle__target_kind_free(ksettle__target_kind *kind);

/* The least that the settings need of its objects. */
ksettle_detail ksettle__target_kind_detail(const ksettle__target_kind *kind,
                                           const struct ksettle__gate_settings *settings);

#endif
