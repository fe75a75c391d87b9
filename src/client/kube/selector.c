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

typedef struct selector_parser {
    const char *at;
    const char *expected;      /* set at the first mistake */
    ksettle__lookup_fn lookup; /* NULL when only checking */
    const void *subject;
} selector_parser;

static bool mistake(selector_parser *p, const char *expected)
{
    if (!p->expected)
        p->expected = expected;
    return false;
}

static const char *look_up(const selector_parser *p, const char *key)
{
    if (!p->lookup)
        return NULL;
    return p->lookup(p->subject, key);
}

static void skip_blanks(selector_parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
}

static bool take(selector_parser *p, const char *token)
{
    skip_blanks(p);
    if (p->expected || !ksettle__text_starts_with(p->at, token))
        return false;
    p->at += strlen(token);
    return true;
}

/* A word, perhaps empty, that begins and ends with a letter or a digit. */
static bool take_word(selector_parser *p, const char *punctuation, char *word, size_t size)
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

static bool equals_value(selector_parser *p, const char *actual)
{
    char value[VALUE_SIZE];
    if (!take_word(p, "-_.", value, sizeof value))
        return mistake(p, "a label value");
    return actual && strcmp(actual, value) == 0;
}

static bool is_in_set(selector_parser *p, const char *actual)
{
    if (!take(p, "("))
        return mistake(p, "\"(\"");
    bool found = false;
    do {
        found |= equals_value(p, actual);
    } while (take(p, ","));
    if (take(p, ")"))
        return found;
    return mistake(p, "\",\" or \")\"");
}

static bool read_integer(const char *text, long long *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return *text && !*end && errno == 0;
}

static bool is_beyond(selector_parser *p, const char *actual, bool above)
{
    char text[VALUE_SIZE];
    long long bound;
    long long value;
    if (!take_word(p, "", text, sizeof text) || !read_integer(text, &bound))
        return mistake(p, "a whole number");
    if (!actual || !read_integer(actual, &value))
        return false;
    return above ? value > bound : value < bound;
}

static bool label_term(selector_parser *p)
{
    char key[KEY_SIZE];
    const bool negated = take(p, "!");
    if (!take_word(p, "-_./", key, sizeof key) || !*key)
        return mistake(p, "a label key");
    const char *actual = look_up(p, key);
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

static bool field_term(selector_parser *p)
{
    char key[KEY_SIZE];
    if (!take_word(p, "-_.", key, sizeof key) || !*key)
        return mistake(p, "a field name");
    const bool negated = take(p, "!=");
    if (!negated && !take(p, "==") && !take(p, "="))
        return mistake(p, "\"=\" or \"!=\"");

    const char *actual = look_up(p, key);
    const char *unmatched = actual;
    for (; *p->at && *p->at != ','; p->at++) {
        if (*p->at == '\\' && p->at[1])
            p->at++;
        if (unmatched && *unmatched++ != *p->at)
            unmatched = NULL;
    }
    return !actual || (unmatched && !*unmatched) != negated;
}

static bool all_terms(selector_parser *p, bool (*term)(selector_parser *p))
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

static int check(const char *what, const char *selector, bool (*term)(selector_parser *p),
                 ksettle_error **error)
{
    selector_parser p = {.at = selector};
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
    return all_terms(&(selector_parser){.at = selector, .lookup = lookup, .subject = subject},
                     label_term);
}

static const char *label_of(const void *object, const char *key)
{
    return ksettle_object_label(object, key);
}

bool ksettle__object_labels_match(const char *selector, const ksettle_object *object)
{
    return ksettle__labels_match(selector, label_of, object);
}

bool ksettle__fields_match(const char *selector, ksettle__lookup_fn lookup, const void *subject)
{
    return all_terms(&(selector_parser){.at = selector, .lookup = lookup, .subject = subject},
                     field_term);
}
