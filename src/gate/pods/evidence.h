/* All that a report on one item is made from: what is asked about it, and what the watches hold. */
#ifndef KSETTLE_GATE_PODS_EVIDENCE_H
#define KSETTLE_GATE_PODS_EVIDENCE_H

#include "gate/pods/index.h"
#include "gate/pods/workload.h"
#include "gate/settings.h"

/* The kinds of watch beneath an item. */
typedef enum ksettle__evidence_type {
    KSETTLE__PODS,         /* whole, but only the items' own; see filter.h */
    KSETTLE__ALL_PODS,     /* the status of each, to count those that must drain */
    KSETTLE__PENDING_PODS, /* those that have a claim */
    KSETTLE__EVENTS,
    KSETTLE__ENDPOINT_SLICES,

    /* The rest are the controllers that may stand between an item and its pods. */
    KSETTLE__REPLICA_SETS,
    KSETTLE__DEPLOYMENTS,
    KSETTLE__STATEFUL_SETS,
    KSETTLE__DAEMON_SETS,
    KSETTLE__JOBS,
    KSETTLE__EVIDENCE_TYPES,
} ksettle__evidence_type;

#define KSETTLE__FIRST_CONTROLLER KSETTLE__REPLICA_SETS

/* Why there is no index of some type. */
typedef enum ksettle__missing {
    KSETTLE__MISSING_UNWATCHED,
    KSETTLE__MISSING_AWAITED, /* a list is on its way */
    KSETTLE__MISSING_FAILING, /* the first list has failed, and is being tried again */
    KSETTLE__MISSING_STALE,
    KSETTLE__MISSING_DENIED, /* it is forbidden or not served, and will not come */
} ksettle__missing;

typedef struct ksettle__evidence {
    /* The item. */
    const ksettle_object *object;
    ksettle__workload workload;
    ksettle__role role;
    const char *selector;  /* of a workload's pods; "" if it is not known */
    const char *pod_image; /* NULL, or the image that a rule says its pods must have */
    bool namespaced;
    bool in_trouble;         /* it is unfinished, and not merely held */
    bool goes_well;          /* though it is unfinished, events would add nothing yet */
    bool has_failed;         /* which is its state */
    bool is_finished_job;    /* it has run to its end */
    bool moving;             /* it has changed lately, so pods that lag are no cause yet */
    bool checks_history;     /* it has failed, and its controller may have replaced it */
    bool is_first_look;      /* it has no report yet */
    bool watch_for_liveness; /* as its last report said */

    /* What the gate asks. Without `finds_causes`, pods are read only to count those that drain. */
    const ksettle__gate_settings *settings;
    ksettle__uptime_rule rule; /* which also has the time */
    int32_t pods_needed;       /* how many must have run long enough; 0 for all */
    bool must_see_pods;        /* no confirmation will bring those that the status counts already */
    const char *sampled_pod;   /* NULL, or the one whose node has been asked */

    /* What is known. An index is given only while it is complete and, but for events, fresh. */
    ksettle__pod_index *indexes[KSETTLE__EVIDENCE_TYPES];
    ksettle__missing missing[KSETTLE__EVIDENCE_TYPES]; /* for each index that is NULL */
    ksettle__pod_uptime *own_uptime; /* for an item that is a pod; kept from one call to the next */
    uint64_t started_ms;             /* when the gate did */
    uint64_t listed_ms; /* when the pods were listed, since when only a watch has told of them */
} ksettle__evidence;

static inline bool ksettle__is_missing(const ksettle__evidence *evidence,
                                       ksettle__evidence_type type, ksettle__missing why)
{
    return !evidence->indexes[type] && evidence->missing[type] == why;
}

/* Whether its watch has yet to be started, or to answer at all. */
static inline bool ksettle__is_unanswered(const ksettle__evidence *evidence,
                                          ksettle__evidence_type type)
{
    return ksettle__is_missing(evidence, type, KSETTLE__MISSING_UNWATCHED) ||
           ksettle__is_missing(evidence, type, KSETTLE__MISSING_AWAITED);
}

/* Whether it is missing for now. Nothing that rests on it can be concluded until it is back. */
static inline bool ksettle__is_outstanding(const ksettle__evidence *evidence,
                                           ksettle__evidence_type type)
{
    return !evidence->indexes[type] && evidence->missing[type] != KSETTLE__MISSING_UNWATCHED &&
           evidence->missing[type] != KSETTLE__MISSING_DENIED;
}

#endif
