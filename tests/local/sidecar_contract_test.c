/* Probes, scripts and dashboards depend on what is pinned here: add to it, and never take away. */
#include "base/macros.h"
#include "support/fleet.h"
#include "support/loop.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

static server *api;

static watcher start(size_t count)
{
    api = fleet_start(count);
    const watcher sidecar =
        watcher_start("deploy -q --min-uptime 0 --kubeconfig %s --status-file %s",
                      server_kubeconfig(api), scratch_path("status"));
    ck_assert_int_eq(watcher_get(sidecar, "/gate?timeout=80s").status, 200);
    return sidecar;
}

static void stop(watcher sidecar)
{
    watcher_stop(sidecar);
    fleet_stop(api);
}

START_TEST(routes_are_pinned)
{
    static const struct {
        const char *path;
        int status;
        const char *type;
    } routes[] = {
        {"/livez", 200, "text/plain"},
        {"/readyz", 200, "text/plain"},
        {"/gate", 200, "text/plain"},
        {"/gate?target=deploy%2Fapp-0&timeout=1s", 200, "text/plain"},
        {"/gate?target=deploy/other", 503, "text/plain"},
        {"/gate?taget=deploy/other", 400, "text/plain"},
        {"/gate?", 200, "text/plain"},
        {"/gate?target=deploy/other&", 503, "text/plain"},
        {"/readyz?verbose", 200, "text/plain"},
        {"/readyz?target=deploy/other", 400, "text/plain"},
        {"/events?target=deploy/other", 400, "text/plain"},
        {"/status", 200, "application/json"},
        {"/status?target=Deployment/default/app-0", 200, "application/json"},
        {"/metrics", 200, "text/plain; version=0.0.4"},
        {"/", 200, "text/html"},
        {"/?namespace=shop&state=unready", 200, "text/html"},
        {"/logs?namespace=a&pod=b&container=c", 403, "text/plain"},
        {"/other", 404, "text/plain"},
    };
    const watcher sidecar = start(1);
    for (size_t i = 0; i < KSETTLE__COUNT(routes); i++) {
        const answer got = watcher_get(sidecar, routes[i].path);
        ck_assert_msg(got.status == routes[i].status, "%s: %s", routes[i].path, got.head);
        assert_contains(got.head, textf("Content-Type: %s", routes[i].type));
        assert_contains(got.head, "X-Content-Type-Options: nosniff");
        const char *head = textf("HEAD %s HTTP/1.1\r\n\r\n", routes[i].path);
        head = read_rest(watcher_send(sidecar, head));
        assert_contains(head, textf("HTTP/1.1 %d ", routes[i].status));
        ck_assert_str_eq(strstr(head, "\r\n\r\n"), "\r\n\r\n");
    }
    assert_contains(read_rest(watcher_send(sidecar, "HEAD /events HTTP/1.1\r\n\r\n")),
                    "Content-Type: text/event-stream");
    stop(sidecar);
}
END_TEST

START_TEST(the_status_and_the_events_are_pinned)
{
    const watcher sidecar = start(1);
    const char *path = scratch_path("status");
    wait_until(json_is_true(json_object_get(file_json(path), "ready")));
    json_t *const documents[] = {watcher_json(sidecar, "/status"), file_json(path)};
    for (size_t i = 0; i < KSETTLE__COUNT(documents); i++) {
        ck_assert_str_eq(record_keys(documents[i]), "fresh ready time version message objects");
        ck_assert_int_eq(json_integer_value(json_object_get(documents[i], "version")), 1);
        json_t *record = json_array_get(json_object_get(documents[i], "objects"), 0);
        ck_assert_str_eq(record_text(record, "event"), "object");
        ck_assert_str_eq(record_keys(record), "event apiVersion kind namespace name uid "
                                              "resourceVersion generation state reason message "
                                              "checks counts status");
    }
    peer *events = watcher_open(sidecar, "/events");
    read_through(events, "\r\n\r\ndata: {\"event\":\"added\",\"apiVersion\":\"apps/v1\",");
    read_through(events, "}\n\ndata: {\"event\":\"synced\"}\n\ndata: {\"event\":\"opened\"}\n\n");
    peer *summed = watcher_open(sidecar, "/events?summary=true");
    read_through(summed, "{\"event\":\"opened\"}\n\ndata: ");
    ck_assert_str_eq(record_keys(file_json(scratch_write("summary", read_through(summed, "\n")))),
                     "event synced fresh ready message staleSeconds logs");
    peer_free(summed);
    stop(sidecar);
    ck_assert_str_eq(read_rest(events), "");
}
END_TEST

#define OBJECT "{kind=\"Deployment\",namespace=\"default\",name=\"app-0\""
#define INFORMER "{informer=\"deployments.apps in default\"}"

