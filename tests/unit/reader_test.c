#include "base/error.h"
#include "base/macros.h"
#include "object/codec/protobuf.h"
#include "object/object.h"
#include "support/allocations.h"
#include "support/reading.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <malloc.h>
#include <stdlib.h>

#define BYTES(literal) ((ksettle__span){literal, sizeof(literal) - 1})
#define WEB                                                                                        \
    "{'metadata':{'name':'web','resourceVersion':'7','labels':{'a':'\\u00e9\\'\\\\','b':'\\ufffd'" \
    "},"                                                                                           \
    "'managedFields':[{'k:{\\'name\\':\\'a long key, so that the scan notes a jump\\'}':{}}]},"    \
    "'spec':{'replicas':0},'status':{'observedGeneration':1,'collisionCount':0}}"
#define BROKEN "{'metadata':{'name':'bad'},'spec':{'replicas':'many'}}"

static ksettle__span json(const char *text)
{
    return (ksettle__span){textf("%s", requoted(text)), strlen(text)};
}

static ksettle__span join(ksettle__span first, ksettle__span second)
{
    ksettle__buffer out = {0};
    ksettle__buffer_append(&out, first.data, first.size);
    ksettle__buffer_append(&out, second.data, second.size);
    return (ksettle__span){scratch_keep(out.data), out.size};
}

static ksettle__span field(int number, ksettle__span body)
{
    const char head[] = {(char)(number << 3 | 2), (char)(body.size | 0x80), (char)(body.size >> 7)};
    return join((ksettle__span){head, sizeof head}, body);
}

static ksettle__span envelope(const char *kind, ksettle__span content)
{
    return join(BYTES("k8s\0"), join(field(1, field(2, json(kind))), field(2, content)));
}

static ksettle__span event(const char *type, ksettle__span object)
{
    return join(field(1, json(type)), field(2, field(1, envelope("Any", object))));
}

static ksettle__span frame(ksettle__span message)
{
    const char head[] = {0, 0, (char)(message.size >> 8), (char)message.size};
    return join((ksettle__span){head, sizeof head}, message);
}

/* WEB, with the zeros and the empty time that JSON leaves out, and a byte that is not UTF-8. */
static ksettle__span protobuf_web(void)
{
    const ksettle__span labels =
        join(field(11, BYTES("\n\001a\x12\4é\"\\")), field(11, BYTES("\n\001b\x12\1\xFF")));
    const ksettle__span metadata = join(BYTES("\n\3web\x1A\0\x32\0017\x38\0\x42\0"), labels);
    return join(field(1, metadata),
                join(field(2, BYTES("\x08\0\x38\0")), field(3, BYTES("\x08\1\x10\0\x18\0\x40\0"))));
}

typedef struct sample {
    reading how;
    ksettle__span bytes;
    const char *events;
} sample;

enum {
    JSON_LIST,
    PROTOBUF_LIST,
    JSON_STREAM,
    PROTOBUF_STREAM,
    JSON_MESSAGE,
    PROTOBUF_MESSAGE,
    WHOLE_LIST,
    SAMPLES
};

static sample sample_at(int index)
{
    const ksettle__span web = protobuf_web();
    const ksettle__span items = join(field(2, web), field(2, web));
    const ksettle__span events = join(frame(event("MODIFIED", web)), frame(event("BOOKMARK", web)));
    const sample samples[] = {
        {{0},
         json(" {'x':{'items':[1]},'\\u0069tems' : [" WEB " ,\n" WEB "],'kind':'a\\'[',"
              "'metadata':{'continue':'go','resourceVersion':'9'}}\n"),
         "PP"},
        {{.protobuf = true},
         envelope("DeploymentList", join(field(1, BYTES("\x12\0019\x1A\2go")), items)),
         "PP"},
        {{.shape = KSETTLE__SHAPE_STREAM},
         json("{'object':" WEB ",'type':'ADDED'}\n{'type':'BOOKMARK','object':" WEB "}"),
         "PB"},
        {{.shape = KSETTLE__SHAPE_STREAM, .protobuf = true}, events, "PB"},
        {{.shape = KSETTLE__SHAPE_MESSAGES}, json("\n{'type':'DELETED','object':" WEB "}\n"), "D"},
        {{.shape = KSETTLE__SHAPE_MESSAGES}, event("DELETED", web), "D"},
        {{.detail = KSETTLE_DETAIL_WHOLE}, json("{'items':[" BROKEN ",{}," WEB "]}"), "PPP"},
    };
    return samples[index];
}

static const char *outcome(reading run, ksettle__span bytes, size_t chunk_size)
{
    run.chunk_size = chunk_size;
    reading_run(&run, bytes.data, bytes.size);
    const char *description = scratch_keep(describe_reading(&run));
    reading_free(&run);
    return description;
}

