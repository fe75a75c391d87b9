/* Single requests: get, list, create, update, patch, apply and delete, for any resource. */
#ifndef KSETTLE_REQUEST_H
#define KSETTLE_REQUEST_H

#include <ksettle/client.h>
#include <ksettle/object.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_request ksettle_request;
typedef struct ksettle_reply ksettle_reply;

typedef enum ksettle_verb {
    KSETTLE_GET,
    KSETTLE_LIST_PAGE, /* one reply; page with the parameters "limit" and "continue" */
    KSETTLE_CREATE,
    KSETTLE_UPDATE,
    KSETTLE_APPLY, /* server-side apply */
    KSETTLE_MERGE_PATCH,
    KSETTLE_JSON_PATCH,
    KSETTLE_STRATEGIC_PATCH,
    KSETTLE_DELETE,
} ksettle_verb;

typedef void (*ksettle_reply_cb)(ksettle_reply *reply, void *arg);

typedef struct ksettle_request_opts {
    size_t size;

    /* A create, update or apply takes whichever of these three is NULL from its body. */
    const char *resource; /* see resource.h */
    const char *ns;       /* default: the client's; a list may take KSETTLE_ALL_NAMESPACES */
    const char *name;

    const char *subresource;   /* such as "status", "scale" or "log" */
    const char *path;          /* in place of the four above, such as "/version" */
    const char *const *params; /* of the query, unescaped: KSETTLE_LIST("labelSelector", "a=b") */
    const json_t *body;        /* copied; for a delete, DeleteOptions */
    const char *field_manager; /* default: the client's name */

    /* A delete fails with KSETTLE_ECONFLICT unless the object has these. */
    const char *if_uid;
    const char *if_resource_version;

    ksettle_reply_cb on_reply; /* may be NULL; a failure is then logged */
    void *arg;

    ksettle_verb verb;
    ksettle_flag force;     /* an apply takes fields over from other managers */
    uint32_t timeout_ms;    /* of silence, in each attempt; default: the client's */
    ksettle_flag immediate; /* no retry but after a 401, and ahead of the limit on writes */
} ksettle_request_opts;

/*
 * Sends a request and calls back exactly once. `request` may be NULL; the handle is valid until the
 * callback returns.
 *
 * It is sent again, at most five times, after a 429 or a 5xx with Retry-After; a read also after a
 * broken connection or one time-out. A Retry-After of more than a minute ends it. An attempt is
 * also repeated once if its credential is refused and a new one can be had.
 *
 * If the server has ceased to serve a resource that was discovered, its name is resolved anew: the
 * request goes to the version that is served now, or fails with KSETTLE_ENOKIND.
 *
 * A write may go again on a new connection if a reused one breaks before any reply. But a create, a
 * JSON patch, or a delete with no precondition, that may have been carried out is never sent again.
 */
KSETTLE_API int ksettle_request_start(ksettle_client *client, const ksettle_request_opts *opts,
                                      ksettle_request **request, ksettle_error **error);

/*
 * The callback still comes, with KSETTLE_ECANCELED unless the reply was already in. A write that
 * has left may be carried out all the same. Accepts NULL.
 */
KSETTLE_API void ksettle_request_cancel(ksettle_request *request);

/* NULL on success. */
KSETTLE_API const ksettle_error *ksettle_reply_error(const ksettle_reply *reply);

/* 0 if no reply came. */
KSETTLE_API int ksettle_reply_http_status(const ksettle_reply *reply);

/*
 * Each warning that the server sent, such as of an unknown field or a deprecated version, and then
 * NULL. A failure can have them too. They are plain text, and borrowed like the reply.
 */
KSETTLE_API const char *ksettle_reply_warning_at(const ksettle_reply *reply, size_t index);

/* The body, with a NUL after it; "" on failure. `size` may be NULL. */
KSETTLE_API const char *ksettle_reply_body(const ksettle_reply *reply, size_t *size);

/* A new reference to the parsed body. NULL on failure, without memory, or if it is not JSON. */
KSETTLE_API json_t *ksettle_reply_json(const ksettle_reply *reply);

/* The body as a whole object, borrowed like the reply. NULL likewise, or if it is not an object. */
KSETTLE_API const ksettle_object *ksettle_reply_object(ksettle_reply *reply);

KSETTLE_END_DECLS

#endif
