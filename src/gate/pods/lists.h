/*
 * Draws an item's pods and events from the indexes. A list is left empty if its index is NULL, and
 * otherwise ends in NULL. Each function returns false without memory.
 */
#ifndef KSETTLE_GATE_PODS_LISTS_H
#define KSETTLE_GATE_PODS_LISTS_H

#include "gate/pods/evidence.h"

/* NULL for a list that was left empty. */
static inline const ksettle_object *const *ksettle__listed(const ksettle__vector *list)
{
    return list->count ? (void *)list->items : NULL;
}

/* A Deployment's ReplicaSets. */
bool ksettle__list_sets(const ksettle__evidence *evidence, ksettle__vector *found);

/* The item's pods, by name. Of another owner's, those of its old ReplicaSets are left out. */
bool ksettle__list_pods(const ksettle__evidence *evidence, ksettle__vector *found);

/* The pods that must drain, which take in those that the workload has inherited. */
bool ksettle__list_drain_pods(const ksettle__evidence *evidence, ksettle__vector *found);

/* The newest warnings about an object, and about the claims of a pod that has no node. */
bool ksettle__list_events(const ksettle__evidence *evidence, const ksettle_object *object,
                          ksettle__vector *found);

/* Changes when that list does. */
uint32_t ksettle__digest_events(const ksettle__evidence *evidence, const ksettle__pod_entry *pod);

/* The evidence type that has the controllers of this kind, or KSETTLE__EVIDENCE_TYPES. */
ksettle__evidence_type ksettle__owned_workload_type(const char *kind);

#endif
