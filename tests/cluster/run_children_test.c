/* Children, warnings, gates and the first sync, with the real server and its garbage collector. */
#include "operator/controller.h"
#include "support/held_run.h"

#define SUBJECTS "/api/v1/~/configmaps"

static const char *logged = "";
static const char *last_line;

static void on_log_record(const ksettle_log_record *record, void *arg)
{
    (void)arg;
    if (record->level <= KSETTLE_LOG_WARNING)
        logged = textf("%s[%s|%s|%s] %s\n", logged, record->controller, record->resource,
                       record->name, record->message);
}

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    (void)level, (void)arg;
    last_line = textf("%s", message);
}

static void connect_with_a_log(void)
{
    tested.proxy = proxy_start(PROXY_HTTPS);
    ck_assert_int_eq(
        ksettle_client_new(test_loop(),
                           KSETTLE_OPTS(ksettle_client_opts,
                                        .kubeconfig = proxy_kubeconfig(tested.proxy),
                                        .on_log = on_log, .on_log_record = on_log_record),
                           &tested.client, NULL),
        0);
}

static bool apply_child(const char *value)
{
    ksettle_run_apply_child(held, secret_with("child", textf("\"data\":{\"a\":\"%s\"}", value)),
                            NULL, NULL);
    return end_run();
}

static void open_plain_run(bool watching)
{
    open_run(
        KSETTLE_OPTS(ksettle_controller_opts, .owns = watching ? KSETTLE_LIST("secrets") : NULL));
}

START_TEST(a_users_object_is_refused_with_a_cache_or_without)
{
    put_subject("a", "1");
    cluster_request("POST", "{apiVersion: v1, kind: Secret, metadata: {name: child}}", SECRETS);
    open_plain_run(_i);
    ck_assert(!apply_child("MQ=="));
    ck_assert_str_eq(tested.complaint,
                     "Secret child exists already, and does not belong to ConfigMap a");
    assert_field(SECRETS, "child", "data", "");

    cluster_request("DELETE", NULL, SECRETS "/child");
    for (int round = 0; round < 2; round++) {
        open_plain_run(_i);
        ck_assert_msg(apply_child(round ? "Mg==" : "MQ=="), "%s", tested.complaint);
    }
    assert_field(SECRETS, "child", "data.a", "Mg==");
    assert_field(SECRETS, "child", "metadata.ownerReferences.0.name", "a");
    operator_end();
}
END_TEST

/* Its finalizer deletes the child by name, and gives no thought to orphans. */
static void keep_child(ksettle_run *run, const ksettle_object *subject, void *arg)
{
    (void)arg;
    const ksettle_object *child = ksettle_run_get(run, "secrets", NULL, "child");
    if (ksettle_object_deletion_time(subject)) {
        ksettle_run_delete(run, child, NULL, NULL);
        ksettle_run_remove_finalizer(run, "x.io/ours");
    } else {
        ksettle_run_add_finalizer(run, "x.io/ours");
        ksettle_run_apply_child(run, secret_with("child", ""), NULL, NULL);
    }
}

START_TEST(an_orphan_survives_and_is_taken_back)
{
    const char *owner = field_of(put_subject("a", "1"), "metadata.uid");
    operator_start(.reconcile = keep_child, .owns = KSETTLE_LIST("secrets"));
    await_field(SECRETS, "child", "metadata.ownerReferences.0.uid", owner);
    const char *uid = fetch_field(SECRETS, "child", "metadata.uid");
    cluster_request("DELETE", "{propagationPolicy: Orphan}", SUBJECTS "/a");
    await_field(SUBJECTS, "a", "metadata.name", "");
    assert_field(SECRETS, "child", "metadata.ownerReferences", "");

    owner = field_of(put_subject("a", "1"), "metadata.uid");
    await_field(SECRETS, "child", "metadata.ownerReferences.0.uid", owner);
    assert_field(SECRETS, "child", "metadata.uid", uid);
    operator_end();
}
END_TEST

