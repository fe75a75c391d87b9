#include "gate/engine/deadline.h"

#include "base/text.h"
#include "gate/engine/engine.h"

#include <string.h>

#define DEADLINE_REASON "ProgressDeadlineExceeded"

const ksettle_condition *ksettle__passed_deadline(const ksettle_item *item)
{
    const ksettle_object *object = ksettle__item_subject(item);
    if (item->kind->workload != KSETTLE__DEPLOYMENT || !object ||
        !ksettle__generation_observed(object))
        return NULL;
    const ksettle_condition *condition = ksettle_object_condition(object, "Progressing");
    return condition && strcmp(condition->reason, DEADLINE_REASON) == 0 ? condition : NULL;
}

bool ksettle__item_in_doubt(const ksettle_item *item)
{
    const ksettle_condition *condition = ksettle__passed_deadline(item);
    if (!condition || item->deadline_believed ||
        ksettle__settings_of(item)->ignores_progress_deadline)
        return false;
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!report || !report->replica_set)
        return ksettle__settings_of(item)->mode !=
               KSETTLE_GATE_ONCE; /* which has no time for doubt */
    char quoted[KSETTLE__NAME_SIZE + 2];
    ksettle__text_format(quoted, sizeof quoted, "\"%s\"", report->replica_set);
    return !strstr(condition->message, quoted);
}

bool ksettle__failed_by_deadline(const ksettle_item *item, const ksettle_verdict *verdict)
{
    const ksettle_condition *condition = ksettle__passed_deadline(item);
    return condition && verdict->state == KSETTLE_STATE_FAILED &&
           strcmp(verdict->reason, condition->reason) == 0;
}

void ksettle__apply_progress_deadline(const ksettle_item *item, ksettle_verdict *verdict)
{
    if (!ksettle__failed_by_deadline(item, verdict))
        return;
    const bool ignored = ksettle__settings_of(item)->ignores_progress_deadline;
    if (!ignored && !ksettle__item_in_doubt(item))
        return;
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING,
                        ignored ? "ProgressDeadlineIgnored" : "ProgressDeadlineDoubted",
                        "%d of %d replicas updated, %d available; " DEADLINE_REASON " %s",
                        counts->updated, counts->desired, counts->available,
                        ignored ? "is ignored" : "may be left from an earlier rollout");
}
