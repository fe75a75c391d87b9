/*
 * HTTP requests and WebSocket streams to one server, on a libuv loop. Nothing here blocks, follows
 * a redirect, or knows of Kubernetes.
 */
#ifndef KSETTLE_NET_NET_H
#define KSETTLE_NET_NET_H

#include "base/log.h"

#include <ksettle/common.h>
#include <uv.h>

typedef struct ksettle__net ksettle__net;
typedef struct ksettle__transfer ksettle__transfer;

typedef struct ksettle__net_opts {
    const char *url;             /* http or https, perhaps with a path that requests go under */
    const char *proxy_url;       /* NULL: as HTTPS_PROXY, HTTP_PROXY and NO_PROXY say */
    const char *tls_server_name; /* NULL: the URL's host */
    bool insecure;
    ksettle__logger logger;
} ksettle__net_opts;

/*
 * Opens no connection, and keeps the loop alive only while it has transfers. From here on the
 * process ignores SIGPIPE. Fails with KSETTLE_ECONFIG for a URL that it cannot use.
 */
int ksettle__net_new(uv_loop_t *loop, const ksettle__net_opts *opts, ksettle__net **out,
                     ksettle_error **error);

/* Every transfer must have ended or been cancelled. Frees itself on later turns of the loop. */
void ksettle__net_close(ksettle__net *net);

/* The server's URL, without any password. */
const char *ksettle__net_url(const ksettle__net *net);

/*
 * Sets the PEM text that new connections use; any may be NULL, and a NULL `ca` means the system's
 * roots. Connections made with other material are not used again. Costs nothing if nothing changed.
 * Fails with KSETTLE_ECONFIG, keeping what it had.
 */
int ksettle__net_set_tls(ksettle__net *net, const char *ca, const char *certificate,
                         const char *key, ksettle_error **error);

/* No later transfer uses a connection that is open now. */
void ksettle__net_drop_connections(ksettle__net *net);

typedef struct ksettle__head {
    int status;               /* 101 for a WebSocket that opened */
    const char *content_type; /* "" if there is none */
    uint32_t retry_after_ms;  /* 0 if there is none */

    /* Not of a WebSocket. */
    int64_t date_s;       /* the Date header, in Unix seconds; 0 if there is none */
    const char *warnings; /* the Warning headers, with commas between them; "" if there are none */
} ksettle__head;

/*
 * Callbacks never come from inside a ksettle__net_ or ksettle__transfer_ call. In them, any
 * of those calls is legal.
 */
typedef struct ksettle__transfer_handler {
    void (*on_head)(const ksettle__head *head, void *arg);

    /* Part of the body, or of a WebSocket message; `ends_message` marks a message's last part. */
    void (*on_data)(const char *data, size_t size, bool ends_message, void *arg);

    /* The peer of a WebSocket answered a ping. May be NULL. */
    void (*on_pong)(void *arg);

    /*
     * The last callback, after which the transfer is gone. `error` is NULL if the reply was whole,
     * whatever its status, or the WebSocket was refused with a status or closed normally.
     */
    void (*on_end)(const ksettle_error *error, void *arg);
} ksettle__transfer_handler;

/* All but the handler is copied. */
typedef struct ksettle__transfer_opts {
    const char *method;
    const char *target;         /* path and query, escaped */
    const char *const *headers; /* "Name: value"; one with a control character is refused */
    const char *body;
    size_t body_size;
    bool websocket;
    bool gzip;                /* ask for it, and inflate it in large parts: not for a stream */
    bool pausable;            /* HTTP/1.1 on its own connection: only there is a pause cheap */
    bool unshared;            /* over HTTP/1.1, alone on its connection */
    bool replayable;          /* may be sent again if a pooled connection turns out to be dead */
    uint32_t head_timeout_ms; /* from the start until the head is in; 0 for no limit */
    uint32_t idle_timeout_ms; /* of silence after that, time paused aside; a WebSocket is pinged */

    /* Not for a WebSocket: asked once connected, and false gives KSETTLE_ECANCELED. May be NULL. */
    bool (*may_send)(void *arg);

    const ksettle__transfer_handler *handler;
    void *arg;
} ksettle__transfer_opts;

/*
 * False where a WebSocket cannot be opened: for this target's length, through this proxy, or for
 * want of libwebsockets' libuv plugin. It sets libwebsockets up, so ask only when about to open
 * one.
 */
bool ksettle__net_can_upgrade(ksettle__net *net, const char *target);

/*
 * A transfer that starts ends with KSETTLE_ECONNECT, ETLS, ETIMEDOUT, EPROTO or ENOMEM, or with no
 * error. A time-out also drops the pooled connections. If it is not replayable, KSETTLE_ETLS means
 * that it never left.
 */
int ksettle__transfer_start(ksettle__net *net, const ksettle__transfer_opts *opts,
                            ksettle__transfer **out, ksettle_error **error);

/* Stops or resumes reading from the socket. Data already read may still be delivered. */
void ksettle__transfer_pause(ksettle__transfer *transfer, bool paused);

/*
 * The transfer has gone silent, so the open connections may be dead: drops them, unless that was
 * done since it was last heard from. Transfers that shared a dead connection time out one by one,
 * and must not each drop the new connection that the first one opened.
 */
void ksettle__transfer_drop_connections(ksettle__transfer *transfer);

/* No callback follows, not even on_end. */
void ksettle__transfer_cancel(ksettle__transfer *transfer);

#endif
