#include "base/error.h"
#include "object/codec/framer.h"
#include "object/codec/json.h"

static int refuse_start(char first, ksettle_error **error)
{
    return KSETTLE__FAIL(error, KSETTLE_EPROTO, "the reply has %s where a JSON object should be",
                         first == '<' ? "HTML" : "other text");
}

int ksettle__framer_step_json(ksettle__framer *framer, ksettle__span *chunk, ksettle_error **error)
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
    int rc = ksettle__framer_gather(framer, chunk, size, !framer->in_document, &whole, error);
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

static void follow_string(ksettle__json_list *list, char byte, size_t offset)
{
    list->in_string = list->in_escape || byte != '"';
    list->in_escape = !list->in_escape && byte == '\\';
    list->string_end = offset;
}

/* Follows the byte that was just added to the outline, far enough to see the items begin. */
static int follow_outline(ksettle__framer *framer, char byte, ksettle_error **error)
{
    ksettle__json_list *list = &framer->json;
    if (list->in_string) {
        follow_string(list, byte, framer->outline.size - 1);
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
    const int rc = ksettle__framer_store(&framer->outline, (ksettle__span){&byte, 1}, error);
    return rc ? rc : follow_outline(framer, byte, error);
}

int ksettle__framer_step_json_list(ksettle__framer *framer, ksettle__span *chunk,
                                   ksettle_error **error)
{
    ksettle__json_list *list = &framer->json;
    if (framer->in_document)
        return ksettle__framer_step_json(framer, chunk, error);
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
        return ksettle__framer_step_json(framer, chunk, error);
    }
    if (*chunk->data != ',')
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: no comma follows an item");
    ksettle__span_advance(chunk, 1);
    list->place = KSETTLE__BEFORE_NEXT_ITEM;
    return 0;
}
