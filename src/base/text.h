/* Strings, and lists of them that end in NULL. */
#ifndef KSETTLE_BASE_TEXT_H
#define KSETTLE_BASE_TEXT_H

#include <ksettle/common.h>
#include <stdarg.h>

#define KSETTLE__BOM "\xEF\xBB\xBF"

/* Like snprintf, but text that does not fit is cut between characters and ends in "...". */
void ksettle__text_format(char *out, size_t size, const char *format, ...) KSETTLE_PRINTF(3, 4);
void ksettle__text_vformat(char *out, size_t size, const char *format, va_list args)
    KSETTLE_PRINTF(3, 0);

/* A new string, or NULL without memory. */
char *ksettle__text_new(const char *format, ...) KSETTLE_PRINTF(1, 2);

/* Copies `text`, which may be NULL. False without memory. */
bool ksettle__text_copy(char **out, const char *text);

/* NULL counts as "". */
bool ksettle__text_empty(const char *text);
bool ksettle__text_equal(const char *a, const char *b);

/* `text`, or `fallback` if that is NULL or "". */
static inline const char *ksettle__text_or(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

bool ksettle__text_starts_with(const char *text, const char *prefix);

/* The length of the valid UTF-8 character that starts `text`, or 0. */
size_t ksettle__text_utf8_length(const char *text, size_t size);

/*
 * Makes text safe for one line of a terminal or log, in place: line breaks and tabs become spaces;
 * other control characters, direction overrides and invalid UTF-8 become '?'.
 */
void ksettle__text_make_plain(char *text);

/* ksettle__text_vformat(), and then ksettle__text_make_plain(). */
void ksettle__text_vformat_plain(char *out, size_t size, const char *format, va_list args)
    KSETTLE_PRINTF(3, 0);

/* How many edits lie between two words, ignoring case; SIZE_MAX if too many for a typo. */
size_t ksettle__text_distance(const char *typed, const char *known);

/* Reads a number as strtod() does, but with a decimal point in any locale. False without memory. */
bool ksettle__text_to_real(const char *text, double *value);

/* NULL counts as an empty list. */
size_t ksettle__list_count(const char *const *list);

/* A copy in one block, for free(). NULL without memory. */
const char **ksettle__list_copy(const char *const *list);

enum {
    KSETTLE__SPELLING_SIZE = 512
};

/* Writes and returns "Kind.version.group", the resource name for an apiVersion and a kind. */
const char *ksettle__spell_kind(char out[KSETTLE__SPELLING_SIZE], const char *api_version,
                                const char *kind);

#endif
