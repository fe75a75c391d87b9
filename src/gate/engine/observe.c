/*
 * Takes what is seen into an item: compares it with the release, runs the checks, keeps the totals
 * right and emits an event. Each input judges only the item that it concerns, and at once, so no
 * break in an item's readiness is lost however short it is.
 */
#include "base/error.h"
#include "base/text.h"
#include "gate/checks/release.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <string.h>

enum {
    DOUBT_MS = 30 * 1000,
    UNOBSERVED_MS = 20 * 1000,
};

/* The wait will end, and name this item. */
static void lose(ksettle_item *item)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    item->stays = true;
    if (!engine->lost)
        engine->lost = item;
}

/* Whether all that is left is a first look at its pods. */
static bool is_unchecked(const ksettle_item *item)
{
    const ksettle__pod_report *report = ksettle__subject_report(&item->subject);
    return item->too_soon && item->unmet == KSETTLE__CHECK_STAYS_UP &&
           (!report || (report->hold == KSETTLE__HOLD_UNCHECKED && !report->note));
}

static void handle_check_error(const ksettle_item *item, const ksettle__judgement *judgement)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    char label[KSETTLE__LABEL_SIZE];
    engine->out_of_memory |= judgement->error == KSETTLE_ENOMEM;
    /* The fault lies in the gate's options, and no waiting mends it. A watch goes on without it. */
    if (judgement->error && judgement->error != KSETTLE_ENOMEM &&
        engine->settings.mode != KSETTLE_GATE_WATCH)
        ksettle__end_in_error(ksettle__context_of(item),
                              ksettle__error_new(KSETTLE_EINVAL, "%s: %s",
                                                 ksettle__item_label(item, label),
                                                 judgement->verdict.message));
}

/* The item has been taken out of the totals, and this puts it back. */
static void judge(ksettle_item *item, ksettle__judgement *judgement)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    ksettle__subject *subject = &item->subject;
    assert(!item->left_out);
    ksettle__item_judge(item, judgement);
    handle_check_error(item, judgement);
    if (judgement->wants_schema && subject->kind->schema == KSETTLE__KIND_UNASKED) {
        subject->kind->schema = KSETTLE__KIND_ASKED;
        engine->out_of_memory |=
            !ksettle__vector_push(&ksettle__context_of(item)->schemas.wanted, subject->kind);
    }

    if (item->told != KSETTLE__TOLD_NOTHING)
        item->previous_state = item->state;
    item->state = (uint8_t)judgement->verdict.state;
    item->unmet = (uint8_t)judgement->unmet;
    item->excuse = (uint8_t)judgement->excuse;
    item->too_soon = judgement->too_soon;
    item->again_ms = judgement->again_ms;
    if (subject->report && subject->report->recheck_ms > engine->now_ms)
        item->again_ms = KSETTLE__MIN(item->again_ms, subject->report->recheck_ms);
    if (item->state != KSETTLE_STATE_READY && !item->too_soon)
        engine->ready_since_ms = KSETTLE__NO_TIME;
    if (item->state != KSETTLE_STATE_READY && !is_unchecked(item) &&
        (item->previous_state == KSETTLE_STATE_READY || !item->unsettled_since_ms))
        item->unsettled_since_ms = engine->now_ms;
    if (!ksettle__item_is_rolled_out(item))
        subject->rolled_out_ms = 0;
    else if (!subject->rolled_out_ms)
        subject->rolled_out_ms = engine->now_ms;
    /* A crash shows in counts, so what has none keeps its pods watched. */
    subject->proven = engine->settings.mode == KSETTLE_GATE_WATCH &&
                      item->state == KSETTLE_STATE_READY &&
                      ksettle__check_stays_up.applies(subject) &&
                      (subject->kind->workload || ksettle_object_has_counts(subject->object));
    subject->proof_weaker = judgement->weaker[KSETTLE__CHECK_STAYS_UP];
    if (subject->pin && item->state == KSETTLE_STATE_TERMINATING)
        lose(item);

    ksettle__link_see_verdict(item, &judgement->verdict);
    ksettle__timers_set(item);
    ksettle__item_tally(item, true);
    ksettle__tracker_review(item);
    if (ksettle__item_is_rolled_out(item) && subject->report)
        engine->needs_confirmation |= subject->report->needs_confirmation;
}

static void emit(ksettle_item *item, ksettle_event_type type, const char *message)
{
    ksettle__emit(ksettle__engine_of(item),
                  &(ksettle_event){.type = type, .item = item, .message = message});
}

static void announce(ksettle_item *item)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    assert(item->told == KSETTLE__TOLD_NOTHING && engine->unannounced > 0);
    item->told = KSETTLE__TOLD_ALL;
    engine->unannounced--;
    emit(item, KSETTLE_EVENT_ADDED, NULL);
}

void ksettle__announce_all(ksettle__engine *engine)
{
    EACH_ITEM (item, engine)
        if (item->told == KSETTLE__TOLD_NOTHING)
            announce(item);
}

