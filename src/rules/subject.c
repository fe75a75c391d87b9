#include "rules/subject.h"

#include <inttypes.h>
#include <string.h>

bool ksettle__condition_is_old(const ksettle_condition *condition, const ksettle_object *object)
{
    return condition->observed_generation &&
           condition->observed_generation < ksettle_object_generation(object);
}

bool ksettle__status_is_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    /* The built-in verdict knows what an absent one means, but puts a deletion first. */
    const int64_t observed = ksettle_object_observed_generation(object);
    const int64_t generation = ksettle_object_generation(object);
    if (observed && observed < generation)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                            "its controller has not observed generation %" PRId64 " yet",
                            generation);
    return !strcmp(verdict->reason, "NotObserved");
}

bool ksettle__detail_is_lacking(const ksettle_object *object, ksettle_detail needed,
                                ksettle_verdict *verdict)
{
    if (needed == KSETTLE_DETAIL_WHOLE && !ksettle_object_string(object, "metadata.name", NULL)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotWhole",
                            "the whole object is needed, and only a part was kept");
        return true;
    }
    return needed == KSETTLE_DETAIL_STATUS && !strcmp(verdict->reason, "MetadataOnly");
}

void ksettle__verdict_out_of_memory(ksettle_verdict *verdict)
{
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "OutOfMemory", "out of memory");
}

bool ksettle__subject_open(ksettle__subject *subject, const ksettle_object *object,
                           ksettle_detail needed, ksettle_verdict *verdict)
{
    *subject = (ksettle__subject){.object = object};
    if (needed != KSETTLE_DETAIL_WHOLE)
        return true;
    json_t *json = ksettle_object_json(object);
    if (!json) {
        ksettle__verdict_out_of_memory(verdict);
        return false;
    }
    subject->scope = ksettle__scope_of(json, ksettle_object_generation(object));
    return true;
}

void ksettle__subject_close(ksettle__subject *subject)
{
    json_decref(subject->scope.root);
}
