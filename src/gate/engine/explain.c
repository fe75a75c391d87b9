#include "gate/engine/explain.h"

#include "base/buffer.h"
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

static bool too_few(const ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    return engine->selects && context->selected < engine->settings.min_objects;
}

/* A shard may be empty, and what is to be deleted may be gone; but not because it is left out. */
static bool has_nothing(const ksettle__context *context)
{
    const ksettle__engine *engine = context->engine;
    if (context->count || engine->settings.shard_count)
        return false;
    return !engine->selects || (context->left_out_any && !context->had_items);
}

/* A mark of the release that no item of the context has, or NULL. Another shard may have it. */
static const ksettle__mark *unseen_mark(const ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    for (unsigned i = 0; i < settings->release.count && !settings->shard_count; i++)
        if (!context->carriers[i])
            return &settings->release.marks[i];
    return NULL;
}

bool ksettle__engine_has_release(const ksettle__engine *engine)
{
    for (size_t i = 0; i < engine->contexts.count; i++)
        if (unseen_mark(engine->contexts.items[i]))
            return false;
    return !engine->awaiting;
}

const ksettle__inventory *ksettle__engine_worst_release(const ksettle__engine *engine)
{
    const ksettle__inventory *worst = NULL;
    for (size_t i = 0; i < engine->releases.count; i++) {
        const ksettle__inventory *release = engine->releases.items[i];
        if (release->state != KSETTLE__INVENTORY_LISTED &&
            (!worst || release->state > worst->state))
            worst = release;
    }
    return worst;
}

/* The namespace or a selector may be the wrong one, so they are named. */
static void explain_no_match(const ksettle__context *context, ksettle__buffer *out)
{
    const ksettle__engine *engine = context->engine;
    bool namespaced = false;
    for (size_t i = 0; i < context->resolved_kinds.count; i++)
        namespaced |= ((const ksettle__target_kind *)context->resolved_kinds.items[i])->namespaced;
    ksettle__buffer_puts(out, context->count ? "no live object matches" : "no object matches");
    if (!ksettle__text_empty(engine->label_selector))
        ksettle__buffer_printf(out, " %s", engine->label_selector);
    if (!ksettle__text_empty(engine->field_selector))
        ksettle__buffer_printf(out, " %s", engine->field_selector);
    if (namespaced && strcmp(context->selected_ns, KSETTLE_ALL_NAMESPACES) != 0)
        ksettle__buffer_printf(out, " in the namespace %s", context->selected_ns);
}

static bool context_lacks(const ksettle__context *context, char *out, size_t size)
{
    const ksettle__engine *engine = context->engine;
    const ksettle__mark *mark = unseen_mark(context);
    ksettle__buffer text = {0};
    if (has_nothing(context))
        ksettle__buffer_puts(&text, context->left_out_any
                                        ? "nothing has been found but what is left out"
                                        : "no object is listed in the Helm release");
    else if (too_few(context) && !context->selected)
        explain_no_match(context, &text);
    else if (too_few(context))
        ksettle__buffer_printf(&text, "only %zu of the %" PRIu32 " objects needed match",
                               context->selected, engine->settings.min_objects);
    else if (mark && !engine->awaiting)
        ksettle__buffer_printf(&text, "no target has the %s %s", ksettle__mark_noun(mark),
                               mark->text);
    else
        return false;
    ksettle__text_format(out, size, "%s%s%s", ksettle__buffer_text(&text),
                         *context->name ? " in context " : "", context->name);
    ksettle__text_make_plain(out);
    ksettle__buffer_free(&text);
    return true;
}

bool ksettle__engine_lacks(const ksettle__engine *engine, char *out, size_t size)
{
    const ksettle__inventory *release = ksettle__engine_worst_release(engine);
    if (release) {
        ksettle__text_format(out, size, "%s", release->why);
        return true;
    }
    for (size_t i = 0; i < engine->contexts.count; i++)
        if (context_lacks(engine->contexts.items[i], out, size))
            return true;
    return false;
}

bool ksettle__engine_all_hold(const ksettle__engine *engine)
{
    if (!ksettle__engine_keeps_hold(engine, engine->coverage) || engine->lost ||
        engine->out_of_memory ||
        engine->in_state[KSETTLE_STATE_READY] + engine->held != engine->count ||
        !ksettle__engine_has_release(engine) || ksettle__engine_worst_release(engine))
        return false;
    for (size_t i = 0; i < engine->contexts.count; i++)
        if (too_few(engine->contexts.items[i]) || has_nothing(engine->contexts.items[i]))
            return false;
    return true;
}

