/* What a run writes, what it does not, and when the next one may see it. */
#include "operator/controller.h"
#include "support/held_run.h"

static const char *members; /* of the Secret that keep_secret() applies */

static void keep_secret(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    ksettle_run_apply_child(run, secret_with("child", members), NULL, NULL);
}

static void start_keeping(const char *wanted)
{
    members = wanted;
    ksettle_controller_close(tested.controller);
    operator_start(.reconcile = keep_secret, .owns = KSETTLE_LIST("secrets"));
    operator_settle();
}

static size_t writes_after_a_run(void)
{
    ksettle_controller_enqueue(tested.controller, NULL, NULL);
    operator_settle();
    return count_writes(tested.proxy);
}

START_TEST(an_apply_is_sent_only_for_a_difference)
{
    const char *uid = field_of(put_subject("a", "1"), "metadata.uid");
    start_keeping("\"data\":{\"a\":\"MQ==\",\"b\":\"Mg==\"}");
    assert_field(SECRETS, "child", "metadata.ownerReferences.0.uid", uid);
    ck_assert_uint_eq(writes_after_a_run(), 1);
    start_keeping(members);
    ck_assert_uint_eq(writes_after_a_run(), 1);

    operator_see(cluster_request("PATCH", "{\"metadata\":{\"labels\":{\"theirs\":\"x\"}}}",
                                 SECRETS "/child"));
    ck_assert_uint_eq(writes_after_a_run(), 1);
    operator_see(cluster_request("PATCH", "{\"data\":{\"a\":\"OQ==\"}}", SECRETS "/child"));
    ck_assert_uint_eq(writes_after_a_run(), 2);
    assert_field(SECRETS, "child", "data.a", "MQ==");

    start_keeping("\"data\":{\"a\":\"MQ==\"}");
    ck_assert_uint_eq(writes_after_a_run(), 3);
    assert_field(SECRETS, "child", "data", "{\"a\":\"MQ==\"}");
    assert_field(SECRETS, "child", "metadata.labels.theirs", "x");
    ck_assert_uint_gt(operator_stats()->writes_skipped, 0);
    operator_end();
}
END_TEST

START_TEST(an_object_that_the_server_rewrites_is_applied_once)
{
    put_subject("a", "1");
    start_keeping("\"stringData\":{\"a\":\"1\"}");
    ck_assert_uint_eq(writes_after_a_run(), 1);
    operator_see(cluster_request("PATCH", "{\"data\":{\"a\":\"OQ==\"}}", SECRETS "/child"));
    assert_field(SECRETS, "child", "data.a", "MQ==");
    members = "\"stringData\":{\"a\":\"2\"}";
    ck_assert_uint_eq(writes_after_a_run(), 3);
    assert_field(SECRETS, "child", "data.a", "Mg==");
    operator_end();
}
END_TEST

START_TEST(the_child_of_another_owner_is_left_alone)
{
    put_subject("a", "1");
    start_keeping("");
    put_subject("b", "1");
    run_until(tested.complaint);
    ck_assert_str_eq(tested.complaint, "Secret child is controlled by ConfigMap a");
    ck_assert_uint_eq(count_writes(tested.proxy), 1);
    operator_end();
}
END_TEST

