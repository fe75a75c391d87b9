/* Connections break, and an informer neither loses a change nor hammers the server. */
#include "base/macros.h"
#include "client/runtime/child.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

static const ksettle_transport transports[] = {KSETTLE_TRANSPORT_AUTO, KSETTLE_TRANSPORT_HTTP};

static void end(observer *seen, proxy *faults)
{
    observer_stop(seen);
    loop_close();
    proxy_stop(faults);
}

START_TEST(fresh_comes_after_what_was_missed)
{
    static const proxy_mode modes[] = {PROXY_HTTPS, PROXY_TCP, PROXY_CONNECT};
    touch_config_map("gone");
    proxy *faults = proxy_start(modes[_i / 2]);
    observer *seen = observer_start_synced(
        &(observer_opts){proxy_kubeconfig(faults), .transport = transports[_i % 2]});

    proxy_set_down(faults, true);
    run_until(seen->stales && seen->errors);
    ck_assert_int_eq(ksettle_error_code(ksettle__informer_last_error(seen->informer)),
                     KSETTLE_ECONNECT);
    ck_assert(ksettle_informer_synced(seen->informer));
    const uint64_t contact_ms = ksettle__informer_last_contact_ms(seen->informer);
    delete_config_map("gone");
    touch_config_map("new");
    const unsigned errors = seen->errors;
    run_until(seen->errors > errors);
    ck_assert_uint_eq(ksettle__informer_last_contact_ms(seen->informer), contact_ms);

    proxy_set_down(faults, false);
    run_until(strstr(seen->trace, "fresh"));
    ck_assert_msg(strstr(seen->trace, "stale -gone +new fresh") ||
                      strstr(seen->trace, "stale +new -gone fresh"),
                  "%s", seen->trace);
    ck_assert_uint_gt(ksettle__informer_last_contact_ms(seen->informer), contact_ms);
    end(seen, faults);
}
END_TEST

/* Each attempt gets a few bytes further than the last, and has the full time-out to itself. */
static void run_until_one_is_whole(proxy *faults, const observer *seen, const char *sign)
{
    for (size_t attempts = 0; !strstr(seen->trace, sign); attempts = proxy_faults(faults)) {
        ck_assert_uint_lt(attempts, 2000);
        run_until(strstr(seen->trace, sign) || proxy_faults(faults) > attempts);
    }
}

START_TEST(a_list_cut_anywhere_is_never_taken_for_whole)
{
    touch_config_map("a");
    touch_config_map("b");
    proxy *faults = proxy_start(PROXY_HTTP);
    proxy_add(faults, (proxy_rule){.action = PROXY_CUT, .unless = "watch=", .step = 3});
    observer *seen = observer_start(
        &(observer_opts){proxy_kubeconfig(faults), .max_backoff_ms = 1, .json_only = _i});
    run_until_one_is_whole(faults, seen, "synced");
    ck_assert_str_eq(seen->trace, "+a +b fresh synced ");
    ck_assert_uint_gt(proxy_faults(faults), 100);
    observer_catch_up(seen, CONFIG_MAPS);
    end(seen, faults);
}
END_TEST

START_TEST(a_watch_cut_anywhere_loses_and_repeats_nothing)
{
    proxy *faults = proxy_start(PROXY_HTTP);
    observer *seen = observer_start_synced(&(observer_opts){
        proxy_kubeconfig(faults), .max_backoff_ms = 1, .json_only = _i / 2,
        .transport = _i % 2 ? KSETTLE_TRANSPORT_HTTP : KSETTLE_TRANSPORT_WEBSOCKET});
    proxy_set_down(faults, true);
    touch_config_map("a");
    touch_config_map("b");
    proxy_add(faults, (proxy_rule){"watch=", PROXY_CUT, .step = 7});
    proxy_set_down(faults, false);
    run_until_one_is_whole(faults, seen, "+b");

    proxy_clear(faults);
    observer_catch_up(seen, CONFIG_MAPS);
    ck_assert_uint_gt(proxy_faults(faults), 20);
    end(seen, faults);
}
END_TEST

/* They run side by side with the default back-off, as each has to be watched for some time. */
START_TEST(watches_that_end_at_once_bring_no_hot_loop)
{
    static const char expired[] =
        "{\"type\":\"ERROR\",\"object\":{\"kind\":\"Status\",\"code\":410}}";
    static const proxy_rule rules[] = {
        {"watch=", PROXY_END_WATCH},
        {"watch=", PROXY_END_WATCH, .body = expired},
        {"watch=", PROXY_END_WATCH, .body = "not JSON"},
        {"watch=", PROXY_CUT, .bytes = 0},
        {"watch=", PROXY_ANSWER, .status = 410},
    };
    enum {
        CASES = 2 * KSETTLE__COUNT(rules)
    };
    proxy *faults[CASES];
    observer *seen[CASES];
    const uint64_t since_ms = now_ms();
    for (size_t i = 0; i < CASES; i++) {
        faults[i] = proxy_start(PROXY_HTTP);
        proxy_add(faults[i], rules[i / 2]);
        seen[i] = observer_start(&(observer_opts){
            proxy_kubeconfig(faults[i]), .transport = transports[i % 2], .max_backoff_ms = 30000});
    }
    for (size_t i = 0; i < CASES; i++)
        run_until(proxy_faults(faults[i]) >= 2);
    run_for(3000); /* the time is the stimulus: the test measures a rate of requests */

    for (size_t i = 0; i < CASES; i++) {
        const size_t requests = proxy_count(faults[i], NULL);
        const size_t seconds = (now_ms() - since_ms) / 1000;
        ck_assert_msg(requests <= 10 + seconds, "case %zu: %zu requests in %zu s", i, requests,
                      seconds);
        ck_assert_msg(seen[i]->stales, "case %zu was never stale: %s", i, seen[i]->trace);
        observer_stop(seen[i]);
        proxy_stop(faults[i]);
    }
    loop_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fresh_comes_after_what_was_missed, 0, 6);
    tcase_add_loop_test(tests, a_list_cut_anywhere_is_never_taken_for_whole, 0, 2);
    tcase_add_loop_test(tests, a_watch_cut_anywhere_loses_and_repeats_nothing, 0, 4);
    tcase_add_test(tests, watches_that_end_at_once_bring_no_hot_loop);
}
