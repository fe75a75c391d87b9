#include "rules/expression.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/object.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Parsing. */

#define THE_FORMS                                                                                  \
    "condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE] or a comparison such as "                    \
    "status.readyReplicas>=2"

static bool parse_condition(ksettle__parser *parser, ksettle__expression *expression)
{
    size_t size = strcspn(parser->at, "=!");
    if (!size)
        return ksettle__parser_expected(parser, "the type of a condition, such as Ready");
    expression->form = KSETTLE__FORM_CONDITION;
    expression->wanted = "True";
    if (!(expression->condition_type = ksettle__parser_copy(parser, parser->at, size)))
        return false;
    parser->at += size;
    if (!*parser->at)
        return true;
    if (!ksettle__parser_require(parser, '='))
        return false;
    expression->wanted = parser->at;
    if (!*parser->at || *parser->at == '=')
        return ksettle__parser_expected(parser, "a status, such as False");
    return true;
}

static bool parse_path(ksettle__parser *parser, ksettle__operand *operand)
{
    if (ksettle__parser_accept(parser, "count("))
        operand->type = KSETTLE__OPERAND_COUNT;
    else if (ksettle__parser_accept(parser, "int("))
        operand->type = KSETTLE__OPERAND_INT;
    else if (ksettle__parser_accept(parser, "all("))
        operand->type = KSETTLE__OPERAND_ALL;
    else if (ksettle__parser_accept(parser, "any("))
        operand->type = KSETTLE__OPERAND_ANY;
    else
        operand->type = KSETTLE__OPERAND_PATH;
    if (!(operand->path = ksettle__path_parse(parser)))
        return false;
    return operand->type == KSETTLE__OPERAND_PATH || ksettle__parser_require(parser, ')');
}

static bool name_operand(ksettle__parser *parser, ksettle__operand *operand, const char *start)
{
    operand->text = ksettle__parser_copy(parser, start, (size_t)(parser->at - start));
    return operand->text != NULL;
}

/* As in kubectl, any quotes around the value are dropped. */
static bool parse_wanted_value(ksettle__parser *parser, ksettle__expression *expression)
{
    if (!ksettle__parser_accept(parser, "=") || *parser->at == '=')
        return ksettle__parser_expected(
            parser, "=VALUE or nothing; for other operators, leave out jsonpath= and the braces");
    parser->at += strspn(parser->at, "'\"");
    size_t size = strlen(parser->at);
    while (size && strchr("'\"", parser->at[size - 1]))
        size--;
    if (!size)
        return ksettle__parser_expected(parser, "a value");
    expression->wanted = ksettle__parser_copy(parser, parser->at, size);
    return expression->wanted != NULL;
}

static bool parse_jsonpath(ksettle__parser *parser, ksettle__expression *expression)
{
    if (ksettle__parser_at_quote(parser))
        return ksettle__parser_expected(parser, "'{'; quotes around it are meant for a shell");
    bool braced = ksettle__parser_accept(parser, "{");
    const char *start = parser->at;
    expression->form = KSETTLE__FORM_JSONPATH;
    expression->left.type = KSETTLE__OPERAND_PATH;
    if (!(expression->left.path = ksettle__path_parse(parser)) ||
        !name_operand(parser, &expression->left, start) ||
        (braced && !ksettle__parser_require(parser, '}')))
        return false;
    return !*parser->at || parse_wanted_value(parser, expression);
}

static bool at_path(const ksettle__parser *parser)
{
    static const char *const starts[] = {".",     "$",       "count(",  "int(",      "spec.",
                                         "spec[", "status.", "status[", "metadata.", "metadata["};
    for (size_t i = 0; i < KSETTLE__COUNT(starts); i++)
        if (ksettle__text_starts_with(parser->at, starts[i]))
            return true;
    return false;
}

static bool can_be_ranked(ksettle__value value)
{
    return ksettle__value_order(value, value, true) == KSETTLE__ORDER_SAME;
}

static bool parse_right(ksettle__parser *parser, ksettle__expression *expression)
{
    ksettle__operand *right = &expression->right;
    const char *start = parser->at;
    if (at_path(parser))
        return parse_path(parser, right) && name_operand(parser, right, start);
    if (expression->accepted == KSETTLE__ORDER_CONTAINS)
        return ksettle__parser_phrase(parser, &right->literal);
    if (!ksettle__parser_literal(parser, &right->literal))
        return false;
    if (!ksettle__operator_ranks(expression->accepted) || can_be_ranked(right->literal))
        return true;
    parser->at = start;
    return ksettle__parser_expected(parser, "a number, a time or a path");
}

/* The list after `in`, as in a label selector. */
static bool parse_choices(ksettle__parser *parser, ksettle__operand *choice)
{
    if (!ksettle__parser_require(parser, '('))
        return false;
    for (;;) {
        ksettle__parser_skip_spaces(parser);
        if (!ksettle__parser_literal(parser, &choice->literal))
            return false;
        ksettle__parser_skip_spaces(parser);
        if (!ksettle__parser_accept(parser, ","))
            return ksettle__parser_require(parser, ')');
        ksettle__operand *next = ksettle__parser_alloc(parser, sizeof *next);
        if (!next)
            return false;
        choice->also = next;
        choice = next;
    }
}

/* A lone word before the operator is far more often a mistake than a top-level field. */
static bool refuse_word(ksettle__parser *parser, size_t size)
{
    char word[32];
    ksettle__text_format(word, sizeof word, "%.*s", (int)size, parser->at);
    if (ksettle__text_distance(word, "condition") != SIZE_MAX)
        return ksettle__parser_expected(parser, "condition=TYPE[=STATUS]");
    if (ksettle__text_distance(word, "jsonpath") != SIZE_MAX)
        return ksettle__parser_expected(parser, "jsonpath={PATH}[=VALUE]");
    return ksettle__parser_expected(parser, THE_FORMS);
}

static bool parse_comparison(ksettle__parser *parser, ksettle__expression *expression)
{
    const char *start = parser->at;
    size_t word_size = strcspn(start, ".[(=!<>{ ");
    if (!start[word_size] || !strchr(".[(", start[word_size]))
        return refuse_word(parser, word_size);

    expression->form = KSETTLE__FORM_COMPARISON;
    if (!parse_path(parser, &expression->left) || !name_operand(parser, &expression->left, start))
        return false;
    if ((expression->accepted = ksettle__parser_operator(parser)))
        return parse_right(parser, expression) && ksettle__parser_finish(parser);
    if (!ksettle__parser_accept(parser, "in"))
        return ksettle__parser_expected(parser, "one of == != < <= > >= in contains");
    expression->accepted = KSETTLE__ORDER_SAME;
    return parse_choices(parser, &expression->right) && ksettle__parser_finish(parser);
}

int ksettle__expression_parse_into(const char *text, ksettle__arena *arena,
                                   ksettle__expression *expression, ksettle_error **error)
{
    ksettle__parser parser;
    if (!ksettle__parser_start(&parser, text, arena, error) ||
        !(expression->text = ksettle__parser_copy(&parser, text, strlen(text))))
        return parser.code;

    parser.text = parser.at = expression->text;
    ksettle__parser_skip_spaces(&parser);
    if (ksettle__parser_accept(&parser, "condition="))
        parse_condition(&parser, expression);
    else if (ksettle__parser_accept(&parser, "jsonpath="))
        parse_jsonpath(&parser, expression);
    else
        parse_comparison(&parser, expression);
    return parser.code;
}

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
