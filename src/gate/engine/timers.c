#include "gate/engine/timers.h"

#include "gate/engine/deadline.h"

enum {
    DOUBT_MS = 30 * 1000
};

static ksettle_item *item_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle_item, timer_link);
}

void ksettle__timers_stop(ksettle_item *item)
{
    ksettle__ring_remove(&item->timer_link);
    item->timer = KSETTLE__TIMER_NONE;
}

/* Items on one timer run for the same time, so a newcomer nearly always belongs at the end. */
static void start(ksettle__engine *engine, ksettle_item *item, ksettle__timer timer,
                  uint64_t due_ms)
{
    ksettle__ring *head = &engine->timers[timer];
    ksettle__ring *successor = head;
    ksettle__timers_stop(item);
    while (successor->previous != head && item_of(successor->previous)->due_ms > due_ms)
        successor = successor->previous;
    ksettle__ring_append(successor, &item->timer_link);
    item->timer = (uint8_t)timer;
    item->due_ms = due_ms;
}

static int32_t progress_of(const ksettle_item *item)
{
    const ksettle_counts *counts = ksettle_object_counts(item->object);
    const int64_t sum = (int64_t)counts->updated + counts->available;
    return (int32_t)KSETTLE__MAX(0, KSETTLE__MIN(sum, INT32_MAX));
}

/*
 * A crashing container runs for a while between crashes, so spells add up. Only coming further than
 * ever before starts the count anew, as the available pods of a crash loop come and go.
 */
static void time_degraded(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    if (progress_of(item) > item->degraded_progress) {
        item->degraded_progress = progress_of(item);
        item->degraded_ms = 0;
    } else if (item->timer == KSETTLE__TIMER_DEGRADED) {
        return;
    }
    start(engine, item, KSETTLE__TIMER_DEGRADED,
          now_ms + engine->settings.fail_after_ms - item->degraded_ms);
}

void ksettle__timers_reset_degraded(ksettle_item *item)
{
    item->degraded_progress = -1;
}

static void pause_degraded(const ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    const uint64_t left_ms = item->due_ms > now_ms ? item->due_ms - now_ms : 0;
    item->degraded_ms = engine->settings.fail_after_ms - (uint32_t)left_ms;
}

static ksettle__timer timer_for(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    if (item->state == KSETTLE_STATE_READY) {
        const bool unproven =
            item->previous_state != KSETTLE_STATE_READY || item->timer == KSETTLE__TIMER_SETTLING;
        return settings->stable_for_ms && unproven ? KSETTLE__TIMER_SETTLING : KSETTLE__TIMER_NONE;
    }
    if (settings->mode != KSETTLE_GATE_ONCE && ksettle__item_in_doubt(item))
        return KSETTLE__TIMER_DOUBT;
    if (item->state == KSETTLE_STATE_DEGRADED && settings->fail_after_ms)
        return KSETTLE__TIMER_DEGRADED;
    return KSETTLE__TIMER_NONE;
}

void ksettle__timers_set(ksettle__engine *engine, ksettle_item *item, uint64_t now_ms)
{
    const ksettle__timer timer = timer_for(&engine->settings, item);
    if (item->state != KSETTLE_STATE_FAILED)
        item->overdue = false;
    if (item->timer == KSETTLE__TIMER_DEGRADED && timer != KSETTLE__TIMER_DEGRADED)
        pause_degraded(engine, item, now_ms);
    if (item->state != KSETTLE_STATE_PROGRESSING && item->state != KSETTLE_STATE_DEGRADED &&
        timer != KSETTLE__TIMER_SETTLING)
        ksettle__timers_reset_degraded(item);
    if (timer == KSETTLE__TIMER_DEGRADED)
        time_degraded(engine, item, now_ms);
    else if (timer == item->timer)
        return;
    else if (timer == KSETTLE__TIMER_SETTLING)
        start(engine, item, timer, now_ms + engine->settings.stable_for_ms);
    else if (timer == KSETTLE__TIMER_DOUBT)
        start(engine, item, timer, now_ms + DOUBT_MS);
    else
        ksettle__timers_stop(item);
}

void ksettle__timers_restart_settling(ksettle__engine *engine, uint64_t now_ms)
{
    if (!engine->settings.stable_for_ms)
        return;
    KSETTLE__RING_EACH (link, &engine->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        if (item->state == KSETTLE_STATE_READY)
            start(engine, item, KSETTLE__TIMER_SETTLING, now_ms + engine->settings.stable_for_ms);
    }
}

ksettle_item *ksettle__timers_next(const ksettle__engine *engine)
{
    ksettle_item *next = NULL;
    if (engine->coverage == KSETTLE__COVERAGE_NONE)
        return NULL;
    for (size_t timer = KSETTLE__TIMER_SETTLING; timer < KSETTLE__TIMER_COUNT; timer++) {
        const ksettle__ring *head = &engine->timers[timer];
        if (ksettle__ring_empty(head) ||
            (timer == KSETTLE__TIMER_DEGRADED && engine->reports_stale))
            continue;
        if (!next || item_of(head->next)->due_ms < next->due_ms)
            next = item_of(head->next);
    }
    return next;
}
