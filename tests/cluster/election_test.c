#include "operator/controller.h"
#include "support/held_run.h"

#include <stdatomic.h>

#define LEASES "/apis/coordination.k8s.io/v1/~/leases"

typedef struct candidate {
    const char *identity;
    ksettle_election *election;
    unsigned elected;
    unsigned lost;
    unsigned errors;
    bool stopped;
} candidate;

static candidate first = {"first"};
static candidate second = {"second"};

static void on_elected(ksettle_election *election, void *arg)
{
    (void)election;
    ((candidate *)arg)->elected++;
}

static void on_lost(ksettle_election *election, void *arg)
{
    (void)election;
    ((candidate *)arg)->lost++;
}

static void on_error(ksettle_election *election, const ksettle_error *error, void *arg)
{
    (void)election, (void)error;
    ((candidate *)arg)->errors++;
}

static void on_stopped(void *arg)
{
    ((candidate *)arg)->stopped = true;
}

enum {
    BRIEF_MS = 3000,      /* a term that a test can outwait */
    LASTING_MS = 3600000, /* and one that no slow machine loses */
};

static void stand(candidate *self, uint32_t renew_ms)
{
    operator_connect();
    ck_assert_int_eq(
        ksettle_election_start(tested.client,
                               KSETTLE_OPTS(ksettle_election_opts, .name = "lock",
                                            .identity = self->identity, .on_elected = on_elected,
                                            .on_lost = on_lost, .on_error = on_error, .arg = self,
                                            .retry_ms = 200, .renew_ms = renew_ms,
                                            .lease_ms = renew_ms + renew_ms / 3),
                               &self->election, NULL),
        0);
}

START_TEST(a_stop_hands_the_lease_over)
{
    stand(&first, LASTING_MS);
    run_until(first.elected);
    const size_t reads = proxy_count(tested.proxy, "GET *leases");
    stand(&second, LASTING_MS);
    run_until(proxy_count(tested.proxy, "GET *leases") >= reads + 2); /* so it has acted on one */
    ck_assert(!ksettle_election_leading(second.election));
    ksettle_election_stop(first.election, 0, on_stopped, &first);
    run_until(first.stopped && second.elected);
    ck_assert(!ksettle_election_leading(first.election) && first.lost == 0);
    assert_field(LEASES, "lock", "spec.holderIdentity", second.identity);
    assert_field(LEASES, "lock", "spec.leaseTransitions", "1");
    assert_field(LEASES, "lock", "spec.leaseDurationSeconds", "4800");
    operator_end();
}
END_TEST

START_TEST(a_record_expires_on_the_local_clock)
{
    cluster_request(
        "POST",
        textf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock},"
              " spec: {holderIdentity: other, leaseDurationSeconds: 1,"
              " renewTime: '%d-01-01T00:00:00.000000Z'}}",
              _i ? 2001 : 2999),
        LEASES);
    const uint64_t start_ms = now_ms();
    stand(&first, LASTING_MS);
    run_until(first.elected);
    ck_assert_uint_ge(now_ms() - start_ms, 999);
    operator_end();
}
END_TEST

START_TEST(a_loss_cuts_off_runs_and_the_election_rejoins)
{
    put_subject("a", "1");
    stand(&first, LASTING_MS);
    operator_start(.reconcile = hold_first, .election = first.election);
    run_until(runs == 1);
    cluster_request("PATCH", "{\"spec\":{\"holderIdentity\":\"usurper\"}}", LEASES "/lock");
    run_until(first.lost && tested.ended == 1);
    ck_assert_str_eq(tested.complaint, "the lease was lost");
    ck_assert(!ksettle_run_active(held));
    put_subject("b", "1");
    run_until(ksettle_informer_count(ksettle_controller_informer_at(tested.controller, 0)) == 2);
    operator_await_idle();
    ck_assert_uint_eq(runs, 1);

    const size_t lists = proxy_count(tested.proxy, "GET *configmaps*limit=");
    cluster_request("PATCH", "{\"spec\":{\"holderIdentity\":\"\"}}", LEASES "/lock");
    run_until(runs == 3);
    ck_assert_uint_eq(first.elected, 2);
    ck_assert_uint_gt(proxy_count(tested.proxy, "GET *configmaps*limit="), lists);
    ck_assert(!ksettle_run_active(held));
    ksettle_run_release(held);
    operator_end();
}
END_TEST

START_TEST(a_leader_that_cannot_renew_steps_down)
{
    stand(&first, BRIEF_MS);
    run_until(first.elected);
    proxy_set_down(tested.proxy, true);
    run_until(first.lost == first.elected);
    ck_assert(first.errors > 0 && !ksettle_election_leading(first.election));
    proxy_set_down(tested.proxy, false);
    run_until(ksettle_election_leading(first.election));
    operator_end();
}
END_TEST

