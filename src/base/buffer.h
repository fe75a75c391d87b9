/*
 * Growing bytes, always followed by a NUL. Zero is an empty buffer. A failed allocation sets
 * `failed` and makes later appends do nothing, so that a run of them needs one check.
 */
#ifndef KSETTLE_BASE_BUFFER_H
#define KSETTLE_BASE_BUFFER_H

#include <ksettle/common.h>
#include <stdarg.h>

typedef struct ksettle__buffer {
    char *data; /* NULL until the first append */
    size_t size;
    size_t capacity;
    bool failed;
} ksettle__buffer;

/* Makes room for `extra` more bytes. This and the appends return false once `failed`. */
bool ksettle__buffer_reserve(ksettle__buffer *buffer, size_t extra);
bool ksettle__buffer_append(ksettle__buffer *buffer, const void *data, size_t size);
bool ksettle__buffer_puts(ksettle__buffer *buffer, const char *text);
bool ksettle__buffer_putc(ksettle__buffer *buffer, char byte);
bool ksettle__buffer_printf(ksettle__buffer *buffer, const char *format, ...) KSETTLE_PRINTF(2, 3);
bool ksettle__buffer_vprintf(ksettle__buffer *buffer, const char *format, va_list args)
    KSETTLE_PRINTF(2, 0);

/* The contents as a string; never NULL. */
const char *ksettle__buffer_text(const ksettle__buffer *buffer);

/* Drops the first `size` bytes. */
void ksettle__buffer_consume(ksettle__buffer *buffer, size_t size);

/* Drops the white space at both ends. */
void ksettle__buffer_trim(ksettle__buffer *buffer);

/* Empties the buffer and forgets a failure, keeping its memory. */
void ksettle__buffer_clear(ksettle__buffer *buffer);

/* Clears the buffer, and also gives its memory back if that is more than 64 KiB. */
void ksettle__buffer_recycle(ksettle__buffer *buffer);

/* Hands the contents over, for free(), and leaves a zero buffer. NULL if it had failed. */
char *ksettle__buffer_take(ksettle__buffer *buffer);

/* Leaves a zero buffer. */
void ksettle__buffer_free(ksettle__buffer *buffer);

#endif
