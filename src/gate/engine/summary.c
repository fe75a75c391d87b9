/* What the items add up to: whether all is ready just now, and a sentence on why or why not. */
#include "base/buffer.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum {
    SIZE = KSETTLE__SENTENCE_SIZE
};

static bool too_few(const ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    return settings->selects && context->selected < settings->min_objects;
}

/* A shard may be empty, and what is to be deleted may be gone; but not because it is left out. */
static bool has_nothing(const ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    if (context->count > context->removed || settings->shard_count)
        return false;
    return !settings->selects || (context->left_out_any && !context->had_items);
}

/* A release matcher that no item of the context meets, or NULL. Another shard may meet it. */
static const ksettle__matcher *unmet_matcher(const ksettle__context *context)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    for (unsigned i = 0; i < settings->matcher_count && !settings->shard_count; i++)
        if (!context->matched[i])
            return &settings->matchers[i];
    return NULL;
}

bool ksettle__has_release(const ksettle__context *context)
{
    return !context->awaiting_release && !unmet_matcher(context);
}

const ksettle__inventory *ksettle__worst_release(const ksettle__engine *engine)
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

/*
 * What was ready before a cache turned stale may still count (see health.c), unless a change shows
 * up by the time that the cache is fresh again.
 */
static bool all_ready_but(const ksettle__engine *engine, size_t excepted)
{
    const bool covered =
        engine->coverage == KSETTLE__COVERAGE_FULL ||
        (engine->coverage == KSETTLE__COVERAGE_NONE && engine->ready_since_ms != KSETTLE__NO_TIME);
    if (!covered || engine->lost || engine->out_of_memory ||
        engine->in_state[KSETTLE_STATE_READY] + excepted != engine->count ||
        ksettle__worst_release(engine))
        return false;
    EACH_CONTEXT (context, engine)
        if (too_few(context) || has_nothing(context) || *context->elsewhere ||
            !ksettle__has_release(context))
            return false;
    return true;
}

bool ksettle__all_ready(const ksettle__engine *engine)
{
    return all_ready_but(engine, engine->too_soon);
}

bool ksettle__only_held(const ksettle__engine *engine)
{
    return engine->held && !engine->health.blind && all_ready_but(engine, engine->held);
}

/* The namespace or a selector may be the wrong one, so they are named. */
static void explain_no_match(const ksettle__context *context, ksettle__buffer *out)
{
    const ksettle__gate_settings *settings = &context->engine->settings;
    bool namespaced = false;
    for (size_t i = 0; i < context->resolved_kinds.count; i++)
        namespaced |= ((const ksettle__gate_kind *)context->resolved_kinds.items[i])->namespaced;
    ksettle__buffer_puts(out, context->count ? "no live object matches" : "no object matches");
    if (!ksettle__text_empty(settings->label_selector))
        ksettle__buffer_printf(out, " %s", settings->label_selector);
    if (!ksettle__text_empty(settings->field_selector))
        ksettle__buffer_printf(out, " %s", settings->field_selector);
    if (namespaced && strcmp(context->selected_ns, KSETTLE_ALL_NAMESPACES) != 0)
        ksettle__buffer_printf(out, " in the namespace %s", context->selected_ns);
}

static bool explain_lack_in(const ksettle__context *context, bool of_one, char out[SIZE])
{
    const ksettle__engine *engine = context->engine;
    const ksettle__matcher *matcher = unmet_matcher(context);
    ksettle__buffer text = {0};
    if (has_nothing(context) && context->removed)
        ksettle__buffer_puts(&text,
                             "no object has been found, so nothing shows that they were applied");
    else if (has_nothing(context) && context->left_out_any)
        ksettle__buffer_puts(&text, "nothing has been found but what is left out");
    else if (has_nothing(context))
        ksettle__buffer_puts(&text, "no object is listed in the Helm release");
    else if (too_few(context) && !context->selected)
        explain_no_match(context, &text);
    else if (too_few(context))
        ksettle__buffer_printf(&text, "only %zu of the %" PRIu32 " objects needed match",
                               context->selected, engine->settings.min_objects);
    else if (matcher && !context->awaiting_release)
        ksettle__buffer_printf(&text, "no target has the %s %s", matcher->noun, matcher->text);
    else if (*context->elsewhere && !of_one)
        ksettle__buffer_printf(&text, "%s is another shard's, and is not watched",
                               context->elsewhere);
    else
        return false;
    if (*context->name)
        ksettle__buffer_printf(&text, " in context %s", context->name);
    ksettle__text_format(out, SIZE, "%s", ksettle__buffer_text(&text));
    ksettle__text_make_plain(out);
    ksettle__buffer_free(&text);
    return true;
}

