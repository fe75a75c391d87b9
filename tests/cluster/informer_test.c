#include "base/buffer.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "support/allocations.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/proxy.h"
#include "support/suite.h"

#include <ksettle.h>
#include <stdlib.h>

#define INFORMER(...) KSETTLE_OPTS(ksettle_informer_opts, __VA_ARGS__)
#define QUERY(...) KSETTLE_OPTS(ksettle_query, __VA_ARGS__)

/* Writes each callback as a word: "+a", "~a", "-a", "synced", "fresh", "stale" or "error". */
typedef struct listener {
    ksettle_informer *informer;
    char trace[16384];
    const char *close_at; /* the word at which to close */
    bool close_client;
    bool closed;
} listener;

static ksettle_client *client;

static void note(listener *self, const char *sign, const char *word)
{
    ck_assert_msg(!self->closed, "%s%s came after the close", sign, word);
    const size_t used = strlen(self->trace);
    ksettle__text_format(self->trace + used, sizeof self->trace - used, "%s%s ", sign, word);
    if (self->close_at && strcmp(self->trace + used, self->close_at) == 0) {
        self->closed = true;
        if (self->close_client)
            ksettle_client_close(client);
        ksettle_informer_close(self->informer);
    }
}

static void on_added(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    ck_assert_ptr_eq(ksettle_informer_get(informer, ksettle_object_namespace(object),
                                          ksettle_object_name(object)),
                     object);
    note(arg, "+", ksettle_object_name(object));
    ck_assert(*ksettle_object_uid(object)); /* still there, whatever was closed */
}

static void on_modified(ksettle_informer *informer, const ksettle_object *before,
                        const ksettle_object *after, void *arg)
{
    (void)informer;
    note(arg, "~", ksettle_object_name(after));
    ck_assert_str_ne(ksettle_object_resource_version(before),
                     ksettle_object_resource_version(after));
}

static void on_deleted(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    ck_assert_ptr_null(ksettle_informer_get(informer, ksettle_object_namespace(object),
                                            ksettle_object_name(object)));
    note(arg, "-", ksettle_object_name(object));
}

static void on_synced(ksettle_informer *informer, void *arg)
{
    ck_assert(ksettle_informer_synced(informer));
    note(arg, "", "synced");
}

static void on_freshness(ksettle_informer *informer, bool fresh, void *arg)
{
    ck_assert(fresh == ksettle_informer_fresh(informer) &&
              fresh == !ksettle__informer_last_error(informer));
    note(arg, "", fresh ? "fresh" : "stale");
}

static void on_error(ksettle_informer *informer, const ksettle_error *error, void *arg)
{
    (void)informer;
    ck_assert(*ksettle_error_message(error));
    note(arg, "", "error");
}

static int try_to_listen(listener *self, ksettle_informer_opts *opts)
{
    opts->resource = opts->resource ? opts->resource : "configmaps";
    opts->label_selector = opts->label_selector ? opts->label_selector : "tier";
    opts->on_added = on_added;
    opts->on_modified = on_modified;
    opts->on_deleted = on_deleted;
    opts->on_synced = on_synced;
    opts->on_freshness = on_freshness;
    opts->on_error = on_error;
    opts->arg = self;
    return ksettle_informer_start(client, opts, &self->informer, NULL);
}

static void sync_up(listener *self, ksettle_informer_opts *opts)
{
    ck_assert_int_eq(try_to_listen(self, opts), 0);
    run_until(self->closed || ksettle_informer_synced(self->informer));
}

static void expect(listener *self, const char *trace)
{
    run_until(strlen(self->trace) >= strlen(trace));
    ck_assert_str_eq(self->trace, trace);
    self->trace[0] = '\0';
}

static void put_in(const char *ns, const char *name, const char *tier)
{
    char body[256];
    ksettle__text_format(body, sizeof body,
                         "{apiVersion: v1, kind: ConfigMap, data: {k: v}, "
                         "metadata: {name: %s, labels: {tier: %s}}}",
                         name, tier);
    cluster_request("APPLY", body, "/api/v1/namespaces/%s/configmaps/%s", ns, name);
}

static void put(const char *name, const char *tier)
{
    put_in(cluster_namespace(), name, tier);
}

static void erase(const char *name)
{
    cluster_request("DELETE", NULL, "/api/v1/~/configmaps/%s", name);
}

static void assert_found(listener *self, const ksettle_query *query, const char *expected)
{
    const ksettle_object **objects;
    ksettle__buffer names = {0};
    ck_assert_int_eq(ksettle_informer_find(self->informer, query, &objects, NULL), 0);
    for (const ksettle_object **object = objects; *object; object++)
        ksettle__buffer_puts(&names, ksettle_object_name(*object));
    ck_assert_str_eq(ksettle__buffer_text(&names), expected);
    ksettle__buffer_free(&names);
    free(objects);
}

