/*
 * A controller replaces a rejected pod at once, and the kubelet rejects the next. A ReplicaSet
 * keeps them all, even those of long ago, so they count only while no later pod has got in. A
 * StatefulSet or a DaemonSet deletes each, often within milliseconds, so the report has to remember
 * it.
 */
#include "gate/pods/rejections.h"

#include "base/macros.h"
#include "base/table.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    REPLACEMENT_SECONDS = 10 /* a controller replaces a failed pod sooner than this */
};

static bool has_containers(const ksettle_object *pod)
{
    return ksettle_object_string(pod, "status.containerStatuses.0.name", NULL);
}

static bool is_rejected(const ksettle_object *pod)
{
    const char *message = ksettle_object_string(pod, "status.message", "");
    return ksettle_object_pod_phase(pod) == KSETTLE_POD_FAILED &&
           *ksettle_object_string(pod, "status.reason", "") &&
           (!has_containers(pod) || ksettle__text_starts_with(message, "Pod was rejected"));
}

/* Whether it was admitted, or waits for something other than the kubelet. */
static bool is_past_rejection(const ksettle_object *pod)
{
    const ksettle_condition *scheduled = ksettle_object_condition(pod, "PodScheduled");
    return has_containers(pod) || (scheduled && strcmp(scheduled->status, "False") == 0);
}

static void keep(const ksettle_object *pod, bool is_repeated, ksettle__pod_report *report)
{
    ksettle__rejection *rejection = report->rejection = malloc(sizeof *rejection);
    if (!rejection) {
        report->failed = true;
        return;
    }
    rejection->made_at = ksettle_object_creation_time(pod);
    rejection->uid_hash = ksettle__hash_text(ksettle_object_uid(pod), 0);
    rejection->is_repeated = is_repeated;
    ksettle__text_format(rejection->pod, sizeof rejection->pod, "%s", ksettle_object_name(pod));
    ksettle__text_format(rejection->node, sizeof rejection->node, "%s",
                         ksettle_object_string(pod, "spec.nodeName", ""));
    ksettle__text_format(rejection->message, sizeof rejection->message, "%s on the node %s: %s",
                         ksettle_object_string(pod, "status.reason", ""), rejection->node,
                         ksettle_object_string(pod, "status.message", ""));
}

void ksettle__find_rejection(const ksettle_object *object, ksettle__workload workload,
                             ksettle__revision revision, const ksettle_object *const *pods,
                             ksettle__pod_report *report)
{
    const ksettle_counts *counts = ksettle_object_counts(object);
    if (counts->ready >= counts->desired && counts->updated >= counts->desired)
        return;

    const ksettle_object *rejected = NULL;
    size_t rejected_count = 0;
    int64_t admitted_at = -1; /* these two are when the newest such pod was made */
    int64_t live_at = -1;
    for (; *pods; pods++) {
        const int64_t made_at = ksettle_object_creation_time(*pods);
        if (ksettle__pod_is_live(*pods)) {
            live_at = KSETTLE__MAX(live_at, made_at);
            if (is_past_rejection(*pods))
                admitted_at = KSETTLE__MAX(admitted_at, made_at);
        } else if (is_rejected(*pods) && ksettle__pod_is_new(*pods, revision)) {
            rejected_count++;
            if (!rejected || made_at > ksettle_object_creation_time(rejected))
                rejected = *pods;
        }
    }

    if (workload == KSETTLE__STATEFUL_SET || workload == KSETTLE__DAEMON_SET) {
        report->admitted_at = admitted_at;
    } else if (rejected) {
        const int64_t rejected_at = ksettle_object_creation_time(rejected);
        const bool is_replaced = live_at < rejected_at && counts->updated >= counts->desired;
        if (is_replaced || admitted_at >= rejected_at ||
            live_at >= rejected_at + REPLACEMENT_SECONDS)
            return;
    }
    if (rejected)
        keep(rejected, rejected_count > 1, report);
}
