#include "support/server.h"

#include "base/vector.h"
#include "support/kubeconfig.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <arpa/inet.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct server {
    server_opts opts;
    SSL_CTX *tls;
    int listener;
    int port;
    pthread_t acceptor;

    pthread_mutex_t lock; /* guards the rest */
    size_t accepted;
    ksettle__vector open;     /* of connection */
    ksettle__vector ended;    /* of connection, whose threads are still to be joined */
    ksettle__vector requests; /* of http_request */
};

typedef struct connection {
    server *owner;
    peer *client;
    pthread_t thread;
} connection;

static void *copy_of(const void *value, size_t size)
{
    void *copy = malloc(size);
    if (!copy)
        abort();
    return memcpy(copy, value, size);
}

static void answer_requests(server *self, peer *client)
{
    for (http_request request; peer_read_request(client, &request);) {
        pthread_mutex_lock(&self->lock);
        ksettle__vector_push(&self->requests, copy_of(&request, sizeof request));
        pthread_mutex_unlock(&self->lock);
        self->opts.handler(client, &request, self->opts.arg);
    }
}

static void *serve(void *arg)
{
    connection *accepted = arg;
    server *self = accepted->owner;
    peer *client = accepted->client;
    if (!self->tls || peer_accept(client, self->tls)) {
        if (self->opts.on_connection)
            self->opts.on_connection(client, self->opts.arg);
        else
            answer_requests(self, client);
    }
    pthread_mutex_lock(&self->lock);
    ksettle__vector_remove(&self->open, accepted);
    ksettle__vector_push(&self->ended, accepted);
    peer_free(client);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void join_ended(server *self)
{
    while (self->ended.count) {
        connection *ended = self->ended.items[--self->ended.count];
        pthread_join(ended->thread, NULL);
        free(ended);
    }
}

/* A waiting accept() holds a descriptor's number, which would disturb tests that count them. */
static int next_connection(int listener)
{
    poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, -1);
    return accept4(listener, NULL, NULL, SOCK_CLOEXEC);
}

static void *accept_connections(void *arg)
{
    /* Signals are for the test's own thread, and OpenSSL's writes would raise SIGPIPE. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);

    server *self = arg;
    for (int fd; (fd = next_connection(self->listener)) >= 0;) {
        connection *accepted =
            copy_of(&(connection){.owner = self, .client = peer_new(fd)}, sizeof *accepted);
        pthread_mutex_lock(&self->lock);
        join_ended(self);
        accepted->client->number = self->accepted++;
        ksettle__vector_push(&self->open, accepted);
        if (pthread_create(&accepted->thread, NULL, serve, accepted))
            abort();
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

static void listen_on_loopback(server *self)
{
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    struct sockaddr *address = self->opts.ipv6 ? (struct sockaddr *)&v6 : (struct sockaddr *)&v4;
    socklen_t size = self->opts.ipv6 ? sizeof v6 : sizeof v4;

    self->listener = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_eq(bind(self->listener, address, size), 0);
    ck_assert_int_eq(listen(self->listener, SOMAXCONN), 0);
    ck_assert_int_eq(getsockname(self->listener, address, &size), 0);
    self->port = ntohs(self->opts.ipv6 ? v6.sin6_port : v4.sin_port);
}

static void make_certificate(server *self)
{
    self->opts.certificate = scratch_path(textf("server-%d.crt", self->port));
    self->opts.key = scratch_path(textf("server-%d.key", self->port));
    shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -days 1 "
          "-subj /CN=scripted-%d -addext subjectAltName=IP:127.0.0.1,IP:::1,DNS:localhost "
          "-out '%s' -keyout '%s'",
          self->port, self->opts.certificate, self->opts.key);
}

static SSL_CTX *new_tls_context(const server_opts *opts)
{
    SSL_CTX *tls = SSL_CTX_new(TLS_server_method());
    ck_assert_int_eq(SSL_CTX_use_certificate_chain_file(tls, opts->certificate), 1);
    ck_assert_int_eq(SSL_CTX_use_PrivateKey_file(tls, opts->key, SSL_FILETYPE_PEM), 1);
    if (opts->client_ca) {
        ck_assert_int_eq(SSL_CTX_load_verify_file(tls, opts->client_ca), 1);
        SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
        SSL_CTX_set_num_tickets(tls, 0); /* each connection must show its certificate */
    }
    return tls;
}

server *server_start(const server_opts *opts)
{
    server *self = copy_of(&(server){.opts = *opts}, sizeof *self);
    pthread_mutex_init(&self->lock, NULL);
    listen_on_loopback(self);
    if (opts->tls && !opts->certificate)
        make_certificate(self);
    if (self->opts.certificate)
        self->tls = new_tls_context(&self->opts);
    ck_assert_int_eq(pthread_create(&self->acceptor, NULL, accept_connections, self), 0);
    return self;
}

void server_stop(server *self)
{
    shutdown(self->listener, SHUT_RDWR);
    pthread_join(self->acceptor, NULL);
    close(self->listener);
    server_cut(self);
    wait_until(server_open_connections(self) == 0);
    join_ended(self);

    for (size_t i = 0; i < self->requests.count; i++) {
        request_free(self->requests.items[i]);
        free(self->requests.items[i]);
    }
    ksettle__vector_free(&self->requests);
    ksettle__vector_free(&self->open);
    ksettle__vector_free(&self->ended);
    SSL_CTX_free(self->tls);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

void server_cut(server *self)
{
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->open.count; i++) {
        const connection *open = self->open.items[i];
        peer_cut(open->client);
    }
    pthread_mutex_unlock(&self->lock);
}

int server_port(const server *self)
{
    return self->port;
}

const char *server_url(const server *self)
{
    return textf("%s://%s:%d", self->tls ? "https" : "http",
                 self->opts.ipv6 ? "[::1]" : "127.0.0.1", self->port);
}

const char *server_certificate(const server *self)
{
    return self->opts.certificate;
}

const char *server_kubeconfig(const server *self)
{
    return kubeconfig_write(&(kubeconfig_opts){
        .url = server_url(self), .ca = self->opts.certificate, .token = "secret", .ns = "default"});
}

/* Counts matching requests, but stops at `index`, and then gives that one. */
static size_t scan(server *self, const char *pattern, size_t index, const http_request **found)
{
    size_t count = 0;
    *found = NULL;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->requests.count && !*found; i++)
        if (request_matches(self->requests.items[i], pattern) && count++ == index)
            *found = self->requests.items[i];
    pthread_mutex_unlock(&self->lock);
    return count;
}

size_t server_count(server *self, const char *pattern)
{
    const http_request *none;
    return scan(self, pattern, SIZE_MAX, &none);
}

const char *server_request(server *self, const char *pattern, size_t index)
{
    const http_request *found;
    scan(self, pattern, index, &found);
    return found ? textf("%s%s", found->head, found->body) : NULL;
}

static size_t read_locked(server *self, const size_t *count)
{
    pthread_mutex_lock(&self->lock);
    const size_t value = *count;
    pthread_mutex_unlock(&self->lock);
    return value;
}

size_t server_connections(server *self)
{
    return read_locked(self, &self->accepted);
}

size_t server_open_connections(server *self)
{
    return read_locked(self, &self->open.count);
}
