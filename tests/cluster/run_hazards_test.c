/* Runs among other writers, after failures, on lagging caches, and across namespaces. */
#include "support/held_run.h"

#define SUBJECTS "/api/v1/~/configmaps"

static void keep_one_key(ksettle_run *run, const ksettle_object *object, void *key)
{
    (void)object;
    ksettle_run_apply_child(run, secret_with("child", textf("\"data\":{\"%s\":\"\"}", (char *)key)),
                            NULL, NULL);
}

START_TEST(two_controllers_share_an_object_in_peace)
{
    static char keys[][4] = {"one", "two"};
    ksettle_controller *controllers[2];
    put_subject("a", "1");
    for (int i = 0; i < 2; i++) {
        operator_start(.name = keys[i], .reconcile = keep_one_key, .arg = keys[i],
                       .owns = KSETTLE_LIST("secrets"));
        controllers[i] = tested.controller;
        await_field(SECRETS, "child", "data", i ? "{\"one\":\"\",\"two\":\"\"}" : "{\"one\":\"\"}");
        operator_see(cluster_request("GET", NULL, SECRETS "/child"));
    }
    const char *version = fetch_field(SECRETS, "child", "metadata.resourceVersion");
    for (int i = 0; i < 2; i++) {
        tested.controller = controllers[i];
        operator_see(cluster_request("GET", NULL, SECRETS "/child"));
    }
    assert_field(SECRETS, "child", "metadata.resourceVersion", version);
    ck_assert_uint_le(count_writes(tested.proxy), 3);
    operator_end();
}
END_TEST

START_TEST(a_held_run_writes_no_more_once_a_write_has_failed)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    proxy_add(tested.proxy, (proxy_rule){"PATCH *configmaps", PROXY_ANSWER, .status = 403});
    ksettle_run_add_finalizer(held, "x.io/ours");
    run_until(!ksettle_run_active(held));
    ck_assert(!ksettle_run_apply_child(held, secret_with("unguarded", ""), NULL, NULL));
    ck_assert(!end_run());
    ck_assert_int_eq(tested.outcome, KSETTLE_EFORBIDDEN);
    assert_field(SECRETS, "unguarded", "metadata.name", "");
    operator_end();
}
END_TEST

START_TEST(a_requeue_does_not_cut_short_the_back_off)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_apply(held, secret_with("Not_A_Name", ""), NULL, NULL);
    ksettle_run_requeue(held, 0);
    ck_assert(!end_run());
    operator_settle();
    ck_assert_uint_eq(runs, 1);
    ck_assert_uint_eq(operator_stats()->keys_delayed, 1);
    operator_end();
}
END_TEST

static void hold_another(void)
{
    runs = 0;
    ksettle_controller_enqueue(tested.controller, NULL, NULL);
    run_until(runs == 1);
}

static bool write_value(bool as_status, int value)
{
    if (as_status)
        ksettle_run_set_status(held, json_pack("{s:i}", "replicas", value));
    else
        ksettle_run_apply(held, secret_with("child", textf("\"stringData\":{\"a\":\"%d\"}", value)),
                          NULL, NULL);
    return end_run();
}

/* The write of 2 may have landed, with the cache yet to show it. */
START_TEST(no_write_is_skipped_after_one_whose_fate_is_unknown)
{
    install_site_crd();
    put_site("a", "web", 1);
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .resource = "sites.example.com",
                          .owns = KSETTLE_LIST("secrets"), .filter = ksettle_filter_generation));
    ck_assert(write_value(_i, 1));
    hold_another();
    proxy_add(tested.proxy, (proxy_rule){"PATCH ", PROXY_ANSWER, .status = 504, .times = 1});
    ck_assert(!write_value(_i, 2));
    for (int round = 0; round < 2; round++) {
        hold_another();
        ck_assert(write_value(_i, 1));
        ck_assert_uint_eq(count_writes(tested.proxy), 3);
    }
    operator_end();
}
END_TEST

