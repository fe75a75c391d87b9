#include "rules/expression.h"

#include "base/macros.h"
#include "base/text.h"

#include <string.h>

#define THE_FORMS                                                                                  \
    "condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE] or a comparison such as "                    \
    "status.readyReplicas>=2"

static bool parse_condition(ksettle__syntax *syntax, ksettle__expression *expression)
{
    size_t size = strcspn(syntax->at, "=!");
    if (!size)
        return ksettle__syntax_expected(syntax, "the type of a condition, such as Ready");
    expression->form = KSETTLE__FORM_CONDITION;
    expression->wanted = "True";
    if (!(expression->condition_type = ksettle__syntax_copy(syntax, syntax->at, size)))
        return false;
    syntax->at += size;
    if (!*syntax->at)
        return true;
    if (!ksettle__syntax_require(syntax, '='))
        return false;
    expression->wanted = syntax->at;
    if (!*syntax->at || *syntax->at == '=')
        return ksettle__syntax_expected(syntax, "a status, such as False");
    return true;
}

static bool parse_path(ksettle__syntax *syntax, ksettle__operand *operand)
{
    if (ksettle__syntax_accept(syntax, "count("))
        operand->type = KSETTLE__OPERAND_COUNT;
    else if (ksettle__syntax_accept(syntax, "int("))
        operand->type = KSETTLE__OPERAND_INT;
    else if (ksettle__syntax_accept(syntax, "all("))
        operand->type = KSETTLE__OPERAND_ALL;
    else if (ksettle__syntax_accept(syntax, "any("))
        operand->type = KSETTLE__OPERAND_ANY;
    else
        operand->type = KSETTLE__OPERAND_PATH;
    if (!(operand->path = ksettle__path_parse(syntax)))
        return false;
    return operand->type == KSETTLE__OPERAND_PATH || ksettle__syntax_require(syntax, ')');
}

static bool name_operand(ksettle__syntax *syntax, ksettle__operand *operand, const char *start)
{
    operand->text = ksettle__syntax_copy(syntax, start, (size_t)(syntax->at - start));
    return operand->text != NULL;
}

/* As in kubectl, any quotes around the value are dropped. */
static bool parse_wanted_value(ksettle__syntax *syntax, ksettle__expression *expression)
{
    if (!ksettle__syntax_accept(syntax, "=") || *syntax->at == '=')
        return ksettle__syntax_expected(
            syntax, "=VALUE or nothing; for other operators, leave out jsonpath= and the braces");
    syntax->at += strspn(syntax->at, "'\"");
    size_t size = strlen(syntax->at);
    while (size && strchr("'\"", syntax->at[size - 1]))
        size--;
    if (!size)
        return ksettle__syntax_expected(syntax, "a value");
    expression->wanted = ksettle__syntax_copy(syntax, syntax->at, size);
    return expression->wanted != NULL;
}

static bool parse_jsonpath(ksettle__syntax *syntax, ksettle__expression *expression)
{
    if (ksettle__syntax_at_quote(syntax))
        return ksettle__syntax_expected(syntax, "'{'; quotes around it are meant for a shell");
    bool braced = ksettle__syntax_accept(syntax, "{");
    const char *start = syntax->at;
    expression->form = KSETTLE__FORM_JSONPATH;
    expression->left.type = KSETTLE__OPERAND_PATH;
    if (!(expression->left.path = ksettle__path_parse(syntax)) ||
        !name_operand(syntax, &expression->left, start) ||
        (braced && !ksettle__syntax_require(syntax, '}')))
        return false;
    return !*syntax->at || parse_wanted_value(syntax, expression);
}

static bool at_path(const ksettle__syntax *syntax)
{
    static const char *const starts[] = {".",     "$",       "count(",  "int(",      "spec.",
                                         "spec[", "status.", "status[", "metadata.", "metadata["};
    for (size_t i = 0; i < KSETTLE__COUNT(starts); i++)
        if (ksettle__text_starts_with(syntax->at, starts[i]))
            return true;
    return false;
}

