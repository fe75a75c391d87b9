/*
 * Decides whether the gate is open or has ended. It reads only totals until it has found an end.
 *
 * A wait goes from "not all ready" to "ready" once every item is ready on fresh watches, to
 * "confirming" once that has lasted long enough, and ends once it is confirmed. Any break sends it
 * back to the start.
 *
 * Why confirm: each watch lags by its own amount, so items that are ready here may never have been
 * ready together. Say that all were ready at a time T. If each watch then delivers every change up
 * to a read that began after T, and none is a break, each item really was ready at T.
 */
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <string.h>

enum {
    HOLD_OVERTIME_MS = 60 * 1000, /* what rolled out in time may still show that it stays up */
    CONFIRM_OVERTIME_MS = 2000,   /* and what was ready in time may still be confirmed */
};

static void end_explained(ksettle__engine *engine, ksettle_outcome outcome)
{
    const bool open = outcome == KSETTLE_OUTCOME_READY;
    char why[KSETTLE__SENTENCE_SIZE];
    assert(!open || (ksettle__all_ready(engine) && engine->coverage == KSETTLE__COVERAGE_FULL));
    engine->detail_size = ksettle__explain(engine, open, why);
    ksettle__end(engine, outcome, "%s", why);
}

static void end_superseded(ksettle__engine *engine, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    char detail[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(detail, sizeof detail, ": %s", item->subject.release_why);
    ksettle__text_make_plain(detail);
    ksettle__end(engine, KSETTLE_OUTCOME_SUPERSEDED, "%s was superseded%s",
                 ksettle__item_label(item, label), detail);
    engine->detail_size = strlen(detail);
}

static bool end_if_lost(ksettle__engine *engine)
{
    const ksettle__inventory *release = ksettle__worst_release(engine);
    const ksettle_item *item = engine->lost;
    char label[KSETTLE__LABEL_SIZE];
    if (release && release->state == KSETTLE__INVENTORY_SUPERSEDED)
        ksettle__end(engine, KSETTLE_OUTCOME_SUPERSEDED, "%s", release->why);
    else if (release && release->state == KSETTLE__INVENTORY_DELETED)
        ksettle__end(engine, KSETTLE_OUTCOME_DELETED, "%s", release->why);
    else if (item && item->subject.release == KSETTLE__RELEASE_SUPERSEDED)
        end_superseded(engine, item);
    else if (item)
        ksettle__end(engine, KSETTLE_OUTCOME_DELETED, "%s was deleted during the wait",
                     ksettle__item_label(item, label));
    return engine->phase != KSETTLE__RUNNING;
}

/* Failures of other objects are ignored until the whole release is applied: it may fix them. */
static ksettle_item *first_failure(const ksettle__engine *engine)
{
    EACH_CONTEXT (context, engine) {
        const bool has_release = ksettle__has_release(context);
        if (!context->covered || !(has_release ? context->failed : context->failed_in_release))
            continue;
        EACH_ITEM (item, engine)
            if (item->state == KSETTLE_STATE_FAILED && ksettle__context_of(item) == context &&
                (item->subject.matched || has_release))
                return item;
    }
    return NULL;
}

static bool end_if_hopeless(ksettle__engine *engine)
{
    ksettle__chain_end_if_hopeless(engine);
    if (end_if_lost(engine))
        return true;
    const ksettle__inventory *release = ksettle__worst_release(engine);
    ksettle_item *failure = first_failure(engine);
    char why[KSETTLE__SENTENCE_SIZE];
    if (release && release->state == KSETTLE__INVENTORY_FAILED && release->context->covered &&
        ksettle__has_release(release->context)) {
        ksettle__end(engine, KSETTLE_OUTCOME_FAILED, "%s", release->why);
    } else if (failure && ksettle__chain_confirms_failure(failure)) {
        engine->detail_size = ksettle__item_explain(failure, why);
        ksettle__end(engine, KSETTLE_OUTCOME_FAILED, "%s", why);
    } else if (engine->old_runs && engine->old_runs == engine->count &&
               engine->coverage != KSETTLE__COVERAGE_NONE) {
        ksettle__end(engine, KSETTLE_OUTCOME_FAILED, "%s has failed, and only failed runs match",
                     ksettle__item_label(ksettle_gate_next(engine, NULL), why));
    }
    return engine->phase != KSETTLE__RUNNING;
}

/* A deadline that finds a cluster out of reach says nothing about the targets. */
static void blame_cluster(const ksettle__context *context)
{
    const ksettle_error *error = context->health.error;
    if (error && !ksettle__error_is_absence(error))
        ksettle__end_in_error(
            context,
            ksettle__error_like(error, "still failing at the deadline: %s", error->message));
    else if (!error && !context->health.had_contact)
        ksettle__end_in_error(context, ksettle__error_new(KSETTLE_ETIMEDOUT,
                                                          "no answer from %s by the deadline",
                                                          context->cluster->server));
}

/* All is ready but for what could not be read. */
static void blame_evidence(ksettle__engine *engine)
{
    EACH_CONTEXT (context, engine) {
        const ksettle_error *error = context->health.evidence_error;
        if (error && ksettle__all_ready(engine))
            ksettle__end_in_error(
                context, ksettle__error_like(error, "cannot read the pods of the targets: %s",
                                             error->message));
    }
}

static void time_out(ksettle__engine *engine)
{
    char duration[KSETTLE__DURATION_SIZE];
    char why[KSETTLE__SENTENCE_SIZE];
    if (end_if_lost(engine))
        return;
    EACH_CONTEXT (context, engine)
        if (engine->coverage == KSETTLE__COVERAGE_NONE)
            blame_cluster(context);
    blame_evidence(engine);
    if (engine->phase != KSETTLE__RUNNING)
        return;
    engine->detail_size = ksettle__explain(engine, false, why);
    ksettle__end(engine, KSETTLE_OUTCOME_TIMEOUT, "timed out after %s: %s",
                 ksettle__duration_format(duration, engine->settings.timeout_ms), why);
}

/* With a single watch, the cache is always a state that the server really had. */
static bool must_confirm(const ksettle__engine *engine)
{
    return engine->health.watch_count > 1 || engine->needs_confirmation ||
           engine->settings.stable_for_ms || ksettle__settings_need_reports(&engine->settings);
}

/* Returns whether the server has confirmed that the watches missed nothing. */
static bool confirm(ksettle__engine *engine)
{
    if (engine->confirmation == KSETTLE__UNCONFIRMED) {
        size_t asked = 0;
        EACH_CONTEXT (context, engine)
            asked += ksettle__watches_confirm(context);
        engine->confirmation = asked ? KSETTLE__CONFIRMING : KSETTLE__CONFIRMED;
    }
    return engine->confirmation == KSETTLE__CONFIRMED;
}

/* A cluster that is away hides no failure in another. */
static void decide_wait(ksettle__engine *engine, bool stable)
{
    const ksettle__health *health = &engine->health;
    if (!health->covered || end_if_hopeless(engine) || !stable)
        return;
    if (engine->too_soon)
        engine->confirmation = KSETTLE__UNCONFIRMED;
    else if (engine->coverage == KSETTLE__COVERAGE_FULL && !health->evidence_lacks &&
             (!must_confirm(engine) || confirm(engine)) && !health->reports_due)
        end_explained(engine, KSETTLE_OUTCOME_READY);
}

/* The deadline of a wait that has reached it. Any break ends the overtime. */
static uint64_t with_overtime(ksettle__engine *engine, uint64_t deadline_ms, bool stable)
{
    const bool was_held = engine->is_held;
    engine->is_held = ksettle__only_held(engine) && !engine->health.evidence_lacks;
    if (engine->is_held || was_held)
        engine->held_ms = KSETTLE__MIN(engine->now_ms, deadline_ms + HOLD_OVERTIME_MS);
    if (engine->is_held)
        return deadline_ms + HOLD_OVERTIME_MS;
    if (stable || ksettle__only_held(engine))
        return KSETTLE__MAX(deadline_ms, engine->held_ms) + CONFIRM_OVERTIME_MS;
    return deadline_ms;
}

/* Each watch answers or fails within the client's time-out, so it waits for them all. */
static void decide_once(ksettle__engine *engine, bool stable, bool late)
{
    if (engine->coverage == KSETTLE__COVERAGE_NONE || (engine->health.reports_pending && !late) ||
        end_if_hopeless(engine))
        return;
    if (engine->too_soon)
        blame_evidence(engine);
    if (engine->phase == KSETTLE__RUNNING)
        end_explained(engine, stable && !engine->too_soon ? KSETTLE_OUTCOME_READY
                                                          : KSETTLE_OUTCOME_PENDING);
}

/* A report that is about to be made again opens nothing. */
static void decide_watch(ksettle__engine *engine, bool stable)
{
    const bool open = stable && !engine->too_soon;
    if (engine->open == open || (open && engine->health.reports_pending))
        return;
    engine->open = open;
    ksettle__emit(engine,
                  &(ksettle_event){.type = open ? KSETTLE_EVENT_OPENED : KSETTLE_EVENT_CLOSED});
}

/* When all will have been ready for long enough, or KSETTLE__NO_TIME. */
static uint64_t stable_at(ksettle__engine *engine)
{
    if (engine->ready_since_ms == KSETTLE__NO_TIME || !ksettle__all_ready(engine)) {
        engine->confirmation = KSETTLE__UNCONFIRMED;
        engine->ready_since_ms = KSETTLE__NO_TIME;
        if (!ksettle__all_ready(engine))
            return KSETTLE__NO_TIME;
        engine->ready_since_ms = engine->now_ms;
    }
    return engine->ready_since_ms + engine->settings.stable_for_ms;
}

/* Says once what the first lists lack, so that a mistake shows before the deadline. */
static void notice_lack(ksettle__engine *engine)
{
    char lack[KSETTLE__SENTENCE_SIZE];
    engine->listed = true;
    engine->chain_due |= engine->settings.commit != NULL;
    if (engine->settings.mode != KSETTLE_GATE_ONCE && engine->coverage == KSETTLE__COVERAGE_FULL &&
        !ksettle__worst_release(engine) && ksettle__explain_lack(engine, false, lack))
        ksettle__notice(engine, "%s%s", lack, *engine->contexts->elsewhere ? "" : " yet");
}

uint64_t ksettle__decide(ksettle__engine *engine)
{
    const ksettle__gate_settings *settings = &engine->settings;
    const uint64_t now_ms = engine->now_ms;
    uint64_t wake_ms;
    ksettle_item *item;
    if (!engine->listed && engine->coverage != KSETTLE__COVERAGE_NONE)
        notice_lack(engine);
    while ((item = ksettle__timers_take(engine, &wake_ms)))
        ksettle__rejudge(item, false);
    if (engine->out_of_memory)
        ksettle__end_in_error(engine->contexts, ksettle__error_nomem());
    if (engine->phase != KSETTLE__RUNNING)
        return KSETTLE__NO_TIME;

    const uint64_t stable_ms = stable_at(engine);
    const bool stable = now_ms >= stable_ms;
    uint64_t deadline_ms = engine->deadline_ms;
    const bool late = now_ms >= deadline_ms;
    if (!stable)
        wake_ms = KSETTLE__MIN(wake_ms, stable_ms);

    if (settings->mode == KSETTLE_GATE_WAIT) {
        decide_wait(engine, stable);
        if (late)
            deadline_ms = with_overtime(engine, deadline_ms, stable);
    } else if (settings->mode == KSETTLE_GATE_ONCE) {
        decide_once(engine, stable, late);
    } else {
        decide_watch(engine, stable);
    }
    if (now_ms >= deadline_ms && engine->phase == KSETTLE__RUNNING)
        time_out(engine);
    return KSETTLE__MIN(wake_ms, deadline_ms);
}
