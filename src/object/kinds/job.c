#include "base/macros.h"
#include "base/text.h"
#include "object/kinds/conditions.h"

typedef struct job {
    ksettle__body body;
    int64_t start_time;
    int64_t completion_time;
    int32_t active;
    int32_t ready;
    int32_t succeeded;
    int32_t failed;
    int32_t terminating;
    int32_t completions;
    bool suspend;
    int32_t all_failed; /* with those that are not counted yet */
    /* Not kept: the UIDs of pods that have ended, which the controller counts a write later. */
    const char **uncounted_succeeded;
    const char **uncounted_failed;
} job;

#define AT(member) offsetof(job, member)

static const ksettle__field spec_fields[] = {
    KSETTLE__FIELD("parallelism", 1, COUNT, KSETTLE__DRAFT(replicas), .keeps_zero = true),
    KSETTLE__FIELD("completions", 2, COUNT, AT(completions), .keeps_zero = true),
    KSETTLE__FIELD("suspend", 10, BOOL, AT(suspend), .keeps_zero = true),
    {0},
};

static const ksettle__field uncounted_fields[] = {
    KSETTLE__FIELD("succeeded", 1, TEXTS, AT(uncounted_succeeded)),
    KSETTLE__FIELD("failed", 2, TEXTS, AT(uncounted_failed)),
    {0},
};

static const ksettle__field status_fields[] = {
    KSETTLE__CONDITIONS(1, ksettle__probed_condition),
    KSETTLE__FIELD("startTime", 2, TIME, AT(start_time)),
    KSETTLE__FIELD("completionTime", 3, TIME, AT(completion_time)),
    KSETTLE__FIELD("active", 4, COUNT, AT(active)),
    KSETTLE__FIELD("succeeded", 5, COUNT, AT(succeeded)),
    KSETTLE__FIELD("failed", 6, COUNT, AT(failed)),
    KSETTLE__MESSAGE("uncountedTerminatedPods", 8, uncounted_fields),
    KSETTLE__FIELD("ready", 9, COUNT, AT(ready), .keeps_zero = true),
    KSETTLE__FIELD("terminating", 11, COUNT, AT(terminating), .keeps_zero = true),
    {0},
};

static int32_t sum(int32_t count, size_t more)
{
    return (int32_t)KSETTLE__MIN((size_t)count + more, (size_t)INT32_MAX);
}

static void finish(ksettle__draft *draft, ksettle__arena *arena)
{
    (void)arena;
    job *body = (void *)draft;
    const int32_t succeeded = sum(body->succeeded, ksettle__arena_count(body->uncounted_succeeded));
    const int32_t started = sum(succeeded, (size_t)body->active);
    body->all_failed = sum(body->failed, ksettle__arena_count(body->uncounted_failed));
    draft->has_counts = true;
    draft->counts = (ksettle_counts){
        .desired = KSETTLE__BODY_HAS(body, completions) ? body->completions
                                                        : ksettle__draft_replicas(draft),
        .current = started,
        .updated = started,
        .ready = body->ready,
        .available = succeeded,
    };
}

/* The condition lags behind the spec when a Job is resumed. */
static bool is_suspended(const ksettle_object *object, const job *body)
{
    if (KSETTLE__BODY_HAS(body, suspend))
        return body->suspend;
    return ksettle__condition_with(object, "Suspended", "True");
}

static void judge(const ksettle_object *object, ksettle_verdict *verdict)
{
    const job *body = ksettle__object_body(object, &ksettle__job);
    const ksettle_condition *failure = ksettle__condition_with(object, "Failed", "True");
    if (!failure)
        failure = ksettle__condition_with(object, "FailureTarget", "True");
    const ksettle_counts *counts = ksettle_object_counts(object);
    char tally[96];
    ksettle__text_format(tally, sizeof tally, "%d of %d pods succeeded, %d active, %d failed",
                         counts->available, counts->desired, body->active, body->all_failed);
    if (failure)
        ksettle__verdict_quote(verdict, KSETTLE_STATE_FAILED, "JobFailed", tally, failure->reason,
                               failure->message);
    else if (ksettle__condition_with(object, "Complete", "True"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Complete", "%s", tally);
    else if (is_suspended(object, body))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PAUSED, "Suspended", "%s; it is suspended",
                            tally);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Running", "%s", tally);
}

const ksettle__kind ksettle__job = {
    .spec = spec_fields,
    .status = status_fields,
    .kept_size = AT(uncounted_succeeded),
    .finish = finish,
    .judge = judge,
};
