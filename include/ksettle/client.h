/* The client and single requests. */
#ifndef KSETTLE_CLIENT_H
#define KSETTLE_CLIENT_H

#include <ksettle/object.h>

#include <uv.h>

KSETTLE_BEGIN_DECLS

/* The connection to one cluster. Every other handle is made from a client. */

typedef struct ksettle_client ksettle_client;

typedef enum ksettle_transport {
    KSETTLE_TRANSPORT_AUTO, /* WebSocket, and HTTP where the upgrade does not get through */
    KSETTLE_TRANSPORT_WEBSOCKET,
    KSETTLE_TRANSPORT_HTTP,
} ksettle_transport;

typedef struct ksettle_client_opts {
    size_t size;

    /* These override the kubeconfig as kubectl's flags of the same names do. */
    const char *kubeconfig; /* default: $KUBECONFIG, ~/.kube/config, then the pod's account */
    const char *context;
    const char *cluster;
    const char *user;
    const char *ns;
    const char *server;
    const char *token;
    const char *certificate_authority; /* a path, as are the next two */
    const char *client_certificate;
    const char *client_key;
    const char *tls_server_name;
    const char *proxy_url;
    const char *as_user;
    const char *as_uid;
    const char *const *as_groups;
    const char *const *as_user_extra; /* each is KEY=VALUE */
    bool insecure_skip_tls_verify;

    /* kubectl's preferences, for their policy on plugins. Default: $KUBERC, then ~/.kube/kuberc. */
    const char *kuberc;

    const char *name; /* the User-Agent and the default field manager; default "ksettle" */
    ksettle_transport watch_transport;
    bool json_only;              /* never ask for protobuf */
    uint32_t request_timeout_ms; /* how long a request waits in silence; default 14 s */
    uint32_t max_backoff_ms;    /* the longest pause before an informer tries again; default 30 s */
    uint32_t writes_per_second; /* default: no limit */
    uint32_t write_burst;       /* default: one second's worth */

    /*
     * Each message as one line, or with its fields apart from the text. Both may be set. With
     * neither, warnings and errors go to standard error.
     */
    ksettle_log_cb on_log;
    ksettle_log_record_cb on_log_record;
    void *arg;
} ksettle_client_opts;

/*
 * Reads the configuration from disk; nothing is sent until a handle needs it. `opts` may be NULL.
 * Fails with KSETTLE_ECONFIG, naming the file. A client keeps the loop alive until it is closed.
 *
 * SIGPIPE is ignored for the whole process, unless it has a handler. libwebsockets' log stays as
 * the host set it; before libwebsockets 4.3, its warnings about this client's connections go there.
 */
KSETTLE_API int ksettle_client_new(uv_loop_t *loop, const ksettle_client_opts *opts,
                                   ksettle_client **client, ksettle_error **error);

/*
 * Closes the client and every handle made from it; none may be used once control returns to the
 * loop. A request that you have not cancelled still calls back, with KSETTLE_ECANCELED if it was
 * not done, so that its `arg` can be freed; nothing else does. In those callbacks only the client
 * may be used, and it refuses new work. Run the loop afterwards to free it all. Accepts NULL.
 */
KSETTLE_API void ksettle_client_close(ksettle_client *client);

KSETTLE_API uv_loop_t *ksettle_client_loop(const ksettle_client *client);

/* The namespace of the options, the context or the pod, else "default". */
KSETTLE_API const char *ksettle_client_namespace(const ksettle_client *client);

/*
 * Resource names. Wherever the API takes one, it takes kubectl's spellings in any letter case:
 * plural, singular, kind or short name ("deployments", "Deployment", "deploy"), with a group
 * ("widgets.example.com") or a version and a group ("Widget.v1.example.com"; "Pod.v1." for the core
 * group). Built-in resources are known without asking; others are found through discovery.
 */

/* Single requests: get, list, create, update, patch, apply and delete, for any resource. */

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
    ksettle_verb verb;

    /* A create, update or apply takes whichever of these three is NULL from its body. */
    const char *resource; /* see "Resource names" above */
    const char *ns;       /* default: the client's; a list may take KSETTLE_ALL_NAMESPACES */
    const char *name;

    const char *subresource;   /* such as "status", "scale" or "log" */
    const char *path;          /* in place of the four above, such as "/version" */
    const char *const *params; /* of the query, unescaped: KSETTLE_LIST("labelSelector", "a=b") */
    const json_t *body;        /* copied; for a delete, DeleteOptions */
    const char *field_manager; /* default: the client's name */
    bool force;                /* an apply takes fields over from other managers */

    /* A delete fails with KSETTLE_ECONFLICT unless the object has these. */
    const char *if_uid;
    const char *if_resource_version;

    uint32_t timeout_ms; /* of silence, in each attempt; default: the client's */
    bool immediate;      /* no retry but after a 401, and ahead of the limit on writes */

    ksettle_reply_cb on_reply; /* may be NULL; a failure is then logged */
    void *arg;
} ksettle_request_opts;

/*
 * Sends a request and calls back once, unless it is cancelled. `request` may be NULL; the handle is
 * valid until the callback returns or it is cancelled.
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
 * Those go over HTTP/1.1, at most 32 at once, where a server that sheds connections loses none.
 */
KSETTLE_API int ksettle_request_start(ksettle_client *client, const ksettle_request_opts *opts,
                                      ksettle_request **request, ksettle_error **error);

/*
 * Ends a request. No callback comes, even if the reply was already in, so its `arg` may be freed at
 * once. A write that has left may be carried out all the same. Accepts NULL.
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
