/* The types of unquoted scalars, by the YAML 1.1 rules that kubectl applies. */
#include "base/text.h"
#include "object/yaml/yaml.h"

#include <errno.h>
#include <math.h>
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
    int base = 0; /* strtoll() knows 0x1F and 0644 */
    if (digits[0] == '0' && digits[1] && strchr("oObB", digits[1])) {
        base = strchr("oO", digits[1]) ? 8 : 2;
        digits += 2;
    }
    if (strspn(digits, DIGITS) == 0)
        return false;
    char *end;
    errno = 0;
    *value = strtoll(digits, &end, base);
    if (*text == '-')
        *value = -*value;
    return errno == 0 && *end == '\0';
}

static bool looks_real(const char *text)
{
    text = skip_sign(text);
    const size_t whole = strspn(text, DIGITS);
    text += whole;
    size_t fraction = 0;
    if (*text == '.')
        fraction = strspn(++text, DIGITS);
    text += fraction;
    if (*text == 'e' || *text == 'E') {
        const char *exponent = skip_sign(text + 1);
        if (*exponent)
            text = exponent + strspn(exponent, DIGITS);
    }
    return whole + fraction > 0 && *text == '\0';
}

json_t *ksettle__yaml_scalar(const char *text)
{
    const bool may_be_word = strchr("~nNyYoOtTfF", *text);
    if (may_be_word && is_one_of(text, nulls))
        return json_null();
    if (may_be_word && is_one_of(text, truths))
        return json_true();
    if (may_be_word && is_one_of(text, falsehoods))
        return json_false();

    char number[NUMBER_SIZE];
    json_int_t integer;
    if (!copy_number(text, number))
        return json_string_nocheck(text);
    if (parse_integer(number, &integer))
        return json_integer(integer);
    if (!looks_real(number))
        return json_string_nocheck(text);
    double real;
    if (!ksettle__text_to_real(number, &real))
        return NULL;
    if (!isfinite(real))
        return json_string_nocheck(text);
    if (real >= -0x1p63 && real < 0x1p63 && real == (double)(json_int_t)real)
        return json_integer((json_int_t)real);
    return json_real(real);
}
