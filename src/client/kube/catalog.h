/* Resources: what one is, how kubectl's spellings name it, and which ones a cluster serves. */
#ifndef KSETTLE_KUBE_CATALOG_H
#define KSETTLE_KUBE_CATALOG_H

#include "base/buffer.h"
#include "base/table.h"
#include "base/vector.h"

#include <jansson.h>
#include <ksettle/client.h>

/* Lives until its client is closed. A client gives one pointer for one resource and version. */
typedef struct ksettle__resource {
    const char *name;  /* the spelling that means exactly this: "deployments.v1.apps" */
    const char *group; /* "" for core */
    const char *version;
    const char *api_version;
    const char *plural;
    const char *kind;
    const char *aliases; /* short names, and the singular if it is not the kind; space-separated */
    bool namespaced;
    bool in_all; /* discovery puts it in the category "all"; false for a built-in one */
} ksettle__resource;

/* Fails with KSETTLE_EINVAL unless `spelling` could name a resource. */
int ksettle__resource_check_spelling(const char *spelling, ksettle_error **error);

/* Whether a spelling that matches the resource names its version too. */
bool ksettle__resource_names_version(const ksettle__resource *resource, const char *spelling);

/* The resources that every supported cluster serves, preferred first. NULL past the last. */
const ksettle__resource *ksettle__builtin_at(size_t index);

/* The built-in resources, and those in the discovery documents. Zero has the built-in ones. */
typedef struct ksettle__catalog {
    ksettle__vector served;   /* preferred first */
    ksettle__table ever_seen; /* owns them, as users may hold one that is no longer served */
    ksettle__buffer broken;   /* groups that could not say what they serve, each after a space */
} ksettle__catalog;

void ksettle__catalog_free(ksettle__catalog *catalog);

/* NULL if none matches. */
const ksettle__resource *ksettle__catalog_find(const ksettle__catalog *catalog,
                                               const char *spelling);

/*
 * KSETTLE_ENOKIND, with the nearest name if there is one. KSETTLE_ESERVER if the spelling names a
 * broken group, whose resources may well exist.
 */
ksettle_error *ksettle__catalog_miss(const ksettle__catalog *catalog, const char *spelling);

/*
 * Replaces what was discovered. `documents` is an array of APIGroupDiscoveryList or
 * APIResourceList, in order of preference; a string "GROUP/VERSION" stands for a list that could
 * not be had. Without memory it returns false and changes nothing.
 */
bool ksettle__catalog_replace(ksettle__catalog *catalog, const json_t *documents);

#endif
