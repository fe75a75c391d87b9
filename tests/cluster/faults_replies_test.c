/* An informer meets bad replies, and ends equal to the server. */
#include "base/macros.h"
#include "client/runtime/child.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#define LIST "/configmaps"
#define WATCH "watch="
#define UPGRADE "Upgrade: websocket"
#define HTML "Content-Type: text/html\r\n"
#define PAGE "<html><body><h1>Sign in to the \x1b[31mguest network</h1></body></html>"
#define STATUS(fields)                                                                             \
    "{\"kind\":\"Status\",\"apiVersion\":\"v1\",\"status\":\"Failure\"," fields "}"
#define ERROR_EVENT(status) "{\"type\":\"ERROR\",\"object\":" status "}"
#define TOO_LARGE                                                                                  \
    STATUS("\"code\":504,\"reason\":\"Timeout\",\"message\":\"Too large resource version\","       \
           "\"details\":{\"causes\":[{\"reason\":\"ResourceVersionTooLarge\"}]}")

static const ksettle_transport transports[] = {KSETTLE_TRANSPORT_AUTO, KSETTLE_TRANSPORT_HTTP};

static proxy *faults;
static observer *seen;

static void begin(void)
{
    touch_config_map("a");
    faults = proxy_start(PROXY_HTTPS);
}

static observer_opts through_proxy(ksettle_transport transport)
{
    return (observer_opts){.kubeconfig = proxy_kubeconfig(faults), .transport = transport};
}

static void start(observer_opts opts)
{
    seen = observer_start(&opts);
}

/* It is no use being equal to the server once: the watch must work too. */
static void expect_to_follow(void)
{
    observer_catch_up(seen, CONFIG_MAPS);
    touch_config_map("a");
    observer_catch_up(seen, CONFIG_MAPS);
}

static void end(void)
{
    observer_stop(seen);
    loop_close();
    proxy_stop(faults);
}

static size_t lists(void)
{
    return proxy_count(faults, LIST) - proxy_count(faults, WATCH);
}

static const struct {
    int status;
    ksettle_code code;
    const char *body;
    const char *headers;
} bad_replies[] = {
    {429, KSETTLE_EBUSY},
    {500, KSETTLE_ESERVER},
    {502, KSETTLE_ESERVER, PAGE, HTML},
    {200, KSETTLE_EPROTO, PAGE, HTML},
    {200, KSETTLE_EPROTO, "{}"},
    {200, KSETTLE_EPROTO, ""},
    {302, KSETTLE_EPROTO, "", "Location: /login\r\n"},
};

static proxy_rule bad_reply(const char *match, int index)
{
    return (proxy_rule){match, PROXY_ANSWER, .status = bad_replies[index].status,
                        .headers = bad_replies[index].headers, .body = bad_replies[index].body};
}

START_TEST(a_bad_reply_to_a_list_is_not_an_empty_list)
{
    begin();
    start(through_proxy(KSETTLE_TRANSPORT_AUTO));
    expect_to_follow();

    proxy_add(faults, bad_reply(LIST, _i));
    ksettle_informer_relist(seen->informer);
    run_until(seen->errors && seen->stales);
    const ksettle_error *why = ksettle__informer_last_error(seen->informer);
    ck_assert_msg(ksettle_error_code(why) == bad_replies[_i].code, "%s",
                  ksettle_error_message(why));
    assert_lacks(ksettle_error_message(why), "\x1b");
    ck_assert(observer_has(seen, "a"));

    proxy_clear(faults);
    expect_to_follow();
    assert_lacks(seen->trace, "-a");
    ck_assert_ptr_null(ksettle__informer_last_error(seen->informer));
    ck_assert_uint_eq(proxy_count(faults, "/login"), 0);
    end();
}
END_TEST

START_TEST(a_bad_reply_to_a_watch_leaves_the_cache_stale)
{
    begin();
    proxy_add(faults, bad_reply(WATCH, _i / 2));
    start(through_proxy(transports[_i % 2]));
    run_until(seen->stales);
    touch_config_map("missed");
    const size_t before = proxy_faults(faults);
    run_until(proxy_faults(faults) > before + 2);
    ck_assert_msg(observer_has(seen, "missed") || seen->stales == 1, "%s", seen->trace);
    ck_assert_uint_gt(seen->errors, 0);

    proxy_clear(faults);
    expect_to_follow();
    end();
}
END_TEST

START_TEST(retry_after_is_honoured)
{
    static const struct {
        const char *match;
        int status;
        ksettle_transport transport;
    } cases[] = {
        {LIST, 503, KSETTLE_TRANSPORT_AUTO},
        {WATCH, 429, KSETTLE_TRANSPORT_AUTO},
        {WATCH, 429, KSETTLE_TRANSPORT_HTTP},
    };
    begin();
    proxy_add(faults, (proxy_rule){cases[_i].match, PROXY_ANSWER, .status = cases[_i].status,
                                   .headers = "Retry-After: 1\r\n", .times = 1});
    const uint64_t since_ms = now_ms();
    start(through_proxy(cases[_i].transport));
    run_until(proxy_count(faults, cases[_i].match) > 1);
    ck_assert_uint_ge(now_ms() - since_ms, 990);
    expect_to_follow();
    ck_assert_uint_eq(seen->syncs, 1);
    end();
}
END_TEST

