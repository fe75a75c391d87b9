#include "object/codec/protobuf.h"

#include <string.h>

enum {
    LONGEST_VARINT = 10
};

static bool take_varint(ksettle__span *message, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < LONGEST_VARINT && i < message->size; i++) {
        const uint8_t byte = (uint8_t)message->data[i];
        sum |= (uint64_t)(byte & 0x7F) << 7 * i;
        if (byte < 0x80) {
            *value = sum;
            ksettle__span_advance(message, i + 1);
            return true;
        }
    }
    return false;
}

bool ksettle__wire_take_head(ksettle__span *message, ksettle__wire_head *head)
{
    uint64_t tag;
    if (!take_varint(message, &tag) || tag >> 3 == 0)
        return false;
    *head = (ksettle__wire_head){.number = tag >> 3, .type = tag & 7};
    switch (head->type) {
    case KSETTLE__WIRE_VARINT:
        return take_varint(message, &head->value);
    case KSETTLE__WIRE_BYTES:
        return take_varint(message, &head->body_size);
    case KSETTLE__WIRE_FIXED64:
        head->body_size = sizeof(uint64_t);
        return true;
    case KSETTLE__WIRE_FIXED32:
        head->body_size = sizeof(uint32_t);
        return true;
    default:
        return false;
    }
}

bool ksettle__wire_find(ksettle__span message, uint32_t number, ksettle__span *body)
{
    *body = (ksettle__span){"", 0};
    while (message.size > 0) {
        ksettle__wire_head head;
        ksettle__span next;
        if (!ksettle__wire_take_field(&message, &head, &next))
            return false;
        if (head.number != number)
            continue;
        if (head.type != KSETTLE__WIRE_BYTES)
            return false;
        *body = next;
    }
    return true;
}

bool ksettle__envelope_open(ksettle__span bytes, ksettle__span *kind, ksettle__span *content)
{
    const size_t magic_size = sizeof KSETTLE__PROTOBUF_MAGIC;
    if (bytes.size < magic_size || memcmp(bytes.data, KSETTLE__PROTOBUF_MAGIC, magic_size) != 0)
        return false;
    ksettle__span_advance(&bytes, magic_size);
    ksettle__span type;
    return ksettle__wire_find(bytes, KSETTLE__ENVELOPE_TYPE, &type) &&
           ksettle__wire_find(type, KSETTLE__TYPE_KIND, kind) &&
           ksettle__wire_find(bytes, KSETTLE__ENVELOPE_CONTENT, content);
}
