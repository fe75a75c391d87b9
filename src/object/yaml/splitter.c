#include "object/yaml/splitter.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MARKER_SIZE = sizeof "---" - 1,
    ESCAPE_SIZE = sizeof "\\uD83D" - 1,
    /* YAML wants "? " before a key of 1,024 characters, and escaping makes one byte ten. */
    IMPLICIT_KEY_MAX = 100,
};

/* Lines end in LF, CRLF or CR, as they do for libyaml. */
static size_t count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return count;
}

/* The code unit of the \uXXXX at `at`, or 0. */
static unsigned long escaped_unit(const char *at)
{
    char digits[5] = "";
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    memcpy(digits, at + 2, strnlen(at + 2, 4));
    if (strspn(digits, "0123456789abcdefABCDEF") < 4)
        return 0;
    return strtoul(digits, NULL, 16);
}

/* YAML has no surrogates. One without its partner becomes U+FFFD, as in Kubernetes. */
static const char *rewrite_escape(const char *at, ksettle__buffer *out)
{
    const unsigned long high = escaped_unit(at);
    if (high < 0xD800 || high > 0xDFFF) {
        ksettle__buffer_append(out, at, 2);
        return at + 2;
    }
    const unsigned long low = escaped_unit(at + ESCAPE_SIZE);
    if (high > 0xDBFF || low < 0xDC00 || low > 0xDFFF) {
        ksettle__buffer_puts(out, "\\uFFFD");
        return at + ESCAPE_SIZE;
    }
    ksettle__buffer_printf(out, "\\U%08lX", 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
    return at + 2 * ESCAPE_SIZE;
}

/* YAML refuses some characters that JSON allows, and takes others for line breaks. */
static const char *rewrite_character(const char *at, size_t size, ksettle__buffer *out)
{
    const size_t length = ksettle__text_utf8_length(at, size);
    if (length == 0) {
        ksettle__buffer_putc(out, *at); /* for libyaml to refuse */
        return at + 1;
    }
    unsigned long code = (unsigned char)at[0];
    if (length > 1)
        code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    ksettle__buffer_printf(out, "\\U%08lX", code);
    return at + length;
}

/* The end of the string that opens at `at`, or NULL if its line ends first. */
static const char *string_end(const char *at)
{
    for (at++;; at += 2) {
        at += strcspn(at, "\"\\\r\n");
        if (*at == '"')
            return at + 1;
        if (*at != '\\' || strchr("\r\n", at[1]) || (unsigned char)at[1] >= 0x7F)
            return NULL;
    }
}

static const char *rewrite_string(const char *at, ksettle__buffer *out)
{
    const char *end = string_end(at);
    const size_t gap = strspn(end, " \t\r\n");
    if (end[gap] == ':' && (gap > 0 || end - at > IMPLICIT_KEY_MAX))
        ksettle__buffer_puts(out, "? ");
    while (at < end) {
        const char *plain = at;
        while (at < end && *at != '\\' && (unsigned char)*at < 0x7F)
            at++;
        ksettle__buffer_append(out, plain, (size_t)(at - plain));
        if (at < end && *at == '\\')
            at = rewrite_escape(at, out);
        else if (at < end)
            at = rewrite_character(at, (size_t)(end - at), out);
    }
    return end;
}

/* The length of the punctuation, white space, number or word of JSON at `at`, or 0. */
static size_t token_length(const char *at)
{
    if (*at && strchr("{}[],:", *at))
        return 1;
    if (ksettle__text_starts_with(at, "true") || ksettle__text_starts_with(at, "null"))
        return 4;
    if (ksettle__text_starts_with(at, "false"))
        return 5;
    const char digit = at[*at == '-'];
    if (digit >= '0' && digit <= '9')
        return strspn(at, "0123456789+-.eE");
    return strspn(at, " \t\r\n");
}

/* The end of the object or array at `at`, or NULL if it is not JSON. */
static const char *json_end(const char *at)
{
    size_t depth = 0;
    do {
        if (*at == '"') {
            at = string_end(at);
            continue;
        }
        const size_t length = token_length(at);
        if (length == 0)
            return NULL;
        depth += *at == '{' || *at == '[';
        depth -= *at == '}' || *at == ']';
        at += length;
    } while (at && depth > 0);
    return at;
}

int ksettle__json_input_read(void *arg, unsigned char *buffer, size_t size, size_t *size_read)
{
    ksettle__json_input *input = arg;
    ksettle__buffer *rewritten = &input->rewritten;
    if (input->given == rewritten->size) {
        ksettle__buffer_clear(rewritten);
        input->given = 0;
        while (input->at < input->end && rewritten->size < size) {
            const char *plain_end = memchr(input->at, '"', (size_t)(input->end - input->at));
            if (!plain_end)
                plain_end = input->end;
            ksettle__buffer_append(rewritten, input->at, (size_t)(plain_end - input->at));
            input->at = plain_end;
            if (input->at < input->end)
                input->at = rewrite_string(input->at, rewritten);
        }
    }
    *size_read = KSETTLE__MIN(size, rewritten->size - input->given);
    memcpy(buffer, ksettle__buffer_text(rewritten) + input->given, *size_read);
    input->given += *size_read;
    return !rewritten->failed;
}

/* The length of what parts two documents at the start of a line, or 0. */
static size_t boundary_length(const char *at)
{
    if (ksettle__text_starts_with(at, KSETTLE__BOM))
        return strlen(KSETTLE__BOM);
    if (!ksettle__text_starts_with(at, "---") && !ksettle__text_starts_with(at, "..."))
        return 0;
    if (!strchr(" \t\r\n#", at[MARKER_SIZE]))
        return 0;
    return MARKER_SIZE;
}

/* Passes boundaries, directives, comments and blank lines, but not the first line's indentation. */
static const char *skip_preamble(const char *at)
{
    for (;;) {
        const char *first = at + strspn(at, " \t");
        const size_t boundary = boundary_length(at);
        if (boundary)
            at += boundary;
        else if (*first == '\r' || *first == '\n')
            at = first + 1;
        else if (*first == '#' || ksettle__text_starts_with(at, "%YAML "))
            at += strcspn(at, "\r\n");
        else if (*first)
            return at;
        else
            return first;
    }
}

static const char *next_boundary(const char *at)
{
    do {
        at += strcspn(at, "\r\n");
        at += *at != '\0';
    } while (*at && !boundary_length(at));
    return at;
}

static void advance(ksettle__splitter *splitter, const char *to)
{
    splitter->line += count_line_breaks(splitter->rest, (size_t)(to - splitter->rest));
    splitter->rest = to;
}

bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__yaml_piece *piece)
{
    assert(splitter->rest <= splitter->end && *splitter->end == '\0');
    /* UTF-8 text has no NUL. Anything else goes to libyaml whole, which reads UTF-16 or refuses. */
    const size_t size = (size_t)(splitter->end - splitter->rest);
    if (!splitter->started && memchr(splitter->rest, '\0', size)) {
        *piece = (ksettle__yaml_piece){splitter->rest, size, 1, false};
        splitter->rest = splitter->end;
        return true;
    }
    splitter->started = true;

    advance(splitter, skip_preamble(splitter->rest));
    const char *start = splitter->rest;
    if (!*start)
        return false;

    const char *first = start + strspn(start, " \t");
    const char *end = NULL;
    if (*first == '{' || *first == '[')
        end = json_end(first);
    if (end) {
        *piece = (ksettle__yaml_piece){first, (size_t)(end - first), splitter->line, true};
    } else {
        end = next_boundary(start);
        *piece = (ksettle__yaml_piece){start, (size_t)(end - start), splitter->line, false};
    }
    advance(splitter, end);
    return true;
}

