#include "gate/pods/needs.h"

#include "base/text.h"

#include <string.h>

#define BIT(type) (UINT32_C(1) << (type))

#define CLAIM_LOSS "a claim that waits for its first consumer cannot be told from one that is stuck"

#define RESOURCE(its_plural, its_group, its_detail)                                                \
    .resource = its_plural ".v1." its_group, .group = (its_group), .plural = (its_plural),         \
    .detail = KSETTLE_DETAIL_##its_detail

static const ksettle__need by_type[KSETTLE__EVIDENCE_TYPES] = {
    [KSETTLE__PODS] = {RESOURCE("pods", "", WHOLE),
                       .loss = "crash loops, failed pulls and unscheduled pods go unreported, and "
                               "uptime is judged by a workload's counts alone"},
    [KSETTLE__ALL_PODS] = {RESOURCE("pods", "", STATUS), .decides = true},
    [KSETTLE__PENDING_PODS] = {RESOURCE("pods", "", WHOLE),
                               .field_selector = "status.phase=Pending", .loss = CLAIM_LOSS},
    [KSETTLE__EVENTS] = {RESOURCE("events", "", WHOLE),
                         .field_selector = "reason!=Scheduled,reason!=Created,reason!=Started,"
                                           "reason!=Killing,reason!=SuccessfulCreate,"
                                           "reason!=SuccessfulDelete,reason!=ScalingReplicaSet",
                         .loss = "failing probes, missing volumes and refused pods go unreported"},
    [KSETTLE__ENDPOINT_SLICES] = {RESOURCE("endpointslices", "discovery.k8s.io", WHOLE),
                                  .decides = true},
    [KSETTLE__REPLICA_SETS] = {RESOURCE("replicasets", "apps", METADATA), .loss = ""},
    [KSETTLE__DEPLOYMENTS] = {RESOURCE("deployments", "apps", METADATA), .loss = ""},
    [KSETTLE__STATEFUL_SETS] = {RESOURCE("statefulsets", "apps", METADATA), .loss = ""},
    [KSETTLE__DAEMON_SETS] = {RESOURCE("daemonsets", "apps", METADATA), .loss = ""},
    [KSETTLE__JOBS] = {RESOURCE("jobs", "batch", METADATA), .loss = ""},
};

static bool drains(const ksettle__evidence *evidence)
{
    return evidence->settings->until_drained && ksettle__workload_has_replicas(evidence->workload);
}

/* The types that lead to the item's pods. */
static uint32_t types_for_pods(const ksettle__evidence *evidence)
{
    if (evidence->workload && evidence->workload != KSETTLE__POD)
        return BIT(KSETTLE__PODS);
    if (evidence->role != KSETTLE__OTHER_OWNER)
        return 0;

    /* The controllers come first, so that the filter can tell whose each pod is. */
    uint32_t types = BIT(KSETTLE__PODS);
    for (ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES;
         type++) {
        types |= BIT(type);
        if (ksettle__is_unanswered(evidence, type))
            types &= ~BIT(KSETTLE__PODS);
    }
    return types;
}

static uint32_t types_needed(const ksettle__evidence *evidence)
{
    const ksettle_counts *counts = ksettle_object_counts(evidence->object);
    uint32_t types = 0;
    if (drains(evidence))
        types |= BIT(KSETTLE__ALL_PODS);
    /* A finished Deployment has only new pods, so its uptime takes one watch and no more. */
    if (evidence->workload == KSETTLE__DEPLOYMENT &&
        (drains(evidence) || (evidence->settings->finds_causes &&
                              (evidence->in_trouble || counts->updated < counts->current))))
        types |= BIT(KSETTLE__REPLICA_SETS);
    if (evidence->settings->until_serving &&
        ksettle__services_namespace(evidence->role, evidence->object))
        types |= BIT(KSETTLE__ENDPOINT_SLICES);
    if (evidence->checks_history)
        types |= BIT(ksettle__history_type(evidence->object));

    /* Only a failure that stands needs explaining. */
    if (!evidence->settings->finds_causes || !evidence->namespaced ||
        (evidence->checks_history && !evidence->has_failed))
        return types;
    types |= types_for_pods(evidence);
    if (evidence->watch_for_liveness || (evidence->in_trouble && !evidence->goes_well))
        types |= BIT(KSETTLE__EVENTS);
    if (evidence->role == KSETTLE__CLAIM)
        types |= BIT(KSETTLE__EVENTS) | BIT(KSETTLE__PENDING_PODS);
    return types;
}

