#include "gate/engine/goals.h"

#include "base/text.h"
#include "gate/engine/deadline.h"
#include "gate/engine/engine.h"
#include "object/object.h"
#include "rules/judge.h"

#include <inttypes.h>
#include <string.h>

static void apply_pause(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle_on_paused choice = ksettle__settings_of(item)->on_paused;
    if (verdict->state == KSETTLE_STATE_PAUSED && choice != KSETTLE_PAUSED_WAIT)
        verdict->state = choice == KSETTLE_PAUSED_PASS ? KSETTLE_STATE_READY : KSETTLE_STATE_FAILED;
}

int32_t ksettle__pods_needed(const ksettle_item *item)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    const int64_t desired = ksettle_object_counts(item->object)->desired;
    if (!settings->min_available || !ksettle__workload_has_replicas(item->kind->workload))
        return 0;
    int64_t needed = KSETTLE__MIN((int64_t)settings->min_available, desired);
    if (settings->min_available_is_percent)
        needed = (desired * settings->min_available + 99) / 100;
    return (int32_t)KSETTLE__MAX(needed, 1);
}

/* A Deployment keeps its old ReplicaSets at 0, and a selector finds those too. */
static bool lacks_replicas(const ksettle_item *item, ksettle_verdict *verdict)
{
    if (!ksettle__pods_needed(item) || ksettle_object_counts(item->object)->desired > 0 ||
        (!item->target && ksettle_object_controlling_owner(item->object)))
        return false;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NoReplicas",
                        "it wants 0 replicas, and at least 1 must be available");
    return true;
}

static void apply_min_available(const ksettle_item *item, ksettle_verdict *verdict)
{
    const int32_t needed = ksettle__pods_needed(item);
    const bool unfinished = verdict->state == KSETTLE_STATE_PROGRESSING ||
                            verdict->state == KSETTLE_STATE_DEGRADED ||
                            ksettle__failed_by_deadline(item, verdict);
    if (verdict->state == KSETTLE_STATE_READY)
        lacks_replicas(item, verdict);
    if (!needed || !unfinished || !ksettle__generation_observed(item->object))
        return;
    /* The status does not say which pods are available, so suppose that all the old ones are. */
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    const int64_t old = KSETTLE__MAX((int64_t)counts->current - counts->updated, 0);
    const int64_t sure = KSETTLE__MIN(counts->available - old, counts->updated);
    if (counts->desired > 0 && sure >= needed)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "EnoughAvailable",
                            "%" PRId64 " of %d replicas updated and available, and %d are enough",
                            sure, counts->desired, needed);
}

/* What a program needs of a dependency: enough of it is serving, old or new. */
static void judge_available(const ksettle_item *item, const ksettle_verdict *own,
                            ksettle_verdict *verdict)
{
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    const int32_t needed = ksettle__pods_needed(item);
    if (lacks_replicas(item, verdict))
        return;
    if (!needed || !counts->desired || own->state == KSETTLE_STATE_TERMINATING)
        *verdict = *own;
    else if (counts->available >= needed)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "EnoughAvailable",
                            "%d of %d replicas available, with %d needed", counts->available,
                            counts->desired, needed);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "TooFewAvailable",
                            "%d of %d replicas available, with %d needed", counts->available,
                            counts->desired, needed);
}

static void apply_unused_claim(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (verdict->state != KSETTLE_STATE_PROGRESSING || !report || !report->unused_claim)
        return;
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "NoConsumer",
                        "pending until a pod uses it, and none does");
    ksettle__text_format(verdict->warning, sizeof verdict->warning,
                         "no pod uses this claim, so its class has not bound it");
}

/* A rule that leaves it undecided is not overruled by the schema. */
static bool lacks_status(const ksettle_item *item, const ksettle_verdict *own)
{
    return own->state == KSETTLE_STATE_UNKNOWN && ksettle__object_status_is_empty(item->object) &&
           !ksettle__rules_cover(ksettle__settings_of(item)->rules, item->object);
}

bool ksettle__may_be_history(const ksettle_item *item)
{
    const ksettle__engine *engine = item->kind->engine;
    return !item->target && !engine->offline && engine->settings.reads_status &&
           !engine->settings.expects_failure && ksettle__is_replaceable_failure(item->object);
}

/* Whoever selects Jobs alone asks about their runs, and not about a release that has a CronJob. */
static bool is_old_run(const ksettle_item *item)
{
    return item->failed_before &&
           (item->kind->workload != KSETTLE__JOB || item->kind->context->resolved_kinds.count > 1);
}

