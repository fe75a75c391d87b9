/* What one version of a pod shows of a change of image, with nothing known of the one before. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/object.h>

static const char *reason_now(void)
{
    const char *json = cluster_request("GET", NULL, "/api/v1/~/pods/bare");
    const ksettle_object *pod;
    ck_assert_int_eq(ksettle_object_parse(json, strlen(json), &pod, NULL), 0);
    ksettle_verdict verdict;
    ksettle_judge(pod, &verdict);
    ksettle_object_unref(pod);
    return textf("%s", verdict.reason);
}

/* The container ignores SIGTERM, and ends only when the test lets it. */
START_TEST(a_pod_is_not_ready_on_the_container_of_its_old_image)
{
    const char *image = textf("next:%s", cluster_namespace());
    scratch_write("files/bin/placeholder", "");
    shell("cd '%s' && for name in sh sleep; do cp '%s' $name; done", scratch_path("files/bin"),
          cluster_file("busybox/bin/busybox"));
    node_import(image, scratch_path("files"), "");
    kubectl_apply("{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: "
                  "main, image: '" NODE_IMAGE "', command: [/bin/sh, -c, 'until [ -e /stop ]; do "
                  "/bin/sleep 0.2; done']}], terminationGracePeriodSeconds: 60}}");
    wait_until(strcmp(reason_now(), "Ready") == 0);

    kubectl("set image pod/bare main=%s", image);
    wait_until(strcmp(reason_now(), "NotObserved") != 0);
    ck_assert_str_eq(reason_now(), "OldImage");

    kubectl("exec bare -- sh -c 'touch /stop' || true");
    wait_until(strcmp(reason_now(), "Ready") == 0);
    ck_assert_str_eq(
        kubectl("get pod bare -o 'jsonpath={.status.containerStatuses[0].restartCount}'"), "1");
    kubectl("delete pod bare --now --wait=false");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_pod_is_not_ready_on_the_container_of_its_old_image);
}
