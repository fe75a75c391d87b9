/*
 * Says when each item must be judged again: because a check or a report asked for that, or because
 * a spell of being ready or degraded has lasted long enough. The items wait in a heap, the soonest
 * first.
 */
#include "gate/engine/internal.h"

#include <assert.h>

enum {
    STALE_RETRY_MS = 250
};

static uint64_t due_ms(const ksettle_item *item)
{
    if (item->spell == KSETTLE__NO_SPELL)
        return item->again_ms;
    return KSETTLE__MIN(item->again_ms, item->spell_ends_ms);
}

/* Places in the heap count from 1, so that the children of n are 2n and 2n + 1. */
static ksettle_item *item_at(const ksettle__vector *heap, size_t place)
{
    return heap->items[place - 1];
}

static void put(ksettle__vector *heap, size_t place, ksettle_item *item)
{
    heap->items[place - 1] = item;
    item->timer = (uint32_t)place;
}

/* Moves the item up or down from `place`, to where it belongs. */
static void sort_in(ksettle__vector *heap, size_t place, ksettle_item *item)
{
    const uint64_t own_ms = due_ms(item);
    for (; place > 1 && due_ms(item_at(heap, place / 2)) > own_ms; place /= 2)
        put(heap, place, item_at(heap, place / 2));
    for (size_t child; (child = 2 * place) <= heap->count; place = child) {
        if (child < heap->count && due_ms(item_at(heap, child + 1)) < due_ms(item_at(heap, child)))
            child++;
        if (due_ms(item_at(heap, child)) >= own_ms)
            break;
        put(heap, place, item_at(heap, child));
    }
    put(heap, place, item);
}

static void schedule(ksettle_item *item)
{
    ksettle__engine *engine = ksettle__engine_of(item);
    ksettle__vector *heap = &engine->timers;
    const size_t place = item->timer;
    assert(!place || item_at(heap, place) == item);

    if (due_ms(item) == KSETTLE__NO_TIME) {
        item->timer = 0;
        if (place && place <= --heap->count)
            sort_in(heap, place, heap->items[heap->count]);
    } else if (place) {
        sort_in(heap, place, item);
    } else if (ksettle__vector_push(heap, item)) {
        sort_in(heap, heap->count, item);
    } else {
        engine->out_of_memory = true;
    }
}

void ksettle__timers_stop(ksettle_item *item)
{
    item->spell = KSETTLE__NO_SPELL;
    item->again_ms = KSETTLE__NO_TIME;
    schedule(item);
}

void ksettle__timers_reset_degraded(ksettle_item *item)
{
    item->degraded_progress = -1;
    item->troubled_ms = 0;
}

static ksettle__spell spell_of(const ksettle_item *item)
{
    const ksettle__gate_settings *settings = item->subject.kind->settings;
    if (item->state == KSETTLE_STATE_READY && settings->stable_for_ms &&
        (item->previous_state != KSETTLE_STATE_READY || item->spell == KSETTLE__SETTLING))
        return KSETTLE__SETTLING;
    if (item->state == KSETTLE_STATE_DEGRADED && settings->fail_after_ms)
        return KSETTLE__DEGRADED;
    return KSETTLE__NO_SPELL;
}

/*
 * A crashing container runs for a while between crashes, so the time counts from the first sign.
 * Only a long calm, or coming further than ever before, starts it anew: the available pods of a
 * crash loop come and go.
 */
static void note_trouble(const ksettle__engine *engine, ksettle_item *item)
{
    const ksettle_counts *counts = ksettle_object_counts(item->subject.object);
    const int64_t sum = (int64_t)counts->updated + counts->available;
    const int32_t progress = (int32_t)KSETTLE__MAX(0, KSETTLE__MIN(sum, INT32_MAX));
    const uint64_t calm_ms = engine->now_ms - item->troubled_ms - item->troubled_for_ms;
    if (!item->troubled_ms || calm_ms > engine->settings.fail_after_ms ||
        progress > item->degraded_progress) {
        item->troubled_ms = engine->now_ms;
        item->troubled_for_ms = 0;
    }
    item->degraded_progress = KSETTLE__MAX(item->degraded_progress, progress);
}

