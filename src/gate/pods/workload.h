/* The kinds that run pods or rely on them, and what they have in common. */
#ifndef KSETTLE_GATE_PODS_WORKLOAD_H
#define KSETTLE_GATE_PODS_WORKLOAD_H

#include "object/codec/packed.h"
#include "object/kinds/conditions.h"

#define KSETTLE__TEMPLATE_HASH "pod-template-hash"

enum {
    KSETTLE__NAME_SIZE = 254
};

typedef enum ksettle__workload {
    KSETTLE__NO_WORKLOAD,
    KSETTLE__DEPLOYMENT,
    KSETTLE__STATEFUL_SET,
    KSETTLE__DAEMON_SET,
    KSETTLE__REPLICA_SET,
    KSETTLE__JOB,
    KSETTLE__POD,
} ksettle__workload;

/* What else lies beneath a kind that is none of those. */
typedef enum ksettle__role {
    KSETTLE__NO_ROLE,
    KSETTLE__OTHER_OWNER, /* it may own pods or workloads, as any custom resource may */
    KSETTLE__CLAIM,
    KSETTLE__SERVICE, /* from here on, it relies on Services */
    KSETTLE__WEBHOOKS,
    KSETTLE__API_SERVICE,
} ksettle__role;

void ksettle__classify_kind(const char *group, const char *kind, bool custom,
                            ksettle__workload *workload, ksettle__role *role);

typedef struct ksettle__service_name {
    const char *ns;
    const char *name;
} ksettle__service_name;

/* Each Service that a whole object relies on; false past the last. Some have no `name`: skip those.
 */
bool ksettle__service_at(ksettle__role role, const ksettle_object *object, size_t index,
                         ksettle__service_name *service);

/* Their namespace, or KSETTLE_ALL_NAMESPACES if they lie in several. NULL if there are none. */
const char *ksettle__services_namespace(ksettle__role role, const ksettle_object *object);

/* Whether it keeps a number of pods running, and says which generation its status is for. */
bool ksettle__workload_has_replicas(ksettle__workload workload);
bool ksettle__generation_observed(const ksettle_object *object);

/* Which pods are the new ones is not known before the controller has seen the spec. */
static inline bool ksettle__pods_are_known(ksettle__workload workload, const ksettle_object *object,
                                           bool old_pods_count)
{
    return old_pods_count || !ksettle__workload_has_replicas(workload) ||
           ksettle__generation_observed(object);
}

/* The number that the controller of a Deployment or a DaemonSet gave its template, or NULL. */
const char *ksettle__revision_number(ksettle__workload workload, const ksettle_object *object);

/* The spec.selector of a whole object as text, or "" if it has none. NULL without memory. */
char *ksettle__workload_selector(const ksettle_object *object);

/*
 * A selector that matches all that any of these does, by the labels that each asks for. NULL if
 * they have none in common, or without memory.
 */
char *ksettle__join_selectors(const char *const *selectors, size_t count);

/* One that cannot be decoded has no labels to tell, and counts. A NULL selector takes no other. */
bool ksettle__selects(const char *selector, const ksettle_object *object);

bool ksettle__condition_true(const ksettle_object *object, const char *type);

/* The string at a path of a packed value, or NULL. */
const char *ksettle__text_in(const char *value, const char *path);

bool ksettle__job_has_failed(const ksettle_object *job);

/* Whether it is a failed pod of a ReplicaSet or a Job, or a failed Job of a CronJob. */
bool ksettle__is_replaceable_failure(const ksettle_object *object);

/* Whether a pod is neither being deleted nor ended. An evicted pod is only a record. */
bool ksettle__pod_is_live(const ksettle_object *pod);

/* Whether the node controller has marked it, as it does once a kubelet has fallen silent. */
bool ksettle__is_on_lost_node(const ksettle_object *pod);

bool ksettle__has_controller(const ksettle_object *object, const char *kind);
const char *ksettle__controller_uid(const ksettle_object *object); /* or "" */
bool ksettle__is_controlled_by(const ksettle_object *pod, const ksettle_object *workload);

/* The Deployment that a pod's ReplicaSet is named after, if it is named as a Deployment's are. */
bool ksettle__deployment_in_name(const ksettle_object *pod, char name[KSETTLE__NAME_SIZE]);

/* The label that marks the new pods. Its value is borrowed from the object that showed it. */
typedef struct ksettle__revision {
    const char *label; /* NULL if every pod is new */
    const char *value; /* NULL if there is no telling */
} ksettle__revision;

bool ksettle__pod_is_new(const ksettle_object *pod, ksettle__revision revision);

#endif