START_TEST(finalizer_and_status_do_not_conflict_or_clobber)
{
    install_site_crd();
    put_site("a", "web", 1);
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":[\"x.io/theirs\"]}}", SITES "/a");
    cluster_request("PATCH",
                    "{\"status\":{\"replicas\":9,\"conditions\":[{\"type\":\"Theirs\",\"status\":"
                    "\"True\"},{\"type\":\"Ready\",\"status\":\"False\",\"lastTransitionTime\":"
                    "\"2020-01-01T00:00:00Z\"}]}}",
                    SITES "/a/status");
    for (int round = 0; round < 2; round++) {
        open_run(OF_SITES);
        ck_assert(ksettle_run_set_condition(held, "Ready", "False", "Slow", "%d%%", 5) == !round);
        ck_assert(ksettle_run_add_finalizer(held, "x.io/ours") == !round);
        ksettle_run_set_status(held, json_pack("{s:i}", "observedGeneration", 1));
        ck_assert_msg(end_run(), "%s", tested.complaint);
        ck_assert_uint_eq(count_writes(tested.proxy), 2);
    }
    assert_field(SITES, "a", "metadata.finalizers", "[\"x.io/theirs\",\"x.io/ours\"]");
    assert_field(
        SITES, "a", "status",
        "{\"conditions\":[{\"status\":\"True\",\"type\":\"Theirs\"},{\"lastTransitionTime\""
        ":\"2020-01-01T00:00:00Z\",\"message\":\"5%\",\"observedGeneration\":1,\"reason\":"
        "\"Slow\",\"status\":\"False\",\"type\":\"Ready\"}],\"observedGeneration\":1}");

    open_run(OF_SITES);
    ck_assert(ksettle_run_set_condition(held, "Ready", "True", "Slow", "done"));
    ck_assert(ksettle_run_remove_finalizer(held, "x.io/ours"));
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_lacks(fetch_field(SITES, "a", "status.conditions.1.lastTransitionTime"), "2020-");
    assert_field(SITES, "a", "metadata.finalizers", "[\"x.io/theirs\"]");

    cluster_request("DELETE", NULL, SITES "/a");
    open_run(OF_SITES);
    ck_assert(!ksettle_run_add_finalizer(held, "x.io/ours"));
    ksettle_run_remove_finalizer(held, "x.io/theirs");
    ksettle_run_set_condition(held, "Ready", "False", "Gone", "too late");
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_field(SITES, "a", "metadata.name", "");
    operator_settle();
    ck_assert_uint_eq(operator_stats()->cache_waits_expired, 0);
    operator_end();
}
END_TEST

START_TEST(metadata_is_enough_to_own_and_finalize_but_not_for_a_status)
{
    put_subject("a", "1");
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .detail = KSETTLE_DETAIL_METADATA));
    ksettle_run_add_finalizer(held, "x.io/ours");
    ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL);
    ksettle_run_set_condition(held, "Ready", "True", "Blind", "it would replace the others");
    ck_assert(!end_run());
    ck_assert_str_eq(tested.complaint, "writing a status needs whole objects");
    assert_field(SECRETS, "child", "metadata.ownerReferences.0.kind", "ConfigMap");
    assert_field("/api/v1/~/configmaps", "a", "metadata.finalizers.0", "x.io/ours");
    operator_end();
}
END_TEST

START_TEST(an_owner_deleted_in_the_foreground_gets_no_new_children)
{
    put_subject("a", "1");
    const char *owner =
        textf("{apiVersion: v1, kind: ConfigMap, name: a, uid: %s, blockOwnerDeletion: true}",
              fetch_field("/api/v1/~/configmaps", "a", "metadata.uid"));
    cluster_request("POST",
                    textf("{apiVersion: v1, kind: Secret, metadata: {name: slow,"
                          " finalizers: [x.io/slow], ownerReferences: [%s]}}",
                          owner),
                    SECRETS);
    cluster_request("DELETE", "{propagationPolicy: Foreground}", "/api/v1/~/configmaps/a");
    start_keeping("");
    ck_assert_uint_eq(writes_after_a_run(), 0);
    ck_assert_uint_gt(tested.ended, 0);
    operator_end();
}
END_TEST

START_TEST(a_custom_resource_can_be_owned)
{
    install_site_crd();
    put_subject("a", "1");
    for (int round = 0; round < 2; round++) {
        open_run(KSETTLE_OPTS(ksettle_controller_opts, .owns = KSETTLE_LIST("sites.example.com")));
        json_t *site = secret_with("child", "\"apiVersion\":\"example.com/v1\",\"kind\":\"Site\","
                                            "\"spec\":{\"image\":\"web\"}");
        ck_assert(ksettle_run_apply_child(held, site, NULL, NULL) == !round);
        ck_assert_msg(end_run(), "%s", tested.complaint);
    }
    assert_field(SITES, "child", "spec.replicas", "1");
    operator_end();
}
END_TEST

