/* Which objects a run may own, adopt and delete. */
#include "support/reconcile.h"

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

static void own_by_hand(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply(
        run,
        ksettle_run_template(run, MAP("name: shop, " OWNED_BY("shop", "u1"), "data: {text: hello}"),
                             NULL),
        NULL, NULL);
}

static void create(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_create_child(run, ksettle_run_template(run, CHILD, NULL), NULL, NULL);
}

/* However the child was made, the run sees the orphaning as it begins, or once it is done. */
START_TEST(a_finalizer_spares_orphans)
{
    static void (*const makers[])(ksettle_run *, const ksettle_object *) = {operate, create,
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

static const char *child_template;

static void apply_template(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply_child(run, ksettle_run_template(run, child_template, NULL), NULL, NULL);
}

START_TEST(a_child_has_one_controlling_owner)
{
    begin(OWNING);
    child_template = MAP("name: shop, ownerReferences: [{uid: u1}, {uid: sharer}]", "");
    assert_run(apply_template, "apply configmaps/shop 200; ", "");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.0.uid"), "sharer");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.1.kind"), "Site");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.2.uid"), "");

    child_template = MAP("name: shop, " OWNED_BY("other", "u2"), "");
    assert_run(apply_template, "", "the object is controlled by Site other");
    ksettle_test_free(test);
}
END_TEST

START_TEST(an_apply_that_names_its_owner_takes_over_only_what_is_handed_to_it)
{
    begin(OWNING);
    put(MAP("name: shop", "data: {text: mine}"));
    assert_run(own_by_hand, "", "ConfigMap shop exists already, and does not belong to Site shop");
    put(MAP("name: shop, annotations: {ksettle/child-of: Site/shop}", ""));
    assert_run(own_by_hand, "apply configmaps/shop 200; ", "");
    ksettle_test_free(test);
}
END_TEST

/* What is put here comes after the cache was read, as if that lagged. */
static void apply_during_an_orphaning(ksettle_run *run, const ksettle_object *site)
{
    apply_template(run, site);
    put(MAP("name: shop, ownerReferences: null", ""));
    ksettle_test_remove(test, "sites", NULL, "shop");
}

START_TEST(a_lagging_cache_does_not_undo_an_orphaning)
{
    begin(OWNING);
    run_with(operate);
    child_template = MAP("name: shop", "data: {text: new}");
    assert_run(apply_during_an_orphaning, "apply configmaps/shop 409; ",
               "Site shop has been deleted, and adopts nothing");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.0.uid"), "");
    ksettle_test_free(test);
}
END_TEST

static void apply_after_a_successor(ksettle_run *run, const ksettle_object *site)
{
    ksettle_test_remove(test, "sites", NULL, "shop");
    put(SITE("uid: u2", ""));
    put(MAP("name: shop, " OWNED_BY("shop", "u2"), ""));
    apply_template(run, site);
}

START_TEST(a_deleted_owner_does_not_take_the_child_of_its_successor)
{
    begin(.owns = _i ? KSETTLE_LIST("configmaps") : NULL);
    child_template = CHILD;
    run_with(apply_after_a_successor);
    ck_assert_str_eq(complaint, "Site shop has been deleted, and adopts nothing");
    ck_assert_str_eq(stored("cm", "metadata.ownerReferences.0.uid"), "u2");
    ksettle_test_free(test);
}
END_TEST

static void apply_to_deleted_site(ksettle_run *run, const ksettle_object *site)
{
    (void)site;
    ksettle_run_apply(run, ksettle_run_template(run, SITE("labels: {a: b}", ""), NULL), NULL, NULL);
    ksettle_test_remove(test, "sites", NULL, "shop");
}

START_TEST(an_apply_does_not_make_the_runs_object_anew)
{
    begin();
    ck_assert_str_eq(run_with(apply_to_deleted_site), "apply sites/shop 409; ");
    assert_run(apply_to_deleted_site, "", "");
    ksettle_test_free(test);
}
END_TEST

START_TEST(a_password_that_the_user_made_is_read_whole)
{
    begin(OWNING);
    put("{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {password: theirs}}");
    assert_run(make_password, "create secrets/shop 409; ", "");
    ck_assert_str_eq(password, "theirs");
    ksettle_test_free(test);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_child_never_takes_the_place_of_a_users_object, 0, 3);
    tcase_add_loop_test(tests, a_finalizer_spares_orphans, 0, 6);
    tcase_add_test(tests, a_finalizer_deletes_what_never_had_an_owner);
    tcase_add_loop_test(tests, an_orphan_does_not_hold_up_its_owners_deletion, 0, 2);
    tcase_add_loop_test(tests, a_password_is_made_once, 0, 2);
    tcase_add_test(tests, a_child_has_one_controlling_owner);
    tcase_add_test(tests, an_apply_that_names_its_owner_takes_over_only_what_is_handed_to_it);
    tcase_add_test(tests, a_lagging_cache_does_not_undo_an_orphaning);
    tcase_add_loop_test(tests, a_deleted_owner_does_not_take_the_child_of_its_successor, 0, 2);
    tcase_add_test(tests, an_apply_does_not_make_the_runs_object_anew);
    tcase_add_test(tests, a_password_that_the_user_made_is_read_whole);
}
