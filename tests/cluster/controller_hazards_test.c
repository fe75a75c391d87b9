/* One scenario that passes through every callback: closed inside each, and starved of memory. */
#include "support/allocations.h"
#include "support/operator.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum place {
    IN_ELECTION_ERROR,
    IN_ELECTED,
    IN_FILTER,
    IN_MAP,
    IN_RECONCILE,
    IN_WRITTEN,
    IN_SKIPPED,
    IN_REFUSED,
    IN_RUN_ENDED,
    IN_LOST,
    IN_CONTROLLER_STOPPED,
    IN_ELECTION_STOPPED,
    PLACES
} place;

static ksettle_election *election;
static place closing_place = PLACES;
static bool closes_client;
static bool closed;
static bool visited[PLACES];

static void visit(place here)
{
    if (closed)
        ck_abort_msg("callback %d came after the close in %d", here, closing_place);
    visited[here] = true;
    if (here != closing_place)
        return;
    closed = true;
    if (closes_client) {
        ksettle_client_close(tested.client);
        tested.client = NULL;
    } else {
        ksettle_election_close(election);
        ksettle_controller_close(tested.controller);
    }
}

static void on_written(ksettle_run *run, const ksettle_object *object, const ksettle_error *error,
                       void *arg)
{
    (void)object;
    visit(error ? IN_REFUSED : arg ? IN_SKIPPED : IN_WRITTEN);
    ksettle_run_ignore_error(run);
    ksettle_run_event(run, KSETTLE_SEVERITY_NORMAL, "Written", "perhaps after a close");
}

static void reconcile(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)arg;
    ksettle_run_apply_owned(run, secret_with("child", ""), on_written, NULL);
    visit(IN_RECONCILE);
    ksettle_run_owned(run, "secrets", ksettle_object_name(object));
    ksettle_run_delete(run, NULL, on_written, run);
    ksettle_run_apply(run, secret_with("Not_A_Name", ""), on_written, NULL);
}

static void on_run_ended(ksettle_run *run, const ksettle_error *error, void *arg)
{
    (void)run, (void)error, (void)arg;
    visit(IN_RUN_ENDED);
}

static bool filter(const ksettle_object *before, const ksettle_object *after, void *arg)
{
    (void)before, (void)after, (void)arg;
    visit(IN_FILTER);
    return true;
}

static void map(ksettle_controller *controller, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    visit(IN_MAP);
    ksettle_controller_enqueue(controller, NULL, NULL);
}

static void on_elected(ksettle_election *self, void *arg)
{
    (void)self, (void)arg;
    visit(IN_ELECTED);
}

static void on_lost(ksettle_election *self, void *arg)
{
    (void)self, (void)arg;
    visit(IN_LOST);
}

static void on_election_error(ksettle_election *self, const ksettle_error *error, void *arg)
{
    (void)self, (void)error, (void)arg;
    visit(IN_ELECTION_ERROR);
}

static void on_stopped(void *of_election)
{
    visit(of_election ? IN_ELECTION_STOPPED : IN_CONTROLLER_STOPPED);
}

START_TEST(closing_is_legal_in_every_callback)
{
    closing_place = (place)(_i / 2);
    closes_client = _i % 2;
    put_subject("a", "1");
    operator_connect();
    proxy_add(tested.proxy, (proxy_rule){"GET *leases", PROXY_ANSWER, .status = 500, .times = 1});
    ksettle_election_start(tested.client,
                           KSETTLE_OPTS(ksettle_election_opts, .name = "lock", .retry_ms = 50,
                                        .lease_ms = 2 * PATIENCE_MS, .renew_ms = PATIENCE_MS,
                                        .on_elected = on_elected, .on_lost = on_lost,
                                        .on_error = on_election_error),
                           &election, NULL);
    operator_start(.reconcile = reconcile, .on_run_ended = on_run_ended, .election = election);
    ksettle_controller_watch(
        tested.controller,
        KSETTLE_OPTS(ksettle_watch_opts, .resource = "secrets", .filter = filter, .map = map),
        NULL);
    run_until(closed || (visited[IN_RUN_ENDED] && visited[IN_MAP]));
    if (!closed)
        cluster_request("PATCH", "{\"spec\":{\"holderIdentity\":\"usurper\"}}",
                        "/apis/coordination.k8s.io/v1/~/leases/lock");
    run_until(closed || visited[IN_LOST]);
    if (!closed) {
        ksettle_controller_stop(tested.controller, 0, on_stopped, NULL);
        ksettle_election_stop(election, 0, on_stopped, election);
    }
    run_until(closed);
    run_for(20);
    operator_end();
}
END_TEST

