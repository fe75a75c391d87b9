/* Whose a pod is. No I/O. */
#ifndef KSETTLE_GATE_LINEAGE_H
#define KSETTLE_GATE_LINEAGE_H

#include "gate/item.h"

/*
 * The name of the Deployment that made a pod, if one did. It is read from the name of the pod's
 * ReplicaSet, which may have been deleted while the pod is still terminating.
 */
bool ksettle__deployment_of(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE]);

/* A workload's selector as text, or "" where that is not known. NULL without memory. */
char *ksettle__selector_of(const ksettle_item *item);

/* A NULL selector matches nothing. */
bool ksettle__selects(const char *selector, const ksettle_object *object);

/* What is known of the ReplicaSet that controls a pod. */
typedef struct ksettle__parent {
    const ksettle_object *set; /* or NULL */
    bool looked_for;
} ksettle__parent;

/*
 * Whether a pod is the workload's, or was. That takes in the pods of an earlier workload of its
 * name, and those that its selector matches and no other workload claims.
 */
bool ksettle__descends(const ksettle_object *pod, ksettle__parent parent, const ksettle_item *item,
                       const char *selector);

#endif
