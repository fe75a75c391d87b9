#include "rules/value.h"

#include "base/text.h"
#include "base/time.h"
#include "object/codec/packed.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_DIGITS = 18
};

static const ksettle__value absent = {.type = KSETTLE__VALUE_ABSENT};

ksettle__value ksettle__value_integer(int64_t integer)
{
    return (ksettle__value){
        .type = KSETTLE__VALUE_INTEGER, .integer = integer, .real = (double)integer};
}

ksettle__value ksettle__value_of(const char *packed)
{
    if (!ksettle__packed_is_set(packed))
        return absent;
    if (*packed == '"')
        return (ksettle__value){.type = KSETTLE__VALUE_TEXT, .text = packed + 1};
    if (*packed == 't' || *packed == 'f')
        return (ksettle__value){.type = KSETTLE__VALUE_BOOLEAN,
                                .text = *packed == 't' ? "true" : "false"};
    const int64_t integer = ksettle__packed_int(packed, INT64_MIN);
    if (integer != INT64_MIN)
        return ksettle__value_integer(integer);
    ksettle__value real = {.type = KSETTLE__VALUE_REAL};
    if (*packed == '#' && ksettle__text_to_real(packed + 1, &real.real))
        return real;
    return (ksettle__value){.type = KSETTLE__VALUE_COMPOUND};
}

ksettle__value ksettle__value_number(const char *text, size_t size)
{
    bool negative = size && text[0] == '-';
    bool in_fraction = false;
    int64_t mantissa = 0;
    double scale = 1;
    size_t digits = 0;

    for (size_t i = negative || (size && text[0] == '+'); i < size; i++) {
        if (text[i] == '.' && digits && !in_fraction && i + 1 < size) {
            in_fraction = true;
            continue;
        }
        if (text[i] < '0' || text[i] > '9' || ++digits > MAX_DIGITS)
            return absent;
        mantissa = mantissa * 10 + (text[i] - '0');
        if (in_fraction)
            scale *= 10;
    }
    if (!digits)
        return absent;
    if (negative)
        mantissa = -mantissa;
    const ksettle__value whole = ksettle__value_integer(mantissa);
    if (!in_fraction)
        return whole;
    return (ksettle__value){.type = KSETTLE__VALUE_REAL, .real = whole.real / scale};
}

static bool is_number(ksettle__value value)
{
    return value.type == KSETTLE__VALUE_INTEGER || value.type == KSETTLE__VALUE_REAL;
}

ksettle__value ksettle__value_as_number(ksettle__value value)
{
    if (value.type == KSETTLE__VALUE_TEXT)
        return ksettle__value_number(value.text, strlen(value.text));
    if (!is_number(value))
        return absent;
    return value;
}

bool ksettle__operator_ranks(unsigned accepted)
{
    return accepted != KSETTLE__ORDER_SAME && accepted != KSETTLE__ORDER_DIFFERENT &&
           accepted != KSETTLE__ORDER_CONTAINS;
}

static unsigned order_of(bool is_below, bool is_above)
{
    if (is_below)
        return KSETTLE__ORDER_BELOW;
    if (is_above)
        return KSETTLE__ORDER_ABOVE;
    return KSETTLE__ORDER_SAME;
}

static unsigned order_numbers(ksettle__value left, ksettle__value right)
{
    left = ksettle__value_as_number(left);
    right = ksettle__value_as_number(right);
    if (!is_number(left) || !is_number(right))
        return KSETTLE__ORDER_UNLIKE;
    if (left.type == KSETTLE__VALUE_INTEGER && right.type == KSETTLE__VALUE_INTEGER)
        return order_of(right.integer > left.integer, left.integer > right.integer);
    return order_of(right.real > left.real, left.real > right.real);
}

static bool read_time(ksettle__value value, int64_t *seconds)
{
    return value.text && ksettle__timestamp_parse(value.text, strlen(value.text), seconds);
}

unsigned ksettle__value_order(ksettle__value left, ksettle__value right, bool ranking)
{
    if (!(left.text || is_number(left)) || !(right.text || is_number(right)))
        return 0;
    int64_t left_time;
    int64_t right_time;
    if (ranking && read_time(left, &left_time) && read_time(right, &right_time))
        return order_of(right_time > left_time, left_time > right_time);
    if (ranking || !left.text || !right.text)
        return order_numbers(left, right);

    /* A condition says "True" and an annotation "true" where a field says true. */
    bool loose = left.type == KSETTLE__VALUE_BOOLEAN || right.type == KSETTLE__VALUE_BOOLEAN;
    if (!strcmp(left.text, right.text) || (loose && !strcasecmp(left.text, right.text)))
        return KSETTLE__ORDER_SAME;
    return KSETTLE__ORDER_UNLIKE;
}

unsigned ksettle__value_compare(ksettle__value left, ksettle__value right, unsigned accepted)
{
    if (accepted != KSETTLE__ORDER_CONTAINS)
        return ksettle__value_order(left, right, ksettle__operator_ranks(accepted));
    if (!left.text || ksettle__text_empty(right.text) || !strstr(left.text, right.text))
        return 0;
    return KSETTLE__ORDER_CONTAINS;
}

void ksettle__value_describe(ksettle__value value, char *out, size_t size)
{
    switch (value.type) {
    case KSETTLE__VALUE_ABSENT:
        ksettle__text_format(out, size, "absent");
        break;
    case KSETTLE__VALUE_BOOLEAN:
        ksettle__text_format(out, size, "%s", value.text);
        break;
    case KSETTLE__VALUE_INTEGER:
        ksettle__text_format(out, size, "%" PRId64, value.integer);
        break;
    case KSETTLE__VALUE_REAL:
        ksettle__text_format(out, size, "%.15g", value.real);
        break;
    case KSETTLE__VALUE_TEXT:
        ksettle__text_format(out, size, "\"%s\"", value.text);
        break;
    case KSETTLE__VALUE_COMPOUND:
        ksettle__text_format(out, size, "a list or a map");
        break;
    }
}
