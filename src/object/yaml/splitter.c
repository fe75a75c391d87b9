#include "object/yaml/splitter.h"

#include "base/macros.h"
#include "base/text.h"
#include "object/yaml/encoding.h"

#include <stdlib.h>
#include <string.h>

enum {
    MARKER_SIZE = sizeof "---" - 1,
    ESCAPE_SIZE = sizeof "\\uD83D" - 1,
    /* YAML wants "? " before a key of 1,024 characters, and escaping makes one byte ten. */
    IMPLICIT_KEY_MAX = 100,
};

/* The code unit of the \uXXXX at `at`, or 0. */
static unsigned long escaped_unit(const char *at)
{
    char digits[5] = "";
    if (at[0] != '\\' || at[1] != 'u')
        return 0;
    memcpy(digits, at + 2, strnlen(at + 2, 4));
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtoul(digits, NULL, 16) : 0;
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
    unsigned long code = (unsigned char)at[0] & (length == 1 ? 0x7FU : 0x7FU >> length);
    for (size_t i = 1; i < length; i++)
        code = code << 6 | ((unsigned char)at[i] & 0x3FU);
    ksettle__buffer_printf(out, "\\U%08lX", code);
    return at + length;
}

/* The end of the string that opens at `at`, or NULL if its line ends first. */
static const char *string_end(const char *at)
{
    for (at++;; at += 2) {
        at += strcspn(at, "\"\\\n");
        if (*at == '"')
            return at + 1;
        if (*at != '\\' || at[1] == '\0' || at[1] == '\n' || (unsigned char)at[1] >= 0x7F)
            return NULL;
    }
}

static const char *rewrite_string(const char *at, ksettle__buffer *out)
{
    const char *end = string_end(at);
    const size_t gap = strspn(end, " \t\n");
    if (end[gap] == ':' && (gap > 0 || end - at > IMPLICIT_KEY_MAX))
        ksettle__buffer_puts(out, "? ");
    while (at < end) {
        const char *plain = at;
        while (at < end && *at != '\\' && (unsigned char)*at < 0x7F)
            at++;
        ksettle__buffer_append(out, plain, (size_t)(at - plain));
        if (at < end)
            at = *at == '\\' ? rewrite_escape(at, out)
                             : rewrite_character(at, (size_t)(end - at), out);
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
    return digit >= '0' && digit <= '9' ? strspn(at, "0123456789+-.eE") : strspn(at, " \t\n");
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
    ksettle__buffer *piece = &input->piece;
    if (input->given == piece->size) {
        ksettle__buffer_clear(piece);
        input->given = 0;
        while (input->at < input->end && piece->size < size) {
            const char *quote = memchr(input->at, '"', (size_t)(input->end - input->at));
            const char *plain_end = quote ? quote : input->end;
            ksettle__buffer_append(piece, input->at, (size_t)(plain_end - input->at));
            input->at = quote ? rewrite_string(quote, piece) : input->end;
        }
    }
    *size_read = KSETTLE__MIN(size, piece->size - input->given);
    memcpy(buffer, ksettle__buffer_text(piece) + input->given, *size_read);
    input->given += *size_read;
    return !piece->failed;
}

/* The length of what parts two documents at the start of a line, or 0. */
static size_t boundary_length(const char *at)
{
    if (ksettle__text_starts_with(at, KSETTLE__BOM))
        return strlen(KSETTLE__BOM);
    if (!ksettle__text_starts_with(at, "---") && !ksettle__text_starts_with(at, "..."))
        return 0;
    return strchr(" \t\n#", at[MARKER_SIZE]) ? MARKER_SIZE : 0;
}

/* Passes boundaries, directives, comments and blank lines, but not the first line's indentation. */
static const char *skip_preamble(const char *at)
{
    for (;;) {
        const char *first = at + strspn(at, " \t");
        const size_t boundary = boundary_length(at);
        if (boundary)
            at += boundary;
        else if (*first == '\n')
            at = first + 1;
        else if (*first == '#' || ksettle__text_starts_with(at, "%YAML "))
            at += strcspn(at, "\n");
        else
            return *first ? at : first;
    }
}

static const char *next_boundary(const char *at)
{
    do {
        at += strcspn(at, "\n");
        at += *at == '\n';
    } while (*at && !boundary_length(at));
    return at;
}

static void advance(ksettle__splitter *splitter, const char *to)
{
    splitter->line += ksettle__count_line_breaks(splitter->rest, (size_t)(to - splitter->rest));
    splitter->rest = to;
}

bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__document *document)
{
    advance(splitter, skip_preamble(splitter->rest));
    const char *start = splitter->rest;
    if (!*start)
        return false;

    const char *first = start + strspn(start, " \t");
    const char *end = *first == '{' || *first == '[' ? json_end(first) : NULL;
    if (end) {
        *document = (ksettle__document){first, (size_t)(end - first), splitter->line, true};
    } else {
        end = next_boundary(start);
        *document = (ksettle__document){start, (size_t)(end - start), splitter->line, false};
    }
    advance(splitter, end);
    return true;
}