static int wanted; /* the value that the scenario writes everywhere */
static bool done;

static void on_applied(ksettle_run *run, const ksettle_object *object, const ksettle_error *error,
                       void *arg)
{
    (void)object, (void)arg;
    if (error)
        return;
    ksettle_run_set_status(run, json_pack("{s:i}", "replicas", wanted));
    if (ksettle_run_set_condition(run, "Ready", wanted % 2 ? "True" : "False", "Why", "%d", wanted))
        ksettle_run_event(run, KSETTLE_SEVERITY_NORMAL, "Why", "%d", wanted);
}

static void converge(ksettle_run *run, const ksettle_object *site, void *arg)
{
    (void)site, (void)arg;
    if (wanted % 2)
        ksettle_run_add_finalizer(run, "x.io/ours");
    else
        ksettle_run_remove_finalizer(run, "x.io/ours");
    ksettle_run_apply_owned(run,
                            json_pack("{s:s, s:s, s:{s:s, s:{s:o}}}", "apiVersion", "v1", "kind",
                                      "Secret", "metadata", "name", "child", "labels", "value",
                                      json_sprintf("%d", wanted)),
                            on_applied, NULL);
}

static void note_success(ksettle_run *run, const ksettle_error *error, void *arg)
{
    (void)run, (void)arg;
    done = !error;
}

static bool shows_wanted(void)
{
    const ksettle_object *site = ksettle_informer_get(
        ksettle_controller_informer_at(tested.controller, 0), cluster_namespace(), "a");
    const ksettle_object *child = ksettle_informer_get(
        ksettle_controller_informer_at(tested.controller, 1), cluster_namespace(), "child");
    allocations_suspend(true);
    const bool shown = site && child && ksettle_object_int(site, "status.replicas", -1) == wanted &&
                       ksettle_object_has_finalizer(site, "x.io/theirs") &&
                       ksettle_object_has_finalizer(site, "x.io/ours") == wanted % 2 &&
                       atoi(ksettle_object_label(child, "value")) == wanted;
    allocations_suspend(false);
    return shown;
}

START_TEST(a_run_converges_whichever_allocation_fails)
{
    install_site_crd();
    put_site("a", "web", 1);
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":[\"x.io/theirs\"]}}", SITES "/a");
    tested.proxy = proxy_start(PROXY_HTTPS);
    ck_assert_int_eq(ksettle_client_new(test_loop(),
                                        KSETTLE_OPTS(ksettle_client_opts, .max_backoff_ms = 5),
                                        &tested.client, NULL),
                     0);
    operator_start(.resource = "sites.example.com", .owns = KSETTLE_LIST("secrets"),
                   .reconcile = converge, .on_run_ended = note_success, .cache_wait_ms = 20,
                   .run_while_stale = true, .retries_per_second = 1000);
    operator_settle();
    size_t n = 0;
    for (; allocations_fail_nth(n); n++) {
        wanted++;
        done = false;
        ksettle_controller_enqueue(tested.controller, NULL, NULL);
        run_until(done && shows_wanted());
    }
    printf("%zu allocations\n", n);
    ck_assert_uint_gt(operator_stats()->runs_failed, 100);
    operator_end();
}
END_TEST

START_TEST(starting_fails_cleanly_whichever_allocation_fails)
{
    operator_connect();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle_controller *controller = NULL;
        ksettle_trigger *trigger = NULL;
        int rc = ksettle_election_start(
            tested.client, KSETTLE_OPTS(ksettle_election_opts, .name = "lock"), &election, NULL);
        if (rc == 0)
            rc = ksettle_controller_start(
                tested.client,
                KSETTLE_OPTS(ksettle_controller_opts, .name = "x", .resource = "configmaps",
                             .owns = KSETTLE_LIST("secrets"), .election = election,
                             .reconcile = reconcile),
                &controller, NULL);
        if (rc == 0 && (rc = ksettle_trigger_new(controller, &trigger, NULL)) == 0)
            rc = ksettle_trigger_fire(trigger, "a", "b", NULL);
        ck_assert_int_eq(rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
        ksettle_controller_close(controller);
        ksettle_election_close(election);
        ksettle_trigger_free(trigger);
    }
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, closing_is_legal_in_every_callback, 0, 2 * PLACES);
    tcase_add_test(tests, a_run_converges_whichever_allocation_fails);
    tcase_add_test(tests, starting_fails_cleanly_whichever_allocation_fails);
}
