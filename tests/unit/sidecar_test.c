/* The sidecar's parsers and documents, with no server. */
#include "sidecar/metrics.h"
#include "sidecar/query.h"
#include "sidecar/status.h"
#include "support/allocations.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <stdlib.h>

static const char *read_query(const char *const *parameters, bool takes_timeout)
{
    sidecar_query query;
    ksettle_error *error = NULL;
    if (sidecar_query_parse(parameters, takes_timeout, &query, &error) == 0)
        return textf("%s %u", query.target ? query.target : "all", query.timeout_ms);
    const char *message = textf("%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return message;
}

START_TEST(a_query_is_understood_whole_or_refused)
{
    ck_assert_str_eq(read_query((const char *[]){NULL}, true), "all 0");
    ck_assert_str_eq(read_query(KSETTLE_LIST("timeout=1m", "target=a/b/c"), true), "a/b/c 60000");
    assert_contains(read_query(KSETTLE_LIST("timeout=1"), false), "cannot use \"timeout=1\"");
    assert_contains(read_query(KSETTLE_LIST("taget=a"), true), "cannot use \"taget=a\"");
    assert_contains(read_query(KSETTLE_LIST("target=a", "target=b"), true), "\"target=b\"");
    assert_contains(read_query(KSETTLE_LIST("timeout=soon"), true), "must be a duration");
    for (const char *const *bad = KSETTLE_LIST("", "a/", "/b", "a//c", "a/b/c/d"); *bad; bad++)
        assert_contains(read_query(KSETTLE_LIST(textf("target=%s", *bad)), true), "must be KIND");
}
END_TEST

static uv_loop_t stopped_clock;
static sidecar_context context;
static sidecar_entry *entries[4];

/* The last two differ only in their groups. */
static void open_context(void)
{
    json_t *manifests = json_array();
    const char *const *names = KSETTLE_LIST("a", "b", "c", "c");
    for (size_t i = 0; names[i]; i++)
        json_array_append_new(manifests,
                              json_pack("{ss ss s{ss ss}}", "apiVersion",
                                        i == 3 ? "serving.example.com/v1" : "v1", "kind", "Service",
                                        "metadata", "namespace", "shop", "name", names[i]));
    ksettle_gate *gate;
    const int rc =
        ksettle_gate_judge(KSETTLE_OPTS(ksettle_gate_opts, .manifests = manifests), &gate, NULL);
    ck_assert_int_eq(rc, 0);
    json_decref(manifests);
    ck_assert_int_eq(sidecar_context_init(&context, &stopped_clock, gate, &(sidecar_opts){0}, NULL),
                     0);
    ksettle_item *item = NULL;
    for (size_t i = 0; (item = ksettle_gate_next(context.gate, item)); i++)
        entries[i] = sidecar_roster_touch(&context.roster, item);
}

static void close_context(void)
{
    sidecar_context_free(&context);
    ksettle_gate_close(context.gate);
}

START_TEST(a_walk_outlives_its_entries_and_meets_none_twice)
{
    open_context();
    sidecar_walk walk;
    sidecar_walk_begin(&walk, &context.roster);
    ck_assert_ptr_eq(sidecar_walk_next(&walk), entries[0]);
    ksettle_item *first = entries[0]->item;
    sidecar_roster_remove(&context.roster, entries[0]);
    sidecar_roster_remove(&context.roster, entries[1]);
    ck_assert(sidecar_roster_touch(&context.roster, first));
    ck_assert_ptr_eq(sidecar_walk_next(&walk), entries[2]);
    sidecar_roster_remove(&context.roster, entries[3]);
    ck_assert_ptr_null(sidecar_walk_next(&walk));
    sidecar_walk_end(&walk);
    close_context();
}
END_TEST

static void put_response(ksettle__buffer *out, ksettle__response *response)
{
    if (!response) {
        out->failed = true;
        return;
    }
    ck_assert_int_eq(response->produce(response, out), KSETTLE__RESPONSE_DONE);
    response->release(response);
    free(response);
}

static void put_documents(ksettle__buffer *out)
{
    for (size_t i = 0; i < KSETTLE__COUNT(entries); i++)
        sidecar_roster_touch(&context.roster, entries[i]->item);
    put_response(out, sidecar_metrics_response(&context));
    put_response(out, sidecar_status_response(&context, NULL));
}

START_TEST(kinds_of_one_name_have_series_of_their_own)
{
    open_context();
    ksettle__buffer out = {0};
    put_documents(&out);
    assert_contains(out.data, "_seconds{kind=\"Service\",namespace=\"shop\",name=\"c\"} ");
    assert_contains(out.data, "_seconds{kind=\"Service\",namespace=\"shop\",name=\"c\","
                              "group=\"serving.example.com\"} ");
    assert_lacks(out.data, "replicas{");
    ksettle__buffer_free(&out);
    close_context();
}
END_TEST

START_TEST(without_memory_a_document_is_whole_or_has_failed)
{
    open_context();
    ksettle__buffer whole = {0};
    put_documents(&whole);
    size_t failures = 0;
    for (size_t n = 0; allocations_fail_nth(n); n++) {
        ksettle__buffer out = {0};
        put_documents(&out);
        failures += out.failed;
        ck_assert_msg(out.failed || out.size == whole.size, "allocation %zu", n);
        ksettle__buffer_free(&out);
    }
    ck_assert_uint_gt(failures, 50);
    ksettle__buffer_free(&whole);
    close_context();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_query_is_understood_whole_or_refused);
    tcase_add_test(tests, a_walk_outlives_its_entries_and_meets_none_twice);
    tcase_add_test(tests, kinds_of_one_name_have_series_of_their_own);
    tcase_add_test(tests, without_memory_a_document_is_whole_or_has_failed);
}
