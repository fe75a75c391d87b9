/* examples/site-operator, with its own account. */
#include "support/operator.h"

#include <signal.h>

#define DEPLOYMENTS "/apis/apps/v1/~/deployments"
#define IMAGE "spec.template.spec.containers.0.image"

static proxy *watched;
static process *running;

static void start(void)
{
    if (!watched)
        watched = proxy_start(PROXY_HTTPS);
    running = site_operator_start(watched, "");
}

static void stop(void)
{
    process_signal(running, SIGTERM);
    assert_exit(running, 0);
    assert_lacks(process_stderr(running), "forbidden");
}

static void await_ready(const char *name)
{
    assert_exit(command_start("wait --min-uptime 0 site/%s", name), 0);
}

static const char *events(void)
{
    return cluster_request("GET", NULL,
                           "/api/v1/~/events?fieldSelector=involvedObject.kind%%3DSite");
}

START_TEST(a_site_is_created_changed_repaired_and_finalized)
{
    start();
    const char *uid = field_of(put_site("shop", "web:1", 2), "metadata.uid");
    await_ready("shop");
    assert_field(DEPLOYMENTS, "shop", "metadata.ownerReferences.0.uid", uid);
    assert_field(SITES, "shop", "status.availableReplicas", "2");

    put_site("shop", "web:2", 1);
    await_ready("shop");
    assert_field(DEPLOYMENTS, "shop", IMAGE, "web:2");
    assert_field(SITES, "shop", "status.observedGeneration", "2");
    assert_field(SITES, "shop", "status.replicas", "1");

    cluster_request("PATCH", "{\"spec\":{\"replicas\":0}}", DEPLOYMENTS "/shop/scale");
    await_field(DEPLOYMENTS, "shop", "spec.replicas", "1");
    cluster_request("DELETE", NULL, DEPLOYMENTS "/shop");
    await_field(DEPLOYMENTS, "shop", IMAGE, "web:2");

    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":[\"x.io/slow\"]}}",
                    DEPLOYMENTS "/shop");
    cluster_request("DELETE", NULL, SITES "/shop");
    wait_until(*fetch_field(DEPLOYMENTS, "shop", "metadata.deletionTimestamp"));
    assert_field(SITES, "shop", "metadata.finalizers.0", "example.com/take-down");
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":null}}", DEPLOYMENTS "/shop");
    await_field(SITES, "shop", "metadata.name", "");
    assert_field(DEPLOYMENTS, "shop", "metadata.name", "");
    stop();
    assert_contains(events(), "\"Applied\"");
    assert_contains(events(), "\"Finalized\"");
    proxy_stop(watched);
}
END_TEST

/* What the gate has printed, it has judged. */
static bool shows_present_status(process *gate)
{
    const char *message = fetch_field(SITES, "shop", "status.conditions.0.message");
    ck_assert_str_ne(message, "");
    return strstr(process_stdout(gate), message) || strstr(process_stderr(gate), message);
}

static bool release_pods_until_done(process *gate)
{
    kubectl("annotate pods --all --overwrite simulator/released=true 2>&1 || true");
    return !process_running(gate);
}

static void assert_gate_waits_for_pods(process *gate, const char *generation, const char *pods)
{
    await_field(SITES, "shop", "status.observedGeneration", generation);
    await_field(SITES, "shop", "status.replicas", pods);
    wait_until(shows_present_status(gate));
    ck_assert(process_running(gate));
    wait_until(release_pods_until_done(gate));
    assert_exit(gate, 0);
    assert_field(DEPLOYMENTS, "shop", "status.availableReplicas", "1");
    assert_field(DEPLOYMENTS, "shop", "status.replicas", "1");
}

START_TEST(the_gate_passes_only_when_the_deployment_is_available)
{
    install_site_crd();
    put_site("shop", "held:1", 1);
    process *gate = command_start("wait --min-uptime 0 site/shop");
    process_expect(gate, "shop");
    start();
    assert_gate_waits_for_pods(gate, "1", "1");
    put_site("shop", "held:2", 1);
    assert_gate_waits_for_pods(command_start("wait --min-uptime 0 site/shop"), "2", "2");
    stop();
    proxy_stop(watched);
}
END_TEST

START_TEST(a_refused_deployment_is_reported)
{
    start();
    put_site("shop", "web", 0);
    await_ready("shop");
    proxy_add(watched, (proxy_rule){"PATCH *deployments", PROXY_ANSWER, .status = 422});
    put_site("shop", "web:2", 0);
    await_field(SITES, "shop", "status.conditions.0.reason", "ApplyFailed");
    assert_field(SITES, "shop", "status.conditions.0.status", "False");
    assert_field(SITES, "shop", "status.observedGeneration", "1");
    proxy_clear(watched);
    await_ready("shop");
    stop();
    proxy_stop(watched);
}
END_TEST

static size_t writes_to_shop(void)
{
    return proxy_count(watched, "PATCH /apis/*/shop?") +
           proxy_count(watched, "PATCH /apis/*/shop/");
}

START_TEST(nothing_is_written_once_converged)
{
    start();
    put_site("shop", "web", 1);
    await_ready("shop");
    const size_t to_shop = writes_to_shop();
    ck_assert_uint_ge(to_shop, 3);
    cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"a\":\"b\"}}}", SITES "/shop");
    put_site("later", "web", 0); /* keys run in order, so by its end `shop` has had its turn */
    await_ready("later");
    stop();
    ck_assert_uint_eq(writes_to_shop(), to_shop);

    const size_t writes = count_writes(watched);
    start();
    put_site("last", "web", 0);
    await_ready("last");
    stop();
    const char *events = cluster_request(
        "GET", NULL,
        "/api/v1/~/events?fieldSelector=source=site-operator,involvedObject.name=last");
    size_t for_last = proxy_count(watched, "PATCH */last");
    for (size_t i = 0; *field_of(events, textf("items.%zu.reason", i)); i++)
        for_last++;
    ck_assert_uint_eq(count_writes(watched) - for_last, writes);
    proxy_stop(watched);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_site_is_created_changed_repaired_and_finalized);
    tcase_add_test(tests, the_gate_passes_only_when_the_deployment_is_available);
    tcase_add_test(tests, a_refused_deployment_is_reported);
    tcase_add_test(tests, nothing_is_written_once_converged);
}
