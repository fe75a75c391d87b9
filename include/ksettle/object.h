/* Objects, their typed status, their verdicts, and the files that hold them. */
#ifndef KSETTLE_OBJECT_H
#define KSETTLE_OBJECT_H

#include <ksettle/common.h>

#include <jansson.h>

KSETTLE_BEGIN_DECLS

/*
 * One version of one Kubernetes object, as a compact record. It never changes.
 * What a getter returns lives as long as the object does. Every getter takes NULL, as an object in
 * which everything is absent.
 */

typedef struct ksettle_object ksettle_object;

/* How much of an object is kept. */
typedef enum ksettle_detail {
    KSETTLE_DETAIL_DEFAULT,  /* WHOLE, unless the option's comment says otherwise */
    KSETTLE_DETAIL_METADATA, /* the server sends nothing but metadata */
    KSETTLE_DETAIL_STATUS,   /* also counts, conditions, typed status and what a verdict needs */
    KSETTLE_DETAIL_WHOLE,    /* also the object's JSON, less its managedFields */
    KSETTLE__DETAIL_MANAGED, /* the gate's own, which keeps those too */
} ksettle_detail;

/*
 * Decodes an object that names its apiVersion and kind, at KSETTLE_DETAIL_WHOLE. The caller owns
 * one reference. Fails with KSETTLE_EINVAL, ELIMIT or ENOMEM. A field of the wrong type is no
 * failure: the object then has only its name, namespace, UID and version, and ksettle_judge() gives
 * the reason Undecodable. An informer hands over such objects too.
 */
KSETTLE_API int ksettle_object_parse(const char *json, size_t size, const ksettle_object **object,
                                     ksettle_error **error);

/* Keeps an object past the callback that gave it, even past its client. Both accept NULL. */
KSETTLE_API const ksettle_object *ksettle_object_ref(const ksettle_object *object);
KSETTLE_API void ksettle_object_unref(const ksettle_object *object);

