/* What a gate knows of one kind. It keeps its own copies, as items may outlast the client. */
#ifndef KSETTLE_GATE_ENGINE_KIND_H
#define KSETTLE_GATE_ENGINE_KIND_H

#include "gate/pods/workload.h"

struct ksettle__engine;
struct ksettle__gate_settings;

typedef struct ksettle__target_kind {
    struct ksettle__engine *engine;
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
    bool namespaced;
    bool resolved;
    bool absent;    /* the cluster said that it serves no such kind */
    bool removable; /* if so, it was removed with its objects, and is not misspelt */
} ksettle__target_kind;

/* Sets the API version, the group, the name, the workload and the role. False without memory. */
bool ksettle__target_kind_describe(ksettle__target_kind *kind, const char *api_version,
                                   const char *name);
void ksettle__target_kind_free(ksettle__target_kind *kind);

/* The least that the settings need of its objects. */
ksettle_detail ksettle__target_kind_detail(const ksettle__target_kind *kind,
                                           const struct ksettle__gate_settings *settings,
                                           bool named);

#endif
