/* A container that crashes soon after its start passes no wait, however it is asked or reported. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/node.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/suite.h"

#define CRASHES "sleep 5; echo cannot reach database; exit 1"

static void apply(const char *name, const char *script)
{
    kubectl_apply("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\nspec:\n"
                  "  selector: {matchLabels: {app: %s}}\n  template:\n"
                  "    metadata: {labels: {app: %s}}\n"
                  "    spec:\n      terminationGracePeriodSeconds: 0\n"
                  "      containers: [{name: app, image: '" NODE_IMAGE
                  "', command: [sh, -c, '%s']}]\n",
                  name, name, name, script);
}

/* The server turns away each status of this namespace's pods that tells of an ended run. */
static void hide_crashes(void)
{
    const char *ns = cluster_namespace();
    kubectl_apply(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\n"
        "metadata: {name: %s}\nspec:\n  matchConstraints:\n"
        "    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}\n"
        "    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [UPDATE], "
        "resources: [pods/status]}]\n"
        "  validations:\n  - expression: \"has(object.metadata.deletionTimestamp) || "
        "!has(object.status.containerStatuses) || object.status.containerStatuses.all(c, "
        "c.restartCount == 0 && !has(c.state.terminated) && !has(c.lastState.terminated))\"\n---\n"
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n"
        "metadata: {name: %s}\nspec: {policyName: %s, validationActions: [Deny]}\n",
        ns, ns, ns, ns);
}

START_TEST(a_kubelet_that_is_late_with_a_crash_is_asked)
{
    hide_crashes();
    apply("web", CRASHES);
    apply("healthy", "sleep 9999");
    process *gate = command_start("wait deploy/web");
    process *healthy = command_start("wait deploy/healthy");
    process_expect(gate, "its log ended, so a container may have stopped");
    assert_lacks(process_result(healthy), "weaker");

    /* By the status alone it would pass. */
    assert_exit(command_start("status deploy/web"), 0);
    ck_assert(process_running(gate));
}
END_TEST

START_TEST(no_goal_and_no_deadline_drops_the_hold)
{
    apply("web", CRASHES);
    apply("healthy", "sleep 9999");
    process *gates[] = {
        command_start("wait deploy/web --for=condition=Available --fail-after 1s"),
        command_start("wait pod -l app=web --for=condition=Ready --fail-after 1s"),
        command_start("wait deploy/web --for=updated --min-uptime 10s --fail-after 1s"),
    };
    kubectl("wait deploy/web deploy/healthy --for=condition=Available --timeout 90s");
    process *hurried = command_start("wait deploy/web --timeout 1s");
    process *healthy = command_start("wait deploy/healthy --timeout 5s");
    for (size_t i = 0; i < KSETTLE__COUNT(gates); i++)
        assert_exit(gates[i], 1);
    assert_exit(command_start("status deploy/web"), 3);
    assert_exit(hurried, 3);
    assert_exit(healthy, 0);
}
END_TEST

START_TEST(the_end_of_a_long_log_is_shown_and_the_cut_is_named)
{
    kubectl("create job noisy --image " NODE_IMAGE
            " -- sh -c 'yes $(printf %%080d 0) | head -30000; echo the last line'");
    process *gate = command_start("wait job/noisy --logs");
    assert_contains(process_result(gate), "the last line");
    assert_contains(process_stderr(gate), "its last 10 lines follow");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_kubelet_that_is_late_with_a_crash_is_asked);
    tcase_add_test(tests, no_goal_and_no_deadline_drops_the_hold);
    tcase_add_test(tests, the_end_of_a_long_log_is_shown_and_the_cut_is_named);
}
