/*
 * How whole objects are stored: JSON in about half the space, but checked, with strings that C can
 * use in place and containers that can be passed in one step. Each value starts with a tag.
 *
 *     { or [       the size of the contents in 4 bytes; then keys and values, or values
 *     " or #       a string or the text of a number, then NUL
 *     t, f or n    true, false or null
 *
 * A key is one byte if it is a common one, and otherwise 0, its text and NUL.
 */
#ifndef KSETTLE_CODEC_PACKED_H
#define KSETTLE_CODEC_PACKED_H

#include "base/buffer.h"
#include "object/codec/document.h"

#include <jansson.h>

/*
 * Replaces the contents of `out` with a JSON object that has this apiVersion and kind. Fails with
 * KSETTLE_EPROTO or ENOMEM.
 */
int ksettle__pack(const ksettle__document *document, const char *api_version, const char *kind,
                  bool keeps_managed_fields, ksettle__buffer *out, ksettle_error **error);

/*
 * The value at a path as ksettle_object_int() takes it, or NULL; so is `value` allowed to be. The
 * second also tells why the path cannot be right, or sets `mistake` to NULL.
 */
const char *ksettle__packed_find(const char *value, const char *path);
const char *ksettle__packed_follow(const char *value, const char *path, const char **mistake);

/* A walk over the members of a map or the items of a list. Any other value, or NULL, has none. */
typedef struct ksettle__packed_walk {
    const char *key; /* NULL in a list */
    const char *value;
    const char *next;
    const char *end;
    bool has_keys;
} ksettle__packed_walk;

ksettle__packed_walk ksettle__packed_children(const char *value);
bool ksettle__packed_next(ksettle__packed_walk *walk);

#define KSETTLE__PACKED_EACH(walk, value)                                                          \
    for (ksettle__packed_walk walk = ksettle__packed_children(value);                              \
         ksettle__packed_next(&(walk));)

/* The last value under this key, or NULL. */
const char *ksettle__packed_member(const char *map, const char *key);

enum {
    KSETTLE__MAX_KEPT_PATHS = 64
};

/* The paths that a cache keeps, in which [*] is every member or item. The first accepts NULL. */
int ksettle__paths_check(const char *const *paths, ksettle_error **error);

/* Whether they keep all of the value at `path`. */
bool ksettle__paths_cover(const char *const *paths, const char *path);

/* Drops all that they do not lead to. They have been checked. */
void ksettle__packed_prune(ksettle__buffer *packed, const char *const *paths);

/* Whether it is neither NULL nor null. */
static inline bool ksettle__packed_is_set(const char *value)
{
    return value && *value != 'n';
}

/* These give `fallback` for NULL, for another type, and for a string with a NUL in it. */
int64_t ksettle__packed_int(const char *value, int64_t fallback);
bool ksettle__packed_bool(const char *value, bool fallback);
const char *ksettle__packed_string(const char *value, const char *fallback);

/* A new reference; NULL without memory. */
json_t *ksettle__packed_to_json(const char *value);

/*
 * Reads an object or array, leaving nothing out. NULL if it is not valid JSON, or without memory.
 * Use it in place of json_loadb(), which corrupts memory if an allocation fails in a long token.
 */
json_t *ksettle__json_load(const char *data, size_t size);

#endif
