#include "base/text.h"
#include "object/kinds/rollout.h"

typedef struct daemon_set {
    ksettle_daemon_set_status status;
    const char *strategy;
} daemon_set;

#define AT(member) offsetof(daemon_set, member)

static const ksettle__field strategy_fields[] = {
    KSETTLE__FIELD("type", 1, TEXT, AT(strategy)),
    {0},
};

static const ksettle__field spec_fields[] = {
    KSETTLE__MESSAGE("updateStrategy", 3, strategy_fields),
    {0},
};

static const ksettle__field status_fields[] = {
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

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    const ksettle_daemon_set_status *status = (void *)draft;
    ksettle__draft_count(draft, (ksettle_counts){.desired = status->desired_number_scheduled,
                                                 .current = status->current_number_scheduled,
                                                 .updated = status->updated_number_scheduled,
                                                 .ready = status->number_ready,
                                                 .available = status->number_available});
}

static void warn(const ksettle_daemon_set_status *status, ksettle_verdict *verdict)
{
    const int32_t stray = status->number_misscheduled;
    const char *unmatched =
        status->desired_number_scheduled == 0 ? "no node matches its selector and tolerations" : "";
    if (stray > 0)
        ksettle__text_format(verdict->warning, sizeof verdict->warning, "%s%s%d %s misscheduled",
                             unmatched, *unmatched ? "; " : "", stray,
                             stray == 1 ? "pod is" : "pods are");
    else
        ksettle__text_format(verdict->warning, sizeof verdict->warning, "%s", unmatched);
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const daemon_set *set = ksettle__object_body(object, &ksettle__daemon_set);
    const ksettle_counts *counts = ksettle_object_counts(object);
    const bool available = counts->available >= counts->desired;
    warn(&set->status, verdict);
    if (counts->updated >= counts->desired) {
        ksettle_verdict_set(verdict, available ? KSETTLE_STATE_READY : KSETTLE_STATE_PROGRESSING,
                            available ? "Available" : "Unavailable", "%d of %d pods available",
                            counts->available, counts->desired);
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Updating", "%d of %d pods updated",
                        counts->updated, counts->desired);
    if (available && ksettle__text_equal(set->strategy, "OnDelete"))
        ksettle__amend_awaiting_deletion(counts, verdict);
}

const ksettle__kind ksettle__daemon_set = {
    .spec = spec_fields,
    .status = status_fields,
    .always_observed = true,
    .kept_size = sizeof(daemon_set),
    .texts = {AT(strategy)},
    .finish = finish,
    .judge = judge,
};

const ksettle_daemon_set_status *ksettle_object_daemon_set_status(const ksettle_object *object)
{
    return ksettle__object_body(object, &ksettle__daemon_set);
}
