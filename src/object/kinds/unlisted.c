/*
 * A kind that is not listed, in a group that cannot hold custom resources. It is most likely
 * misspelt, and by the rule for those a "deployment" would be ready in the middle of a rollout.
 */
#include "object/kinds/conditions.h"

#include <string.h>

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const char *kind = ksettle_object_kind(object);
    const char *nearest = ksettle__kind_nearest(kind);
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "UnknownKind",
                        "no kind \"%s\" is known in %s", kind, ksettle_object_api_version(object));
    if (nearest && strcmp(nearest, kind) != 0)
        ksettle_verdict_set(verdict, verdict->state, verdict->reason, "%s; did you mean %s?",
                            verdict->message, nearest);
}

const ksettle__kind ksettle__unlisted = {
    .status = status_fields,
    .json_only = true,
    .lenient = true,
    .judge = judge,
};
