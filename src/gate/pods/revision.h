/* Tells the pods of a workload's newest revision from its old ones. Lists end in NULL. */
#ifndef KSETTLE_GATE_PODS_REVISION_H
#define KSETTLE_GATE_PODS_REVISION_H

#include "gate/pods/workload.h"

/* The label that marks the new pods. Its value is borrowed from the object that showed it. */
typedef struct ksettle__revision {
    const char *label; /* NULL if every pod is new */
    const char *value; /* NULL if there is no telling */
} ksettle__revision;

/* `sets` are a Deployment's ReplicaSets, and may be NULL. */
ksettle__revision ksettle__newest_revision(ksettle__workload workload, const ksettle_object *object,
                                           const ksettle_object *const *sets,
                                           const ksettle_object *const *pods);
bool ksettle__pod_is_new(const ksettle_object *pod, ksettle__revision revision);

/* NULL if it is not among `sets`. */
const ksettle_object *ksettle__current_replica_set(const ksettle_object *deployment,
                                                   const ksettle_object *const *sets);

#endif
