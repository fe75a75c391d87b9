#include "object/codec/framer.h"

#include "base/error.h"

#include <string.h>

static ksettle__span contents(const ksettle__buffer *buffer)
{
    return (ksettle__span){ksettle__buffer_text(buffer), buffer->size};
}

int ksettle__framer_store(ksettle__buffer *buffer, ksettle__span bytes, ksettle_error **error)
{
    if (bytes.size > KSETTLE__MAX_DOCUMENT_SIZE - buffer->size)
        return ksettle__scan_fail(KSETTLE__SCAN_TOO_LARGE, error);
    return ksettle__buffer_append(buffer, bytes.data, bytes.size) ? 0 : KSETTLE__NOMEM(error);
}

int ksettle__framer_gather(ksettle__framer *framer, ksettle__span *chunk, size_t size, bool last,
                           ksettle__span *whole, ksettle_error **error)
{
    const ksettle__span part = {chunk->data, size};
    ksettle__span_advance(chunk, size);
    *whole = (ksettle__span){0};
    if (last && framer->pending.size == 0 && size <= KSETTLE__MAX_DOCUMENT_SIZE) {
        *whole = part;
        return 0;
    }
    const int rc = ksettle__framer_store(&framer->pending, part, error);
    if (!rc && last)
        *whole = contents(&framer->pending);
    return rc;
}

/* A protobuf event starts with what looks like a line feed, but no brace follows that. */
static int deliver_message(ksettle__framer *framer, ksettle__span message, ksettle_error **error)
{
    ksettle__document document = {.bytes = message};
    if (!ksettle__span_skip_space(&message))
        return 0;
    const int rc = *message.data == '{'
                       ? ksettle__document_from_json(&document, &framer->scan, message, error)
                       : 0;
    return rc ? rc : framer->on_document(&document, framer->arg, error);
}

static int feed_message(ksettle__framer *framer, ksettle__span chunk, bool ends_message,
                        ksettle_error **error)
{
    ksettle__span message;
    int rc = ksettle__framer_gather(framer, &chunk, chunk.size, ends_message, &message, error);
    if (rc || !message.data)
        return rc;
    rc = deliver_message(framer, message, error);
    ksettle__buffer_recycle(&framer->pending);
    return rc;
}

int ksettle__framer_feed(ksettle__framer *framer, ksettle__span chunk, bool ends_message,
                         ksettle_error **error)
{
    static int (*const steps[])(ksettle__framer *, ksettle__span *, ksettle_error **) = {
        [KSETTLE__FRAMING_JSON_LIST] = ksettle__framer_step_json_list,
        [KSETTLE__FRAMING_JSON_STREAM] = ksettle__framer_step_json,
        [KSETTLE__FRAMING_PROTOBUF_LIST] = ksettle__framer_step_protobuf_list,
        [KSETTLE__FRAMING_PROTOBUF_STREAM] = ksettle__framer_step_protobuf,
    };
    if (framer->framing == KSETTLE__FRAMING_MESSAGES)
        return feed_message(framer, chunk.data ? chunk : (ksettle__span){"", 0}, ends_message,
                            error);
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
