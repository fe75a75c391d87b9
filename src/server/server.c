/*
 * A connection is idle until its request has been read, busy while its response is sent, and idle
 * again while it lingers. One timer bounds each state, and it may be dropped in any of them.
 *
 * libwebsockets gets a duplicate of the socket. Once version 4.1 has read a request it neither
 * reads on nor notices a hang-up, and spins on both; so from then on the original is drained here.
 */
#include "server/server.h"

#include "base/error.h"
#include "base/ring.h"
#include "base/text.h"
#include "base/vector.h"
#include "client/net/lws_context.h"
#include "server/address.h"

#include <assert.h>
#include <fcntl.h>
#include <libwebsockets.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MAX_CONNECTIONS = 512,
    MIN_CONNECTIONS = 16,
    FILES_PER_CONNECTION = 2,
    SPARE_FILES = 128, /* for the rest of the program */
    BACKLOG = 512,

    REQUEST_MS = 5000,
    STALL_MS = 10000,
    LINGER_MS = 2000,

    REQUEST_HEAD_SIZE = 16 * 1024,
    MAX_PARAMETERS = 8,
    PARAMETER_SIZE = 768,
    RESPONSE_HEAD_SIZE = 1024,
    SEND_BUFFER_SIZE = 128 * 1024, /* the kernel would hold megabytes for a slow reader */
};

typedef struct route_entry {
    ksettle__route_fn route;
    void *arg;
    char path[];
} route_entry;

struct ksettle__server {
    uv_tcp_t listener;
    uv_idle_t closer;
    ksettle__lws_context context;
    ksettle__vector routes;
    char address[KSETTLE__HOST_PORT_SIZE];
    bool caller_waiting; /* the listener holds one that is not accepted yet */

    size_t capacity;
    size_t count; /* of connections, with those that are dropped and not yet freed */
    size_t in_share[KSETTLE__SHARES];
    uint64_t slow_readers;
    ksettle__ring idle; /* oldest first */
    ksettle__ring busy;

    /* Each is in use only within one callback. */
    ksettle__buffer piece;
    ksettle__buffer packet;
    char unwanted[4096];

    char allowed_hosts[];
};

struct ksettle__server_connection {
    ksettle__ring link;
    ksettle__server *server;
    uv_tcp_t socket;
    uv_timer_t timer;
    struct lws *writer;          /* from the request until libwebsockets begins to close */
    ksettle__response *response; /* from the request until the last piece */
    size_t drained;
    unsigned references; /* the two handles, and libwebsockets */
    bool waiting;        /* for the response, rather than for the client */
    bool head_only;
    bool chunked; /* so that a client can tell a response that was cut short */
    bool head_sent;
};

/* From a request to a response. */

static const route_entry *find_route(const ksettle__server *server, const char *path)
{
    for (size_t i = 0; i < server->routes.count; i++) {
        const route_entry *entry = server->routes.items[i];
        if (strcmp(entry->path, path) == 0)
            return entry;
    }
    return NULL;
}

int ksettle__server_add_route(ksettle__server *server, const char *path, ksettle__route_fn route,
                              void *arg, ksettle_error **error)
{
    if (*path != '/')
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the path \"%s\" must start with /", path);
    if (find_route(server, path))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the path %s has a route already", path);
    const size_t size = strlen(path) + 1;
    route_entry *entry = malloc(sizeof *entry + size);
    if (!entry || !ksettle__vector_push(&server->routes, entry)) {
        free(entry);
        return KSETTLE__NOMEM(error);
    }
    entry->route = route;
    entry->arg = arg;
    memcpy(entry->path, path, size);
    return 0;
}

static bool has_header(struct lws *wsi, enum lws_token_indexes token)
{
    return lws_hdr_total_length(wsi, token) > 0;
}

static bool header_is(struct lws *wsi, enum lws_token_indexes token, const char *wanted)
{
    char value[16];
    return lws_hdr_copy(wsi, value, sizeof value, token) > 0 && strcmp(value, wanted) == 0;
}

static ksettle__response *respond_not_found(const ksettle__server *server)
{
    ksettle__buffer paths = {0};
    for (size_t i = 0; i < server->routes.count; i++) {
        const route_entry *entry = server->routes.items[i];
        ksettle__buffer_printf(&paths, " %s", entry->path);
    }
    ksettle__response *response =
        ksettle__response_line(404, "the routes are:%s", ksettle__buffer_text(&paths));
    ksettle__buffer_free(&paths);
    return response;
}

