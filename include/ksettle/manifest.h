/* Reads Kubernetes objects from files as people save them. */
#ifndef KSETTLE_MANIFEST_H
#define KSETTLE_MANIFEST_H

#include <ksettle/error.h>

#include <jansson.h>

KSETTLE_BEGIN_DECLS

/*
 * Reads YAML or JSON with any number of documents. Lists are flattened and empty documents skipped.
 * `objects` receives a new JSON array, in which each object has an apiVersion, a kind and a
 * metadata.name. Fails with KSETTLE_EINVAL or KSETTLE_ELIMIT, naming `file_name` and the line.
 *
 * docs/connecting.md, under "Files", gives the encodings, the types of values and the limits.
 */
KSETTLE_API int ksettle_manifest_parse(const void *data, size_t size, const char *file_name,
                                       json_t **objects, ksettle_error **error);

KSETTLE_END_DECLS

#endif
