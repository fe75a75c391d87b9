/* The life of a gate: its start, its one timer, its end and its close. */
#include "gate/gate.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "gate/cluster/logs.h"
#include "gate/engine/explain.h"
#include "gate/engine/inventory.h"
#include "gate/engine/targets.h"
#include "gate/logs.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LINGER_MS = 2000,
    ONCE_CAUSES_MS = 5000,
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is a declarator */
#define EACH_CLUSTER(each, gate)                                                                   \
    for (ksettle__wiring *each = (gate)->clusters;                                                 \
         each < (gate)->clusters + (gate)->cluster_count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static ksettle_gate *gate_of(const ksettle__wiring *wiring)
{
    return KSETTLE__CONTAINER(wiring->context->engine, ksettle_gate, engine);
}

static void destroy(ksettle_gate *gate)
{
    EACH_CLUSTER (each, gate)
        ksettle__wiring_free(each);
    ksettle__engine_free(&gate->engine);
    free(gate);
}

static void on_timer_closed(uv_handle_t *timer)
{
    destroy(timer->data);
}

static void stop_work(ksettle_gate *gate, ksettle__phase phase)
{
    assert(phase > gate->phase);
    gate->phase = phase;
    uv_timer_stop(&gate->timer);
    EACH_CLUSTER (each, gate) {
        each->tracker.stopped = true;
        ksettle__cluster_stop(&each->cluster);
    }
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (!gate || gate->phase == KSETTLE__PHASE_CLOSED)
        return;
    if (!gate->timer.loop) {
        destroy(gate);
        return;
    }
    stop_work(gate, KSETTLE__PHASE_CLOSED);
    EACH_CLUSTER (each, gate) {
        ksettle__child_detach(&each->child);
        each->context->find_resource = NULL; /* the client may be next to go */
    }
    uv_close((uv_handle_t *)&gate->timer, on_timer_closed);
}

static void on_client_closed(ksettle__child *child)
{
    ksettle_gate_close(gate_of(KSETTLE__CONTAINER(child, ksettle__wiring, child)));
}

static void on_engine_event(ksettle__engine *engine, const ksettle_event *event)
{
    ksettle_gate *gate = KSETTLE__CONTAINER(engine, ksettle_gate, engine);
    if (gate->phase < KSETTLE__PHASE_DONE && gate->on_event)
        gate->on_event(gate, event, gate->arg);
}

/* A deadline that finds a cluster out of reach says nothing about the targets. */
static void blame_cluster(const ksettle__wiring *wiring)
{
    const ksettle__cluster *cluster = &wiring->cluster;
    const ksettle_error *error = ksettle__cluster_error(cluster);
    ksettle_error *blame = NULL;
    if (error && !ksettle__error_is_absence(error))
        blame = ksettle__error_like(error, "still failing at the deadline: %s", error->message);
    else if (!error && !ksettle__cluster_had_contact(cluster))
        blame = ksettle__error_new(KSETTLE_ETIMEDOUT, "no answer from %s by the deadline",
                                   ksettle_client_server(cluster->client));
    if (!blame)
        return;
    wiring->context->engine->ended = false;
    ksettle__engine_fail(wiring->context, blame);
}

static void begin_ending(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__engine *engine = &gate->engine;
    EACH_CLUSTER (each, gate)
        if (engine->outcome == KSETTLE_OUTCOME_TIMEOUT &&
            engine->coverage == KSETTLE__COVERAGE_NONE)
            blame_cluster(each);
    const bool explain =
        engine->settings.mode == KSETTLE_GATE_WAIT && engine->settings.finds_causes &&
        (engine->outcome == KSETTLE_OUTCOME_FAILED || engine->outcome == KSETTLE_OUTCOME_TIMEOUT);
    EACH_CLUSTER (each, gate) {
        ksettle__cluster_stop_targets(&each->cluster);
        ksettle__tracker_recheck(&each->tracker, KSETTLE__NO_TIME);
        each->tracker.stopped = !explain;
    }
    gate->phase = explain ? KSETTLE__PHASE_GATHERING : KSETTLE__PHASE_READING;
    gate->linger_until_ms = now_ms + LINGER_MS;
    ksettle__engine_announce(engine);
}

static void emit_freshness(ksettle_gate *gate, bool fresh)
{
    if (gate->fresh == fresh || (!gate->synced && gate->engine.unannounced))
        return;
    const bool first = !gate->synced;
    gate->fresh = fresh;
    gate->synced = true;
    EACH_CLUSTER (each, gate)
        each->cluster.synced = true;
    if (fresh) {
        ksettle__engine_emit(&gate->engine, first ? KSETTLE_EVENT_SYNCED : KSETTLE_EVENT_FRESH,
                             NULL, NULL);
        return;
    }
    const ksettle_error *error = ksettle_gate_error(gate);
    ksettle__engine_emit(&gate->engine, KSETTLE_EVENT_STALE, NULL,
                         error ? error->message : "contact with the cluster was lost");
}

static ksettle__cluster_health health_of(ksettle_gate *gate)
{
    ksettle__cluster_health all = {0};
    EACH_CLUSTER (each, gate) {
        const ksettle__cluster_health own = ksettle__cluster_get_health(&each->cluster);
        all.watch_count += own.watch_count;
        all.starting |= own.starting;
        all.blind |= own.blind;
        all.partial |= own.partial;
        all.unconfirmed |= own.unconfirmed;
        /* What pods did during a break has yet to be counted when their cache turns fresh. */
        all.pods_stale |= own.pods_stale ||
                          (gate->engine.reports_stale && !ksettle__ring_empty(&each->tracker.due));
        all.pods_pending |= ksettle__tracker_pending(&each->tracker);
    }
    return all;
}

/* Tells the engine how the watches stand. */
static void check_health(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__engine *engine = &gate->engine;
    const ksettle__cluster_health health = health_of(gate);
    const bool blind =
        health.blind || (health.pods_stale && ksettle__settings_need_reports(&engine->settings));
    ksettle__coverage coverage =
        health.partial ? KSETTLE__COVERAGE_PARTIAL : KSETTLE__COVERAGE_FULL;
    if (blind || health.starting)
        coverage = KSETTLE__COVERAGE_NONE;
    engine->watch_count = health.watch_count;
    engine->reports_stale = health.pods_stale;
    engine->reports_pending = health.pods_pending;
    engine->reports_due = false;
    EACH_CLUSTER (each, gate)
        engine->reports_due |= !ksettle__ring_empty(&each->tracker.due);
    ksettle__engine_set_coverage(engine, coverage, now_ms);
    if (!health.unconfirmed)
        ksettle__engine_confirm(engine);
    /* A watch that is added later, as for a new child, is no loss of contact. */
    emit_freshness(gate, !blind && !health.partial && (gate->fresh || !health.starting));
    if (coverage == KSETTLE__COVERAGE_NONE || gate->listed)
        return;

    char lack[KSETTLE__SENTENCE_SIZE];
    gate->listed = true;
    EACH_CLUSTER (each, gate)
        each->tracker.worked_ms = now_ms;
    if (engine->settings.mode != KSETTLE_GATE_ONCE && coverage == KSETTLE__COVERAGE_FULL &&
        !ksettle__engine_worst_release(engine) && ksettle__engine_lacks(engine, lack, sizeof lack))
        ksettle__engine_notice(engine, "%s yet", lack);
}

/* A gate that judges once waits for causes only while they are coming. */
static uint64_t patience_ends_ms(ksettle_gate *gate, uint64_t now_ms)
{
    const ksettle__gate_settings *settings = &gate->engine.settings;
    if (settings->mode != KSETTLE_GATE_ONCE || !gate->listed ||
        ksettle__settings_need_reports(settings))
        return KSETTLE__NO_TIME;
    uint64_t progress_ms = 0;
    EACH_CLUSTER (each, gate) {
        progress_ms = KSETTLE__MAX(progress_ms, each->tracker.worked_ms);
        if (now_ms >= progress_ms + ONCE_CAUSES_MS)
            progress_ms =
                KSETTLE__MAX(progress_ms, ksettle__pod_watches_progress_ms(&each->cluster));
    }
    return progress_ms + ONCE_CAUSES_MS;
}

/* Each phase returns when it must next be woken. */
static uint64_t run(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__engine *engine = &gate->engine;
    const uint64_t patience_ms = patience_ends_ms(gate, now_ms);
    engine->reports_pending &= now_ms < patience_ms;
    const ksettle__decision decision = ksettle__engine_decide(engine, now_ms);
    if (gate->phase != KSETTLE__PHASE_RUNNING)
        return KSETTLE__NO_TIME;
    if (engine->ended) {
        begin_ending(gate, now_ms);
    } else if (decision.confirm) {
        EACH_CLUSTER (each, gate)
            ksettle__cluster_confirm(&each->cluster);
        if (!health_of(gate).unconfirmed)
            return now_ms; /* an empty shard has nothing to confirm */
    }
    return patience_ms > now_ms ? KSETTLE__MIN(decision.wake_ms, patience_ms) : decision.wake_ms;
}

static uint64_t logs_busy_until_ms(ksettle_gate *gate)
{
    uint64_t until_ms = 0;
    EACH_CLUSTER (each, gate)
        until_ms = KSETTLE__MAX(until_ms, ksettle__logs_busy_until(&each->cluster));
    return until_ms;
}

static uint64_t gather(ksettle_gate *gate, uint64_t now_ms)
{
    uint64_t until_ms = gate->linger_until_ms - LINGER_MS / 2;
    if (!health_of(gate).pods_pending)
        until_ms = KSETTLE__MIN(until_ms, logs_busy_until_ms(gate));
    if (now_ms < until_ms)
        return until_ms;
    gate->phase = KSETTLE__PHASE_READING;
    gate->linger_until_ms = now_ms + LINGER_MS;
    EACH_CLUSTER (each, gate) {
        each->tracker.stopped = true;
        ksettle__read_last_logs(&each->cluster, each->context);
    }
    return KSETTLE__NO_TIME;
}

static uint64_t finish(ksettle_gate *gate, uint64_t now_ms)
{
    const uint64_t until_ms = KSETTLE__MIN(gate->linger_until_ms, logs_busy_until_ms(gate));
    if (now_ms < until_ms)
        return until_ms;
    stop_work(gate, KSETTLE__PHASE_DONE);
    if (gate->on_done)
        gate->on_done(gate, gate->engine.outcome, gate->arg);
    return KSETTLE__NO_TIME;
}

static void on_timer(uv_timer_t *timer);

/* A timer that is early does no harm, and one with no delay could starve the loop. */
static void wake_by(ksettle_gate *gate, uint64_t wake_ms)
{
    const uint64_t now_ms = uv_now(gate->timer.loop);
    if (gate->phase >= KSETTLE__PHASE_DONE || wake_ms >= gate->wake_ms)
        return;
    gate->wake_ms = wake_ms;
    uv_timer_start(&gate->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

/* Each callback from the loop ends here. The user may close the gate at any event on the way. */
static void advance(ksettle_gate *gate)
{
    ksettle__engine *engine = &gate->engine;
    const uint64_t now_ms = uv_now(gate->timer.loop);
    uint64_t wake_ms = KSETTLE__NO_TIME;
    ksettle_error *error = NULL;
    if (gate->phase == KSETTLE__PHASE_RUNNING && !engine->ended) {
        ksettle__inventory_sweep(engine);
        if (ksettle__wiring_meet_needs(engine, &error))
            ksettle__engine_fail(gate->clusters[0].context, error);
    }
    if (gate->phase == KSETTLE__PHASE_RUNNING && !engine->ended)
        check_health(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_RUNNING)
        wake_ms = run(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_GATHERING)
        wake_ms = gather(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_READING)
        wake_ms = finish(gate, now_ms);
    EACH_CLUSTER (each, gate) {
        wake_ms = KSETTLE__MIN(wake_ms, ksettle__cluster_wake_ms(&each->cluster));
        wake_ms = KSETTLE__MIN(wake_ms, ksettle__tracker_wake_ms(&each->tracker));
    }
    wake_by(gate, wake_ms);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle_gate *gate = timer->data;
    gate->wake_ms = KSETTLE__NO_TIME;
    ksettle__engine_emit_early_notices(&gate->engine);
    EACH_CLUSTER (each, gate) {
        each->cluster.health_known = false; /* the process may have been stopped for a while */
        ksettle__cluster_work(&each->cluster);
        int64_t server_unix_ms;
        if (!ksettle__client_server_time(each->cluster.client, &server_unix_ms))
            server_unix_ms = 0;
        ksettle__tracker_work(&each->tracker, uv_now(timer->loop), server_unix_ms);
    }
    advance(gate);
}

static void on_turn_end(ksettle__cluster *cluster)
{
    ksettle_gate *gate = gate_of(ksettle__wiring_of(cluster));
    ksettle__engine_emit_early_notices(&gate->engine);
    advance(gate);
}

static void on_wake(ksettle__cluster *cluster)
{
    wake_by(gate_of(ksettle__wiring_of(cluster)), 0);
}

static int create(const ksettle_gate_opts *opts, size_t clusters, uint64_t now_ms,
                  ksettle_gate **out, ksettle_error **error)
{
    ksettle_gate *gate = calloc(1, sizeof *gate + clusters * sizeof gate->clusters[0]);
    if (!gate)
        return KSETTLE__NOMEM(error);
    const int rc = ksettle__engine_init(&gate->engine, opts, now_ms, error);
    if (rc)
        destroy(gate);
    else
        *out = gate;
    return rc;
}

static int add_cluster(ksettle_gate *gate, const ksettle_gate_opts *opts, const char *name,
                       ksettle_client *client, ksettle_error **error)
{
    ksettle__context *context;
    const int rc = ksettle__engine_add_targets(&gate->engine, opts, name,
                                               ksettle_client_namespace(client), &context, error);
    if (rc)
        return rc;
    ksettle__wiring *wiring = &gate->clusters[gate->cluster_count++];
    ksettle__wiring_init(wiring, context, client, on_turn_end, on_wake);
    return ksettle__child_attach(client, &wiring->child, on_client_closed, error);
}

static int add_context(ksettle_gate *gate, const ksettle_gate_opts *opts,
                       const ksettle_gate_context *given, ksettle_error **error)
{
    ksettle_gate_context context;
    const int rc = ksettle__options_read(&context, sizeof context, given, error);
    if (rc)
        return rc;
    if (ksettle__text_empty(context.name) || !context.client ||
        ksettle_client_loop(context.client) != gate->timer.loop)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "each context needs a name, and a client on the gate's loop");
    return add_cluster(gate, opts, context.name, context.client, error);
}

int ksettle_gate_start(ksettle_client *client, const ksettle_gate_opts *opts, ksettle_gate **gate,
                       ksettle_error **error)
{
    ksettle_gate_opts own;
    ksettle_gate *made;
    uv_loop_t *loop = ksettle_client_loop(client);
    uv_update_time(loop);
    if (gate)
        *gate = NULL;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    size_t contexts = 0;
    while (!rc && own.contexts && own.contexts[contexts])
        contexts++;
    if (rc || (rc = create(&own, KSETTLE__MAX(contexts, 1), uv_now(loop), &made, error)))
        return rc;

    made->wake_ms = KSETTLE__NO_TIME;
    uv_timer_init(loop, &made->timer);
    made->timer.data = made;
    if (!contexts)
        rc = add_cluster(made, &own, "", client, error);
    for (size_t i = 0; !rc && i < contexts; i++)
        rc = add_context(made, &own, own.contexts[i], error);
    if (rc || (rc = ksettle__wiring_meet_needs(&made->engine, error)) ||
        (rc = ksettle__wiring_check(&made->clusters[0], error))) {
        ksettle_gate_close(made);
        return rc;
    }
    made->engine.emit = on_engine_event;
    made->on_event = own.on_event;
    made->on_done = own.on_done;
    made->arg = own.arg;
    wake_by(made, 0);
    if (gate)
        *gate = made;
    return 0;
}

int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error)
{
    ksettle_gate_opts own;
    ksettle_gate *made;
    *gate = NULL;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    own.mode = KSETTLE_GATE_ONCE;
    own.min_uptime_ms = KSETTLE_NEVER;
    if (rc || (rc = create(&own, 0, 0, &made, error)))
        return rc;
    if (!(rc = ksettle__engine_add_objects(&made->engine, &own, error))) {
        ksettle__engine_set_coverage(&made->engine, KSETTLE__COVERAGE_FULL, 0);
        ksettle__engine_decide(&made->engine, 0);
        if (made->engine.out_of_memory)
            rc = KSETTLE__NOMEM(error);
    }
    if (rc) {
        destroy(made);
        return rc;
    }
    made->phase = KSETTLE__PHASE_DONE;
    made->synced = made->fresh = true;
    *gate = made;
    return 0;
}