/* The server gives it a default observedGeneration. */
static void set_partial_status(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    ksettle_run_set_status(run, json_pack("{s:i}", "replicas", 1));
}

START_TEST(a_status_that_the_server_rewrites_is_written_once)
{
    install_site_crd();
    put_site("a", "web", 1);
    operator_start(.resource = "sites.example.com", .reconcile = set_partial_status);
    operator_settle();
    ck_assert_uint_eq(writes_after_a_run(), 1);
    operator_end();
}
END_TEST

START_TEST(no_write_hits_a_recreated_object)
{
    install_site_crd();
    put_site("a", "web", 1);
    open_run(OF_SITES);
    cluster_request("DELETE", NULL, SITES "/a");
    const char *version = field_of(put_site("a", "web", 1), "metadata.resourceVersion");
    if (_i == 0)
        ksettle_run_add_finalizer(held, "x.io/ours");
    else if (_i == 1)
        ksettle_run_set_condition(held, "Ready", "True", "Old", "of the old one");
    else
        ksettle_run_delete(held, ksettle_run_object(held), NULL, NULL);
    ck_assert(!end_run());
    assert_field(SITES, "a", "metadata.resourceVersion", version);
    run_until(runs >= 2);
    operator_end();
}
END_TEST

static void on_refused(ksettle_run *run, const ksettle_object *object, const ksettle_error *error,
                       void *expected)
{
    ck_assert(!object && ksettle_error_code(error) == KSETTLE_EREJECTED);
    ksettle_run_apply(run, secret_with("report", ""), NULL, NULL);
    if (*(bool *)expected)
        ksettle_run_ignore_error(run);
}

START_TEST(a_failed_write_drops_those_behind_it)
{
    bool expected = _i;
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_apply(held, secret_with("Not_A_Name", ""), on_refused, &expected);
    ksettle_run_apply(held, secret_with("behind", ""), NULL, NULL);
    ksettle_run_record_event(held, KSETTLE_SEVERITY_NORMAL, "Done", "all of it");
    ck_assert(end_run() == expected);
    assert_field(SECRETS, "report", "metadata.name", "report");
    assert_field(SECRETS, "behind", "metadata.name", expected ? "behind" : "");
    ck_assert_uint_eq(operator_stats()->event_writes, expected);
    operator_end();
}
END_TEST

START_TEST(a_call_that_cannot_be_made_stops_all_writes)
{
    static const char *const complaints[] = {"does not watch pods", "could not be built",
                                             "cannot own a Namespace", "in namespace elsewhere"};
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    const char *const bodies[] = {"\"kind\":\"Namespace\"",
                                  "\"metadata\":{\"name\":\"x\",\"namespace\":\"elsewhere\"}"};
    if (_i == 0)
        ck_assert_ptr_null(ksettle_run_owned(held, "pods", "a"));
    else
        ksettle_run_apply_child(held, _i == 1 ? NULL : secret_with("x", bodies[_i - 2]), NULL,
                                NULL);
    ksettle_run_apply(held, secret_with("behind", ""), NULL, NULL);
    ck_assert(!end_run());
    assert_contains(tested.complaint, complaints[_i]);
    ck_assert_uint_eq(count_writes(tested.proxy), 0);
    operator_end();
}
END_TEST

START_TEST(an_object_can_be_replaced_by_its_like_in_one_run)
{
    put_subject("a", "1");
    start_keeping("");
    const char *uid = fetch_field(SECRETS, "child", "metadata.uid");
    open_run(OWNING_SECRETS);
    ck_assert(ksettle_run_delete(held, ksettle_run_owned(held, "secrets", "child"), NULL, NULL));
    ck_assert(ksettle_run_apply_child(held, secret_with("child", ""), NULL, NULL));
    ck_assert_msg(end_run(), "%s", tested.complaint);
    const char *new_uid = fetch_field(SECRETS, "child", "metadata.uid");
    ck_assert(*new_uid && strcmp(new_uid, uid) != 0);
    operator_end();
}
END_TEST

