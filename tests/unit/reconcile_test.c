/* What a run writes, skips and refuses; and the means of testing that with no cluster. */
#include "base/macros.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle.h>
#include <stdlib.h>

#define SITE(metadata, rest)                                                                       \
    "{apiVersion: example.com/v1, kind: Site, metadata: {name: shop, " metadata "}, " rest "}"
#define MAP(metadata, rest) "{apiVersion: v1, kind: ConfigMap, metadata: {" metadata "}, " rest "}"
#define OWNED_BY(name, uid)                                                                        \
    "ownerReferences: [{apiVersion: example.com/v1, kind: Site, name: " name ", uid: " uid         \
    ", controller: true}]"
#define DELETED "deletionTimestamp: '2026-01-01T00:00:00Z'"
#define CHILD MAP("name: $(.metadata.name), labels: {ours: 'yes'}", "data: {text: $(.spec.text)}")

static ksettle_test *test;
static void (*script)(ksettle_run *run, const ksettle_object *site);
static const char *complaint;

static void reconcile(ksettle_run *run, const ksettle_object *site, void *arg)
{
    (void)arg;
    script(run, site);
}

static void put(const char *yaml)
{
    ksettle_error *error = NULL;
    if (ksettle_test_put(test, yaml, &error) != 0)
        ck_abort_msg("%s", ksettle_error_message(error));
}

#define begin(...)                                                                                 \
    begin_with(KSETTLE_OPTS(ksettle_controller_opts, .name = "sites", .reconcile = reconcile,      \
                            .resource = "sites.example.com", __VA_ARGS__))
#define OWNING .owns = KSETTLE_LIST("configmaps", "secrets")

static void begin_with(const ksettle_controller_opts *opts)
{
    ck_assert_int_eq(ksettle_test_new(uv_default_loop(), opts, &test, NULL), 0);
    put(SITE("uid: u1", "spec: {text: hello}"));
}

#define watch(...)                                                                                 \
    ck_assert_int_eq(                                                                              \
        ksettle_test_watch(test, KSETTLE_OPTS(ksettle_watch_opts, __VA_ARGS__), NULL), 0)

/* Runs the Site, and tells of each write as "apply configmaps/shop 200; ". */
static const char *run_with(void (*chosen)(ksettle_run *run, const ksettle_object *site))
{
    static const char *const verbs[] = {"get",   "list",       "create",    "update", "apply",
                                        "patch", "json-patch", "strategic", "delete"};
    ksettle_error *error = NULL;
    script = chosen;
    complaint = "";
    if (ksettle_test_run(test, NULL, "shop", &error) != 0)
        complaint = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    const char *writes = "";
    const ksettle_test_write *write;
    for (size_t i = 0; (write = ksettle_test_write_at(test, i)); i++)
        writes =
            textf("%s%s %s/%s%s%s %d; ", writes, verbs[write->verb], write->resource, write->name,
                  *write->subresource ? "/" : "", write->subresource, write->http_status);
    return writes;
}

#define assert_run(script, writes, failure)                                                        \
    do {                                                                                           \
        const char *made = run_with(script);                                                       \
        ck_assert_str_eq(complaint, (failure));                                                    \
        ck_assert_str_eq(made, (writes));                                                          \
    } while (0)

static const char *stored(const char *resource, const char *path)
{
    return ksettle_object_string(ksettle_test_get(test, resource, NULL, "shop"), path, "");
}

static void report(ksettle_run *run, const ksettle_object *child, const ksettle_error *error,
                   void *arg)
{
    (void)arg;
    if (error)
        ksettle_run_set_condition(run, "Ready", "False", "Failed", "%s",
                                  ksettle_error_message(error));
    else if (ksettle_run_set_condition(run, "Ready", "true", "Stored", "in %s",
                                       ksettle_object_name(child)))
        ksettle_run_record_event(run, KSETTLE_SEVERITY_NORMAL, "Stored", "all of it");
}

/* The finalizer of an author who has not thought of orphans. */
static void operate(ksettle_run *run, const ksettle_object *site)
{
    if (ksettle_object_deletion_time(site)) {
        const ksettle_object *child = ksettle_run_get(run, "configmaps", NULL, "shop");
        ksettle_run_delete(run, child, NULL, NULL);
        ksettle_run_remove_finalizer(run, "x.io/ours");
    } else if (site) {
        ksettle_run_add_finalizer(run, "x.io/ours");
        ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), report, NULL);
        ksettle_run_requeue(run, 60000);
    }
}

