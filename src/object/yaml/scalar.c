#include "object/yaml/scalar.h"

#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    NUMBER_SIZE = 128
};

static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
static const char *const truths[] = {"y",  "Y",  "yes",  "Yes",  "YES",  "on",
                                     "On", "ON", "true", "True", "TRUE", NULL};
static const char *const falsehoods[] = {"n",   "N",   "no",    "No",    "NO",    "off",
                                         "Off", "OFF", "false", "False", "FALSE", NULL};

static bool is_one_of(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (**words == *text && strcmp(*words, text) == 0)
            return true;
    return false;
}

/* Copies what may be a number, without the underscores that group its digits. */
static bool copy_number(const char *text, char out[NUMBER_SIZE])
{
    if (!strchr("+-." DIGITS, *text))
        return false;
    size_t size = 0;
    for (; *text && size < NUMBER_SIZE - 1; text++)
        if (*text != '_')
            out[size++] = *text;
    out[size] = '\0';
    return *text == '\0';
}

static const char *skip_sign(const char *text)
{
    return text + (*text == '+' || *text == '-');
}

static bool parse_integer(const char *text, json_int_t *value)
{
    const char *digits = skip_sign(text);
    int base = digits[0] == '0' ? 8 : 10;
    if (base == 8 && digits[1] && strchr("xXoObB", digits[1])) {
        base = strchr("xX", digits[1]) ? 16 : strchr("oO", digits[1]) ? 8 : 2;
        digits += 2;
    }
    if (!*digits || digits[strspn(digits, DIGITS "abcdefABCDEF")])
        return false;
    char *end;
    errno = 0;
    const long long magnitude = strtoll(digits, &end, base);
    *value = *text == '-' ? -magnitude : magnitude;
    return errno == 0 && *end == '\0';
}

static bool looks_real(const char *text)
{
    text = skip_sign(text);
    const size_t whole = strspn(text, DIGITS);
    text += whole;
    const size_t fraction = *text == '.' ? strspn(++text, DIGITS) : 0;
    text += fraction;
    if (*text == 'e' || *text == 'E') {
        const char *exponent = skip_sign(text + 1);
        if (*exponent)
            text = exponent + strspn(exponent, DIGITS);
    }
    return whole + fraction > 0 && *text == '\0';
}

static json_t *resolve_real(const char *number, const char *text)
{
    double value;
    if (!ksettle__text_to_real(number, &value))
        return NULL;
    if (!isfinite(value))
        return json_string_nocheck(text);
    const bool whole = value >= -0x1p63 && value < 0x1p63 && value == (double)(json_int_t)value;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *ksettle__scalar_resolve(const char *text)
{
    if (is_one_of(text, nulls))
        return json_null();
    if (is_one_of(text, truths))
        return json_true();
    if (is_one_of(text, falsehoods))
        return json_false();

    char number[NUMBER_SIZE] = "";
    json_int_t integer;
    if (!copy_number(text, number))
        return json_string_nocheck(text);
    if (parse_integer(number, &integer))
        return json_integer(integer);
    return looks_real(number) ? resolve_real(number, text) : json_string_nocheck(text);
}
