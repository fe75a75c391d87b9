/* Values of a whole object that need decoding: quantities, Go's durations, and data. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "object/base64.h"
#include "object/codec/packed.h"
#include "object/object.h"

#include <ksettle/object.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 64,
    PATH_SIZE = 300,                   /* of an entry, whose key has at most 253 bytes */
    MOST_DIGITS = TEXT_SIZE + 19 + 10, /* after multiplying by Ei, and by the scale */
    LARGEST_EXPONENT = 999,
};

/* A quantity is worked out on its decimal digits: a double would round 0.07 cores up to 71m. */

/* The digits, lowest first, times ten to the exponent. */
typedef struct decimal {
    uint8_t digits[MOST_DIGITS];
    size_t count;
    long exponent;
} decimal;

static void multiply(decimal *number, uint32_t factor)
{
    uint64_t carry = 0;
    for (size_t i = 0; i < number->count || carry > 0; i++) {
        carry += (uint64_t)number->digits[i] * factor;
        number->digits[i] = (uint8_t)(carry % 10);
        number->count = KSETTLE__MAX(number->count, i + 1);
        carry /= 10;
    }
}

/* Returns what follows the digits. */
static const char *read_digits(decimal *number, const char *text)
{
    static const char digits[] = "0123456789";
    const char *end = text + strspn(text, digits);
    if (*end == '.') {
        const size_t places = strspn(end + 1, digits);
        number->exponent = -(long)places;
        end += 1 + places;
    }
    for (size_t i = (size_t)(end - text); i-- > 0;)
        if (text[i] != '.')
            number->digits[number->count++] = (uint8_t)(text[i] - '0');
    return end;
}

static bool apply_suffix(decimal *number, const char *suffix)
{
    static const char *const tens[] = {"n", "u", "m", "", "k", "M", "G", "T", "P", "E"};
    static const char *const twos[] = {"Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    for (size_t i = 0; i < KSETTLE__COUNT(tens); i++) {
        if (strcmp(suffix, tens[i]) == 0) {
            number->exponent += 3 * ((long)i - 3);
            return true;
        }
    }
    for (size_t i = 0; i < KSETTLE__COUNT(twos); i++) {
        if (strcmp(suffix, twos[i]) == 0) {
            for (size_t times = 0; times <= i; times++)
                multiply(number, 1024);
            return true;
        }
    }
    if ((*suffix != 'e' && *suffix != 'E') || strspn(suffix + 1, "+-0123456789") == 0)
        return false;
    char *end;
    const long exponent = strtol(suffix + 1, &end, 10);
    if (*end || exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return false;
    number->exponent += exponent;
    return true;
}

/* False if it does not fit. */
static bool round_up(const decimal *number, int64_t *result)
{
    int64_t whole = 0;
    for (long i = (long)number->count - 1; i >= -number->exponent; i--) {
        int digit = 0;
        if (i >= 0)
            digit = number->digits[i];
        if (whole > (INT64_MAX - digit) / 10)
            return false;
        whole = whole * 10 + digit;
    }
    bool has_fraction = false;
    for (long i = 0; i < (long)number->count && i < -number->exponent; i++)
        has_fraction = has_fraction || number->digits[i] != 0;
    if (has_fraction && whole == INT64_MAX)
        return false;
    *result = whole + has_fraction;
    return true;
}

/* Sets `text` to NULL where there is no value. */
static int read_text(const ksettle_object *object, const char *path, const char **text,
                     ksettle_error **error)
{
    const char *value;
    const int rc = ksettle__object_read(object, path, &value, error);
    *text = NULL;
    if (!ksettle__packed_is_set(value))
        return rc;
    const char *found = ksettle__packed_string(value, "");
    if (*value == '#')
        found = value + 1;
    if (!*found || strlen(found) >= TEXT_SIZE)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "%s must be a number, or a string of 1 to %d bytes", path,
                             TEXT_SIZE - 1);
    *text = found;
    return 0;
}

