/* The watches that the gates of one controller share. */
#include "operator/controller.h"
#include "support/held_run.h"

#define PODS "/api/v1/~/pods"

static ksettle_outcome outcome;
static const char *causes;

static void on_done(ksettle_gate *gate, ksettle_outcome result, void *arg)
{
    (void)arg;
    const ksettle_cause *cause = NULL;
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));)
        if (ksettle_item_state(item) != KSETTLE_STATE_READY)
            cause = ksettle_item_cause_at(item, 0);
    causes = cause ? textf("%s %s", cause->reason, cause->pods[0]) : "";
    outcome = result;
}

static ksettle_outcome wait_for(const char *name)
{
    outcome = KSETTLE_OUTCOME_PENDING;
    ksettle_run_gate(held, KSETTLE_OPTS(ksettle_gate_opts, .on_done = on_done,
                                        .fail_after_ms = strcmp(name, "web") ? 500 : 0,
                                        .targets = KSETTLE_LIST(textf("deploy/%s", name))));
    run_until(outcome != KSETTLE_OUTCOME_PENDING);
    return outcome;
}

/* Leaves a run whose next gate shares its watches. */
static void begin(void)
{
    put_subject("a", "1");
    apply_deployment("web", 1, "web");
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .name = "gates"));
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(wait_for("web"), KSETTLE_OUTCOME_READY);
    ck_assert_uint_eq(tested.controller->gates.shared.count, 0);
}

static size_t pod_requests(const char *query)
{
    return proxy_count(tested.proxy, textf("GET */pods?*%s", query));
}

START_TEST(gates_share_a_watch_and_each_sees_only_its_own_pods)
{
    apply_deployment("broken", 1, "unpullable");
    begin();
    ck_assert_int_eq(wait_for("broken"), KSETTLE_OUTCOME_FAILED);
    assert_contains(causes, " broken-");
    run_until(pod_requests("watch=") > pod_requests("labelSelector=*watch="));
    const size_t watches = pod_requests("watch=");
    const size_t wide = pod_requests("") - pod_requests("labelSelector=");
    for (int i = 0; i < 5; i++) {
        ck_assert_int_eq(wait_for("web"), KSETTLE_OUTCOME_READY);
        ck_assert_str_eq(causes, "");
    }
    ck_assert_uint_eq(pod_requests("watch="), watches);
    ck_assert_uint_eq(pod_requests("") - pod_requests("labelSelector="), wide);

    /* After a pause they are closed. */
    ck_assert_msg(end_run(), "%s", tested.complaint);
    ck_assert_uint_gt(tested.controller->gates.shared.count, 0);
    ksettle__runs_time_out(tested.controller, tested.controller->gates.pause_at_ms);
    ck_assert_uint_eq(tested.controller->gates.shared.count, 0);
    operator_end();
}
END_TEST

/* The restart shows in the pod alone: it stays ready, so its Deployment never changes. */
START_TEST(a_shared_cache_that_is_behind_passes_nothing)
{
    begin();
    proxy_add(tested.proxy,
              (proxy_rule){"GET */pods?*watch=", PROXY_STALL, .bytes = 450, .times = 1});
    ck_assert_int_eq(wait_for("web"), KSETTLE_OUTCOME_READY);
    const char *pod = field_of(cluster_request("GET", NULL, PODS), "items.0.metadata.name");
    const uint64_t restarted_ns = uv_hrtime();
    cluster_request("PATCH",
                    "{\"status\":{\"containerStatuses\":[{\"name\":\"main\",\"ready\":true,"
                    "\"image\":\"web\",\"imageID\":\"\",\"restartCount\":3,"
                    "\"state\":{\"waiting\":{\"reason\":\"CrashLoopBackOff\"}}}]}}",
                    PODS "/%s/status", pod);
    run_until(*field_of(cluster_request("GET", NULL, PODS),
                        "items.0.status.containerStatuses.0.state.running.startedAt"));
    ck_assert_int_eq(wait_for("web"), KSETTLE_OUTCOME_READY);
    ck_assert_uint_ge(proxy_stalls(tested.proxy), 1);
    /* It must have run for 10 s, from a start that is given in whole seconds. */
    ck_assert_uint_ge((uv_hrtime() - restarted_ns) / 1000000, 8000);
    end_run();
    operator_end();
}
END_TEST

static bool is_explained[2]; /* any other item; and "broken" */

static void note_causes(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    (void)gate, (void)arg;
    const ksettle_item *item = ksettle_event_item(event);
    if (item && ksettle_item_cause_at(item, 0))
        is_explained[strcmp(ksettle_item_name(item), "broken") == 0] = true;
}

static void select_for_gate(const char *name)
{
    cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"gated\":\"yes\"}}}",
                    "/apis/apps/v1/~/deployments/%s", name);
}

/* A gate with more than 32 items filters the namespace's pods by their owners. */
START_TEST(pods_that_were_dropped_come_back_from_a_shared_cache)
{
    apply_deployment("broken", 1, "unpullable");
    for (int i = 0; i < 33; i++) {
        apply_deployment(textf("other-%d", i), 1, "unpullable");
        select_for_gate(textf("other-%d", i));
    }
    begin();
    ck_assert_int_eq(wait_for("broken"), KSETTLE_OUTCOME_FAILED);
    outcome = KSETTLE_OUTCOME_PENDING;
    const size_t lists = pod_requests("limit=");
    ksettle_run_gate(held, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy"),
                                        .label_selector = "gated", .on_event = note_causes,
                                        .on_done = on_done));
    run_until(is_explained[0]);
    select_for_gate("broken");
    run_until(is_explained[1]);
    ck_assert_uint_gt(pod_requests("limit="), lists);
    operator_end();
    ksettle_run_release(held);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, pods_that_were_dropped_come_back_from_a_shared_cache);
    tcase_add_test(tests, gates_share_a_watch_and_each_sees_only_its_own_pods);
    tcase_add_test(tests, a_shared_cache_that_is_behind_passes_nothing);
}
