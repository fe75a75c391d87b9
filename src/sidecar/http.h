/* What passes between the server and the routes. */
#ifndef KSETTLE_SIDECAR_HTTP_H
#define KSETTLE_SIDECAR_HTTP_H

#include "base/buffer.h"

typedef struct sidecar_connection sidecar_connection;

/* A GET or a HEAD. Everything is decoded, and borrowed until the route returns. */
typedef struct sidecar_request {
    const char *path;
    const char *const *parameters; /* each "NAME=VALUE" or "NAME", then NULL */
} sidecar_request;

/* Each kind of reply has its own share of the connections, so that none can starve another. */
typedef enum sidecar_share {
    SIDECAR_BRIEF,  /* made in one piece */
    SIDECAR_BULK,   /* as long as the cache is large */
    SIDECAR_HELD,   /* waits for the gate */
    SIDECAR_STREAM, /* never ends */
    SIDECAR_SHARES,
} sidecar_share;

typedef enum sidecar_step {
    SIDECAR_MORE, /* ask again as soon as the client can take more */
    SIDECAR_WAIT, /* ask again when woken, or after wait_ms */
    SIDECAR_DONE,
} sidecar_step;

/* Routes put this at the start of their own state. */
typedef struct sidecar_reply sidecar_reply;
struct sidecar_reply {
    /* Appends the next piece of the body. The head leaves with the first piece that has any. */
    sidecar_step (*produce)(sidecar_reply *reply, ksettle__buffer *out);

    /* Called once, however the connection ends, before the server frees the reply. May be NULL. */
    void (*release)(sidecar_reply *reply);

    sidecar_connection *connection; /* set by the server */
    sidecar_share share;
    unsigned status;
    const char *content_type;
    const char *headers; /* NULL, or lines that end in "\r\n" */
    uint64_t wait_ms;
};

/* A reply from malloc(), or NULL without memory. */
typedef sidecar_reply *(*sidecar_route_fn)(const sidecar_request *request, void *arg);

/* A reply of one line of plain text. */
sidecar_reply *sidecar_reply_line(unsigned status, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* Has produce() asked again on a later turn. */
void sidecar_reply_wake(sidecar_reply *reply);

/* Drops a client that has fallen behind, and releases the reply at once. */
void sidecar_reply_abandon(sidecar_reply *reply);

#define SIDECAR_PLAIN_TEXT "text/plain; charset=utf-8"

#endif
