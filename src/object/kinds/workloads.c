/* The kinds that run pods. */
#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"

#include <string.h>

void ksettle__judge_replicas(const ksettle_counts *counts, int32_t to_update,
                             ksettle_verdict *verdict)
{
    const ksettle_state going = KSETTLE_STATE_PROGRESSING;
    const int32_t desired = counts->desired;
    const int32_t old = counts->current - counts->updated;
    if (counts->updated < to_update && old > 0)
        ksettle_verdict_set(verdict, going, "Updating", "%d of %d replicas updated",
                            counts->updated, to_update);
    else if (counts->updated < to_update)
        ksettle_verdict_set(verdict, going, "Scaling", "%d of %d replicas created", counts->updated,
                            to_update);
    else if (counts->current > desired && old > 0 && to_update == desired)
        ksettle_verdict_set(verdict, going, "Updating", "%d of %d replicas updated, %d old left",
                            counts->updated, desired, old);
    else if (counts->current != desired || counts->updated > desired)
        ksettle_verdict_set(verdict, going, "Scaling", "%d replicas where %d should be",
                            counts->current != desired ? counts->current : counts->updated,
                            desired);
    else if (counts->available < desired)
        ksettle_verdict_set(verdict, going, "Unavailable", "%d of %d replicas available",
                            counts->available, desired);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Available",
                            "%d of %d replicas available", counts->available, desired);
}

/* Gives a verdict another state, and adds to its message. */
static void amend(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                  const char *words)
{
    ksettle_verdict_set(verdict, state, reason, "%s; %s", verdict->message, words);
}

static void amend_replica_failure(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *failure = ksettle__condition_with(object, "ReplicaFailure", "True");
    if (failure)
        amend(verdict, KSETTLE_STATE_DEGRADED, "ReplicaFailure",
              ksettle__text_or(failure->message, "ReplicaFailure is True"));
}

static void amend_awaiting_deletion(const ksettle_counts *counts, ksettle_verdict *verdict)
{
    const int32_t old = counts->desired - counts->updated;
    char words[80];
    ksettle__text_format(words, sizeof words, "%d %s deletion, as the update strategy is OnDelete",
                         old, old == 1 ? "pod awaits" : "pods await");
    amend(verdict, KSETTLE_STATE_PAUSED, "AwaitingDeletion", words);
}

/* Deployment. */

#define AT(member) offsetof(ksettle_deployment_status, member)

static const ksettle__field deployment_spec[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("paused", 7, BOOL, KSETTLE__DRAFT(paused)),
    {0},
};

static const ksettle__field deployment_status[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(observed_generation)),
    KSETTLE__FIELD("replicas", 2, COUNT, AT(replicas)),
    KSETTLE__FIELD("updatedReplicas", 3, COUNT, AT(updated_replicas)),
    KSETTLE__FIELD("readyReplicas", 7, COUNT, AT(ready_replicas)),
    KSETTLE__FIELD("availableReplicas", 4, COUNT, AT(available_replicas)),
    KSETTLE__FIELD("unavailableReplicas", 5, COUNT, AT(unavailable_replicas)),
    KSETTLE__FIELD("terminatingReplicas", 9, COUNT, AT(terminating_replicas), .keeps_zero = true),
    KSETTLE__FIELD("collisionCount", 8, COUNT, AT(collision_count), .keeps_zero = true),
    KSETTLE__CONDITIONS(6, ksettle__deployment_condition),
    {0},
};

static void finish_deployment(ksettle__draft *draft)
{
    const ksettle_deployment_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = status->replicas,
                                                 .updated = status->updated_replicas,
                                                 .ready = status->ready_replicas,
                                                 .available = status->available_replicas});
}

static void judge_deployment(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    ksettle__judge_replicas(counts, counts->desired, verdict);
    if (verdict->state == KSETTLE_STATE_READY)
        return;
    const ksettle_condition *progress = ksettle_object_condition(object, "Progressing");
    if (ksettle__object_paused(object))
        amend(verdict, KSETTLE_STATE_PAUSED, "Paused", "the rollout is paused");
    else if (progress && strcmp(progress->reason, "ProgressDeadlineExceeded") == 0)
        amend(verdict, KSETTLE_STATE_FAILED, progress->reason,
              ksettle__text_or(progress->message, "the progress deadline has passed"));
    else
        amend_replica_failure(object, verdict);
}

const ksettle__kind ksettle__deployment = {
    .spec = deployment_spec,
    .status = deployment_status,
    .always_observed = true,
    .kept_size = sizeof(ksettle_deployment_status),
    .finish = finish_deployment,
    .judge = judge_deployment,
};

const ksettle_deployment_status *ksettle_object_deployment_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__deployment);
}

#undef AT

/* ReplicaSet, and ReplicationController, whose fields and numbers are the same. */

