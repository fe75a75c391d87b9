/* The resources known of one cluster: the built-in ones, and those in its discovery documents. */
#ifndef KSETTLE_KUBE_CATALOG_H
#define KSETTLE_KUBE_CATALOG_H

#include "base/buffer.h"
#include "base/table.h"
#include "base/vector.h"
#include "client/kube/resource.h"

#include <jansson.h>

/* Zero is a catalog of the built-in resources. */
typedef struct ksettle__catalog {
    ksettle__vector served;   /* preferred first */
    ksettle__table ever_seen; /* owns them, as users may hold one that is no longer served */
    ksettle__buffer broken;   /* groups that could not say what they serve, each after a space */
} ksettle__catalog;

void ksettle__catalog_free(ksettle__catalog *catalog);

/* NULL if none matches. */
const ksettle_resource *ksettle__catalog_find(const ksettle__catalog *catalog,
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
