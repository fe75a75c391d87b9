#include "object/kinds/reader.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/codec/fields.h"
#include "object/codec/framer.h"
#include "object/codec/json.h"
#include "object/codec/protobuf.h"
#include "object/kinds/record.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    EXCERPT_SIZE = 200,
    LONGEST_SEARCH = 4096,
};

/* Failures: what a server says about one becomes an error. */

typedef struct failure_cause {
    const char *reason;
} failure_cause;

typedef struct failure_status {
    uint64_t present;
    const char *message;
    const char *reason;
    const failure_cause *causes;
    int32_t code;
    int32_t retry_after_seconds;
} failure_status;

static const ksettle__field cause_fields[] = {
    KSETTLE__FIELD("reason", 1, TEXT, offsetof(failure_cause, reason)),
    {0},
};

static const ksettle__field detail_fields[] = {
    KSETTLE__LIST_OF("causes", 4, offsetof(failure_status, causes), failure_cause, cause_fields),
    KSETTLE__FIELD("retryAfterSeconds", 5, COUNT, offsetof(failure_status, retry_after_seconds)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("message", 3, TEXT, offsetof(failure_status, message)),
    KSETTLE__FIELD("reason", 4, TEXT, offsetof(failure_status, reason)),
    KSETTLE__MESSAGE("details", 5, detail_fields),
    KSETTLE__FIELD("code", 6, COUNT, offsetof(failure_status, code)),
    {0},
};

static const struct {
    int http_status;
    ksettle_code code;
    const char *phrase;
} known[] = {
    {400, KSETTLE_EREJECTED, " Bad Request"},
    {401, KSETTLE_EAUTH, " Unauthorized"},
    {403, KSETTLE_EFORBIDDEN, " Forbidden"},
    {404, KSETTLE_ENOTFOUND, " Not Found"},
    {407, KSETTLE_EREJECTED, " Proxy Authentication Required"},
    {409, KSETTLE_ECONFLICT, " Conflict"},
    {410, KSETTLE_EEXPIRED, " Gone"},
    {429, KSETTLE_EBUSY, " Too Many Requests"},
    {500, KSETTLE_ESERVER, " Internal Server Error"},
    {502, KSETTLE_ESERVER, " Bad Gateway"},
    {503, KSETTLE_ESERVER, " Service Unavailable"},
    {504, KSETTLE_ESERVER, " Gateway Timeout"},
};

static ksettle_code classify(int http_status, const char **phrase)
{
    for (size_t i = 0; i < KSETTLE__COUNT(known); i++) {
        if (known[i].http_status == http_status) {
            *phrase = known[i].phrase;
            return known[i].code;
        }
    }
    *phrase = "";
    if (http_status >= 500)
        return KSETTLE_ESERVER;
    if (http_status >= 400)
        return KSETTLE_EREJECTED;
    if (http_status >= 300)
        *phrase = ", a redirect, which is not followed";
    return KSETTLE_EPROTO;
}

/*
 * To refuse a patch, the server quotes the whole patched object. That may be a Secret, and would
 * push the reason, which follows it, past the end of the message.
 */
static ksettle_error *without_quoted_object(const ksettle_error *model, const char *message)
{
    static const char lead[] = "patch: Invalid value: \"";
    const char *start = strstr(message, lead);
    if (!start)
        return ksettle__error_like(model, "%s", message);
    const char *end = start + strlen(lead);
    while (*end && *end != '"')
        end += 1 + (*end == '\\' && end[1]);
    return ksettle__error_like(model, "the patched object is invalid%s", end + (*end == '"'));
}

static ksettle_error *to_error(int http_status, uint32_t retry_after_ms, const failure_status *said,
                               const char *excerpt)
{
    if (retry_after_ms == 0)
        retry_after_ms =
            KSETTLE__MIN((uint32_t)said->retry_after_seconds, UINT32_MAX / 1000) * 1000;
    const char *phrase;
    ksettle_error model = {
        .code = classify(http_status, &phrase),
        .http_status = http_status,
        .retry_after_ms = retry_after_ms,
        .reason = said->reason,
    };
    if (said->causes)
        model.cause = said->causes->reason;
    if (said->message && *said->message)
        return without_quoted_object(&model, said->message);
    return ksettle__error_like(&model, "the server answered %d%s%s%s", http_status, phrase,
                               *excerpt ? ": " : "", excerpt);
}

/* The title of an HTML page; empty if it has none. */
static ksettle__span title_of(ksettle__span page)
{
    static const char tag[] = "<title>";
    page.size = KSETTLE__MIN(page.size, (size_t)LONGEST_SEARCH);
    for (; page.size >= strlen(tag); ksettle__span_advance(&page, 1)) {
        if (strncasecmp(page.data, tag, strlen(tag)) != 0)
            continue;
        ksettle__span_advance(&page, strlen(tag));
        const char *end = memchr(page.data, '<', page.size);
        if (end)
            page.size = (size_t)(end - page.data);
        return page;
    }
    return (ksettle__span){"", 0};
}

static void take_excerpt(char out[EXCERPT_SIZE], ksettle__span body)
{
    const bool is_page = ksettle__span_skip_space(&body) && *body.data == '<';
    if (is_page)
        body = title_of(body);
    ksettle__span_skip_space(&body);
    body.size = KSETTLE__MIN(body.size, (size_t)LONGEST_SEARCH);
    while (body.size > 0 && ksettle__json_is_space(body.data[body.size - 1]))
        body.size--;
    if (is_page && body.size == 0)
        ksettle__text_format(out, EXCERPT_SIZE, "an HTML page");
    else if (is_page)
        ksettle__text_format(out, EXCERPT_SIZE, "an HTML page titled %.*s", (int)body.size,
                             body.data);
    else if (!memchr(body.data, '\0', body.size))
        ksettle__text_format(out, EXCERPT_SIZE, "%.*s", (int)body.size, body.data);
}

ksettle_error *ksettle__reply_to_error(int http_status, uint32_t retry_after_ms, const char *body,
                                       size_t size)
{
    ksettle__span bytes = {"", 0};
    if (body)
        bytes = (ksettle__span){body, size};
    ksettle__arena arena = {0};
    ksettle__scan scan;
    ksettle__document document = {0};
    ksettle__span kind;
    failure_status said = {0};
    bool is_status;
    if (ksettle__envelope_open(bytes, &kind, &document.bytes))
        is_status = ksettle__span_is(kind, "Status");
    else
        is_status = ksettle__document_from_json(&document, &scan, bytes, NULL) == 0;
    const char *flaw; /* whatever can be read will do */
    if (is_status)
        (void)ksettle__project(&document, status_fields, &said, &arena, &flaw, NULL);
    char excerpt[EXCERPT_SIZE] = "";
    take_excerpt(excerpt, bytes);
    ksettle_error *error = ksettle__error_nomem();
    if (!arena.failed)
        error =
            to_error(http_status, retry_after_ms, &said, ksettle__text_or(said.reason, excerpt));
    ksettle__arena_free(&arena);
    return error;
}

/* The error in the Status of a watch's ERROR event. Never NULL. */
static ksettle_error *event_to_error(const ksettle__document *document, ksettle__arena *arena)
{
    failure_status said = {0};
    const char *flaw;
    if (ksettle__project(document, status_fields, &said, arena, &flaw, NULL) == KSETTLE_ENOMEM)
        return ksettle__error_nomem();
    const bool expired =
        ksettle__text_equal(said.reason, "Expired") || ksettle__text_equal(said.reason, "Gone");
    int http_status = 500;
    if (said.code >= 400)
        http_status = said.code;
    else if (expired)
        http_status = 410;
    return to_error(http_status, 0, &said, "the watch has failed");
}

/* Lists and watches. */

typedef struct watch_event {
    uint64_t present;
    const char *type;
    ksettle__span object;
} watch_event;

typedef struct outline {
    uint64_t present;
    const char *kind;
    const char *message; /* of a Status */
    const char *version;
    const char *continue_token;
    const char **items; /* here only so that its type is checked */
} outline;

struct ksettle__reader {
    ksettle__reader_opts opts;
    ksettle__arena arena; /* these two are reused for one document after another */
    ksettle__buffer packed;
    outline list;
    ksettle__framer framer;
};

static const ksettle__field json_event_fields[] = {
    KSETTLE__FIELD("type", 0, TEXT, offsetof(watch_event, type)),
    KSETTLE__FIELD("object", 0, RAW, offsetof(watch_event, object)),
    {0},
};

static const ksettle__field raw_extension_fields[] = {
    KSETTLE__FIELD("raw", 1, RAW, offsetof(watch_event, object)),
    {0},
};

static const ksettle__field protobuf_event_fields[] = {
    KSETTLE__FIELD("type", 1, TEXT, offsetof(watch_event, type)),
    KSETTLE__MESSAGE("object", 2, raw_extension_fields),
    {0},
};

static const ksettle__field list_metadata_fields[] = {
    KSETTLE__FIELD("resourceVersion", 2, TEXT, offsetof(outline, version)),
    KSETTLE__FIELD("continue", 3, TEXT, offsetof(outline, continue_token)),
    {0},
};

static const ksettle__field json_list_fields[] = {
    KSETTLE__FIELD("kind", 0, TEXT, offsetof(outline, kind)),
    KSETTLE__FIELD("message", 0, TEXT, offsetof(outline, message), .lenient = true),
    KSETTLE__MESSAGE("metadata", 0, list_metadata_fields),
    KSETTLE__FIELD("items", 0, LIST, offsetof(outline, items), .item_size = sizeof(char *)),
    {0},
};

static const char *or_empty(const char *text)
{
    return ksettle__text_or(text, "");
}

static bool is_known(const ksettle__reader *reader, const ksettle__draft *draft)
{
    const ksettle__identity identity = {or_empty(draft->ns), or_empty(draft->name),
                                        or_empty(draft->uid), or_empty(draft->resource_version),
                                        reader->opts.decoder->api_version};
    return reader->opts.shape == KSETTLE__SHAPE_LIST && reader->opts.is_known &&
           reader->opts.is_known(&identity, reader->opts.arg);
}

static int read_object(ksettle__reader *reader, ksettle__event_type type,
                       const ksettle__document *document, ksettle_error **error)
{
    ksettle__decoder *decoder = reader->opts.decoder;
    ksettle__draft *draft;
    int rc = ksettle__decode_draft(decoder, document, &reader->arena, &draft, error);
    if (rc || is_known(reader, draft))
        return rc;

    if (type == KSETTLE__EVENT_BOOKMARK && ksettle__text_empty(draft->resource_version))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "a bookmark has no resource version");
    if (!draft->problem && ksettle__text_empty(draft->name))
        draft->problem = "metadata.name is missing";
    const ksettle_object *object;
    if ((rc = ksettle__decode_record(decoder, document, draft, &reader->packed, &object, error)))
        return rc;
    if (!reader->opts.on_object(type, object, reader->opts.arg))
        return KSETTLE__NOMEM(error);
    return 0;
}

