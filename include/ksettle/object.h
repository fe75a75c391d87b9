/*
 * One version of one Kubernetes object, as a compact record. It never changes.
 * What a getter returns lives as long as the object does.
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
 * is returned where the value is absent, null or of another type, or the object is not whole.
 */
KSETTLE_API int64_t ksettle_object_int(const ksettle_object *object, const char *path,
                                       int64_t fallback);
KSETTLE_API bool ksettle_object_bool(const ksettle_object *object, const char *path, bool fallback);
KSETTLE_API const char *ksettle_object_string(const ksettle_object *object, const char *path,
                                              const char *fallback);

KSETTLE_END_DECLS

#endif
