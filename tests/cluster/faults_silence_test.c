/* A peer that goes silent is noticed within the documented time, and a quiet one is left alone. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

enum {
    WEBSOCKET_BOUND_MS = 15000,
    HTTP_BOUND_MS = 30000,
    SLACK_MS = 3000, /* for a loaded machine */
};

typedef struct route {
    proxy_mode mode;
    ksettle_transport transport;
    bool goes_silent;
    proxy *faults;
    observer *seen;
} route;

static void expect_noticed(const route *path, uint64_t since_ms)
{
    const bool is_http = path->transport == KSETTLE_TRANSPORT_HTTP;
    run_until(path->seen->stales && path->seen->errors);
    ck_assert_uint_le(now_ms() - since_ms,
                      (is_http ? HTTP_BOUND_MS : WEBSOCKET_BOUND_MS) + SLACK_MS);
    ck_assert_int_eq(ksettle_error_code(path->seen->error), KSETTLE_ETIMEDOUT);

    /* This list would wait on the dead connection of the first one, were that still pooled. */
    const unsigned syncs = path->seen->syncs;
    ksettle_informer_relist(path->seen->informer);
    run_until(path->seen->syncs > syncs);
    ck_assert_uint_eq(path->seen->errors, 1);
}

typedef struct crowd {
    proxy *faults;
    ksettle_client *client;
    ksettle_informer *informers[20];
} crowd;

static bool all_hold(const crowd *many, size_t count)
{
    bool holds = true;
    for (size_t i = 0; i < KSETTLE__COUNT(many->informers); i++)
        holds &= ksettle_informer_fresh(many->informers[i]) &&
                 ksettle_informer_count(many->informers[i]) == count;
    return holds;
}

/* Their selectors differ, so each has a watch of its own. */
static void crowd_start(crowd *many)
{
    many->faults = proxy_start(PROXY_TCP);
    many->client = cluster_client(proxy_kubeconfig(many->faults));
    for (size_t i = 0; i < KSETTLE__COUNT(many->informers); i++) {
        const ksettle_informer_opts *opts = KSETTLE_OPTS(
            ksettle_informer_opts, .detail = KSETTLE_DETAIL_STATUS, .resource = "secrets",
            .label_selector = textf("!label%zu", i), .shares_connection = true);
        ck_assert(!ksettle_informer_start(many->client, opts, &many->informers[i], NULL));
    }
    run_until(all_hold(many, 0));
    cluster_request("POST", "metadata: {name: a}", "/api/v1/~/secrets");
    run_until(all_hold(many, 1));
    ck_assert_uint_eq(server_connections(proxy_server(many->faults)), 1);
}

/* The routes share one wait, in the order in which they notice. */
START_TEST(silence_is_told_from_quiet)
{
    route routes[] = {
        {PROXY_TCP, KSETTLE_TRANSPORT_AUTO, true},     {PROXY_HTTPS, KSETTLE_TRANSPORT_AUTO, true},
        {PROXY_CONNECT, KSETTLE_TRANSPORT_AUTO, true}, {PROXY_TCP, KSETTLE_TRANSPORT_HTTP, true},
        {PROXY_TCP, KSETTLE_TRANSPORT_AUTO, false},    {PROXY_TCP, KSETTLE_TRANSPORT_HTTP, false},
    };
    const route *end = routes + sizeof routes / sizeof *routes;
    crowd many;
    crowd_start(&many);
    touch_config_map("gone");
    for (route *path = routes; path < end; path++) {
        path->faults = proxy_start(path->mode);
        path->seen = observer_start_synced(
            &(observer_opts){proxy_kubeconfig(path->faults), .transport = path->transport});
    }
    touch_config_map("gone");
    for (route *path = routes; path < end; path++)
        observer_catch_up(path->seen, CONFIG_MAPS);

    for (route *path = routes; path->goes_silent; path++)
        proxy_abandon(path->faults);
    const uint64_t since_ms = now_ms();
    proxy_abandon(many.faults);
    cluster_request("DELETE", NULL, "/api/v1/~/secrets/a");
    delete_config_map("gone");
    for (route *path = routes; path->goes_silent; path++)
        expect_noticed(path, since_ms);

    run_until(all_hold(&many, 0));
    ck_assert_uint_le(server_connections(proxy_server(many.faults)), 3);
    ksettle_client_close(many.client);
    proxy_stop(many.faults);

    for (route *path = routes; path < end; path++) {
        observer_catch_up(path->seen, CONFIG_MAPS);
        ck_assert_uint_eq(path->seen->stales, path->goes_silent);
        observer_stop(path->seen);
        proxy_stop(path->faults);
    }
    loop_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, silence_is_told_from_quiet);
}
