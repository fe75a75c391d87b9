/*
 * libwebsockets gets a duplicate of the socket. Once version 4.1 has read a request it neither
 * reads on nor notices a hang-up, and spins on both; so from then on the original is drained here.
 */
#include "sidecar/connection.h"

#include "sidecar/wire.h"

#include <fcntl.h>
#include <stdlib.h>

enum {
    REQUEST_MS = 5000,
    STALL_MS = 10000,
    LINGER_MS = 2000,
    SEND_BUFFER_SIZE = 128 * 1024, /* the kernel would hold megabytes for a slow reader */
};

struct sidecar_connection {
    ksettle__ring link;
    sidecar_server *server;
    uv_tcp_t socket;
    uv_timer_t timer;
    struct lws *writer;   /* from the request until libwebsockets begins to close */
    sidecar_reply *reply; /* from the request until the last piece */
    sidecar_framing framing;
    size_t drained;
    unsigned holds; /* the two handles, and libwebsockets */
    bool waiting;   /* for the reply, rather than for the client */
};

static void release(sidecar_connection *self)
{
    sidecar_server *server = self->server;
    if (--self->holds > 0)
        return;
    free(self);
    server->connections--;
    sidecar_server_admit(server);
}

static void on_handle_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void free_reply(sidecar_reply *reply)
{
    if (reply->release)
        reply->release(reply);
    free(reply);
}

static void end_reply(sidecar_connection *self)
{
    if (!self->reply)
        return;
    self->server->in_share[self->reply->share]--;
    free_reply(self->reply);
    self->reply = NULL;
}

static bool is_dropped(const sidecar_connection *self)
{
    return uv_is_closing((const uv_handle_t *)&self->socket);
}

static int descriptor_of(const sidecar_connection *self)
{
    int fd = -1;
    uv_fileno((const uv_handle_t *)&self->socket, &fd);
    return fd;
}

/* libwebsockets then meets the end at its next read or write, whatever state it is in. */
static void drop(sidecar_connection *self)
{
    if (is_dropped(self))
        return;
    end_reply(self);
    ksettle__ring_remove(&self->link);
    shutdown(descriptor_of(self), SHUT_RDWR);
    if (self->writer)
        lws_callback_on_writable(self->writer);
    uv_close((uv_handle_t *)&self->socket, on_handle_closed);
    uv_close((uv_handle_t *)&self->timer, on_handle_closed);
}

void sidecar_connection_drop(ksettle__ring *link)
{
    drop(KSETTLE__CONTAINER(link, sidecar_connection, link));
}

void sidecar_reply_abandon(sidecar_reply *reply)
{
    reply->connection->server->context->tally.slow_readers++;
    drop(reply->connection);
}

static void on_timer(uv_timer_t *timer)
{
    sidecar_connection *self = timer->data;
    if (!self->reply)
        drop(self);
    else if (self->waiting)
        sidecar_reply_wake(self->reply);
    else
        sidecar_reply_abandon(self->reply);
}

static void await_client(sidecar_connection *self)
{
    self->waiting = false;
    uv_timer_start(&self->timer, on_timer, STALL_MS, 0);
    lws_callback_on_writable(self->writer);
}

void sidecar_reply_wake(sidecar_reply *reply)
{
    if (reply->connection->waiting)
        await_client(reply->connection);
}

static void move_to(sidecar_connection *self, ksettle__ring *ring)
{
    ksettle__ring_remove(&self->link);
    ksettle__ring_append(ring, &self->link);
}

static void lend_scratch(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    static char scratch[4096];
    (void)handle;
    (void)suggested;
    *buffer = uv_buf_init(scratch, sizeof scratch);
}

static void on_drained(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    sidecar_connection *self = stream->data;
    (void)buffer;
    if (size < 0 || (self->drained += (size_t)size) > SIDECAR_REQUEST_SIZE)
        drop(self);
}

static void drain(sidecar_connection *self)
{
    uv_read_start((uv_stream_t *)&self->socket, lend_scratch, on_drained);
}

/* Closing a socket that has unread bytes resets it, and the client may lose its reply. */
static void linger(sidecar_connection *self)
{
    self->writer = NULL;
    if (is_dropped(self))
        return;
    end_reply(self);
    shutdown(descriptor_of(self), SHUT_WR);
    drain(self);
    move_to(self, &self->server->idle);
    uv_timer_start(&self->timer, on_timer, LINGER_MS, 0);
}

