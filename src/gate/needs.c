#include "gate/needs.h"

#include "client/runtime/child.h"
#include "gate/engine/goals.h"
#include "gate/pods/history.h"
#include "gate/pods/services.h"

#include <stdlib.h>
#include <string.h>

#define BIT(type) (UINT32_C(1) << (type))

static bool has_answered(const ksettle__pod_watch *watch)
{
    return watch && watch->watch.answered && !watch->too_wide && !watch->relist_ms;
}

static bool is_denied(const ksettle__pod_watch *watch)
{
    return watch && !watch->watch.informer;
}

/* The workloads come first, so that the filter can tell whose each pod is. */
static uint32_t needs_of_other_owner(const ksettle__item_watches *watches)
{
    uint32_t needs = 0;
    bool known = true;
    for (int type = KSETTLE__FIRST_OWNED_WORKLOAD; type <= KSETTLE__LAST_OWNED_WORKLOAD; type++) {
        needs |= BIT(type);
        known &= has_answered(watches->of[type]);
    }
    return known ? needs | BIT(KSETTLE__OWNED_PODS) : needs;
}

/* A finished workload has only new pods, so its uptime takes one watch and no more. */
static uint32_t needs_of(const ksettle__item_watches *watches, const ksettle_item *item)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    const ksettle__target_kind *kind = item->kind;
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    const bool in_trouble = ksettle__item_is_unfinished(item) && !item->held;
    const bool drains = settings->until_drained && ksettle__workload_has_replicas(kind->workload);
    uint32_t needs = drains ? BIT(KSETTLE__DRAIN_PODS) : 0;
    if (kind->workload == KSETTLE__DEPLOYMENT &&
        (drains || in_trouble || counts->updated < counts->current))
        needs |= BIT(KSETTLE__REPLICA_SETS);
    if (settings->until_serving && ksettle__services_namespace(kind->role, item->object))
        needs |= BIT(KSETTLE__ENDPOINT_SLICES);
    if (ksettle__may_be_history(item))
        needs |= BIT(ksettle__history_type(item->object));
    /* Only a failure that stands needs explaining. */
    if (!settings->finds_causes || !kind->namespaced ||
        (ksettle__may_be_history(item) && item->state != KSETTLE_STATE_FAILED))
        return needs;

    if (in_trouble || (item->report && item->report->watch_for_liveness))
        needs |= BIT(ksettle__events_type(kind->role));
    if (kind->role == KSETTLE__OTHER_OWNER && !kind->is_parent)
        needs |= needs_of_other_owner(watches);
    else if (kind->role == KSETTLE__CLAIM)
        needs |= BIT(KSETTLE__CLAIM_EVENTS) | BIT(KSETTLE__CLAIM_PODS);
    else if (kind->workload && kind->workload != KSETTLE__POD)
        needs |= BIT(KSETTLE__PODS);
    return needs;
}

static const char *namespace_for(const ksettle_item *item, ksettle__evidence_type type)
{
    if (type == KSETTLE__ENDPOINT_SLICES)
        return ksettle__services_namespace(item->kind->role, item->object);
    return ksettle_item_namespace(item);
}

/* A webhook may be pointed at a Service in another namespace. */
static bool covers(const ksettle__pod_watch *watch, const char *ns)
{
    return !watch->too_wide &&
           (!ns || strcmp(watch->ns, KSETTLE_ALL_NAMESPACES) == 0 || strcmp(watch->ns, ns) == 0);
}

static bool read_selector(ksettle__item_watches *watches, const ksettle_item *item)
{
    const ksettle__target_kind *kind = item->kind;
    if (watches->selector)
        return true;
    if (kind->workload && kind->workload != KSETTLE__POD && kind->detail == KSETTLE_DETAIL_WHOLE)
        watches->selector = ksettle__workload_selector(item->object);
    else
        watches->selector = strdup("");
    return watches->selector != NULL;
}

ksettle__attachment ksettle__needs_attach(ksettle__item_watches *watches, ksettle__cluster *cluster,
                                          const ksettle_item *item, bool narrow)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++) {
        if (watches->of[type] && !covers(watches->of[type], namespace_for(item, type))) {
            ksettle__pod_watch_release(watches->of[type]);
            watches->of[type] = NULL;
        }
    }
    uint32_t needs = needs_of(watches, item);
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++)
        if (watches->of[type])
            needs &= ~BIT(type);
    if (!ksettle__item_report_decides(item) &&
        !ksettle__pod_watches_have_room(cluster, needs, ksettle_item_namespace(item)))
        return KSETTLE__NO_ROOM;
    if (!read_selector(watches, item)) {
        ksettle__cluster_out_of_memory(cluster);
        return KSETTLE__ATTACH_FAILED;
    }
    for (ksettle__evidence_type type = 0; type < KSETTLE__EVIDENCE_TYPES; type++) {
        /* Old pods may have any labels, as a workload is replaced to change its selector. */
        const bool selects =
            type == KSETTLE__PODS || (type == KSETTLE__REPLICA_SETS && !settings->until_drained);
        if ((needs & BIT(type)) && !(watches->of[type] = ksettle__pod_watch_acquire(
                                         cluster, type, namespace_for(item, type),
                                         narrow && selects ? watches->selector : "")))
            return KSETTLE__ATTACH_FAILED;
    }
    /* A watch that has answered for another item already may show that this one needs more. */
    return needs ? ksettle__needs_attach(watches, cluster, item, narrow) : KSETTLE__ATTACHED;
}

