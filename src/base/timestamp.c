#include "base/timestamp.h"

#include "base/text.h"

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

int64_t ksettle__timestamp_now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
