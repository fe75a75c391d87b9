/* Where /gate could say 200 wrongly. These take real time, and little else. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <unistd.h>

START_TEST(it_never_opens_between_the_crashes_of_a_container_with_no_probe)
{
    cluster_namespace();
    const watcher sidecars[] = {watcher_start("sts/db -o json"),
                                watcher_start("sts/db -o json --for=available --no-causes")};
    kubectl_apply("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: "
                  "{matchLabels: {app: db}}, template: {metadata: {labels: {app: db}}, spec: "
                  "{containers: [{name: main, image: flaky}]}}}}");
    wait_until(strstr(watcher_get(sidecars[0], "/gate").body, "keeps ending"));
    for (size_t i = 0; i < 2; i++) {
        watcher_stop(sidecars[i]);
        assert_contains(process_stdout(sidecars[i].child), "\"MinUptime\"");
        assert_lacks(process_stdout(sidecars[i].child), "\"state\":\"ready\"");
    }
}
END_TEST

/* As without etcd, the watch lives and no list is answered. */
START_TEST(it_closes_behind_a_server_that_only_answers_pings)
{
    apply_deployment("web", 0, "web:1");
    proxy *faults = proxy_start(PROXY_HTTPS);
    const watcher cut_off = watcher_start("deploy/web --kubeconfig %s", proxy_kubeconfig(faults));
    const watcher healthy = watcher_start("deploy/web -o json");
    ck_assert_int_eq(watcher_get(cut_off, "/gate?timeout=80s").status, 200);
    ck_assert_int_eq(watcher_get(healthy, "/gate?timeout=80s").status, 200);
    proxy_add(faults, (proxy_rule){"/deployments?", PROXY_STALL, .unless = "watch="});
    usleep(45 * 1000 * 1000); /* which is the promise */
    ck_assert_int_eq(watcher_get(cut_off, "/gate").status, 503);
    proxy_clear(faults);
    ck_assert_int_eq(watcher_get(cut_off, "/gate?timeout=80s").status, 200);
    watcher_stop(cut_off);
    watcher_stop(healthy);
    assert_lacks(process_stdout(healthy.child), "\"stale\"");
    proxy_stop(faults);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_never_opens_between_the_crashes_of_a_container_with_no_probe);
    tcase_add_test(tests, it_closes_behind_a_server_that_only_answers_pings);
}
