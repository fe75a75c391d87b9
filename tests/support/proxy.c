#include "support/proxy.h"

#include "base/macros.h"
#include "support/cluster.h"
#include "support/kubeconfig.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct proxy {
    proxy_mode mode;
    server *front;
    int upstream_port;
    SSL_CTX *upstream_tls; /* NULL where bytes pass unread */
    const char *token;     /* for requests that have none, or NULL */

    atomic_bool is_frozen;
    atomic_bool is_down;
    atomic_size_t abandoned; /* the connections numbered below this */
    atomic_size_t faults;
    atomic_size_t stalls;
    atomic_uint clearings;

    pthread_mutex_t lock; /* guards the rest */
    proxy_rule rules[16];
    unsigned uses[16];
    size_t rule_count;
};

/* One request and its reply, or all of a connection that is not read. */
typedef struct exchange {
    proxy *owner;
    peer *client;
    bool is_two_way;
    bool has_rule;
    proxy_rule rule;
    unsigned clearings; /* when the rule was taken */
    size_t passed;      /* bytes of the reply */
} exchange;

static bool is_ruled(const exchange *flow, proxy_action action)
{
    return flow->has_rule && flow->rule.action == action;
}

static void take_rule(exchange *flow, const http_request *request)
{
    proxy *self = flow->owner;
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->rule_count && !flow->has_rule; i++) {
        const proxy_rule *rule = &self->rules[i];
        if ((rule->times && self->uses[i] == rule->times) ||
            !request_matches(request, rule->match) ||
            (rule->unless && request_matches(request, rule->unless)))
            continue;
        self->uses[i]++;
        self->faults++;
        flow->has_rule = true;
        flow->rule = *rule;
        flow->rule.bytes += (self->uses[i] - 1) * rule->step;
        flow->clearings = self->clearings;
    }
    pthread_mutex_unlock(&self->lock);
}

static bool is_stalled(const exchange *flow)
{
    return is_ruled(flow, PROXY_STALL) && flow->clearings == flow->owner->clearings;
}

static bool is_held(const exchange *flow)
{
    return flow->owner->is_frozen || flow->client->number < flow->owner->abandoned;
}

/* False if the client leaves first. */
static bool wait_while(bool (*condition)(const exchange *), const exchange *flow)
{
    while (condition(flow))
        if (poll(&(struct pollfd){flow->client->fd, POLLRDHUP, 0}, 1, 5) != 0)
            return false;
    return !flow->owner->is_down;
}

static bool pass_on(peer *from, peer *to, size_t size)
{
    const bool passed = peer_write(to, from->unread.data, size);
    ksettle__buffer_consume(&from->unread, size);
    return passed;
}

static void edit_in_place(ksettle__buffer *bytes, const proxy_rule *rule)
{
    const size_t size = strlen(rule->original);
    for (char *at = bytes->data;
         at && (at = memmem(at, bytes->size - (size_t)(at - bytes->data), rule->original, size));
         at += size)
        memcpy(at, rule->replacement, size);
}

static bool pass_reply(exchange *flow)
{
    peer *upstream = flow->client->upstream;
    if (is_ruled(flow, PROXY_EDIT_REPLY))
        edit_in_place(&upstream->unread, &flow->rule);

    const bool has_limit = is_ruled(flow, PROXY_CUT) || is_stalled(flow);
    if (has_limit && flow->passed + upstream->unread.size > flow->rule.bytes) {
        if (!pass_on(upstream, flow->client, flow->rule.bytes - flow->passed) ||
            is_ruled(flow, PROXY_CUT))
            return false;
        flow->owner->stalls++;
        if (!wait_while(is_stalled, flow))
            return false;
    }
    flow->passed += upstream->unread.size;
    return pass_on(upstream, flow->client, upstream->unread.size);
}

/*
 * Replies are not parsed. No client here pipelines, so one is over when the client speaks again.
 * False if the connection is over too.
 */
static bool relay(exchange *flow)
{
    peer *client = flow->client;
    peer *upstream = client->upstream;
    for (;;) {
        struct pollfd sides[] = {{client->fd, POLLIN, 0}, {upstream->fd, POLLIN, 0}};
        if (poll(sides, 2, -1) < 0 || !wait_while(is_held, flow))
            return false;
        if (sides[1].revents) {
            if (!peer_receive(upstream) || !pass_reply(flow))
                return false;
        } else if (!flow->is_two_way) {
            return true;
        }
        if (sides[0].revents && flow->is_two_way &&
            !(peer_receive(client) && pass_on(client, upstream, client->unread.size)))
            return false;
    }
}

static bool connect_upstream(const exchange *flow)
{
    peer *client = flow->client;
    if (!client->upstream)
        client->upstream = peer_connect(flow->owner->upstream_port, flow->owner->upstream_tls);
    return client->upstream != NULL;
}

static bool is_dropped(const exchange *flow, const char *line)
{
    return strncasecmp(line, "Expect:", 7) == 0 ||
           (is_ruled(flow, PROXY_STRIP_UPGRADE) &&
            (strncasecmp(line, "Upgrade:", 8) == 0 || strncasecmp(line, "Connection:", 11) == 0));
}

