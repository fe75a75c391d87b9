#include "object/yaml/syntax.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/yaml/encoding.h"

#include <string.h>

/* Slips that libyaml's own words do not point to. */
static const struct {
    const char *sign;
    bool leading; /* only spaces stand before it on its line */
    const char *advice;
} slips[] = {
    {"```", true, "; remove the ``` lines"},
    {"//", true, "; JSON has no // comments"},
    {"{{", false, "; is this a template, not yet rendered?"},
    {KSETTLE__NO_BREAK_SPACE, false, "; replace the no-break spaces"},
    {"\t", true, "; indent with spaces, not tabs"},
};

/* The start of a line, counted from 0, of which there must be enough. */
static const char *line_start(const ksettle__document *document, size_t line)
{
    const char *at = document->text;
    while (line-- > 0)
        at = strchr(at, '\n') + 1;
    return at;
}

static bool line_shows(const char *line, size_t slip)
{
    const char *sign = slips[slip].sign;
    if (slips[slip].leading)
        return ksettle__text_starts_with(line + strspn(line, " "), sign);
    const char *found = strstr(line, sign);
    return found && found < line + strcspn(line, "\n");
}

/* libyaml often notices a slip one line late. */
static const char *advice_for(const ksettle__document *document, size_t line)
{
    const char *here = line_start(document, line);
    const char *before = line_start(document, line ? line - 1 : 0);
    const bool tabs_allowed = *document->text == '{' || *document->text == '[';
    for (size_t i = 0; i < KSETTLE__COUNT(slips); i++)
        if ((line_shows(here, i) || line_shows(before, i)) &&
            !(tabs_allowed && *slips[i].sign == '\t'))
            return slips[i].advice;
    return "";
}

/* Offsets in JSON are those of its rewriting, in which only a control character can be refused. */
static size_t refused_at(const yaml_parser_t *parser, const ksettle__document *document)
{
    if (!document->json)
        return parser->problem_offset;
    const char *found = memchr(document->text, parser->problem_value, document->size);
    return found ? (size_t)(found - document->text) : 0;
}

/* libyaml's messages are constants, so they quote nothing. */
ksettle_error *ksettle__syntax_error(const yaml_parser_t *parser, const ksettle__document *document,
                                     const char *file_name)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return ksettle__error_nomem();

    const size_t last = ksettle__count_line_breaks(document->text, document->size - 1);
    const size_t line =
        parser->error == YAML_READER_ERROR
            ? ksettle__count_line_breaks(document->text, refused_at(parser, document))
            : KSETTLE__MIN(parser->problem_mark.line, last);
    char context[128] = "";
    if (parser->context && parser->context_mark.line < line)
        ksettle__text_format(context, sizeof context, " %s from line %zu", parser->context,
                             document->line + parser->context_mark.line);
    return ksettle__error_new(KSETTLE_EINVAL, "%s:%zu: not valid YAML or JSON: %s%s%s", file_name,
                              document->line + line, parser->problem, context,
                              advice_for(document, line));
}
