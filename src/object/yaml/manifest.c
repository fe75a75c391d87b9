#include "base/json.h"
#include "base/text.h"
#include "object/object.h"
#include "object/yaml/yaml.h"

#include <ksettle/object.h>
#include <string.h>

typedef struct collector {
    const ksettle__yaml *yaml;
    ksettle_manifest_fn on_object;
    void *arg;
    ksettle_error **error;
    bool is_installed; /* Helm has accepted it */
} collector;

#define REFUSE(self, node, key, ...)                                                               \
    KSETTLE__YAML_FAIL((self)->error, (self)->yaml, (node), (key), KSETTLE_EINVAL, __VA_ARGS__)

static int collect(const collector *self, json_t *node, const json_t *list);

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

/* For a chart from an OCI registry, helm prints these on standard output before the chart. */
static bool is_helm_notice(const json_t *node)
{
    return json_object_get(node, "Pulled") && !json_object_get(node, "kind") &&
           !json_object_get(node, "apiVersion") && !json_object_get(node, "metadata");
}

/* The length of the kind of the items of a `KindList`, or -1 if `node` is not a list. */
static int item_kind_length(const json_t *node)
{
    const char *kind = ksettle__json_text_at(node, "kind");
    const size_t length = strnlen(kind, 256);
    const size_t suffix = strlen("List");
    if (length < suffix || strcmp(kind + length - suffix, "List") != 0)
        return -1;
    /* A custom kind may end in "List" too, but then it has a name. */
    if (length > suffix && *ksettle__json_text_at(node, "metadata.name"))
        return -1;
    return (int)(length - suffix);
}

static int check_text(const collector *self, const json_t *node, const char *key)
{
    const json_t *value = json_object_get(node, key);
    if (is_absent(value))
        return 0;
    if (!json_is_string(value))
        return REFUSE(self, node, key, "%s must be a string%s", key,
                      json_is_number(value) || json_is_boolean(value) ? "; put it in quotes" : "");
    if (strlen(json_string_value(value)) != json_string_length(value))
        return REFUSE(self, node, key, "%s cannot hold a NUL character", key);
    return 0;
}

static int check_name(const collector *self, const json_t *node, const char *kind)
{
    const json_t *metadata = json_object_get(node, "metadata");
    int rc;
    if ((rc = check_text(self, metadata, "name")) || (rc = check_text(self, metadata, "namespace")))
        return rc;
    if (*ksettle__json_text_at(metadata, "name"))
        return 0;
    if (*ksettle__json_text_at(metadata, "generateName"))
        return REFUSE(self, metadata, "generateName",
                      "this %s has a generateName, so only the server knows its name; "
                      "use the output of `kubectl create -o yaml`",
                      kind);
    if (strcmp(kind, "Kustomization") == 0)
        return REFUSE(self, node, "kind",
                      "a kustomization is not an object; use the output of `kubectl kustomize`");
    return REFUSE(self, node, "metadata", "this %s has no metadata.name", kind);
}

/* The server leaves the type out of the items of a typed list. */
static bool inherit_type(json_t *item, const json_t *list)
{
    const int length = item_kind_length(list);
    if (length <= 0)
        return true;
    if (!*ksettle__json_text_at(item, "kind") &&
        json_object_set_new(item, "kind",
                            json_stringn(ksettle__json_text_at(list, "kind"), (size_t)length)))
        return false;
    return *ksettle__json_text_at(item, "apiVersion") ||
           !json_object_set_new(item, "apiVersion",
                                json_string(ksettle__json_text_at(list, "apiVersion")));
}

/* `object` is `node` with its type filled in; only `node` has lines. */
static int check_object(const collector *self, const json_t *node, const json_t *object)
{
    const char *kind = ksettle__json_text_at(object, "kind");
    if (!*kind)
        return REFUSE(self, node, NULL, "not a Kubernetes object: it has no kind");
    if (!*ksettle__json_text_at(object, "apiVersion"))
        return REFUSE(self, node, NULL, "this %s has no apiVersion", kind);
    return check_name(self, node, kind);
}

