/* Decides whether the gate is open or has ended, and says why. */
#include "base/duration.h"
#include "base/text.h"
#include "gate/assess.h"
#include "gate/ledger.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

const char *ksettle_outcome_name(ksettle_outcome outcome)
{
    static const char *const names[] = {"pending",    "ready",   "failed", "timeout",
                                        "superseded", "deleted", "error"};
    return (size_t)outcome < KSETTLE__COUNT(names) ? names[outcome] : "unknown";
}

void ksettle__ledger_end(ksettle__ledger *ledger, ksettle_outcome outcome, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(ledger->message, sizeof ledger->message, format, args);
    va_end(args);
    ksettle__text_make_plain(ledger->message);
    ledger->ended = true;
    ledger->outcome = outcome;
    ledger->open = outcome == KSETTLE_OUTCOME_READY;
}

/*
 * A list that is slow turns its own cache stale. A hold that had run its time before that still
 * stands, unless a change shows up by the time that the cache is fresh again.
 */
static bool keeps_hold(const ksettle__ledger *ledger, ksettle__sight sight)
{
    return sight == KSETTLE__SIGHT_FULL ||
           (sight == KSETTLE__SIGHT_NONE && ledger->confirmation != KSETTLE__UNCONFIRMED);
}

void ksettle__ledger_set_sight(ksettle__ledger *ledger, ksettle__sight sight, uint64_t now_ms)
{
    if (!keeps_hold(ledger, sight))
        ledger->held_since_ms = KSETTLE__NO_TIME;
    if (ledger->sight == KSETTLE__SIGHT_NONE && sight != KSETTLE__SIGHT_NONE &&
        ledger->held_since_ms == KSETTLE__NO_TIME)
        ksettle__clocks_restart_settling(ledger, now_ms);
    ledger->sight = sight;
}

void ksettle__ledger_confirm(ksettle__ledger *ledger)
{
    if (ledger->confirmation == KSETTLE__CONFIRMING)
        ledger->confirmation = KSETTLE__CONFIRMED;
}

static bool too_few(const ksettle__ledger *ledger)
{
    return ledger->selects && ledger->index.count < ledger->settings.min_objects;
}

/* A mark of the release that no item has, or NULL. Another shard may have it. */
static const ksettle__mark *unseen_mark(const ksettle__ledger *ledger)
{
    const ksettle__release *release = &ledger->settings.release;
    for (unsigned i = 0; i < release->count && !ledger->settings.shard_count; i++)
        if (!ledger->carriers[i])
            return &release->marks[i];
    return NULL;
}

/* The namespace or a selector may be the wrong one, so they are named. */
static void explain_no_match(const ksettle__ledger *ledger, char *out, size_t size)
{
    const char *labels = ledger->label_selector ? ledger->label_selector : "";
    const char *fields = ledger->field_selector ? ledger->field_selector : "";
    const char *ns = "";
    for (size_t i = 0; ledger->ns && i < ledger->kinds.count; i++)
        if (((const ksettle__target_kind *)ledger->kinds.items[i])->namespaced)
            ns = strcmp(ledger->ns, KSETTLE_ALL_NAMESPACES) == 0 ? "" : ledger->ns;
    ksettle__text_format(out, size, "no object matches%s%s%s%s%s%s", *labels ? " " : "", labels,
                         *fields ? " " : "", fields, *ns ? " in the namespace " : "", ns);
}

bool ksettle__ledger_lacks(const ksettle__ledger *ledger, char *out, size_t size)
{
    const ksettle__mark *mark = unseen_mark(ledger);
    if (too_few(ledger) && !ledger->index.count)
        explain_no_match(ledger, out, size);
    else if (too_few(ledger))
        ksettle__text_format(out, size, "only %zu of the %" PRIu32 " objects needed match",
                             ledger->index.count, ledger->settings.min_objects);
    else if (mark && !ledger->awaiting)
        ksettle__text_format(out, size, "no target has the %s %s", ksettle__mark_noun(mark),
                             mark->text);
    else
        return false;
    ksettle__text_make_plain(out);
    return true;
}

static bool all_hold(const ksettle__ledger *ledger)
{
    return keeps_hold(ledger, ledger->sight) && !ledger->lost && !ledger->out_of_memory &&
           ledger->in_state[KSETTLE_STATE_READY] == ledger->index.count && !too_few(ledger) &&
           !unseen_mark(ledger);
}

bool ksettle__ledger_is_open(const ksettle__ledger *ledger)
{
    return ledger->open && ledger->held_since_ms != KSETTLE__NO_TIME && all_hold(ledger);
}

/* Until the whole release is in, what it does not concern may yet be mended by it. */
static const ksettle_item *first_failure(const ksettle__ledger *ledger)
{
    const bool arrived = !ledger->awaiting && !unseen_mark(ledger);
    if (!(arrived ? ledger->in_state[KSETTLE_STATE_FAILED] : ledger->failed_carriers))
        return NULL;
    const ksettle_item *item = NULL;
    while ((item = ksettle__ledger_next(ledger, item)))
        if (item->state == KSETTLE_STATE_FAILED && (arrived || item->carried))
            break;
    return item;
}

