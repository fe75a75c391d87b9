/*
 * The HTTP transport: one libcurl easy handle for each transfer, in a pool. A pool is a multi
 * handle on the loop, with the connections that it keeps. libcurl cannot be told to forget its
 * connections, so a pool is retired instead: it finishes its transfers and takes no more.
 */

/* For curl_multi_socket_all, which nothing replaces. */
#define CURL_DISABLE_DEPRECATION

#include "base/error.h"
#include "base/text.h"
#include "client/net/transfer.h"

#include <assert.h>
#include <curl/curl.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <openssl/opensslv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    IDLE_CONNECTIONS = 25, /* as client-go keeps */
    MAX_SPARES = 16,
    UPLOAD_BUFFER_SIZE = 16 * 1024, /* one record of TLS; libcurl takes 64 KiB for each request */
    MAX_WARNINGS = 256,
    MAX_WARNING_BYTES = 16 * 1024,

    /* The kernel finds a dead peer in 5 + 3 * 3 s, without waking the process meanwhile. */
    KEEPALIVE_IDLE_S = 5,
    KEEPALIVE_INTERVAL_S = 3,
    KEEPALIVE_PROBES = 3,
};

typedef struct http_pool {
    ksettle__ring link;
    CURLM *multi;
    uv_timer_t timer;
    uv_idle_t at_once; /* a timer that restarts itself with no delay keeps libuv from polling */
    ksettle__ring watchers;
    size_t transfers;
    CURL *spares[MAX_SPARES]; /* handles that have been reset, and keep their buffers */
    size_t spare_count;
    bool multiplexed;
    bool retired;
    bool may_have_stalled;
} http_pool;

typedef struct socket_watcher {
    uv_poll_t poll;
    ksettle__ring link;
    http_pool *pool;
    curl_socket_t fd;
    bool may_be_connecting;
} socket_watcher;

static void on_done(CURL *easy, CURLcode result);

/* Around 7.88, when one address fails libcurl sets no timer for the next, and waits for ever. */
static bool forgets_next_address(void)
{
    return curl_version_info(CURLVERSION_NOW)->version_num < 0x080200;
}

static int close_socket(void *arg, curl_socket_t fd)
{
    http_pool *pool = arg;
    pool->may_have_stalled = true;
    return close(fd);
}

