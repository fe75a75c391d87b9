/*
 * A read-only HTTP server that answers one request on each connection. libuv listens, so that the
 * address, the limits and the errors are ours; libwebsockets reads requests and writes replies.
 */
#ifndef KSETTLE_SIDECAR_SERVER_H
#define KSETTLE_SIDECAR_SERVER_H

#include "base/ring.h"
#include "sidecar/context.h"
#include "sidecar/http.h"

#include <libwebsockets.h>

enum {
    SIDECAR_REQUEST_SIZE = 16 * 1024
};

/* Zero is a server that was never started. */
typedef struct sidecar_server {
    sidecar_context *context;
    sidecar_route_fn route;
    void *arg;

    uv_tcp_t listener;
    uv_idle_t closer;
    struct lws_context *lws; /* libwebsockets clears this when it has freed itself */
    struct lws_vhost *vhost;
    int wake_fd; /* libwebsockets' own */
    unsigned closing_turns;

    size_t capacity;
    size_t connections;
    size_t in_share[SIDECAR_SHARES];
    ksettle__ring idle; /* connections before their request or after their reply, oldest first */
    ksettle__ring busy;
    bool caller_waiting; /* the listener holds one that is not accepted yet */
    ksettle__buffer body;
    ksettle__buffer packet;
} sidecar_server;

/* Listens where the options say. Close the server either way. */
int sidecar_server_start(sidecar_server *server, sidecar_context *context, sidecar_route_fn route,
                         void *arg, ksettle_error **error);

/* Releases every reply at once. The rest takes a few turns of the loop. */
void sidecar_server_close(sidecar_server *server);

/* For connections: one has been freed. */
void sidecar_server_admit(sidecar_server *server);

/* For connections: whether there is room for another reply of this kind. */
bool sidecar_server_has_room(const sidecar_server *server, sidecar_share share);

#endif