static const proxy_rule lost_history[] = {
    {WATCH, PROXY_ANSWER, .status = 410},
    {WATCH, PROXY_END_WATCH, .body = ERROR_EVENT(STATUS("\"code\":410,\"reason\":\"Expired\""))},
    {WATCH, PROXY_END_WATCH, .body = ERROR_EVENT(TOO_LARGE)},
    {WATCH, PROXY_ANSWER, .unless = UPGRADE, .status = 504, .body = TOO_LARGE},
};

START_TEST(a_version_that_the_server_lacks_brings_one_list)
{
    begin();
    start(through_proxy(transports[(_i + 1) % 2]));
    expect_to_follow();

    proxy_rule once = lost_history[_i / 2];
    once.times = 1;
    proxy_add(faults, once);
    proxy_cut(faults);
    run_until(seen->syncs == 2);
    expect_to_follow();
    ck_assert_uint_eq(seen->syncs, 2);
    end();
}
END_TEST

START_TEST(watches_go_over_http_where_upgrades_fail)
{
    static const proxy_rule rules[] = {
        {UPGRADE, PROXY_STRIP_UPGRADE},
        {UPGRADE, PROXY_ANSWER, .status = 400, .headers = HTML, .body = PAGE},
        {UPGRADE, PROXY_ANSWER, .status = 403, .headers = HTML, .body = PAGE},
        {UPGRADE, PROXY_ANSWER, .status = 426},
        {UPGRADE, PROXY_ANSWER, .status = 502, .headers = HTML, .body = PAGE},
        {UPGRADE, PROXY_CUT, .bytes = 0},
    };
    begin();
    proxy_add(faults, rules[_i]);
    start(through_proxy(KSETTLE_TRANSPORT_AUTO));
    expect_to_follow();
    ck_assert_uint_gt(proxy_faults(faults), 0);
    ck_assert_uint_gt(proxy_count(faults, WATCH), proxy_count(faults, UPGRADE));
    ck_assert_uint_eq(lists(), 1);
    end();
}
END_TEST

static ksettle_state state_of(const char *name)
{
    const ksettle_object *object = ksettle_informer_get(seen->informer, cluster_namespace(), name);
    ksettle_verdict verdict;
    ksettle_judge(object, &verdict);
    return verdict.state;
}

/* The proxy turns one number into a list, in the first list or in an event. */
START_TEST(an_undecodable_object_does_not_stop_the_rest)
{
    begin();
    apply_deployment("odd", 0, "web");
    proxy_add(faults,
              (proxy_rule){
                  _i ? WATCH : NULL, PROXY_EDIT_REPLY,
                  .original = "\"replicas\":0,\"selector\":{\"matchLabels\":{\"app\":\"odd\"",
                  .replacement = "\"replicas\":[],\"selector\":{\"matchLabels\":{\"ap\":\"odd\""});
    seen = observer_start_synced(
        &(observer_opts){proxy_kubeconfig(faults), "deployments", .json_only = true});
    cluster_request("PATCH", "{\"spec\":{\"minReadySeconds\":1}}",
                    "/apis/apps/v1/~/deployments/odd");
    apply_deployment("sound", 0, "web");
    run_until(seen->errors && state_of("sound") == KSETTLE_STATE_READY);
    assert_contains(ksettle_error_message(seen->error), "odd");
    ck_assert_int_eq(ksettle_error_code(seen->error), KSETTLE_EOBJECT);
    ck_assert(observer_has(seen, "odd"));
    ck_assert_int_ne(state_of("odd"), KSETTLE_STATE_READY);
    ck_assert_uint_eq(seen->stales, 0);
    end();
}
END_TEST

void add_tests(TCase *tests)
{
    const int bad = KSETTLE__COUNT(bad_replies);
    tcase_add_loop_test(tests, a_bad_reply_to_a_list_is_not_an_empty_list, 0, bad);
    tcase_add_loop_test(tests, a_bad_reply_to_a_watch_leaves_the_cache_stale, 0, 2 * bad);
    tcase_add_loop_test(tests, retry_after_is_honoured, 0, 3);
    /* A refused upgrade has no body, so the last case is for HTTP alone. */
    tcase_add_loop_test(tests, a_version_that_the_server_lacks_brings_one_list, 0, 7);
    tcase_add_loop_test(tests, watches_go_over_http_where_upgrades_fail, 0, 6);
    tcase_add_loop_test(tests, an_undecodable_object_does_not_stop_the_rest, 0, 2);
}
