/* From the names that users give to resources, URLs and shards. */
#include "base/text.h"
#include "client/kube/catalog.h"
#include "client/kube/message.h"
#include "support/allocations.h"
#include "support/suite.h"

#include <ksettle/informer.h>

static json_t *discovered(void)
{
    return json_loads(
        "[{\"items\":[{\"metadata\":{\"name\":\"example.com\"},\"versions\":["
        "{\"version\":\"v2\",\"resources\":["
        "{\"resource\":\"gadgets\",\"responseKind\":{\"kind\":\"Gadget\"},\"shortNames\":["
        "\"widget\"]},"
        "{\"resource\":\"../secrets\",\"responseKind\":{\"kind\":\"Trap\"}},"
        "{\"resource\":\"services\",\"responseKind\":{\"kind\":\"Service\"}},"
        "{\"resource\":\"widgets\",\"responseKind\":{\"kind\":\"Widget\"},\"scope\":\"Namespaced\","
        "\"singularResource\":\"onewidget\",\"shortNames\":[\"wg\"]}]}]}]},"
        "{\"groupVersion\":\"example.com/"
        "v1\",\"resources\":[{\"name\":\"widgets\",\"kind\":\"Widget\"}]}]",
        0, NULL);
}

static const char *name_of(const ksettle__catalog *catalog, const char *spelling)
{
    const ksettle__resource *resource = ksettle__catalog_find(catalog, spelling);
    return resource ? resource->name : "";
}

START_TEST(spellings_resolve_as_in_kubectl)
{
    static const char *const spellings[][2] = {
        {"DEPLOY", "deployments.v1.apps"},
        {"deployment.apps", "deployments.v1.apps"},
        {"Deployment.v1beta1.apps", ""},
        {"Pod.v1.", "pods.v1."},
        {"pods.apps", ""},
        {"hpa", "horizontalpodautoscalers.v2.autoscaling"},
        {"hpa.v1.autoscaling", "horizontalpodautoscalers.v1.autoscaling"},
        {"service", "services.v1."},
        {"service.example.com", "services.v2.example.com"},
        {"widget", "widgets.v2.example.com"},
        {"wg", "widgets.v2.example.com"},
        {"onewidget", "widgets.v2.example.com"},
        {"Widget.v1.example.com", "widgets.v1.example.com"},
        {"widgets.example", ""},
        {"trap", ""},
    };
    ksettle__catalog catalog = {0};
    json_t *documents = discovered();
    ck_assert(ksettle__catalog_replace(&catalog, documents));
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        ck_assert_str_eq(name_of(&catalog, spellings[i][0]), spellings[i][1]);

    ksettle_error *error = ksettle__catalog_miss(&catalog, "wigdets");
    assert_contains(ksettle_error_message(error), "did you mean \"widgets\"?");
    ksettle_error_free(error);

    const ksettle__resource *widgets = ksettle__catalog_find(&catalog, "wg");
    ck_assert(ksettle__catalog_replace(&catalog, NULL));
    ck_assert_str_eq(name_of(&catalog, "wg"), "");
    ck_assert(ksettle__catalog_replace(&catalog, documents));
    ck_assert_ptr_eq(ksettle__catalog_find(&catalog, "wg"), widgets);
    json_decref(documents);
    ksettle__catalog_free(&catalog);
}
END_TEST

START_TEST(a_catalog_is_replaced_whole_or_not_at_all)
{
    json_t *documents = discovered();
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__catalog catalog = {0};
        const bool replaced = ksettle__catalog_replace(&catalog, documents);
        ck_assert_uint_eq(catalog.served.count, replaced ? 4 : 0);
        ksettle__catalog_free(&catalog);
    }
    json_decref(documents);
}
END_TEST

static int describe(const ksettle_request_opts *opts, char *out, size_t size)
{
    ksettle__message message;
    ksettle__buffer target = {0};
    int rc = ksettle__message_init(&message, opts, "home", "me", NULL);
    if (!rc &&
        !ksettle__message_target(
            &message, ksettle__catalog_find(&(ksettle__catalog){0}, message.resource), &target))
        rc = KSETTLE_ENOMEM;
    ksettle__text_format(out, size, "%s %s %s", rc ? "" : message.method,
                         ksettle__buffer_text(&target), ksettle__buffer_text(&message.body));
    ksettle__buffer_free(&target);
    ksettle__message_free(&message);
    return rc;
}