static bool forward(exchange *flow, const http_request *request)
{
    const char *head = request->head;
    const char *at = is_ruled(flow, PROXY_EDIT_REQUEST) ? strstr(head, flow->rule.original) : NULL;
    if (at)
        head = textf("%.*s%s%s", (int)(at - head), head, flow->rule.replacement,
                     at + strlen(flow->rule.original));

    const bool signs = flow->owner->token && !request_matches(request, "\nAuthorization:");
    ksettle__buffer bytes = {0};
    for (size_t size; *head; head += size) {
        size = strcspn(head, "\n") + 1;
        if (signs && *head == '\r')
            ksettle__buffer_printf(&bytes, "Authorization: Bearer %s\r\n", flow->owner->token);
        if (!is_dropped(flow, head))
            ksettle__buffer_append(&bytes, head, size);
    }
    ksettle__buffer_append(&bytes, request->body, request->body_size);
    const bool sent = peer_write(flow->client->upstream, bytes.data, bytes.size);
    ksettle__buffer_free(&bytes);
    flow->is_two_way =
        request_matches(request, "\nUpgrade:") && !is_ruled(flow, PROXY_STRIP_UPGRADE);
    return sent;
}

static bool open_tunnel(exchange *flow)
{
    static const char reply[] = "HTTP/1.1 200 Connection established\r\n\r\n";
    flow->is_two_way = true;
    return peer_write(flow->client, reply, strlen(reply));
}

static bool answer(const exchange *flow)
{
    const proxy_rule *rule = &flow->rule;
    char status[200];
    snprintf(status, sizeof status,
             "{\"kind\":\"Status\",\"apiVersion\":\"v1\",\"status\":\"Failure\","
             "\"message\":\"injected by the proxy\",\"code\":%d}",
             rule->status);
    return peer_reply(flow->client, rule->status, rule->headers, rule->body ? rule->body : status);
}

static bool end_watch(const exchange *flow, const http_request *request)
{
    return peer_stream_start(flow->client, request) &&
           (!flow->rule.body || peer_stream_send(flow->client, flow->rule.body)) &&
           peer_stream_end(flow->client);
}

static bool carry_out(exchange *flow, const http_request *request)
{
    if (!wait_while(is_held, flow))
        return false;
    take_rule(flow, request);
    if (is_ruled(flow, PROXY_ANSWER))
        return answer(flow);
    if (is_ruled(flow, PROXY_END_WATCH))
        return end_watch(flow, request);
    return connect_upstream(flow) &&
           (flow->owner->mode == PROXY_CONNECT ? open_tunnel(flow) : forward(flow, request)) &&
           relay(flow);
}

static void on_request(peer *client, const http_request *request, void *arg)
{
    if (!carry_out(&(exchange){.owner = arg, .client = client}, request))
        peer_cut(client);
}

static void on_connection(peer *client, void *arg)
{
    exchange flow = {.owner = arg, .client = client, .is_two_way = true};
    if (wait_while(is_held, &flow) && connect_upstream(&flow))
        relay(&flow);
}

proxy *proxy_start(proxy_mode mode)
{
    proxy *self = scratch_keep(calloc(1, sizeof *self));
    self->mode = mode;
    self->upstream_port = (int)strtol(strrchr(cluster_url(), ':') + 1, NULL, 10);
    if (mode == PROXY_HTTPS || mode == PROXY_HTTP)
        self->upstream_tls = SSL_CTX_new(TLS_client_method());
    if (mode == PROXY_HTTP)
        self->token = file_text(cluster_file("admin.token"));
    pthread_mutex_init(&self->lock, NULL);
    self->front = server_start(&(server_opts){
        .handler = on_request,
        .on_connection = mode == PROXY_TCP ? on_connection : NULL,
        .arg = self,
        .certificate = mode == PROXY_HTTPS ? cluster_file("server.crt") : NULL,
        .key = cluster_file("server.key"),
    });
    return self;
}

void proxy_stop(proxy *self)
{
    server_stop(self->front);
    SSL_CTX_free(self->upstream_tls);
    pthread_mutex_destroy(&self->lock);
}

const char *proxy_url(const proxy *self)
{
    return self->mode == PROXY_TCP ? textf("https://127.0.0.1:%d", server_port(self->front))
                                   : server_url(self->front);
}

const char *proxy_kubeconfig(const proxy *self)
{
    const bool tunnels = self->mode == PROXY_CONNECT;
    return kubeconfig_write(&(kubeconfig_opts){
        .url = tunnels ? cluster_url() : proxy_url(self),
        .ca = cluster_file("ca.crt"),
        .token = file_text(cluster_file("admin.token")),
        .ns = cluster_namespace(),
        .proxy_url = tunnels ? proxy_url(self) : NULL,
    });
}

void proxy_add(proxy *self, proxy_rule rule)
{
    ck_assert(rule.action != PROXY_EDIT_REPLY || strlen(rule.original) == strlen(rule.replacement));
    ck_assert_uint_lt(self->rule_count, KSETTLE__COUNT(self->rules));
    pthread_mutex_lock(&self->lock);
    self->uses[self->rule_count] = 0;
    self->rules[self->rule_count++] = rule;
    pthread_mutex_unlock(&self->lock);
}

void proxy_clear(proxy *self)
{
    pthread_mutex_lock(&self->lock);
    self->rule_count = 0;
    self->clearings++;
    pthread_mutex_unlock(&self->lock);
}

size_t proxy_faults(proxy *self)
{
    return self->faults;
}

size_t proxy_stalls(proxy *self)
{
    return self->stalls;
}

size_t proxy_count(proxy *self, const char *pattern)
{
    return server_count(self->front, pattern);
}

server *proxy_server(proxy *self)
{
    return self->front;
}

void proxy_cut(proxy *self)
{
    server_cut(self->front);
}

void proxy_abandon(proxy *self)
{
    self->abandoned = server_connections(self->front);
}

void proxy_freeze(proxy *self, bool frozen)
{
    self->is_frozen = frozen;
}

void proxy_set_down(proxy *self, bool down)
{
    self->is_down = down;
    if (down)
        proxy_cut(self);
}
