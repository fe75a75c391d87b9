/* Verdicts: pure functions of one object. With no evidence, the answer is not ready. */
#ifndef KSETTLE_VERDICT_H
#define KSETTLE_VERDICT_H

#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

typedef enum ksettle_state {
    KSETTLE_STATE_UNKNOWN,     /* the object does not say */
    KSETTLE_STATE_READY,       /* what was asked for is in place */
    KSETTLE_STATE_PROGRESSING, /* on its way */
    KSETTLE_STATE_DEGRADED,    /* in trouble that may heal */
    KSETTLE_STATE_FAILED,      /* will not finish without a change */
    KSETTLE_STATE_PAUSED,      /* unfinished, and waiting for a person */
    KSETTLE_STATE_TERMINATING, /* being deleted */
    KSETTLE_STATE_MISSING,     /* does not exist */
} ksettle_state;

/* "ready", "progressing" and so on. */
KSETTLE_API const char *ksettle_state_name(ksettle_state state);

/* A plain value of a fixed size. Longer text is cut between characters. */
typedef struct ksettle_verdict {
    ksettle_state state;
    char reason[64];   /* a stable CamelCase word */
    char message[700]; /* a sentence, with the counts in it */
    char warning[256]; /* worth telling whatever the state; usually empty */
} ksettle_verdict;

/* Judges by the built-in rule for the object's kind. NULL is missing. */
KSETTLE_API void ksettle_judge(const ksettle_object *object, ksettle_verdict *verdict);

/*
 * Ready once the generation is observed and updated = current = desired, available or not.
 * A Job, and an object that reports no counts, are judged as by ksettle_judge().
 */
KSETTLE_API void ksettle_judge_updated(const ksettle_object *object, ksettle_verdict *verdict);

/* What those two need of a kind: METADATA where there is nothing to wait for, else STATUS. */
KSETTLE_API ksettle_detail ksettle_judge_detail(const char *group, const char *kind);

/* Sets the state, the reason and the message, and leaves the warning. */
KSETTLE_API void ksettle_verdict_set(ksettle_verdict *verdict, ksettle_state state,
                                     const char *reason, const char *format, ...)
    KSETTLE_PRINTF(4, 5);

KSETTLE_END_DECLS

#endif