static void expect_first_value(ksettle_run *run, const ksettle_object *secret,
                               const ksettle_error *error, void *answers)
{
    (void)run, (void)error;
    ck_assert_str_eq(ksettle_object_string(secret, "data.a", ""), "MQ==");
    ++*(int *)answers;
}

START_TEST(what_is_created_once_stays)
{
    int answers = 0;
    put_subject("a", "1");
    for (int round = 0; round < 3; round++) {
        open_plain_run(round == 2);
        json_t *secret = secret_with("child", textf("\"stringData\":{\"a\":\"%d\"}", round + 1));
        ck_assert(ksettle_run_create_child(held, secret, expect_first_value, &answers) ==
                  (round < 2));
        ck_assert_msg(end_run(), "%s", tested.complaint);
    }
    ck_assert_int_eq(answers, 3);
    operator_end();
}
END_TEST

START_TEST(a_patch_fails_only_for_the_change_of_another)
{
    put_subject("a", "1");
    open_plain_run(false);
    if (_i)
        put_subject("a", "2");
    else
        ksettle_run_add_finalizer(held, "x.io/ours");
    ksettle_run_patch(held, ksettle_run_object(held), json_pack("{s:{s:s}}", "data", "value", "3"),
                      NULL, NULL);
    /* The other's change runs the key again at once, so the last outcome may be that run's. */
    ck_assert(end_run() == !_i);
    if (_i)
        assert_contains(tested.complaint, "the object has been modified");
    assert_field(SUBJECTS, "a", "data.value", _i ? "2" : "3");
    operator_end();
}
END_TEST

START_TEST(a_misspelt_field_is_refused)
{
    install_site_crd();
    put_site("a", "web", 1);
    connect_with_a_log();
    open_run(OF_SITES);
    if (_i)
        ksettle_run_create_child(held, secret_with("child", "\"stringdata\":{}"), NULL, NULL);
    else
        ksettle_run_set_status(held, json_pack("{s:i}", "repilcas", 1));
    ck_assert(!end_run());
    assert_contains(last_line, textf("tested: %s/a: ", cluster_namespace()));
    assert_contains(logged, "[tested|sites.example.com|a] ");
    assert_contains(logged,
                    _i ? "unknown field \"stringdata\"" : "unknown field \"status.repilcas\"");
    ck_assert_uint_eq(operator_stats()->writes_failed, 1);
    operator_end();
}
END_TEST

START_TEST(the_servers_warning_is_logged)
{
    put_subject("a", "1");
    connect_with_a_log();
    open_plain_run(false);
    ksettle_run_apply(
        held,
        ksettle_run_template(
            held,
            "{apiVersion: v1, kind: Service, metadata: {name: old, annotations:"
            " {service.kubernetes.io/topology-aware-hints: auto}}, spec: {clusterIP: None}}",
            NULL),
        NULL, NULL);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_contains(logged, "the server warns of Service old: ");
    ck_assert_uint_eq(operator_stats()->write_warnings, 1);
    operator_end();
}
END_TEST

/* The server quotes the whole patched object, and only then names the field. */
START_TEST(a_refused_patch_does_not_quote_a_secret)
{
    put_subject("a", "1");
    cluster_request("POST",
                    textf("{apiVersion: v1, kind: Secret, metadata: {name: child},"
                          " stringData: {a: 'hunter2\": %4000s'}}",
                          ""),
                    SECRETS);
    open_run(OWNING_SECRETS);
    json_t *patch = json_pack("{s:s}", _i ? "immutable" : "dtaa", "x");
    ksettle_run_patch(held, ksettle_run_get(held, "secrets", NULL, "child"), patch, NULL, NULL);
    ck_assert(!end_run());
    assert_lacks(tested.complaint, "aHVudGVy");
    assert_contains(tested.complaint, _i ? "Secret.immutable" : "unknown field \"dtaa\"");
    operator_end();
}
END_TEST

static ksettle_outcome outcome;

static void on_done(ksettle_gate *gate, ksettle_outcome result, void *run)
{
    (void)gate;
    outcome = result;
    ksettle_run_apply_child(run, secret_with("after", ""), NULL, NULL);
}

