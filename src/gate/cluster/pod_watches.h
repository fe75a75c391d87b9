/*
 * The watches beneath a gate's targets, of pods, events and the like. Each is shared by the items
 * that need it. The first few of a type have one workload's selector, the next few a namespace
 * each, and past those one takes in the whole cluster, if that is allowed.
 */
#ifndef KSETTLE_GATE_CLUSTER_POD_WATCHES_H
#define KSETTLE_GATE_CLUSTER_POD_WATCHES_H

#include "gate/cluster/watch.h"
#include "gate/pods/filter.h"

typedef struct ksettle__pod_watch {
    ksettle__watch watch;
    ksettle__filter filter; /* which has its type */
    ksettle__pod_index index;
    char *ns;       /* may be KSETTLE_ALL_NAMESPACES */
    char *selector; /* of labels; "" for the whole namespace */
    size_t users;
    uint64_t listed_ms;
    uint64_t idle_since_ms;
    uint64_t relist_ms; /* when to list what its filter should have kept; 0 if there is no need */
    uint32_t relists;
    bool optional_scope; /* it spans namespaces only to save watches */
    bool too_wide;       /* and that was forbidden, so its users must acquire others */
} ksettle__pod_watch;

/* Whether a watch of each of the `types`, a bit for each, would stay within the limit on watches.
 */
bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, uint32_t types,
                                    const char *ns);

/* It may be wider than was asked for. NULL if it failed, which ends the gate. */
ksettle__pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster,
                                               ksettle__evidence_type type, const char *ns,
                                               const char *selector);
void ksettle__pod_watch_release(ksettle__pod_watch *watch);

/* The object of that name in any watch of the type, or NULL. */
const ksettle_object *ksettle__pod_watches_find(const ksettle__cluster *cluster,
                                                ksettle__evidence_type type, const char *ns,
                                                const char *name);

/* An item is new: has those watches list again that may have filtered out something of its. */
void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name);

/* When a watch that is in use and has yet to answer was last heard from; 0 if never. */
uint64_t ksettle__pod_watches_progress_ms(const ksettle__cluster *cluster);

/* Makes those lists, and closes idle watches, if the cluster's `upkeep_ms` has come. */
void ksettle__pod_watches_keep_up(ksettle__cluster *cluster);
void ksettle__pod_watches_free(ksettle__cluster *cluster);

#endif
