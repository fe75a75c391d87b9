/* Reads Kubernetes objects from files as people save them. */
#ifndef KSETTLE_MANIFEST_H
#define KSETTLE_MANIFEST_H

#include <ksettle/error.h>

#include <jansson.h>

KSETTLE_BEGIN_DECLS

/*
 * Reads YAML or JSON, in UTF-8 or UTF-16, with any number of documents. Lists are flattened and
 * empty documents skipped. `objects` receives a new JSON array, in which each object has an
 * apiVersion, a kind and a metadata.name. Fails with KSETTLE_EINVAL or KSETTLE_ELIMIT, naming
 * `file_name` and the line.
 *
 * Unquoted values have the types that kubectl gives them. The limits are 256 MiB, 1,000 levels of
 * nesting, and aliases that stand for 1,000,000 values in all.
 */
KSETTLE_API int ksettle_manifest_parse(const void *data, size_t size, const char *file_name,
                                       json_t **objects, ksettle_error **error);

KSETTLE_END_DECLS

#endif