/* The item that best shows why the gate is closed, or NULL if all are ready. */
static const ksettle_item *worst_item(const ksettle__ledger *ledger)
{
    static const ksettle_state worst_first[] = {
        KSETTLE_STATE_FAILED,      KSETTLE_STATE_DEGRADED,    KSETTLE_STATE_MISSING,
        KSETTLE_STATE_TERMINATING, KSETTLE_STATE_PROGRESSING, KSETTLE_STATE_PAUSED,
        KSETTLE_STATE_UNKNOWN};
    for (size_t i = 0; i < KSETTLE__COUNT(worst_first); i++) {
        const ksettle_item *item = NULL;
        while (ledger->in_state[worst_first[i]] && (item = ksettle__ledger_next(ledger, item)))
            if (item->state == worst_first[i])
                return item;
    }
    return NULL;
}

void ksettle__item_explain(const ksettle_item *item, char *out, size_t size)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    const bool own_deadline = verdict.state == KSETTLE_STATE_FAILED &&
                              strcmp(verdict.reason, "ProgressDeadlineExceeded") == 0;
    ksettle__text_format(
        out, size, "%s %s %s%s: %s", ksettle__item_label(item, label),
        verdict.state == KSETTLE_STATE_FAILED ? "has" : "is", ksettle_state_name(verdict.state),
        own_deadline ? " by its own clock, spec.progressDeadlineSeconds" : "", verdict.message);
    ksettle__text_make_plain(out);
}

static void explain_success(const ksettle__ledger *ledger, char *out, size_t size)
{
    const ksettle__gate_settings *settings = &ledger->settings;
    const char *state = settings->until_deleted ? "gone"
                        : settings->until_ready ? "ready"
                                                : "as required";
    char label[KSETTLE__LABEL_SIZE];
    if (ledger->index.count == 1)
        ksettle__text_format(out, size, "%s is %s",
                             ksettle__item_label(ksettle__ledger_next(ledger, NULL), label), state);
    else if (ledger->index.count)
        ksettle__text_format(out, size, "all %zu objects are %s", ledger->index.count, state);
    else
        ksettle__text_format(out, size, "%s",
                             settings->until_deleted ? "no object is left" : "the shard is empty");
    ksettle__text_make_plain(out);
}

static const ksettle__target_kind *absent_kind(const ksettle__ledger *ledger)
{
    for (size_t i = 0; ledger->sight == KSETTLE__SIGHT_PARTIAL && i < ledger->kinds.count; i++) {
        const ksettle__target_kind *kind = ledger->kinds.items[i];
        if (kind->absent)
            return kind;
    }
    return NULL;
}

/* What is lacking comes first: a mistyped image matters more than the state of the old release. */
static void explain_unready(const ksettle__ledger *ledger, size_t unready, char *out, size_t size)
{
    char lead[KSETTLE__SENTENCE_SIZE] = "";
    char worst[KSETTLE__SENTENCE_SIZE];
    if (!ksettle__ledger_lacks(ledger, lead, sizeof lead) && unready > 1)
        ksettle__text_format(lead, sizeof lead, "%zu of %zu objects are not ready", unready,
                             ledger->index.count);
    ksettle__item_explain(worst_item(ledger), worst, sizeof worst);
    ksettle__text_format(out, size, "%s%s%s", lead, *lead ? "; " : "", worst);
}

void ksettle__ledger_explain(const ksettle__ledger *ledger, char *out, size_t size)
{
    const size_t unready = ledger->index.count - ledger->in_state[KSETTLE_STATE_READY];
    const ksettle__target_kind *absent = absent_kind(ledger);
    char text[KSETTLE__SENTENCE_SIZE];
    if (ksettle__ledger_is_open(ledger)) {
        explain_success(ledger, out, size);
    } else if (ledger->sight == KSETTLE__SIGHT_NONE) {
        ksettle__text_format(out, size, "the present state of the targets is not known");
    } else if (absent) {
        ksettle__text_format(out, size, "%s", absent->absence);
    } else if (unready) {
        explain_unready(ledger, unready, out, size);
    } else if (!ksettle__ledger_lacks(ledger, out, size)) {
        if (ledger->confirmation == KSETTLE__UNCONFIRMED && ledger->settings.stable_for_ms)
            ksettle__text_format(out, size, "ready, but not yet for %s",
                                 ksettle__duration_format(text, ledger->settings.stable_for_ms));
        else
            ksettle__text_format(out, size, "ready, but not yet confirmed by a new list");
    }
}

static void end_explained(ksettle__ledger *ledger, ksettle_outcome outcome)
{
    char why[KSETTLE__SENTENCE_SIZE];
    char duration[KSETTLE__DURATION_SIZE];
    ledger->open = outcome == KSETTLE_OUTCOME_READY;
    ksettle__ledger_explain(ledger, why, sizeof why);
    if (outcome == KSETTLE_OUTCOME_TIMEOUT)
        ksettle__ledger_end(ledger, outcome, "timed out after %s: %s",
                            ksettle__duration_format(duration, ledger->settings.timeout_ms), why);
    else
        ksettle__ledger_end(ledger, outcome, "%s", why);
}

