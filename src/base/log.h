#ifndef KSETTLE_BASE_LOG_H
#define KSETTLE_BASE_LOG_H

#include <ksettle/log.h>

typedef struct ksettle__logger {
    ksettle_log_cb on_log; /* may be NULL */
    void *arg;
} ksettle__logger;

/* Makes the message one plain line, and never allocates. */
void ksettle__log(const ksettle__logger *logger, ksettle_log_level level, const char *format, ...)
    KSETTLE_PRINTF(3, 4);

#endif
