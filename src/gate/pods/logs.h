/* Chooses the logs that a gate follows: those that it streams, and those that could be lost. */
#ifndef KSETTLE_GATE_PODS_LOGS_H
#define KSETTLE_GATE_PODS_LOGS_H

#include "gate/pods/evidence.h"

/* One run of one container. */
typedef struct ksettle__log_source {
    const char *ns;
    const char *pod;
    const char *container;
    const char *run;  /* tells it from any other */
    const char *item; /* the name of the target that it belongs to */
    void *kind;       /* and that one's kind, which is the caller's to set and use */
    uint32_t since_s; /* how far back to begin; 0 for its start */
    bool ends;        /* it will soon have been read to its end */
    bool quiet;       /* only its last lines are wanted, and not each as it comes */
} ksettle__log_source;

/* Whether it is a Job whose controller deletes a pod that fails, and its log with it. */
bool ksettle__loses_its_pods(ksettle__workload workload, const ksettle_object *object);

bool ksettle__follows_logs(const ksettle__evidence *evidence);

/*
 * Calls `follow` for each run that should be followed by now, whether or not it was before. Returns
 * NULL, or a notice that some are left out.
 */
const char *ksettle__choose_logs(const ksettle__evidence *evidence,
                                 void (*follow)(ksettle__log_source *source, void *arg), void *arg);

/* Makes a followed run the cause of a failed Job, unless a cause has a log already. */
void ksettle__report_add_lost_pod(ksettle__pod_report *report, const ksettle__log_source *source);

#endif
