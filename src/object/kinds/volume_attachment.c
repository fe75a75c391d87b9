#include "object/kinds/conditions.h"

typedef struct attachment {
    ksettle__body body;
    const char *error;
    bool attached;
} attachment;

#define AT(member) offsetof(attachment, member)

static const ksettle__field error_fields[] = {
    KSETTLE__FIELD("message", 2, TEXT, AT(error)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("attached", 1, BOOL, AT(attached), .keeps_zero = true),
    KSETTLE__MESSAGE("attachError", 3, error_fields),
    {0},
};

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const attachment *body = ksettle__object_body(object, &ksettle__volume_attachment);
    if (body->attached)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Attached", "the volume is attached");
    else if (*body->error)
        ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, "AttachError", "cannot attach: %s",
                            body->error);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Attaching", "not attached yet");
}

const ksettle__kind ksettle__volume_attachment = {
    .status = status_fields,
    .kept_size = sizeof(attachment),
    .texts = {AT(error)},
    .judge = judge,
};
