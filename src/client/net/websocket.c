/* The WebSocket transport: one libwebsockets connection for each transfer. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "client/net/dns.h"
#include "client/net/ws_context.h"

#include <curl/curl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    STATUS_UPGRADED = 101
};

/* libwebsockets does not tell why connect() failed at once. */
static const char no_start[] = "no connection could be started; is the network unreachable?";

typedef struct ws_stream {
    ksettle__transfer *transfer;
    char *path;
    ksettle__buffer headers;
    ksettle__dns *lookup; /* NULL if the host is an address */
    struct lws *wsi;      /* NULL between attempts */
    bool begun;
    bool requested; /* the upgrade has been sent */
    bool held;      /* libwebsockets has stopped reading */
    bool in_message;
    bool ping_due;
} ws_stream;

/* Makes libwebsockets' later callbacks for this connection find no stream. */
static void detach(ws_stream *stream)
{
    if (stream->wsi)
        lws_set_opaque_user_data(stream->wsi, NULL);
    stream->wsi = NULL;
}

static void lose_attempt(ws_stream *stream, const char *reason)
{
    ksettle__transfer *transfer = stream->transfer;
    if (!stream->requested && ksettle__dns_has_next(stream->lookup))
        ksettle__transfer_mark(transfer);
    else
        ksettle__transfer_fail(transfer, KSETTLE_ECONNECT, "%s%s", reason,
                               stream->requested ? ksettle__transfer_scheme_hint(transfer) : "");
}

/* libwebsockets closes at the first sign of an error, without reading its cause. */
static const char *find_cause(const ws_stream *stream, struct lws *wsi, const char *said)
{
    int system_error = 0;
    (void)getsockopt(lws_get_socket_fd(wsi), SOL_SOCKET, SO_ERROR, &system_error,
                     &(socklen_t){sizeof(int)});
    SSL *ssl = lws_get_ssl(wsi);
    if (ssl && SSL_is_init_finished(ssl)) {
        /* In TLS 1.3, the alert that refuses a client certificate follows the handshake. */
        (void)SSL_peek(ssl, &(char){0}, 1);
        ERR_clear_error();
    }
    if (system_error)
        return uv_strerror(uv_translate_sys_error(system_error));
    if (said && strstr(said, "proxy"))
        return "the proxy opened no tunnel";
    if (said && ksettle__text_starts_with(said, "HS: "))
        return "the reply is not a valid WebSocket upgrade";
    if (ssl && !stream->requested)
        return "the connection closed during the TLS handshake";
    return "the connection closed with no HTTP reply";
}

static int append_headers(ws_stream *stream, unsigned char **end, size_t room)
{
    if (stream->headers.size > room)
        return -1;
    memcpy(*end, stream->headers.data, stream->headers.size);
    *end += stream->headers.size;
    ksettle__buffer_free(&stream->headers);
    stream->requested = true;
    return 0;
}

static int64_t retry_after_s(struct lws *wsi)
{
    char text[64];
    if (lws_hdr_copy(wsi, text, sizeof text, WSI_TOKEN_HTTP_RETRY_AFTER) <= 0)
        return 0;
    if (text[0] >= '0' && text[0] <= '9')
        return strtoll(text, NULL, 10);
    return curl_getdate(text, NULL) - time(NULL);
}

/* libwebsockets cannot read the body of a refusal, so the transfer ends with the head. */
static void read_refusal(ws_stream *stream, struct lws *wsi)
{
    const unsigned status = lws_http_client_http_response(wsi);
    if (status == STATUS_UPGRADED)
        return;
    if (status < 100 || status > 999) {
        ksettle__transfer_fail(stream->transfer, KSETTLE_EPROTO, "the reply is not HTTP");
        return;
    }
    char content_type[256];
    if (lws_hdr_copy(wsi, content_type, sizeof content_type, WSI_TOKEN_HTTP_CONTENT_TYPE) <= 0)
        content_type[0] = '\0';
    ksettle__transfer_head(stream->transfer, (int)status, content_type, retry_after_s(wsi));
    ksettle__transfer_finish(stream->transfer);
}

static void read_close(ws_stream *stream, const unsigned char *payload, size_t size)
{
    const int code = size >= 2 ? payload[0] << 8 | payload[1] : LWS_CLOSE_STATUS_NORMAL;
    if (code != LWS_CLOSE_STATUS_NORMAL)
        ksettle__transfer_fail(stream->transfer, KSETTLE_ECONNECT,
                               "the WebSocket was closed with code %d%s%.*s", code,
                               size > 2 ? ": " : "", (int)size - 2, (const char *)payload + 2);
    else if (stream->in_message)
        ksettle__transfer_fail(stream->transfer, KSETTLE_ECONNECT,
                               "the WebSocket was closed in the middle of a message");
    else
        ksettle__transfer_finish(stream->transfer);
}

static int send_ping(ws_stream *stream, struct lws *wsi)
{
    if (!stream->ping_due)
        return 0;
    stream->ping_due = false;
    unsigned char frame[LWS_PRE + 1] = {0};
    return lws_write(wsi, frame + LWS_PRE, 1, LWS_WRITE_PING) < 0 ? -1 : 0;
}

