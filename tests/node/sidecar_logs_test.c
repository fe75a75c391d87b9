/* /logs, with a real kubelet to read them from. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

static answer get_log(watcher sidecar, const char *pod, const char *container)
{
    return watcher_get(sidecar, textf("/logs?namespace=%s&pod=%s&container=%s", cluster_namespace(),
                                      pod, container));
}

START_TEST(only_a_failing_containers_log_is_served_and_only_if_asked_for)
{
    kubectl_apply(
        "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: ["
        "{name: main, terminationMessagePolicy: FallbackToLogsOnError, image: '" NODE_IMAGE
        "', command: [sh, -c, 'printf \"no \\033[2Jdatabase\"; exit 3']}, "
        "{name: fine, image: '" NODE_IMAGE "'}]}}");
    const watcher sidecar = watcher_start("pod/web --serve-logs");
    const watcher discreet = watcher_start("pod/web");
    const char *token = cluster_account(
        "narrow", "[{apiGroups: [''], resources: [pods, events], verbs: [list, watch]}]");
    const watcher refused =
        watcher_start("pod/web --serve-logs --kubeconfig %s", cluster_kubeconfig_for(NULL, token));

    wait_until(strcmp(get_log(sidecar, "web", "main").body, "no ?[2Jdatabase\n") == 0);
    ck_assert_int_eq(get_log(sidecar, "web", "fine").status, 404);
    ck_assert_int_eq(get_log(sidecar, "other", "main").status, 404);
    ck_assert_int_eq(get_log(sidecar, "web", "").status, 400);
    ck_assert_int_eq(get_log(discreet, "web", "main").status, 403);
    wait_until(strstr(watcher_get(sidecar, "/status").body, "database"));
    wait_until(strstr(watcher_get(discreet, "/status").body, "--serve-logs"));
    assert_lacks(watcher_get(discreet, "/status").body, "database");
    answer denial;
    wait_until((denial = get_log(refused, "web", "main")).status == 502);
    assert_contains(denial.body, "pods/log");

    /* Clients that leave, and a stop, while logs are being read. */
    const char *path = textf("/logs?namespace=%s&pod=web&container=main", cluster_namespace());
    for (int i = 0; i < 10; i++)
        peer_free(watcher_open(sidecar, path));
    wait_until(get_log(sidecar, "web", "main").status == 200);
    peer *last = watcher_open(sidecar, path);
    watcher_stop(sidecar);
    read_rest(last);
    watcher_stop(discreet);
    watcher_stop(refused);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_a_failing_containers_log_is_served_and_only_if_asked_for);
}
