/* What the library asks of an object beyond the public getters. */
#ifndef KSETTLE_OBJECT_OBJECT_H
#define KSETTLE_OBJECT_OBJECT_H

#include <ksettle/object.h>

/*
 * NULL, or why the object could not be decoded. Such an object has its name, namespace, UID and
 * version as far as they could be read, and nothing else. It is never judged ready.
 */
const char *ksettle__object_problem(const ksettle_object *object);

/* How much of this object was kept: not WHOLE if only some paths were. DEFAULT for NULL. */
ksettle_detail ksettle__object_detail(const ksettle_object *object);

/*
 * The packed value at a path, or NULL if it is absent. A path that is bad or was not kept is noted
 * as a getter's mistake, and fails with KSETTLE_EINVAL.
 */
int ksettle__object_read(const ksettle_object *object, const char *path, const char **value,
                         ksettle_error **error);

/* The string at a path, or NULL. Unlike the public getter, it takes nothing for a mistake. */
const char *ksettle__object_text(const ksettle_object *object, const char *path);

/* Whether any of its owner references has this UID. */
bool ksettle__is_owned_by(const ksettle_object *object, const char *uid);

/* For qsort() of pointers to objects: by namespace, and then by name. */
int ksettle__compare_keys(const void *a, const void *b);

/* The keys of labels and annotations, sorted, and the finalizers. NULL past the last. */
const char *ksettle__object_label_at(const ksettle_object *object, size_t index);
const char *ksettle__object_annotation_at(const ksettle_object *object, size_t index);
const char *ksettle__object_finalizer_at(const ksettle_object *object, size_t index);

/*
 * Whether status.observedGeneration is below the generation, or absent from a kind that always
 * reports it, or whether an autoscaler has no status yet. False for metadata alone.
 */
bool ksettle__object_status_is_behind(const ksettle_object *object);

/* Whether a custom resource has no status, or {}. False for other kinds and for metadata alone. */
bool ksettle__object_status_is_empty(const ksettle_object *object);

/* As ksettle_object_quantity(), of a text. Fails with KSETTLE_EINVAL, or KSETTLE_ELIMIT. */
int ksettle__quantity_parse(const char *text, uint32_t scale, int64_t *value);

/*
 * The typed fields that are present, and the conditions, under their Kubernetes names. Works for
 * any kind. A new reference; NULL without memory.
 */
json_t *ksettle__object_status_json(const ksettle_object *object);

/* The object for the functions of packed.h; NULL unless all of it was kept. */
const char *ksettle__object_packed(const ksettle_object *object);

/* The value at a path of a whole object, for the functions of packed.h; or NULL. */
const char *ksettle__object_value(const ksettle_object *object, const char *path);

/* What ksettle_judge() needs of a kind: METADATA if there is nothing to wait for, else STATUS. */
ksettle_detail ksettle__judge_detail(const char *group, const char *kind);

/* As ksettle_manifest_each(), but with no copy of the text. */
struct ksettle__buffer;
int ksettle__manifest_each_in(const struct ksettle__buffer *text, const char *file_name,
                              ksettle_manifest_fn on_object, void *arg, ksettle_error **error);

/* As ksettle_manifest_each(), but `objects` receives them all, in a new JSON array. */
int ksettle__manifest_parse(const void *data, size_t size, const char *file_name, json_t **objects,
                            ksettle_error **error);

/*
 * Reads a manifest as Helm did when it installed it: where a --- is missing the last object counts.
 * Those with a generateName are skipped. There is no error, as one might quote a secret.
 */
int ksettle__manifest_each_installed(const char *text, ksettle_manifest_fn on_object, void *arg);

enum {
    KSETTLE__TEMPLATES = 61
};

/* Templates that stay parsed, each in the slot of its hash. Zero is none. */
typedef struct ksettle__templates {
    char *texts[KSETTLE__TEMPLATES];
    struct ksettle__yaml *parsed[KSETTLE__TEMPLATES];
} ksettle__templates;

void ksettle__templates_free(ksettle__templates *templates);

/* See ksettle_run_template(). `values` and `source` may be NULL. Fails with KSETTLE_EINVAL. */
int ksettle__template_fill(ksettle__templates *templates, const char *yaml, const json_t *values,
                           const ksettle_object *source, json_t **object, ksettle_error **error);

#endif
