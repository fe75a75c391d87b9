/*
 * Reads the text of expressions and paths. Whatever takes a parser returns false or NULL once it
 * has set `code` and `*error`.
 */
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "rules/expression.h"

#include <string.h>

#define QUOTES "'\""
#define SPACES " \t\r\n"
#define WORD_ENDS SPACES ",[]{}()=!<>'\"&|"
#define KEY_ENDS WORD_ENDS ".$@"

enum {
    MAX_FILTER_DEPTH = 8
};

typedef struct text_parser {
    const char *text;
    const char *at;
    ksettle__arena *arena;
    ksettle_error **error;
    int code;
    unsigned filter_depth;
} text_parser;

/* Fails with "expected WHAT", saying where. */
static bool expected(text_parser *parser, const char *what)
{
    char quoted[160];
    char place[64] = "the end";
    ksettle__text_format(quoted, sizeof quoted, "%s", parser->text);
    if (*parser->at) {
        char rest[24];
        ksettle__text_format(rest, sizeof rest, "%s", parser->at);
        ksettle__text_format(place, sizeof place, "column %td ('%s')",
                             parser->at - parser->text + 1, rest);
    }
    const char *hint = "";
    if (strstr(parser->text, "\xc2\xa0"))
        hint = "; replace its no-break spaces with plain ones";
    parser->code = KSETTLE__FAIL(parser->error, KSETTLE_EINVAL, "in '%s', at %s: expected %s%s",
                                 quoted, place, what, hint);
    return false;
}

static void *allocate(text_parser *parser, size_t size)
{
    void *block = ksettle__arena_zeroed(parser->arena, size);
    if (!block)
        parser->code = KSETTLE__NOMEM(parser->error);
    return block;
}

static char *copy(text_parser *parser, const char *text, size_t size)
{
    char *made = allocate(parser, size + 1);
    if (made)
        memcpy(made, text, size);
    return made;
}

/* Copies the text into the arena, so that the results can point into it. */
static bool begin(text_parser *parser, const char *text, ksettle__arena *arena,
                  ksettle_error **error)
{
    *parser = (text_parser){.arena = arena, .error = error};
    if (strlen(text) > KSETTLE__PARSER_MAX_BYTES)
        parser->code = KSETTLE__FAIL(error, KSETTLE_ELIMIT, "an expression is longer than %d bytes",
                                     KSETTLE__PARSER_MAX_BYTES);
    else
        parser->text = parser->at = copy(parser, text, strlen(text));
    return parser->text != NULL;
}

/* Words and operators. */

static bool at_one_of(const text_parser *parser, const char *characters)
{
    return *parser->at && strchr(characters, *parser->at);
}

static void skip_spaces(text_parser *parser)
{
    parser->at += strspn(parser->at, SPACES);
}

