/*
 * Each framing is a state machine, whose step takes at least one byte from the front of a chunk.
 *
 * A JSON stream is between documents or inside one, whose end the scan finds. A JSON list is also
 * outside its items or among them. What lies outside them is collected as the outline, and parsed
 * at the end, so the items need not be held.
 *
 * A protobuf stream alternates between a size and a message. A protobuf list starts with the magic
 * number, and then alternates between the head and the body of a field: first of the envelope, and
 * then of the list inside it.
 */
#include "object/codec/framer.h"

#include "base/error.h"
#include "base/macros.h"
#include "object/codec/json.h"

#include <assert.h>
#include <string.h>

enum {
    FRAME_HEAD_SIZE = 4,
    LIST_METADATA = 1,
    LIST_ITEMS = 2,
};

static ksettle__span contents(const ksettle__buffer *buffer)
{
    return (ksettle__span){ksettle__buffer_text(buffer), buffer->size};
}

/* Appends within the limit on a document's size. */
static int store(ksettle__buffer *buffer, ksettle__span bytes, ksettle_error **error)
{
    if (bytes.size > KSETTLE__MAX_DOCUMENT_SIZE - buffer->size)
        return ksettle__scan_fail(KSETTLE__SCAN_TOO_LARGE, error);
    if (!ksettle__buffer_append(buffer, bytes.data, bytes.size))
        return KSETTLE__NOMEM(error);
    return 0;
}

/*
 * Moves `size` bytes from `chunk` to what is pending. If they are the last, `whole` receives it
 * all, until `pending` is recycled; otherwise its data is NULL.
 */
static int gather(ksettle__framer *framer, ksettle__span *chunk, size_t size, bool last,
                  ksettle__span *whole, ksettle_error **error)
{
    assert(size <= chunk->size);
    const ksettle__span part = {chunk->data, size};
    ksettle__span_advance(chunk, size);
    *whole = (ksettle__span){0};
    if (last && framer->pending.size == 0 && size <= KSETTLE__MAX_DOCUMENT_SIZE) {
        *whole = part;
        return 0;
    }
    const int rc = store(&framer->pending, part, error);
    if (!rc && last)
        *whole = contents(&framer->pending);
    return rc;
}

/* JSON. */

static int refuse_start(char first, ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply has %s where a JSON object should be",
                         first == '<' ? "HTML" : "other text");
}

static int step_json(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__scan *scan = &framer->scan;
    if (!framer->in_document) {
        if (!ksettle__span_skip_space(chunk))
            return 0;
        if (*chunk->data != '{')
            return refuse_start(*chunk->data, error);
        ksettle__scan_start(scan);
    }
    const size_t size = ksettle__scan_feed(scan, chunk->data, chunk->size);
    if (scan->state > KSETTLE__SCAN_DONE)
        return ksettle__scan_fail(scan->state, error);
    framer->in_document = scan->state == KSETTLE__SCAN_UNFINISHED;

    ksettle__span whole;
    int rc = gather(framer, chunk, size, !framer->in_document, &whole, error);
    if (rc || !whole.data)
        return rc;
    rc = framer->on_document(&(ksettle__document){whole, scan, whole.data}, framer->arg, error);
    ksettle__buffer_recycle(&framer->pending);
    return rc;
}

/* The outline has not been scanned yet, but any backslash in it has its byte after it. */
static bool latest_key_is_items(const ksettle__framer *framer)
{
    const ksettle__json_list *list = &framer->json;
    const ksettle__span key = {framer->outline.data + list->string_start,
                               list->string_end - list->string_start};
    return list->depth == 1 && ksettle__json_means(key, "items");
}

/* Follows the byte that was just added to the outline, far enough to see the items begin. */
static int follow_outline(ksettle__framer *framer, char byte, ksettle_error **error)
{
    ksettle__json_list *list = &framer->json;
    if (list->in_string) {
        list->in_string = list->in_escape || byte != '"';
        list->in_escape = !list->in_escape && byte == '\\';
        list->string_end = framer->outline.size - 1;
    } else if (byte == '"') {
        list->in_string = true;
        list->string_start = framer->outline.size;
    } else if (byte == ':' && latest_key_is_items(framer)) {
        if (framer->names_items)
            return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the list names its items twice");
        framer->names_items = true;
    } else if (byte == '[' || byte == '{') {
        if (byte == '[' && latest_key_is_items(framer)) {
            list->place = KSETTLE__BEFORE_FIRST_ITEM;
            framer->has_items = true;
        }
        if (++list->depth > KSETTLE__MAX_DEPTH)
            return ksettle__scan_fail(KSETTLE__SCAN_TOO_DEEP, error);
    } else if (byte == ']' || byte == '}') {
        list->depth--;
    }
    return 0;
}

