/* What the command takes from its C library and OpenSSL, which the static build has others of. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/identity.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *const transports[] = {"websocket", "http"};

static const char *by_name(const char *url)
{
    return textf("%.*s://localhost%s", (int)strcspn(url, ":"), url, strrchr(url, ':'));
}

static const char *cluster_at(const char *url)
{
    return textf("server: '%s', certificate-authority: '%s'", url, cluster_file("ca.crt"));
}

START_TEST(a_gate_works_through_a_named_proxy_with_a_plugin_and_a_wide_file)
{
    const char *token = shell("cat '%s'", cluster_file("admin.token"));
    plugin_write(plugin_reply(textf("\"token\":\"%s\"", token)));
    proxy *tunnel = proxy_start(PROXY_CONNECT);
    const char *config = kubeconfig_from(
        textf("%s, proxy-url: '%s'", cluster_at(cluster_url()), by_name(proxy_url(tunnel))),
        PLUGIN_USER(""));
    const char *file = scratch_path("wide.yaml");
    shell("echo '{apiVersion: v1, kind: ConfigMap, metadata: {name: late}} # \xf0\x9f\x9a\x80' | "
          "iconv -f UTF-8 -t UTF-16 >'%s'",
          file);

    process *gate = command_start("wait -f '%s' --kubeconfig '%s' -n %s --watch-transport %s", file,
                                  config, cluster_namespace(), transports[_i]);
    process_expect(gate, "does not exist");
    cluster_request("POST", "metadata: {name: late}", "/api/v1/~/configmaps");
    assert_exit(gate, 0);
    ck_assert_uint_eq(plugin_runs(), 1);
    ck_assert_uint_ge(proxy_count(tunnel, "CONNECT"), 2);
    proxy_stop(tunnel);
}
END_TEST

START_TEST(each_type_of_client_key_is_accepted_by_a_named_server)
{
    static const char *const types[] = {KEY_EC, KEY_RSA, "ed25519"};
    const identity authority = {cluster_file("ca.crt"), cluster_file("ca.key")};
    for (size_t i = 0; i < KSETTLE__COUNT(types); i++) {
        const identity user = identity_new("user", types[i], "/O=system:masters/CN=a", &authority);
        const char *config = kubeconfig_from(
            cluster_at(by_name(cluster_url())),
            textf("client-certificate: '%s', client-key: '%s'", user.certificate, user.key));
        assert_exit(command_start("status namespace/default --kubeconfig '%s'", config), 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_gate_works_through_a_named_proxy_with_a_plugin_and_a_wide_file, 0,
                        KSETTLE__COUNT(transports));
    tcase_add_test(tests, each_type_of_client_key_is_accepted_by_a_named_server);
}
