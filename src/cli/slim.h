#ifndef KSETTLE_CLI_SLIM_H
#define KSETTLE_CLI_SLIM_H

#include <jansson.h>

/*
 * What a gate on a cluster reads of a manifest: its type, name, namespace, UID, generation, labels
 * and ksettle/ignore, and its containers' names and images. It shares those values with `object`.
 * A new reference; NULL without memory.
 */
json_t *cli_slim_manifest(const json_t *object);

#endif
