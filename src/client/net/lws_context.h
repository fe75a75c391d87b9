/* A libwebsockets context with one vhost, on the caller's loop. Clients and servers both use it. */
#ifndef KSETTLE_NET_LWS_CONTEXT_H
#define KSETTLE_NET_LWS_CONTEXT_H

#include <libwebsockets.h>
#include <stdbool.h>
#include <uv.h>

enum {
    KSETTLE__LWS_SPARES = 4
};

/* It must not move while it is open. Zero is a context that was never opened. */
typedef struct ksettle__lws_context {
    struct lws_context *lws; /* libwebsockets clears this when it has freed itself */
    struct lws_vhost *vhost;
    int wake_fd;                     /* of lws_cancel_service(), or -1 */
    int spares[KSETTLE__LWS_SPARES]; /* descriptors below that one, if it is closed twice */
    unsigned closing_turns;
#if LWS_LIBRARY_VERSION_NUMBER >= 4003000
    lws_log_cx_t log; /* of its own, and with no level on */
#endif
} ksettle__lws_context;

/*
 * `info` has what is particular to the caller; the loop, the proxies and the time-outs are set
 * here, and lws_context_user() gives the loop. The context alone does not keep the loop alive.
 * Gives UV_EMFILE, having done nothing, if too few descriptors are free, and UV_ENOSYS if
 * libwebsockets cannot run here. Close the context after that too.
 */
int ksettle__lws_context_open(ksettle__lws_context *context, uv_loop_t *loop,
                              const struct lws_context_creation_info *info);

/* Call once on each turn of the loop, with no connection left, until it gives true. */
bool ksettle__lws_context_close_step(ksettle__lws_context *context);

/* Turns off libwebsockets' log for the whole process. Only code that owns the process may. */
void ksettle__lws_silence(void);

#endif
