/*
 * The WebSocket transport: one libwebsockets connection for each transfer, and the ways round that
 * library's limits.
 *
 * A stream looks its host up on a thread, as libwebsockets would block the loop. It then tries each
 * address in turn until the upgrade has been sent; after that, any failure ends the transfer.
 */
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "base/work.h"
#include "client/net/lws_context.h"
#include "client/net/transfer.h"

#include <assert.h>
#include <curl/curl.h>
#include <libwebsockets.h>
#include <netdb.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    /* libwebsockets cuts these without a word. */
    LONGEST_PATH = 2000,
    LONGEST_AUTHORITY = 116,
    LONGEST_PROXIED_HOST = 90,
    LONGEST_PROXY_LOGIN = 90,

    MAX_HEADERS_SIZE = 60 * 1024, /* the request's head must fit its buffer */
    MAX_STREAMS = 1000,           /* its tables are otherwise sized by the limit on open files */
    SEND_BUFFER_SIZE = MAX_HEADERS_SIZE + 4096,
    REPLY_HEAD_SIZE = 32 * 1024,
    READ_SIZE = 16 * 1024, /* a TLS record */
    HURRIED_CONNECT_S = 2,
    STATUS_UPGRADED = 101,
    ADDRESS_SIZE = 64, /* an IPv6 address and its zone */
};

struct ksettle__ws_context {
    const ksettle__net *net;
    ksettle__lws_context base;
    struct lws_protocols protocols[2];
    SSL_CTX *tls;
};

static const ksettle__url *first_hop(const ksettle__net *net)
{
    if (net->proxy.host)
        return &net->proxy;
    return &net->server;
}

static bool can_use_proxy(const ksettle__net *net)
{
    const ksettle__url *proxy = &net->proxy;
    const size_t login =
        strlen(ksettle__text_or(proxy->user, "")) + strlen(ksettle__text_or(proxy->password, ""));
    /* It always asks for a tunnel, which proxies commonly grant for TLS alone. */
    return ksettle__url_is(proxy, "http") && ksettle__url_is(&net->server, "https") &&
           login <= LONGEST_PROXY_LOGIN && strlen(net->server.host) <= LONGEST_PROXIED_HOST;
}

/* Whether libwebsockets can open one more stream to this target, through the net's proxy. */
static bool can_open_stream(const ksettle__net *net, const char *target)
{
#ifndef LWS_WITH_IPV6
    if (strchr(first_hop(net)->host, ':'))
        return false;
#endif
    return !net->websockets_unavailable && net->websockets < MAX_STREAMS &&
           strlen(net->server.path) + strlen(target) <= LONGEST_PATH &&
           strlen(net->server.authority) <= LONGEST_AUTHORITY &&
           (!net->proxy.host || can_use_proxy(net));
}

static void free_context(ksettle__ws_context *context)
{
    SSL_CTX_free(context->tls);
    free(context);
}

/* Sets `net->ws_context`. KSETTLE_ELIMIT: no descriptors now. KSETTLE_ECONFIG: lws cannot run. */
static int open_context(ksettle__net *net, lws_callback_function *on_event)
{
    ksettle__ws_context *context = calloc(1, sizeof *context);
    if (!context)
        return KSETTLE_ENOMEM;
    context->net = net;
    context->protocols[0] = (struct lws_protocols){
        .name = "ksettle", .callback = on_event, .rx_buffer_size = READ_SIZE};
    if (ksettle__url_is(&net->server, "https")) {
        context->tls = SSL_CTX_new(TLS_client_method());
        if (!context->tls || !ksettle__tls_apply(net->tls, KSETTLE__TLS_SERVER, context->tls)) {
            free_context(context);
            return KSETTLE_ENOMEM;
        }
        SSL_CTX_set_mode(context->tls, SSL_MODE_RELEASE_BUFFERS);
    }
    const struct lws_context_creation_info info = {
        .options = context->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = context->protocols,
        .provided_client_ssl_ctx = context->tls,
        .fd_limit_per_thread = MAX_STREAMS + 24,
        .pt_serv_buf_size = SEND_BUFFER_SIZE,
        .max_http_header_data = REPLY_HEAD_SIZE,
    };
    const int rc = ksettle__lws_context_open(&context->base, net->loop, &info);
    if (rc == UV_EMFILE) {
        free_context(context);
        return KSETTLE_ELIMIT;
    }
    net->ws_context = context;
    if (rc)
        return KSETTLE_ECONFIG;
    return 0;
}