START_TEST(only_a_write_to_the_same_object_outdates_the_cache)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_apply(held, secret_with("child", "\"data\":{\"a\":\"\"}"), NULL, NULL);
    ck_assert(end_run());
    hold_another();
    json_t *other = secret_with("child", "\"data\":{\"a\":\"MQ==\"}");
    const ksettle_request_opts *requests[] = {
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_UPDATE, .body = other),
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_DELETE, .resource = "secrets",
                     .ns = "no-such-namespace", .name = "child"),
    };
    ksettle_run_request(held, requests[_i], NULL, NULL);
    json_decref(other);
    ck_assert(ksettle_run_apply(held, secret_with("child", "\"data\":{\"a\":\"\"}"), NULL, NULL) ==
              (_i == 0));
    end_run();
    assert_field(SECRETS, "child", "data.a", "");
    operator_end();
}
END_TEST

/* A child of subject "a", which has a finalizer; and a new run of that. */
static void own_a_child(void)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_add_finalizer(held, "x.io/ours");
    ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL);
    ck_assert(end_run());
}

static bool child_is_orphaned(void)
{
    return !*fetch_field(SECRETS, "child", "metadata.ownerReferences");
}

START_TEST(a_run_that_missed_an_orphaning_does_not_adopt)
{
    own_a_child();
    open_run(OWNING_SECRETS);
    cluster_request("DELETE", "{propagationPolicy: Orphan}", SUBJECTS "/a");
    run_until(!ksettle_run_owned(held, "secrets", "child"));
    ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL);
    ck_assert(!end_run());
    assert_contains(tested.complaint, "adopts nothing");
    ck_assert(child_is_orphaned());
    operator_end();
}
END_TEST

START_TEST(a_living_owner_adopts)
{
    put_subject("a", "1");
    cluster_request("POST",
                    "{apiVersion: v1, kind: Secret, metadata: {name: child,"
                    " annotations: {ksettle/child-of: ConfigMap/a}}}",
                    SECRETS);
    open_run(OWNING_SECRETS);
    put_subject("a", "2");
    ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_field(SECRETS, "child", "metadata.ownerReferences.0.name", "a");
    operator_end();
}
END_TEST

START_TEST(a_run_that_missed_an_orphaning_does_not_delete)
{
    own_a_child();
    cluster_request("DELETE", NULL, SUBJECTS "/a");
    open_run(OWNING_SECRETS);
    const ksettle_object *child = ksettle_run_owned(held, "secrets", "child");
    cluster_request("PATCH", "{\"metadata\":{\"ownerReferences\":null}}", SECRETS "/child");
    ck_assert(ksettle_run_delete(held, child, NULL, NULL));
    ck_assert(!end_run());
    assert_field(SECRETS, "child", "metadata.name", "child");
    operator_end();
}
END_TEST

START_TEST(a_finalizer_that_comes_after_the_garbage_collector_spares_the_orphan)
{
    own_a_child();
    cluster_request("DELETE", "{propagationPolicy: Orphan}", SUBJECTS "/a");
    await_field(SUBJECTS, "a", "metadata.finalizers", "[\"x.io/ours\"]");
    open_run(OWNING_SECRETS);
    const ksettle_object *child = ksettle_run_get(held, "secrets", NULL, "child");
    ck_assert(child && child_is_orphaned());
    ck_assert(!ksettle_run_delete(held, child, NULL, NULL));
    ksettle_run_remove_finalizer(held, "x.io/ours");
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_field(SECRETS, "child", "metadata.name", "child");
    operator_end();
}
END_TEST

START_TEST(an_unwatched_namespace_is_not_taken_for_an_empty_one)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ck_assert_ptr_null(ksettle_run_get(held, "secrets", "elsewhere", "a"));
    ck_assert(!end_run());
    assert_contains(tested.complaint, "does not watch secrets in namespace elsewhere");
    operator_end();
}
END_TEST

