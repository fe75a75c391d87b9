#include "object/codec/protobuf.h"
#include "object/codec/target.h"

enum {
    TIME_SECONDS = 1,
    ENTRY_KEY = 1,
    ENTRY_VALUE = 2,
};

static const ksettle__field *field_numbered(const ksettle__field *fields, uint64_t number)
{
    for (const ksettle__field *field = fields; field->name; field++) {
        if (field->number == number)
            return field;
    }
    return NULL;
}

static const char *text_of(ksettle__span bytes, const ksettle__target *target)
{
    return ksettle__arena_text(target->arena, bytes.data, bytes.size);
}

static const ksettle__flaw *read_varint(uint64_t value, const ksettle__field *field,
                                        const ksettle__target *target)
{
    if (field->type != KSETTLE__FIELD_BOOL && !ksettle__field_is_integer(field))
        return ksettle__flaw_mistyped(field);
    if (value == 0 && !field->keeps_zero) {
        ksettle__target_clear(target, field);
        return NULL;
    }
    return ksettle__target_set_number(
        target, field, field->type == KSETTLE__FIELD_BOOL ? value != 0 : (int64_t)value);
}

/* An empty message is the time that JSON writes as null. */
static bool read_time(ksettle__span time, const ksettle__field *field,
                      const ksettle__target *target)
{
    while (time.size > 0) {
        ksettle__wire_head head;
        ksettle__span body;
        if (!ksettle__wire_take_field(&time, &head, &body))
            return false;
        if (head.number == TIME_SECONDS)
            ksettle__target_set_number(target, field, (int64_t)head.value);
    }
    return true;
}

static bool read_entry(ksettle__span entry, const ksettle__field *field,
                       const ksettle__target *target, const ksettle__flaw **flaw)
{
    ksettle__span key = {"", 0};
    ksettle__span value = {"", 0};
    while (entry.size > 0) {
        ksettle__wire_head head;
        ksettle__span body;
        if (!ksettle__wire_take_field(&entry, &head, &body) ||
            (head.number <= ENTRY_VALUE && head.type != KSETTLE__WIRE_BYTES))
            return false;
        if (head.number == ENTRY_KEY)
            key = body;
        else if (head.number == ENTRY_VALUE)
            value = body;
    }
    ksettle__pair *pair = ksettle__field_named(field->fields, key)
                              ? NULL
                              : ksettle__target_append(target, field, flaw);
    if (pair) {
        pair->key = text_of(key, target);
        pair->value = text_of(value, target);
    }
    return true;
}

static bool read_item(ksettle__span body, const ksettle__field *field,
                      const ksettle__target *target, const ksettle__flaw **flaw)
{
    const ksettle__target item = {.base = ksettle__target_append(target, field, flaw),
                                  .arena = target->arena,
                                  .has_presence = field->has_presence};
    if (item.base && field->type == KSETTLE__FIELD_LIST)
        return ksettle__project_protobuf(body, field->fields, &item, flaw);
    if (item.base)
        *(const char **)(void *)item.base = text_of(body, target);
    return true;
}

static bool read_bytes(ksettle__span body, const ksettle__field *field,
                       const ksettle__target *target, const ksettle__flaw **flaw)
{
    switch (field->type) {
    case KSETTLE__FIELD_TEXT:
        if (body.size > 0 || field->keeps_zero)
            ksettle__target_set_text(target, field, text_of(body, target));
        else
            ksettle__target_clear(target, field);
        return true;
    case KSETTLE__FIELD_RAW:
        ksettle__target_set_raw(target, field, body);
        return true;
    case KSETTLE__FIELD_TIME:
        return read_time(body, field, target);
    case KSETTLE__FIELD_MESSAGE:
        return ksettle__project_protobuf(body, field->fields, target, flaw);
    case KSETTLE__FIELD_TEXTS:
    case KSETTLE__FIELD_LIST:
        return read_item(body, field, target, flaw);
    case KSETTLE__FIELD_MAP:
        return read_entry(body, field, target, flaw);
    default:
        *flaw = ksettle__flaw_mistyped(field);
        return true;
    }
}

bool ksettle__project_protobuf(ksettle__span message, const ksettle__field *fields,
                               const ksettle__target *target, const ksettle__flaw **flaw)
{
    *flaw = NULL;
    while (message.size > 0) {
        ksettle__wire_head head;
        ksettle__span body;
        if (!ksettle__wire_take_field(&message, &head, &body))
            return false;
        const ksettle__field *field = field_numbered(fields, head.number);
        if (!field)
            continue;
        const ksettle__flaw *found = NULL;
        if (head.type == KSETTLE__WIRE_VARINT)
            found = read_varint(head.value, field, target);
        else if (head.type != KSETTLE__WIRE_BYTES)
            found = ksettle__flaw_mistyped(field);
        else if (!read_bytes(body, field, target, &found))
            return false;
        if (found && !*flaw)
            *flaw = ksettle__flaw_within(field, found, target->arena);
    }
    return true;
}
