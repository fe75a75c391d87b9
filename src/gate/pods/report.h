/* A pod report: what the pods, ReplicaSets and events of one item show. */
#ifndef KSETTLE_GATE_PODS_REPORT_H
#define KSETTLE_GATE_PODS_REPORT_H

#include "base/vector.h"

#include <ksettle/gate.h>

enum {
    KSETTLE__MAX_CAUSES = 8,
    KSETTLE__PODS_NAMED = 5,
};

/* One thing that is wrong with one pod, or with the item itself. */
typedef struct ksettle__symptom {
    const char *reason;
    const char *container; /* or NULL */
    const char *pod;       /* or NULL */
    char message[600];
    int32_t exit_code;
    bool harmful;
    bool vague;        /* another message for the same trouble would say more */
    bool sticky;       /* the first message that is not vague stands */
    bool has_log;      /* the container's log is worth reading */
    bool previous_log; /* and that is the log of its previous run */
} ksettle__symptom;

/* Symptoms that are alike. The strings are those that `shown` points to. */
typedef struct ksettle__cause {
    ksettle_cause shown;
    char *reason;
    char *container;
    char *message;
    char *log;
    char *pods[KSETTLE__PODS_NAMED + 1];
    bool vague;
    bool sticky;
    bool has_log;
    bool previous_log;
} ksettle__cause;

typedef struct ksettle__pod_report {
    int64_t generation;     /* of the item; it says nothing of another */
    ksettle__vector causes; /* harmful ones first */
    char *replica_set;      /* a Deployment's current one, or NULL */
    char *leftover;         /* the first pod that is old or terminating */
    uint32_t leftover_count;
    bool pods_counted;
    bool failed; /* memory ran out, and it is incomplete */
} ksettle__pod_report;

/* NULL without memory. */
ksettle__pod_report *ksettle__report_new(int64_t generation);
void ksettle__report_free(ksettle__pod_report *report);

void ksettle__report_add(ksettle__pod_report *report, const ksettle__symptom *symptom);

/* Adds the causes that were found in one pod. NULL means that memory ran out. */
void ksettle__report_merge(ksettle__pod_report *report, const ksettle__pod_report *of_pod);

/* Keeps the first pull error: later back-off messages say less. `earlier` may be NULL. */
void ksettle__report_recall(ksettle__pod_report *report, const ksettle__pod_report *earlier);

/* Whether two reports would be shown alike. NULL is like a report in which nothing was found. */
bool ksettle__report_alike(const ksettle__pod_report *a, const ksettle__pod_report *b);

#endif