static void start_on_own_namespace(void)
{
    operator_start(.resource = "namespaces", .owns = KSETTLE_LIST("secrets"),
                   .field_selector = textf("metadata.name=%s", cluster_namespace()),
                   .reconcile = hold_first);
}

START_TEST(an_owner_without_a_namespace_finds_what_it_applied)
{
    start_on_own_namespace();
    run_until(runs == 1);
    ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    hold_another();
    ck_assert_ptr_nonnull(ksettle_run_owned(held, "secrets", "child"));
    end_run();
    operator_end();
}
END_TEST

/* Until the resource is resolved, nobody knows that it has no namespaces. */
START_TEST(an_object_without_a_namespace_has_one_key)
{
    start_on_own_namespace();
    ksettle_controller_enqueue(tested.controller, "stray", cluster_namespace());
    run_until(runs > 0 && operator_stats()->keys_ready == 0);
    ck_assert_uint_eq(runs, 1);
    ck_assert_str_eq(ksettle_run_namespace(held), "");
    end_run();
    operator_end();
}
END_TEST

START_TEST(a_missing_status_subresource_is_named)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_set_condition(held, "Ready", "True", "Done", "a ConfigMap has no status");
    ck_assert(!end_run());
    assert_contains(tested.complaint, "no status subresource");
    operator_end();
}
END_TEST

START_TEST(a_cache_that_missed_an_orphaning_does_not_undo_it)
{
    own_a_child();
    open_run(OWNING_SECRETS);
    /* The loop does not run meanwhile, so neither cache shows this. */
    cluster_request("DELETE", "{propagationPolicy: Orphan}", SUBJECTS "/a");
    wait_until(child_is_orphaned());
    ksettle_run_apply_child(held, secret_with("child", "\"data\":{\"a\":\"\"}"), NULL, NULL);
    ck_assert(!end_run());
    ck_assert(child_is_orphaned());
    assert_field(SECRETS, "child", "metadata.name", "child");
    operator_end();
}
END_TEST

/* A ConfigMap has no generation, so its data stands for that. */
START_TEST(a_finalizer_outlives_a_change_of_metadata_alone)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    if (_i)
        put_subject("a", "2");
    else
        cluster_request("PATCH", "{\"metadata\":{\"annotations\":{\"a\":\"b\"}}}", SUBJECTS "/a");
    ksettle_run_add_finalizer(held, "x.io/ours");
    ck_assert(end_run() == !_i);
    assert_field(SUBJECTS, "a", "metadata.finalizers.0", _i ? "" : "x.io/ours");
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, two_controllers_share_an_object_in_peace);
    tcase_add_test(tests, a_held_run_writes_no_more_once_a_write_has_failed);
    tcase_add_test(tests, a_requeue_does_not_cut_short_the_back_off);
    tcase_add_loop_test(tests, no_write_is_skipped_after_one_whose_fate_is_unknown, 0, 2);
    tcase_add_loop_test(tests, only_a_write_to_the_same_object_outdates_the_cache, 0, 2);
    tcase_add_test(tests, a_run_that_missed_an_orphaning_does_not_adopt);
    tcase_add_test(tests, a_living_owner_adopts);
    tcase_add_test(tests, a_run_that_missed_an_orphaning_does_not_delete);
    tcase_add_test(tests, a_finalizer_that_comes_after_the_garbage_collector_spares_the_orphan);
    tcase_add_test(tests, an_unwatched_namespace_is_not_taken_for_an_empty_one);
    tcase_add_test(tests, an_owner_without_a_namespace_finds_what_it_applied);
    tcase_add_test(tests, an_object_without_a_namespace_has_one_key);
    tcase_add_test(tests, a_missing_status_subresource_is_named);
    tcase_add_test(tests, a_cache_that_missed_an_orphaning_does_not_undo_it);
    tcase_add_loop_test(tests, a_finalizer_outlives_a_change_of_metadata_alone, 0, 2);
}
