/* The library's server as a host program uses it. sidecar_server_test.c has the awkward clients. */
#include "server/server.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <libwebsockets.h>

enum {
    LONG_BODY = 3 * KSETTLE__PIECE_SIZE + 1
};

static ksettle__response *route_long(const ksettle__server_request *request, void *arg)
{
    (void)arg;
    ksettle__buffer body = {0};
    ksettle__buffer_printf(&body, "%*s", LONG_BODY, request->parameters[0]);
    return ksettle__response_body(200, KSETTLE__PLAIN_TEXT, &body);
}

static const char *get(const ksettle__server *server, const char *path)
{
    process *curl = process_start("curl -sS --noproxy '*' -w ' %%{http_code}' 'http://%s%s'",
                                  ksettle__server_address(server), path);
    run_until(!process_running(curl));
    return process_result(curl);
}

START_TEST(routes_answer_their_own_paths)
{
    ksettle__server *server;
    ck_assert_int_eq(ksettle__server_open(test_loop(), "127.0.0.1:0", NULL, &server, NULL), 0);
    ck_assert_int_eq(ksettle__server_add_route(server, "/long", route_long, NULL, NULL), 0);
    ck_assert_int_eq(ksettle__server_add_route(server, "/long", route_long, NULL, NULL),
                     KSETTLE_EINVAL);
    ck_assert_int_eq(ksettle__server_add_route(server, "long", route_long, NULL, NULL),
                     KSETTLE_EINVAL);
    ck_assert(strcmp(get(server, "/long?a=%2F"), textf("%*s 200", LONG_BODY, "a=/")) == 0);
    ck_assert_str_eq(get(server, "/longer"), "the routes are: /long\n 404");

    ksettle__server *second;
    ksettle_error *error = NULL;
    ck_assert_int_eq(
        ksettle__server_open(test_loop(), ksettle__server_address(server), NULL, &second, &error),
        KSETTLE_EINVAL);
    ck_assert_ptr_null(second);
    assert_contains(ksettle_error_message(error), "address already in use");
    ksettle_error_free(error);
    ksettle__server_close(server);
    loop_close();
}
END_TEST

static void assert_hosts_get(const ksettle__server *server, int status, const char *const *hosts)
{
    for (; *hosts; hosts++) {
        process *curl = process_start("curl -sS --noproxy '*' -w %%{http_code} -o /dev/null "
                                      "-H 'Host: %s' http://%s/",
                                      *hosts, ksettle__server_address(server));
        run_until(!process_running(curl));
        ck_assert_msg(strcmp(process_result(curl), textf("%d", status)) == 0, "%s", *hosts);
    }
}

START_TEST(only_names_that_no_stranger_can_own_are_answered)
{
    ksettle__server *server;
    ck_assert_int_eq(
        ksettle__server_open(test_loop(), "127.0.0.1:0", "a.test,*.b.test", &server, NULL), 0);
    assert_hosts_get(server, 404,
                     KSETTLE_LIST("10.0.0.1:80", "[fd00::1]:80", "localhost.", "ksettle:9440",
                                  "ksettle.shop.svc", "a.ksettle.shop.svc.cluster.local.:1",
                                  "A.test", "x.b.test:443"));
    assert_hosts_get(server, 403,
                     KSETTLE_LIST("c.test", "test.", "10.0.0.1.test", "localhost.test", "[c.test]",
                                  "a.svc.test", "xa.test", textf("%0300d.test", 0)));
    ksettle__server_close(server);
    loop_close();
}
END_TEST

static const char *hosts_log = "";

static void on_log(int level, const char *line)
{
    (void)level;
    hosts_log = textf("%s%s", hosts_log, line);
}

/* A client opens its context in the same way. */
START_TEST(a_hosts_libwebsockets_log_stays_on_and_gains_no_chatter)
{
    lws_set_log_level(LLL_ERR | LLL_WARN | LLL_NOTICE | LLL_USER, on_log);
    ksettle__server *server;
    ck_assert_int_eq(ksettle__server_open(test_loop(), "127.0.0.1:0", NULL, &server, NULL), 0);
    assert_contains(get(server, "/"), " 404");
    _lws_log(LLL_NOTICE, "open\n");
    ksettle__server_close(server);
    loop_close();
    _lws_log(LLL_USER, "closed\n");
    _lws_log(LLL_INFO, "unwanted\n");
    ck_assert_str_eq(hosts_log, "open\nclosed\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, routes_answer_their_own_paths);
    tcase_add_test(tests, only_names_that_no_stranger_can_own_are_answered);
    tcase_add_test(tests, a_hosts_libwebsockets_log_stays_on_and_gains_no_chatter);
}
