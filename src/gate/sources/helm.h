/*
 * Helm's record of a release: one Secret for each revision, or one ConfigMap under
 * HELM_DRIVER=configmap. A record also holds the release's values, which no error here quotes.
 */
#ifndef KSETTLE_GATE_SOURCES_HELM_H
#define KSETTLE_GATE_SOURCES_HELM_H

#include "gate/sources/parent.h"

#include <ksettle/object.h>

/* Formats for the label selector of a release's records, and for the name of one revision's. */
#define KSETTLE__HELM_SELECTOR "owner=helm,name=%s"
#define KSETTLE__HELM_RECORD_NAME "sh.helm.release.v1.%s.v%u"

enum {
    KSETTLE__HELM_MAX_MIB = 15 /* of a record, once unpacked */
};

typedef enum ksettle__helm_status {
    KSETTLE__HELM_UNKNOWN,
    KSETTLE__HELM_PENDING_INSTALL,
    KSETTLE__HELM_PENDING_UPGRADE,
    KSETTLE__HELM_PENDING_ROLLBACK,
    KSETTLE__HELM_DEPLOYED,
    KSETTLE__HELM_FAILED,
    KSETTLE__HELM_SUPERSEDED,
    KSETTLE__HELM_UNINSTALLING,
    KSETTLE__HELM_UNINSTALLED,
} ksettle__helm_status;

/* Helm's own word, such as "pending-upgrade". */
const char *ksettle__helm_status_name(ksettle__helm_status status);

/* These read labels, so metadata is enough. The revision is 0 if its label is not a number. */
uint32_t ksettle__helm_revision(const ksettle_object *record);
ksettle__helm_status ksettle__helm_status_of(const ksettle_object *record);

typedef struct ksettle__helm_release {
    json_t *objects; /* manifests, the caller's to release. Of hooks, only those that failed. */
    bool is_rollback;
    bool is_from_flux;

    /* For namespaced objects that name none. Flux may keep the record in another. */
    char ns[KSETTLE__SOURCE_NAME_SIZE];
} ksettle__helm_release;

/*
 * Reads a whole record, which is a Secret unless its kind says ConfigMap. Fails with KSETTLE_EPROTO
 * if it is damaged, or with KSETTLE_ELIMIT or KSETTLE_ENOMEM; `objects` is then NULL. The error
 * names the record.
 */
int ksettle__helm_read(const json_t *record, ksettle__helm_release *release, ksettle_error **error);

#endif
