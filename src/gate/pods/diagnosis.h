/* Finds the causes of an unfinished item. Lists of events are as in events.h. */
#ifndef KSETTLE_GATE_PODS_DIAGNOSIS_H
#define KSETTLE_GATE_PODS_DIAGNOSIS_H

#include "gate/pods/evidence.h"

/*
 * Adds a cause for any pod that is neither ready nor about to end or go. A Ready pod has one only
 * if a container was restarted, fails its liveness probe, or is a Job's. `events` may be NULL.
 */
void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle_object *const *events,
                           ksettle__pod_report *report);

/* Whether the node controller has marked it, as it does once a kubelet has fallen silent. */
bool ksettle__is_on_lost_node(const ksettle_object *pod);

typedef struct ksettle__workload_state {
    const ksettle__evidence *evidence;
    ksettle__revision revision;

    /* Entries of any revision, sorted by name. A ReplicaSet's healthy pods may be left out. */
    const ksettle__vector *pods;
    const ksettle_object *const *events; /* the warnings about the object itself */
} ksettle__workload_state;

/* Adds the causes of those pods that explain its trouble, and those that no single pod shows. */
void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report);

#endif
