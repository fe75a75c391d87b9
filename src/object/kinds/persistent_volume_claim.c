#include "object/kinds/conditions.h"

#include <string.h>

typedef struct claim {
    ksettle__body body;
    const char *phase;
} claim;

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("phase", 1, TEXT, offsetof(claim, phase)),
    KSETTLE__CONDITIONS(4, ksettle__probed_condition),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const claim *body = ksettle__object_body(object, &ksettle__persistent_volume_claim);
    if (strcmp(body->phase, "Bound") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Bound", "bound to a volume");
    else if (strcmp(body->phase, "Lost") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "Lost", "its volume is gone");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending",
                            "not bound to a volume yet");
}

const ksettle__kind ksettle__persistent_volume_claim = {
    .status = status_fields,
    .kept_size = sizeof(claim),
    .texts = {offsetof(claim, phase)},
    .judge = judge,
};
