#include "gate/engine/verdict.h"

#include "base/duration.h"
#include "base/text.h"
#include "gate/engine/engine.h"
#include "rules/judge.h"

#include <inttypes.h>
#include <string.h>

#define DEADLINE_REASON "ProgressDeadlineExceeded"

static const ksettle__gate_settings *settings_of(const ksettle_item *item)
{
    return &item->kind->engine->settings;
}

bool ksettle__item_behind_manifest(const ksettle_item *item)
{
    const ksettle__target *target = item->target;
    return target && target->uid && strcmp(target->uid, ksettle_object_uid(item->object)) == 0 &&
           ksettle_object_generation(item->object) < target->generation;
}

const ksettle_condition *ksettle__passed_deadline(const ksettle_item *item)
{
    const ksettle_object *object = ksettle__item_subject(item);
    if (item->kind->workload != KSETTLE__DEPLOYMENT || !object ||
        !ksettle__generation_observed(object))
        return NULL;
    const ksettle_condition *condition = ksettle_object_condition(object, "Progressing");
    return condition && strcmp(condition->reason, DEADLINE_REASON) == 0 ? condition : NULL;
}

bool ksettle__item_in_doubt(const ksettle_item *item)
{
    const ksettle_condition *condition = ksettle__passed_deadline(item);
    if (!condition || item->deadline_believed || settings_of(item)->ignores_progress_deadline)
        return false;
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!report || !report->replica_set)
        return settings_of(item)->mode != KSETTLE_GATE_ONCE; /* which has no time for doubt */
    char quoted[KSETTLE__NAME_SIZE + 2];
    ksettle__text_format(quoted, sizeof quoted, "\"%s\"", report->replica_set);
    return !strstr(condition->message, quoted);
}

bool ksettle__failed_by_deadline(const ksettle_item *item, const ksettle_verdict *verdict)
{
    const ksettle_condition *condition = ksettle__passed_deadline(item);
    return condition && verdict->state == KSETTLE_STATE_FAILED &&
           strcmp(verdict->reason, condition->reason) == 0;
}

static void apply_progress_deadline(const ksettle_item *item, ksettle_verdict *verdict)
{
    if (!ksettle__failed_by_deadline(item, verdict))
        return;
    const bool ignored = settings_of(item)->ignores_progress_deadline;
    if (!ignored && !ksettle__item_in_doubt(item))
        return;
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING,
                        ignored ? "ProgressDeadlineIgnored" : "ProgressDeadlineDoubted",
                        "%d of %d replicas updated, %d available; " DEADLINE_REASON " %s",
                        counts->updated, counts->desired, counts->available,
                        ignored ? "is ignored" : "may be left from an earlier rollout");
}

static void apply_pause(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle_on_paused choice = settings_of(item)->on_paused;
    if (verdict->state == KSETTLE_STATE_PAUSED && choice != KSETTLE_PAUSED_WAIT)
        verdict->state = choice == KSETTLE_PAUSED_PASS ? KSETTLE_STATE_READY : KSETTLE_STATE_FAILED;
}

static void apply_min_available(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = settings_of(item);
    const bool unfinished = verdict->state == KSETTLE_STATE_PROGRESSING ||
                            verdict->state == KSETTLE_STATE_DEGRADED ||
                            ksettle__failed_by_deadline(item, verdict);
    if (!settings->min_available || !unfinished ||
        !ksettle__workload_has_replicas(item->kind->workload) ||
        !ksettle__generation_observed(item->object))
        return;
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    int64_t needed = KSETTLE__MIN((int64_t)settings->min_available, counts->desired);
    if (settings->min_available_is_percent)
        needed = ((int64_t)counts->desired * settings->min_available + 99) / 100;
    /* The status does not say which pods are available, so suppose that all the old ones are. */
    const int64_t old = KSETTLE__MAX((int64_t)counts->current - counts->updated, 0);
    const int64_t sure = KSETTLE__MIN(counts->available - old, counts->updated);
    if (needed > 0 && sure >= needed)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "EnoughAvailable",
                            "%" PRId64 " of %d replicas updated and available, and %" PRId64
                            " are enough",
                            sure, counts->desired, needed);
}

