/* Takes what is seen into the ledger: pins each item, judges it, counts it and tells of it. */
#include "base/text.h"
#include "gate/assess.h"
#include "gate/ledger.h"

#include <string.h>

static void step(size_t *count, bool up)
{
    *count = up ? *count + 1 : *count - 1;
}

/* An item is taken out of the totals before it changes, and put back afterwards. */
static void tally(ksettle__ledger *ledger, const ksettle_item *item, bool up)
{
    step(&ledger->in_state[item->state], up);
    if (item->awaiting)
        step(&ledger->awaiting, up);
    if (item->carried && item->state == KSETTLE_STATE_FAILED)
        step(&ledger->failed_carriers, up);
    for (unsigned i = 0; i < ledger->settings.release.count; i++)
        if (item->carried >> i & 1)
            step(&ledger->carriers[i], up);
}

static void lose(ksettle__ledger *ledger, ksettle_item *item)
{
    item->stays = true;
    if (!ledger->lost)
        ledger->lost = item;
}

static void judge(ksettle__ledger *ledger, ksettle_item *item, ksettle_verdict *verdict,
                  uint64_t now_ms)
{
    ksettle_item_verdict(item, verdict);
    if (verdict->state == KSETTLE_STATE_UNKNOWN &&
        strcmp(verdict->reason, KSETTLE__REASON_NOMEM) == 0)
        ledger->out_of_memory = true;
    /* A user's rule may have made one up. */
    if ((unsigned)verdict->state >= KSETTLE__STATE_COUNT)
        verdict->state = KSETTLE_STATE_UNKNOWN;
    item->previous_state = item->state;
    item->state = (uint8_t)verdict->state;
    if (item->state != KSETTLE_STATE_READY) {
        ledger->held_since_ms = KSETTLE__NO_TIME;
        if (item->previous_state == KSETTLE_STATE_READY || !item->unsettled_since_ms)
            item->unsettled_since_ms = now_ms;
    }
    if (item->pin && item->state == KSETTLE_STATE_TERMINATING)
        lose(ledger, item);
    ksettle__clocks_set(ledger, item, now_ms);
    tally(ledger, item, true);
}

static void warn(ksettle__ledger *ledger, ksettle_item *item, const char *warning)
{
    const bool is_new = *warning && !item->warned;
    item->warned = *warning != '\0';
    if (!is_new)
        return;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s: %s", ksettle__item_label(item, label), warning);
    ksettle__text_make_plain(line);
    ksettle__ledger_tell(ledger, KSETTLE_EVENT_NOTICE, item, line);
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
    ksettle_verdict verdict;
    ksettle_judge(item->object, &verdict);
    return (item->kind->workload == KSETTLE__JOB && strcmp(verdict.reason, "Complete") == 0) ||
           (item->kind->workload == KSETTLE__POD && strcmp(verdict.reason, "Succeeded") == 0);
}

/* False without memory. */
static bool check_release(ksettle__ledger *ledger, ksettle_item *item)
{
    const ksettle__gate_settings *settings = &ledger->settings;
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
        lose(ledger, item);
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
        ksettle__clocks_forgive(item);
    item->object = ksettle_object_ref(object);
    ksettle_object_unref(before);
    item->gone = false;
    item->looked_for = true;
    item->deadline_believed =
        same_rollout && ksettle__passed_deadline(item) && (!had_passed || item->deadline_believed);
}

static void forget_object(ksettle_item *item)
{
    ksettle__findings_free(item->findings);
    item->findings = NULL;
    move_pin(item, NULL);
    item->seen_alive = false;
    item->awaiting = false;
    item->carried = 0;
}