static void drive(http_pool *pool, curl_socket_t fd, int events)
{
    int count;
    curl_multi_socket_action(pool->multi, fd, events, &count);
    while (pool->may_have_stalled && forgets_next_address()) {
        pool->may_have_stalled = false;
        curl_multi_socket_all(pool->multi, &count);
    }
    for (const CURLMsg *message; (message = curl_multi_info_read(pool->multi, &count));) {
        if (message->msg == CURLMSG_DONE)
            on_done(message->easy_handle, message->data.result);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    const socket_watcher *watcher = poll->data;
    /* After an error, reading lets libcurl find the data that came before it, and the cause. */
    if (status < 0)
        events = UV_READABLE | UV_WRITABLE;
    int ready = 0;
    if (events & UV_READABLE)
        ready |= CURL_CSELECT_IN;
    if (events & UV_WRITABLE)
        ready |= CURL_CSELECT_OUT;
    drive(watcher->pool, watcher->fd, ready);
}

static void on_timer(uv_timer_t *timer)
{
    drive(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

static void on_at_once(uv_idle_t *idle)
{
    uv_idle_stop(idle);
    drive(idle->data, CURL_SOCKET_TIMEOUT, 0);
}

static void free_owner(uv_handle_t *handle)
{
    free(handle->data);
}

static void close_watcher(socket_watcher *watcher)
{
    ksettle__ring_remove(&watcher->link);
    uv_close((uv_handle_t *)&watcher->poll, free_owner);
}

static socket_watcher *new_watcher(http_pool *pool, curl_socket_t fd)
{
    socket_watcher *watcher = malloc(sizeof *watcher);
    if (!watcher || uv_poll_init_socket(pool->timer.loop, &watcher->poll, fd)) {
        free(watcher);
        return NULL;
    }
    watcher->poll.data = watcher;
    watcher->pool = pool;
    watcher->fd = fd;
    ksettle__ring_append(&pool->watchers, &watcher->link);
    curl_multi_assign(pool->multi, fd, watcher);
    return watcher;
}

static int on_socket_change(CURL *easy, curl_socket_t fd, int what, void *arg, void *assigned)
{
    http_pool *pool = arg;
    socket_watcher *watcher = assigned;
    if (what == CURL_POLL_REMOVE) {
        /* A socket whose address has timed out is closed without close_socket. */
        pool->may_have_stalled |= watcher && watcher->may_be_connecting;
        if (watcher)
            close_watcher(watcher);
        return 0;
    }
    if (!watcher && !(watcher = new_watcher(pool, fd))) {
        pool->retired = true;
        on_done(easy, CURLE_OUT_OF_MEMORY);
        return 0;
    }
    watcher->may_be_connecting = what == CURL_POLL_OUT;
    int events = 0;
    if (what & CURL_POLL_IN)
        events |= UV_READABLE;
    if (what & CURL_POLL_OUT)
        events |= UV_WRITABLE;
    uv_poll_start(&watcher->poll, events, on_ready);
    return 0;
}

static int on_timeout_change(CURLM *multi, long timeout_ms, void *arg)
{
    (void)multi;
    http_pool *pool = arg;
    uv_timer_stop(&pool->timer);
    uv_idle_stop(&pool->at_once);
    if (timeout_ms == 0)
        uv_idle_start(&pool->at_once, on_at_once);
    else if (timeout_ms > 0)
        uv_timer_start(&pool->timer, on_timer, (uint64_t)timeout_ms, 0);
    return 0;
}

/*
 * Older libcurl opens a pair of descriptors for curl_multi_wakeup that a child would inherit, and
 * does not tell which. They get the lowest free numbers, as a pair opened just before it does,
 * unless another thread opens a descriptor in between.
 */
static CURLM *new_multi(void)
{
    int next[2];
    const bool known = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, next) == 0;
    for (int i = 0; known && i < 2; i++)
        close(next[i]);
    CURLM *multi = curl_multi_init();
    for (int i = 0; known && i < 2; i++)
        (void)fcntl(next[i], F_SETFD, FD_CLOEXEC);
    return multi;
}

static http_pool *new_pool(uv_loop_t *loop, bool multiplexed)
{
    http_pool *pool = calloc(1, sizeof *pool);
    if (!pool || !(pool->multi = new_multi())) {
        free(pool);
        return NULL;
    }
    pool->multiplexed = multiplexed;
    ksettle__ring_init(&pool->watchers);
    uv_timer_init(loop, &pool->timer);
    pool->timer.data = pool;
    uv_idle_init(loop, &pool->at_once);
    pool->at_once.data = pool;
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERFUNCTION, on_timeout_change);
    curl_multi_setopt(pool->multi, CURLMOPT_TIMERDATA, pool);
    curl_multi_setopt(pool->multi, CURLMOPT_MAXCONNECTS, (long)IDLE_CONNECTIONS);
#if LIBCURL_VERSION_NUM >= 0x081400
    /* Without this, closing waits for DNS look-ups to finish. */
    curl_multi_setopt(pool->multi, CURLMOPT_QUICK_EXIT, 1L);
#endif
    return pool;
}

static void on_at_once_closed(uv_handle_t *idle)
{
    http_pool *pool = idle->data;
    uv_close((uv_handle_t *)&pool->timer, free_owner);
}

static void close_pool(http_pool *pool)
{
    ksettle__ring_remove(&pool->link);
    curl_multi_setopt(pool->multi, CURLMOPT_SOCKETFUNCTION, NULL);
    KSETTLE__RING_EACH (link, &pool->watchers)
        close_watcher(KSETTLE__CONTAINER(link, socket_watcher, link));
    while (pool->spare_count > 0)
        curl_easy_cleanup(pool->spares[--pool->spare_count]);
    curl_multi_cleanup(pool->multi);
    uv_timer_stop(&pool->timer);
    uv_close((uv_handle_t *)&pool->at_once, on_at_once_closed);
}

/*
 * The pool that takes new transfers, made if need be; NULL without memory. HTTP/1.1 has a pool of
 * its own, since one such reply makes libcurl stop multiplexing to that host.
 */
static http_pool *current_pool(ksettle__net *net, bool multiplexed)
{
    KSETTLE__RING_EACH (link, &net->pools) {
        http_pool *pool = KSETTLE__CONTAINER(link, http_pool, link);
        if (!pool->retired && pool->multiplexed == multiplexed)
            return pool;
    }
    http_pool *pool = new_pool(net->loop, multiplexed);
    if (pool)
        ksettle__ring_append(&net->pools, &pool->link);
    return pool;
}

void ksettle__http_retire_pools(ksettle__net *net)
{
    KSETTLE__RING_EACH (link, &net->pools)
        KSETTLE__CONTAINER(link, http_pool, link)->retired = true;
}

void ksettle__http_sweep_pools(ksettle__net *net)
{
    KSETTLE__RING_EACH (link, &net->pools) {
        http_pool *pool = KSETTLE__CONTAINER(link, http_pool, link);
        if (pool->retired && pool->transfers == 0)
            close_pool(pool);
    }
}

typedef struct http_request {
    ksettle__transfer *transfer;
    CURL *easy;
    http_pool *pool; /* NULL until it begins */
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
    const char *openssl = strstr(ksettle__text_or(library, ""), "OpenSSL/");
    curl_is_usable = openssl && (openssl == library || openssl[-1] != '(') &&
                     strtol(strchr(openssl, '/') + 1, NULL, 10) == OPENSSL_VERSION_MAJOR;
}

static int on_socket(void *arg, curl_socket_t fd, curlsocktype purpose)
{
    (void)arg, (void)purpose;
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
    if (!ksettle__tls_apply(net->tls, role, context))
        return CURLE_OUT_OF_MEMORY;
    return CURLE_OK;
}

/* Runs before each sending: libcurl tries again by itself when a reused connection breaks. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's */
static int on_sending(void *arg, char *peer_ip, char *own_ip, int peer_port, int own_port)
{
    (void)peer_ip, (void)own_ip, (void)peer_port, (void)own_port;
    http_request *request = arg;
    if (request->transfer->maybe_sent)
        ksettle__transfer_fail(request->transfer, KSETTLE_ECONNECT, "the connection broke");
    else if (!request->transfer->over && request->may_send &&
             !request->may_send(request->transfer->arg))
        ksettle__transfer_fail(request->transfer, KSETTLE_ECANCELED,
                               "the request was withdrawn before it was sent");
    request->sent = true;
    request->transfer->maybe_sent |= !request->replayable && !request->transfer->over;
    if (request->transfer->over)
        return CURL_PREREQFUNC_ABORT;
    return CURL_PREREQFUNC_OK;
}

/* The value of a header of the reply, or NULL past the last of that name. */
static const char *header_at(const http_request *request, const char *name, size_t index)
{
    struct curl_header *header;
    if (curl_easy_header(request->easy, name, index, CURLH_HEADER, -1, &header) != CURLHE_OK)
        return NULL;
    return header->value;
}

static size_t on_header(const char *line, size_t one, size_t size, void *arg)
{
    (void)one;
    const http_request *request = arg;
    ksettle__transfer *transfer = request->transfer;
    long status = 0;
    if (size > 0 && (line[0] == '\r' || line[0] == '\n') && !transfer->has_head)
        curl_easy_getinfo(request->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status < 200)
        return size;
    const char *value;
    for (size_t i = 0; i < MAX_WARNINGS && (value = header_at(request, "Warning", i)); i++)
        if (transfer->warnings.size + strlen(value) < MAX_WARNING_BYTES)
            ksettle__buffer_printf(&transfer->warnings, "%s,", value);
    const time_t date_s = curl_getdate(ksettle__text_or(header_at(request, "Date", 0), ""), NULL);
    transfer->date_s = KSETTLE__MAX(date_s, 0);
    transfer->gzipped &=
        strcasecmp(ksettle__text_or(header_at(request, "Content-Encoding", 0), ""), "gzip") == 0;
    curl_off_t retry_after_s = 0;
    curl_easy_getinfo(request->easy, CURLINFO_RETRY_AFTER, &retry_after_s);
    ksettle__transfer_head(transfer, (int)status, header_at(request, "Content-Type", 0),
                           retry_after_s);
    return size;
}

static size_t on_body(const char *data, size_t one, size_t size, void *arg)
{
    (void)one;
    http_request *request = arg;
    ksettle__transfer *transfer = request->transfer;
    if (!transfer->has_head)
        ksettle__transfer_fail(transfer, KSETTLE_EPROTO, "the reply has no final status");
    if (!ksettle__transfer_takes_data(transfer)) {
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
        return KSETTLE_EPROTO;
    default:
        return KSETTLE_ECONNECT;
    }
}

static void fail(const http_request *request, CURLcode result)
{
    ksettle__transfer *transfer = request->transfer;
    const char *reason = ksettle__text_or(request->reason, curl_easy_strerror(result));
    long system_error = 0;
    curl_easy_getinfo(request->easy, CURLINFO_OS_ERRNO, &system_error);
    if (result == CURLE_COULDNT_CONNECT && system_error)
        reason = uv_strerror(uv_translate_sys_error((int)system_error));
    else if (result == CURLE_UNSUPPORTED_PROTOCOL)
        reason = "the reply is not HTTP";
    ksettle__transfer_break(transfer, classify(result), reason, request->sent);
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
           SET(request, UPLOAD_BUFFERSIZE, (long)UPLOAD_BUFFER_SIZE) &&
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
    if (opts->gzip && !add_header(request, "Accept-Encoding: gzip"))
        return false;
    /* A name with no value stops libcurl from adding that header itself. */
    return add_header(request, "Expect:") && add_header(request, "Content-Type:") &&
           SET(request, HTTPHEADER, request->headers);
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
    http_pool *pool = request->pool;
    if (pool) {
        curl_multi_remove_handle(pool->multi, request->easy);
        pool->transfers--;
    }
    if (pool && !transfer->error && pool->spare_count < MAX_SPARES) {
        curl_easy_reset(request->easy);
        pool->spares[pool->spare_count++] = request->easy;
    } else {
        curl_easy_cleanup(request->easy);
    }
    ksettle__http_sweep_pools(transfer->net);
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
    request->multiplexed = !opts->pausable && !opts->unshared;
    request->replayable = opts->replayable;
    request->may_send = opts->may_send;
    http_pool *pool = current_pool(transfer->net, request->multiplexed);
    if (pool && pool->spare_count > 0)
        request->easy = pool->spares[--pool->spare_count];
    else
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
    assert(!transfer->over);
    if (!request->pool) {
        http_pool *pool = current_pool(transfer->net, request->multiplexed);
        if (!pool || !SET(request, CLOSESOCKETFUNCTION, close_socket) ||
            !SET(request, CLOSESOCKETDATA, pool) ||
            curl_multi_add_handle(pool->multi, request->easy) != CURLM_OK) {
            fail(request, CURLE_OUT_OF_MEMORY);
            return;
        }
        request->pool = pool;
        pool->transfers++;
        /* libcurl has asked to be driven at once, which would otherwise take a turn of the loop. */
        on_at_once(&pool->at_once);
    } else if (request->held && ksettle__transfer_takes_data(transfer)) {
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
