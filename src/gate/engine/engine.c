/*
 * An engine's life, and its one step.
 *
 * A step takes the input into the items that it concerns, opens the watches that are now needed,
 * looks at how they all stand, decides, and sends the requests that are due. Once a wait has ended
 * badly it gathers the last causes, and then reads their logs; only then is it done.
 */
#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"

#include <assert.h>
#include <stdlib.h>

/* The longest that each phase after the outcome may take. */
static const uint32_t phase_limits_ms[] = {[KSETTLE__LISTING] = KSETTLE__EVENTS_MS,
                                           [KSETTLE__GATHERING] = 1000,
                                           [KSETTLE__READING] = 2000,
                                           [KSETTLE__CLOSING] = 1000};

static int watch_changed_kinds(ksettle__engine *engine, ksettle_error **error)
{
    EACH_CONTEXT (context, engine) {
        const bool were_put_off = context->watches_put_off;
        context->watches_put_off = ksettle__helm_is_listing(context);
        if (were_put_off && !context->watches_put_off)
            for (size_t i = 0; i < context->resolved_kinds.count; i++)
                ksettle__kind_changed(context->resolved_kinds.items[i]);
    }
    ksettle__ring *link;
    int rc = 0;
    while (!rc && (link = ksettle__ring_shift(&engine->changed_kinds))) {
        ksettle__gate_kind *kind = KSETTLE__CONTAINER(link, ksettle__gate_kind, link);
        ksettle__discovery_review(kind);
        if (kind->resource && !kind->context->watches_put_off &&
            !(rc = ksettle__kind_check_rules(kind, error)))
            rc = ksettle__watch_targets(kind, error);
    }
    return rc;
}

static void do_timed_work(ksettle__engine *engine)
{
    EACH_CONTEXT (context, engine) {
        if (context->is_behind)
            ksettle__target_watches_catch_up(context);
        ksettle__links_retry(context);
        ksettle__logs_work(context);
        ksettle__tracker_work(context);
    }
}

static void doubt_proofs(ksettle__engine *engine)
{
    engine->had_gap = false;
    EACH_ITEM (item, engine) {
        if (item->subject.proven) {
            item->pods_may_differ = true;
            ksettle__tracker_review(item);
        }
    }
}

/* Returns when it must next be stepped. */
static uint64_t run(ksettle__engine *engine)
{
    ksettle_error *error = NULL;
    EACH_CONTEXT (context, engine)
        if (context->tracker.urgent)
            ksettle__tracker_work(context);
    if (engine->had_gap)
        doubt_proofs(engine);
    if (engine->manifests_changed)
        ksettle__observe_manifests(engine);
    if (engine->sweep_due)
        ksettle__inventory_sweep(engine);
    if (engine->chain_due)
        ksettle__chain_work(engine);
    if (engine->phase == KSETTLE__RUNNING && watch_changed_kinds(engine, &error))
        ksettle__end_in_error(engine->contexts, error);
    ksettle__health_update(engine);
    if (engine->phase != KSETTLE__RUNNING)
        return KSETTLE__NO_TIME;

    uint64_t wake_ms = ksettle__decide(engine);
    if (!ksettle__ring_empty(&engine->changed_kinds) || engine->chain_due)
        wake_ms = engine->now_ms;
    EACH_CONTEXT (context, engine) {
        if (engine->phase != KSETTLE__RUNNING)
            break;
        const uint64_t discovery_ms = ksettle__discovery_work(context);
        const uint64_t helm_ms = ksettle__helm_work(context);
        wake_ms = KSETTLE__MIN(wake_ms, KSETTLE__MIN(discovery_ms, helm_ms));
        wake_ms = KSETTLE__MIN(wake_ms, context->chain.again_ms);
    }
    return wake_ms;
}

static void stop_watches(ksettle__context *context, bool evidence_too)
{
    ksettle__discovery_stop(context);
    for (size_t i = 0; i < context->helm_releases.count; i++)
        ksettle__inventory_end_read(context->helm_releases.items[i]);
    ksettle__cancel(&context->questions.channel);
    KSETTLE__RING_EACH (link, &context->watches) {
        ksettle__gate_watch *watch = ksettle__watch_of(link);
        if (evidence_too || !watch->is_evidence)
            ksettle__watch_stop(watch);
    }
}

static void enter(ksettle__engine *engine, ksettle__gate_phase phase)
{
    assert(phase > engine->phase && phase < KSETTLE__DONE);
    engine->phase = phase;
    engine->phase_ends_ms = engine->now_ms + phase_limits_ms[phase];
}

