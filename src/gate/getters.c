/* What a gate's user may ask of it. */
#include "base/error.h"
#include "base/text.h"
#include "gate/brief.h"
#include "gate/cluster/target_watches.h"
#include "gate/engine/explain.h"
#include "gate/gate.h"

/* A process that was stopped must answer by the clock, before any timer of its own has run. */
static bool has_lost_contact(const ksettle_gate *gate)
{
    if (gate->phase != KSETTLE__PHASE_RUNNING || gate->engine.ended)
        return false;
    for (size_t i = 0; i < gate->cluster_count; i++) {
        const ksettle__cluster_health health =
            ksettle__cluster_health_now(&gate->clusters[i].cluster);
        if (health.blind ||
            (health.pods_stale && ksettle__settings_need_reports(&gate->engine.settings)))
            return true;
    }
    return false;
}

bool ksettle_gate_synced(const ksettle_gate *gate)
{
    return gate->synced;
}

bool ksettle_gate_fresh(const ksettle_gate *gate)
{
    return gate->fresh && !has_lost_contact(gate);
}

ksettle_outcome ksettle_gate_outcome(const ksettle_gate *gate)
{
    return gate->engine.outcome;
}

const char *ksettle_gate_message(const ksettle_gate *gate)
{
    return gate->engine.message;
}

const ksettle_error *ksettle_gate_error(const ksettle_gate *gate)
{
    const ksettle_error *error = gate->engine.error;
    for (size_t i = 0; !error && gate->phase == KSETTLE__PHASE_RUNNING && i < gate->cluster_count;
         i++)
        error = ksettle__cluster_error(&gate->clusters[i].cluster);
    return error;
}

const char *ksettle_gate_missing_rule(const ksettle_gate *gate)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    for (size_t i = 0; error && error->code == KSETTLE_EFORBIDDEN && i < gate->cluster_count; i++)
        if (gate->clusters[i].cluster.missing_rule)
            return gate->clusters[i].cluster.missing_rule;
    return "";
}

ksettle_informer *ksettle_gate_informer_at(const ksettle_gate *gate, size_t index,
                                           const char **name)
{
    for (size_t i = 0; i < gate->cluster_count; i++) {
        const ksettle__vector *watches = &gate->clusters[i].cluster.target_watches;
        if (index < watches->count) {
            const ksettle__target_watch *watch = watches->items[index];
            if (name)
                *name = watch->description;
            return watch->watch.informer;
        }
        index -= watches->count;
    }
    return NULL;
}

ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item)
{
    return ksettle__engine_next(&gate->engine, item);
}

size_t ksettle_gate_count(const ksettle_gate *gate)
{
    return gate->engine.count;
}

size_t ksettle_gate_count_in(const ksettle_gate *gate, ksettle_state state)
{
    return (unsigned)state < KSETTLE__STATE_COUNT ? gate->engine.in_state[state] : 0;
}

static bool matches(const ksettle_item *item, ksettle__pattern *wanted)
{
    return ksettle__pattern_matches(wanted, item->kind, ksettle_item_namespace(item),
                                    ksettle_item_name(item));
}

bool ksettle_item_matches(const ksettle_item *item, const char *target)
{
    ksettle__pattern wanted;
    ksettle__pattern_read(&wanted, target);
    return matches(item, &wanted);
}

/* The first match that is not ready and stable; else the last match; else NULL. */
static const ksettle_item *find_witness(const ksettle_gate *gate, const char *target)
{
    ksettle__pattern wanted;
    ksettle__pattern_read(&wanted, target);
    const ksettle_item *witness = NULL;
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (!matches(item, &wanted))
            continue;
        witness = item;
        if (item->state != KSETTLE_STATE_READY || item->timer == KSETTLE__TIMER_SETTLING)
            break;
    }
    return witness;
}

static bool is_open_for(const ksettle_gate *gate, const char *target, char *why, size_t size)
{
    const ksettle_item *item = find_witness(gate, target);
    char label[KSETTLE__LABEL_SIZE];
    if (!item)
        ksettle__text_format(why, size, "no object matches %s", target);
    else if (item->state != KSETTLE_STATE_READY)
        ksettle__item_explain(item, false, why, size);
    else if (item->timer == KSETTLE__TIMER_SETTLING)
        ksettle__text_format(why, size, "%s is ready, but not yet for long enough",
                             ksettle__item_label(item, label));
    else if (!ksettle__engine_lacks(&gate->engine, why, size)) {
        ksettle__text_format(why, size, "%s is ready", target);
        return true;
    }
    return false;
}

bool ksettle_gate_is_open(const ksettle_gate *gate, const char *target, char *why, size_t why_size)
{
    const ksettle__engine *engine = &gate->engine;
    const bool blind = engine->coverage == KSETTLE__COVERAGE_NONE || has_lost_contact(gate);
    bool open = !target && ksettle__engine_is_open(engine) && (engine->ended || !blind);
    if (!target && (!why || !why_size))
        return open;
    const ksettle_error *error = blind ? ksettle_gate_error(gate) : NULL;
    char text[KSETTLE__SENTENCE_SIZE];
    if (engine->ended && (!target || engine->outcome == KSETTLE_OUTCOME_ERROR))
        ksettle__text_format(text, sizeof text, "%s", engine->message);
    else if (error)
        ksettle__text_format(text, sizeof text, "%s: %s", gate->synced ? "stale" : "not synced",
                             error->message);
    else if (blind && gate->synced && !ksettle_gate_fresh(gate))
        ksettle__text_format(text, sizeof text,
                             "stale: the present state of the targets is not known");
    else if (target && !blind)
        open = is_open_for(gate, target, text, sizeof text);
    else
        ksettle__engine_explain(engine, false, text, sizeof text);
    ksettle__text_make_plain(text);
    if (why && why_size)
        ksettle__text_format(why, why_size, "%s", text);
    return open;
}

void ksettle__gate_brief_message(const ksettle_gate *gate, char *out, size_t size)
{
    const ksettle__engine *engine = &gate->engine;
    if (engine->ended)
        ksettle__text_format(out, size, "%.*s", (int)engine->brief_length, engine->message);
    else if (engine->coverage == KSETTLE__COVERAGE_NONE || has_lost_contact(gate))
        ksettle_gate_is_open(gate, NULL, out, size);
    else
        ksettle__engine_explain(engine, true, out, size);
}