static bool send_piece(sidecar_connection *self, bool last)
{
    static const char headroom[LWS_PRE];
    const ksettle__buffer *body = &self->server->body;
    ksettle__buffer *packet = &self->server->packet;
    ksettle__buffer_clear(packet);
    ksettle__buffer_append(packet, headroom, sizeof headroom);
    sidecar_wire_put(packet, &self->framing, self->reply, body, last);
    if (body->failed || packet->failed)
        return false;
    return packet->size == LWS_PRE ||
           lws_write(self->writer, (unsigned char *)packet->data + LWS_PRE, packet->size - LWS_PRE,
                     LWS_WRITE_HTTP) >= 0;
}

/* Sends one piece, so that every client gets a turn. False when the connection is to close. */
static bool advance(sidecar_connection *self)
{
    if (!self->reply)
        return false;
    ksettle__buffer_clear(&self->server->body);
    const sidecar_step step = self->reply->produce(self->reply, &self->server->body);
    if (!send_piece(self, step == SIDECAR_DONE))
        return false;
    if (step == SIDECAR_DONE || (self->framing.head_only && self->framing.head_sent))
        end_reply(self);
    if (lws_partial_buffered(self->writer) || (self->reply && step == SIDECAR_MORE)) {
        await_client(self);
        return true;
    }
    if (!self->reply)
        return false;
    self->waiting = true;
    uv_timer_start(&self->timer, on_timer, self->reply->wait_ms, 0);
    return true;
}

static bool begin_reply(sidecar_connection *self, struct lws *wsi, const char *path)
{
    sidecar_server *server = self->server;
    if (is_dropped(self) || self->writer)
        return false;
    sidecar_reply *reply = sidecar_wire_route(server, wsi, path, &self->framing);
    if (reply && !sidecar_server_has_room(server, reply->share)) {
        free_reply(reply);
        reply = sidecar_reply_line(503, "too many requests of this kind at once");
    }
    if (!reply)
        return false;
    server->in_share[reply->share]++;
    reply->connection = self;
    self->reply = reply;
    self->writer = wsi;
    move_to(self, &server->busy);
    lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
    drain(self);
    return advance(self);
}

static int go_on_if(sidecar_connection *self, bool more)
{
    if (more)
        return 0;
    linger(self);
    return -1;
}

int sidecar_connection_on_lws(struct lws *wsi, enum lws_callback_reasons reason, void *user,
                              void *in, size_t size)
{
    sidecar_connection *self = wsi ? lws_get_opaque_user_data(wsi) : NULL;
    (void)user;
    (void)size;
    if (!self)
        return 0;
    switch (reason) {
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        /* It can only accept or hang up, but serves a request as plain if the name is gone. */
        *(char *)in = '\0';
        return 0;
    case LWS_CALLBACK_HTTP:
        if (go_on_if(self, begin_reply(self, wsi, in)))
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

static bool hand_to_lws(sidecar_connection *self)
{
    int size = SEND_BUFFER_SIZE;
    uv_send_buffer_size((uv_handle_t *)&self->socket, &size);
    uv_tcp_nodelay(&self->socket, true);
    const int copy = fcntl(descriptor_of(self), F_DUPFD_CLOEXEC, 0);
    struct lws *wsi = copy < 0 ? NULL : lws_adopt_socket_vhost(self->server->vhost, copy);
    if (!wsi)
        return false;
    lws_set_opaque_user_data(wsi, self);
    self->holds++;
    return true;
}

bool sidecar_connection_accept(sidecar_server *server)
{
    sidecar_connection *self = calloc(1, sizeof *self);
    if (!self)
        return false;
    self->server = server;
    self->holds = 2;
    server->connections++;
    ksettle__ring_append(&server->idle, &self->link);
    uv_tcp_init(server->context->loop, &self->socket);
    uv_timer_init(server->context->loop, &self->timer);
    self->socket.data = self->timer.data = self;
    uv_timer_start(&self->timer, on_timer, REQUEST_MS, 0);
    if (uv_accept((uv_stream_t *)&server->listener, (uv_stream_t *)&self->socket) != 0 ||
        !hand_to_lws(self))
        drop(self);
    return true;
}