static void begin_ending(ksettle__engine *engine)
{
    const bool wants_causes =
        (engine->outcome == KSETTLE_OUTCOME_FAILED || engine->outcome == KSETTLE_OUTCOME_TIMEOUT) &&
        engine->settings.mode == KSETTLE_GATE_WAIT && engine->settings.finds_causes;
    enter(engine, wants_causes ? KSETTLE__LISTING : KSETTLE__READING);
    EACH_CONTEXT (context, engine) {
        stop_watches(context, false);
        ksettle__tracker_recheck(context);
    }
    ksettle__announce_all(engine);
}

/* Until when a phase after the outcome has something to wait for. */
static uint64_t busy_until_ms(ksettle__engine *engine)
{
    const ksettle__health *health = &engine->health;
    ksettle__health_update(engine);
    if (engine->phase == KSETTLE__LISTING)
        return health->reports_due || health->events_awaited ? engine->deadline_ms : 0;
    if (engine->phase == KSETTLE__GATHERING && health->reports_pending)
        return KSETTLE__NO_TIME;
    uint64_t until_ms = 0;
    EACH_CONTEXT (context, engine)
        until_ms = KSETTLE__MAX(until_ms, ksettle__logs_busy_until_ms(context));
    return until_ms;
}

static void leave_phase(ksettle__engine *engine)
{
    if (engine->phase == KSETTLE__CLOSING)
        ksettle__engine_stop(engine);
    else
        enter(engine, engine->phase + 1);
    EACH_CONTEXT (context, engine) {
        if (engine->phase == KSETTLE__READING)
            ksettle__logs_read_last(context);
        else if (engine->phase == KSETTLE__CLOSING)
            ksettle__logs_show_ends(context);
    }
}

/* The user may stop the engine at any event on the way. */
static uint64_t advance(ksettle__engine *engine)
{
    uint64_t wake_ms = KSETTLE__NO_TIME;
    if (engine->phase == KSETTLE__RUNNING)
        wake_ms = run(engine);
    if (engine->phase == KSETTLE__ENDED)
        begin_ending(engine);
    while (engine->phase != KSETTLE__RUNNING && engine->phase != KSETTLE__DONE) {
        wake_ms = busy_until_ms(engine);
        wake_ms = KSETTLE__MIN(wake_ms, engine->phase_ends_ms);
        if (engine->now_ms < wake_ms)
            break;
        leave_phase(engine);
    }
    if (engine->phase == KSETTLE__DONE)
        return KSETTLE__NO_TIME;
    EACH_CONTEXT (context, engine) {
        if (context->logs.due || context->is_behind)
            return engine->now_ms;
        wake_ms = KSETTLE__MIN(wake_ms, ksettle__tracker_wake_ms(context));
    }
    return wake_ms;
}

uint64_t ksettle__engine_step(ksettle__engine *engine, const ksettle__input *input, uint64_t now_ms)
{
    assert(!engine->stepping && engine->phase != KSETTLE__DONE);
    assert(now_ms >= engine->now_ms);
    assert((input->type == KSETTLE__INPUT_TIME) == (input->channel == NULL));
    engine->stepping = true;
    engine->now_ms = now_ms;
    for (size_t i = 0; !engine->has_stepped && i < engine->notes.count; i++)
        ksettle__emit(engine, &(ksettle_event){.type = KSETTLE_EVENT_NOTICE,
                                               .message = engine->notes.items[i]});
    engine->has_stepped = true;

    bool decides = true;
    if (engine->phase != KSETTLE__DONE && input->channel)
        decides = input->channel->take(input->channel, input);
    else if (engine->phase != KSETTLE__DONE)
        do_timed_work(engine);
    if (decides || engine->phase == KSETTLE__ENDED)
        engine->wake_ms = advance(engine);
    engine->stepping = false;
    return engine->wake_ms;
}

void ksettle__gate_hide_output(ksettle_gate *gate)
{
    gate->settings.hides_output = true;
}

void ksettle__engine_stop(ksettle__engine *engine)
{
    engine->phase = KSETTLE__DONE;
    EACH_CONTEXT (context, engine) {
        stop_watches(context, true);
        ksettle__logs_stop(context);
    }
    ksettle__tracker_stop(engine);
}

static void free_context(ksettle__context *context)
{
    assert(context->tracker.count == 0);
    ksettle__pod_watches_free(context);
    ksettle__logs_free(context);
    KSETTLE__RING_EACH (link, &context->watches)
        ksettle__watch_free(ksettle__watch_of(link));
    ksettle__vector_free(&context->helm_releases);
    ksettle__kinds_free(context);
    ksettle__links_free(context);
    ksettle__vector_free(&context->schemas.wanted);
    ksettle_error_free(context->discovery.error);
    free(context->missing_rule);
    free(context->name);
    free(context->ns);
}

