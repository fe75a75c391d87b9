/*
 * observed: the status is about this spec. It runs after "rolled out", as a status that is behind
 * can still show trouble.
 */
#include "gate/checks/check.h"

#include <inttypes.h>

static bool applies(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return settings->reads_status && !settings->takes_any_release;
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    /* A controller does not observe what is suspended, or what it has finished with. */
    if (judgement->own_state == KSETTLE_STATE_PAUSED || judgement->excuse ||
        ksettle__subject_is_finished_job(subject))
        return;
    if (ksettle__object_status_is_behind(subject->object))
        ksettle_verdict_set(&judgement->verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                            "its controller has not observed generation %" PRId64 " yet",
                            ksettle_object_generation(subject->object));
}

const ksettle__check ksettle__check_observed = {applies, run};
