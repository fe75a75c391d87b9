/* drained: no old or terminating pod of the workload is left. */
#include "gate/checks/check.h"

#include <inttypes.h>

static bool applies(const ksettle__subject *subject)
{
    return subject->kind->settings->until_drained &&
           ksettle__workload_has_replicas(subject->kind->workload);
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    ksettle_verdict *verdict = &judgement->verdict;
    if (!report || !report->pods_counted)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "PodsNotCounted",
                            "rolled out, but its pods have not been looked at");
    else if (report->leftover_count == 1)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Draining",
                            "1 old or terminating pod is left: %s", report->leftover);
    else if (report->leftover_count)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Draining",
                            "%" PRIu32 " old or terminating pods are left, such as %s",
                            report->leftover_count, report->leftover);
}

const ksettle__check ksettle__check_drained = {"drained", applies, run};
