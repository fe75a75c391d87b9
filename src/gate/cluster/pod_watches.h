/* Watches of pods, ReplicaSets and warning events, each shared by the items that need it. */
#ifndef KSETTLE_GATE_CLUSTER_POD_WATCHES_H
#define KSETTLE_GATE_CLUSTER_POD_WATCHES_H

#include "gate/cluster/watch.h"
#include "gate/pods/filter.h"

typedef struct ksettle__pod_watch {
    ksettle__watch watch;
    ksettle__filter filter; /* which has its type */
    ksettle__pod_index index;
    char *ns;
    char *selector; /* of labels; "" for the whole namespace */
    size_t users;
    uint64_t idle_since_ms;
} ksettle__pod_watch;

/* Whether one watch of each type may be acquired in the namespace, within the limit on watches. */
bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, const char *ns);

/* `selector` may be passed over for the whole namespace. NULL if it failed, which ends the gate. */
ksettle__pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster,
                                               ksettle__evidence_type type, const char *ns,
                                               const char *selector);
void ksettle__pod_watch_release(ksettle__pod_watch *watch);

/* The object of that name in any watch of the type, or NULL. */
const ksettle_object *ksettle__pod_watches_find(const ksettle__cluster *cluster,
                                                ksettle__evidence_type type, const char *ns,
                                                const char *name);

/* A selected item is new: lists again where something of its may have been filtered out. */
void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name);

/* Closes the watches that have long been idle, and returns when to call again. */
uint64_t ksettle__pod_watches_sweep(ksettle__cluster *cluster);
void ksettle__pod_watches_free(ksettle__cluster *cluster);

#endif
