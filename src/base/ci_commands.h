/*
 * CI runners obey commands that they find in a job's output: "::" at the start of a line, and
 * "##[", "##vso[" or "##teamcity[" anywhere. Text from a cluster must never spell one.
 */
#ifndef KSETTLE_BASE_CI_COMMANDS_H
#define KSETTLE_BASE_CI_COMMANDS_H

#include "base/buffer.h"

/* How the last character of such a mark is escaped. JSON and markup keep their value. */
typedef enum ksettle__ci_syntax {
    KSETTLE__SYNTAX_TEXT,   /* ##vso\[ */
    KSETTLE__SYNTAX_JSON,   /* ##vso\u005b */
    KSETTLE__SYNTAX_MARKUP, /* ##vso&#91; */
} ksettle__ci_syntax;

/* Zero is the start of a line. */
typedef struct ksettle__ci_scanner {
    bool in_line;
    bool after_colon; /* that began the line */
    bool in_word;     /* letters have followed the hashes */
    unsigned hashes;
} ksettle__ci_scanner;

/* Takes the next byte. Gives what to write in its place if it would complete a mark, or NULL. */
const char *ksettle__ci_scan(ksettle__ci_scanner *scanner, char byte, ksettle__ci_syntax syntax);

/* Escapes the buffer from `start`, which counts as the start of a line. False if it has failed. */
bool ksettle__escape_ci_commands(ksettle__buffer *buffer, size_t start, ksettle__ci_syntax syntax);

#endif
