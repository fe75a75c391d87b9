/* Takes what is seen into the engine: pins each item, judges it, counts it and emits an event. */
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/deadline.h"
#include "gate/engine/inventory.h"
#include "gate/engine/items.h"
#include "gate/engine/pin.h"
#include "gate/engine/timers.h"
#include "gate/engine/verdict.h"
#include "gate/sources/names.h"

#include <assert.h>
#include <string.h>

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

/* The fault lies in the gate's options, and no waiting mends it. A watch goes on with the rest. */
static void refuse_search(const ksettle_item *item, const ksettle_verdict *verdict)
{
    char label[KSETTLE__LABEL_SIZE];
    if (ksettle__settings_of(item)->mode == KSETTLE_GATE_WATCH)
        return;
    ksettle__item_label(item, label);
    ksettle__engine_fail(item->kind->context,
                         ksettle__error_new(KSETTLE_EINVAL, "%s: %s", label, verdict->message));
}

static void judge(ksettle__engine *engine, ksettle_item *item, ksettle_verdict *verdict,
                  uint64_t now_ms)
{
    const ksettle__judgement judgement = ksettle__item_judge(item, verdict);
    engine->out_of_memory |= judgement.out_of_memory;
    if (judgement.too_long)
        refuse_search(item, verdict);
    item->rolled_out = judgement.rolled_out;
    item->held = judgement.held;
    item->history = judgement.history;
    item->failed_run = judgement.failed_run;
    if (judgement.lacks_status && item->kind->status == KSETTLE__STATUS_UNASKED) {
        item->kind->status = KSETTLE__STATUS_TO_ASK;
        ksettle__engine_rewire(item->kind);
    }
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
    ksettle__items_tally(item, true);
    if (!ksettle__item_needs_report(item)) {
        ksettle__report_free(item->report);
        item->report = NULL;
    }
    if ((item->rolled_out || item->history) && item->report)
        engine->needs_confirmation |= item->report->needs_confirmation;
    if (engine->on_judged)
        engine->on_judged(item);
}

static void announce(ksettle__engine *engine, ksettle_item *item)
{
    assert(item->unannounced && engine->unannounced > 0);
    item->unannounced = false;
    engine->unannounced--;
    ksettle__engine_emit(engine, KSETTLE_EVENT_ADDED, item, NULL);
}

