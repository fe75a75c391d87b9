/*
 * Cuts a list or a watch into documents as its bytes arrive. A document is handed over where it
 * lies, and copied only if the end of a chunk cuts it.
 */
#ifndef KSETTLE_CODEC_FRAMER_H
#define KSETTLE_CODEC_FRAMER_H

#include "base/buffer.h"
#include "object/codec/protobuf.h"

typedef enum ksettle__framing {
    KSETTLE__FRAMING_JSON_LIST,
    KSETTLE__FRAMING_JSON_STREAM,     /* objects, one after another */
    KSETTLE__FRAMING_PROTOBUF_LIST,   /* in an envelope */
    KSETTLE__FRAMING_PROTOBUF_STREAM, /* messages, each after its size in 4 bytes */
    KSETTLE__FRAMING_MESSAGES,        /* the caller knows the ends; either format */
} ksettle__framing;

/* The document is borrowed. A failure ends the feed. */
typedef int (*ksettle__document_fn)(const ksettle__document *document, void *arg,
                                    ksettle_error **error);

typedef struct ksettle__json_list {
    enum {
        KSETTLE__OUTSIDE_ITEMS,
        KSETTLE__BEFORE_FIRST_ITEM,
        KSETTLE__BEFORE_NEXT_ITEM,
        KSETTLE__AFTER_ITEM,
    } place;
    size_t depth;
    size_t string_start; /* of the latest string in the outline */
    size_t string_end;
    bool in_string;
    bool in_escape;
} ksettle__json_list;

typedef struct ksettle__protobuf_list {
    ksettle__wire_head head; /* of the field that is being read */
    uint64_t content_left;   /* of the envelope's content, after that field */
    bool past_magic;
    bool in_body;
    bool in_content;
} ksettle__protobuf_list;

/* Set the first three members and zero the rest. */
typedef struct ksettle__framer {
    ksettle__framing framing;
    ksettle__document_fn on_document;
    void *arg;

    ksettle__buffer pending; /* the start of what a chunk's end has cut */
    size_t frame_size;       /* in a protobuf stream, once it is known */
    bool in_document;

    ksettle__buffer outline; /* a JSON list without its items, or the metadata of a protobuf one */
    ksettle__buffer kind;    /* of a protobuf list */
    bool names_items;        /* a JSON list has the key */
    bool has_items;          /* it has their array, or an envelope has its content */
    ksettle__json_list json;
    ksettle__protobuf_list protobuf;
    ksettle__scan scan;
} ksettle__framer;

/* Fails with KSETTLE_EPROTO, ELIMIT or ENOMEM, or as the callback does. */
int ksettle__framer_feed(ksettle__framer *framer, ksettle__span chunk, bool ends_message,
                         ksettle_error **error);

/* Fails if the input was cut short. Of a list, gives the outline, which the framer owns. */
int ksettle__framer_finish(ksettle__framer *framer, ksettle__document *outline,
                           ksettle_error **error);

void ksettle__framer_free(ksettle__framer *framer);

/* Whether the name of a kind ends in "List". */
bool ksettle__kind_is_list(ksettle__span kind);

#endif
