/* The version, shared macros, errors and logging. */
#ifndef KSETTLE_COMMON_H
#define KSETTLE_COMMON_H

/* uv.h needs POSIX, which a strict -std=c11 hides. This helps only before any system header. */
#if defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE) && !defined(_DEFAULT_SOURCE)
#define _DEFAULT_SOURCE
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KSETTLE_VERSION "2.0.0"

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

/* A list of pointers to option structs that ends in NULL, alive for as long. */
#define KSETTLE_OPTS_LIST(type, ...) ((const type *const[]){__VA_ARGS__, NULL})
#endif

/* Where a namespace is asked for: every namespace. */
#define KSETTLE_ALL_NAMESPACES "*"

/* A time that never comes, for the options that say that they take it. */
#define KSETTLE_NEVER UINT32_MAX

KSETTLE_BEGIN_DECLS

/* The version of the library in use. */
KSETTLE_API const char *ksettle_version(void);

/* Later versions may add codes: treat any negative value as a failure. */
typedef enum ksettle_code {
    KSETTLE_OK = 0,
    KSETTLE_ENOMEM = -1,
    KSETTLE_EINVAL = -2,     /* a bad argument, option, expression or document */
    KSETTLE_ECONFIG = -3,    /* the kubeconfig, or a file that it names, cannot be used */
    KSETTLE_ECONNECT = -4,   /* the server cannot be reached, or the connection broke */
    KSETTLE_ETLS = -5,       /* a certificate was refused, by either side */
    KSETTLE_ETIMEDOUT = -6,  /* the peer was silent, or a run was open, for too long */
    KSETTLE_EAUTH = -7,      /* 401, or no credential could be had */
    KSETTLE_EFORBIDDEN = -8, /* 403 */
    KSETTLE_ENOTFOUND = -9,  /* 404 */
    KSETTLE_ECONFLICT = -10, /* 409: it exists already, or has changed since it was read */
    KSETTLE_EEXPIRED = -11,  /* 410: the resource version or continue token is too old */
    KSETTLE_EBUSY = -12,     /* 429 */
    KSETTLE_EREJECTED = -13, /* any other 4xx; or the program failed a run */
    KSETTLE_ESERVER = -14,   /* 5xx */
    KSETTLE_EPROTO = -15,    /* a reply that the Kubernetes API would not give */
    KSETTLE_ELIMIT = -16,    /* input past a limit on size or nesting */
    KSETTLE_ENOKIND = -17,   /* the cluster serves no such resource, at least not yet */
    KSETTLE_ECANCELED = -18, /* cancelled, or the client is closing */
    KSETTLE_EOBJECT = -19,   /* one object could not be decoded; its watch goes on */
} ksettle_code;

typedef struct ksettle_error ksettle_error;

KSETTLE_API ksettle_code ksettle_error_code(const ksettle_error *error);

/* One line that names the cause, with no control characters and no credentials. Never NULL. */
KSETTLE_API const char *ksettle_error_message(const ksettle_error *error);

/* The HTTP status, or 0 if no reply came. */
KSETTLE_API int ksettle_error_http_status(const ksettle_error *error);

/* The reason in the server's Status, such as "AlreadyExists", or "". */
KSETTLE_API const char *ksettle_error_reason(const ksettle_error *error);

/* A copy for the caller to free. Never NULL: without memory it is a KSETTLE_ENOMEM error. */
KSETTLE_API ksettle_error *ksettle_error_copy(const ksettle_error *error);

/* Accepts NULL. */
KSETTLE_API void ksettle_error_free(ksettle_error *error);

typedef enum ksettle_log_level {
    KSETTLE_LOG_ERROR,
    KSETTLE_LOG_WARNING,
    KSETTLE_LOG_INFO,
    KSETTLE_LOG_DEBUG,
} ksettle_log_level;

/*
 * `message` is one line, with no control characters and no credentials. Unlike other callbacks this
 * one runs wherever the message arises, so it must not call the library.
 */
typedef void (*ksettle_log_cb)(ksettle_log_level level, const char *message, void *arg);

/*
 * The same message, with what it is about in fields of their own. Each is as plain as `message`,
 * and is "" where it does not apply.
 */
typedef struct ksettle_log_record {
    ksettle_log_level level;
    const char *message;    /* without the fields */
    const char *controller; /* its name */
    const char *resource;   /* as the controller's options spell it */
    const char *ns;         /* this and the next are the key */
    const char *name;
} ksettle_log_record;

/* Must not call the library either. */
typedef void (*ksettle_log_record_cb)(const ksettle_log_record *record, void *arg);

KSETTLE_END_DECLS

#endif
