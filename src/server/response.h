/* What passes between the server and its routes. */
#ifndef KSETTLE_SERVER_RESPONSE_H
#define KSETTLE_SERVER_RESPONSE_H

#include "base/buffer.h"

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
    /* Appends the next piece of the body. The head leaves with the first piece that has any. */
    ksettle__response_step (*produce)(ksettle__response *response, ksettle__buffer *out);

    /* Called once, however the connection ends, before the server frees this. May be NULL. */
    void (*release)(ksettle__response *response);

    ksettle__server_connection *connection; /* set by the server */
    ksettle__share share;
    unsigned status;
    const char *content_type;
    const char *header_name; /* NULL, or one more header's name with its colon */
    const char *header_value;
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

/* Has produce() asked again on a later turn. */
void ksettle__response_wake(ksettle__response *response);

/* Drops a client that has fallen behind, and releases the response at once. */
void ksettle__response_abandon(ksettle__response *response);

#endif
