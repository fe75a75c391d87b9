/* Macros that the other headers share, and the library's version. */
#ifndef KSETTLE_COMMON_H
#define KSETTLE_COMMON_H

/* uv.h needs POSIX, which a strict -std=c11 hides. This helps only before any system header. */
#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KSETTLE_VERSION "1.0.0"

#if defined(__GNUC__)
#define KSETTLE_API __attribute__((visibility("default")))
#define KSETTLE_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define KSETTLE_API
#define KSETTLE_PRINTF(string, first)
#endif

#ifdef __cplusplus
#define KSETTLE_BEGIN_DECLS extern "C" {
#define KSETTLE_END_DECLS }
#else
#define KSETTLE_BEGIN_DECLS
#define KSETTLE_END_DECLS

/*
 * A pointer to an option struct with its size set, alive until the end of the enclosing block.
 * In C++, zero the struct and set `size` to its sizeof.
 */
#define KSETTLE_OPTS(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})

/* A list of strings that ends in NULL, alive until the end of the enclosing block. */
#define KSETTLE_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#endif

/* Where a namespace is asked for: every namespace. */
#define KSETTLE_ALL_NAMESPACES "*"

/* A time that never comes, for the options that say that they take it. */
#define KSETTLE_NEVER UINT32_MAX

KSETTLE_BEGIN_DECLS

/* A yes-or-no option. It is wider than bool so that option structs have no padding. */
typedef uint32_t ksettle_flag;

/* The version of the library in use, which may be newer than KSETTLE_VERSION. */
KSETTLE_API const char *ksettle_version(void);

KSETTLE_END_DECLS

#endif
