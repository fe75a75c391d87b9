#include "cli/markup.h"

#include "base/text.h"
#include "cli/describe.h"

#include <stdlib.h>
#include <string.h>

/* Line breaks aside, what make_plain() lets through is valid in XML, but for U+FFFE and U+FFFF. */
static void put_line(ksettle__buffer *out, const char *line, size_t length, const char *special)
{
    char *plain = strndup(line, length);
    if (!plain) {
        out->failed = true;
        return;
    }
    ksettle__text_make_plain(plain);
    for (const char *at = plain; *at; at++) {
        if (ksettle__text_starts_with(at, "\xEF\xBF\xBE") ||
            ksettle__text_starts_with(at, "\xEF\xBF\xBF")) {
            ksettle__buffer_putc(out, '?');
            at += 2;
        } else if (*at == '<') {
            ksettle__buffer_puts(out, "&lt;");
        } else if (*at == '>') {
            ksettle__buffer_puts(out, "&gt;");
        } else if (*at == '&') {
            ksettle__buffer_puts(out, "&amp;");
        } else if (*at == '@' && strchr(special, *at)) {
            ksettle__buffer_puts(out, "<span>@</span>");
        } else if (strchr(special, *at)) {
            ksettle__buffer_printf(out, "&#%d;", *at);
        } else {
            ksettle__buffer_putc(out, *at);
        }
    }
    free(plain);
}

void cli_put_xml(ksettle__buffer *out, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        put_line(out, text, length, "\"");
        text += length;
        if (*text)
            ksettle__buffer_putc(out, *text++);
    }
}

/*
 * GitHub makes links of "https://" and "www.", but not if they hold entities and lie in <code>. It
 * finds mail addresses after it has decoded entities, so only an element can break one up.
 */
static bool looks_like_link(const char *text)
{
    return strstr(text, "://") || strstr(text, "www.") || strchr(text, '@');
}

void cli_put_markdown(ksettle__buffer *out, const char *text)
{
    if (!looks_like_link(text)) {
        put_line(out, text, strlen(text), "\\`*_~[]|$#");
        return;
    }
    ksettle__buffer_puts(out, "<code>");
    put_line(out, text, strlen(text), "\\`*_~[]|$#:.@");
    ksettle__buffer_puts(out, "</code>");
}

void cli_put_causes(ksettle__buffer *out, const ksettle_item *item)
{
    cli_canvas canvas = {0};
    cli_describe_causes(&canvas, item, 0);
    cli_put_xml(out, ksettle__buffer_text(&canvas.text));
    out->failed |= canvas.text.failed;
    ksettle__buffer_free(&canvas.text);
}