static void assert_refused(reading run, ksettle__span bytes, int code, const char *words)
{
    reading_run(&run, bytes.data, bytes.size);
    ck_assert_msg(run.rc == code && strstr(run.message, words), "%.*s: %d %s",
                  (int)KSETTLE__MIN(bytes.size, 200U), bytes.data, run.rc, run.message);
    reading_free(&run);
}

START_TEST(bytes_may_be_split_anywhere)
{
    for (int i = 0; i < SAMPLES; i++) {
        const sample it = sample_at(i);
        const char *whole = outcome(it.how, it.bytes, 0);
        ck_assert_msg(*whole == '0' && strstr(whole, textf("events=%s\n", it.events)), "%s", whole);
        for (size_t size = 1; size < it.bytes.size; size++)
            ck_assert_str_eq(outcome(it.how, it.bytes, size), whole);
    }
}
END_TEST

START_TEST(both_formats_give_the_same_records)
{
    for (int i = JSON_LIST; i <= JSON_MESSAGE; i += 2) {
        const sample text = sample_at(i), binary = sample_at(i + 1);
        ck_assert_str_eq(outcome(binary.how, binary.bytes, 0), outcome(text.how, text.bytes, 0));
    }
    const char *list = outcome((reading){0}, sample_at(JSON_LIST).bytes, 0);
    assert_contains(list, "version=9 continue=go");
    assert_contains(list, "status {\"collisionCount\":0,\"observedGeneration\":1}\nready");
}
END_TEST

START_TEST(a_list_or_message_that_is_cut_anywhere_fails)
{
    const int cut[] = {JSON_LIST, PROTOBUF_LIST, JSON_MESSAGE, PROTOBUF_MESSAGE};
    for (size_t i = 0; i < KSETTLE__COUNT(cut); i++) {
        const sample it = sample_at(cut[i]);
        for (size_t size = 2; size < it.bytes.size - !(cut[i] % 2); size++)
            assert_refused(it.how, (ksettle__span){it.bytes.data, size}, KSETTLE_EPROTO, "");
    }
    for (int i = JSON_STREAM; i <= PROTOBUF_STREAM; i++) {
        const sample it = sample_at(i);
        assert_refused(it.how, (ksettle__span){it.bytes.data, it.bytes.size - 1}, KSETTLE_EPROTO,
                       "cut short");
    }
}
END_TEST

START_TEST(an_undecodable_item_does_not_stop_the_rest)
{
    const sample it = sample_at(WHOLE_LIST);
    reading run = it.how;
    reading_run(&run, it.bytes.data, it.bytes.size);
    assert_contains(ksettle__object_problem(run.objects.items[0]), "spec.replicas");
    assert_contains(ksettle__object_problem(run.objects.items[1]), "metadata.name");
    ck_assert_str_eq(ksettle_object_string(run.objects.items[2], "kind", ""), "Deployment");
    reading_free(&run);
    assert_contains(outcome((reading){.protobuf = true},
                            envelope("AList", field(2, field(3, field(2, BYTES("x"))))), 0),
                    "status.replicas is not");
}
END_TEST

