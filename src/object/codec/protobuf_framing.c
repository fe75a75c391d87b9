#include "base/error.h"
#include "base/macros.h"
#include "object/codec/framer.h"

#include <string.h>

enum {
    FRAME_HEAD_SIZE = 4,
    LIST_METADATA = 1,
    LIST_ITEMS = 2,
};

/* Gathers until `size` bytes are together. */
static int gather_exactly(ksettle__framer *framer, ksettle__span *chunk, uint64_t size,
                          ksettle__span *whole, ksettle_error **error)
{
    *whole = (ksettle__span){0};
    if (size > KSETTLE__MAX_DOCUMENT_SIZE)
        return ksettle__scan_fail(KSETTLE__SCAN_TOO_LARGE, error);
    const size_t missing = (size_t)size - framer->pending.size;
    return ksettle__framer_gather(framer, chunk, KSETTLE__MIN(missing, chunk->size),
                                  missing <= chunk->size, whole, error);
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

int ksettle__framer_step_protobuf(ksettle__framer *framer, ksettle__span *chunk,
                                  ksettle_error **error)
{
    const size_t size = framer->in_document ? framer->frame_size : FRAME_HEAD_SIZE;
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

static int refuse(ksettle_error **error)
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
    return framer->protobuf.past_magic ? 0 : refuse(error);
}

/* The envelope's content is entered, not gathered. What is not a list must yield no items. */
static int enter_content(ksettle__framer *framer, ksettle_error **error)
{
    const ksettle__buffer *kind = &framer->kind;
    if (framer->has_items || framer->protobuf.head.type != KSETTLE__WIRE_BYTES)
        return refuse(error);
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
    if (list->in_content ? number > LIST_ITEMS : number != KSETTLE__ENVELOPE_TYPE)
        return 0;
    if (list->head.type != KSETTLE__WIRE_BYTES)
        return refuse(error);
    if (list->in_content && number == LIST_METADATA)
        return ksettle__framer_store(&framer->outline, body, error);
    if (list->in_content)
        return framer->on_document(&(ksettle__document){.bytes = body}, framer->arg, error);
    ksettle__span kind;
    return ksettle__envelope_kind(body, &kind) ? ksettle__framer_store(&framer->kind, kind, error)
                                               : refuse(error);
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

static int start_field(ksettle__framer *framer, size_t head_size, ksettle_error **error)
{
    ksettle__protobuf_list *list = &framer->protobuf;
    list->in_content = list->content_left > 0;
    if (list->in_content) {
        if (head_size > list->content_left || list->head.body_size > list->content_left - head_size)
            return refuse(error);
        list->content_left -= head_size + list->head.body_size;
    } else if (list->head.number == KSETTLE__ENVELOPE_CONTENT) {
        return enter_content(framer, error);
    }
    list->in_body = true;
    return 0;
}

/* A head's size shows only at its end, so it is tried after each byte. */
static int step_head(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
{
    ksettle__span unused;
    int rc = ksettle__framer_gather(framer, chunk, 1, false, &unused, error);
    if (rc)
        return rc;
    const size_t size = framer->pending.size;
    ksettle__span bytes = {framer->pending.data, size};
    if (!ksettle__wire_take_head(&bytes, &framer->protobuf.head))
        return size < KSETTLE__WIRE_LONGEST_HEAD ? 0 : refuse(error);
    ksettle__buffer_recycle(&framer->pending);
    rc = start_field(framer, size, error);
    return !rc && framer->protobuf.in_body ? step_body(framer, chunk, error) : rc;
}

int ksettle__framer_step_protobuf_list(ksettle__framer *framer, ksettle__span *chunk,
                                       ksettle_error **error)
{
    if (!framer->protobuf.past_magic)
        return step_magic(framer, chunk, error);
    return framer->protobuf.in_body ? step_body(framer, chunk, error)
                                    : step_head(framer, chunk, error);
}
