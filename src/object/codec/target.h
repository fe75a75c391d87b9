/* Storing values as a field table says: what the JSON and protobuf projections share. */
#ifndef KSETTLE_CODEC_TARGET_H
#define KSETTLE_CODEC_TARGET_H

#include "object/codec/fields.h"

typedef struct ksettle__target {
    char *base;
    ksettle__arena *arena;
    bool has_presence;
    bool lenient;
} ksettle__target;

/* The flaw of a value that has the wrong type for `field`. */
const ksettle__flaw *ksettle__flaw_mistyped(const ksettle__field *field);

/* Puts `field` at the front of a flaw's path. Gives NULL for NULL. */
const ksettle__flaw *ksettle__flaw_within(const ksettle__field *field, const ksettle__flaw *inner,
                                          ksettle__arena *arena);

/* Stores a BOOL, INT32, COUNT, INT64 or TIME, unless it is out of range. */
const ksettle__flaw *ksettle__target_set_number(const ksettle__target *target,
                                                const ksettle__field *field, int64_t value);
void ksettle__target_set_text(const ksettle__target *target, const ksettle__field *field,
                              const char *text);
void ksettle__target_set_raw(const ksettle__target *target, const ksettle__field *field,
                             ksettle__span raw);

/* A new, zeroed item of a TEXTS, LIST or MAP. NULL, with `*flaw` set, if there is no room. */
void *ksettle__target_append(const ksettle__target *target, const ksettle__field *field,
                             const ksettle__flaw **flaw);

/* Makes a field absent again, with all that is below it. */
void ksettle__target_clear(const ksettle__target *target, const ksettle__field *field);

static inline bool ksettle__field_is_integer(const ksettle__field *field)
{
    return field->type == KSETTLE__FIELD_INT32 || field->type == KSETTLE__FIELD_COUNT ||
           field->type == KSETTLE__FIELD_INT64;
}

/* The field of that name, or NULL. `fields` may be NULL. */
const ksettle__field *ksettle__field_named(const ksettle__field *fields, ksettle__span name);

/* The two projections. False if the document is malformed. */
bool ksettle__project_json(const ksettle__document *document, const ksettle__field *field,
                           const ksettle__target *target, const ksettle__flaw **flaw);
bool ksettle__project_protobuf(ksettle__span message, const ksettle__field *fields,
                               const ksettle__target *target, const ksettle__flaw **flaw);

#endif
