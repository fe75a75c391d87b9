#include "base/log.h"

#include "base/text.h"

enum {
    MESSAGE_SIZE = 2048,
    FIELD_SIZE = 256, /* a name has at most 253 bytes */
};

static const char *plain_field(char out[FIELD_SIZE], const char *text)
{
    ksettle__text_format(out, FIELD_SIZE, "%s", ksettle__text_or(text, ""));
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
