/* When a controller runs a key. */
#include "operator/controller.h"
#include "support/operator.h"

static struct {
    size_t runs;
    const char *name;
    const char *value; /* "gone" if there was no object */
    ksettle_run *held[8];
    size_t held_count;
    bool stopped;
} seen;

static void note(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)arg;
    seen.runs++;
    seen.name = textf("%s", ksettle_run_name(run));
    seen.value = textf("%s", object ? ksettle_object_string(object, "data.value", "") : "gone");
}

static void note_and_hold(ksettle_run *run, const ksettle_object *object, void *arg)
{
    note(run, object, arg);
    ksettle_run_hold(run);
    seen.held[seen.held_count++] = run;
}

static void release_one(void)
{
    ksettle_run_release(seen.held[--seen.held_count]);
}

static bool cache_has(const char *name, const char *value)
{
    const ksettle_object *object = ksettle_informer_get(
        ksettle_controller_informer_at(tested.controller, 0), cluster_namespace(), name);
    return object && strcmp(ksettle_object_string(object, "data.value", ""), value) == 0;
}

START_TEST(a_key_runs_for_each_state_of_its_object)
{
    put_subject("a", "1");
    operator_start(.reconcile = note);
    operator_settle();
    ck_assert_str_eq(seen.value, "1");
    operator_see(put_subject("a", "2"));
    ck_assert_str_eq(seen.value, "2");
    cluster_request("DELETE", NULL, "/api/v1/~/configmaps/a");
    run_until(tested.ended == 3);
    ck_assert_str_eq(seen.value, "gone");
    ck_assert_uint_eq(operator_stats()->runs, 3);
    operator_end();
}
END_TEST

static void assert_runs_only(const char *ns, const char *name, const char *expected_ns)
{
    operator_settle();
    ksettle_controller_enqueue(tested.controller, ns, name);
    ck_assert_uint_eq(operator_stats()->keys_ready, 1);
    run_until(seen.held_count == 1);
    ck_assert_str_eq(ksettle_run_namespace(seen.held[0]), expected_ns);
    release_one();
}

START_TEST(one_name_in_two_namespaces_is_two_keys)
{
    const char *other = textf("%s-2", cluster_namespace());
    kubectl("create namespace %s", other);
    kubectl("create configmap a --namespace %s --from-literal value=other", other);
    put_subject("a", "1");
    operator_start(.resource = "configmaps", .field_selector = "metadata.name=a",
                   .namespaces = KSETTLE_LIST(cluster_namespace(), other),
                   .reconcile = note_and_hold);
    run_until(seen.held_count == 2);
    ck_assert_str_ne(ksettle_run_namespace(seen.held[0]), ksettle_run_namespace(seen.held[1]));
    release_one();
    release_one();
    assert_runs_only(NULL, "a", cluster_namespace());
    assert_runs_only(other, NULL, other);
    cluster_request("DELETE", NULL, "/api/v1/namespaces/%s/configmaps/a", other);
    run_until(seen.held_count == 1);
    ck_assert_str_eq(ksettle_run_namespace(seen.held[0]), other);
    ck_assert_str_eq(seen.value, "gone");
    release_one();
    operator_end();
}
END_TEST

START_TEST(changes_during_a_run_cause_one_more)
{
    put_subject("a", "1");
    operator_start(.reconcile = note_and_hold);
    run_until(seen.runs == 1);
    put_subject("a", "2");
    put_subject("a", "3");
    run_until(cache_has("a", "3"));
    ck_assert_uint_eq(seen.runs, 1);
    release_one();
    run_until(seen.runs == 2);
    ck_assert_str_eq(seen.value, "3");
    release_one();
    operator_settle();
    ck_assert_uint_eq(seen.runs, 2);
    operator_end();
}
END_TEST

START_TEST(open_runs_are_bounded)
{
    for (int i = 0; i < 5; i++)
        put_subject(textf("k%d", i), "1");
    operator_start(.reconcile = note_and_hold, .max_runs = 2);
    run_until(seen.runs == 2);
    operator_await_idle();
    ck_assert_uint_eq(operator_stats()->runs_open, 2);
    ck_assert_uint_eq(operator_stats()->keys_ready, 3);
    run_until(operator_stats()->oldest_run_ms > 0);
    for (size_t done = 0; done < 5; done++) {
        run_until(seen.held_count > 0);
        release_one();
    }
    operator_settle();
    ck_assert_uint_eq(seen.runs, 5);
    operator_end();
}
END_TEST