/* Putting libyaml's errors into words. */

/* Mistakes that libyaml's own words do not point to. */
static const struct {
    const char *sign;
    bool leading; /* only spaces stand before it on its line */
    const char *advice;
} mistakes[] = {
    {"```", true, "; remove the ``` lines"},
    {"//", true, "; JSON has no // comments"},
    {"{{", false, "; is this a template, not yet rendered?"},
    {KSETTLE__NO_BREAK_SPACE, false, "; replace the no-break spaces"},
    {"\t", true, "; indent with spaces, not tabs"},
};

/* The start of a line, counted from 0, of which there must be enough. */
static const char *line_start(const ksettle__yaml_piece *piece, size_t line)
{
    const char *at = piece->text;
    for (; line > 0; at++)
        line -= count_line_breaks(at, 1);
    return at;
}

static bool line_shows(const char *line, size_t mistake)
{
    const char *sign = mistakes[mistake].sign;
    if (mistakes[mistake].leading)
        return ksettle__text_starts_with(line + strspn(line, " "), sign);
    const char *found = strstr(line, sign);
    return found && found < line + strcspn(line, "\r\n");
}

/* libyaml often notices a mistake one line late. */
static const char *advice_for(const ksettle__yaml_piece *piece, size_t line)
{
    const char *here = line_start(piece, line);
    const char *before = line_start(piece, line - (line > 0));
    const bool tabs_allowed = *piece->text == '{' || *piece->text == '[';
    for (size_t i = 0; i < KSETTLE__COUNT(mistakes); i++)
        if ((line_shows(here, i) || line_shows(before, i)) &&
            !(tabs_allowed && *mistakes[i].sign == '\t'))
            return mistakes[i].advice;
    return "";
}