/* Passes over `token` if it comes next. Never fails. */
static bool take(text_parser *parser, const char *token)
{
    if (!ksettle__text_starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static bool require(text_parser *parser, char token)
{
    skip_spaces(parser);
    if (*parser->at != token)
        return expected(parser, (const char[]){'\'', token, '\'', '\0'});
    parser->at++;
    return true;
}

static bool finish(text_parser *parser)
{
    skip_spaces(parser);
    return !*parser->at || expected(parser, "nothing more");
}

/* Passes over an operator and gives the orders that it accepts; 0 if none comes next. */
static unsigned take_operator(text_parser *parser)
{
    static const struct {
        const char *token;
        unsigned accepted;
    } operators[] = {
        {"==", KSETTLE__ORDER_SAME},
        {"!=", KSETTLE__ORDER_DIFFERENT},
        {"<=", KSETTLE__ORDER_BELOW | KSETTLE__ORDER_SAME},
        {">=", KSETTLE__ORDER_ABOVE | KSETTLE__ORDER_SAME},
        {"<", KSETTLE__ORDER_BELOW},
        {">", KSETTLE__ORDER_ABOVE},
        {"=", KSETTLE__ORDER_SAME},
        {"contains ", KSETTLE__ORDER_CONTAINS},
    };
    skip_spaces(parser);
    for (size_t i = 0; i < KSETTLE__COUNT(operators); i++) {
        if (take(parser, operators[i].token)) {
            skip_spaces(parser);
            return operators[i].accepted;
        }
    }
    return 0;
}

/* Copies up to the first of `ends` that no backslash protects, leaving the backslashes out. */
static const char *read_until(text_parser *parser, const char *ends)
{
    const char *end = parser->at;
    while (*end && !strchr(ends, *end))
        end += 1 + (end[0] == '\\' && end[1]);
    char *text = allocate(parser, (size_t)(end - parser->at) + 1);
    for (char *out = text; out && parser->at < end; parser->at++) {
        if (*parser->at == '\\' && parser->at + 1 < end)
            parser->at++;
        *out++ = *parser->at;
    }
    return text;
}

/* A key without quotes, in which a backslash protects any character. */
static const char *read_key(text_parser *parser)
{
    if (!strcspn(parser->at, KEY_ENDS)) {
        expected(parser, "a key");
        return NULL;
    }
    return read_until(parser, KEY_ENDS);
}

static const char *read_quoted(text_parser *parser)
{
    const char quote[] = {*parser->at++, '\0'};
    const char *text = read_until(parser, quote);
    if (!text || take(parser, quote))
        return text;
    expected(parser, "a closing quote");
    return NULL;
}

static bool read_word(text_parser *parser, size_t size, ksettle__value *value)
{
    char *word = copy(parser, parser->at, size);
    if (!word)
        return false;
    if (!size || strpbrk(word, "~*?$@\\"))
        return expected(parser, "a path, a number, a word or text in quotes");
    /* Read as text, a mistyped path would satisfy != for good. */
    if (strchr(word, '.'))
        return expected(
            parser,
            "text in quotes, or a path that starts with spec., status., metadata. or a dot");
    if (!strcmp(word, "null"))
        return expected(parser, "a value; count(PATH)==0 asks whether it is null");

    value->type = KSETTLE__VALUE_TEXT;
    if (!strcmp(word, "true") || !strcmp(word, "false"))
        value->type = KSETTLE__VALUE_BOOLEAN;
    value->text = word;
    parser->at += size;
    return true;
}

/* Quoted text, a number, true, false, or a word that cannot be taken for a path. */
static bool read_literal(text_parser *parser, ksettle__value *value)
{
    if (at_one_of(parser, QUOTES)) {
        value->type = KSETTLE__VALUE_TEXT;
        value->text = read_quoted(parser);
        return value->text != NULL;
    }
    size_t size = strcspn(parser->at, WORD_ENDS);
    *value = ksettle__value_number(parser->at, size);
    if (value->type == KSETTLE__VALUE_ABSENT)
        return read_word(parser, size, value);
    parser->at += size;
    return true;
}

/* A literal that is text, and not empty: what `contains` looks for. */
static bool read_phrase(text_parser *parser, ksettle__value *value)
{
    const char *start = parser->at;
    if (!read_literal(parser, value))
        return false;
    if (!ksettle__text_empty(value->text))
        return true;
    parser->at = start;
    return expected(parser, "a word, or a phrase in quotes");
}

/* Paths. */

static bool parse_steps(text_parser *parser, ksettle__path_step *last);

static ksettle__path_step *new_step(text_parser *parser)
{
    return allocate(parser, sizeof(ksettle__path_step));
}

static const ksettle__path_step *parse_relative_path(text_parser *parser)
{
    skip_spaces(parser);
    const bool from_root = take(parser, "$");
    if (!from_root && !take(parser, "@") && *parser->at != '.') {
        expected(parser, "a path that starts with '@'");
        return NULL;
    }
    if (parser->filter_depth == MAX_FILTER_DEPTH) {
        parser->code =
            KSETTLE__FAIL(parser->error, KSETTLE_ELIMIT,
                          "an expression nests filters more than %d deep", MAX_FILTER_DEPTH);
        return NULL;
    }
    ksettle__path_step *first = new_step(parser);
    if (!first)
        return NULL;
    first->type = KSETTLE__STEP_SELF;
    if (from_root)
        first->type = KSETTLE__STEP_ROOT;
    parser->filter_depth++;
    if (!parse_steps(parser, first))
        return NULL;
    parser->filter_depth--;
    return first;
}

static bool parse_filter_test(text_parser *parser, ksettle__path_filter *filter)
{
    if (!(filter->left = parse_relative_path(parser)))
        return false;
    if (!(filter->accepted = take_operator(parser)))
        return true;
    if (filter->accepted == KSETTLE__ORDER_CONTAINS && !at_one_of(parser, "@.$"))
        return read_phrase(parser, &filter->literal);
    if (!at_one_of(parser, "@.$"))
        return read_literal(parser, &filter->literal);
    filter->right = parse_relative_path(parser);
    return filter->right != NULL;
}

static bool accept_integer(text_parser *parser, int64_t *integer)
{
    size_t size = strspn(parser->at, "-0123456789");
    ksettle__value number = ksettle__value_number(parser->at, size);
    if (number.type != KSETTLE__VALUE_INTEGER)
        return false;
    *integer = number.integer;
    parser->at += size;
    return true;
}

static bool parse_slice(text_parser *parser, ksettle__path_step *step)
{
    ksettle__slice *slice = &step->slice;
    bool has_start = accept_integer(parser, &slice->start);
    if (!take(parser, ":")) {
        step->type = KSETTLE__STEP_INDEX;
        return has_start || expected(parser, "an index");
    }
    step->type = KSETTLE__STEP_SLICE;
    slice->has_end = accept_integer(parser, &slice->end);
    slice->stride = 1;
    if (take(parser, ":"))
        accept_integer(parser, &slice->stride);
    return slice->stride > 0 || expected(parser, "a step above 0");
}

/* What stands between brackets, or between the commas of a union. */
static bool parse_selector(text_parser *parser, ksettle__path_step *step)
{
    skip_spaces(parser);
    if (take(parser, "?")) {
        step->type = KSETTLE__STEP_FILTER;
        return require(parser, '(') && parse_filter_test(parser, &step->filter) &&
               require(parser, ')');
    }
    if (at_one_of(parser, "$")) {
        step->type = KSETTLE__STEP_LOOKUP;
        step->lookup = parse_relative_path(parser);
        return step->lookup != NULL;
    }
    if (at_one_of(parser, "-:0123456789"))
        return parse_slice(parser, step);
    if (take(parser, "*")) {
        step->type = KSETTLE__STEP_CHILDREN;
        return true;
    }
    if (at_one_of(parser, QUOTES)) {
        step->type = KSETTLE__STEP_KEY;
        step->name = read_quoted(parser);
    } else {
        step->type = KSETTLE__STEP_TYPE;
        step->name = read_key(parser);
    }
    return step->name != NULL;
}

static bool parse_brackets(text_parser *parser, ksettle__path_step *step)
{
    while (parse_selector(parser, step)) {
        skip_spaces(parser);
        if (!take(parser, ","))
            return require(parser, ']');
        ksettle__path_step *member = new_step(parser);
        if (!member)
            break;
        step->also = member;
        step = member;
    }
    return false;
}

static bool parse_step(text_parser *parser, ksettle__path_step *step)
{
    if (take(parser, "..")) {
        step->type = KSETTLE__STEP_DESCEND;
        return true;
    }
    take(parser, ".");
    if (take(parser, "["))
        return parse_brackets(parser, step);
    if (take(parser, "*")) {
        step->type = KSETTLE__STEP_CHILDREN;
        return true;
    }
    step->type = KSETTLE__STEP_KEY;
    step->name = read_key(parser);
    return step->name != NULL;
}

static bool parse_steps(text_parser *parser, ksettle__path_step *last)
{
    while (last->type == KSETTLE__STEP_DESCEND || at_one_of(parser, ".[")) {
        ksettle__path_step *step = new_step(parser);
        if (!step || !parse_step(parser, step))
            return false;
        last->next = step;
        last = step;
    }
    return true;
}

/* From the root of an object. The leading `$` and dot are optional. */
static const ksettle__path_step *parse_path(text_parser *parser)
{
    skip_spaces(parser);
    take(parser, "$");
    ksettle__path_step *first = new_step(parser);
    if (!first || !parse_step(parser, first) || !parse_steps(parser, first))
        return NULL;
    return first;
}

int ksettle__path_parse(const char *text, ksettle__arena *arena, const ksettle__path_step **path,
                        ksettle_error **error)
{
    text_parser parser;
    if (begin(&parser, text, arena, error) && (*path = parse_path(&parser)))
        finish(&parser);
    return parser.code;
}

/* Expressions. */

#define THE_FORMS                                                                                  \
    "condition=TYPE[=STATUS], jsonpath={PATH}[=VALUE] or a comparison such as "                    \
    "status.readyReplicas>=2"

static bool parse_condition(text_parser *parser, ksettle__expression *expression)
{
    size_t size = strcspn(parser->at, "=!");
    if (!size)
        return expected(parser, "the type of a condition, such as Ready");
    expression->form = KSETTLE__FORM_CONDITION;
    expression->wanted = "True";
    if (!(expression->condition_type = copy(parser, parser->at, size)))
        return false;
    parser->at += size;
    if (!*parser->at)
        return true;
    if (!require(parser, '='))
        return false;
    expression->wanted = parser->at;
    if (!*parser->at || *parser->at == '=')
        return expected(parser, "a status, such as False");
    return true;
}

/* Keeps the text from `start` to here, for messages. */
static bool name_operand(text_parser *parser, ksettle__operand *operand, const char *start)
{
    operand->text = copy(parser, start, (size_t)(parser->at - start));
    return operand->text != NULL;
}

static bool parse_operand(text_parser *parser, ksettle__operand *operand)
{
    const char *start = parser->at;
    if (take(parser, "count("))
        operand->type = KSETTLE__OPERAND_COUNT;
    else if (take(parser, "int("))
        operand->type = KSETTLE__OPERAND_INT;
    else if (take(parser, "all("))
        operand->type = KSETTLE__OPERAND_ALL;
    else if (take(parser, "any("))
        operand->type = KSETTLE__OPERAND_ANY;
    else
        operand->type = KSETTLE__OPERAND_PATH;
    return (operand->path = parse_path(parser)) &&
           (operand->type == KSETTLE__OPERAND_PATH || require(parser, ')')) &&
           name_operand(parser, operand, start);
}

/* As in kubectl, any quotes around the value are dropped. */
static bool parse_wanted_value(text_parser *parser, ksettle__expression *expression)
{
    if (!take(parser, "=") || *parser->at == '=')
        return expected(
            parser, "=VALUE or nothing; for other operators, leave out jsonpath= and the braces");
    parser->at += strspn(parser->at, QUOTES);
    size_t size = strlen(parser->at);
    while (size && strchr(QUOTES, parser->at[size - 1]))
        size--;
    if (!size)
        return expected(parser, "a value");
    expression->wanted = copy(parser, parser->at, size);
    return expression->wanted != NULL;
}

static bool parse_jsonpath(text_parser *parser, ksettle__expression *expression)
{
    if (at_one_of(parser, QUOTES))
        return expected(parser, "'{'; quotes around it are meant for a shell");
    bool braced = take(parser, "{");
    const char *start = parser->at;
    expression->form = KSETTLE__FORM_JSONPATH;
    expression->left.type = KSETTLE__OPERAND_PATH;
    if (!(expression->left.path = parse_path(parser)) ||
        !name_operand(parser, &expression->left, start) || (braced && !require(parser, '}')))
        return false;
    return !*parser->at || parse_wanted_value(parser, expression);
}

static bool at_path(const text_parser *parser)
{
    static const char *const starts[] = {".",     "$",       "count(",  "int(",      "spec.",
                                         "spec[", "status.", "status[", "metadata.", "metadata["};
    for (size_t i = 0; i < KSETTLE__COUNT(starts); i++)
        if (ksettle__text_starts_with(parser->at, starts[i]))
            return true;
    return false;
}

static bool parse_right(text_parser *parser, ksettle__expression *expression)
{
    ksettle__operand *right = &expression->right;
    const char *start = parser->at;
    if (at_path(parser))
        return parse_operand(parser, right);
    if (expression->accepted == KSETTLE__ORDER_CONTAINS)
        return read_phrase(parser, &right->literal);
    if (!read_literal(parser, &right->literal))
        return false;
    if (!ksettle__operator_ranks(expression->accepted) ||
        ksettle__value_order(right->literal, right->literal, true) == KSETTLE__ORDER_SAME)
        return true;
    parser->at = start;
    return expected(parser, "a number, a time or a path");
}

/* The list after `in`, as in a label selector. */
static bool parse_choices(text_parser *parser, ksettle__operand *choice)
{
    if (!require(parser, '('))
        return false;
    for (;;) {
        skip_spaces(parser);
        if (!read_literal(parser, &choice->literal))
            return false;
        skip_spaces(parser);
        if (!take(parser, ","))
            return require(parser, ')');
        ksettle__operand *next = allocate(parser, sizeof *next);
        if (!next)
            return false;
        choice->also = next;
        choice = next;
    }
}

/* A lone word before the operator is far more often a mistake than a top-level field. */
static bool refuse_word(text_parser *parser, size_t size)
{
    char word[32];
    ksettle__text_format(word, sizeof word, "%.*s", (int)size, parser->at);
    if (ksettle__text_distance(word, "condition") != SIZE_MAX)
        return expected(parser, "condition=TYPE[=STATUS]");
    if (ksettle__text_distance(word, "jsonpath") != SIZE_MAX)
        return expected(parser, "jsonpath={PATH}[=VALUE]");
    return expected(parser, THE_FORMS);
}

static bool parse_comparison(text_parser *parser, ksettle__expression *expression)
{
    const char *start = parser->at;
    size_t word_size = strcspn(start, ".[(=!<>{ ");
    if (!start[word_size] || !strchr(".[(", start[word_size]))
        return refuse_word(parser, word_size);

    expression->form = KSETTLE__FORM_COMPARISON;
    if (!parse_operand(parser, &expression->left))
        return false;
    if ((expression->accepted = take_operator(parser)))
        return parse_right(parser, expression) && finish(parser);
    if (!take(parser, "in"))
        return expected(parser, "one of == != < <= > >= in contains");
    expression->accepted = KSETTLE__ORDER_SAME;
    return parse_choices(parser, &expression->right) && finish(parser);
}

int ksettle__expression_parse_into(const char *text, ksettle__arena *arena,
                                   ksettle__expression *expression, ksettle_error **error)
{
    text_parser parser;
    if (!begin(&parser, text, arena, error))
        return parser.code;
    expression->text = parser.text;
    skip_spaces(&parser);
    if (take(&parser, "condition="))
        parse_condition(&parser, expression);
    else if (take(&parser, "jsonpath="))
        parse_jsonpath(&parser, expression);
    else
        parse_comparison(&parser, expression);
    return parser.code;
}
