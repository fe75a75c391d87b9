/* The sidecar's three questions, its events and its metrics, on a real cluster. */
#include "base/macros.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/proxy.h"
#include "support/records.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/watcher.h"

#include <signal.h>
#include <stdlib.h>

static int status_of(watcher sidecar, const char *path)
{
    return watcher_get(sidecar, path).status;
}

/* What /livez, /readyz and /gate say. */
static const char *answers(watcher sidecar)
{
    const int alive = status_of(sidecar, "/livez");
    const int fresh = status_of(sidecar, "/readyz");
    return textf("%d %d %d", alive, fresh, status_of(sidecar, "/gate"));
}

static const char *series(const char *metric, const char *name, const char *more)
{
    return textf("%s{kind=\"Deployment\",namespace=\"%s\",name=\"%s\"%s}", metric,
                 cluster_namespace(), name, more);
}

START_TEST(alive_fresh_and_ready_are_three_questions)
{
    apply_deployment("web", 1, "held");
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_set_down(faults, true);
    const char *file = scratch_path("status");
    const watcher sidecar = watcher_start("deploy/web --no-causes --kubeconfig %s --status-file %s",
                                          proxy_kubeconfig(faults), file);
    peer *events = watcher_open(sidecar, "/events");
    assert_lacks(read_through(events, "\"closed\""), "\"synced\"");
    ck_assert_str_eq(answers(sidecar), "200 503 503");
    wait_until(strstr(watcher_get(sidecar, "/readyz").body, "not synced: "));
    wait_until(strstr(file_text(file), "{\"fresh\":false,\"ready\":false,"));

    proxy_set_down(faults, false);
    assert_contains(read_through(events, "\"synced\""), "\"added\"");
    ck_assert_str_eq(answers(sidecar), "200 200 503");
    assert_contains(watcher_get(sidecar, "/gate?timeout=50ms").body, "web is progressing");

    peer *held = watcher_open(sidecar, "/gate?timeout=1h");
    wait_until(*kubectl("get pods -o name"));
    release_pods("web");
    assert_contains(read_rest(held), " 200 OK");
    ck_assert_str_eq(answers(sidecar), "200 200 200");
    wait_until(strstr(file_text(file), "{\"fresh\":true,\"ready\":true,"));

    proxy_set_down(faults, true);
    read_through(events, "\"stale\"");
    ck_assert_str_eq(answers(sidecar), "200 503 503");
    assert_contains(watcher_get(sidecar, "/gate?target=deploy/web").body, "stale: ");
    assert_contains(watcher_get(sidecar, "/status?target=deploy/web").body,
                    "{\"fresh\":false,\"ready\":false,");
    ck_assert_int_eq(watcher_metric(sidecar, "ksettle_fresh"), 0);
    ck_assert_int_eq(watcher_metric(sidecar, "ksettle_gate_open"), 0);
    wait_until(strstr(file_text(file), "{\"fresh\":false,\"ready\":false,"));
    peer *late = watcher_open(sidecar, "/events");
    assert_contains(read_through(late, "\"closed\""), "\"synced\"}\n\ndata: {\"event\":\"stale\"");
    peer_free(late);

    proxy_set_down(faults, false);
    read_through(events, "\"fresh\"");
    read_through(events, "\"opened\"");
    ck_assert_str_eq(answers(sidecar), "200 200 200");
    watcher_stop(sidecar);
    assert_contains(file_text(file), "{\"fresh\":false,\"ready\":false,");
    read_rest(events);
    proxy_stop(faults);
}
END_TEST

