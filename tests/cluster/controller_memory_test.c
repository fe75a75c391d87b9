/* Each allocation of a run, an election and a start is refused in turn. */
#include "support/allocations.h"
#include "support/operator.h"

static ksettle_election *election;

static const ksettle_object *cached(size_t watch, const char *name)
{
    return ksettle_informer_get(ksettle_controller_informer_at(tested.controller, watch),
                                cluster_namespace(), name);
}

/* Each chore turns something on or off with one write, and reads it back from the cache. */
static void set_finalizer(ksettle_run *run, bool on)
{
    if (on)
        ksettle_run_add_finalizer(run, "x.io/ours");
    else
        ksettle_run_remove_finalizer(run, "x.io/ours");
}

static bool has_finalizer(void)
{
    return ksettle_object_has_finalizer(cached(0, "a"), "x.io/ours");
}

static void set_status(ksettle_run *run, bool on)
{
    ksettle_run_set_status(run, json_pack("{s:i}", "replicas", on));
    ksettle_run_set_condition(run, "Ready", on ? "True" : "False", "Why", "because");
}

static bool has_status(void)
{
    const ksettle_condition *ready = ksettle_object_condition(cached(0, "a"), "Ready");
    const bool on = ready && strcmp(ready->status, "True") == 0;
    if (on != (ksettle_object_int(cached(0, "a"), "status.replicas", 0) == 1))
        ck_abort_msg("half of a status was written");
    return on;
}

static void set_child(ksettle_run *run, bool on)
{
    json_t *child = json_pack("{s:s, s:s, s:{s:s, s:{s:s}}}", "apiVersion", "v1", "kind", "Secret",
                              "metadata", "name", "child", "labels", "on", on ? "yes" : "no");
    ksettle_run_apply_child(run, child, NULL, NULL);
}

static bool has_child(void)
{
    const ksettle_object *child = cached(1, "child");
    if (child && !ksettle_object_owner_at(child, 0))
        ck_abort_msg("a child was written without its owner");
    return child && strcmp(ksettle_object_label(child, "on"), "yes") == 0;
}

static void create_or_delete(ksettle_run *run, bool on)
{
    json_t *body = json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1", "kind", "Secret",
                             "metadata", "name", "child");
    if (on)
        ksettle_run_request(
            run, KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE, .body = body), NULL,
            NULL);
    else
        ksettle_run_delete(run, ksettle_run_get(run, "secrets", NULL, "child"), NULL, NULL);
    ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Turned", "%zu", allocations_count());
    json_decref(body);
}

static bool exists(void)
{
    return cached(1, "child") != NULL;
}

typedef struct chore_type {
    void (*set)(ksettle_run *run, bool on);
    bool (*get)(void);
    bool goal;
} chore_type;

static const chore_type chores[] = {
    {set_finalizer, has_finalizer, true}, {set_finalizer, has_finalizer, false},
    {set_status, has_status, true},       {set_child, has_child, true},
    {create_or_delete, exists, true},     {create_or_delete, exists, false},
};

static const chore_type *chore;
static ksettle_run *attempt;
static bool due;
static bool wanted;
static bool succeeded;

static void do_chore(ksettle_run *run, const ksettle_object *site, void *arg)
{
    (void)site, (void)arg;
    if (due) {
        due = false;
        attempt = run;
        chore->set(run, wanted);
    }
}

static void note_outcome(ksettle_run *run, const ksettle_error *error, void *arg)
{
    (void)arg;
    if (run == attempt) {
        attempt = NULL;
        succeeded = !error;
    }
}

static void try_chore(bool on)
{
    wanted = on;
    due = true;
    ksettle_controller_enqueue(tested.controller, NULL, NULL);
    run_until(!due && !attempt);
}

/* Brings the object back to where the chore has work to do. */
static void undo_chore(void)
{
    for (operator_settle(); chore->get() == chore->goal; operator_settle())
        try_chore(!chore->goal);
}

START_TEST(a_run_does_all_or_fails_whichever_allocation_fails)
{
    chore = &chores[_i];
    install_site_crd();
    put_site("a", "web", 1);
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":[\"x.io/theirs\"]}}", SITES "/a");
    tested.proxy = proxy_start(PROXY_HTTPS);
    ck_assert_int_eq(ksettle_client_new(test_loop(),
                                        KSETTLE_OPTS(ksettle_client_opts, .max_backoff_ms = 5),
                                        &tested.client, NULL),
                     0);
    operator_start(.resource = "sites.example.com", .owns = KSETTLE_LIST("secrets"),
                   .reconcile = do_chore, .on_run_ended = note_outcome, .cache_wait_ms = 20,
                   .run_while_stale = true, .retries_per_second = 1000);
    undo_chore();
    size_t failures = 0;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        try_chore(chore->goal);
        allocations_suspend(true);
        failures += !succeeded;
        run_until(!succeeded || chore->get() == chore->goal);
        undo_chore();
        allocations_suspend(false);
    }
    ck_assert_uint_gt(failures, 20);
    ck_assert(ksettle_object_has_finalizer(cached(0, "a"), "x.io/theirs"));
    operator_end();
}
END_TEST

START_TEST(an_election_is_won_whichever_allocation_fails)
{
    operator_connect();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        /* One identity, so that the last round's lease is taken back at once. */
        if (ksettle_election_start(tested.client,
                                   KSETTLE_OPTS(ksettle_election_opts, .name = "lock",
                                                .identity = "same", .retry_ms = 5),
                                   &election, NULL) != 0)
            continue;
        run_until(ksettle_election_leading(election));
        ksettle_election_close(election);
    }
    assert_field("/apis/coordination.k8s.io/v1/~/leases", "lock", "spec.leaseTransitions", "0");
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
            rc = ksettle_controller_start(tested.client,
                                          KSETTLE_OPTS(ksettle_controller_opts, .name = "x",
                                                       .resource = "configmaps",
                                                       .owns = KSETTLE_LIST("secrets"),
                                                       .election = election, .reconcile = do_chore),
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
    tcase_add_loop_test(tests, a_run_does_all_or_fails_whichever_allocation_fails, 0,
                        sizeof chores / sizeof *chores);
    tcase_add_test(tests, an_election_is_won_whichever_allocation_fails);
    tcase_add_test(tests, starting_fails_cleanly_whichever_allocation_fails);
}
