#include "support/fleet.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
    PONG = 0x8A /* unasked, as nothing here reads the pings */
};

static size_t size;
static atomic_size_t changes_wanted;
static atomic_size_t visitors_wanted;
static atomic_bool stopping;

static void put_deployment(ksettle__buffer *out, size_t index, size_t generation)
{
    ksettle__buffer_printf(
        out,
        "{\"apiVersion\":\"apps/v1\",\"kind\":\"Deployment\",\"metadata\":{\"namespace\":"
        "\"default\",\"name\":\"app-%zu\",\"uid\":\"u%zu\",\"resourceVersion\":\"%zu\","
        "\"generation\":%zu},\"spec\":{\"replicas\":2},\"status\":{\"observedGeneration\":%zu,"
        "\"replicas\":2,\"updatedReplicas\":2,\"readyReplicas\":2,\"availableReplicas\":2,"
        "\"conditions\":[{\"type\":\"Available\",\"status\":\"True\",\"message\":\"%*s\"}]}}",
        index, index, generation, generation, generation, generation > 1 ? 500 : 0, "");
}

static void send_list(peer *client, ksettle__buffer *text)
{
    ksettle__buffer_puts(text, "{\"apiVersion\":\"apps/v1\",\"kind\":\"DeploymentList\","
                               "\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[");
    for (size_t i = 0; i < size; i++) {
        ksettle__buffer_puts(text, i ? "," : "");
        put_deployment(text, i, 1);
    }
    ksettle__buffer_puts(text, "]}");
    peer_reply(client, 200, NULL, text->data);
}

static bool send_event(peer *client, ksettle__buffer *text, const char *type, size_t index,
                       size_t generation)
{
    ksettle__buffer_clear(text);
    ksettle__buffer_printf(text, "{\"type\":\"%s\",\"object\":", type);
    put_deployment(text, index, generation);
    ksettle__buffer_puts(text, "}");
    return peer_stream_send(client, text->data);
}

static void send_changes(peer *client, ksettle__buffer *text)
{
    size_t changes = 0;
    size_t visitors = 0;
    for (bool connected = true; connected && !stopping;) {
        if (visitors < visitors_wanted) {
            const size_t index = size + visitors++;
            connected = send_event(client, text, "ADDED", index, 1) &&
                        send_event(client, text, "DELETED", index, 2);
        } else if (changes < changes_wanted) {
            connected = send_event(client, text, "MODIFIED", 0, 1 + ++changes);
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
        send_changes(client, &text);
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