static int step_outline(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    if (framer->json.depth == 0) {
        if (!ksettle__span_skip_space(chunk))
            return 0;
        if (framer->outline.size > 0)
            return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: text follows the list");
        if (*chunk->data != '{')
            return refuse_start(*chunk->data, error);
    }
    const char byte = *chunk->data;
    ksettle__span_advance(chunk, 1);
    const int rc = store(&framer->outline, (ksettle__span){&byte, 1}, error);
    if (rc)
        return rc;
    return follow_outline(framer, byte, error);
}

static int step_json_list(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__json_list *list = &framer->json;
    assert(!framer->in_document || list->place == KSETTLE__AFTER_ITEM);
    if (framer->in_document)
        return step_json(framer, chunk, error);
    if (list->place == KSETTLE__OUTSIDE_ITEMS)
        return step_outline(framer, chunk, error);
    if (!ksettle__span_skip_space(chunk))
        return 0;
    if (*chunk->data == ']' && list->place != KSETTLE__BEFORE_NEXT_ITEM) {
        list->place = KSETTLE__OUTSIDE_ITEMS;
        return step_outline(framer, chunk, error);
    }
    if (list->place != KSETTLE__AFTER_ITEM) {
        list->place = KSETTLE__AFTER_ITEM;
        return step_json(framer, chunk, error);
    }
    if (*chunk->data != ',')
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: no comma follows an item");
    ksettle__span_advance(chunk, 1);
    list->place = KSETTLE__BEFORE_NEXT_ITEM;
    return 0;
}

/* Protobuf. */

/* Gathers until `size` bytes are together. */
static int gather_exactly(ksettle__framer *framer, ksettle__span *chunk, uint64_t size,
                          ksettle__span *whole, ksettle_error **error)
{
    *whole = (ksettle__span){0};
    if (size > KSETTLE__MAX_DOCUMENT_SIZE)
        return ksettle__scan_fail(KSETTLE__SCAN_TOO_LARGE, error);
    assert(framer->pending.size <= size);
    const size_t missing = (size_t)size - framer->pending.size;
    return gather(framer, chunk, KSETTLE__MIN(missing, chunk->size), missing <= chunk->size, whole,
                  error);
}

static int read_frame_head(ksettle__framer *framer, ksettle__span head, ksettle_error **error)
{
    framer->frame_size = 0;
    for (size_t i = 0; i < head.size; i++)
        framer->frame_size = framer->frame_size << 8 | (uint8_t)head.data[i];
    if (*head.data == '<' || *head.data == '{')
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply has text where protobuf should be");
    if (framer->frame_size > KSETTLE__MAX_DOCUMENT_SIZE)
        return ksettle__scan_fail(KSETTLE__SCAN_TOO_LARGE, error);
    framer->in_document = framer->frame_size > 0;
    return 0;
}

static int step_protobuf(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    size_t size = FRAME_HEAD_SIZE;
    if (framer->in_document)
        size = framer->frame_size;
    ksettle__span whole;
    int rc = gather_exactly(framer, chunk, size, &whole, error);
    if (rc || !whole.data)
        return rc;
    if (framer->in_document) {
        framer->in_document = false;
        rc = framer->on_document(&(ksettle__document){.bytes = whole}, framer->arg, error);
    } else {
        rc = read_frame_head(framer, whole, error);
    }
    ksettle__buffer_recycle(&framer->pending);
    return rc;
}

static int refuse_list(ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is not a protobuf list");
}

static int step_magic(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__span magic;
    const int rc = gather_exactly(framer, chunk, sizeof KSETTLE__PROTOBUF_MAGIC, &magic, error);
    if (rc || !magic.data)
        return rc;
    framer->protobuf.past_magic = memcmp(magic.data, KSETTLE__PROTOBUF_MAGIC, magic.size) == 0;
    ksettle__buffer_recycle(&framer->pending);
    if (!framer->protobuf.past_magic)
        return refuse_list(error);
    return 0;
}

/* The envelope's content is entered, not gathered. What is not a list must yield no items. */
static int enter_content(ksettle__framer *framer, ksettle_error **error)
{
    const ksettle__buffer *kind = &framer->kind;
    if (framer->has_items || framer->protobuf.head.type != KSETTLE__WIRE_BYTES)
        return refuse_list(error);
    if (!ksettle__kind_is_list((ksettle__span){kind->data, kind->size}))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "the reply is not a list: its kind is \"%.63s\"",
                             ksettle__buffer_text(kind));
    framer->has_items = true;
    framer->protobuf.content_left = framer->protobuf.head.body_size;
    return 0;
}

static int use_body(ksettle__framer *framer, ksettle__span body, ksettle_error **error)
{
    const ksettle__protobuf_list *list = &framer->protobuf;
    const uint64_t number = list->head.number;
    if ((list->in_content && number > LIST_ITEMS) ||
        (!list->in_content && number != KSETTLE__ENVELOPE_TYPE))
        return 0;
    if (list->head.type != KSETTLE__WIRE_BYTES)
        return refuse_list(error);
    if (list->in_content && number == LIST_METADATA)
        return store(&framer->outline, body, error);
    if (list->in_content)
        return framer->on_document(&(ksettle__document){.bytes = body}, framer->arg, error);
    ksettle__span kind;
    if (!ksettle__wire_find(body, KSETTLE__TYPE_KIND, &kind))
        return refuse_list(error);
    return store(&framer->kind, kind, error);
}

