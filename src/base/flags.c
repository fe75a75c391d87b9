#include "base/flags.h"

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

enum {
    HELP_WIDTH = 80,
    HELP_COLUMN = 28,
};

#define REFUSE(error, ...) KSETTLE__FAIL(error, KSETTLE_EINVAL, __VA_ARGS__)

int ksettle__flag_read_text(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    if (!*text)
        return KSETTLE_EINVAL;
    *(const char **)field = text;
    return 0;
}

int ksettle__flag_read_choice(const ksettle__flag_type *type, const char *text, void *field)
{
    for (unsigned i = 0; type->choices[i]; i++) {
        if (strcasecmp(type->choices[i], text) == 0) {
            *(unsigned *)field = i;
            return 0;
        }
    }
    return KSETTLE_EINVAL;
}

static int read_switch(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    const ksettle__flag_type pairs = {.choices = KSETTLE_LIST("false", "true", "f", "t", "0", "1")};
    unsigned index = 1;
    if (text && ksettle__flag_read_choice(&pairs, text, &index) != 0)
        return KSETTLE_EINVAL;
    *(bool *)field = index % 2 == 1;
    return 0;
}

static int read_duration(const ksettle__flag_type *type, const char *text, void *field)
{
    (void)type;
    if (!ksettle__duration_parse(text, field))
        return KSETTLE_EINVAL;
    return 0;
}

const ksettle__flag_type ksettle__flag_switch = {
    .read = read_switch, .expected = "true or false", .takes = KSETTLE__TAKES_NOTHING};
const ksettle__flag_type ksettle__flag_text = {.read = ksettle__flag_read_text};
const ksettle__flag_type ksettle__flag_duration = {.read = read_duration,
                                                   .expected = KSETTLE__EXPECTED_DURATION};

bool ksettle__flag_next(ksettle__flag_walk *walk)
{
    if (walk->flag && (++walk->flag)->name)
        return true;
    if (walk->flag)
        walk->group++;
    walk->flag = walk->group->flags;
    return walk->flag;
}

ksettle__flag_walk ksettle__flag_named(const ksettle__flag_group *groups, const char *name,
                                       size_t length)
{
    ksettle__flag_walk walk = {.group = groups};
    while (ksettle__flag_next(&walk))
        if (strlen(walk.flag->name) == length && memcmp(walk.flag->name, name, length) == 0)
            break;
    return walk;
}

ksettle__flag_walk ksettle__flag_lettered(const ksettle__flag_group *groups, char letter)
{
    ksettle__flag_walk walk = {.group = groups};
    while (ksettle__flag_next(&walk))
        if (letter && *walk.flag->letter == letter)
            break;
    return walk;
}

bool ksettle__flag_needs_value(const ksettle__flag *flag)
{
    return flag->type->takes == KSETTLE__TAKES_WORD ||
           flag->type->takes == KSETTLE__TAKES_DASHED_WORD;
}

void ksettle__flag_put_help(ksettle__buffer *out, const ksettle__flag *flag)
{
    const size_t start = out->size;
    if (*flag->letter)
        ksettle__buffer_printf(out, "  -%s, --%s", flag->letter, flag->name);
    else
        ksettle__buffer_printf(out, "      --%s", flag->name);
    if (*flag->placeholder)
        ksettle__buffer_printf(out, " %s", flag->placeholder);
    size_t column = out->size - start;
    if (column + 2 > HELP_COLUMN)
        column = HELP_WIDTH;
    for (const char *word = flag->help; *word; word += strspn(word, " ")) {
        const size_t length = strcspn(word, " ");
        if (column + 1 + length > HELP_WIDTH) {
            ksettle__buffer_putc(out, '\n');
            column = 0;
        }
        size_t spaces = 1;
        if (column < HELP_COLUMN)
            spaces = HELP_COLUMN - column;
        ksettle__buffer_printf(out, "%*s%.*s", (int)spaces, "", (int)length, word);
        column += spaces + length;
        word += length;
    }
    ksettle__buffer_putc(out, '\n');
}

/* `word` has its dashes. */
static int refuse_unknown(const ksettle__flag_parser *parser, const char *word,
                          ksettle_error **error)
{
    char typed[64];
    ksettle__text_format(typed, sizeof typed, "%.*s", (int)strcspn(word, "= "), word);
    const char *name = typed + strspn(typed, "-");
    const char *nearest = NULL;
    size_t fewest = SIZE_MAX;
    for (ksettle__flag_walk walk = {.group = parser->groups}; ksettle__flag_next(&walk);) {
        const char *known = walk.flag->name;
        /* A secret whose "=" was left out must not be quoted. */
        if (walk.flag->type->secret && strlen(name) > strlen(known) + 2 &&
            ksettle__text_starts_with(name, known))
            return REFUSE(error, "--%s needs = or a space before its value", known);
        size_t edits = ksettle__text_distance(name, known);
        if (edits == SIZE_MAX && strlen(name) >= 3 && strstr(known, name))
            edits = strlen(known);
        if (walk.group->support == KSETTLE__FLAGS_LISTED && edits < fewest) {
            fewest = edits;
            nearest = known;
        }
    }
    if (nearest)
        return REFUSE(error, "unknown flag %s; did you mean --%s?", typed, nearest);
    return REFUSE(error, "unknown flag %s; --help lists them", typed);
}

