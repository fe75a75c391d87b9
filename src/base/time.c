#include "base/time.h"

#include "base/macros.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    SECONDS_LENGTH = sizeof "2006-01-02T15:04:05" - 1
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

/* The value of two digits, or -1. */
static int pair(const char *text)
{
    if (is_digit(text[0]) && is_digit(text[1]))
        return (text[0] - '0') * 10 + text[1] - '0';
    return -1;
}

static bool within(int value, int least, int most)
{
    return value >= least && value <= most;
}

/* Days since 1970, or false if there is no such date. */
static bool days_of(int year, int month, int day, int64_t *days)
{
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (!within(month, 1, 12) ||
        !within(day, 1, before[month] - before[month - 1] + (leap && month == 2)))
        return false;
    const int earlier_leaps = (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
    const int days_to_1970 = 719528;
    *days = year * 365 + earlier_leaps + before[month - 1] + (leap && month > 2) + day - 1 -
            days_to_1970;
    return true;
}

static bool parse_offset(const char *text, size_t size, int *seconds)
{
    *seconds = 0;
    if (size == 1)
        return text[0] == 'Z';
    if (size != 6 || (text[0] != '+' && text[0] != '-') || text[3] != ':')
        return false;
    const int hours = pair(text + 1);
    const int minutes = pair(text + 4);
    *seconds = (hours * 3600 + minutes * 60) * (text[0] == '-' ? -1 : 1);
    return within(hours, 0, 23) && within(minutes, 0, 59);
}

bool ksettle__timestamp_parse(const char *text, size_t size, int64_t *unix_seconds)
{
    if (size <= SECONDS_LENGTH || text[4] != '-' || text[7] != '-' || text[10] != 'T' ||
        text[13] != ':' || text[16] != ':')
        return false;
    size_t zone = SECONDS_LENGTH;
    if (text[zone] == '.' && zone + 1 < size && is_digit(text[zone + 1])) {
        for (zone++; zone < size && is_digit(text[zone]);)
            zone++;
    }
    const int century = pair(text);
    const int year = pair(text + 2);
    const int hour = pair(text + 11);
    const int minute = pair(text + 14);
    const int second = pair(text + 17);
    int64_t days;
    int offset;
    if (century < 0 || year < 0 || !within(hour, 0, 23) || !within(minute, 0, 59) ||
        !within(second, 0, 59) ||
        !days_of(century * 100 + year, pair(text + 5), pair(text + 8), &days) ||
        !parse_offset(text + zone, size - zone, &offset))
        return false;
    *unix_seconds = days * 86400 + hour * 3600 + minute * 60 + second - offset;
    return true;
}

void ksettle__timestamp_format(char out[KSETTLE__TIMESTAMP_SIZE], int64_t unix_seconds)
{
    const time_t seconds = (time_t)unix_seconds;
    struct tm utc;
    out[0] = '\0';
    if (gmtime_r(&seconds, &utc) && within(utc.tm_year, -1900, 9999 - 1900))
        ksettle__text_format(out, KSETTLE__TIMESTAMP_SIZE, "%04d-%02d-%02dT%02d:%02d:%02dZ",
                             utc.tm_year + 1900, utc.tm_mon + 1, utc.tm_mday, utc.tm_hour,
                             utc.tm_min, utc.tm_sec);
}

void ksettle__timestamp_format_us(char out[KSETTLE__TIMESTAMP_SIZE], int64_t unix_us)
{
    const int64_t fraction = (unix_us % 1000000 + 1000000) % 1000000;
    ksettle__timestamp_format(out, (unix_us - fraction) / 1000000);
    if (out[0])
        ksettle__text_format(out + SECONDS_LENGTH, KSETTLE__TIMESTAMP_SIZE - SECONDS_LENGTH,
                             ".%06dZ", (int)fraction);
}

uint64_t ksettle__uptime_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

int64_t ksettle__timestamp_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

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