START_TEST(metrics_are_pinned_and_documented)
{
    static const char *const series[] = {
        "ksettle_build_info{version=\"" KSETTLE_VERSION "\"} 1",
        "ksettle_fresh 1",
        "ksettle_gate_open 1",
        "ksettle_objects{state=\"ready\"} 1",
        "ksettle_objects{state=\"missing\"} 0",
        "ksettle_hook_runs_total{result=\"ok\"} 0",
        "ksettle_hook_runs_total{result=\"failed\"} 0",
        "ksettle_hook_runs_total{result=\"timeout\"} 0",
        "ksettle_hooks_waiting 0",
        "ksettle_status_file_errors_total 0",
        "ksettle_event_readers 0",
        "ksettle_slow_readers_total 0",
        "ksettle_informer_synced" INFORMER " 1",
        "ksettle_informer_fresh" INFORMER " 1",
        "ksettle_informer_objects" INFORMER " 1",
        "ksettle_informer_lists_total" INFORMER " 1",
        "ksettle_informer_watches_total" INFORMER " ",
        "ksettle_informer_events_total" INFORMER " 0",
        "ksettle_informer_errors_total" INFORMER " 0",
        "ksettle_informer_silence_seconds" INFORMER " ",
        "ksettle_rollout_duration_seconds_bucket{kind=\"Deployment\",le=\"+Inf\"} 0",
        "ksettle_object_state" OBJECT ",state=\"ready\"} 1",
        "ksettle_object_unsettled_seconds" OBJECT "} 0",
        "ksettle_object_desired_replicas" OBJECT "} 2",
        "ksettle_object_current_replicas" OBJECT "} 2",
        "ksettle_object_updated_replicas" OBJECT "} 2",
        "ksettle_object_ready_replicas" OBJECT "} 2",
        "ksettle_object_available_replicas" OBJECT "} 2",
    };
    const watcher sidecar = start(1);
    const char *metrics = watcher_get(sidecar, "/metrics").body;
    for (size_t i = 0; i < KSETTLE__COUNT(series); i++)
        assert_contains(metrics, textf("\n%s", series[i]));
    const char *manual = file_text(TEST_SOURCE_DIR "/docs/sidecar.md");
    for (const char *at = metrics; (at = strstr(at, "# TYPE "));) {
        at += strlen("# TYPE ");
        assert_contains(manual, textf("`%.*s`", (int)strcspn(at, " "), at));
    }
    stop(sidecar);
}
END_TEST

START_TEST(long_replies_come_whole_in_chunks)
{
    const watcher sidecar = start(3000);
    const answer metrics = watcher_get(sidecar, "/metrics");
    assert_contains(metrics.head, "Transfer-Encoding: chunked");
    ck_assert_uint_eq(count_occurrences(metrics.body, "name=\"app-2999\""), 7);
    const json_t *status = watcher_json(sidecar, "/status");
    ck_assert_uint_eq(json_array_size(json_object_get(status, "objects")), 3000);
    status = watcher_json(sidecar, "/status?target=deploy/app-2999");
    ck_assert_uint_eq(json_array_size(json_object_get(status, "objects")), 1);
    wait_until(strstr(file_text(scratch_path("status")), "app-2999"));
    ck_assert(file_json(scratch_path("status")));
    const char *promtool = find_promtool("the check of the metrics");
    if (promtool)
        shell("%s check metrics <%s", promtool, scratch_write("metrics", metrics.body));
    stop(sidecar);
}
END_TEST

START_TEST(a_test_that_lacks_its_tool_is_not_a_pass)
{
    process *child =
        process_start("env PATH=/nowhere XDG_CACHE_HOME=/nowhere "
                      "KSETTLE_TEST_ONLY='the_alerts_fire*' '%s/local_sidecar_contract'",
                      TEST_BINARY_DIR);
    assert_exit(child, EXIT_SKIPPED);
    assert_contains(process_stderr(child), "Skipped: the tests of the alert rules");
}
END_TEST

START_TEST(the_alerts_fire_when_they_should)
{
    const char *promtool = find_promtool("the tests of the alert rules");
    if (promtool)
        assert_contains(
            shell("%s test rules '%s/tests/data/alerts.yaml'", promtool, TEST_SOURCE_DIR),
            "SUCCESS");
}
END_TEST

START_TEST(the_dashboard_and_the_alerts_name_only_metrics_that_exist)
{
    const watcher sidecar = start(1);
    const char *metrics = watcher_get(sidecar, "/metrics").body;
    stop(sidecar);
    const char *names =
        shell("cat '%s'/manifests/alerts/* | grep -o 'ksettle_[a-z_]*' | sort -u", TEST_SOURCE_DIR);
    ck_assert_uint_ge(count_occurrences(names, "\n"), 10);
    while (*names) {
        const int length = (int)strcspn(names, "\n");
        ck_assert_msg(strstr(metrics, textf("\n%.*s{", length, names)) ||
                          strstr(metrics, textf("\n%.*s ", length, names)),
                      "no metric %.*s", length, names);
        names += length + (names[length] != '\0');
    }
}
END_TEST

START_TEST(the_dashboards_queries_are_promql)
{
    const char *promtool = find_promtool("the check of the dashboard's queries");
    if (!promtool)
        return;
    const char *path = scratch_path("dashboard.json");
    shell("sed 's/$__rate_interval/1m/' '%s/manifests/alerts/dashboard.json' >%s", TEST_SOURCE_DIR,
          path);
    const char *rules = "groups:\n- name: dashboard\n  rules:\n";
    size_t count = 0, p, t;
    json_t *panel, *target;
    json_array_foreach (json_object_get(file_json(path), "panels"), p, panel)
        json_array_foreach (json_object_get(panel, "targets"), t, target)
            rules = textf("%s  - {record: r%zu, expr: '%s'}\n", rules, count++,
                          record_text(target, "expr"));
    ck_assert_uint_ge(count, 10);
    assert_contains(shell("%s check rules %s", promtool, scratch_write("rules", rules)),
                    textf("SUCCESS: %zu rules", count));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, routes_are_pinned);
    tcase_add_test(tests, the_status_and_the_events_are_pinned);
    tcase_add_test(tests, metrics_are_pinned_and_documented);
    tcase_add_test(tests, long_replies_come_whole_in_chunks);
    tcase_add_test(tests, a_test_that_lacks_its_tool_is_not_a_pass);
    tcase_add_test(tests, the_alerts_fire_when_they_should);
    tcase_add_test(tests, the_dashboard_and_the_alerts_name_only_metrics_that_exist);
    tcase_add_test(tests, the_dashboards_queries_are_promql);
}
