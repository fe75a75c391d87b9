/* One look over a free-form status, for the fields by which operators commonly report. */
#ifndef KSETTLE_KINDS_SURVEY_H
#define KSETTLE_KINDS_SURVEY_H

#include "object/kinds/kind.h"

/* What a field shows, from the best to the worst. */
typedef enum ksettle__sign {
    KSETTLE__SIGN_NONE,
    KSETTLE__SIGN_APPLIED, /* ready, unless there are replicas to wait for */
    KSETTLE__SIGN_READY,
    KSETTLE__SIGN_UNCLEAR, /* a phase in a word that is not known */
    KSETTLE__SIGN_UNDER_WAY,
    KSETTLE__SIGN_PAUSED,
    KSETTLE__SIGN_TROUBLE,
    KSETTLE__SIGN_FAILED,
} ksettle__sign;

/* The worst sign of several, and a sentence that cites it. */
typedef struct ksettle__finding {
    const char *text;
    ksettle__sign sign;
} ksettle__finding;

typedef struct ksettle__survey {
    ksettle__finding whole; /* of the fields that speak for the object, such as `phase` */
    ksettle__finding parts; /* of the others; never better than UNDER_WAY, unless NONE */
    const char *message;    /* status.message */
    const char *contents;   /* the fields by name, and the values of those that hold a state */
    const char *test;       /* an expression that holds now and may mean ready, fit for a shell */
    bool has_fields;
} ksettle__survey;

/*
 * Fills `*survey`, which must be zero. Strings lie in the arena, and are NULL if there is none.
 * Beside a Ready condition only a bad phase is ever told, so then nothing else is read or kept.
 */
void ksettle__survey_status(const ksettle__document *status, const ksettle__draft *draft,
                            ksettle__arena *arena, ksettle__survey *survey);

/* Whether a shell and an expression both take the text as it is, inside their quotes. */
bool ksettle__is_plain_name(const char *text);

#endif
