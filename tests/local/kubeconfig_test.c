/* Loading only: nothing here connects to the servers that it names. */
#include "base/macros.h"
#include "client/config/connection.h"
#include "support/allocations.h"
#include "support/identity.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>
#include <unistd.h>

#define SERVER "server: 'https://a.test'"
#define LOAD(...) load(KSETTLE_OPTS(ksettle_client_opts, __VA_ARGS__))

static const char *logged = "";

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)arg;
    logged = textf("%s%s%s\n", logged, level == KSETTLE_LOG_WARNING ? "warning: " : "", message);
}

static const char *describe(ksettle__connection *connection)
{
    const ksettle__endpoint *endpoint = ksettle__connection_endpoint(connection);
    const ksettle__credential *credential = ksettle__connection_credential(connection);
    const char *text = textf("%s %s", endpoint->server, endpoint->ns);
    if (endpoint->tls_server_name)
        text = textf("%s name=%s", text, endpoint->tls_server_name);
    if (endpoint->proxy_url)
        text = textf("%s proxy=%s", text, endpoint->proxy_url);
    if (!credential)
        return textf("%s due", text);
    text = textf("%s%s%s%s", text, endpoint->insecure ? " insecure" : "",
                 credential->ca ? " ca" : "", credential->key ? " key" : "");
    for (const char *const *header = credential->headers; *header; header++)
        text = textf("%s|%s", text, *header);
    return text;
}

/* What was loaded, in a line; or the error. */
static const char *load(const ksettle_client_opts *opts)
{
    ksettle__connection *connection;
    ksettle_error *error = NULL;
    const ksettle__logger logger = {on_log, NULL};
    const int rc = ksettle__connection_load(test_loop(), opts, &logger, &connection, &error);
    const char *text = rc ? textf("%s", ksettle_error_message(error)) : describe(connection);
    if (rc)
        ck_assert_int_eq(rc, KSETTLE_ECONFIG);
    else
        ksettle__connection_close(connection);
    ksettle_error_free(error);
    loop_close();
    return text;
}

static const char *load_defaults(void)
{
    return LOAD(.kubeconfig = NULL);
}

static const char *write_named(const char *file, const char *name)
{
    return scratch_write(file, textf("current-context: %s\n"
                                     "contexts: [{name: %s, context: {cluster: c, user: %s}}]\n"
                                     "clusters: [{name: c, cluster: {server: 'https://%s.test'}}]\n"
                                     "users: [{name: %s, user: {token: t-%s}}]\n",
                                     name, name, name, name, name, name));
}

static void enter_pod(const char *host)
{
    scratch_write("account/token", "pod\n");
    scratch_write("account/namespace", "shop\n");
    setenv("KSETTLE_SERVICE_ACCOUNT_DIR", scratch_path("account"), true);
    setenv("KUBERNETES_SERVICE_HOST", host, true);
    setenv("KUBERNETES_SERVICE_PORT", "443", true);
    unsetenv("POD_NAMESPACE");
}

START_TEST(sources_are_tried_in_order)
{
    assert_contains(load_defaults(), "no cluster to connect to: ");
    assert_contains(load_defaults(), "/.kube/config does not exist; set KUBECONFIG");
    ck_assert_str_eq(LOAD(.server = "https://s.test", .token = "t"),
                     "https://s.test default|Authorization: Bearer t");
    enter_pod("pod.test");
    ck_assert_str_eq(load_defaults(), "https://pod.test:443 shop|Authorization: Bearer pod");
    ck_assert_str_eq(LOAD(.server = "https://s.test"), "https://s.test shop");
    write_named(".kube/config", "home");
    ck_assert_str_eq(load_defaults(), "https://home.test shop|Authorization: Bearer t-home");
    setenv("KUBECONFIG", write_named("listed", "env"), true);
    assert_contains(load_defaults(), "https://env.test");
    assert_contains(LOAD(.kubeconfig = write_named("named", "flag")), "https://flag.test");
    assert_contains(LOAD(.kubeconfig = scratch_path("none")), "/none: No such file");
    assert_contains(LOAD(.kubeconfig = scratch_dir()), "Is a directory");
    setenv("KUBECONFIG", scratch_path("none"), true);
    assert_contains(load_defaults(), "https://pod.test:443");
}
END_TEST

