/* Field tables for conditions, and the writing of verdicts, most of which cite one. */
#ifndef KSETTLE_KINDS_CONDITIONS_H
#define KSETTLE_KINDS_CONDITIONS_H

#include "object/kinds/kind.h"

/* The entry for `conditions` in a kind's status table. */
#define KSETTLE__CONDITIONS(number, table)                                                         \
    KSETTLE__LIST_OF("conditions", number, KSETTLE__DRAFT(conditions), ksettle_condition, table)

/* Kinds agree on the names of a condition's fields, but not on their numbers. */
extern const ksettle__field ksettle__usual_condition[];
extern const ksettle__field ksettle__meta_condition[];
extern const ksettle__field ksettle__probed_condition[];
extern const ksettle__field ksettle__deployment_condition[];
extern const ksettle__field ksettle__node_condition[];
extern const ksettle__field ksettle__custom_condition[];

/* A status of which only the conditions are read, from JSON. */
extern const ksettle__field ksettle__conditions_only[];

/* The first condition of that type with that status, or NULL. */
const ksettle_condition *ksettle__condition_with(const ksettle_object *object, const char *type,
                                                 const char *status);

/* Whether it tells of an older generation than the object's. */
bool ksettle__condition_is_behind(const ksettle_object *object, const ksettle_condition *condition);

/* Whether it names the object's generation. One that names none is neither behind nor current. */
bool ksettle__condition_is_current(const ksettle_object *object,
                                   const ksettle_condition *condition);

/* Adds `before` and `text` to the message, unless `text` is empty. */
void ksettle__verdict_append(ksettle_verdict *verdict, const char *before, const char *text);

/* Adds `text` to the warning, after `before` if there is one already. */
void ksettle__verdict_warn(ksettle_verdict *verdict, const char *before, const char *text);

/* Sets a verdict whose message is "LEAD (CAUSE): WORDS", less the parts that are empty. */
void ksettle__verdict_quote(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                            const char *lead, const char *cause, const char *words);

/* The same, from a condition: "TYPE is STATUS (REASON): MESSAGE". */
void ksettle__verdict_cite(ksettle_verdict *verdict, ksettle_state state, const char *reason,
                           const ksettle_condition *condition);

/* Progressing, because the condition is behind. */
void ksettle__verdict_behind(ksettle_verdict *verdict, const ksettle_object *object,
                             const ksettle_condition *condition);

#endif
