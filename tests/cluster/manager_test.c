/* A manager on the test's own loop, and ksettle_main() as examples/site-operator calls it. */
#include "support/allocations.h"
#include "support/operator.h"
#include "support/watcher.h"

#include <signal.h>
#include <stdlib.h>

#define LEASES "/apis/coordination.k8s.io/v1/~/leases"

static ksettle_manager *manager;
static const char *story = "";
static const char *objection;
static ksettle_run *held;

static void tell(const char *what)
{
    story = textf("%s%s%s", story, *story ? ", " : "", what);
}

static const char *not_ready(void *arg)
{
    (void)arg;
    return objection;
}

static void on_stopping(ksettle_manager *stopping, void *arg)
{
    (void)stopping, (void)arg;
    tell("stopping");
}

static void on_stopped(ksettle_manager *stopped, const ksettle_error *error, void *arg)
{
    (void)stopped, (void)arg;
    tell(error ? textf("stopped: %s", ksettle_error_message(error)) : "stopped");
}

static void on_cut_off(ksettle_run *run, const ksettle_error *why, void *arg)
{
    (void)run, (void)arg;
    tell(textf("cut off: %s", ksettle_error_message(why)));
}

static void hold(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    ksettle_run_hold(held = run);
}

#define start(...)                                                                                 \
    start_with(KSETTLE_OPTS(ksettle_manager_opts, .name = "managed", .not_ready = not_ready,       \
                            .namespaces = KSETTLE_LIST(cluster_namespace()),                       \
                            .on_stopping = on_stopping, .on_stopped = on_stopped, __VA_ARGS__))

static void start_with(const ksettle_manager_opts *opts)
{
    operator_connect();
    ck_assert_int_eq(ksettle_manager_start(tested.client, opts, &manager, NULL), 0);
}

#define add(...)                                                                                   \
    ksettle_manager_add(manager,                                                                   \
                        KSETTLE_OPTS(ksettle_controller_opts, .label_selector = "role=subject",    \
                                     .reconcile = hold, __VA_ARGS__),                              \
                        &tested.controller, NULL)

static const char *readiness(void)
{
    ksettle_error *error = NULL;
    if (ksettle_manager_check(manager, &error) == 0)
        return "ok";
    const char *why = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return why;
}

static void assert_promtool_accepts(const char *metrics)
{
    const char *promtool = find_promtool("the check of an operator's metrics");
    if (promtool)
        shell("'%s' check metrics <'%s'", promtool, scratch_write("metrics", metrics));
}

START_TEST(a_stop_waits_for_open_runs_and_then_releases_the_lease)
{
    const bool elect = _i;
    put_subject("one", "a");
    start(.grace_ms = PATIENCE_MS,
          .election = elect ? KSETTLE_OPTS(ksettle_election_opts, .retry_ms = 200) : NULL);
    ck_assert_int_eq(add(.resource = "secrets"), 0);
    ck_assert_int_eq(add(.resource = "configmaps"), 0);
    run_until(held && strcmp(readiness(), "ok") == 0);

    ksettle_manager_stop(manager);
    ck_assert_str_eq(readiness(), "stopping");
    ksettle_controller *const draining = tested.controller;
    ck_assert_int_eq(add(.resource = "pods"), KSETTLE_ECANCELED);
    tested.controller = draining;
    run_until(*story);
    operator_await_idle();
    operator_round_trip();
    const size_t renewals = proxy_count(tested.proxy, "PUT *leases");
    run_until(!elect || proxy_count(tested.proxy, "PUT *leases") >= renewals + 2);
    ck_assert_str_eq(story, "stopping");
    ck_assert(ksettle_run_active(held));
    ck_assert_int_eq(*fetch_field(LEASES, "managed", "spec.holderIdentity") != '\0', elect);

    ksettle_run_release(held);
    run_until(strstr(story, "stopped"));
    ck_assert_str_eq(story, "stopping, stopped");
    assert_field(LEASES, "managed", "spec.holderIdentity", "");
    operator_end();
}
END_TEST

