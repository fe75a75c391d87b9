/*
 * Cuts text into documents, and tells JSON from YAML. libyaml refuses JSON values that follow each
 * other, some valid JSON, and the byte order marks of files that were joined.
 */
#ifndef KSETTLE_YAML_SPLITTER_H
#define KSETTLE_YAML_SPLITTER_H

#include "object/codec/document.h"

#include <ksettle/common.h>
#include <yaml.h>

/* Set `rest` and `end` to the input, which has a NUL after it, and `line` to 1. */
typedef struct ksettle__splitter {
    const char *rest;
    const char *end;
    size_t line;
    bool started;
    ksettle__scan scan; /* of the last piece, if that is JSON */
} ksettle__splitter;

/* Mostly one document. UTF-16 is not split, so there one piece holds them all. */
typedef struct ksettle__yaml_piece {
    const char *text; /* a part of the input */
    size_t size;
    size_t line;
    const ksettle__scan *scan; /* NULL unless it is valid JSON; good until the next piece */
} ksettle__yaml_piece;

/* False at the end. */
bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__yaml_piece *piece);

/* Lines end in LF, CRLF or CR, as they do for libyaml. Reads one byte more than `size`. */
size_t ksettle__count_line_breaks(const char *text, size_t size);

#define KSETTLE__NO_BREAK_SPACE "\xC2\xA0"

/* For a parser that has failed on `piece`. Quotes none of the text. */
ksettle_error *ksettle__piece_error(const yaml_parser_t *parser, const ksettle__yaml_piece *piece,
                                    const char *file_name);

#endif