void ksettle__engine_free(ksettle__engine *engine)
{
    if (!engine)
        return;
    assert(!engine->stepping);
    ksettle__engine_stop(engine);
    engine->lost = NULL;
    KSETTLE__RING_EACH (link, &engine->items)
        ksettle__item_remove(KSETTLE__CONTAINER(link, ksettle_item, link));
    for (size_t i = 0; i < engine->releases.count; i++)
        ksettle__inventory_free(engine->releases.items[i]);
    EACH_CONTEXT (context, engine)
        free_context(context);
    ksettle__vector_free_all(&engine->notes);
    ksettle__vector_free(&engine->releases);
    ksettle__vector_free(&engine->timers);
    ksettle__table_free(&engine->index);
    ksettle__table_free(&engine->notices);
    ksettle__gate_settings_free(&engine->settings);
    ksettle_error_free(engine->error);
    free(engine->exclusions);
    free(engine->contexts);
    free(engine);
}

/* `cluster` is NULL where the manifests themselves are judged. */
static int add_context(ksettle__engine *engine, const ksettle_gate_opts *opts,
                       ksettle__cluster *cluster, ksettle_error **error)
{
    ksettle__context *context = &engine->contexts[engine->context_count++];
    context->engine = engine;
    context->cluster = cluster;
    context->trusted_ms = engine->now_ms;
    context->discovery.due_ms = KSETTLE__NO_TIME;
    ksettle__ring_init(&context->watches);
    ksettle__tracker_init(context, ksettle__observe_report);
    ksettle__links_init(context);
    if (!ksettle__text_copy(&context->name, cluster ? cluster->name : ""))
        return KSETTLE__NOMEM(error);
    return ksettle__read_targets(context, opts, error);
}

static int read_exclusions(ksettle__engine *engine, const char *const *texts, ksettle_error **error)
{
    const size_t count = engine->exclusion_count = ksettle__list_count(texts);
    if (count && !(engine->exclusions = calloc(count, sizeof *engine->exclusions)))
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < count; i++)
        ksettle__pattern_read(&engine->exclusions[i], texts[i]);
    return 0;
}

int ksettle__engine_new(const ksettle_gate_opts *opts, ksettle__cluster *cluster,
                        ksettle__emit_fn emit, void *arg, uint64_t now_ms, ksettle__engine **engine,
                        ksettle_error **error)
{
    const bool offline = !cluster;
    size_t cluster_count = offline;
    for (const ksettle__cluster *each = cluster; each; each = each->next)
        cluster_count++;
    ksettle__engine *made = malloc(sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    *made = (ksettle__engine){.emit = emit,
                              .arg = arg,
                              .now_ms = now_ms,
                              .started_ms = now_ms,
                              .deadline_ms = KSETTLE__NO_TIME,
                              .ready_since_ms = KSETTLE__NO_TIME,
                              .contexts = calloc(cluster_count, sizeof *made->contexts)};
    if (!made->contexts) {
        free(made);
        return KSETTLE__NOMEM(error);
    }
    ksettle__ring_init(&made->items);
    ksettle__ring_init(&made->changed_kinds);

    int rc = ksettle__gate_settings_read(&made->settings, opts, offline, error);
    if (made->settings.timeout_ms)
        made->deadline_ms = now_ms + made->settings.timeout_ms;
    if (!rc)
        rc = read_exclusions(made, opts->exclude, error);
    if (!rc && offline)
        rc = add_context(made, opts, NULL, error);
    for (; !rc && cluster; cluster = cluster->next)
        rc = add_context(made, opts, cluster, error);
    if (!rc && !offline)
        rc = watch_changed_kinds(made, error);
    if (rc)
        ksettle__engine_free(made);
    else
        *engine = made;
    return rc;
}

int ksettle__engine_judge(const ksettle_gate_opts *opts, ksettle__engine **engine,
                          ksettle_error **error)
{
    ksettle_gate_opts own = *opts;
    own.mode = KSETTLE_GATE_ONCE;
    ksettle__engine *made;
    const int rc = ksettle__engine_new(&own, NULL, NULL, NULL, 0, &made, error);
    if (rc)
        return rc;
    made->coverage = KSETTLE__COVERAGE_FULL;
    made->synced = made->fresh = made->health.covered = made->contexts->covered = true;
    ksettle__decide(made);
    ksettle__engine_stop(made);
    if (made->out_of_memory) {
        ksettle__engine_free(made);
        return KSETTLE__NOMEM(error);
    }
    *engine = made;
    return 0;
}

bool ksettle__engine_is_done(const ksettle__engine *engine)
{
    return engine->phase == KSETTLE__DONE;
}

void *ksettle__engine_arg(const ksettle__engine *engine)
{
    return engine->arg;
}
