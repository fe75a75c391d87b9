/* Takes what is seen into the engine: pins each item, judges it, counts it and emits an event. */
#include "base/text.h"
#include "gate/engine/deadline.h"
#include "gate/engine/timers.h"
#include "gate/engine/verdict.h"

#include <assert.h>
#include <string.h>

static void step(size_t *count, bool up)
{
    assert(up || *count > 0);
    *count = up ? *count + 1 : *count - 1;
}

/* An item is taken out of the totals before it changes, and put back afterwards. */
static void tally(ksettle__engine *engine, const ksettle_item *item, bool up)
{
    step(&engine->in_state[item->state], up);
    if (item->awaiting)
        step(&engine->awaiting, up);
    if (item->held)
        step(&engine->held, up);
    if (item->carried && item->state == KSETTLE_STATE_FAILED)
        step(&engine->failed_carriers, up);
    for (unsigned i = 0; i < engine->settings.release.count; i++)
        if (item->carried >> i & 1)
            step(&engine->carriers[i], up);
}

static void lose(ksettle__engine *engine, ksettle_item *item)
{
    item->stays = true;
    if (!engine->lost)
        engine->lost = item;
}

static bool is_unchecked(const ksettle_item *item)
{
    const ksettle__pod_report *report = ksettle__item_report(item);
    return item->held && (!report || (report->hold == KSETTLE__HOLD_UNCHECKED && !report->note));
}

static void judge(ksettle__engine *engine, ksettle_item *item, ksettle_verdict *verdict,
                  uint64_t now_ms)
{
    const ksettle__judgement judgement = ksettle__item_judge(item, verdict);
    engine->out_of_memory |= judgement.out_of_memory;
    item->rolled_out = judgement.rolled_out;
    item->held = judgement.held;
    /* A user's rule may have made one up. */
    if ((unsigned)verdict->state >= KSETTLE__STATE_COUNT)
        verdict->state = KSETTLE_STATE_UNKNOWN;
    if (!item->unannounced)
        item->previous_state = item->state;
    item->state = (uint8_t)verdict->state;
    if (item->state != KSETTLE_STATE_READY && !item->held)
        engine->held_since_ms = KSETTLE__NO_TIME;
    if (item->state != KSETTLE_STATE_READY && !is_unchecked(item) &&
        (item->previous_state == KSETTLE_STATE_READY || !item->unsettled_since_ms))
        item->unsettled_since_ms = now_ms;
    if (item->pin && item->state == KSETTLE_STATE_TERMINATING)
        lose(engine, item);
    ksettle__timers_set(engine, item, now_ms);
    tally(engine, item, true);
    if (!ksettle__item_needs_report(item)) {
        ksettle__report_free(item->report);
        item->report = NULL;
    }
    if (item->rolled_out && item->report)
        engine->needs_confirmation |= item->report->needs_confirmation;
    if (engine->on_judged)
        engine->on_judged(item);
}

static void announce(ksettle__engine *engine, ksettle_item *item)
{
    item->unannounced = false;
    step(&engine->unannounced, false);
    ksettle__engine_emit(engine, KSETTLE_EVENT_ADDED, item, NULL);
}

/* A finished workload is told of once, as ready or not, rather than first as unchecked. */
static void emit_change(ksettle__engine *engine, ksettle_item *item, bool is_new)
{
    if (is_new) {
        item->unannounced = true;
        step(&engine->unannounced, true);
    }
    if (!item->unannounced)
        ksettle__engine_emit(engine, KSETTLE_EVENT_MODIFIED, item, NULL);
    else if (!is_unchecked(item))
        announce(engine, item);
}

void ksettle__engine_announce(ksettle__engine *engine)
{
    for (ksettle_item *item = NULL;
         engine->unannounced && (item = ksettle__engine_next(engine, item));)
        if (item->unannounced)
            announce(engine, item);
}

static void warn(ksettle__engine *engine, ksettle_item *item, const char *warning)
{
    if (item->unannounced)
        return;
    const bool is_new = *warning && !item->warned;
    item->warned = *warning != '\0';
    if (!is_new)
        return;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s: %s", ksettle__item_label(item, label), warning);
    ksettle__text_make_plain(line);
    ksettle__engine_emit(engine, KSETTLE_EVENT_NOTICE, item, line);
}

