/* Watches against the real API server that are confirmed, silent, busy or held up. */
#include "client/runtime/client.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <string.h>

enum {
    UPGRADE_ONLY = 200 /* bytes: more than the head of a WebSocket, and less than an event more */
};

static void confirm(observer *seen)
{
    const unsigned before = seen->confirmations;
    seen->trace[0] = '\0';
    ksettle_informer_confirm(seen->informer);
    ck_assert(ksettle__informer_confirming(seen->informer));
    run_until(seen->confirmations > before);
}

/* The watch is known to be open once it has delivered. */
static observer *start_watching(const observer_opts *opts)
{
    observer *seen = observer_start_synced(opts);
    touch_config_map("first");
    observer_catch_up(seen, CONFIG_MAPS);
    return seen;
}

START_TEST(a_healthy_watch_delivers_all_before_the_confirmation)
{
    observer *seen = start_watching(
        &(observer_opts){cluster_kubeconfig(), .json_only = _i == 1, .shares_connection = _i == 2});
    confirm(seen);
    ck_assert_str_eq(seen->trace, "confirmed ");

    touch_config_map("second");
    delete_config_map("first");
    confirm(seen);
    ck_assert_str_eq(seen->trace, "+second -first confirmed ");
    ck_assert(seen->gaps == 0 && seen->syncs == 1);
    observer_stop(seen);
    loop_close();
}
END_TEST

