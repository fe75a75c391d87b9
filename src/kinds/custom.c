/* Custom resources, and other unlisted kinds in groups like theirs: judged by conventions. */
#include "base/macros.h"
#include "kinds/conditions.h"

#include <string.h>

typedef struct custom {
    ksettle__body body;
    int32_t replicas;
    int32_t updated_replicas;
    int32_t ready_replicas;
    int32_t available_replicas;
    int32_t wanted_replicas; /* the spec's, or else the status's */
    ksettle_flag suspend;    /* not kept */
} custom;

#define AT(member) offsetof(custom, member)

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

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    custom *body = (void *)draft;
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

/* Any condition that tells of an older generation is no evidence, for better or for worse. */
static bool cite(const ksettle_object *object, const ksettle_condition *condition,
                 ksettle_state state, const char *reason, ksettle_verdict *verdict)
{
    if (condition && ksettle__condition_is_behind(object, condition))
        ksettle__verdict_behind(verdict, object, condition);
    else if (condition)
        ksettle__verdict_cite(verdict, state, reason, condition);
    return condition;
}

static bool cite_if_true(const ksettle_object *object, const char *type, ksettle_state state,
                         ksettle_verdict *verdict)
{
    return cite(object, ksettle__condition_with(object, type, "True"), state, type, verdict);
}

/* Some controllers append to their conditions. Of several of one type, the worst counts. */
static const ksettle_condition *worst_of_type(const ksettle_object *object, const char *type)
{
    const ksettle_condition *worst = NULL;
    const ksettle_condition *next;
    for (size_t i = 0; (next = ksettle_object_condition_at(object, i)); i++) {
        if (strcmp(next->type, type) == 0 && (!worst || strcmp(next->status, "True") != 0 ||
                                              ksettle__condition_is_behind(object, next)))
            worst = next;
    }
    return worst;
}

static bool judge_trouble(const ksettle_object *object, ksettle_verdict *verdict)
{
    if (cite_if_true(object, "Stalled", KSETTLE_STATE_FAILED, verdict) ||
        cite_if_true(object, "Reconciling", KSETTLE_STATE_PROGRESSING, verdict))
        return true;
    if (ksettle__object_paused(object)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PAUSED, "Paused",
                            "it is paused or suspended in its spec");
        return true;
    }
    if (cite_if_true(object, "Degraded", KSETTLE_STATE_DEGRADED, verdict) ||
        cite_if_true(object, "Failed", KSETTLE_STATE_DEGRADED, verdict))
        return true;
    const ksettle_condition *synced = worst_of_type(object, "Synced");
    return synced &&
           (strcmp(synced->status, "False") == 0 || ksettle__condition_is_behind(object, synced)) &&
           cite(object, synced, KSETTLE_STATE_DEGRADED, "NotSynced", verdict);
}

static bool falls_short(int32_t count, int32_t wanted, const char *reason, const char *word,
                        ksettle_verdict *verdict)
{
    if (count < wanted)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, reason, "%d of %d replicas %s",
                            count, wanted, word);
    return count < wanted;
}

/* Only the counts that it gives: an absent one may be 0, or unknown to its controller. */
static bool judge_counts(const ksettle_object *object, ksettle_verdict *verdict)
{
    const custom *body = ksettle__object_body(object, &ksettle__custom);
    const int32_t wanted = body->wanted_replicas;
    return (KSETTLE__BODY_HAS(body, updated_replicas) &&
            falls_short(body->updated_replicas, KSETTLE__MAX(wanted, body->replicas), "Updating",
                        "updated", verdict)) ||
           (KSETTLE__BODY_HAS(body, available_replicas) &&
            falls_short(body->available_replicas, wanted, "Unavailable", "available", verdict)) ||
           (KSETTLE__BODY_HAS(body, ready_replicas) &&
            falls_short(body->ready_replicas, wanted, "Unavailable", "ready", verdict));
}

/* Many operators copy a Deployment's conditions, whose Available holds all through a rollout. */
static bool judge_rollout(const ksettle_object *object, ksettle_verdict *verdict)
{
    const ksettle_condition *progress = ksettle_object_condition(object, "Progressing");
    const char *reason = progress ? progress->reason : "";
    if (strcmp(reason, "ProgressDeadlineExceeded") == 0)
        return cite(object, progress, KSETTLE_STATE_DEGRADED, reason, verdict);
    if (strcmp(reason, "NewReplicaSetCreated") == 0 || strcmp(reason, "FoundNewReplicaSet") == 0 ||
        strcmp(reason, "ReplicaSetUpdated") == 0 ||
        (progress && strcmp(progress->status, "Unknown") == 0))
        return cite(object, progress, KSETTLE_STATE_PROGRESSING, "Updating", verdict);
    return judge_counts(object, verdict);
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    static const char *const deciding[] = {"Ready", "Available", "Healthy", "Succeeded",
                                           "Complete"};
    if (judge_trouble(object, verdict))
        return;
    for (size_t i = 0; i < KSETTLE__COUNT(deciding); i++) {
        const ksettle_condition *condition = worst_of_type(object, deciding[i]);
        const bool holds = condition && strcmp(condition->status, "True") == 0;
        if (holds && strcmp(deciding[i], "Available") == 0 && judge_rollout(object, verdict))
            return;
        if (cite(object, condition, holds ? KSETTLE_STATE_READY : KSETTLE_STATE_PROGRESSING,
                 holds ? deciding[i] : "NotReady", verdict))
            return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NoCondition",
                        "it has no Ready, Available, Healthy, Succeeded or Complete condition");
}

const ksettle__kind ksettle__custom = {
    .spec = spec_fields,
    .status = status_fields,
    .json_only = true,
    .lenient = true,
    .kept_size = AT(suspend),
    .finish = finish,
    .judge = judge,
};
