#include "base/text.h"
#include "object/kinds/rollout.h"

#include <string.h>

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

static const ksettle__field strategy_fields[] = {
    KSETTLE__FIELD("type", 1, TEXT, AT(strategy)),
    KSETTLE__MESSAGE("rollingUpdate", 2, rolling_update_fields),
    {0},
};

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__MESSAGE("updateStrategy", 7, strategy_fields),
    KSETTLE__FIELD("minReadySeconds", 9, COUNT, AT(min_ready_seconds)),
    {0},
};

static const ksettle__field status_fields[] = {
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
    return ended ? status->current_replicas : status->updated_replicas;
}

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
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
    if (set->partition >= desired)
        return 0;
    const bool one_revision = *revision && strcmp(revision, set->status.current_revision) == 0;
    return one_revision ? desired : desired - set->partition;
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const stateful_set *set = ksettle__object_body(object, &ksettle__stateful_set);
    const ksettle_counts *counts = ksettle_object_counts(object);
    const bool on_delete = ksettle__text_equal(set->strategy, "OnDelete");
    ksettle__judge_replicas(
        counts, on_delete ? counts->desired : replicas_to_update(set, counts->desired), verdict);
    if (counts->updated >= counts->desired)
        return;
    if (verdict->state == KSETTLE_STATE_READY)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "PartitionUpdated",
                            "%s; %d updated, as the partition is %d", verdict->message,
                            counts->updated, set->partition);
    else if (on_delete && counts->current == counts->desired &&
             counts->available >= counts->desired)
        ksettle__amend_awaiting_deletion(counts, verdict);
}

const ksettle__kind ksettle__stateful_set = {
    .spec = spec_fields,
    .status = status_fields,
    .always_observed = true,
    .kept_size = sizeof(stateful_set),
    .texts = {AT(status.current_revision), AT(status.update_revision), AT(strategy)},
    .finish = finish,
    .judge = judge,
};

const ksettle_stateful_set_status *ksettle_object_stateful_set_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__stateful_set);
}
