#include "object/yaml/yaml.h"

#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "object/yaml/composer.h"
#include "object/yaml/encoding.h"

#include <stdlib.h>

static void forget_documents(ksettle__yaml *yaml)
{
    json_array_clear(yaml->documents);
    ksettle__table_free(&yaml->places);
}

static int visit_documents(const ksettle__yaml *yaml, const ksettle__yaml_visitor *visitor)
{
    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(yaml->documents); i++)
        rc = visitor->visit(yaml, json_array_get(yaml->documents, i), NULL, visitor->arg);
    return rc;
}

/* A list is read twice, first without keeping its items, since kubectl prints its kind last. */
static int stream(ksettle__yaml *yaml, const ksettle__document *document,
                  const ksettle__yaml_visitor *visitor, ksettle_error **error)
{
    const size_t aliased = yaml->aliased;
    ksettle__item_sink first = {0};
    ksettle__item_sink second = {.visitor = visitor};
    int rc = ksettle__compose(yaml, document, &first, error);
    const json_t *root = json_array_get(yaml->documents, 0);
    if (json_is_object(root))
        second.list = root;
    const bool is_list =
        first.emptied_count == 1 && json_array_size(yaml->documents) == 1 &&
        (root == first.emptied ||
         (json_object_get(root, "items") == first.emptied && visitor->is_list(root)));
    if (first.emptied)
        yaml->aliased = aliased;
    if (!rc && first.emptied && !is_list) {
        forget_documents(yaml);
        rc = ksettle__compose(yaml, document, NULL, error);
    }
    if (!rc)
        rc = visit_documents(yaml, visitor);
    if (!rc && is_list)
        rc = ksettle__compose(yaml, document, &second, error);
    json_decref(first.emptied);
    json_decref(second.emptied);
    forget_documents(yaml);
    return rc;
}

static int compose_all(ksettle__yaml *yaml, const char *text, const ksettle__yaml_visitor *visitor,
                       ksettle_error **error)
{
    ksettle__splitter splitter = {.rest = text, .line = 1};
    ksettle__document document;
    int rc = 0;
    while (!rc && ksettle__splitter_next(&splitter, &document)) {
        if (visitor)
            rc = stream(yaml, &document, visitor, error);
        else
            rc = ksettle__compose(yaml, &document, NULL, error);
    }
    return rc;
}

/* Free `*yaml` whether or not it succeeds. */
static int read_input(const void *data, size_t size, const char *file_name,
                      const ksettle__yaml_visitor *visitor, ksettle__yaml **yaml,
                      ksettle_error **error)
{
    *yaml = NULL;
    if (size > KSETTLE__YAML_MAX_BYTES)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "%s: larger than %d MiB", file_name,
                             KSETTLE__YAML_MAX_BYTES >> 20);
    ksettle__yaml *self = *yaml = calloc(1, sizeof *self);
    if (!self || !ksettle__text_copy(&self->file_name, file_name) ||
        !(self->documents = json_array()))
        return KSETTLE__NOMEM(error);
    self->most_aliased =
        KSETTLE__MIN(KSETTLE__YAML_BASE_ALIASED + size / 4, (size_t)KSETTLE__YAML_MAX_ALIASED);
    ksettle__buffer text = {0};
    int rc = ksettle__decode_text(data, size, file_name, &text, error);
    if (!rc)
        rc = compose_all(self, ksettle__buffer_text(&text), visitor, error);
    ksettle__buffer_free(&text);
    return rc;
}

int ksettle__yaml_parse(const void *data, size_t size, const char *file_name, ksettle__yaml **yaml,
                        ksettle_error **error)
{
    const int rc = read_input(data, size, file_name, NULL, yaml, error);
    if (rc) {
        ksettle__yaml_free(*yaml);
        *yaml = NULL;
    }
    return rc;
}

int ksettle__yaml_each(const void *data, size_t size, const char *file_name,
                       const ksettle__yaml_visitor *visitor, ksettle_error **error)
{
    ksettle__yaml *yaml;
    const int rc = read_input(data, size, file_name, visitor, &yaml, error);
    ksettle__yaml_free(yaml);
    return rc;
}

void ksettle__yaml_free(ksettle__yaml *yaml)
{
    if (!yaml)
        return;
    ksettle__table_free(&yaml->places);
    json_decref(yaml->documents);
    free(yaml->file_name);
    free(yaml);
}

json_t *ksettle__yaml_documents(const ksettle__yaml *yaml)
{
    return yaml->documents;
}

bool ksettle__yaml_has_aliases(const ksettle__yaml *yaml)
{
    return yaml->aliased > 0;
}

static uint32_t member_place(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    /* jansson only reads the object, but is declared without const. */
    const union {
        const json_t *given;
        json_t *object;
    } view = {node};
    const void *member = key ? json_object_iter_at(view.object, key) : NULL;
    return member ? ksettle__composer_place(yaml, member) : 0;
}

bool ksettle__yaml_repeated(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    return member_place(yaml, node, key) & KSETTLE__PLACE_REPEATED;
}

size_t ksettle__yaml_line(const ksettle__yaml *yaml, const json_t *node, const char *key)
{
    const uint32_t place = member_place(yaml, node, key);
    return (place ? place : ksettle__composer_place(yaml, node)) & ~KSETTLE__PLACE_REPEATED;
}

ksettle_error *ksettle__yaml_error(const ksettle__yaml *yaml, const json_t *node, const char *key,
                                   ksettle_code code, const char *format, ...)
{
    char cause[1024];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(cause, sizeof cause, format, args);
    va_end(args);
    const size_t line = ksettle__yaml_line(yaml, node, key);
    return line ? ksettle__error_new(code, "%s:%zu: %s", yaml->file_name, line, cause)
                : ksettle__error_new(code, "%s: %s", yaml->file_name, cause);
}
