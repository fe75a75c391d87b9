/* One scenario that passes through every callback, and is closed inside each in turn. */
#include "operator/controller.h"
#include "support/operator.h"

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
    ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Written", "perhaps after a close");
}

static void reconcile(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)arg;
    ksettle_run_apply_child(run, secret_with("child", ""), on_written, NULL);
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

/* Once a new informer shows the change, the closed controller would have heard of it too. */
static void change_what_was_watched(void)
{
    ksettle_informer *informer;
    ck_assert_int_eq(ksettle_informer_start(
                         tested.client, KSETTLE_OPTS(ksettle_informer_opts, .resource = "secrets"),
                         &informer, NULL),
                     0);
    run_until(ksettle_informer_synced(informer));
    put_subject("a", "2");
    cluster_request("POST", "{apiVersion: v1, kind: Secret, metadata: {name: sentinel}}",
                    "/api/v1/~/secrets");
    run_until(ksettle_informer_get(informer, NULL, "sentinel"));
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
        ksettle__controller_stop(tested.controller, 0, on_stopped, NULL);
        ksettle_election_stop(election, 0, on_stopped, election);
    }
    run_until(closed);
    if (tested.client)
        change_what_was_watched();
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, closing_is_legal_in_every_callback, 0, 2 * PLACES);
}
