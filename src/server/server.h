/*
 * A read-only HTTP server that answers one request on each connection. libuv listens, so that the
 * address, the limits and the errors are ours; libwebsockets reads requests and writes responses.
 */
#ifndef KSETTLE_SERVER_SERVER_H
#define KSETTLE_SERVER_SERVER_H

#include "base/buffer.h"

#include <uv.h>

#define KSETTLE__PLAIN_TEXT "text/plain; charset=utf-8"

enum {
    KSETTLE__PIECE_SIZE = 32 * 1024 /* long bodies are made about this much at a time */
};

typedef struct ksettle__server_connection ksettle__server_connection;

/* A GET or a HEAD. Everything is decoded, and borrowed until the route returns. */
typedef struct ksettle__server_request {
    const char *path;
    const char *const *parameters; /* each "NAME=VALUE" or "NAME", then NULL */
} ksettle__server_request;

/* Each kind of response has its own share of the connections, so that none can starve another. */
typedef enum ksettle__share {
    KSETTLE__SHARE_BRIEF,  /* made in one piece */
    KSETTLE__SHARE_BULK,   /* may be long */
    KSETTLE__SHARE_HELD,   /* waits for something to happen */
    KSETTLE__SHARE_STREAM, /* never ends */
    KSETTLE__SHARES,
} ksettle__share;

typedef enum ksettle__response_step {
    KSETTLE__RESPONSE_MORE, /* ask again as soon as the client can take more */
    KSETTLE__RESPONSE_WAIT, /* ask again when woken, or after wait_ms */
    KSETTLE__RESPONSE_DONE,
} ksettle__response_step;

/* A route that makes its body in pieces puts this at the start of its own state. */
typedef struct ksettle__response ksettle__response;
struct ksettle__response {
    /* Appends the next piece of the body. The head is sent with the first that is not empty. */
    ksettle__response_step (*produce)(ksettle__response *response, ksettle__buffer *out);

    /* Called once, however the connection ends, before the server frees this. May be NULL. */
    void (*release)(ksettle__response *response);

    ksettle__server_connection *connection; /* set by the server */
    ksettle__share share;
    unsigned status;
    const char *content_type;
    const char *header; /* NULL, or one more, as "Name: value" */
    uint64_t wait_ms;
};

/* Gives a response from malloc(), which the server frees; or NULL without memory. */
typedef ksettle__response *(*ksettle__route_fn)(const ksettle__server_request *request, void *arg);

/* One line of plain text, cut if it is long. NULL without memory. */
ksettle__response *ksettle__response_line(unsigned status, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/* Takes `body`, and leaves a zero buffer. NULL without memory, or if the buffer had failed. */
ksettle__response *ksettle__response_body(unsigned status, const char *content_type,
                                          ksettle__buffer *body);

/* Makes the server call produce() again on a later turn. */
void ksettle__response_wake(ksettle__response *response);

/* Drops a client that has fallen behind, and releases the response at once. */
void ksettle__response_abandon(ksettle__response *response);

typedef struct ksettle__server ksettle__server;

/*
 * Listens on `address`, and also answers to `allowed_hosts`, which is copied; see address.h. The
 * server keeps the loop alive until it is closed. After a failure there is nothing to close, but
 * the loop needs a few turns to let go of its handles.
 */
int ksettle__server_open(uv_loop_t *loop, const char *address, const char *allowed_hosts,
                         ksettle__server **out, ksettle_error **error);

/* With the port that was chosen, such as "127.0.0.1:41234". */
const char *ksettle__server_address(const ksettle__server *server);

/*
 * Has `route` answer GET and HEAD for exactly `path`, which is copied. KSETTLE_EINVAL if the path
 * has a route already, or does not start with a slash.
 */
int ksettle__server_add_route(ksettle__server *server, const char *path, ksettle__route_fn route,
                              void *arg, ksettle_error **error);

/* How many clients have been dropped for reading too slowly. */
uint64_t ksettle__server_slow_readers(const ksettle__server *server);

/*
 * Releases every response at once, and calls no route again. The server is freed a few turns of the
 * loop later. Accepts NULL. Not to be called from a route or a response.
 */
void ksettle__server_close(ksettle__server *server);

#endif
