/* Reads YAML and JSON documents as people save them, and as Kubernetes understands them. */
#ifndef KSETTLE_YAML_YAML_H
#define KSETTLE_YAML_YAML_H

#include "base/error.h"

#include <jansson.h>

enum {
    KSETTLE__YAML_MAX_BYTES = 256 * 1024 * 1024,
    KSETTLE__YAML_MAX_DEPTH = 1000,
    /*
     * Values that the aliases of one input may stand for: the first, and one more for each four
     * bytes of it, up to the second. A string is one more for each 256 bytes.
     */
    KSETTLE__YAML_BASE_ALIASED = 100 * 1000,
    KSETTLE__YAML_MAX_ALIASED = 1000 * 1000,
};

typedef struct ksettle__yaml ksettle__yaml;

/*
 * Takes UTF-8, or UTF-16 with a byte order mark, with any number of documents. Aliases and merge
 * keys are resolved, keys become strings, and of a repeated key the last counts. Fails with
 * KSETTLE_EINVAL or KSETTLE_ELIMIT, as "FILE:LINE: cause", and quotes no value.
 */
int ksettle__yaml_parse(const void *data, size_t size, const char *file_name, ksettle__yaml **yaml,
                        ksettle_error **error);

typedef struct ksettle__yaml_visitor {
    /* Whether the `items` of a document are to come one by one. It sees them as an empty list. */
    bool (*is_list)(const json_t *document);

    /*
     * Gets each document that is not empty. Of a list, or of one that is a sequence, it may get the
     * document without its items, and then each item, with `list` as the mapping that it is in.
     * All is borrowed. Anything but 0 ends the reading.
     */
    int (*visit)(const ksettle__yaml *yaml, json_t *node, const json_t *list, void *arg);
    void *arg;
    bool has_nul; /* after the input, which then need not be copied */
} ksettle__yaml_visitor;

/* Reads as ksettle__yaml_parse() does, but keeps nothing. */
int ksettle__yaml_each(const char *text, size_t size, const char *file_name,
                       const ksettle__yaml_visitor *visitor, ksettle_error **error);

/* Accepts NULL. */
void ksettle__yaml_free(ksettle__yaml *yaml);

/*
 * An array of the documents that are not empty. Borrowed; take a reference to keep a part. An
 * alias shares its value with its anchor, so copy a value before changing it.
 */
json_t *ksettle__yaml_documents(const ksettle__yaml *yaml);

/* Whether any value so far has an anchor, and so may be shared with an alias, even a later one. */
bool ksettle__yaml_has_anchors(const ksettle__yaml *yaml);

/* Null, a boolean, a number or a string. `.inf` and `.nan` stay strings. NULL without memory. */
json_t *ksettle__yaml_scalar(const char *text);

/* Whether the object `node` gave `key` more than once. */
bool ksettle__yaml_repeated(const ksettle__yaml *yaml, const json_t *node, const char *key);

/*
 * The line, from 1, of the member `key` of the object `node`; or of `node` itself if `key` is NULL
 * or absent. Ask by key for a scalar that is a member, and for true, false and null.
 */
size_t ksettle__yaml_line(const ksettle__yaml *yaml, const json_t *node, const char *key);

/* An error that starts with "FILE:LINE: ", the line being found as above. Never NULL. */
ksettle_error *ksettle__yaml_error(const ksettle__yaml *yaml, const json_t *node, const char *key,
                                   ksettle_code code, const char *format, ...) KSETTLE_PRINTF(5, 6);

/* As KSETTLE__FAIL, with the place. */
#define KSETTLE__YAML_FAIL(out, yaml, node, key, code, ...)                                        \
    (ksettle__error_give((out), ksettle__yaml_error((yaml), (node), (key), (code), __VA_ARGS__)),  \
     (code))

#endif