#define AT(member) offsetof(ksettle_replica_set_status, member)

static const ksettle__field replica_set_spec[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    {0},
};

static const ksettle__field replica_set_status[] = {
    KSETTLE__FIELD("observedGeneration", 3, INT64, AT(observed_generation)),
    KSETTLE__FIELD("replicas", 1, COUNT, AT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("fullyLabeledReplicas", 2, COUNT, AT(fully_labeled_replicas)),
    KSETTLE__FIELD("readyReplicas", 4, COUNT, AT(ready_replicas)),
    KSETTLE__FIELD("availableReplicas", 5, COUNT, AT(available_replicas)),
    KSETTLE__FIELD("terminatingReplicas", 7, COUNT, AT(terminating_replicas), .keeps_zero = true),
    KSETTLE__CONDITIONS(6, ksettle__usual_condition),
    {0},
};

static void finish_replica_set(ksettle__draft *draft)
{
    const ksettle_replica_set_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = status->replicas,
                                                 .updated = status->replicas,
                                                 .ready = status->ready_replicas,
                                                 .available = status->available_replicas});
}

static void judge_replica_set(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    ksettle__judge_replicas(counts, counts->desired, verdict);
    if (verdict->state != KSETTLE_STATE_READY)
        amend_replica_failure(object, verdict);
}

const ksettle__kind ksettle__replica_set = {
    .spec = replica_set_spec,
    .status = replica_set_status,
    .always_observed = true,
    .kept_size = sizeof(ksettle_replica_set_status),
    .finish = finish_replica_set,
    .judge = judge_replica_set,
};

const ksettle_replica_set_status *ksettle_object_replica_set_status(const ksettle_object *object)
{
    if (strcmp(ksettle_object_kind(object), "ReplicaSet") != 0)
        return NULL;
    return ksettle__object_body(object, &ksettle__replica_set);
}

#undef AT

/* StatefulSet. */

typedef struct stateful_set {
    ksettle_stateful_set_status status;
    const char *strategy;
    int32_t partition;
    int32_t min_ready_seconds;
} stateful_set;

#define AT(member) offsetof(stateful_set, member)

static const ksettle__field rolling_update_fields[] = {
    KSETTLE__FIELD("partition", 1, COUNT, AT(partition), .keeps_zero = true),
    {0},
};

static const ksettle__field stateful_set_strategy[] = {
    KSETTLE__FIELD("type", 1, TEXT, AT(strategy)),
    KSETTLE__MESSAGE("rollingUpdate", 2, rolling_update_fields),
    {0},
};

static const ksettle__field stateful_set_spec[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__MESSAGE("updateStrategy", 7, stateful_set_strategy),
    KSETTLE__FIELD("minReadySeconds", 9, COUNT, AT(min_ready_seconds)),
    {0},
};

static const ksettle__field stateful_set_status[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(status.observed_generation)),
    KSETTLE__FIELD("replicas", 2, COUNT, AT(status.replicas), .keeps_zero = true),
    KSETTLE__FIELD("readyReplicas", 3, COUNT, AT(status.ready_replicas)),
    KSETTLE__FIELD("currentReplicas", 4, COUNT, AT(status.current_replicas)),
    KSETTLE__FIELD("updatedReplicas", 5, COUNT, AT(status.updated_replicas)),
    KSETTLE__FIELD("currentRevision", 6, TEXT, AT(status.current_revision)),
    KSETTLE__FIELD("updateRevision", 7, TEXT, AT(status.update_revision)),
    KSETTLE__FIELD("collisionCount", 9, COUNT, AT(status.collision_count), .keeps_zero = true),
    KSETTLE__FIELD("availableReplicas", 11, COUNT, AT(status.available_replicas),
                   .keeps_zero = true),
    KSETTLE__CONDITIONS(10, ksettle__usual_condition),
    {0},
};

/* Older controllers drop updatedReplicas when a rollout ends. */
static int32_t updated_replicas(const ksettle_stateful_set_status *status)
{
    const bool ended = !KSETTLE_HAS(status, updated_replicas) &&
                       !ksettle__text_empty(status->update_revision) &&
                       ksettle__text_equal(status->current_revision, status->update_revision);
    if (ended)
        return status->current_replicas;
    return status->updated_replicas;
}

static void finish_stateful_set(ksettle__draft *draft)
{
    const stateful_set *set = (void *)draft;
    const ksettle_stateful_set_status *status = &set->status;
    /* Older servers have no availableReplicas. Without minReadySeconds, ready is available. */
    int32_t available = status->available_replicas;
    if (!KSETTLE_HAS(status, available_replicas) && set->min_ready_seconds == 0)
        available = status->ready_replicas;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = status->replicas,
                                                 .updated = updated_replicas(status),
                                                 .ready = status->ready_replicas,
                                                 .available = available});
}