START_TEST(no_run_starts_on_an_unsynced_or_stale_cache)
{
    const bool tolerant = _i;
    put_subject("a", "1");
    operator_connect();
    const proxy_rule refusal = {"GET *secrets", PROXY_ANSWER, .status = 500};
    proxy_add(tested.proxy, refusal);
    operator_start(.reconcile = note, .owns = KSETTLE_LIST("secrets"), .run_while_stale = tolerant);
    run_until(cache_has("a", "1") && proxy_faults(tested.proxy) > 0);
    operator_await_idle();
    ck_assert_uint_eq(seen.runs, 0);
    proxy_clear(tested.proxy);
    run_until(seen.runs == 1);

    proxy_add(tested.proxy, refusal);
    proxy_cut(tested.proxy);
    run_until(!ksettle_informer_fresh(ksettle_controller_informer_at(tested.controller, 1)));
    ksettle_controller_enqueue(tested.controller, cluster_namespace(), "a");
    operator_await_idle();
    ck_assert_uint_eq(seen.runs, 1 + tolerant);
    proxy_clear(tested.proxy);
    run_until(seen.runs == 2);
    operator_end();
}
END_TEST

static void obey(ksettle_run *run, const ksettle_object *object, void *arg)
{
    note(run, object, arg);
    if (strcmp(seen.value, "fail") == 0 && ksettle_run_failures(run) < 3)
        ksettle_run_fail(run, "failure %u", ksettle_run_failures(run));
    if (strcmp(seen.value, "give-up") == 0)
        ksettle_run_give_up(run, "hopeless");
    if (strcmp(seen.value, "poll") == 0 && seen.runs < 3) {
        ksettle_run_requeue(run, seen.runs == 1 ? 20 : -20);
        ksettle_run_requeue(run, 3600 * 1000);
    }
    if (strcmp(seen.value, "distant") == 0)
        ksettle_run_requeue(run, INT64_C(1) << 32);
}

START_TEST(a_failed_run_is_retried)
{
    put_subject("a", "fail");
    operator_start(.reconcile = obey);
    run_until(tested.ended == 4);
    ck_assert_int_eq(tested.outcome, KSETTLE_OK);
    ck_assert_str_eq(tested.complaint, "failure 2");
    ck_assert_uint_eq(operator_stats()->runs_failed, 3);
    operator_end();
}
END_TEST

START_TEST(a_requeue_runs_the_key_again)
{
    put_subject("a", "poll");
    operator_start(.reconcile = obey);
    run_until(tested.ended == 3);
    ck_assert_uint_eq(operator_stats()->keys_delayed, 0);
    operator_see(put_subject("a", "distant"));
    ck_assert(tested.ended == 4 && operator_stats()->keys_delayed == 1);
    operator_end();
}
END_TEST

START_TEST(a_resync_spares_a_key_that_gave_up)
{
    put_subject("hopeless", "give-up");
    put_subject("fine", "1");
    operator_start(.reconcile = obey, .resync_ms = 20);
    run_until(tested.ended >= 6);
    ck_assert_uint_eq(operator_stats()->runs_failed, 1);
    put_subject("hopeless", "mended");
    run_until(strcmp(seen.value, "mended") == 0);
    operator_end();
}
END_TEST

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

START_TEST(a_held_run_times_out_and_can_write_no_more)
{
    put_subject("a", "1");
    operator_start(.reconcile = note_and_hold, .run_timeout_ms = 50, .retry_first_ms = 1000000);
    run_until(tested.ended == 1);
    ck_assert_int_eq(tested.outcome, KSETTLE_ETIMEDOUT);
    ck_assert_uint_eq(operator_stats()->runs_timed_out, 1);
    ck_assert_uint_eq(operator_stats()->keys_delayed, 1);
    ksettle_run *late = seen.held[0];
    bool disposed = false;
    ck_assert(!ksettle_run_active(late) && ksettle_run_defer(late, set_flag, &disposed));
    ck_assert(!ksettle_run_apply_child(late, secret_with("late", ""), NULL, NULL));
    operator_await_idle();
    ck_assert_uint_eq(operator_stats()->writes, 0);
    ck_assert_uint_eq(count_writes(tested.proxy), 0);
    operator_end();
    ck_assert_str_eq(ksettle_run_name(late), "a");
    ck_assert(!disposed);
    release_one();
    ck_assert(disposed);
}
END_TEST

