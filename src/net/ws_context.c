#include "net/ws_context.h"

#include "base/file.h"
#include "base/text.h"

#include <fcntl.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* libwebsockets cuts these without a word. */
    LONGEST_PATH = 2000,
    LONGEST_AUTHORITY = 116,
    LONGEST_PROXIED_HOST = 90,
    LONGEST_PROXY_LOGIN = 90,

    MOST_STREAMS = 1000, /* its tables are otherwise sized by the limit on open files */
    SEND_BUFFER_SIZE = KSETTLE__WS_HEADERS_SIZE + 4096,
    REPLY_HEAD_SIZE = 32 * 1024,
    READ_SIZE = 16 * 1024, /* a TLS record */
    NEVER_S = 24 * 3600,   /* transfers keep their own time */
    HURRIED_CONNECT_S = 2,
    TURNS_TO_CLOSE = 3, /* its sockets close on one turn, and its timers on the next */
};

struct ksettle__ws_context {
    const ksettle__net *net;
    struct lws_context *lws; /* libwebsockets clears this when it has freed itself */
    struct lws_vhost *vhost;
    struct lws_protocols protocols[2];
    SSL_CTX *tls;
    int wake_fd; /* of lws_cancel_service(), or -1 */
    unsigned closing_turns;
};

static bool can_use_proxy(const ksettle__net *net)
{
    const ksettle__url *proxy = &net->proxy;
    const size_t login =
        (proxy->user ? strlen(proxy->user) : 0) + (proxy->password ? strlen(proxy->password) : 0);
    /* It always asks for a tunnel, which proxies commonly grant for TLS alone. */
    return ksettle__url_is(proxy, "http") && ksettle__url_is(&net->server, "https") &&
           login <= LONGEST_PROXY_LOGIN && strlen(net->server.host) <= LONGEST_PROXIED_HOST;
}

bool ksettle__ws_is_possible(const ksettle__net *net, const char *target)
{
#ifndef LWS_WITH_IPV6
    if (strchr(net->proxy.host ? net->proxy.host : net->server.host, ':'))
        return false;
#endif
    return !net->websockets_unavailable && net->websockets < MOST_STREAMS &&
           strlen(net->server.path) + strlen(target) <= LONGEST_PATH &&
           strlen(net->server.authority) <= LONGEST_AUTHORITY &&
           (!net->proxy.host || can_use_proxy(net));
}

static void count_handle(uv_handle_t *handle, void *count)
{
    (void)handle;
    ++*(size_t *)count;
}

typedef struct handle_walk {
    size_t to_skip;
    int fd;
} handle_walk;

/* Open streams keep the loop alive; the context's own handles should not, nor reach a child. */
static void tame_handle_after(uv_handle_t *handle, void *arg)
{
    handle_walk *walk = arg;
    if (walk->to_skip > 0) {
        walk->to_skip--;
        return;
    }
    uv_unref(handle);
    if (uv_fileno(handle, &walk->fd) == 0)
        (void)fcntl(walk->fd, F_SETFD, FD_CLOEXEC);
}

static bool create_lws(ksettle__ws_context *context)
{
    uv_loop_t *loop = context->net->loop;
    void *loops[] = {loop};
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   (context->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
        .foreign_loops = loops,
        .pcontext = &context->lws,
        .user = loop,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = context->protocols,
        .provided_client_ssl_ctx = context->tls,
        .http_proxy_address = "", /* or it would read http_proxy */
#ifdef LWS_WITH_SOCKS5
        .socks_proxy_address = "", /* and socks_proxy */
#endif
        .fd_limit_per_thread = MOST_STREAMS + 24,
        .pt_serv_buf_size = SEND_BUFFER_SIZE,
        .max_http_header_data = REPLY_HEAD_SIZE,
        .timeout_secs = NEVER_S,
        .connect_timeout_secs = NEVER_S,
    };
    handle_walk walk = {.fd = -1};
    uv_walk(loop, count_handle, &walk.to_skip);
    lws_set_log_level(0, NULL);
    context->lws = lws_create_context(&info);
    if (!context->lws)
        return false;
    context->vhost = lws_create_vhost(context->lws, &info);
    uv_walk(loop, tame_handle_after, &walk); /* the walk goes from old to new */
    context->wake_fd = walk.fd;
    return true;
}

static void free_context(ksettle__ws_context *context)
{
    SSL_CTX_free(context->tls);
    free(context);
}

int ksettle__ws_context_open(ksettle__net *net, lws_callback_function *on_event)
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
    if (!ksettle__file_has_urandom() || !create_lws(context)) {
        free_context(context);
        return KSETTLE_ECONFIG;
    }
    net->ws_context = context;
    return context->vhost ? 0 : KSETTLE_ECONFIG;
}

/* Given a name, libwebsockets would resolve it on the loop. It reads this in the connect call. */
static bool aim_at_proxy(const ksettle__ws_context *context, const char *address)
{
    const ksettle__url *proxy = &context->net->proxy;
    const bool ipv6 = strchr(address, ':') != NULL;
    char login[LONGEST_PROXY_LOGIN + sizeof ":@"] = "";
    if (proxy->user)
        ksettle__text_format(login, sizeof login, "%s:%s@", proxy->user,
                             proxy->password ? proxy->password : "");
    char text[256];
    ksettle__text_format(text, sizeof text, "http://%s%s%s%s:%u", login, ipv6 ? "[" : "", address,
                         ipv6 ? "]" : "", proxy->port);
    return lws_set_proxy(context->vhost, text) == 0;
}

struct lws *ksettle__ws_context_connect(ksettle__ws_context *context, const char *address,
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
        .context = context->lws,
        .vhost = context->vhost,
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
        lws_cancel_service(context->lws);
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

/* When connect() or its check of the result fails, it closes the socket and leaves the watcher. */
void ksettle__ws_context_tidy(struct lws *wsi)
{
    uv_walk(lws_context_user(lws_get_context(wsi)), close_if_orphan, wsi);
}

/* On a foreign loop, the first call closes its handles and a later one frees it. */
bool ksettle__ws_context_close_step(ksettle__ws_context *context)
{
    const unsigned turn = context->closing_turns++;
    if (turn == 0 || turn >= TURNS_TO_CLOSE)
        lws_context_destroy(context->lws);
    /* It has closed this, and will again as the turn ends, whoever has the number by then. */
    if (LWS_LIBRARY_VERSION_NUMBER < 4002000 && turn == 0 && context->wake_fd >= 0)
        ksettle__file_occupy(context->wake_fd);
    if (context->lws && turn < 2 * TURNS_TO_CLOSE)
        return false;
    free_context(context);
    return true;
}
