/* What only a real API server shows: HTTP/2, gzip, and its own WebSockets. */
#include "support/cluster.h"
#include "support/exchange.h"
#include "support/loop.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *headers[3];

static ksettle__net *open_as_admin(const char *url, const char *token_file)
{
    const char *token = file_text(cluster_file(token_file));
    headers[0] = textf("Authorization: Bearer %.*s", (int)strcspn(token, "\n"), token);
    headers[1] = "Content-Type: application/json";
    return net_open((ksettle__net_opts){.url = url}, cluster_file("ca.crt"));
}

static ksettle__transfer_opts on_config_maps(const char *query)
{
    return (ksettle__transfer_opts){
        .target = textf("/api/v1/namespaces/%s/configmaps%s", cluster_namespace(), query),
        .headers = headers};
}

static exchange *start_creating(ksettle__net *net, int size)
{
    ksettle__transfer_opts opts = on_config_maps("");
    opts.method = "POST";
    opts.body =
        textf("{\"metadata\":{\"generateName\":\"c-\"},\"data\":{\"k\":\"%0*d\"}}", size, 7);
    opts.body_size = strlen(opts.body);
    return exchange_start(net, opts);
}

static void create(ksettle__net *net, size_t count, int size)
{
    const exchange *writes[32];
    for (size_t i = 0; i < count; i++)
        writes[i] = start_creating(net, size);
    for (size_t i = 0; i < count; i++) {
        run_until(writes[i]->ended);
        assert_outcome(writes[i], KSETTLE_OK, "ConfigMap");
        ck_assert_int_eq(writes[i]->status, 201);
    }
}

START_TEST(requests_share_one_connection_past_a_cancelled_one)
{
    proxy *counter = proxy_start(PROXY_TCP);
    ksettle__net *net = open_as_admin(proxy_url(counter), "admin.token");
    const exchange *watch = exchange_start(net, on_config_maps("?watch=1"));
    create(net, 30, 10);
    run_until(watch->size > 0);
    ksettle__transfer_cancel(watch->transfer);
    create(net, 2, 10);
    ck_assert_uint_eq(server_connections(proxy_server(counter)), 1);
    net_finish(net);
    proxy_stop(counter);
}
END_TEST

START_TEST(a_silent_connection_is_not_used_again)
{
    proxy *faults = proxy_start(PROXY_TCP);
    ksettle__net *net = open_as_admin(proxy_url(faults), "admin.token");
    create(net, 1, 10);
    proxy_abandon(faults);
    ksettle__transfer_opts opts = on_config_maps("");
    opts.head_timeout_ms = 200;
    assert_outcome(exchange_run(net, opts), KSETTLE_ETIMEDOUT, "no reply");
    create(net, 1, 10);
    proxy_cut(faults);
    exchange_run(net, on_config_maps("")); /* this one may meet the cut */
    create(net, 1, 10);
    net_finish(net);
    proxy_stop(faults);
}
END_TEST

START_TEST(a_watch_takes_a_large_token_and_ends_well)
{
    ksettle__net *net = open_as_admin(cluster_url(), "large.token");
    create(net, 1, 10);
    ksettle__transfer_opts opts = on_config_maps("?watch=1&timeoutSeconds=3");
    opts.websocket = _i == OVER_WEBSOCKET;
    opts.pausable = true;
    opts.idle_timeout_ms = opts.websocket ? 4500 : 0;
    const exchange *watch = exchange_run(net, opts);
    assert_outcome(watch, KSETTLE_OK, "\"ADDED\"");
    ck_assert_int_eq(watch->pongs > 0, opts.websocket);
    net_finish(net);
}
END_TEST

static void pause_each_time(exchange *self)
{
    if (!self->ended)
        ksettle__transfer_pause(self->transfer, true);
}

START_TEST(a_list_is_whole_however_it_is_read)
{
    ksettle__net *net = open_as_admin(cluster_url(), "admin.token");
    create(net, 4, 500000);
    for (int way = 0; way < 4; way++) {
        ksettle__transfer_opts opts = on_config_maps("");
        opts.gzip = way & 1;
        opts.pausable = way & 2;
        exchange *list = exchange_start(net, opts);
        list->after_callback = pause_each_time;
        while (!list->ended) {
            ksettle__transfer_pause(list->transfer, false);
            const size_t before = list->size;
            const int status = list->status;
            run_until(list->size > before || list->status != status || list->ended);
            ck_assert_uint_le(list->size - before,
                              opts.gzip ? 128 * 1024 : 16 * 1024); /* one part */
        }
        assert_outcome(list, KSETTLE_OK, "ConfigMapList");
        ck_assert_uint_gt(list->size, 4 * 500000);
    }
    net_finish(net);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, requests_share_one_connection_past_a_cancelled_one);
    tcase_add_test(tests, a_silent_connection_is_not_used_again);
    tcase_add_loop_test(tests, a_watch_takes_a_large_token_and_ends_well, 0, CLIENT_COUNT);
    tcase_add_test(tests, a_list_is_whole_however_it_is_read);
}