static void judge_removed_job(const ksettle_object *job, ksettle_verdict *verdict)
{
    if (ksettle__condition_true(job, "Failed"))
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "JobFailed",
                            "failed before it was removed: %s",
                            ksettle_object_condition(job, "Failed")->message);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Complete",
                            "completed before it was removed");
}

/* This and the others that give a bool give false without memory. */
static bool judge_ready(const ksettle_item *item, ksettle_verdict *verdict)
{
    if (!ksettle__rules_judge(settings_of(item)->rules, item->object, verdict))
        return false;
    if (verdict->state == KSETTLE_STATE_TERMINATING && ksettle__item_is_finished_job(item))
        judge_removed_job(item->object, verdict);
    apply_min_available(item, verdict);
    apply_progress_deadline(item, verdict);
    apply_pause(item, verdict);
    return true;
}

static void judge_updated(const ksettle_item *item, const ksettle_verdict *own,
                          ksettle_verdict *verdict)
{
    if (!ksettle_object_has_counts(item->object) || item->kind->workload == KSETTLE__JOB) {
        *verdict = *own;
        return;
    }
    ksettle_judge_updated(item->object, verdict);
    apply_progress_deadline(item, verdict);
    apply_pause(item, verdict);
}

static void judge_drained(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!ksettle__workload_has_replicas(item->kind->workload))
        return;
    if (!report || !report->pods_counted)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "PodsNotCounted",
                            "rolled out, but its pods have not been looked at");
    else if (report->leftover_count)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Draining",
                            "%" PRIu32 " old or terminating %s %s", report->leftover_count,
                            report->leftover_count == 1 ? "pod is left:" : "pods are left, such as",
                            report->leftover);
}

/* An autoscaler counts the replicas of another. */
static bool keeps_replicas(const ksettle_item *item)
{
    return ksettle_object_has_counts(item->object) && strcmp(item->kind->group, "autoscaling") != 0;
}

static bool judge_goals(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = settings_of(item);
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Exists", "exists");
    if (!settings->reads_status)
        return true;
    ksettle_verdict own = {0};
    if (!judge_ready(item, &own))
        return false;
    if (settings->until_ready)
        *verdict = own;
    if (verdict->state == KSETTLE_STATE_READY && settings->until_updated)
        judge_updated(item, &own, verdict);
    if (verdict->state == KSETTLE_STATE_READY && settings->until_drained)
        judge_drained(item, verdict);
    for (size_t i = 0; verdict->state == KSETTLE_STATE_READY && i < settings->until.count; i++)
        if (!ksettle__expression_judge(settings->until.items[i], item->object, verdict))
            return false;
    const bool hopeless = own.state == KSETTLE_STATE_FAILED && !settings->expects_failure;
    if (verdict->state != KSETTLE_STATE_READY && hopeless)
        *verdict = own;
    memcpy(verdict->warning, own.warning, sizeof own.warning);
    if (settings->until_drained && !item->kind->workload && keeps_replicas(item))
        ksettle__text_format(verdict->warning, sizeof verdict->warning,
                             "the pods of this kind are not followed, so old pods may be left");
    return true;
}

static void apply_causes(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (verdict->state != KSETTLE_STATE_PROGRESSING || !report || !report->causes.count)
        return;
    const ksettle__cause *cause = report->causes.items[0];
    if (!cause->shown.harmful)
        return;
    ksettle_verdict_set(verdict, KSETTLE_STATE_DEGRADED, cause->reason, "%s; %s%s%s%s",
                        verdict->message, cause->pods[0] ? "pod " : "",
                        cause->pods[0] ? cause->pods[0] : "", cause->pods[0] ? ": " : "",
                        cause->message);
}

