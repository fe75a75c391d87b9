/* The reading of an expression's text: position, errors, words and operators. */
#ifndef KSETTLE_RULES_SYNTAX_H
#define KSETTLE_RULES_SYNTAX_H

#include "rules/region.h"
#include "rules/value.h"

#include <ksettle/common.h>

enum {
    KSETTLE__SYNTAX_MAX_BYTES = 4096,
    KSETTLE__SYNTAX_MAX_FILTER_DEPTH = 8,
};

/* Whatever takes one of these returns false or NULL once it has set `code` and `*error`. */
typedef struct ksettle__syntax {
    const char *text;
    const char *at;
    ksettle__region *region;
    ksettle_error **error;
    int code;
    unsigned filter_depth;
} ksettle__syntax;

/* Fails if the text is too long. */
bool ksettle__syntax_start(ksettle__syntax *syntax, const char *text, ksettle__region *region,
                           ksettle_error **error);

/* Fails with "expected WHAT", saying where. */
bool ksettle__syntax_expected(ksettle__syntax *syntax, const char *what);

void *ksettle__syntax_alloc(ksettle__syntax *syntax, size_t size);
char *ksettle__syntax_copy(ksettle__syntax *syntax, const char *text, size_t size);

void ksettle__syntax_skip_spaces(ksettle__syntax *syntax);

/* Passes over `token` if it comes next. Never fails. */
bool ksettle__syntax_accept(ksettle__syntax *syntax, const char *token);

/* These two pass over spaces first. */
bool ksettle__syntax_require(ksettle__syntax *syntax, char token);
bool ksettle__syntax_finish(ksettle__syntax *syntax);

/* Passes over an operator and gives the orders that it accepts; 0 if none comes next. */
unsigned ksettle__syntax_operator(ksettle__syntax *syntax);

/* A key without quotes, in which a backslash protects any character. */
const char *ksettle__syntax_key(ksettle__syntax *syntax);

bool ksettle__syntax_at_quote(const ksettle__syntax *syntax);
const char *ksettle__syntax_quoted(ksettle__syntax *syntax);

/* Quoted text, a number, true, false, or a word that cannot be taken for a path. */
bool ksettle__syntax_literal(ksettle__syntax *syntax, ksettle__value *value);

/* A literal that is text, and not empty: what `contains` looks for. */
bool ksettle__syntax_phrase(ksettle__syntax *syntax, ksettle__value *value);

#endif