/*
 * What a controller selected may be replaced at any time. What a named release does not concern may
 * be applied just after the rest of it.
 */
static bool wants_pin(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    return settings->pins && item->seen_alive && !item->awaiting &&
           (item->target || !ksettle_object_controlling_owner(item->object)) &&
           (item->carried || !settings->release.count);
}

static void move_pin(ksettle_item *item, const ksettle_object *object)
{
    ksettle_object_ref(object);
    ksettle_object_unref(item->pin);
    item->pin = object;
}

/* A Job's template can change only in where it runs, which queues set as they admit it. */
static bool may_have_new_template(const ksettle_item *item)
{
    return item->pin && item->kind->detail == KSETTLE_DETAIL_WHOLE &&
           item->kind->workload != KSETTLE__JOB &&
           ksettle_object_generation(item->pin) != ksettle_object_generation(item->object);
}

/* An old ReplicaSet, or a CronJob's last Job, is kept as a record and never gets a new release. */
static bool is_history(const ksettle_item *item)
{
    if (item->target || !ksettle_object_controlling_owner(item->object))
        return false;
    if (item->kind->workload == KSETTLE__REPLICA_SET)
        return ksettle_object_counts(item->object)->desired == 0;
    return (item->kind->workload == KSETTLE__JOB &&
            ksettle__condition_true(item->object, "Complete")) ||
           ksettle_object_pod_phase(item->object) == KSETTLE_POD_SUCCEEDED;
}

/* False without memory. */
static bool check_release(ksettle__engine *engine, ksettle_item *item)
{
    const ksettle__gate_settings *settings = &engine->settings;
    if (ksettle_object_problem(item->object) || ksettle__item_behind_manifest(item))
        return true;
    ksettle__release_match match;
    if (!ksettle__release_compare(&settings->release, settings->follows, item->kind, item->object,
                                  &match))
        return false;
    item->carried = match.carried;
    item->awaiting = match.awaited && !is_history(item);
    bool same = true;
    if (may_have_new_template(item) && !ksettle__same_template(item->pin, item->object, &same))
        return false;
    if (!same || match.overtaken || (item->pin && match.awaited && !match.undecided)) {
        item->superseded = true;
        lose(engine, item);
    } else if (item->pin || wants_pin(settings, item)) {
        move_pin(item, item->object);
    }
    return true;
}

/* A deadline that passes before our eyes is this rollout's own. */
static void replace_object(ksettle_item *item, const ksettle_object *object)
{
    const ksettle_object *before = item->object;
    const bool same_spec = before && !item->gone &&
                           ksettle_object_generation(before) == ksettle_object_generation(object);
    const bool same_rollout = same_spec && ksettle__generation_observed(before);
    const bool had_passed = ksettle__passed_deadline(item) != NULL;
    if (!same_spec)
        ksettle__timers_reset_degraded(item);
    item->object = ksettle_object_ref(object);
    ksettle_object_unref(before);
    item->gone = false;
    item->looked_for = true;
    item->deadline_believed =
        same_rollout && ksettle__passed_deadline(item) && (!had_passed || item->deadline_believed);
}

static void forget_object(ksettle_item *item)
{
    ksettle__report_free(item->report);
    item->report = NULL;
    move_pin(item, NULL);
    item->seen_alive = false;
    item->awaiting = false;
    item->carried = 0;
}

void ksettle__engine_see(ksettle__engine *engine, ksettle__target_kind *kind,
                         const ksettle_object *object, uint64_t now_ms)
{
    const ksettle__gate_settings *settings = &engine->settings;
    ksettle_item *item = ksettle__engine_find(engine, kind, ksettle_object_namespace(object),
                                              ksettle_object_name(object));
    if (!item && !(item = ksettle__engine_select(engine, kind, object))) {
        engine->out_of_memory = true;
        return;
    }
    /* As for kubectl, an object that was made anew has still been deleted. */
    if (item->target && item->gone && settings->until_deleted && !settings->follows)
        return;
    const bool is_new = item->gone || !item->object;
    tally(engine, item, false);
    if (is_new && item->pin)
        lose(engine, item);
    if (is_new)
        forget_object(item);
    replace_object(item, object);
    if (!ksettle_object_deletion_time(object))
        item->seen_alive = true;
    if (!check_release(engine, item))
        engine->out_of_memory = item->awaiting = true;
    ksettle_verdict verdict;
    judge(engine, item, &verdict, now_ms);
    emit_change(engine, item, is_new);
    warn(engine, item, verdict.warning);
}

