#include "base/duration.h"

#include "base/macros.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Not strtod, which follows the locale and takes exponents, hex and "nan". */
static bool read_number(const char **cursor, double *number)
{
    const char *at = *cursor;
    bool any_digit = false;
    *number = 0;
    for (; *at >= '0' && *at <= '9'; at++, any_digit = true)
        *number = *number * 10 + (*at - '0');
    if (*at == '.') {
        double weight = 1;
        for (at++; *at >= '0' && *at <= '9'; at++, any_digit = true)
            *number += (*at - '0') * (weight /= 10);
    }
    *cursor = at;
    return any_digit;
}

static bool read_unit(const char **cursor, double *ms)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {{"ns", 1e-6}, {"us", 1e-3}, {"\xC2\xB5s", 1e-3}, {"\xCE\xBCs", 1e-3},
                 {"ms", 1},    {"s", 1e3},   {"m", 6e4},          {"h", 36e5}};
    for (size_t i = 0; i < KSETTLE__COUNT(units); i++) {
        if (ksettle__text_starts_with(*cursor, units[i].name)) {
            *cursor += strlen(units[i].name);
            *ms = units[i].ms;
            return true;
        }
    }
    return false;
}

bool ksettle__duration_read(const char *text, double *ms)
{
    const char *const start = text + (*text == '+');
    const char *cursor = start;
    double total = 0;
    do {
        const bool first = cursor == start;
        double number;
        double unit_ms = 1e3;
        if (!read_number(&cursor, &number))
            return false;
        const bool plain_seconds = first && !*cursor;
        if (!plain_seconds && !read_unit(&cursor, &unit_ms))
            return false;
        total += number * unit_ms;
    } while (*cursor);

    if (total > 0 && total < 1)
        *ms = 1;
    else
        *ms = total + 1e-3; /* 0.3 s is 299.99... */
    return true;
}

bool ksettle__duration_parse(const char *text, uint32_t *ms)
{
    double total;
    if (!ksettle__duration_read(text, &total))
        return false;
    *ms = (uint32_t)KSETTLE__MIN(total, KSETTLE__DURATION_MAX_MS);
    return true;
}

static void format_pair(char *out, uint64_t large, char large_unit, uint64_t small, char small_unit)
{
    const int length = snprintf(out, KSETTLE__DURATION_SIZE, "%" PRIu64 "%c", large, large_unit);
    if (small > 0)
        snprintf(out + length, KSETTLE__DURATION_SIZE - (size_t)length, "%" PRIu64 "%c", small,
                 small_unit);
}

const char *ksettle__duration_format(char out[KSETTLE__DURATION_SIZE], uint64_t ms)
{
    const uint64_t seconds = ms / 1000;
    const unsigned tenths = (unsigned)(ms % 1000 / 100);
    if (ms > 0 && seconds == 0)
        snprintf(out, KSETTLE__DURATION_SIZE, "%ums", (unsigned)ms);
    else if (seconds < 10 && tenths > 0)
        snprintf(out, KSETTLE__DURATION_SIZE, "%u.%us", (unsigned)seconds, tenths);
    else if (seconds < 60)
        snprintf(out, KSETTLE__DURATION_SIZE, "%us", (unsigned)seconds);
    else if (seconds < 3600)
        format_pair(out, seconds / 60, 'm', seconds % 60, 's');
    else
        format_pair(out, seconds / 3600, 'h', seconds / 60 % 60, 'm');
    return out;
}
