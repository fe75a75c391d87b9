/* The kinds that govern how many pods a workload has. */
#include "base/text.h"
#include "object/codec/json.h"
#include "object/kinds/conditions.h"

#include <string.h>

#define CONDITIONS_ANNOTATION "autoscaling.alpha.kubernetes.io/conditions"

/* HorizontalPodAutoscaler. Both versions give the same status and conditions. */

typedef struct metric {
    uint64_t present;
    const char *resource;
    int32_t utilization;
} metric;

typedef struct autoscaler {
    ksettle_autoscaler_status status;
    /* Not kept. */
    metric *metrics;
    int32_t min_replicas;
    int32_t max_replicas;
} autoscaler;

#define AT(member) offsetof(autoscaler, member)

static const ksettle__field autoscaler_spec[] = {
    KSETTLE__FIELD("minReplicas", 2, COUNT, AT(min_replicas)),
    KSETTLE__FIELD("maxReplicas", 3, COUNT, AT(max_replicas)),
    {0},
};

static const ksettle__field current_fields[] = {
    KSETTLE__FIELD("averageUtilization", 3, INT32, offsetof(metric, utilization),
                   .keeps_zero = true),
    {0},
};

static const ksettle__field resource_fields[] = {
    KSETTLE__FIELD("name", 1, TEXT, offsetof(metric, resource)),
    KSETTLE__MESSAGE("current", 2, current_fields),
    KSETTLE__FIELD("currentAverageUtilization", 0, INT32, offsetof(metric, utilization)),
    {0},
};

static const ksettle__field metric_fields[] = {
    KSETTLE__MESSAGE("resource", 4, resource_fields),
    {0},
};

static const ksettle__field v1_fields[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(status.observed_generation),
                   .keeps_zero = true),
    KSETTLE__FIELD("lastScaleTime", 2, TIME, AT(status.last_scale_time)),
    KSETTLE__FIELD("currentReplicas", 3, COUNT, AT(status.current_replicas), .keeps_zero = true),
    KSETTLE__FIELD("desiredReplicas", 4, COUNT, AT(status.desired_replicas), .keeps_zero = true),
    KSETTLE__FIELD("currentCPUUtilizationPercentage", 5, INT32,
                   AT(status.current_cpu_utilization_percentage), .keeps_zero = true),
    {0},
};

static const ksettle__field v2_fields[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(status.observed_generation),
                   .keeps_zero = true),
    KSETTLE__FIELD("lastScaleTime", 2, TIME, AT(status.last_scale_time)),
    KSETTLE__FIELD("currentReplicas", 3, COUNT, AT(status.current_replicas)),
    KSETTLE__FIELD("desiredReplicas", 4, COUNT, AT(status.desired_replicas), .keeps_zero = true),
    KSETTLE__FIELD("currentCPUUtilizationPercentage", 0, INT32,
                   AT(status.current_cpu_utilization_percentage)),
    KSETTLE__FIELD("currentMetrics", 5, LIST, AT(metrics), .fields = metric_fields,
                   .item_size = sizeof(metric), .has_presence = true),
    KSETTLE__CONDITIONS(6, ksettle__usual_condition),
    {0},
};

/* Before 1.37 it has no generation, and only new bounds show that a status is older than the spec.
 */
static int32_t desired_replicas(const autoscaler *body)
{
    const int32_t desired = body->status.desired_replicas;
    if (body->max_replicas > 0 && desired > body->max_replicas)
        return body->max_replicas;
    if (desired > 0 && desired < body->min_replicas)
        return body->min_replicas;
    return desired;
}

/* A new autoscaler has zeros, which are no status. One that is scaled to zero has conditions. */
static void count(ksettle__draft *draft)
{
    const ksettle_autoscaler_status *status = (void *)draft;
    const int32_t current = status->current_replicas;
    if (current > 0 || status->desired_replicas > 0 || draft->conditions)
        ksettle__draft_count(draft, (ksettle_counts){desired_replicas((void *)draft), current,
                                                     current, current, current});
    draft->counts_show_rollout &= current > 0;
    draft->awaits_first_status = !draft->has_counts;
}

static void read_conditions(ksettle__draft *draft, const char *json)
{
    static const ksettle__field conditions = KSETTLE__CONDITIONS(0, ksettle__usual_condition);
    ksettle__scan scan;
    ksettle__document document;
    const char *flaw;
    if (ksettle__document_from_json(&document, &scan, (ksettle__span){json, strlen(json)}, NULL) ||
        ksettle__project_value(&document, &conditions, draft, draft->arena, &flaw, NULL) || flaw)
        draft->problem = "the annotation " CONDITIONS_ANNOTATION " is not a list of conditions";
}

static void finish_v1(ksettle__draft *draft)
{
    const char *json = ksettle__draft_annotation(draft, CONDITIONS_ANNOTATION);
    if (!ksettle__text_empty(json) && strcmp(json, "null") != 0)
        read_conditions(draft, json);
    count(draft);
}

