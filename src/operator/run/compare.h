/* Comparing JSON, to tell whether a write would change anything. */
#ifndef KSETTLE_OPERATOR_RUN_COMPARE_H
#define KSETTLE_OPERATOR_RUN_COMPARE_H

#include <ksettle/object.h>

/*
 * Digests ignore the order of keys. That of the fields covers keys and lengths but no values, so it
 * gives no secret away. It is stored in objects: changing it makes every operator write them again.
 */
uint64_t ksettle__digest(json_t *value);
uint64_t ksettle__digest_fields(json_t *value);

/* Of strings, in order. NULL ends the list. */
uint64_t ksettle__digest_texts(const char *const *texts);

/*
 * Of a whole object as the server has it, whose keys always come in one order. The first leaves out
 * the metadata, and the status unless `wanted` has one.
 */
uint64_t ksettle__digest_content(const ksettle_object *live, const json_t *wanted);
uint64_t ksettle__digest_status(const ksettle_object *live);

/*
 * Whether one part of the whole object `live` has every value in that of `wanted`. Maps may have
 * more keys. Lists must line up, but those in metadata are shared, and are sets.
 */
bool ksettle__contains_content(const ksettle_object *live, json_t *wanted);
bool ksettle__contains_metadata(const ksettle_object *live, const json_t *wanted);

/* Takes over a value, and gives one of which no part is shared. NULL for NULL or without memory. */
json_t *ksettle__json_unshare(json_t *value);

/* The merge patch from one object, which may be NULL, to another. NULL without memory. */
json_t *ksettle__merge_patch(json_t *from, json_t *to);

/* Applies a merge patch to an object, copying its values. False without memory. */
bool ksettle__merge(json_t *object, json_t *patch);

/* The member of that type, which is added or replaced if need be. NULL without memory or parent. */
json_t *ksettle__member_object(json_t *parent, const char *key);
json_t *ksettle__member_array(json_t *parent, const char *key);

/* Moves the stringData of a Secret into its data, as the server does. Leaves other kinds alone. */
int ksettle__fold_string_data(json_t *object, ksettle_error **error);

#endif
