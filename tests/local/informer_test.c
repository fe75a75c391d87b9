/* Informers in orders of events, and on servers, that a real cluster cannot be made to give. */
#include "client/runtime/child.h"
#include "support/loop.h"
#include "support/observer.h"
#include "support/scratch.h"
#include "support/server.h"
#include "support/suite.h"

#include <stdatomic.h>

/* With an observer's detail, so that it shares that cache. */
#define INFORMER(...)                                                                              \
    KSETTLE_OPTS(ksettle_informer_opts, .detail = KSETTLE_DETAIL_STATUS, __VA_ARGS__)

enum {
    OBJECTS = 1000
};

static void serve_list(peer *client, const http_request *request, void *items)
{
    if (!request_matches(request, "watch="))
        peer_reply(client, 200, NULL,
                   textf("{\"metadata\":{\"resourceVersion\":\"1\"},\"items\":[%s]}",
                         items ? (const char *)items : ""));
    else if (peer_stream_start(client, request))
        peer_hold(client);
}

static char *many_items(void)
{
    json_t *items = json_array();
    for (int i = 0; i < OBJECTS; i++)
        json_array_append_new(items,
                              json_pack("{s:{s:o}}", "metadata", "name", json_sprintf("o%d", i)));
    char *text = scratch_keep(json_dumps(items, JSON_EMBED));
    json_decref(items);
    return text;
}

typedef struct latecomer {
    server *api;
    const observer *first;
    size_t told;
    size_t told_before_stale;
} latecomer;

/* Slow until the break is reported, so that it is noticed long before the last object. */
static void cut_and_delay(ksettle_informer *informer, const ksettle_object *object, void *arg)
{
    (void)informer, (void)object;
    latecomer *self = arg;
    if (self->told++ == 0)
        server_cut(self->api);
    if (!self->first->stales) {
        self->told_before_stale++;
        uv_sleep(3); /* the stimulus: a callback that uses up its turn */
    }
}

START_TEST(a_break_is_reported_while_a_late_informer_catches_up)
{
    server *api = server_start(&(server_opts){.handler = serve_list, .arg = many_items()});
    observer *first = observer_start(&(observer_opts){server_kubeconfig(api)});
    run_until(server_count(api, "watch="));
    const uint64_t listed_ms = ksettle__informer_last_contact_ms(first->informer);
    run_until(ksettle__informer_last_contact_ms(first->informer) > listed_ms);

    latecomer late = {api, first};
    ksettle_informer *informer;
    ksettle_informer_start(
        first->client, INFORMER(.resource = "configmaps", .on_added = cut_and_delay, .arg = &late),
        &informer, NULL);
    run_until(first->stales);
    ck_assert_uint_lt(late.told_before_stale, OBJECTS);
    run_until(ksettle_informer_synced(informer));
    ck_assert(late.told == OBJECTS && !ksettle_informer_fresh(informer));
    observer_stop(first);
    loop_close();
    server_stop(api);
}
END_TEST

/* The groups and versions that serve widgets, preferred first. */
static _Atomic(const char *const *) served;

static void serve_widgets(peer *client, const http_request *request, void *arg)
{
    const char *groups = "";
    for (const char *const *at = served; *at; at += 2) {
        if (request_matches(request, textf("GET /apis/%s/%s/", at[0], at[1]))) {
            serve_list(client, request, arg);
            return;
        }
        groups = textf("%s%s{\"metadata\":{\"name\":\"%s\"},\"versions\":[{\"version\":\"%s\","
                       "\"resources\":[{\"resource\":\"widgets\","
                       "\"responseKind\":{\"kind\":\"Widget\"}}]}]}",
                       groups, *groups ? "," : "", at[0], at[1]);
    }
    peer_reply(client, request_matches(request, "GET /apis HTTP") ? 200 : 404, NULL,
               textf("{\"kind\":\"APIGroupDiscoveryList\",\"items\":[%s]}", groups));
}

static const char *followed(const observer *seen)
{
    return ksettle__informer_resource(seen->informer)->name;
}

static void withdraw(server *api, const observer *seen, const char *const *left)
{
    served = left;
    server_cut(api);
    const unsigned syncs = seen->syncs;
    const size_t rounds = server_count(api, "GET /apis HTTP");
    run_until(seen->syncs > syncs || server_count(api, "GET /apis HTTP") > rounds + 1);
    ck_assert_msg(!observer_is_fresh(seen), "it follows %s", followed(seen));
}

START_TEST(a_resource_that_went_away_is_not_replaced_by_its_namesake)
{
    served = KSETTLE_LIST("ours.test", "v1", "theirs.test", "v1");
    server *api = server_start(&(server_opts){.handler = serve_widgets});
    observer *seen = observer_start(&(observer_opts){server_kubeconfig(api), "widgets"});
    run_until(seen->syncs);
    withdraw(api, seen, KSETTLE_LIST("theirs.test", "v1"));

    served = KSETTLE_LIST("theirs.test", "v1", "ours.test", "v2");
    run_until(observer_is_fresh(seen));
    ck_assert_str_eq(followed(seen), "widgets.v2.ours.test");
    observer_stop(seen);
    loop_close();
    server_stop(api);
}
END_TEST

