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

/* `object` is borrowed; take a reference to keep it or a part. Anything but 0 ends the reading. */
typedef int (*ksettle_manifest_fn)(json_t *object, void *arg, ksettle_error **error);

/*
 * Reads the same, but holds only one object at a time, even of a list. It returns what `on_object`
 * does if that fails. The objects before an error have been handed over.
 */
KSETTLE_API int ksettle_manifest_each(const void *data, size_t size, const char *file_name,
                                      ksettle_manifest_fn on_object, void *arg,
                                      ksettle_error **error);

KSETTLE_END_DECLS

#endif
