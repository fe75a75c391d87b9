/* Decides from the uptimes of its pods whether an item must be held. */
#ifndef KSETTLE_GATE_PODS_HOLD_H
#define KSETTLE_GATE_PODS_HOLD_H

#include "gate/pods/diagnosis.h"
#include "gate/pods/evidence.h"

/* Sets the report's `hold`, and what goes with it. `entries` are those of the state's pods. */
void ksettle__check_uptime(const ksettle__evidence *evidence, const ksettle__workload_state *state,
                           const ksettle__vector *entries, ksettle__pod_report *report);

#endif
