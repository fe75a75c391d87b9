/* Which requests are sent again after a fault, and which never are. */
#include "base/error.h"
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

typedef struct example {
    ksettle_verb verb;
    ksettle_code code;
    proxy_rule rule;
    size_t attempts;
    uint64_t least_ms;
} example;

#define SOON "Retry-After: 1\r\n"
#define HTML "Content-Type: text/html\r\n"

static const example examples[] = {
    {KSETTLE_CREATE, KSETTLE_OK, {.status = 429, .headers = SOON, .times = 1}, 2, 990},
    {KSETTLE_GET, KSETTLE_OK, {.status = 503, .headers = SOON, .times = 1}, 2, 990},
    {KSETTLE_MERGE_PATCH, KSETTLE_OK, {.status = 503, .headers = SOON, .times = 1}, 2, 990},
    {KSETTLE_GET, KSETTLE_EBUSY, {.status = 429, .headers = SOON}, 6, 4950},
    {KSETTLE_CREATE, KSETTLE_ESERVER, {.status = 500}, 1},
    {KSETTLE_CREATE, KSETTLE_ESERVER, {.status = 504, .headers = SOON}, 1},
    {KSETTLE_GET,
     KSETTLE_ESERVER,
     {.status = 502, .headers = HTML, .body = "<h1>Bad\nGateway</h1>"},
     1},
    {KSETTLE_GET, KSETTLE_EPROTO, {.status = 307, .headers = "Location: /elsewhere\r\n"}, 1},
    {KSETTLE_GET, KSETTLE_OK, {.action = PROXY_CUT, .bytes = 0, .times = 1}, 2},
    {KSETTLE_GET, KSETTLE_OK, {.action = PROXY_CUT, .bytes = 450, .times = 1}, 2},
    {KSETTLE_CREATE, KSETTLE_ECONNECT, {.action = PROXY_CUT, .bytes = 0, .times = 1}, 1},
    {KSETTLE_CREATE, KSETTLE_ECONNECT, {.action = PROXY_CUT, .bytes = 450, .times = 1}, 1},
    {KSETTLE_JSON_PATCH, KSETTLE_ECONNECT, {.action = PROXY_CUT, .bytes = 0, .times = 1}, 1},
    {KSETTLE_DELETE, KSETTLE_ECONNECT, {.action = PROXY_CUT, .bytes = 0, .times = 1}, 1},
    {KSETTLE_CREATE, KSETTLE_ETIMEDOUT, {.action = PROXY_STALL, .times = 1}, 1, 1990},
};

typedef struct result {
    bool has_come;
    ksettle_code code;
    const char *message;
} result;

static void on_reply(ksettle_reply *reply, void *arg)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    ck_assert(error || ksettle_reply_object(reply));
    if (error && ksettle_error_http_status(error) == 429)
        ck_assert_uint_eq(error->retry_after_ms, 1000);
    *(result *)arg = (result){true, error ? ksettle_error_code(error) : KSETTLE_OK,
                              textf("%s", error ? ksettle_error_message(error) : "success")};
}

static result send_one(ksettle_client *client, ksettle_verb verb, uint32_t timeout_ms)
{
    const char *text = verb == KSETTLE_CREATE       ? "{\"metadata\":{\"generateName\":\"made-\"}}"
                       : verb == KSETTLE_JSON_PATCH ? "[{\"op\":\"remove\",\"path\":\"/data\"}]"
                                                    : "{\"data\":null}";
    json_t *body = verb == KSETTLE_GET || verb == KSETTLE_DELETE ? NULL : json_loads(text, 0, NULL);
    result outcome = {0};
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .verb = verb, .resource = "configmaps",
                     .name = verb == KSETTLE_CREATE ? NULL : "a", .body = body,
                     .timeout_ms = timeout_ms, .on_reply = on_reply, .arg = &outcome);
    ck_assert_int_eq(ksettle_request_start(client, opts, NULL, NULL), 0);
    json_decref(body);
    run_until(outcome.has_come);
    return outcome;
}

START_TEST(only_what_is_safe_is_sent_again)
{
    const example *wanted = &examples[_i];
    touch_config_map("a");
    proxy *faults = proxy_start(PROXY_HTTPS);
    ksettle_client *client = cluster_client(proxy_kubeconfig(faults));

    /* On a connection that it has used before, libcurl is ready to send again by itself. */
    ck_assert_int_eq(send_one(client, KSETTLE_GET, 0).code, KSETTLE_OK);
    proxy_add(faults, wanted->rule);
    const uint64_t since_ms = now_ms();
    const result outcome =
        send_one(client, wanted->verb, wanted->code == KSETTLE_ETIMEDOUT ? 2000 : 0);

    ck_assert_msg(outcome.code == wanted->code, "%d: %s", outcome.code, outcome.message);
    assert_lacks(outcome.message, "\n");
    ck_assert_uint_eq(proxy_count(faults, NULL) - 1, wanted->attempts);
    ck_assert_uint_ge(now_ms() - since_ms, wanted->least_ms);
    cluster_client_close(client);
    proxy_stop(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_what_is_safe_is_sent_again, 0, KSETTLE__COUNT(examples));
}