static int dispatch(ksettle__reader *reader, const char *type, const ksettle__document *object,
                    ksettle_error **error)
{
    if (strcmp(type, "ADDED") == 0 || strcmp(type, "MODIFIED") == 0)
        return read_object(reader, KSETTLE__EVENT_PRESENT, object, error);
    if (strcmp(type, "DELETED") == 0)
        return read_object(reader, KSETTLE__EVENT_DELETED, object, error);
    if (strcmp(type, "BOOKMARK") == 0)
        return read_object(reader, KSETTLE__EVENT_BOOKMARK, object, error);
    if (strcmp(type, "ERROR") != 0)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "a watch event has the unknown type \"%.40s\"",
                             type);
    ksettle_error *told = event_to_error(object, &reader->arena);
    const ksettle_code code = ksettle_error_code(told);
    ksettle__error_give(error, told);
    return code;
}

static int read_event(ksettle__reader *reader, const ksettle__document *document,
                      ksettle_error **error)
{
    ksettle__arena *arena = &reader->arena;
    watch_event read = {0};
    const char *flaw;
    const ksettle__field *fields = protobuf_event_fields;
    if (document->scan)
        fields = json_event_fields;
    const int rc = ksettle__project(document, fields, &read, arena, &flaw, error);
    if (rc)
        return rc;
    ksettle__document object = {read.object, document->scan, document->scanned};
    ksettle__span kind;
    if (flaw || !read.type || !read.object.data ||
        (!document->scan && !ksettle__envelope_open(read.object, &kind, &object.bytes)))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "a watch event lacks its type or its object");
    return dispatch(reader, read.type, &object, error);
}

