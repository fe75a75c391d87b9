#include "base/text.h"
#include "client/kube/catalog.h"
#include "client/runtime/child.h"
#include "support/cluster.h"
#include "support/loop.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "support/widgets.h"

#include <ksettle.h>

#define REQUEST(...) KSETTLE_OPTS(ksettle_request_opts, __VA_ARGS__)

typedef struct answer {
    int calls;
    int code;
    char reason[64];
    const char *warning;
    json_t *json;
} answer;

static ksettle_client *client;
static answer last;

static void on_reply(ksettle_reply *reply, void *arg)
{
    answer *got = arg;
    const ksettle_error *error = ksettle_reply_error(reply);
    got->calls++;
    got->code = error ? ksettle_error_code(error) : 0;
    ksettle__text_format(got->reason, sizeof got->reason, "%s",
                         error ? ksettle_error_reason(error) : "");
    const char *warning = ksettle_reply_warning_at(reply, 0);
    got->warning = warning ? textf("%s", warning) : NULL;
    json_decref(got->json);
    got->json = ksettle_reply_json(reply);
}

static int perform(ksettle_request_opts *opts, const char *body)
{
    json_t *parsed = body ? json_loads(body, 0, NULL) : NULL;
    opts->body = parsed;
    opts->on_reply = on_reply;
    opts->arg = &last;
    last.calls = 0;
    ck_assert_int_eq(ksettle_request_start(client, opts, NULL, NULL), 0);
    json_decref(parsed);
    ck_assert_int_eq(last.calls, 0);
    run_until(last.calls == 1);
    return last.code;
}

static const char *answered(const char *outer, const char *inner)
{
    const char *text = json_string_value(json_object_get(json_object_get(last.json, outer), inner));
    return text ? text : "";
}

static void set_up(void)
{
    client = cluster_client(NULL);
}

static void tear_down(void)
{
    cluster_client_close(client);
    json_decref(last.json);
}

#define CONFIG_MAP(value)                                                                          \
    "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"c\"},\"data\":{\"k\":" \
    "\"" value "\"}}"

START_TEST(a_reply_has_the_servers_warnings)
{
    const char *misspelt =
        "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"c\"},\"dta\":{}}";
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_CREATE), misspelt), 0);
    ck_assert_pstr_eq(last.warning, "unknown field \"dta\"");
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_CREATE), misspelt), KSETTLE_ECONFLICT);
    ck_assert_pstr_eq(last.warning, "unknown field \"dta\"");
    ck_assert_int_eq(perform(REQUEST(.resource = "configmaps", .name = "c"), NULL), 0);
    ck_assert_ptr_null(last.warning);
}
END_TEST

START_TEST(every_verb_works)
{
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_CREATE), CONFIG_MAP("1")), 0);
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_CREATE), CONFIG_MAP("1")), KSETTLE_ECONFLICT);
    ck_assert_str_eq(last.reason, "AlreadyExists");
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_UPDATE), CONFIG_MAP("2")), 0);
    ck_assert_str_eq(answered("data", "k"), "2");
    perform(REQUEST(.verb = KSETTLE_MERGE_PATCH, .resource = "cm", .name = "c"),
            "{\"data\":{\"k\":\"3\"}}");
    ck_assert_str_eq(answered("data", "k"), "3");
    perform(REQUEST(.verb = KSETTLE_STRATEGIC_PATCH, .resource = "cm", .name = "c"),
            "{\"data\":{\"k\":\"4\"}}");
    ck_assert_str_eq(answered("data", "k"), "4");
    perform(REQUEST(.verb = KSETTLE_JSON_PATCH, .resource = "cm", .name = "c"),
            "[{\"op\":\"replace\",\"path\":\"/data/k\",\"value\":\"5\"}]");
    ck_assert_str_eq(answered("data", "k"), "5");
    ck_assert_int_eq(
        perform(REQUEST(.verb = KSETTLE_APPLY, .field_manager = "other"), CONFIG_MAP("6")),
        KSETTLE_ECONFLICT);
    ck_assert_int_eq(
        perform(REQUEST(.verb = KSETTLE_APPLY, .field_manager = "other", .force = true),
                CONFIG_MAP("6")),
        0);

    perform(REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = "cm",
                    .params = KSETTLE_LIST("fieldSelector", "metadata.name=c")),
            NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(last.json, "items")), 1);
    perform(REQUEST(.resource = "ConfigMap", .name = "c"), NULL);
    ck_assert_str_eq(answered("data", "k"), "6");

    char uid[64];
    ksettle__text_format(uid, sizeof uid, "%s", answered("metadata", "uid"));
    ck_assert_int_eq(
        perform(REQUEST(.verb = KSETTLE_DELETE, .resource = "cm", .name = "c", .if_uid = "another"),
                NULL),
        KSETTLE_ECONFLICT);
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_DELETE, .resource = "cm", .name = "c",
                                     .if_resource_version = "1"),
                             NULL),
                     KSETTLE_ECONFLICT);
    ck_assert_int_eq(
        perform(REQUEST(.verb = KSETTLE_DELETE, .resource = "cm", .name = "c", .if_uid = uid),
                NULL),
        0);
    ck_assert_int_eq(perform(REQUEST(.resource = "cm", .name = "c"), NULL), KSETTLE_ENOTFOUND);
}
END_TEST

START_TEST(subresources_can_be_written)
{
    apply_deployment("web", 0, "ready");
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_MERGE_PATCH, .resource = "deploy",
                                     .name = "web", .subresource = "scale"),
                             "{\"spec\":{\"replicas\":1}}"),
                     0);
    ck_assert_str_eq(json_string_value(json_object_get(last.json, "kind")), "Scale");
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_MERGE_PATCH, .resource = "deploy",
                                     .name = "web", .subresource = "status"),
                             "{\"status\":{\"collisionCount\":-1}}"),
                     KSETTLE_EREJECTED);
    ck_assert_str_eq(last.reason, "Invalid");
}
END_TEST