static int add_object(const collector *self, json_t *node, const json_t *list)
{
    if (self->is_installed && !*ksettle__json_text_at(node, "metadata.name") &&
        *ksettle__json_text_at(node, "metadata.generateName"))
        return 0;
    /* The caller may change an object, so none may share a value with another. */
    json_t *object;
    if (ksettle__yaml_has_anchors(self->yaml))
        object = json_deep_copy(node);
    else
        object = json_incref(node);
    if (!object || !inherit_type(object, list)) {
        json_decref(object);
        return KSETTLE__NOMEM(self->error);
    }
    int rc = check_object(self, node, object);
    if (!rc)
        rc = self->on_object(object, self->arg, self->error);
    json_decref(object);
    return rc;
}

static int collect_each(const collector *self, const json_t *array, const json_t *list)
{
    int rc = 0;
    for (size_t i = 0; !rc && i < json_array_size(array); i++)
        rc = collect(self, json_array_get(array, i), list);
    return rc;
}

static int collect(const collector *self, json_t *node, const json_t *list)
{
    if (json_is_null(node) || is_helm_notice(node))
        return 0;
    if (json_is_array(node))
        return collect_each(self, node, list);
    if (!json_is_object(node))
        return REFUSE(self, node, NULL, "not a Kubernetes object: expected apiVersion and kind%s",
                      json_is_string(node) ? "; if kubectl printed this, give it -o yaml" : "");
    if (json_object_size(node) == 0)
        return 0;

    /* Letting the last key count would silently drop the first of two objects. */
    if (!self->is_installed && ksettle__yaml_repeated(self->yaml, node, "kind") &&
        (ksettle__yaml_repeated(self->yaml, node, "metadata") ||
         ksettle__yaml_repeated(self->yaml, node, "items") || item_kind_length(node) >= 0 ||
         json_object_get(node, "items")))
        return REFUSE(self, node, "kind", "a second kind in one document; is a --- line missing?");

    int rc;
    if ((rc = check_text(self, node, "kind")) || (rc = check_text(self, node, "apiVersion")))
        return rc;
    if (item_kind_length(node) < 0)
        return add_object(self, node, list);
    const json_t *items = json_object_get(node, "items");
    if (!items && item_kind_length(node) > 0)
        return add_object(self, node, list);
    if (!is_absent(items) && !json_is_array(items))
        return REFUSE(self, node, "items", "items must be a list");
    return collect_each(self, items, node);
}

static bool is_list(const json_t *node)
{
    return item_kind_length(node) >= 0;
}

static int visit(const ksettle__yaml *yaml, json_t *node, const json_t *list, void *arg)
{
    collector *self = arg;
    self->yaml = yaml;
    return collect(self, node, list);
}

int ksettle__manifest_each_in(const ksettle__buffer *text, const char *file_name,
                              ksettle_manifest_fn on_object, void *arg, ksettle_error **error)
{
    collector self = {.on_object = on_object, .arg = arg, .error = error};
    return ksettle__yaml_each(ksettle__buffer_text(text), text->size, file_name,
                              &(ksettle__yaml_visitor){is_list, visit, &self, true}, error);
}

int ksettle_manifest_each(const void *data, size_t size, const char *file_name,
                          ksettle_manifest_fn on_object, void *arg, ksettle_error **error)
{
    if (!on_object || (!data && size > 0))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a manifest needs data and a place for objects");
    collector self = {.on_object = on_object, .arg = arg, .error = error};
    return ksettle__yaml_each(data, size, ksettle__text_or(file_name, "manifest"),
                              &(ksettle__yaml_visitor){is_list, visit, &self, false}, error);
}

int ksettle__manifest_each_installed(const char *text, ksettle_manifest_fn on_object, void *arg)
{
    collector self = {.on_object = on_object, .arg = arg, .is_installed = true};
    return ksettle__yaml_each(text, strlen(text), "manifest",
                              &(ksettle__yaml_visitor){is_list, visit, &self, true}, NULL);
}

static int append(json_t *object, void *array, ksettle_error **error)
{
    if (json_array_append(array, object))
        return KSETTLE__NOMEM(error);
    return 0;
}

int ksettle__manifest_parse(const void *data, size_t size, const char *file_name, json_t **objects,
                            ksettle_error **error)
{
    json_t *array = json_array();
    *objects = NULL;
    if (!array)
        return KSETTLE__NOMEM(error);
    const int rc = ksettle_manifest_each(data, size, file_name, append, array, error);
    *objects = ksettle__json_finish(array, rc == 0);
    return rc;
}
