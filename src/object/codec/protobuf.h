/* The protobuf wire format, and the envelope that Kubernetes puts around it. */
#ifndef KSETTLE_CODEC_PROTOBUF_H
#define KSETTLE_CODEC_PROTOBUF_H

#include "object/codec/document.h"

#define KSETTLE__PROTOBUF_MAGIC "k8s" /* with its NUL */

enum {
    KSETTLE__WIRE_VARINT = 0,
    KSETTLE__WIRE_FIXED64 = 1,
    KSETTLE__WIRE_BYTES = 2,
    KSETTLE__WIRE_FIXED32 = 5,
    KSETTLE__WIRE_LONGEST_HEAD = 20, /* a tag and a value, of 10 bytes each */
};

/* The fields of the envelope, runtime.Unknown. */
enum {
    KSETTLE__ENVELOPE_TYPE = 1,
    KSETTLE__ENVELOPE_CONTENT = 2,
    KSETTLE__TYPE_KIND = 2, /* in that type, a runtime.TypeMeta */
};

/* The start of a field. */
typedef struct ksettle__wire_head {
    uint64_t number;
    uint64_t value;     /* of a varint */
    uint64_t body_size; /* how many bytes follow */
    uint32_t type;
} ksettle__wire_head;

/* These take from the front of `message`. False if it is cut short or malformed. */
bool ksettle__wire_take_head(ksettle__span *message, ksettle__wire_head *head);

static inline bool ksettle__wire_take_field(ksettle__span *message, ksettle__wire_head *head,
                                            ksettle__span *body)
{
    /* Most fields are short strings or small numbers, whose head is two bytes. */
    const uint8_t *bytes = (const uint8_t *)message->data;
    if (message->size >= 2 && (bytes[0] & 0x85) == 0 && bytes[0] >> 3 != 0 && bytes[1] < 0x80) {
        *head = (ksettle__wire_head){.number = bytes[0] >> 3, .type = bytes[0] & 7};
        if (head->type == KSETTLE__WIRE_BYTES)
            head->body_size = bytes[1];
        else
            head->value = bytes[1];
        ksettle__span_advance(message, 2);
    } else if (!ksettle__wire_take_head(message, head)) {
        return false;
    }
    if (head->body_size > message->size)
        return false;
    *body = (ksettle__span){message->data, (size_t)head->body_size};
    ksettle__span_advance(message, body->size);
    return true;
}

/* The last string or message with that number; empty if there is none. False if malformed. */
bool ksettle__wire_find(ksettle__span message, uint32_t number, ksettle__span *body);

/* False unless `bytes` is the magic number and an envelope. */
bool ksettle__envelope_open(ksettle__span bytes, ksettle__span *kind, ksettle__span *content);

#endif
