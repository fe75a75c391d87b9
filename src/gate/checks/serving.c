/* serving: each Service that the object is, or relies on, has a ready endpoint. */
#include "gate/checks/check.h"

static bool applies(const ksettle__subject *subject)
{
    return subject->kind->settings->until_serving && subject->kind->role >= KSETTLE__SERVICE;
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    ksettle_verdict *verdict = &judgement->verdict;
    if (!report || !report->services_checked)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "EndpointsNotChecked",
                            "its endpoints have not been looked at");
    else if (report->idle_service)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NoEndpoints",
                            "the Service %s has no ready endpoint", report->idle_service);
}

const ksettle__check ksettle__check_serving = {"serving", applies, run};