/* Of JSON, libyaml gives an offset in the rewritten text, so the byte is searched for again. */
static size_t refused_at(const yaml_parser_t *parser, const ksettle__yaml_piece *piece)
{
    if (!piece->json)
        return parser->problem_offset;
    size_t at = 0;
    for (size_t length; at < piece->size; at += length) {
        length = ksettle__text_utf8_length(piece->text + at, piece->size - at);
        const uint8_t byte = (uint8_t)piece->text[at];
        if (length == 0 || (byte < ' ' && !strchr("\t\r\n", byte)))
            break;
    }
    return at;
}

/* libyaml's messages are constants, so they quote nothing. */
ksettle_error *ksettle__piece_error(const yaml_parser_t *parser, const ksettle__yaml_piece *piece,
                                    const char *file_name)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return ksettle__error_nomem();

    const bool is_utf8 = parser->encoding == YAML_UTF8_ENCODING;
    const bool is_unreadable = parser->error == YAML_READER_ERROR;
    if (!is_utf8 && is_unreadable)
        return ksettle__error_new(KSETTLE_EINVAL,
                                  "%s: not UTF-8 or UTF-16 text: %s; save it as UTF-8", file_name,
                                  parser->problem);
    if (!is_utf8)
        return ksettle__error_new(
            KSETTLE_EINVAL,
            "%s:%zu: not valid YAML or JSON: %s; if it looks right, save it as UTF-8", file_name,
            parser->problem_mark.line + 1, parser->problem);

    size_t line =
        KSETTLE__MIN(parser->problem_mark.line, count_line_breaks(piece->text, piece->size - 1));
    if (is_unreadable)
        line = count_line_breaks(piece->text, refused_at(parser, piece));
    /* A control character is a mistake in text. A NUL, or any other byte, is another encoding. */
    if (is_unreadable &&
        (parser->problem_value == 0 || !ksettle__text_starts_with(parser->problem, "control")))
        return ksettle__error_new(
            KSETTLE_EINVAL,
            "%s:%zu: not UTF-8 text, nor UTF-16 with a byte order mark; save it as UTF-8",
            file_name, piece->line + line);

    char context[128] = "";
    if (parser->context && parser->context_mark.line < line)
        ksettle__text_format(context, sizeof context, " %s from line %zu", parser->context,
                             piece->line + parser->context_mark.line);
    return ksettle__error_new(KSETTLE_EINVAL, "%s:%zu: not valid YAML or JSON: %s%s%s", file_name,
                              piece->line + line, parser->problem, context,
                              advice_for(piece, line));
}
