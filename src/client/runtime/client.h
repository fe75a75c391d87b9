/* What the handles of one client share. */
#ifndef KSETTLE_RUNTIME_CLIENT_H
#define KSETTLE_RUNTIME_CLIENT_H

#include "base/backoff.h"
#include "client/config/connection.h"
#include "client/kube/catalog.h"
#include "client/net/net.h"
#include "client/runtime/child.h"
#include "client/runtime/dispatcher.h"

typedef struct ksettle__lookup ksettle__lookup;

/* From a task. One of the two is NULL, and it takes `error`. */
typedef void (*ksettle__lookup_cb)(ksettle__lookup *lookup, const ksettle__resource *resource,
                                   ksettle_error *error);

/* Asks the server about a resource name. */
struct ksettle__lookup {
    ksettle__ring link;
    const char *spelling;
    ksettle__lookup_cb on_done;
};

typedef struct ksettle__discovery {
    ksettle__catalog catalog;
    ksettle__task task; /* begins a round */
    ksettle__task answering;
    ksettle__ring asking; /* lookups that this round answers */
    ksettle__ring queued; /* those that came after it began, and need a newer answer */
    json_t *documents;    /* of this round; NULL between rounds */
    size_t open_requests;
    ksettle_error *error;
} ksettle__discovery;

void ksettle__discovery_init(ksettle__discovery *discovery);

void ksettle__lookup_init(ksettle__lookup *lookup, ksettle__lookup_cb on_done);

/* Asks the server, whatever the catalog has. `spelling` is borrowed until it ends. */
void ksettle__lookup_start(ksettle_client *client, ksettle__lookup *lookup, const char *spelling);

/* No callback follows. Harmless if it is not under way. */
void ksettle__lookup_cancel(ksettle__lookup *lookup);

struct ksettle_client {
    uv_loop_t *loop;
    ksettle__dispatcher dispatcher;
    ksettle__connection *connection;
    ksettle__net *net;
    ksettle__discovery discovery;
    ksettle__logger logger;
    ksettle__random random;
    ksettle__bucket writes;

    ksettle__ring children;
    ksettle__ring feeds;
    ksettle__ring awaiting_credential; /* of calls, as is the next */
    ksettle__ring awaiting_turn;
    size_t turns_taken;
    bool renewing;
    bool closing;

    int64_t server_date_s; /* of the latest reply that had one; 0 before that */
    uint64_t server_date_at_ns;

    char *name;
    char *user_agent; /* the whole header */
    ksettle_transport watch_transport;
    bool json_only;
    bool compress;
    uint32_t request_timeout_ms;
    uint32_t max_backoff_ms;
};

#endif
