#include "base/text.h"
#include "object/kinds/conditions.h"

#include <string.h>

typedef struct budget {
    ksettle__body body;
    int32_t disruptions_allowed;
    int32_t current_healthy;
    int32_t desired_healthy;
    int32_t expected_pods;
} budget;

#define AT(member) offsetof(budget, member)

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("disruptionsAllowed", 3, COUNT, AT(disruptions_allowed), .keeps_zero = true),
    KSETTLE__FIELD("currentHealthy", 4, COUNT, AT(current_healthy), .keeps_zero = true),
    KSETTLE__FIELD("desiredHealthy", 5, COUNT, AT(desired_healthy), .keeps_zero = true),
    KSETTLE__FIELD("expectedPods", 6, COUNT, AT(expected_pods), .keeps_zero = true),
    KSETTLE__CONDITIONS(7, ksettle__meta_condition),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const budget *body = ksettle__object_body(object, &ksettle__disruption_budget);
    const ksettle_condition *allowed = ksettle_object_condition(object, "DisruptionAllowed");
    const bool met = body->current_healthy >= body->desired_healthy;
    if (allowed && strcmp(allowed->reason, "SyncFailed") == 0) {
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "SyncFailed", allowed);
    } else if (!met && KSETTLE__BODY_HAS(body, expected_pods) && body->expected_pods == 0) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "NoPods", "it has no pods to protect");
        ksettle__text_format(verdict->warning, sizeof verdict->warning,
                             "it requires %d healthy, but selects no pod", body->desired_healthy);
    } else {
        ksettle_verdict_set(verdict, met ? KSETTLE_STATE_READY : KSETTLE_STATE_PROGRESSING,
                            met ? "SufficientPods" : "InsufficientPods",
                            "%d pods healthy, %d required", body->current_healthy,
                            body->desired_healthy);
    }
}

const ksettle__kind ksettle__disruption_budget = {
    .status = status_fields,
    .always_observed = true,
    .kept_size = sizeof(budget),
    .judge = judge,
};
