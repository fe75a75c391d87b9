/* Stale caches, unreachable clusters, closing at awkward moments, and failed allocations. */
#include "support/allocations.h"
#include "support/gate_run.h"
#include "support/proxy.h"
#include "support/scratch.h"
#include "support/suite.h"

#define WEB .targets = KSETTLE_LIST("deploy/web")

static proxy *connect_by_proxy(void)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    gates_connect(proxy_kubeconfig(faults));
    return faults;
}

static bool is_watching(const gate_run *run, proxy *faults)
{
    return ksettle_gate_fresh(run->gate) && proxy_count(faults, "watch=");
}

START_TEST(a_watch_that_died_unnoticed_does_not_prove_stability)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = connect_by_proxy();
    proxy_add(faults, (proxy_rule){"watch=", PROXY_STALL});
    gate_run *run = gate_start(WEB, .stable_for_ms = 1000, .follow = true, .no_causes = true);
    await_record(run, "'state':'ready'");
    apply_deployment("web", 1, "held");
    await_record(run, "'generation':2");
    proxy_stop(faults);
}

START_TEST(a_stale_gate_is_closed_and_a_wait_on_it_ends_in_an_error)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = connect_by_proxy();
    gate_run *watch = gate_start(WEB, .mode = KSETTLE_GATE_WATCH);
    run_until(is_watching(watch, faults));
    ck_assert(ksettle_gate_is_open(watch->gate, NULL, NULL, 0));
    proxy_set_down(faults, true);
    await_record(watch, "{'event':'stale'");
    char why[300];
    ck_assert(!ksettle_gate_is_open(watch->gate, "deploy/web", why, sizeof why));
    ck_assert_uint_eq(gate_said(watch, "'closed'"), 1);

    await_end(gate_start(WEB, .mode = KSETTLE_GATE_ONCE), KSETTLE_OUTCOME_ERROR, "127.0.0.1");
    const uint64_t start_ms = now_ms();
    await_end(gate_start(WEB, .timeout_ms = 1000), KSETTLE_OUTCOME_ERROR, "deadline");
    ck_assert_uint_ge(now_ms() - start_ms, 990);

    gate_run *patient = gate_start(WEB);
    await_record(patient, "trying again");
    proxy_set_down(faults, false);
    await_end(patient, KSETTLE_OUTCOME_READY, "");
    await_record(watch, "{'event':'fresh'}\n{'event':'opened'}");
    proxy_stop(faults);
}

START_TEST(one_unlisted_target_holds_back_the_rest)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = connect_by_proxy();
    proxy_add(faults, (proxy_rule){"statefulsets", PROXY_STALL});
    gate_run *run = gate_start(.targets = KSETTLE_LIST("deploy,sts"));
    await_record(run, "'state':'ready'");
    run_until(proxy_stalls(faults) > 0);
    settle("deploy/web"); /* on the same client, so the first gate has had its turn */
    ck_assert(!run->done);
    proxy_clear(faults);
    await_end(run, KSETTLE_OUTCOME_READY, "");
    proxy_stop(faults);
}

START_TEST(a_refused_credential_ends_a_wait_and_not_a_watch)
{
    gates_connect(cluster_kubeconfig_for(NULL, "wrong"));
    gate_run *watch = gate_start(WEB, .mode = KSETTLE_GATE_WATCH);
    gate_run *wait = gate_start(.targets = KSETTLE_LIST(_i ? "widgets.example.com" : "deploy"));
    await_end(wait, KSETTLE_OUTCOME_ERROR, "");
    ck_assert_int_eq(ksettle_error_code(ksettle_gate_error(wait->gate)), KSETTLE_EAUTH);
    await_record(watch, "trying again");
}