void ksettle__ledger_see(ksettle__ledger *ledger, ksettle__target_kind *kind,
                         const ksettle_object *object, uint64_t now_ms)
{
    const ksettle__gate_settings *settings = &ledger->settings;
    ksettle_item *item = ksettle__ledger_find(ledger, kind, ksettle_object_namespace(object),
                                              ksettle_object_name(object));
    if (!item && !(item = ksettle__ledger_select(ledger, kind, object))) {
        ledger->out_of_memory = true;
        return;
    }
    /* As for kubectl, an object that was made anew has still been deleted. */
    if (item->target && item->gone && settings->until_deleted && !settings->follows)
        return;
    const bool is_new = item->gone || !item->object;
    tally(ledger, item, false);
    if (is_new && item->pin)
        lose(ledger, item);
    if (is_new)
        forget_object(item);
    replace_object(item, object);
    if (!ksettle_object_deletion_time(object))
        item->seen_alive = true;
    if (!check_release(ledger, item))
        ledger->out_of_memory = item->awaiting = true;
    ksettle_verdict verdict;
    judge(ledger, item, &verdict, now_ms);
    if (!ksettle__item_is_unfinished(item) && !settings->until_drained) {
        ksettle__findings_free(item->findings);
        item->findings = NULL;
    }
    ksettle__ledger_tell(ledger, is_new ? KSETTLE_EVENT_ADDED : KSETTLE_EVENT_MODIFIED, item, NULL);
    warn(ledger, item, verdict.warning);
}

void ksettle__ledger_see_deleted(ksettle__ledger *ledger, const ksettle__target_kind *kind,
                                 const ksettle_object *last, uint64_t now_ms)
{
    ksettle_item *item = ksettle__ledger_find(ledger, kind, ksettle_object_namespace(last),
                                              ksettle_object_name(last));
    if (!item || !item->object || item->gone)
        return;
    tally(ledger, item, false);
    replace_object(item, last);
    item->gone = true;
    if (ksettle__item_is_finished_job(item)) {
        item->stays = true;
    } else {
        if (item->pin)
            lose(ledger, item);
        forget_object(item);
    }
    /* A selected object that leaves is no break for those that remain. */
    const uint64_t held_since_ms = ledger->held_since_ms;
    ksettle_verdict verdict;
    judge(ledger, item, &verdict, now_ms);
    item->being_deleted = true;
    ksettle__ledger_tell(ledger, KSETTLE_EVENT_DELETED, item, NULL);
    item->being_deleted = false;
    if (!item->stays) {
        ksettle__ledger_remove(ledger, item);
        ledger->held_since_ms = held_since_ms;
    }
}

void ksettle__ledger_see_missing(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    if (item->object)
        return;
    const bool is_news = !item->looked_for;
    tally(ledger, item, false);
    item->looked_for = true;
    ksettle_verdict verdict;
    judge(ledger, item, &verdict, now_ms);
    if (!is_news && item->state == item->previous_state)
        return;
    const ksettle__gate_settings *settings = &ledger->settings;
    const bool expected = settings->mode != KSETTLE_GATE_ONCE && !settings->until_deleted;
    char label[KSETTLE__LABEL_SIZE];
    char line[KSETTLE__SENTENCE_SIZE];
    ksettle__text_format(line, sizeof line, "%s does not exist%s", ksettle__item_label(item, label),
                         expected ? " yet" : "");
    ksettle__text_make_plain(line);
    ksettle__ledger_tell(ledger, KSETTLE_EVENT_MISSING, item, line);
}

static void rejudge(ksettle__ledger *ledger, ksettle_item *item, bool changed, uint64_t now_ms)
{
    const uint8_t previous_state = item->previous_state;
    ksettle_verdict verdict;
    tally(ledger, item, false);
    judge(ledger, item, &verdict, now_ms);
    if (changed || item->state != item->previous_state)
        ksettle__ledger_tell(ledger, KSETTLE_EVENT_MODIFIED, item, NULL);
    else
        item->previous_state = previous_state;
}

void ksettle__ledger_see_findings(ksettle__ledger *ledger, ksettle_item *item,
                                  ksettle__findings *findings, uint64_t now_ms)
{
    if (findings)
        ksettle__findings_recall(findings, item->findings);
    if (findings && findings->failed) {
        ksettle__findings_free(findings);
        ledger->out_of_memory = true;
        return;
    }
    const bool changed = !ksettle__findings_alike(findings, ksettle__item_findings(item));
    ksettle__findings_free(item->findings);
    item->findings = findings;
    rejudge(ledger, item, changed, now_ms);
}

void ksettle__ledger_revisit(ksettle__ledger *ledger, ksettle_item *item, uint64_t now_ms)
{
    rejudge(ledger, item, false, now_ms);
}
