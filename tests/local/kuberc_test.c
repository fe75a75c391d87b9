/* kubectl's policy on credential plugins. */
#include "base/macros.h"
#include "support/identity.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <ksettle.h>
#include <stdlib.h>

#define VERSION(version) "apiVersion: kubectl.config.k8s.io/" version "\nkind: Preference\n"
#define PREFERENCE VERSION("v1beta1")
#define DENY PREFERENCE "credentialPluginPolicy: DenyAll\n"
#define ALLOW(entries)                                                                             \
    PREFERENCE "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: [" entries "]\n"

static server *scripted;

static void answer(peer *asker, const http_request *request, void *arg)
{
    (void)request, (void)arg;
    peer_reply(asker, 200, NULL, "{}");
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    const ksettle_error *error = ksettle_reply_error(reply);
    *(const char **)arg = textf("%s", error ? ksettle_error_message(error) : "ran");
}

/* "ran", or why the plugin did not. */
static const char *try_plugin(const char *command, const char *kuberc)
{
    const size_t runs = plugin_runs();
    const char *kubeconfig = kubeconfig_from(
        textf("server: '%s', certificate-authority: '%s'", server_url(scripted),
              server_certificate(scripted)),
        textf("exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: '%s'}", command));
    ksettle_client *client;
    ksettle_error *error = NULL;
    const char *result = NULL;
    if (ksettle_client_new(
            test_loop(),
            KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = kubeconfig, .kuberc = kuberc), &client,
            &error)) {
        ck_assert_int_eq(ksettle_error_code(error), KSETTLE_ECONFIG);
        result = textf("%s", ksettle_error_message(error));
        ksettle_error_free(error);
    } else {
        ksettle_request_start(
            client,
            KSETTLE_OPTS(ksettle_request_opts, .path = "/", .on_reply = on_reply, .arg = &result),
            NULL, NULL);
        run_until(result);
    }
    ksettle_client_close(client);
    loop_close();
    ck_assert_uint_eq(plugin_runs() - runs, strcmp(result, "ran") == 0);
    return result;
}

START_TEST(the_policy_decides)
{
    static const char *const cases[][3] = {
        {"plugin", "", "ran"},
        {"plugin", PREFERENCE "aliases: [{name: x}]\n", "ran"},
        {"plugin", PREFERENCE "credentialPluginPolicy: AllowAll\n", "ran"},
        {"plugin", DENY, "kuberc:3: credentialPluginPolicy is DenyAll"},
        {"plugin", "kind: Other\n---\n" DENY "---\n" PREFERENCE, "kuberc:5: "},
        {"plugin", PREFERENCE "credentialPluginPolicy: denyall\n", "must be AllowAll, DenyAll or"},
        {"plugin", PREFERENCE "credentialPluginAllowlist: []\n", "needs `credentialPluginPolicy:"},
        {"plugin", "kind: Preference\n", "not a kuberc"},
        {"plugin", VERSION("v1"), "ran"},
        {"plugin", VERSION("v1") "credentialPluginPolicy: DenyAll\n", "is DenyAll"},
        {"plugin", VERSION("v1alpha1") "credentialPluginPolicy: DenyAll\n", "is DenyAll"},
        {"plugin", VERSION("v2"), "not a kuberc"},
        {"plugin", VERSION("v1alpha1") "---\n" DENY, "is DenyAll"},
        {"plugin", ALLOW("{command: plugin}") "---\n" ALLOW("{command: sh}"), "is not in"},
        {"plugin", PREFERENCE "pluginPolicy: DenyAll\n", "kuberc:3: unknown key"},
        {"plugin", PREFERENCE "aliases:\n- name: a\n  credentialPluginPolicy: DenyAll\n",
         "indented"},
        {"plugin", DENY "credentialPluginPolicy: AllowAll\n", "given twice"},
        {"plugin", PREFERENCE "credentialsPluginPolicy: DenyAll\n", "kuberc:3: unknown key"},
        {"plugin", ALLOW("{command: other}, {command: plugin}"), "ran"},
        {"plugin", ALLOW("{name: plugin}"), "ran"},
        {"./nowhere/..//plugin", ALLOW("{command: plugin}"), "ran"},
        {"plugin", ALLOW("{command: /bin/plugin}"), "/plugin is not in credentialPluginAllowlist"},
        {"/tmp/plugin", ALLOW("{command: plugin}"), " /tmp/plugin is not in"},
        {"absent", ALLOW("{command: absent}"), "absent is not on PATH"},
        {"plugin", ALLOW(""), "needs a credentialPluginAllowlist with an entry"},
        {"plugin", ALLOW("{command: plugin}, {comand: x}"), "needs a command"},
        {"plugin", ALLOW("{command: plugin, name: x}"), "name and command differ"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++)
        assert_contains(try_plugin(cases[i][0], scratch_write("kuberc", cases[i][1])), cases[i][2]);
    const char *by_path = textf(ALLOW("{command: '%s'}"), scratch_path("plugin"));
    ck_assert_str_eq(try_plugin("plugin", scratch_write("kuberc", by_path)), "ran");
}
END_TEST

START_TEST(the_file_is_found_as_kubectl_finds_it)
{
    const char *lenient = scratch_write("lenient", PREFERENCE);
    ck_assert_str_eq(try_plugin("plugin", NULL), "ran");
    assert_contains(try_plugin("plugin", "absent"), "cannot read the kuberc absent");
    scratch_write(".kube/kuberc", "{");
    assert_contains(try_plugin("plugin", NULL), ".kube/kuberc:");
    scratch_write(".kube/kuberc", "kind: Preferences\n");
    assert_contains(try_plugin("plugin", NULL), "not a kuberc");

    scratch_write(".kube/kuberc", DENY);
    assert_contains(try_plugin("plugin", NULL), ".kube/kuberc:3: ");
    setenv("KUBERC", lenient, 1);
    ck_assert_str_eq(try_plugin("plugin", NULL), "ran");
    assert_contains(try_plugin("plugin", scratch_write("strict", DENY)), "strict:3: ");
    setenv("KUBERC", "off", 1);
    ck_assert_str_eq(try_plugin("plugin", NULL), "ran");
    assert_contains(try_plugin("plugin", lenient), "cannot be used with KUBERC=off");
    unsetenv("KUBERC");
    setenv("KUBECTL_KUBERC", "False", 1);
    ck_assert_str_eq(try_plugin("plugin", NULL), "ran");
}
END_TEST

static void set_up(void)
{
    scripted = server_start(&(server_opts){.handler = answer, .tls = true});
    plugin_write("echo '{\"apiVersion\": \"client.authentication.k8s.io/v1beta1\", "
                 "\"kind\": \"ExecCredential\", \"status\": {\"token\": \"t\"}}'");
    setenv("PATH", textf("%s:%s", scratch_dir(), getenv("PATH")), 1);
    setenv("HOME", scratch_dir(), 1);
    unsetenv("KUBERC");
    unsetenv("KUBECTL_KUBERC");
}

static void tear_down(void)
{
    server_stop(scripted);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, the_policy_decides);
    tcase_add_test(tests, the_file_is_found_as_kubectl_finds_it);
}
