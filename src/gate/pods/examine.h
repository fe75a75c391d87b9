/* Makes one item's report from the indexes that hold its pods, ReplicaSets and events. */
#ifndef KSETTLE_GATE_PODS_EXAMINE_H
#define KSETTLE_GATE_PODS_EXAMINE_H

#include "gate/pods/index.h"
#include "gate/pods/workload.h"

typedef enum ksettle__evidence_type {
    KSETTLE__PODS, /* whole, but only those that can explain something */
    KSETTLE__REPLICA_SETS,
    KSETTLE__EVENTS,
    KSETTLE__DRAIN_PODS, /* every pod, with little of each */
    KSETTLE__EVIDENCE_TYPES,
} ksettle__evidence_type;

typedef struct ksettle__evidence {
    const ksettle_object *object;
    ksettle__workload workload;
    const char *selector;                                 /* of the workload; "" if unknown */
    ksettle__pod_index *indexes[KSETTLE__EVIDENCE_TYPES]; /* NULL if unneeded or unreadable */
    bool finds_causes;
    bool moving; /* see ksettle__workload_state */
} ksettle__evidence;

/* NULL without memory. */
ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence);

#endif
