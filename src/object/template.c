/* Fills a YAML template. Values go into the parsed tree, so they are never read as YAML. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/table.h"
#include "base/text.h"
#include "object/codec/packed.h"
#include "object/object.h"
#include "object/yaml/yaml.h"

#include <ksettle/object.h>
#include <stdlib.h>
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

typedef struct placeholder {
    char name[NAME_SIZE];
    bool as_text;
    bool spreads;
    json_t *value; /* a copy; NULL if it is optional and absent */
} placeholder;

static bool strip_suffix(char *name, const char *suffix)
{
    const size_t length = strlen(name);
    if (length < strlen(suffix) || strcmp(name + length - strlen(suffix), suffix) != 0)
        return false;
    name[length - strlen(suffix)] = '\0';
    return true;
}

/* Reads the placeholder at `*cursor`, and moves past it. */
static int read_placeholder(const filling *self, const char **cursor, placeholder *read)
{
    const char *start = *cursor + strlen("$(");
    const size_t size = strcspn(start, ")");
    *read = (placeholder){0};
    if (start[size] != ')' || size >= NAME_SIZE)
        return REFUSE(self, "a placeholder has no end; write $$( for the text $(");
    *cursor = start + size + 1;
    char *name = memcpy(read->name, start, size);
    const bool optional = strip_suffix(name, "?");
    read->spreads = strip_suffix(name, "...");
    read->as_text = strip_suffix(name, "|text");

    const char *packed = NULL;
    ksettle_error *mistake = NULL;
    if (*name == '.' && ksettle__object_read(self->source, name, &packed, &mistake) != 0) {
        if (mistake->code == KSETTLE_ENOMEM)
            return KSETTLE__NOMEM(self->error);
        const int rc = REFUSE(self, "%s", mistake->message);
        ksettle_error_free(mistake);
        return rc;
    }
    const json_t *given = json_object_get(self->values, name);
    if (ksettle__packed_is_set(packed))
        read->value = ksettle__packed_to_json(packed);
    else if (given && !json_is_null(given))
        read->value = json_deep_copy(given);
    else if (optional)
        return 0;
    else
        return REFUSE(self, "there is no value for $(%s)", name);
    if (!read->value)
        return KSETTLE__NOMEM(self->error);
    return 0;
}

static bool put_scalar(ksettle__buffer *out, const json_t *value)
{
    if (json_is_string(value))
        ksettle__buffer_append(out, json_string_value(value), json_string_length(value));
    else if (json_is_integer(value))
        ksettle__buffer_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        out->failed |=
            !ksettle__buffer_put_json(out, value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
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
            placeholder read;
            const int rc = read_placeholder(self, &text, &read);
            if (rc != 0)
                return rc;
            *absent = *absent || !read.value;
            const bool fits = !read.value || put_scalar(out, read.value);
            json_decref(read.value);
            if (read.spreads)
                return REFUSE(self, "$(%s...) must be a whole item of a list, or a whole key",
                              read.name);
            if (!fits)
                return REFUSE(self, "$(%s) is in a text, so must be a string, number or boolean",
                              read.name);
        } else {
            ksettle__buffer_putc(out, *text++);
        }
    }
    if (out->failed)
        return KSETTLE__NOMEM(self->error);
    return 0;
}

static bool is_one_placeholder(const char *text)
{
    return text && ksettle__text_starts_with(text, "$(") && strcspn(text, ")") + 1 == strlen(text);
}

static bool is_spread(const char *text)
{
    return is_one_placeholder(text) && (strstr(text, "...)") || strstr(text, "...?)"));
}

