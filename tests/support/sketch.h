/* Objects written as a line of YAML. They last until the test ends. */
#ifndef TEST_SUPPORT_SKETCH_H
#define TEST_SUPPORT_SKETCH_H

#include <ksettle/object.h>

/*
 * A whole object at generation 2, unless `fields` give metadata of their own:
 *
 *     sketch("apps/v1 Deployment", "spec: {replicas: 3}, status: {observedGeneration: 2}")
 */
const ksettle_object *sketch(const char *api_version_and_kind, const char *fields);

/* Pieces of `fields`. */
#define CONDITIONS(list) "conditions: [" list "]"
#define IS(type, status) "{type: " #type ", status: '" #status "'},"
#define IS_WITH(type, status, more) "{type: " #type ", status: '" #status "', " more "},"
#define WAS(type, status) IS_WITH(type, status, "observedGeneration: 1")

#endif
