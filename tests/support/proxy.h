/*
 * A fault proxy in front of the test's API server. It runs on threads of its own, so it serves
 * child processes too. Stop it before the test ends.
 *
 *     proxy *faults = proxy_start(PROXY_HTTPS);
 *     proxy_add(faults, (proxy_rule){"watch=", PROXY_ANSWER, .status = 429, .times = 2});
 *     ksettle_client *client = cluster_client(proxy_kubeconfig(faults));
 */
#ifndef TEST_SUPPORT_PROXY_H
#define TEST_SUPPORT_PROXY_H

#include "support/server.h"

typedef struct proxy proxy;

typedef enum proxy_mode {
    PROXY_HTTPS,   /* ends TLS, and so speaks HTTP/1.1, sees requests and takes only tokens */
    PROXY_HTTP,    /* the same over plain HTTP; like `kubectl proxy`, it supplies the token */
    PROXY_TCP,     /* passes bytes on unread, HTTP/2 included; rules do not apply */
    PROXY_CONNECT, /* for proxy-url; it sees each CONNECT, and leads all to the API server */
} proxy_mode;

typedef enum proxy_action {
    PROXY_ANSWER, /* replies with `status`, `headers` and `body`; by default a Status */
    PROXY_CUT,    /* passes the request on, and breaks after `bytes` of the reply */
    PROXY_STALL,  /* passes the request on, and pauses after `bytes` until rules are cleared */
    PROXY_STRIP_UPGRADE, /* drops the headers that ask for a WebSocket */
    PROXY_END_WATCH,     /* opens a watch itself, sends `body` if there is one, and ends it */
    PROXY_EDIT_REQUEST,  /* puts `replacement` for `original` in the request's head */
    PROXY_EDIT_REPLY,    /* the same in each piece of the reply; the two must be of one length */
} proxy_action;

/* Its strings must outlive it. */
typedef struct proxy_rule {
    const char *match; /* see request_matches() */
    proxy_action action;
    const char *unless; /* a pattern for requests to leave alone */
    unsigned times;     /* 0: until the rules are cleared */
    int status;
    const char *headers; /* such as "Retry-After: 1\r\n" */
    const char *body;
    size_t bytes; /* the reply's head counts too */
    size_t step;  /* added to `bytes` after each use */
    const char *original;
    const char *replacement;
} proxy_rule;

proxy *proxy_start(proxy_mode mode);
void proxy_stop(proxy *self);

const char *proxy_url(const proxy *self);

/* The administrator's kubeconfig by way of the proxy. */
const char *proxy_kubeconfig(const proxy *self);

/* The first rule that matches a request decides. */
void proxy_add(proxy *self, proxy_rule rule);
void proxy_clear(proxy *self);

/* How many requests a rule has been applied to. */
size_t proxy_faults(proxy *self);

/* How many replies have come to their pause under a PROXY_STALL rule. */
size_t proxy_stalls(proxy *self);

/* How many requests matched; see request_matches(). */
size_t proxy_count(proxy *self, const char *pattern);

/* For server_request() and server_connections(). */
server *proxy_server(proxy *self);

/* Breaks every open connection. */
void proxy_cut(proxy *self);

/* The open connections go silent for good, as behind a load balancer that forgot them. */
void proxy_abandon(proxy *self);

/* While frozen, nothing is passed on, either way, on any connection. */
void proxy_freeze(proxy *self, bool frozen);

/* While down, every connection is broken, old or new. */
void proxy_set_down(proxy *self, bool down);

#endif
