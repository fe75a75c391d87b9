/*
 * A connection is idle until its request has been read, busy while its response is sent, and idle
 * again while it lingers. One timer bounds each state. It may be dropped in any of them.
 *
 * libwebsockets gets a duplicate of the socket. Once version 4.1 has read a request it neither
 * reads on nor notices a hang-up, and spins on both; so from then on the original is drained here.
 */
#include "server/connection.h"

#include "server/wire.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
    REQUEST_MS = 5000,
    STALL_MS = 10000,
    LINGER_MS = 2000,
    SEND_BUFFER_SIZE = 128 * 1024, /* the kernel would hold megabytes for a slow reader */
};

struct ksettle__server_connection {
    ksettle__ring link;
    ksettle__server_clients *clients;
    uv_tcp_t socket;
    uv_timer_t timer;
    struct lws *writer;          /* from the request until libwebsockets begins to close */
    ksettle__response *response; /* from the request until the last piece */
    ksettle__wire wire;
    size_t drained;
    unsigned holds; /* the two handles, and libwebsockets */
    bool waiting;   /* for the response, rather than for the client */
};

static void release(ksettle__server_connection *self)
{
    ksettle__server_clients *clients = self->clients;
    assert(self->holds > 0);
    if (--self->holds > 0)
        return;
    free(self);
    clients->count--;
    clients->on_room(clients->arg);
}

static void on_handle_closed(uv_handle_t *handle)
{
    release(handle->data);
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
    self->clients->in_share[self->response->share]--;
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
    response->connection->clients->slow_readers++;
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

static void lend_scratch(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    const ksettle__server_connection *self = handle->data;
    (void)suggested;
    *buffer = uv_buf_init(self->clients->unwanted, sizeof self->clients->unwanted);
}

static void on_drained(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    ksettle__server_connection *self = stream->data;
    (void)buffer;
    if (size < 0 || (self->drained += (size_t)size) > KSETTLE__REQUEST_HEAD_SIZE)
        drop(self);
}

static void drain(ksettle__server_connection *self)
{
    uv_read_start((uv_stream_t *)&self->socket, lend_scratch, on_drained);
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
    move_to(self, &self->clients->idle);
    uv_timer_start(&self->timer, on_timer, LINGER_MS, 0);
}

/* Sends one piece, so that every client gets a turn. False when the connection is to close. */
static bool advance(ksettle__server_connection *self)
{
    if (!self->response)
        return false;
    ksettle__buffer_clear(&self->clients->body);
    const ksettle__response_step step =
        self->response->produce(self->response, &self->clients->body);
    if (!ksettle__wire_send(&self->wire, self->response, &self->clients->body,
                            step == KSETTLE__RESPONSE_DONE, &self->clients->packet))
        return false;
    if (step == KSETTLE__RESPONSE_DONE || (self->wire.head_only && self->wire.head_sent))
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

static bool has_room(const ksettle__server_clients *clients, ksettle__share share)
{
    /* An eighth is left over, for brief responses alone. */
    static const size_t eighths[KSETTLE__SHARES] = {[KSETTLE__SHARE_BRIEF] = 8,
                                                    [KSETTLE__SHARE_BULK] = 1,
                                                    [KSETTLE__SHARE_HELD] = 2,
                                                    [KSETTLE__SHARE_STREAM] = 4};
    return clients->in_share[share] < clients->capacity * eighths[share] / 8;
}

static bool begin_response(ksettle__server_connection *self, struct lws *wsi, const char *path)
{
    ksettle__server_clients *clients = self->clients;
    if (is_dropped(self) || self->writer)
        return false;
    ksettle__response *response =
        ksettle__wire_route(&self->wire, wsi, path, clients->route, clients->arg);
    if (response && !has_room(clients, response->share)) {
        free_response(response);
        response = ksettle__response_line(503, "too many requests of this kind at once");
    }
    if (!response)
        return false;
    clients->in_share[response->share]++;
    response->connection = self;
    self->response = response;
    self->writer = wsi;
    move_to(self, &clients->busy);
    lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
    drain(self);
    return advance(self);
}

static int go_on_if(ksettle__server_connection *self, bool more)
{
    if (more)
        return 0;
    linger(self);
    return -1;
}

int ksettle__server_connection_on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                                      void *in, size_t size)
{
    ksettle__server_connection *self = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    (void)user;
    (void)size;
    if (!self)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* It has refused an unknown upgrade by now, and may have freed the headers that `in` is in.
         */
        if (lws_hdr_total_length(wsi, WSI_TOKEN_UPGRADE) == 0)
            return -1;
        /* It can only accept or hang up, but serves a request as plain if the name is gone. */
        *(char *)in = '\0';
        return 0;
    case LWS_CALLBACK_HTTP:
        if (go_on_if(self, begin_response(self, wsi, in)))
            return -1;
        lws_http_headers_detach(wsi);
        return 0;
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return go_on_if(self, advance(self));
    case LWS_CALLBACK_RAW_ADOPT: /* CONNECT */
    case LWS_CALLBACK_CLOSED_HTTP:
        return go_on_if(self, false);
    case LWS_CALLBACK_WSI_DESTROY:
        lws_set_opaque_user_data(wsi, NULL);
        linger(self);
        release(self);
        return 0;
    default:
        return 0;
    }
}

