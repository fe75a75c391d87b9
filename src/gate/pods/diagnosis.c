/* Finds the causes that lie in a workload as a whole. Those of one pod are in symptoms.c. */
#include "gate/pods/diagnosis.h"

#include "base/buffer.h"
#include "base/table.h"
#include "base/text.h"
#include "gate/pods/events.h"
#include "gate/pods/rejections.h"

#include <string.h>

static const char *node_of(const ksettle_object *pod)
{
    /* A DaemonSet names the node of a pod that is not yet bound in its affinity. */
    const char *bound = ksettle_object_string(pod, "spec.nodeName", NULL);
    return bound ? bound
                 : ksettle_object_string(pod,
                                         "spec.affinity.nodeAffinity."
                                         "requiredDuringSchedulingIgnoredDuringExecution."
                                         "nodeSelectorTerms.0.matchFields.0.values.0",
                                         "(unknown)");
}

static bool lags(const ksettle_object *pod, ksettle__revision target)
{
    return ksettle_object_deletion_time(pod) || !ksettle__pod_is_new(pod, target) ||
           !ksettle__condition_true(pod, "Ready");
}

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

/* Adds it to `seen`, as a node has two pods during a surge. */
static bool is_new_node(ksettle__table *seen, const char *node, ksettle__pod_report *report)
{
    const uint32_t hash = ksettle__hash_text(node, 0);
    if (ksettle__table_find(seen, hash, same_text, node))
        return false;
    report->failed |= !ksettle__table_add(seen, hash, ksettle__table_item(node));
    return true;
}

static void name_lagging_nodes(const ksettle_object *const *pods, ksettle__revision target,
                               ksettle__pod_report *report)
{
    ksettle__buffer nodes = {0};
    ksettle__table seen = {0};
    size_t count = 0;
    for (; *pods; pods++)
        if (lags(*pods, target) && is_new_node(&seen, node_of(*pods), report) &&
            count++ < KSETTLE__PODS_NAMED)
            ksettle__buffer_printf(&nodes, "%s%s", nodes.size ? ", " : "", node_of(*pods));
    if (count > KSETTLE__PODS_NAMED)
        ksettle__buffer_printf(&nodes, " and %zu more", count - KSETTLE__PODS_NAMED);
    ksettle__symptom symptom = {.reason = "LaggingNodes"};
    ksettle__text_format(symptom.message, sizeof symptom.message, "not yet updated and ready on %s",
                         ksettle__buffer_text(&nodes));
    report->failed |= nodes.failed;
    if (count)
        ksettle__report_add(report, &symptom);
    ksettle__buffer_free(&nodes);
    ksettle__table_free(&seen);
}

/* A StatefulSet waits for an unready pod, even one that it would replace with a cure. */
static void name_blocking_pods(const ksettle_object *const *pods, ksettle__revision target,
                               ksettle__pod_report *report)
{
    for (; *pods; pods++)
        if (!ksettle__pod_is_new(*pods, target) && ksettle__pod_is_live(*pods) &&
            !ksettle__condition_true(*pods, "Ready"))
            ksettle__report_add(
                report, &(ksettle__symptom){.reason = "OldPodNotReady",
                                            .pod = ksettle_object_name(*pods),
                                            .message = "a pod of an earlier revision can hold up "
                                                       "the rollout until it is ready or deleted"});
}

static void add(ksettle__pod_report *report, const char *reason, const char *message, bool harmful)
{
    ksettle__symptom symptom = {.reason = reason, .harmful = harmful};
    ksettle__text_format(symptom.message, sizeof symptom.message, "%s", message);
    ksettle__report_add(report, &symptom);
}

/* The refusal stands while a pod is lacking, and none has been made in or since its second. */
static void diagnose_refusal(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle_object *const *pods = state->pods;
    const ksettle_object *event = ksettle__latest_event(state->events, "FailedCreate", "");
    if (!event)
        return;
    const int64_t refused_at = ksettle__event_time(event);
    const bool is_job = state->workload == KSETTLE__JOB;
    int64_t lacking = is_job ? 1 : ksettle_object_counts(state->object)->desired;
    for (size_t i = 0; pods && pods[i]; i++, lacking--)
        if (ksettle_object_creation_time(pods[i]) >= refused_at)
            return;
    if (lacking > 0)
        add(report, "FailedCreate", ksettle__event_text(event), pods != NULL);
}

static void list_warnings(const ksettle_object *const *events, ksettle__pod_report *report)
{
    for (size_t i = 0; events && events[i]; i++) {
        const char *reason = ksettle__event_reason(events[i]);
        if (*reason && ksettle__event_is_warning(events[i]) &&
            ksettle__latest_event(events, reason, "") == events[i])
            add(report, reason, ksettle__event_text(events[i]), false);
    }
}

bool ksettle__pod_explains(const ksettle__workload_state *state, const ksettle_object *pod)
{
    if (state->workload == KSETTLE__JOB)
        return !ksettle_object_deletion_time(pod);
    if (ksettle_object_deletion_time(pod))
        return true; /* of any revision, it may be in the way of a new one */
    return ksettle__pod_is_new(pod, state->revision) && ksettle__pod_is_live(pod);
}

void ksettle__diagnose_workload(const ksettle__workload_state *state, ksettle__pod_report *report)
{
    const ksettle__workload workload = state->workload;
    if (ksettle__workload_has_replicas(workload) && state->pods)
        ksettle__find_rejection(state->object, workload, state->revision, state->pods, report);
    if (workload == KSETTLE__POD)
        ksettle__diagnose_pod(state->object, state->events, report);
    else if (workload == KSETTLE__NO_WORKLOAD)
        list_warnings(state->events, report);
    else if (workload != KSETTLE__DEPLOYMENT && workload != KSETTLE__REPLICA_SET)
        diagnose_refusal(state, report);
    else if (ksettle__condition_true(state->object, "ReplicaFailure"))
        add(report, "FailedCreate",
            ksettle_object_condition(state->object, "ReplicaFailure")->message, true);
    if (workload == KSETTLE__STATEFUL_SET && state->pods)
        name_blocking_pods(state->pods, state->revision, report);
    if (workload == KSETTLE__DAEMON_SET && state->pods && !state->moving)
        name_lagging_nodes(state->pods, state->revision, report);
}
