#include "base/macros.h"
#include "client/net/url.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <stdlib.h>

static const struct {
    const char *given, *text, *host, *node, *authority, *path;
    int port;
} urls[] = {
    {"https://api.test", "https://api.test", "api.test", "api.test", "api.test", "", 443},
    {"HTTP://Api.Test:81/", "http://api.test:81", "api.test", "api.test", "api.test:81", "", 81},
    {"https://u@a:p@b@h/x@y@z", "https://h/x@y@z", "h", "h", "h", "/x@y@z", 443},
    {"https://u:p@h/k8s/c%2F1//?q#f", "https://h/k8s/c%2F1", "h", "h", "h", "/k8s/c%2F1", 443},
    {"https://[FD00::1]:6443", "https://[fd00::1]:6443", "fd00::1", "fd00::1", "[fd00::1]:6443", "",
     6443},
    {"http://[fe80::1%25lo]", "http://[fe80::1%25lo]", "fe80::1", "fe80::1%lo", "[fe80::1]", "",
     80},
    {"socks5://h", "socks5://h", "h", "h", "h", "", 1080},
};

START_TEST(a_url_is_split)
{
    ksettle__url url;
    ck_assert_int_eq(ksettle__url_parse(urls[_i].given, "it", &url, NULL), 0);
    ck_assert_str_eq(url.text, urls[_i].text);
    ck_assert_str_eq(url.host, urls[_i].host);
    ck_assert_str_eq(url.node, urls[_i].node);
    ck_assert_str_eq(url.authority, urls[_i].authority);
    ck_assert_str_eq(url.path, urls[_i].path);
    ck_assert_int_eq(url.port, urls[_i].port);
    ksettle__url_free(&url);
}
END_TEST

static const char *const bad_urls[] = {
    "",
    "u:hunter2@h:443",
    "https://",
    "https://[::1",
    "https://u:hunter2@h:99999",
    "https://u:hunter2@h:0",
    "https://a b",
    "ftp://u:hunter2@h",
    "file:///etc",
    "https://h/\r\nX: y",
};

START_TEST(a_bad_url_is_refused_without_being_quoted)
{
    ksettle__url url;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__url_parse(bad_urls[_i], "the URL", &url, &error), KSETTLE_ECONFIG);
    assert_contains(ksettle_error_message(error), "the URL");
    assert_lacks(ksettle_error_message(error), "hunter2");
    ksettle_error_free(error);
}
END_TEST

static const struct {
    const char *list, *host;
    bool excluded;
} exceptions[] = {
    {"*", "a.test", true},
    {"x, * ", "10.0.0.1", true},
    {",, ,", "a.test", false},
    {"A.Test", "a.test", true},
    {"a.test", "b.a.test", true},
    {"a.test", "ba.test", false},
    {".a.test", "a.test", false},
    {".a.test", "b.a.test", true},
    {"*.a.test", "a.test", false},
    {"*.a.test", "c.b.a.test", true},
    {"a.test:443", "a.test", true},
    {"a.test:80", "a.test", false},
    {":443", "a.test", false},
    {"10.0.0.1", "10.0.0.1", true},
    {"10.0.0.1:80", "10.0.0.1", false},
    {"0.0.1", "10.0.0.1", false},
    {"x,\t10.96.0.0/12 ,y", "10.111.255.255", true},
    {"10.96.0.0/12", "10.112.0.0", false},
    {"10.0.0.0/8", "ten.test", false},
    {"10.0.0.0/33", "10.0.0.0", false},
    {"10.0.0.0/", "10.0.0.0", false},
    {"0.0.0.0/0", "192.0.2.1", true},
    {"0.0.0.0/0", "fd00::1", false},
    {"::/0", "192.0.2.1", false},
    {"fd00::/8", "fd12::1", true},
    {"fd00:0::1", "fd00::1", true},
    {"[fd00::1]:443", "fd00::1", true},
    {"[fd00::1]:80", "fd00::1", false},
};

