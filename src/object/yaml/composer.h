/* Builds JSON values from libyaml's events, and notes where each one stood. */
#ifndef KSETTLE_CONFIG_COMPOSER_H
#define KSETTLE_CONFIG_COMPOSER_H

#include "base/table.h"
#include "object/yaml/splitter.h"
#include "object/yaml/yaml.h"

struct ksettle__yaml {
    char *file_name;
    json_t *documents;
    size_t aliased; /* how many values the aliases have stood for */
    size_t most_aliased;

    /* The items are the addresses of values and of members' keys, and the marks their lines. */
    ksettle__table places;
};

/* Set in the mark of a key that its mapping gave more than once. */
#define KSETTLE__PLACE_REPEATED (UINT32_C(1) << 31)

/* The mark of a value or a key, or 0. */
uint32_t ksettle__composer_place(const ksettle__yaml *yaml, const void *address);

/* Takes the items of a document's `items`, or of one that is a sequence, and leaves that empty. */
typedef struct ksettle__item_sink {
    const ksettle__yaml_visitor *visitor; /* NULL drops them */
    const json_t *list;                   /* for the visitor */

    /* Results: how many sequences lost items so, and the last of them, to be released. */
    size_t emptied_count;
    json_t *emptied;
} ksettle__item_sink;

/* Adds the document to `yaml`, unless it is empty. `sink` may be NULL. */
int ksettle__compose(ksettle__yaml *yaml, const ksettle__document *document,
                     ksettle__item_sink *sink, ksettle_error **error);

#endif
