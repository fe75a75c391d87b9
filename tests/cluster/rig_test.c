/* The fault proxy and the accounts do what other tests rely on, as seen by curl and kubectl. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

static process *curl(const proxy *faults, const char *path)
{
    return process_start("curl -sSN --cacert '%s' -H 'Authorization: Bearer %s' '%s%s'",
                         cluster_file("ca.crt"), file_text(cluster_file("large.token")),
                         proxy_url(faults), path);
}

START_TEST(each_mode_carries_kubectl)
{
    static const proxy_mode modes[] = {PROXY_HTTPS, PROXY_TCP, PROXY_CONNECT};
    apply_deployment("web", 0, "web:1");
    proxy *faults = proxy_start(modes[_i]);
    ck_assert_str_eq(kubectl("--kubeconfig '%s' get deploy -o name", proxy_kubeconfig(faults)),
                     "deployment.apps/web");
    ck_assert_uint_gt(server_connections(proxy_server(faults)), 0);
    proxy_stop(faults);
}
END_TEST

START_TEST(rules_apply_in_order_and_run_out)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"GET /ver*n ", PROXY_ANSWER, .status = 503, .times = 1});
    proxy_add(faults, (proxy_rule){"/version", PROXY_CUT, .bytes = 400, .times = 1});
    proxy_add(faults, (proxy_rule){"/version", PROXY_EDIT_REPLY, .original = "major",
                                   .replacement = "MAJOR", .times = 1});
    assert_contains(process_result(curl(faults, "/version")), "\"code\":503");
    ck_assert_int_ne(process_wait(curl(faults, "/version")), 0);
    assert_contains(process_result(curl(faults, "/version")), "MAJOR");
    assert_contains(process_result(curl(faults, "/version")), "major");
    ck_assert_uint_eq(proxy_count(faults, "/version"), 4);
    ck_assert_uint_eq(proxy_faults(faults), 3);
    proxy_stop(faults);
}
END_TEST

START_TEST(a_freeze_delays_a_watch_and_a_cut_ends_it)
{
    apply_deployment("early", 0, "web:1");
    proxy *faults = proxy_start(PROXY_HTTP);
    proxy *unfrozen = proxy_start(PROXY_HTTP);
    const char *path =
        textf("/apis/apps/v1/namespaces/%s/deployments?watch=1", cluster_namespace());
    process *watch = curl(faults, path);
    process *control = curl(unfrozen, path);
    process_expect(watch, "early");

    proxy_freeze(faults, true);
    apply_deployment("delayed", 0, "web:1");
    apply_deployment("sentinel", 0, "web:1");
    process_expect(control, "sentinel");
    assert_lacks(process_stdout(watch), "delayed");
    proxy_freeze(faults, false);
    process_expect(watch, "delayed");

    proxy_cut(faults);
    ck_assert_int_ne(process_wait(watch), 0);
    proxy_cut(unfrozen);
    process_wait(control);
    proxy_stop(unfrozen);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(an_account_has_its_latest_rules)
{
    const char *token =
        cluster_account("a", "[{apiGroups: [''], resources: [pods], verbs: [list]}]");
    const char *ask = textf("'%s' --kubeconfig '%s' auth can-i list pods", cluster_file("kubectl"),
                            cluster_kubeconfig_for(NULL, token));
    assert_exit(process_start("%s", ask), 0);
    cluster_account("a", "[]");
    assert_exit(process_start("%s", ask), 1);
}
END_TEST

START_TEST(a_machine_that_cannot_run_a_node_says_why)
{
    const char *bin = scratch_path("bin");
    shell("mkdir '%s'; for p in bash dirname realpath; do ln -s $(command -v $p) '%s'; done", bin,
          bin);
    process *script = process_start("env PATH='%s' '%s/scripts/cluster' start --node '%s'", bin,
                                    TEST_SOURCE_DIR, scratch_path("cluster"));
    assert_exit(script, 77);
    assert_contains(process_stderr(script), "Skipped: a real node needs ");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_machine_that_cannot_run_a_node_says_why);
    tcase_add_loop_test(tests, each_mode_carries_kubectl, 0, 3);
    tcase_add_test(tests, rules_apply_in_order_and_run_out);
    tcase_add_test(tests, a_freeze_delays_a_watch_and_a_cut_ends_it);
    tcase_add_test(tests, an_account_has_its_latest_rules);
}