START_TEST(a_second_signal_cuts_a_stop_short)
{
    put_subject("one", "a");
    start(.grace_ms = 10 * PATIENCE_MS, .signals = true,
          .election = KSETTLE_OPTS(ksettle_election_opts, .identity = "ours"));
    ck_assert_int_eq(add(.resource = "configmaps"), 0);
    run_until(held);
    ksettle_run_on_cut_off(held, on_cut_off, NULL);
    raise(SIGTERM);
    run_until(*story);
    raise(SIGINT);
    run_until(strstr(story, "stopped"));
    ck_assert_str_eq(story, "stopping, cut off: a second signal cut the stop short, "
                            "stopped: a second signal cut the stop short");
    ck_assert(!ksettle_run_active(held));
    assert_field(LEASES, "managed", "spec.holderIdentity", "ours");
    ksettle_run_release(held);
    ksettle_manager_close(manager);
    operator_end();
}
END_TEST

START_TEST(a_cache_that_never_syncs_ends_it_by_name)
{
    start(.grace_ms = 0);
    ck_assert_int_eq(add(.resource = "nothings.example.org", .sync_timeout_ms = 200), 0);
    assert_contains(readiness(), "nothings.example.org");
    run_until(strstr(story, "stopped"));
    assert_contains(story, "nothings.example.org");
    operator_end();
}
END_TEST

static void on_lost(ksettle_election *election, void *word)
{
    (void)election;
    tell(word);
}

START_TEST(a_lost_lease_ends_it_unless_the_program_stands_again)
{
    char word[] = "lost";
    start(.election = KSETTLE_OPTS(ksettle_election_opts, .on_lost = _i ? on_lost : NULL,
                                   .arg = word, .retry_ms = 200));
    run_until(ksettle_election_leading(ksettle_manager_election(manager)));
    assert_contains(scratch_keep(ksettle_manager_metrics_text(manager)), "\nksettle_leader 1\n");
    cluster_request("PATCH", "{\"spec\":{\"holderIdentity\":\"other\"}}", LEASES "/managed");
    if (_i) {
        run_until(*story);
        ck_assert_str_eq(readiness(), "ok");
        assert_contains(scratch_keep(ksettle_manager_metrics_text(manager)),
                        "\nksettle_leader 0\n");
        ksettle_manager_fail(manager, "enough");
    }
    run_until(strstr(story, "stopped"));
    ck_assert_str_eq(story, _i ? "lost, stopping, stopped: enough"
                               : "stopping, stopped: the lease was lost");
    operator_end();
}
END_TEST

static void close_client(ksettle_run *run, const ksettle_error *why, void *arg)
{
    on_cut_off(run, why, arg);
    ksettle_client_close(tested.client);
    tested.client = NULL;
}

START_TEST(a_held_run_hears_of_a_lost_lease_before_the_end)
{
    put_subject("one", "a");
    start(.election = KSETTLE_OPTS(ksettle_election_opts, .retry_ms = 200));
    ck_assert_int_eq(add(.resource = "configmaps"), 0);
    run_until(held);
    ksettle_run_on_cut_off(held, _i ? close_client : on_cut_off, NULL);
    cluster_request("PATCH", "{\"spec\":{\"holderIdentity\":\"other\"}}", LEASES "/managed");
    run_until(strstr(story, "cut off") || strstr(story, "stopped"));
    assert_contains(story, "cut off: the lease was lost");
    run_until(!tested.client || strstr(story, "stopped"));
    ksettle_run_release(held);
    operator_end();
    ck_assert((strstr(story, "stopped") != NULL) == !_i);
}
END_TEST

