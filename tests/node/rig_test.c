/* The real node gives what other tests rely on, and stays apart from the host. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

/* Runs a pod with one container to its end, and gives its log. */
static const char *log_of(const char *container)
{
    cluster_request("POST",
                    textf("metadata: {name: once}\nspec: {restartPolicy: Never, "
                          "containers: [{name: main, %s}]}",
                          container),
                    "/api/v1/~/pods");
    wait_until(strstr(cluster_request("GET", NULL, "/api/v1/~/pods/once"), "\"terminated\""));
    return cluster_request("GET", NULL, "/api/v1/~/pods/once/log");
}

START_TEST(a_pod_has_a_token_and_reaches_its_own_api_server)
{
    const char *log =
        log_of("image: '" NODE_IMAGE "', securityContext: {runAsUser: 65532}, command: [sh, -c, '"
               "echo hello | nc $KUBERNETES_SERVICE_HOST $KUBERNETES_SERVICE_PORT; "
               "echo; cat /var/run/secrets/kubernetes.io/serviceaccount/token']");
    const char *kubeconfig = cluster_kubeconfig_for("https://10.96.0.1", strrchr(log, '\n') + 1);
    assert_contains(kubectl("--kubeconfig '%s' auth whoami", kubeconfig),
                    textf("system:serviceaccount:%s:default", cluster_namespace()));
    assert_lacks(log, "nc:");
}
END_TEST

START_TEST(runs_an_imported_image)
{
    const char *image = textf("imported:%s", cluster_namespace());
    scratch_write("files/greeting", "hello");
    shell("cp '%s' '%s'", cluster_file("busybox/bin/busybox"), scratch_path("files"));
    node_import(image, scratch_path("files"), "/busybox cat /greeting");
    ck_assert_str_eq(log_of(textf("image: '%s'", image)), "hello");
}
END_TEST

START_TEST(has_no_route_out_and_no_real_root)
{
    ck_assert_str_eq(shell("ip -o route | cut -d' ' -f1"), "10.244.0.0/22");
    assert_contains(log_of("image: '" NODE_IMAGE "', command: [cat, /proc/self/uid_map]"),
                    "0     100000      65536");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pod_has_a_token_and_reaches_its_own_api_server);
    tcase_add_test(tests, runs_an_imported_image);
    tcase_add_test(tests, has_no_route_out_and_no_real_root);
}
