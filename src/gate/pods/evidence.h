/* What is known beneath one item, in the indexes of the watches that it uses. */
#ifndef KSETTLE_GATE_PODS_EVIDENCE_H
#define KSETTLE_GATE_PODS_EVIDENCE_H

#include "gate/pods/index.h"
#include "gate/pods/workload.h"

typedef enum ksettle__evidence_type {
    KSETTLE__PODS, /* whole, but only those that can tell something */
    KSETTLE__REPLICA_SETS,
    KSETTLE__EVENTS,
    KSETTLE__DRAIN_PODS, /* every pod, with little of each */

    /* For other owners, whose pods have no names to be known by. */
    KSETTLE__OWNED_PODS,
    KSETTLE__OWNED_EVENTS,
    KSETTLE__OWNED_REPLICA_SETS,
    KSETTLE__OWNED_DEPLOYMENTS,
    KSETTLE__OWNED_STATEFUL_SETS,
    KSETTLE__OWNED_DAEMON_SETS,
    KSETTLE__OWNED_JOBS,

    KSETTLE__CLAIM_EVENTS, /* those that say that a claim waits for its first consumer */

    /* No owner leads from these to the items that they bear on. */
    KSETTLE__CLAIM_PODS, /* those that are pending, and have a claim */
    KSETTLE__ENDPOINT_SLICES,
    KSETTLE__SET_STATES, /* ReplicaSets and Jobs with their status, for pods that have failed */
    KSETTLE__JOB_STATES,
    KSETTLE__EVIDENCE_TYPES,
} ksettle__evidence_type;

/* The workloads that may stand between another owner and its pods. */
#define KSETTLE__FIRST_OWNED_WORKLOAD KSETTLE__OWNED_REPLICA_SETS
#define KSETTLE__LAST_OWNED_WORKLOAD KSETTLE__OWNED_JOBS

enum {
    KSETTLE__LONGEST_OWNER_CHAIN = 3 /* such as a ReplicaSet, a Deployment and a custom resource */
};

typedef struct ksettle__evidence {
    const ksettle_object *object;
    ksettle__workload workload;
    ksettle__role role;
    const char *selector;                                 /* of the workload; "" if unknown */
    ksettle__pod_index *indexes[KSETTLE__EVIDENCE_TYPES]; /* NULL if unneeded or unreadable */
    bool finds_causes;
    bool checks_history;
    bool moving; /* see ksettle__workload_state */

    ksettle__uptime_rule rule;
    ksettle__pod_uptime *own_uptime; /* for an item that is a pod; kept from one call to the next */
    int32_t pods_needed;             /* how many must have run long enough; 0 for all */
    bool old_pods_count;
    uint64_t listed_ms; /* when the pods were listed, since when only a watch has told of them */
} ksettle__evidence;

static inline ksettle__evidence_type ksettle__pods_type(ksettle__role role)
{
    return role == KSETTLE__OTHER_OWNER ? KSETTLE__OWNED_PODS : KSETTLE__PODS;
}

static inline ksettle__evidence_type ksettle__events_type(ksettle__role role)
{
    return role == KSETTLE__OTHER_OWNER ? KSETTLE__OWNED_EVENTS : KSETTLE__EVENTS;
}

#endif
