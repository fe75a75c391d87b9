#include "object/codec/fields.h"

#include "base/error.h"
#include "base/time.h"
#include "object/codec/json.h"
#include "object/codec/protobuf.h"

#include <assert.h>
#include <string.h>

/* Field numbers of a protobuf time, and of an entry in a map. */
enum {
    TIME_SECONDS = 1,
    ENTRY_KEY = 1,
    ENTRY_VALUE = 2,
};

/* Storing values, which both formats share. */

/* The struct that is being filled. */
typedef struct destination {
    char *base;
    ksettle__arena *arena;
    bool has_presence;
    bool lenient;
} destination;

static const struct {
    uint8_t size;
    const char *mistyped;
} types[] = {
    [KSETTLE__FIELD_BOOL] = {sizeof(bool), " is not true or false"},
    [KSETTLE__FIELD_INT32] = {sizeof(int32_t), " is not a 32-bit whole number"},
    [KSETTLE__FIELD_COUNT] = {sizeof(int32_t), " is not a whole number from 0 to 2147483647"},
    [KSETTLE__FIELD_INT64] = {sizeof(int64_t), " is not a 64-bit whole number"},
    [KSETTLE__FIELD_TIME] = {sizeof(int64_t), " is not an RFC 3339 time"},
    [KSETTLE__FIELD_TEXT] = {sizeof(char *), " is not a string"},
    [KSETTLE__FIELD_RAW] = {sizeof(ksettle__span), " is not an object"},
    [KSETTLE__FIELD_MESSAGE] = {0, " is not an object"},
    [KSETTLE__FIELD_TEXTS] = {sizeof(void *), " is not a list of strings"},
    [KSETTLE__FIELD_LIST] = {sizeof(void *), " is not a list of objects"},
    [KSETTLE__FIELD_MAP] = {sizeof(void *), " is not a map of strings"},
};

/* The flaw of a value that has the wrong type for `field`. */
static const char *mistyped(const ksettle__field *field)
{
    return types[field->type].mistyped;
}

/* Puts a key at the front of a flaw's path. One that has no path yet starts with a space. */
static const char *flaw_within(const char *key, const char *flaw, ksettle__arena *arena)
{
    char *text = ksettle__arena_take(arena, strlen(key) + strlen(flaw) + sizeof ".");
    if (!text)
        return flaw;
    char *end = stpcpy(text, key);
    if (*flaw != ' ')
        *end++ = '.';
    stpcpy(end, flaw);
    return text;
}

static void set_present(const destination *to, const ksettle__field *field, bool present)
{
    if (!to->has_presence || field->offset >= KSETTLE__PRESENCE_SIZE)
        return;
    const uint64_t bit = KSETTLE__PRESENCE_BIT(field->offset);
    uint64_t bits;
    memcpy(&bits, to->base, sizeof bits);
    if (present)
        bits |= bit;
    else
        bits &= ~bit;
    memcpy(to->base, &bits, sizeof bits);
}

static void store(const destination *to, const ksettle__field *field, const void *value,
                  size_t size)
{
    memcpy(to->base + field->offset, value, size);
    set_present(to, field, true);
}

/* Stores a BOOL, INT32, COUNT, INT64 or TIME, unless it is out of range. */
static const char *store_number(const destination *to, const ksettle__field *field, int64_t value)
{
    if (field->type == KSETTLE__FIELD_BOOL) {
        const bool truth = value != 0;
        store(to, field, &truth, sizeof truth);
        return NULL;
    }
    if (types[field->type].size == sizeof value) {
        store(to, field, &value, sizeof value);
        return NULL;
    }
    if (value < INT32_MIN || value > INT32_MAX ||
        (value < 0 && field->type == KSETTLE__FIELD_COUNT))
        return mistyped(field);
    const int32_t narrow = (int32_t)value;
    store(to, field, &narrow, sizeof narrow);
    return NULL;
}

