/* What an expression is parsed into. */
#ifndef KSETTLE_RULES_EXPRESSION_H
#define KSETTLE_RULES_EXPRESSION_H

#include "rules/judge.h"
#include "rules/subject.h"

typedef enum ksettle__operand_type {
    KSETTLE__OPERAND_LITERAL,
    KSETTLE__OPERAND_PATH,
    KSETTLE__OPERAND_COUNT, /* count(PATH) */
    KSETTLE__OPERAND_INT,   /* int(PATH) */
    KSETTLE__OPERAND_ALL,   /* all(PATH), on the left only */
    KSETTLE__OPERAND_ANY,   /* any(PATH), likewise */
} ksettle__operand_type;

typedef struct ksettle__operand {
    ksettle__operand_type type;
    const char *text; /* as written */
    const ksettle__path_step *path;
    ksettle__value literal;
    const struct ksettle__operand *also; /* the next literal of `in (A, B)` */
} ksettle__operand;

typedef enum ksettle__form {
    KSETTLE__FORM_CONDITION,
    KSETTLE__FORM_JSONPATH,
    KSETTLE__FORM_COMPARISON,
} ksettle__form;

struct ksettle__expression {
    ksettle__region region; /* holds the parts, unless they belong to a rule file */
    ksettle__form form;
    const char *text;
    const char *condition_type;
    const char *wanted;    /* a condition's status, or a JSONPath's value; NULL is any value */
    ksettle__operand left; /* also a JSONPath's path */
    ksettle__operand right;
    unsigned accepted;
};

/* The parts of `*expression`, which must be zero, are put in the region. */
int ksettle__expression_parse_into(const char *text, ksettle__region *region,
                                   ksettle__expression *expression, ksettle_error **error);

/*
 * Ready, progressing or unknown, as for ksettle__expression_judge(). Of generations, these look
 * only at those of conditions.
 */
void ksettle__expression_test(const ksettle__expression *expression, ksettle__subject *subject,
                              ksettle_verdict *verdict);

/* The value that an absent path stands for, which is mostly absent too. */
ksettle__value ksettle__implied_value(const ksettle__path_step *path,
                                      const ksettle__subject *subject, bool beside_a_field);

#endif
