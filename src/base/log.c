#include "base/log.h"

#include "base/text.h"

void ksettle__log(const ksettle__logger *logger, ksettle_log_level level, const char *format, ...)
{
    if (!logger->on_log)
        return;
    char message[2048];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat_plain(message, sizeof message, format, args);
    va_end(args);
    logger->on_log(level, message, logger->arg);
}
