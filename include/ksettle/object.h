/*
 * One version of one Kubernetes object, as a compact record. It never changes.
 * What a getter returns lives as long as the object does. Every getter takes NULL, as an object in
 * which everything is absent.
 */
#ifndef KSETTLE_OBJECT_H
#define KSETTLE_OBJECT_H

#include <ksettle/error.h>

#include <jansson.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_object ksettle_object;

/* How much of an object is kept. managedFields never is. */
typedef enum ksettle_detail {
    KSETTLE_DETAIL_DEFAULT,  /* STATUS, unless the option's comment says otherwise */
    KSETTLE_DETAIL_METADATA, /* the server sends nothing but metadata */
    KSETTLE_DETAIL_STATUS,   /* also counts, conditions, typed status and what a verdict needs */
    KSETTLE_DETAIL_WHOLE,    /* also the object's JSON */
} ksettle_detail;

/*
 * Decodes an object that names its apiVersion and kind, at KSETTLE_DETAIL_WHOLE. The caller owns
 * one reference. Fails with KSETTLE_EINVAL, ELIMIT or ENOMEM. A field of the wrong type is no
 * failure: see ksettle_object_problem().
 */
KSETTLE_API int ksettle_object_parse(const char *json, size_t size, const ksettle_object **object,
                                     ksettle_error **error);

/* Keeps an object past the callback that gave it, even past its client. Both accept NULL. */
KSETTLE_API const ksettle_object *ksettle_object_ref(const ksettle_object *object);
KSETTLE_API void ksettle_object_unref(const ksettle_object *object);

/*
 * NULL, or why the object could not be decoded. Such an object has its name, namespace, UID and
 * version as far as they could be read, and nothing else. It is never judged ready.
 */
KSETTLE_API const char *ksettle_object_problem(const ksettle_object *object);

/* How much of this object was kept. KSETTLE_DETAIL_DEFAULT for NULL. */
KSETTLE_API ksettle_detail ksettle_object_detail(const ksettle_object *object);

/* These give "" for what is absent. */
KSETTLE_API const char *ksettle_object_api_version(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_kind(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_namespace(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_name(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_uid(const ksettle_object *object);
KSETTLE_API const char *ksettle_object_resource_version(const ksettle_object *object);

/* These give 0 for what is absent. Times, here and in status structs, are Unix seconds. */
KSETTLE_API int64_t ksettle_object_generation(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_observed_generation(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_creation_time(const ksettle_object *object);
KSETTLE_API int64_t ksettle_object_deletion_time(const ksettle_object *object);

/*
 * A value, or NULL. The annotation kubectl.kubernetes.io/last-applied-configuration, which repeats
 * the whole object and a Secret's data, is only in a whole object's JSON.
 */
KSETTLE_API const char *ksettle_object_label(const ksettle_object *object, const char *key);
KSETTLE_API const char *ksettle_object_annotation(const ksettle_object *object, const char *key);

typedef struct ksettle_owner {
    const char *api_version;
    const char *kind;
    const char *name;
    const char *uid;
    ksettle_flag controller;
    ksettle_flag block_owner_deletion;
} ksettle_owner;

/* Each `_at` gives NULL past the last entry. Labels and annotations give their keys, sorted. */
KSETTLE_API const char *ksettle_object_label_at(const ksettle_object *object, size_t index);
KSETTLE_API const char *ksettle_object_annotation_at(const ksettle_object *object, size_t index);
KSETTLE_API const char *ksettle_object_finalizer_at(const ksettle_object *object, size_t index);
KSETTLE_API const ksettle_owner *ksettle_object_owner_at(const ksettle_object *object,
                                                         size_t index);

/* The owner that is the object's controller, or NULL. */
KSETTLE_API const ksettle_owner *ksettle_object_controlling_owner(const ksettle_object *object);

KSETTLE_API bool ksettle_object_has_finalizer(const ksettle_object *object, const char *finalizer);

/* A new reference to the parsed object. NULL unless it is whole, or without memory. */
KSETTLE_API json_t *ksettle_object_json(const ksettle_object *object);

/*
 * One value of a whole object, found without parsing the rest. `path` is keys and array indexes
 * joined by dots, as in "spec.containers.0.image"; a backslash protects a dot in a key. `fallback`
 * is returned where the value is absent, null or of another type.
 *
 * An object that is not whole has no paths, and gives `fallback` too. That is a mistake in the
 * program, so in a callback of an informer or a controller it is logged, with the path.
 */
KSETTLE_API int64_t ksettle_object_int(const ksettle_object *object, const char *path,
                                       int64_t fallback);
KSETTLE_API bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback);
KSETTLE_API const char *ksettle_object_string(const ksettle_object *object, const char *path,
                                              const char *fallback);

/* Whether there is a value other than null. */
KSETTLE_API bool ksettle_object_has(const ksettle_object *object, const char *path);

/* A new reference to a list, a map or any other value. NULL if it is absent, or without memory. */
KSETTLE_API json_t *ksettle_object_json_at(const ksettle_object *object, const char *path);

/*
 * These leave the result as it was, and succeed, where the value is absent or null. They fail with
 * KSETTLE_EINVAL, naming the path, if it is malformed or too large, or if the object is not whole.
 *
 * A quantity, such as "512Mi", "100m" or 2, is multiplied by `scale` and rounded away from zero: 1
 * gives bytes, and 1000 millicores. A duration is Go's, such as "1h30m", or a number of seconds.
 */
KSETTLE_API int ksettle_object_quantity(const ksettle_object *object, const char *path,
                                        uint32_t scale, int64_t *value, ksettle_error **error);
KSETTLE_API int ksettle_object_duration(const ksettle_object *object, const char *path, int64_t *ms,
                                        ksettle_error **error);

/*
 * One entry of a Secret or a ConfigMap, decoded, with a NUL after it; for free(). `size` may be
 * NULL. Fails with KSETTLE_ENOTFOUND if there is no such entry or object, and with KSETTLE_EINVAL
 * if the object is not whole. No error quotes the data.
 */
KSETTLE_API int ksettle_object_data(const ksettle_object *object, const char *key, char **data,
                                    size_t *size, ksettle_error **error);

/* A JSON string for an entry of a Secret's data. NULL without memory, or for more than 1 GiB. */
KSETTLE_API json_t *ksettle_base64(const void *data, size_t size);

/*
 * Makes a new object from one YAML document with placeholders. The YAML is parsed first, so no
 * value can change its structure, and a string stays a string whatever it holds.
 *
 *     $(name)          the member of `values`, a JSON object
 *     $(.spec.image)   the value at that path of `source`
 *     $(name?)         either, if it may be absent or null: its member or item is then left out
 *     $$(              stands for "$("
 *
 * A placeholder that is a whole value takes any JSON value. In a key or a longer text it takes a
 * string, an integer or a boolean. `values` and `source` may be NULL. Fails with KSETTLE_EINVAL,
 * naming the line and the placeholder.
 */
KSETTLE_API int ksettle_template_fill(const char *yaml, const json_t *values,
                                      const ksettle_object *source, json_t **object,
                                      ksettle_error **error);

KSETTLE_END_DECLS

#endif
