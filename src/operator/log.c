#include "operator/log.h"

#include "base/buffer.h"
#include "base/ci_commands.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"

#include <ksettle/operator.h>
#include <stdio.h>
#include <string.h>

const char *const ksettle__log_level_names[] = {"error", "warning", "info", "debug", NULL};

/* In plain text, only quotes and backslashes need escaping, for JSON as for key=value pairs. */
static void put_field(ksettle__buffer *line, ksettle_log_format format, const char *key,
                      const char *given)
{
    char value[2048];
    ksettle__text_format(value, sizeof value, "%s", given);
    ksettle__text_make_plain(value);
    const bool json = format == KSETTLE_LOG_JSON;
    if (json)
        ksettle__buffer_printf(line, "%c\"%s\":", line->size ? ',' : '{', key);
    else
        ksettle__buffer_printf(line, "%s%s=", line->size ? " " : "", key);
    if (!json && !strpbrk(value, " =\"\\")) {
        ksettle__buffer_puts(line, value);
        return;
    }
    ksettle__buffer_putc(line, '"');
    for (const char *byte = value; *byte; byte++) {
        if (*byte == '"' || *byte == '\\')
            ksettle__buffer_putc(line, '\\');
        ksettle__buffer_putc(line, *byte);
    }
    ksettle__buffer_putc(line, '"');
}

void ksettle_log_print(const ksettle_log_record *record, ksettle_log_format format)
{
    char time[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format_us(time, ksettle__timestamp_now_us());
    const char *const fields[][2] = {
        {"time", time},
        {"level", ksettle__log_level_names[KSETTLE__MIN(record->level, KSETTLE_LOG_DEBUG)]},
        {"msg", record->message},
        {"controller", record->controller},
        {"resource", record->resource},
        {"namespace", record->ns},
        {"name", record->name},
    };
    ksettle__buffer line = {0};
    for (size_t i = 0; i < KSETTLE__COUNT(fields); i++)
        if (!ksettle__text_empty(fields[i][1]))
            put_field(&line, format, fields[i][0], fields[i][1]);
    const bool json = format == KSETTLE_LOG_JSON;
    ksettle__buffer_puts(&line, json ? "}\n" : "\n");
    /* One call, so that the lines of two threads do not mix. */
    if (ksettle__escape_ci_commands(&line, 0, json ? KSETTLE__SYNTAX_JSON : KSETTLE__SYNTAX_TEXT))
        fputs(line.data, stderr);
    else
        fputs("out of memory: a log record is lost\n", stderr);
    ksettle__buffer_free(&line);
}
