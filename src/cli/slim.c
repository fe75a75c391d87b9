#include "cli/slim.h"

/* A tree of the keys to keep. A key with no list beneath it is kept whole. */
typedef struct field {
    const char *key;
    const struct field *within; /* the last has no key */
} field;

static const field container[] = {{"name", NULL}, {"image", NULL}, {0}};
static const field pod_spec[] = {{"containers", container}, {"initContainers", container}, {0}};
static const field pod_template[] = {{"spec", pod_spec}, {0}};
static const field job_spec[] = {{"template", pod_template}, {0}};
static const field job_template[] = {{"spec", job_spec}, {0}};
static const field spec[] = {{"containers", container},
                             {"initContainers", container},
                             {"template", pod_template},
                             {"jobTemplate", job_template},
                             {0}};
static const field annotations[] = {{"ksettle/ignore", NULL}, {0}};
static const field metadata[] = {{"name", NULL},
                                 {"namespace", NULL},
                                 {"uid", NULL},
                                 {"generation", NULL},
                                 {"labels", NULL},
                                 {"annotations", annotations},
                                 {0}};
static const field manifest[] = {
    {"apiVersion", NULL}, {"kind", NULL}, {"metadata", metadata}, {"spec", spec}, {0}};

static json_t *keep(const json_t *value, const field *fields);

static json_t *keep_of_each(const json_t *array, const field *fields)
{
    json_t *kept = json_array();
    for (size_t i = 0; kept && i < json_array_size(array); i++) {
        if (json_array_append_new(kept, keep(json_array_get(array, i), fields))) {
            json_decref(kept);
            return NULL;
        }
    }
    return kept;
}

static json_t *keep(const json_t *value, const field *fields)
{
    if (json_is_array(value))
        return keep_of_each(value, fields);
    json_t *kept = json_object();
    for (; kept && fields->key; fields++) {
        json_t *member = json_object_get(value, fields->key);
        if (!member)
            continue;
        json_t *part = fields->within ? keep(member, fields->within) : json_incref(member);
        if (json_is_object(part) && json_object_size(part) == 0) {
            json_decref(part);
        } else if (json_object_set_new(kept, fields->key, part)) {
            json_decref(kept);
            return NULL;
        }
    }
    return kept;
}

json_t *cli_slim_manifest(const json_t *object)
{
    return keep(object, manifest);
}