bool ksettle__engine_is_open(const ksettle__engine *engine)
{
    return engine->open && !engine->held && engine->held_since_ms != KSETTLE__NO_TIME &&
           ksettle__engine_all_hold(engine);
}

/* The item that best shows why the gate is closed, or NULL if all are ready. */
static const ksettle_item *worst_item(const ksettle__engine *engine)
{
    for (const ksettle_state *state = ksettle__worst_first; *state != KSETTLE_STATE_READY;
         state++) {
        const ksettle_item *item = NULL;
        while (engine->in_state[*state] && (item = ksettle__engine_next(engine, item)))
            if (item->state == *state)
                return item;
    }
    return NULL;
}

void ksettle__item_explain(const ksettle_item *item, bool brief, char *out, size_t size)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    const bool own_deadline = ksettle__failed_by_deadline(item, &verdict);
    ksettle__text_format(out, size, "%s %s %s%s%s%s", ksettle__item_label(item, label),
                         verdict.state == KSETTLE_STATE_FAILED ? "has" : "is",
                         ksettle_state_name(verdict.state),
                         own_deadline ? " by its own clock, spec.progressDeadlineSeconds" : "",
                         brief ? "" : ": ", brief ? "" : verdict.message);
    ksettle__text_make_plain(out);
}

static void explain_success(const ksettle__engine *engine, char *out, size_t size)
{
    const ksettle__gate_settings *settings = &engine->settings;
    const char *state = settings->until_deleted ? "gone"
                        : settings->until_ready ? "ready"
                                                : "as required";
    char label[KSETTLE__LABEL_SIZE];
    if (engine->count == 1)
        ksettle__text_format(out, size, "%s is %s",
                             ksettle__item_label(ksettle__engine_next(engine, NULL), label), state);
    else if (engine->count)
        ksettle__text_format(out, size, "all %zu objects are %s", engine->count, state);
    else
        ksettle__text_format(out, size, "%s",
                             settings->until_deleted ? "no object is left" : "the shard is empty");
    if (engine->left_out_count)
        ksettle__text_format(out + strlen(out), size - strlen(out), ", with %zu left out",
                             engine->left_out_count);
    ksettle__text_make_plain(out);
}

static const ksettle__target_kind *absent_kind(const ksettle__engine *engine)
{
    for (size_t i = 0; engine->coverage == KSETTLE__COVERAGE_PARTIAL && i < engine->kinds.count;
         i++) {
        const ksettle__target_kind *kind = engine->kinds.items[i];
        if (kind->absent && (kind->selected || kind->named))
            return kind;
    }
    return NULL;
}

/* What is lacking comes first: a mistyped image matters more than the state of the old release. */
static void explain_unready(const ksettle__engine *engine, size_t unready, bool brief, char *out,
                            size_t size)
{
    char lead[KSETTLE__SENTENCE_SIZE] = "";
    char worst[KSETTLE__SENTENCE_SIZE];
    if (!ksettle__engine_lacks(engine, lead, sizeof lead) && unready > 1)
        ksettle__text_format(lead, sizeof lead, "%zu of %zu objects are not ready", unready,
                             engine->count);
    ksettle__item_explain(worst_item(engine), brief, worst, sizeof worst);
    ksettle__text_format(out, size, "%s%s%s", lead, *lead ? "; " : "", worst);
}

void ksettle__engine_explain(const ksettle__engine *engine, bool brief, char *out, size_t size)
{
    const size_t unready = engine->count - engine->in_state[KSETTLE_STATE_READY];
    const ksettle__target_kind *absent = absent_kind(engine);
    char text[KSETTLE__SENTENCE_SIZE];
    if (ksettle__engine_is_open(engine)) {
        explain_success(engine, out, size);
    } else if (engine->coverage == KSETTLE__COVERAGE_NONE) {
        ksettle__text_format(out, size, "the present state of the targets is not known");
    } else if (absent) {
        ksettle__text_format(out, size, "%s%s%s", absent->absence,
                             *absent->context->name ? ", in context " : "", absent->context->name);
    } else if (unready) {
        explain_unready(engine, unready, brief, out, size);
    } else if (!ksettle__engine_lacks(engine, out, size)) {
        if (engine->confirmation == KSETTLE__UNCONFIRMED && engine->settings.stable_for_ms)
            ksettle__text_format(out, size, "ready, but not yet for %s",
                                 ksettle__duration_format(text, engine->settings.stable_for_ms));
        else
            ksettle__text_format(out, size, "ready, but not yet confirmed by the server");
    }
}