START_TEST(changes_arrive_over_each_transport_and_at_each_detail)
{
    const ksettle_detail detail = KSETTLE_DETAIL_METADATA + _i % 3;
    put("a", "web");
    ck_assert_int_eq(
        ksettle_client_new(test_loop(),
                           KSETTLE_OPTS(ksettle_client_opts,
                                        .watch_transport = KSETTLE_TRANSPORT_WEBSOCKET + _i / 3),
                           &client, NULL),
        0);
    listener heard = {0};
    sync_up(&heard, INFORMER(.detail = detail, .label_selector = "tier in (web, db)",
                             .field_selector = "metadata.name!=x"));
    expect(&heard, "+a fresh synced ");
    const ksettle_object *first =
        ksettle_object_ref(ksettle_informer_get(heard.informer, cluster_namespace(), "a"));

    put("x", "web");
    put("b", "web");
    put("a", "db");
    put("b", "unselected");
    erase("a");
    expect(&heard, "+b ~a -b -a ");
    ck_assert_uint_eq(ksettle_informer_get_stats(heard.informer)->events, 4);
    ck_assert_uint_gt(ksettle__informer_last_contact_ms(heard.informer), 0);
    cluster_client_close(client);

    ck_assert_str_eq(ksettle_object_kind(first), "ConfigMap");
    ck_assert_str_eq(ksettle_object_label(first, "tier"), "web");
    ck_assert_str_eq(ksettle_object_string(first, "data.k", ""),
                     detail == KSETTLE_DETAIL_WHOLE ? "v" : "");
    ksettle_object_unref(first);
}
END_TEST

START_TEST(informers_share_a_watch_and_a_late_one_catches_up)
{
    proxy *counter = proxy_start(PROXY_HTTPS);
    client = cluster_client(proxy_kubeconfig(counter));
    put("a", "web");
    listener early = {0};
    listener late = {0};
    sync_up(&early, INFORMER(.resource = "cm"));
    sync_up(&late, INFORMER(.resource = "ConfigMap.v1."));
    expect(&late, "+a fresh synced ");
    ksettle_informer_close(early.informer);
    early.closed = true;
    erase("a");
    expect(&late, "-a ");
    ck_assert_uint_eq(proxy_count(counter, "GET *configmaps"), 2);
    cluster_client_close(client);
    proxy_stop(counter);
}
END_TEST

START_TEST(a_relist_shows_what_a_dead_watch_missed)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    proxy_add(faults, (proxy_rule){"watch=", PROXY_STALL, .bytes = 1});
    client = cluster_client(proxy_kubeconfig(faults));
    put("gone", "web");
    put("reborn", "web");
    put("same", "web");
    listener heard = {0};
    sync_up(&heard, INFORMER());
    expect(&heard, "+gone +reborn +same fresh synced ");
    erase("gone");
    erase("reborn");
    put("reborn", "web");
    ksettle_informer_relist(heard.informer);
    expect(&heard, "-reborn +reborn -gone synced ");
    cluster_client_close(client);
    proxy_stop(faults);
}
END_TEST

static void by_tier(const ksettle_object *object, ksettle_index_keys *keys, void *arg)
{
    ksettle_index_add(keys, ksettle_object_label(object, arg));
}

START_TEST(indexes_follow_changes_across_namespaces)
{
    static char tier[] = "tier";
    char other[128];
    char patch[256];
    ksettle__text_format(other, sizeof other, "%s-2", cluster_namespace());
    kubectl("create namespace %s", other);
    put("b", "web");
    put("a", "db");
    put_in(other, "c", "web");
    client = cluster_client(NULL);
    listener heard = {0};
    listener everywhere = {0};
    sync_up(&heard, INFORMER(.namespaces = KSETTLE_LIST(other, cluster_namespace(), other)));
    sync_up(&everywhere, INFORMER(.namespaces = KSETTLE_LIST("default", KSETTLE_ALL_NAMESPACES)));
    size_t walked = 0;
    for (size_t cursor = 0; ksettle_informer_next(heard.informer, &cursor);)
        walked++;
    ck_assert(walked == 3 && ksettle_informer_count(heard.informer) == 3);

    ck_assert_ptr_null(ksettle_informer_get(heard.informer, NULL, "c"));
    const char *uid = ksettle_object_uid(ksettle_informer_get(heard.informer, NULL, "a"));
    const ksettle_query *web = QUERY(.index = by_tier, .index_arg = tier, .index_key = "web");
    assert_found(&heard, NULL, "abc");
    assert_found(&heard, QUERY(.ns = ""), "abc");
    assert_found(&everywhere, QUERY(.ns = other), "c");
    assert_found(&heard, QUERY(.ns = cluster_namespace(), .label_selector = "tier!=db"), "b");
    assert_found(&heard, web, "bc");
    assert_found(&heard, QUERY(.owner_uid = uid), "");

    heard.trace[0] = '\0';
    ksettle__text_format(
        patch, sizeof patch,
        "{\"metadata\":{\"labels\":{\"tier\":\"db\"},\"ownerReferences\":"
        "[{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"name\":\"a\",\"uid\":\"%s\"}]}}",
        uid);
    cluster_request("PATCH", patch, "/api/v1/~/configmaps/b");
    expect(&heard, "~b ");
    assert_found(&heard, web, "c");
    assert_found(&heard, QUERY(.owner_uid = uid), "b");
    cluster_client_close(client);
}
END_TEST

