/* The token, certificates and key in use. Each is checked before it replaces the one before. */
#ifndef KSETTLE_CONFIG_MATERIAL_H
#define KSETTLE_CONFIG_MATERIAL_H

#include "base/buffer.h"
#include "client/config/settings.h"

enum {
    KSETTLE__MATERIAL_MAX_BYTES = 4 * 1024 * 1024
};

/* Zero is empty. */
typedef struct ksettle__material {
    char *parts[KSETTLE__PART_COUNT];
    const char **headers;
    ksettle__credential credential; /* a view of the above */
} ksettle__material;

/* A part as it was found. */
typedef struct ksettle__offer {
    const char *data; /* NULL for a part that is not used */
    size_t size;
    const char *origin;
} ksettle__offer;

/*
 * Replaces the parts from `first` to `last`, all or none; a certificate goes with its key. The
 * serial changes if they do. Fails with KSETTLE_ECONFIG, naming the origin and quoting nothing.
 */
int ksettle__material_set(ksettle__material *material, const ksettle__settings *settings,
                          const ksettle__offer offers[KSETTLE__PART_COUNT], ksettle__part first,
                          ksettle__part last, ksettle_error **error);

void ksettle__material_free(ksettle__material *material);

#endif
