/*
 * The watches beneath a gate's targets, of pods, events and the like. Each is shared by the items
 * that need it. The first few of a type have their workloads' selector, the next few a namespace
 * each, and past those one takes in the whole cluster, if that is allowed.
 */
#ifndef KSETTLE_GATE_ENGINE_POD_WATCHES_H
#define KSETTLE_GATE_ENGINE_POD_WATCHES_H

#include "gate/engine/internal.h"
#include "gate/pods/needs.h"

struct ksettle__pod_watch {
    ksettle__gate_watch watch;
    ksettle__need need; /* the one that it was opened for, or a wider one */
    ksettle__pod_filter filter;
    ksettle__pod_index index;
    uint64_t listed_ms;
    uint64_t idle_since_ms;
    uint64_t relist_ms; /* when to list what its filter should have kept; 0 if there is no need */
    uint32_t relists;
    bool optional_scope; /* it spans namespaces only to save watches */
    bool too_wide;       /* and that was forbidden, so its users must acquire others */
    char label_selector[];
};

/* Whether watches for these needs would stay within the limit on watches. */
bool ksettle__pod_watches_have_room(const ksettle__context *context, const ksettle__need *needs,
                                    size_t count);

/* It may be wider than was asked for. NULL if it failed, which ends the gate. */
ksettle__pod_watch *ksettle__pod_watch_acquire(ksettle__context *context,
                                               const ksettle__need *need);
void ksettle__pod_watch_release(ksettle__pod_watch *watch);

/* Gives the evidence the watch's index, or the reason why there is none. */
void ksettle__pod_watch_give(ksettle__pod_watch *watch, ksettle__evidence *evidence);

/* Finds objects in any of the context's watches. */
ksettle__lookup ksettle__pod_watches_lookup(const ksettle__context *context);

/* Lists again where that is due, and closes idle watches. */
void ksettle__pod_watches_keep_up(ksettle__context *context);

#endif
