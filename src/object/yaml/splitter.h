/*
 * Cuts text into documents that libyaml can read. By itself libyaml refuses JSON values that follow
 * each other, some valid JSON, and the byte order marks of files that were joined.
 */
#ifndef KSETTLE_CONFIG_SPLITTER_H
#define KSETTLE_CONFIG_SPLITTER_H

#include "base/buffer.h"

/* Set `rest` to text from ksettle__decode_text() and `line` to 1. */
typedef struct ksettle__splitter {
    const char *rest;
    size_t line;
} ksettle__splitter;

typedef struct ksettle__document {
    const char *text; /* a part of the input */
    size_t size;
    size_t line;
    bool json; /* libyaml must read it through a ksettle__json_input */
} ksettle__document;

/* False at the end. */
bool ksettle__splitter_next(ksettle__splitter *splitter, ksettle__document *document);

/* Rewrites a JSON document as YAML with the same lines. Set its bounds; free `piece` afterwards. */
typedef struct ksettle__json_input {
    const char *at;
    const char *end;
    ksettle__buffer piece; /* so that a large document is never held twice */
    size_t given;          /* of the piece */
} ksettle__json_input;

/* A yaml_read_handler_t for one. It fails only without memory, and `piece` has then failed. */
int ksettle__json_input_read(void *arg, unsigned char *buffer, size_t size, size_t *size_read);

#endif
