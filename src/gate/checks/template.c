#include "gate/checks/template.h"

#include "base/json.h"
#include "base/macros.h"
#include "base/table.h"
#include "gate/checks/manifest.h"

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

bool ksettle__same_template(const ksettle_object *a, const ksettle_object *b, bool normalising,
                            bool *same)
{
    json_t *first = ksettle_object_json(a);
    json_t *second = ksettle_object_json(b);
    bool complete = first && second;
    json_t *template = ksettle__table_item(ksettle__pod_template(first));
    json_t *other = ksettle__table_item(ksettle__pod_template(second));
    *same = !template || template == first || json_equal(template, other);
    if (!*same && normalising && other)
        complete = ksettle__is_normal_form(template, other, same);
    json_decref(first);
    json_decref(second);
    return complete;
}
