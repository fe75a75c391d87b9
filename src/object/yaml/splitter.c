#include "object/yaml/splitter.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/json.h"

#include <assert.h>
#include <string.h>

enum {
    MARKER_SIZE = sizeof "---" - 1
};

size_t ksettle__count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    return count;
}

/*
 * As ksettle__json_skip(), but it checks the grammar, allowing a comma after the last member or
 * item. False if the value is nested too deeply.
 */
static bool pass_json_value(ksettle__json *json, unsigned depth)
{
    const char opener = ksettle__json_peek(json);
    if (opener != '{' && opener != '[') {
        ksettle__json_skip(json);
        return true;
    }
    const char closer = opener == '{' ? '}' : ']';
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, closer)) {
        if (ksettle__json_peek(json) == closer)
            continue;
        if (opener == '{')
            ksettle__json_key(json);
        if (depth == KSETTLE__MAX_DEPTH || !pass_json_value(json, depth + 1))
            return false;
    }
    return true;
}

static bool starts_like_json(const char *text)
{
    return *text == '{' || *text == '[';
}

/* The size of the valid JSON object or array that starts `text`, or 0. */
static size_t scan_json(ksettle__scan *scan, const char *text, const char *end)
{
    /* The grammar comes first, as it gives up on YAML at once, where a scan might run on. */
    ksettle__json json = {.at = text, .end = end};
    if (!starts_like_json(text) || !pass_json_value(&json, 0) || json.malformed)
        return 0;
    ksettle__scan_start(scan);
    scan->limit = (uint32_t)(json.at - text);
    ksettle__scan_feed(scan, text, scan->limit);
    if (scan->state != KSETTLE__SCAN_DONE || !ksettle__scan_is_utf8(scan, text))
        return 0;
    return scan->size;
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
    splitter->line += ksettle__count_line_breaks(splitter->rest, (size_t)(to - splitter->rest));
    splitter->rest = to;
}

bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__yaml_piece *piece)
{
    assert(splitter->rest <= splitter->end && *splitter->end == '\0');
    /* UTF-8 text has no NUL. Anything else goes to libyaml whole, which reads UTF-16 or refuses. */
    const size_t size = (size_t)(splitter->end - splitter->rest);
    if (!splitter->started && memchr(splitter->rest, '\0', size)) {
        *piece = (ksettle__yaml_piece){splitter->rest, size, 1, NULL};
        splitter->rest = splitter->end;
        return true;
    }
    splitter->started = true;

    advance(splitter, skip_preamble(splitter->rest));
    const char *start = splitter->rest;
    if (!*start)
        return false;

    const char *first = start + strspn(start, " \t");
    if (starts_like_json(first))
        start = first; /* libyaml refuses a tab before it */
    const size_t json_size = scan_json(&splitter->scan, start, splitter->end);
    if (json_size)
        *piece = (ksettle__yaml_piece){start, json_size, splitter->line, &splitter->scan};
    else
        *piece = (ksettle__yaml_piece){start, (size_t)(next_boundary(start) - start),
                                       splitter->line, NULL};
    advance(splitter, piece->text + piece->size);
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
        line -= ksettle__count_line_breaks(at, 1);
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
static const char *advice_for(const ksettle__yaml_piece *piece, size_t line, const char *problem)
{
    const char *here = line_start(piece, line);
    const char *before = line_start(piece, line - (line > 0));
    const bool is_flow = starts_like_json(piece->text);
    for (size_t i = 0; i < KSETTLE__COUNT(mistakes); i++)
        if ((line_shows(here, i) || line_shows(before, i)) &&
            !(is_flow && *mistakes[i].sign == '\t'))
            return mistakes[i].advice;
    if (is_flow && strstr(problem, "<document start>"))
        return "; the value before is not strict JSON, so it needs a --- line after it";
    return "";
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

    size_t line = KSETTLE__MIN(parser->problem_mark.line,
                               ksettle__count_line_breaks(piece->text, piece->size - 1));
    if (is_unreadable)
        line = ksettle__count_line_breaks(piece->text, parser->problem_offset);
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
                              advice_for(piece, line, parser->problem));
}
