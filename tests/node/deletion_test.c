/* A wait for something to go says what holds it. */
#include "support/cluster.h"
#include "support/loop.h"
#include "support/node.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#define HELD "finalizers: [example.com/backup]"
#define NOT_HELD "{\"metadata\":{\"finalizers\":null}}"

/* Waits that time out, until one ends with `words`: the trouble may take any time to show. */
static void await_last_words(const char *arguments, const char *words)
{
    process *gate;
    wait_until((gate = command_start("wait --timeout 2s %s", arguments), process_wait(gate) == 0) ||
               strstr(process_stderr(gate), words));
    assert_exit(gate, 3);
}

START_TEST(a_namespace_names_what_remains)
{
    cluster_request("POST", "metadata: {name: kept, " HELD "}", "/api/v1/~/configmaps");
    cluster_request("DELETE", NULL, "/api/v1/~");
    const char *arguments = textf("--for=delete namespace/%s", cluster_namespace());
    await_last_words(arguments, "example.com/backup");
    await_last_words(arguments, "configmaps");

    cluster_request("PATCH", NOT_HELD, "/api/v1/~/configmaps/kept");
    assert_exit(command_start("wait %s", arguments), 0);
}
END_TEST

START_TEST(an_old_pod_names_its_finalizer)
{
    apply_deployment("web", 1, NODE_IMAGE);
    assert_exit(command_start("wait deploy/web"), 0);
    const char *pod = kubectl("get pods -o jsonpath={.items[0].metadata.name}");
    cluster_request("APPLY", "apiVersion: v1\nkind: Pod\nmetadata: {" HELD "}", "/api/v1/~/pods/%s",
                    pod);
    kubectl("rollout restart deploy/web");
    assert_exit(command_start("wait deploy/web"), 0);
    wait_until(strstr(cluster_request("GET", NULL, "/api/v1/~/pods/%s", pod), "\"terminated\""));

    await_last_words("--for=drained deploy/web", "example.com/backup");
    await_last_words(textf("--for=delete pod/%s", pod), "example.com/backup");
    cluster_request("PATCH", NOT_HELD, "/api/v1/~/pods/%s", pod);
    assert_exit(command_start("wait --for=drained deploy/web"), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_namespace_names_what_remains);
    tcase_add_test(tests, an_old_pod_names_its_finalizer);
}