/* Returns whether that settles it; if not, the failure stands. */
static bool judge_history(const ksettle_item *item, ksettle_verdict *verdict,
                          ksettle__judgement *judgement)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    const ksettle__history history = report ? report->history : KSETTLE__NOT_YET_REPLACED;
    const ksettle_owner *owner = ksettle_object_controlling_owner(item->object);
    if (history == KSETTLE__FAILURE_STANDS || (history == KSETTLE__LATEST_RUN && !is_old_run(item)))
        return false;
    judgement->history = history != KSETTLE__NOT_YET_REPLACED;
    judgement->failed_run = history == KSETTLE__EARLIER_RUN || history == KSETTLE__LATEST_RUN;
    if (judgement->failed_run)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "OldRun",
                            "it failed, but is an old run of a CronJob");
    else if (judgement->history)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Replaced",
                            "it failed, and %s %s has replaced it", owner->kind, owner->name);
    else
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingReplacement",
                            "it failed, and %s %s has not been seen to replace it", owner->kind,
                            owner->name);
    if (history == KSETTLE__LATEST_RUN && item->kind->workload == KSETTLE__JOB)
        ksettle__text_format(verdict->warning, sizeof verdict->warning,
                             "the latest run of CronJob %s had failed already", owner->name);
    return true;
}

/* What a parent says of itself is not enough while its commit or its children are unsettled. */
static void judge_parent(const ksettle_item *item, ksettle_verdict *verdict)
{
    if (item->unapplied)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "AwaitingRelease",
                            "it has begun on the commit, and has not applied it");
    else if (item->inventory && item->inventory->state != KSETTLE__INVENTORY_LISTED)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "ChildrenUnknown", "%s",
                            item->inventory->why);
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

/* Returns as ksettle_rules_judge() does. */
static int judge_ready(const ksettle_item *item, ksettle_verdict *verdict)
{
    const int rc = ksettle_rules_judge(ksettle__settings_of(item)->rules, item->object, verdict);
    if (rc)
        return rc;
    if (verdict->state == KSETTLE_STATE_TERMINATING && ksettle__item_is_finished_job(item))
        judge_removed_job(item->object, verdict);
    if (lacks_status(item, verdict) && item->kind->status == KSETTLE__STATUS_NONE)
        ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "NoStatus",
                            "it exists, and its kind has no status");
    apply_unused_claim(item, verdict);
    apply_min_available(item, verdict);
    ksettle__apply_progress_deadline(item, verdict);
    apply_pause(item, verdict);
    return 0;
}

static void judge_updated(const ksettle_item *item, const ksettle_verdict *own,
                          ksettle_verdict *verdict)
{
    if (!ksettle_object_has_counts(item->object) || item->kind->workload == KSETTLE__JOB) {
        *verdict = *own;
        return;
    }
    ksettle_judge_updated(item->object, verdict);
    ksettle__apply_progress_deadline(item, verdict);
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

static bool relies_on_services(const ksettle_item *item)
{
    const ksettle__role role = item->kind->role;
    return ksettle__settings_of(item)->until_serving &&
           (role == KSETTLE__SERVICE || role == KSETTLE__WEBHOOKS || role == KSETTLE__API_SERVICE);
}

static void judge_serving(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    if (!report || !report->services_checked)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "EndpointsNotChecked",
                            "its endpoints have not been looked at");
    else if (report->idle_service)
        ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "NoEndpoints",
                            "the Service %s has no ready endpoint", report->idle_service);
}

static bool may_have_pods(const ksettle_item *item)
{
    const ksettle__target_kind *kind = item->kind;
    return kind->workload || (kind->role == KSETTLE__OTHER_OWNER && kind->namespaced &&
                              kind->detail != KSETTLE_DETAIL_METADATA &&
                              kind->status != KSETTLE__STATUS_NONE && !kind->is_parent);
}

/* A Job says itself how its pods have fared. */
static bool needs_uptime(const ksettle_item *item)
{
    const ksettle__workload workload = item->kind->workload;
    if (!ksettle__settings_of(item)->min_uptime_ms || !may_have_pods(item) ||
        workload == KSETTLE__JOB)
        return false;
    if (workload == KSETTLE__POD)
        return ksettle__pod_is_live(item->object);
    return !workload || ksettle_object_counts(item->object)->desired > 0;
}

