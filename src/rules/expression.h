/* What an expression is parsed into, and how it is tested on an object. */
#ifndef KSETTLE_RULES_EXPRESSION_H
#define KSETTLE_RULES_EXPRESSION_H

#include "rules/judge.h"
#include "rules/path.h"

#include <ksettle/object.h>

/* The object under test. It has the detail that the tests need. */
typedef struct ksettle__test_subject {
    const ksettle_object *object;
    ksettle__search_scope scope;
    bool is_behind;
    bool is_for_rule; /* the reader has not seen the expression, so messages give only the facts */
    int failure;      /* KSETTLE_ELIMIT or KSETTLE_ENOMEM, if that has left a test undecided */
} ksettle__test_subject;

ksettle__test_subject ksettle__test_subject_of(const ksettle_object *object);

/* The subject's failure if it has left the verdict unknown; else 0. */
int ksettle__test_failure(const ksettle__test_subject *subject, const ksettle_verdict *verdict);

void ksettle__verdict_out_of_memory(ksettle_verdict *verdict);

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
    ksettle__arena arena; /* holds the parts, unless they belong to a rule file */
    ksettle__form form;
    const char *text;
    const char *condition_type;
    const char *wanted;    /* a condition's status, or a JSONPath's value; NULL is any value */
    ksettle__operand left; /* also a JSONPath's path */
    ksettle__operand right;
    unsigned accepted;
};

/* The parts of `*expression`, which must be zero, are put in the arena. */
int ksettle__expression_parse_into(const char *text, ksettle__arena *arena,
                                   ksettle__expression *expression, ksettle_error **error);

/*
 * Ready, progressing or unknown, as for ksettle__expression_judge(). Of generations, these look
 * only at those of conditions.
 */
void ksettle__expression_test(const ksettle__expression *expression, ksettle__test_subject *subject,
                              ksettle_verdict *verdict);

#endif
