/* The built-in verdict: the rules for every kind, and then those of the kind. */
#include "rules/judge.h"

#include "object/kinds/record.h"
#include "object/object.h"

#include <inttypes.h>

static void set_not_observed(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (object->awaits_first_status)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                            "it has no status yet");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                            "its controller has not observed generation %" PRId64 " yet",
                            object->generation);
}

bool ksettle__status_is_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (!ksettle__object_status_is_behind(object))
        return false;
    /* ksettle_judge() has said so already, unless it put a deletion or trouble first. */
    if (verdict->state != KSETTLE_STATE_PROGRESSING)
        set_not_observed(object, verdict);
    return true;
}

bool ksettle__detail_is_lacking(const ksettle_object *object, ksettle_detail needed,
                                ksettle_verdict *verdict)
{
    if (needed == KSETTLE_DETAIL_WHOLE && !ksettle__object_packed(object))
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotWhole",
                            "the whole object is needed, and only a part was kept");
    else if (needed == KSETTLE_DETAIL_STATUS && !object->has_status &&
             !object->decoder->kind->exists_is_ready)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "MetadataOnly",
                            "only its metadata was read");
    else
        return false;
    return true;
}

/* Returns whether the object's status is about its present spec, so that its counts can be used. */
static bool judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    *verdict = (ksettle_verdict){0};
    if (!object) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_MISSING, "NotFound", "it does not exist");
        return false;
    }
    if (object->has_problem) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "Undecodable",
                            "it cannot be decoded: %s", ksettle__object_problem(object));
        return false;
    }
    if (object->deletion_time != 0) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating",
                            "it is being deleted");
        return false;
    }
    if (ksettle__detail_is_lacking(object, KSETTLE_DETAIL_STATUS, verdict))
        return false;

    const ksettle__kind *kind = object->decoder->kind;
    if (ksettle__object_status_is_behind(object)) {
        set_not_observed(object, verdict);
        if (kind == &ksettle__custom)
            ksettle__conventions_judge_behind(object, verdict);
        else if (kind->judge_behind)
            kind->judge_behind(object, verdict);
        return false;
    }
    if (kind == &ksettle__custom)
        return ksettle__conventions_judge(object, verdict);
    kind->judge(object, verdict);
    return true;
}

void ksettle_judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    judge(object, verdict);
}

void ksettle_judge_updated(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (!judge(object, verdict) || !object->counts_show_rollout)
        return;
    const ksettle_counts *counts = &object->counts;
    if (counts->updated == counts->desired && counts->current == counts->desired)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Updated", "%d of %d replicas updated",
                            counts->updated, counts->desired);
    else if (verdict->state == KSETTLE_STATE_READY || verdict->state == KSETTLE_STATE_UNKNOWN ||
             verdict->state == KSETTLE_STATE_PROGRESSING)
        ksettle__judge_replicas(counts, counts->desired, verdict);
}
