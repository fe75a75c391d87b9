/* rolled out: the kind's verdict, or whatever else --for names, says that the object is done. */
#include "base/text.h"
#include "gate/checks/check.h"
#include "rules/judge.h"

#include <inttypes.h>
#include <string.h>

static bool applies(const ksettle__subject *subject)
{
    return subject->kind->settings->reads_status;
}

/* Judges a failed pod or Job by what its controller has done since. False if the failure stands. */
static bool judge_replaced(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    const ksettle_owner *owner = ksettle_object_controlling_owner(subject->object);
    const ksettle__history history = report ? report->history : KSETTLE__NOT_YET_REPLACED;
    ksettle_verdict *verdict = &judgement->verdict;

    if (history == KSETTLE__FAILURE_STANDS)
        return false;
    if (history == KSETTLE__NOT_YET_REPLACED) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingReplacement",
                            "it failed, and %s %s has not been seen to replace it", owner->kind,
                            owner->name);
    } else if (history == KSETTLE__REPLACED) {
        judgement->excuse = KSETTLE__WAS_REPLACED;
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Replaced",
                            "it failed, and %s %s has replaced it", owner->kind, owner->name);
    } else {
        judgement->excuse = KSETTLE__WAS_OLD_RUN;
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "OldRun",
                            "it failed, but is an old run of a CronJob");
    }
    return true;
}

/* A Deployment keeps its old ReplicaSets at 0, and a selector finds those too. */
static bool lacks_replicas(const ksettle__subject *subject, ksettle_verdict *verdict)
{
    const ksettle_object *object = subject->object;
    if (!ksettle__subject_pods_needed(subject) || ksettle_object_counts(object)->desired > 0 ||
        (!subject->target && ksettle_object_controlling_owner(object)))
        return false;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NoReplicas",
                        "it wants 0 replicas, and at least 1 must be available");
    return true;
}

/* A user's rule for Deployments may fail one for reasons of its own. */
static bool failed_by_deadline(const ksettle__subject *subject, const ksettle_verdict *verdict)
{
    return verdict->state == KSETTLE_STATE_FAILED && ksettle__subject_passed_deadline(subject) &&
           !ksettle__rules_cover(subject->kind->settings->rules, subject->object);
}

static void apply_min_available(const ksettle__subject *subject, ksettle_verdict *verdict)
{
    const int32_t needed = ksettle__subject_pods_needed(subject);
    const bool unfinished = verdict->state == KSETTLE_STATE_PROGRESSING ||
                            verdict->state == KSETTLE_STATE_DEGRADED ||
                            failed_by_deadline(subject, verdict);
    if (verdict->state == KSETTLE_STATE_READY)
        lacks_replicas(subject, verdict);
    if (!needed || !unfinished || !ksettle__generation_observed(subject->object))
        return;
    /* The status does not say which pods are available, so suppose that all the old ones are. */
    const ksettle_counts *counts = ksettle_object_counts(subject->object);
    const int64_t old = KSETTLE__MAX((int64_t)counts->current - counts->updated, 0);
    const int64_t sure = KSETTLE__MIN(counts->available - old, counts->updated);
    if (counts->desired > 0 && sure >= needed)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "EnoughAvailable",
                            "%" PRId64 " of %d replicas updated and available, and %d are enough",
                            sure, counts->desired, needed);
}

/*
 * A ProgressDeadlineExceeded that was there at first sight may be left from an earlier rollout. It
 * is believed once it names the current ReplicaSet, or has stood for a while.
 */
static bool doubts_deadline(const ksettle__subject *subject, uint64_t now_ms)
{
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    if (now_ms >= subject->doubt_until_ms)
        return false;
    if (!report || !report->replica_set)
        return subject->kind->settings->mode != KSETTLE_GATE_ONCE; /* which cannot wait and see */
    char quoted[KSETTLE__NAME_SIZE + 2];
    ksettle__text_format(quoted, sizeof quoted, "\"%s\"", report->replica_set);
    return !strstr(ksettle__subject_passed_deadline(subject)->message, quoted);
}

/* Applies the options about a progress deadline and a pause. */
static void apply_options(const ksettle__subject *subject, ksettle__judgement *judgement,
                          ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = subject->kind->settings;
    const ksettle_counts *counts = ksettle_object_counts(subject->object);
    if (verdict->state == KSETTLE_STATE_PAUSED && settings->on_paused == KSETTLE_PAUSED_PASS) {
        verdict->state = KSETTLE_STATE_READY;
        return;
    }
    if (verdict->state == KSETTLE_STATE_PAUSED && settings->on_paused == KSETTLE_PAUSED_FAIL) {
        verdict->state = KSETTLE_STATE_FAILED;
        return;
    }
    if (!failed_by_deadline(subject, verdict))
        return;

    const char *reason = "ProgressDeadlineIgnored";
    const char *why = "is ignored";
    if (!settings->ignores_progress_deadline) {
        judgement->by_progress_deadline = !doubts_deadline(subject, judgement->now_ms);
        if (judgement->by_progress_deadline)
            return;
        reason = "ProgressDeadlineDoubted";
        why = "may be left from an earlier rollout";
        judgement->again_ms = subject->doubt_until_ms;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, reason,
                        "%d of %d replicas updated, %d available; ProgressDeadlineExceeded %s",
                        counts->updated, counts->desired, counts->available, why);
}

