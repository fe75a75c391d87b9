/* One transfer of the net layer on test_loop(), with a record of all that it delivered. */
#ifndef TEST_SUPPORT_EXCHANGE_H
#define TEST_SUPPORT_EXCHANGE_H

#include "client/net/net.h"
#include "support/peer.h"

/* For looped tests, whose index picks the client. */
enum {
    OVER_HTTP,
    OVER_WEBSOCKET,
    CLIENT_COUNT,
};

typedef struct exchange {
    ksettle__transfer *transfer;
    int status;
    const char *content_type;
    uint32_t retry_after_ms;
    char text[4096]; /* the start of the data */
    size_t size;
    size_t messages;
    size_t pongs;
    bool ended;
    ksettle_code code;
    const char *message; /* "" unless it failed */

    /* Set by the test: runs at the end of each callback. */
    void (*after_callback)(struct exchange *self);
    void *arg;
} exchange;

/* `ca` is the path of a file, or NULL. */
ksettle__net *net_open(ksettle__net_opts opts, const char *ca);

/* Closes the net, then the loop: see loop_close(). */
void net_finish(ksettle__net *net);

/* The default is GET /. The record lasts until the test ends. */
exchange *exchange_start(ksettle__net *net, ksettle__transfer_opts opts);

/* The same, but waits for the end. */
exchange *exchange_run(ksettle__net *net, ksettle__transfer_opts opts);

/* Runs GET / on the client that a looped test picked. */
exchange *exchange_get(ksettle__net *net, int client);

/* A scripted server's handler that streams "hello" to either client, and ends. */
void say_hello(peer *client, const http_request *request, void *arg);

#define assert_greeted(self) assert_outcome((self), KSETTLE_OK, "hello")

/* `part` must be in the error's message, or in the data if `code` is KSETTLE_OK. */
#define assert_outcome(self, code, part)                                                           \
    assert_outcome_at((self), (code), (part), __FILE__, __LINE__)

void assert_outcome_at(const exchange *self, ksettle_code code, const char *part, const char *file,
                       int line);

#endif
