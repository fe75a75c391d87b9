/* applied: a GitOps parent has finished with the commit, and its children are known. */
#include "gate/checks/check.h"

static bool applies(const ksettle__subject *subject)
{
    return subject->kind->is_parent;
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    ksettle_verdict *verdict = &judgement->verdict;
    if (subject->release == KSETTLE__RELEASE_BEGUN)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingRelease",
                            "it has begun on the commit, and has not applied it");
    else if (subject->children_why && *subject->children_why)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "ChildrenUnknown", "%s",
                            subject->children_why);
    else
        return;
    if (judgement->own_state == KSETTLE_STATE_FAILED && !subject->kind->settings->expects_failure)
        ksettle_rules_judge(subject->kind->settings->rules, subject->object, verdict);
}

const ksettle__check ksettle__check_applied = {applies, run};
