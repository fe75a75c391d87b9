/*
 * All that a report on a workload may know of one of its pods. It is not given the pod itself, as
 * one summary may stand for a whole cohort (index.h). So it cannot go by a field in which those
 * differ: a fact that it needs is added to the traits, and those then keep such pods apart.
 */
#ifndef KSETTLE_GATE_PODS_SUMMARY_H
#define KSETTLE_GATE_PODS_SUMMARY_H

#include "gate/pods/uptime.h"

/* These are compared as bytes, so leave no padding. */
typedef struct ksettle__pod_traits {
    int32_t deletion_grace_s;
    bool is_deleted;
    bool is_live;
    bool is_ready;
    bool has_finalizer;
    bool is_on_lost_node;
    bool is_rejected;       /* the kubelet turned it away, such as for OutOfcpu or NodeAffinity */
    bool is_past_rejection; /* it was admitted, or waits for something other than the kubelet */
    bool is_undecoded;
} ksettle__pod_traits;

typedef struct ksettle__pod_summary {
    const char *name;
    int64_t time; /* when it was made; the newest of a cohort are listed */
    ksettle__pod_traits traits;
    ksettle__pod_report *causes; /* or NULL */
    ksettle__pod_uptime uptime;  /* what it has seen outlasts a version of the pod */

    /* For the item that listed it last. */
    uint32_t stands_for; /* how many pods */
    bool is_new;
    bool is_controlled;         /* by the item itself */
    const char *outdated_image; /* NULL, or what it has in place of the one that a rule names */
} ksettle__pod_summary;

/* What a message may quote of the one pod that has the summary's name. Each may be "". */
typedef struct ksettle__pod_words {
    const char *uid;
    const char *node;   /* that it is bound to, or meant for */
    const char *reason; /* these two are those of its status */
    const char *message;
} ksettle__pod_words;

ksettle__pod_words ksettle__pod_words_of(const ksettle__pod_summary *summary);

#endif
