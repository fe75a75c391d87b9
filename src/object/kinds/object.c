#include "object/object.h"
#include "base/misread.h"
#include "object/codec/packed.h"
#include "object/kinds/record.h"

#include <stdlib.h>
#include <string.h>

/* The count of references is all that ever changes in an object. */
static ksettle_object *writable(const ksettle_object *object)
{
    const union {
        const ksettle_object *given;
        ksettle_object *own;
    } view = {object};
    return view.own;
}

/* What getters read in place of NULL. Its counts are zero, so none looks past its end. */
static const ksettle_object *or_empty(const ksettle_object *object)
{
    static const ksettle_object empty;
    return object ? object : &empty;
}

static const void *part_at(const ksettle_object *object, size_t offset)
{
    return (const char *)object + offset;
}

static const char *text_of(const ksettle_object *object, ksettle__text_ref ref)
{
    return ref % 2 ? object->decoder->pool->text + ref / 2 : part_at(object, ref / 2);
}

const ksettle_object *ksettle_object_ref(const ksettle_object *object)
{
    if (object)
        writable(object)->references++;
    return object;
}

void ksettle_object_unref(const ksettle_object *object)
{
    if (!object || --writable(object)->references > 0)
        return;
    ksettle__decoder_release(object->decoder);
    free(writable(object));
}

const char *ksettle__object_problem(const ksettle_object *object)
{
    return or_empty(object)->has_problem ? text_of(object, object->extra) : NULL;
}

ksettle_detail ksettle__object_detail(const ksettle_object *object)
{
    if (!object)
        return KSETTLE_DETAIL_DEFAULT;
    if (object->is_whole)
        return KSETTLE_DETAIL_WHOLE;
    return object->has_status ? KSETTLE_DETAIL_STATUS : KSETTLE_DETAIL_METADATA;
}

const char *ksettle_object_api_version(const ksettle_object *object)
{
    return object ? object->decoder->api_version : "";
}

const char *ksettle_object_kind(const ksettle_object *object)
{
    return object ? object->decoder->kind_name : "";
}

const char *ksettle_object_namespace(const ksettle_object *object)
{
    return object ? text_of(object, object->ns) : "";
}

const char *ksettle_object_name(const ksettle_object *object)
{
    return object ? text_of(object, object->name) : "";
}

const char *ksettle_object_uid(const ksettle_object *object)
{
    return object ? text_of(object, object->uid) : "";
}

const char *ksettle_object_resource_version(const ksettle_object *object)
{
    return object ? text_of(object, object->resource_version) : "";
}

int64_t ksettle_object_generation(const ksettle_object *object)
{
    return or_empty(object)->generation;
}

int64_t ksettle_object_observed_generation(const ksettle_object *object)
{
    const ksettle__body *body = ksettle__record_body(or_empty(object));
    return body ? body->observed_generation : 0;
}

int64_t ksettle_object_creation_time(const ksettle_object *object)
{
    return or_empty(object)->creation_time;
}

int64_t ksettle_object_deletion_time(const ksettle_object *object)
{
    return or_empty(object)->deletion_time;
}

static const ksettle__text_ref *labels_of(const ksettle_object *object)
{
    return part_at(object, ksettle__record_refs_offset(object));
}

static const ksettle__text_ref *annotations_of(const ksettle_object *object)
{
    return labels_of(object) + 2 * (size_t)object->label_count;
}

