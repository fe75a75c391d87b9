/*
 * Cuts text into documents that libyaml can read. By itself libyaml refuses JSON values that follow
 * each other, some valid JSON, and the byte order marks of files that were joined.
 */
#ifndef KSETTLE_CONFIG_SPLITTER_H
#define KSETTLE_CONFIG_SPLITTER_H

#include "base/buffer.h"

/* Set `rest` to text from ksettle__decode_text() and `line` to 1. Free `json` afterwards. */
typedef struct ksettle__splitter {
    const char *rest;
    size_t line;
    ksettle__buffer json;
} ksettle__splitter;

typedef struct ksettle__document {
    const char *text; /* borrowed until the next call; its lines are those of the input */
    size_t size;
    size_t line;
} ksettle__document;

/* False at the end, and if `json` has failed. */
bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__document *document);

#endif