START_TEST(each_series_stands_once_and_in_the_manual)
{
    start(.election = KSETTLE_OPTS(ksettle_election_opts, .name = NULL));
    ck_assert_int_eq(add(.resource = "secrets"), 0);
    ck_assert_int_eq(add(.resource = "secrets"), KSETTLE_EINVAL);
    ck_assert_int_eq(add(.resource = "secrets", .name = "other"), 0);
    ck_assert_int_eq(
        ksettle_controller_watch(tested.controller,
                                 KSETTLE_OPTS(ksettle_watch_opts, .resource = "secrets"), NULL),
        0);
    objection = "the database is away";
    run_until(strcmp(readiness(), objection) == 0);

    const char *metrics = scratch_keep(ksettle_manager_metrics_text(manager));
    assert_contains(metrics, "ksettle_cache_fresh{controller=\"other\",resource=\"secrets\","
                             "cache=\"secrets#2\"} 1\n");
    ck_assert_str_eq(shell("grep -v '^#' '%s' | cut -d' ' -f1 | sort | uniq -d",
                           scratch_write("metrics", metrics)),
                     "");
    assert_promtool_accepts(metrics);
    const char *manual = file_text(TEST_SOURCE_DIR "/docs/manager.md");
    for (const char *type = metrics; (type = strstr(type + 1, "# TYPE "));)
        assert_contains(manual, textf("`%.*s`", (int)strcspn(type + 7, " "), type + 7));
    operator_end();
}
END_TEST

START_TEST(a_failed_start_leaves_nothing_behind)
{
    start(.listen = "127.0.0.1:0");
    ksettle_manager *second;
    ksettle_error *error = NULL;
    ksettle_manager_opts *opts =
        KSETTLE_OPTS(ksettle_manager_opts, .name = "second", .namespaces = KSETTLE_LIST("a"),
                     .listen = ksettle_manager_address(manager), .signals = true,
                     .election = KSETTLE_OPTS(ksettle_election_opts, .name = NULL));
    ck_assert_int_lt(ksettle_manager_start(tested.client, opts, &second, &error), 0);
    assert_contains(ksettle_error_message(error), opts->listen);
    ksettle_error_free(error);

    opts->listen = NULL;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int rc = ksettle_manager_start(tested.client, opts, &second, NULL);
        ck_assert(rc == 0 || rc == KSETTLE_ENOMEM);
        ksettle_manager_close(second);
    }
    operator_end();
}
END_TEST

static double site_metric(watcher serving, const char *name)
{
    return watcher_metric(
        serving, textf("%s{controller=\"site-operator\",resource=\"sites.v1.example.com\"}", name));
}

START_TEST(the_example_serves_probes_and_metrics_and_logs_fields)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"GET *deployments", PROXY_ANSWER, .status = 403});
    process *child = site_operator_start(faults, "--listen 127.0.0.1:0 --leader-elect");
    process_expect(child, "\"listening on http://");
    const char *url = strstr(process_stderr(child), "http://");
    const watcher serving = {child, textf("%.*s", (int)strcspn(url, "\""), url)};
    wait_until(strstr(watcher_get(serving, "/readyz").body, "deployments"));
    ck_assert_int_eq(watcher_get(serving, "/readyz").status, 503);
    ck_assert_int_eq(watcher_get(serving, "/livez").status, 200);
    proxy_clear(faults);
    wait_until(watcher_get(serving, "/readyz").status == 200);

    proxy_add(faults, (proxy_rule){"PATCH *deployments", PROXY_ANSWER, .status = 500, .times = 1});
    put_site("shop", "web", 0);
    const char *ns = cluster_namespace();
    wait_until(
        watcher_metric(serving, textf("site_ready{site_namespace=\"%s\",site=\"shop\"}", ns)) == 1);
    process_expect(child, textf("controller=site-operator resource=sites.v1.example.com "
                                "namespace=%s name=shop\n",
                                ns));
    ck_assert(site_metric(serving, "ksettle_reconcile_errors_total") >= 1);
    ck_assert(site_metric(serving, "ksettle_reconcile_duration_seconds_count") >= 1);
    ck_assert(watcher_metric(serving, "ksettle_leader") == 1);
    assert_promtool_accepts(watcher_get(serving, "/metrics").body);

    proxy_set_down(faults, true);
    wait_until(watcher_get(serving, "/readyz").status == 503);
    proxy_set_down(faults, false);
    process_signal(child, SIGTERM);
    assert_exit(child, 0);
    assert_lacks(process_stderr(child), "leaving");
    proxy_stop(faults);
}
END_TEST

