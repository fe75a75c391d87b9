/* ReplicaSet, and ReplicationController, whose fields and numbers are the same. */
#include "object/kinds/rollout.h"

#include <string.h>

#define AT(member) offsetof(ksettle_replica_set_status, member)

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 3, INT64, AT(observed_generation)),
    KSETTLE__FIELD("replicas", 1, COUNT, AT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("fullyLabeledReplicas", 2, COUNT, AT(fully_labeled_replicas)),
    KSETTLE__FIELD("readyReplicas", 4, COUNT, AT(ready_replicas)),
    KSETTLE__FIELD("availableReplicas", 5, COUNT, AT(available_replicas)),
    KSETTLE__FIELD("terminatingReplicas", 7, COUNT, AT(terminating_replicas), .keeps_zero = true),
    KSETTLE__CONDITIONS(6, ksettle__usual_condition),
    {0},
};

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    const ksettle_replica_set_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = status->replicas,
                                                 .updated = status->replicas,
                                                 .ready = status->ready_replicas,
                                                 .available = status->available_replicas});
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    ksettle__judge_replicas(counts, counts->desired, verdict);
    if (verdict->state != KSETTLE_STATE_READY)
        ksettle__amend_replica_failure(object, verdict);
}

const ksettle__kind ksettle__replica_set = {
    .spec = spec_fields,
    .status = status_fields,
    .always_observed = true,
    .kept_size = sizeof(ksettle_replica_set_status),
    .finish = finish,
    .judge = judge,
};

const ksettle_replica_set_status *ksettle_object_replica_set_status(const ksettle_object *object)
{
    if (strcmp(ksettle_object_kind(object), "ReplicaSet") != 0)
        return NULL;
    return ksettle__object_body(object, &ksettle__replica_set);
}
