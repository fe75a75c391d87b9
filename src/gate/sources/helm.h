/*
 * Helm's record of a release: one Secret for each revision, or one ConfigMap under
 * HELM_DRIVER=configmap. A record also holds the release's values, which no error here quotes.
 */
#ifndef KSETTLE_GATE_SOURCES_HELM_H
#define KSETTLE_GATE_SOURCES_HELM_H

#include "gate/sources/parent.h"

#include <ksettle/object.h>

enum {
    KSETTLE__HELM_MAX_MIB = 15 /* of a record, once unpacked */
};

/* It reads a label, so metadata is enough. 0 if that is not a number. */
uint32_t ksettle__helm_revision(const ksettle_object *record);

typedef struct ksettle__helm_release {
    json_t *objects; /* manifests, the caller's to release. Of hooks, only those that failed. */
    bool is_rollback;
    bool is_from_flux;

    /* For namespaced objects that name none. Flux may keep the record in another. */
    char ns[KSETTLE__SOURCE_NAME_SIZE];
} ksettle__helm_release;

/*
 * Reads a whole record. Fails with KSETTLE_EPROTO if it is damaged, or with KSETTLE_ELIMIT or
 * KSETTLE_ENOMEM; `objects` is then NULL. The error names the record.
 */
int ksettle__helm_read(const json_t *record, bool is_secret, ksettle__helm_release *release,
                       ksettle_error **error);

#endif
