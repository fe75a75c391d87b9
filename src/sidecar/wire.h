/* From libwebsockets' parsed request to a reply, and from a reply to bytes. */
#ifndef KSETTLE_SIDECAR_WIRE_H
#define KSETTLE_SIDECAR_WIRE_H

#include "sidecar/server.h"

/* How one reply is framed. */
typedef struct sidecar_framing {
    bool head_only;
    bool chunked; /* so that a client can tell a reply that was cut short */
    bool head_sent;
} sidecar_framing;

/* Refuses the request that `wsi` has read, or routes it. NULL without memory. */
sidecar_reply *sidecar_wire_route(sidecar_server *server, struct lws *wsi, const char *path,
                                  sidecar_framing *framing);

/* Appends a piece of the body as it is sent, after the head if that is still due. */
void sidecar_wire_put(ksettle__buffer *out, sidecar_framing *framing, const sidecar_reply *reply,
                      const ksettle__buffer *piece, bool last);

#endif
