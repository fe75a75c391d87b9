/* Makes one item's report from the evidence. */
#ifndef KSETTLE_GATE_PODS_EXAMINE_H
#define KSETTLE_GATE_PODS_EXAMINE_H

#include "gate/pods/evidence.h"

/* A running pod whose node is worth asking, or NULLs. Both are borrowed from the evidence. */
typedef struct ksettle__sample {
    const ksettle_object *pod;
    ksettle__pod_uptime *uptime;
} ksettle__sample;

typedef struct ksettle__effort {
    size_t pods;     /* the work done, in pods listed */
    bool unfinished; /* more had changed than one call looks at; the next call goes on */
    ksettle__sample sample;
} ksettle__effort;

/*
 * NULL if it is unfinished, or without memory. What is found in a pod is kept in its index until it
 * or its events change.
 */
ksettle__pod_report *ksettle__examine(const ksettle__evidence *evidence, ksettle__effort *effort);

/* Whether two versions of a controller say the same of its failures. Either may be NULL. */
bool ksettle__same_history(const ksettle_object *before, const ksettle_object *after);

#endif
