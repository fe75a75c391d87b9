#include "object/codec/target.h"

#include <string.h>

static const struct {
    uint8_t size;
    ksettle__flaw mistyped;
} types[] = {
    [KSETTLE__FIELD_BOOL] = {sizeof(bool), {.complaint = "is not true or false"}},
    [KSETTLE__FIELD_INT32] = {sizeof(int32_t), {.complaint = "is not a 32-bit whole number"}},
    [KSETTLE__FIELD_COUNT] = {sizeof(int32_t),
                              {.complaint = "is not a whole number from 0 to 2147483647"}},
    [KSETTLE__FIELD_INT64] = {sizeof(int64_t), {.complaint = "is not a 64-bit whole number"}},
    [KSETTLE__FIELD_TIME] = {sizeof(int64_t), {.complaint = "is not an RFC 3339 time"}},
    [KSETTLE__FIELD_TEXT] = {sizeof(char *), {.complaint = "is not a string"}},
    [KSETTLE__FIELD_RAW] = {sizeof(ksettle__span), {.complaint = "is not an object"}},
    [KSETTLE__FIELD_MESSAGE] = {0, {.complaint = "is not an object"}},
    [KSETTLE__FIELD_TEXTS] = {sizeof(void *), {.complaint = "is not a list of strings"}},
    [KSETTLE__FIELD_LIST] = {sizeof(void *), {.complaint = "is not a list of objects"}},
    [KSETTLE__FIELD_MAP] = {sizeof(void *), {.complaint = "is not a map of strings"}},
};

const ksettle__flaw *ksettle__flaw_mistyped(const ksettle__field *field)
{
    return &types[field->type].mistyped;
}

const ksettle__flaw *ksettle__flaw_within(const ksettle__field *field, const ksettle__flaw *inner,
                                          ksettle__arena *arena)
{
    ksettle__flaw *outer = inner ? ksettle__arena_take(arena, sizeof *outer) : NULL;
    if (!outer)
        return inner;
    *outer = (ksettle__flaw){.field = field, .inner = inner};
    return outer;
}

static void set_present(const ksettle__target *target, const ksettle__field *field, bool present)
{
    if (!target->has_presence || field->offset >= KSETTLE__PRESENCE_SIZE)
        return;
    const uint64_t bit = KSETTLE__PRESENCE_BIT(field->offset);
    uint64_t bits;
    memcpy(&bits, target->base, sizeof bits);
    bits = present ? bits | bit : bits & ~bit;
    memcpy(target->base, &bits, sizeof bits);
}

static void store(const ksettle__target *target, const ksettle__field *field, const void *value,
                  size_t size)
{
    memcpy(target->base + field->offset, value, size);
    set_present(target, field, true);
}

const ksettle__flaw *ksettle__target_set_number(const ksettle__target *target,
                                                const ksettle__field *field, int64_t value)
{
    if (field->type == KSETTLE__FIELD_BOOL) {
        const bool truth = value != 0;
        store(target, field, &truth, sizeof truth);
        return NULL;
    }
    if (types[field->type].size == sizeof value) {
        store(target, field, &value, sizeof value);
        return NULL;
    }
    if (value < (field->type == KSETTLE__FIELD_INT32 ? INT32_MIN : 0) || value > INT32_MAX)
        return ksettle__flaw_mistyped(field);
    const int32_t narrow = (int32_t)value;
    store(target, field, &narrow, sizeof narrow);
    return NULL;
}

void ksettle__target_set_text(const ksettle__target *target, const ksettle__field *field,
                              const char *text)
{
    store(target, field, &text, sizeof text);
}

void ksettle__target_set_raw(const ksettle__target *target, const ksettle__field *field,
                             ksettle__span raw)
{
    store(target, field, &raw, sizeof raw);
}

void *ksettle__target_append(const ksettle__target *target, const ksettle__field *field,
                             const ksettle__flaw **flaw)
{
    static const ksettle__flaw no_room = {.complaint = "has more than 65535 entries"};
    const size_t item_size = field->type == KSETTLE__FIELD_TEXTS ? sizeof(char *)
                             : field->type == KSETTLE__FIELD_MAP ? sizeof(ksettle__pair)
                                                                 : field->item_size;
    void *list;
    memcpy(&list, target->base + field->offset, sizeof list);
    const size_t count = ksettle__arena_count(list);
    void *item = NULL;
    if (count == KSETTLE__MAX_ENTRIES ||
        !(item = ksettle__arena_append(target->arena, &list, item_size))) {
        *flaw = &no_room;
        return NULL;
    }
    if (field->type == KSETTLE__FIELD_MAP)
        *(ksettle__pair *)item = (ksettle__pair){.key = "", .position = (uint32_t)count};
    store(target, field, &list, sizeof list);
    return item;
}

void ksettle__target_clear(const ksettle__target *target, const ksettle__field *field)
{
    if (field->type != KSETTLE__FIELD_MESSAGE) {
        memset(target->base + field->offset, 0, types[field->type].size);
        set_present(target, field, false);
        return;
    }
    for (const ksettle__field *inner = field->fields; inner->name; inner++)
        ksettle__target_clear(target, inner);
}

const ksettle__field *ksettle__field_named(const ksettle__field *fields, ksettle__span name)
{
    for (const ksettle__field *field = fields; field && field->name; field++) {
        if (field->name_size == name.size && *field->name == *name.data &&
            memcmp(field->name, name.data, name.size) == 0)
            return field;
    }
    return NULL;
}
