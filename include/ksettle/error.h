/* Error codes, and the object that says what went wrong. */
#ifndef KSETTLE_ERROR_H
#define KSETTLE_ERROR_H

#include <ksettle/common.h>

KSETTLE_BEGIN_DECLS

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

/* How long the server asked its client to wait before trying again, or 0. */
KSETTLE_API uint32_t ksettle_error_retry_after_ms(const ksettle_error *error);

/* A copy for the caller to free. Never NULL: without memory it is a KSETTLE_ENOMEM error. */
KSETTLE_API ksettle_error *ksettle_error_copy(const ksettle_error *error);

/* Accepts NULL. */
KSETTLE_API void ksettle_error_free(ksettle_error *error);

KSETTLE_END_DECLS

#endif