static void wait_for_web(ksettle_run *run, const ksettle_object *web, const ksettle_error *error,
                         void *timeout_ms)
{
    (void)web, (void)error;
    const uint32_t limit_ms = *(const uint32_t *)timeout_ms;
    ksettle_run_gate(run, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy/web"),
                                       .timeout_ms = limit_ms, .no_causes = true,
                                       .on_done = limit_ms ? NULL : on_done, .arg = run));
}

static json_t *held_web(void)
{
    return ksettle_run_template(
        held,
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector:"
        " {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers:"
        " [{name: main, image: held, readinessProbe: {tcpSocket: {port: 80}}}]}}}}",
        NULL);
}

typedef enum ending {
    GATE_OPENS,
    GATE_TIMES_OUT,
    CONTROLLER_STOPS,
    CLIENT_CLOSES,
} ending;

START_TEST(a_gate_holds_its_run_and_ends_with_it)
{
    uint32_t timeout_ms = _i == GATE_TIMES_OUT ? 1 : 0;
    put_subject("a", "1");
    open_plain_run(false);
    ksettle_run_apply_child(held, held_web(), wait_for_web, &timeout_ms);
    ksettle_run_release(held);
    run_until(*field_of(cluster_request("GET", NULL, "/api/v1/~/pods"), "items.0"));
    if (_i != GATE_TIMES_OUT) {
        run_until(proxy_count(tested.proxy, "GET *deployments") > 0);
        ck_assert_uint_eq(tested.ended, 0);
    }
    if (_i == GATE_OPENS)
        release_pods("web");
    if (_i == CONTROLLER_STOPS)
        ksettle__controller_stop(tested.controller, 0, NULL, NULL);
    if (_i != CLIENT_CLOSES) {
        static const ksettle_code codes[] = {KSETTLE_OK, KSETTLE_EREJECTED, KSETTLE_ECANCELED};
        run_until(tested.ended > 0);
        ck_assert_int_eq(tested.outcome, codes[_i]);
    }
    operator_end();
    ck_assert_int_eq(outcome, _i == GATE_OPENS ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_PENDING);
    assert_field(SECRETS, "after", "metadata.name", _i == GATE_OPENS ? "after" : "");
}
END_TEST

START_TEST(a_gate_cannot_start_ahead_of_a_write)
{
    uint32_t timeout_ms = 0;
    put_subject("a", "1");
    open_plain_run(false);
    ksettle_run_apply_child(held, held_web(), NULL, NULL);
    wait_for_web(held, NULL, NULL, &timeout_ms);
    ck_assert(!end_run());
    assert_contains(tested.complaint, "start it in the callback of the last");
    operator_end();
}
END_TEST

START_TEST(a_gate_cannot_depend_on_other_clients)
{
    put_subject("a", "1");
    open_plain_run(false);
    const ksettle_gate_context *const contexts[] = {
        KSETTLE_OPTS(ksettle_gate_context, .name = "east", .client = tested.client), NULL};
    ksettle_run_gate(held, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("cm/a"),
                                        .contexts = contexts));
    ck_assert(!end_run());
    assert_contains(tested.complaint, "cannot have contexts");
    operator_end();
}
END_TEST

static void replace_then_wait(ksettle_run *run, const ksettle_object *web,
                              const ksettle_error *error, void *timeout_ms)
{
    cluster_request("DELETE", NULL, "/apis/apps/v1/~/deployments/web");
    apply_deployment("web", 0, "web");
    wait_for_web(run, web, error, timeout_ms);
}

START_TEST(a_gate_must_judge_what_the_run_wrote)
{
    uint32_t timeout_ms = 0;
    put_subject("a", "1");
    open_plain_run(false);
    ksettle_run_apply_child(held, held_web(), replace_then_wait, &timeout_ms);
    ck_assert(!end_run());
    assert_contains(tested.complaint, "the gate judged another version of Deployment web");
    ck_assert_int_eq(outcome, KSETTLE_OUTCOME_PENDING);
    operator_end();
}
END_TEST

static void release_when_cut_off(ksettle_run *run, const ksettle_error *why, void *code)
{
    *(ksettle_code *)code = ksettle_error_code(why);
    ksettle_run_release(run);
}

