#include "rules/parser.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <string.h>

#define SPACES " \t\r\n"
#define WORD_ENDS SPACES ",[]{}()=!<>'\"&|"
#define KEY_ENDS WORD_ENDS ".$@"

bool ksettle__parser_start(ksettle__parser *parser, const char *text, ksettle__arena *arena,
                           ksettle_error **error)
{
    *parser = (ksettle__parser){.text = text, .at = text, .arena = arena, .error = error};
    if (strlen(text) > KSETTLE__PARSER_MAX_BYTES)
        parser->code = KSETTLE__FAIL(error, KSETTLE_ELIMIT, "an expression is longer than %d bytes",
                                     KSETTLE__PARSER_MAX_BYTES);
    return !parser->code;
}

bool ksettle__parser_expected(ksettle__parser *parser, const char *what)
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

static void *checked(ksettle__parser *parser, void *block)
{
    if (!block)
        parser->code = KSETTLE__NOMEM(parser->error);
    return block;
}

void *ksettle__parser_alloc(ksettle__parser *parser, size_t size)
{
    return checked(parser, ksettle__arena_zeroed(parser->arena, size));
}

char *ksettle__parser_copy(ksettle__parser *parser, const char *text, size_t size)
{
    return checked(parser, ksettle__arena_copy(parser->arena, text, size));
}

void ksettle__parser_skip_spaces(ksettle__parser *parser)
{
    parser->at += strspn(parser->at, SPACES);
}

bool ksettle__parser_accept(ksettle__parser *parser, const char *token)
{
    if (!ksettle__text_starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

bool ksettle__parser_require(ksettle__parser *parser, char token)
{
    ksettle__parser_skip_spaces(parser);
    if (*parser->at != token)
        return ksettle__parser_expected(parser, (const char[]){'\'', token, '\'', '\0'});
    parser->at++;
    return true;
}

bool ksettle__parser_finish(ksettle__parser *parser)
{
    ksettle__parser_skip_spaces(parser);
    return !*parser->at || ksettle__parser_expected(parser, "nothing more");
}

unsigned ksettle__parser_operator(ksettle__parser *parser)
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
    ksettle__parser_skip_spaces(parser);
    for (size_t i = 0; i < KSETTLE__COUNT(operators); i++) {
        if (ksettle__parser_accept(parser, operators[i].token)) {
            ksettle__parser_skip_spaces(parser);
            return operators[i].accepted;
        }
    }
    return 0;
}

/* Copies up to the first of `ends` that no backslash protects, leaving the backslashes out. */
static const char *read_until(ksettle__parser *parser, const char *ends)
{
    const char *end = parser->at;
    while (*end && !strchr(ends, *end))
        end += 1 + (end[0] == '\\' && end[1]);
    char *text = ksettle__parser_alloc(parser, (size_t)(end - parser->at) + 1);
    for (char *out = text; out && parser->at < end; parser->at++) {
        if (*parser->at == '\\' && parser->at + 1 < end)
            parser->at++;
        *out++ = *parser->at;
    }
    return text;
}

const char *ksettle__parser_key(ksettle__parser *parser)
{
    if (!strcspn(parser->at, KEY_ENDS)) {
        ksettle__parser_expected(parser, "a key");
        return NULL;
    }
    return read_until(parser, KEY_ENDS);
}

bool ksettle__parser_at_quote(const ksettle__parser *parser)
{
    return *parser->at == '"' || *parser->at == '\'';
}

const char *ksettle__parser_quoted(ksettle__parser *parser)
{
    const char quote[] = {*parser->at++, '\0'};
    const char *text = read_until(parser, quote);
    if (!text || ksettle__parser_accept(parser, quote))
        return text;
    ksettle__parser_expected(parser, "a closing quote");
    return NULL;
}

static bool read_word(ksettle__parser *parser, size_t size, ksettle__value *value)
{
    char *word = ksettle__parser_copy(parser, parser->at, size);
    if (!word)
        return false;
    if (!size || strpbrk(word, "~*?$@\\"))
        return ksettle__parser_expected(parser, "a path, a number, a word or text in quotes");
    /* Read as text, a mistyped path would satisfy != for good. */
    if (strchr(word, '.'))
        return ksettle__parser_expected(
            parser,
            "text in quotes, or a path that starts with spec., status., metadata. or a dot");
    if (!strcmp(word, "null"))
        return ksettle__parser_expected(parser, "a value; count(PATH)==0 asks whether it is null");

    value->type = KSETTLE__VALUE_TEXT;
    if (!strcmp(word, "true") || !strcmp(word, "false"))
        value->type = KSETTLE__VALUE_BOOLEAN;
    value->text = word;
    parser->at += size;
    return true;
}

bool ksettle__parser_phrase(ksettle__parser *parser, ksettle__value *value)
{
    const char *start = parser->at;
    if (!ksettle__parser_literal(parser, value))
        return false;
    if (!ksettle__text_empty(value->text))
        return true;
    parser->at = start;
    return ksettle__parser_expected(parser, "a word, or a phrase in quotes");
}

bool ksettle__parser_literal(ksettle__parser *parser, ksettle__value *value)
{
    if (ksettle__parser_at_quote(parser)) {
        value->type = KSETTLE__VALUE_TEXT;
        value->text = ksettle__parser_quoted(parser);
        return value->text != NULL;
    }
    size_t size = strcspn(parser->at, WORD_ENDS);
    *value = ksettle__value_number(parser->at, size);
    if (value->type == KSETTLE__VALUE_ABSENT)
        return read_word(parser, size, value);
    parser->at += size;
    return true;
}
