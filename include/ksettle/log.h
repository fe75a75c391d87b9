/* The hook through which the library logs. */
#ifndef KSETTLE_LOG_H
#define KSETTLE_LOG_H

#include <ksettle/common.h>

KSETTLE_BEGIN_DECLS

typedef enum ksettle_log_level {
    KSETTLE_LOG_ERROR,
    KSETTLE_LOG_WARNING,
    KSETTLE_LOG_INFO,
    KSETTLE_LOG_DEBUG,
} ksettle_log_level;

/*
 * `message` is one line, with no control characters and no credentials. Unlike other callbacks this
 * one runs wherever the message arises, so it must not call the library.
 */
typedef void (*ksettle_log_cb)(ksettle_log_level level, const char *message, void *arg);

KSETTLE_END_DECLS

#endif
