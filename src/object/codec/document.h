/* One object or event, with all its bytes in one place. */
#ifndef KSETTLE_CODEC_DOCUMENT_H
#define KSETTLE_CODEC_DOCUMENT_H

#include "object/codec/scan.h"
#include "object/codec/span.h"

typedef struct ksettle__document {
    ksettle__span bytes;
    const ksettle__scan *scan; /* of JSON, a finished scan; NULL for protobuf */
    const char *scanned;       /* where that scan started, which may be before `bytes` */
} ksettle__document;

static inline bool ksettle__json_is_space(char byte)
{
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t');
}

/* Drops JSON's white space from the front. False if nothing is left. */
static inline bool ksettle__span_skip_space(ksettle__span *span)
{
    while (span->size > 0 && ksettle__json_is_space(*span->data))
        ksettle__span_advance(span, 1);
    return span->size > 0;
}

#endif
