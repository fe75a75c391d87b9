/*
 * Cuts text into documents that libyaml can read. By itself libyaml refuses JSON values that follow
 * each other, some valid JSON, and the byte order marks of files that were joined.
 */
#ifndef KSETTLE_YAML_SPLITTER_H
#define KSETTLE_YAML_SPLITTER_H

#include "base/buffer.h"

#include <ksettle/common.h>
#include <yaml.h>

/* Set `rest` and `end` to the input, which has a NUL after it, and `line` to 1. */
typedef struct ksettle__splitter {
    const char *rest;
    const char *end;
    size_t line;
    bool started;
} ksettle__splitter;

/* Mostly one document. UTF-16 is not split, so there one piece holds them all. */
typedef struct ksettle__yaml_piece {
    const char *text; /* a part of the input */
    size_t size;
    size_t line;
    bool json; /* libyaml must read it through a ksettle__json_input */
} ksettle__yaml_piece;

/* False at the end. */
bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__yaml_piece *piece);

/* Rewrites a JSON document as YAML with the same lines. Set its bounds; free the buffer after. */
typedef struct ksettle__json_input {
    const char *at;
    const char *end;
    ksettle__buffer rewritten; /* so that a large document is never held twice */
    size_t given;              /* of those bytes */
} ksettle__json_input;

/* A yaml_read_handler_t for one. It fails only without memory, and `rewritten` has then failed. */
int ksettle__json_input_read(void *arg, unsigned char *buffer, size_t size, size_t *size_read);

#define KSETTLE__NO_BREAK_SPACE "\xC2\xA0"

/* For a parser that has failed on `piece`. Quotes none of the text. */
ksettle_error *ksettle__piece_error(const yaml_parser_t *parser, const ksettle__yaml_piece *piece,
                                    const char *file_name);

#endif