/* A new, zeroed item of a TEXTS, LIST or MAP. NULL, with `*flaw` set, if there is no room. */
static void *append_item(const destination *to, const ksettle__field *field, const char **flaw)
{
    size_t item_size = field->item_size;
    if (field->type == KSETTLE__FIELD_TEXTS)
        item_size = sizeof(char *);
    else if (field->type == KSETTLE__FIELD_MAP)
        item_size = sizeof(ksettle__pair);
    void *list;
    memcpy(&list, to->base + field->offset, sizeof list);
    const size_t count = ksettle__arena_count(list);
    void *item = NULL;
    if (count == KSETTLE__MAX_ENTRIES ||
        !(item = ksettle__arena_append(to->arena, &list, item_size))) {
        *flaw = " has more than 65535 entries";
        return NULL;
    }
    if (field->type == KSETTLE__FIELD_MAP)
        *(ksettle__pair *)item = (ksettle__pair){.key = "", .position = (uint32_t)count};
    store(to, field, &list, sizeof list);
    return item;
}

/* Makes a field absent again, with all that is below it. */
static void clear_field(const destination *to, const ksettle__field *field)
{
    if (field->type != KSETTLE__FIELD_MESSAGE) {
        memset(to->base + field->offset, 0, types[field->type].size);
        set_present(to, field, false);
        return;
    }
    for (const ksettle__field *inner = field->fields; inner->name; inner++)
        clear_field(to, inner);
}

/* The field of that name, or NULL. `fields` may be NULL. */
static const ksettle__field *field_named(const ksettle__field *fields, ksettle__span name)
{
    for (const ksettle__field *field = fields; field && field->name; field++) {
        if (field->name_size == name.size && *field->name == *name.data &&
            ksettle__span_starts(name, field->name))
            return field;
    }
    return NULL;
}

static bool is_integer(const ksettle__field *field)
{
    return field->type == KSETTLE__FIELD_INT32 || field->type == KSETTLE__FIELD_COUNT ||
           field->type == KSETTLE__FIELD_INT64;
}

/* Reading JSON. Each function returns the flaw of its value, or NULL. */

static const char *read_value(ksettle__json *json, const ksettle__field *field,
                              const destination *to);

/* Of the string or key that was read last. Empty without memory. */
static ksettle__span unescaped(const ksettle__json *json, ksettle__span raw, ksettle__arena *arena)
{
    char *text = ksettle__arena_take(arena, raw.size + 1);
    if (!text)
        return (ksettle__span){"", 0};
    char *end = ksettle__json_copy(json, text, raw, "\xEF\xBF\xBD");
    *end = '\0';
    return (ksettle__span){text, (size_t)(end - text)};
}

static ksettle__span read_text(ksettle__json *json, ksettle__arena *arena)
{
    return unescaped(json, ksettle__json_string(json), arena);
}

static const ksettle__field *find_field(const ksettle__json *json, const ksettle__field *fields,
                                        ksettle__span key)
{
    const ksettle__field *field = field_named(fields, key);
    if (field || !fields || !json->has_escapes)
        return field;
    for (field = fields; field->name; field++) {
        if (ksettle__json_means(key, field->name))
            return field;
    }
    return NULL;
}

/* Where a key comes twice the last one counts, so the first leaves neither a value nor a flaw. */
static const char *read_members(ksettle__json *json, const ksettle__field *fields,
                                const destination *to)
{
    const char *flaws[KSETTLE__MAX_FIELDS];
    uint32_t seen = 0;
    uint32_t flawed = 0;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__field *field = find_field(json, fields, ksettle__json_key(json));
        if (!field) {
            ksettle__json_skip(json);
            continue;
        }
        const ptrdiff_t index = field - fields;
        assert(index < KSETTLE__MAX_FIELDS);
        const uint32_t bit = 1U << index;
        if (seen & bit)
            clear_field(to, field);
        seen |= bit;
        flawed &= ~bit;
        if (!(flaws[index] = read_value(json, field, to)))
            continue;
        if (to->lenient || field->lenient)
            clear_field(to, field);
        else
            flawed |= bit;
    }
    for (size_t i = 0; flawed; i++, flawed >>= 1) {
        if (flawed & 1)
            return flaw_within(fields[i].name, flaws[i], to->arena);
    }
    return NULL;
}

