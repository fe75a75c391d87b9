/*
 * What the two transports share with the net that drives them.
 *
 * A transfer is started, then begun, then has its head, and is at last over; it may skip to the
 * end from anywhere. Its one timer counts the wait for the head, and after that any silence.
 *
 * Neither library may be entered from its own callbacks. So starting, pausing, cancelling and
 * ending only mark a transfer, and the net acts on the marks from an idle handle.
 */
#ifndef KSETTLE_NET_TRANSFER_H
#define KSETTLE_NET_TRANSFER_H

#include "base/buffer.h"
#include "base/ring.h"
#include "client/net/net.h"
#include "client/net/tls.h"
#include "client/net/url.h"

#define KSETTLE__TOO_MANY_FILES                                                                    \
    "this process has too many open files to make a connection; raise `ulimit -n`"

typedef struct ksettle__ws_context ksettle__ws_context;

struct ksettle__net {
    uv_loop_t *loop;
    ksettle__logger logger;
    ksettle__url server;
    ksettle__url proxy; /* zero for a direct connection */
    ksettle__tls *tls;
    bool has_answered;

    ksettle__ring pools;
    uint64_t drops;                  /* how often the connections have been dropped */
    ksettle__ws_context *ws_context; /* NULL until a WebSocket is wanted */
    size_t websockets;
    bool websockets_unavailable;

    uv_idle_t idle;
    ksettle__ring marked; /* transfers that need attention */
    size_t transfers;
    bool closing;
};

/* All but `create` are called from the loop, outside any callback of either library. */
typedef struct ksettle__transport {
    /* Makes the transport's own state, in `transfer->state`. It opens no connection. */
    int (*create)(ksettle__transfer *transfer, const ksettle__transfer_opts *opts,
                  ksettle_error **error);

    /* Does what is due: the first call connects, and later ones follow `transfer->paused`. */
    void (*advance)(ksettle__transfer *transfer);

    /* Asks the peer for a sign of life. May be NULL. */
    void (*ping)(ksettle__transfer *transfer);

    /* Stops at any stage, and frees the state. */
    void (*destroy)(ksettle__transfer *transfer);
} ksettle__transport;

extern const ksettle__transport ksettle__http_transport;
extern const ksettle__transport ksettle__ws_transport;

/* The pools take no more transfers. */
void ksettle__http_retire_pools(ksettle__net *net);

/* Closes the retired pools that are empty. Not from a callback of libcurl. */
void ksettle__http_sweep_pools(ksettle__net *net);

/* Call once on each turn of the loop, with no stream left, until it gives true and is freed. */
bool ksettle__ws_context_close_step(ksettle__ws_context *context);

struct ksettle__transfer {
    ksettle__net *net;
    const ksettle__transport *transport;
    void *state;
    const ksettle__transfer_handler *handler; /* NULL once cancelled */
    void *arg;
    ksettle__ring mark;

    bool begun;
    bool maybe_sent; /* it has left, and is not replayable */
    bool has_head;
    bool paused;
    bool over; /* ended or cancelled: nothing more is delivered */
    ksettle_error *error;
    uint64_t tls_mark;
    bool lacks_descriptor; /* and that is why it failed */

    int64_t date_s; /* for the head, as are the warnings; set by the transport */
    ksettle__buffer warnings;
    bool gzipped; /* it was asked for; the transport clears this if the head says otherwise */
    struct ksettle__inflater *inflater; /* from the first byte of such a body */

    uv_timer_t timer;
    uint32_t head_timeout_ms;
    uint32_t idle_timeout_ms;
    uint64_t heard_at;   /* in the loop's time */
    bool pinged;         /* since then */
    bool overdue;        /* its time is up, and the socket is read once more */
    uint64_t drops_seen; /* the net's count when the peer was last heard, or at the start */
};

/* The rest is for transports. Each does nothing once the transfer is over. */

/* Asks for a call of `advance`. */
void ksettle__transfer_mark(ksettle__transfer *transfer);

void ksettle__transfer_head(ksettle__transfer *transfer, int status, const char *content_type,
                            int64_t retry_after_s);
void ksettle__transfer_data(ksettle__transfer *transfer, const char *data, size_t size,
                            bool ends_message);
void ksettle__transfer_pong(ksettle__transfer *transfer);

/* False while the transport should hold data back. Then `advance` is called when that changes. */
bool ksettle__transfer_takes_data(const ksettle__transfer *transfer);

/* Ends with no error, once all data has been delivered. */
void ksettle__transfer_finish(ksettle__transfer *transfer);

/* Ends with an error that names the server. A failed handshake, if any, replaces the reason. */
void ksettle__transfer_fail(ksettle__transfer *transfer, ksettle_code code, const char *format, ...)
    KSETTLE_PRINTF(3, 4);

/* The same for a broken connection. After a request was `sent`, the port may have wanted TLS. */
void ksettle__transfer_break(ksettle__transfer *transfer, ksettle_code code, const char *reason,
                             bool sent);

#endif
