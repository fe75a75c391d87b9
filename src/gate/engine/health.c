/* How a gate's watches stand. Each step that decides works that out anew. */
#include "base/error.h"
#include "gate/engine/internal.h"

/* Prefers any other error to "kind not served". */
static void prefer_error(const ksettle_error **error, const ksettle_error *other)
{
    if (other && (!*error || ksettle__error_is_absence(*error)))
        *error = other;
}

static void add_watch(const ksettle__gate_watch *watch, ksettle__health *health)
{
    const ksettle__watch_health own = ksettle__watch_get_health(watch);
    health->had_contact |= own.last_contact_ms != 0;
    if (!watch->is_optional)
        prefer_error(&health->error, own.error);
    if (watch->users && !watch->only_explains)
        prefer_error(&health->evidence_error, own.error);
    if (!watch->synced && watch->kind && watch->kind->absence)
        return;

    health->unconfirmed |= watch->unconfirmed;
    if (watch->users) {
        ksettle__pod_watch_add_health(watch, watch->synced && own.fresh, health);
    } else if (watch->channel.handle && !watch->is_evidence) {
        health->watch_count++;
        health->starting |= !watch->answered || watch->backlog.count;
        health->blind |= watch->answered && !(watch->synced && own.fresh);
    }
}

/* As things stand this instant, by the clock. */
static ksettle__health check_context(const ksettle__context *context)
{
    const size_t *kinds_in = context->kinds_in;
    ksettle__health health = {.starting = kinds_in[KSETTLE__KIND_UNKNOWN] > 0,
                              .partial = kinds_in[KSETTLE__KIND_NOT_SERVED] > 0,
                              .blind = context->discovery.error &&
                                       kinds_in[KSETTLE__KIND_KNOWN] != context->kinds.count,
                              .had_contact = context->discovery.had_answer,
                              .error = context->discovery.error};
    KSETTLE__RING_EACH (link, &context->watches)
        add_watch(ksettle__watch_of(link), &health);
    for (size_t i = 0; i < context->helm_releases.count; i++) {
        const ksettle__inventory *release = context->helm_releases.items[i];
        const ksettle__helm_reader *helm = &release->helm;
        prefer_error(&health.error, helm->error);
        health.blind |= release->state == KSETTLE__INVENTORY_READING && helm->error;
        health.starting |=
            release->state == KSETTLE__INVENTORY_READING ||
            (helm->is_optional && helm->record.has_failed && !helm->record_read && !helm->failures);
    }
    if (context->engine->settings.mode == KSETTLE_GATE_ONCE)
        health.starting |= context->questions.channel.handle != NULL;
    /* A schema that has been asked for in vain is not waited for again. */
    for (size_t i = 0; i < context->schemas.wanted.count; i++) {
        const ksettle__gate_kind *kind = context->schemas.wanted.items[i];
        health.reports_pending |= kind->schema_tries == 0;
    }
    return health;
}

static bool is_blind(const ksettle__engine *engine, const ksettle__health *health)
{
    return health->blind ||
           (health->reports_stale && ksettle__settings_need_reports(&engine->settings));
}

bool ksettle__has_lost_contact(const ksettle__engine *engine)
{
    if (engine->phase != KSETTLE__RUNNING)
        return false;
    EACH_CONTEXT (context, engine) {
        const ksettle__health health = check_context(context);
        if (is_blind(engine, &health))
            return true;
    }
    return false;
}

bool ksettle_gate_fresh(const ksettle_gate *gate)
{
    return gate->fresh && !ksettle__has_lost_contact(gate);
}

const ksettle_error *ksettle_gate_error(const ksettle_gate *gate)
{
    const ksettle_error *error = gate->error;
    EACH_CONTEXT (context, gate)
        if (!error && gate->phase == KSETTLE__RUNNING)
            error = check_context(context).error;
    return error;
}

const char *ksettle_gate_missing_rule(const ksettle_gate *gate)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    EACH_CONTEXT (context, gate)
        if (error && error->code == KSETTLE_EFORBIDDEN && context->missing_rule)
            return context->missing_rule;
    return "";
}