static int step_body(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__span body;
    int rc = gather_exactly(framer, chunk, framer->protobuf.head.body_size, &body, error);
    if (rc || !body.data)
        return rc;
    framer->protobuf.in_body = false;
    rc = use_body(framer, body, error);
    ksettle__buffer_recycle(&framer->pending);
    return rc;
}

/* A head's size shows only at its end, so it is tried after each byte. */
static int step_head(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__span unused;
    int rc = gather(framer, chunk, 1, false, &unused, error);
    if (rc)
        return rc;
    const size_t size = framer->pending.size;
    ksettle__span bytes = {framer->pending.data, size};
    ksettle__protobuf_list *list = &framer->protobuf;
    if (!ksettle__wire_take_head(&bytes, &list->head)) {
        if (size >= KSETTLE__WIRE_LONGEST_HEAD)
            return refuse_list(error);
        return 0;
    }
    ksettle__buffer_recycle(&framer->pending);

    list->in_content = list->content_left > 0;
    if (list->in_content) {
        if (size > list->content_left || list->head.body_size > list->content_left - size)
            return refuse_list(error);
        list->content_left -= size + list->head.body_size;
    } else if (list->head.number == KSETTLE__ENVELOPE_CONTENT) {
        return enter_content(framer, error);
    }
    list->in_body = true;
    return step_body(framer, chunk, error);
}

static int step_protobuf_list(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    if (!framer->protobuf.past_magic)
        return step_magic(framer, chunk, error);
    if (framer->protobuf.in_body)
        return step_body(framer, chunk, error);
    return step_head(framer, chunk, error);
}

static int feed_message(ksettle__framer *framer, ksettle__span chunk, bool ends_message,
                        ksettle_error **error)
{
    if (!chunk.data)
        chunk = (ksettle__span){"", 0};
    ksettle__span message;
    int rc = gather(framer, &chunk, chunk.size, ends_message, &message, error);
    if (rc || !message.data)
        return rc;

    /* A protobuf event starts with what looks like a line feed, but no brace follows that. */
    ksettle__document document = {.bytes = message};
    const bool has_content = ksettle__span_skip_space(&message);
    if (has_content && *message.data == '{')
        rc = ksettle__document_from_json(&document, &framer->scan, message, error);
    if (has_content && !rc)
        rc = framer->on_document(&document, framer->arg, error);
    ksettle__buffer_recycle(&framer->pending);
    return rc;
}

int ksettle__framer_feed(ksettle__framer *framer, ksettle__span chunk, bool ends_message,
                         ksettle_error **error)
{
    static int (*const steps[])(ksettle__framer *, ksettle__span *, ksettle_error **) = {
        [KSETTLE__FRAMING_JSON_LIST] = step_json_list,
        [KSETTLE__FRAMING_JSON_STREAM] = step_json,
        [KSETTLE__FRAMING_PROTOBUF_LIST] = step_protobuf_list,
        [KSETTLE__FRAMING_PROTOBUF_STREAM] = step_protobuf,
    };
    assert(framer->on_document && framer->framing <= KSETTLE__FRAMING_MESSAGES);
    if (framer->framing == KSETTLE__FRAMING_MESSAGES)
        return feed_message(framer, chunk, ends_message, error);
    int rc = 0;
    while (!rc && chunk.size > 0)
        rc = steps[framer->framing](framer, &chunk, error);
    return rc;
}

int ksettle__framer_finish(ksettle__framer *framer, ksettle__document *outline,
                           ksettle_error **error)
{
    *outline = (ksettle__document){.bytes = contents(&framer->outline)};
    if (framer->pending.size > 0 || framer->in_document || framer->json.depth > 0 ||
        framer->protobuf.in_body || framer->protobuf.content_left > 0)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply was cut short");
    if (framer->framing != KSETTLE__FRAMING_JSON_LIST)
        return 0;
    if (framer->outline.size == 0)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply is empty, not a list");
    return ksettle__document_from_json(outline, &framer->scan, outline->bytes, error);
}

void ksettle__framer_free(ksettle__framer *framer)
{
    ksettle__buffer_free(&framer->pending);
    ksettle__buffer_free(&framer->outline);
    ksettle__buffer_free(&framer->kind);
}

bool ksettle__kind_is_list(ksettle__span kind)
{
    static const char suffix[] = "List";
    if (kind.size > strlen(suffix))
        ksettle__span_advance(&kind, kind.size - strlen(suffix));
    return ksettle__span_is(kind, suffix);
}
