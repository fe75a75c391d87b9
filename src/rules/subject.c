#include "rules/subject.h"

#include "object/object.h"

#include <inttypes.h>
#include <string.h>

bool ksettle__condition_is_old(const ksettle_condition *condition, const ksettle_object *object)
{
    return condition->observed_generation &&
           condition->observed_generation < ksettle_object_generation(object);
}

bool ksettle__status_is_behind(const ksettle_object *object, ksettle_verdict *verdict)
{
    /* The built-in verdict may know more, but it puts a deletion or trouble first. */
    if (!strcmp(verdict->reason, "NotObserved"))
        return true;
    if (!ksettle__object_status_is_behind(object))
        return false;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotObserved",
                        "its controller has not observed generation %" PRId64 " yet",
                        ksettle_object_generation(object));
    return true;
}

bool ksettle__condition_is_current(const ksettle_condition *condition, const ksettle_object *object)
{
    return condition->observed_generation > 0 &&
           condition->observed_generation >= ksettle_object_generation(object);
}

bool ksettle__detail_is_lacking(const ksettle_object *object, ksettle_detail needed,
                                ksettle_verdict *verdict)
{
    if (needed == KSETTLE_DETAIL_WHOLE && ksettle__object_detail(object) != KSETTLE_DETAIL_WHOLE) {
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

int ksettle__subject_close(ksettle__subject *subject, const ksettle_verdict *verdict)
{
    json_decref(subject->scope.root);
    if (subject->exhausted && verdict->state == KSETTLE_STATE_UNKNOWN)
        return KSETTLE_ELIMIT;
    return 0;
}

void ksettle__subject_drop_old_status(ksettle__subject *subject)
{
    subject->is_behind = true;
    json_t *status = json_object_get(subject->scope.root, "status");
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (status, next, key, value) {
        if (strcmp(key, "conditions") != 0 || !json_is_array(value))
            json_object_del(status, key);
    }
    json_t *conditions = json_object_get(status, "conditions");
    for (size_t i = 0; i < json_array_size(conditions); i++) {
        const json_t *observed =
            json_object_get(json_array_get(conditions, i), "observedGeneration");
        if (ksettle__value_as_number(ksettle__value_of(observed)).integer <
            subject->scope.generation)
            json_array_set_new(conditions, i, json_null());
    }
}
