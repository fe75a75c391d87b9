/* Strings and files that last until the test ends. Nothing here is freed by the caller. */
#ifndef TEST_SUPPORT_SCRATCH_H
#define TEST_SUPPORT_SCRATCH_H

#include <ksettle/common.h>
#include <stdarg.h>

/* A formatted string. */
const char *textf(const char *format, ...) KSETTLE_PRINTF(1, 2);
const char *vtextf(const char *format, va_list args) KSETTLE_PRINTF(1, 0);

/* In a variadic function: declares `name` as its last named parameter, formatted with the rest. */
#define FORMAT_ARGUMENTS(name, format)                                                             \
    va_list name##_args;                                                                           \
    va_start(name##_args, format);                                                                 \
    const char *const name = vtextf(format, name##_args);                                          \
    va_end(name##_args)

/* How often `part` occurs in `text`. */
size_t count_occurrences(const char *text, const char *part);

/* Takes over a block from malloc(), and returns it. Any thread may call it. */
void *scratch_keep(void *block);

/* This test's own folder, and a path in it. */
const char *scratch_dir(void);
const char *scratch_path(const char *name);

/* Replaces a file in that folder at one stroke, making the folders in `name`. Gives its path. */
const char *scratch_write(const char *name, const char *text);
const char *scratch_write_bytes(const char *name, const void *data, size_t size);

/* The contents of any file, or "" if there is none. */
const char *file_text(const char *path);

/* For main(): make and remove the folder that holds those of all tests. */
void scratch_open(void);
void scratch_close(void);

#endif
