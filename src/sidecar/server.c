#include "sidecar/server.h"

#include "base/error.h"
#include "base/file.h"
#include "sidecar/address.h"
#include "sidecar/connection.h"

#include <sys/resource.h>

enum {
    MOST_CONNECTIONS = 512,
    FEWEST_CONNECTIONS = 16,
    FILES_PER_CONNECTION = 2,
    SPARE_FILES = 128, /* for watches, hooks and the status file */
    BACKLOG = 512,
    NEVER_S = 24 * 3600, /* connections keep their own time */
    TURNS_TO_CLOSE = 3,
};

bool sidecar_server_has_room(const sidecar_server *server, sidecar_share share)
{
    /* An eighth is left over, for brief replies alone. */
    static const size_t eighths[SIDECAR_SHARES] = {
        [SIDECAR_BRIEF] = 8, [SIDECAR_BULK] = 1, [SIDECAR_HELD] = 2, [SIDECAR_STREAM] = 4};
    return server->in_share[share] < server->capacity * eighths[share] / 8;
}

static size_t find_capacity(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return FEWEST_CONNECTIONS;
    const rlim_t usable = files.rlim_cur > SPARE_FILES ? files.rlim_cur - SPARE_FILES : 0;
    const size_t most = (size_t)KSETTLE__MIN(usable / FILES_PER_CONNECTION, MOST_CONNECTIONS);
    return KSETTLE__MAX(most, FEWEST_CONNECTIONS);
}

/*
 * When all is full, the oldest idle connection makes way. The listener rests until that one has
 * gone, which gives those accepted before a turn to be read.
 */
void sidecar_server_admit(sidecar_server *server)
{
    if (!server->caller_waiting)
        return;
    if (server->connections < server->capacity)
        server->caller_waiting = !sidecar_connection_accept(server);
    else if (!ksettle__ring_empty(&server->idle))
        sidecar_connection_drop(server->idle.next);
}

static void on_caller(uv_stream_t *listener, int status)
{
    sidecar_server *server = listener->data;
    if (status < 0)
        return;
    server->caller_waiting = true;
    sidecar_server_admit(server);
}

static int listen_at(sidecar_server *server, sidecar_address *address)
{
    const bool only_v6 = address->any.sa_family == AF_INET6 && !address->everywhere;
    int rc = uv_tcp_bind(&server->listener, &address->any, only_v6 ? UV_TCP_IPV6ONLY : 0);
    if (rc == UV_EAFNOSUPPORT && address->everywhere) {
        uv_ip4_addr("0.0.0.0", ntohs(address->v6.sin6_port), &address->v4);
        rc = uv_tcp_bind(&server->listener, &address->any, 0);
    }
    int size = sizeof address->v6;
    if (!rc && !(rc = uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_caller)))
        rc = uv_tcp_getsockname(&server->listener, &address->any, &size);
    return rc;
}

/* A walk goes from old to new, so this leaves the newest. */
static void note_polled_fd(uv_handle_t *handle, void *fd)
{
    if (handle->type == UV_POLL)
        uv_fileno(handle, fd);
}

static bool create_lws(sidecar_server *server)
{
    static const struct lws_protocols protocols[] = {
        {.name = "http",
         .callback = sidecar_connection_on_lws,
         .tx_packet_size = 2 * SIDECAR_PIECE_SIZE},
        {0},
    };
    void *loops[] = {server->context->loop};
    const struct lws_context_creation_info info = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .foreign_loops = loops,
        .pcontext = &server->lws,
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .http_proxy_address = "",
        .fd_limit_per_thread = MOST_CONNECTIONS + 8, /* and a few of its own */
        .max_http_header_data = SIDECAR_REQUEST_SIZE,
        .timeout_secs = NEVER_S,
    };
    lws_set_log_level(0, NULL);
    server->lws = lws_create_context(&info);
    uv_walk(server->context->loop, note_polled_fd, &server->wake_fd);
    return server->lws && (server->vhost = lws_create_vhost(server->lws, &info));
}

int sidecar_server_start(sidecar_server *server, sidecar_context *context, sidecar_route_fn route,
                         void *arg, ksettle_error **error)
{
    *server = (sidecar_server){
        .context = context, .route = route, .arg = arg, .capacity = find_capacity()};
    ksettle__ring_init(&server->idle);
    ksettle__ring_init(&server->busy);
    uv_tcp_init(context->loop, &server->listener);
    uv_idle_init(context->loop, &server->closer);
    server->listener.data = server->closer.data = server;

    sidecar_address address;
    const char *wanted = context->opts.listen;
    const int rc =
        sidecar_address_parse(wanted, &address) ? listen_at(server, &address) : UV_EINVAL;
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot listen on %s: %s", wanted,
                             uv_strerror(rc));
    if (!ksettle__file_has_urandom() || !create_lws(server))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "cannot start libwebsockets; --listen needs /dev/urandom and its "
                             "libuv plugin (on Debian, the package libwebsockets-evlib-uv)");
    char name[SIDECAR_ADDRESS_SIZE];
    sidecar_address_format(&address, name);
    sidecar_notice(context, "listening on http://%s", name);
    return 0;
}

/* On a foreign loop, one lws_context_destroy() closes its handles and a later one frees it. */
static void on_closing_turn(uv_idle_t *closer)
{
    sidecar_server *server = closer->data;
    if (server->connections > 0)
        return;
    const unsigned turn = server->closing_turns++;
    if (server->lws && (turn == 0 || turn >= TURNS_TO_CLOSE))
        lws_context_destroy(server->lws);
    /* It has closed this, and will again as the turn ends, whoever has the number by then. */
    if (LWS_LIBRARY_VERSION_NUMBER < 4002000 && turn == 0 && server->lws)
        ksettle__file_occupy(server->wake_fd);
    if (server->lws && turn < 2 * TURNS_TO_CLOSE)
        return;
    ksettle__buffer_free(&server->body);
    ksettle__buffer_free(&server->packet);
    uv_close((uv_handle_t *)closer, NULL);
}

void sidecar_server_close(sidecar_server *server)
{
    if (!server->context)
        return;
    server->caller_waiting = false;
    uv_close((uv_handle_t *)&server->listener, NULL);
    KSETTLE__RING_EACH (link, &server->busy)
        sidecar_connection_drop(link);
    KSETTLE__RING_EACH (link, &server->idle)
        sidecar_connection_drop(link);
    uv_idle_start(&server->closer, on_closing_turn);
}
