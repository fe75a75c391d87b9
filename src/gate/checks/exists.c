/* exists: the object is there, and can be read. Under --for=delete, an absence meets it. */
#include "gate/checks/check.h"

static bool applies(const ksettle__subject *subject)
{
    (void)subject;
    return true;
}

static void count_as_done(ksettle__judgement *judgement)
{
    ksettle_verdict_set(&judgement->verdict, KSETTLE_STATE_READY, "Removed",
                        "is not there, and is removed once it has run");
    judgement->excuse = KSETTLE__WAS_REMOVED;
    judgement->weaker[KSETTLE__CHECK_EXISTS] = "it had been removed, so how it ended was not seen";
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle_object *object = ksettle__subject_object(subject);
    const ksettle__gate_kind *kind = subject->kind;
    const bool to_go = kind->settings->until_deleted;
    const ksettle_state absent = to_go ? KSETTLE_STATE_READY : KSETTLE_STATE_MISSING;
    ksettle_verdict *verdict = &judgement->verdict;

    if (ksettle__object_problem(object))
        ksettle_judge(object, verdict);
    else if (object)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Exists", "exists");
    else if (subject->presence == KSETTLE__NOT_LISTED)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotListed", "not looked for yet");
    else if (kind->absence && !(to_go && kind->removable))
        ksettle_verdict_set(verdict, KSETTLE_STATE_MISSING, "KindNotServed",
                            "the cluster does not serve its kind");
    else if (subject->presence == KSETTLE__GONE)
        ksettle_verdict_set(verdict, absent, "Deleted", "was deleted");
    else if (subject->target->may_be_gone && kind->settings->until_ready)
        count_as_done(judgement);
    else
        ksettle_verdict_set(verdict, absent, "NotFound", "does not exist");
}

const ksettle__check ksettle__check_exists = {"exists", applies, run};
