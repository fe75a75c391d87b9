#include "gate/pods/drain.h"

#include "base/text.h"
#include "gate/pods/owners.h"
#include "gate/pods/revision.h"

void ksettle__count_leftovers(const ksettle__evidence *evidence, const ksettle_object *const *sets,
                              const ksettle_object *const *pods, ksettle__pod_report *report)
{
    const ksettle_object *object = evidence->object;
    const ksettle__revision revision =
        ksettle__newest_revision(evidence->workload, object, sets, pods);
    int64_t old_allowed =
        ksettle_object_int(object, "spec.updateStrategy.rollingUpdate.partition", 0);
    int64_t room = ksettle_object_counts(object)->desired;
    if (evidence->workload == KSETTLE__DAEMON_SET)
        room = INT64_MAX; /* it may keep pods on nodes that it would no longer choose */
    report->pods_counted = true;
    for (; *pods; pods++) {
        bool left = ksettle_object_deletion_time(*pods) != 0;
        if (ksettle__pod_is_live(*pods)) {
            const bool stray = evidence->workload != KSETTLE__DEPLOYMENT &&
                               !ksettle__is_controlled_by(*pods, object);
            left = stray || (!ksettle__pod_is_new(*pods, revision) && old_allowed-- <= 0) ||
                   room-- <= 0;
        }
        if (left && !report->leftover_count++ &&
            !ksettle__text_copy(&report->leftover, ksettle_object_name(*pods)))
            report->failed = true;
    }
}
