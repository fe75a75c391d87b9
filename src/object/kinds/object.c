/* An object's getters. record.h has its layout. */
#include "object/object.h"
#include "base/error.h"
#include "base/json.h"
#include "base/misread.h"
#include "base/time.h"
#include "object/codec/packed.h"
#include "object/kinds/conditions.h"
#include "object/kinds/record.h"

#include <assert.h>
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
    static const ksettle_object empty; /* its texts are at offset 0, and so "" */
    if (!object)
        return &empty;
    return object;
}

static const void *part_at(const ksettle_object *object, size_t offset)
{
    return (const char *)object + offset;
}

static const char *text_of(const ksettle_object *object, ksettle__text_ref ref)
{
    if (ref % 2)
        return object->decoder->pool->text + ref / 2;
    return part_at(object, ref / 2);
}

const ksettle_object *ksettle_object_ref(const ksettle_object *object)
{
    if (object)
        writable(object)->references++;
    return object;
}

void ksettle_object_unref(const ksettle_object *object)
{
    if (!object)
        return;
    assert(object->references > 0);
    if (--writable(object)->references > 0)
        return;
    ksettle__decoder_release(object->decoder);
    free(writable(object));
}

const char *ksettle__object_problem(const ksettle_object *object)
{
    if (!or_empty(object)->has_problem)
        return NULL;
    return text_of(object, object->extra);
}

ksettle_detail ksettle__object_detail(const ksettle_object *object)
{
    if (!object)
        return KSETTLE_DETAIL_DEFAULT;
    if (object->is_whole && !object->decoder->paths)
        return KSETTLE_DETAIL_WHOLE;
    if (object->has_status)
        return KSETTLE_DETAIL_STATUS;
    return KSETTLE_DETAIL_METADATA;
}

const char *ksettle_object_api_version(const ksettle_object *object)
{
    if (!object)
        return "";
    return object->decoder->api_version;
}

const char *ksettle_object_kind(const ksettle_object *object)
{
    if (!object)
        return "";
    return object->decoder->kind_name;
}

const char *ksettle_object_namespace(const ksettle_object *object)
{
    object = or_empty(object);
    return text_of(object, object->ns);
}

const char *ksettle_object_name(const ksettle_object *object)
{
    object = or_empty(object);
    return text_of(object, object->name);
}

int ksettle__compare_keys(const void *a, const void *b)
{
    const ksettle_object *first = *(void *const *)a;
    const ksettle_object *second = *(void *const *)b;
    const int order = strcmp(ksettle_object_namespace(first), ksettle_object_namespace(second));
    if (order != 0)
        return order;
    return strcmp(ksettle_object_name(first), ksettle_object_name(second));
}

const char *ksettle_object_uid(const ksettle_object *object)
{
    object = or_empty(object);
    return text_of(object, object->uid);
}

const char *ksettle_object_resource_version(const ksettle_object *object)
{
    object = or_empty(object);
    return text_of(object, object->resource_version);
}

int64_t ksettle_object_generation(const ksettle_object *object)
{
    return or_empty(object)->generation;
}

int64_t ksettle_object_observed_generation(const ksettle_object *object)
{
    const ksettle__body *body = ksettle__record_body(or_empty(object));
    if (!body)
        return 0;
    return body->observed_generation;
}

bool ksettle__object_status_is_behind(const ksettle_object *object)
{
    if (!object)
        return false;
    if (object->awaits_first_status)
        return true;
    const ksettle__body *body = ksettle__record_body(object);
    if (body && KSETTLE_HAS(body, observed_generation))
        return body->observed_generation < object->generation;
    return body && object->decoder->kind->always_observed;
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

bool ksettle__is_owned_by(const ksettle_object *object, const char *uid)
{
    const ksettle_owner *owner;
    for (size_t i = 0; (owner = ksettle_object_owner_at(object, i)); i++)
        if (strcmp(owner->uid, uid) == 0)
            return true;
    return false;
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
    if (!object || object->decoder->kind != kind)
        return NULL;
    return ksettle__record_body(object);
}

bool ksettle__object_paused(const ksettle_object *object)
{
    return or_empty(object)->paused;
}

const char *ksettle__object_packed(const ksettle_object *object)
{
    if (ksettle__object_detail(object) != KSETTLE_DETAIL_WHOLE)
        return NULL;
    return text_of(object, object->extra);
}

const char *ksettle__object_value(const ksettle_object *object, const char *path)
{
    if (!or_empty(object)->is_whole)
        return NULL;
    return ksettle__packed_find(text_of(object, object->extra), path);
}

const char *ksettle__object_text(const ksettle_object *object, const char *path)
{
    return ksettle__packed_string(ksettle__object_value(object, path), NULL);
}

static const char not_kept[] =
    "the cache did not keep it: watch the resource whole, or name it in `paths`";

static bool is_kept(const ksettle_object *object, const char *path)
{
    const char *const *paths = object->decoder->paths;
    return object->is_whole && (!paths || ksettle__paths_cover(paths, path));
}

bool ksettle__object_requires(const ksettle_object *object, const char *const *paths)
{
    while (*paths && is_kept(object, *paths))
        paths++;
    if (*paths)
        ksettle__misread_note(*paths, object->decoder->kind_name, not_kept);
    return !*paths;
}

static const char undecodable[] = "the object cannot be decoded";

json_t *ksettle_object_json(const ksettle_object *object)
{
    const char *packed = ksettle__object_packed(object);
    if (packed)
        return ksettle__packed_to_json(packed);
    if (object)
        ksettle__misread_note("all", object->decoder->kind_name,
                              object->has_problem ? undecodable : not_kept);
    return NULL;
}

int ksettle__object_read(const ksettle_object *object, const char *path, const char **value,
                         ksettle_error **error)
{
    const char *mistake = NULL;
    *value = NULL;
    if (!object || !path)
        return 0;
    if (object->has_problem)
        mistake = undecodable;
    else if (object->is_whole)
        *value = ksettle__packed_follow(text_of(object, object->extra), path, &mistake);
    if (!mistake && is_kept(object, path))
        return 0;
    if (!mistake)
        mistake = not_kept;
    *value = NULL;
    ksettle__misread_note(path, object->decoder->kind_name, mistake);
    if (!error)
        return KSETTLE_EINVAL; /* a getter allocates nothing */
    return KSETTLE__FAIL(error, KSETTLE_EINVAL, KSETTLE__MISREAD, path, object->decoder->kind_name,
                         mistake);
}

static const char *read_value(const ksettle_object *object, const char *path)
{
    const char *value;
    ksettle__object_read(object, path, &value, NULL);
    return value;
}

json_t *ksettle_object_json_at(const ksettle_object *object, const char *path)
{
    const char *value = read_value(object, path);
    if (!value)
        return NULL;
    return ksettle__packed_to_json(value);
}

bool ksettle_object_has(const ksettle_object *object, const char *path)
{
    return ksettle__packed_is_set(read_value(object, path));
}

/* In these three, a value of another type is told by its giving whichever fallback it is offered.
 */

int64_t ksettle_object_int(const ksettle_object *object, const char *path, int64_t fallback)
{
    const char *value = read_value(object, path);
    if (ksettle__packed_is_set(value) &&
        ksettle__packed_int(value, 0) != ksettle__packed_int(value, 1))
        ksettle__misread_note(path, object->decoder->kind_name, "it is not an integer");
    return ksettle__packed_int(value, fallback);
}

bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback)
{
    const char *value = read_value(object, path);
    if (ksettle__packed_is_set(value) &&
        ksettle__packed_bool(value, false) != ksettle__packed_bool(value, true))
        ksettle__misread_note(path, object->decoder->kind_name, "it is not a boolean");
    return ksettle__packed_bool(value, fallback);
}