/* Adds the members or items of the placeholder's value. A key that is there already stays. */
static int spread(const filling *self, const char *text, json_t *made)
{
    placeholder read;
    int rc = read_placeholder(self, &text, &read);
    if (!read.value)
        return rc;
    if (json_is_array(made) && !json_is_array(read.value))
        rc = REFUSE(self, "$(%s...) is an item of a list, so must be a list", read.name);
    else if (json_is_object(made) && !json_is_object(read.value))
        rc = REFUSE(self, "$(%s...) is a key of a map, so must be a map", read.name);
    else if (json_is_array(made) && json_array_extend(made, read.value) != 0)
        rc = KSETTLE__NOMEM(self->error);
    const char *key;
    json_t *value;
    json_object_foreach (read.value, key, value)
        if (rc == 0 && !json_object_get(made, key) && json_object_set(made, key, value) != 0)
            rc = KSETTLE__NOMEM(self->error);
    json_decref(read.value);
    return rc;
}

static int fill_string(const filling *self, const char *text, json_t **result)
{
    if (is_one_placeholder(text)) {
        placeholder read;
        const char *cursor = text;
        const int rc = read_placeholder(self, &cursor, &read);
        if (rc != 0 || (!read.as_text && !read.spreads)) {
            *result = read.value;
            return rc;
        }
        json_decref(read.value);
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
    const char *filled = key;
    int rc = 0;
    if (strchr(key, '$')) {
        rc = fill_text(self, key, &name, &absent);
        filled = ksettle__buffer_text(&name);
    }
    if (rc == 0 && !absent && (strlen(filled) < name.size || json_object_get(object, filled)))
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
    const char *key;
    json_t *member;
    json_object_foreach (node, key, member) {
        self->node = node;
        self->key = key;
        if (rc == 0 && !is_spread(key))
            rc = fill_member(self, made, key, member);
    }
    /* Maps are merged in last, so that the template's own keys win. */
    json_object_foreach (node, key, member) {
        self->node = node;
        self->key = key;
        if (rc == 0 && is_spread(key) && !json_is_null(member))
            rc = REFUSE(self, "the key %s takes no value", key);
        else if (rc == 0 && is_spread(key))
            rc = spread(self, key, made);
    }
    for (size_t i = 0; rc == 0 && i < json_array_size(node); i++) {
        json_t *item = json_array_get(node, i);
        json_t *filled = NULL;
        self->node = item;
        self->key = NULL;
        if (is_spread(json_string_value(item)))
            rc = spread(self, json_string_value(item), made);
        else
            rc = fill(self, item, &filled);
        if (filled && json_array_append_new(made, filled) != 0)
            rc = KSETTLE__NOMEM(self->error);
    }
    *result = ksettle__json_finish(made, rc == 0);
    return rc;
}

void ksettle__templates_free(ksettle__templates *templates)
{
    for (size_t i = 0; i < KSETTLE__TEMPLATES; i++) {
        free(templates->texts[i]);
        ksettle__yaml_free(templates->parsed[i]);
    }
}

int ksettle__template_fill(ksettle__templates *templates, const char *yaml, const json_t *values,
                           const ksettle_object *source, json_t **object, ksettle_error **error)
{
    *object = NULL;
    if (!yaml || (values && !json_is_object(values)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a template needs its text, and its values in a JSON object");
    /* A text is told by its bytes and not its address, as a buffer may be used again. */
    const size_t slot = ksettle__hash_text(yaml, 0) % KSETTLE__TEMPLATES;
    char **text = &templates->texts[slot];
    ksettle__yaml **parsed = &templates->parsed[slot];
    if (!*parsed || strcmp(*text, yaml) != 0) {
        ksettle__yaml_free(*parsed);
        *parsed = NULL;
        free(*text);
        if (!(*text = strdup(yaml)))
            return KSETTLE__NOMEM(error);
        const int rc = ksettle__yaml_parse(*text, strlen(*text), "template", parsed, error);
        if (rc != 0)
            return rc;
    }
    filling self = {.yaml = *parsed, .values = values, .source = source, .error = error};
    const json_t *documents = ksettle__yaml_documents(self.yaml);
    if (json_array_size(documents) != 1 || !json_is_object(json_array_get(documents, 0)))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a template must hold exactly one object");
    return fill(&self, json_array_get(documents, 0), object);
}
