/* The HTTP transport: one libcurl easy handle for each transfer. */
#include "base/error.h"
#include "base/text.h"
#include "client/net/pool.h"
#include "client/net/transfer.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/opensslv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The kernel finds a dead peer in 5 + 3 * 3 s, without waking the process meanwhile. */
enum {
    KEEPALIVE_IDLE_S = 5,
    KEEPALIVE_INTERVAL_S = 3,
    KEEPALIVE_PROBES = 3,
};

enum {
    MOST_WARNING_BYTES = 16 * 1024
};

typedef struct http_request {
    ksettle__transfer *transfer;
    CURL *easy;
    ksettle__pool *pool; /* NULL until it begins */
    struct curl_slist *headers;
    bool (*may_send)(void *arg);
    bool multiplexed;
    bool replayable;
    bool tunnel_is_next;
    bool sent;
    bool held; /* libcurl has paused it */
    char reason[CURL_ERROR_SIZE];
} http_request;

#define SET(request, option, value)                                                                \
    (curl_easy_setopt((request)->easy, CURLOPT_##option, value) == CURLE_OK)

static bool curl_is_usable;

/* The SSL_CTX hook hands over the TLS library's own type, so that must be the one linked here. */
static void start_curl(void)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        return;
    const char *library = curl_version_info(CURLVERSION_NOW)->ssl_version;
    const char *openssl = library ? strstr(library, "OpenSSL/") : NULL;
    curl_is_usable = openssl && (openssl == library || openssl[-1] != '(') &&
                     strtol(strchr(openssl, '/') + 1, NULL, 10) == OPENSSL_VERSION_MAJOR;
}

static int on_socket(void *arg, curl_socket_t fd, curlsocktype purpose)
{
    (void)arg;
    (void)purpose;
    (void)fcntl(fd, F_SETFD, FD_CLOEXEC);
    (void)setsockopt(fd, IPPROTO_TCP, TCP_KEEPCNT, &(int){KEEPALIVE_PROBES}, sizeof(int));
    return CURL_SOCKOPT_OK;
}

/* libcurl does not say whose handshake this is. With an HTTPS proxy, the proxy's comes first. */
static CURLcode on_tls_context(CURL *easy, void *context, void *arg)
{
    (void)easy;
    http_request *request = arg;
    const ksettle__net *net = request->transfer->net;
    const bool is_proxy = ksettle__url_is(&net->proxy, "https") && !request->tunnel_is_next;
    request->tunnel_is_next = is_proxy && ksettle__url_is(&net->server, "https");
    const ksettle__tls_role role = is_proxy ? KSETTLE__TLS_PROXY : KSETTLE__TLS_SERVER;
    return ksettle__tls_apply(net->tls, role, context) ? CURLE_OK : CURLE_OUT_OF_MEMORY;
}

/* Runs before each sending: libcurl tries again by itself when a reused connection breaks. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's */
static int on_sending(void *arg, char *peer_ip, char *own_ip, int peer_port, int own_port)
{
    (void)peer_ip;
    (void)own_ip;
    (void)peer_port;
    (void)own_port;
    http_request *request = arg;
    if (request->transfer->may_have_acted)
        ksettle__transfer_fail(request->transfer, KSETTLE_ECONNECT, "the connection broke");
    else if (!request->transfer->over && request->may_send &&
             !request->may_send(request->transfer->arg))
        ksettle__transfer_fail(request->transfer, KSETTLE_ECANCELED,
                               "the request was withdrawn before it was sent");
    request->sent = true;
    request->transfer->may_have_acted |= !request->replayable && !request->transfer->over;
    return request->transfer->over ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static void note_header(ksettle__transfer *transfer, const char *line, size_t size)
{
    const size_t date = strlen("Date:");
    const size_t warning = strlen("Warning:");
    if (size > date && strncasecmp(line, "Date:", date) == 0) {
        char text[64];
        ksettle__text_format(text, sizeof text, "%.*s", (int)(size - date), line + date);
        const time_t date_s = curl_getdate(text, NULL);
        transfer->date_s = KSETTLE__MAX(date_s, 0);
    } else if (size > warning && strncasecmp(line, "Warning:", warning) == 0 &&
               transfer->warnings.size + size <= MOST_WARNING_BYTES) {
        ksettle__buffer_append(&transfer->warnings, line + warning, size - warning);
        ksettle__buffer_putc(&transfer->warnings, ',');
    }
}

static size_t on_header(const char *line, size_t one, size_t size, void *arg)
{
    (void)one;
    const http_request *request = arg;
    note_header(request->transfer, line, size);
    if (size == 0 || (line[0] != '\r' && line[0] != '\n') || request->transfer->has_head)
        return size;
    long status = 0;
    char *content_type = NULL;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(request->easy, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(request->easy, CURLINFO_CONTENT_TYPE, &content_type);
    curl_easy_getinfo(request->easy, CURLINFO_RETRY_AFTER, &retry_after_s);
    if (status >= 200)
        ksettle__transfer_head(request->transfer, (int)status, content_type, retry_after_s);
    return size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *arg)
{
    (void)one;
    http_request *request = arg;
    ksettle__transfer *transfer = request->transfer;
    if (!transfer->has_head)
        ksettle__transfer_fail(transfer, KSETTLE_EPROTO, "the reply has no final status");
    if (transfer->paused && !transfer->over) {
        request->held = true;
        return CURL_WRITEFUNC_PAUSE;
    }
    if (size > 0)
        ksettle__transfer_data(transfer, data, size, false);
    return size;
}

static ksettle_code classify(CURLcode result)
{
    switch (result) {
    case CURLE_OUT_OF_MEMORY:
        return KSETTLE_ENOMEM;
    case CURLE_OPERATION_TIMEDOUT:
        return KSETTLE_ETIMEDOUT;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_BAD_CONTENT_ENCODING:
        return KSETTLE_EPROTO;
    default:
        return KSETTLE_ECONNECT;
    }
}

static void fail(const http_request *request, CURLcode result)
{
    ksettle__transfer *transfer = request->transfer;
    const char *reason = request->reason[0] ? request->reason : curl_easy_strerror(result);
    long system_error = 0;
    curl_easy_getinfo(request->easy, CURLINFO_OS_ERRNO, &system_error);
    if (result == CURLE_COULDNT_CONNECT && system_error)
        reason = uv_strerror(uv_translate_sys_error((int)system_error));
    else if (result == CURLE_UNSUPPORTED_PROTOCOL)
        reason = "the reply is not HTTP";
    ksettle__transfer_fail(transfer, classify(result), "%s%s", reason,
                           request->sent ? ksettle__transfer_scheme_hint(transfer) : "");
    /* libcurl keeps a connection on which sending failed, with the peer's TLS alert unread. */
    if (result == CURLE_OPERATION_TIMEDOUT || result == CURLE_SEND_ERROR)
        ksettle__transfer_drop_connections(transfer);
}

static void on_done(CURL *easy, CURLcode result)
{
    char *owner = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &owner);
    const http_request *request = (void *)owner;
    if (!request)
        return; /* a handle of libcurl's own */
    if (result != CURLE_OK)
        fail(request, result);
    else if (!request->transfer->has_head)
        ksettle__transfer_fail(request->transfer, KSETTLE_ECONNECT,
                               "the connection closed in the middle of the reply's head");
    else
        ksettle__transfer_finish(request->transfer);
}

static bool set_callbacks(http_request *request)
{
    return SET(request, PRIVATE, request) && SET(request, ERRORBUFFER, request->reason) &&
           SET(request, SOCKOPTFUNCTION, on_socket) && SET(request, PREREQFUNCTION, on_sending) &&
           SET(request, PREREQDATA, request) && SET(request, HEADERFUNCTION, on_header) &&
           SET(request, HEADERDATA, request) && SET(request, WRITEFUNCTION, on_body) &&
           SET(request, WRITEDATA, request);
}

static bool set_connection(http_request *request)
{
#if LIBCURL_VERSION_NUM >= 0x075700
    /*
     * Without this, cancelling waits for a DNS look-up to finish. libcurl meant it for a process
     * about to exit, but all it does is detach the thread, which frees what it holds as it ends.
     */
    (void)SET(request, QUICK_EXIT, 1L);
#endif
    /* This fails, and HTTP/1.1 is used, where libcurl was built without HTTP/2. */
    (void)SET(request, HTTP_VERSION,
              (long)(request->multiplexed ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    const bool may_share =
        request->multiplexed && ksettle__url_is(&request->transfer->net->server, "https");
    /* An address that does not answer gets half of this before the next is tried. */
    const uint32_t head_ms = KSETTLE__MIN(request->transfer->head_timeout_ms, INT32_MAX / 2);
    const long connect_ms = head_ms ? (long)head_ms + 1000 : 0;
    return SET(request, CONNECTTIMEOUT_MS, connect_ms) && SET(request, PIPEWAIT, (long)may_share) &&
           SET(request, NOSIGNAL, 1L) && SET(request, TCP_KEEPALIVE, 1L) &&
           SET(request, TCP_KEEPIDLE, (long)KEEPALIVE_IDLE_S) &&
           SET(request, TCP_KEEPINTVL, (long)KEEPALIVE_INTERVAL_S);
}

/* libcurl's own checks and roots are turned off because on_tls_context installs the only ones. */
static bool set_tls(http_request *request)
{
    (void)SET(request, CAPATH, NULL);
    (void)SET(request, PROXY_CAPATH, NULL);
    return SET(request, SSL_CTX_FUNCTION, on_tls_context) && SET(request, SSL_CTX_DATA, request) &&
           SET(request, SSL_SESSIONID_CACHE, 0L) && SET(request, CAINFO, NULL) &&
           SET(request, SSL_VERIFYPEER, 0L) && SET(request, SSL_VERIFYHOST, 0L) &&
           SET(request, PROXY_CAINFO, NULL) && SET(request, PROXY_SSL_VERIFYPEER, 0L) &&
           SET(request, PROXY_SSL_VERIFYHOST, 0L);
}

/* Empty strings keep libcurl from reading the environment by its own rules. */
static bool set_proxy(http_request *request)
{
    const ksettle__url *proxy = &request->transfer->net->proxy;
    if (!proxy->host)
        return SET(request, PROXY, "");
    /* Go always lets a SOCKS proxy resolve the name. */
    char *url = ksettle__text_new(
        "%s://%s", ksettle__url_is(proxy, "socks5") ? "socks5h" : proxy->scheme, proxy->authority);
    const bool set = url && SET(request, PROXY, url) && SET(request, NOPROXY, "") &&
                     SET(request, PROXYPORT, (long)proxy->port) &&
                     SET(request, SUPPRESS_CONNECT_HEADERS, 1L) &&
                     (!proxy->user || (SET(request, PROXYUSERNAME, proxy->user) &&
                                       SET(request, PROXYPASSWORD, proxy->password)));
    free(url);
    return set;
}

static bool add_header(http_request *request, const char *header)
{
    struct curl_slist *longer = curl_slist_append(request->headers, header);
    if (longer)
        request->headers = longer;
    return longer != NULL;
}

static bool set_headers(http_request *request, const ksettle__transfer_opts *opts)
{
    for (size_t i = 0; opts->headers && opts->headers[i]; i++) {
        if (!add_header(request, opts->headers[i]))
            return false;
    }
    /* A name with no value stops libcurl from adding that header itself. */
    return add_header(request, "Expect:") && add_header(request, "Content-Type:") &&
           SET(request, HTTPHEADER, request->headers) &&
           (!opts->gzip || SET(request, ACCEPT_ENCODING, "gzip"));
}

static bool set_request(http_request *request, const ksettle__transfer_opts *opts)
{
    char *url = ksettle__text_new("%s%s", request->transfer->net->server.text, opts->target);
    const bool set = url && SET(request, URL, url) && SET(request, PATH_AS_IS, 1L) &&
                     SET(request, CUSTOMREQUEST, opts->method) &&
                     SET(request, NOBODY, (long)ksettle__text_equal(opts->method, "HEAD"));
    free(url);
    /* POST, PUT and PATCH state their length even when it is 0. */
    if (!set || (!opts->body && !(opts->method && opts->method[0] == 'P')))
        return set;
    return SET(request, POSTFIELDSIZE_LARGE, (curl_off_t)(opts->body ? opts->body_size : 0)) &&
           SET(request, COPYPOSTFIELDS, opts->body ? opts->body : "");
}

static void destroy(ksettle__transfer *transfer)
{
    http_request *request = transfer->state;
    if (request->pool)
        ksettle__pool_remove(request->pool, request->easy);
    curl_easy_cleanup(request->easy);
    ksettle__pools_sweep(&transfer->net->pools);
    curl_slist_free_all(request->headers);
    free(request);
}

static int create(ksettle__transfer *transfer, const ksettle__transfer_opts *opts,
                  ksettle_error **error)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, start_curl);
    if (!curl_is_usable)
        return KSETTLE__FAIL(error, KSETTLE_ECONFIG, "libcurl must be built on OpenSSL %d: %s",
                             OPENSSL_VERSION_MAJOR, curl_version());
    http_request *request = calloc(1, sizeof *request);
    if (!request)
        return KSETTLE__NOMEM(error);
    transfer->state = request;
    request->transfer = transfer;
    request->multiplexed = !opts->pausable;
    request->replayable = opts->replayable;
    request->may_send = opts->may_send;
    request->easy = curl_easy_init();
    if (request->easy && set_callbacks(request) && set_connection(request) && set_tls(request) &&
        set_proxy(request) && set_headers(request, opts) && set_request(request, opts))
        return 0;
    destroy(transfer);
    return KSETTLE__NOMEM(error);
}

static void advance(ksettle__transfer *transfer)
{
    http_request *request = transfer->state;
    ksettle__net *net = transfer->net;
    if (!request->pool) {
        ksettle__pool *pool =
            ksettle__pools_current(&net->pools, net->loop, request->multiplexed, on_done);
        if (pool && ksettle__pool_add(pool, request->easy))
            request->pool = pool;
        else
            fail(request, CURLE_OUT_OF_MEMORY);
    } else if (request->held && !transfer->paused) {
        request->held = false;
        const CURLcode result = curl_easy_pause(request->easy, CURLPAUSE_CONT);
        if (result != CURLE_OK)
            fail(request, result);
    }
}

const ksettle__transport ksettle__http_transport = {
    .create = create,
    .advance = advance,
    .destroy = destroy,
};
