#include "object/kinds/conditions.h"

#include <string.h>

typedef struct volume {
    ksettle__body body;
    const char *phase;
    const char *reason;
    const char *message;
} volume;

#define AT(member) offsetof(volume, member)

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("phase", 1, TEXT, AT(phase)),
    KSETTLE__FIELD("message", 2, TEXT, AT(message)),
    KSETTLE__FIELD("reason", 3, TEXT, AT(reason)),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const volume *body = ksettle__object_body(object, &ksettle__persistent_volume);
    if (strcmp(body->phase, "Available") == 0 || strcmp(body->phase, "Bound") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, body->phase, "the volume is %s",
                            body->phase);
    else if (strcmp(body->phase, "Failed") == 0)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_FAILED, "VolumeFailed",
                               "the volume has failed", body->reason, body->message);
    else if (strcmp(body->phase, "Released") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PAUSED, "Released",
                            "its claim is gone, and it has not been reclaimed");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending", "not available yet");
}

const ksettle__kind ksettle__persistent_volume = {
    .status = status_fields,
    .kept_size = sizeof(volume),
    .texts = {AT(phase), AT(reason), AT(message)},
    .judge = judge,
};
