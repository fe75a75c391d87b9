/* Command-line flags, in the spellings of kubectl: for the command, and for operators. */
#ifndef KSETTLE_BASE_FLAGS_H
#define KSETTLE_BASE_FLAGS_H

#include "base/buffer.h"

/* When the word that follows a flag is its value. One that is joined with "=" always is. */
typedef enum ksettle__flag_takes {
    KSETTLE__TAKES_WORD,        /* unless it looks like a flag; "-" and "-1" do not */
    KSETTLE__TAKES_DASHED_WORD, /* unless it starts with two dashes */
    KSETTLE__TAKES_NUMBER,      /* if it is a number; the flag may also stand alone */
    KSETTLE__TAKES_NOTHING,
} ksettle__flag_takes;

typedef struct ksettle__flag_type ksettle__flag_type;
struct ksettle__flag_type {
    /* Returns 0, KSETTLE_EINVAL or KSETTLE_ENOMEM. `text` is NULL if the flag stands alone. */
    int (*read)(const ksettle__flag_type *type, const char *text, void *field);

    const char *expected;       /* ends the sentence "it must be ..." */
    const char *const *choices; /* for completion, and for ksettle__flag_read_choice() */
    ksettle__flag_takes takes;
    bool path;   /* completion offers files */
    bool secret; /* no error may quote it */
};

#define KSETTLE__EXPECTED_DURATION "a duration such as 90s, 5m or 1h30m"

extern const ksettle__flag_type ksettle__flag_switch;   /* bool */
extern const ksettle__flag_type ksettle__flag_text;     /* const char *, never empty */
extern const ksettle__flag_type ksettle__flag_duration; /* uint32_t, in milliseconds */

/* Readers for other types. The second stores the index of the choice in an unsigned. */
int ksettle__flag_read_text(const ksettle__flag_type *type, const char *text, void *field);
int ksettle__flag_read_choice(const ksettle__flag_type *type, const char *text, void *field);

typedef struct ksettle__flag {
    const char *name;
    const char *letter;      /* "" if it has none */
    const char *placeholder; /* for its value, in the help */
    const ksettle__flag_type *type;
    size_t offset; /* of its field, in the struct that the program reads flags into */
    unsigned tags; /* the program's own bits */
    const char *help;
} ksettle__flag;

/* Only the first kind is listed, or suggested for a typing mistake. */
typedef enum ksettle__flag_support {
    KSETTLE__FLAGS_LISTED,
    KSETTLE__FLAGS_IGNORED, /* accepted, and passed over */
    KSETTLE__FLAGS_REFUSED, /* `help` says what to do instead */
    KSETTLE__FLAGS_HIDDEN,  /* other names of listed flags */
} ksettle__flag_support;

/* A program's flags are an array of these, the last of which is zero. No group may be empty. */
typedef struct ksettle__flag_group {
    const char *title;
    const ksettle__flag *flags; /* the last has no name */
    ksettle__flag_support support;
} ksettle__flag_group;

/* `for (ksettle__flag_walk walk = {groups}; ksettle__flag_next(&walk);)` visits every flag. */
typedef struct ksettle__flag_walk {
    const ksettle__flag_group *group;
    const ksettle__flag *flag;
} ksettle__flag_walk;

bool ksettle__flag_next(ksettle__flag_walk *walk);

/* The `flag` of the result is NULL if there is none. */
ksettle__flag_walk ksettle__flag_named(const ksettle__flag_group *groups, const char *name,
                                       size_t length);
ksettle__flag_walk ksettle__flag_lettered(const ksettle__flag_group *groups, char letter);

/* Whether the flag is an error without a value. */
bool ksettle__flag_needs_value(const ksettle__flag *flag);

/* Appends the flag's lines of help, in 80 columns. */
void ksettle__flag_put_help(ksettle__buffer *out, const ksettle__flag *flag);

/* Set the first four fields, and zero the rest. */
typedef struct ksettle__flag_parser {
    const ksettle__flag_group *groups;
    char *const *next; /* the first word that has not been read */
    char *const *end;
    bool joins_letters; /* takes -qA and -nshop, and not only -q -A and -n shop */

    const char *letters; /* what is left of such a word */

    /* What was read last. Without a flag, `value` is a plain word or "--"; NULL at the end. */
    const ksettle__flag *flag;
    const char *value;
} ksettle__flag_parser;

/* Reads one flag or word. No error quotes the value of an unknown flag: it may be a credential. */
int ksettle__flag_parse(ksettle__flag_parser *parser, ksettle_error **error);

/* Converts the value that was read last into `field`. */
int ksettle__flag_store(const ksettle__flag_parser *parser, void *field, ksettle_error **error);

#endif