const char *ksettle_object_string(const ksettle_object *object, const char *path,
                                  const char *fallback)
{
    const char *value = read_value(object, path);
    if (ksettle__packed_is_set(value) && !ksettle__packed_string(value, NULL))
        ksettle__misread_note(path, object->decoder->kind_name, "it is not a string, or has a NUL");
    return ksettle__packed_string(value, fallback);
}

/* Writes what a record kept back out, by the tables that read it. */

static json_t *time_json(int64_t seconds)
{
    char text[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(text, seconds);
    return json_string(text);
}

static json_t *value_json(const ksettle__field *field, const void *value)
{
    switch (field->type) {
    case KSETTLE__FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case KSETTLE__FIELD_INT64:
        return json_integer(*(const int64_t *)value);
    case KSETTLE__FIELD_TIME:
        return time_json(*(const int64_t *)value);
    case KSETTLE__FIELD_TEXT:
        return json_string(*(const char *const *)value);
    case KSETTLE__FIELD_TEXTS:
        return ksettle__json_new_texts(*(const char *const *const *)value);
    default:
        return json_integer(*(const int32_t *)value);
    }
}

/* The presence bits cover only what was kept. */
static bool put_fields(json_t *json, const ksettle__field *fields, const ksettle__body *body)
{
    bool ok = json;
    for (const ksettle__field *field = fields; ok && field->name; field++) {
        if (field->type == KSETTLE__FIELD_MESSAGE) {
            json_t *inner = json_object();
            ok = put_fields(inner, field->fields, body) &&
                 (json_object_size(inner) == 0 ||
                  ksettle__json_put(json, field->name, json_incref(inner)));
            json_decref(inner);
        } else if (field->offset < KSETTLE__BODY_SIZE &&
                   body->present & KSETTLE__PRESENCE_BIT(field->offset)) {
            ok = ksettle__json_put(json, field->name,
                                   value_json(field, (const char *)body + field->offset));
        }
    }
    return ok;
}

/* Conditions have no presence bits. Where a time has several names, it gets the first. */
static json_t *condition_json(const ksettle__field *fields, const ksettle_condition *condition)
{
    json_t *json = json_object();
    bool ok = json;
    for (const ksettle__field *field = fields; ok && field->name; field++) {
        const void *value = (const char *)condition + field->offset;
        bool has_value;
        if (field->type == KSETTLE__FIELD_TEXT)
            has_value = **(const char *const *)value != '\0';
        else
            has_value = *(const int64_t *)value != 0;
        if (has_value && (field == fields || field->offset != field[-1].offset))
            ok = ksettle__json_put(json, field->name, value_json(field, value));
    }
    return ksettle__json_finish(json, ok);
}

static json_t *conditions_json(const ksettle_object *object)
{
    const ksettle__field *fields = ksettle__usual_condition;
    for (const ksettle__field *field = object->decoder->kind->status; field->name; field++) {
        if (strcmp(field->name, "conditions") == 0)
            fields = field->fields;
    }
    json_t *array = json_array();
    bool ok = array;
    const ksettle_condition *condition;
    for (size_t i = 0; ok && (condition = ksettle_object_condition_at(object, i)); i++)
        ok = ksettle__json_append(array, condition_json(fields, condition));
    return ksettle__json_finish(array, ok);
}

json_t *ksettle__object_status_json(const ksettle_object *object)
{
    if (!object)
        return NULL;
    const ksettle__body *body = ksettle__record_body(object);
    json_t *json = json_object();
    const bool ok = json && (!body || put_fields(json, object->decoder->kind->status, body)) &&
                    (!object->condition_count ||
                     ksettle__json_put(json, "conditions", conditions_json(object)));
    return ksettle__json_finish(json, ok);
}
