/* Each way to say who we are, against the real API server, for requests and both kinds of watch. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/identity.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <time.h>

typedef struct answer {
    const char *text; /* the user's details as JSON, or the error */
    int code;
} answer;

static const ksettle_transport transports[] = {KSETTLE_TRANSPORT_WEBSOCKET, KSETTLE_TRANSPORT_HTTP};

static void on_review(ksettle_reply *reply, void *arg)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    json_t *review = ksettle_reply_json(reply);
    const json_t *status = json_object_get(review, "status");
    *(answer *)arg =
        error ? (answer){textf("%s", ksettle_error_message(error)), ksettle_error_code(error)}
              : (answer){scratch_keep(json_dumps(status, JSON_COMPACT)), 0};
    json_decref(review);
}

static void ask(ksettle_client *client, answer *out)
{
    json_t *body =
        json_pack("{ss ss}", "apiVersion", "authentication.k8s.io/v1", "kind", "SelfSubjectReview");
    *out = (answer){0};
    ck_assert(!ksettle_request_start(
        client,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE, .body = body,
                     .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                     .on_reply = on_review, .arg = out),
        NULL, NULL));
    json_decref(body);
}

static answer who_am_i(ksettle_client *client)
{
    answer result;
    ask(client, &result);
    run_until(result.text);
    return result;
}

static const char *token_of(const char *user)
{
    return file_text(cluster_file(textf("%s.token", user)));
}

static const char *with_namespace(const char *path)
{
    const char *text = file_text(path);
    const char *rest = strstr(text, "cluster: c,");
    return scratch_write("config", textf("%.*snamespace: %s, %s", (int)(rest - text), text,
                                         cluster_namespace(), rest));
}

static const char *kubeconfig_trusting(const char *trust, const char *user)
{
    return with_namespace(kubeconfig_from(textf("server: '%s', %s", cluster_url(), trust), user));
}

static const char *kubeconfig_as(const char *user)
{
    return kubeconfig_trusting(textf("certificate-authority: '%s'", cluster_file("ca.crt")), user);
}

static identity administrator(const char *name, const char *key_type)
{
    const identity ca = {cluster_file("ca.crt"), cluster_file("ca.key")};
    return identity_new(name, key_type, textf("/O=system:masters/CN=%s", name), &ca);
}

/* A change made after the list can only come through the watch. */
static void assert_watches(observer *watcher)
{
    static int changes;
    run_until(observer_is_fresh(watcher));
    const unsigned syncs = watcher->syncs;
    const char *name = textf("change-%d", changes++);
    touch_config_map(name);
    run_until(observer_has(watcher, name));
    ck_assert_uint_le(watcher->syncs, KSETTLE__MAX(syncs, 1U));
}

static void assert_works(const char *kubeconfig, const char *user)
{
    for (size_t i = 0; i < KSETTLE__COUNT(transports); i++) {
        observer *watcher =
            observer_start(&(observer_opts){.kubeconfig = kubeconfig, .transport = transports[i]});
        assert_contains(who_am_i(watcher->client).text, textf("\"username\":\"%s\"", user));
        assert_watches(watcher);
        observer_stop(watcher);
    }
    loop_close();
}

/* One after the other: with a 401 the server ends the connection, and all that is on it. */
static void assert_refused(const char *kubeconfig, ksettle_code code)
{
    ksettle_client *client = cluster_client(kubeconfig);
    const answer result = who_am_i(client);
    ck_assert_msg(result.code == code, "%s", result.text);
    assert_lacks(result.text, "hunter2");
    cluster_client_close(client);

    observer *watcher = observer_start(&(observer_opts){.kubeconfig = kubeconfig});
    run_until(watcher->error && ksettle_error_code(watcher->error) == code);
    ck_assert_uint_eq(watcher->syncs, 0);
    observer_stop(watcher);
    loop_close();
}

START_TEST(tokens_work)
{
    ck_assert_uint_eq(strlen(token_of("large")), 16384);
    assert_works(kubeconfig_as(textf("token: '%s'", token_of("large"))), "large");
    scratch_write("token", textf("%s\r\n", token_of("admin")));
    assert_works(kubeconfig_as("tokenFile: token"), "admin");
    assert_refused(kubeconfig_as("token: hunter2"), KSETTLE_EAUTH);
}
END_TEST

START_TEST(client_certificates_work)
{
    const identity rsa = administrator("rsa", KEY_RSA);
    assert_works(kubeconfig_as(textf("client-certificate-data: %s, client-key-data: %s",
                                     file_base64(rsa.certificate), file_base64(rsa.key))),
                 "rsa");

    const identity middle = administrator("middle", KEY_EC);
    const identity leaf = identity_new("leaf", KEY_EC, "/O=system:masters/CN=leaf", &middle);
    assert_refused(kubeconfig_as("client-certificate: leaf.crt, client-key: leaf.key"),
                   KSETTLE_EAUTH);
    scratch_write("chain",
                  textf("%s%s", file_text(leaf.certificate), file_text(middle.certificate)));
    assert_works(kubeconfig_as("client-certificate: chain, client-key: leaf.key"), "leaf");
}
END_TEST

