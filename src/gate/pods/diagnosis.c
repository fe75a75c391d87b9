/* Finds the causes that lie in a workload as a whole. Those of one pod are in symptoms.c. */
#include "gate/pods/diagnosis.h"

#include "base/buffer.h"
#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT_SECONDS = 10 /* a controller replaces a failed pod sooner than this */
};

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
        const ksettle__pod_summary *pod = state->pods->items[i];
        if (!pod->traits.is_deleted && pod->is_new && pod->traits.is_ready)
            continue;
        unnamed += pod->stands_for - 1;
        const char *node = ksettle__text_or(ksettle__pod_words_of(pod).node, "(unknown)");
        const uint32_t hash = ksettle__hash_text(node, 0);
        if (ksettle__table_find(&seen, hash, NULL, NULL))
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
        const ksettle__pod_summary *pod = state->pods->items[i];
        if (pod->is_new || !pod->traits.is_live || pod->traits.is_ready)
            continue;
        const ksettle__cause *logged = ksettle__report_find_log(pod->causes);
        ksettle__symptom symptom = {.reason = "OldPodNotReady",
                                    .pod = pod->name,
                                    .node = ksettle__pod_words_of(pod).node,
                                    .others = pod->stands_for - 1,
                                    .has_log = logged != NULL,
                                    .message = "a pod of an earlier revision can hold up "
                                               "the rollout until it is ready or deleted"};
        if (logged)
            symptom.container = logged->symptom.container;
        ksettle__report_add(report, &symptom);
    }
}

/* The refusal stands while a pod is lacking, and none has been made in or since its second. */
static void diagnose_refusal(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle__event_view *event = ksettle__latest_event(state->events, "FailedCreate");
    if (!event)
        return;
    int64_t lacking = ksettle_object_counts(state->evidence->object)->desired;
    if (state->evidence->workload == KSETTLE__JOB)
        lacking = 1;
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_summary *pod = state->pods->items[i];
        if (pod->time >= event->time)
            return;
        lacking -= pod->stands_for;
    }
    if (lacking > 0)
        add(report, "FailedCreate", event->text, state->evidence->indexes[KSETTLE__PODS] != NULL);
}

static void list_warnings(const ksettle__event_view *events, ksettle__pod_report *report)
{
    for (; events->reason; events++)
        if (ksettle__is_latest_warning(events))
            add(report, events->reason, events->text, false);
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

    const ksettle__pod_summary *rejected = NULL;
    size_t rejected_count = 0;
    int64_t admitted_at = -1; /* these two are when the newest such pod was made */
    int64_t live_at = -1;
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_summary *pod = state->pods->items[i];
        if (pod->traits.is_live) {
            live_at = KSETTLE__MAX(live_at, pod->time);
            if (pod->traits.is_past_rejection)
                admitted_at = KSETTLE__MAX(admitted_at, pod->time);
        } else if (pod->traits.is_rejected && pod->is_new) {
            rejected_count++;
            if (!rejected || pod->time > rejected->time)
                rejected = pod;
        }
    }

    if (state->evidence->workload == KSETTLE__STATEFUL_SET ||
        state->evidence->workload == KSETTLE__DAEMON_SET) {
        report->admitted_at = admitted_at;
    } else if (rejected) {
        const bool is_replaced = live_at < rejected->time && counts->updated >= counts->desired;
        if (is_replaced || admitted_at >= rejected->time ||
            live_at >= rejected->time + REPLACEMENT_SECONDS)
            return;
    }
    if (!rejected)
        return;

    ksettle__rejection *rejection = report->rejection = malloc(sizeof *rejection);
    if (!rejection) {
        report->failed = true;
        return;
    }
    const ksettle__pod_words words = ksettle__pod_words_of(rejected);
    rejection->made_at = rejected->time;
    rejection->uid_hash = ksettle__hash_text(words.uid, 0);
    rejection->is_repeated = rejected_count > 1;
    ksettle__text_format(rejection->pod, sizeof rejection->pod, "%s", rejected->name);
    ksettle__text_format(rejection->node, sizeof rejection->node, "%s", words.node);
    ksettle__text_format(rejection->message, sizeof rejection->message, "%s on the node %s: %s",
                         words.reason, words.node, words.message);
}

static bool is_over_quota(const ksettle__workload_state *state)
{
    const ksettle_condition *failure =
        ksettle_object_condition(state->evidence->object, "ReplicaFailure");
    const ksettle__event_view *event = ksettle__latest_event(state->events, "FailedCreate");
    return (failure && strstr(failure->message, "exceeded quota")) ||
           (event && strstr(event->text, "exceeded quota"));
}

/*
 * A pod that is ending still counts against a quota. The controller's pause between tries doubles,
 * so its next comes at most as long after the pod has gone as the pod took to go.
 */
static void allow_for_draining(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_summary *pod = state->pods->items[i];
        const uint64_t wait_s = 2 * (uint64_t)pod->traits.deletion_grace_s + REPLACEMENT_SECONDS;
        if (pod->traits.deletion_grace_s)
            report->retried_by_ms =
                KSETTLE__MAX(report->retried_by_ms, state->evidence->rule.now_ms + wait_s * 1000);
    }
}

/* Whether trouble in this pod of the workload is a cause. A Job's pod is until it has ended. */
static bool explains(const ksettle__workload_state *state, const ksettle__pod_summary *pod)
{
    const ksettle__workload workload = state->evidence->workload;
    const ksettle_counts *counts = ksettle_object_counts(state->evidence->object);
    if (workload == KSETTLE__JOB)
        return !pod->traits.is_deleted;
    /* A restart that lies far enough back is no cause. */
    if (pod->traits.is_live && pod->traits.is_ready &&
        pod->uptime.proven_ms <= state->evidence->rule.now_ms)
        return false;
    /* Of any revision, these may be in a new one's way. A ReplicaSet waits for none that ends. */
    if (pod->traits.is_on_lost_node)
        return true;
    if (pod->traits.is_deleted)
        return (workload != KSETTLE__DEPLOYMENT && workload != KSETTLE__REPLICA_SET) ||
               pod->traits.has_finalizer || is_over_quota(state) ||
               counts->updated >= counts->current;
    return pod->is_new && pod->traits.is_live;
}

void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle__workload workload = state->evidence->workload;
    const ksettle_condition *failure =
        ksettle__condition_with(state->evidence->object, "ReplicaFailure", "True");
    for (size_t i = 0; i < state->pods->count; i++) {
        const ksettle__pod_summary *pod = state->pods->items[i];
        if (pod->causes->causes.count && explains(state, pod))
            ksettle__report_merge(report, pod->causes, pod->stands_for - 1);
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
    else if (failure)
        add(report, "FailedCreate", failure->message, true);
    if (workload == KSETTLE__STATEFUL_SET)
        name_blocking_pods(state, report);
    if (workload == KSETTLE__DAEMON_SET && !state->evidence->moving)
        name_lagging_nodes(state, report);
}