static int on_document(const ksettle__document *document, void *arg, ksettle_error **error)
{
    ksettle__reader *reader = arg;
    int rc;
    if (reader->opts.shape == KSETTLE__SHAPE_LIST)
        rc = read_object(reader, KSETTLE__EVENT_PRESENT, document, error);
    else
        rc = read_event(reader, document, error);
    ksettle__arena_reset(&reader->arena);
    ksettle__buffer_recycle(&reader->packed);
    return rc;
}

ksettle__reader *ksettle__reader_new(const ksettle__reader_opts *opts)
{
    /* For each shape: JSON, then protobuf. */
    static const ksettle__framing framings[][2] = {
        [KSETTLE__SHAPE_LIST] = {KSETTLE__FRAMING_JSON_LIST, KSETTLE__FRAMING_PROTOBUF_LIST},
        [KSETTLE__SHAPE_STREAM] = {KSETTLE__FRAMING_JSON_STREAM, KSETTLE__FRAMING_PROTOBUF_STREAM},
        [KSETTLE__SHAPE_MESSAGES] = {KSETTLE__FRAMING_MESSAGES, KSETTLE__FRAMING_MESSAGES},
    };
    assert(opts->decoder && opts->shape < KSETTLE__COUNT(framings));
    ksettle__reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->opts = *opts;
    reader->framer.framing = framings[opts->shape][opts->protobuf];
    reader->framer.on_document = on_document;
    reader->framer.arg = reader;
    return reader;
}

