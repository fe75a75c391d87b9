/*
 * The watches beneath a gate's targets, of pods, events and the like. Each is shared by the items
 * that need it. The first few of a type have one workload's selector, the next few a namespace
 * each, and past those one takes in the whole cluster, if that is allowed.
 */
#ifndef KSETTLE_GATE_CLUSTER_POD_WATCHES_H
#define KSETTLE_GATE_CLUSTER_POD_WATCHES_H

#include "gate/cluster/watch.h"
#include "gate/pods/needs.h"

typedef struct ksettle__pod_watch {
    ksettle__watch watch;
    ksettle__need need;   /* the one that it was opened for, or a wider one */
    const char **strings; /* its namespace and its label selector */
    ksettle__pod_filter filter;
    ksettle__pod_index index;
    size_t users;
    uint64_t listed_ms;
    uint64_t idle_since_ms;
    uint64_t relist_ms; /* when to list what its filter should have kept; 0 if there is no need */
    uint32_t relists;
    bool optional_scope; /* it spans namespaces only to save watches */
    bool too_wide;       /* and that was forbidden, so its users must acquire others */
} ksettle__pod_watch;

/* Whether watches for these needs would stay within the limit on watches. */
bool ksettle__pod_watches_have_room(const ksettle__cluster *cluster, const ksettle__need *needs,
                                    size_t count);

/* It may be wider than was asked for. NULL if it failed, which ends the gate. */
ksettle__pod_watch *ksettle__pod_watch_acquire(ksettle__cluster *cluster, const ksettle__need *need,
                                               uint64_t now_ms);
void ksettle__pod_watch_release(ksettle__pod_watch *watch, uint64_t now_ms);

/* Gives the evidence the watch's index, or the reason why there is none. */
void ksettle__pod_watch_give(ksettle__pod_watch *watch, ksettle__evidence *evidence);

/* Finds objects in any of the cluster's watches. */
ksettle__lookup ksettle__pod_watches_lookup(const ksettle__cluster *cluster);

/* An item is new: has those watches list again that may have filtered out something of its. */
void ksettle__pod_watches_recall(ksettle__cluster *cluster, const char *ns, const char *name,
                                 uint64_t now_ms);

/* Sets `pods_pending`, `pods_stale` and `unconfirmed` where these watches give cause. */
void ksettle__pod_watches_add_health(const ksettle__cluster *cluster,
                                     ksettle__cluster_health *health);

/* When a watch that is in use and has yet to answer was last heard from; 0 if never. */
uint64_t ksettle__pod_watches_progress_ms(const ksettle__cluster *cluster);

/* Makes those lists, and closes idle watches, if the cluster's `upkeep_ms` has come. */
void ksettle__pod_watches_keep_up(ksettle__cluster *cluster, uint64_t now_ms);
void ksettle__pod_watches_free(ksettle__cluster *cluster);

#endif