static bool apply_fail_on(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__vector *expressions = &settings_of(item)->fail_on;
    for (size_t i = 0; i < expressions->count; i++) {
        ksettle_verdict test;
        if (!ksettle__expression_judge(expressions->items[i], item->object, &test))
            return false;
        const char *text = ksettle_expression_text(expressions->items[i]);
        if (test.state == KSETTLE_STATE_READY) {
            ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, "FailOn", "fails on %s: %s", text,
                                test.message);
            break;
        }
        if (test.state == KSETTLE_STATE_UNKNOWN && verdict->state == KSETTLE_STATE_READY)
            ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, test.reason,
                                "cannot rule out %s: %s", text, test.message);
    }
    return true;
}

static bool judge_release(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = settings_of(item);
    const ksettle_state state = item->superseded ? KSETTLE_STATE_FAILED : KSETTLE_STATE_PROGRESSING;
    const char *reason = item->superseded ? "Superseded" : "AwaitingRelease";
    ksettle__release_match match;
    if (!ksettle__release_compare(&settings->release, settings->follows, item->kind, item->object,
                                  &match))
        return false;
    if (!match.awaited || (item->superseded && match.undecided))
        ksettle_verdict_set(verdict, state, reason,
                            "its pod template was changed by a rollback or a newer rollout");
    else
        ksettle_verdict_set(verdict, state, reason, "%s %s %s%s%s",
                            item->superseded ? "has moved on from" : "waiting for",
                            ksettle__mark_noun(match.awaited), match.awaited->text,
                            *match.found ? "; it has " : "", match.found);
    return true;
}

static void judge_absent(const ksettle_item *item, ksettle_verdict *verdict)
{
    const bool wanted = settings_of(item)->until_deleted;
    if (!item->looked_for)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "NotListed", "not looked for yet");
    else if (item->kind->absent && !(wanted && item->kind->removable))
        ksettle_verdict_set(verdict, KSETTLE_STATE_MISSING, "KindNotServed",
                            "the cluster does not serve its kind");
    else
        ksettle_verdict_set(verdict, wanted ? KSETTLE_STATE_READY : KSETTLE_STATE_MISSING,
                            item->gone ? "Deleted" : "NotFound",
                            item->gone ? "was deleted" : "does not exist");
}

static void judge_undeleted(const ksettle_object *object, ksettle_verdict *verdict)
{
    const char *finalizer = ksettle_object_finalizer_at(object, 0);
    if (!ksettle_object_deletion_time(object))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "Exists", "still exists");
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_TERMINATING, "Terminating", "being deleted%s%s",
                            finalizer ? ", and held by the finalizer " : "",
                            finalizer ? finalizer : "");
}

static bool judge_present(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = settings_of(item);
    if (settings->until_deleted)
        judge_undeleted(item->object, verdict);
    else if (!judge_goals(item, verdict))
        return false;
    apply_causes(item, verdict);
    if (item->overdue && verdict->state == KSETTLE_STATE_DEGRADED) {
        char duration[KSETTLE__DURATION_SIZE];
        ksettle_verdict_set(verdict, KSETTLE_STATE_FAILED, verdict->reason, "degraded for %s: %s",
                            ksettle__duration_format(duration, settings->fail_after_ms),
                            verdict->message);
    }
    return apply_fail_on(item, verdict);
}

bool ksettle__item_judge(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle_object *object = ksettle__item_subject(item);
    bool judged = true;
    verdict->warning[0] = '\0';
    if (!object)
        judge_absent(item, verdict);
    else if (ksettle_object_problem(object))
        ksettle_judge(object, verdict);
    else if (ksettle__item_behind_manifest(item))
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "BehindManifest",
                            "generation %" PRId64 " is older than the manifest's %" PRId64,
                            ksettle_object_generation(object), item->target->generation);
    else if (item->awaiting || item->superseded)
        judged = judge_release(item, verdict);
    else
        judged = judge_present(item, verdict);
    if (!judged)
        ksettle_verdict_set(verdict, KSETTLE_STATE_UNKNOWN, "OutOfMemory", "out of memory");
    return judged;
}

void ksettle_item_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__item_judge(item, verdict);
}
