/* Each looped test runs on both clients. */
#include "support/exchange.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <libwebsockets.h>
#include <stdatomic.h>
#include <stdlib.h>

#define EC "ec -pkeyopt ec_paramgen_curve:prime256v1"

static const char *crt(const char *name)
{
    return scratch_path(textf("%s.crt", name));
}

static const char *key(const char *name)
{
    return scratch_path(textf("%s.key", name));
}

/* With no issuer it signs itself. `names` is a subjectAltName, or NULL. */
static void issue(const char *name, const char *algorithm, const char *issuer, const char *names)
{
    shell("openssl req -x509 -newkey %s -noenc -days 1 -subj /CN=%s -out '%s' -keyout '%s' %s %s",
          algorithm, name, crt(name), key(name),
          issuer ? textf("-CA '%s' -CAkey '%s'", crt(issuer), key(issuer)) : "",
          names ? textf("-addext subjectAltName=%s", names) : "");
}

static void say_server_name(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    const char *name = SSL_get_servername(client->tls, TLSEXT_NAMETYPE_host_name);
    peer_stream_start(client, request);
    peer_stream_send(client, textf("hello <%s>", name ? name : ""));
    peer_stream_end(client);
}

static server *serve_as(const char *name, bool ipv6)
{
    return server_start(&(server_opts){
        .handler = say_server_name, .certificate = crt(name), .key = key(name), .ipv6 = ipv6});
}

static exchange *get_once(ksettle__net_opts opts, const char *ca, int client)
{
    ksettle__net *net = net_open(opts, ca);
    exchange *result = exchange_get(net, client);
    net_finish(net);
    return result;
}

START_TEST(only_the_configured_authority_is_trusted)
{
    issue("ca", EC, NULL, NULL);
    issue("other", EC, NULL, NULL);
    issue("api", EC, "ca", "IP:127.0.0.1");
    server *api = serve_as("api", false);
    const ksettle__net_opts opts = {.url = server_url(api)};

    assert_outcome(get_once(opts, NULL, _i), KSETTLE_ETLS, "the system's CAs");
    setenv("SSL_CERT_FILE", crt("ca"), true);
    assert_outcome(get_once(opts, crt("other"), _i), KSETTLE_ETLS, "unable to get local issuer");
    ck_assert_uint_eq(server_count(api, NULL), 0);
    assert_greeted(get_once(opts, NULL, _i));
    unsetenv("SSL_CERT_FILE");
    scratch_write("roots/README", "no certificate");
    scratch_write("roots/corp.pem", file_text(crt("ca")));
    setenv("SSL_CERT_DIR", textf("%s::%s", scratch_path("absent"), scratch_path("roots")), true);
    assert_greeted(get_once(opts, NULL, _i));
    unsetenv("SSL_CERT_DIR");

    const char *bundle = scratch_path("bundle");
    shell("(printf '\\357\\273\\277'; cat '%s'; echo a remark; cat '%s') | sed 's/$/\\r/' >'%s'",
          crt("other"), crt("ca"), bundle);
    assert_outcome(get_once(opts, bundle, _i), KSETTLE_OK, "hello <>");
    assert_greeted(get_once(opts, crt("api"), _i));
    assert_greeted(get_once((ksettle__net_opts){.url = opts.url, .insecure = true}, NULL, _i));
    server_stop(api);
}
END_TEST

/* As in older clusters, no key identifier tells which CA has signed. */
static void issue_plain(const char *name, const char *issuer)
{
    shell("openssl req -config /dev/null -x509 -newkey " EC
          " -noenc -days 1 -out '%s' -keyout '%s' "
          "-addext subjectKeyIdentifier=none -addext authorityKeyIdentifier=none %s",
          crt(name), key(name),
          issuer ? textf("-subj /CN=api -addext subjectAltName=IP:127.0.0.1 -CA '%s' -CAkey '%s'",
                         crt(issuer), key(issuer))
                 : "-subj /CN=kubernetes -addext basicConstraints=CA:TRUE");
}

START_TEST(an_old_and_a_new_authority_may_share_their_name)
{
    const char *const signers[] = {"old", "new", "alien"};
    for (size_t i = 0; i < 3; i++)
        issue_plain(signers[i], NULL);
    const char *bundle =
        scratch_write("bundle", textf("%s%s", file_text(crt("old")), file_text(crt("new"))));
    for (size_t i = 0; i < 3; i++) {
        issue_plain("api", signers[i]);
        server *api = serve_as("api", false);
        const exchange *got = get_once((ksettle__net_opts){.url = server_url(api)}, bundle, _i);
        if (i < 2)
            assert_greeted(got);
        else
            assert_outcome(got, KSETTLE_ETLS, "unable to get local issuer");
        server_stop(api);
    }
}
END_TEST