/* What --for=ready makes of the object. Returns as ksettle_rules_judge() does. */
static int judge_ready(const ksettle__subject *subject, ksettle__judgement *judgement,
                       ksettle_verdict *verdict)
{
    const ksettle_object *object = subject->object;
    const ksettle__pod_report *report = ksettle__subject_report(subject);
    ksettle_rules *rules = subject->kind->settings->rules;
    const int rc = ksettle_rules_judge(rules, object, verdict);
    judgement->own_state = verdict->state;
    if (rc)
        return rc;

    if (verdict->state == KSETTLE_STATE_TERMINATING && ksettle__subject_is_finished_job(subject)) {
        if (ksettle__condition_true(object, "Failed"))
            ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "JobFailed",
                                "failed before it was removed: %s",
                                ksettle_object_condition(object, "Failed")->message);
        else
            ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Complete",
                                "completed before it was removed");
    }
    /* A rule that leaves it undecided is not overruled by the schema. */
    judgement->wants_schema = verdict->state == KSETTLE_STATE_UNKNOWN &&
                              ksettle__object_status_is_empty(object) &&
                              !ksettle__rules_cover(rules, object);
    if (judgement->wants_schema && subject->kind->schema == KSETTLE__KIND_NO_STATUS)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "NoStatus",
                            "it exists, and its kind has no status");
    if (verdict->state == KSETTLE_STATE_PROGRESSING && report && report->unused_claim) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "NoConsumer",
                            "pending until a pod uses it, and none does");
        ksettle__text_format(verdict->warning, sizeof verdict->warning,
                             "no pod uses this claim, so its class has not bound it");
    }
    apply_min_available(subject, verdict);
    apply_options(subject, judgement, verdict);
    return 0;
}

/* What a program needs of a dependency: enough of it is serving, old or new. */
static void judge_available(const ksettle__subject *subject, const ksettle_verdict *ready,
                            ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(subject->object);
    const int32_t needed = ksettle__subject_pods_needed(subject);
    if (lacks_replicas(subject, verdict))
        return;
    if (!needed || !counts->desired || ready->state == KSETTLE_STATE_TERMINATING) {
        *verdict = *ready;
        return;
    }
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "EnoughAvailable",
                        "%d of %d replicas available, with %d needed", counts->available,
                        counts->desired, needed);
    if (counts->available < needed)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "TooFewAvailable", "%s",
                            verdict->message);
}

/* What merely comes with a release may have no pods. An autoscaler counts those of another. */
static bool cannot_drain(const ksettle__subject *subject)
{
    const ksettle__gate_kind *kind = subject->kind;
    const bool was_asked_for =
        !subject->target || subject->target->origin == KSETTLE__FROM_ARGUMENT;
    if (!kind->settings->until_drained || kind->workload || strcmp(kind->group, "autoscaling") == 0)
        return false;
    return ksettle_object_has_counts(subject->object) ||
           (was_asked_for && kind->role == KSETTLE__OTHER_OWNER &&
            !(kind->is_parent && kind->settings->follows_children));
}

static void run(const ksettle__subject *subject, ksettle__judgement *judgement)
{
    const ksettle__gate_kind *kind = subject->kind;
    const ksettle__gate_settings *settings = kind->settings;
    const ksettle_object *object = subject->object;
    ksettle_verdict *verdict = &judgement->verdict;
    if (cannot_drain(subject)) {
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "CannotDrain",
                            "there is no telling which pods of this kind are old ones, so it "
                            "cannot be waited for as drained; wait for its workloads instead");
        judgement->error = KSETTLE_EINVAL;
        return;
    }
    if (ksettle__subject_may_be_replaced(subject) && judge_replaced(subject, judgement))
        return;

    ksettle_verdict ready = {0};
    int rc = judge_ready(subject, judgement, &ready);
    if (rc == KSETTLE_ENOMEM) {
        judgement->error = rc;
        return;
    }
    if (settings->until_ready)
        *verdict = ready;
    if (verdict->state == KSETTLE_STATE_READY && settings->until_available)
        judge_available(subject, &ready, verdict);
    if (verdict->state == KSETTLE_STATE_READY && settings->until_updated) {
        *verdict = ready;
        if (ksettle_object_has_counts(object) && kind->workload != KSETTLE__JOB) {
            ksettle_judge_updated(object, verdict);
            apply_options(subject, judgement, verdict);
        }
    }
    for (size_t i = 0; verdict->state == KSETTLE_STATE_READY && i < settings->until.count; i++)
        rc = ksettle__expression_judge(settings->until.items[i], object, verdict);

    /* What has failed will never meet the goal. */
    if (verdict->state != KSETTLE_STATE_READY && ready.state == KSETTLE_STATE_FAILED &&
        !settings->expects_failure)
        *verdict = ready;
    if (rc == KSETTLE_ENOMEM || verdict->state == KSETTLE_STATE_UNKNOWN)
        judgement->error = rc;
    judgement->wants_schema &= verdict->state == KSETTLE_STATE_UNKNOWN;
    judgement->by_progress_deadline &= verdict->state == KSETTLE_STATE_FAILED;

    memcpy(verdict->warning, ready.warning, sizeof ready.warning);
}

const ksettle__check ksettle__check_rolled_out = {"rolledOut", applies, run};
