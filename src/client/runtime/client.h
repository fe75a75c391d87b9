/* What the handles of one client share. */
#ifndef KSETTLE_RUNTIME_CLIENT_H
#define KSETTLE_RUNTIME_CLIENT_H

#include "base/bucket.h"
#include "client/config/connection.h"
#include "client/net/net.h"
#include "client/runtime/child.h"
#include "client/runtime/discovery.h"
#include "client/runtime/dispatcher.h"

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