static void finish_v2(ksettle__draft *draft)
{
    autoscaler *body = (void *)draft;
    for (size_t i = 0; i < ksettle__arena_count(body->metrics); i++) {
        const metric *entry = &body->metrics[i];
        if (!ksettle__text_equal(entry->resource, "cpu") || !KSETTLE_HAS(entry, utilization))
            continue;
        body->status.current_cpu_utilization_percentage = entry->utilization;
        draft->present |= KSETTLE__PRESENCE_BIT(AT(status.current_cpu_utilization_percentage));
    }
    count(draft);
}

/* A real fault has the same reason as pods that have yet to be sampled. Only the words differ. */
static bool awaits_metrics(const ksettle_condition *inactive)
{
    return strstr(inactive->message, "did not receive metrics") ||
           strstr(inactive->message, "no metrics returned from resource metrics API") ||
           strstr(inactive->message, "no pods returned by selector");
}

/* A controller that cannot read its target says so without moving observedGeneration. */
static void judge_target(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *able = ksettle_object_condition(object, "AbleToScale");
    if (able && ksettle__condition_is_current(object, able) &&
        ksettle__text_starts_with(able->reason, "Failed"))
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "UnableToScale", able);
}

static void judge_autoscaler(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    const ksettle_condition *able = ksettle_object_condition(object, "AbleToScale");
    const ksettle_condition *inactive = ksettle__condition_with(object, "ScalingActive", "False");
    const ksettle_condition *limited = ksettle__condition_with(object, "ScalingLimited", "True");
    if (able && ksettle__condition_is_behind(object, able))
        ksettle__verdict_behind(verdict, object, able);
    else if (able && ksettle__text_starts_with(able->reason, "Failed"))
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "UnableToScale", able);
    else if (inactive && awaits_metrics(inactive))
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingMetrics", inactive);
    else if (inactive && strcmp(inactive->reason, "ScalingDisabled") != 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_DEGRADED, "ScalingInactive", inactive);
    else if (able && strcmp(able->status, "False") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "ScalingDelayed", able);
    else if (counts->current != counts->desired)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Scaling",
                            "scaling from %d to %d replicas", counts->current, counts->desired);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Scaled", "%d of %d replicas",
                            counts->current, counts->desired);
    if (limited && verdict->state == KSETTLE_STATE_READY)
        ksettle__verdict_append(verdict,
                                "; limited: ", ksettle__text_or(limited->message, limited->reason));
}

const ksettle__kind ksettle__autoscaler_v1 = {
    .spec = autoscaler_spec,
    .status = v1_fields,
    .kept_size = sizeof(ksettle_autoscaler_status),
    .finish = finish_v1,
    .judge = judge_autoscaler,
    .judge_behind = judge_target,
};

const ksettle__kind ksettle__autoscaler_v2 = {
    .spec = autoscaler_spec,
    .status = v2_fields,
    .kept_size = sizeof(ksettle_autoscaler_status),
    .finish = finish_v2,
    .judge = judge_autoscaler,
    .judge_behind = judge_target,
};

const ksettle_autoscaler_status *ksettle_object_autoscaler_status(const ksettle_object *object)
{
    const ksettle_autoscaler_status *v2 = ksettle__object_body(object, &ksettle__autoscaler_v2);
    if (v2)
        return v2;
    return ksettle__object_body(object, &ksettle__autoscaler_v1);
}

#undef AT

/* PodDisruptionBudget. */

typedef struct budget {
    ksettle__body body;
    int32_t disruptions_allowed;
    int32_t current_healthy;
    int32_t desired_healthy;
    int32_t expected_pods;
} budget;

#define AT(member) offsetof(budget, member)

static const ksettle__field budget_status[] = {
    KSETTLE__FIELD("observedGeneration", 1, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("disruptionsAllowed", 3, COUNT, AT(disruptions_allowed), .keeps_zero = true),
    KSETTLE__FIELD("currentHealthy", 4, COUNT, AT(current_healthy), .keeps_zero = true),
    KSETTLE__FIELD("desiredHealthy", 5, COUNT, AT(desired_healthy), .keeps_zero = true),
    KSETTLE__FIELD("expectedPods", 6, COUNT, AT(expected_pods), .keeps_zero = true),
    KSETTLE__CONDITIONS(7, ksettle__meta_condition),
    {0},
};

static void judge_budget(const ksettle_object *object, ksettle_verdict *verdict)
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
    } else if (met) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "SufficientPods",
                            "%d pods healthy, %d required", body->current_healthy,
                            body->desired_healthy);
    } else {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "InsufficientPods",
                            "%d pods healthy, %d required", body->current_healthy,
                            body->desired_healthy);
    }
}

const ksettle__kind ksettle__disruption_budget = {
    .status = budget_status,
    .always_observed = true,
    .kept_size = sizeof(budget),
    .judge = judge_budget,
};
