/*
 * A typed view of a whole pod and its containers. Strings are borrowed from the pod, and are "" if
 * absent. Times are Unix seconds, and 0 if absent. Durations are seconds.
 */
#ifndef KSETTLE_KINDS_POD_H
#define KSETTLE_KINDS_POD_H

#include <ksettle/object.h>

typedef struct ksettle__pod_view {
    const char *node;
    const char *scheduler;
    const char *reason; /* these two are those of its status, as for an eviction */
    const char *message;
    int64_t started_at; /* when the kubelet took it on */
    int32_t grace;
    bool has_container_statuses;
} ksettle__pod_view;

ksettle__pod_view ksettle__view_pod(const ksettle_object *pod);

/* What the reason for which a container waits amounts to. */
typedef enum ksettle__waiting {
    KSETTLE__NOT_WAITING,
    KSETTLE__WAITING_FOR_CREATION,
    KSETTLE__WAITING_FOR_RESTART, /* of all the pod's containers together */
    KSETTLE__WAITING_FOR_UNKNOWN, /* a reason that is not in the table, and may be harmless */

    /* The rest are failures. */
    KSETTLE__PULL_FAILED,
    KSETTLE__PULL_BACKS_OFF,
    KSETTLE__START_FAILED,
    KSETTLE__POST_START_FAILED,
    KSETTLE__RESTART_BACKS_OFF,
} ksettle__waiting;

/* A run of a container that has ended. */
typedef struct ksettle__container_run {
    const char *reason;
    const char *message;
    int64_t started_at;
    int64_t finished_at;
    int32_t exit_code;
} ksettle__container_run;

static inline bool ksettle__run_exists(const ksettle__container_run *run)
{
    return *run->reason || run->exit_code || run->finished_at;
}

/* Whether the kubelet ended it to restart all containers. Its exit code is then made up. */
bool ksettle__run_was_restarted(const ksettle__container_run *run);

typedef struct ksettle__container_status {
    const char *name;
    const char *image;
    const char *image_id;
    const char *id;
    const char *waiting_reason;
    const char *waiting_message;
    int64_t running_since;
    ksettle__container_run ended; /* the present run, if the container is down */
    ksettle__container_run previous;
    int32_t restarts;
    bool started;
    bool ready;
} ksettle__container_status;

ksettle__waiting ksettle__container_waiting(const ksettle__container_status *status);

/* Whether the message that goes with a reason for waiting may hold a command line or its output. */
bool ksettle__may_quote_container(const char *waiting_reason);

/* Whether it cannot be started, or keeps crashing. That degrades its pod, and the pod's owner. */
bool ksettle__container_is_failing(const ksettle__container_status *status);

/* No number is so large that a product of two, in milliseconds, would overflow an int64_t. */
typedef struct ksettle__probe {
    int32_t period; /* 0 if there is no such probe */
    int32_t initial_delay;
    int32_t timeout;
    int32_t failure_threshold;
    int32_t grace; /* its own, or else the pod's */
} ksettle__probe;

/* Start with only `pod` set. A workload will do too: its template has containers with no status. */
typedef struct ksettle__container {
    const ksettle_object *pod;
    const char *name;
    const char *image;
    const char *memory_limit;
    ksettle__probe liveness;
    ksettle__probe readiness;
    ksettle__probe startup;
    int32_t grace; /* the pod's */
    bool init;
    bool is_meant_to_end; /* else it is restarted after exit code 0, as after a crash */
    bool stays_down;      /* its own policy is Never, in a pod that is meant to run on */
    bool has_post_start_hook;
    ksettle__container_status status;

    const char *spec; /* where the walk stands */
    unsigned index;
} ksettle__container;

/* Moves to the first container, or the next: init containers come first. False past the last. */
bool ksettle__container_next(ksettle__container *container);

/* A word of the command of its postStart hook; "" past the last. */
const char *ksettle__container_hook_word(const ksettle__container *container, unsigned index);

#endif
