/* What a gate's user may ask of it. */
#include "base/error.h"
#include "base/text.h"
#include "gate/cluster/target_watches.h"
#include "gate/engine/explain.h"
#include "gate/gate.h"

#include <string.h>
#include <strings.h>

/* KIND, KIND/NAME or KIND/NAMESPACE/NAME, taken apart. */
typedef struct pattern {
    char text[3 * KSETTLE__NAME_SIZE];
    const ksettle_resource *resource;
    const char *ns; /* these two are NULL where any will do */
    const char *name;
} pattern;

/* A process that was stopped must answer by the clock, before any timer of its own has run. */
static bool has_lost_contact(const ksettle_gate *gate)
{
    if (gate->phase != KSETTLE__PHASE_RUNNING || gate->engine.ended)
        return false;
    const ksettle__cluster_health health = ksettle__cluster_health_now(&gate->cluster);
    return health.blind ||
           (health.pods_stale && ksettle__settings_need_reports(&gate->engine.settings));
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
    if (gate->error || gate->phase != KSETTLE__PHASE_RUNNING)
        return gate->error;
    return ksettle__cluster_error(&gate->cluster);
}

const char *ksettle_gate_missing_rule(const ksettle_gate *gate)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    const char *rule = gate->cluster.missing_rule;
    return rule && error && error->code == KSETTLE_EFORBIDDEN ? rule : "";
}

ksettle_informer *ksettle_gate_informer_at(const ksettle_gate *gate, size_t index,
                                           const char **name)
{
    if (index >= gate->cluster.target_watches.count)
        return NULL;
    const ksettle__target_watch *watch = gate->cluster.target_watches.items[index];
    if (name)
        *name = watch->description;
    return watch->watch.informer;
}

ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item)
{
    return ksettle__engine_next(&gate->engine, item);
}

size_t ksettle_gate_count(const ksettle_gate *gate)
{
    return gate->engine.index.count;
}

size_t ksettle_gate_count_in(const ksettle_gate *gate, ksettle_state state)
{
    return (unsigned)state < KSETTLE__STATE_COUNT ? gate->engine.in_state[state] : 0;
}

static void read_pattern(const ksettle_gate *gate, const char *target, pattern *out)
{
    ksettle__text_format(out->text, sizeof out->text, "%s", target);
    char *first = strchr(out->text, '/');
    char *last = strrchr(out->text, '/');
    out->ns = first != last ? first + 1 : NULL;
    out->name = last ? last + 1 : NULL;
    if (first && last)
        *first = *last = '\0';
    const bool connected = gate->cluster.client && gate->phase != KSETTLE__PHASE_CLOSED;
    out->resource = connected ? ksettle_resource_find(gate->cluster.client, out->text) : NULL;
}

static bool kind_matches(const ksettle__target_kind *kind, const pattern *wanted)
{
    if (wanted->resource && kind->resolved)
        return strcmp(ksettle_resource_kind(wanted->resource), kind->name) == 0 &&
               strcmp(ksettle_resource_group(wanted->resource), kind->group) == 0;
    return strcasecmp(wanted->text, kind->name) == 0 ||
           strcasecmp(wanted->text, kind->spelling) == 0 ||
           (kind->plural && strcasecmp(wanted->text, kind->plural) == 0);
}

static bool matches(const ksettle_item *item, const pattern *wanted)
{
    return (!wanted->name || strcmp(wanted->name, ksettle_item_name(item)) == 0) &&
           (!wanted->ns || strcmp(wanted->ns, ksettle_item_namespace(item)) == 0) &&
           kind_matches(item->kind, wanted);
}

bool ksettle_item_matches(const ksettle_item *item, const char *target)
{
    pattern wanted;
    read_pattern(KSETTLE__CONTAINER(item->kind->engine, ksettle_gate, engine), target, &wanted);
    return matches(item, &wanted);
}

/* The first match that is not ready and stable; else the last match; else NULL. */
static const ksettle_item *find_witness(const ksettle_gate *gate, const char *target)
{
    pattern wanted;
    read_pattern(gate, target, &wanted);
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
        ksettle__item_explain(item, why, size);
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
    else if (blind && gate->synced)
        ksettle__text_format(text, sizeof text,
                             "stale: the present state of the targets is not known");
    else if (target && !blind)
        open = is_open_for(gate, target, text, sizeof text);
    else
        ksettle__engine_explain(engine, text, sizeof text);
    ksettle__text_make_plain(text);
    if (why && why_size)
        ksettle__text_format(why, why_size, "%s", text);
    return open;
}
