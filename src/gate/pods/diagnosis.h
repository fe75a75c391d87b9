/* Finds the causes of an unfinished item. Lists end in NULL, or are NULL if they are missing. */
#ifndef KSETTLE_GATE_PODS_DIAGNOSIS_H
#define KSETTLE_GATE_PODS_DIAGNOSIS_H

#include "gate/pods/report.h"

/*
 * Adds a cause for any pod that is neither ready nor about to end or go. A Ready pod has one only
 * if a container was restarted, fails its liveness probe, or is a Job's. `events` may be NULL.
 */
void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle_object *const *events,
                           ksettle__pod_report *report);

/* Whether the node controller has marked it, as it does once a kubelet has fallen silent. */
bool ksettle__is_on_lost_node(const ksettle_object *pod);

typedef struct ksettle__workload_state {
    const ksettle_object *object;
    ksettle__workload workload;
    ksettle__revision revision;

    /* Whole, of any revision, and sorted by name. A ReplicaSet's healthy ones may be left out. */
    const ksettle_object *const *pods;
    const ksettle_object *const *events; /* the warnings about the object itself */

    /* While a rollout moves, the nodes that it has yet to reach are not lagging. */
    bool moving;
    uint64_t now_ms;
} ksettle__workload_state;

/* Whether trouble in this pod of the workload is a cause. */
bool ksettle__pod_explains(const ksettle__workload_state *state, const ksettle_object *pod);

/* Adds the causes that no single pod shows. */
void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report);

#endif
