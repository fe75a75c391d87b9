/* The object that expressions and rules are tested on. It exists, and has no problem. */
#ifndef KSETTLE_RULES_SUBJECT_H
#define KSETTLE_RULES_SUBJECT_H

#include "rules/path.h"

#include <ksettle/object.h>

bool ksettle__condition_is_old(const ksettle_condition *condition, const ksettle_object *object);

/* Whether it names the object's generation. One that names none is neither old nor current. */
bool ksettle__condition_is_current(const ksettle_condition *condition,
                                   const ksettle_object *object);

/* These two take the verdict of ksettle_judge(). If they give true, it then says why. */
bool ksettle__status_is_behind(const ksettle_object *object, ksettle_verdict *verdict);
bool ksettle__detail_is_lacking(const ksettle_object *object, ksettle_detail needed,
                                ksettle_verdict *verdict);

/* The JSON is parsed once, however many expressions are tested. */
typedef struct ksettle__subject {
    const ksettle_object *object;
    ksettle__scope scope; /* its root is NULL unless the whole object is needed */
    bool is_behind;
    bool exhausted; /* a search of a test went past the limit */
} ksettle__subject;

/* The object must have the detail. False, with a verdict of unknown, without memory. */
bool ksettle__subject_open(ksettle__subject *subject, const ksettle_object *object,
                           ksettle_detail needed, ksettle_verdict *verdict);

/* KSETTLE_ELIMIT if the limit on searches left the verdict unknown; else 0. */
int ksettle__subject_close(ksettle__subject *subject, const ksettle_verdict *verdict);

/* For a status that is behind: leaves only the conditions that are current. */
void ksettle__subject_drop_old_status(ksettle__subject *subject);

void ksettle__verdict_out_of_memory(ksettle_verdict *verdict);

#endif
