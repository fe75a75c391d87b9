/* Times items that are settling, degraded or doubted. An item is on one clock at most. */
#include "gate/assess.h"
#include "gate/ledger.h"

static ksettle_item *item_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle_item, clock_link);
}

static void stop(ksettle_item *item)
{
    ksettle__ring_remove(&item->clock_link);
    item->clock = KSETTLE__CLOCK_NONE;
}

/* Items on one clock run for the same time, so a newcomer nearly always belongs at the end. */
static void start(ksettle__ledger *ledger, ksettle_item *item, ksettle__clock clock,
                  uint64_t due_ms)
{
    ksettle__ring *head = &ledger->clocks[clock];
    ksettle__ring *successor = head;
    stop(item);
    while (successor->previous != head && item_of(successor->previous)->due_ms > due_ms)
        successor = successor->previous;
    ksettle__ring_append(successor, &item->clock_link);
    item->clock = (uint8_t)clock;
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
static void time_degraded(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    if (progress_of(item) > item->degraded_progress) {
        item->degraded_progress = progress_of(item);
        item->degraded_ms = 0;
    } else if (item->clock == KSETTLE__CLOCK_DEGRADED) {
        return;
    }
    start(ledger, item, KSETTLE__CLOCK_DEGRADED,
          now_ms + ledger->settings.fail_after_ms - item->degraded_ms);
}

void ksettle__clocks_forgive(ksettle_item *item)
{
    item->degraded_progress = -1;
}

static void pause_degraded(const ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    const uint64_t left_ms = item->due_ms > now_ms ? item->due_ms - now_ms : 0;
    item->degraded_ms = ledger->settings.fail_after_ms - (uint32_t)left_ms;
}

static ksettle__clock clock_for(const ksettle__gate_settings *settings, const ksettle_item *item)
{
    if (item->state == KSETTLE_STATE_READY) {
        const bool unproven =
            item->previous_state != KSETTLE_STATE_READY || item->clock == KSETTLE__CLOCK_SETTLING;
        return settings->stable_for_ms && unproven ? KSETTLE__CLOCK_SETTLING : KSETTLE__CLOCK_NONE;
    }
    if (settings->mode != KSETTLE_GATE_ONCE && ksettle__item_in_doubt(item))
        return KSETTLE__CLOCK_DOUBT;
    if (item->state == KSETTLE_STATE_DEGRADED && settings->fail_after_ms)
        return KSETTLE__CLOCK_DEGRADED;
    return KSETTLE__CLOCK_NONE;
}

void ksettle__clocks_set(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    const ksettle__clock clock = clock_for(&ledger->settings, item);
    if (item->state != KSETTLE_STATE_FAILED)
        item->overdue = false;
    if (item->clock == KSETTLE__CLOCK_DEGRADED && clock != KSETTLE__CLOCK_DEGRADED)
        pause_degraded(ledger, item, now_ms);
    if (item->state != KSETTLE_STATE_PROGRESSING && item->state != KSETTLE_STATE_DEGRADED &&
        clock != KSETTLE__CLOCK_SETTLING)
        ksettle__clocks_forgive(item);
    if (clock == KSETTLE__CLOCK_DEGRADED)
        time_degraded(ledger, item, now_ms);
    else if (clock == item->clock)
        return;
    else if (clock == KSETTLE__CLOCK_SETTLING)
        start(ledger, item, clock, now_ms + ledger->settings.stable_for_ms);
    else if (clock == KSETTLE__CLOCK_DOUBT)
        start(ledger, item, clock, now_ms + KSETTLE__DOUBT_MS);
    else
        stop(item);
}

void ksettle__clocks_restart_settling(ksettle__ledger *ledger, uint64_t now_ms)
{
    if (!ledger->settings.stable_for_ms)
        return;
    KSETTLE__RING_EACH (link, &ledger->items) {
        ksettle_item *item = KSETTLE__CONTAINER(link, ksettle_item, link);
        if (item->state == KSETTLE_STATE_READY)
            start(ledger, item, KSETTLE__CLOCK_SETTLING, now_ms + ledger->settings.stable_for_ms);
    }
}

static void run_out(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    const ksettle__clock clock = (ksettle__clock)item->clock;
    stop(item);
    if (clock == KSETTLE__CLOCK_SETTLING) {
        ksettle__clocks_forgive(item);
        if (ledger->settings.mode == KSETTLE_GATE_WATCH)
            ksettle__ledger_tell(ledger, KSETTLE_EVENT_STABLE, item, NULL);
        return;
    }
    if (clock == KSETTLE__CLOCK_DOUBT)
        item->deadline_believed = true;
    else
        item->overdue = true;
    ksettle__ledger_revisit(ledger, item, now_ms);
}

uint64_t ksettle__clocks_run(ksettle__ledger *ledger, uint64_t now_ms)
{
    uint64_t next_ms = KSETTLE__NO_TIME;
    if (ledger->sight == KSETTLE__SIGHT_NONE)
        return next_ms;
    for (size_t clock = KSETTLE__CLOCK_SETTLING; clock < KSETTLE__CLOCK_COUNT; clock++) {
        const ksettle__ring *head = &ledger->clocks[clock];
        if (clock == KSETTLE__CLOCK_DEGRADED && ledger->findings_stale)
            continue;
        while (!ksettle__ring_empty(head) && item_of(head->next)->due_ms <= now_ms)
            run_out(ledger, item_of(head->next), now_ms);
        if (!ksettle__ring_empty(head))
            next_ms = KSETTLE__MIN(next_ms, item_of(head->next)->due_ms);
    }
    return next_ms;
}
