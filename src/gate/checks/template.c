#include "gate/checks/template.h"

#include "base/json.h"
#include "base/macros.h"
#include "base/table.h"

#include <string.h>

const json_t *ksettle__pod_template(const json_t *object)
{
    const json_t *const candidates[] = {
        ksettle__json_at(object, "spec.template"),
        ksettle__json_at(object, "spec.jobTemplate.spec.template"),
        object,
    };
    for (size_t i = 0; i < KSETTLE__COUNT(candidates); i++)
        if (json_is_array(ksettle__json_at(candidates[i], "spec.containers")))
            return candidates[i];
    return NULL;
}

const char *ksettle__template_image(const json_t *template, size_t index)
{
    const json_t *containers = ksettle__json_at(template, "spec.containers");
    if (index >= json_array_size(containers)) {
        index -= json_array_size(containers);
        containers = ksettle__json_at(template, "spec.initContainers");
    }
    const json_t *container = json_array_get(containers, index);
    return container ? ksettle__json_text_at(container, "image") : NULL;
}

/* Go leaves such values out when it writes an object back. */
static bool is_zero(json_t *value)
{
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        if (!is_zero(member))
            return false;
    return !json_is_true(value) && !json_array_size(value) && !json_string_length(value) &&
           json_number_value(value) == 0;
}

/* Defaults may have been added, zeros dropped, and quantities spelt in another way. */
static bool is_normal_form(json_t *given, json_t *written, bool in_quantities)
{
    if (!written || json_is_null(given))
        return is_zero(given);
    if (json_is_object(given)) {
        const char *key;
        json_t *member;
        json_object_foreach (given, key, member) {
            const bool quantities =
                in_quantities || strcmp(key, "resources") == 0 || strcmp(key, "sizeLimit") == 0;
            if (!is_normal_form(member, json_object_get(written, key), quantities))
                return false;
        }
        return true;
    }
    if (!json_is_array(given))
        return in_quantities || json_equal(given, written);
    for (size_t i = 0; i < json_array_size(given); i++)
        if (!is_normal_form(json_array_get(given, i), json_array_get(written, i), in_quantities))
            return false;
    return json_array_size(given) == json_array_size(written);
}

bool ksettle__same_template(const ksettle_object *a, const ksettle_object *b, bool normalising,
                            bool *same)
{
    json_t *first = ksettle_object_json(a);
    json_t *second = ksettle_object_json(b);
    const bool parsed = first && second;
    json_t *template = ksettle__table_item(ksettle__pod_template(first));
    json_t *other = ksettle__table_item(ksettle__pod_template(second));
    *same = !template || template == first ||
            (normalising ? is_normal_form(template, other, false) : json_equal(template, other));
    json_decref(first);
    json_decref(second);
    return parsed;
}