static void end_lost(ksettle__ledger *ledger, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    ksettle__item_label(item, label);
    if (item->superseded)
        ksettle__ledger_end(ledger, KSETTLE_OUTCOME_SUPERSEDED, "%s was superseded: %s", label,
                            verdict.message);
    else
        ksettle__ledger_end(ledger, KSETTLE_OUTCOME_DELETED, "%s was deleted during the wait",
                            label);
}

static bool end_if_hopeless(ksettle__ledger *ledger)
{
    const ksettle_item *failure = first_failure(ledger);
    if (ledger->lost) {
        end_lost(ledger, ledger->lost);
    } else if (failure) {
        char why[KSETTLE__SENTENCE_SIZE];
        ksettle__item_explain(failure, why, sizeof why);
        ksettle__ledger_end(ledger, KSETTLE_OUTCOME_FAILED, "%s", why);
    }
    return ledger->ended;
}

/* When all will have held for long enough, or KSETTLE__NO_TIME. */
static uint64_t stable_at(ksettle__ledger *ledger, uint64_t now_ms)
{
    if (ledger->held_since_ms == KSETTLE__NO_TIME || !all_hold(ledger)) {
        ledger->confirmation = KSETTLE__UNCONFIRMED;
        ledger->held_since_ms = all_hold(ledger) ? now_ms : KSETTLE__NO_TIME;
    }
    return ledger->held_since_ms == KSETTLE__NO_TIME
               ? KSETTLE__NO_TIME
               : ledger->held_since_ms + ledger->settings.stable_for_ms;
}

/* Pods come from caches of their own, which may lag behind their workloads'. */
static bool decide_wait(ksettle__ledger *ledger, bool stable)
{
    const ksettle__gate_settings *settings = &ledger->settings;
    if (ledger->sight == KSETTLE__SIGHT_NONE || end_if_hopeless(ledger) || !stable)
        return false;
    if (settings->stable_for_ms || settings->until_drained) {
        if (ledger->confirmation == KSETTLE__UNCONFIRMED) {
            ledger->confirmation = KSETTLE__CONFIRMING;
            return true;
        }
        if (ledger->confirmation == KSETTLE__CONFIRMING ||
            (settings->until_drained && ledger->findings_pending))
            return false;
    }
    end_explained(ledger, KSETTLE_OUTCOME_READY);
    return false;
}

static void decide_once(ksettle__ledger *ledger, bool stable, bool late)
{
    if (ledger->sight == KSETTLE__SIGHT_NONE || (ledger->findings_pending && !late))
        return;
    if (!end_if_hopeless(ledger))
        end_explained(ledger, stable ? KSETTLE_OUTCOME_READY : KSETTLE_OUTCOME_PENDING);
}

/* A count of pods that is about to be made again opens nothing. */
static void decide_watch(ksettle__ledger *ledger, bool stable)
{
    if (ledger->open == stable ||
        (stable && ledger->settings.until_drained && ledger->findings_pending))
        return;
    ledger->open = stable;
    ksettle__ledger_tell(ledger, stable ? KSETTLE_EVENT_OPENED : KSETTLE_EVENT_CLOSED, NULL, NULL);
}

ksettle__decision ksettle__ledger_decide(ksettle__ledger *ledger, uint64_t now_ms)
{
    ksettle__decision decision = {.wake_ms = KSETTLE__NO_TIME};
    if (ledger->ended)
        return decision;
    const uint64_t clock_ms = ksettle__clocks_run(ledger, now_ms);
    if (ledger->out_of_memory) {
        ksettle__ledger_end(ledger, KSETTLE_OUTCOME_ERROR, "out of memory");
        return decision;
    }
    const uint64_t stable_ms = stable_at(ledger, now_ms);
    const bool stable = now_ms >= stable_ms;
    const bool late = now_ms >= ledger->deadline_ms;
    if (ledger->settings.mode == KSETTLE_GATE_WAIT)
        decision.relist = decide_wait(ledger, stable);
    else if (ledger->settings.mode == KSETTLE_GATE_ONCE)
        decide_once(ledger, stable, late);
    else
        decide_watch(ledger, stable);
    if (late && !ledger->ended && ledger->lost)
        end_lost(ledger, ledger->lost);
    if (late && !ledger->ended)
        end_explained(ledger, KSETTLE_OUTCOME_TIMEOUT);
    if (ledger->ended)
        return (ksettle__decision){.wake_ms = KSETTLE__NO_TIME};
    decision.wake_ms = KSETTLE__MIN(clock_ms, ledger->deadline_ms);
    if (!stable)
        decision.wake_ms = KSETTLE__MIN(decision.wake_ms, stable_ms);
    return decision;
}