START_TEST(no_proxy_is_read_as_go_reads_it)
{
    ck_assert_int_eq(ksettle__proxy_excludes(exceptions[_i].list, exceptions[_i].host, 443),
                     exceptions[_i].excluded);
}
END_TEST

/* NULL stands for a direct connection. */
static void assert_route(const char *server_url, const char *configured, const char *wanted)
{
    ksettle__url server;
    ksettle__url proxy;
    ck_assert_int_eq(ksettle__url_parse(server_url, "it", &server, NULL), 0);
    ck_assert_int_eq(ksettle__proxy_choose(&server, configured, &proxy, NULL), 0);
    ck_assert_pstr_eq(proxy.text, wanted);
    ksettle__url_free(&server);
    ksettle__url_free(&proxy);
}

START_TEST(the_environment_picks_the_proxy_by_scheme)
{
    setenv("ALL_PROXY", "all", true);
    setenv("http_proxy", "plain:1", true);
    assert_route("https://api", NULL, NULL);
    assert_route("http://api", NULL, "http://plain:1");
    setenv("HTTPS_PROXY", "", true);
    setenv("https_proxy", "socks5://lower", true);
    assert_route("https://api", "", "socks5://lower");
    setenv("HTTPS_PROXY", "https://u:p@upper", true);
    assert_route("https://api", NULL, "https://upper");
    setenv("HTTP_PROXY", "header", true);
    setenv("REQUEST_METHOD", "GET", true);
    assert_route("http://api", NULL, "http://plain:1");
}
END_TEST

START_TEST(exceptions_apply_only_to_the_environments_proxy)
{
    setenv("HTTPS_PROXY", "proxy", true);
    setenv("no_proxy", "api", true);
    const char *const direct[] = {"https://api", "https://localhost", "https://127.9.9.9",
                                  "https://[::1]"};
    for (size_t i = 0; i < KSETTLE__COUNT(direct); i++) {
        assert_route(direct[i], NULL, NULL);
        assert_route(direct[i], "http://chosen", "http://chosen");
    }
    setenv("NO_PROXY", "other", true);
    assert_route("https://api", NULL, "http://proxy");
}
END_TEST

START_TEST(a_bad_proxy_is_named_by_its_variable)
{
    setenv("https_proxy", "http://u:hunter2@proxy:port", true);
    ksettle__url server;
    ksettle__url proxy;
    ksettle_error *error = NULL;
    ck_assert_int_eq(ksettle__url_parse("https://api", "it", &server, NULL), 0);
    ck_assert_int_eq(ksettle__proxy_choose(&server, NULL, &proxy, &error), KSETTLE_ECONFIG);
    assert_contains(ksettle_error_message(error), "https_proxy is not valid");
    assert_lacks(ksettle_error_message(error), "hunter2");
    ksettle_error_free(error);
    ksettle__url_free(&server);
}
END_TEST

START_TEST(a_login_is_decoded_or_memory_runs_out)
{
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__url url;
        const int rc = ksettle__url_parse("http://a%40b:c%3Ad@h", "it", &url, NULL);
        ck_assert_int_eq(rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
        ck_assert_pstr_eq(url.user, rc ? NULL : "a@b");
        ck_assert_pstr_eq(url.password, rc ? NULL : "c:d");
        ksettle__url_free(&url);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_url_is_split, 0, KSETTLE__COUNT(urls));
    tcase_add_loop_test(tests, a_bad_url_is_refused_without_being_quoted, 0,
                        KSETTLE__COUNT(bad_urls));
    tcase_add_loop_test(tests, no_proxy_is_read_as_go_reads_it, 0, KSETTLE__COUNT(exceptions));
    tcase_add_test(tests, the_environment_picks_the_proxy_by_scheme);
    tcase_add_test(tests, exceptions_apply_only_to_the_environments_proxy);
    tcase_add_test(tests, a_bad_proxy_is_named_by_its_variable);
    tcase_add_test(tests, a_login_is_decoded_or_memory_runs_out);
}