/* ADDED is delayed until the pods of a finished workload have been checked. */
static void emit_change(ksettle_item *item)
{
    if (item->told != KSETTLE__TOLD_NOTHING)
        emit(item, KSETTLE_EVENT_MODIFIED, NULL);
    else if (!is_unchecked(item))
        announce(item);
}

static void warn(ksettle_item *item, const char *warning)
{
    if (item->told == KSETTLE__TOLD_NOTHING)
        return;
    const bool is_new = *warning && item->told != KSETTLE__TOLD_WARNING;
    item->told = *warning ? KSETTLE__TOLD_WARNING : KSETTLE__TOLD_ALL;
    if (!is_new)
        return;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s: %s", ksettle__item_label(item, label), warning);
    ksettle__text_make_plain(line);
    ksettle__keep_note(ksettle__engine_of(item), line);
    emit(item, KSETTLE_EVENT_NOTICE, line);
}

static void replace_object(ksettle_item *item, const ksettle_object *object)
{
    ksettle__subject *subject = &item->subject;
    const ksettle_object *before = subject->object;
    const bool same_spec = subject->presence == KSETTLE__PRESENT &&
                           ksettle_object_generation(before) == ksettle_object_generation(object);
    /* A progress deadline that passes while the gate watches is this rollout's own. */
    if (!same_spec || !ksettle__generation_observed(before))
        subject->doubt_until_ms = ksettle__engine_of(item)->now_ms + DOUBT_MS;
    else if (!ksettle__subject_passed_deadline(subject))
        subject->doubt_until_ms = 0;
    if (!same_spec) {
        ksettle__timers_reset_degraded(item);
        subject->rolled_out_ms = 0;
        subject->proven &= subject->kind->settings->takes_any_release;
    }
    if (!same_spec || subject->kind->workload == KSETTLE__POD ||
        memcmp(ksettle_object_counts(before), ksettle_object_counts(object),
               sizeof(ksettle_counts)) != 0) {
        item->pods_may_differ = true;
        /* A watch tells of each state at once, so it cannot go by what pods were before this. */
        if (subject->kind->settings->mode == KSETTLE_GATE_WATCH && !subject->proven &&
            subject->report && subject->report->hold == KSETTLE__HOLD_NONE)
            subject->report->hold = KSETTLE__HOLD_UNCHECKED;
    }
    subject->object = ksettle_object_ref(object);
    subject->presence = KSETTLE__PRESENT;
    ksettle_object_unref(before);
}

static void forget_object(ksettle_item *item)
{
    ksettle__subject *subject = &item->subject;
    if (subject->pin)
        lose(item);
    ksettle__release_forget(subject);
    ksettle__report_free(subject->report);
    subject->report = NULL;
    subject->seen_alive = subject->proven = false;
}

/* Sets how long a status that may be about an earlier spec is held, by the server's clock. */
static void date_status(ksettle_item *item)
{
    ksettle__cluster *cluster = ksettle__context_of(item)->cluster;
    const int64_t written = ksettle__unobserved_since(&item->subject);
    item->subject.unobserved_until_ms = 0;
    if (!written || !cluster)
        return;
    const int64_t left_ms = written * 1000 + UNOBSERVED_MS - cluster->ops->server_time_ms(cluster);
    item->subject.unobserved_until_ms = 1;
    if (left_ms > 0)
        item->subject.unobserved_until_ms =
            ksettle__engine_of(item)->now_ms + (uint64_t)KSETTLE__MIN(left_ms, UNOBSERVED_MS);
}

void ksettle__observe(ksettle__gate_kind *kind, const ksettle_object *object)
{
    const ksettle__gate_settings *settings = kind->settings;
    ksettle__context *context = kind->context;
    const char *ns = ksettle_object_namespace(object);
    const char *name = ksettle_object_name(object);
    ksettle_item *item = ksettle__item_find(kind, ns, name);
    const bool was_item = item && !item->left_out;
    if (!item)
        item =
            ksettle__item_add((ksettle__subject){.kind = kind, .object = object, .selected = true});
    if (!item) {
        context->engine->out_of_memory = true;
        return;
    }
    if (ksettle__item_heed_annotation(item, object)) {
        ksettle__link_see_left_out(item, object);
        return;
    }
    if (!was_item)
        ksettle__pod_watches_recall(context, ns, name);
    context->had_items = true;

    ksettle__subject *subject = &item->subject;
    /* As for kubectl, an object that was made anew has still been deleted. */
    if (subject->target && subject->presence == KSETTLE__GONE && settings->until_deleted &&
        !settings->follows)
        return;
    const bool is_new = subject->presence != KSETTLE__PRESENT;
    ksettle__item_tally(item, false);
    if (is_new)
        forget_object(item);
    replace_object(item, object);
    subject->seen_alive |= !ksettle_object_deletion_time(object);
    date_status(item);
    ksettle__link_see(item);
    context->engine->out_of_memory |= !ksettle__release_update(subject);
    if (subject->release == KSETTLE__RELEASE_SUPERSEDED)
        lose(item);

    ksettle__judgement judgement;
    judge(item, &judgement);
    if (is_new) {
        assert(item->told != KSETTLE__TOLD_NOTHING);
        item->told = KSETTLE__TOLD_NOTHING;
        context->engine->unannounced++;
    }
    emit_change(item);
    warn(item, judgement.verdict.warning);
}

