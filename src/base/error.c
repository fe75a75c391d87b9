#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 2048
};

static ksettle_error out_of_memory = {
    .code = KSETTLE_ENOMEM, .reason = "", .cause = "", .message = "out of memory"};

static const char *place(char **cursor, const char *text)
{
    char *start = *cursor;
    *cursor = stpcpy(start, text) + 1;
    ksettle__text_make_plain(start);
    return start;
}

static ksettle_error *make(const ksettle_error *model, const char *message)
{
    const char *reason = ksettle__text_or(model->reason, "");
    const char *cause = ksettle__text_or(model->cause, "");
    ksettle_error *error =
        malloc(sizeof *error + strlen(reason) + strlen(cause) + strlen(message) + 3);
    if (!error)
        return &out_of_memory;
    char *cursor = (char *)(error + 1);
    *error = *model;
    error->reason = place(&cursor, reason);
    error->cause = place(&cursor, cause);
    error->message = place(&cursor, message);
    return error;
}

ksettle_error *ksettle__error_new(ksettle_code code, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    return make(&(ksettle_error){.code = code}, message);
}

ksettle_error *ksettle__error_nomem(void)
{
    return &out_of_memory;
}

ksettle_error *ksettle__error_like(const ksettle_error *model, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    return make(model, message);
}

void ksettle__error_give(ksettle_error **out, ksettle_error *made)
{
    if (out)
        *out = made;
    else
        ksettle_error_free(made);
}

void ksettle__error_prefix(ksettle_error **error, const char *format, ...)
{
    if (!error || !*error)
        return;
    char prefix[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(prefix, sizeof prefix, format, args);
    va_end(args);
    ksettle_error *inner = *error;
    *error = ksettle__error_like(inner, "%s: %s", prefix, inner->message);
    ksettle_error_free(inner);
}

ksettle_code ksettle_error_code(const ksettle_error *error)
{
    return error->code;
}

const char *ksettle_error_message(const ksettle_error *error)
{
    return error->message;
}

int ksettle_error_http_status(const ksettle_error *error)
{
    return error->http_status;
}

const char *ksettle_error_reason(const ksettle_error *error)
{
    return error->reason;
}

ksettle_error *ksettle_error_copy(const ksettle_error *error)
{
    return make(error, error->message);
}

void ksettle_error_free(ksettle_error *error)
{
    if (error != &out_of_memory)
        free(error);
}

int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error)
{
    memset(out, 0, size);
    if (!given)
        return 0;
    if (*(const size_t *)given != size)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "the size field of the options is wrong: use KSETTLE_OPTS, and build "
                             "with the headers of libksettle " KSETTLE_VERSION);
    memcpy(out, given, size);
    return 0;
}
