/*
 * Field tables, and projection: reading the fields of a table from a JSON or protobuf document into
 * a struct, and passing over all the rest.
 */
#ifndef KSETTLE_CODEC_FIELDS_H
#define KSETTLE_CODEC_FIELDS_H

#include "object/codec/arena.h"
#include "object/codec/document.h"

enum {
    KSETTLE__MAX_FIELDS = 16,     /* in one table */
    KSETTLE__MAX_ENTRIES = 65535, /* in one list or map */
    KSETTLE__PRESENCE_SIZE = 4 * 64,
};

#define KSETTLE__PRESENCE_BIT(offset) ((uint64_t)1 << (offset) / 4)

/* What is stored. Strings and lists lie in the arena. What is absent or null stays zero. */
typedef enum ksettle__field_type {
    KSETTLE__FIELD_BOOL,    /* bool */
    KSETTLE__FIELD_INT32,   /* int32_t; in JSON, numbers may also be written as strings */
    KSETTLE__FIELD_COUNT,   /* int32_t, not negative */
    KSETTLE__FIELD_INT64,   /* int64_t */
    KSETTLE__FIELD_TIME,    /* int64_t, in Unix seconds */
    KSETTLE__FIELD_TEXT,    /* const char * */
    KSETTLE__FIELD_RAW,     /* ksettle__span: a JSON object or a message, left unread */
    KSETTLE__FIELD_MESSAGE, /* nothing: its `fields` are stored in the same struct */
    KSETTLE__FIELD_TEXTS,   /* a list of const char * */
    KSETTLE__FIELD_LIST,    /* a list of structs of `item_size`, each with `fields` */
    KSETTLE__FIELD_MAP,     /* a list of ksettle__pair, less the keys that `fields` names */
} ksettle__field_type;

/* An entry of a map, as it came: a later one with the same key replaces it. */
typedef struct ksettle__pair {
    const char *key;
    const char *value; /* NULL unless it was a string */
    uint32_t position;
    bool mistyped; /* neither a string nor null */
} ksettle__pair;

/* A table is an array of these that ends in {0}. */
typedef struct ksettle__field {
    const char *name;
    const struct ksettle__field *fields;
    uint16_t offset;
    uint8_t name_size;
    uint8_t number; /* in protobuf; 0 for a field that only JSON has */
    uint8_t type;
    uint8_t item_size;
    /* Protobuf writes zeros that JSON omits, so they count as absent, unless JSON has them too. */
    bool keeps_zero;
    /* Here and below, a value of the wrong type counts as absent. JSON only. */
    bool lenient;
    /* The items of this list start with presence bits, as the target of a projection does. */
    bool has_presence;
} ksettle__field;

/* The last arguments are the offset, and then any other members by name. */
#define KSETTLE__FIELD(key, tag, kind, ...)                                                        \
    {                                                                                              \
        .name = (key), .name_size = sizeof(key) - 1, .number = (tag),                              \
        .type = KSETTLE__FIELD_##kind, .offset = __VA_ARGS__                                       \
    }
#define KSETTLE__MESSAGE(key, tag, table) KSETTLE__FIELD(key, tag, MESSAGE, 0, .fields = (table))
#define KSETTLE__LIST_OF(key, tag, at, item, table)                                                \
    KSETTLE__FIELD(key, tag, LIST, at, .fields = (table), .item_size = sizeof(item))

/*
 * Fills `target`, which starts with a uint64_t and is zero where the fields go. Each field stored
 * in its first KSETTLE__PRESENCE_SIZE bytes sets the bit (offset / 4) there. A value that does not
 * suit its field does not stop the others: `*flaw` receives NULL, or a text in the arena such as
 * "status.replicas is not a whole number". Fails with KSETTLE_EPROTO or ENOMEM.
 */
int ksettle__project(const ksettle__document *document, const ksettle__field *fields, void *target,
                     ksettle__arena *arena, const char **flaw, ksettle_error **error);

/* As ksettle__project(), for a JSON document that is the value of one field. */
int ksettle__project_value(const ksettle__document *document, const ksettle__field *field,
                           void *target, ksettle__arena *arena, const char **flaw,
                           ksettle_error **error);

#endif
