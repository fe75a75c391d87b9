/* ComponentStatus and StorageVersion, which tell of the control plane by one condition. */
#include "object/kinds/conditions.h"

#include <string.h>

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

static void judge_by(const ksettle_object *object, const char *type, ksettle_verdict *verdict)
{
    const ksettle_condition *condition = ksettle_object_condition(object, type);
    if (!condition)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NotReady",
                            "it has no %s condition yet", type);
    else if (strcmp(condition->status, "True") == 0)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_READY, "Ready", condition);
    else
        ksettle__verdict_cite(verdict, KSETTLE_STATE_PROGRESSING, "NotReady", condition);
}

static void judge_component(const ksettle_object *object, ksettle_verdict *verdict)
{
    judge_by(object, "Healthy", verdict);
}

static void judge_storage_version(const ksettle_object *object, ksettle_verdict *verdict)
{
    judge_by(object, "AllEncodingVersionsEqual", verdict);
}

/* Its conditions stand at the top of the object. */
const ksettle__kind ksettle__component_status = {
    .status = status_fields,
    .in_place_of_status = &status_fields[0],
    .json_only = true,
    .judge = judge_component,
};

const ksettle__kind ksettle__storage_version = {
    .status = status_fields,
    .json_only = true,
    .judge = judge_storage_version,
};
