/* Helm's records, made by hand: for what the real Helm would never write. */
#ifndef TEST_SUPPORT_HELM_RECORD_H
#define TEST_SUPPORT_HELM_RECORD_H

#include <jansson.h>

/*
 * The Secret or ConfigMap sh.helm.release.v1.shop.v1 in the namespace "store", whose release is
 * these bytes, less the last `cut` of their gzipped form. A new reference.
 */
json_t *helm_record_new(const char *kind, const void *release, size_t size, size_t cut);

#endif
