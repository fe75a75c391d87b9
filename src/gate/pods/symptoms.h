/* Reads why one pod is not ready, from its status and its events alone. */
#ifndef KSETTLE_GATE_PODS_SYMPTOMS_H
#define KSETTLE_GATE_PODS_SYMPTOMS_H

#include "gate/pods/report.h"

/*
 * Adds a cause for any pod that is neither ready nor about to end or go. A Ready pod has one only
 * if a container was restarted, fails its liveness probe, or is a Job's. `events` may be NULL.
 */
void ksettle__diagnose_pod(const ksettle_object *pod, const ksettle_object *const *events,
                           ksettle__pod_report *report);

#endif