START_TEST(a_shared_cache_is_listed_anew)
{
    apply_deployment("web", 1, "web");
    settle("deploy/web");
    proxy *faults = connect_by_proxy();
    proxy_add(faults, (proxy_rule){"watch=", PROXY_STALL});
    await_record(gate_start(WEB, .mode = KSETTLE_GATE_WATCH), "opened");
    apply_deployment("web", 1, "held");
    await_record(gate_start(WEB), "'generation':2,'state':'progressing'");
    proxy_stop(faults);
}

typedef struct closer {
    ksettle_client *client;
    bool whole_client;
    int countdown; /* callbacks before the one that closes */
    bool closed;
    bool done;
} closer;

static void count_down(closer *self, ksettle_gate *gate)
{
    ck_assert(!self->closed);
    if (self->countdown-- > 0)
        return;
    self->closed = true;
    if (self->whole_client)
        ksettle_client_close(self->client);
    else
        ksettle_gate_close(gate);
}

static void close_on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    (void)event;
    count_down(arg, gate);
}

static void close_on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    closer *self = arg;
    ck_assert_int_eq(outcome, KSETTLE_OUTCOME_FAILED);
    self->done = true;
    self->countdown = 0;
    count_down(self, gate);
}

static void await_crash_loop(void)
{
    apply_deployment("web", 1, "crash");
    await_record(gate_start(WEB), "CrashLoopBackOff");
    gates_close();
}

/* The gate tells of objects, absences, a kind, causes and a refused log, and then ends. */
START_TEST(closing_is_safe_in_each_callback)
{
    await_crash_loop();
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"/log?", PROXY_ANSWER, .status = 403});
    proxy_add(faults, (proxy_rule){"/events?", PROXY_ANSWER, .status = 403});
    closer self = {0};
    for (int n = 0; !self.done; n++) {
        self = (closer){cluster_client(proxy_kubeconfig(faults)), _i, n, false, false};
        const ksettle_gate_opts *opts = KSETTLE_OPTS(
            ksettle_gate_opts,
            .targets = KSETTLE_LIST("deploy/web", "deploy/a", "deploy/b", "nokind/c"),
            .fail_after_ms = 1, .on_event = close_on_event, .on_done = close_on_done, .arg = &self);
        ck_assert_int_eq(ksettle_gate_start(self.client, opts, NULL, NULL), 0);
        run_until(self.closed);
        if (!_i)
            round_trip(self.client);
        cluster_client_close(_i ? NULL : self.client);
    }
    proxy_stop(faults);
}

static void note_outcome(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    allocations_suspend(true);
    ck_assert_msg(outcome == KSETTLE_OUTCOME_PENDING ||
                      (allocations_failed() && outcome == KSETTLE_OUTCOME_ERROR && error),
                  "%s", ksettle_gate_message(gate));
    *(bool *)arg = true;
}

START_TEST(each_allocation_may_fail)
{
    await_crash_loop();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        ksettle_client *client = cluster_client(NULL);
        bool done = false;
        allocations_suspend(false);
        const int rc = ksettle_gate_start(
            client,
            KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy"),
                         .mode = KSETTLE_GATE_ONCE, .on_done = note_outcome, .arg = &done),
            NULL, NULL);
        while (!rc && !done)
            uv_run(test_loop(), UV_RUN_ONCE);
        allocations_suspend(true);
        ck_assert(rc == 0 || rc == KSETTLE_ENOMEM);
        cluster_client_close(client);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, gates_close);
    tcase_add_test(tests, a_watch_that_died_unnoticed_does_not_prove_stability);
    tcase_add_test(tests, a_stale_gate_is_closed_and_a_wait_on_it_ends_in_an_error);
    tcase_add_test(tests, one_unlisted_target_holds_back_the_rest);
    tcase_add_loop_test(tests, a_refused_credential_ends_a_wait_and_not_a_watch, 0, 2);
    tcase_add_test(tests, a_shared_cache_is_listed_anew);
    tcase_add_loop_test(tests, closing_is_safe_in_each_callback, 0, 2);
    tcase_add_test(tests, each_allocation_may_fail);
}