START_TEST(the_first_list_confirms_an_informer_that_has_just_started)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    observer *seen = observer_start(&(observer_opts){proxy_kubeconfig(faults)});
    confirm(seen);
    ck_assert_ptr_nonnull(strstr(seen->trace, "fresh synced confirmed "));
    ck_assert_uint_eq(proxy_count(faults, "limit="), 1);
    observer_stop(seen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(what_a_silent_watch_missed_is_replayed)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"watch=", PROXY_STALL, .bytes = UPGRADE_ONLY, .times = 1});
    observer *seen = observer_start_synced(&(observer_opts){proxy_kubeconfig(faults)});
    touch_config_map("twice");
    touch_config_map("twice");
    run_until(proxy_stalls(faults) == 1);
    confirm(seen);
    ck_assert_str_eq(seen->trace, "+twice ~twice confirmed ");
    ck_assert(seen->gaps == 0 && seen->errors == 0);
    observer_stop(seen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(a_gap_is_reported_if_no_watch_delivers)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"watch=", PROXY_STALL, .bytes = UPGRADE_ONLY});
    observer *seen = observer_start_synced(&(observer_opts){proxy_kubeconfig(faults)});
    touch_config_map("twice");
    touch_config_map("twice");
    confirm(seen);
    ck_assert_str_eq(seen->trace, "+twice synced confirmed ");
    ck_assert_uint_eq(seen->gaps, 1);
    observer_stop(seen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(a_read_that_is_refused_for_good_is_reported)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    observer *seen = start_watching(&(observer_opts){proxy_kubeconfig(faults)});
    proxy_add(faults, (proxy_rule){"limit=", PROXY_ANSWER, .status = 429, .times = 1});
    confirm(seen);
    ck_assert_str_eq(seen->trace, "confirmed ");

    proxy_add(faults, (proxy_rule){"limit=", PROXY_ANSWER, .status = 403});
    ksettle_informer_confirm(seen->informer);
    run_until(seen->errors);
    ck_assert(ksettle_error_code(seen->error) == KSETTLE_EFORBIDDEN && seen->confirmations == 1);
    proxy_clear(faults);
    run_until(seen->confirmations == 2);
    observer_stop(seen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(a_watch_loses_nothing_on_its_way_to_http_and_back)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    observer *seen = start_watching(&(observer_opts){proxy_kubeconfig(faults)});
    for (int round = 0; observer_stats(seen)->watches == 1; round++) {
        ck_assert_int_lt(round, 10);
        cluster_request("PATCH", textf("{\"data\":{\"large\":\"%0600000d\"}}", round),
                        CONFIG_MAPS "/first");
        touch_config_map("second");
        observer_catch_up(seen, CONFIG_MAPS);
    }
    run_until(proxy_count(faults, "watch=") >= 3);
    assert_lacks(server_request(proxy_server(faults), "watch=", 1), "Upgrade");
    assert_contains(server_request(proxy_server(faults), "watch=", 2), "Upgrade");
    delete_config_map("first");
    observer_catch_up(seen, CONFIG_MAPS);
    ck_assert(seen->stales == 0 && seen->errors == 0 && seen->syncs == 1);
    observer_stop(seen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

/* As in a process that is stopped, the loop does not turn while an event waits in the socket. */
START_TEST(a_cache_ages_while_its_loop_stands_still)
{
    observer *seen = start_watching(&(observer_opts){cluster_kubeconfig()});
    const uint64_t since_ms = now_ms();
    touch_config_map("waiting");
    wait_until(!observer_is_fresh(seen));
    ck_assert_uint_le(now_ms() - since_ms, 18000);
    run_until(seen->stales == 1);
    observer_catch_up(seen, CONFIG_MAPS);
    ck_assert_uint_eq(seen->syncs, 1);
    observer_stop(seen);
    loop_close();
}
END_TEST

START_TEST(informers_that_share_a_connection_do_not_all_ask_at_once)
{
    enum {
        INFORMERS = 40,
        AT_ONCE = 32
    };
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"limit=", PROXY_STALL});
    ksettle_client *client = cluster_client(proxy_kubeconfig(faults));
    ksettle_informer *informers[INFORMERS];
    for (int i = 0; i < INFORMERS; i++) {
        const ksettle_informer_opts *opts = KSETTLE_OPTS(
            ksettle_informer_opts, .detail = KSETTLE_DETAIL_STATUS, .resource = "configmaps",
            .label_selector = textf("n=%d", i), .shares_connection = true);
        ck_assert_int_eq(ksettle_informer_start(client, opts, &informers[i], NULL), 0);
    }
    run_until(client->turns_taken == AT_ONCE && !ksettle__ring_empty(&client->awaiting_turn));
    ck_assert_uint_le(proxy_count(faults, "limit="), AT_ONCE);

    ksettle_informer_close(informers[0]);
    ksettle_informer_close(informers[INFORMERS - 1]);
    proxy_clear(faults);
    for (int i = 1; i < INFORMERS - 1; i++)
        run_until(ksettle_informer_synced(informers[i]));
    run_until(client->turns_taken == 0);
    cluster_client_close(client);
    proxy_stop(faults);
}
END_TEST

START_TEST(no_informer_is_an_empty_one)
{
    size_t cursor = 0;
    ksettle_informer_relist(NULL);
    ksettle_informer_confirm(NULL);
    ck_assert(!ksettle_informer_synced(NULL) && !ksettle_informer_fresh(NULL));
    ck_assert(!ksettle__informer_resource(NULL) && !ksettle__informer_last_error(NULL));
    ck_assert(!ksettle_informer_get(NULL, NULL, "a") && !ksettle_informer_next(NULL, &cursor));
    ck_assert(ksettle_informer_count(NULL) == 0 && ksettle__informer_last_contact_ms(NULL) == 0);
    ck_assert(ksettle_informer_get_stats(NULL)->lists == 0 && !ksettle__informer_confirming(NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_healthy_watch_delivers_all_before_the_confirmation, 0, 3);
    tcase_add_test(tests, the_first_list_confirms_an_informer_that_has_just_started);
    tcase_add_test(tests, what_a_silent_watch_missed_is_replayed);
    tcase_add_test(tests, a_gap_is_reported_if_no_watch_delivers);
    tcase_add_test(tests, a_read_that_is_refused_for_good_is_reported);
    tcase_add_test(tests, a_watch_loses_nothing_on_its_way_to_http_and_back);
    tcase_add_test(tests, a_cache_ages_while_its_loop_stands_still);
    tcase_add_test(tests, informers_that_share_a_connection_do_not_all_ask_at_once);
    tcase_add_test(tests, no_informer_is_an_empty_one);
}
