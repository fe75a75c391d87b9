#ifndef KSETTLE_BASE_LOG_H
#define KSETTLE_BASE_LOG_H

#include <ksettle/common.h>
#include <stdarg.h>

/* Either callback may be NULL. */
typedef struct ksettle__logger {
    ksettle_log_cb on_log;
    void *arg;
    ksettle_log_record_cb on_record;
} ksettle__logger;

/* What a message is about. Any field may be NULL. */
typedef struct ksettle__log_fields {
    const char *controller;
    const char *resource;
    const char *ns;
    const char *name;
} ksettle__log_fields;

/* These make the message one plain line, and never allocate. */
void ksettle__log(const ksettle__logger *logger, ksettle_log_level level, const char *format, ...)
    KSETTLE_PRINTF(3, 4);

/* `on_log` has no fields, and gets "CONTROLLER: NS/NAME: " before the message. */
void ksettle__log_about(const ksettle__logger *logger, const ksettle__log_fields *fields,
                        ksettle_log_level level, const char *format, ...) KSETTLE_PRINTF(4, 5);
void ksettle__vlog_about(const ksettle__logger *logger, const ksettle__log_fields *fields,
                         ksettle_log_level level, const char *format, va_list args)
    KSETTLE_PRINTF(4, 0);

/* For a program that gave no callback: prints warnings and errors. */
void ksettle__log_warnings(const ksettle_log_record *record, void *arg);

/* By level, and then NULL. */
extern const char *const ksettle__log_level_names[];

#endif