static void lose_connection(ws_stream *stream, struct lws *wsi, const char *cause)
{
    if (stream->transfer->has_head)
        ksettle__transfer_fail(stream->transfer, KSETTLE_ECONNECT,
                               "the WebSocket broke without a close frame");
    else
        lose_attempt(stream, cause);
    lws_set_opaque_user_data(wsi, NULL);
    stream->wsi = NULL;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                    size_t size)
{
    (void)user;
    if (wsi && reason == LWS_CALLBACK_WSI_DESTROY)
        ksettle__ws_context_tidy(wsi);
    ws_stream *stream = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    if (!stream)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
        return append_headers(stream, in, size);
    case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
        read_refusal(stream, wsi);
        return 0;
    case LWS_CALLBACK_CLIENT_ESTABLISHED:
        ksettle__transfer_head(stream->transfer, STATUS_UPGRADED, NULL, 0);
        if (stream->transfer->paused)
            ksettle__transfer_mark(stream->transfer);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE:
        stream->in_message = !lws_is_final_fragment(wsi);
        ksettle__transfer_data(stream->transfer, in, size, !stream->in_message);
        return 0;
    case LWS_CALLBACK_CLIENT_RECEIVE_PONG:
        ksettle__transfer_pong(stream->transfer);
        return 0;
    case LWS_CALLBACK_CLIENT_WRITEABLE:
        return send_ping(stream, wsi);
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        read_close(stream, in, size);
        return -1;
    case LWS_CALLBACK_WSI_DESTROY:
        lose_connection(stream, wsi, no_start);
        return 0;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
    case LWS_CALLBACK_CLIENT_CLOSED:
        lose_connection(stream, wsi, find_cause(stream, wsi, in));
        return 0;
    default:
        return 0;
    }
}

static void connect_to(ws_stream *stream, const char *address)
{
    ksettle__transfer *transfer = stream->transfer;
    stream->wsi = ksettle__ws_context_connect(transfer->net->ws_context, address, stream->path,
                                              ksettle__dns_has_next(stream->lookup), stream);
    if (!stream->wsi)
        lose_attempt(stream, no_start);
}

static void on_looked_up(int status, void *arg)
{
    const ws_stream *stream = arg;
    if (status == 0)
        ksettle__transfer_mark(stream->transfer);
    else
        ksettle__transfer_fail(stream->transfer,
                               status == UV_ENOMEM ? KSETTLE_ENOMEM : KSETTLE_ECONNECT,
                               "cannot resolve the host's name: %s", uv_strerror(status));
}

static void begin(ws_stream *stream)
{
    const ksettle__net *net = stream->transfer->net;
    const ksettle__url *first_hop = net->proxy.host ? &net->proxy : &net->server;
    stream->begun = true;
    /* An address, as pods are given, needs no thread. */
    ksettle__ip ip;
    if (ksettle__ip_parse(first_hop->host, &ip)) {
        connect_to(stream, first_hop->node);
        return;
    }
    const int rc =
        ksettle__dns_start(net->loop, first_hop->node, on_looked_up, stream, &stream->lookup);
    if (rc)
        on_looked_up(rc, stream);
}

static void advance(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    if (!stream->begun) {
        begin(stream);
    } else if (!stream->wsi && ksettle__dns_has_next(stream->lookup)) {
        char address[KSETTLE__ADDRESS_SIZE];
        ksettle__dns_next(stream->lookup, address);
        connect_to(stream, address);
    } else if (transfer->has_head && stream->held != transfer->paused) {
        stream->held = transfer->paused;
        lws_rx_flow_control(stream->wsi, !stream->held);
    }
}

static void ping(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    stream->ping_due = true;
    lws_callback_on_writable(stream->wsi);
}

static void destroy(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    struct lws *wsi = stream->wsi;
    detach(stream);
    if (wsi)
        lws_set_timeout(wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    ksettle__dns_free(stream->lookup);
    ksettle__buffer_free(&stream->headers);
    free(stream->path);
    free(stream);
    transfer->net->websockets--;
}

static int prepare(ksettle__net *net, const char *target)
{
    if (!ksettle__ws_is_possible(net, target))
        return KSETTLE_EINVAL;
    const int rc = net->ws_context ? 0 : ksettle__ws_context_open(net, on_event);
    if (rc == KSETTLE_ECONFIG) {
        net->websockets_unavailable = true;
        ksettle__log(&net->logger, KSETTLE_LOG_WARNING,
                     "libwebsockets cannot start, so watches use plain HTTP; it needs "
                     "/dev/urandom and its plugin (libwebsockets-evlib-uv)");
    }
    return rc;
}

bool ksettle__net_can_upgrade(ksettle__net *net, const char *target)
{
    return prepare(net, target) == 0;
}

static int create(ksettle__transfer *transfer, const ksettle__transfer_opts *opts,
                  ksettle_error **error)
{
    ksettle__net *net = transfer->net;
    const int rc = prepare(net, opts->target);
    if (rc && rc != KSETTLE_ENOMEM)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "no WebSocket can be opened for this request");
    ws_stream *stream = rc ? NULL : calloc(1, sizeof *stream);
    if (!stream)
        return KSETTLE__NOMEM(error);
    transfer->state = stream;
    net->websockets++;
    stream->transfer = transfer;
    stream->path = ksettle__text_new("%s%s", net->server.path, opts->target);
    ksettle__buffer_printf(&stream->headers, "Origin: %s://%s\r\n", net->server.scheme,
                           net->server.authority);
    for (size_t i = 0; opts->headers && opts->headers[i]; i++)
        ksettle__buffer_printf(&stream->headers, "%s\r\n", opts->headers[i]);

    const bool made = stream->path && !stream->headers.failed;
    if (made && stream->headers.size <= KSETTLE__WS_HEADERS_SIZE)
        return 0;
    destroy(transfer);
    if (!made)
        return KSETTLE__NOMEM(error);
    return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "the request's headers exceed %d KiB",
                         KSETTLE__WS_HEADERS_SIZE / 1024);
}

const ksettle__transport ksettle__ws_transport = {
    .create = create,
    .advance = advance,
    .ping = ping,
    .destroy = destroy,
};