START_TEST(a_held_run_hears_of_a_stop)
{
    ksettle_code code = KSETTLE_OK;
    put_subject("a", "1");
    open_plain_run(false);
    ksettle_run_on_cut_off(held, release_when_cut_off, &code);
    ksettle__controller_stop(tested.controller, 1, NULL, NULL);
    run_until(tested.ended > 0);
    ck_assert_int_eq(code, KSETTLE_ECANCELED);
    operator_end();
}
END_TEST

static void on_synced(ksettle_controller *controller, const ksettle_error *error, void *result)
{
    (void)controller;
    *(const char **)result = textf("%s", error ? ksettle_error_message(error) : "synced");
}

static bool complains_of(const char *text)
{
    ksettle_error *error = NULL;
    const bool found = ksettle_controller_check(tested.controller, &error) != 0 &&
                       strstr(ksettle_error_message(error), text);
    ksettle_error_free(error);
    return found;
}

START_TEST(a_cache_that_does_not_sync_is_named)
{
    const char *result = NULL;
    connect_with_a_log();
    operator_start(.reconcile = hold_first, .resource = "nonesuch.example.org",
                   .sync_timeout_ms = 50);
    if (_i)
        ksettle_controller_when_synced(tested.controller, on_synced, &result);
    run_until(
        strstr(result ? result : logged, "cache of nonesuch.example.org did not sync in 50ms"));
    ck_assert((strstr(logged, "did not sync") == NULL) == _i);
    run_until(complains_of("nonesuch.example.org has not synced: the cluster has no resource"));
    operator_end();
}
END_TEST

static void read_value(ksettle_informer *informer, const ksettle_object *object, void *expected)
{
    (void)informer;
    ck_assert_str_eq(ksettle_object_string(object, "data.value", "fallback"), expected);
}

/* These differ only in what they keep, so none may be given another's cache. */
START_TEST(an_informer_keeps_all_unless_asked_and_logs_a_path_that_it_did_not_keep_once)
{
    static char kept[] = "1";
    static char lost[] = "fallback";
    ksettle_informer_opts *all[] = {
        KSETTLE_OPTS(ksettle_informer_opts, .arg = lost, .paths = KSETTLE_LIST("data.other")),
        KSETTLE_OPTS(ksettle_informer_opts, .arg = kept, .paths = KSETTLE_LIST("data.value")),
        KSETTLE_OPTS(ksettle_informer_opts, .arg = kept),
        KSETTLE_OPTS(ksettle_informer_opts, .arg = lost, .detail = KSETTLE_DETAIL_STATUS),
    };
    put_subject("a", "1");
    put_subject("b", "1");
    connect_with_a_log();
    for (size_t i = 0; i < KSETTLE__COUNT(all); i++) {
        ksettle_informer *informer;
        all[i]->resource = "cm";
        all[i]->field_selector = "metadata.name!=kube-root-ca.crt";
        all[i]->on_added = read_value;
        ck_assert_int_eq(ksettle_informer_start(tested.client, all[i], &informer, NULL), 0);
        run_until(ksettle_informer_synced(informer));
        ck_assert_uint_eq(ksettle_informer_count(informer), 2);
    }
    ck_assert_uint_eq(count_occurrences(logged, "cannot read data.value of ConfigMap"), 2);
    all[0]->paths = KSETTLE_LIST("data[");
    ck_assert_int_eq(ksettle_informer_start(tested.client, all[0], NULL, NULL), KSETTLE_EINVAL);
    operator_end();
}
END_TEST

static const char *order = "";

static void note_order(ksettle_run *run, const ksettle_object *object, void *arg)
{
    order = textf("%s%s", order, ksettle_run_name(run));
    hold_first(run, object, arg);
}

