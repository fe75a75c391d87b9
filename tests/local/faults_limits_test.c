/* What no real server would send: events past the limits, and more than a consumer can take. */
#include "support/loop.h"
#include "support/observer.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    MIB = 1024 * 1024
};

static const ksettle_transport transports[] = {KSETTLE_TRANSPORT_WEBSOCKET, KSETTLE_TRANSPORT_HTTP};

static atomic_size_t bytes_sent;

static const char *repeated(char byte, size_t count)
{
    return memset(scratch_keep(calloc(count + 1, 1)), byte, count);
}

static char *event_with(size_t version, const char *data)
{
    char *text;
    if (asprintf(&text,
                 "{\"type\":\"MODIFIED\",\"object\":{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\","
                 "\"metadata\":{\"namespace\":\"default\",\"name\":\"a\",\"uid\":\"u\","
                 "\"resourceVersion\":\"%zu\"},\"data\":%s}}",
                 version, data) < 0)
        abort();
    return text;
}

/* True if it was a watch, which is now open. */
static bool answer_or_open(peer *client, const http_request *request)
{
    if (request_matches(request, "watch="))
        return peer_stream_start(client, request);
    peer_reply(client, 200, NULL,
               "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMapList\","
               "\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[]}");
    return false;
}

static void send_one_event(peer *client, const http_request *request, void *data)
{
    if (answer_or_open(client, request)) {
        peer_stream_send(client, scratch_keep(event_with(2, data)));
        peer_hold(client);
    }
}

static const char *text_of_size(size_t size)
{
    return textf("{\"k\":\"%s\"}", repeated('x', size));
}

static const char *nested(size_t depth)
{
    return textf("%s%s", repeated('[', depth), repeated(']', depth));
}

/* Gives the error's message, or NULL if the object was taken. */
static const char *deliver(const char *data, ksettle_transport transport)
{
    server *api = server_start(&(server_opts){.handler = send_one_event, .arg = (void *)data});
    observer *seen = observer_start(
        &(observer_opts){server_kubeconfig(api), .transport = transport, .max_backoff_ms = 30000});
    run_until(seen->errors || observer_has(seen, "a"));
    const char *message = NULL;
    if (seen->errors) {
        message = textf("%s", ksettle_error_message(seen->error));
        ck_assert_msg(ksettle_error_code(seen->error) == KSETTLE_ELIMIT, "%s", message);
        run_until(seen->stales);
    }
    observer_stop(seen);
    loop_close();
    server_stop(api);
    return message;
}

START_TEST(an_event_past_16_mib_is_refused)
{
    ck_assert_pstr_eq(deliver(text_of_size(16 * MIB - 1024), transports[_i]), NULL);
    assert_contains(deliver(text_of_size(16 * MIB + 1), transports[_i]), "16 MiB");
}
END_TEST

START_TEST(an_event_past_1000_levels_is_refused)
{
    ck_assert_pstr_eq(deliver(nested(990), transports[_i]), NULL);
    assert_contains(deliver(nested(1001), transports[_i]), "levels");
    assert_contains(deliver(nested(MIB), transports[_i]), "levels");
}
END_TEST

static void flood(peer *client, const http_request *request, void *data)
{
    bool is_open = answer_or_open(client, request);
    for (size_t version = 2; is_open && bytes_sent < 256 * MIB; version++) {
        char *event = event_with(version, data);
        is_open = peer_stream_send(client, event);
        bytes_sent += strlen(event);
        free(event);
    }
}

static void consume_slowly(ksettle_informer *informer, const ksettle_object *before,
                           const ksettle_object *after, void *count)
{
    (void)informer, (void)before;
    const size_t taken = ++*(size_t *)count;
    ck_assert_str_eq(ksettle_object_resource_version(after), textf("%zu", taken + 2));
    uv_sleep(10); /* the stimulus: a consumer that is slower than the server */
}

START_TEST(a_slow_consumer_holds_the_server_back)
{
    enum {
        IN_TRANSIT = 32 * MIB /* most of which is the kernel's */
    };
    const size_t event_size = _i / 2 ? MIB / 4 : MIB / 32;
    const size_t events = _i / 2 ? 80 : 250;
    server *api =
        server_start(&(server_opts){.handler = flood, .arg = (void *)text_of_size(event_size)});
    size_t taken = 0;
    ksettle_client *client;
    ck_assert_int_eq(
        ksettle_client_new(test_loop(),
                           KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = server_kubeconfig(api),
                                        .watch_transport = transports[_i % 2]),
                           &client, NULL),
        0);
    ck_assert_int_eq(
        ksettle_informer_start(client,
                               KSETTLE_OPTS(ksettle_informer_opts, .resource = "configmaps",
                                            .detail = KSETTLE_DETAIL_WHOLE,
                                            .on_modified = consume_slowly, .arg = &taken),
                               NULL, NULL),
        0);

    run_until(taken >= events);
    ck_assert_uint_lt(bytes_sent, taken * event_size + IN_TRANSIT);
    ck_assert_uint_eq(server_count(api, "watch="), 1);
    ksettle_client_close(client);
    loop_close();
    server_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_event_past_16_mib_is_refused, 0, 2);
    tcase_add_loop_test(tests, an_event_past_1000_levels_is_refused, 0, 2);
    tcase_add_loop_test(tests, a_slow_consumer_holds_the_server_back, 0, 4);
}
