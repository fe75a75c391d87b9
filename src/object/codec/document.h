/* One object or event, with all its bytes in one place. */
#ifndef KSETTLE_CODEC_DOCUMENT_H
#define KSETTLE_CODEC_DOCUMENT_H

#include "object/codec/scan.h"

#include <ksettle/common.h>

typedef struct ksettle__span {
    const char *data;
    size_t size;
} ksettle__span;

typedef struct ksettle__document {
    ksettle__span bytes;
    const ksettle__scan *scan; /* of JSON, a finished scan; NULL for protobuf */
    const char *scanned;       /* where that scan started, which may be before `bytes` */
} ksettle__document;

/* Scans text that must be one JSON object or array. Fails with KSETTLE_EPROTO or ELIMIT. */
int ksettle__document_from_json(ksettle__document *document, ksettle__scan *scan,
                                ksettle__span text, ksettle_error **error);

/* The error for a scan in any state but DONE. */
int ksettle__scan_fail(ksettle__scan_state state, ksettle_error **error);

static inline bool ksettle__json_is_space(char byte)
{
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

static inline void ksettle__span_advance(ksettle__span *span, size_t count)
{
    span->data += count;
    span->size -= count;
}

/* Drops JSON's white space from the front. False if nothing is left. */
bool ksettle__span_skip_space(ksettle__span *span);

bool ksettle__span_is(ksettle__span span, const char *text);

#endif
