#include "rules/expression.h"

#include "base/error.h"
#include "object/object.h"

#include <stdlib.h>

int ksettle__expression_parse(const char *text, ksettle__expression **expression,
                              ksettle_error **error)
{
    *expression = NULL;
    ksettle__expression *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = ksettle__expression_parse_into(text ? text : "", &made->region, made, error);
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
    ksettle__region_free(&expression->region);
    free(expression);
}

const char *ksettle__expression_text(const ksettle__expression *expression)
{
    return expression->text;
}

ksettle_detail ksettle__expression_detail(const ksettle__expression *expression)
{
    return expression->form == KSETTLE__FORM_CONDITION ? KSETTLE_DETAIL_STATUS
                                                       : KSETTLE_DETAIL_WHOLE;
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

    ksettle__subject subject;
    ksettle_detail detail = ksettle__expression_detail(expression);
    if (ksettle__detail_is_lacking(object, detail, verdict))
        return 0;
    if (!ksettle__subject_open(&subject, object, detail, verdict))
        return KSETTLE_ENOMEM;
    ksettle__expression_test(expression, &subject, verdict);
    return ksettle__subject_close(&subject, verdict);
}