START_TEST(the_server_name_is_sent_and_checked)
{
    issue("common.test", EC, NULL, "DNS:api.test");
    server *api = serve_as("common.test", false);
    const char *ca = crt("common.test");
    ksettle__net_opts opts = {.url = server_url(api)};
    assert_outcome(get_once(opts, ca, _i), KSETTLE_ETLS, "IP address mismatch");
    const char *const wrong[] = {"wrong.test", "common.test", ".test"};
    for (size_t i = 0; i < 3; i++) {
        opts.tls_server_name = wrong[i];
        assert_outcome(get_once(opts, ca, _i), KSETTLE_ETLS, "hostname mismatch");
    }
    ck_assert_uint_eq(server_count(api, NULL), 0);
    opts.tls_server_name = "api.test.";
    assert_outcome(get_once(opts, ca, _i), KSETTLE_OK, "hello <api.test>");
    ck_assert_uint_eq(server_count(api, "Host: 127.0.0.1:"), 1);
    server_stop(api);
}
END_TEST

START_TEST(an_ipv6_address_is_checked)
{
    issue("right", EC, NULL, "IP:::1");
    issue("wrong", EC, NULL, "IP:127.0.0.1");
    server *right = serve_as("right", true);
    server *wrong = serve_as("wrong", true);
    assert_greeted(get_once((ksettle__net_opts){.url = server_url(right)}, crt("right"), _i));
    ck_assert_uint_eq(server_count(right, "Host: [::1]:"), 1);
    assert_outcome(get_once((ksettle__net_opts){.url = server_url(wrong)}, crt("wrong"), _i),
                   KSETTLE_ETLS, "IP address mismatch");
    server_stop(right);
    server_stop(wrong);
}
END_TEST

static void identify(ksettle__net *net, const server *api, const char *chain, const char *name)
{
    ck_assert_int_eq(ksettle__net_set_tls(net, file_text(server_certificate(api)), chain,
                                          name ? file_text(key(name)) : NULL, NULL),
                     0);
}

START_TEST(a_client_chain_is_shown_and_rotated)
{
    issue("ca", EC, NULL, NULL);
    issue("middle", EC, "ca", NULL);
    issue("ec", EC, "middle", NULL);
    issue("rsa", "rsa:2048", "ca", NULL);
    server *api =
        server_start(&(server_opts){.handler = say_hello, .tls = true, .client_ca = crt("ca")});
    ksettle__net *net = net_open((ksettle__net_opts){.url = server_url(api)}, NULL);

    identify(net, api, textf("%s%s", file_text(crt("ec")), file_text(crt("middle"))), "ec");
    assert_greeted(exchange_get(net, _i));
    identify(net, api, file_text(crt("ec")), "ec");
    assert_outcome(exchange_get(net, _i), KSETTLE_ETLS, "refused the client certificate");
    identify(net, api, file_text(crt("rsa")), "rsa");
    assert_greeted(exchange_get(net, _i));
    identify(net, api, NULL, NULL);
    assert_outcome(exchange_get(net, _i), KSETTLE_ETLS, "wants a client certificate");
    net_finish(net);
    server_stop(api);
}
END_TEST

static void say_hello_when_told(peer *client, const http_request *request, void *arg)
{
    const atomic_bool *told = arg;
    peer_stream_start(client, request);
    wait_until(*told);
    peer_stream_send(client, "hello");
    peer_stream_end(client);
}

START_TEST(rotation_leaves_open_transfers_alone)
{
    atomic_bool told = false;
    issue("other", EC, NULL, NULL);
    server *api =
        server_start(&(server_opts){.handler = say_hello_when_told, .arg = &told, .tls = true});
    ksettle__net *net =
        net_open((ksettle__net_opts){.url = server_url(api)}, server_certificate(api));
    exchange *open = exchange_start(net, (ksettle__transfer_opts){.websocket = _i});
    run_until(open->status);
    ck_assert_int_eq(ksettle__net_set_tls(net, file_text(crt("other")), NULL, NULL, NULL), 0);
    assert_outcome(exchange_get(net, _i), KSETTLE_ETLS, "self-signed");
    told = true;
    run_until(open->ended);
    assert_greeted(open);
    net_finish(net);
    server_stop(api);
}
END_TEST

static void say_nothing(peer *client, const http_request *request, void *arg)
{
    (void)request, (void)arg;
    peer_ignore(client);
}