void ksettle__observe_manifests(ksettle__engine *engine)
{
    engine->manifests_changed = false;
    EACH_ITEM (item, engine) {
        const ksettle__subject *subject = &item->subject;
        if (!subject->target || !subject->target->manifest_is_new)
            continue;
        subject->target->manifest_is_new = false;
        if (subject->presence == KSETTLE__PRESENT)
            ksettle__observe(subject->kind, subject->object);
    }
}

void ksettle__observe_deletion(ksettle_item *item, const ksettle_object *last)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    if (item->is_hidden)
        ksettle__link_see_left_out(item, NULL);
    if (item->left_out && !item->subject.target) {
        engine->sweep_due |= item->listed;
        ksettle__item_remove(item);
        return;
    }
    if (item->subject.presence != KSETTLE__PRESENT)
        return;

    if (item->told == KSETTLE__TOLD_NOTHING)
        announce(item);
    ksettle__item_tally(item, false);
    replace_object(item, last);
    item->subject.presence = KSETTLE__GONE;
    if (ksettle__subject_is_finished_job(&item->subject))
        item->stays = true;
    else
        forget_object(item);

    /* A selected object that leaves is no break for those that remain, but a list may name it. */
    const uint64_t ready_since_ms = engine->ready_since_ms;
    ksettle__judgement judgement;
    engine->sweep_due |= !item->stays && item->listed;
    ksettle__link_see(item);
    judge(item, &judgement);
    engine->leaving = item;
    emit(item, KSETTLE_EVENT_DELETED, NULL);
    engine->leaving = NULL;
    if (!item->stays) {
        ksettle__item_remove(item);
        engine->ready_since_ms = ready_since_ms;
    }
}

void ksettle__observe_absence(ksettle_item *item)
{
    const ksettle__gate_settings *settings = item->subject.kind->settings;
    if (item->subject.object || item->left_out)
        return;
    const bool is_news = item->subject.presence == KSETTLE__NOT_LISTED;
    ksettle__judgement judgement;
    ksettle__item_tally(item, false);
    item->subject.presence = KSETTLE__NOT_FOUND;
    judge(item, &judgement);
    if (!is_news && item->state == item->previous_state)
        return;

    const bool expected = settings->mode != KSETTLE_GATE_ONCE && !settings->until_deleted;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s does not exist%s", ksettle__item_label(item, label),
                         expected && !item->excuse ? " yet" : "");
    emit(item, KSETTLE_EVENT_MISSING, line);
}

void ksettle__observe_selection(ksettle_item *item, bool selected)
{
    if (!item->left_out)
        ksettle__item_tally(item, false);
    item->subject.selected = selected;
    ksettle__engine_of(item)->sweep_due |= !selected || item->is_hidden;
    if (!item->left_out)
        ksettle__item_tally(item, true);
}

void ksettle__rejudge(ksettle_item *item, bool shows_change)
{
    const uint8_t previous_state = item->previous_state;
    ksettle__judgement judgement;
    ksettle__item_tally(item, false);
    judge(item, &judgement);
    if (shows_change || item->told == KSETTLE__TOLD_NOTHING || item->state != item->previous_state)
        emit_change(item);
    else
        item->previous_state = previous_state;
    warn(item, judgement.verdict.warning);
}

void ksettle__observe_report(ksettle_item *item, ksettle__pod_report *report)
{
    ksettle__subject *subject = &item->subject;
    const ksettle__pod_report *before = ksettle__subject_report(subject);
    ksettle__report_recall(report, subject->report);
    if (report->failed) {
        ksettle__report_free(report);
        ksettle__engine_of(item)->out_of_memory = true;
        return;
    }
    if (subject->kind->workload == KSETTLE__JOB && item->state == KSETTLE_STATE_FAILED && before &&
        before->history == report->history && ksettle__report_find_log(before) &&
        !ksettle__report_find_log(report)) {
        ksettle__report_free(report); /* the pod that failed it has been deleted */
        return;
    }
    const char *hold_message = before ? before->hold_message : NULL;
    const bool shows_change = !ksettle__report_alike(report, before) ||
                              (ksettle__item_is_rolled_out(item) &&
                               !ksettle__text_equal(hold_message, report->hold_message));
    ksettle__report_free(subject->report);
    subject->report = report;
    ksettle__rejudge(item, shows_change);
}
