/* The kinds that provide storage. */
#include "object/kinds/conditions.h"

#include <string.h>

/* PersistentVolume. */

typedef struct volume {
    ksettle__body body;
    const char *phase;
    const char *reason;
    const char *message;
} volume;

#define AT(member) offsetof(volume, member)

static const ksettle__field volume_status[] = {
    KSETTLE__FIELD("phase", 1, TEXT, AT(phase)),
    KSETTLE__FIELD("message", 2, TEXT, AT(message)),
    KSETTLE__FIELD("reason", 3, TEXT, AT(reason)),
    {0},
};

static void judge_volume(const ksettle_object *object, ksettle_verdict *verdict)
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
    .status = volume_status,
    .kept_size = sizeof(volume),
    .texts = {AT(phase), AT(reason), AT(message)},
    .judge = judge_volume,
};

#undef AT

/* PersistentVolumeClaim. */

typedef struct volume_claim {
    ksettle__body body;
    const char *phase;
} volume_claim;

static const ksettle__field claim_status[] = {
    KSETTLE__FIELD("phase", 1, TEXT, offsetof(volume_claim, phase)),
    KSETTLE__CONDITIONS(4, ksettle__probed_condition),
    {0},
};

static void judge_claim(const ksettle_object *object, ksettle_verdict *verdict)
{
    const volume_claim *body = ksettle__object_body(object, &ksettle__persistent_volume_claim);
    const ksettle_condition *resizing = ksettle_object_condition(object, "Resizing");
    if (resizing && strcmp(resizing->status, "True") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Resizing",
                            "its volume is being grown");
    else if (strcmp(body->phase, "Bound") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Bound", "bound to a volume");
    else if (strcmp(body->phase, "Lost") == 0)
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "Lost", "its volume is gone");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending",
                            "not bound to a volume yet");
}

const ksettle__kind ksettle__persistent_volume_claim = {
    .status = claim_status,
    .kept_size = sizeof(volume_claim),
    .texts = {offsetof(volume_claim, phase)},
    .judge = judge_claim,
};

/* VolumeAttachment. */

typedef struct volume_attachment {
    ksettle__body body;
    const char *error;
    bool attached;
} volume_attachment;

#define AT(member) offsetof(volume_attachment, member)

static const ksettle__field error_fields[] = {
    KSETTLE__FIELD("message", 2, TEXT, AT(error)),
    {0},
};

static const ksettle__field attachment_status[] = {
    KSETTLE__FIELD("attached", 1, BOOL, AT(attached), .keeps_zero = true),
    KSETTLE__MESSAGE("attachError", 3, error_fields),
    {0},
};

static void judge_attachment(const ksettle_object *object, ksettle_verdict *verdict)
{
    const volume_attachment *body = ksettle__object_body(object, &ksettle__volume_attachment);
    if (body->attached)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Attached", "the volume is attached");
    else if (*body->error)
        ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, "AttachError", "cannot attach: %s",
                            body->error);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Attaching", "not attached yet");
}

const ksettle__kind ksettle__volume_attachment = {
    .status = attachment_status,
    .kept_size = sizeof(volume_attachment),
    .texts = {AT(error)},
    .judge = judge_attachment,
};
