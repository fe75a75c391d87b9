/*
 * What every source of targets gives: a JSON array of manifests that hold only apiVersion, kind,
 * metadata.name, any metadata.namespace, and any annotation ksettle/ignore.
 */
#ifndef KSETTLE_GATE_SOURCES_NAMES_H
#define KSETTLE_GATE_SOURCES_NAMES_H

#include "base/json.h"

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

#endif
