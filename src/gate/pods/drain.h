/* Finds the pods that must go before a workload has drained. */
#ifndef KSETTLE_GATE_PODS_DRAIN_H
#define KSETTLE_GATE_PODS_DRAIN_H

#include "gate/pods/evidence.h"

/* Counts those that are terminating, old or surplus. Both lists end in NULL; `sets` may be NULL. */
void ksettle__count_leftovers(const ksettle__evidence *evidence, const ksettle_object *const *sets,
                              const ksettle_object *const *pods, ksettle__pod_report *report);

#endif