START_TEST(a_change_overtakes_the_first_list_and_is_counted)
{
    const char *result = NULL;
    for (const char *name = "abcd"; *name; name++)
        put_subject(textf("%c", *name), "1");
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":[\"x.io/slow\"]}}", SUBJECTS "/d");
    cluster_request("DELETE", NULL, SUBJECTS "/d");
    operator_start(.reconcile = note_order, .max_runs = 1);
    ksettle_controller_when_synced(tested.controller, on_synced, &result);
    run_until(runs == 1);
    ck_assert_str_eq(result, "synced");
    put_subject("z", "1");
    run_until(operator_stats()->keys_ready == 4);
    ck_assert_uint_eq(operator_stats()->keys_low_priority, 3);
    end_run();
    operator_settle();
    ck_assert_str_eq(order, "dzabc");
    const ksettle_controller_stats *stats = operator_stats();
    ck_assert_uint_eq(stats->keys_added, 5);
    ck_assert_uint_eq(stats->queue_time.count, 5);
    ck_assert_uint_eq(stats->run_time.buckets[stats->run_time.bound_count - 1], 5);
    ck_assert(stats->run_time.sum > 0);
    cluster_request("PATCH", "{\"metadata\":{\"finalizers\":null}}", SUBJECTS "/d");
    operator_end();
}
END_TEST

START_TEST(a_key_that_leaves_string_data_leaves_the_secret)
{
    put_subject("a", "1");
    for (int round = 0; round < 2; round++) {
        open_plain_run(true);
        const char *members =
            round ? "\"stringData\":{\"a\":\"1\"}" : "\"stringData\":{\"a\":\"1\",\"b\":\"2\"}";
        ksettle_run_apply_child(held, secret_with("child", members), NULL, NULL);
        ck_assert_msg(end_run(), "%s", tested.complaint);
    }
    assert_field(SECRETS, "child", "data", "{\"a\":\"MQ==\"}");
    operator_end();
}
END_TEST

START_TEST(a_cache_of_children_keeps_only_those_whole)
{
    install_site_crd();
    const char *uid = field_of(put_site("a", "web", 1), "metadata.uid");
    static const char secret[] =
        "{apiVersion: v1, kind: Secret, stringData: {a: b}, metadata: {name: %s, "
        "ownerReferences: [{apiVersion: example.com/v1, kind: Site, name: a, uid: %s, controller: "
        "%s}]}}";
    cluster_request("POST", textf(secret, "ours", uid, "true"), SECRETS);
    cluster_request("POST", textf(secret, "theirs", uid, "false"), SECRETS);
    open_run(KSETTLE_OPTS(ksettle_controller_opts, .resource = "sites.example.com",
                          .owns = KSETTLE_LIST("secrets")));
    ck_assert(ksettle_object_has(ksettle_run_get(held, "secrets", NULL, "ours"), "data.a"));
    const ksettle_object *theirs = ksettle_run_get(held, "secrets", NULL, "theirs");
    ck_assert(theirs && !ksettle_object_json(theirs));
    ksettle_run_apply_child(held, secret_with("copy", ""), NULL, NULL);
    ck_assert(!end_run());
    assert_contains(tested.complaint, "cannot read all of Secret: the cache did not keep it");
    operator_end();
}
END_TEST

static void note_outcome(ksettle_gate *gate, ksettle_outcome result, void *run)
{
    (void)gate;
    outcome = result;
    ksettle_run_hold(run);
}

static void wait_past_the_time_out(ksettle_run *run, const ksettle_object *subject, void *arg)
{
    (void)subject, (void)arg;
    held = run;
    ksettle_run_gate(run, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("deploy/web"),
                                       .fail_after_ms = 1000, .on_done = note_outcome, .arg = run));
}

START_TEST(a_gate_outlasts_the_runs_time_out_which_then_counts_again)
{
    put_subject("a", "1");
    apply_deployment("web", 1, "crash");
    operator_start(.reconcile = wait_past_the_time_out, .run_timeout_ms = 300,
                   .retry_first_ms = 1000000);
    run_until(tested.ended > 0);
    ck_assert_int_eq(outcome, KSETTLE_OUTCOME_FAILED);
    ck_assert_int_eq(tested.outcome, KSETTLE_ETIMEDOUT);
    ksettle_run_release(held);
    operator_end();
}
END_TEST