bool ksettle__explain_lack(const ksettle__engine *engine, bool of_one, char out[SIZE])
{
    const ksettle__inventory *release = ksettle__worst_release(engine);
    if (release) {
        ksettle__text_format(out, SIZE, "%s", release->why);
        return true;
    }
    EACH_CONTEXT (context, engine)
        if (explain_lack_in(context, of_one, out))
            return true;
    return false;
}

size_t ksettle__item_explain(const ksettle_item *item, char out[SIZE])
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle__judgement judgement;
    ksettle__item_judge(item, &judgement);
    const ksettle_verdict *verdict = &judgement.verdict;
    const char *verb = verdict->state == KSETTLE_STATE_FAILED ? "has" : "is";
    const char *clock = "";
    if (judgement.by_progress_deadline)
        clock = " by its own clock, spec.progressDeadlineSeconds";
    ksettle__text_format(out, SIZE, "%s %s %s%s", ksettle__item_label(item, label), verb,
                         ksettle_state_name(verdict->state), clock);
    char *detail = out + strlen(out);
    ksettle__text_format(detail, SIZE - strlen(out), ": %s", verdict->message);
    ksettle__text_make_plain(detail);
    return strlen(detail);
}

static void explain_success(const ksettle__engine *engine, char out[SIZE])
{
    const ksettle__gate_settings *settings = &engine->settings;
    const char *state = settings->until_ready ? "ready" : "as required";
    char label[KSETTLE__LABEL_SIZE];
    if (settings->until_deleted)
        state = "gone";
    if (engine->count == 1)
        ksettle__text_format(out, SIZE, "%s is %s",
                             ksettle__item_label(ksettle_gate_next(engine, NULL), label), state);
    else if (engine->count)
        ksettle__text_format(out, SIZE, "all %zu objects are %s", engine->count, state);
    else if (settings->until_deleted)
        ksettle__text_format(out, SIZE, "no object is left");
    else
        ksettle__text_format(out, SIZE, "the shard is empty");
    if (engine->left_out_count)
        ksettle__text_format(out + strlen(out), SIZE - strlen(out), ", with %zu left out",
                             engine->left_out_count);
}

static bool explain_absent_kind(const ksettle__context *context, char out[SIZE])
{
    for (size_t i = 0; i < context->kinds.count; i++) {
        const ksettle__gate_kind *kind = context->kinds.items[i];
        if (kind->standing != KSETTLE__KIND_NOT_SERVED || !kind->absence)
            continue;
        ksettle__text_format(out, SIZE, "%s%s%s", kind->absence,
                             *context->name ? ", in context " : "", context->name);
        return true;
    }
    return false;
}

static const ksettle_item *worst_item(const ksettle__engine *engine)
{
    const ksettle_state *state = ksettle__worst_first;
    while (!engine->in_state[*state])
        state++;
    const ksettle_item *item = ksettle_gate_next(engine, NULL);
    while (item->state != *state)
        item = ksettle_gate_next(engine, item);
    return item;
}

size_t ksettle__explain(const ksettle__engine *engine, bool open, char out[SIZE])
{
    const size_t unready = engine->count - engine->in_state[KSETTLE_STATE_READY];
    char text[SIZE] = "";
    assert(!open || !unready);
    if (open) {
        explain_success(engine, out);
        return 0;
    }
    if (engine->coverage == KSETTLE__COVERAGE_NONE) {
        ksettle__text_format(out, SIZE, "the present state of the targets is not known");
        return 0;
    }
    EACH_CONTEXT (context, engine)
        if (context->kinds_in[KSETTLE__KIND_NOT_SERVED] && explain_absent_kind(context, out))
            return 0;

    /* What is lacking comes first: a mistyped image matters more than how the old release is. */
    const bool lacks = ksettle__explain_lack(engine, false, text);
    if (unready) {
        char worst[SIZE];
        if (!lacks && unready > 1)
            ksettle__text_format(text, SIZE, "%zu of %zu objects are not ready", unready,
                                 engine->count);
        const size_t detail_size = ksettle__item_explain(worst_item(engine), worst);
        ksettle__text_format(out, SIZE, "%s%s%s", text, *text ? "; " : "", worst);
        return detail_size;
    }
    if (lacks) {
        ksettle__text_format(out, SIZE, "%s", text);
    } else if (engine->confirmation == KSETTLE__UNCONFIRMED && engine->settings.stable_for_ms) {
        ksettle__text_format(out, SIZE, "ready, but not yet for %s",
                             ksettle__duration_format(text, engine->settings.stable_for_ms));
    } else {
        ksettle__text_format(out, SIZE, "ready, but not yet confirmed by the server");
    }
    return 0;
}

