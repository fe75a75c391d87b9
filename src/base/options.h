#ifndef KSETTLE_BASE_OPTIONS_H
#define KSETTLE_BASE_OPTIONS_H

#include <ksettle/error.h>

/*
 * Copies an option struct of any version into this version's. What `given` lacks, or all if it is
 * NULL, is zero. Fails if its size is wrong, or if it sets a field that this version lacks.
 */
int ksettle__options_read(void *out, size_t size, const void *given, ksettle_error **error);

#endif