/* Refuses or routes the request that `wsi` has read. NULL without memory. */
static ksettle__response *route_request(const ksettle__server *server, struct lws *wsi,
                                        const char *path)
{
    char host[KSETTLE__HOST_HEADER_SIZE] = "";
    if (lws_hdr_copy(wsi, host, sizeof host, WSI_TOKEN_HOST) < 0 ||
        !ksettle__host_is_allowed(host, server->allowed_hosts))
        return ksettle__response_line(403, "the host \"%s\" is not among --allowed-hosts", host);
    if (!has_header(wsi, WSI_TOKEN_HEAD_URI) && !has_header(wsi, WSI_TOKEN_GET_URI)) {
        ksettle__response *response = ksettle__response_line(405, "only GET and HEAD are allowed");
        if (response)
            response->header = "Allow: GET, HEAD";
        return response;
    }
    if (has_header(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING) ||
        (has_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH) &&
         !header_is(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, "0")))
        return ksettle__response_line(413, "a request may not have a body");

    /* libwebsockets has split and decoded the query. */
    char texts[MAX_PARAMETERS + 1][PARAMETER_SIZE];
    const char *parameters[MAX_PARAMETERS + 1] = {0};
    size_t count = 0;
    for (int i = 0; i <= MAX_PARAMETERS; i++) {
        const int length = lws_hdr_fragment_length(wsi, WSI_TOKEN_HTTP_URI_ARGS, i);
        if (length == 0)
            continue;
        if (i == MAX_PARAMETERS ||
            lws_hdr_copy_fragment(wsi, texts[i], PARAMETER_SIZE, WSI_TOKEN_HTTP_URI_ARGS, i) < 0)
            return ksettle__response_line(414, "the query is too long");
        /* It gives "/" for the empty parameter after a last "?" or "&". */
        if (strcmp(texts[i], "/") != 0)
            parameters[count++] = texts[i];
    }
    const route_entry *entry = find_route(server, path);
    if (!entry)
        return respond_not_found(server);
    return entry->route(&(ksettle__server_request){path, parameters}, entry->arg);
}

/* From a response to bytes. */

/* `whole` says that the body is just the piece in hand. False without room for the head. */
static bool put_head(ksettle__buffer *out, const ksettle__server_connection *self, bool whole)
{
    const ksettle__response *response = self->response;
    unsigned char head[RESPONSE_HEAD_SIZE];
    unsigned char *end = head;
    if (lws_add_http_header_status(self->writer, response->status, &end, head + sizeof head) != 0)
        return false;
    ksettle__buffer_append(out, head, (size_t)(end - head));
    ksettle__buffer_printf(out, "Content-Type: %s\r\n", response->content_type);
    if (response->header)
        ksettle__buffer_printf(out, "%s\r\n", response->header);
    if (whole)
        ksettle__buffer_printf(out, "Content-Length: %zu\r\n", self->server->piece.size);
    else if (self->chunked)
        ksettle__buffer_puts(out, "Transfer-Encoding: chunked\r\n");
    return ksettle__buffer_puts(out, "\r\n");
}

/* Sends the piece in hand, after the head if that is due. False if the connection is of no use. */
static bool send_piece(ksettle__server_connection *self, bool last)
{
    const ksettle__buffer *piece = &self->server->piece;
    ksettle__buffer *packet = &self->server->packet;
    static const char headroom[LWS_PRE];
    if (piece->failed)
        return false;
    if (piece->size == 0 && !last)
        return true;
    ksettle__buffer_clear(packet);
    ksettle__buffer_append(packet, headroom, sizeof headroom);
    if (!self->head_sent) {
        self->head_sent = true;
        self->chunked = self->chunked && !last;
        if (!put_head(packet, self, last))
            return false;
    }
    /* libwebsockets makes no chunks for a server. */
    if (!self->head_only && piece->size > 0) {
        if (self->chunked)
            ksettle__buffer_printf(packet, "%zx\r\n", piece->size);
        ksettle__buffer_append(packet, piece->data, piece->size);
        if (self->chunked)
            ksettle__buffer_puts(packet, "\r\n");
    }
    if (!self->head_only && self->chunked && last)
        ksettle__buffer_puts(packet, "0\r\n\r\n");
    if (packet->failed)
        return false;
    return packet->size == LWS_PRE ||
           lws_write(self->writer, (unsigned char *)packet->data + LWS_PRE, packet->size - LWS_PRE,
                     LWS_WRITE_HTTP) >= 0;
}

/* Connections. */

static void accept_caller(ksettle__server *server);

