#include "support/sketch.h"

#include "base/vector.h"
#include "object/object.h"
#include "support/scratch.h"
#include "support/suite.h"

#include <ksettle/object.h>

/* Reachable to the end, so not leaked. */
static ksettle__vector sketches;

const ksettle_object *sketch(const char *api_version_and_kind, const char *fields)
{
    const char *kind = strchr(api_version_and_kind, ' ');
    const char *yaml =
        textf("{apiVersion: %.*s, kind:%s, %s%s}", (int)(kind - api_version_and_kind),
              api_version_and_kind, kind,
              strstr(fields, "metadata:") ? "" : "metadata: {name: a, generation: 2}, ", fields);
    ksettle_error *error = NULL;
    json_t *objects;
    ck_assert_msg(!ksettle__manifest_parse(yaml, strlen(yaml), "sketch", &objects, &error),
                  "%s: %s", yaml, ksettle_error_message(error));
    const char *json = scratch_keep(json_dumps(json_array_get(objects, 0), 0));
    json_decref(objects);

    const ksettle_object *object;
    ck_assert_msg(!ksettle_object_parse(json, strlen(json), &object, &error), "%s: %s", json,
                  ksettle_error_message(error));
    ck_assert(ksettle__vector_push(&sketches, (void *)object));
    return object;
}
