#include "client/net/ws_context.h"

#include "base/text.h"
#include "client/net/lws_context.h"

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
    HURRIED_CONNECT_S = 2,
};

struct ksettle__ws_context {
    const ksettle__net *net;
    ksettle__lws_context base;
    struct lws_protocols protocols[2];
    SSL_CTX *tls;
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
    const struct lws_context_creation_info info = {
        .options = context->tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0,
        .port = CONTEXT_PORT_NO_LISTEN,
        .protocols = context->protocols,
        .provided_client_ssl_ctx = context->tls,
        .fd_limit_per_thread = MOST_STREAMS + 24,
        .pt_serv_buf_size = SEND_BUFFER_SIZE,
        .max_http_header_data = REPLY_HEAD_SIZE,
    };
    net->ws_context = context;
    if (!ksettle__lws_context_open(&context->base, net->loop, &info))
        return KSETTLE_ECONFIG;
    return 0;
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
    return lws_set_proxy(context->base.vhost, text) == 0;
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

/* When connect() or its check of the result fails, it closes the socket and leaves the watcher. */
void ksettle__ws_context_tidy(struct lws *wsi)
{
    uv_walk(lws_context_user(lws_get_context(wsi)), close_if_orphan, wsi);
}

bool ksettle__ws_context_close_step(ksettle__ws_context *context)
{
    if (!ksettle__lws_context_close_step(&context->base))
        return false;
    free_context(context);
    return true;
}