/* The requests wait in the kernel, so they are the first thing that the sidecar meets. */
START_TEST(a_frozen_sidecar_is_stale_as_soon_as_it_thaws)
{
    static const struct {
        const char *path;
        const char *answer;
    } routes[] = {
        {"/gate", " 503 "},
        {"/gate?target=deploy/web", " 503 "},
        {"/gate?timeout=1ms", " 503 "},
        {"/readyz", " 503 "},
        {"/status", "{\"fresh\":false,\"ready\":false,"},
        {"/metrics", "\nksettle_fresh 0\n"},
        {"/metrics", "\nksettle_gate_open 0\n"},
        {"/metrics", "\"} 0\n# HELP ksettle_informer_objects"},
    };
    apply_deployment("web", 1, "web");
    proxy *faults = proxy_start(PROXY_HTTPS);
    const char *file = scratch_path("status");
    const watcher sidecar = watcher_start("deploy/web --kubeconfig %s --status-file %s",
                                          proxy_kubeconfig(faults), file);
    wait_until(strstr(file_text(file), "\"ready\":true,"));
    process_signal(sidecar.child, SIGSTOP);
    wait_until(strstr(file_text(textf("/proc/%d/stat", process_id(sidecar.child))), ") T "));
    proxy_freeze(faults, true);
    run_for(25000); /* the time itself makes the stopped process's caches stale */

    peer *asked[KSETTLE__COUNT(routes)];
    for (size_t i = 0; i < KSETTLE__COUNT(routes); i++)
        asked[i] = watcher_open(sidecar, routes[i].path);
    peer *events = watcher_open(sidecar, "/events?summary=true");
    const char *frozen = file_text(file);
    process_signal(sidecar.child, SIGCONT);
    for (size_t i = 0; i < KSETTLE__COUNT(routes); i++)
        assert_contains(read_rest(asked[i]), routes[i].answer);
    const char *told = read_through(events, "\"staleSeconds\":");
    assert_contains(told, "\"fresh\":false,\"ready\":false,");
    assert_lacks(told, "\"opened\"");
    ck_assert_int_ge(strtol(read_through(events, ","), NULL, 10), 25);
    wait_until(strcmp(file_text(file), frozen) != 0);
    assert_contains(file_text(file), "{\"fresh\":false,\"ready\":false,");

    proxy_freeze(faults, false);
    read_through(events, "\"fresh\":true,\"ready\":true,");
    watcher_stop(sidecar);
    read_rest(events);
    proxy_stop(faults);
    loop_close();
}
END_TEST

START_TEST(a_target_narrows_the_question_and_must_be_stable)
{
    apply_deployment("stuck", 1, "held");
    const watcher sidecar = watcher_start("deploy --stable-for 1s -o json");
    peer *events = watcher_open(sidecar, "/events");
    peer *held = watcher_open(sidecar, "/gate?target=deploy/web&timeout=1h");
    wait_until(status_of(sidecar, "/readyz") == 200);
    assert_contains(watcher_get(sidecar, "/gate?target=deploy/web").body, "no object matches");
    const uint64_t applied_ms = now_ms();
    apply_deployment("web", 1, "web");
    assert_contains(read_rest(held), " 200 OK");
    ck_assert_uint_ge(now_ms() - applied_ms, 1000);
    ck_assert_int_eq(status_of(sidecar, "/gate"), 503);
    ck_assert_int_eq(status_of(sidecar, "/gate?target=deploy/stuck"), 503);

    const json_t *status = watcher_json(sidecar, "/status?target=deployments/web");
    const json_t *objects = json_object_get(status, "objects");
    ck_assert(json_is_true(json_object_get(status, "ready")));
    ck_assert_uint_eq(json_array_size(objects), 1);
    ck_assert_str_eq(record_text(json_array_get(objects, 0), "name"), "web");
    watcher_stop(sidecar);
    assert_lacks(read_rest(events), "\"opened\"");
    assert_lacks(process_stdout(sidecar.child), "\"opened\"");
}
END_TEST

START_TEST(metrics_follow_rollouts_and_forget_what_is_deleted)
{
    const char *rollouts = "ksettle_rollout_duration_seconds_count{kind=\"Deployment\"}";
    const char *unsettled = series("ksettle_object_unsettled_seconds", "web", "");
    const watcher sidecar = watcher_start("deploy");
    const watcher by_name = watcher_start("deploy/web");
    wait_until(status_of(sidecar, "/readyz") == 200);
    apply_deployment("web", 2, "web:1");
    wait_until(watcher_metric(sidecar, rollouts) == 1);
    ck_assert_double_eq(watcher_metric(sidecar, unsettled), 0);
    assert_contains(watcher_get(sidecar, "/status").body, "\"generation\":1,");

    apply_deployment("web", 2, "held");
    wait_until(watcher_metric(sidecar, series("ksettle_object_current_replicas", "web", "")) == 3);
    ck_assert_int_eq(watcher_metric(sidecar, series("ksettle_object_updated_replicas", "web", "")),
                     1);
    wait_until(watcher_metric(sidecar, unsettled) > 1);
    ck_assert_int_eq(watcher_metric(sidecar, rollouts), 1);
    assert_contains(watcher_get(sidecar, "/status").body, "\"generation\":2,");
    apply_deployment("web", 2, "web:3");
    wait_until(watcher_metric(sidecar, rollouts) == 2);
    ck_assert_double_gt(
        watcher_metric(sidecar, "ksettle_rollout_duration_seconds_sum{kind=\"Deployment\"}"), 1);

    peer *events = watcher_open(by_name, "/events");
    read_through(events, "\"synced\"");
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/web");
    wait_until(!strstr(watcher_get(sidecar, "/metrics").body, "name=\"web\""));
    read_through(events, "\"deleted\"");
    read_through(events, "\n\ndata: {\"event\":\"missing\"");
    assert_lacks(read_through(events, "\n\n"), "counts");
    const char *missing = series("ksettle_object_state", "web", ",state=\"missing\"");
    ck_assert_int_eq(watcher_metric(by_name, missing), 1);
    assert_lacks(watcher_get(by_name, "/metrics").body, "replicas{");
    watcher_stop(sidecar);
    watcher_stop(by_name);
    read_rest(events);
}
END_TEST

