#include "base/time.h"
#include "object/codec/json.h"
#include "object/codec/target.h"

#include <string.h>

static const ksettle__flaw *read_value(ksettle__json *json, const ksettle__field *field,
                                       const ksettle__target *target);

/* Empty without memory. */
static ksettle__span unescaped(ksettle__span raw, ksettle__arena *arena)
{
    char *text = ksettle__arena_take(arena, raw.size + 1);
    if (!text)
        return (ksettle__span){"", 0};
    char *end = ksettle__json_unescape(text, raw, "\xEF\xBF\xBD");
    *end = '\0';
    return (ksettle__span){text, (size_t)(end - text)};
}

static ksettle__span read_text(ksettle__json *json, ksettle__arena *arena)
{
    return unescaped(ksettle__json_string(json), arena);
}

static const ksettle__field *find_field(const ksettle__field *fields, ksettle__span key)
{
    const ksettle__field *field = ksettle__field_named(fields, key);
    if (field || !fields || !memchr(key.data, '\\', key.size))
        return field;
    for (field = fields; field->name; field++) {
        if (ksettle__json_means(key, field->name))
            return field;
    }
    return NULL;
}

static const ksettle__flaw *skip_mistyped(ksettle__json *json, const ksettle__field *field)
{
    ksettle__json_skip(json);
    return ksettle__flaw_mistyped(field);
}

/* Where a key comes twice the last one counts, so the first leaves neither a value nor a flaw. */
static const ksettle__flaw *read_members(ksettle__json *json, const ksettle__field *fields,
                                         const ksettle__target *target)
{
    const ksettle__flaw *flaws[KSETTLE__MAX_FIELDS];
    uint32_t seen = 0;
    uint32_t flawed = 0;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__field *field = find_field(fields, ksettle__json_key(json));
        if (!field) {
            ksettle__json_skip(json);
            continue;
        }
        const ptrdiff_t index = field - fields;
        const uint32_t bit = 1U << index;
        if (seen & bit)
            ksettle__target_clear(target, field);
        seen |= bit;
        flawed &= ~bit;
        if (!(flaws[index] = read_value(json, field, target)))
            continue;
        if (target->lenient || field->lenient)
            ksettle__target_clear(target, field);
        else
            flawed |= bit;
    }
    for (size_t i = 0; flawed; i++, flawed >>= 1) {
        if (flawed & 1)
            return ksettle__flaw_within(&fields[i], flaws[i], target->arena);
    }
    return NULL;
}

static const ksettle__flaw *read_message(ksettle__json *json, const ksettle__field *field,
                                         const ksettle__target *target)
{
    ksettle__target inner = *target;
    inner.lenient |= field->lenient;
    return read_members(json, field->fields, &inner);
}

static const ksettle__flaw *read_item(ksettle__json *json, const ksettle__field *field,
                                      const ksettle__target *target)
{
    const bool texts = field->type == KSETTLE__FIELD_TEXTS;
    const char first = ksettle__json_peek(json);
    const ksettle__flaw *flaw = first == 'n' ? NULL : ksettle__flaw_mistyped(field);
    void *item = first == (texts ? '"' : '{') ? ksettle__target_append(target, field, &flaw) : NULL;
    if (!item) {
        ksettle__json_skip(json);
        return flaw;
    }
    if (texts) {
        *(const char **)item = read_text(json, target->arena).data;
        return NULL;
    }
    const ksettle__target inner = {item, target->arena, field->has_presence, target->lenient};
    return read_message(json, field, &inner);
}

static const ksettle__flaw *read_list(ksettle__json *json, const ksettle__field *field,
                                      const ksettle__target *target)
{
    const ksettle__flaw *flaw = NULL;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, ']')) {
        if (flaw)
            ksettle__json_skip(json);
        else
            flaw = read_item(json, field, target);
    }
    return flaw;
}

static const ksettle__flaw *read_map(ksettle__json *json, const ksettle__field *field,
                                     const ksettle__target *target)
{
    const ksettle__flaw *flaw = NULL;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__span key = ksettle__json_key(json);
        const char first = ksettle__json_peek(json);
        ksettle__pair *pair =
            find_field(field->fields, key) ? NULL : ksettle__target_append(target, field, &flaw);
        if (pair) {
            pair->key = unescaped(key, target->arena).data;
            pair->mistyped = first != '"' && first != 'n';
        }
        if (pair && first == '"')
            pair->value = read_text(json, target->arena).data;
        else
            ksettle__json_skip(json);
    }
    return flaw;
}

static const ksettle__flaw *read_raw(ksettle__json *json, const ksettle__field *field,
                                     const ksettle__target *target)
{
    const char *const start = json->at;
    ksettle__json_skip(json);
    ksettle__target_set_raw(target, field, (ksettle__span){start, (size_t)(json->at - start)});
    return NULL;
}

static const ksettle__flaw *read_object(ksettle__json *json, const ksettle__field *field,
                                        const ksettle__target *target)
{
    switch (field->type) {
    case KSETTLE__FIELD_MESSAGE:
        return read_message(json, field, target);
    case KSETTLE__FIELD_MAP:
        return read_map(json, field, target);
    case KSETTLE__FIELD_RAW:
        return read_raw(json, field, target);
    default:
        return skip_mistyped(json, field);
    }
}

static const ksettle__flaw *read_string(ksettle__json *json, const ksettle__field *field,
                                        const ksettle__target *target)
{
    const ksettle__span text = read_text(json, target->arena);
    int64_t number;
    if (field->type == KSETTLE__FIELD_TEXT) {
        ksettle__target_set_text(target, field, text.data);
        return NULL;
    }
    if (field->type == KSETTLE__FIELD_TIME
            ? ksettle__timestamp_parse(text.data, text.size, &number)
            : ksettle__field_is_integer(field) && ksettle__json_integer(text, &number))
        return ksettle__target_set_number(target, field, number);
    return ksettle__flaw_mistyped(field);
}

static const ksettle__flaw *read_scalar(ksettle__json *json, const ksettle__field *field,
                                        const ksettle__target *target)
{
    const ksettle__span text = ksettle__json_scalar(json);
    int64_t number;
    if (*text.data == 'n')
        return NULL;
    if (field->type == KSETTLE__FIELD_BOOL && (*text.data == 't' || *text.data == 'f'))
        return ksettle__target_set_number(target, field, *text.data == 't');
    if (ksettle__field_is_integer(field) && ksettle__json_integer(text, &number))
        return ksettle__target_set_number(target, field, number);
    return ksettle__flaw_mistyped(field);
}

static const ksettle__flaw *read_value(ksettle__json *json, const ksettle__field *field,
                                       const ksettle__target *target)
{
    switch (ksettle__json_peek(json)) {
    case '{':
        return read_object(json, field, target);
    case '[':
        if (field->type == KSETTLE__FIELD_LIST || field->type == KSETTLE__FIELD_TEXTS)
            return read_list(json, field, target);
        return skip_mistyped(json, field);
    case '"':
        return read_string(json, field, target);
    default:
        return read_scalar(json, field, target);
    }
}

bool ksettle__project_json(const ksettle__document *document, const ksettle__field *field,
                           const ksettle__target *target, const ksettle__flaw **flaw)
{
    ksettle__json json = ksettle__json_open(document);
    *flaw = read_value(&json, field, target);
    return !json.malformed;
}