static const char *read_json_item(ksettle__json *json, const ksettle__field *field,
                                  const destination *to)
{
    const bool texts = field->type == KSETTLE__FIELD_TEXTS;
    const char first = ksettle__json_peek(json);
    const char *flaw = NULL;
    void *item = NULL;
    if (first == (texts ? '"' : '{'))
        item = append_item(to, field, &flaw);
    else if (first != 'n')
        flaw = mistyped(field);
    if (!item) {
        ksettle__json_skip(json);
        return flaw;
    }
    if (texts) {
        *(const char **)item = read_text(json, to->arena).data;
        return NULL;
    }
    const destination inner = {item, to->arena, field->has_presence, to->lenient || field->lenient};
    return read_members(json, field->fields, &inner);
}

static const char *read_list(ksettle__json *json, const ksettle__field *field,
                             const destination *to)
{
    const char *flaw = NULL;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, ']')) {
        if (flaw)
            ksettle__json_skip(json);
        else
            flaw = read_json_item(json, field, to);
    }
    return flaw;
}

static const char *read_map(ksettle__json *json, const ksettle__field *field, const destination *to)
{
    const char *flaw = NULL;
    for (bool more = ksettle__json_enter(json); more; more = ksettle__json_next(json, '}')) {
        const ksettle__span key = ksettle__json_key(json);
        const char first = ksettle__json_peek(json);
        ksettle__pair *pair = NULL;
        if (!find_field(json, field->fields, key))
            pair = append_item(to, field, &flaw);
        if (pair) {
            pair->key = unescaped(json, key, to->arena).data;
            pair->mistyped = first != '"' && first != 'n';
        }
        if (pair && first == '"')
            pair->value = read_text(json, to->arena).data;
        else
            ksettle__json_skip(json);
    }
    return flaw;
}

static const char *read_string(ksettle__json *json, const ksettle__field *field,
                               const destination *to)
{
    const ksettle__span text = read_text(json, to->arena);
    int64_t number;
    if (field->type == KSETTLE__FIELD_TEXT) {
        store(to, field, &text.data, sizeof text.data);
        return NULL;
    }
    if ((field->type == KSETTLE__FIELD_TIME &&
         ksettle__timestamp_parse(text.data, text.size, &number)) ||
        (is_integer(field) && ksettle__json_integer(text, &number)))
        return store_number(to, field, number);
    return mistyped(field);
}

static const char *read_scalar(ksettle__json *json, const ksettle__field *field,
                               const destination *to)
{
    const ksettle__span text = ksettle__json_scalar(json);
    int64_t number;
    if (*text.data == 'n')
        return NULL;
    if (field->type == KSETTLE__FIELD_BOOL && (*text.data == 't' || *text.data == 'f'))
        return store_number(to, field, *text.data == 't');
    if (is_integer(field) && ksettle__json_integer(text, &number))
        return store_number(to, field, number);
    return mistyped(field);
}

static const char *read_value(ksettle__json *json, const ksettle__field *field,
                              const destination *to)
{
    const char first = ksettle__json_peek(json);
    if (first == '"')
        return read_string(json, field, to);
    if (first != '{' && first != '[')
        return read_scalar(json, field, to);
    if (first == '[' && (field->type == KSETTLE__FIELD_LIST || field->type == KSETTLE__FIELD_TEXTS))
        return read_list(json, field, to);
    if (first == '{' && field->type == KSETTLE__FIELD_MAP)
        return read_map(json, field, to);
    if (first == '{' && field->type == KSETTLE__FIELD_MESSAGE) {
        destination inner = *to;
        inner.lenient |= field->lenient;
        return read_members(json, field->fields, &inner);
    }

    const char *const start = json->at;
    ksettle__json_skip(json);
    if (first != '{' || field->type != KSETTLE__FIELD_RAW)
        return mistyped(field);
    const ksettle__span raw = {start, (size_t)(json->at - start)};
    store(to, field, &raw, sizeof raw);
    return NULL;
}

/* Reading protobuf. A function that returns false has found the message malformed. */

static bool read_message(ksettle__span message, const ksettle__field *fields, const destination *to,
                         const char **flaw);

static const ksettle__field *field_numbered(const ksettle__field *fields, uint64_t number)
{
    for (const ksettle__field *field = fields; field->name; field++) {
        if (field->number == number)
            return field;
    }
    return NULL;
}

static const char *text_of(ksettle__span bytes, const destination *to)
{
    return ksettle__arena_text(to->arena, bytes.data, bytes.size);
}

