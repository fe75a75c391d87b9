/*
 * stays up: the new containers have run for --min-uptime. Where the pods cannot be read, the next
 * best is that the object itself has been ready for that long.
 *
 * A watch lets go of the pods of an item that has met this. A crash then shows in the item's
 * counts.
 */
#include "base/time.h"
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

static void hold(ksettle__judgement *judgement, const char *why, const char *detail)
{
    ksettle_verdict *verdict = &judgement->verdict;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "MinUptime", "%s, but %s%s",
                        verdict->message, why, detail);
    judgement->too_soon = true;
}

static void hold_on_status(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const uint32_t min_ms = subject->kind->settings->min_uptime_ms;
    const uint64_t since_ms = subject->rolled_out_ms ? subject->rolled_out_ms : judgement->now_ms;
    char duration[KSETTLE__DURATION_SIZE];
    if (judgement->now_ms >= since_ms + min_ms)
        return;
    hold(judgement, "it has not yet been seen so for ", ksettle__duration_format(duration, min_ms));
    judgement->again_ms = KSETTLE__MIN(judgement->again_ms, since_ms + min_ms);
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    if (subject->proven && (!report || report->hold == KSETTLE__HOLD_ON_STATUS)) {
        judgement->weaker[KSETTLE__CHECK_STAYS_UP] = subject->proof_weaker;
        return;
    }
    if (!report || report->hold == KSETTLE__HOLD_UNCHECKED) {
        hold(judgement, "its pods have not been looked at", "");
        return;
    }
    judgement->weaker[KSETTLE__CHECK_STAYS_UP] = report->weaker;
    if (report->hold == KSETTLE__HOLD_DOUBTED) {
        hold(judgement, report->hold_message, "");
        judgement->too_soon = false;
    } else if (settings->believes_young) {
        return;
    } else if (report->hold == KSETTLE__HOLD_YOUNG) {
        hold(judgement, report->hold_message, "");
    } else if (report->hold == KSETTLE__HOLD_ON_STATUS) {
        hold_on_status(subject, judgement);
    }
}

const ksettle__check ksettle__check_stays_up = {"staysUp", applies, run};