static void unref(ksettle__server_connection *self)
{
    ksettle__server *server = self->server;
    assert(self->references > 0);
    if (--self->references > 0)
        return;
    free(self);
    server->count--;
    accept_caller(server);
}

static void on_handle_closed(uv_handle_t *handle)
{
    unref(handle->data);
}

static void free_response(ksettle__response *response)
{
    if (response->release)
        response->release(response);
    free(response);
}

static void end_response(ksettle__server_connection *self)
{
    if (!self->response)
        return;
    assert(self->server->in_share[self->response->share] > 0);
    self->server->in_share[self->response->share]--;
    free_response(self->response);
    self->response = NULL;
}

static bool is_dropped(const ksettle__server_connection *self)
{
    return uv_is_closing((const uv_handle_t *)&self->socket);
}

static int descriptor_of(const ksettle__server_connection *self)
{
    int fd = -1;
    uv_fileno((const uv_handle_t *)&self->socket, &fd);
    return fd;
}

/* libwebsockets then meets the end at its next read or write, whatever state it is in. */
static void drop(ksettle__server_connection *self)
{
    if (is_dropped(self))
        return;
    end_response(self);
    ksettle__ring_remove(&self->link);
    shutdown(descriptor_of(self), SHUT_RDWR);
    if (self->writer)
        lws_callback_on_writable(self->writer);
    uv_close((uv_handle_t *)&self->socket, on_handle_closed);
    uv_close((uv_handle_t *)&self->timer, on_handle_closed);
}

void ksettle__response_abandon(ksettle__response *response)
{
    response->connection->server->slow_readers++;
    drop(response->connection);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle__server_connection *self = timer->data;
    if (!self->response)
        drop(self);
    else if (self->waiting)
        ksettle__response_wake(self->response);
    else
        ksettle__response_abandon(self->response);
}

static void await_client(ksettle__server_connection *self)
{
    assert(self->writer && !is_dropped(self));
    self->waiting = false;
    uv_timer_start(&self->timer, on_timer, STALL_MS, 0);
    lws_callback_on_writable(self->writer);
}

void ksettle__response_wake(ksettle__response *response)
{
    if (response->connection->waiting)
        await_client(response->connection);
}

static void move_to(ksettle__server_connection *self, ksettle__ring *ring)
{
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(ring, &self->link);
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    const ksettle__server_connection *self = handle->data;
    (void)suggested;
    *buffer = uv_buf_init(self->server->unwanted, sizeof self->server->unwanted);
}

static void on_drained(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    ksettle__server_connection *self = stream->data;
    (void)buffer;
    if (size < 0 || (self->drained += (size_t)size) > REQUEST_HEAD_SIZE)
        drop(self);
}

static void drain(ksettle__server_connection *self)
{
    uv_read_start((uv_stream_t *)&self->socket, on_alloc, on_drained);
}

/* Closing a socket that has unread bytes resets it, and the client may lose its response. */
static void linger(ksettle__server_connection *self)
{
    self->writer = NULL;
    if (is_dropped(self))
        return;
    end_response(self);
    shutdown(descriptor_of(self), SHUT_WR);
    drain(self);
    move_to(self, &self->server->idle);
    uv_timer_start(&self->timer, on_timer, LINGER_MS, 0);
}

/* Sends one piece, so that every client gets a turn. False when the connection is to close. */
static bool advance(ksettle__server_connection *self)
{
    if (!self->response)
        return false;
    assert(self->writer && !is_dropped(self));
    ksettle__buffer_clear(&self->server->piece);
    const ksettle__response_step step =
        self->response->produce(self->response, &self->server->piece);
    if (!send_piece(self, step == KSETTLE__RESPONSE_DONE))
        return false;
    if (step == KSETTLE__RESPONSE_DONE || (self->head_only && self->head_sent))
        end_response(self);
    if (lws_partial_buffered(self->writer) || (self->response && step == KSETTLE__RESPONSE_MORE)) {
        await_client(self);
        return true;
    }
    if (!self->response)
        return false;
    self->waiting = true;
    uv_timer_start(&self->timer, on_timer, self->response->wait_ms, 0);
    return true;
}

static bool has_room(const ksettle__server *server, ksettle__share share)
{
    /* An eighth is left over, for brief responses alone. */
    static const size_t eighths[KSETTLE__SHARES] = {[KSETTLE__SHARE_BRIEF] = 8,
                                                    [KSETTLE__SHARE_BULK] = 1,
                                                    [KSETTLE__SHARE_HELD] = 2,
                                                    [KSETTLE__SHARE_STREAM] = 4};
    return server->in_share[share] < server->capacity * eighths[share] / 8;
}

