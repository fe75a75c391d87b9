/* Makes one item's report from the evidence. */
#ifndef KSETTLE_GATE_PODS_EXAMINE_H
#define KSETTLE_GATE_PODS_EXAMINE_H

#include "gate/pods/evidence.h"

typedef struct ksettle__effort {
    size_t pods;     /* how many were listed, as a measure of the work done */
    bool unfinished; /* more had changed than one call looks at; the next call goes on */
    ksettle__sample sample;
} ksettle__effort;

/*
 * NULL if it is unfinished, or without memory. What is found in a pod is kept in its index until it
 * or its events change.
 */
ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence, ksettle__effort *effort);

/* Appends the pods of the newest revision, by name. False without memory. */
bool ksettle__list_new_pods(const ksettle__evidence *evidence, ksettle__vector *found);

#endif
