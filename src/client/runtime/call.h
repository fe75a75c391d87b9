/*
 * One exchange with the API server: waits for a credential, sends, and turns a refusal into an
 * error. If the credential is refused and a new one can be had, it is sent once more.
 *
 *     idle -> [awaits its turn] -> [awaits a credential] -> has a transfer -> ended -> idle
 *
 * The end is reported from a task, so that its owner is never inside the transport then.
 */
#ifndef KSETTLE_RUNTIME_CALL_H
#define KSETTLE_RUNTIME_CALL_H

#include "base/buffer.h"
#include "client/net/net.h"
#include "client/runtime/dispatcher.h"

#include <ksettle/client.h>

typedef struct ksettle__call ksettle__call;

/* All but on_end run inside the transport, and must not call the user. A failure ends the call. */
typedef struct ksettle__call_handler {
    bool (*may_send)(ksettle__call *call); /* may be NULL; false gives KSETTLE_ECANCELED */
    void (*on_warnings)(ksettle__call *call, const char *headers); /* may be NULL */
    int (*on_accepted)(ksettle__call *call, const ksettle__head *head, ksettle_error **error);
    int (*on_data)(ksettle__call *call, const char *data, size_t size, bool ends_message,
                   ksettle_error **error);
    void (*on_pong)(ksettle__call *call); /* needed for a WebSocket */

    /* From a task. It takes `error`, which is NULL if the call was accepted and ended in order. */
    void (*on_end)(ksettle__call *call, ksettle_error *error);
} ksettle__call_handler;

/* Its strings are borrowed until the call ends. */
typedef struct ksettle__call_opts {
    ksettle__transfer_opts transfer; /* less the headers and the handler */
    const char *accept;              /* whole headers; the second may be NULL */
    const char *content_type;
    bool paced; /* only so many such calls wait for their heads at once; the rest queue */
} ksettle__call_opts;

struct ksettle__call {
    ksettle_client *client;
    const ksettle__call_handler *handler;
    ksettle__call_opts opts;
    ksettle__task task;
    ksettle__task admission;
    ksettle__ring awaiting; /* its turn, or a credential */
    ksettle__transfer *transfer;
    uint64_t credential_serial;
    bool has_turn;
    bool sent_again;
    int status; /* 0 until the head is in */
    uint32_t retry_after_ms;
    ksettle__buffer refusal;
    ksettle_error *error;
};

void ksettle__call_init(ksettle__call *call, ksettle_client *client,
                        const ksettle__call_handler *handler);

/* Only from a task, and when no call is under way. Every failure comes through on_end. */
void ksettle__call_start(ksettle__call *call, const ksettle__call_opts *opts);

void ksettle__call_pause(ksettle__call *call, bool paused);

/* No callback follows, and nothing is left to free. Harmless if no call is under way. */
void ksettle__call_cancel(ksettle__call *call);

#endif