static const char *read_varint(uint64_t value, const ksettle__field *field, const destination *to)
{
    if (field->type != KSETTLE__FIELD_BOOL && !is_integer(field))
        return mistyped(field);
    if (value == 0 && !field->keeps_zero) {
        clear_field(to, field);
        return NULL;
    }
    return store_number(to, field, (int64_t)value);
}

/* An empty message is the time that JSON writes as null. */
static bool read_time(ksettle__span time, const ksettle__field *field, const destination *to)
{
    while (time.size > 0) {
        ksettle__wire_head head;
        ksettle__span body;
        if (!ksettle__wire_take_field(&time, &head, &body))
            return false;
        if (head.number == TIME_SECONDS)
            store_number(to, field, (int64_t)head.value);
    }
    return true;
}

static bool read_entry(ksettle__span entry, const ksettle__field *field, const destination *to,
                       const char **flaw)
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
    if (field_named(field->fields, key))
        return true;
    ksettle__pair *pair = append_item(to, field, flaw);
    if (pair) {
        pair->key = text_of(key, to);
        pair->value = text_of(value, to);
    }
    return true;
}

static bool read_protobuf_item(ksettle__span body, const ksettle__field *field,
                               const destination *to, const char **flaw)
{
    const destination item = {.base = append_item(to, field, flaw),
                              .arena = to->arena,
                              .has_presence = field->has_presence};
    if (item.base && field->type == KSETTLE__FIELD_LIST)
        return read_message(body, field->fields, &item, flaw);
    if (item.base)
        *(const char **)(void *)item.base = text_of(body, to);
    return true;
}

static bool read_bytes(ksettle__span body, const ksettle__field *field, const destination *to,
                       const char **flaw)
{
    switch (field->type) {
    case KSETTLE__FIELD_TEXT:
        if (body.size > 0 || field->keeps_zero)
            store(to, field, &(const char *){text_of(body, to)}, sizeof(char *));
        else
            clear_field(to, field);
        return true;
    case KSETTLE__FIELD_RAW:
        store(to, field, &body, sizeof body);
        return true;
    case KSETTLE__FIELD_TIME:
        return read_time(body, field, to);
    case KSETTLE__FIELD_MESSAGE:
        return read_message(body, field->fields, to, flaw);
    case KSETTLE__FIELD_TEXTS:
    case KSETTLE__FIELD_LIST:
        return read_protobuf_item(body, field, to, flaw);
    case KSETTLE__FIELD_MAP:
        return read_entry(body, field, to, flaw);
    default:
        *flaw = mistyped(field);
        return true;
    }
}

static bool read_message(ksettle__span message, const ksettle__field *fields, const destination *to,
                         const char **flaw)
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
        const char *found = NULL;
        if (head.type == KSETTLE__WIRE_VARINT)
            found = read_varint(head.value, field, to);
        else if (head.type != KSETTLE__WIRE_BYTES)
            found = mistyped(field);
        else if (!read_bytes(body, field, to, &found))
            return false;
        if (found && !*flaw)
            *flaw = flaw_within(field->name, found, to->arena);
    }
    return true;
}

int ksettle__project_value(const ksettle__document *document, const ksettle__field *field,
                           void *target, ksettle__arena *arena, const char **flaw,
                           ksettle_error **error)
{
    const destination root = {.base = target, .arena = arena, .has_presence = true};
    const char *complaint = NULL;
    if (document->scan) {
        ksettle__json json = ksettle__json_open(document);
        *flaw = read_value(&json, field, &root);
        if (json.malformed)
            complaint = "JSON: a key, value or comma is out of place";
    } else if (!read_message(document->bytes, field->fields, &root, flaw)) {
        complaint = "protobuf: a field is cut short or of no known type";
    }
    if (*flaw && **flaw == ' ')
        *flaw = flaw_within("the value", *flaw, arena);
    if (arena->failed)
        return KSETTLE__NOMEM(error);
    if (complaint)
        return KSETTLE__FAIL(error, KSETTLE_EPROTO, "invalid %s", complaint);
    return 0;
}

int ksettle__project(const ksettle__document *document, const ksettle__field *fields, void *target,
                     ksettle__arena *arena, const char **flaw, ksettle_error **error)
{
    const ksettle__field root = KSETTLE__MESSAGE("", 0, fields);
    return ksettle__project_value(document, &root, target, arena, flaw, error);
}
