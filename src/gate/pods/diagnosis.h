/* Finds the causes of an unfinished item. */
#ifndef KSETTLE_GATE_PODS_DIAGNOSIS_H
#define KSETTLE_GATE_PODS_DIAGNOSIS_H

#include "gate/pods/evidence.h"

/*
 * Adds a cause for any pod that is neither ready nor about to end or go. A Ready pod has one only
 * if a container was restarted, fails its liveness probe, or is a Job's.
 */
void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle__event_view *events,
                           ksettle__pod_report *report);

typedef struct ksettle__workload_state {
    const ksettle__evidence *evidence;

    /* Summaries of any revision, sorted by name. A ReplicaSet's healthy pods may be left out. */
    const ksettle__vector *pods;
    const ksettle__event_view *events; /* the warnings about the object itself */
} ksettle__workload_state;

/* Adds the causes of those pods that explain its trouble, and those that no single pod shows. */
void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report);

#endif