/*
 * The status does not say which pods are updated. After a rollback to the current revision, those
 * below the partition are, and would stand in for a canary that has yet to be replaced.
 */
static int32_t replicas_to_update(const stateful_set *set, int32_t desired)
{
    const char *revision = set->status.update_revision;
    if (ksettle__text_equal(set->strategy, "OnDelete"))
        return desired;
    if (set->partition >= desired)
        return 0;
    if (*revision && strcmp(revision, set->status.current_revision) == 0)
        return desired;
    return desired - set->partition;
}

static void judge_stateful_set(const ksettle_object *object, ksettle_verdict *verdict)
{
    const stateful_set *set = ksettle__object_body(object, &ksettle__stateful_set);
    const ksettle_counts *counts = ksettle_object_counts(object);
    const bool on_delete = ksettle__text_equal(set->strategy, "OnDelete");
    ksettle__judge_replicas(counts, replicas_to_update(set, counts->desired), verdict);
    if (counts->updated >= counts->desired)
        return;
    if (verdict->state == KSETTLE_STATE_READY)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "PartitionUpdated",
                            "%s; %d updated, as the partition is %d", verdict->message,
                            counts->updated, set->partition);
    else if (on_delete && counts->current == counts->desired &&
             counts->available >= counts->desired)
        amend_awaiting_deletion(counts, verdict);
}

const ksettle__kind ksettle__stateful_set = {
    .spec = stateful_set_spec,
    .status = stateful_set_status,
    .always_observed = true,
    .kept_size = sizeof(stateful_set),
    .texts = {AT(status.current_revision), AT(status.update_revision), AT(strategy)},
    .finish = finish_stateful_set,
    .judge = judge_stateful_set,
};

const ksettle_stateful_set_status *ksettle_object_stateful_set_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__stateful_set);
}

#undef AT

/* DaemonSet. */

typedef struct daemon_set {
    ksettle_daemon_set_status status;
    const char *strategy;
} daemon_set;

#define AT(member) offsetof(daemon_set, member)

static const ksettle__field daemon_set_strategy[] = {
    KSETTLE__FIELD("type", 1, TEXT, AT(strategy)),
    {0},
};

static const ksettle__field daemon_set_spec[] = {
    KSETTLE__MESSAGE("updateStrategy", 3, daemon_set_strategy),
    {0},
};

static const ksettle__field daemon_set_status[] = {
    KSETTLE__FIELD("observedGeneration", 5, INT64, AT(status.observed_generation)),
    KSETTLE__FIELD("desiredNumberScheduled", 3, COUNT, AT(status.desired_number_scheduled),
                   .keeps_zero = true),
    KSETTLE__FIELD("currentNumberScheduled", 1, COUNT, AT(status.current_number_scheduled),
                   .keeps_zero = true),
    KSETTLE__FIELD("updatedNumberScheduled", 6, COUNT, AT(status.updated_number_scheduled)),
    KSETTLE__FIELD("numberReady", 4, COUNT, AT(status.number_ready), .keeps_zero = true),
    KSETTLE__FIELD("numberAvailable", 7, COUNT, AT(status.number_available)),
    KSETTLE__FIELD("numberUnavailable", 8, COUNT, AT(status.number_unavailable)),
    KSETTLE__FIELD("numberMisscheduled", 2, COUNT, AT(status.number_misscheduled),
                   .keeps_zero = true),
    KSETTLE__FIELD("collisionCount", 9, COUNT, AT(status.collision_count), .keeps_zero = true),
    KSETTLE__CONDITIONS(10, ksettle__usual_condition),
    {0},
};

static void finish_daemon_set(ksettle__draft *draft)
{
    const ksettle_daemon_set_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = status->desired_number_scheduled,
                                                 .current = status->current_number_scheduled,
                                                 .updated = status->updated_number_scheduled,
                                                 .ready = status->number_ready,
                                                 .available = status->number_available});
}

static void judge_daemon_set(const ksettle_object *object, ksettle_verdict *verdict)
{
    const daemon_set *set = ksettle__object_body(object, &ksettle__daemon_set);
    const ksettle_counts *counts = ksettle_object_counts(object);
    if (counts->desired == 0)
        ksettle__verdict_warn(verdict, "; ", "no node matches its selector and tolerations");
    const int32_t stray = set->status.number_misscheduled;
    if (stray > 0) {
        char text[48];
        ksettle__text_format(text, sizeof text, "%d %s misscheduled", stray,
                             stray == 1 ? "pod is" : "pods are");
        ksettle__verdict_warn(verdict, "; ", text);
    }

    const bool available = counts->available >= counts->desired;
    if (counts->updated < counts->desired) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Updating", "%d of %d pods updated",
                            counts->updated, counts->desired);
        if (available && ksettle__text_equal(set->strategy, "OnDelete"))
            amend_awaiting_deletion(counts, verdict);
    } else if (!available) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Unavailable",
                            "%d of %d pods available", counts->available, counts->desired);
    } else {
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Available", "%d of %d pods available",
                            counts->available, counts->desired);
    }
}