/* The lease is renewed at four fifths of the term. */
static void hold_a_run_for_a_term(uint32_t term_ms)
{
    put_subject("a", "1");
    operator_connect();
    ck_assert_int_eq(
        ksettle_election_start(tested.client,
                               KSETTLE_OPTS(ksettle_election_opts, .name = "lock",
                                            .lease_ms = term_ms + 1000, .renew_ms = term_ms,
                                            .retry_ms = term_ms / 5 * 4),
                               &first.election, NULL),
        0);
    operator_start(.reconcile = hold_first, .election = first.election);
    run_until(runs == 1);
}

/* With no body, the whole request leaves at once. */
static void delete_the_subject(void)
{
    ksettle_run_request(held,
                        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE,
                                     .resource = "configmaps", .name = "a"),
                        NULL, NULL);
}

static void assert_the_write_never_comes(void)
{
    run_until(tested.ended >= 1);
    ck_assert(!ksettle_run_active(held));
    operator_round_trip(); /* which leaves after any write that was due */
    ksettle_run_release(held);
    operator_end();
    assert_field("/api/v1/~/configmaps", "a", "metadata.name", "a");
}

/*
 * A process can be paused past the deadline after the election's timer was looked at, and before a
 * retry leaves. The deadline is moved here, as a real pause lets that timer cancel the write first.
 */
START_TEST(no_write_is_retried_past_a_deadline_that_the_election_has_yet_to_see)
{
    hold_a_run_for_a_term(10 * PATIENCE_MS);
    proxy_add(tested.proxy, (proxy_rule){"DELETE *configmaps", PROXY_ANSWER, .status = 429,
                                         .headers = "Retry-After: 1\r\n"});
    delete_the_subject();
    run_until(proxy_faults(tested.proxy) > 0);
    operator_round_trip(); /* the refusal has been read, and the retry waits for its time */
    tested.controller->follower.lead_until_ms = 0;
    proxy_clear(tested.proxy);
    assert_the_write_never_comes();
}
END_TEST

/* As SIGSTOP does to a process that waits for input: sockets are then served before any timer. */
static void pause_before_polling(uv_prepare_t *handle)
{
    proxy_freeze(tested.proxy, false);
    wait_until(!ksettle_election_leading(first.election));
    uv_close((uv_handle_t *)handle, NULL);
}

/* Time is the stimulus here: the loop is held up, so that it cannot cancel what it has sent. */
static void pause_after_polling(uv_check_t *handle)
{
    uv_sleep(500);
    uv_close((uv_handle_t *)handle, NULL);
}

START_TEST(no_write_follows_a_handshake_that_ends_past_the_deadline)
{
    tested.proxy = proxy_start(PROXY_TCP);
    hold_a_run_for_a_term(5000);
    proxy_set_down(tested.proxy, true);
    run_until(!operator_fresh());
    const size_t connections = server_connections(proxy_server(tested.proxy));
    proxy_set_down(tested.proxy, false);
    proxy_freeze(tested.proxy, true);
    delete_the_subject();
    run_until(operator_stats()->writes == 1 &&
              server_connections(proxy_server(tested.proxy)) > connections);
    uv_run(test_loop(), UV_RUN_NOWAIT); /* the socket is connected, so this begins the handshake */
    uv_prepare_t before;
    uv_check_t after;
    uv_prepare_init(test_loop(), &before);
    uv_check_init(test_loop(), &after);
    uv_prepare_start(&before, pause_before_polling);
    uv_check_start(&after, pause_after_polling);
    assert_the_write_never_comes();
}
END_TEST

START_TEST(a_stop_waits_for_the_runs_of_every_controller)
{
    put_subject("a", "1");
    stand(&first, LASTING_MS);
    operator_start(.reconcile = hold_first, .election = first.election);
    run_until(runs == 1);
    operator_start(.reconcile = hold_first, .election = first.election);
    run_until(runs == 2);
    ksettle_election_stop(first.election, PATIENCE_MS, on_stopped, &first);
    const size_t renewals = proxy_count(tested.proxy, "PUT *leases");
    run_until(proxy_count(tested.proxy, "PUT *leases") >= renewals + 2);
    ck_assert(!first.stopped && ksettle_run_active(held));
    ksettle_run_apply(held, secret_with("last", ""), NULL, NULL);
    ksettle_run_release(held);
    run_until(first.stopped);
    assert_field("/api/v1/~/secrets", "last", "metadata.name", "last");
    assert_field(LEASES, "lock", "spec.holderIdentity", "");
    operator_end();
}
END_TEST

enum {
    WRITE_STOPPED,
    WRITE_CLOSED,
    WRITE_TIMED_OUT,
    RUN_HELD,
    WAYS_TO_ABANDON
};

