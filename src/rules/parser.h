/* The reading of an expression's text: position, errors, words and operators. */
#ifndef KSETTLE_RULES_PARSER_H
#define KSETTLE_RULES_PARSER_H

#include "object/codec/arena.h"
#include "rules/value.h"

#include <ksettle/common.h>

enum {
    KSETTLE__PARSER_MAX_BYTES = 4096,
    KSETTLE__PARSER_MAX_FILTER_DEPTH = 8,
};

/* Whatever takes one of these returns false or NULL once it has set `code` and `*error`. */
typedef struct ksettle__parser {
    const char *text;
    const char *at;
    ksettle__arena *arena;
    ksettle_error **error;
    int code;
    unsigned filter_depth;
} ksettle__parser;

/* Fails if the text is too long. */
bool ksettle__parser_start(ksettle__parser *parser, const char *text, ksettle__arena *arena,
                           ksettle_error **error);

/* Fails with "expected WHAT", saying where. */
bool ksettle__parser_expected(ksettle__parser *parser, const char *what);

void *ksettle__parser_alloc(ksettle__parser *parser, size_t size);
char *ksettle__parser_copy(ksettle__parser *parser, const char *text, size_t size);

void ksettle__parser_skip_spaces(ksettle__parser *parser);

/* Passes over `token` if it comes next. Never fails. */
bool ksettle__parser_accept(ksettle__parser *parser, const char *token);

/* These two pass over spaces first. */
bool ksettle__parser_require(ksettle__parser *parser, char token);
bool ksettle__parser_finish(ksettle__parser *parser);

/* Passes over an operator and gives the orders that it accepts; 0 if none comes next. */
unsigned ksettle__parser_operator(ksettle__parser *parser);

/* A key without quotes, in which a backslash protects any character. */
const char *ksettle__parser_key(ksettle__parser *parser);

bool ksettle__parser_at_quote(const ksettle__parser *parser);
const char *ksettle__parser_quoted(ksettle__parser *parser);

/* Quoted text, a number, true, false, or a word that cannot be taken for a path. */
bool ksettle__parser_literal(ksettle__parser *parser, ksettle__value *value);

/* A literal that is text, and not empty: what `contains` looks for. */
bool ksettle__parser_phrase(ksettle__parser *parser, ksettle__value *value);

#endif