START_TEST(any_request_can_be_made_in_a_run)
{
    put_subject("a", "1");
    apply_deployment("web", 0, "manual");
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .owns = KSETTLE_LIST("deployments")));
    json_t *scale = json_pack("{s:{s:i}}", "spec", "replicas", 1);
    json_t *edits = json_pack("[{s:s, s:s, s:s}]", "op", "add", "path", "/data/b", "value", "2");
    ksettle_run_request(held,
                        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_MERGE_PATCH,
                                     .resource = "deploy", .name = "web", .subresource = "scale",
                                     .body = scale),
                        NULL, NULL);
    ksettle_run_request(held,
                        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_JSON_PATCH,
                                     .resource = "cm", .name = "a", .body = edits),
                        NULL, NULL);
    ksettle_run_add_finalizer(held, "x.io/ours");
    json_decref(scale);
    json_decref(edits);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    operator_settle();
    assert_field("/apis/apps/v1/~/deployments", "web", "spec.replicas", "1");
    assert_field("/api/v1/~/configmaps", "a", "data.b", "2");
    ck_assert_uint_eq(operator_stats()->cache_waits_expired, 0);
    operator_end();
}
END_TEST

static void repeat_an_event(ksettle_run *run, const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    ksettle_run_record_event(run, KSETTLE_SEVERITY_WARNING, "Again", "line\nbreak \xff");
    if (++runs < 20)
        ksettle_run_requeue(run, 0);
}

START_TEST(repeated_events_are_folded)
{
    put_subject("a", "1");
    operator_start(.reconcile = repeat_an_event);
    const char *events;
    run_until(
        strcmp(field_of(events = cluster_request("GET", NULL, "/api/v1/~/events"), "items.0.count"),
               "20") == 0);
    ck_assert_str_eq(field_of(events, "items.1"), "");
    ck_assert_str_eq(field_of(events, "items.0.message"), "line break ?");
    ck_assert_str_eq(field_of(events, "items.0.involvedObject.name"), "a");
    ck_assert_uint_le(operator_stats()->event_writes, 6);
    operator_end();
}
END_TEST

/* The reply to the create is lost, so libcurl sends it again, and the server has it already. */
START_TEST(an_event_is_created_once_even_if_it_is_sent_twice)
{
    put_subject("a", "1");
    open_run(OWNING_SECRETS);
    ksettle_run_record_event(held, KSETTLE_SEVERITY_NORMAL, "First", "opens a connection");
    run_until(*field_of(cluster_request("GET", NULL, "/api/v1/~/events"), "items.0.reason") &&
              !ksettle__events_busy(tested.controller));
    proxy_add(tested.proxy, (proxy_rule){"POST */events", PROXY_CUT, .times = 1});
    ksettle_run_record_event(held, KSETTLE_SEVERITY_NORMAL, "Second", "reuses it");
    ck_assert(end_run());
    run_until(!ksettle__events_busy(tested.controller));
    ck_assert_uint_eq(proxy_count(tested.proxy, "POST */events"), 3);
    ck_assert_uint_eq(proxy_count(tested.proxy, "PATCH */events"), 0);
    const char *events = cluster_request("GET", NULL, "/api/v1/~/events");
    ck_assert(*field_of(events, "items.1.reason") && !*field_of(events, "items.2.reason"));
    operator_end();
}
END_TEST

/* The watch on Secrets opens, and then withholds its first event. */
static void open_run_with_a_lagging_watch(uint32_t cache_wait_ms)
{
    put_subject("a", "1");
    operator_connect();
    proxy_add(tested.proxy, (proxy_rule){"GET *secrets*watch=", PROXY_STALL, .bytes = 450});
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .owns = KSETTLE_LIST("secrets"),
                          .cache_wait_ms = cache_wait_ms, .run_while_stale = true));
    ksettle_run_requeue(held, 0);
}