static bool begin_response(ksettle__server_connection *self, struct lws *wsi, const char *path)
{
    ksettle__server *server = self->server;
    if (is_dropped(self) || self->writer)
        return false;
    self->head_only = has_header(wsi, WSI_TOKEN_HEAD_URI);
    self->chunked = header_is(wsi, WSI_TOKEN_HTTP, "HTTP/1.1");
    ksettle__response *response = route_request(server, wsi, path);
    if (response && !has_room(server, response->share)) {
        free_response(response);
        response = ksettle__response_line(503, "too many requests of this kind at once");
    }
    if (!response)
        return false;
    server->in_share[response->share]++;
    response->connection = self;
    self->response = response;
    self->writer = wsi;
    move_to(self, &server->busy);
    lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
    drain(self);
    return advance(self);
}

static int continue_or_linger(ksettle__server_connection *self, bool more)
{
    if (more)
        return 0;
    linger(self);
    return -1;
}

static int on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                  size_t size)
{
    (void)user;
    (void)size;
    if (!wsi)
        return 0;
    ksettle__server_connection *self = lws_get_opaque_user_data(wsi);
    if (!self)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* For an upgrade that it does not know, it may have freed the headers that hold `in`. */
        if (lws_hdr_total_length(wsi, WSI_TOKEN_UPGRADE) == 0)
            return -1;
        /* An upgrade cannot be declined, but one with an empty name is served as plain HTTP. */
        *(char *)in = '\0';
        return 0;
    case LWS_CALLBACK_HTTP:
        if (continue_or_linger(self, begin_response(self, wsi, in)))
            return -1;
        lws_http_headers_detach(wsi);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return continue_or_linger(self, advance(self));
    case LWS_CALLBACK_RAW_ADOPT: /* CONNECT */
    case LWS_CALLBACK_CLOSED_HTTP:
        return continue_or_linger(self, false);
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(wsi, NULL);
        linger(self);
        unref(self);
        return 0;
    default:
        return 0;
    }
}

static bool hand_to_lws(ksettle__server_connection *self)
{
    int size = SEND_BUFFER_SIZE;
    uv_send_buffer_size((uv_handle_t *)&self->socket, &size);
    uv_tcp_nodelay(&self->socket, true);
    const int copy = fcntl(descriptor_of(self), F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return false;
    struct lws *wsi = lws_adopt_socket_vhost(self->server->context.vhost, copy);
    if (!wsi)
        return false;
    lws_set_opaque_user_data(wsi, self);
    self->references++;
    return true;
}

/* The listener. */

/*
 * When the server is full, the oldest idle connection is dropped. The caller is accepted once that
 * one has been freed, which gives the connections accepted before it a turn to be read.
 */
static void accept_caller(ksettle__server *server)
{
    assert(server->count <= server->capacity);
    if (!server->caller_waiting)
        return;
    if (server->count == server->capacity) {
        if (!ksettle__ring_empty(&server->idle))
            drop(KSETTLE__CONTAINER(server->idle.next, ksettle__server_connection, link));
        return;
    }
    ksettle__server_connection *self = calloc(1, sizeof *self);
    if (!self)
        return;
    server->caller_waiting = false;
    server->count++;
    self->server = server;
    self->references = 2;
    ksettle__ring_append(&server->idle, &self->link);
    uv_tcp_init(server->listener.loop, &self->socket);
    uv_timer_init(server->listener.loop, &self->timer);
    self->socket.data = self->timer.data = self;
    uv_timer_start(&self->timer, on_timer, REQUEST_MS, 0);
    if (uv_accept((uv_stream_t *)&server->listener, (uv_stream_t *)&self->socket) != 0 ||
        !hand_to_lws(self))
        drop(self);
}

static void on_caller(uv_stream_t *listener, int status)
{
    ksettle__server *server = listener->data;
    if (status < 0)
        return;
    server->caller_waiting = true;
    accept_caller(server);
}

/* Gives 0 or an error of libuv. */
static int listen_at(ksettle__server *server, const char *text)
{
    ksettle__address address;
    if (!ksettle__address_parse(text, &address))
        return UV_EINVAL;
    unsigned flags = 0;
    if (address.any.sa_family == AF_INET6 && !address.everywhere)
        flags = UV_TCP_IPV6ONLY;
    int rc = uv_tcp_bind(&server->listener, &address.any, flags);
    if (rc == UV_EAFNOSUPPORT && address.everywhere) {
        uv_ip4_addr("0.0.0.0", ntohs(address.v6.sin6_port), &address.v4);
        rc = uv_tcp_bind(&server->listener, &address.any, 0);
    }
    int size = sizeof address.v6;
    if (!rc)
        rc = uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_caller);
    if (!rc)
        rc = uv_tcp_getsockname(&server->listener, &address.any, &size);
    if (!rc)
        ksettle__address_format(&address, server->address);
    return rc;
}

