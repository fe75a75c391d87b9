#include "base/buffer.h"

#include "base/macros.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 64,
    LARGEST_IDLE_CAPACITY = 64 * 1024,
};

static bool fail(ksettle__buffer *buffer)
{
    buffer->failed = true;
    return false;
}

__attribute__((noinline)) static bool grow(ksettle__buffer *buffer, size_t extra)
{
    if (extra > SIZE_MAX / 4 - buffer->size)
        return fail(buffer);
    const size_t doubled = KSETTLE__MAX(buffer->capacity * 2, (size_t)FIRST_CAPACITY);
    const size_t capacity = KSETTLE__MAX(doubled, buffer->size + extra + 1);
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return fail(buffer);
    data[buffer->size] = '\0';
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool ksettle__buffer_reserve(ksettle__buffer *buffer, size_t extra)
{
    return !buffer->failed && (extra < buffer->capacity - buffer->size || grow(buffer, extra));
}

bool ksettle__buffer_append(ksettle__buffer *buffer, const void *data, size_t size)
{
    if (!ksettle__buffer_reserve(buffer, size))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return true;
}

bool ksettle__buffer_puts(ksettle__buffer *buffer, const char *text)
{
    return ksettle__buffer_append(buffer, text, strlen(text));
}

bool ksettle__buffer_putc(ksettle__buffer *buffer, char byte)
{
    if (!ksettle__buffer_reserve(buffer, 1))
        return false;
    buffer->data[buffer->size++] = byte;
    buffer->data[buffer->size] = '\0';
    return true;
}

bool ksettle__buffer_vprintf(ksettle__buffer *buffer, const char *format, va_list args)
{
    if (!ksettle__buffer_reserve(buffer, 0))
        return false;
    const size_t room = buffer->capacity - buffer->size;
    va_list first_try;
    va_copy(first_try, args);
    const int length = vsnprintf(buffer->data + buffer->size, room, format, first_try);
    va_end(first_try);
    if (length < 0 || (size_t)length >= room) {
        buffer->data[buffer->size] = '\0';
        if (length < 0 || !ksettle__buffer_reserve(buffer, (size_t)length))
            return fail(buffer);
        vsnprintf(buffer->data + buffer->size, (size_t)length + 1, format, args);
    }
    buffer->size += (size_t)length;
    return true;
}

bool ksettle__buffer_printf(ksettle__buffer *buffer, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const bool appended = ksettle__buffer_vprintf(buffer, format, args);
    va_end(args);
    return appended;
}

const char *ksettle__buffer_text(const ksettle__buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

void ksettle__buffer_consume(ksettle__buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size + 1);
}

void ksettle__buffer_clear(ksettle__buffer *buffer)
{
    ksettle__buffer_consume(buffer, buffer->size);
    buffer->failed = false;
}

void ksettle__buffer_recycle(ksettle__buffer *buffer)
{
    if (buffer->capacity > LARGEST_IDLE_CAPACITY)
        ksettle__buffer_free(buffer);
    else
        ksettle__buffer_clear(buffer);
}

char *ksettle__buffer_take(ksettle__buffer *buffer)
{
    char *data = NULL;
    if (ksettle__buffer_reserve(buffer, 0)) {
        data = buffer->data;
        buffer->data = NULL;
    }
    ksettle__buffer_free(buffer);
    return data;
}

void ksettle__buffer_free(ksettle__buffer *buffer)
{
    free(buffer->data);
    *buffer = (ksettle__buffer){0};
}

void ksettle__buffer_trim(ksettle__buffer *buffer)
{
    static const char blanks[] = " \t\r\n";
    if (buffer->size > 0)
        ksettle__buffer_consume(buffer, strspn(buffer->data, blanks));
    while (buffer->size > 0 && strchr(blanks, buffer->data[buffer->size - 1]))
        buffer->data[--buffer->size] = '\0';
}
