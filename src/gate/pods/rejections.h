/* Finds pods that the kubelet turned away, such as for OutOfcpu or NodeAffinity. */
#ifndef KSETTLE_GATE_PODS_REJECTIONS_H
#define KSETTLE_GATE_PODS_REJECTIONS_H

#include "gate/pods/report.h"

/*
 * Sets the report's `rejection` and `admitted_at`, from which ksettle__report_recall() makes the
 * cause. `pods` are whole and end in NULL; a ReplicaSet's healthy ones may be left out.
 */
void ksettle__find_rejection(const ksettle_object *object, ksettle__workload workload,
                             ksettle__revision revision, const ksettle_object *const *pods,
                             ksettle__pod_report *report);

#endif