/* A finished workload is told of once, as ready or not, rather than first as unchecked. */
static void emit_change(ksettle__engine *engine, ksettle_item *item, bool is_new)
{
    if (is_new) {
        item->unannounced = true;
        engine->unannounced++;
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
    ksettle__move_pin(item, NULL);
    item->seen_alive = false;
    item->awaiting = item->unapplied = false;
    item->carried = 0;
}

/* Sets the item aside or brings it back, as its annotation comes and goes. */
static bool is_left_out(ksettle_item *item, const ksettle_object *object)
{
    const bool named_by_hand = item->target && item->target->origin == KSETTLE__FROM_ARGUMENT;
    if (!named_by_hand &&
        ksettle__says_to_ignore(ksettle_object_annotation(object, KSETTLE__IGNORE_ANNOTATION)))
        ksettle__items_set_aside(item, KSETTLE__LEFT_OUT_BY_ANNOTATION);
    else if (item->set_aside && !item->excluded)
        ksettle__items_bring_back(item);
    return item->set_aside;
}

void ksettle__engine_see(ksettle__engine *engine, ksettle__target_kind *kind,
                         const ksettle_object *object, uint64_t now_ms)
{
    const ksettle__gate_settings *settings = &engine->settings;
    ksettle_item *item =
        ksettle__items_find(kind, ksettle_object_namespace(object), ksettle_object_name(object));
    if (!item && !(item = ksettle__items_select(kind, object))) {
        engine->out_of_memory = true;
        return;
    }
    if (is_left_out(item, object))
        return;
    item->kind->context->had_items = true;
    /* As for kubectl, an object that was made anew has still been deleted. */
    if (item->target && item->gone && settings->until_deleted && !settings->follows)
        return;
    const bool is_new = item->gone || !item->object;
    ksettle__items_tally(item, false);
    if (is_new && item->pin)
        lose(engine, item);
    if (is_new)
        forget_object(item);
    replace_object(item, object);
    if (!ksettle_object_deletion_time(object))
        item->seen_alive = true;
    if (is_new)
        item->failed_before = ksettle__may_be_history(item);
    if (!ksettle__check_release(item))
        engine->out_of_memory = item->awaiting = true;
    if (item->superseded)
        lose(engine, item);
    ksettle__inventory_see_parent(item);
    ksettle_verdict verdict;
    judge(engine, item, &verdict, now_ms);
    emit_change(engine, item, is_new);
    warn(engine, item, verdict.warning);
}

static void see_end(ksettle__engine *engine, ksettle_item *item, const ksettle_object *last,
                    uint64_t now_ms)
{
    if (item->unannounced)
        announce(engine, item);
    ksettle__items_tally(item, false);
    replace_object(item, last);
    item->gone = true;
    if (ksettle__item_is_finished_job(item)) {
        item->stays = true;
    } else {
        if (item->pin)
            lose(engine, item);
        forget_object(item);
    }
    /* A selected object that leaves is no break for those that remain, but a list may name it. */
    const uint64_t held_since_ms = engine->held_since_ms;
    engine->sweep_due |= !item->stays && item->listed;
    ksettle__inventory_see_parent(item);
    ksettle_verdict verdict;
    judge(engine, item, &verdict, now_ms);
    item->being_deleted = true;
    ksettle__engine_emit(engine, KSETTLE_EVENT_DELETED, item, NULL);
    item->being_deleted = false;
    if (!item->stays) {
        ksettle__items_remove(item);
        engine->held_since_ms = held_since_ms;
    }
}

void ksettle__engine_see_deleted(ksettle__engine *engine, const ksettle__target_kind *kind,
                                 const ksettle_object *last, uint64_t now_ms)
{
    ksettle_item *item =
        ksettle__items_find(kind, ksettle_object_namespace(last), ksettle_object_name(last));
    if (item && item->set_aside && !item->target)
        ksettle__items_remove(item);
    else if (item && !item->set_aside && item->object && !item->gone)
        see_end(engine, item, last, now_ms);
}

void ksettle__engine_see_missing(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    if (item->object || item->set_aside)
        return;
    const bool is_news = !item->looked_for;
    ksettle__items_tally(item, false);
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
    if (why && !kind->resolved) {
        KSETTLE__RING_EACH (link, &kind->unwatched)
            ksettle__engine_see_missing(
                engine, KSETTLE__CONTAINER(link, ksettle__target, link)->item, now_ms);
        return;
    }
    for (ksettle_item *item = NULL; why && (item = ksettle__engine_next(engine, item));)
        if (item->kind == kind)
            ksettle__engine_see_missing(engine, item, now_ms);
}

void ksettle__engine_see_schema(ksettle__engine *engine, ksettle__target_kind *kind,
                                bool has_status, uint64_t now_ms)
{
    kind->status = has_status ? KSETTLE__STATUS_POSSIBLE : KSETTLE__STATUS_NONE;
    for (ksettle_item *item = NULL; (item = ksettle__engine_next(engine, item));)
        if (item->kind == kind && item->object)
            ksettle__engine_rejudge(engine, item, now_ms);
}

void ksettle__engine_see_selection(ksettle__engine *engine, ksettle_item *item, bool selected)
{
    if (!item->set_aside)
        ksettle__items_tally(item, false);
    item->selected = selected;
    engine->sweep_due |= !selected;
    if (!item->set_aside)
        ksettle__items_tally(item, true);
}

static void rejudge(ksettle__engine *engine, ksettle_item *item, bool changed, uint64_t now_ms)
{
    const uint8_t previous_state = item->previous_state;
    ksettle_verdict verdict;
    ksettle__items_tally(item, false);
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
    if (item->kind->workload == KSETTLE__JOB && item->state == KSETTLE_STATE_FAILED && before &&
        report && before->history == report->history && ksettle__report_has_log(before) &&
        !ksettle__report_has_log(report)) {
        ksettle__report_free(report); /* the pod that failed it has been deleted */
        return;
    }
    const bool changed =
        !ksettle__report_alike(report, before) ||
        (item->rolled_out && report &&
         !ksettle__text_equal(before ? before->hold_message : NULL, report->hold_message));
    ksettle__report_free(item->report);
    item->report = report;
    rejudge(engine, item, changed, now_ms);
}

void ksettle__engine_rejudge(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    rejudge(engine, item, false, now_ms);
}