/* Returns whether the item is held with nothing wrong. */
static bool judge_uptime(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    const ksettle__hold hold = report ? report->hold : KSETTLE__HOLD_UNCHECKED;
    if (hold == KSETTLE__HOLD_NONE ||
        (hold != KSETTLE__HOLD_DOUBTED && item->kind->engine->uptime_waived))
        return false;
    ksettle_verdict_set(verdict, KSETTLE_STATE_PROGRESSING, "MinUptime", "%s, but %s",
                        verdict->message,
                        hold == KSETTLE__HOLD_UNCHECKED ? "its pods have not been looked at"
                                                        : report->hold_message);
    return hold != KSETTLE__HOLD_DOUBTED;
}

static ksettle__judgement judge_by_report(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__judgement judgement = {.rolled_out = true};
    if (ksettle__settings_of(item)->until_drained)
        judge_drained(item, verdict);
    if (verdict->state == KSETTLE_STATE_READY && relies_on_services(item))
        judge_serving(item, verdict);
    if (verdict->state == KSETTLE_STATE_READY && needs_uptime(item))
        judgement.held = judge_uptime(item, verdict);
    return judgement;
}

ksettle__judgement ksettle__judge_goals(const ksettle_item *item, ksettle_verdict *verdict)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    ksettle__judgement judgement = {0};
    ksettle_verdict_set(verdict, KSETTLE_STATE_READY, "Exists", "exists");
    if (!settings->reads_status)
        judge_parent(item, verdict);
    if (!settings->reads_status ||
        (ksettle__may_be_history(item) && judge_history(item, verdict, &judgement)))
        return judgement;
    ksettle_verdict own = {0};
    int rc = judge_ready(item, &own);
    if (rc == KSETTLE_ENOMEM)
        return (ksettle__judgement){.out_of_memory = true};
    if (settings->until_ready)
        *verdict = own;
    if (verdict->state == KSETTLE_STATE_READY && settings->until_available)
        judge_available(item, &own, verdict);
    if (verdict->state == KSETTLE_STATE_READY && settings->until_updated)
        judge_updated(item, &own, verdict);
    for (size_t i = 0; verdict->state == KSETTLE_STATE_READY && i < settings->until.count; i++)
        rc = ksettle__expression_judge(settings->until.items[i], item->object, verdict);
    if (rc == KSETTLE_ENOMEM)
        return (ksettle__judgement){.out_of_memory = true};
    if (verdict->state == KSETTLE_STATE_READY)
        judge_parent(item, verdict);

    if (verdict->state == KSETTLE_STATE_READY)
        judgement = judge_by_report(item, verdict);
    else if (own.state == KSETTLE_STATE_FAILED && !settings->expects_failure)
        *verdict = own;
    judgement.too_long = rc == KSETTLE_ELIMIT && verdict->state == KSETTLE_STATE_UNKNOWN;
    judgement.lacks_status = lacks_status(item, &own) && verdict->state == KSETTLE_STATE_UNKNOWN;
    memcpy(verdict->warning, own.warning, sizeof own.warning);
    if (settings->until_drained && !item->kind->workload && keeps_replicas(item))
        ksettle__text_format(verdict->warning, sizeof verdict->warning,
                             "this kind is not known to drain, so old pods may be left");
    return judgement;
}

bool ksettle__item_report_decides(const ksettle_item *item)
{
    const bool drains = ksettle__settings_of(item)->until_drained &&
                        ksettle__workload_has_replicas(item->kind->workload);
    return drains || relies_on_services(item) || ksettle__may_be_history(item) ||
           (item->rolled_out &&
            (needs_uptime(item) || (item->report && item->report->unused_claim)));
}

bool ksettle__item_needs_report(const ksettle_item *item)
{
    const ksettle__gate_settings *settings = ksettle__settings_of(item);
    const ksettle_object *object = ksettle__item_subject(item);
    if (!object || item->set_aside || ksettle__object_problem(object) || item->awaiting ||
        item->superseded)
        return false;
    /* Which pods are the new ones is not known before the controller has seen the spec. */
    if (ksettle__workload_has_replicas(item->kind->workload) && !item->tracked &&
        !item->rolled_out && !ksettle__generation_observed(object))
        return false;
    if (ksettle__item_report_decides(item))
        return true;
    return settings->finds_causes && item->kind->namespaced &&
           (ksettle__item_is_unfinished(item) || (settings->streams_logs && may_have_pods(item)));
}
