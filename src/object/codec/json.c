#include "object/codec/json.h"

#include "base/error.h"

#include <assert.h>
#include <string.h>

enum {
    UNICODE_ESCAPE_SIZE = sizeof "\\u0000" - 1,
    LONGEST_NAME = 64,
    HIGH_SURROGATES = 0xD800,
    LOW_SURROGATES = 0xDC00,
    SURROGATE_BITS = 0x3FF,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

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

static ksettle__span set_malformed(ksettle__json *json)
{
    json->malformed = true;
    json->at = json->end;
    return (ksettle__span){"", 0};
}

static bool pass(ksettle__json *json, char token)
{
    if (ksettle__json_peek(json) != token)
        return false;
    json->at++;
    return true;
}

bool ksettle__json_enter(ksettle__json *json)
{
    assert(json->at < json->end && (*json->at == '{' || *json->at == '['));
    if (*json->at++ == '{')
        return !pass(json, '}');
    return !pass(json, ']');
}

bool ksettle__json_next(ksettle__json *json, char closer)
{
    if (pass(json, ','))
        return true;
    if (!pass(json, closer))
        set_malformed(json);
    return false;
}

/* The first quote or backslash, or else `end`. */
static inline const char *find_quote_or_escape(const char *at, const char *end)
{
    for (; (size_t)(end - at) >= sizeof(ksettle__bytes); at += sizeof(ksettle__bytes)) {
        const ksettle__bytes bytes = ksettle__bytes_at(at);
        const uint64_t found = ksettle__mask_of((bytes == '"') | (bytes == '\\'));
        if (found)
            return at + __builtin_ctzll(found);
    }
    while (at < end && *at != '"' && *at != '\\')
        at++;
    return at;
}

ksettle__span ksettle__json_string(ksettle__json *json)
{
    json->has_escapes = false;
    if (!pass(json, '"'))
        return set_malformed(json);
    const char *const start = json->at;
    const char *at = find_quote_or_escape(start, json->end);
    while (json->end - at >= 2 && *at == '\\') {
        json->has_escapes = true;
        at = find_quote_or_escape(at + 2, json->end);
    }
    if (at == json->end || *at != '"')
        return set_malformed(json);
    json->at = at + 1;
    return (ksettle__span){start, (size_t)(at - start)};
}

ksettle__span ksettle__json_key(ksettle__json *json)
{
    const ksettle__span key = ksettle__json_string(json);
    if (!pass(json, ':'))
        return set_malformed(json);
    return key;
}

static bool pass_word(ksettle__json *json, const char *word)
{
    const size_t size = strlen(word);
    if ((size_t)(json->end - json->at) < size || memcmp(json->at, word, size) != 0)
        return false;
    json->at += size;
    return true;
}

static bool pass_digits(ksettle__json *json)
{
    const char *const start = json->at;
    while (json->at < json->end && *json->at >= '0' && *json->at <= '9')
        json->at++;
    return json->at > start;
}

static bool pass_number(ksettle__json *json)
{
    pass_word(json, "-");
    if (!pass_word(json, "0") && !pass_digits(json))
        return false;
    if (pass_word(json, ".") && !pass_digits(json))
        return false;
    if (!pass_word(json, "e") && !pass_word(json, "E"))
        return true;
    if (!pass_word(json, "-"))
        pass_word(json, "+");
    return pass_digits(json);
}

ksettle__span ksettle__json_scalar(ksettle__json *json)
{
    ksettle__json_peek(json);
    const char *const start = json->at;
    if (pass_word(json, "null") || pass_word(json, "true") || pass_word(json, "false") ||
        pass_number(json))
        return (ksettle__span){start, (size_t)(json->at - start)};
    return set_malformed(json);
}

static void skip_container(ksettle__json *json)
{
    const char *const scanned = json->document->scanned;
    const uint32_t end = ksettle__scan_jump(json->document->scan, (size_t)(json->at - scanned));
    if (end > 0) {
        json->at = scanned + end;
        return;
    }
    int depth = 0;
    do {
        const char byte = *json->at;
        depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        if (byte == '"')
            ksettle__json_string(json);
        else
            json->at++;
    } while (depth > 0 && json->at < json->end);
}

void ksettle__json_skip(ksettle__json *json)
{
    const char first = ksettle__json_peek(json);
    if (first == '{' || first == '[')
        skip_container(json);
    else if (first == '"')
        ksettle__json_string(json);
    else
        ksettle__json_scalar(json);
}

static bool starts_unicode_escape(ksettle__span raw)
{
    return raw.size >= UNICODE_ESCAPE_SIZE && raw.data[0] == '\\' && raw.data[1] == 'u';
}

static uint32_t code_unit(const char *escape)
{
    uint32_t unit = 0;
    for (int i = 2; i < UNICODE_ESCAPE_SIZE; i++)
        unit = unit << 4 | (((uint8_t)escape[i] & 0xFU) + 9U * (escape[i] > '9'));
    return unit;
}

static bool is_among(uint32_t unit, uint32_t surrogates)
{
    return (unit & ~(uint32_t)SURROGATE_BITS) == surrogates;
}

static uint32_t take_code_point(ksettle__span *raw)
{
    const uint32_t unit = code_unit(raw->data);
    ksettle__span_advance(raw, UNICODE_ESCAPE_SIZE);
    if (!is_among(unit, HIGH_SURROGATES) && !is_among(unit, LOW_SURROGATES))
        return unit;
    if (is_among(unit, LOW_SURROGATES) || !starts_unicode_escape(*raw))
        return REPLACEMENT_CHARACTER;
    const uint32_t low = code_unit(raw->data);
    if (!is_among(low, LOW_SURROGATES))
        return REPLACEMENT_CHARACTER;
    ksettle__span_advance(raw, UNICODE_ESCAPE_SIZE);
    return 0x10000 + ((unit & SURROGATE_BITS) << 10 | (low & SURROGATE_BITS));
}

static char *put_utf8(char *out, uint32_t point)
{
    static const uint8_t lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    int following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *out++ = (char)(lead[following] | point >> 6 * following);
    while (following-- > 0)
        *out++ = (char)(0x80 | (point >> 6 * following & 0x3F));
    return out;
}

static char *put_escape(char *out, ksettle__span *raw, const char *nul)
{
    static const char letters[] = "bfnrt";
    if (starts_unicode_escape(*raw)) {
        const uint32_t point = take_code_point(raw);
        if (point)
            return put_utf8(out, point);
        while (*nul)
            *out++ = *nul++;
        return out;
    }
    const char *letter = strchr(letters, raw->data[1]);
    *out = raw->data[1];
    if (letter)
        *out = "\b\f\n\r\t"[letter - letters];
    ksettle__span_advance(raw, 2);
    return out + 1;
}

char *ksettle__json_unescape(char *out, ksettle__span raw, const char *nul)
{
    for (;;) {
        const size_t plain =
            (size_t)(find_quote_or_escape(raw.data, raw.data + raw.size) - raw.data);
        out = ksettle__span_copy(out, (ksettle__span){raw.data, plain});
        ksettle__span_advance(&raw, plain);
        if (raw.size < 2)
            return out;
        out = put_escape(out, &raw, nul);
    }
}

bool ksettle__json_means(ksettle__span raw, const char *name)
{
    char text[LONGEST_NAME * UNICODE_ESCAPE_SIZE];
    if (raw.size == 0 || raw.size > sizeof text || (*raw.data != *name && *raw.data != '\\'))
        return false;
    const char *end = ksettle__json_unescape(text, raw, "\xFF");
    return ksettle__span_is((ksettle__span){text, (size_t)(end - text)}, name);
}

bool ksettle__json_integer(ksettle__span text, int64_t *value)
{
    const bool negative = text.size > 0 && *text.data == '-';
    const int sign = negative ? -1 : 1;
    int64_t sum = 0;
    for (size_t i = negative; i < text.size; i++) {
        const int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, sign * digit, &sum))
            return false;
    }
    *value = sum;
    return text.size > negative;
}
