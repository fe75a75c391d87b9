/* One blocking connection of a test server. Writes give false once the other side has gone. */
#ifndef TEST_SUPPORT_PEER_H
#define TEST_SUPPORT_PEER_H

#include "base/buffer.h"

#include <openssl/ssl.h>

typedef struct peer {
    int fd;
    SSL *tls;               /* NULL on a plain connection */
    ksettle__buffer unread; /* received, and not yet taken */
    size_t number;          /* among its server's connections, from 0 */
    bool is_websocket;
    struct peer *upstream; /* a proxy's other side, closed with this one */
} peer;

typedef struct http_request {
    char *head; /* the request line and the headers, with the empty line */
    char *body;
    size_t body_size;
} http_request;

/*
 * Whether `pattern` occurs in the head, in any letter case. "*" stands for any text, and NULL
 * matches all: "GET *deployments*watch=", or "Upgrade: websocket".
 */
bool request_matches(const http_request *request, const char *pattern);

/* A header's value, or NULL. */
const char *request_header(const http_request *request, const char *name);

/* A whole reply. `headers` is NULL, or lines that end in "\r\n". The default type is JSON. */
bool peer_reply(peer *self, int status, const char *headers, const char *body);

/*
 * A watch: a WebSocket with a message for each text if the request asks for one, else a chunked
 * reply with a line for each.
 */
bool peer_stream_start(peer *self, const http_request *request);
bool peer_stream_send(peer *self, const char *text);
bool peer_stream_end(peer *self);

/* One WebSocket frame. `first_byte` holds FIN and the opcode: 0x81 is a whole text message. */
bool peer_send_frame(peer *self, unsigned first_byte, const void *data, size_t size);

/* Waits until the other side closes, answering a WebSocket's pings. */
void peer_hold(peer *self);

/* The same, in silence. */
void peer_ignore(peer *self);

/* Breaks the connection, with no farewell from TLS or HTTP. */
void peer_cut(peer *self);

bool peer_write(peer *self, const void *data, size_t size);

/* Reads once into `unread`, which gains nothing from a record of TLS's own. False at the end. */
bool peer_receive(peer *self);

/* False at the end. Otherwise free the request with request_free(). */
bool peer_read_request(peer *self, http_request *request);
void request_free(http_request *request);

/* Shakes hands as a TLS server. False if that fails. */
bool peer_accept(peer *self, SSL_CTX *tls);

/* Connects to a port of 127.0.0.1, with TLS if `tls` is given. NULL if that fails. */
peer *peer_connect(int port, SSL_CTX *tls);

/* Takes over a connected socket. */
peer *peer_new(int fd);

/* Closes and frees it, with its upstream. Accepts NULL. */
void peer_free(peer *self);

#endif