void ksettle__reader_free(ksettle__reader *reader)
{
    if (!reader)
        return;
    ksettle__framer_free(&reader->framer);
    ksettle__arena_free(&reader->arena);
    ksettle__buffer_free(&reader->packed);
    free(reader);
}

int ksettle__reader_feed(ksettle__reader *reader, const char *data, size_t size, bool ends_message,
                         ksettle_error **error)
{
    return ksettle__framer_feed(&reader->framer, (ksettle__span){data, size}, ends_message, error);
}

/* Another reply must not pass as an empty list, and empty a cache. Some servers omit `items`. */
static bool is_list(const ksettle__reader *reader)
{
    const outline *list = &reader->list;
    if (ksettle__text_equal(list->kind, "Status"))
        return false;
    const char *kind = or_empty(list->kind);
    const int signs = reader->framer.names_items + !ksettle__text_empty(list->version) +
                      ksettle__kind_is_list((ksettle__span){kind, strlen(kind)});
    return reader->framer.has_items || signs >= 2;
}

static int read_outline(ksettle__reader *reader, const ksettle__document *document,
                        ksettle_error **error)
{
    const ksettle__field *fields = list_metadata_fields;
    if (document->scan)
        fields = json_list_fields;
    const char *flaw;
    const int rc = ksettle__project(document, fields, &reader->list, &reader->arena, &flaw, error);
    if (rc)
        return rc;
    const char *why = ksettle__text_or(flaw, reader->list.message);
    if (document->scan && !ksettle__scan_is_utf8(document->scan, document->scanned))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is not valid UTF-8");
    if (flaw || !is_list(reader))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is not a list%s%s", why ? ": " : "",
                             or_empty(why));
    return 0;
}

int ksettle__reader_finish(ksettle__reader *reader, ksettle_error **error)
{
    ksettle__document document;
    const int rc = ksettle__framer_finish(&reader->framer, &document, error);
    if (rc || reader->opts.shape != KSETTLE__SHAPE_LIST)
        return rc;
    return read_outline(reader, &document, error);
}

const char *ksettle__reader_list_version(const ksettle__reader *reader)
{
    return or_empty(reader->list.version);
}

const char *ksettle__reader_continue_token(const ksettle__reader *reader)
{
    return or_empty(reader->list.continue_token);
}
