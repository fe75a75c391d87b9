#include "object/kinds/rollout.h"

#include <string.h>

#define AT(member) offsetof(ksettle_deployment_status, member)

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("replicas", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("paused", 7, BOOL, KSETTLE__DRAFT(paused)),
    {0},
};

static const ksettle__field status_fields[] = {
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

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    const ksettle_deployment_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = status->replicas,
                                                 .updated = status->updated_replicas,
                                                 .ready = status->ready_replicas,
                                                 .available = status->available_replicas});
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    ksettle__judge_replicas(counts, counts->desired, verdict);
    if (verdict->state == KSETTLE_STATE_READY)
        return;
    const ksettle_condition *progress = ksettle_object_condition(object, "Progressing");
    if (ksettle__object_paused(object))
        ksettle__verdict_amend(verdict, KSETTLE_STATE_PAUSED, "Paused", "the rollout is paused");
    else if (progress && strcmp(progress->reason, "ProgressDeadlineExceeded") == 0)
        ksettle__verdict_amend(verdict, KSETTLE_STATE_FAILED, progress->reason,
                               *progress->message ? progress->message
                                                  : "the progress deadline has passed");
    else
        ksettle__amend_replica_failure(object, verdict);
}

const ksettle__kind ksettle__deployment = {
    .spec = spec_fields,
    .status = status_fields,
    .always_observed = true,
    .kept_size = sizeof(ksettle_deployment_status),
    .finish = finish,
    .judge = judge,
};

const ksettle_deployment_status *ksettle_object_deployment_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__deployment);
}