#define FIRST_WRITES                                                                               \
    "patch sites/shop 200; apply configmaps/shop 200; patch sites/shop/status 200; "

START_TEST(an_operator_is_tested_from_creation_to_deletion)
{
    begin(OWNING);
    assert_run(operate, FIRST_WRITES, "");
    ck_assert_str_eq(stored("cm", "data.text"), "hello");
    ck_assert_str_eq(stored("sites", "status.conditions.0.status"), "True");
    ck_assert_str_eq(ksettle_test_event_at(test, 0)->reason, "Stored");
    ck_assert_int_eq(ksettle_test_requeue_ms(test), 60000);
    assert_run(operate, "", "");
    ck_assert_ptr_null(ksettle_test_event_at(test, 0));

    put(SITE("", "spec: {text: 'a: b'}"));
    ck_assert_int_eq(ksettle_test_fail_write(test, "configmaps", NULL, 403, NULL), 0);
    assert_run(operate, "apply configmaps/shop 403; patch sites/shop/status 200; ",
               "the server answered 403 Forbidden: the test fails this write");
    ck_assert_int_eq(ksettle_test_requeue_ms(test), -1);
    const ksettle_log_record *logged = ksettle_test_log_at(test, 0);
    ck_assert_str_eq(textf("%s %s %s %s %s", logged->controller, logged->resource, logged->ns,
                           logged->name, logged->message),
                     textf("sites sites.example.com default shop %s", complaint));
    assert_run(operate, "apply configmaps/shop 200; patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("cm", "data.text"), "a: b");
    const ksettle_object *site = ksettle_test_get(test, "sites", NULL, "shop");
    ck_assert_int_eq(ksettle_object_int(site, "status.conditions.0.observedGeneration", 0), 2);

    put(SITE(DELETED, ""));
    assert_run(operate, "delete configmaps/shop 200; patch sites/shop 200; ", "");
    ck_assert(!ksettle_test_get(test, "sites", NULL, "shop") && !*stored("cm", "kind"));
    ksettle_test_free(test);
}
END_TEST

/* The cache shows the user's object, or selects too little to, or there is no cache. */
START_TEST(a_child_never_takes_the_place_of_a_users_object)
{
    begin();
    if (_i < 2)
        watch(.resource = "configmaps", .label_selector = _i == 1 ? "ours" : NULL);
    put(MAP("name: shop", "data: {text: mine}"));
    run_with(operate);
    ck_assert_str_eq(complaint, "ConfigMap shop exists already, and does not belong to Site shop");
    ck_assert_str_eq(stored("cm", "data.text"), "mine");
    ck_assert_str_eq(stored("sites", "status.conditions.0.message"), complaint);

    put(MAP("name: shop, " OWNED_BY("other", "u2"), ""));
    run_with(operate);
    ck_assert_str_eq(complaint, "ConfigMap shop is controlled by Site other");

    put(MAP("name: shop, " OWNED_BY("shop", "u1"), ""));
    run_with(operate);
    ck_assert_str_eq(complaint, "");
    ck_assert_str_eq(stored("cm", "data.text"), "hello");

    put(MAP("name: shop, ownerReferences: null, labels: null", ""));
    run_with(operate);
    ck_assert_str_eq(complaint, "");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.0.uid"), "u1");
    ksettle_test_free(test);
}
END_TEST

static void adopt(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply_owned(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
}

START_TEST(adopting_a_users_object_is_logged)
{
    begin(OWNING);
    put(MAP("name: shop", ""));
    assert_run(adopt, "apply configmaps/shop 200; ", "");
    assert_contains(ksettle_test_log_at(test, 0)->message, "adopting ConfigMap shop");
    ksettle_test_free(test);
}
END_TEST

static void own_by_hand(ksettle_run *run, const ksettle_object *site)
{
    json_t *child = ksettle_run_template(run, CHILD, NULL);
    ck_assert_int_eq(ksettle_set_owner(child, site, NULL), 0);
    ksettle_run_apply(run, child, NULL, NULL);
}

static void create(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_create_child(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
}

/* However the child was made, the run sees the orphaning as it begins, or once it is done. */
START_TEST(a_finalizer_spares_orphans)
{
    static void (*const makers[])(ksettle_run *, const ksettle_object *) = {operate, adopt, create,
                                                                            own_by_hand};
    begin(OWNING);
    run_with(makers[_i / 2]);
    if (_i % 2 == 0) {
        put(SITE(DELETED ", finalizers: [x.io/ours, orphan]", ""));
    } else {
        put(SITE(DELETED ", finalizers: [x.io/ours]", ""));
        put(MAP("name: shop, ownerReferences: null", ""));
    }
    assert_run(operate, "patch sites/shop 200; ", "");
    ck_assert_str_eq(stored("cm", "data.text"), "hello");
    ksettle_test_free(test);
}
END_TEST

static void apply_unowned(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
}

START_TEST(a_finalizer_deletes_what_never_had_an_owner)
{
    begin(OWNING);
    run_with(apply_unowned);
    put(SITE(DELETED ", finalizers: [x.io/ours]", ""));
    assert_run(operate, "delete configmaps/shop 200; patch sites/shop 200; ", "");
    ksettle_test_free(test);
}
END_TEST

static void apply_and_let_go(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply_child(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
    ksettle_run_remove_finalizer(run, "x.io/ours");
}

START_TEST(an_orphan_does_not_hold_up_its_owners_deletion)
{
    begin(.owns = _i ? KSETTLE_LIST("configmaps") : NULL);
    assert_run(operate, FIRST_WRITES, "");
    put(SITE(DELETED, ""));
    put(MAP("name: shop, ownerReferences: null", ""));
    assert_run(apply_and_let_go,
               _i ? "patch sites/shop 200; " : "apply configmaps/shop 409; patch sites/shop 200; ",
               "");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.0.uid"), "");
    ksettle_test_free(test);
}
END_TEST

static const char *password;

static void read_password(ksettle_run *run, const ksettle_object *secret,
                          const ksettle_error *error, void *arg)
{
    (void)run, (void)error, (void)arg;
    char *data;
    ck_assert_int_eq(ksettle_object_data(secret, "password", &data, NULL, NULL), 0);
    password = scratch_keep(data);
}

static void make_password(ksettle_run *run, const ksettle_object *site)
{
    static int made;
    (void)site;
    json_t *secret = ksettle_run_template(
        run,
        "{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {password: p$(n)}}",
        json_pack("{s:i}", "n", ++made));
    ksettle_run_create_child(run, secret, read_password, NULL);
}

START_TEST(a_password_is_made_once)
{
    begin(.owns = _i ? KSETTLE_LIST("secrets") : NULL);
    assert_run(make_password, "create secrets/shop 200; ", "");
    const char *first = password;
    assert_run(make_password, _i ? "" : "create secrets/shop 409; ", "");
    ck_assert(password != first && strcmp(password, first) == 0);
    ck_assert_str_eq(stored("secrets", "metadata.ownerReferences.0.uid"), "u1");
    ksettle_test_free(test);
}
END_TEST

static const char *names_in(const ksettle_object *const *objects)
{
    const char *names = "";
    for (; *objects; objects++)
        names = textf("%s%s ", names, ksettle_object_name(*objects));
    return names;
}

static void list_and_prune(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ck_assert_str_eq(names_in(ksettle_run_list(run, "cm", NULL, NULL)), "a b c d ");
    ck_assert_str_eq(names_in(ksettle_run_list(run, "cm", "*", "x")), "d e ");
    for (const ksettle_object *const *child = ksettle_run_children(run, "cm"); *child; child++)
        ksettle_run_delete(run, *child, NULL, NULL);
}

static void list_pods(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ck_assert_ptr_null(*ksettle_run_children(run, "pods"));
}

START_TEST(a_run_lists_each_object_once)
{
    begin(OWNING);
    watch(.resource = "configmaps");
    watch(.resource = "configmaps", .detail = KSETTLE_DETAIL_METADATA);
    put(MAP("name: c, " OWNED_BY("shop", "u1"), ""));
    put(MAP("name: a, " OWNED_BY("shop", "u1"), ""));
    put(MAP("name: b, " OWNED_BY("shop", "earlier"), ""));
    put(MAP("name: d, labels: {x: z}", ""));
    put(MAP("name: e, namespace: other, labels: {x: z}", ""));
    assert_run(list_and_prune, "delete configmaps/a 200; delete configmaps/c 200; ", "");
    run_with(list_pods);
    assert_contains(complaint, "does not watch pods");
    ksettle_test_free(test);
}
END_TEST

static void patch_site(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_add_finalizer(run, "x.io/ours");
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", "bye"), NULL, NULL);
    ksettle_run_patch(run, site, json_pack("{s:{s:i}}", "spec", "replicas", 2), NULL, NULL);
}

static void patch_too_late(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", "mine"), NULL, NULL);
    put(SITE("", "spec: {text: theirs}"));
}

START_TEST(a_patch_holds_only_against_the_runs_own_changes)
{
    begin();
    assert_run(patch_site, "patch sites/shop 200; patch sites/shop 200; patch sites/shop 200; ",
               "");
    ck_assert_str_eq(stored("sites", "spec.text"), "bye");
    assert_run(patch_site, "", "");
    ck_assert_str_eq(run_with(patch_too_late), "patch sites/shop 409; ");
    ck_assert_str_eq(stored("sites", "spec.text"), "theirs");
    ksettle_test_free(test);
}
END_TEST

static void drop_condition(ksettle_run *run, const ksettle_object *site)
{
    ck_assert(ksettle_run_remove_condition(run, "Stalled") ==
              (ksettle_object_condition(site, "Stalled") != NULL));
}

static void set_odd_condition(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_set_condition(run, "Ready", "Yes", "Done", "all of it");
}

START_TEST(a_condition_is_removed)
{
    begin();
    assert_run(drop_condition, "", "");
    put(SITE("", "status: {conditions: [{type: Stalled, status: 'True'}, {type: Theirs}]}"));
    assert_run(drop_condition, "patch sites/shop/status 200; ", "");
    ck_assert_str_eq(stored("sites", "status.conditions.0.type"), "Theirs");
    assert_run(drop_condition, "", "");
    ksettle_test_free(test);
}
END_TEST

START_TEST(an_odd_condition_is_reported)
{
    static const char *const slip = "a condition is True, False or Unknown, and not \"Yes\"";
    begin(.strict = _i);
    assert_run(set_odd_condition, _i ? "" : "patch sites/shop/status 200; ", _i ? slip : "");
    ck_assert_str_eq(ksettle_test_log_at(test, 0)->message, slip);
    ck_assert_str_eq(stored("sites", "status.conditions.0.status"), _i ? "" : "Yes");
    ksettle_test_free(test);
}
END_TEST

static void copy_text(ksettle_run *run, const ksettle_object *site)
{
    const ksettle_object *map = ksettle_run_get(run, "cm", NULL, "source");
    const char *text = ksettle_object_string(map, "data.text", "fallback");
    ksettle_run_patch(run, site, json_pack("{s:{s:s}}", "spec", "text", text), NULL, NULL);
}

START_TEST(the_watch_with_the_most_detail_answers)
{
    begin();
    for (int i = 0; i < 2; i++)
        watch(.resource = "cm", .detail = i == _i ? KSETTLE_DETAIL_METADATA : KSETTLE_DETAIL_WHOLE);
    put(MAP("name: source", "data: {text: real}"));
    assert_run(copy_text, "patch sites/shop 200; ", "");
    ck_assert_str_eq(stored("sites", "spec.text"), "real");
    ksettle_test_free(test);
}
END_TEST

START_TEST(a_path_that_was_not_kept_is_reported)
{
    static const char *const misread =
        "a ConfigMap that is not whole has no data.text: watch it with KSETTLE_DETAIL_WHOLE";
    begin(.strict = _i);
    watch(.resource = "cm", .detail = KSETTLE_DETAIL_METADATA);
    put(MAP("name: source", "data: {text: real}"));
    assert_run(copy_text, _i ? "" : "patch sites/shop 200; ", _i ? misread : "");
    ck_assert_str_eq(ksettle_test_log_at(test, 0)->message, misread);
    run_with(copy_text);
    ck_assert((ksettle_test_log_at(test, 0) != NULL) == _i);
    ksettle_test_free(test);
}
END_TEST

static void work(uv_work_t *job)
{
    (void)job;
}

static void after_work(uv_work_t *job, int status)
{
    (void)status;
    adopt(job->data, NULL);
    ksettle_run_release(job->data);
}

static void work_elsewhere(ksettle_run *run, const ksettle_object *site)
{
    static uv_work_t job;
    (void)site;
    job.data = run;
    ksettle_run_hold(run);
    uv_queue_work(uv_default_loop(), &job, work, after_work);
}

static ksettle_code cut_off_by;

static void on_cut_off(ksettle_run *run, const ksettle_error *why, void *arg)
{
    (void)arg;
    ck_assert(cut_off_by == KSETTLE_OK && !ksettle_run_active(run));
    cut_off_by = ksettle_error_code(why);
    ksettle_run_release(run);
}

static void hold_for_good(ksettle_run *run, const ksettle_object *site)
{
    cut_off_by = KSETTLE_OK;
    ksettle_run_hold(run);
    ksettle_run_on_cut_off(run, on_cut_off, NULL);
    adopt(run, site);
}

START_TEST(a_held_run_finishes_or_hears_why_not)
{
    begin();
    assert_run(work_elsewhere, "apply configmaps/shop 200; ", "");
    run_with(hold_for_good);
    ck_assert_int_eq(cut_off_by, KSETTLE_ETIMEDOUT);
    ck_assert_int_eq(ksettle_test_fail_write(test, "cm", "shop", 503, NULL), 0);
    run_with(hold_for_good);
    ck_assert_int_eq(cut_off_by, KSETTLE_ESERVER);
    ksettle_test_free(test);
    ck_assert_int_eq(uv_loop_close(uv_default_loop()), 0);
}
END_TEST

START_TEST(an_irregular_kind_needs_its_definition)
{
    begin(.owns = KSETTLE_LIST("mice.example.com"));
    run_with(adopt);
    assert_contains(complaint, "knows no resource \"mice.example.com\": put its CustomResource");
    ck_assert_int_eq(ksettle_test_fail_write(test, "mice", NULL, 500, NULL), KSETTLE_ENOKIND);
    put("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: m},"
        " spec: {group: example.com, scope: Cluster, names: {kind: Mouse, plural: mice},"
        " versions: [{name: v1}]}}\n---\n"
        "{apiVersion: example.com/v1, kind: Mouse, metadata: {name: shop}}");
    assert_run(adopt, "apply configmaps/shop 200; ", "");
    ck_assert(*stored("mice", "metadata.uid") && !*stored("mice", "metadata.namespace"));
    ck_assert(ksettle_test_remove(test, "mice", NULL, "shop") && !*stored("mice", "kind"));
    ksettle_test_free(test);
}
END_TEST

static void do_everything(ksettle_run *run, const ksettle_object *site)
{
    ksettle_run_children(run, "cm");
    operate(run, site);
    ksettle_run_patch(run, site, json_pack("{s:{s:i}}", "spec", "replicas", 2), NULL, NULL);
}

/* The child is an orphan that the cache does not select, which takes the longest way. */
START_TEST(a_run_without_memory_fails_or_does_it_all)
{
    script = do_everything;
    for (size_t n = 0; allocations_fail_nth(n); n += 3) {
        allocations_suspend(true);
        begin(.strict = true);
        watch(.resource = "cm", .label_selector = "ours");
        put(MAP("name: shop, annotations: {ksettle/child-of: Site/shop}", ""));
        allocations_suspend(false);
        const int rc = ksettle_test_run(test, NULL, "shop", NULL);
        allocations_suspend(true);
        ck_assert(rc == 0 || allocations_failed());
        if (rc == 0) {
            ck_assert_str_eq(stored("cm", "data.text"), "hello");
            ck_assert_str_eq(stored("sites", "status.conditions.0.status"), "True");
        }
        ksettle_test_free(test);
        allocations_suspend(false);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_operator_is_tested_from_creation_to_deletion);
    tcase_add_loop_test(tests, a_child_never_takes_the_place_of_a_users_object, 0, 3);
    tcase_add_test(tests, adopting_a_users_object_is_logged);
    tcase_add_loop_test(tests, a_finalizer_spares_orphans, 0, 8);
    tcase_add_test(tests, a_finalizer_deletes_what_never_had_an_owner);
    tcase_add_loop_test(tests, an_orphan_does_not_hold_up_its_owners_deletion, 0, 2);
    tcase_add_loop_test(tests, a_password_is_made_once, 0, 2);
    tcase_add_test(tests, a_run_lists_each_object_once);
    tcase_add_test(tests, a_patch_holds_only_against_the_runs_own_changes);
    tcase_add_test(tests, a_condition_is_removed);
    tcase_add_loop_test(tests, an_odd_condition_is_reported, 0, 2);
    tcase_add_loop_test(tests, the_watch_with_the_most_detail_answers, 0, 2);
    tcase_add_loop_test(tests, a_path_that_was_not_kept_is_reported, 0, 2);
    tcase_add_test(tests, a_held_run_finishes_or_hears_why_not);
    tcase_add_test(tests, an_irregular_kind_needs_its_definition);
    tcase_add_test(tests, a_run_without_memory_fails_or_does_it_all);
}
