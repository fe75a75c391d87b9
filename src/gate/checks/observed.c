/*
 * observed: the status is about this spec. It runs after "rolled out", as a status that is behind
 * can still show trouble.
 */
#include "base/text.h"
#include "base/time.h"
#include "gate/checks/check.h"
#include "object/codec/packed.h"

#include <inttypes.h>
#include <string.h>

static bool applies(const ksettle__subject *subject)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    return settings->reads_status && !settings->takes_any_release;
}

/* A controller that has nothing new to say writes no status, so this passes with time. */
static void hold(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    ksettle_verdict_set(&judgement->verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                        "its spec was written after its status, which may be out of date");
    judgement->again_ms = KSETTLE__MIN(judgement->again_ms, subject->unobserved_until_ms);
    judgement->too_soon = true;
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
    else if (judgement->now_ms < subject->unobserved_until_ms)
        hold(subject, judgement);
    else if (subject->unobserved_until_ms)
        judgement->weaker[KSETTLE__CHECK_OBSERVED] =
            "its status names no generation, and is older than its spec";
}

static bool names_generation(const ksettle_object *object)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++)
        if (condition->observed_generation)
            return true;
    return ksettle_object_observed_generation(object) != 0;
}

int64_t ksettle__unobserved_since(const ksettle__subject *subject)
{
    if (subject->kind->role != KSETTLE__OTHER_OWNER || subject->kind->is_parent ||
        subject->kind->detail != KSETTLE__DETAIL_MANAGED || names_generation(subject->object))
        return 0;
    int64_t spec_at = 0;
    int64_t status_at = 0;
    KSETTLE__PACKED_EACH (entry, ksettle__object_value(subject->object, "metadata.managedFields")) {
        const char *text = ksettle__text_or(ksettle__text_in(entry.value, "time"), "");
        int64_t time = 0;
        ksettle__timestamp_parse(text, strlen(text), &time);
        if (ksettle__packed_find(entry.value, "fieldsV1.f:status"))
            status_at = KSETTLE__MAX(status_at, time);
        else if (ksettle__packed_find(entry.value, "fieldsV1.f:spec"))
            spec_at = KSETTLE__MAX(spec_at, time);
    }
    return status_at && spec_at > status_at ? spec_at : 0;
}

const ksettle__check ksettle__check_observed = {"observed", applies, run};