const ksettle__kind ksettle__daemon_set = {
    .spec = daemon_set_spec,
    .status = daemon_set_status,
    .always_observed = true,
    .kept_size = sizeof(daemon_set),
    .texts = {AT(strategy)},
    .finish = finish_daemon_set,
    .judge = judge_daemon_set,
};

const ksettle_daemon_set_status *ksettle_object_daemon_set_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__daemon_set);
}

#undef AT

/* Job. */

typedef struct job {
    ksettle__body body;
    int64_t start_time;
    int64_t completion_time;
    int32_t active;
    int32_t ready;
    int32_t succeeded;
    int32_t failed;
    int32_t terminating;
    int32_t completions;
    bool suspend;
    int32_t all_failed; /* with those that are not counted yet */
    /* Not kept: the UIDs of pods that have ended, which the controller counts a write later. */
    const char **uncounted_succeeded;
    const char **uncounted_failed;
} job;

#define AT(member) offsetof(job, member)

static const ksettle__field job_spec[] = {
    KSETTLE__FIELD("parallelism", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("completions", 2, COUNT, AT(completions), .keeps_zero = true),
    KSETTLE__FIELD("suspend", 10, BOOL, AT(suspend), .keeps_zero = true),
    {0},
};

static const ksettle__field uncounted_fields[] = {
    KSETTLE__FIELD("succeeded", 1, TEXTS, AT(uncounted_succeeded)),
    KSETTLE__FIELD("failed", 2, TEXTS, AT(uncounted_failed)),
    {0},
};

static const ksettle__field job_status[] = {
    KSETTLE__CONDITIONS(1, ksettle__probed_condition),
    KSETTLE__FIELD("startTime", 2, TIME, AT(start_time)),
    KSETTLE__FIELD("completionTime", 3, TIME, AT(completion_time)),
    KSETTLE__FIELD("active", 4, COUNT, AT(active)),
    KSETTLE__FIELD("succeeded", 5, COUNT, AT(succeeded)),
    KSETTLE__FIELD("failed", 6, COUNT, AT(failed)),
    KSETTLE__MESSAGE("uncountedTerminatedPods", 8, uncounted_fields),
    KSETTLE__FIELD("ready", 9, COUNT, AT(ready), .keeps_zero = true),
    KSETTLE__FIELD("terminating", 11, COUNT, AT(terminating), .keeps_zero = true),
    {0},
};

static int32_t sum(int32_t count, size_t more)
{
    return (int32_t)KSETTLE__MIN((size_t)count + more, (size_t)INT32_MAX);
}

static void finish_job(ksettle__draft *draft)
{
    job *body = (void *)draft;
    const int32_t succeeded = sum(body->succeeded, ksettle__arena_count(body->uncounted_succeeded));
    const int32_t started = sum(succeeded, (size_t)body->active);
    body->all_failed = sum(body->failed, ksettle__arena_count(body->uncounted_failed));
    draft->has_counts = true;
    draft->counts = (ksettle_counts){
        .desired = ksettle__draft_replicas(draft),
        .current = started,
        .updated = started,
        .ready = body->ready,
        .available = succeeded,
    };
    if (KSETTLE__BODY_HAS(body, completions))
        draft->counts.desired = body->completions;
}

/* The condition lags behind the spec when a Job is resumed. */
static bool is_suspended(const ksettle_object *object, const job *body)
{
    if (KSETTLE__BODY_HAS(body, suspend))
        return body->suspend;
    return ksettle__condition_with(object, "Suspended", "True");
}

static void judge_job(const ksettle_object *object, ksettle_verdict *verdict)
{
    const job *body = ksettle__object_body(object, &ksettle__job);
    const ksettle_condition *failure = ksettle__condition_with(object, "Failed", "True");
    if (!failure)
        failure = ksettle__condition_with(object, "FailureTarget", "True");
    const ksettle_counts *counts = ksettle_object_counts(object);
    char tally[96];
    ksettle__text_format(tally, sizeof tally, "%d of %d pods succeeded, %d active, %d failed",
                         counts->available, counts->desired, body->active, body->all_failed);
    if (failure)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_FAILED, "JobFailed", tally, failure->reason,
                               failure->message);
    else if (ksettle__condition_with(object, "Complete", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Complete", "%s", tally);
    else if (is_suspended(object, body))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PAUSED, "Suspended", "%s; it is suspended",
                            tally);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Running", "%s", tally);
}

const ksettle__kind ksettle__job = {
    .spec = job_spec,
    .status = job_status,
    .kept_size = AT(uncounted_succeeded),
    .finish = finish_job,
    .judge = judge_job,
};
