/* Decides whether the gate is open or has ended. */
#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/explain.h"
#include "gate/engine/timers.h"

#include <assert.h>
#include <string.h>

enum {
    OVERTIME_MS = 2000
};

const char *ksettle_outcome_name(ksettle_outcome outcome)
{
    static const char *const names[] = {"pending",    "ready",   "failed", "timeout",
                                        "superseded", "deleted", "error"};
    return (size_t)outcome < KSETTLE__COUNT(names) ? names[outcome] : "unknown";
}

void ksettle__engine_set_coverage(ksettle__engine *engine, ksettle__coverage coverage,
                                  uint64_t now_ms)
{
    if (!ksettle__engine_keeps_hold(engine, coverage))
        engine->held_since_ms = KSETTLE__NO_TIME;
    if (engine->coverage == KSETTLE__COVERAGE_NONE && coverage != KSETTLE__COVERAGE_NONE &&
        engine->held_since_ms == KSETTLE__NO_TIME)
        ksettle__timers_restart_settling(engine, now_ms);
    engine->coverage = coverage;
}

void ksettle__engine_see_gap(ksettle__engine *engine, uint64_t now_ms)
{
    engine->needs_confirmation = true;
    engine->held_since_ms = KSETTLE__NO_TIME;
    engine->confirmation = KSETTLE__UNCONFIRMED;
    if (engine->coverage != KSETTLE__COVERAGE_NONE)
        ksettle__timers_restart_settling(engine, now_ms);
}

void ksettle__engine_confirm(ksettle__engine *engine)
{
    if (engine->confirmation == KSETTLE__CONFIRMING)
        engine->confirmation = KSETTLE__CONFIRMED;
}

/* Until the whole release is in, what it does not concern may yet be mended by it. */
static const ksettle_item *first_failure(const ksettle__engine *engine)
{
    const bool arrived = ksettle__engine_has_release(engine);
    if (!(arrived ? engine->in_state[KSETTLE_STATE_FAILED] : engine->failed_carriers))
        return NULL;
    const ksettle_item *item = NULL;
    while ((item = ksettle__engine_next(engine, item)))
        if (item->state == KSETTLE_STATE_FAILED && (arrived || item->carried))
            break;
    return item;
}

static void end_explained(ksettle__engine *engine, ksettle_outcome outcome)
{
    char why[KSETTLE__SENTENCE_SIZE];
    char duration[KSETTLE__DURATION_SIZE];
    char lead[64] = "";
    engine->open = outcome == KSETTLE_OUTCOME_READY;
    assert(!engine->open || ksettle__engine_all_hold(engine));
    if (outcome == KSETTLE_OUTCOME_TIMEOUT)
        ksettle__text_format(lead, sizeof lead, "timed out after %s: ",
                             ksettle__duration_format(duration, engine->settings.timeout_ms));
    ksettle__engine_explain(engine, true, why, sizeof why);
    const size_t brief_length = strlen(lead) + strlen(why);
    ksettle__engine_explain(engine, false, why, sizeof why);
    ksettle__engine_end(engine, outcome, "%s%s", lead, why);
    engine->brief_length = brief_length;
}

static void end_lost(ksettle__engine *engine, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    ksettle__item_label(item, label);
    if (item->superseded) {
        ksettle__engine_end(engine, KSETTLE_OUTCOME_SUPERSEDED, "%s was superseded: %s", label,
                            verdict.message);
        engine->brief_length = strlen(label) + strlen(" was superseded");
    } else {
        ksettle__engine_end(engine, KSETTLE_OUTCOME_DELETED, "%s was deleted during the wait",
                            label);
    }
}

static bool end_if_lost(ksettle__engine *engine)
{
    const ksettle__inventory *release = ksettle__engine_worst_release(engine);
    if (release && release->state == KSETTLE__INVENTORY_SUPERSEDED)
        ksettle__engine_end(engine, KSETTLE_OUTCOME_SUPERSEDED, "%s", release->why);
    else if (release && release->state == KSETTLE__INVENTORY_DELETED)
        ksettle__engine_end(engine, KSETTLE_OUTCOME_DELETED, "%s", release->why);
    else if (engine->lost)
        end_lost(engine, engine->lost);
    return engine->ended;
}

static bool end_if_hopeless(ksettle__engine *engine)
{
    const ksettle__inventory *release = ksettle__engine_worst_release(engine);
    const ksettle_item *failure = first_failure(engine);
    char why[KSETTLE__SENTENCE_SIZE];
    if (end_if_lost(engine))
        return true;
    if (release && release->state == KSETTLE__INVENTORY_FAILED &&
        ksettle__engine_has_release(engine)) {
        ksettle__engine_end(engine, KSETTLE_OUTCOME_FAILED, "%s", release->why);
    } else if (failure) {
        ksettle__item_explain(failure, false, why, sizeof why);
        ksettle__engine_end(engine, KSETTLE_OUTCOME_FAILED, "%s", why);
        ksettle__item_explain(failure, true, why, sizeof why);
        engine->brief_length = strlen(why);
    } else if (engine->failed_runs && engine->failed_runs == engine->count) {
        ksettle__engine_end(engine, KSETTLE_OUTCOME_FAILED,
                            "%s has failed, and only failed runs match",
                            ksettle__item_label(ksettle__engine_next(engine, NULL), why));
    }
    return engine->ended;
}