/* Whether the items that match a pattern are all ready and stable. */
static bool is_open_for(const ksettle__engine *engine, const char *target, char why[SIZE])
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle__pattern wanted;
    ksettle__pattern_read(&wanted, target);
    bool found = false;
    EACH_ITEM (item, engine) {
        if (!ksettle__pattern_matches(&wanted, item->subject.kind, ksettle_item_namespace(item),
                                      ksettle_item_name(item)))
            continue;
        if (item->state != KSETTLE_STATE_READY) {
            ksettle__item_explain(item, why);
            return false;
        }
        if (item->spell == KSETTLE__SETTLING) {
            ksettle__text_format(why, SIZE, "%s is ready, but not yet for long enough",
                                 ksettle__item_label(item, label));
            return false;
        }
        found = true;
    }
    if (!found) {
        ksettle__text_format(why, SIZE, "no object matches %s", target);
        return false;
    }
    if (ksettle__explain_lack(engine, wanted.name != NULL, why))
        return false;
    ksettle__text_format(why, SIZE, "%s is ready", target);
    return true;
}

/* It is closed as soon as a change breaks it, even before the next decision. */
bool ksettle_gate_is_open(const ksettle_gate *gate, const char *target, char *why, size_t why_size)
{
    const bool ended = gate->phase != KSETTLE__RUNNING;
    const bool blind = gate->coverage == KSETTLE__COVERAGE_NONE || ksettle__has_lost_contact(gate);
    bool open = !target && gate->open && (ended || !blind) && !gate->too_soon &&
                gate->ready_since_ms != KSETTLE__NO_TIME && ksettle__all_ready(gate);
    if (!target && (!why || !why_size))
        return open;

    const ksettle_error *error = blind ? ksettle_gate_error(gate) : NULL;
    char text[SIZE];
    if (ended && (!target || gate->outcome == KSETTLE_OUTCOME_ERROR))
        ksettle__text_format(text, SIZE, "%s", gate->message);
    else if (error)
        ksettle__text_format(text, SIZE, "%s: %s", gate->synced ? "stale" : "not synced",
                             error->message);
    else if (blind && gate->synced && !ksettle_gate_fresh(gate))
        ksettle__text_format(text, SIZE, "stale: the present state of the targets is not known");
    else if (target && !blind)
        open = is_open_for(gate, target, text);
    else
        ksettle__explain(gate, open, text);
    ksettle__text_make_plain(text);
    if (!why || !why_size)
        return open;
    if (gate->settings.shard_count && !ended && !blind)
        ksettle__text_format(why, why_size, "shard %" PRIu32 "/%" PRIu32 ": %s",
                             gate->settings.shard, gate->settings.shard_count, text);
    else
        ksettle__text_format(why, why_size, "%s", text);
    return open;
}

void ksettle__gate_brief_message(const ksettle_gate *gate, char *out, size_t size)
{
    char text[SIZE];
    size_t detail_size = 0;
    ksettle_gate_is_open(gate, NULL, text, sizeof text);
    if (gate->phase != KSETTLE__RUNNING)
        detail_size = gate->detail_size;
    else if (gate->coverage != KSETTLE__COVERAGE_NONE && !ksettle__has_lost_contact(gate))
        detail_size = ksettle__explain(gate, false, text);
    ksettle__text_format(out, size, "%.*s", (int)(strlen(text) - detail_size), text);
}

bool ksettle__gate_synced(const ksettle_gate *gate)
{
    return gate->synced;
}

ksettle_outcome ksettle_gate_outcome(const ksettle_gate *gate)
{
    return gate->outcome;
}

const char *ksettle_gate_message(const ksettle_gate *gate)
{
    return gate->message;
}

size_t ksettle_gate_count(const ksettle_gate *gate)
{
    return gate->count;
}

size_t ksettle__gate_count_in(const ksettle_gate *gate, ksettle_state state)
{
    assert((unsigned)state < KSETTLE__STATE_COUNT);
    return gate->in_state[state];
}

const char *ksettle__gate_note_at(const ksettle_gate *gate, size_t index)
{
    return index < gate->notes.count ? gate->notes.items[index] : NULL;
}
