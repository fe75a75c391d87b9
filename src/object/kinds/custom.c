/* Custom resources, and other unlisted kinds in groups like theirs. */
#include "object/kinds/custom.h"

#include "object/kinds/conditions.h"
#include "object/object.h"

#define AT(member) offsetof(ksettle__custom_body, member)

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("replicas", 0, COUNT, KSETTLE__DRAFT(replicas)),
    KSETTLE__FIELD("paused", 0, BOOL, KSETTLE__DRAFT(paused)),
    KSETTLE__FIELD("suspend", 0, BOOL, AT(suspend)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__FIELD("observedGeneration", 0, INT64, AT(body.observed_generation)),
    KSETTLE__FIELD("replicas", 0, COUNT, AT(replicas)),
    KSETTLE__FIELD("updatedReplicas", 0, COUNT, AT(updated_replicas)),
    KSETTLE__FIELD("readyReplicas", 0, COUNT, AT(ready_replicas)),
    KSETTLE__FIELD("availableReplicas", 0, COUNT, AT(available_replicas)),
    KSETTLE__CONDITIONS(0, ksettle__custom_condition),
    {0},
};

/* No table can list the keys that a survey reads, so the status is first only set aside. */
static const ksettle__field raw_status =
    KSETTLE__FIELD("status", 0, RAW, AT(status), .lenient = true);

static void read_status(ksettle__draft *draft, ksettle__arena *arena)
{
    static const ksettle__field typed =
        KSETTLE__FIELD("status", 0, MESSAGE, 0, .fields = status_fields, .lenient = true);
    ksettle__custom_body *body = (void *)draft;
    ksettle__scan scan;
    ksettle__document status;
    const ksettle__flaw *flaw;
    if (ksettle__document_from_json(&status, &scan, body->status, NULL) ||
        ksettle__project_value(&status, &typed, draft, arena, &flaw, NULL)) {
        draft->problem = "the status is not JSON";
        return;
    }
    ksettle__survey_status(&status, draft, arena, &body->survey);
}

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    ksettle__custom_body *body = (void *)draft;
    if (body->status.size > 0)
        read_status(draft, arena);
    const bool reports = KSETTLE__BODY_HAS(body, replicas);
    draft->paused |= body->suspend;
    body->wanted_replicas = KSETTLE_HAS(draft, replicas) ? draft->replicas : body->replicas;
    if (!reports && !KSETTLE_HAS(draft, replicas))
        return;
    ksettle__draft_count(draft, (ksettle_counts){.desired = ksettle__draft_replicas(draft),
                                                 .current = body->replicas,
                                                 .updated = body->updated_replicas,
                                                 .ready = body->ready_replicas,
                                                 .available = body->available_replicas});
    draft->counts_show_rollout = reports || KSETTLE_HAS(draft, observed_generation);
}

const ksettle__kind ksettle__custom = {
    .spec = spec_fields,
    .status = status_fields,
    .in_place_of_status = &raw_status,
    .json_only = true,
    .lenient = true,
    .kept_size = AT(status),
    .texts = {AT(survey.whole.text), AT(survey.parts.text), AT(survey.message), AT(survey.contents),
              AT(survey.test)},
    .finish = finish,
    .judge = ksettle__conventions_judge,
    .judge_behind = ksettle__conventions_judge_behind,
};

bool ksettle__object_status_is_empty(const ksettle_object *object)
{
    const ksettle__custom_body *body = ksettle__object_body(object, &ksettle__custom);
    return body && !body->survey.has_fields;
}
