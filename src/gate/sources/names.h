/*
 * What every source of targets gives: a JSON array of manifests that hold only apiVersion, kind,
 * metadata.name, any metadata.namespace, and any annotation ksettle/ignore.
 */
#ifndef KSETTLE_GATE_SOURCES_NAMES_H
#define KSETTLE_GATE_SOURCES_NAMES_H

#include <ksettle/common.h>

#include <jansson.h>

#define KSETTLE__IGNORE_ANNOTATION "ksettle/ignore"

enum {
    KSETTLE__SOURCE_MAX_OBJECTS = 20 * 1000,
    KSETTLE__SOURCE_NAME_SIZE = 254, /* of a name, with its NUL */
};

typedef struct ksettle__object_name {
    const char *group; /* NULL or "" if `version` is the whole apiVersion */
    const char *version;
    const char *kind;
    const char *ns; /* may be NULL or "" */
    const char *name;
    const char *ignore; /* the annotation's value, or NULL */
} ksettle__object_name;

/*
 * Appends one manifest. Fails with KSETTLE_EPROTO if a part is missing, or with KSETTLE_ELIMIT or
 * KSETTLE_ENOMEM. The caller puts the name of the record before the error.
 */
int ksettle__names_add(json_t *names, const ksettle__object_name *name, ksettle_error **error);

/* The value at a path of keys joined by dots, or NULL. */
const json_t *ksettle__json_at(const json_t *object, const char *path);

/* The string there, or "". */
const char *ksettle__json_text_at(const json_t *object, const char *path);

#endif