START_TEST(pages_and_shards_cover_each_object_once)
{
    enum {
        OBJECTS = 520,
        SHARDS = 2
    };
    for (int i = 0; i < OBJECTS; i++) {
        char name[16];
        ksettle__text_format(name, sizeof name, "o%d", i);
        put(name, "paged");
    }
    client = cluster_client(NULL);
    size_t total = 0;
    for (uint32_t shard = 0; shard < SHARDS; shard++) {
        listener heard = {0};
        sync_up(&heard, INFORMER(.shard = shard, .shard_count = SHARDS));
        const ksettle_object *object;
        for (size_t cursor = 0; (object = ksettle_informer_next(heard.informer, &cursor)); total++)
            ck_assert_uint_eq(
                ksettle_shard_of(cluster_namespace(), ksettle_object_name(object), SHARDS), shard);
        ksettle_informer_close(heard.informer);
    }
    ck_assert_uint_eq(total, OBJECTS);
    cluster_request("DELETE", NULL, "/api/v1/~/configmaps");
    cluster_client_close(client);
}
END_TEST

static const char *const closing_points[] = {"+a ", "fresh ", "synced ", "~a ",
                                             "-a ", "stale ", "error "};

START_TEST(closing_inside_any_callback_is_clean_on_a_running_loop)
{
    proxy *faults = proxy_start(PROXY_HTTPS);
    ksettle_client *bystander = cluster_client(NULL);
    client = cluster_client(proxy_kubeconfig(faults));
    put("a", "web");
    listener closer = {.close_at = closing_points[_i / 2], .close_client = _i % 2};
    listener neighbour = {0};
    try_to_listen(&closer, INFORMER());
    try_to_listen(&neighbour, INFORMER());
    run_until(closer.closed || strstr(closer.trace, "synced"));
    put("a", "db");
    erase("a");
    run_until(closer.closed || strstr(closer.trace, "-a"));
    proxy_set_down(faults, true);
    run_until(closer.closed);
    if (!closer.close_client) {
        run_until(strstr(neighbour.trace, "error"));
        ksettle_client_close(client);
    }
    neighbour.closed = true;

    client = bystander;
    listener after = {0};
    sync_up(&after, INFORMER());
    cluster_client_close(client);
    proxy_stop(faults);
}
END_TEST

START_TEST(a_failed_allocation_is_reported_and_outlived)
{
    put("a", "web");
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        listener heard = {0};
        const int rc = ksettle_client_new(
            test_loop(), KSETTLE_OPTS(ksettle_client_opts, .max_backoff_ms = 2), &client, NULL);
        if (!rc && !try_to_listen(&heard, INFORMER())) {
            run_until(ksettle_informer_fresh(heard.informer));
            assert_contains(heard.trace, "+a ");
        } else {
            ck_assert(allocations_failed() && (!rc || rc == KSETTLE_ENOMEM));
        }
        ksettle_client_close(client);
        uv_run(test_loop(), UV_RUN_DEFAULT);
    }
    loop_close();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, changes_arrive_over_each_transport_and_at_each_detail, 0, 6);
    tcase_add_test(tests, informers_share_a_watch_and_a_late_one_catches_up);
    tcase_add_test(tests, a_relist_shows_what_a_dead_watch_missed);
    tcase_add_test(tests, indexes_follow_changes_across_namespaces);
    tcase_add_test(tests, pages_and_shards_cover_each_object_once);
    tcase_add_loop_test(tests, closing_inside_any_callback_is_clean_on_a_running_loop, 0,
                        2 * sizeof closing_points / sizeof *closing_points);
    tcase_add_test(tests, a_failed_allocation_is_reported_and_outlived);
}