static void assert_message(const ksettle_request_opts *opts, const char *expected)
{
    char text[512];
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        const int rc = describe(opts, text, sizeof text);
        if (rc)
            ck_assert(rc == KSETTLE_ENOMEM && allocations_failed());
        else
            ck_assert_str_eq(text, expected);
    }
}

#define REQUEST(...) KSETTLE_OPTS(ksettle_request_opts, __VA_ARGS__)

START_TEST(names_and_parameters_stay_text_in_a_url)
{
    assert_message(
        REQUEST(.resource = "roles", .name = "a b?c#\r\n", .params = KSETTLE_LIST("x", "a&b=c")),
        "GET "
        "/apis/rbac.authorization.k8s.io/v1/namespaces/home/roles/a%20b%3Fc%23%0D%0A?x=a%26b%3Dc ");
    assert_message(
        REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = "po", .ns = KSETTLE_ALL_NAMESPACES),
        "GET /api/v1/pods ");
    assert_message(REQUEST(.verb = KSETTLE_DELETE, .resource = "no", .name = "n", .if_uid = "u"),
                   "DELETE /api/v1/nodes/n {\"preconditions\":{\"uid\":\"u\"}}");

    json_t *pod = json_pack("{s:s, s:s, s:{s:s}}", "apiVersion", "v1", "kind", "Pod", "metadata",
                            "name", "p");
    assert_message(
        REQUEST(.verb = KSETTLE_APPLY, .body = pod, .subresource = "status", .force = true),
        "PATCH /api/v1/namespaces/home/pods/p/status?fieldManager=me&force=true "
        "{\"apiVersion\":\"v1\",\"kind\":\"Pod\",\"metadata\":{\"name\":\"p\"}}");
    json_decref(pod);
}
END_TEST

START_TEST(a_request_that_could_reach_something_else_is_refused)
{
    const ksettle_request_opts *const requests[] = {
        REQUEST(.verb = KSETTLE_DELETE, .resource = "pods"),
        REQUEST(.verb = KSETTLE_DELETE, .resource = "pods", .name = ""),
        REQUEST(.verb = KSETTLE_DELETE, .resource = "pods", .name = ".."),
        REQUEST(.verb = KSETTLE_DELETE, .resource = "pods", .name = "p", .ns = "a/b"),
        REQUEST(.verb = KSETTLE_DELETE, .resource = "pods", .name = "p",
                .ns = KSETTLE_ALL_NAMESPACES),
        REQUEST(.verb = KSETTLE_MERGE_PATCH, .resource = "pods", .name = "p"),
        REQUEST(.resource = "pods", .name = "p", .if_uid = "u"),
        REQUEST(.resource = "pods", .name = "p", .params = KSETTLE_LIST("lonely")),
        REQUEST(.path = "/a b"),
        REQUEST(.name = "p"),
    };
    char text[512];
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        ck_assert_msg(describe(requests[i], text, sizeof text) == KSETTLE_EINVAL, "%zu gave %s", i,
                      text);
}
END_TEST

START_TEST(shards_are_even_and_never_move)
{
    size_t sizes[4] = {0};
    char name[32];
    for (int i = 0; i < 4000; i++) {
        ksettle__text_format(name, sizeof name, "web-%d", i);
        sizes[ksettle_shard_of("shop", name, 4)]++;
    }
    for (size_t i = 0; i < 4; i++)
        ck_assert_msg(sizes[i] > 900 && sizes[i] < 1100, "shard %zu has %zu", i, sizes[i]);
    ck_assert_uint_eq(ksettle_shard_of("shop", "web", 1000003), 472694);
    ck_assert_uint_eq(ksettle_shard_of(NULL, "node-1", 1000003), 983662);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, spellings_resolve_as_in_kubectl);
    tcase_add_test(tests, a_catalog_is_replaced_whole_or_not_at_all);
    tcase_add_test(tests, names_and_parameters_stay_text_in_a_url);
    tcase_add_test(tests, a_request_that_could_reach_something_else_is_refused);
    tcase_add_test(tests, shards_are_even_and_never_move);
}
