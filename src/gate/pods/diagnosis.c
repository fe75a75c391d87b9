/* Finds the causes that lie in a workload as a whole. Those of one pod are in symptoms.c. */
#include "gate/pods/diagnosis.h"

#include "base/buffer.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/pods/events.h"
#include "object/kinds/pod.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT_SECONDS = 10 /* a controller replaces a failed pod sooner than this */
};

static const char *node_of(const ksettle_object *pod)
{
    const char *node = ksettle__view_pod(pod).node;
    if (*node)
        return node;
    /* A DaemonSet names the node of a pod that is not yet bound in its affinity. */
    return ksettle_object_string(pod,
                                 "spec.affinity.nodeAffinity."
                                 "requiredDuringSchedulingIgnoredDuringExecution."
                                 "nodeSelectorTerms.0.matchFields.0.values.0",
                                 "(unknown)");
}

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

static void add(ksettle__pod_report *report, const char *reason, const char *message, bool harmful)
{
    char cut[KSETTLE__SYMPTOM_SIZE];
    ksettle__text_format(cut, sizeof cut, "%s", message);
    ksettle__report_add(report,
                        &(ksettle__symptom){.reason = reason, .message = cut, .harmful = harmful});
}

static void name_lagging_nodes(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    ksettle__buffer message = {0};
    ksettle__table seen = {0}; /* a node has two pods during a surge */
    size_t unnamed = 0;
    const char *lead = "not yet updated and ready on ";
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_entry *entry = state->pods->items[i];
        const ksettle_object *pod = entry->object;
        if (!ksettle_object_deletion_time(pod) && ksettle__pod_is_new(pod, state->revision) &&
            ksettle__condition_true(pod, "Ready"))
            continue;
        unnamed += entry->stands_for - 1;
        const char *node = node_of(pod);
        const uint32_t hash = ksettle__hash_text(node, 0);
        if (ksettle__table_find(&seen, hash, same_text, node))
            continue;
        report->failed |= !ksettle__table_add(&seen, hash, ksettle__table_item(node));
        if (seen.count <= KSETTLE__PODS_NAMED)
            ksettle__buffer_printf(&message, "%s%s", lead, node);
        else
            unnamed++;
        lead = ", ";
    }
    if (unnamed)
        ksettle__buffer_printf(&message, " and %zu more", unnamed);
    report->failed |= message.failed;
    if (seen.count)
        add(report, "LaggingNodes", ksettle__buffer_text(&message), false);
    ksettle__buffer_free(&message);
    ksettle__table_free(&seen);
}

/* A StatefulSet waits for an unready pod, even one that it would replace with a cure. */
static void name_blocking_pods(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_entry *entry = state->pods->items[i];
        const ksettle_object *pod = entry->object;
        if (ksettle__pod_is_new(pod, state->revision) || !ksettle__pod_is_live(pod) ||
            ksettle__condition_true(pod, "Ready"))
            continue;
        ksettle__symptom symptom = {.reason = "OldPodNotReady",
                                    .pod = ksettle_object_name(pod),
                                    .node = ksettle__view_pod(pod).node,
                                    .others = entry->stands_for - 1,
                                    .message = "a pod of an earlier revision can hold up "
                                               "the rollout until it is ready or deleted"};
        for (ksettle__container each = {.pod = pod};
             !symptom.has_log && ksettle__container_next(&each);) {
            symptom.has_log =
                !each.status.ready && (each.status.running_since || each.status.restarts ||
                                       ksettle__run_exists(&each.status.ended));
            if (symptom.has_log)
                symptom.container = each.name;
        }
        ksettle__report_add(report, &symptom);
    }
}

