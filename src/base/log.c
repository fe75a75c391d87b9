#include "base/log.h"

#include "base/buffer.h"
#include "base/ci_commands.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"

#include <ksettle/operator.h>
#include <stdio.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 2048,
    FIELD_SIZE = 256, /* a name has at most 253 bytes */
};

static const char *plain_field(char out[FIELD_SIZE], const char *text)
{
    if (ksettle__text_empty(text))
        return "";
    ksettle__text_format(out, FIELD_SIZE, "%s", text);
    ksettle__text_make_plain(out);
    return out;
}

static const char *after(const char *field, const char *separator)
{
    if (!*field)
        return "";
    return separator;
}

void ksettle__vlog_about(const ksettle__logger *logger, const ksettle__log_fields *fields,
                         ksettle_log_level level, const char *format, va_list args)
{
    if (!logger->on_log && !logger->on_record)
        return;
    char message[MESSAGE_SIZE];
    char texts[4][FIELD_SIZE];
    ksettle__text_vformat_plain(message, sizeof message, format, args);
    const ksettle_log_record record = {
        .level = level,
        .message = message,
        .controller = plain_field(texts[0], fields->controller),
        .resource = plain_field(texts[1], fields->resource),
        .ns = plain_field(texts[2], fields->ns),
        .name = plain_field(texts[3], fields->name),
    };
    if (logger->on_record)
        logger->on_record(&record, logger->arg);
    if (!logger->on_log)
        return;
    char line[MESSAGE_SIZE];
    ksettle__text_format(line, sizeof line, "%s%s%s%s%s%s%s", record.controller,
                         after(record.controller, ": "), record.ns, after(record.ns, "/"),
                         record.name, after(record.name, ": "), message);
    logger->on_log(level, line, logger->arg);
}

void ksettle__log_about(const ksettle__logger *logger, const ksettle__log_fields *fields,
                        ksettle_log_level level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__vlog_about(logger, fields, level, format, args);
    va_end(args);
}

void ksettle__log(const ksettle__logger *logger, ksettle_log_level level, const char *format, ...)
{
    static const ksettle__log_fields none;
    va_list args;
    va_start(args, format);
    ksettle__vlog_about(logger, &none, level, format, args);
    va_end(args);
}

/* Printing */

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

void ksettle__log_warnings(const ksettle_log_record *record, void *arg)
{
    (void)arg;
    if (record->level <= KSETTLE_LOG_WARNING)
        ksettle_log_print(record, KSETTLE_LOG_TEXT);
}
