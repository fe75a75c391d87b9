/* The connection to one cluster. Every other handle is made from a client. */
#ifndef KSETTLE_CLIENT_H
#define KSETTLE_CLIENT_H

#include <ksettle/error.h>
#include <ksettle/log.h>
#include <uv.h>

KSETTLE_BEGIN_DECLS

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
    const char *as_user;
    const char *as_uid;
    const char *const *as_groups;

    const char *name; /* the User-Agent and the default field manager; default "ksettle" */
    ksettle_log_cb on_log;
    void *arg;

    ksettle_flag insecure_skip_tls_verify;
    ksettle_transport watch_transport;
    ksettle_flag json_only;      /* never ask for protobuf */
    uint32_t request_timeout_ms; /* how long a request waits in silence; default 14 s */
    uint32_t max_backoff_ms;    /* the longest pause before an informer tries again; default 30 s */
    uint32_t writes_per_second; /* default: no limit */
    uint32_t write_burst;       /* default: one second's worth */
    uint32_t reserved;          /* must be 0 */

    /* kubectl's preferences, for their policy on plugins. Default: $KUBERC, then ~/.kube/kuberc. */
    const char *kuberc;

    /* As on_log, with fields apart from the text. Either or both may be set; `arg` serves both. */
    ksettle_log_record_cb on_log_record;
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
 * loop. Requests and ksettle_resource_resolve() still call back, with KSETTLE_ECANCELED if they
 * were not done; nothing else does. In those callbacks only the client may be used, and it refuses
 * new work. Run the loop afterwards to free it all. Accepts NULL.
 */
KSETTLE_API void ksettle_client_close(ksettle_client *client);

KSETTLE_API uv_loop_t *ksettle_client_loop(const ksettle_client *client);

/* The namespace of the options, the context or the pod, else "default". */
KSETTLE_API const char *ksettle_client_namespace(const ksettle_client *client);

/* The server's URL, without any password. */
KSETTLE_API const char *ksettle_client_server(const ksettle_client *client);

KSETTLE_END_DECLS

#endif
