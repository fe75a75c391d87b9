#include "object/kinds/rollout.h"

#include "base/text.h"

void ksettle__judge_replicas(const ksettle_counts *counts, int32_t to_update,
                             ksettle_verdict *verdict)
{
    const ksettle_state going = KSETTLE_STATE_PROGRESSING;
    const int32_t desired = counts->desired;
    const int32_t old = counts->current - counts->updated;
    if (counts->updated < to_update)
        ksettle_verdict_set(verdict, going, old > 0 ? "Updating" : "Scaling",
                            "%d of %d replicas %s", counts->updated, to_update,
                            old > 0 ? "updated" : "created");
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

void ksettle__verdict_amend(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                            const char *words)
{
    ksettle_verdict_set(verdict, state, reason, "%s; %s", verdict->message, words);
}

void ksettle__amend_replica_failure(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *failure = ksettle__condition_with(object, "ReplicaFailure", "True");
    if (failure)
        ksettle__verdict_amend(verdict, KSETTLE_STATE_DEGRADED, "ReplicaFailure",
                               *failure->message ? failure->message : "ReplicaFailure is True");
}

void ksettle__amend_awaiting_deletion(const ksettle_counts *counts, ksettle_verdict *verdict)
{
    const int32_t old = counts->desired - counts->updated;
    char words[80];
    ksettle__text_format(words, sizeof words, "%d %s deletion, as the update strategy is OnDelete",
                         old, old == 1 ? "pod awaits" : "pods await");
    ksettle__verdict_amend(verdict, KSETTLE_STATE_PAUSED, "AwaitingDeletion", words);
}
