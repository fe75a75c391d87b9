#include "server/server.h"

#include "base/error.h"
#include "base/vector.h"
#include "client/net/lws_context.h"
#include "server/address.h"
#include "server/connection.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    MOST_CONNECTIONS = 512,
    FEWEST_CONNECTIONS = 16,
    FILES_PER_CONNECTION = 2,
    SPARE_FILES = 128, /* for the rest of the program */
    BACKLOG = 512,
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
    ksettle__server_clients clients;
    ksettle__vector routes;
    bool caller_waiting; /* the listener holds one that is not accepted yet */
    char address[KSETTLE__HOST_PORT_SIZE];
};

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

static ksettle__response *dispatch(const ksettle__server_request *request, void *arg)
{
    const ksettle__server *server = arg;
    const route_entry *entry = find_route(server, request->path);
    if (entry)
        return entry->route(request, entry->arg);

    ksettle__buffer paths = {0};
    for (size_t i = 0; i < server->routes.count; i++) {
        entry = server->routes.items[i];
        ksettle__buffer_printf(&paths, " %s", entry->path);
    }
    ksettle__response *response =
        ksettle__response_line(404, "the routes are:%s", ksettle__buffer_text(&paths));
    ksettle__buffer_free(&paths);
    return response;
}

static size_t find_capacity(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur <= SPARE_FILES)
        return FEWEST_CONNECTIONS;
    const rlim_t affordable = (files.rlim_cur - SPARE_FILES) / FILES_PER_CONNECTION;
    const size_t most = (size_t)KSETTLE__MIN(affordable, MOST_CONNECTIONS);
    return KSETTLE__MAX(most, FEWEST_CONNECTIONS);
}

/*
 * When all is full, the oldest idle connection makes way. The listener rests until that one has
 * gone, which gives those accepted before a turn to be read.
 */
static void admit(void *arg)
{
    ksettle__server *server = arg;
    ksettle__server_clients *clients = &server->clients;
    if (!server->caller_waiting)
        return;
    if (clients->count < clients->capacity)
        server->caller_waiting = !ksettle__server_clients_accept(
            clients, (uv_stream_t *)&server->listener, server->context.vhost);
    else
        ksettle__server_clients_drop_idlest(clients);
}

static void on_caller(uv_stream_t *listener, int status)
{
    ksettle__server *server = listener->data;
    if (status < 0)
        return;
    server->caller_waiting = true;
    admit(server);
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
        {.name = "http",
         .callback = ksettle__server_connection_on_lws,
         .tx_packet_size = 2 * KSETTLE__PIECE_SIZE},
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
        .fd_limit_per_thread = MOST_CONNECTIONS + 8, /* and a few of its own */
        .max_http_header_data = KSETTLE__REQUEST_HEAD_SIZE,
    };
    const int rc = listen_at(server, address);
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "cannot listen on %s: %s", address,
                             uv_strerror(rc));
    if (!ksettle__lws_context_open(&server->context, server->listener.loop, &info))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "cannot start libwebsockets; a server needs /dev/urandom and its "
                             "libuv plugin (on Debian, the package libwebsockets-evlib-uv)");
    return 0;
}

int ksettle__server_open(uv_loop_t *loop, const char *address, ksettle__server **out,
                         ksettle_error **error)
{
    *out = NULL;
    ksettle__server *server = calloc(1, sizeof *server);
    if (!server)
        return KSETTLE__NOMEM(error);
    ksettle__server_clients_init(&server->clients, find_capacity(), dispatch, admit, server);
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
    return server->clients.slow_readers;
}

static void on_closed(uv_handle_t *closer)
{
    ksettle__server *server = closer->data;
    for (size_t i = 0; i < server->routes.count; i++)
        free(server->routes.items[i]);
    ksettle__vector_free(&server->routes);
    ksettle__server_clients_free(&server->clients);
    free(server);
}

static void on_closing_turn(uv_idle_t *closer)
{
    ksettle__server *server = closer->data;
    if (server->clients.count == 0 && ksettle__lws_context_close_step(&server->context))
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
    ksettle__server_clients_drop_all(&server->clients);
}
