#include "client/kube/selector.h"

#include "base/error.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEY_SIZE = 253 + 1 + 63 + 1, /* prefix/name */
    VALUE_SIZE = 63 + 1,
};

typedef struct parser {
    const char *at;
    const char *expected; /* set at the first mistake */
    ksettle__lookup_fn lookup;
    const void *subject;
} parser;

static bool mistake(parser *p, const char *expected)
{
    if (!p->expected)
        p->expected = expected;
    return false;
}

static void skip_blanks(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(parser *p, const char *token)
{
    skip_blanks(p);
    if (p->expected || !ksettle__text_starts_with(p->at, token))
        return false;
    p->at += strlen(token);
    return true;
}

/* A word, perhaps empty, that begins and ends with a letter or a digit. */
static bool take_word(parser *p, const char *punctuation, char *word, size_t size)
{
    skip_blanks(p);
    size_t length = 0;
    while (isalnum((unsigned char)p->at[length]) ||
           (p->at[length] && strchr(punctuation, p->at[length])))
        length++;
    if (length >= size || (length > 0 && !(isalnum((unsigned char)p->at[0]) &&
                                           isalnum((unsigned char)p->at[length - 1]))))
        return false;
    memcpy(word, p->at, length);
    word[length] = '\0';
    p->at += length;
    return true;
}

static bool equals_value(parser *p, const char *actual)
{
    char value[VALUE_SIZE];
    if (!take_word(p, "-_.", value, sizeof value))
        return mistake(p, "a label value");
    return actual && strcmp(actual, value) == 0;
}

static bool is_in_set(parser *p, const char *actual)
{
    if (!take(p, "("))
        return mistake(p, "\"(\"");
    bool found = false;
    do {
        found |= equals_value(p, actual);
    } while (take(p, ","));
    return take(p, ")") ? found : mistake(p, "\",\" or \")\"");
}

static bool read_integer(const char *text, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return *text && !*end && errno == 0;
}

static bool is_beyond(parser *p, const char *actual, bool above)
{
    char text[VALUE_SIZE];
    long long bound;
    long long value;
    if (!take_word(p, "", text, sizeof text) || !read_integer(text, &bound))
        return mistake(p, "a whole number");
    return actual && read_integer(actual, &value) && (above ? value > bound : value < bound);
}

static bool label_term(parser *p)
{
    char key[KEY_SIZE];
    const bool negated = take(p, "!");
    if (!take_word(p, "-_./", key, sizeof key) || !*key)
        return mistake(p, "a label key");
    const char *actual = p->lookup ? p->lookup(p->subject, key) : NULL;
    if (negated)
        return !actual;
    if (take(p, "==") || take(p, "="))
        return equals_value(p, actual);
    if (take(p, "!="))
        return !equals_value(p, actual);
    if (take(p, "in"))
        return is_in_set(p, actual);
    if (take(p, "notin"))
        return !is_in_set(p, actual);
    if (take(p, ">"))
        return is_beyond(p, actual, true);
    if (take(p, "<"))
        return is_beyond(p, actual, false);
    return actual != NULL;
}

static bool field_term(parser *p)
{
    char key[KEY_SIZE];
    if (!take_word(p, "-_.", key, sizeof key) || !*key)
        return mistake(p, "a field name");
    const bool negated = take(p, "!=");
    if (!negated && !take(p, "==") && !take(p, "="))
        return mistake(p, "\"=\" or \"!=\"");

    const char *actual = p->lookup ? p->lookup(p->subject, key) : NULL;
    const char *unmatched = actual;
    for (; *p->at && *p->at != ','; p->at++) {
        if (*p->at == '\\' && p->at[1])
            p->at++;
        unmatched = unmatched && *unmatched == *p->at ? unmatched + 1 : NULL;
    }
    return !actual || (unmatched && !*unmatched) != negated;
}

static bool all_terms(parser *p, bool (*term)(parser *p))
{
    if (!p->at)
        return true;
    skip_blanks(p);
    if (!*p->at)
        return true;
    bool all = true;
    do {
        all &= term(p);
    } while (take(p, ","));
    if (*p->at)
        mistake(p, "\",\" or the end");
    return all && !p->expected;
}

static int check(const char *what, const char *selector, bool (*term)(parser *p),
                 ksettle_error **error)
{
    parser p = {.at = selector};
    all_terms(&p, term);
    if (!p.expected)
        return 0;
    return KSETTLE__FAIL(error, KSETTLE_EINVAL, "%s selector \"%s\": expected %s at column %td",
                         what, selector, p.expected, p.at - selector + 1);
}

int ksettle__labels_check(const char *selector, ksettle_error **error)
{
    return check("label", selector, label_term, error);
}

int ksettle__fields_check(const char *selector, ksettle_error **error)
{
    return check("field", selector, field_term, error);
}

bool ksettle__labels_match(const char *selector, ksettle__lookup_fn lookup, const void *subject)
{
    return all_terms(&(parser){.at = selector, .lookup = lookup, .subject = subject}, label_term);
}

bool ksettle__fields_match(const char *selector, ksettle__lookup_fn lookup, const void *subject)
{
    return all_terms(&(parser){.at = selector, .lookup = lookup, .subject = subject}, field_term);
}
