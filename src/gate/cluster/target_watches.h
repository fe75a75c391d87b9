/*
 * The watches of a gate's targets. Names share one for each namespace, or one for the cluster where
 * they lie in many. A shared one that is forbidden gives way to narrower ones, down to one a name.
 */
#ifndef KSETTLE_GATE_CLUSTER_TARGET_WATCHES_H
#define KSETTLE_GATE_CLUSTER_TARGET_WATCHES_H

#include "gate/cluster/kinds.h"
#include "gate/cluster/watch.h"

typedef struct ksettle__target_watch {
    ksettle__watch watch;
    ksettle__watched_kind *kind;
    char *description;
    char *ns; /* "" for a kind that has none; may be KSETTLE_ALL_NAMESPACES */
    bool selects;
    size_t count;
    ksettle__name *names[]; /* by namespace and name; none if it selects */
} ksettle__target_watch;

/* Watches these names of a kind that has its resource. It sorts the array, and keeps none of it. */
int ksettle__watch_names(ksettle__watched_kind *kind, ksettle__name **names, size_t count,
                         ksettle_error **error);

/* Ceases to watch a name, if it is watched, so that it can be freed. */
void ksettle__unwatch_name(ksettle__name *name);

/* Watches what the cluster's selectors match of such a kind, unless that is watched already. */
int ksettle__watch_selection(ksettle__watched_kind *kind, ksettle_error **error);

/* Fails as that would for a bad namespace or selector, but sends nothing. */
int ksettle__check_selection(const ksettle__cluster *cluster, ksettle_error **error);

void ksettle__target_watches_free(ksettle__cluster *cluster);

#endif
