#include "gate/diagnosis.h"

#include "base/buffer.h"
#include "base/text.h"
#include "gate/assess.h"
#include "gate/ledger.h"

#include <stdlib.h>
#include <string.h>

#define TEMPLATE_HASH "pod-template-hash"
#define REVISION_HASH "controller-revision-hash"

/* How to know the pods of the target revision. */
typedef struct revision {
    const char *label; /* NULL if every pod is one */
    const char *value; /* NULL if there is no telling */
} revision;

static bool is_controlled_by(const ksettle_object *pod, const ksettle_object *workload)
{
    const ksettle_owner *owner = ksettle_object_controlling_owner(pod);
    return owner && strcmp(owner->uid, ksettle_object_uid(workload)) == 0;
}

static const ksettle_object *current_replica_set(const ksettle_object *deployment,
                                                 const ksettle_object *const *sets)
{
    const char *number = ksettle__revision_number(KSETTLE__DEPLOYMENT, deployment);
    for (; number && sets && *sets; sets++)
        if (ksettle__text_equal(ksettle__revision_number(KSETTLE__DEPLOYMENT, *sets), number))
            return *sets;
    return NULL;
}

/* After a rollback, pods of an earlier generation may have the same hash. */
static const char *daemon_set_hash(const ksettle_object *set, const ksettle_object *const *pods)
{
    const char *number = ksettle__revision_number(KSETTLE__DAEMON_SET, set);
    for (; number && *pods; pods++)
        if (is_controlled_by(*pods, set) &&
            ksettle__text_equal(ksettle_object_label(*pods, "pod-template-generation"), number))
            return ksettle_object_label(*pods, REVISION_HASH);
    return NULL;
}

static revision target_revision(const ksettle_item *item, const ksettle_object *const *sets,
                                const ksettle_object *const *pods)
{
    const ksettle_object *object = item->object;
    revision target = {0};
    if (!pods)
        return target;
    if (item->kind->workload == KSETTLE__DEPLOYMENT) {
        const ksettle_object *set = current_replica_set(object, sets);
        target = (revision){TEMPLATE_HASH, set ? ksettle_object_label(set, TEMPLATE_HASH) : NULL};
    } else if (item->kind->workload == KSETTLE__STATEFUL_SET) {
        const ksettle_stateful_set_status *status = ksettle_object_stateful_set_status(object);
        target = (revision){REVISION_HASH, status ? status->update_revision : NULL};
    } else if (item->kind->workload == KSETTLE__DAEMON_SET) {
        target = (revision){REVISION_HASH, daemon_set_hash(object, pods)};
    }
    const ksettle_counts *counts = ksettle_object_counts(object);
    if (!target.value && counts->updated >= counts->current)
        target.label = NULL;
    return target;
}

static bool is_of(const ksettle_object *pod, revision target)
{
    return !target.label ||
           (target.value &&
            ksettle__text_equal(ksettle_object_label(pod, target.label), target.value));
}

/* An evicted pod is only a record, and a successor has taken its place. */
static bool is_live(const ksettle_object *pod)
{
    ksettle_verdict verdict;
    ksettle_judge(pod, &verdict);
    return !ksettle_object_deletion_time(pod) && verdict.state != KSETTLE_STATE_FAILED &&
           strcmp(verdict.reason, "Succeeded") != 0;
}

static void count_leftovers(const ksettle_item *item, const ksettle_object *const *pods,
                            revision target, ksettle__findings *findings)
{
    int64_t old_allowed =
        ksettle_object_int(item->object, "spec.updateStrategy.rollingUpdate.partition", 0);
    int64_t room = ksettle_object_counts(item->object)->desired;
    if (item->kind->workload == KSETTLE__DAEMON_SET)
        room = INT64_MAX; /* it may keep pods on nodes that it would no longer choose */
    findings->pods_counted = true;
    for (; *pods; pods++) {
        const bool stray =
            item->kind->workload != KSETTLE__DEPLOYMENT && !is_controlled_by(*pods, item->object);
        const bool left = ksettle_object_deletion_time(*pods) ||
                          (is_live(*pods) &&
                           (stray || (!is_of(*pods, target) && old_allowed-- <= 0) || room-- <= 0));
        if (left && !findings->leftover_count++ &&
            !ksettle__text_copy(&findings->leftover, ksettle_object_name(*pods)))
            findings->failed = true;
    }
}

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

static bool lags(const ksettle_object *pod, revision target)
{
    return ksettle_object_deletion_time(pod) || !is_of(pod, target) ||
           !ksettle__condition_true(pod, "Ready");
}

static bool same_text(const void *item, const void *key)
{
    return strcmp(item, key) == 0;
}

/* Adds it to `seen`, as a node has two pods during a surge. */
static bool is_new_node(ksettle__table *seen, const char *node, ksettle__findings *findings)
{
    const uint32_t hash = ksettle__hash_text(node, 0);
    if (ksettle__table_find(seen, hash, same_text, node))
        return false;
    findings->failed |= !ksettle__table_add(seen, hash, ksettle__table_item(node));
    return true;
}