/* The refusal stands while a pod is lacking, and none has been made in or since its second. */
static void diagnose_refusal(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle_object *event = ksettle__latest_event(state->events, "FailedCreate");
    if (!event)
        return;
    const int64_t refused_at = ksettle__event_time(event);
    int64_t lacking = ksettle_object_counts(state->evidence->object)->desired;
    if (state->evidence->workload == KSETTLE__JOB)
        lacking = 1;
    for (size_t i = 0; i < state->pods->count; i++) {
        if (ksettle__pod_at(state->pods, i)->time >= refused_at)
            return;
        lacking -= ksettle__pod_at(state->pods, i)->stands_for;
    }
    if (lacking > 0)
        add(report, "FailedCreate", ksettle__event_text(event),
            state->evidence->indexes[KSETTLE__PODS] != NULL);
}

static void list_warnings(const ksettle_object *const *events, ksettle__pod_report *report)
{
    for (size_t i = 0; events && events[i]; i++)
        if (ksettle__is_latest_warning(&events[i]))
            add(report, ksettle__event_reason(events[i]), ksettle__event_text(events[i]), false);
}

/* Whether the kubelet turned it away, such as for OutOfcpu or NodeAffinity. */
static bool is_rejected(const ksettle_object *pod)
{
    if (ksettle_object_pod_phase(pod) != KSETTLE_POD_FAILED)
        return false;
    const ksettle__pod_view view = ksettle__view_pod(pod);
    return *view.reason && (!view.has_container_statuses ||
                            ksettle__text_starts_with(view.message, "Pod was rejected"));
}

/* Whether it was admitted, or waits for something other than the kubelet. */
static bool is_past_rejection(const ksettle_object *pod)
{
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    return (scheduled && strcmp(scheduled->status, "False") == 0) ||
           ksettle__view_pod(pod).has_container_statuses;
}

/*
 * A controller replaces a rejected pod at once, and the kubelet rejects the next. A ReplicaSet
 * keeps them all, even those of long ago, so they count only while no later pod has got in. A
 * StatefulSet or a DaemonSet deletes each, often within milliseconds. So this only notes the newest
 * in the report, and ksettle__report_recall() makes the cause from that or from an earlier
 * report's.
 */
static void find_rejection(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle_counts *counts = ksettle_object_counts(state->evidence->object);
    if (counts->ready >= counts->desired && counts->updated >= counts->desired)
        return;

    const ksettle_object *rejected = NULL;
    size_t rejected_count = 0;
    int64_t admitted_at = -1; /* these two are when the newest such pod was made */
    int64_t live_at = -1;
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_entry *entry = state->pods->items[i];
        const ksettle_object *pod = entry->object;
        const int64_t made_at = entry->time;
        if (ksettle__pod_is_live(pod)) {
            live_at = KSETTLE__MAX(live_at, made_at);
            if (made_at > admitted_at && is_past_rejection(pod))
                admitted_at = made_at;
        } else if (is_rejected(pod) && ksettle__pod_is_new(pod, state->revision)) {
            rejected_count++;
            if (!rejected || made_at > ksettle_object_creation_time(rejected))
                rejected = pod;
        }
    }

    if (state->evidence->workload == KSETTLE__STATEFUL_SET ||
        state->evidence->workload == KSETTLE__DAEMON_SET) {
        report->admitted_at = admitted_at;
    } else if (rejected) {
        const int64_t rejected_at = ksettle_object_creation_time(rejected);
        const bool is_replaced = live_at < rejected_at && counts->updated >= counts->desired;
        if (is_replaced || admitted_at >= rejected_at ||
            live_at >= rejected_at + REPLACEMENT_SECONDS)
            return;
    }
    if (!rejected)
        return;

    ksettle__rejection *rejection = report->rejection = malloc(sizeof *rejection);
    if (!rejection) {
        report->failed = true;
        return;
    }
    const ksettle__pod_view view = ksettle__view_pod(rejected);
    rejection->made_at = ksettle_object_creation_time(rejected);
    rejection->uid_hash = ksettle__hash_text(ksettle_object_uid(rejected), 0);
    rejection->is_repeated = rejected_count > 1;
    ksettle__text_format(rejection->pod, sizeof rejection->pod, "%s",
                         ksettle_object_name(rejected));
    ksettle__text_format(rejection->node, sizeof rejection->node, "%s", view.node);
    ksettle__text_format(rejection->message, sizeof rejection->message, "%s on the node %s: %s",
                         view.reason, view.node, view.message);
}

