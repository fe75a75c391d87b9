#include "support/fleet.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PONG = 0x8A /* unasked, as nothing here reads the pings */
};

static size_t size;
static atomic_size_t changes_wanted;
static atomic_size_t visitors_wanted;
static atomic_bool stopping;

static void put_deployment(ksettle__buffer *out, size_t index, size_t generation, size_t version)
{
    ksettle__buffer_printf(
        out,
        "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{\"namespace\":"
        "\"default\",\"name\":\"app-%zu\",\"uid\":\"u%zu\",\"resourceVersion\":\"%zu\","
        "\"generation\":%zu},\"spec\":{\"replicas\":2},\"status\":{\"observedGeneration\":%zu,"
        "\"replicas\":2,\"updatedReplicas\":2,\"readyReplicas\":2,\"availableReplicas\":2,"
        "\"conditions\":[{\"type\":\"Available\",\"status\":\"True\",\"message\":\"%*s\"}]}}",
        index, index, version, generation, generation, generation > 1 ? 500 : 0, "");
}

static void send_list(peer *client, ksettle__buffer *text)
{
    ksettle__buffer_puts(text, "{\"apiVersion\":\"apps/v1\",\"kind\":\"DeploymentList\","
                               "\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[");
    for (size_t i = 0; i < size; i++) {
        ksettle__buffer_puts(text, i ? "," : "");
        put_deployment(text, i, 1, 1);
    }
    ksettle__buffer_puts(text, "]}");
    peer_reply(client, 200, NULL, text->data);
}

static bool send_event(peer *client, ksettle__buffer *text, const char *type, size_t index,
                       size_t generation, size_t version)
{
    ksettle__buffer_clear(text);
    ksettle__buffer_printf(text, "{\"type\":\"%s\",\"object\":", type);
    put_deployment(text, index, generation, version);
    ksettle__buffer_puts(text, "}");
    return peer_stream_send(client, text->data);
}

/* A client may move a busy watch to a new connection, so this goes on from the version that it has.
 */
static void send_changes(peer *client, const http_request *request, ksettle__buffer *text)
{
    const char *since = strstr(request->head, "resourceVersion=");
    size_t version = since ? strtoul(since + strlen("resourceVersion="), NULL, 10) : 1;
    for (bool connected = true; connected && !stopping;) {
        const size_t sent = version - 1;
        if (sent < 2 * visitors_wanted) {
            const char *type = sent % 2 ? "DELETED" : "ADDED";
            connected = send_event(client, text, type, size + sent / 2, 1 + sent % 2, ++version);
        } else if (sent < changes_wanted) {
            version++;
            connected = send_event(client, text, "MODIFIED", 0, version, version);
        } else {
            usleep(20 * 1000);
            connected = !client->is_websocket || peer_send_frame(client, PONG, "", 0);
        }
    }
}

static void handle(peer *client, const http_request *request, void *arg)
{
    ksettle__buffer text = {0};
    (void)arg;
    if (!request_matches(request, "watch="))
        send_list(client, &text);
    else if (peer_stream_start(client, request))
        send_changes(client, request, &text);
    ksettle__buffer_free(&text);
}

server *fleet_start(size_t count)
{
    size = count;
    return server_start(&(server_opts){.handler = handle});
}

void fleet_change(size_t count)
{
    changes_wanted += count;
}

void fleet_visit(size_t count)
{
    visitors_wanted += count;
}

void fleet_stop(server *api)
{
    stopping = true;
    server_stop(api);
}
