/* Causes in many namespaces, and for a stream of newcomers. bench/scale has the large sizes. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/process.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <string.h>

enum {
    NAMESPACES = 18, /* more than get watches of their own at one time */
    JOBS = 20,
};

static void fail_in_each_namespace(void)
{
    for (int i = 0; i < NAMESPACES; i++) {
        const char *ns = textf("%s-%d", cluster_namespace(), i);
        cluster_request("POST", textf("metadata: {name: %s}", ns), "/api/v1/namespaces");
        cluster_request("POST",
                        textf("metadata: {name: web, labels: {test: %s}}\n"
                              "spec: {selector: {matchLabels: {app: web}}, template: {metadata: "
                              "{labels: {app: web}}, spec: {containers: [{name: main, image: "
                              "unpullable}]}}}",
                              cluster_namespace()),
                        "/apis/apps/v1/namespaces/%s/deployments", ns);
    }
    for (int i = 0; i < NAMESPACES; i++)
        wait_until(strstr(
            cluster_request("GET", NULL, "/api/v1/namespaces/%s-%d/pods", cluster_namespace(), i),
            "ImagePull"));
}

/* Whether some record that holds `identity` has a cause. */
static bool has_cause(process *gate, const char *identity)
{
    for (const char *at = process_stdout(gate); (at = strstr(at, identity)); at++) {
        const char *cause = strstr(at, "\"causes\":");
        if (cause && cause < at + strcspn(at, "\n"))
            return true;
    }
    return false;
}

static void assert_each_gets_a_cause(proxy *faults)
{
    const char *flags = textf("deploy -A -l test=%s -o json --kubeconfig %s", cluster_namespace(),
                              proxy_kubeconfig(faults));
    process *gate = command_start("status %s", flags);
    assert_exit(gate, 3);
    ck_assert_uint_eq(count_occurrences(process_stdout(gate), "\"podCount\""), NAMESPACES);

    gate = command_start("wait %s", flags);
    for (int i = 0; i < NAMESPACES; i++) {
        const char *identity = textf("\"namespace\":\"%s-%d\"", cluster_namespace(), i);
        wait_until(has_cause(gate, identity));
    }
}

START_TEST(each_namespace_gets_its_cause_with_or_without_cluster_wide_permission)
{
    fail_in_each_namespace();
    proxy *wide = proxy_start(PROXY_HTTPS);
    assert_each_gets_a_cause(wide);
    ck_assert_uint_ge(proxy_count(wide, "GET /api/v1/pods?*limit="), 2);
    proxy_stop(wide);

    proxy *narrow = proxy_start(PROXY_HTTPS);
    for (const char *const *path =
             KSETTLE_LIST("/api/v1/pods", "/api/v1/events", "/apis/apps/v1/replicasets");
         *path; path++)
        proxy_add(narrow, (proxy_rule){*path, PROXY_ANSWER, .status = 403});
    assert_each_gets_a_cause(narrow);
    ck_assert_uint_eq(proxy_count(narrow, "GET /api/v1/pods?"), 2); /* once for each command */
    proxy_stop(narrow);
    for (int i = 0; i < NAMESPACES; i++)
        cluster_request("DELETE", NULL, "/api/v1/namespaces/%s-%d", cluster_namespace(), i);
}
END_TEST

START_TEST(jobs_that_appear_one_by_one_share_a_few_lists)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    process *gate =
        command_start("wait jobs -l app -o json --kubeconfig %s", proxy_kubeconfig(faults));
    process_expect(gate, "synced");
    for (int i = 0; i < JOBS; i++) {
        apply_job(textf("job-%d", i), "unpullable");
        const char *identity = textf("\"name\":\"job-%d\"", i);
        wait_until(has_cause(gate, identity));
    }
    /* The first eight have a watch each, and the rest share one. */
    ck_assert_uint_le(proxy_count(faults, "/pods?*limit="), 12);
    ck_assert_uint_le(proxy_count(faults, "/events?*limit="), 4);
    proxy_stop(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_namespace_gets_its_cause_with_or_without_cluster_wide_permission);
    tcase_add_test(tests, jobs_that_appear_one_by_one_share_a_few_lists);
}
