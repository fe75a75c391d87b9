#ifndef KSETTLE_BASE_MACROS_H
#define KSETTLE_BASE_MACROS_H

#include <stddef.h>

#define KSETTLE__COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define KSETTLE__MIN(a, b) ((a) < (b) ? (a) : (b))
#define KSETTLE__MAX(a, b) ((a) > (b) ? (a) : (b))

/* The struct that holds `*pointer` as its `member`. */
#define KSETTLE__CONTAINER(pointer, type, member)                                                  \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
