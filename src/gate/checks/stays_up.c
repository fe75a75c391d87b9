/* stays up: the new containers have run for --min-uptime. */
#include "gate/checks/check.h"

static bool applies(const ksettle__subject *subject)
{
    if (!subject->kind->settings->min_uptime_ms || !ksettle__subject_may_have_pods(subject))
        return false;
    switch (subject->kind->workload) {
    case KSETTLE__NO_WORKLOAD:
        return true;
    case KSETTLE__JOB: /* which says itself how its pods have fared */
        return false;
    case KSETTLE__POD:
        return ksettle__pod_is_live(subject->object);
    default:
        return ksettle_object_counts(subject->object)->desired > 0;
    }
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    const ksettle__hold hold = report ? report->hold : KSETTLE__HOLD_UNCHECKED;
    ksettle_verdict *verdict = &judgement->verdict;
    if (hold == KSETTLE__HOLD_NONE ||
        (hold != KSETTLE__HOLD_DOUBTED && subject->kind->settings->uptime_waived))
        return;
    const char *why = "its pods have not been looked at";
    if (hold != KSETTLE__HOLD_UNCHECKED)
        why = report->hold_message;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "MinUptime", "%s, but %s",
                        verdict->message, why);
    judgement->too_soon = hold != KSETTLE__HOLD_DOUBTED;
}

const ksettle__check ksettle__check_stays_up = {applies, run};
