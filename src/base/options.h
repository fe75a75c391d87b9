#ifndef KSETTLE_BASE_OPTIONS_H
#define KSETTLE_BASE_OPTIONS_H

#include <ksettle/common.h>

/* Copies an option struct, or zeroes `out` if `given` is NULL. Fails if its size is wrong. */
int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error);

#endif