/* A refused certificate tells the caller that nothing arrived, and so to send it again. */
START_TEST(a_write_that_left_is_not_blamed_on_a_later_handshake)
{
    issue("other", EC, NULL, NULL);
    server *api = server_start(&(server_opts){.handler = say_nothing, .tls = true});
    ksettle__net *net =
        net_open((ksettle__net_opts){.url = server_url(api)}, server_certificate(api));
    exchange *left = exchange_start(net, (ksettle__transfer_opts){.method = "POST"});
    run_until(server_count(api, "POST"));
    ck_assert_int_eq(ksettle__net_set_tls(net, file_text(crt("other")), NULL, NULL, NULL), 0);
    assert_outcome(exchange_run(net, (ksettle__transfer_opts){.method = "POST"}), KSETTLE_ETLS,
                   "self-signed");
    server_cut(api);
    run_until(left->ended);
    assert_outcome(left, KSETTLE_ECONNECT, "may or may not have arrived");
    net_finish(net);
    server_stop(api);
}
END_TEST

START_TEST(bad_material_is_refused_and_the_old_kept)
{
    issue("a", EC, NULL, NULL);
    issue("b", EC, NULL, NULL);
    const char *certificate = file_text(crt("a"));
    const char *damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    const struct {
        const char *ca, *certificate, *key, *complaint;
    } cases[] = {
        {"", NULL, NULL, "authority holds no certificate"},
        {damaged, NULL, NULL, "authority holds a damaged"},
        {"-----BEGIN CERTIFICATE-----\nAA", NULL, NULL, "authority holds a damaged"},
        {NULL, textf("%s%s", certificate, damaged), file_text(key("a")), "damaged"},
        {NULL, certificate, NULL, "without a key"},
        {NULL, NULL, file_text(key("a")), "without a certificate"},
        {NULL, certificate, certificate, "not a private key"},
        {NULL, certificate, file_text(key("b")), "does not belong"},
        {NULL, certificate, shell("openssl pkey -in '%s' -aes128 -passout pass:x", key("a")),
         "encrypted"},
    };
    server *api = server_start(&(server_opts){.handler = say_hello, .tls = true});
    ksettle__net *net =
        net_open((ksettle__net_opts){.url = server_url(api)}, server_certificate(api));
    assert_greeted(exchange_get(net, OVER_HTTP));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ksettle_error *error = NULL;
        ck_assert_int_eq(
            ksettle__net_set_tls(net, cases[i].ca, cases[i].certificate, cases[i].key, &error),
            KSETTLE_ECONFIG);
        assert_contains(ksettle_error_message(error), cases[i].complaint);
        ksettle_error_free(error);
    }
    identify(net, api, NULL, NULL);
    assert_greeted(exchange_get(net, OVER_HTTP));
    ck_assert_uint_eq(server_connections(api), 1);
    assert_greeted(exchange_get(net, OVER_WEBSOCKET));
    net_finish(net);
    server_stop(api);
}
END_TEST

static void answer_with(peer *client, void *text)
{
    peer_receive(client);
    peer_write(client, text, strlen(text));
}

START_TEST(a_broken_handshake_is_not_a_refused_certificate)
{
    char nothing[] = "";
    char http[] = "HTTP/1.1 400 Bad Request\r\n\r\n";
    server *cutter = server_start(&(server_opts){.on_connection = answer_with, .arg = nothing});
    server *plain = server_start(&(server_opts){.on_connection = answer_with, .arg = http});
    server *secure = server_start(&(server_opts){.handler = say_hello, .tls = true});

    ksettle__net_opts opts = {.url = textf("https://127.0.0.1:%d", server_port(cutter))};
    assert_outcome(get_once(opts, NULL, _i), KSETTLE_ECONNECT, opts.url);
    opts.url = textf("https://127.0.0.1:%d", server_port(plain));
    assert_outcome(get_once(opts, NULL, _i), KSETTLE_EPROTO, "start with http://");
    opts.url = textf("http://127.0.0.1:%d", server_port(secure));
    assert_contains(get_once(opts, NULL, _i)->message, "start with https://");
    server_stop(cutter);
    server_stop(plain);
    server_stop(secure);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_configured_authority_is_trusted, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, an_old_and_a_new_authority_may_share_their_name, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, the_server_name_is_sent_and_checked, 0, CLIENT_COUNT);
#ifdef LWS_WITH_IPV6
    tcase_add_loop_test(tests, an_ipv6_address_is_checked, 0, CLIENT_COUNT);
#else
    report_skip("WebSockets over IPv6, which this libwebsockets lacks");
    tcase_add_loop_test(tests, an_ipv6_address_is_checked, 0, OVER_WEBSOCKET);
#endif
    tcase_add_loop_test(tests, a_client_chain_is_shown_and_rotated, 0, CLIENT_COUNT);
    tcase_add_loop_test(tests, rotation_leaves_open_transfers_alone, 0, CLIENT_COUNT);
    tcase_add_test(tests, a_write_that_left_is_not_blamed_on_a_later_handshake);
    tcase_add_test(tests, bad_material_is_refused_and_the_old_kept);
    tcase_add_loop_test(tests, a_broken_handshake_is_not_a_refused_certificate, 0, CLIENT_COUNT);
}