START_TEST(a_key_waits_until_the_cache_shows_its_writes)
{
    put_subject("a", "1");
    start_keeping("");
    open_run_with_a_lagging_watch(0);
    if (_i == 0)
        ksettle_run_delete(held, ksettle_run_owned(held, "secrets", "child"), NULL, NULL);
    else
        ksettle_run_apply(held, secret_with(_i == 1 ? "child" : "new", "\"immutable\":true"), NULL,
                          NULL);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    if (_i == 3)
        cluster_request("DELETE", NULL, SECRETS "/new");
    operator_await_idle();
    ck_assert_uint_eq(runs, 1);
    ck_assert_uint_eq(operator_stats()->keys_lagging, 1);
    proxy_clear(tested.proxy);
    run_until(runs >= 2);
    ck_assert_uint_eq(operator_stats()->cache_waits_expired, 0);
    operator_end();
}
END_TEST

START_TEST(the_wait_for_the_cache_has_a_limit)
{
    open_run_with_a_lagging_watch(50);
    ksettle_run_apply(held, secret_with("new", ""), NULL, NULL);
    end_run();
    run_until(runs == 2);
    ck_assert_uint_eq(operator_stats()->cache_waits_expired, 1);
    operator_end();
}
END_TEST

START_TEST(writes_that_no_event_follows_are_not_waited_for)
{
    open_run_with_a_lagging_watch(0);
    json_t *nothing = json_object();
    json_t *secret = secret_with("rehearsed", "");
    ksettle_run_request(held,
                        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_MERGE_PATCH,
                                     .resource = "cm", .name = "a", .body = nothing),
                        NULL, NULL);
    ksettle_run_request(held,
                        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_CREATE, .body = secret,
                                     .params = KSETTLE_LIST("dryRun", "All")),
                        NULL, NULL);
    ksettle_run_apply(held, secret_with("unselected", "\"kind\":\"ConfigMap\""), NULL, NULL);
    json_decref(nothing);
    json_decref(secret);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    ck_assert_uint_eq(operator_stats()->keys_lagging, 0);
    ck_assert_uint_eq(count_writes(tested.proxy), 3);
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_apply_is_sent_only_for_a_difference);
    tcase_add_test(tests, an_object_that_the_server_rewrites_is_applied_once);
    tcase_add_test(tests, the_child_of_another_owner_is_left_alone);
    tcase_add_test(tests, finalizer_and_status_do_not_conflict_or_clobber);
    tcase_add_test(tests, metadata_is_enough_to_own_and_finalize_but_not_for_a_status);
    tcase_add_test(tests, an_owner_deleted_in_the_foreground_gets_no_new_children);
    tcase_add_test(tests, a_custom_resource_can_be_owned);
    tcase_add_test(tests, a_status_that_the_server_rewrites_is_written_once);
    tcase_add_loop_test(tests, no_write_hits_a_recreated_object, 0, 3);
    tcase_add_loop_test(tests, a_failed_write_drops_those_behind_it, 0, 2);
    tcase_add_loop_test(tests, a_call_that_cannot_be_made_stops_all_writes, 0, 4);
    tcase_add_test(tests, an_object_can_be_replaced_by_its_like_in_one_run);
    tcase_add_test(tests, any_request_can_be_made_in_a_run);
    tcase_add_test(tests, repeated_events_are_folded);
    tcase_add_test(tests, an_event_is_created_once_even_if_it_is_sent_twice);
    tcase_add_loop_test(tests, a_key_waits_until_the_cache_shows_its_writes, 0, 4);
    tcase_add_test(tests, the_wait_for_the_cache_has_a_limit);
    tcase_add_test(tests, writes_that_no_event_follows_are_not_waited_for);
}