START_TEST(a_version_that_was_asked_for_is_waited_for)
{
    served = KSETTLE_LIST("ours.test", "v1");
    server *api = server_start(&(server_opts){.handler = serve_widgets});
    observer *seen = observer_start(&(observer_opts){server_kubeconfig(api), "widgets"});
    ksettle_informer *exact;
    ksettle_informer_start(seen->client, INFORMER(.resource = "Widget.v1.ours.test"), &exact, NULL);
    run_until(seen->syncs && ksettle_informer_synced(exact));
    withdraw(api, seen, KSETTLE_LIST("ours.test", "v2"));

    served = KSETTLE_LIST("ours.test", "v2", "ours.test", "v1");
    run_until(ksettle_informer_fresh(exact));
    ck_assert_str_eq(ksettle__informer_resource(exact)->api_version, "ours.test/v1");
    observer_stop(seen);
    loop_close();
    server_stop(api);
}
END_TEST

static void note_api_version(ksettle_informer *informer, const ksettle_object *before,
                             const ksettle_object *after, void *noted)
{
    (void)informer, (void)before;
    *(const char **)noted = textf("%s", ksettle_object_api_version(after));
}

/* A write that is made from a cached object goes to that object's version. */
START_TEST(objects_move_to_the_version_that_is_served)
{
    static char item[] = "{\"metadata\":{\"name\":\"w\",\"uid\":\"u\",\"resourceVersion\":\"1\"}}";
    served = KSETTLE_LIST("ours.test", "v1");
    server *api = server_start(&(server_opts){.handler = serve_widgets, .arg = item});
    ksettle_client *client;
    ck_assert_int_eq(
        ksettle_client_new(test_loop(),
                           KSETTLE_OPTS(ksettle_client_opts, .kubeconfig = server_kubeconfig(api),
                                        .max_backoff_ms = 10),
                           &client, NULL),
        0);
    const char *noted = "";
    ksettle_informer *informer;
    ksettle_informer_start(
        client, INFORMER(.resource = "widgets", .on_modified = note_api_version, .arg = &noted),
        &informer, NULL);
    run_until(ksettle_informer_fresh(informer));

    served = KSETTLE_LIST("ours.test", "v2");
    server_cut(api);
    run_until(server_count(api, "/v2/*watch="));
    ck_assert_str_eq(noted, "ours.test/v2");
    ksettle_client_close(client);
    loop_close();
    server_stop(api);
}
END_TEST

static bool keeps_all(const ksettle_object *object, void *arg)
{
    (void)object, (void)arg;
    return true;
}

static bool keeps_one(const ksettle_object *object, void *arg)
{
    (void)arg;
    return strcmp(ksettle_object_name(object), "o7") == 0;
}

START_TEST(informers_with_other_filters_have_other_caches)
{
    server *api = server_start(&(server_opts){.handler = serve_list, .arg = many_items()});
    observer *plain = observer_start(&(observer_opts){server_kubeconfig(api)});
    ksettle_informer *filtered[3];
    for (size_t i = 0; i < 3; i++) {
        ksettle_informer_start(plain->client, INFORMER(.resource = "configmaps"), &filtered[i],
                               NULL);
        ksettle__informer_filter(filtered[i], i ? keeps_all : keeps_one, NULL, i == 2);
    }
    run_until(ksettle_informer_synced(filtered[0]) && ksettle_informer_synced(filtered[1]));
    ck_assert_uint_eq(ksettle_informer_count(filtered[0]), 1);
    ck_assert_uint_eq(ksettle_informer_count(filtered[1]), OBJECTS);
    run_until(server_count(api, "watch=") == 4);
    observer_stop(plain);
    loop_close();
    server_stop(api);
}
END_TEST

static void serve_two_pages(peer *client, const http_request *request, void *arg)
{
    if (request_matches(request, "limit=") && !request_matches(request, "continue="))
        peer_reply(client, 200, NULL,
                   "{\"metadata\":{\"resourceVersion\":\"1\",\"continue\":\"a\"},\"items\":[]}");
    else
        serve_list(client, request, arg);
}

/* The server reads whole Secrets for such a page, and the reply does not show their size. */
START_TEST(pages_of_metadata_do_not_grow)
{
    server *api = server_start(&(server_opts){.handler = serve_two_pages});
    observer *seen = observer_start(&(observer_opts){server_kubeconfig(api)});
    ksettle_informer *informer;
    ksettle_informer_start(seen->client,
                           KSETTLE_OPTS(ksettle_informer_opts, .resource = "secrets",
                                        .detail = KSETTLE_DETAIL_METADATA),
                           &informer, NULL);
    run_until(seen->syncs && ksettle_informer_synced(informer));
    ck_assert_uint_eq(server_count(api, "/configmaps?limit=10000&continue=a"), 1);
    ck_assert_uint_eq(server_count(api, "/secrets?limit=500&continue=a"), 1);
    observer_stop(seen);
    loop_close();
    server_stop(api);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, pages_of_metadata_do_not_grow);
    tcase_add_test(tests, a_break_is_reported_while_a_late_informer_catches_up);
    tcase_add_test(tests, a_resource_that_went_away_is_not_replaced_by_its_namesake);
    tcase_add_test(tests, a_version_that_was_asked_for_is_waited_for);
    tcase_add_test(tests, informers_with_other_filters_have_other_caches);
    tcase_add_test(tests, objects_move_to_the_version_that_is_served);
}