/* What a custom resource's controller has made, it may yet replace. */
static uint64_t fails_at_ms(const ksettle__engine *engine, const ksettle_item *item)
{
    const ksettle__pod_report *report = ksettle__subject_report(&item->subject);
    const uint64_t due_ms = item->troubled_ms + engine->settings.fail_after_ms;
    if (!report)
        return due_ms;
    if (report->hopeless_ms && item->subject.kind->workload && !engine->settings.takes_any_release)
        return KSETTLE__MIN(due_ms, report->hopeless_since_ms + report->hopeless_ms);
    return KSETTLE__MAX(due_ms, report->retried_by_ms);
}

void ksettle__timers_set(ksettle_item *item)
{
    const ksettle__engine *engine = ksettle__engine_of(item);
    const ksettle__pod_report *report = ksettle__subject_report(&item->subject);
    const ksettle__spell spell = spell_of(item);
    if (item->state != KSETTLE_STATE_FAILED)
        item->subject.overdue = false;
    if (item->spell == KSETTLE__DEGRADED && item->troubled_ms)
        item->troubled_for_ms = (uint32_t)(engine->now_ms - item->troubled_ms);
    if (item->state != KSETTLE_STATE_PROGRESSING && item->state != KSETTLE_STATE_DEGRADED &&
        spell != KSETTLE__SETTLING)
        ksettle__timers_reset_degraded(item);
    else if (spell == KSETTLE__DEGRADED || (report && report->has_crashed))
        note_trouble(engine, item);

    if (spell == KSETTLE__DEGRADED)
        item->spell_ends_ms = fails_at_ms(engine, item);
    else if (spell == KSETTLE__SETTLING && item->spell != spell)
        item->spell_ends_ms = engine->now_ms + engine->settings.stable_for_ms;
    item->spell = (uint8_t)spell;
    schedule(item);
}

void ksettle__timers_restart_settling(ksettle__engine *engine)
{
    if (!engine->settings.stable_for_ms && !engine->too_soon)
        return;
    EACH_ITEM (item, engine) {
        if (item->too_soon && item->subject.rolled_out_ms)
            item->subject.rolled_out_ms = engine->now_ms;
        if (item->state != KSETTLE_STATE_READY || !engine->settings.stable_for_ms)
            continue;
        item->spell = KSETTLE__SETTLING;
        item->spell_ends_ms = engine->now_ms + engine->settings.stable_for_ms;
        schedule(item);
    }
}

/* Returns whether the item must be judged again. */
static bool end_spell(ksettle__engine *engine, ksettle_item *item)
{
    const ksettle__spell spell = item->spell;
    /* What made it degraded may have healed unseen. */
    const ksettle__context *context = ksettle__context_of(item);
    if (spell == KSETTLE__DEGRADED && context->reports_unsure)
        item->spell_ends_ms = engine->now_ms + STALE_RETRY_MS;
    else
        item->spell = KSETTLE__NO_SPELL;
    schedule(item);

    if (spell == KSETTLE__DEGRADED) {
        item->subject.overdue = item->spell == KSETTLE__NO_SPELL;
        return item->subject.overdue;
    }
    ksettle__timers_reset_degraded(item);
    if (engine->settings.mode == KSETTLE_GATE_WATCH)
        ksettle__emit(engine, &(ksettle_event){.type = KSETTLE_EVENT_STABLE, .item = item});
    return false;
}

ksettle_item *ksettle__timers_take(ksettle__engine *engine, uint64_t *wake_ms)
{
    EACH_CONTEXT (context, engine)
        if (context->covered)
            context->trusted_ms = engine->now_ms;
    *wake_ms = KSETTLE__NO_TIME;
    while (engine->health.covered && engine->timers.count) {
        ksettle_item *item = item_at(&engine->timers, 1);
        if (due_ms(item) > engine->now_ms) {
            *wake_ms = due_ms(item);
            break;
        }
        /* No timer runs on what may be out of date. */
        if (!ksettle__context_of(item)->covered) {
            item->again_ms = KSETTLE__MAX(item->again_ms, engine->now_ms + STALE_RETRY_MS);
            item->spell_ends_ms =
                KSETTLE__MAX(item->spell_ends_ms, engine->now_ms + STALE_RETRY_MS);
            schedule(item);
        } else if (item->again_ms <= engine->now_ms || end_spell(engine, item)) {
            return item;
        }
    }
    return NULL;
}
