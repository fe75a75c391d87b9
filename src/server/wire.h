/* From libwebsockets' parsed request to a response, and from a response to bytes. */
#ifndef KSETTLE_SERVER_WIRE_H
#define KSETTLE_SERVER_WIRE_H

#include "server/response.h"

#include <libwebsockets.h>

/* How one response is framed. */
typedef struct ksettle__wire {
    struct lws *wsi;
    bool head_only;
    bool chunked; /* so that a client can tell a response that was cut short */
    bool head_sent;
} ksettle__wire;

/* Sets up `wire`, and refuses or routes the request that `wsi` has read. NULL without memory. */
ksettle__response *ksettle__wire_route(ksettle__wire *wire, struct lws *wsi, const char *path,
                                       ksettle__route_fn route, void *arg);

/*
 * Sends a piece of the body, after the head if that is still due. `packet` is scratch space. False
 * if the connection is of no more use.
 */
bool ksettle__wire_send(ksettle__wire *wire, const ksettle__response *response,
                        const ksettle__buffer *piece, bool last, ksettle__buffer *packet);

#endif
