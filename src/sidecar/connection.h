/* One client of the server, from accept to close. */
#ifndef KSETTLE_SIDECAR_CONNECTION_H
#define KSETTLE_SIDECAR_CONNECTION_H

#include "sidecar/server.h"

/* Takes the caller that the listener holds. False without memory, when it is still held. */
bool sidecar_connection_accept(sidecar_server *server);

/* Breaks off the connection at `link` in one of the server's rings, and takes it out. */
void sidecar_connection_drop(ksettle__ring *link);

int sidecar_connection_on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                              void *in, size_t size);

#endif
