#include "object/codec/document.h"

#include "base/error.h"

#include <string.h>

bool ksettle__span_skip_space(ksettle__span *span)
{
    while (span->size > 0 && ksettle__json_is_space(*span->data))
        ksettle__span_advance(span, 1);
    return span->size > 0;
}

bool ksettle__span_is(ksettle__span span, const char *text)
{
    return span.size == strlen(text) && (span.size == 0 || memcmp(span.data, text, span.size) == 0);
}

int ksettle__scan_fail(ksettle__scan_state state, ksettle_error **error)
{
    switch (state) {
    case KSETTLE__SCAN_TOO_LARGE:
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "an object is larger than %d MiB",
                             KSETTLE__MAX_DOCUMENT_SIZE >> 20);
    case KSETTLE__SCAN_TOO_DEEP:
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "an object is nested more than %d levels deep",
                             KSETTLE__MAX_DEPTH);
    case KSETTLE__SCAN_BAD_BRACKET:
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: brackets do not match");
    case KSETTLE__SCAN_BAD_ESCAPE:
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: a backslash starts no escape");
    case KSETTLE__SCAN_BAD_CONTROL:
        return KSETTLE__FAIL(error, KSETTLE_EPROTO,
                             "invalid JSON: a control character in a string");
    default:
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: it is cut short");
    }
}

int ksettle__document_from_json(ksettle__document *document, ksettle__scan *scan,
                                ksettle__span text, ksettle_error **error)
{
    *document = (ksettle__document){.bytes = text, .scan = scan};
    if (!ksettle__span_skip_space(&text) || (*text.data != '{' && *text.data != '['))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "not a JSON object");
    ksettle__scan_start(scan);
    document->bytes = (ksettle__span){text.data, ksettle__scan_feed(scan, text.data, text.size)};
    document->scanned = text.data;
    if (scan->state != KSETTLE__SCAN_DONE)
        return ksettle__scan_fail(scan->state, error);
    ksettle__span_advance(&text, document->bytes.size);
    if (ksettle__span_skip_space(&text))
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid JSON: text follows the object");
    return 0;
}