static void name_lagging_nodes(const ksettle_object *const *pods, revision target,
                               ksettle__findings *findings)
{
    ksettle__buffer nodes = {0};
    ksettle__table seen = {0};
    size_t count = 0;
    for (; *pods; pods++)
        if (lags(*pods, target) && is_new_node(&seen, node_of(*pods), findings) &&
            count++ < KSETTLE__PODS_NAMED)
            ksettle__buffer_printf(&nodes, "%s%s", nodes.size ? ", " : "", node_of(*pods));
    if (count > KSETTLE__PODS_NAMED)
        ksettle__buffer_printf(&nodes, " and %zu more", count - KSETTLE__PODS_NAMED);
    ksettle__symptom symptom = {.reason = "LaggingNodes"};
    ksettle__text_format(symptom.message, sizeof symptom.message, "not yet updated and ready on %s",
                         ksettle__buffer_text(&nodes));
    findings->failed |= nodes.failed;
    if (count)
        ksettle__findings_add(findings, &symptom);
    ksettle__buffer_free(&nodes);
    ksettle__table_free(&seen);
}

/* A StatefulSet waits for an unready pod, even one that it would replace with a cure. */
static void name_blocking_pods(const ksettle_object *const *pods, revision target,
                               ksettle__findings *findings)
{
    for (; *pods; pods++)
        if (!is_of(*pods, target) && is_live(*pods) && !ksettle__condition_true(*pods, "Ready"))
            ksettle__findings_add(
                findings,
                &(ksettle__symptom){.reason = "OldPodNotReady",
                                    .pod = ksettle_object_name(*pods),
                                    .message = "a pod of an earlier revision can hold up "
                                               "the rollout until it is ready or deleted"});
}

static void add(ksettle__findings *findings, const char *reason, const char *message, bool harmful)
{
    ksettle__symptom symptom = {.reason = reason, .harmful = harmful};
    ksettle__text_format(symptom.message, sizeof symptom.message, "%s", message);
    ksettle__findings_add(findings, &symptom);
}

/* The refusal stands while a pod is lacking, and none has been made in or since its second. */
static void diagnose_refusal(const ksettle_item *item, const ksettle_object *const *pods,
                             const ksettle_object *const *events, ksettle__findings *findings)
{
    const ksettle_object *event = ksettle__latest_event(events, "FailedCreate", "");
    if (!event)
        return;
    const int64_t refused_at = ksettle__event_time(event);
    const bool is_job = item->kind->workload == KSETTLE__JOB;
    int64_t lacking = is_job ? 1 : ksettle_object_counts(item->object)->desired;
    for (size_t i = 0; pods && pods[i]; i++, lacking--)
        if (ksettle_object_creation_time(pods[i]) >= refused_at)
            return;
    if (lacking > 0)
        add(findings, "FailedCreate", ksettle__event_text(event), pods != NULL);
}

static void diagnose_own_events(const ksettle_item *item, const ksettle__evidence *evidence,
                                ksettle__findings *findings)
{
    const ksettle_object **events = NULL;
    if (!evidence->find_events(ksettle_object_uid(item->object), &events, evidence->arg))
        findings->failed = true;
    if (item->kind->workload)
        diagnose_refusal(item, evidence->pods, events, findings);
    for (size_t i = 0; !item->kind->workload && events && events[i]; i++) {
        const char *reason = ksettle_object_string(events[i], "reason", "");
        if (*reason && ksettle__latest_event(events, reason, "") == events[i])
            add(findings, reason, ksettle__event_text(events[i]), false);
    }
    free(events);
}

static void find_causes(const ksettle_item *item, const ksettle__evidence *evidence,
                        ksettle__findings *findings)
{
    const ksettle__workload workload = item->kind->workload;
    const ksettle_object *const *pods = evidence->pods;
    const revision target = target_revision(item, evidence->replica_sets, pods);
    for (size_t i = 0; pods && pods[i]; i++)
        if (is_of(pods[i], target) &&
            (workload == KSETTLE__JOB ? !ksettle_object_deletion_time(pods[i]) : is_live(pods[i])))
            ksettle__diagnose_pod(pods[i], evidence, findings);
    if (workload == KSETTLE__POD)
        ksettle__diagnose_pod(item->object, evidence, findings);
    else if (workload != KSETTLE__DEPLOYMENT && workload != KSETTLE__REPLICA_SET)
        diagnose_own_events(item, evidence, findings);
    else if (ksettle__condition_true(item->object, "ReplicaFailure"))
        add(findings, "FailedCreate",
            ksettle_object_condition(item->object, "ReplicaFailure")->message, true);
    if (workload == KSETTLE__STATEFUL_SET && pods)
        name_blocking_pods(pods, target, findings);
    if (workload == KSETTLE__DAEMON_SET && pods && !evidence->moving)
        name_lagging_nodes(pods, target, findings);
}

ksettle__findings *ksettle__diagnose(const ksettle_item *item, const ksettle__evidence *evidence)
{
    const ksettle__gate_settings *settings = &item->kind->ledger->settings;
    const bool has_replicas = ksettle__workload_has_replicas(item->kind->workload);
    ksettle__findings *findings = ksettle__findings_new(ksettle_object_generation(item->object));
    if (!findings || (has_replicas && !ksettle__generation_observed(item->object)))
        return findings;
    const ksettle_object *const *sets = evidence->replica_sets;
    if (evidence->census)
        count_leftovers(item, evidence->census, target_revision(item, sets, evidence->census),
                        findings);
    const ksettle_object *set =
        ksettle__passed_deadline(item) ? current_replica_set(item->object, sets) : NULL;
    if (set && !ksettle__text_copy(&findings->replica_set, ksettle_object_name(set)))
        findings->failed = true;
    if (settings->finds_causes)
        find_causes(item, evidence, findings);
    return findings;
}
