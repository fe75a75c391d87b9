/* Fills a YAML template. Values go into the parsed tree, so they are never read as YAML. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "object/object.h"
#include "object/yaml/yaml.h"

#include <ksettle/object.h>
#include <string.h>

enum {
    NAME_SIZE = 256
};

typedef struct filling {
    const ksettle__yaml *yaml;
    const json_t *values;
    const ksettle_object *source;
    const json_t *node; /* with `key`, the place for errors */
    const char *key;
    ksettle_error **error;
} filling;

#define REFUSE(self, ...)                                                                          \
    KSETTLE__YAML_FAIL((self)->error, (self)->yaml, (self)->node, (self)->key, KSETTLE_EINVAL,     \
                       __VA_ARGS__)

/*
 * Reads the placeholder at `*cursor` and moves past it. `value` receives a copy of its value, or
 * NULL for an optional one that is absent.
 */
static int read_placeholder(const filling *self, const char **cursor, char name[NAME_SIZE],
                            json_t **value)
{
    const char *start = *cursor + strlen("$(");
    size_t size = strcspn(start, ")");
    *value = NULL;
    if (start[size] != ')' || size >= NAME_SIZE)
        return REFUSE(self, "a placeholder has no end; write $$( for the text $(");
    *cursor = start + size + 1;
    const bool optional = size > 0 && start[size - 1] == '?';
    size -= optional;
    memcpy(name, start, size);
    name[size] = '\0';

    const bool is_path = *name == '.';
    const json_t *given = json_object_get(self->values, name);
    if (is_path && self->source && ksettle__object_detail(self->source) != KSETTLE_DETAIL_WHOLE)
        return REFUSE(self, "$(%s) needs a whole object", name);
    bool has_value = given && !json_is_null(given);
    if (is_path)
        has_value = ksettle_object_has(self->source, name + 1);
    if (!has_value && optional)
        return 0;
    if (!has_value)
        return REFUSE(self, "there is no value for $(%s)", name);

    if (is_path)
        *value = ksettle_object_json_at(self->source, name + 1);
    else
        *value = json_deep_copy(given);
    if (!*value)
        return KSETTLE__NOMEM(self->error);
    return 0;
}

static bool put_scalar(ksettle__buffer *out, const json_t *value)
{
    if (json_is_string(value))
        ksettle__buffer_append(out, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        ksettle__buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_boolean(value))
        ksettle__buffer_puts(out, json_is_true(value) ? "true" : "false");
    else
        return false;
    return true;
}

/* `absent` is set if an optional placeholder has no value. */
static int fill_text(const filling *self, const char *text, ksettle__buffer *out, bool *absent)
{
    while (*text) {
        if (ksettle__text_starts_with(text, "$$(")) {
            ksettle__buffer_puts(out, "$(");
            text += strlen("$$(");
        } else if (ksettle__text_starts_with(text, "$(")) {
            char name[NAME_SIZE];
            json_t *value;
            const int rc = read_placeholder(self, &text, name, &value);
            if (rc != 0)
                return rc;
            *absent = *absent || !value;
            const bool fits = !value || put_scalar(out, value);
            json_decref(value);
            if (!fits)
                return REFUSE(self, "$(%s) is in a text, so must be a string, integer or boolean",
                              name);
        } else {
            ksettle__buffer_putc(out, *text++);
        }
    }
    if (out->failed)
        return KSETTLE__NOMEM(self->error);
    return 0;
}

static int fill_string(const filling *self, const char *text, json_t **result)
{
    const char *end = strchr(text, ')');
    if (ksettle__text_starts_with(text, "$(") && end && !end[1]) {
        char name[NAME_SIZE];
        return read_placeholder(self, &text, name, result);
    }
    ksettle__buffer out = {0};
    bool absent = false;
    int rc = fill_text(self, text, &out, &absent);
    if (rc == 0 && !absent && !(*result = json_stringn(ksettle__buffer_text(&out), out.size)))
        rc = KSETTLE__NOMEM(self->error);
    ksettle__buffer_free(&out);
    return rc;
}

static int fill(filling *self, json_t *node, json_t **result);

static int fill_member(filling *self, json_t *object, const char *key, json_t *node)
{
    ksettle__buffer name = {0};
    bool absent = false;
    json_t *value = NULL;
    int rc = fill_text(self, key, &name, &absent);
    const char *filled = ksettle__buffer_text(&name);
    if (rc == 0 && !absent && (strlen(filled) != name.size || json_object_get(object, filled)))
        rc = REFUSE(self, "the key %s would repeat another, or hold a NUL", key);
    if (rc == 0 && !absent)
        rc = fill(self, node, &value);
    if (value && json_object_set_new(object, filled, value) != 0)
        rc = KSETTLE__NOMEM(self->error);
    ksettle__buffer_free(&name);
    return rc;
}

/* `result` receives a new value; NULL on failure, or if it is to be left out. */
static int fill(filling *self, json_t *node, json_t **result)
{
    *result = NULL;
    const char *text = json_string_value(node);
    if (text && strstr(text, "$("))
        return fill_string(self, text, result);
    json_t *made;
    if (json_is_object(node))
        made = json_object();
    else if (json_is_array(node))
        made = json_array();
    else
        made = json_copy(node);
    if (!made)
        return KSETTLE__NOMEM(self->error);

    int rc = 0;
    for (void *at = json_object_iter(node); rc == 0 && at; at = json_object_iter_next(node, at)) {
        self->node = node;
        self->key = json_object_iter_key(at);
        rc = fill_member(self, made, self->key, json_object_iter_value(at));
    }
    for (size_t i = 0; rc == 0 && i < json_array_size(node); i++) {
        json_t *item = json_array_get(node, i);
        self->node = item;
        self->key = NULL;
        rc = fill(self, item, &item);
        if (item && json_array_append_new(made, item) != 0)
            rc = KSETTLE__NOMEM(self->error);
    }
    *result = ksettle__json_finish(made, rc == 0);
    return rc;
}

int ksettle__template_fill(const char *yaml, const json_t *values, const ksettle_object *source,
                           json_t **object, ksettle_error **error)
{
    *object = NULL;
    if (!yaml || (values && !json_is_object(values)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a template needs its text, and its values in a JSON object");
    ksettle__yaml *parsed;
    int rc = ksettle__yaml_parse(yaml, strlen(yaml), "template", &parsed, error);
    if (rc != 0)
        return rc;
    const json_t *documents = ksettle__yaml_documents(parsed);
    filling self = {.yaml = parsed, .values = values, .source = source, .error = error};
    if (json_array_size(documents) == 1 && json_is_object(json_array_get(documents, 0)))
        rc = fill(&self, json_array_get(documents, 0), object);
    else
        rc = KSETTLE__FAIL(error, KSETTLE_EINVAL, "a template must hold exactly one object");
    ksettle__yaml_free(parsed);
    return rc;
}