START_TEST(the_built_in_table_agrees_with_the_server)
{
    const ksettle__resource *resource;
    for (size_t i = 0; (resource = ksettle__builtin_at(i)); i++) {
        char path[128];
        ksettle__text_format(path, sizeof path, "/%s/%s", *resource->group ? "apis" : "api",
                             resource->api_version);
        ck_assert_int_eq(perform(REQUEST(.path = path), NULL), 0);
        size_t index;
        json_t *entry = NULL;
        json_array_foreach (json_object_get(last.json, "resources"), index, entry) {
            if (strcmp(json_string_value(json_object_get(entry, "name")), resource->plural) == 0)
                break;
        }
        ck_assert_pstr_eq(json_string_value(json_object_get(entry, "kind")), resource->kind);
        ck_assert(json_is_true(json_object_get(entry, "namespaced")) == resource->namespaced);
        const char *short_name =
            json_string_value(json_array_get(json_object_get(entry, "shortNames"), 0));
        ck_assert(short_name ? ksettle__text_starts_with(resource->aliases, short_name)
                             : !*resource->aliases);
    }
}
END_TEST

START_TEST(other_resources_are_discovered)
{
    ck_assert_ptr_null(ksettle__resource_find(client, "csinodes"));
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = "CSINode"), NULL), 0);
    ck_assert_str_eq(ksettle__resource_find(client, "csinodes")->name,
                     "csinodes.v1.storage.k8s.io");
    ck_assert_int_eq(perform(REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = "nothings"), NULL),
                     KSETTLE_ENOKIND);
}
END_TEST

static int list(const char *resource)
{
    return perform(REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = resource), NULL);
}

static bool lists_in(const char *resource, const char *api_version)
{
    return list(resource) == 0 &&
           ksettle__text_equal(json_string_value(json_object_get(last.json, "apiVersion")),
                               api_version);
}

START_TEST(a_request_follows_its_resource_to_another_version)
{
    const char *group = widget_group();
    const char *any = widgets();
    const char *second = textf("widgets.v2.%s", group);
    define_widgets("Namespaced", "v1");
    wait_until(lists_in(any, textf("%s/v1", group)));
    define_widgets("Namespaced", "v2");
    wait_until(lists_in(any, textf("%s/v2", group)));
    ck_assert_int_eq(perform(REQUEST(.resource = any, .name = "none"), NULL), KSETTLE_ENOTFOUND);
    define_widgets("Namespaced", "v1");
    wait_until(list(second) == KSETTLE_ENOKIND);
    undefine_widgets();
}
END_TEST

static void on_resolved(const ksettle__resource *resource, const ksettle_error *error, void *arg)
{
    answer *got = arg;
    got->calls++;
    got->code = resource ? 0 : ksettle_error_code(error);
}

START_TEST(closing_at_any_turn_calls_each_request_back_once)
{
    for (int turns = 0; last.calls == 0 || last.code != 0; turns++) {
        answer resolved = {0};
        last.calls = 0;
        ksettle_request_start(client,
                              REQUEST(.verb = KSETTLE_LIST_PAGE, .resource = "csinodes",
                                      .on_reply = on_reply, .arg = &last),
                              NULL, NULL);
        ksettle__resource_resolve(client, "flowschemas", on_resolved, &resolved, NULL, NULL);
        for (int i = 0; i < turns && last.calls == 0; i++)
            uv_run(test_loop(), UV_RUN_ONCE);
        cluster_client_close(client);
        ck_assert(last.calls == 1 && (last.code == 0 || last.code == KSETTLE_ECANCELED));
        ck_assert(resolved.calls == 1 &&
                  (resolved.code == 0 || resolved.code == KSETTLE_ECANCELED));
        client = cluster_client(NULL);
    }
}
END_TEST

START_TEST(writes_keep_to_the_limit_and_reads_pass_them)
{
    ksettle_client_close(client);
    ck_assert_int_eq(ksettle_client_new(test_loop(),
                                        KSETTLE_OPTS(ksettle_client_opts, .writes_per_second = 1),
                                        &client, NULL),
                     0);
    answer writes[200] = {{0}};
    uv_update_time(test_loop());
    const uint64_t start_ms = uv_now(test_loop()); /* the limit counts from the first write */
    for (size_t i = 0; i < 200; i++)
        ksettle_request_start(client,
                              REQUEST(.verb = KSETTLE_DELETE, .resource = "cm", .name = "c",
                                      .on_reply = on_reply, .arg = &writes[i]),
                              NULL, NULL);
    ck_assert_int_eq(perform(REQUEST(.path = "/version"), NULL), 0);
    run_until(writes[2].calls == 1);
    ck_assert_uint_ge(uv_now(test_loop()) - start_ms, 2000);
    cluster_client_close(client);
    ck_assert(writes[2].code == KSETTLE_ENOTFOUND && writes[199].code == KSETTLE_ECANCELED);
    client = cluster_client(NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, every_verb_works);
    tcase_add_test(tests, a_reply_has_the_servers_warnings);
    tcase_add_test(tests, subresources_can_be_written);
    tcase_add_test(tests, the_built_in_table_agrees_with_the_server);
    tcase_add_test(tests, other_resources_are_discovered);
    tcase_add_test(tests, a_request_follows_its_resource_to_another_version);
    tcase_add_test(tests, closing_at_any_turn_calls_each_request_back_once);
    tcase_add_test(tests, writes_keep_to_the_limit_and_reads_pass_them);
}
