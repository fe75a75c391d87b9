#include "rules/syntax.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <string.h>

#define SPACES " \t\r\n"
#define WORD_ENDS SPACES ",[]{}()=!<>'\"&|"
#define KEY_ENDS WORD_ENDS ".$@"

bool ksettle__syntax_start(ksettle__syntax *syntax, const char *text, ksettle__region *region,
                           ksettle_error **error)
{
    *syntax = (ksettle__syntax){.text = text, .at = text, .region = region, .error = error};
    if (strlen(text) > KSETTLE__SYNTAX_MAX_BYTES)
        syntax->code = KSETTLE__FAIL(error, KSETTLE_ELIMIT, "an expression is longer than %d bytes",
                                     KSETTLE__SYNTAX_MAX_BYTES);
    return !syntax->code;
}

bool ksettle__syntax_expected(ksettle__syntax *syntax, const char *what)
{
    char quoted[160];
    char place[64] = "the end";
    ksettle__text_format(quoted, sizeof quoted, "%s", syntax->text);
    if (*syntax->at) {
        char rest[24];
        ksettle__text_format(rest, sizeof rest, "%s", syntax->at);
        ksettle__text_format(place, sizeof place, "column %td ('%s')",
                             syntax->at - syntax->text + 1, rest);
    }
    const char *hint = "";
    if (strstr(syntax->text, "\xc2\xa0"))
        hint = "; replace its no-break spaces with plain ones";
    syntax->code = KSETTLE__FAIL(syntax->error, KSETTLE_EINVAL, "in '%s', at %s: expected %s%s",
                                 quoted, place, what, hint);
    return false;
}

static void *checked(ksettle__syntax *syntax, void *block)
{
    if (!block)
        syntax->code = KSETTLE__NOMEM(syntax->error);
    return block;
}

void *ksettle__syntax_alloc(ksettle__syntax *syntax, size_t size)
{
    return checked(syntax, ksettle__region_alloc(syntax->region, size));
}

char *ksettle__syntax_copy(ksettle__syntax *syntax, const char *text, size_t size)
{
    return checked(syntax, ksettle__region_text(syntax->region, text, size));
}

void ksettle__syntax_skip_spaces(ksettle__syntax *syntax)
{
    syntax->at += strspn(syntax->at, SPACES);
}

bool ksettle__syntax_accept(ksettle__syntax *syntax, const char *token)
{
    if (!ksettle__text_starts_with(syntax->at, token))
        return false;
    syntax->at += strlen(token);
    return true;
}

bool ksettle__syntax_require(ksettle__syntax *syntax, char token)
{
    ksettle__syntax_skip_spaces(syntax);
    if (*syntax->at != token)
        return ksettle__syntax_expected(syntax, (const char[]){'\'', token, '\'', '\0'});
    syntax->at++;
    return true;
}

bool ksettle__syntax_finish(ksettle__syntax *syntax)
{
    ksettle__syntax_skip_spaces(syntax);
    return !*syntax->at || ksettle__syntax_expected(syntax, "nothing more");
}

unsigned ksettle__syntax_operator(ksettle__syntax *syntax)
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
    ksettle__syntax_skip_spaces(syntax);
    for (size_t i = 0; i < KSETTLE__COUNT(operators); i++) {
        if (ksettle__syntax_accept(syntax, operators[i].token)) {
            ksettle__syntax_skip_spaces(syntax);
            return operators[i].accepted;
        }
    }
    return 0;
}

/* Copies up to the first of `ends` that no backslash protects, leaving the backslashes out. */
static const char *read_until(ksettle__syntax *syntax, const char *ends)
{
    const char *end = syntax->at;
    while (*end && !strchr(ends, *end))
        end += end[0] == '\\' && end[1] ? 2 : 1;
    char *text = ksettle__syntax_alloc(syntax, (size_t)(end - syntax->at) + 1);
    for (char *out = text; out && syntax->at < end; syntax->at++) {
        if (*syntax->at == '\\' && syntax->at + 1 < end)
            syntax->at++;
        *out++ = *syntax->at;
    }
    return text;
}

const char *ksettle__syntax_key(ksettle__syntax *syntax)
{
    if (!strcspn(syntax->at, KEY_ENDS)) {
        ksettle__syntax_expected(syntax, "a key");
        return NULL;
    }
    return read_until(syntax, KEY_ENDS);
}

bool ksettle__syntax_at_quote(const ksettle__syntax *syntax)
{
    return *syntax->at == '"' || *syntax->at == '\'';
}

const char *ksettle__syntax_quoted(ksettle__syntax *syntax)
{
    const char quote[] = {*syntax->at++, '\0'};
    const char *text = read_until(syntax, quote);
    if (!text || ksettle__syntax_accept(syntax, quote))
        return text;
    ksettle__syntax_expected(syntax, "a closing quote");
    return NULL;
}

static bool read_word(ksettle__syntax *syntax, size_t size, ksettle__value *value)
{
    char *word = ksettle__syntax_copy(syntax, syntax->at, size);
    if (!word)
        return false;
    if (!size || strpbrk(word, "~*?$@\\"))
        return ksettle__syntax_expected(syntax, "a path, a number, a word or text in quotes");
    /* Read as text, a mistyped path would satisfy != for good. */
    if (strchr(word, '.'))
        return ksettle__syntax_expected(
            syntax,
            "text in quotes, or a path that starts with spec., status., metadata. or a dot");
    if (!strcmp(word, "null"))
        return ksettle__syntax_expected(syntax, "a value; count(PATH)==0 asks whether it is null");

    bool boolean = !strcmp(word, "true") || !strcmp(word, "false");
    value->type = boolean ? KSETTLE__VALUE_BOOLEAN : KSETTLE__VALUE_TEXT;
    value->text = word;
    syntax->at += size;
    return true;
}

bool ksettle__syntax_phrase(ksettle__syntax *syntax, ksettle__value *value)
{
    const char *start = syntax->at;
    if (!ksettle__syntax_literal(syntax, value))
        return false;
    if (!ksettle__text_empty(value->text))
        return true;
    syntax->at = start;
    return ksettle__syntax_expected(syntax, "a word, or a phrase in quotes");
}

bool ksettle__syntax_literal(ksettle__syntax *syntax, ksettle__value *value)
{
    if (ksettle__syntax_at_quote(syntax)) {
        value->type = KSETTLE__VALUE_TEXT;
        value->text = ksettle__syntax_quoted(syntax);
        return value->text != NULL;
    }
    size_t size = strcspn(syntax->at, WORD_ENDS);
    *value = ksettle__value_number(syntax->at, size);
    if (value->type == KSETTLE__VALUE_ABSENT)
        return read_word(syntax, size, value);
    syntax->at += size;
    return true;
}
