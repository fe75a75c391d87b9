/* Discovery as servers before 1.27 answer it, which the tested servers no longer do. */
#include "client/runtime/child.h"
#include "support/allocations.h"
#include "support/loop.h"
#include "support/server.h"
#include "support/suite.h"

#include <ksettle.h>

#define WIDGETS(version)                                                                           \
    "{\"groupVersion\":\"example.com/" version "\",\"resources\":["                                \
    "{\"name\":\"widgets/"                                                                         \
    "status\",\"kind\":\"Widget\"},{\"name\":\"widgets\",\"kind\":\"Widget\",\"namespaced\":true}" \
    "]}"

static void answer(peer *client, const http_request *request, void *arg)
{
    (void)arg;
    if (request_matches(request, "GET /apis HTTP"))
        peer_reply(client, 200, NULL,
                   "{\"kind\":\"APIGroupList\",\"groups\":["
                   "{\"versions\":[{\"groupVersion\":\"broken.example.com/v1\"}]},"
                   "{\"versions\":[{\"groupVersion\":\"example.com/"
                   "v2\"},{\"groupVersion\":\"example.com/v1\"}]}]}");
    else if (request_matches(request, "/apis/example.com/v2"))
        peer_reply(client, 200, NULL, WIDGETS("v2"));
    else if (request_matches(request, "/apis/example.com/v1"))
        peer_reply(client, 200, NULL, WIDGETS("v1"));
    else
        peer_reply(client, 503, NULL, "");
}

typedef struct result {
    const ksettle__resource *resource;
    int code;
} result;

static void on_resolved(const ksettle__resource *resource, const ksettle_error *error, void *arg)
{
    *(result *)arg = (result){resource, error ? ksettle_error_code(error) : 0};
}

static ksettle_client *client_of(const server *old)
{
    ksettle_client *client;
    ck_assert_int_eq(ksettle_client_new(
                         test_loop(), KSETTLE_OPTS(ksettle_client_opts, .server = server_url(old)),
                         &client, NULL),
                     0);
    return client;
}

START_TEST(lookups_share_a_round_and_pass_over_a_broken_group)
{
    server *old = server_start(&(server_opts){.handler = answer});
    ksettle_client *client = client_of(old);
    result preferred = {0};
    result missing = {0};
    ksettle__resource_resolve(client, "widget", on_resolved, &preferred, NULL, NULL);
    result unsure = {0};
    ksettle__resource_resolve(client, "Gizmo.v1.broken.example.com", on_resolved, &unsure, NULL,
                              NULL);
    ksettle__resource_resolve(client, "gizmo", on_resolved, &missing, NULL, NULL);
    run_until(missing.code);
    ck_assert_int_eq(missing.code, KSETTLE_ENOKIND);
    ck_assert_int_eq(unsure.code, KSETTLE_ESERVER);
    ck_assert_str_eq(preferred.resource->api_version, "example.com/v2");
    ck_assert(preferred.resource->namespaced);
    ck_assert_uint_eq(server_count(old, "GET /apis HTTP"), 1);
    ksettle_client_close(client);
    loop_close();
    server_stop(old);
}
END_TEST

START_TEST(a_lookup_is_cancelled_alone)
{
    server *old = server_start(&(server_opts){.handler = answer});
    ksettle_client *client = client_of(old);
    result dropped = {0};
    result kept = {0};
    ksettle_request *request;
    ksettle__resource_resolve(client, "widget", on_resolved, &dropped, &request, NULL);
    ksettle__resource_resolve(client, "widget", on_resolved, &kept, NULL, NULL);
    uv_run(test_loop(), UV_RUN_NOWAIT);
    ksettle_request_cancel(request);
    ck_assert_int_eq(dropped.code, 0);
    run_until(kept.resource);
    ck_assert(dropped.code == 0 && !dropped.resource);
    ck_assert_int_eq(ksettle__resource_resolve(client, "pods", NULL, NULL, NULL, NULL),
                     KSETTLE_EINVAL);
    ksettle_client_close(client);
    loop_close();
    server_stop(old);
}
END_TEST

START_TEST(a_failed_allocation_never_gives_another_version)
{
    server *old = server_start(&(server_opts){.handler = answer});
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        allocations_suspend(true);
        ksettle_client *client = client_of(old);
        allocations_suspend(false);
        result got = {0};
        got.code = ksettle__resource_resolve(client, "widget", on_resolved, &got, NULL, NULL);
        run_until(got.code || got.resource);
        if (got.resource)
            ck_assert_str_eq(got.resource->api_version, "example.com/v2");
        else
            ck_assert(allocations_failed() && got.code != KSETTLE_ENOKIND);
        ksettle_client_close(client);
        uv_run(test_loop(), UV_RUN_DEFAULT);
    }
    loop_close();
    server_stop(old);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lookups_share_a_round_and_pass_over_a_broken_group);
    tcase_add_test(tests, a_lookup_is_cancelled_alone);
    tcase_add_test(tests, a_failed_allocation_never_gives_another_version);
}