/* When all will have held for long enough, or KSETTLE__NO_TIME. */
static uint64_t stable_at(ksettle__engine *engine, uint64_t now_ms)
{
    if (engine->held_since_ms == KSETTLE__NO_TIME || !ksettle__engine_all_hold(engine)) {
        engine->confirmation = KSETTLE__UNCONFIRMED;
        engine->held_since_ms = ksettle__engine_all_hold(engine) ? now_ms : KSETTLE__NO_TIME;
    }
    return engine->held_since_ms == KSETTLE__NO_TIME
               ? KSETTLE__NO_TIME
               : engine->held_since_ms + engine->settings.stable_for_ms;
}

/* One watch tells its changes in order, so whatever it shows was once so. */
static bool must_confirm(const ksettle__engine *engine)
{
    return engine->watch_count > 1 || engine->needs_confirmation ||
           engine->settings.stable_for_ms || ksettle__settings_need_reports(&engine->settings);
}

/* The hold alone never causes a time-out. */
static void waive_uptime(ksettle__engine *engine, uint64_t now_ms)
{
    char duration[KSETTLE__DURATION_SIZE];
    engine->uptime_waived = true;
    ksettle__engine_notice(engine,
                           "the time is up, and nothing is wrong; but not every container has been "
                           "seen to run for %s",
                           ksettle__duration_format(duration, engine->settings.min_uptime_ms));
    for (ksettle_item *item = NULL; engine->held && (item = ksettle__engine_next(engine, item));)
        if (item->held)
            ksettle__engine_rejudge(engine, item, now_ms);
}

/* Returns whether to confirm now. */
static bool decide_wait(ksettle__engine *engine, bool stable, uint64_t now_ms)
{
    const bool late = now_ms >= engine->deadline_ms;
    if (engine->coverage == KSETTLE__COVERAGE_NONE || end_if_hopeless(engine) || !stable)
        return false;
    if (engine->held)
        engine->confirmation = KSETTLE__UNCONFIRMED;
    if (engine->held && late)
        waive_uptime(engine, now_ms);
    if (engine->held || !ksettle__engine_all_hold(engine))
        return false;
    if (must_confirm(engine) && engine->confirmation != KSETTLE__CONFIRMED) {
        const bool asked = engine->confirmation == KSETTLE__CONFIRMING;
        engine->confirmation = KSETTLE__CONFIRMING;
        return !asked;
    }
    const bool unsure = engine->reports_pending || engine->reports_stale;
    if (!unsure ||
        (late && !engine->reports_due && !ksettle__settings_need_reports(&engine->settings)))
        end_explained(engine, KSETTLE_OUTCOME_READY);
    return false;
}

static void decide_once(ksettle__engine *engine, bool stable, bool late)
{
    if (engine->coverage == KSETTLE__COVERAGE_NONE || (engine->reports_pending && !late))
        return;
    if (!end_if_hopeless(engine))
        end_explained(engine,
                      stable && !engine->held ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_PENDING);
}

/* A report that is about to be made again opens nothing. */
static void decide_watch(ksettle__engine *engine, bool stable)
{
    const bool open = stable && !engine->held;
    if (engine->open == open || (open && engine->reports_pending))
        return;
    engine->open = open;
    ksettle__engine_emit(engine, open ? KSETTLE_EVENT_OPENED : KSETTLE_EVENT_CLOSED, NULL, NULL);
}

/* Acts on the timers that have run out, and returns when the next will. */
static uint64_t run_timers(ksettle__engine *engine, uint64_t now_ms)
{
    ksettle_item *item;
    while ((item = ksettle__timers_next(engine)) && item->due_ms <= now_ms) {
        const ksettle__timer timer = item->timer;
        ksettle__timers_stop(item);
        if (timer == KSETTLE__TIMER_SETTLING) {
            ksettle__timers_reset_degraded(item);
            if (engine->settings.mode == KSETTLE_GATE_WATCH)
                ksettle__engine_emit(engine, KSETTLE_EVENT_STABLE, item, NULL);
            continue;
        }
        item->deadline_believed |= timer == KSETTLE__TIMER_DOUBT;
        item->overdue |= timer == KSETTLE__TIMER_DEGRADED;
        ksettle__engine_rejudge(engine, item, now_ms);
    }
    return item ? item->due_ms : KSETTLE__NO_TIME;
}

ksettle__decision ksettle__engine_decide(ksettle__engine *engine, uint64_t now_ms)
{
    ksettle__decision decision = {.wake_ms = KSETTLE__NO_TIME};
    if (engine->ended)
        return decision;
    const uint64_t timer_ms = run_timers(engine, now_ms);
    if (engine->out_of_memory) {
        ksettle__engine_fail(engine->contexts.items[0], ksettle__error_nomem());
        return decision;
    }
    const uint64_t stable_ms = stable_at(engine, now_ms);
    const bool stable = now_ms >= stable_ms;
    if (engine->settings.mode == KSETTLE_GATE_WAIT)
        decision.confirm = decide_wait(engine, stable, now_ms);
    else if (engine->settings.mode == KSETTLE_GATE_ONCE)
        decide_once(engine, stable, now_ms >= engine->deadline_ms);
    else
        decide_watch(engine, stable);

    /* What was ready in time may still be confirmed. */
    uint64_t deadline_ms = engine->deadline_ms;
    if (now_ms >= deadline_ms && stable && engine->settings.mode == KSETTLE_GATE_WAIT)
        deadline_ms += OVERTIME_MS;
    if (now_ms >= deadline_ms && !engine->ended && !end_if_lost(engine))
        end_explained(engine, KSETTLE_OUTCOME_TIMEOUT);
    if (engine->ended)
        return (ksettle__decision){.wake_ms = KSETTLE__NO_TIME};
    decision.wake_ms = KSETTLE__MIN(timer_ms, deadline_ms);
    if (!stable)
        decision.wake_ms = KSETTLE__MIN(decision.wake_ms, stable_ms);
    return decision;
}
