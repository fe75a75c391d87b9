/* The clients of a server, each from accept to close. */
#ifndef KSETTLE_SERVER_CONNECTION_H
#define KSETTLE_SERVER_CONNECTION_H

#include "base/ring.h"
#include "server/response.h"

#include <libwebsockets.h>
#include <uv.h>

enum {
    KSETTLE__REQUEST_HEAD_SIZE = 16 * 1024
};

typedef struct ksettle__server_clients {
    ksettle__route_fn route;
    void (*on_room)(void *arg); /* a connection has been freed */
    void *arg;

    size_t capacity;
    size_t count; /* with those that are dropped and not yet freed */
    size_t in_share[KSETTLE__SHARES];
    uint64_t slow_readers;
    ksettle__ring idle; /* before their request or after their response, oldest first */
    ksettle__ring busy;

    /* Each is in use only within one callback. */
    ksettle__buffer body;
    ksettle__buffer packet;
    char unwanted[4096];
} ksettle__server_clients;

void ksettle__server_clients_init(ksettle__server_clients *clients, size_t capacity,
                                  ksettle__route_fn route, void (*on_room)(void *), void *arg);

/* Takes the caller that the listener holds. False without memory, when it is still held. */
bool ksettle__server_clients_accept(ksettle__server_clients *clients, uv_stream_t *listener,
                                    struct lws_vhost *vhost);

/* These break connections off, and release their responses at once. They are freed later. */
void ksettle__server_clients_drop_idlest(ksettle__server_clients *clients);
void ksettle__server_clients_drop_all(ksettle__server_clients *clients);

/* Once `count` is 0. */
void ksettle__server_clients_free(ksettle__server_clients *clients);

/* The callback for the vhost's protocol. */
int ksettle__server_connection_on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                                      void *in, size_t size);

#endif
