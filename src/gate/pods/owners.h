/* Finds the workload that owns a pod. */
#ifndef KSETTLE_GATE_PODS_OWNERS_H
#define KSETTLE_GATE_PODS_OWNERS_H

#include "gate/pods/workload.h"

enum {
    KSETTLE__KEY_SIZE = 400,
    KSETTLE__MAX_KEYS = 16,
};

#define KSETTLE__SERVICE_LABEL "kubernetes.io/service-name"

/* Stands for the claims of a pod that has more than there is room for. */
#define KSETTLE__ANY_CLAIM "*"

/*
 * What an object is filed under:
 *
 *   an event          the UID of what it is about, and a claim's key if that is a claim
 *   an EndpointSlice  the name key of its Service
 *   with no owner     its namespace
 *   with a controller that one's UID and name key, and the name key of its Deployment
 *
 * A pod that is pending also has the key of each of its claims.
 */
typedef struct ksettle__keys {
    char text[KSETTLE__MAX_KEYS][KSETTLE__KEY_SIZE];
    size_t count;
} ksettle__keys;

void ksettle__owner_keys(const ksettle_object *object, ksettle__keys *keys);
void ksettle__add_claim_keys(const ksettle_object *pod, ksettle__keys *keys);
const char *ksettle__claim_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *name);

/* A workload that replaces another of its name inherits that one's pods. Returns `out`. */
const char *ksettle__name_key(char out[KSETTLE__KEY_SIZE], const char *ns, const char *kind,
                              const char *name);

bool ksettle__is_about_claim(const ksettle_object *event);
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