/* Of all kinds, those of RBAC allow the most in a name. */
START_TEST(a_hostile_name_stays_text)
{
    const char *name = "a\"} 1\n\\ \033[2J $(touch made) `touch made`; é";
    cluster_request("POST",
                    "metadata: {name: \"a\\\"} 1\\n\\\\ \\e[2J $(touch made) `touch made`; é\"}",
                    "/apis/rbac.authorization.k8s.io/v1/~/roles");
    const watcher sidecar = watcher_start(
        "roles --exec 'cd %s; printf %%s \"$KSETTLE_NAME\" >name; exit 1'", scratch_dir());
    process_expect(sidecar.child, "exited with 1");
    ck_assert_str_eq(file_text(scratch_path("name")), name);
    ck_assert_str_eq(shell("find %s -name made", scratch_dir()), "");

    const json_t *objects = json_object_get(watcher_json(sidecar, "/status"), "objects");
    ck_assert_str_eq(record_text(json_array_get(objects, 0), "name"), name);
    const char *metrics = watcher_get(sidecar, "/metrics").body;
    assert_contains(metrics, "name=\"a\\\"} 1\\n\\\\ ?[2J $(touch made) `touch made`; é\",");
    const char *promtool = find_promtool("the check of hostile metrics");
    if (promtool)
        shell("%s check metrics <%s", promtool, scratch_write("metrics", metrics));
    assert_lacks(watcher_get(sidecar, "/gate").body, "\033");
    peer *events = watcher_open(sidecar, "/events");
    assert_contains(read_through(events, "\"synced\""), "a\\\"} 1\\n\\\\ \\u001B[2J");
    watcher_stop(sidecar);
    read_rest(events);
    assert_lacks(process_stdout(sidecar.child), "\033");
    assert_lacks(process_stderr(sidecar.child), "\033");
}
END_TEST

START_TEST(no_route_or_file_carries_a_command_for_a_ci_runner)
{
    const char *name = "##[error]##vso[task.complete]";
    cluster_request("POST", textf("metadata: {name: '%s'}", name),
                    "/apis/rbac.authorization.k8s.io/v1/~/roles");
    const char *file = scratch_path("status");
    const watcher sidecar = watcher_start("roles --for=condition=Never --status-file %s", file);
    wait_until(strstr(file_text(file), "\"fresh\":true"));
    const json_t *objects = json_object_get(file_json(file), "objects");
    ck_assert_str_eq(record_text(json_array_get(objects, 0), "name"), name);
    const char *const *texts =
        KSETTLE_LIST(file_text(file), watcher_get(sidecar, "/gate").body,
                     watcher_get(sidecar, "/gate?timeout=1ms").body,
                     watcher_get(sidecar, "/status").body, watcher_get(sidecar, "/metrics").body);
    for (; *texts; texts++) {
        assert_contains(*texts, "task.complete");
        assert_lacks(*texts, "##[");
        assert_lacks(*texts, "##vso[");
    }
    watcher_stop(sidecar);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, alive_fresh_and_ready_are_three_questions);
    tcase_add_test(tests, a_frozen_sidecar_is_stale_as_soon_as_it_thaws);
    tcase_add_test(tests, a_target_narrows_the_question_and_must_be_stable);
    tcase_add_test(tests, metrics_follow_rollouts_and_forget_what_is_deleted);
    tcase_add_test(tests, a_hostile_name_stays_text);
    tcase_add_test(tests, no_route_or_file_carries_a_command_for_a_ci_runner);
}
