#include "client/runtime/client.h"

#include "base/error.h"
#include "base/text.h"
#include "client/core/reflector.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MAX_BACKOFF_MS = 30000
};

static void free_client(ksettle_client *client)
{
    free(client->name);
    free(client->user_agent);
    free(client);
}

static uint32_t or_default(uint32_t option, uint32_t fallback)
{
    if (option)
        return option;
    return fallback;
}

static int take_settings(ksettle_client *client, const ksettle_client_opts *opts,
                         ksettle_error **error)
{
    if (opts->watch_transport > KSETTLE_TRANSPORT_HTTP)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a client option has a value that is not known");
    if (!(client->name = strdup(ksettle__text_or(opts->name, "ksettle"))))
        return KSETTLE__NOMEM(error);
    ksettle__text_make_plain(client->name);
    if (!(client->user_agent =
              ksettle__text_new("User-Agent: %s/" KSETTLE_VERSION " (libksettle)", client->name)))
        return KSETTLE__NOMEM(error);

    client->logger = (ksettle__logger){opts->on_log, opts->arg, opts->on_log_record};
    if (!opts->on_log && !opts->on_log_record)
        client->logger.on_record = ksettle__log_warnings;
    client->random.state = uv_hrtime() ^ (uint64_t)uv_os_getpid() << 40 ^ (uintptr_t)client;
    client->writes.per_second = opts->writes_per_second;
    client->writes.burst = or_default(opts->write_burst, opts->writes_per_second);
    client->watch_transport = opts->watch_transport;
    client->json_only = opts->json_only;
    client->request_timeout_ms = or_default(opts->request_timeout_ms, KSETTLE__SILENCE_MS);
    client->max_backoff_ms = or_default(opts->max_backoff_ms, DEFAULT_MAX_BACKOFF_MS);
    return 0;
}

static int open_net(ksettle_client *client, ksettle_error **error)
{
    const ksettle__endpoint *endpoint = ksettle__connection_endpoint(client->connection);
    const ksettle__net_opts opts = {
        .url = endpoint->server,
        .proxy_url = endpoint->proxy_url,
        .tls_server_name = endpoint->tls_server_name,
        .insecure = endpoint->insecure,
        .logger = client->logger,
    };
    client->compress = !endpoint->disable_compression;
    return ksettle__net_new(client->loop, &opts, &client->net, error);
}

int ksettle_client_new(uv_loop_t *loop, const ksettle_client_opts *given, ksettle_client **out,
                       ksettle_error **error)
{
    ksettle_client_opts opts;
    *out = NULL;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc)
        return rc;
    ksettle_client *client = calloc(1, sizeof *client);
    if (!client)
        return KSETTLE__NOMEM(error);
    client->loop = loop;
    if ((rc = take_settings(client, &opts, error)) ||
        (rc = ksettle__connection_load(loop, &opts, &client->logger, &client->connection, error))) {
        free_client(client);
        return rc;
    }
    if ((rc = open_net(client, error))) {
        ksettle__connection_close(client->connection);
        free_client(client);
        return rc;
    }
    ksettle__ring_init(&client->children);
    ksettle__ring_init(&client->feeds);
    ksettle__ring_init(&client->awaiting_credential);
    ksettle__ring_init(&client->awaiting_turn);
    ksettle__discovery_init(&client->discovery);
    ksettle__dispatcher_init(&client->dispatcher, loop);
    *out = client;
    return 0;
}

/* Last of all, since callbacks that are still to come may ask for the server or the namespace. */
static void on_dispatcher_closed(ksettle__dispatcher *dispatcher)
{
    ksettle_client *client = KSETTLE__CONTAINER(dispatcher, ksettle_client, dispatcher);
    ksettle__net_close(client->net);
    ksettle__connection_close(client->connection);
    ksettle__catalog_free(&client->discovery.catalog);
    free_client(client);
}

void ksettle_client_close(ksettle_client *client)
{
    if (!client || client->closing)
        return;
    client->closing = true;
    while (!ksettle__ring_empty(&client->children)) {
        ksettle__child *newest =
            KSETTLE__CONTAINER(client->children.previous, ksettle__child, link);
        ksettle__child_detach(newest);
        newest->close(newest);
    }
    ksettle__dispatcher_close(&client->dispatcher, on_dispatcher_closed);
}

int ksettle__child_attach(ksettle_client *client, ksettle__child *child,
                          void (*close)(ksettle__child *child), ksettle_error **error)
{
    ksettle__ring_init(&child->link);
    if (client->closing)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the client is closing");
    /* A host that steps the loop from its own poll may not have done so for minutes. */
    uv_update_time(client->loop);
    child->close = close;
    ksettle__ring_append(&client->children, &child->link);
    return 0;
}

void ksettle__child_detach(ksettle__child *child)
{
    ksettle__ring_remove(&child->link);
}

uv_loop_t *ksettle_client_loop(const ksettle_client *client)
{
    return client->loop;
}

const char *ksettle_client_namespace(const ksettle_client *client)
{
    return ksettle__connection_endpoint(client->connection)->ns;
}

const char *ksettle__client_server(const ksettle_client *client)
{
    return ksettle__net_url(client->net);
}

const ksettle__logger *ksettle__client_logger(const ksettle_client *client)
{
    return &client->logger;
}

bool ksettle__client_server_time(const ksettle_client *client, int64_t *unix_ms)
{
    if (client->server_date_s == 0)
        return false;
    const uint64_t since_ms = (uv_hrtime() - client->server_date_at_ns) / 1000000;
    *unix_ms = client->server_date_s * 1000 + (int64_t)since_ms;
    return true;
}

ksettle__random *ksettle__client_random(ksettle_client *client)
{
    return &client->random;
}