START_TEST(the_first_file_wins_each_entry)
{
    setenv("KUBECONFIG",
           textf(":%s:%s:%s:%s:%s:", scratch_path("none"), scratch_write("empty", ""),
                 scratch_write("nulls", "clusters: null\nusers: [null]\ncurrent-context: ''\nx: 1"),
                 write_named("1", "one"), write_named("2", "two")),
           true);
    ck_assert_str_eq(load_defaults(), "https://one.test default|Authorization: Bearer t-one");
    ck_assert_str_eq(LOAD(.context = "two"),
                     "https://one.test default|Authorization: Bearer t-two");
    ck_assert_str_eq(LOAD(.user = "two", .ns = "n"),
                     "https://one.test n|Authorization: Bearer t-two");
    assert_contains(LOAD(.context = "twoo"), "; did you mean \"two\"?");
    assert_contains(LOAD(.user = "z"), "no user named \"z\"");
    assert_contains(LOAD(.cluster = "z", .server = "https://s.test"), "no cluster named \"z\"");
}
END_TEST

START_TEST(paths_are_relative_to_their_file)
{
    scratch_write("a/token", "from-a");
    scratch_write("b/token", "from-b");
    scratch_write("a/config", "users: [{name: b, user: {tokenFile: token}}]");
    write_named("b/config", "b");
    ck_assert_int_eq(chdir(scratch_path("b")), 0);
    setenv("KUBECONFIG", "../a/config:config", true);
    assert_contains(load_defaults(), "Bearer from-a");
}
END_TEST

START_TEST(a_pod_uses_its_account)
{
    enter_pod("::1");
    identity_new("account/ca", KEY_EC, "/CN=ca", NULL);
    ck_assert_str_eq(load_defaults(), "https://[::1]:443 shop ca|Authorization: Bearer pod");
    setenv("POD_NAMESPACE", "other", true);
    ck_assert_str_eq(LOAD(.token = "t", .as_user = "u"),
                     "https://[::1]:443 other ca|Authorization: Bearer t|Impersonate-User: u");
    assert_contains(LOAD(.context = "x"), "no context named \"x\"");
    ck_assert_int_eq(unlink(scratch_path("account/token")), 0);
    assert_contains(load_defaults(), "is automountServiceAccountToken false?");
    ck_assert_int_eq(symlink("token", scratch_path("account/token")), 0);
    assert_contains(load_defaults(), "cannot read the pod's token ");
}
END_TEST

static const struct {
    const char *cluster;
    const char *user;
    const char *expected;
} entries[] = {
    {SERVER ", proxy-url: 'http://p.test', tls-server-name: b, novel: 1", "token: null",
     "default name=b proxy=http://p.test"},
    {SERVER ", certificate-authority: me.crt", "client-certificate: me.crt, client-key: me.key",
     "default ca key"},
    {SERVER, "username: a, password: b", "|Authorization: Basic YTpi"},
    {SERVER, "token: inline, tokenFile: token", "Bearer file"},
    {SERVER, "token: inline, tokenFile: none", "Bearer inline"},
    {SERVER, "tokenFile: wide", "wide is not text in UTF-8"},
    {SERVER, "as: u, as-uid: '1', as-groups: [g, h], as-user-extra: {\"a/b\\n:\": [v, w]}",
     "|Impersonate-User: u|Impersonate-Uid: 1|Impersonate-Group: g|Impersonate-Group: h"
     "|Impersonate-Extra-a%2Fb%0A%3A: v|Impersonate-Extra-a%2Fb%0A%3A: w"},
    {SERVER, "auth-provider: {name: oidc, config: {id-token: id}}", "Bearer id"},
    {SERVER, PLUGIN_USER(""), "default due"},
    {SERVER, "token: t, " PLUGIN_USER(""), "Bearer t"},
    {"server: 'http://a.test'", "token: hunter2, as: u",
     "http://a.test default|Impersonate-User: u"},
    {"server: 'a.test:8001'", "token: hunter2", "http://a.test:8001 default"},
    {"", "", "the cluster \"c\" in "},
    {"server: 1", "", "config:3: server must be a string"},
    {SERVER ", insecure-skip-tls-verify: 'true'", "", "config:3: insecure-skip-tls-verify must be"},
    {SERVER ", insecure-skip-tls-verify: true, certificate-authority: me.crt", "",
     "me.crt cannot be used with insecure-skip-tls-verify"},
    {SERVER ", certificate-authority: none", "", "/none cannot be read: No such file"},
    {SERVER ", certificate-authority: token", "", "token holds no PEM certificate"},
    {SERVER ", certificate-authority: me.crt, certificate-authority-data: YQ==", "", "both set"},
    {SERVER ", certificate-authority-data: DATA+OMITTED", "", "needs --raw"},
    {SERVER ", certificate-authority-data: '===='", "", "is not base64"},
    {SERVER, "client-certificate: me.crt, client-key-data: hunter2",
     "config:4: client-key-data is not base64"},
    {SERVER, "client-certificate: me.crt, client-key: '-----BEGIN hunter2'",
     "client-key (taken as a path)"},
    {SERVER, "client-certificate: me.crt", "needs a client-key"},
    {SERVER, "client-certificate: me.crt, client-key: you.key", "you.key is not the key of"},
    {SERVER, "client-certificate: me.crt, client-key: locked.key", "without a passphrase"},
    {SERVER, "token: \"hunter2\\r\\nX: y\"", "config:4: token holds a line break"},
    {SERVER, "token: \"hunter2\\0\"", "config:4: token cannot hold a NUL"},
    {SERVER, "token: 'hunter2", "config:4: not valid YAML"},
    {SERVER, "token: hunter2, username: a", "cannot be used with a username"},
    {SERVER, "tokenFile: empty", "/empty is empty"},
    {SERVER, "as: \"u\\nX: y\"", "\"as\" holds a line break"},
    {SERVER, "as: u, as-groups: [\"g\\r\"]", "\"as-groups\" holds a line break"},
    {SERVER, "as-groups: [g]", "name a user too"},
    {SERVER, "auth-provider: {name: gcp}", "config:4: auth-provider is not supported"},
    {SERVER, "exec: {}", "exec needs a command"},
    {SERVER, "exec: {command: x, apiVersion: client.authentication.k8s.io/v1alpha1}",
     "v1 or v1beta1"},
    {SERVER, "exec: {command: x, apiVersion: client.authentication.k8s.io/v1}", "interactiveMode"},
    {SERVER, "exec: {command: x, apiVersion: client.authentication.k8s.io/v1beta1}", "default due"},
    {SERVER, PLUGIN_USER("args: [1]"), "args must be a list of strings"},
    {SERVER, PLUGIN_USER("env: [value: hunter2]"), "needs a name"},
};

