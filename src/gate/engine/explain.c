#include "gate/engine/explain.h"

#include "base/duration.h"
#include "base/text.h"
#include "gate/engine/deadline.h"

#include <inttypes.h>
#include <string.h>

/*
 * A list that is slow turns its own cache stale. A hold that had run its time before that still
 * stands, unless a change shows up by the time that the cache is fresh again.
 */
bool ksettle__engine_keeps_hold(const ksettle__engine *engine, ksettle__coverage coverage)
{
    return coverage == KSETTLE__COVERAGE_FULL ||
           (coverage == KSETTLE__COVERAGE_NONE && engine->confirmation != KSETTLE__UNCONFIRMED);
}

static bool too_few(const ksettle__engine *engine)
{
    return engine->selects && engine->index.count < engine->settings.min_objects;
}

const ksettle__mark *ksettle__engine_unseen_mark(const ksettle__engine *engine)
{
    const ksettle__release *release = &engine->settings.release;
    for (unsigned i = 0; i < release->count && !engine->settings.shard_count; i++)
        if (!engine->carriers[i])
            return &release->marks[i];
    return NULL;
}

/* The namespace or a selector may be the wrong one, so they are named. */
static void explain_no_match(const ksettle__engine *engine, char *out, size_t size)
{
    const char *labels = engine->label_selector ? engine->label_selector : "";
    const char *fields = engine->field_selector ? engine->field_selector : "";
    const char *ns = "";
    for (size_t i = 0; engine->ns && i < engine->kinds.count; i++)
        if (((const ksettle__target_kind *)engine->kinds.items[i])->namespaced)
            ns = strcmp(engine->ns, KSETTLE_ALL_NAMESPACES) == 0 ? "" : engine->ns;
    ksettle__text_format(out, size, "no object matches%s%s%s%s%s%s", *labels ? " " : "", labels,
                         *fields ? " " : "", fields, *ns ? " in the namespace " : "", ns);
}

bool ksettle__engine_lacks(const ksettle__engine *engine, char *out, size_t size)
{
    const ksettle__mark *mark = ksettle__engine_unseen_mark(engine);
    if (too_few(engine) && !engine->index.count)
        explain_no_match(engine, out, size);
    else if (too_few(engine))
        ksettle__text_format(out, size, "only %zu of the %" PRIu32 " objects needed match",
                             engine->index.count, engine->settings.min_objects);
    else if (mark && !engine->awaiting)
        ksettle__text_format(out, size, "no target has the %s %s", ksettle__mark_noun(mark),
                             mark->text);
    else
        return false;
    ksettle__text_make_plain(out);
    return true;
}

bool ksettle__engine_all_hold(const ksettle__engine *engine)
{
    return ksettle__engine_keeps_hold(engine, engine->coverage) && !engine->lost &&
           !engine->out_of_memory &&
           engine->in_state[KSETTLE_STATE_READY] + engine->held == engine->index.count &&
           !too_few(engine) && !ksettle__engine_unseen_mark(engine);
}

bool ksettle__engine_is_open(const ksettle__engine *engine)
{
    return engine->open && !engine->held && engine->held_since_ms != KSETTLE__NO_TIME &&
           ksettle__engine_all_hold(engine);
}

/* The item that best shows why the gate is closed, or NULL if all are ready. */
static const ksettle_item *worst_item(const ksettle__engine *engine)
{
    static const ksettle_state worst_first[] = {
        KSETTLE_STATE_FAILED,      KSETTLE_STATE_DEGRADED,    KSETTLE_STATE_MISSING,
        KSETTLE_STATE_TERMINATING, KSETTLE_STATE_PROGRESSING, KSETTLE_STATE_PAUSED,
        KSETTLE_STATE_UNKNOWN};
    for (size_t i = 0; i < KSETTLE__COUNT(worst_first); i++) {
        const ksettle_item *item = NULL;
        while (engine->in_state[worst_first[i]] && (item = ksettle__engine_next(engine, item)))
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
    const bool own_deadline = ksettle__failed_by_deadline(item, &verdict);
    ksettle__text_format(
        out, size, "%s %s %s%s: %s", ksettle__item_label(item, label),
        verdict.state == KSETTLE_STATE_FAILED ? "has" : "is", ksettle_state_name(verdict.state),
        own_deadline ? " by its own clock, spec.progressDeadlineSeconds" : "", verdict.message);
    ksettle__text_make_plain(out);
}

static void explain_success(const ksettle__engine *engine, char *out, size_t size)
{
    const ksettle__gate_settings *settings = &engine->settings;
    const char *state = settings->until_deleted ? "gone"
                        : settings->until_ready ? "ready"
                                                : "as required";
    char label[KSETTLE__LABEL_SIZE];
    if (engine->index.count == 1)
        ksettle__text_format(out, size, "%s is %s",
                             ksettle__item_label(ksettle__engine_next(engine, NULL), label), state);
    else if (engine->index.count)
        ksettle__text_format(out, size, "all %zu objects are %s", engine->index.count, state);
    else
        ksettle__text_format(out, size, "%s",
                             settings->until_deleted ? "no object is left" : "the shard is empty");
    ksettle__text_make_plain(out);
}

static const ksettle__target_kind *absent_kind(const ksettle__engine *engine)
{
    for (size_t i = 0; engine->coverage == KSETTLE__COVERAGE_PARTIAL && i < engine->kinds.count;
         i++) {
        const ksettle__target_kind *kind = engine->kinds.items[i];
        if (kind->absent)
            return kind;
    }
    return NULL;
}

/* What is lacking comes first: a mistyped image matters more than the state of the old release. */
static void explain_unready(const ksettle__engine *engine, size_t unready, char *out, size_t size)
{
    char lead[KSETTLE__SENTENCE_SIZE] = "";
    char worst[KSETTLE__SENTENCE_SIZE];
    if (!ksettle__engine_lacks(engine, lead, sizeof lead) && unready > 1)
        ksettle__text_format(lead, sizeof lead, "%zu of %zu objects are not ready", unready,
                             engine->index.count);
    ksettle__item_explain(worst_item(engine), worst, sizeof worst);
    ksettle__text_format(out, size, "%s%s%s", lead, *lead ? "; " : "", worst);
}

void ksettle__engine_explain(const ksettle__engine *engine, char *out, size_t size)
{
    const size_t unready = engine->index.count - engine->in_state[KSETTLE_STATE_READY];
    const ksettle__target_kind *absent = absent_kind(engine);
    char text[KSETTLE__SENTENCE_SIZE];
    if (ksettle__engine_is_open(engine)) {
        explain_success(engine, out, size);
    } else if (engine->coverage == KSETTLE__COVERAGE_NONE) {
        ksettle__text_format(out, size, "the present state of the targets is not known");
    } else if (absent) {
        ksettle__text_format(out, size, "%s", absent->absence);
    } else if (unready) {
        explain_unready(engine, unready, out, size);
    } else if (!ksettle__engine_lacks(engine, out, size)) {
        if (engine->confirmation == KSETTLE__UNCONFIRMED && engine->settings.stable_for_ms)
            ksettle__text_format(out, size, "ready, but not yet for %s",
                                 ksettle__duration_format(text, engine->settings.stable_for_ms));
        else
            ksettle__text_format(out, size, "ready, but not yet confirmed by the server");
    }
}
