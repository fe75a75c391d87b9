#include "rules/expression.h"

#include "base/error.h"
#include "rules/judge.h"

#include <stdlib.h>

struct ksettle_expression {
    ksettle__region region;
    ksettle__expression parsed;
};

int ksettle_expression_parse(const char *text, ksettle_expression **expression,
                             ksettle_error **error)
{
    *expression = NULL;
    ksettle_expression *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = ksettle__expression_parse(text ? text : "", &made->region, &made->parsed, error);
    if (rc)
        ksettle_expression_free(made);
    else
        *expression = made;
    return rc;
}

void ksettle_expression_free(ksettle_expression *expression)
{
    if (!expression)
        return;
    ksettle__region_free(&expression->region);
    free(expression);
}

const char *ksettle_expression_text(const ksettle_expression *expression)
{
    return expression->parsed.text;
}

ksettle_detail ksettle__expression_detail(const ksettle__expression *expression)
{
    return expression->form == KSETTLE__FORM_CONDITION ? KSETTLE_DETAIL_STATUS
                                                       : KSETTLE_DETAIL_WHOLE;
}

ksettle_detail ksettle_expression_detail(const ksettle_expression *expression)
{
    return ksettle__expression_detail(&expression->parsed);
}

bool ksettle_expression_awaits_failure(const ksettle_expression *expression)
{
    return ksettle__expression_awaits_failure(&expression->parsed);
}

static bool reads_status(const ksettle__expression *expression)
{
    return expression->form == KSETTLE__FORM_CONDITION ||
           ksettle__path_may_reach_status(expression->left.path) ||
           ksettle__path_may_reach_status(expression->right.path);
}

int ksettle__expression_judge(const ksettle_expression *expression, const ksettle_object *object,
                              ksettle_verdict *verdict)
{
    const ksettle__expression *parsed = &expression->parsed;
    ksettle_judge(object, verdict);
    verdict->warning[0] = '\0';
    if (!object || ksettle_object_problem(object) ||
        (reads_status(parsed) && ksettle__status_is_behind(object, verdict)))
        return 0;

    ksettle__subject subject;
    ksettle_detail detail = ksettle__expression_detail(parsed);
    if (ksettle__detail_is_lacking(object, detail, verdict))
        return 0;
    if (!ksettle__subject_open(&subject, object, detail, verdict))
        return KSETTLE_ENOMEM;
    ksettle__expression_test(parsed, &subject, verdict);
    return ksettle__subject_close(&subject, verdict);
}

void ksettle_expression_judge(const ksettle_expression *expression, const ksettle_object *object,
                              ksettle_verdict *verdict)
{
    (void)ksettle__expression_judge(expression, object, verdict);
}