/* Given a name, libwebsockets would resolve it on the loop. It reads this in the connect call. */
static bool aim_at_proxy(const ksettle__ws_context *context, const char *address)
{
    const ksettle__url *proxy = &context->net->proxy;
    char login[LONGEST_PROXY_LOGIN + sizeof ":@"] = "";
    if (proxy->user)
        ksettle__text_format(login, sizeof login, "%s:%s@", proxy->user,
                             ksettle__text_or(proxy->password, ""));
    char text[256];
    if (strchr(address, ':'))
        ksettle__text_format(text, sizeof text, "http://%s[%s]:%u", login, address, proxy->port);
    else
        ksettle__text_format(text, sizeof text, "http://%s%s:%u", login, address, proxy->port);
    return lws_set_proxy(context->base.vhost, text) == 0;
}

/*
 * Connects to `address`, which is an IP address of the proxy or else of the server. NULL on
 * failure. With `hurry` an address that does not answer is given up on early.
 */
static struct lws *open_connection(ksettle__ws_context *context, const char *address,
                                   const char *path, bool hurry, void *user)
{
    static const lws_retry_bo_t no_pings = {0};
    const ksettle__net *net = context->net;
    char tunnel_to[LONGEST_PROXIED_HOST + sizeof "[]"];
    if (net->proxy.host) {
        if (!aim_at_proxy(context, address))
            return NULL;
        const bool ipv6 = strchr(net->server.host, ':') != NULL;
        ksettle__text_format(tunnel_to, sizeof tunnel_to, ipv6 ? "[%s]" : "%s", net->server.host);
        address = tunnel_to;
    }
    /* Its check of the name is unsound for IPv6; the SSL_CTX does that instead. */
    const int tls = context->tls ? LCCSCF_USE_SSL | LCCSCF_SKIP_SERVER_CERT_HOSTNAME_CHECK : 0;
    const struct lws_client_connect_info info = {
        .context = context->base.lws,
        .vhost = context->base.vhost,
        .address = address,
        .port = net->server.port,
        .host = net->server.authority,
        .path = path,
        .ssl_connection = tls | LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
        .alpn = "http/1.1",
        .retry_and_idle_policy = &no_pings,
        .opaque_user_data = user,
    };
    struct lws *wsi = lws_client_connect_via_info(&info);
    if (wsi && hurry) {
        /* It replaces this time-out once connected, and sets its timer only when woken. */
        lws_set_timeout(wsi, PENDING_TIMEOUT_AWAITING_CONNECT_RESPONSE, HURRIED_CONNECT_S);
        lws_cancel_service(context->base.lws);
    }
    return wsi;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void close_if_orphan(uv_handle_t *handle, void *wsi)
{
    if (handle->type == UV_POLL && handle->data == wsi && !uv_is_closing(handle))
        uv_close(handle, free_handle);
}

bool ksettle__ws_context_close_step(ksettle__ws_context *context)
{
    if (!ksettle__lws_context_close_step(&context->base))
        return false;
    free_context(context);
    return true;
}

/* libwebsockets does not tell why connect() failed at once. */
static const char no_start[] = "no connection could be started; is the network unreachable?";

/* A query for a host's addresses. It cannot be stopped, so it may outlive its stream. */
typedef struct host_lookup {
    ksettle__work work;
    ksettle__transfer *transfer; /* NULL once abandoned */
    bool done;
    int failure; /* getaddrinfo()'s; this and the next are the thread's until it is done */
    struct addrinfo *addresses;
    const struct addrinfo *next; /* to be tried */
    char host[];
} host_lookup;

typedef struct ws_stream {
    ksettle__transfer *transfer;
    char *path;
    ksettle__buffer headers;
    host_lookup *lookup; /* NULL if the host is an address */
    struct lws *wsi;     /* NULL between attempts */
    bool begun;
    bool requested; /* the upgrade has been sent */
    bool held;      /* libwebsockets has stopped reading */
    bool in_message;
    bool ping_due;
} ws_stream;

static bool has_next_address(const ws_stream *stream)
{
    return stream->lookup && stream->lookup->next;
}

static void lose_attempt(ws_stream *stream, const char *reason)
{
    ksettle__transfer *transfer = stream->transfer;
    if (!stream->requested && has_next_address(stream))
        ksettle__transfer_mark(transfer);
    else
        ksettle__transfer_break(transfer, KSETTLE_ECONNECT, reason, stream->requested);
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
    int code = LWS_CLOSE_STATUS_NORMAL;
    if (size >= 2)
        code = payload[0] << 8 | payload[1];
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
    if (lws_write(wsi, frame + LWS_PRE, 1, LWS_WRITE_PING) < 0)
        return -1;
    return 0;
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
    if (!wsi)
        return 0;
    /* When connect() fails, libwebsockets closes the socket and leaves its watcher open. */
    if (reason == LWS_CALLBACK_WSI_DESTROY)
        uv_walk(lws_context_user(lws_get_context(wsi)), close_if_orphan, wsi);
    ws_stream *stream = lws_get_opaque_user_data(wsi);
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
    stream->wsi = open_connection(transfer->net->ws_context, address, stream->path,
                                  has_next_address(stream), stream);
    if (!stream->wsi)
        lose_attempt(stream, no_start);
}

static void resolve(ksettle__work *work)
{
    host_lookup *lookup = work->data;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    lookup->failure = getaddrinfo(lookup->host, NULL, &hints, &lookup->addresses);
}

/* Never waits: a query under way frees itself, and keeps the loop alive until then. */
static void abandon_lookup(host_lookup *lookup)
{
    lookup->transfer = NULL;
    if (!lookup->done)
        return;
    uv_freeaddrinfo(lookup->addresses);
    free(lookup);
}

static void fail_lookup(ksettle__transfer *transfer, int failure)
{
    int status = UV_EAI_NONAME;
    ksettle_code code = KSETTLE_ECONNECT;
    if (failure == EAI_MEMORY) {
        status = UV_ENOMEM;
        code = KSETTLE_ENOMEM;
    } else if (failure == EAI_AGAIN) {
        status = UV_EAI_AGAIN;
    } else if (failure == EAI_FAIL || failure == EAI_SYSTEM) {
        status = UV_EAI_FAIL;
    }
    ksettle__transfer_fail(transfer, code, "cannot resolve the host's name: %s",
                           uv_strerror(status));
}

static void on_resolved(ksettle__work *work)
{
    host_lookup *lookup = work->data;
    lookup->done = true;
    lookup->next = lookup->addresses;
    if (!lookup->transfer)
        abandon_lookup(lookup);
    else if (lookup->failure)
        fail_lookup(lookup->transfer, lookup->failure);
    else
        ksettle__transfer_mark(lookup->transfer);
}

static void begin(ws_stream *stream)
{
    const ksettle__net *net = stream->transfer->net;
    const ksettle__url *hop = first_hop(net);
    stream->begun = true;
    /* An address, as pods are given, needs no thread. */
    ksettle__ip ip;
    if (ksettle__ip_parse(hop->host, &ip)) {
        connect_to(stream, hop->node);
        return;
    }
    const size_t size = strlen(hop->node) + 1;
    host_lookup *lookup = calloc(1, sizeof *lookup + size);
    if (!lookup) {
        fail_lookup(stream->transfer, EAI_MEMORY);
        return;
    }
    memcpy(lookup->host, hop->node, size);
    lookup->work.data = lookup;
    lookup->transfer = stream->transfer;
    stream->lookup = lookup;
    ksettle__work_start(net->loop, &lookup->work, resolve, on_resolved);
}

static void advance(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    if (!stream->begun) {
        begin(stream);
    } else if (!stream->wsi && has_next_address(stream)) {
        const struct addrinfo *next = stream->lookup->next;
        stream->lookup->next = next->ai_next;
        char address[ADDRESS_SIZE];
        if (getnameinfo(next->ai_addr, next->ai_addrlen, address, sizeof address, NULL, 0,
                        NI_NUMERICHOST))
            address[0] = '\0';
        connect_to(stream, address);
    } else if (transfer->has_head && stream->held != transfer->paused) {
        stream->held = transfer->paused;
        lws_rx_flow_control(stream->wsi, !stream->held);
    }
}

static void ping(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    assert(transfer->has_head && stream->wsi);
    stream->ping_due = true;
    lws_callback_on_writable(stream->wsi);
}

static void destroy(ksettle__transfer *transfer)
{
    ws_stream *stream = transfer->state;
    if (stream->wsi) {
        lws_set_opaque_user_data(stream->wsi, NULL); /* so that later callbacks find no stream */
        lws_set_timeout(stream->wsi, PENDING_TIMEOUT_USER_OK, LWS_TO_KILL_SYNC);
    }
    if (stream->lookup)
        abandon_lookup(stream->lookup);
    ksettle__buffer_free(&stream->headers);
    free(stream->path);
    free(stream);
    transfer->net->websockets--;
}

static int prepare(ksettle__net *net, const char *target)
{
    if (!can_open_stream(net, target))
        return KSETTLE_EINVAL;
    if (net->ws_context)
        return 0;
    const int rc = open_context(net, on_event);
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
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    if (rc == KSETTLE_ELIMIT)
        return KSETTLE__FAIL(error, KSETTLE_ECONNECT, KSETTLE__TOO_MANY_FILES);
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "no WebSocket can be opened for this request");
    ws_stream *stream = calloc(1, sizeof *stream);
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
    if (made && stream->headers.size <= MAX_HEADERS_SIZE)
        return 0;
    destroy(transfer);
    if (!made)
        return KSETTLE__NOMEM(error);
    return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "the request's headers exceed %d KiB",
                         MAX_HEADERS_SIZE / 1024);
}

const ksettle__transport ksettle__ws_transport = {
    .create = create,
    .advance = advance,
    .ping = ping,
    .destroy = destroy,
};
