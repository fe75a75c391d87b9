/* Questions about an item's evidence that several checks ask. */
#include "gate/checks/check.h"

#include <string.h>

bool ksettle__subject_is_finished_job(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    if (subject->kind->workload != KSETTLE__JOB || settings->mode != KSETTLE_GATE_WAIT ||
        !settings->reads_status)
        return false;
    return subject->seen_alive && subject->release != KSETTLE__RELEASE_AWAITED &&
           (ksettle__condition_true(subject->object, "Complete") ||
            ksettle__condition_true(subject->object, "Failed"));
}

const ksettle_object *ksettle__subject_object(const ksettle__subject *subject)
{
    if (subject->presence == KSETTLE__PRESENT || ksettle__subject_is_finished_job(subject))
        return subject->object;
    return NULL;
}

const ksettle__pod_report *ksettle__subject_report(const ksettle__subject *subject)
{
    const ksettle_object *object = ksettle__subject_object(subject);
    const ksettle__pod_report *report = subject->report;
    if (!object || !report || report->generation != ksettle_object_generation(object))
        return NULL;
    return report;
}

bool ksettle__subject_may_be_replaced(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return !subject->target && !settings->offline && settings->reads_status &&
           !settings->expects_failure && ksettle__is_replaceable_failure(subject->object);
}

bool ksettle__subject_may_have_pods(const ksettle__subject *subject)
{
    const ksettle__gate_kind *kind = subject->kind;
    if (kind->workload)
        return true;
    return kind->role == KSETTLE__OTHER_OWNER && kind->namespaced && !kind->is_parent &&
           kind->detail != KSETTLE_DETAIL_METADATA && kind->schema != KSETTLE__KIND_NO_STATUS;
}

int32_t ksettle__subject_pods_needed(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    const int64_t desired = ksettle_object_counts(subject->object)->desired;
    if (!settings->min_available || !ksettle__workload_has_replicas(subject->kind->workload))
        return 0;
    int64_t needed = KSETTLE__MIN((int64_t)settings->min_available, desired);
    if (settings->min_available_is_percent)
        needed = (desired * settings->min_available + 99) / 100;
    return (int32_t)KSETTLE__MAX(needed, 1);
}

const ksettle_condition *ksettle__subject_passed_deadline(const ksettle__subject *subject)
{
    const ksettle_object *object = ksettle__subject_object(subject);
    if (subject->kind->workload != KSETTLE__DEPLOYMENT || !object ||
        !ksettle__generation_observed(object))
        return NULL;
    const ksettle_condition *condition = ksettle_object_condition(object, "Progressing");
    if (condition && strcmp(condition->reason, "ProgressDeadlineExceeded") == 0)
        return condition;
    return NULL;
}
