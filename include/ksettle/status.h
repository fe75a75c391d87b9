/*
 * Typed status. The library owns these structs, and they grow at their end: use them through the
 * pointers that it gives, which live as long as the object. An absent number reads as 0 and an
 * absent string as ""; KSETTLE_HAS tells the two apart. Lists of strings end in NULL.
 */
#ifndef KSETTLE_STATUS_H
#define KSETTLE_STATUS_H

#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

/* Whether the object had the field: KSETTLE_HAS(status, collision_count). */
#define KSETTLE_HAS(status, field)                                                                 \
    ((((status)->present >> (((const char *)&(status)->field - (const char *)(status)) / 4)) &     \
      1) != 0)

typedef struct ksettle_condition {
    const char *type;
    const char *status; /* "True", "False" or "Unknown" */
    const char *reason;
    const char *message;
    int64_t last_transition_time;
    int64_t last_update_time; /* or the last probe or heartbeat, where the kind has that */
    int64_t observed_generation;
} ksettle_condition;

/* The conditions of any kind. NULL if there is none of that type, or past the last. */
KSETTLE_API const ksettle_condition *ksettle_object_condition(const ksettle_object *object,
                                                              const char *type);
KSETTLE_API const ksettle_condition *ksettle_object_condition_at(const ksettle_object *object,
                                                                 size_t index);

/*
 * Whether status.observedGeneration is below the generation, or absent from a kind that always
 * reports it. False for metadata alone.
 */
KSETTLE_API bool ksettle_object_status_is_behind(const ksettle_object *object);

/* Whether a custom resource has no status, or {}. False for other kinds and for metadata alone. */
KSETTLE_API bool ksettle_object_status_is_empty(const ksettle_object *object);

/* One view of the counts of any kind. */
typedef struct ksettle_counts {
    int32_t desired;
    int32_t current;
    int32_t updated;
    int32_t ready;
    int32_t available;
} ksettle_counts;

/* Never NULL: all are 0 where ksettle_object_has_counts() is false, as it is for a ConfigMap. */
KSETTLE_API const ksettle_counts *ksettle_object_counts(const ksettle_object *object);
KSETTLE_API bool ksettle_object_has_counts(const ksettle_object *object);

typedef struct ksettle_deployment_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t unavailable_replicas;
    int32_t terminating_replicas;
    int32_t collision_count;
} ksettle_deployment_status;

typedef struct ksettle_replica_set_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t replicas;
    int32_t fully_labeled_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t terminating_replicas;
} ksettle_replica_set_status;

typedef struct ksettle_stateful_set_status {
    uint64_t present;
    int64_t observed_generation;
    const char *current_revision;
    const char *update_revision;
    int32_t replicas;
    int32_t current_replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t collision_count;
} ksettle_stateful_set_status;

typedef struct ksettle_daemon_set_status {
    uint64_t present;
    int64_t observed_generation;
    int32_t desired_number_scheduled;
    int32_t current_number_scheduled;
    int32_t updated_number_scheduled;
    int32_t number_ready;
    int32_t number_available;
    int32_t number_unavailable;
    int32_t number_misscheduled;
    int32_t collision_count;
} ksettle_daemon_set_status;

/* A HorizontalPodAutoscaler of autoscaling/v1 or v2. */
typedef struct ksettle_autoscaler_status {
    uint64_t present;
    int64_t observed_generation;
    int64_t last_scale_time;
    int32_t current_replicas;
    int32_t desired_replicas;
    int32_t current_cpu_utilization_percentage;
} ksettle_autoscaler_status;

/* A CustomResourceDefinition. The names are its acceptedNames. */
typedef struct ksettle_crd_status {
    uint64_t present;
    const char *plural;
    const char *singular;
    const char *kind;
    const char *list_kind;
    const char *const *short_names;
    const char *const *categories;
    const char *const *stored_versions;
} ksettle_crd_status;

/* Each gives NULL for another kind, for metadata alone, and for an object with a problem. */
KSETTLE_API const ksettle_deployment_status *
ksettle_object_deployment_status(const ksettle_object *object);
KSETTLE_API const ksettle_replica_set_status *
ksettle_object_replica_set_status(const ksettle_object *object);
KSETTLE_API const ksettle_stateful_set_status *
ksettle_object_stateful_set_status(const ksettle_object *object);
KSETTLE_API const ksettle_daemon_set_status *
ksettle_object_daemon_set_status(const ksettle_object *object);
KSETTLE_API const ksettle_autoscaler_status *
ksettle_object_autoscaler_status(const ksettle_object *object);
KSETTLE_API const ksettle_crd_status *ksettle_object_crd_status(const ksettle_object *object);

typedef enum ksettle_pod_phase {
    KSETTLE_POD_UNKNOWN, /* also for another kind, and for metadata alone */
    KSETTLE_POD_PENDING,
    KSETTLE_POD_RUNNING,
    KSETTLE_POD_SUCCEEDED,
    KSETTLE_POD_FAILED,
} ksettle_pod_phase;

KSETTLE_API ksettle_pod_phase ksettle_object_pod_phase(const ksettle_object *object);

/*
 * The typed fields that are present, and the conditions, under their Kubernetes names. Works for
 * any kind. A new reference; NULL without memory.
 */
KSETTLE_API json_t *ksettle_object_status_json(const ksettle_object *object);

KSETTLE_END_DECLS

#endif