START_TEST(the_program_in_the_manual_takes_its_own_flag)
{
    put_subject("prices", "a");
    process *greeter = process_start("'%s/guide-greeter' --kubeconfig '%s' -n %s --greeting hi",
                                     TEST_BINARY_DIR, cluster_kubeconfig(), cluster_namespace());
    process_expect(greeter, textf("level=info msg=hi controller=greeter resource=configmaps "
                                  "namespace=%s name=prices\n",
                                  cluster_namespace()));
    process_signal(greeter, SIGINT);
    assert_exit(greeter, 0);
}
END_TEST

static uv_timer_t forgotten;

static void never(uv_timer_t *timer)
{
    (void)timer;
}

static int fail_in_setup(ksettle_manager *started, void *how, ksettle_error **error)
{
    (void)error;
    if (strcmp(how, "refuse") == 0)
        return 1;
    if (strcmp(how, "close") == 0) {
        ksettle_client_close(ksettle_manager_client(started));
        return 0;
    }
    uv_timer_init(uv_default_loop(), &forgotten);
    uv_timer_start(&forgotten, never, 10 * PATIENCE_MS, 0);
    ksettle_manager_fail(started, "no licence");
    return 0;
}

static void note_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)level, (void)arg;
    tell(message);
}

/* It also ends though a timer is left running. */
START_TEST(main_gives_0_only_for_a_graceful_stop)
{
    static char cases[][2][40] = {
        {"refuse", "the program's setup failed"}, {"close", ""}, {"fail", "no licence"}};
    char name[] = "operator";
    const ksettle_main_opts *opts =
        KSETTLE_OPTS(ksettle_main_opts, .name = name, .setup = fail_in_setup, .arg = cases[_i][0],
                     .client = KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = cluster_kubeconfig(),
                                            .on_log = note_log));
    ck_assert_int_eq(ksettle_main(1, (char *[]){name, NULL}, opts), 1);
    assert_contains(story, cases[_i][1]);
}
END_TEST

static void assert_example_ends(const char *flags, int code, const char *text)
{
    process *child = process_start("'%s/site-operator' %s", TEST_BINARY_DIR, flags);
    assert_exit(child, code);
    assert_contains(code == 0 ? process_stdout(child) : process_stderr(child), text);
}

START_TEST(the_example_says_why_it_cannot_start)
{
    assert_example_ends("--help", 0, "--leader-elect");
    assert_example_ends("--what", 2, "site-operator: unknown flag --what");
    assert_example_ends("--kubeconfig /no/such --log-format json", 1, "\"level\":\"error\"");
    assert_example_ends(textf("--kubeconfig '%s' --namespace Not_A/Name", cluster_kubeconfig()), 1,
                        "Not_A/Name");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stop_waits_for_open_runs_and_then_releases_the_lease, 0, 2);
    tcase_add_test(tests, a_second_signal_cuts_a_stop_short);
    tcase_add_test(tests, a_cache_that_never_syncs_ends_it_by_name);
    tcase_add_loop_test(tests, a_lost_lease_ends_it_unless_the_program_stands_again, 0, 2);
    tcase_add_loop_test(tests, a_held_run_hears_of_a_lost_lease_before_the_end, 0, 2);
    tcase_add_test(tests, each_series_stands_once_and_in_the_manual);
    tcase_add_test(tests, a_failed_start_leaves_nothing_behind);
    tcase_add_test(tests, the_example_serves_probes_and_metrics_and_logs_fields);
    tcase_add_test(tests, the_program_in_the_manual_takes_its_own_flag);
    tcase_add_loop_test(tests, main_gives_0_only_for_a_graceful_stop, 0, 3);
    tcase_add_test(tests, the_example_says_why_it_cannot_start);
}