static int start(ksettle__server *server, const char *address, ksettle_error **error)
{
    static const struct lws_protocols protocols[] = {
        {.name = "http", .callback = on_lws, .tx_packet_size = 2 * KSETTLE__PIECE_SIZE},
        {0},
    };
    static const struct lws_protocol_vhost_options headers[] = {
        {.name = "Cache-Control:", .value = "no-store", .next = &headers[1]},
        {.name = "X-Content-Type-Options:", .value = "nosniff", .next = &headers[2]},
        {.name = "Connection:", .value = "close"},
    };
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .headers = headers,
        .fd_limit_per_thread = MAX_CONNECTIONS + 8, /* and a few of its own */
        .max_http_header_data = REQUEST_HEAD_SIZE,
    };
    int rc = listen_at(server, address);
    if (rc == 0)
        rc = ksettle__lws_context_open(&server->context, server->listener.loop, &info);
    if (rc == UV_ENOSYS)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "cannot start libwebsockets; a server needs /dev/urandom and its "
                             "libuv plugin (on Debian, the package libwebsockets-evlib-uv)");
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot listen on %s: %s", address,
                             uv_strerror(rc));
    return 0;
}

static size_t find_capacity(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur <= SPARE_FILES)
        return MIN_CONNECTIONS;
    const rlim_t affordable = (files.rlim_cur - SPARE_FILES) / FILES_PER_CONNECTION;
    const size_t most = (size_t)KSETTLE__MIN(affordable, MAX_CONNECTIONS);
    return KSETTLE__MAX(most, MIN_CONNECTIONS);
}

int ksettle__server_open(uv_loop_t *loop, const char *address, const char *allowed_hosts,
                         ksettle__server **out, ksettle_error **error)
{
    *out = NULL;
    if (!allowed_hosts)
        allowed_hosts = "";
    const size_t size = strlen(allowed_hosts) + 1;
    ksettle__server *server = calloc(1, sizeof *server + size);
    if (!server)
        return KSETTLE__NOMEM(error);
    memcpy(server->allowed_hosts, allowed_hosts, size);
    server->capacity = find_capacity();
    ksettle__ring_init(&server->idle);
    ksettle__ring_init(&server->busy);
    uv_tcp_init(loop, &server->listener);
    uv_idle_init(loop, &server->closer);
    server->listener.data = server->closer.data = server;

    const int rc = start(server, address, error);
    if (rc)
        ksettle__server_close(server);
    else
        *out = server;
    return rc;
}

const char *ksettle__server_address(const ksettle__server *server)
{
    return server->address;
}

uint64_t ksettle__server_slow_readers(const ksettle__server *server)
{
    return server->slow_readers;
}

static void on_closed(uv_handle_t *closer)
{
    ksettle__server *server = closer->data;
    assert(server->count == 0);
    for (size_t i = 0; i < server->routes.count; i++)
        free(server->routes.items[i]);
    ksettle__vector_free(&server->routes);
    ksettle__buffer_free(&server->piece);
    ksettle__buffer_free(&server->packet);
    free(server);
}

static void on_closing_turn(uv_idle_t *closer)
{
    ksettle__server *server = closer->data;
    if (server->count == 0 && ksettle__lws_context_close_step(&server->context))
        uv_close((uv_handle_t *)closer, on_closed);
}

static void on_listener_closed(uv_handle_t *listener)
{
    ksettle__server *server = listener->data;
    uv_idle_start(&server->closer, on_closing_turn);
}

void ksettle__server_close(ksettle__server *server)
{
    if (!server)
        return;
    assert(!uv_is_closing((uv_handle_t *)&server->listener));
    server->caller_waiting = false;
    uv_close((uv_handle_t *)&server->listener, on_listener_closed);
    KSETTLE__RING_EACH (link, &server->busy)
        drop(KSETTLE__CONTAINER(link, ksettle__server_connection, link));
    KSETTLE__RING_EACH (link, &server->idle)
        drop(KSETTLE__CONTAINER(link, ksettle__server_connection, link));
}