static bool is_over_quota(const ksettle__workload_state *state)
{
    const ksettle_condition *failure =
        ksettle_object_condition(state->evidence->object, "ReplicaFailure");
    const ksettle_object *event = ksettle__latest_event(state->events, "FailedCreate");
    return (failure && strstr(failure->message, "exceeded quota")) ||
           (event && strstr(ksettle__event_text(event), "exceeded quota"));
}

/*
 * A pod that is ending still counts against a quota. The controller's pause between tries doubles,
 * so its next comes at most as long after the pod has gone as the pod took to go.
 */
static void allow_for_draining(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle_object *pod = ksettle__pod_at(state->pods, i)->object;
        const int64_t grace = ksettle_object_int(pod, "metadata.deletionGracePeriodSeconds", 0);
        const uint64_t wait_s = 2 * (uint64_t)KSETTLE__MIN(grace, INT32_MAX) + REPLACEMENT_SECONDS;
        if (grace > 0)
            report->retried_by_ms =
                KSETTLE__MAX(report->retried_by_ms, state->evidence->rule.now_ms + wait_s * 1000);
    }
}

/* Whether trouble in this pod of the workload is a cause. A Job's pod is until it has ended. */
static bool explains(const ksettle__workload_state *state, const ksettle__pod_entry *entry)
{
    const ksettle_object *pod = entry->object;
    if (state->evidence->workload == KSETTLE__JOB)
        return !ksettle_object_deletion_time(pod);
    /* A restart that lies far enough back is no cause. */
    if (ksettle__pod_is_live(pod) && ksettle__condition_true(pod, "Ready") &&
        entry->uptime.proven_ms <= state->evidence->rule.now_ms)
        return false;
    /* Of any revision, these may be in the way of a new one. A ReplicaSet waits for none that ends.
     */
    if (ksettle__is_on_lost_node(pod))
        return true;
    if (ksettle_object_deletion_time(pod))
        return (state->evidence->workload != KSETTLE__DEPLOYMENT &&
                state->evidence->workload != KSETTLE__REPLICA_SET) ||
               ksettle__object_finalizer_at(pod, 0) || is_over_quota(state) ||
               ksettle_object_counts(state->evidence->object)->updated >=
                   ksettle_object_counts(state->evidence->object)->current;
    return ksettle__pod_is_new(pod, state->revision) && ksettle__pod_is_live(pod);
}

void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle__workload workload = state->evidence->workload;
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_entry *entry = state->pods->items[i];
        if (entry->causes->causes.count && explains(state, entry))
            ksettle__report_merge(report, entry->causes, entry->stands_for - 1);
    }
    if (ksettle__workload_has_replicas(workload) && state->evidence->indexes[KSETTLE__PODS])
        find_rejection(state, report);
    if (is_over_quota(state))
        allow_for_draining(state, report);
    if (workload == KSETTLE__POD)
        ksettle__diagnose_pod(state->evidence->object, state->events, report);
    else if (workload == KSETTLE__NO_WORKLOAD)
        list_warnings(state->events, report);
    else if (workload != KSETTLE__DEPLOYMENT && workload != KSETTLE__REPLICA_SET)
        diagnose_refusal(state, report);
    else if (ksettle__condition_true(state->evidence->object, "ReplicaFailure"))
        add(report, "FailedCreate",
            ksettle_object_condition(state->evidence->object, "ReplicaFailure")->message, true);
    if (workload == KSETTLE__STATEFUL_SET)
        name_blocking_pods(state, report);
    if (workload == KSETTLE__DAEMON_SET && !state->evidence->moving)
        name_lagging_nodes(state, report);
}
