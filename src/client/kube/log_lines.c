#include "client/kube/log_lines.h"

#include "base/macros.h"
#include "base/text.h"

#include <assert.h>
#include <string.h>

void ksettle__log_lines_feed(ksettle__log_lines *lines, const char *data, size_t size)
{
    if (ksettle__log_lines_full(lines))
        return;
    lines->bytes += size;
    ksettle__buffer_append(&lines->unread, data, size);
}

static void take_line(ksettle__log_lines *lines, const char *data, size_t size, char *line)
{
    char raw[KSETTLE__LOG_LINE_SIZE + 1];
    if (size && data[size - 1] == '\r')
        size--;
    size = KSETTLE__MIN(size, lines->line_size);
    memcpy(raw, data, size);
    raw[size] = '\0';
    for (size_t i = 0; i < size; i++)
        if (!raw[i])
            raw[i] = '?';
    ksettle__text_format(line, lines->line_size, "%s", raw);
    ksettle__text_make_plain(line);

    if (lines->tail.failed)
        return;
    if (lines->tail_count == lines->tail_lines)
        ksettle__buffer_consume(&lines->tail, strcspn(lines->tail.data, "\n") + 1);
    else
        lines->tail_count++;
    ksettle__buffer_printf(&lines->tail, "%s\n", line);
}

bool ksettle__log_lines_next(ksettle__log_lines *lines, char line[KSETTLE__LOG_LINE_SIZE])
{
    assert(lines->line_size <= KSETTLE__LOG_LINE_SIZE && lines->tail_lines > 0);
    while (lines->taken < lines->unread.size) {
        const char *start = lines->unread.data + lines->taken;
        size_t size = lines->unread.size - lines->taken;
        const char *end = memchr(start, '\n', size);
        if (end)
            size = (size_t)(end - start);
        else if (!lines->ended && size <= lines->line_size)
            break;
        const bool skipped = lines->skipping;
        lines->skipping = !end;
        lines->taken += size + (end != NULL);
        if (!skipped) {
            take_line(lines, start, size, line);
            return true;
        }
    }
    if (lines->taken == lines->unread.size)
        ksettle__buffer_free(&lines->unread);
    else
        ksettle__buffer_consume(&lines->unread, lines->taken);
    lines->taken = 0;
    return false;
}

void ksettle__log_lines_skip_to_end(ksettle__log_lines *lines)
{
    char line[KSETTLE__LOG_LINE_SIZE];
    while (ksettle__log_lines_next(lines, line))
        continue;
}

void ksettle__log_lines_free(ksettle__log_lines *lines)
{
    ksettle__buffer_free(&lines->unread);
    ksettle__buffer_free(&lines->tail);
}
