/* Making errors. Messages are cut to a sane length and have control characters replaced. */
#ifndef KSETTLE_BASE_ERROR_H
#define KSETTLE_BASE_ERROR_H

#include <ksettle/common.h>

struct ksettle_error {
    ksettle_code code;
    int http_status;
    uint32_t retry_after_ms; /* 0 unless the server asked for a pause */
    const char *reason;
    const char *cause; /* the reason of the Status's first cause, or "" */
    const char *message;
};

/* Never NULL: without memory these give a shared KSETTLE_ENOMEM error, so never write to one. */
ksettle_error *ksettle__error_new(ksettle_code code, const char *format, ...) KSETTLE_PRINTF(2, 3);
ksettle_error *ksettle__error_nomem(void);

/* Copies all but the message from `model`, whose strings may be NULL. */
ksettle_error *ksettle__error_like(const ksettle_error *model, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/* Hands `made` to the caller through `out`, or frees it if `out` is NULL. */
void ksettle__error_give(ksettle_error **out, ksettle_error *made);

/* Puts "PREFIX: " before the message of `*error`, if there is one. */
void ksettle__error_prefix(ksettle_error **error, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* `return KSETTLE__FAIL(error, KSETTLE_EINVAL, ...)`. Macros, so that analysers see the result. */
#define KSETTLE__FAIL(out, code, ...)                                                              \
    (ksettle__error_give((out), ksettle__error_new((code), __VA_ARGS__)), (code))
#define KSETTLE__NOMEM(out) (ksettle__error_give((out), ksettle__error_nomem()), KSETTLE_ENOMEM)

/* Copies an option struct, or zeroes `out` if `given` is NULL. Fails if its size is wrong. */
int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error);

#endif