static const char *look_up(const ksettle_object *object, const ksettle__text_ref *pairs,
                           size_t count, const char *key)
{
    for (size_t low = 0, high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = strcmp(key, text_of(object, pairs[2 * middle]));
        if (order == 0)
            return text_of(object, pairs[2 * middle + 1]);
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return NULL;
}

const char *ksettle_object_label(const ksettle_object *object, const char *key)
{
    if (!object || !key)
        return NULL;
    return look_up(object, labels_of(object), object->label_count, key);
}

const char *ksettle_object_annotation(const ksettle_object *object, const char *key)
{
    if (!object || !key)
        return NULL;
    return look_up(object, annotations_of(object), object->annotation_count, key);
}

const char *ksettle__object_label_at(const ksettle_object *object, size_t index)
{
    if (index >= or_empty(object)->label_count)
        return NULL;
    return text_of(object, labels_of(object)[2 * index]);
}

const char *ksettle__object_annotation_at(const ksettle_object *object, size_t index)
{
    if (index >= or_empty(object)->annotation_count)
        return NULL;
    return text_of(object, annotations_of(object)[2 * index]);
}

const char *ksettle__object_finalizer_at(const ksettle_object *object, size_t index)
{
    if (index >= or_empty(object)->finalizer_count)
        return NULL;
    const ksettle__text_ref *refs = annotations_of(object) + 2 * (size_t)object->annotation_count;
    return text_of(object, refs[index]);
}

bool ksettle_object_has_finalizer(const ksettle_object *object, const char *finalizer)
{
    const char *found;
    for (size_t i = 0; (found = ksettle__object_finalizer_at(object, i)); i++)
        if (finalizer && strcmp(found, finalizer) == 0)
            return true;
    return false;
}

const ksettle_owner *ksettle_object_owner_at(const ksettle_object *object, size_t index)
{
    if (index >= or_empty(object)->owner_count)
        return NULL;
    const ksettle_owner *owners = part_at(object, ksettle__record_owners_offset(object));
    return &owners[index];
}

const ksettle_owner *ksettle_object_controlling_owner(const ksettle_object *object)
{
    const ksettle_owner *owner;
    for (size_t i = 0; (owner = ksettle_object_owner_at(object, i)); i++)
        if (owner->controller)
            break;
    return owner;
}

const ksettle_condition *ksettle_object_condition_at(const ksettle_object *object, size_t index)
{
    if (index >= or_empty(object)->condition_count)
        return NULL;
    const ksettle_condition *all = part_at(object, ksettle__record_conditions_offset(object));
    return &all[index];
}

const ksettle_condition *ksettle_object_condition(const ksettle_object *object, const char *type)
{
    const ksettle_condition *condition;
    for (size_t i = 0; (condition = ksettle_object_condition_at(object, i)); i++) {
        if (type && strcmp(condition->type, type) == 0)
            break;
    }
    return condition;
}

const ksettle_counts *ksettle_object_counts(const ksettle_object *object)
{
    return &or_empty(object)->counts;
}

bool ksettle_object_has_counts(const ksettle_object *object)
{
    return or_empty(object)->has_counts;
}

const void *ksettle__object_body(const ksettle_object *object, const ksettle__kind *kind)
{
    return object && object->decoder->kind == kind ? ksettle__record_body(object) : NULL;
}

bool ksettle__object_paused(const ksettle_object *object)
{
    return or_empty(object)->paused;
}

json_t *ksettle_object_json(const ksettle_object *object)
{
    if (!or_empty(object)->is_whole)
        return NULL;
    return ksettle__packed_to_json(text_of(object, object->extra));
}

const char *ksettle__object_value(const ksettle_object *object, const char *path)
{
    if (!object || !path || object->has_problem)
        return NULL;
    if (object->is_whole)
        return ksettle__packed_find(text_of(object, object->extra), path);
    ksettle__misread_note(object->decoder->kind_name, path);
    return NULL;
}

json_t *ksettle_object_json_at(const ksettle_object *object, const char *path)
{
    const char *value = ksettle__object_value(object, path);
    return value ? ksettle__packed_to_json(value) : NULL;
}

bool ksettle_object_has(const ksettle_object *object, const char *path)
{
    const char *value = ksettle__object_value(object, path);
    return value && *value != 'n'; /* the tag of null */
}

int64_t ksettle_object_int(const ksettle_object *object, const char *path, int64_t fallback)
{
    return ksettle__packed_int(ksettle__object_value(object, path), fallback);
}

bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback)
{
    return ksettle__packed_bool(ksettle__object_value(object, path), fallback);
}

const char *ksettle_object_string(const ksettle_object *object, const char *path,
                                  const char *fallback)
{
    return ksettle__packed_string(ksettle__object_value(object, path), fallback);
}
