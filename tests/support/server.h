/*
 * A scripted HTTP/1.1 and WebSocket server on loopback, for what a real API server cannot be made
 * to do. Each connection has a thread, on which the handler runs and may block: share state with it
 * through atomics. Stop each server before the test ends.
 *
 *     static void handle(peer *client, const http_request *request, void *arg)
 *     {
 *         if (!request_matches(request, "watch=")) {
 *             peer_reply(client, 200, NULL, empty_list);
 *             return;
 *         }
 *         peer_stream_start(client, request);
 *         peer_stream_send(client, event);
 *         peer_hold(client);
 *     }
 */
#ifndef TEST_SUPPORT_SERVER_H
#define TEST_SUPPORT_SERVER_H

#include "support/peer.h"

typedef struct server server;

typedef struct server_opts {
    void (*handler)(peer *client, const http_request *request, void *arg);

    /* In place of the handler: takes each connection before anything is read from it. */
    void (*on_connection)(peer *client, void *arg);

    void *arg;
    bool tls;                /* with a new certificate for loopback and "localhost" */
    const char *certificate; /* or with the chain and the key in these files */
    const char *key;
    const char *client_ca; /* a file; clients must show a certificate that it signed */
    bool ipv6;             /* on ::1, where the default is 127.0.0.1 */
} server_opts;

server *server_start(const server_opts *opts);
void server_stop(server *self);

int server_port(const server *self);
const char *server_url(const server *self);

/* The path of the server's certificate. Trust it as a CA if the server made it. */
const char *server_certificate(const server *self);

/* The path of a kubeconfig for this server, with the namespace "default" and the token "secret". */
const char *server_kubeconfig(const server *self);

/* How many requests matched; see request_matches(). */
size_t server_count(server *self, const char *pattern);

/* The head and body of the request at `index` among those that matched, or NULL. */
const char *server_request(server *self, const char *pattern, size_t index);

/* How many connections were ever accepted, and how many are open. */
size_t server_connections(server *self);
size_t server_open_connections(server *self);

/* Breaks every open connection. */
void server_cut(server *self);

#endif
