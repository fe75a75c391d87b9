/* A pod report: what the pods, ReplicaSets and events of one item show. */
#ifndef KSETTLE_GATE_PODS_REPORT_H
#define KSETTLE_GATE_PODS_REPORT_H

#include "base/buffer.h"
#include "base/vector.h"
#include "gate/pods/workload.h"

#include <ksettle/gate.h>

enum {
    KSETTLE__MAX_CAUSES = 8,
    KSETTLE__SYMPTOM_SIZE = 600, /* of its message */
    KSETTLE__PODS_NAMED = 5,     /* in a sentence */
    KSETTLE__PODS_LISTED = 10,   /* in a cause */
};

/* One thing that is wrong with one pod, or with the item itself. */
typedef struct ksettle__symptom {
    const char *reason;
    const char *container; /* or NULL */
    const char *pod;       /* or NULL */
    const char *node;      /* of that pod, or NULL */
    uint32_t others;       /* how many more pods have it */
    const char *message;
    int32_t exit_code;
    uint32_t hopeless_ms; /* as in a report */
    bool harmful;
    bool is_crash;
    bool vague;        /* another message for the same trouble would say more */
    bool sticky;       /* the first message that is not vague stands */
    bool is_stage;     /* no trouble, only where the pod stands; not shown while it moves on */
    bool has_log;      /* the container's log is worth reading */
    bool previous_log; /* and that is the log of its previous run */
} ksettle__symptom;

/* Symptoms that are alike. The strings are those that `shown` points to. */
typedef struct ksettle__cause {
    ksettle_cause shown;
    ksettle__symptom symptom; /* the one whose message is shown, without its pod */
    const char **strings;
    char *log;
    char *pods[KSETTLE__PODS_LISTED + 1];
    char *nodes[KSETTLE__PODS_LISTED + 1];
    uint32_t gist; /* the same for messages that differ only in names and numbers */
} ksettle__cause;

/* The newest pod that the kubelet turned away. */
typedef struct ksettle__rejection {
    int64_t made_at;
    uint32_t uid_hash;
    bool is_repeated; /* it is not the first */
    char pod[KSETTLE__NAME_SIZE];
    char node[KSETTLE__NAME_SIZE];
    char message[KSETTLE__SYMPTOM_SIZE];
} ksettle__rejection;

/* What the rule on uptime makes of an item. */
typedef enum ksettle__hold {
    KSETTLE__HOLD_UNCHECKED,
    KSETTLE__HOLD_NONE,
    KSETTLE__HOLD_YOUNG,     /* nothing is wrong, but it is too soon to tell */
    KSETTLE__HOLD_ON_STATUS, /* its pods are not known, so the item itself must stay ready */
    KSETTLE__HOLD_DOUBTED,   /* a container is down, or may be about to be */
} ksettle__hold;

/* What has become of a pod or a Job that failed. */
typedef enum ksettle__history {
    KSETTLE__NOT_YET_REPLACED,
    KSETTLE__REPLACED,
    KSETTLE__EARLIER_RUN, /* of a CronJob, which has run since */
    KSETTLE__FAILURE_STANDS,
} ksettle__history;

typedef struct ksettle__pod_report {
    int64_t generation;     /* of the item; it says nothing of another */
    ksettle__vector causes; /* harmful ones first */
    char *replica_set;      /* a Deployment's current one, or NULL */
    char *leftover;         /* the first pod that is old or terminating */
    uint32_t leftover_count;
    bool pods_counted;

    ksettle__hold hold;
    char *hold_message;      /* while it is young or doubted */
    const char *weaker;      /* NULL, or the lesser evidence that the hold rests on; a constant */
    uint64_t recheck_ms;     /* when time alone will change the hold, or UINT64_MAX */
    bool watch_for_liveness; /* the hold also depends on events */
    bool has_liveness_probe; /* in some pod, so events could show a doubt even after that */

    bool has_crashed;     /* which is the first sign of a crash loop */
    uint32_t hopeless_ms; /* 0; or how soon to fail, as only a new release can mend a cause */
    uint64_t hopeless_since_ms;
    uint64_t retried_by_ms; /* when pods that a quota refused will have been tried again, or 0 */

    ksettle__rejection *rejection; /* or NULL */
    int64_t admitted_at;           /* an earlier report's rejection stands if its pod is newer */

    ksettle__history history;
    char *idle_service; /* the first that has no ready endpoint, or NULL */
    bool services_checked;
    bool unused_claim; /* it is pending only because no pod uses it */

    bool needs_confirmation; /* a watch that lags could be hiding what would hold the item */
    bool lacks_pods;         /* the item's status counts more than were found */
    bool hides_stages;
    bool hides_output; /* what a container wrote or was given */
    bool failed;       /* memory ran out, and it is incomplete */
    const char *note;  /* NULL, or why causes are not followed; a constant */
} ksettle__pod_report;

/* NULL without memory. */
ksettle__pod_report *ksettle__report_new(int64_t generation);
void ksettle__report_free(ksettle__pod_report *report);

/* Takes the message, which is NULL without memory. */
void ksettle__report_hold(ksettle__pod_report *report, ksettle__hold hold, char *message);

void ksettle__report_add(ksettle__pod_report *report, const ksettle__symptom *symptom);

/* Adds the causes that were found in one pod, and that `others` have too. */
void ksettle__report_merge(ksettle__pod_report *report, const ksettle__pod_report *of_pod,
                           uint32_t others);

/* Appends text that is the same for two pods only if their causes would merge. Accepts NULL. */
void ksettle__report_put_likeness(ksettle__buffer *out, const ksettle__pod_report *of_pod);

/*
 * Completes a report with what only an earlier one, which may be NULL, still knows: the first pull
 * error, as later back-off messages say less; and pods that have since been deleted.
 */
void ksettle__report_recall(ksettle__pod_report *report, const ksettle__pod_report *earlier);

/* Copies the last lines of the cause's log. Without memory they are left out. */
void ksettle__cause_set_log(ksettle__cause *cause, const char *lines);

/* The first cause that has a log that is worth reading, or NULL. Accepts NULL. */
const ksettle__cause *ksettle__report_find_log(const ksettle__pod_report *report);

/* Whether two reports would be shown alike. NULL is like a report in which nothing was found. */
bool ksettle__report_alike(const ksettle__pod_report *a, const ksettle__pod_report *b);

#endif