START_TEST(entries_are_read_or_refused)
{
    const identity me = identity_new("me", KEY_EC, "/CN=me", NULL);
    identity_new("you", KEY_EC, "/CN=you", NULL);
    shell("openssl pkey -aes128 -passout pass:word -in '%s' -out '%s'", me.key,
          scratch_path("locked.key"));
    scratch_write("token", "\xEF\xBB\xBF"
                           "file\r\n\n");
    scratch_write_bytes("wide", "\xFF\xFEw\0\r\0\n\0", 8);
    scratch_write("empty", "\n");
    for (size_t i = 0; i < KSETTLE__COUNT(entries); i++) {
        const char *loaded =
            LOAD(.kubeconfig = kubeconfig_from(entries[i].cluster, entries[i].user));
        assert_contains(loaded, entries[i].expected);
        assert_lacks(loaded, "hunter2");
    }
    assert_lacks(logged, "hunter2");
    assert_contains(logged, "no credentials are sent");
}
END_TEST

START_TEST(other_files_are_refused)
{
    static const char *const files[][2] = {
        {"aHVudGVyMg==", "config:1: not a kubeconfig; is it still in base64?"},
        {"apiVersion: v1\nkind: Secret", "config:2: not a kubeconfig"},
        {"current-context: x\ncontexts: {}", "config:2: contexts must be a list"},
        {"current-context: x\ncontexts:\n- name: x\n- name: x", "config:4: a second context named"},
        {"current-context: x\ncontexts: [{name: x, context: {cluster: c}}]",
         "no cluster named \"c\""},
        {"contexts: []", "config has no current-context"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(files); i++)
        assert_contains(LOAD(.kubeconfig = scratch_write("config", files[i][0])), files[i][1]);
}
END_TEST

START_TEST(contents_given_for_a_path_are_not_quoted)
{
    const identity me = identity_new("me", KEY_EC, "/CN=me", NULL);
    const char *config = kubeconfig_from(SERVER, "token: hunter2");
    const char *const contents[] = {
        file_text(config),
        "apiVersion: v1 users: - user: token: hunter2",
        "{\"users\":[{\"user\":{\"token\":\"hunter2\"}}]}",
        file_base64(config),
        file_text(me.key),
        file_base64(me.key),
    };
    for (size_t i = 0; i < KSETTLE__COUNT(contents); i++) {
        setenv("KUBECONFIG", contents[i], true);
        ck_assert_str_eq(load_defaults(),
                         "KUBECONFIG must be the path of a file, not its contents");
        assert_contains(LOAD(.kubeconfig = config, .client_certificate = me.certificate,
                             .client_key = contents[i]),
                        "--client-key (taken as a path) cannot be read");
    }
    setenv("KUBECONFIG", scratch_write("{odd} name", file_text(config)), true);
    assert_contains(load_defaults(), "Bearer hunter2");
}
END_TEST

START_TEST(options_override_as_in_kubectl)
{
    const identity me = identity_new("me", KEY_EC, "/CN=me", NULL);
    const char *data = file_base64(me.certificate);
    setenv(
        "KUBECONFIG",
        kubeconfig_from(textf(SERVER ", tls-server-name: b, certificate-authority-data: %s", data),
                        textf("client-certificate-data: %s, client-key-data: %s, as: u, "
                              "as-groups: [g]",
                              data, file_base64(me.key))),
        true);
    ck_assert_str_eq(LOAD(.server = "https://s.test", .as_groups = KSETTLE_LIST("h")),
                     "https://s.test default ca key|Impersonate-User: u|Impersonate-Group: h");
    ck_assert_str_eq(logged, "");
    assert_contains(LOAD(.insecure_skip_tls_verify = true), "name=b insecure key|");
    assert_contains(logged, "warning: insecure-skip-tls-verify");
    assert_contains(LOAD(.client_key = "/dev/null"), "--client-key /dev/null is empty");

    kubeconfig_from(SERVER ", insecure-skip-tls-verify: true", "tokenFile: none");
    ck_assert_str_eq(LOAD(.certificate_authority = me.certificate, .token = "t"),
                     "https://a.test default ca|Authorization: Bearer t");

    kubeconfig_from(SERVER ", proxy-url: 'http://p.test'",
                    "as: u, as-user-extra: {a: [v, w], b: [x]}");
    ck_assert_str_eq(
        LOAD(.proxy_url = "http://q.test", .as_user_extra = KSETTLE_LIST("a=1=2", "a=3")),
        "https://a.test default proxy=http://q.test|Impersonate-User: u"
        "|Impersonate-Extra-b: x|Impersonate-Extra-a: 1=2|Impersonate-Extra-a: 3");
    assert_contains(LOAD(.as_user_extra = KSETTLE_LIST("a")), "takes KEY=VALUE");
}
END_TEST

START_TEST(each_allocation_may_fail)
{
    const identity me = identity_new("me", KEY_EC, "/CN=me", NULL);
    const char *users[] = {
        "tokenFile: account/token, client-certificate: me.crt, client-key: me.key, as: u, "
        "as-groups: [g], as-user-extra: {k: [v]}",
        "username: a, password: b",
        PLUGIN_USER("args: [a], env: [{name: A, value: b}], installHint: h"),
    };
    enter_pod("pod.test");
    const ksettle_client_opts *opts = KSETTLE_OPTS(ksettle_client_opts, .ns = NULL);
    if (_i < (int)KSETTLE__COUNT(users))
        setenv("KUBECONFIG",
               kubeconfig_from(
                   textf(SERVER ", certificate-authority-data: %s", file_base64(me.certificate)),
                   users[_i]),
               true);
    const char *expected = load(opts);
    uv_loop_t *loop = test_loop();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__connection *connection;
        ksettle_error *error = NULL;
        const int rc =
            ksettle__connection_load(loop, opts, &(ksettle__logger){0}, &connection, &error);
        allocations_suspend(true);
        if (rc) {
            ck_assert_msg(rc == KSETTLE_ENOMEM, "%s", ksettle_error_message(error));
        } else {
            ck_assert_str_eq(describe(connection), expected);
            ksettle__connection_close(connection);
        }
        ksettle_error_free(error);
        allocations_suspend(false);
    }
    loop_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sources_are_tried_in_order);
    tcase_add_test(tests, the_first_file_wins_each_entry);
    tcase_add_test(tests, paths_are_relative_to_their_file);
    tcase_add_test(tests, a_pod_uses_its_account);
    tcase_add_test(tests, entries_are_read_or_refused);
    tcase_add_test(tests, other_files_are_refused);
    tcase_add_test(tests, contents_given_for_a_path_are_not_quoted);
    tcase_add_test(tests, options_override_as_in_kubectl);
    tcase_add_loop_test(tests, each_allocation_may_fail, 0, 4);
}
