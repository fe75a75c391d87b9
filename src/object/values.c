/* Values of a whole object that need decoding: quantities, Go's durations, and data. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "object/base64.h"
#include "object/object.h"

#include <ksettle/object.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_SIZE = 64,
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

/* Leaves `text` empty where there is no value. */
static int read_text(const ksettle_object *object, const char *path, char text[TEXT_SIZE],
                     ksettle_error **error)
{
    text[0] = '\0';
    const int rc = ksettle__object_check_path(object, path, error);
    if (rc != 0 || !ksettle_object_has(object, path))
        return rc;
    json_t *value = ksettle_object_json_at(object, path);
    if (!value)
        return KSETTLE__NOMEM(error);
    size_t size = json_string_length(value);
    if (json_is_number(value))
        size = json_dumpb(value, text, TEXT_SIZE, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    else if (size > 0 && size < TEXT_SIZE)
        memcpy(text, json_string_value(value), size);
    json_decref(value);
    if (size == 0 || size >= TEXT_SIZE || memchr(text, '\0', size))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "%s must be a number, or a string of 1 to %d bytes", path,
                             TEXT_SIZE - 1);
    text[size] = '\0';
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
    char text[TEXT_SIZE];
    int rc = read_text(object, path, text, error);
    if (rc != 0 || !*text || !(rc = ksettle__quantity_parse(text, scale, value)))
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
    char text[TEXT_SIZE];
    const int rc = read_text(object, path, text, error);
    if (rc != 0 || !*text)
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

/* Sets `entry` to a new reference, or NULL if there is none. */
static int find_entry(const ksettle_object *object, const char *map_name, const char *key,
                      json_t **entry, ksettle_error **error)
{
    *entry = NULL;
    const int rc = ksettle__object_check_path(object, map_name, error);
    if (rc != 0 || !ksettle_object_has(object, map_name))
        return rc;
    json_t *map = ksettle_object_json_at(object, map_name);
    if (!map)
        return KSETTLE__NOMEM(error);
    *entry = json_incref(json_object_get(map, key));
    json_decref(map);
    return 0;
}

int ksettle_object_data(const ksettle_object *object, const char *key, char **data, size_t *size,
                        ksettle_error **error)
{
    const char *kind = ksettle_object_kind(object);
    const char *name = ksettle_object_name(object);
    *data = NULL;
    if (!object)
        return KSETTLE__FAIL(error, KSETTLE_ENOTFOUND, "there is no object to read %s from", key);
    if (ksettle__object_problem(object))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s %s cannot be decoded", kind, name);

    json_t *entry;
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
    const char *text = json_string_value(entry);
    bool valid = text != NULL;
    if (valid && encoded)
        valid = ksettle__decode_base64(text, &bytes);
    else if (valid)
        ksettle__buffer_append(&bytes, text, json_string_length(entry));
    json_decref(entry);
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
