/* A libwebsockets client context on the caller's loop, and the ways round its limits. */
#ifndef KSETTLE_NET_WS_CONTEXT_H
#define KSETTLE_NET_WS_CONTEXT_H

#include "client/net/transfer.h"

#include <libwebsockets.h>

/* The request's head must fit libwebsockets' buffer. */
#define KSETTLE__WS_HEADERS_SIZE (60 * 1024)

/* Whether libwebsockets can open one more stream to this target, through the net's proxy. */
bool ksettle__ws_is_possible(const ksettle__net *net, const char *target);

/* Sets `net->ws_context`. Fails with KSETTLE_ENOMEM, or KSETTLE_ECONFIG if lws cannot run here. */
int ksettle__ws_context_open(ksettle__net *net, lws_callback_function *on_event);

/*
 * Connects to `address`, which is an IP address of the proxy or else of the server. NULL on
 * failure. With `hurry` an address that does not answer is given up on early.
 */
struct lws *ksettle__ws_context_connect(ksettle__ws_context *context, const char *address,
                                        const char *path, bool hurry, void *user);

/* To be called as a connection is destroyed, to close what libwebsockets forgets. */
void ksettle__ws_context_tidy(struct lws *wsi);

/* Call once on each turn of the loop, with no stream left, until it gives true and is freed. */
bool ksettle__ws_context_close_step(ksettle__ws_context *context);

#endif