ksettle_informer *ksettle__gate_informer_at(const ksettle_gate *gate, size_t index,
                                            const char **name)
{
    EACH_CONTEXT (context, gate) {
        KSETTLE__RING_EACH (link, &context->watches) {
            if (!ksettle__watch_of(link)->kind || index-- > 0)
                continue;
            if (name)
                *name = ((const ksettle__target_watch *)ksettle__watch_of(link))->description;
            return ksettle__watch_of(link)->channel.handle;
        }
    }
    return NULL;
}

static void set_coverage(ksettle__engine *engine, ksettle__coverage coverage)
{
    const bool was_blind = engine->coverage == KSETTLE__COVERAGE_NONE;
    /* A watch that resumes has lost nothing, and a wait has that confirmed before it passes. */
    const bool will_resume = engine->settings.mode == KSETTLE_GATE_WAIT && !engine->health.starting;
    engine->coverage = coverage;
    if (coverage == KSETTLE__COVERAGE_PARTIAL ||
        (coverage == KSETTLE__COVERAGE_NONE && !will_resume &&
         engine->confirmation == KSETTLE__UNCONFIRMED))
        engine->ready_since_ms = KSETTLE__NO_TIME;
    engine->needs_confirmation |= was_blind && engine->ready_since_ms != KSETTLE__NO_TIME;
    if (was_blind && coverage != KSETTLE__COVERAGE_NONE &&
        engine->ready_since_ms == KSETTLE__NO_TIME)
        ksettle__timers_restart_settling(engine);
}

static void set_fresh(ksettle__engine *engine, bool fresh)
{
    if (engine->fresh == fresh || (!engine->synced && engine->unannounced))
        return;
    ksettle_event event = {.type = engine->synced ? KSETTLE_EVENT_FRESH : KSETTLE_EVENT_SYNCED};
    engine->fresh = fresh;
    engine->synced = true;
    if (!fresh) {
        const ksettle_error *error = ksettle_gate_error(engine);
        event.type = KSETTLE_EVENT_STALE;
        event.message = error ? error->message : "contact with the cluster was lost";
    }
    ksettle__emit(engine, &event);
}

void ksettle__health_update(ksettle__engine *engine)
{
    ksettle__health all = {0};
    EACH_CONTEXT (context, engine) {
        context->health = check_context(context);
        const ksettle__health *own = &context->health;
        const bool due = !ksettle__ring_empty(&context->tracker.due);
        const bool queued = engine->settings.mode == KSETTLE_GATE_ONCE &&
                            !ksettle__ring_empty(&context->tracker.queued);
        all.watch_count += own->watch_count;
        all.starting |= own->starting;
        all.blind |= own->blind;
        all.partial |= own->partial;
        all.unconfirmed |= own->unconfirmed;
        all.reports_due |= due;
        all.reports_pending |= own->reports_pending || due || queued;
        all.events_awaited |= own->events_awaited;
        all.evidence_lacks |= own->evidence_lacks;
        /* What pods did during a break has yet to be counted when their cache turns fresh. */
        context->reports_unsure = own->reports_stale || (context->reports_unsure && due);
        all.reports_stale |= context->reports_unsure;
        context->covered =
            !own->starting && !own->blind &&
            !(context->reports_unsure && ksettle__settings_need_reports(&engine->settings));
        all.covered |= context->covered;
    }
    engine->health = all;
    if (engine->phase != KSETTLE__RUNNING)
        return;

    const bool blind = is_blind(engine, &all);
    if (blind || all.starting)
        set_coverage(engine, KSETTLE__COVERAGE_NONE);
    else
        set_coverage(engine, all.partial ? KSETTLE__COVERAGE_PARTIAL : KSETTLE__COVERAGE_FULL);
    if (engine->confirmation == KSETTLE__CONFIRMING && !all.unconfirmed)
        engine->confirmation = KSETTLE__CONFIRMED;
    /* A watch that is added later, as for a new child, is no loss of contact. */
    set_fresh(engine, !blind && !all.partial && (engine->fresh || !all.starting));
}
