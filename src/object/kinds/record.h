/*
 * The layout of an object: one allocation, with these parts in this order.
 *
 *     struct ksettle_object, the kind's body, conditions, owners,
 *     text references (labels and annotations as key and value, then finalizers),
 *     the strings that are not in the pool, lists of strings, and the packed JSON or the problem
 */
#ifndef KSETTLE_KINDS_RECORD_H
#define KSETTLE_KINDS_RECORD_H

#include "base/buffer.h"
#include "object/kinds/kind.h"
#include "object/kinds/reader.h"

/* Its owner and each of its objects hold a reference. */
struct ksettle__decoder {
    size_t references;
    const ksettle__kind *kind;
    ksettle_detail detail;
    const char **paths; /* see ksettle__decoder_keep() */
    const char *owner_kind;
    bool takes_protobuf;
    size_t records_made;
    ksettle__pool *pool; /* NULL until there are enough records to repay it */
    ksettle__field fields[4];
    const char *kind_name;
    char api_version[];
};

/* Twice an offset: into the pool's text if 1 is added, else into the record. */
typedef uint32_t ksettle__text_ref;

struct ksettle_object {
    ksettle__decoder *decoder;
    int64_t generation;
    int64_t creation_time;
    int64_t deletion_time;
    ksettle_counts counts;
    uint32_t references;
    ksettle__text_ref ns;
    ksettle__text_ref name;
    ksettle__text_ref uid;
    ksettle__text_ref resource_version;
    ksettle__text_ref extra; /* the problem, or the packed JSON */
    uint16_t condition_count;
    uint16_t owner_count;
    uint16_t label_count;
    uint16_t annotation_count;
    uint16_t finalizer_count;
    uint8_t body_size;
    bool has_status : 1;
    bool has_problem : 1;
    bool is_whole : 1;
    bool has_counts : 1;
    bool counts_show_rollout : 1;
    bool awaits_first_status : 1;
    bool paused : 1;
};

/* `packed` is empty unless the object is kept whole. Spoils the draft. NULL without memory. */
const ksettle_object *ksettle__record_new(ksettle__decoder *decoder, ksettle__draft *draft,
                                          ksettle__span packed);

static inline size_t ksettle__record_conditions_offset(const ksettle_object *object)
{
    return sizeof *object + object->body_size;
}

static inline size_t ksettle__record_owners_offset(const ksettle_object *object)
{
    return ksettle__record_conditions_offset(object) +
           object->condition_count * sizeof(ksettle_condition);
}

static inline size_t ksettle__record_refs_offset(const ksettle_object *object)
{
    return ksettle__record_owners_offset(object) + object->owner_count * sizeof(ksettle_owner);
}

/* NULL if the record keeps none. */
static inline const ksettle__body *ksettle__record_body(const ksettle_object *object)
{
    if (object->body_size == 0)
        return NULL;
    return (const void *)(object + 1);
}

/* From a document to a draft, and from the draft to a record. */

/* The draft lies in the arena, and may have a problem. Fails with KSETTLE_EPROTO or ENOMEM. */
int ksettle__decode_draft(const ksettle__decoder *decoder, const ksettle__document *document,
                          ksettle__arena *arena, ksettle__draft **draft, ksettle_error **error);

/* Spoils the draft, and uses `packed` as scratch space. Fails with KSETTLE_EPROTO or ENOMEM. */
int ksettle__decode_record(ksettle__decoder *decoder, const ksettle__document *document,
                           ksettle__draft *draft, ksettle__buffer *packed,
                           const ksettle_object **object, ksettle_error **error);

#endif
