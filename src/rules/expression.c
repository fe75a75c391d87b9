/* The expressions of --for and --fail-on: their life, their verdict, and what they ask for. */
#include "rules/expression.h"

#include "base/error.h"
#include "base/text.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

int ksettle__expression_parse(const char *text, ksettle__expression **expression,
                              ksettle_error **error)
{
    *expression = NULL;
    ksettle__expression *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = ksettle__expression_parse_into(ksettle__text_or(text, ""), &made->arena, made, error);
    if (rc)
        ksettle__expression_free(made);
    else
        *expression = made;
    return rc;
}

void ksettle__expression_free(ksettle__expression *expression)
{
    if (!expression)
        return;
    ksettle__arena_free(&expression->arena);
    free(expression);
}

const char *ksettle__expression_text(const ksettle__expression *expression)
{
    return expression->text;
}

ksettle_detail ksettle__expression_detail(const ksettle__expression *expression)
{
    if (expression->form == KSETTLE__FORM_CONDITION)
        return KSETTLE_DETAIL_STATUS;
    return KSETTLE_DETAIL_WHOLE;
}

static bool reads_status(const ksettle__expression *expression)
{
    return expression->form == KSETTLE__FORM_CONDITION ||
           ksettle__path_may_reach_status(expression->left.path) ||
           ksettle__path_may_reach_status(expression->right.path);
}

int ksettle__expression_judge(const ksettle__expression *expression, const ksettle_object *object,
                              ksettle_verdict *verdict)
{
    ksettle_judge(object, verdict);
    verdict->warning[0] = '\0';
    if (!object || ksettle__object_problem(object) ||
        (reads_status(expression) && ksettle__status_is_behind(object, verdict)))
        return 0;

    if (ksettle__detail_is_lacking(object, ksettle__expression_detail(expression), verdict))
        return 0;
    ksettle__test_subject subject = ksettle__test_subject_of(object);
    ksettle__expression_test(expression, &subject, verdict);
    return ksettle__test_failure(&subject, verdict);
}

/* Whether an expression waits for Failed, however it is spelt. */

static bool is_word(const char *text, const char *word)
{
    if (!text)
        return false;
    /* A JSONPath's value may have spaces around it. */
    text += strspn(text, " ");
    const size_t size = strlen(word);
    return strncasecmp(text, word, size) == 0 && !text[size + strspn(text + size, " ")];
}

/* Whether the expression holds where its path gives this word. */
static bool asks_for(const ksettle__expression *expression, const char *word)
{
    if (expression->form != KSETTLE__FORM_COMPARISON)
        return is_word(expression->wanted, word);
    if (expression->accepted != KSETTLE__ORDER_SAME &&
        expression->accepted != KSETTLE__ORDER_CONTAINS)
        return false;
    for (const ksettle__operand *choice = &expression->right; choice; choice = choice->also)
        if (is_word(choice->literal.text, word))
            return true;
    return false;
}

/* Such as conditions[Failed], or conditions[?(@.type=="Failed")]. */
static bool selects_failed(const ksettle__path_step *path)
{
    if (!path)
        return false;
    if (path->type == KSETTLE__STEP_TYPE && is_word(path->name, "Failed"))
        return true;
    if (path->type == KSETTLE__STEP_FILTER && path->filter.accepted == KSETTLE__ORDER_SAME &&
        is_word(path->filter.literal.text, "Failed"))
        return true;
    return selects_failed(path->also) || selects_failed(path->next);
}

/* Whether the expression wants what it selects to be absent, or not True. */
static bool denies(const ksettle__expression *expression)
{
    const ksettle__value wanted = expression->right.literal;
    if (expression->left.type == KSETTLE__OPERAND_COUNT)
        return (ksettle__value_compare(ksettle__value_integer(0), wanted, expression->accepted) &
                expression->accepted) != 0;
    if (expression->accepted == KSETTLE__ORDER_DIFFERENT)
        return is_word(wanted.text, "True");
    return !asks_for(expression, "True") &&
           (asks_for(expression, "False") || asks_for(expression, "Unknown"));
}

bool ksettle__expression_awaits_failure(const ksettle__expression *expression)
{
    if (asks_for(expression, "Failed"))
        return true;
    return (is_word(expression->condition_type, "Failed") ||
            selects_failed(expression->left.path)) &&
           !denies(expression);
}
