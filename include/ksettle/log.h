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

/*
 * The same message, with what it is about in fields of their own. Each is as plain as `message`,
 * and is "" where it does not apply. The struct is the library's, and grows at its end.
 */
typedef struct ksettle_log_record {
    ksettle_log_level level;
    const char *message;    /* without the fields */
    const char *controller; /* its name */
    const char *resource;   /* as the controller's options spell it */
    const char *ns;         /* this and the next are the key */
    const char *name;
} ksettle_log_record;

/* Must not call the library either. */
typedef void (*ksettle_log_record_cb)(const ksettle_log_record *record, void *arg);

KSETTLE_END_DECLS

#endif