START_TEST(a_lease_is_not_released_while_work_may_yet_land)
{
    put_subject("a", "1");
    stand(&first, LASTING_MS);
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .election = first.election));
    if (_i != RUN_HELD) {
        const proxy_action fault = _i == WRITE_TIMED_OUT ? PROXY_ANSWER : PROXY_STALL;
        proxy_add(tested.proxy, (proxy_rule){"PATCH *secrets", fault, .status = 504});
        ksettle_run_apply(held, secret_with("slow", ""), NULL, NULL);
        ksettle_run_release(held);
        run_until(_i == WRITE_TIMED_OUT ? tested.ended : count_writes(tested.proxy));
    }
    if (_i == WRITE_CLOSED)
        ksettle_controller_close(tested.controller);
    ksettle_election_stop(first.election, 0, on_stopped, &first);
    run_until(first.stopped);
    ck_assert(!ksettle_election_leading(first.election));
    assert_field(LEASES, "lock", "spec.holderIdentity", first.identity);
    if (_i == RUN_HELD)
        ksettle_run_release(held);
    operator_end();
}
END_TEST

START_TEST(a_controller_of_a_closed_election_never_runs)
{
    put_subject("a", "1");
    stand(&first, LASTING_MS);
    run_until(first.elected);
    ksettle_election_close(first.election);
    operator_start(.reconcile = hold_first, .election = first.election);
    operator_settle();
    ck_assert_uint_eq(runs, 0);
    operator_end();
}
END_TEST

START_TEST(renewals_pass_the_limit_on_writes)
{
    put_subject("a", "1");
    tested.proxy = proxy_start(PROXY_HTTPS);
    ck_assert_int_eq(ksettle_client_new(test_loop(),
                                        KSETTLE_OPTS(ksettle_client_opts, .writes_per_second = 1,
                                                     .kubeconfig = proxy_kubeconfig(tested.proxy)),
                                        &tested.client, NULL),
                     0);
    for (int i = 0; i < 200; i++)
        ksettle_request_start(tested.client,
                              KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE,
                                           .resource = "secrets", .name = "none"),
                              NULL, NULL);
    stand(&first, LASTING_MS);
    run_until(proxy_count(tested.proxy, "PUT *leases") >= 2);
    ck_assert_uint_lt(count_writes(tested.proxy), 200);
    operator_end();
}
END_TEST

START_TEST(timings_that_allow_two_leaders_are_refused)
{
    ksettle_error *error = NULL;
    operator_connect();
    ck_assert_int_eq(
        ksettle_election_start(tested.client,
                               KSETTLE_OPTS(ksettle_election_opts, .name = "a", .lease_ms = 10000),
                               NULL, &error),
        KSETTLE_EINVAL);
    assert_contains(ksettle_error_message(error), "lease_ms (10000) must exceed renew_ms (10000)");
    ksettle_error_free(error);
    ck_assert_int_eq(ksettle_election_start(tested.client, NULL, NULL, NULL), KSETTLE_EINVAL);
    operator_end();
}
END_TEST

static atomic_int work_stage;

static void work_until_cut_off(const ksettle_run *run, void *arg)
{
    (void)arg;
    work_stage++;
    while (ksettle_run_active(run))
        uv_sleep(5);
    work_stage++;
}

static void never_done(ksettle_run *run, void *arg)
{
    (void)run, (void)arg;
    ck_abort_msg("a run that was cut off heard of its work");
}

START_TEST(work_sees_the_term_end_with_no_help_from_the_loop_and_no_more_starts)
{
    hold_a_run_for_a_term(5000);
    ksettle_run_work(held, work_until_cut_off, never_done, NULL);
    run_until(work_stage == 1);
    ksettle_run_work(held, work_until_cut_off, never_done, NULL);
    wait_until(work_stage == 2);
    ck_assert(!ksettle_election_leading(first.election));
    ck_assert(!end_run());
    operator_end();
    ck_assert_int_eq(work_stage, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_stop_hands_the_lease_over);
    tcase_add_loop_test(tests, a_record_expires_on_the_local_clock, 0, 2);
    tcase_add_test(tests, a_loss_cuts_off_runs_and_the_election_rejoins);
    tcase_add_test(tests, a_leader_that_cannot_renew_steps_down);
    tcase_add_test(tests, no_write_is_retried_past_a_deadline_that_the_election_has_yet_to_see);
    tcase_add_test(tests, no_write_follows_a_handshake_that_ends_past_the_deadline);
    tcase_add_test(tests, a_stop_waits_for_the_runs_of_every_controller);
    tcase_add_loop_test(tests, a_lease_is_not_released_while_work_may_yet_land, 0, WAYS_TO_ABANDON);
    tcase_add_test(tests, a_controller_of_a_closed_election_never_runs);
    tcase_add_test(tests, renewals_pass_the_limit_on_writes);
    tcase_add_test(tests, timings_that_allow_two_leaders_are_refused);
    tcase_add_test(tests, work_sees_the_term_end_with_no_help_from_the_loop_and_no_more_starts);
}
