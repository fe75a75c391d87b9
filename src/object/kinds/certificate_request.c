/* CertificateSigningRequest and PodCertificateRequest, which are answered once. */
#include "base/text.h"
#include "object/kinds/conditions.h"

typedef struct request {
    ksettle__body body;
    bool is_issued;
    const char *certificate; /* not kept */
} request;

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("certificate", 0, TEXT, offsetof(request, certificate)),
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    request *body = (void *)draft;
    body->is_issued = !ksettle__text_empty(body->certificate);
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const request *body = ksettle__object_body(object, &ksettle__certificate_request);
    const ksettle_condition *denied = ksettle__condition_with(object, "Denied", "True");
    const ksettle_condition *failed = ksettle__condition_with(object, "Failed", "True");
    if (denied)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "Denied", denied);
    else if (failed)
        ksettle__verdict_cite(verdict, KSETTLE_STATE_FAILED, "SigningFailed", failed);
    else if (body->is_issued || ksettle__condition_with(object, "Issued", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Issued", "the certificate is issued");
    else if (ksettle__condition_with(object, "Approved", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Approved",
                            "approved, but not signed yet");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending", "not answered yet");
}

const ksettle__kind ksettle__certificate_request = {
    .status = status_fields,
    .json_only = true,
    .kept_size = offsetof(request, certificate),
    .finish = finish,
    .judge = judge,
};