static bool can_be_ranked(ksettle__value value)
{
    return ksettle__value_order(value, value, true) == KSETTLE__ORDER_SAME;
}

static bool parse_right(ksettle__syntax *syntax, ksettle__expression *expression)
{
    ksettle__operand *right = &expression->right;
    const char *start = syntax->at;
    if (at_path(syntax))
        return parse_path(syntax, right) && name_operand(syntax, right, start);
    if (expression->accepted == KSETTLE__ORDER_CONTAINS)
        return ksettle__syntax_phrase(syntax, &right->literal);
    if (!ksettle__syntax_literal(syntax, &right->literal))
        return false;
    if (!ksettle__operator_ranks(expression->accepted) || can_be_ranked(right->literal))
        return true;
    syntax->at = start;
    return ksettle__syntax_expected(syntax, "a number, a time or a path");
}

/* The list after `in`, as in a label selector. */
static bool parse_choices(ksettle__syntax *syntax, ksettle__operand *choice)
{
    if (!ksettle__syntax_require(syntax, '('))
        return false;
    for (;;) {
        ksettle__syntax_skip_spaces(syntax);
        if (!ksettle__syntax_literal(syntax, &choice->literal))
            return false;
        ksettle__syntax_skip_spaces(syntax);
        if (!ksettle__syntax_accept(syntax, ","))
            return ksettle__syntax_require(syntax, ')');
        ksettle__operand *next = ksettle__syntax_alloc(syntax, sizeof *next);
        if (!next)
            return false;
        choice->also = next;
        choice = next;
    }
}

/* A lone word before the operator is a slip of the pen far more often than a top-level field. */
static bool refuse_word(ksettle__syntax *syntax, size_t size)
{
    char word[32];
    ksettle__text_format(word, sizeof word, "%.*s", (int)size, syntax->at);
    if (ksettle__text_distance(word, "condition") != SIZE_MAX)
        return ksettle__syntax_expected(syntax, "condition=TYPE[=STATUS]");
    if (ksettle__text_distance(word, "jsonpath") != SIZE_MAX)
        return ksettle__syntax_expected(syntax, "jsonpath={PATH}[=VALUE]");
    return ksettle__syntax_expected(syntax, THE_FORMS);
}

static bool parse_comparison(ksettle__syntax *syntax, ksettle__expression *expression)
{
    const char *start = syntax->at;
    size_t word_size = strcspn(start, ".[(=!<>{ ");
    if (!start[word_size] || !strchr(".[(", start[word_size]))
        return refuse_word(syntax, word_size);

    expression->form = KSETTLE__FORM_COMPARISON;
    if (!parse_path(syntax, &expression->left) || !name_operand(syntax, &expression->left, start))
        return false;
    if ((expression->accepted = ksettle__syntax_operator(syntax)))
        return parse_right(syntax, expression) && ksettle__syntax_finish(syntax);
    if (!ksettle__syntax_accept(syntax, "in"))
        return ksettle__syntax_expected(syntax, "one of == != < <= > >= in contains");
    expression->accepted = KSETTLE__ORDER_SAME;
    return parse_choices(syntax, &expression->right) && ksettle__syntax_finish(syntax);
}

int ksettle__expression_parse_into(const char *text, ksettle__region *region,
                                   ksettle__expression *expression, ksettle_error **error)
{
    ksettle__syntax syntax;
    if (!ksettle__syntax_start(&syntax, text, region, error) ||
        !(expression->text = ksettle__syntax_copy(&syntax, text, strlen(text))))
        return syntax.code;

    syntax.text = syntax.at = expression->text;
    ksettle__syntax_skip_spaces(&syntax);
    if (ksettle__syntax_accept(&syntax, "condition="))
        parse_condition(&syntax, expression);
    else if (ksettle__syntax_accept(&syntax, "jsonpath="))
        parse_jsonpath(&syntax, expression);
    else
        parse_comparison(&syntax, expression);
    return syntax.code;
}
