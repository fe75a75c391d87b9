/* What a request makes of a reply's head, of a body without end, and of having no descriptor. */
#include "client/runtime/child.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <sys/resource.h>
#include <unistd.h>

#define DATE "Date: Tue, 14 Nov 2023 22:13:20 GMT\r\n" /* 1,700,000,000 */

static server *scripted;
static ksettle_client *client;
static const char *outcome; /* the warnings, each in brackets, and then the error */

static void answer(peer *asker, const http_request *request, void *arg)
{
    (void)arg;
    if (request_matches(request, "/warned")) {
        peer_reply(asker, 200,
                   DATE "Warning: 299 - \"one, \\\"two\\\"\"\r\n"
                        "warning: 110 proxy \"stale\", 299 - \"\x1b[2Jthree\" \"a date\"\r\n"
                        "Warning: nonsense\r\nWarning: 299 - \"no end\r\n",
                   "{}");
    } else if (request_matches(request, "/log")) {
        peer_stream_start(asker, request);
        peer_stream_send(asker, "a line");
        peer_hold(asker);
    } else {
        peer_reply(asker, 401, DATE, "");
    }
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    (void)arg;
    outcome = "";
    for (size_t i = 0; ksettle_reply_warning_at(reply, i); i++)
        outcome = textf("%s[%s]", outcome, ksettle_reply_warning_at(reply, i));
    if (ksettle_reply_error(reply))
        outcome = textf("%s%s", outcome, ksettle_error_message(ksettle_reply_error(reply)));
}

static void connect_with(const char *token)
{
    scripted = server_start(&(server_opts){.handler = answer, .tls = true});
    const ksettle_client_opts *opts =
        KSETTLE_OPTS(ksettle_client_opts, .server = server_url(scripted), .token = token,
                     .certificate_authority = server_certificate(scripted));
    ck_assert_int_eq(ksettle_client_new(test_loop(), opts, &client, NULL), 0);
}

static ksettle_request *get(const char *path)
{
    ksettle_request *request;
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .path = path, .immediate = true, .on_reply = on_reply);
    ck_assert_int_eq(ksettle_request_start(client, opts, &request, NULL), 0);
    return request;
}

static void disconnect(void)
{
    ksettle_client_close(client);
    loop_close();
    server_stop(scripted);
}

START_TEST(the_head_gives_warnings_and_the_servers_time)
{
    int64_t time_ms;
    connect_with("secret");
    ck_assert(!ksettle__client_server_time(client, &time_ms));
    const uint64_t since_ms = now_ms();
    get("/warned");
    run_until(outcome);
    ck_assert_str_eq(outcome, "[one, \"two\"][?[2Jthree]");
    ck_assert(ksettle__client_server_time(client, &time_ms));
    ck_assert_int_ge(time_ms, 1700000000000);
    ck_assert_int_le(time_ms, 1700000000001 + (int64_t)(now_ms() - since_ms));
}
END_TEST

START_TEST(a_refusal_says_what_the_token_shows_by_the_servers_clock)
{
    static const char *const cases[][2] = {
        /* {"exp":1600000000,"a":"??>>"}, {"nbf":1.8e9} and {"exp":1750000000} */
        {"e30.eyJleHAiOjE2MDAwMDAwMDAsImEiOiI_Pz4-In0.c2ln",
         "credential (the token expired at 2020-09-13T12:26:40Z): "},
        {"e30.eyJuYmYiOjEuOGU5fQ.c2ln",
         "credential (the token is not valid before 2027-01-15T08:00:00Z): "},
        {"e30.eyJleHAiOjE3NTAwMDAwMDB9.c2ln", "credential: "},
        {"abcdef.0123456789abcdef", "credential: "},
        {NULL, "credential (none was sent): "},
    };
    connect_with(cases[_i][0]);
    get("/refused");
    run_until(outcome);
    assert_contains(outcome, cases[_i][1]);
}
END_TEST

static bool streamed;

static void on_body(const char *data, size_t size, void *arg)
{
    ck_assert_mem_eq(data, "a line", size < 6 ? size : 6);
    ksettle_request_cancel(arg);
    streamed = true;
}

START_TEST(a_streamed_body_comes_before_its_end)
{
    connect_with("secret");
    ksettle_request *request = get("/log");
    ksettle__request_stream(request, on_body, request);
    run_until(streamed);
    get("/warned"); /* the next callback is this one's: the cancelled request makes none */
    run_until(outcome);
    assert_contains(outcome, "[one, ");
}
END_TEST

START_TEST(a_lack_of_descriptors_is_not_blamed_on_the_server)
{
    connect_with("secret");
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &before), 0);
    const int lowest_free = dup(STDERR_FILENO);
    ck_assert_int_ge(lowest_free, 0);
    close(lowest_free);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest_free, before.rlim_max});
    get("/warned");
    run_until(outcome);
    setrlimit(RLIMIT_NOFILE, &before);
    ck_assert_str_eq(
        outcome, "this process has too many open files to make a connection; raise `ulimit -n`");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, disconnect);
    tcase_add_test(tests, the_head_gives_warnings_and_the_servers_time);
    tcase_add_loop_test(tests, a_refusal_says_what_the_token_shows_by_the_servers_clock, 0, 5);
    tcase_add_test(tests, a_streamed_body_comes_before_its_end);
    tcase_add_test(tests, a_lack_of_descriptors_is_not_blamed_on_the_server);
}
