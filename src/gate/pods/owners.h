/* Finds the workload that owns a pod. */
#ifndef KSETTLE_GATE_PODS_OWNERS_H
#define KSETTLE_GATE_PODS_OWNERS_H

#include "gate/pods/workload.h"

enum {
    KSETTLE__KEY_SIZE = 400,
    KSETTLE__MAX_KEYS = 3,
};

/*
 * What an object is filed under. An event has the UID of what it is about. Anything else has the
 * UID of its controller, and the name keys of that and of its Deployment; or, with no controller,
 * its namespace.
 */
typedef struct ksettle__keys {
    char text[KSETTLE__MAX_KEYS][KSETTLE__KEY_SIZE];
    size_t count;
} ksettle__keys;

void ksettle__keys_of(const ksettle_object *object, ksettle__keys *keys);

/* A workload that replaces another of its name inherits that one's pods. Returns `out`. */
const char *ksettle__name_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *kind,
                              const char *name);

bool ksettle__is_controlled_by(const ksettle_object *pod, const ksettle_object *workload);

/*
 * The name of the Deployment that made a pod, if one did. It is read from the name of the pod's
 * ReplicaSet, which may have been deleted while the pod is still terminating.
 */
bool ksettle__deployment_of(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE]);

/* A NULL selector matches nothing. */
bool ksettle__selects(const char *selector, const ksettle_object *object);

/* What is known of the ReplicaSet that controls a pod. */
typedef struct ksettle__parent {
    const ksettle_object *set; /* or NULL */
    bool looked_for;
} ksettle__parent;

/*
 * Whether a pod is the workload's, or was. That takes in the pods of an earlier workload of its
 * name, and those that its selector matches and no other workload claims.
 */
bool ksettle__descends(const ksettle_object *pod, ksettle__parent parent,
                       const ksettle_object *workload, const char *selector);

#endif