/*
 * A flag in the place of a value means that a shell variable was empty. Taking it for the value
 * would drop that flag, and could put a token into an error.
 */
static bool is_value_for(const ksettle__flag *flag, const char *word)
{
    switch (flag->type->takes) {
    case KSETTLE__TAKES_WORD:
        return word[0] != '-' || !word[1] || (word[1] >= '0' && word[1] <= '9');
    case KSETTLE__TAKES_DASHED_WORD:
        return !ksettle__text_starts_with(word, "--");
    case KSETTLE__TAKES_NUMBER:
        return *word && !word[strspn(word, "0123456789")];
    default:
        return false;
    }
}

/* "--name" or "--name=value" */
static int parse_long(ksettle__flag_parser *parser, const char *word, ksettle__flag_walk *found,
                      ksettle_error **error)
{
    const char *name = word + strlen("--");
    const size_t length = strcspn(name, "= ");
    *found = ksettle__flag_named(parser->groups, name, length);
    if (!found->flag)
        return refuse_unknown(parser, word, error);
    if (name[length] == ' ')
        return REFUSE(error, "--%s and what follows it are quoted as one word", found->flag->name);
    if (name[length] == '=')
        parser->value = name + length + 1;
    return 0;
}

/* The next letter of a word such as -qA, -nshop, -n=shop or -v6. */
static int parse_letter(ksettle__flag_parser *parser, ksettle__flag_walk *found,
                        ksettle_error **error)
{
    const char letter = *parser->letters;
    const char *rest = parser->letters + 1;
    parser->letters = NULL;
    *found = ksettle__flag_lettered(parser->groups, letter);
    if (!found->flag)
        return REFUSE(error, "unknown flag -%c; --help lists them", letter);
    if (*rest == '=')
        parser->value = rest + 1;
    else if (*rest && (ksettle__flag_needs_value(found->flag) || is_value_for(found->flag, rest)))
        parser->value = rest;
    else if (*rest)
        parser->letters = rest;
    return 0;
}

/* Finds the next flag, with the value that is joined to it; or else a plain word, or the end. */
static int parse_name(ksettle__flag_parser *parser, ksettle__flag_walk *found,
                      ksettle_error **error)
{
    if (parser->letters)
        return parse_letter(parser, found, error);
    if (parser->next == parser->end)
        return 0;
    const char *word = *parser->next++;
    if (word[0] != '-' || strcmp(word, "-") == 0 || strcmp(word, "--") == 0) {
        parser->value = word;
        return 0;
    }
    if (word[1] == '-')
        return parse_long(parser, word, found, error);
    const size_t length = strcspn(word + 1, "=");
    if (length > 1 &&
        (!parser->joins_letters || ksettle__flag_named(parser->groups, word + 1, length).flag))
        return refuse_unknown(parser, word, error);
    parser->letters = word + 1;
    return parse_letter(parser, found, error);
}

int ksettle__flag_parse(ksettle__flag_parser *parser, ksettle_error **error)
{
    assert(parser->next <= parser->end);
    for (;;) {
        ksettle__flag_walk found = {0};
        parser->value = NULL;
        const int rc = parse_name(parser, &found, error);
        const ksettle__flag *flag = parser->flag = found.flag;
        if (rc || !flag)
            return rc;
        if (found.group->support == KSETTLE__FLAGS_REFUSED)
            return REFUSE(error, "--%s is not supported: %s", flag->name, flag->help);
        if (!parser->value && parser->next < parser->end && is_value_for(flag, *parser->next))
            parser->value = *parser->next++;
        if (!parser->value && ksettle__flag_needs_value(flag))
            return REFUSE(error, "--%s needs a value", flag->name);
        if (found.group->support != KSETTLE__FLAGS_IGNORED)
            return 0;
    }
}

int ksettle__flag_store(const ksettle__flag_parser *parser, void *field, ksettle_error **error)
{
    const ksettle__flag *flag = parser->flag;
    const int rc = flag->type->read(flag->type, parser->value, field);
    if (rc == 0)
        return 0;
    if (rc == KSETTLE_ENOMEM)
        return KSETTLE__NOMEM(error);
    if (ksettle__text_empty(parser->value))
        return REFUSE(error, "--%s is empty; is a variable unset?", flag->name);
    assert(!flag->type->secret);
    return REFUSE(error, "--%s cannot be \"%s\": it must be %s", flag->name, parser->value,
                  flag->type->expected);
}