START_TEST(only_a_list_reads_as_a_list)
{
    static const char *const refused[][2] = {
        {"", "empty"},
        {"<html>", "HTML"},
        {"{}", "not a list"},
        {"[]", "other text"},
        {"{'items':null}", "not a list"},
        {"{'kind':'APIResourceList'}", "not a list"},
        {"{'kind':'Deployment','metadata':{'resourceVersion':'1'}}", "not a list"},
        {"{'kind':'Status','message':'no','items':[]}", "not a list: no"},
        {"{'kind':'AList','items':{}}", "items is not"},
        {"{'items':[],'metadata':{'continue':5}}", "metadata.continue is not"},
        {"{'items':[null]}", "other text"},
        {"{'items':[{},]}", "other text"},
        {"{'items':[{}{}]}", "comma"},
        {"{'items':[],'items':[]}", "twice"},
        {"{'items':[]]", "brackets"},
        {"{'items':[]}{}", "follows"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(refused); i++)
        assert_refused((reading){0}, json(refused[i][0]), KSETTLE_EPROTO, refused[i][1]);
    const reading binary = {.protobuf = true};
    assert_refused(binary, envelope("Status", BYTES("")), KSETTLE_EPROTO, "Status");
    assert_refused(binary, json("<html>"), KSETTLE_EPROTO, "not a protobuf list");
    assert_refused(binary, json(""), KSETTLE_EPROTO, "not a list");
    assert_refused((reading){.protobuf = true, .kind = "Widget"}, sample_at(PROTOBUF_LIST).bytes,
                   KSETTLE_EPROTO, "not JSON");
    assert_contains(outcome((reading){0}, json("{'kind':'AList','items':null}"), 0), "0  version=");
}
END_TEST

START_TEST(a_watch_ends_on_an_error_or_on_what_is_no_event)
{
    const reading text = {.shape = KSETTLE__SHAPE_STREAM};
    const reading binary = {.shape = KSETTLE__SHAPE_STREAM, .protobuf = true};
    assert_refused(text, json("{'type':'ERROR','object':{'code':410,'message':'too old'}}"),
                   KSETTLE_EEXPIRED, "too old");
    assert_refused(binary, frame(event("ERROR", BYTES("\x1A\3old\x30\x9A\3"))), KSETTLE_EEXPIRED,
                   "old");
    assert_refused(text, json("{'type':'ERROR','object':{}}"), KSETTLE_ESERVER, "watch");
    assert_refused(text, json("{'type':'ADDED','object':null}"), KSETTLE_EPROTO, "lacks");
    assert_refused(text, json("{'type':'NEW','object':{}}"), KSETTLE_EPROTO, "NEW");
    assert_refused(text, json("{'type':'BOOKMARK','object':{}}"), KSETTLE_EPROTO, "version");
    assert_refused(binary, json("<html>"), KSETTLE_EPROTO, "text");
}
END_TEST

static ksettle__span repeated(char byte, size_t count)
{
    return (ksettle__span){memset(scratch_keep(malloc(count)), byte, count), count};
}

static ksettle__span nested_item(size_t depth)
{
    return join(join(json("{'items':[{'metadata':{'name':'a'},'x':"), repeated('[', depth - 1)),
                join(repeated(']', depth - 1), json("}]}")));
}

START_TEST(limits_are_enforced_before_the_end_arrives)
{
    const reading whole = {.detail = KSETTLE_DETAIL_WHOLE};
    assert_contains(outcome(whole, nested_item(1000), 0), "events=P");
    assert_refused(whole, nested_item(1001), KSETTLE_ELIMIT, "1000 levels");
    assert_refused(whole, join(json("{'x':"), repeated('[', 1000)), KSETTLE_ELIMIT, "1000 levels");

    const ksettle__span huge = join(json("{'x':'"), repeated('a', KSETTLE__MAX_DOCUMENT_SIZE));
    assert_refused((reading){.shape = KSETTLE__SHAPE_STREAM, .chunk_size = 1 << 20}, huge,
                   KSETTLE_ELIMIT, "16 MiB");
    assert_refused((reading){.shape = KSETTLE__SHAPE_MESSAGES}, huge, KSETTLE_ELIMIT, "16 MiB");
    assert_refused((reading){.shape = KSETTLE__SHAPE_STREAM, .protobuf = true}, BYTES("\1\0\0\1"),
                   KSETTLE_ELIMIT, "16 MiB");
    assert_refused((reading){.protobuf = true},
                   BYTES("k8s\0\n\6\x12\4List\x12\xFF\xFF\xFF\x7F\x12\x81\x80\x80\x08"),
                   KSETTLE_ELIMIT, "16 MiB");
}
END_TEST

START_TEST(each_failed_allocation_is_reported)
{
    for (int i = 0; i < SAMPLES; i++) {
        const sample it = sample_at(i);
        for (size_t n = 0; allocations_fail_nth(n); n++) {
            reading run = it.how;
            run.chunk_size = 50;
            reading_run(&run, it.bytes.data, it.bytes.size);
            ck_assert_int_eq(run.rc, allocations_failed() ? KSETTLE_ENOMEM : 0);
            reading_free(&run);
        }
    }
}
END_TEST

static ksettle__span typical_list(int count)
{
    ksettle__buffer out = {0};
    ksettle__buffer_puts(&out, "{\"items\":[");
    for (int i = 0; i < count; i++) {
        const char *name = textf("checkout-api-%05d", i);
        ksettle__buffer_puts(
            &out,
            requoted(textf(
                "{'metadata':{'name':'%s','namespace':'team-%d','uid':'%036d','resourceVersion':'%"
                "d',"
                "'labels':{'app':'%s','app.kubernetes.io/managed-by':'Helm','tier':'backend',"
                "'app.kubernetes.io/version':'1.%d.0'},"
                "'annotations':{'deployment.kubernetes.io/revision':'%d'}},'status':{'conditions':["
                "{'type':'Available','status':'True','reason':'MinimumReplicasAvailable',"
                "'message':'Deployment has minimum availability.'},"
                "{'type':'Progressing','status':'True','reason':'NewReplicaSetAvailable',"
                "'message':'ReplicaSet \\'%s-5d4f8b7c9d\\' has successfully progressed.'}]}}%s",
                name, i % 10, i, 10000000 + i, name, i % 20, i % 7, name,
                i + 1 < count ? "," : "]}")));
    }
    return (ksettle__span){scratch_keep(out.data), out.size};
}

START_TEST(a_typical_deployment_takes_under_500_bytes)
{
    enum {
        COUNT = 200,
        ALLOCATOR_AND_STORE = 16 + 26
    };
    const ksettle__span list = typical_list(COUNT);
    reading run = {0};
    reading_run(&run, list.data, list.size);
    const ksettle_object *last = run.objects.items[COUNT - 1];
    ck_assert_uint_le(malloc_usable_size(run.objects.items[COUNT - 1]) + ALLOCATOR_AND_STORE, 500);
    ck_assert_str_eq(ksettle_object_namespace(last), "team-9");
    ck_assert_str_eq(ksettle_object_label(last, "app"), "checkout-api-00199");
    ck_assert_str_eq(ksettle_object_label(last, "app.kubernetes.io/version"), "1.19.0");
    reading_free(&run);
}
END_TEST

static bool count_known(const ksettle__identity *identity, void *arg)
{
    *(int *)arg += strlen(identity->uid) == 36 && *identity->name && *identity->ns;
    return true;
}

START_TEST(known_items_cost_no_allocation)
{
    size_t allocations[2];
    for (int i = 0; i < 2; i++) {
        const int count = i ? 100 : 1;
        const ksettle__span list = typical_list(count);
        int known = 0;
        ksettle__decoder *decoder =
            ksettle__decoder_new("apps/v1", "Deployment", KSETTLE_DETAIL_WHOLE);
        ksettle__reader *reader = ksettle__reader_new(
            &(ksettle__reader_opts){.decoder = decoder, .is_known = count_known, .arg = &known});
        allocations[i] = allocations_count();
        ck_assert_int_eq(ksettle__reader_feed(reader, list.data, list.size, false, NULL), 0);
        allocations[i] = allocations_count() - allocations[i];
        ck_assert_int_eq(known, count);
        ksettle__reader_free(reader);
        ksettle__decoder_release(decoder);
    }
    ck_assert_uint_eq(allocations[1], allocations[0]);
}
END_TEST

START_TEST(replies_become_errors)
{
    const struct {
        int http_status;
        ksettle__span body;
        const char *expected; /* the code, reason, cause, pause and message */
    } cases[] = {
        {504,
         json("{'message':'a\\nb','reason':'Timeout','details':{'retryAfterSeconds':2,"
              "'causes':[{'reason':'ResourceVersionTooLarge'}]}}"),
         "-14 Timeout ResourceVersionTooLarge 2000 a b"},
        {409,
         envelope("Status", BYTES("\x1A\2no\x22\x08"
                                  "Conflict")),
         "-10 Conflict  0 no"},
        {502, json("\n<html><TITLE> Oops\n</TITLE>"),
         "-14   0 the server answered 502 Bad Gateway: an HTML page titled Oops"},
        {403, json("<p>"), "-8   0 the server answered 403 Forbidden: an HTML page"},
        {404, json("404 page not found\n"),
         "-9   0 the server answered 404 Not Found: 404 page not found"},
        {401, {0}, "-7   0 the server answered 401 Unauthorized"},
        {422, BYTES("k8s\0\xFF"), "-13   0 the server answered 422"},
        {302, {0}, "-15   0 the server answered 302, a redirect, which is not followed"},
    };
    for (size_t i = 0; i < KSETTLE__COUNT(cases); i++) {
        ksettle_error *error = ksettle__reply_to_error(cases[i].http_status, 0, cases[i].body.data,
                                                       cases[i].body.size);
        ck_assert_str_eq(textf("%d %s %s %u %s", error->code, error->reason, error->cause,
                               error->retry_after_ms, error->message),
                         cases[i].expected);
        ksettle_error_free(error);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bytes_may_be_split_anywhere);
    tcase_add_test(tests, both_formats_give_the_same_records);
    tcase_add_test(tests, a_list_or_message_that_is_cut_anywhere_fails);
    tcase_add_test(tests, an_undecodable_item_does_not_stop_the_rest);
    tcase_add_test(tests, only_a_list_reads_as_a_list);
    tcase_add_test(tests, a_watch_ends_on_an_error_or_on_what_is_no_event);
    tcase_add_test(tests, limits_are_enforced_before_the_end_arrives);
    tcase_add_test(tests, each_failed_allocation_is_reported);
    tcase_add_test(tests, a_typical_deployment_takes_under_500_bytes);
    tcase_add_test(tests, known_items_cost_no_allocation);
    tcase_add_test(tests, replies_become_errors);
}