START_TEST(the_server_is_verified)
{
    const char *user = textf("token: '%s'", token_of("admin"));
    const identity other = identity_new("other", KEY_EC, "/CN=other", NULL);
    scratch_write("bundle", textf("%s# ours\n%s", file_text(other.certificate),
                                  file_text(cluster_file("ca.crt"))));
    assert_works(
        kubeconfig_trusting("certificate-authority: bundle, tls-server-name: kubernetes", user),
        "admin");
    assert_works(kubeconfig_trusting("insecure-skip-tls-verify: true", user), "admin");
    assert_refused(kubeconfig_trusting("certificate-authority: other.crt", user), KSETTLE_ETLS);
    assert_refused(
        kubeconfig_trusting("certificate-authority: bundle, tls-server-name: wrong", user),
        KSETTLE_ETLS);
    assert_refused(kubeconfig_trusting("", user), KSETTLE_ETLS);
}
END_TEST

START_TEST(impersonation_reaches_requests_and_watches)
{
    const char *admin = textf("token: '%s'", token_of("admin"));
    ksettle_client *client = cluster_client(kubeconfig_as(textf(
        "%s, as: ann, as-uid: '7', as-groups: [a, b], as-user-extra: {x.io/k: [v, w]}", admin)));
    ck_assert_str_eq(who_am_i(client).text,
                     "{\"userInfo\":{\"username\":\"ann\",\"uid\":\"7\",\"groups\":[\"a\",\"b\","
                     "\"system:authenticated\"],\"extra\":{\"x.io/k\":[\"v\",\"w\"]}}}");
    cluster_client_close(client);

    cluster_account("lister", "[{apiGroups: [''], resources: [configmaps], verbs: [list]}]");
    const char *kubeconfig = kubeconfig_as(
        textf("%s, as: 'system:serviceaccount:%s:lister'", admin, cluster_namespace()));
    for (size_t i = 0; i < KSETTLE__COUNT(transports); i++) {
        observer *watcher =
            observer_start(&(observer_opts){.kubeconfig = kubeconfig, .transport = transports[i]});
        run_until(watcher->error);
        ck_assert_int_eq(ksettle_error_code(watcher->error), KSETTLE_EFORBIDDEN);
        ck_assert_uint_gt(observer_stats(watcher)->watches, 0);
        observer_stop(watcher);
    }
    loop_close();
}
END_TEST

START_TEST(a_pod_uses_its_service_account)
{
    scratch_write("account/token",
                  cluster_account("pod", "[{apiGroups: [''], resources: [configmaps], "
                                         "verbs: [list, watch]}]"));
    scratch_write("account/namespace", cluster_namespace());
    scratch_write("account/ca.crt", file_text(cluster_file("ca.crt")));
    setenv("KSETTLE_SERVICE_ACCOUNT_DIR", scratch_path("account"), true);
    setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1", true);
    setenv("KUBERNETES_SERVICE_PORT", strrchr(cluster_url(), ':') + 1, true);
    unsetenv("POD_NAMESPACE");
    assert_works(scratch_write("empty", ""),
                 textf("system:serviceaccount:%s:pod", cluster_namespace()));
}
END_TEST

START_TEST(a_plugin_runs_once_for_concurrent_requests)
{
    const identity me = administrator("me", KEY_EC);
    plugin_write(plugin_reply(plugin_certificate(&me)));
    observer *watcher =
        observer_start(&(observer_opts){.kubeconfig = kubeconfig_as(PLUGIN_USER(""))});
    answer answers[10];
    for (size_t i = 0; i < KSETTLE__COUNT(answers); i++)
        ask(watcher->client, &answers[i]);
    for (size_t i = 0; i < KSETTLE__COUNT(answers); i++) {
        run_until(answers[i].text);
        assert_contains(answers[i].text, "\"me\"");
    }
    assert_watches(watcher);
    ck_assert_uint_eq(plugin_runs(), 1);
    observer_stop(watcher);
    loop_close();
}
END_TEST