static bool hand_to_lws(ksettle__server_connection *self, struct lws_vhost *vhost)
{
    int size = SEND_BUFFER_SIZE;
    uv_send_buffer_size((uv_handle_t *)&self->socket, &size);
    uv_tcp_nodelay(&self->socket, true);
    const int copy = fcntl(descriptor_of(self), F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return false;
    struct lws *wsi = lws_adopt_socket_vhost(vhost, copy);
    if (!wsi)
        return false;
    lws_set_opaque_user_data(wsi, self);
    self->holds++;
    return true;
}

void ksettle__server_clients_init(ksettle__server_clients *clients, size_t capacity,
                                  ksettle__route_fn route, void (*on_room)(void *), void *arg)
{
    *clients = (ksettle__server_clients){
        .route = route, .on_room = on_room, .arg = arg, .capacity = capacity};
    ksettle__ring_init(&clients->idle);
    ksettle__ring_init(&clients->busy);
}

bool ksettle__server_clients_accept(ksettle__server_clients *clients, uv_stream_t *listener,
                                    struct lws_vhost *vhost)
{
    assert(clients->count < clients->capacity);
    ksettle__server_connection *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    self->clients = clients;
    self->holds = 2;
    clients->count++;
    ksettle__ring_append(&clients->idle, &self->link);
    uv_tcp_init(listener->loop, &self->socket);
    uv_timer_init(listener->loop, &self->timer);
    self->socket.data = self->timer.data = self;
    uv_timer_start(&self->timer, on_timer, REQUEST_MS, 0);
    if (uv_accept(listener, (uv_stream_t *)&self->socket) != 0 || !hand_to_lws(self, vhost))
        drop(self);
    return true;
}

void ksettle__server_clients_drop_idlest(ksettle__server_clients *clients)
{
    if (!ksettle__ring_empty(&clients->idle))
        drop(KSETTLE__CONTAINER(clients->idle.next, ksettle__server_connection, link));
}

void ksettle__server_clients_drop_all(ksettle__server_clients *clients)
{
    KSETTLE__RING_EACH (link, &clients->busy)
        drop(KSETTLE__CONTAINER(link, ksettle__server_connection, link));
    KSETTLE__RING_EACH (link, &clients->idle)
        drop(KSETTLE__CONTAINER(link, ksettle__server_connection, link));
}

void ksettle__server_clients_free(ksettle__server_clients *clients)
{
    assert(clients->count == 0);
    ksettle__buffer_free(&clients->body);
    ksettle__buffer_free(&clients->packet);
}