static const char *put_secret(const char *name, const char *metadata)
{
    return cluster_request(
        "APPLY", textf("{apiVersion: v1, kind: Secret, metadata: {name: %s, %s}}", name, metadata),
        "/api/v1/~/secrets/%s", name);
}

static void note_key(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object;
    note(run, NULL, arg);
}

START_TEST(a_child_runs_its_controlling_owner)
{
    const char *uid = field_of(put_subject("a", "1"), "metadata.uid");
    const char *owner = textf("apiVersion: v1, kind: ConfigMap, name: a, uid: %s", uid);
    operator_start(.reconcile = note_key, .owns = KSETTLE_LIST("secrets"),
                   .detail = KSETTLE_DETAIL_METADATA);
    operator_see(put_secret("shared", textf("ownerReferences: [{%s}]", owner)));
    ck_assert_uint_eq(seen.runs, 1);
    operator_see(put_secret("child", textf("ownerReferences: [{%s, controller: true}]", owner)));
    ck_assert_uint_eq(seen.runs, 2);
    operator_see(put_secret("child", "labels: {disowned: 'yes'}"));
    ck_assert_uint_eq(seen.runs, 3);
    ck_assert_str_eq(seen.name, "a");
    operator_end();
}
END_TEST

static void map_by_label(ksettle_controller *controller, const ksettle_object *object, void *key)
{
    ksettle_controller_enqueue(controller, ksettle_object_namespace(object),
                               ksettle_object_label(object, key));
}

START_TEST(a_watch_maps_the_old_version_and_the_new)
{
    static char label[] = "for";
    put_subject("a", "1");
    put_subject("b", "1");
    operator_start(.reconcile = note);
    operator_settle();
    ck_assert_int_eq(
        ksettle_controller_watch(tested.controller,
                                 KSETTLE_OPTS(ksettle_watch_opts, .resource = "secrets",
                                              .label_selector = label, .map = map_by_label,
                                              .filter = ksettle_filter_labels, .arg = label),
                                 NULL),
        0);
    ck_assert(!operator_fresh());
    operator_see(put_secret("s", "labels: {for: a}"));
    ck_assert_uint_eq(seen.runs, 3);
    operator_see(put_secret("s", "labels: {for: a}, annotations: {filtered: out}"));
    ck_assert_uint_eq(seen.runs, 3);
    operator_see(put_secret("s", "labels: {for: b}"));
    ck_assert_uint_eq(seen.runs, 5);
    operator_end();
}
END_TEST

START_TEST(the_generation_filter_skips_metadata)
{
    install_site_crd();
    put_site("a", "web", 1);
    operator_start(.resource = "sites.example.com", .reconcile = note,
                   .filter = ksettle_filter_generation);
    operator_see(cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"a\":\"b\"}}}", SITES "/a"));
    ck_assert_uint_eq(seen.runs, 1);
    operator_see(put_site("a", "web", 2));
    ck_assert_uint_eq(seen.runs, 2);
    operator_end();
}
END_TEST

static int last_result; /* read once the thread has ended */

static void fire_until_refused(void *trigger)
{
    while ((last_result = ksettle_trigger_fire(trigger, "elsewhere", "outside", NULL)) == 0)
        uv_sleep(1);
    ksettle_trigger_free(trigger);
}

START_TEST(a_thread_may_trigger_across_a_close)
{
    put_subject("a", "1");
    operator_start(.reconcile = note);
    operator_settle();
    ksettle_trigger *trigger;
    ck_assert_int_eq(ksettle_trigger_new(tested.controller, &trigger, NULL), 0);
    ck_assert_int_eq(ksettle_trigger_fire(trigger, NULL, NULL, NULL), 0);
    ksettle_trigger_free(trigger);
    run_until(seen.runs == 2);
    ck_assert_str_eq(seen.name, "a");

    uv_thread_t thread;
    ck_assert_int_eq(ksettle_trigger_new(tested.controller, &trigger, NULL), 0);
    ck_assert_int_eq(uv_thread_create(&thread, fire_until_refused, trigger), 0);
    run_until(seen.runs >= 10);
    ck_assert_str_eq(seen.name, "outside");
    operator_end();
    uv_thread_join(&thread);
    ck_assert_int_eq(last_result, KSETTLE_ECANCELED);
}
END_TEST

