/* What a gate knows of one kind. It keeps its own copies, as items may outlast the client. */
#ifndef KSETTLE_GATE_KIND_H
#define KSETTLE_GATE_KIND_H

#include <ksettle/resource.h>
#include <ksettle/status.h>

struct ksettle__ledger;
struct ksettle__gate_settings;

/* The kinds whose pods a gate can find. */
typedef enum ksettle__workload {
    KSETTLE__NO_WORKLOAD,
    KSETTLE__DEPLOYMENT,
    KSETTLE__STATEFUL_SET,
    KSETTLE__DAEMON_SET,
    KSETTLE__REPLICA_SET,
    KSETTLE__JOB,
    KSETTLE__POD,
} ksettle__workload;

typedef struct ksettle__target_kind {
    struct ksettle__ledger *ledger;
    char *spelling;    /* as resource.h takes it */
    char *unversioned; /* a spelling for whichever version is served */
    char *api_version; /* these three are guesses until it is resolved; "" if there is none */
    char *group;
    char *name;
    char *plural;                     /* NULL until it is resolved, and without a cluster */
    const ksettle_resource *resource; /* likewise; not to be used once the gate is closed */
    char *absence; /* NULL, or what the cluster's lack of it was said to be, with any suggestion */
    uint64_t missed_since_ms; /* when discovery began to lack it; 0 if it does not */
    ksettle__workload workload;
    ksettle_detail detail;
    bool namespaced;
    bool resolved;
    bool resolving;
    bool absent; /* the cluster said that it serves no such kind */

    /*
     * If absent, it has been removed with its objects, and is not misspelt: it was served before,
     * or a manifest names it in a group that can hold custom resources.
     */
    bool removable;
} ksettle__target_kind;

/* Sets the API version, the group, the name and the workload. False without memory. */
bool ksettle__target_kind_describe(ksettle__target_kind *kind, const char *api_version,
                                   const char *name);
void ksettle__target_kind_free(ksettle__target_kind *kind);

/* The least that the settings need of its objects. */
ksettle_detail ksettle__target_kind_detail(const ksettle__target_kind *kind,
                                           const struct ksettle__gate_settings *settings,
                                           bool named);

/* Whether it keeps a number of pods running, and says which generation its status is for. */
bool ksettle__workload_has_replicas(ksettle__workload workload);

/* For such a kind. */
bool ksettle__generation_observed(const ksettle_object *object);

bool ksettle__condition_true(const ksettle_object *object, const char *type);

#endif