static void patch_what_passed(ksettle_gate *gate, ksettle_outcome result, void *run)
{
    (void)gate;
    outcome = result;
    ksettle_run_patch(run, ksettle_run_get(run, "cm", NULL, "a"),
                      json_pack("{s:{s:s}}", "data", "value", "proven"), NULL, NULL);
}

START_TEST(a_gate_is_reported_once_the_caches_show_what_it_saw)
{
    put_subject("a", "1");
    operator_connect();
    /* The controller's watch shows nothing, for now. */
    proxy_add(tested.proxy, (proxy_rule){"GET *configmaps*watch=", PROXY_STALL, .times = 1});
    open_plain_run(false);
    run_until(proxy_stalls(tested.proxy) == 1);
    put_subject("a", "2");
    ksettle_run_gate(held, KSETTLE_OPTS(ksettle_gate_opts, .targets = KSETTLE_LIST("cm/a"),
                                        .on_done = patch_what_passed, .arg = held));
    run_until(!ksettle__run_awaits_gate(held));
    operator_round_trip();
    ck_assert_int_eq(outcome, KSETTLE_OUTCOME_PENDING);
    proxy_clear(tested.proxy);
    ck_assert_msg(end_run(), "%s", tested.complaint);
    assert_field(SUBJECTS, "a", "data.value", "proven");
    operator_end();
}
END_TEST

static void read_event(ksettle_gate *gate, const ksettle_event *event, void *path)
{
    (void)gate;
    json_decref(ksettle_event_json(event));
    if (ksettle_event_item(event))
        ksettle_object_int(ksettle_run_object(held), path, 0);
}

START_TEST(a_getters_mistake_in_a_gates_event_fails_the_run)
{
    char paths[][16] = {"data.absent", "data.value"};
    put_subject("a", "1");
    apply_deployment("web", 0, "web");
    open_plain_run(false);
    ksettle_run_gate(held, KSETTLE_OPTS(ksettle_gate_opts, .on_event = read_event, .arg = paths[_i],
                                        .targets = KSETTLE_LIST("deploy/web", "cm/a")));
    ck_assert_msg(end_run() == (_i == 0), "%s", tested.complaint);
    if (_i == 1)
        assert_contains(tested.complaint, "data.value of ConfigMap: it is not an integer");
    operator_end();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_getters_mistake_in_a_gates_event_fails_the_run, 0, 2);
    tcase_add_loop_test(tests, a_users_object_is_refused_with_a_cache_or_without, 0, 2);
    tcase_add_test(tests, an_orphan_survives_and_is_taken_back);
    tcase_add_test(tests, what_is_created_once_stays);
    tcase_add_loop_test(tests, a_patch_fails_only_for_the_change_of_another, 0, 2);
    tcase_add_loop_test(tests, a_misspelt_field_is_refused, 0, 2);
    tcase_add_test(tests, the_servers_warning_is_logged);
    tcase_add_loop_test(tests, a_refused_patch_does_not_quote_a_secret, 0, 2);
    tcase_add_loop_test(tests, a_gate_holds_its_run_and_ends_with_it, 0, CLIENT_CLOSES + 1);
    tcase_add_test(tests, a_gate_cannot_start_ahead_of_a_write);
    tcase_add_test(tests, a_gate_cannot_depend_on_other_clients);
    tcase_add_test(tests, a_gate_must_judge_what_the_run_wrote);
    tcase_add_test(tests, a_held_run_hears_of_a_stop);
    tcase_add_loop_test(tests, a_cache_that_does_not_sync_is_named, 0, 2);
    tcase_add_test(tests,
                   an_informer_keeps_all_unless_asked_and_logs_a_path_that_it_did_not_keep_once);
    tcase_add_test(tests, a_change_overtakes_the_first_list_and_is_counted);
    tcase_add_test(tests, a_key_that_leaves_string_data_leaves_the_secret);
    tcase_add_test(tests, a_cache_of_children_keeps_only_those_whole);
    tcase_add_test(tests, a_gate_outlasts_the_runs_time_out_which_then_counts_again);
    tcase_add_test(tests, a_gate_is_reported_once_the_caches_show_what_it_saw);
}