bool ksettle__needs_detach(ksettle__item_watches *watches)
{
    bool made_room = false;
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++) {
        if (watches->of[i]) {
            ksettle__pod_watch_release(watches->of[i]);
            made_room |= !watches->of[i]->users;
        }
    }
    free(watches->selector);
    *watches = (ksettle__item_watches){0};
    return made_room;
}

/*
 * While its pods' cache is stale, what was found stands, though it fails nothing. A count of pods
 * must keep up, and so never waits for causes.
 */
bool ksettle__needs_met(const ksettle__item_watches *watches, const ksettle_item *item)
{
    const ksettle__pod_watch *drain = watches->of[KSETTLE__DRAIN_PODS];
    const uint32_t needs = needs_of(watches, item);
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if ((needs & BIT(i)) && !has_answered(watches->of[i]) &&
            (!drain || i == KSETTLE__REPLICA_SETS || i == KSETTLE__DRAIN_PODS))
            return false;
    const ksettle__pod_watch *pods =
        drain ? drain : watches->of[ksettle__pods_type(item->kind->role)];
    return !pods || is_denied(pods) || !pods->watch.synced || ksettle__watch_usable(&pods->watch);
}

ksettle__evidence ksettle__needs_evidence(const ksettle__item_watches *watches,
                                          ksettle__cluster *cluster, const ksettle_item *item)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    const ksettle__pod_watch *pods = watches->of[ksettle__pods_type(item->kind->role)];
    ksettle__evidence evidence = {
        .object = item->object,
        .workload = item->kind->workload,
        .role = item->kind->role,
        .selector = watches->selector,
        .finds_causes = settings->finds_causes,
        .checks_history = ksettle__may_be_history(item),
        .rule.now_ms = ksettle__cluster_now(cluster),
        .pods_needed = ksettle__pods_needed(item),
        .old_pods_count = !settings->until_ready && settings->until_available,
        .listed_ms = pods ? pods->listed_ms : item->kind->engine->started_ms};
    for (size_t i = 0; i < KSETTLE__EVIDENCE_TYPES; i++)
        if (watches->of[i] && ksettle__watch_usable(&watches->of[i]->watch))
            evidence.indexes[i] = &watches->of[i]->index;
    evidence.rule.min_ms = settings->min_uptime_ms;
    if (!ksettle__client_server_time(cluster->client, &evidence.rule.server_unix_ms))
        evidence.rule.server_unix_ms = 0;
    return evidence;
}

static bool has_hidden_pods(const ksettle__item_watches *watches)
{
    const ksettle__pod_watch *pods = watches->of[KSETTLE__OWNED_PODS];
    for (int type = KSETTLE__FIRST_OWNED_WORKLOAD; type <= KSETTLE__LAST_OWNED_WORKLOAD; type++)
        if (pods && pods->index.entries.count && is_denied(watches->of[type]))
            return true;
    return false;
}

void ksettle__needs_qualify(const ksettle__item_watches *watches, const ksettle_item *item,
                            ksettle__pod_report *report)
{
    const ksettle__pod_watch *pods = watches->of[ksettle__pods_type(item->kind->role)];
    const ksettle__pod_watch *events = watches->of[ksettle__events_type(item->kind->role)];
    if (is_denied(pods)) {
        report->note = "there is no permission to read its pods";
        report->hold = KSETTLE__HOLD_NONE;
        report->needs_confirmation = false;
    } else if (pods && !ksettle__watch_usable(&pods->watch)) {
        report->note = pods->watch.answered ? "its pods cannot be read just now" : NULL;
        report->hold = KSETTLE__HOLD_UNCHECKED;
    } else if (is_denied(events)) {
        report->note = "there is no permission to read events";
    } else if (report->hold == KSETTLE__HOLD_NONE && report->watch_for_liveness &&
               !has_answered(events)) {
        report->hold = KSETTLE__HOLD_UNCHECKED;
    }
    if (has_hidden_pods(watches))
        ksettle__engine_notice(item->kind->engine,
                               "without permission to list and watch replicasets, deployments, "
                               "statefulsets, daemonsets and jobs, the pods that a custom resource "
                               "owns through them are not followed");
}
