#include "object/kinds/reader.h"

#include "base/error.h"
#include "base/text.h"
#include "object/codec/framer.h"
#include "object/kinds/decoder.h"
#include "object/kinds/reply.h"

#include <stdlib.h>
#include <string.h>

typedef struct event {
    uint64_t present;
    const char *type;
    ksettle__span object;
} event;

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
    ksettle__scratch scratch;
    outline list;
    ksettle__framer framer;
};

static const ksettle__field json_event_fields[] = {
    KSETTLE__FIELD("type", 0, TEXT, offsetof(event, type)),
    KSETTLE__FIELD("object", 0, RAW, offsetof(event, object)),
    {0},
};

static const ksettle__field raw_extension_fields[] = {
    KSETTLE__FIELD("raw", 1, RAW, offsetof(event, object)),
    {0},
};

static const ksettle__field protobuf_event_fields[] = {
    KSETTLE__FIELD("type", 1, TEXT, offsetof(event, type)),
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
    return text ? text : "";
}

static int hand_over(const ksettle__reader *reader, ksettle__event_type type,
                     const ksettle_object *object, ksettle_error **error)
{
    return object && reader->opts.on_object(type, object, reader->opts.arg) ? 0
                                                                            : KSETTLE__NOMEM(error);
}

static bool is_known(const ksettle__reader *reader, const ksettle__draft *draft)
{
    const ksettle__identity identity = {or_empty(draft->ns), or_empty(draft->name),
                                        or_empty(draft->uid), or_empty(draft->resource_version),
                                        reader->opts.decoder->api_version};
    return reader->opts.shape == KSETTLE__SHAPE_LIST && reader->opts.is_known &&
           reader->opts.is_known(&identity, reader->opts.arg);
}

static int read_bookmark(const ksettle__reader *reader, ksettle__draft *draft,
                         ksettle_error **error)
{
    const char *version = draft->resource_version;
    if (ksettle__text_empty(version))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "a bookmark has no resource version");
    *draft = (ksettle__draft){.resource_version = version};
    return hand_over(reader, KSETTLE__EVENT_BOOKMARK,
                     ksettle__record_new(reader->opts.decoder, draft, (ksettle__contents){0}),
                     error);
}

static int read_object(ksettle__reader *reader, ksettle__event_type type,
                       const ksettle__document *document, ksettle_error **error)
{
    ksettle__decoder *decoder = reader->opts.decoder;
    ksettle__draft *draft;
    int rc = ksettle__decode_draft(decoder, document, &reader->scratch.arena, &draft, error);
    if (rc || is_known(reader, draft))
        return rc;
    if (type == KSETTLE__EVENT_BOOKMARK)
        return read_bookmark(reader, draft, error);
    if (!draft->problem && ksettle__text_empty(draft->name))
        draft->problem = "metadata.name is missing";
    const ksettle_object *object;
    rc = ksettle__decode_record(decoder, document, draft, &reader->scratch, &object, error);
    return rc ? rc : hand_over(reader, type, object, error);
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
    ksettle_error *told = ksettle__event_to_error(object);
    const ksettle_code code = ksettle_error_code(told);
    ksettle__error_give(error, told);
    return code;
}

static int read_event(ksettle__reader *reader, const ksettle__document *document,
                      ksettle_error **error)
{
    ksettle__arena *arena = &reader->scratch.arena;
    event read = {0};
    const ksettle__flaw *flaw;
    const ksettle__field *fields = document->scan ? json_event_fields : protobuf_event_fields;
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
    const int rc = reader->opts.shape == KSETTLE__SHAPE_LIST
                       ? read_object(reader, KSETTLE__EVENT_PRESENT, document, error)
                       : read_event(reader, document, error);
    ksettle__scratch_reset(&reader->scratch);
    return rc;
}

static ksettle__framing framing_of(const ksettle__reader_opts *opts)
{
    if (opts->shape == KSETTLE__SHAPE_MESSAGES)
        return KSETTLE__FRAMING_MESSAGES;
    if (opts->shape == KSETTLE__SHAPE_LIST)
        return opts->protobuf ? KSETTLE__FRAMING_PROTOBUF_LIST : KSETTLE__FRAMING_JSON_LIST;
    return opts->protobuf ? KSETTLE__FRAMING_PROTOBUF_STREAM : KSETTLE__FRAMING_JSON_STREAM;
}

ksettle__reader *ksettle__reader_new(const ksettle__reader_opts *opts)
{
    ksettle__reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->opts = *opts;
    reader->framer.framing = framing_of(opts);
    reader->framer.on_document = on_document;
    reader->framer.arg = reader;
    return reader;
}

void ksettle__reader_free(ksettle__reader *reader)
{
    if (!reader)
        return;
    ksettle__framer_free(&reader->framer);
    ksettle__scratch_free(&reader->scratch);
    free(reader);
}

int ksettle__reader_feed(ksettle__reader *reader, const char *data, size_t size, bool ends_message,
                         ksettle_error **error)
{
    return ksettle__framer_feed(&reader->framer, (ksettle__span){data, size}, ends_message, error);
}

/* Read as an empty list, anything else would empty a cache. Some servers omit empty items. */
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
    ksettle__arena *arena = &reader->scratch.arena;
    const ksettle__field *fields = document->scan ? json_list_fields : list_metadata_fields;
    const ksettle__flaw *flaw;
    const int rc = ksettle__project(document, fields, &reader->list, arena, &flaw, error);
    if (rc)
        return rc;
    const char *why = flaw ? ksettle__flaw_text(flaw, arena) : reader->list.message;
    if (arena->failed)
        return KSETTLE__NOMEM(error);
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