static ksettle__need need_of(const ksettle__evidence *evidence, ksettle__evidence_type type)
{
    const ksettle__gate_settings *settings = evidence->settings;
    ksettle__need need = by_type[type];
    need.ns = ksettle_object_namespace(evidence->object);
    need.label_selector = "";
    need.filter = (ksettle__filter_opts){.type = type,
                                         .all_owners = evidence->role == KSETTLE__OTHER_OWNER,
                                         .keeps_succeeded = settings->streams_logs};
    /* At one look, a pod that is Ready and was never restarted holds nothing, unless it is counted.
     */
    const bool counts_healthy =
        !settings->believes_young || settings->min_available || settings->until_condition;
    need.filter.keeps_healthy = (evidence->rule.min_ms && counts_healthy) || settings->streams_logs;
    if (type == KSETTLE__PODS) {
        need.label_selector = evidence->selector;
    } else if (type == KSETTLE__ENDPOINT_SLICES) {
        need.ns = ksettle__services_namespace(evidence->role, evidence->object);
    } else if (type == KSETTLE__EVENTS && evidence->role == KSETTLE__CLAIM) {
        need.loss = CLAIM_LOSS;
    } else if (type >= KSETTLE__FIRST_CONTROLLER && evidence->checks_history) {
        need.detail = KSETTLE_DETAIL_STATUS;
        need.filter.all_owners = true;
        need.loss = "a failed pod counts even if it has been replaced";
    } else if (type == KSETTLE__REPLICA_SETS && evidence->workload == KSETTLE__DEPLOYMENT) {
        need.loss = "a Deployment's new pods cannot be told from its old ones, and go unreported "
                    "while it has both";
        /* Old pods may have any labels, as a workload is replaced to change its selector. */
        if (drains(evidence))
            need.decides = need.filter.all_owners = true;
        else
            need.label_selector = evidence->selector;
    }
    return need;
}

size_t ksettle__list_needs(const ksettle__evidence *evidence,
                           ksettle__need needs[KSETTLE__EVIDENCE_TYPES])
{
    const uint32_t types = types_needed(evidence);
    size_t count = 0;
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++)
        if (types & BIT(type))
            needs[count++] = need_of(evidence, type);
    return count;
}

bool ksettle__need_covers(const ksettle__need *have, const ksettle__need *want)
{
    const bool would_hide_denial =
        ksettle__text_empty(have->loss) && !ksettle__text_empty(want->loss);
    if (have->filter.type != want->filter.type || have->detail < want->detail ||
        (want->decides && !have->decides) || would_hide_denial)
        return false;
    if (strcmp(have->ns, KSETTLE_ALL_NAMESPACES) != 0 && strcmp(have->ns, want->ns) != 0)
        return false;
    return !*have->label_selector || strcmp(have->label_selector, want->label_selector) == 0;
}

/*
 * While any of it is stale, the last report stands, though it fails nothing. A first one says what
 * could not be read. A count of pods must keep up, and so waits only for what it rests on.
 */
bool ksettle__needs_met(const ksettle__evidence *evidence)
{
    const bool counts = drains(evidence);
    uint32_t types = types_needed(evidence);
    if (counts)
        types &= BIT(KSETTLE__ALL_PODS) | BIT(KSETTLE__REPLICA_SETS);
    /* No pass waits for events, so what the pods have done must be weighed without them. */
    if (!evidence->in_trouble &&
        ksettle__is_missing(evidence, KSETTLE__EVENTS, KSETTLE__MISSING_AWAITED))
        types &= ~BIT(KSETTLE__EVENTS);
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++) {
        const bool keeps_report =
            !evidence->is_first_look && ksettle__is_missing(evidence, type, KSETTLE__MISSING_STALE);
        if ((types & BIT(type)) && (keeps_report || ksettle__is_unanswered(evidence, type)))
            return false;
    }
    return true;
}

const char *ksettle__needs_notice(const ksettle__evidence *evidence)
{
    const ksettle__pod_index *pods = evidence->indexes[KSETTLE__PODS];
    if (evidence->role != KSETTLE__OTHER_OWNER || !pods || !pods->entries.count)
        return NULL;
    for (ksettle__evidence_type type = KSETTLE__FIRST_CONTROLLER; type < KSETTLE__EVIDENCE_TYPES;
         type++)
        if (ksettle__is_missing(evidence, type, KSETTLE__MISSING_DENIED))
            return "without permission to list and watch replicasets, deployments, statefulsets, "
                   "daemonsets and jobs, the pods that a custom resource owns through them are "
                   "not followed";
    return NULL;
}
