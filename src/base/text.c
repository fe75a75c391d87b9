#include "base/text.h"

#include "base/buffer.h"
#include "base/macros.h"

#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

void ksettle__text_vformat(char *out, size_t size, const char *format, va_list args)
{
    static const char ellipsis[] = "...";
    const int length = vsnprintf(out, size, format, args);
    if (length < 0 && size > 0)
        out[0] = '\0';
    if (length < 0 || (size_t)length < size || size < sizeof ellipsis)
        return;
    size_t end = size - sizeof ellipsis;
    while (end > 0 && is_continuation(out[end]))
        end--;
    memcpy(out + end, ellipsis, sizeof ellipsis);
}

void ksettle__text_format(char *out, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(out, size, format, args);
    va_end(args);
}

void ksettle__text_vformat_plain(char *out, size_t size, const char *format, va_list args)
{
    ksettle__text_vformat(out, size, format, args);
    ksettle__text_make_plain(out);
}

char *ksettle__text_new(const char *format, ...)
{
    ksettle__buffer buffer = {0};
    va_list args;
    va_start(args, format);
    ksettle__buffer_vprintf(&buffer, format, args);
    va_end(args);
    return ksettle__buffer_take(&buffer);
}

bool ksettle__text_copy(char **out, const char *text)
{
    *out = NULL;
    return !text || (*out = strdup(text));
}

bool ksettle__text_empty(const char *text)
{
    return !text || !*text;
}

bool ksettle__text_equal(const char *a, const char *b)
{
    return strcmp(ksettle__text_or(a, ""), ksettle__text_or(b, "")) == 0;
}

bool ksettle__text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the character at `text`, or 0 if it is cut, overlong, a surrogate or too large. */
static size_t decode(const char *text, size_t size, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (size == 0)
        return 0;
    const unsigned char lead = (unsigned char)text[0];
    *point = lead;
    if (lead < 0x80)
        return 1;
    const size_t length = 2U + (lead >= 0xE0) + (lead >= 0xF0);
    if (lead < 0xC0 || lead >= 0xF8 || length > size)
        return 0;
    *point &= 0xFFU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(text[i]))
            return 0;
        *point = *point << 6 | ((unsigned char)text[i] & 0x3FU);
    }
    const bool surrogate = *point >= 0xD800 && *point <= 0xDFFF;
    if (*point < least[length] || *point > 0x10FFFF || surrogate)
        return 0;
    return length;
}

size_t ksettle__text_utf8_length(const char *text, size_t size)
{
    uint32_t point;
    return decode(text, size, &point);
}

static bool is_control(uint32_t point)
{
    return point < 0x20 || (point >= 0x7F && point <= 0x9F) ||
           (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

void ksettle__text_make_plain(char *text)
{
    const char *const end = text + strlen(text);
    char *out = text;
    for (const char *in = text; in < end;) {
        uint32_t point;
        const size_t length = decode(in, (size_t)(end - in), &point);
        if (length > 0 && !is_control(point)) {
            memmove(out, in, length);
            out += length;
        } else {
            *out++ = strchr("\n\r\t", *in) ? ' ' : '?';
        }
        in += KSETTLE__MAX(length, (size_t)1);
    }
    *out = '\0';
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

size_t ksettle__text_distance(const char *typed, const char *known)
{
    enum {
        LONGEST = 127
    };
    const size_t rows = strlen(typed);
    const size_t columns = strlen(known);
    const size_t most = columns <= 4 ? 1 : 2;
    if (rows > LONGEST || columns > LONGEST || rows > columns + most || columns > rows + most)
        return SIZE_MAX;

    /* Edit distance in which swapping two neighbours is one edit; it looks two rows back. */
    size_t table[3][LONGEST + 1] = {{0}};
    for (size_t j = 0; j <= columns; j++)
        table[0][j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t *row = table[i % 3];
        const size_t *above = table[(i + 2) % 3];
        size_t least = row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            const size_t replace = above[j - 1] + !same_letter(typed[i - 1], known[j - 1]);
            const size_t add_or_drop = KSETTLE__MIN(above[j], row[j - 1]) + 1;
            row[j] = KSETTLE__MIN(replace, add_or_drop);
            if (i > 1 && j > 1 && same_letter(typed[i - 1], known[j - 2]) &&
                same_letter(typed[i - 2], known[j - 1]))
                row[j] = KSETTLE__MIN(row[j], table[(i + 1) % 3][j - 2] + 1);
            least = KSETTLE__MIN(least, row[j]);
        }
        if (least > most)
            return SIZE_MAX;
    }
    const size_t distance = table[rows % 3][columns];
    if (distance <= most)
        return distance;
    return SIZE_MAX;
}

bool ksettle__text_to_real(const char *text, double *value)
{
    locale_t neutral = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!neutral)
        return false;
    locale_t previous = uselocale(neutral);
    *value = strtod(text, NULL);
    uselocale(previous);
    freelocale(neutral);
    return true;
}

size_t ksettle__list_count(const char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

const char **ksettle__list_copy(const char *const *list)
{
    const size_t count = ksettle__list_count(list);
    size_t size = (count + 1) * sizeof(char *);
    for (size_t i = 0; i < count; i++)
        size += strlen(list[i]) + 1;
    const char **copy = malloc(size);
    if (!copy)
        return NULL;
    char *cursor = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = cursor;
        cursor = stpcpy(cursor, list[i]) + 1;
    }
    copy[count] = NULL;
    return copy;
}

const char *ksettle__spell_kind(char out[KSETTLE__SPELLING_SIZE], const char *api_version,
                                const char *kind)
{
    const char *slash = strchr(api_version, '/');
    if (slash)
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s.%s.%.*s", kind, slash + 1,
                             (int)(slash - api_version), api_version);
    else
        ksettle__text_format(out, KSETTLE__SPELLING_SIZE, "%s.%s.", kind, api_version);
    return out;
}