/* These give "" for what is absent. */
KSETTLE_API const char *ksettle_object_api_version(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_kind(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_namespace(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_name(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_uid(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_resource_version(const ksettle_object *object);

/* These give 0 for what is absent. Times, here and in status structs, are Unix seconds. */
KSETTLE_API int64_t ksettle_object_generation(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_observed_generation(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_creation_time(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_deletion_time(const ksettle_object *object);

/*
 * A value, or NULL. The annotation kubectl.kubernetes.io/last-applied-configuration, which repeats
 * the whole object and a Secret's data, is only in a whole object's JSON.
 */
KSETTLE_API const char *ksettle_object_label(const ksettle_object *object, const char *key);
KSETTLE_API const char *ksettle_object_annotation(const ksettle_object *object, const char *key);

typedef struct ksettle_owner {
    const char *api_version;
    const char *kind;
    const char *name;
    const char *uid;
    bool controller;
    bool block_owner_deletion;
} ksettle_owner;

/* NULL past the last. */
KSETTLE_API const ksettle_owner *ksettle_object_owner_at(const ksettle_object *object,
                                                         size_t index);

/* The owner that is the object's controller, or NULL. */
KSETTLE_API const ksettle_owner *ksettle_object_controlling_owner(const ksettle_object *object);

KSETTLE_API bool ksettle_object_has_finalizer(const ksettle_object *object, const char *finalizer);

/* A new reference to the parsed object, or NULL without memory. One that is not whole is a mistake.
 */
KSETTLE_API json_t *ksettle_object_json(const ksettle_object *object);

/*
 * One value of a whole object, found without parsing the rest. `path` is keys and indexes, as in
 * kubectl's JSONPath: "spec.containers[0].image", or "metadata.labels['example.com/app']" for a key
 * that has dots. It may start with a dot, and an index may also be written ".0". `fallback` is
 * returned where the value is absent or null.
 *
 * For every getter, a malformed path, a value of another type, a path that the cache did not keep
 * and an undecodable object are mistakes. They give `fallback`, NULL or an error; but they fail a
 * run before anything more is written, and in a callback of an informer, a filter or a map are
 * logged.
 */
KSETTLE_API int64_t ksettle_object_int(const ksettle_object *object, const char *path,
                                       int64_t fallback);
KSETTLE_API bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback);
KSETTLE_API const char *ksettle_object_string(const ksettle_object *object, const char *path,
                                              const char *fallback);

/* Whether there is a value other than null. */
KSETTLE_API bool ksettle_object_has(const ksettle_object *object, const char *path);

/* A new reference to a list, a map or any other value. NULL if it is absent, or without memory. */
KSETTLE_API json_t *ksettle_object_json_at(const ksettle_object *object, const char *path);

/*
 * These leave the result as it was, and succeed, where the value is absent or null. They fail with
 * KSETTLE_EINVAL, naming the path, if it is malformed or too large, or is not kept.
 *
 * A quantity, such as "512Mi", "100m" or 2, is multiplied by `scale` and rounded away from zero: 1
 * gives bytes, and 1000 millicores. A duration is Go's, such as "1h30m", or a number of seconds.
 */
KSETTLE_API int ksettle_object_quantity(const ksettle_object *object, const char *path,
                                        uint32_t scale, int64_t *value, ksettle_error **error);
KSETTLE_API int ksettle_object_duration(const ksettle_object *object, const char *path, int64_t *ms,
                                        ksettle_error **error);

/*
 * One entry of a Secret or a ConfigMap, decoded, with a NUL after it; for free(). `size` may be
 * NULL. Fails with KSETTLE_ENOTFOUND if there is no such entry or object, and with KSETTLE_EINVAL
 * if the data was not kept. No error quotes the data.
 */
KSETTLE_API int ksettle_object_data(const ksettle_object *object, const char *key, char **data,
                                    size_t *size, ksettle_error **error);

/* A JSON string for an entry of a Secret's data. NULL without memory, or for more than 1 GiB. */
KSETTLE_API json_t *ksettle_base64(const void *data, size_t size);

/*
 * Typed status. These structs live as long as their object. An absent number reads as 0 and an
 * absent string as ""; KSETTLE_HAS tells the two apart. Lists of strings end in NULL.
 */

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

/* Each gives NULL for another kind, for metadata alone, and for an undecodable object. */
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

/* Where a pod runs. The strings live as long as the object, and are "" until they are known. */
typedef struct ksettle_pod {
    const char *node;
    const char *host_ip;
    const char *ips[2]; /* one for each family of addresses, the primary first */
} ksettle_pod;

typedef struct ksettle_container {
    const char *name;
    const char *id; /* of its latest run, as in "containerd://4f2a..."; "" before the first */
    bool init;
} ksettle_container;

/* What the next two read, for a cache's `paths`: KSETTLE_LIST(KSETTLE_POD_PATHS). */
#define KSETTLE_POD_PATHS                                                                          \
    "spec.nodeName", "status.hostIP", "status.podIPs", "spec.initContainers[*].name",              \
        "spec.containers[*].name", "status.initContainerStatuses[*].name",                         \
        "status.initContainerStatuses[*].containerID", "status.containerStatuses[*].name",         \
        "status.containerStatuses[*].containerID"

/*
 * Both are false for another kind, and the second past the last container; init containers come
 * first. A pod that lacks those paths is a mistake, as for ksettle_object_string().
 */
KSETTLE_API bool ksettle_object_pod(const ksettle_object *object, ksettle_pod *pod);
KSETTLE_API bool ksettle_object_container_at(const ksettle_object *object, size_t index,
                                             ksettle_container *container);

/* Verdicts: pure functions of one object. With no evidence, the answer is not ready. */

typedef enum ksettle_state {
    KSETTLE_STATE_UNKNOWN,     /* the object does not say */
    KSETTLE_STATE_READY,       /* what was asked for is in place */
    KSETTLE_STATE_PROGRESSING, /* on its way */
    KSETTLE_STATE_DEGRADED,    /* in trouble that may heal */
    KSETTLE_STATE_FAILED,      /* will not finish without a change */
    KSETTLE_STATE_PAUSED,      /* unfinished, and waiting for a person */
    KSETTLE_STATE_TERMINATING, /* being deleted */
    KSETTLE_STATE_MISSING,     /* does not exist */
} ksettle_state;

/* "ready", "progressing" and so on. */
KSETTLE_API const char *ksettle_state_name(ksettle_state state);

/* A plain value of a fixed size. Longer text is cut between characters. */
typedef struct ksettle_verdict {
    ksettle_state state;
    char reason[64];   /* a stable CamelCase word */
    char message[700]; /* a sentence, with the counts in it */
    char warning[256]; /* worth telling whatever the state; usually empty */
} ksettle_verdict;

/* Judges by the built-in rule for the object's kind. NULL is missing. */
KSETTLE_API void ksettle_judge(const ksettle_object *object, ksettle_verdict *verdict);

/*
 * Ready once the generation is observed and updated = current = desired, available or not.
 * A Job, and an object that reports no counts, are judged as by ksettle_judge().
 */
KSETTLE_API void ksettle_judge_updated(const ksettle_object *object, ksettle_verdict *verdict);

/* Sets the state, the reason and the message, and leaves the warning. */
KSETTLE_API void ksettle_verdict_set(ksettle_verdict *verdict, ksettle_state state,
                                     const char *reason, const char *format, ...)
    KSETTLE_PRINTF(4, 5);

/* `object` is borrowed; take a reference to keep it or a part. Anything but 0 ends the reading. */
typedef int (*ksettle_manifest_fn)(json_t *object, void *arg, ksettle_error **error);

/*
 * Reads YAML or JSON with any number of documents, and hands over one object at a time. Each has an
 * apiVersion, a kind and a metadata.name. Lists are flattened and empty documents skipped. Fails
 * with KSETTLE_EINVAL or KSETTLE_ELIMIT, naming `file_name` and the line, or as `on_object` does.
 * The objects before an error have been handed over.
 *
 * docs/connecting.md, under "Files", gives the encodings, the types of values and the limits.
 */
KSETTLE_API int ksettle_manifest_each(const void *data, size_t size, const char *file_name,
                                      ksettle_manifest_fn on_object, void *arg,
                                      ksettle_error **error);

KSETTLE_END_DECLS

#endif
