#include "object/kinds/conditions.h"

typedef struct claim {
    ksettle__body body;
    bool is_allocated;
    ksettle__span allocation; /* not kept */
} claim;

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("allocation", 0, RAW, offsetof(claim, allocation)),
    {0},
};

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    claim *body = (void *)draft;
    body->is_allocated = body->allocation.size > 0;
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const claim *body = ksettle__object_body(object, &ksettle__resource_claim);
    if (body->is_allocated)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Allocated", "its devices are allocated");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Pending",
                            "it gets its devices when a pod that uses it is scheduled");
}

const ksettle__kind ksettle__resource_claim = {
    .status = status_fields,
    .json_only = true,
    .kept_size = offsetof(claim, allocation),
    .finish = finish,
    .judge = judge,
};
