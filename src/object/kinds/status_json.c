/* Writes what a record kept back out, by the tables that read it. */
#include "base/time.h"
#include "object/kinds/conditions.h"
#include "object/kinds/record.h"
#include "object/object.h"

#include <string.h>

/* Takes `value`. False if that is NULL, or without memory. */
static bool put(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

static json_t *unless_failed(json_t *json, bool succeeded)
{
    if (succeeded)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *time_json(int64_t seconds)
{
    char text[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(text, seconds);
    return json_string(text);
}

static json_t *texts_json(const char *const *texts)
{
    json_t *array = json_array();
    bool ok = array;
    for (; ok && *texts; texts++)
        ok = json_array_append_new(array, json_string(*texts)) == 0;
    return unless_failed(array, ok);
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
        return texts_json(*(const char *const *const *)value);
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
                 (json_object_size(inner) == 0 || put(json, field->name, json_incref(inner)));
            json_decref(inner);
        } else if (field->offset < KSETTLE__BODY_SIZE &&
                   body->present & KSETTLE__PRESENCE_BIT(field->offset)) {
            ok = put(json, field->name, value_json(field, (const char *)body + field->offset));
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
        const bool is_set = field->type == KSETTLE__FIELD_TEXT ? **(const char *const *)value != 0
                                                               : *(const int64_t *)value != 0;
        if (is_set && (field == fields || field->offset != field[-1].offset))
            ok = put(json, field->name, value_json(field, value));
    }
    return unless_failed(json, ok);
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
        ok = json_array_append_new(array, condition_json(fields, condition)) == 0;
    return unless_failed(array, ok);
}

json_t *ksettle__object_status_json(const ksettle_object *object)
{
    if (!object)
        return NULL;
    const ksettle__body *body = ksettle__record_body(object);
    json_t *json = json_object();
    const bool ok = json && (!body || put_fields(json, object->decoder->kind->status, body)) &&
                    (!object->condition_count || put(json, "conditions", conditions_json(object)));
    return unless_failed(json, ok);
}