int ksettle__quantity_parse(const char *text, uint32_t scale, int64_t *value)
{
    decimal number = {0};
    int64_t size;
    if (strlen(text) >= TEXT_SIZE)
        return KSETTLE_ELIMIT;
    const char *suffix = read_digits(&number, text + (*text == '-' || *text == '+'));
    if (number.count == 0 || !apply_suffix(&number, suffix))
        return KSETTLE_EINVAL;
    multiply(&number, KSETTLE__MAX(scale, 1));
    if (!round_up(&number, &size))
        return KSETTLE_ELIMIT;
    *value = *text == '-' ? -size : size;
    return 0;
}

int ksettle_object_quantity(const ksettle_object *object, const char *path, uint32_t scale,
                            int64_t *value, ksettle_error **error)
{
    const char *text;
    int rc = read_text(object, path, &text, error);
    if (!text || !(rc = ksettle__quantity_parse(text, scale, value)))
        return rc;
    if (rc == KSETTLE_ELIMIT)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s: %s is too large", path, text);
    return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                         "%s: \"%s\" is not a quantity, such as 512Mi or 100m", path, text);
}

int ksettle_object_duration(const ksettle_object *object, const char *path, int64_t *ms,
                            ksettle_error **error)
{
    static const double longest_ms = (double)INT64_MAX / 1e6; /* Go counts nanoseconds */
    const char *text;
    const int rc = read_text(object, path, &text, error);
    if (!text)
        return rc;
    const bool negative = text[0] == '-' && text[1] != '+';
    double length_ms;
    if (!ksettle__duration_read(text + negative, &length_ms))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "%s: \"%s\" is not a duration, such as 90s or 1h30m", path, text);
    if (length_ms > longest_ms)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s: %s is too long", path, text);
    if (negative)
        length_ms = -length_ms;
    *ms = (int64_t)length_ms;
    return 0;
}

/* The entries of Secrets and ConfigMaps. */

/* Sets `entry` to the packed value, or to NULL if there is none. */
static int find_entry(const ksettle_object *object, const char *map, const char *key,
                      const char **entry, ksettle_error **error)
{
    char path[PATH_SIZE];
    const int size = snprintf(path, sizeof path, "%s['%s']", map, ksettle__text_or(key, ""));
    *entry = NULL;
    /* The server allows no such key, and it may come from a user's spec. */
    if (ksettle__text_empty(key) || strpbrk(key, "'\\") || size >= PATH_SIZE)
        return 0;
    return ksettle__object_read(object, path, entry, error);
}

int ksettle_object_data(const ksettle_object *object, const char *key, char **data, size_t *size,
                        ksettle_error **error)
{
    const char *kind = ksettle_object_kind(object);
    const char *name = ksettle_object_name(object);
    *data = NULL;
    if (!object)
        return KSETTLE__FAIL(error, KSETTLE_ENOTFOUND, "there is no object to read %s from", key);

    const char *entry;
    bool encoded = strcmp(kind, "Secret") == 0;
    int rc = find_entry(object, "data", key, &entry, error);
    if (rc == 0 && !entry && !encoded) {
        encoded = true;
        rc = find_entry(object, "binaryData", key, &entry, error);
    }
    if (rc != 0)
        return rc;
    if (!entry)
        return KSETTLE__FAIL(error, KSETTLE_ENOTFOUND, "%s %s has no entry %s", kind, name, key);

    ksettle__buffer bytes = {0};
    json_t *string = ksettle__packed_to_json(entry);
    if (!string)
        return KSETTLE__NOMEM(error);
    const char *text = json_string_value(string);
    bool valid = text != NULL;
    if (valid && encoded)
        valid = ksettle__decode_base64(text, &bytes);
    else if (valid)
        ksettle__buffer_append(&bytes, text, json_string_length(string));
    json_decref(string);
    if (!valid && !bytes.failed) {
        ksettle__buffer_free(&bytes);
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the entry %s of %s %s is not %s", key, kind,
                             name, encoded ? "base64" : "a string");
    }
    if (size)
        *size = bytes.size;
    *data = ksettle__buffer_take(&bytes);
    if (!*data)
        return KSETTLE__NOMEM(error);
    return 0;
}
