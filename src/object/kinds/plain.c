/* Built-in kinds with nothing to wait for. */
#include "object/kinds/conditions.h"

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    (void)object;
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Exists", "it exists");
}

const ksettle__kind ksettle__plain = {.exists_is_ready = true, .judge = judge};

const ksettle__kind ksettle__plain_with_conditions = {
    .status = status_fields,
    .json_only = true,
    .exists_is_ready = true,
    .judge = judge,
};