void ksettle__engine_see_deleted(ksettle__engine *engine, const ksettle__target_kind *kind,
                                 const ksettle_object *last, uint64_t now_ms)
{
    ksettle_item *item = ksettle__engine_find(engine, kind, ksettle_object_namespace(last),
                                              ksettle_object_name(last));
    if (!item || !item->object || item->gone)
        return;
    if (item->unannounced)
        announce(engine, item);
    tally(engine, item, false);
    replace_object(item, last);
    item->gone = true;
    if (ksettle__item_is_finished_job(item)) {
        item->stays = true;
    } else {
        if (item->pin)
            lose(engine, item);
        forget_object(item);
    }
    /* A selected object that leaves is no break for those that remain. */
    const uint64_t held_since_ms = engine->held_since_ms;
    ksettle_verdict verdict;
    judge(engine, item, &verdict, now_ms);
    item->being_deleted = true;
    ksettle__engine_emit(engine, KSETTLE_EVENT_DELETED, item, NULL);
    item->being_deleted = false;
    if (!item->stays) {
        ksettle__engine_remove(engine, item);
        engine->held_since_ms = held_since_ms;
    }
}

void ksettle__engine_see_missing(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    if (item->object)
        return;
    const bool is_news = !item->looked_for;
    tally(engine, item, false);
    item->looked_for = true;
    ksettle_verdict verdict;
    judge(engine, item, &verdict, now_ms);
    if (!is_news && item->state == item->previous_state)
        return;
    const ksettle__gate_settings *settings = &engine->settings;
    const bool expected = settings->mode != KSETTLE_GATE_ONCE && !settings->until_deleted;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s does not exist%s", ksettle__item_label(item, label),
                         expected ? " yet" : "");
    ksettle__text_make_plain(line);
    ksettle__engine_emit(engine, KSETTLE_EVENT_MISSING, item, line);
}

void ksettle__engine_see_absence(ksettle__engine *engine, ksettle__target_kind *kind,
                                 const char *why, bool removable, uint64_t now_ms)
{
    if (why && !kind->absence && !ksettle__text_copy(&kind->absence, why)) {
        engine->out_of_memory = true;
        return;
    }
    kind->absent = why != NULL;
    kind->removable = removable;
    for (ksettle_item *item = NULL; why && (item = ksettle__engine_next(engine, item));)
        if (item->kind == kind)
            ksettle__engine_see_missing(engine, item, now_ms);
}

static void rejudge(ksettle__engine *engine, ksettle_item *item, bool changed, uint64_t now_ms)
{
    const uint8_t previous_state = item->previous_state;
    ksettle_verdict verdict;
    tally(engine, item, false);
    judge(engine, item, &verdict, now_ms);
    if (changed || item->unannounced || item->state != item->previous_state)
        emit_change(engine, item, false);
    else
        item->previous_state = previous_state;
    warn(engine, item, verdict.warning);
}

void ksettle__engine_see_report(ksettle__engine *engine, ksettle_item *item,
                                ksettle__pod_report *report, uint64_t now_ms)
{
    if (report)
        ksettle__report_recall(report, item->report);
    if (report && report->failed) {
        ksettle__report_free(report);
        engine->out_of_memory = true;
        return;
    }
    const ksettle__pod_report *before = ksettle__item_report(item);
    if (item->kind->workload == KSETTLE__JOB && item->state == KSETTLE_STATE_FAILED &&
        ksettle__report_has_log(before) && !ksettle__report_has_log(report)) {
        ksettle__report_free(report); /* the pod that failed it has been deleted */
        return;
    }
    const bool changed = !ksettle__report_alike(report, before) ||
                         (item->rolled_out && before && report &&
                          !ksettle__text_equal(before->hold_message, report->hold_message));
    ksettle__report_free(item->report);
    item->report = report;
    rejudge(engine, item, changed, now_ms);
}

void ksettle__engine_rejudge(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    rejudge(engine, item, false, now_ms);
}