START_TEST(a_stop_waits_for_open_runs_until_its_deadline)
{
    const bool in_time = _i;
    put_subject("a", "1");
    operator_start(.reconcile = note_and_hold);
    run_until(seen.runs == 1);
    ksettle__controller_stop(tested.controller, in_time ? PATIENCE_MS : 30, set_flag,
                             &seen.stopped);
    put_subject("b", "1");
    if (in_time) {
        run_until(cache_has("b", "1"));
        ck_assert(!seen.stopped);
        ksettle_run_apply_child(seen.held[0], secret_with("last", ""), NULL, NULL);
        ksettle_run_record_event(seen.held[0], KSETTLE_SEVERITY_NORMAL, "Last", "words");
        release_one();
    }
    run_until(seen.stopped);
    ck_assert_int_eq(tested.outcome, in_time ? KSETTLE_OK : KSETTLE_ECANCELED);
    ck_assert_uint_eq(count_writes(tested.proxy), in_time ? 2 : 0);
    ck_assert_uint_eq(seen.runs, 1);
    if (!in_time)
        release_one();
    operator_end();
}
END_TEST

START_TEST(bad_options_are_named)
{
    ksettle_client *other = cluster_client(NULL);
    ksettle_election *foreign;
    ck_assert_int_eq(ksettle_election_start(other, KSETTLE_OPTS(ksettle_election_opts, .name = "x"),
                                            &foreign, NULL),
                     0);
    const struct {
        ksettle_controller_opts *opts;
        const char *complaint;
    } cases[] = {
        {KSETTLE_OPTS(ksettle_controller_opts, .resource = "pods", .reconcile = note), "a name"},
        {KSETTLE_OPTS(ksettle_controller_opts, .name = "x", .reconcile = note), "a resource"},
        {KSETTLE_OPTS(ksettle_controller_opts, .name = "x", .resource = "pods"), "reconcile"},
        {KSETTLE_OPTS(ksettle_controller_opts, .name = "x", .resource = "pods", .reconcile = note,
                      .owns = KSETTLE_LIST("secrets", "no/such")),
         "no/such"},
        {KSETTLE_OPTS(ksettle_controller_opts, .name = "x", .resource = "pods", .reconcile = note,
                      .election = foreign),
         "another client"},
    };
    operator_connect();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ksettle_error *error = NULL;
        ck_assert_int_eq(ksettle_controller_start(tested.client, cases[i].opts, NULL, &error),
                         KSETTLE_EINVAL);
        assert_contains(ksettle_error_message(error), cases[i].complaint);
        ksettle_error_free(error);
    }
    ksettle_client_close(other);
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_key_runs_for_each_state_of_its_object);
    tcase_add_test(tests, one_name_in_two_namespaces_is_two_keys);
    tcase_add_test(tests, changes_during_a_run_cause_one_more);
    tcase_add_test(tests, open_runs_are_bounded);
    tcase_add_loop_test(tests, no_run_starts_on_an_unsynced_or_stale_cache, 0, 2);
    tcase_add_test(tests, a_failed_run_is_retried);
    tcase_add_test(tests, a_requeue_runs_the_key_again);
    tcase_add_test(tests, a_resync_spares_a_key_that_gave_up);
    tcase_add_test(tests, a_held_run_times_out_and_can_write_no_more);
    tcase_add_test(tests, a_child_runs_its_controlling_owner);
    tcase_add_test(tests, a_watch_maps_the_old_version_and_the_new);
    tcase_add_test(tests, the_generation_filter_skips_metadata);
    tcase_add_test(tests, a_thread_may_trigger_across_a_close);
    tcase_add_loop_test(tests, a_stop_waits_for_open_runs_until_its_deadline, 0, 2);
    tcase_add_test(tests, bad_options_are_named);
}