START_TEST(a_plugin_runs_again_after_a_401_and_at_expiry)
{
    scratch_write("1", "\"token\": \"revoked\"");
    scratch_write("2", textf("\"token\": \"%s\", \"expirationTimestamp\": \"2001-01-01T00:00:00Z\"",
                             token_of("nobody")));
    scratch_write("3", textf("\"token\": \"%s\"", token_of("admin")));
    plugin_write(plugin_reply("$(cat $(wc -l <runs))"));
    ksettle_client *client = cluster_client(kubeconfig_as(PLUGIN_USER("")));
    assert_contains(who_am_i(client).text, "\"nobody\"");
    ck_assert_uint_eq(plugin_runs(), 2);
    wait_until(strstr(who_am_i(client).text, "\"admin\""));
    ck_assert_uint_eq(plugin_runs(), 3);
    cluster_client_close(client);
}
END_TEST

START_TEST(a_refused_watch_runs_the_plugin_again)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"watch=", PROXY_ANSWER, .status = 401, .times = 1});
    plugin_write(plugin_reply(textf("\"token\": \"%s\"", token_of("admin"))));
    const char *cluster = textf("server: '%s', certificate-authority: '%s'", proxy_url(faults),
                                cluster_file("ca.crt"));
    observer *watcher = observer_start(
        &(observer_opts){.kubeconfig = with_namespace(kubeconfig_from(cluster, PLUGIN_USER(""))),
                         .transport = transports[_i]});
    assert_watches(watcher);
    ck_assert_uint_eq(plugin_runs(), 2);
    ck_assert_uint_eq(watcher->errors, 0);
    observer_stop(watcher);
    loop_close();
    proxy_stop(faults);
}
END_TEST

START_TEST(a_credential_that_is_always_refused_makes_no_hot_loop)
{
    plugin_write(plugin_reply("\"token\": \"hunter2-$$\""));
    ksettle_client *client = cluster_client(kubeconfig_as(PLUGIN_USER("")));
    const uint64_t since_ms = now_ms();
    for (int i = 0; i < 30; i++)
        ck_assert_int_eq(who_am_i(client).code, KSETTLE_EAUTH);
    ck_assert_uint_le(plugin_runs(), 3 + (now_ms() - since_ms) / 1000);
    cluster_client_close(client);
}
END_TEST

START_TEST(rotated_files_are_taken_up)
{
    const identity stranger = identity_new("me", KEY_EC, "/CN=stranger", NULL);
    scratch_write("ca", file_text(stranger.certificate));
    scratch_write("token", "revoked");
    const char *user = _i ? "client-certificate: me.crt, client-key: me.key" : "tokenFile: token";
    observer *watcher = observer_start(
        &(observer_opts){.kubeconfig = kubeconfig_trusting("certificate-authority: ca", user)});
    ck_assert_int_eq(who_am_i(watcher->client).code, KSETTLE_ETLS);

    scratch_write("ca", file_text(cluster_file("ca.crt")));
    wait_until(who_am_i(watcher->client).code != KSETTLE_ETLS);
    ck_assert_uint_eq(watcher->syncs, 0);

    scratch_write("token", token_of("admin"));
    administrator("me", KEY_EC);
    assert_watches(watcher);
    assert_contains(who_am_i(watcher->client).text, _i ? "\"me\"" : "\"admin\"");
    observer_stop(watcher);
    loop_close();
}
END_TEST

START_TEST(a_refusal_says_that_the_certificate_has_expired)
{
    const identity old = administrator("old", KEY_EC);
    shell("openssl req -new -key %s -subj /CN=old | "
          "openssl x509 -req -CA %s -CAkey %s -set_serial 7 -days 0 -out %s",
          old.key, cluster_file("ca.crt"), cluster_file("ca.key"), scratch_path("expired.crt"));
    const time_t issued = time(NULL);
    wait_until(time(NULL) > issued + 1);
    ksettle_client *client = cluster_client(
        kubeconfig_as(textf("client-certificate: expired.crt, client-key: '%s'", old.key)));
    const answer refusal = who_am_i(client);
    ck_assert_int_eq(refusal.code, KSETTLE_EAUTH);
    assert_contains(refusal.text, "(the client certificate expired at 2");
    cluster_client_close(client);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_refusal_says_that_the_certificate_has_expired);
    tcase_add_test(tests, tokens_work);
    tcase_add_test(tests, client_certificates_work);
    tcase_add_test(tests, the_server_is_verified);
    tcase_add_test(tests, impersonation_reaches_requests_and_watches);
    tcase_add_test(tests, a_pod_uses_its_service_account);
    tcase_add_test(tests, a_plugin_runs_once_for_concurrent_requests);
    tcase_add_test(tests, a_plugin_runs_again_after_a_401_and_at_expiry);
    tcase_add_loop_test(tests, a_refused_watch_runs_the_plugin_again, 0,
                        KSETTLE__COUNT(transports));
    tcase_add_test(tests, a_credential_that_is_always_refused_makes_no_hot_loop);
    tcase_add_loop_test(tests, rotated_files_are_taken_up, 0, 2);
}
