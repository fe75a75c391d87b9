/* The life of a gate: its start, its one timer, its end and its close. */
#include "gate/gate.h"

#include "base/error.h"
#include "base/options.h"
#include "gate/cluster/log_streams.h"
#include "gate/engine/explain.h"
#include "gate/engine/targets.h"
#include "gate/logs.h"
#include "gate/wiring.h"

#include <assert.h>
#include <stdlib.h>

enum {
    LINGER_MS = 2000,
    ONCE_CAUSES_MS = 5000,
};

static ksettle_gate *gate_of(ksettle__cluster *cluster)
{
    return KSETTLE__CONTAINER(cluster, ksettle_gate, cluster);
}

static void destroy(ksettle_gate *gate)
{
    ksettle__tracker_free(&gate->tracker);
    ksettle__cluster_free(&gate->cluster);
    ksettle__engine_free(&gate->engine);
    ksettle_error_free(gate->error);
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
    gate->tracker.stopped = true;
    uv_timer_stop(&gate->timer);
    ksettle__cluster_stop(&gate->cluster);
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (!gate || gate->phase == KSETTLE__PHASE_CLOSED)
        return;
    if (!gate->cluster.client) {
        destroy(gate);
        return;
    }
    stop_work(gate, KSETTLE__PHASE_CLOSED);
    ksettle__child_detach(&gate->child);
    uv_close((uv_handle_t *)&gate->timer, on_timer_closed);
}

static void on_client_closed(ksettle__child *child)
{
    ksettle_gate_close(KSETTLE__CONTAINER(child, ksettle_gate, child));
}

static void on_engine_event(ksettle__engine *engine, const ksettle_event *event)
{
    ksettle_gate *gate = KSETTLE__CONTAINER(engine, ksettle_gate, engine);
    if (gate->phase < KSETTLE__PHASE_DONE && gate->on_event)
        gate->on_event(gate, event, gate->arg);
}

static void on_judged(ksettle_item *item)
{
    ksettle__tracker_review(&KSETTLE__CONTAINER(item->kind->engine, ksettle_gate, engine)->tracker,
                            item);
}

static void on_removed(ksettle_item *item)
{
    ksettle__tracker_drop(&KSETTLE__CONTAINER(item->kind->engine, ksettle_gate, engine)->tracker,
                          item);
}

static void set_error(ksettle_gate *gate, ksettle_error *error)
{
    gate->error = error;
    ksettle__engine_end(&gate->engine, KSETTLE_OUTCOME_ERROR, "%s", ksettle_error_message(error));
}

static void on_failure(ksettle__cluster *cluster, ksettle_error *error)
{
    if (gate_of(cluster)->engine.ended)
        ksettle_error_free(error);
    else
        set_error(gate_of(cluster), error);
}

/* A deadline that finds the cluster out of reach says nothing about the targets. */
static void blame_cluster(ksettle_gate *gate)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    const char *deadline = "still failing at the deadline";
    if (error && !ksettle__error_is_absence(error))
        set_error(gate, ksettle__error_like(error, "%s: %s", deadline, error->message));
    else if (!error && !ksettle__cluster_had_contact(&gate->cluster))
        set_error(gate, ksettle__error_new(KSETTLE_ETIMEDOUT, "no answer from %s by the deadline",
                                           ksettle_client_server(gate->cluster.client)));
}

static void begin_ending(ksettle_gate *gate, uint64_t now_ms)
{
    const ksettle__engine *engine = &gate->engine;
    if (engine->outcome == KSETTLE_OUTCOME_TIMEOUT && engine->coverage == KSETTLE__COVERAGE_NONE)
        blame_cluster(gate);
    if (engine->outcome == KSETTLE_OUTCOME_ERROR && !gate->error)
        gate->error = ksettle__error_nomem();
    const bool explain =
        engine->settings.mode == KSETTLE_GATE_WAIT && engine->settings.finds_causes &&
        (engine->outcome == KSETTLE_OUTCOME_FAILED || engine->outcome == KSETTLE_OUTCOME_TIMEOUT);
    ksettle__cluster_stop_targets(&gate->cluster);
    ksettle__tracker_recheck(&gate->tracker, KSETTLE__NO_TIME);
    gate->phase = explain ? KSETTLE__PHASE_GATHERING : KSETTLE__PHASE_READING;
    gate->tracker.stopped = !explain;
    gate->linger_until_ms = now_ms + LINGER_MS;
    ksettle__engine_announce(&gate->engine);
}

static void emit_freshness(ksettle_gate *gate, bool fresh)
{
    if (gate->fresh == fresh || (!gate->synced && gate->engine.unannounced))
        return;
    const bool first = !gate->synced;
    gate->fresh = fresh;
    gate->synced = gate->cluster.synced = true;
    if (fresh) {
        ksettle__engine_emit(&gate->engine, first ? KSETTLE_EVENT_SYNCED : KSETTLE_EVENT_FRESH,
                             NULL, NULL);
        return;
    }
    const ksettle_error *error = ksettle_gate_error(gate);
    ksettle__engine_emit(&gate->engine, KSETTLE_EVENT_STALE, NULL,
                         error ? error->message : "contact with the cluster was lost");
}

/* Tells the engine how the watches stand. */
static void check_health(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__engine *engine = &gate->engine;
    const ksettle__cluster_health health = ksettle__cluster_get_health(&gate->cluster);
    const bool drains = ksettle__settings_need_reports(&engine->settings);
    engine->watch_count = gate->cluster.target_watches.count;
    /* What pods did during a break has yet to be counted when their cache turns fresh. */
    engine->reports_stale =
        health.pods_stale || (engine->reports_stale && !ksettle__ring_empty(&gate->tracker.due));
    ksettle__coverage coverage =
        health.partial ? KSETTLE__COVERAGE_PARTIAL : KSETTLE__COVERAGE_FULL;
    if (health.blind || (drains && engine->reports_stale))
        coverage = KSETTLE__COVERAGE_NONE;
    ksettle__engine_set_coverage(engine, coverage, now_ms);
    if (!health.unconfirmed)
        ksettle__engine_confirm(engine);
    emit_freshness(gate, coverage == KSETTLE__COVERAGE_FULL);
    if (coverage == KSETTLE__COVERAGE_NONE || gate->listed)
        return;

    char lack[KSETTLE__SENTENCE_SIZE];
    gate->listed = true;
    gate->tracker.worked_ms = now_ms;
    if (engine->settings.mode != KSETTLE_GATE_ONCE && coverage == KSETTLE__COVERAGE_FULL &&
        ksettle__engine_lacks(engine, lack, sizeof lack))
        ksettle__engine_notice(engine, "%s yet", lack);
}

/* Each phase returns when it must next be woken. */
static uint64_t run(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__engine *engine = &gate->engine;
    uint64_t patience_ms = KSETTLE__NO_TIME;
    engine->reports_pending = ksettle__tracker_pending(&gate->tracker);
    /* A gate that judges once waits for causes only while they are coming. */
    if (engine->reports_pending && engine->settings.mode == KSETTLE_GATE_ONCE && gate->listed &&
        !ksettle__settings_need_reports(&engine->settings)) {
        patience_ms = gate->tracker.worked_ms + ONCE_CAUSES_MS;
        if (now_ms >= patience_ms)
            patience_ms = ksettle__pod_watches_progress_ms(&gate->cluster) + ONCE_CAUSES_MS;
        engine->reports_pending = now_ms < patience_ms;
    }
    const ksettle__decision decision = ksettle__engine_decide(engine, now_ms);
    if (gate->phase != KSETTLE__PHASE_RUNNING)
        return KSETTLE__NO_TIME;
    if (engine->ended) {
        begin_ending(gate, now_ms);
    } else if (decision.confirm) {
        ksettle__cluster_confirm(&gate->cluster);
        if (!ksettle__cluster_get_health(&gate->cluster).unconfirmed)
            return now_ms; /* an empty shard has nothing to confirm */
    }
    return KSETTLE__MIN(decision.wake_ms, patience_ms);
}

static uint64_t gather(ksettle_gate *gate, uint64_t now_ms)
{
    const uint64_t until_ms = gate->linger_until_ms - LINGER_MS / 2;
    uint64_t busy_ms = ksettle__log_streams_busy_until(&gate->cluster);
    if (ksettle__tracker_pending(&gate->tracker))
        busy_ms = KSETTLE__NO_TIME;
    if (now_ms < KSETTLE__MIN(until_ms, busy_ms))
        return KSETTLE__MIN(until_ms, busy_ms);
    gate->phase = KSETTLE__PHASE_READING;
    gate->linger_until_ms = now_ms + LINGER_MS;
    gate->tracker.stopped = true;
    ksettle__read_last_logs(&gate->cluster, &gate->engine);
    return KSETTLE__NO_TIME;
}

static uint64_t finish(ksettle_gate *gate, uint64_t now_ms)
{
    uint64_t until_ms = gate->linger_until_ms;
    if (!gate->cluster.log_reads.count)
        until_ms = KSETTLE__MIN(until_ms, ksettle__log_streams_busy_until(&gate->cluster));
    if (now_ms < until_ms)
        return until_ms;
    stop_work(gate, KSETTLE__PHASE_DONE);
    if (gate->on_done)
        gate->on_done(gate, gate->engine.outcome, gate->arg);
    return KSETTLE__NO_TIME;
}

static void on_timer(uv_timer_t *timer);

/* A timer that is early does no harm, and one with no delay could starve the loop. */
static void wake_by(ksettle_gate *gate, uint64_t wake_ms, uint64_t now_ms)
{
    if (wake_ms >= gate->wake_ms)
        return;
    gate->wake_ms = wake_ms;
    uv_timer_start(&gate->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

/* Each callback from the loop ends here. The user may close the gate at any event on the way. */
static void advance(ksettle__cluster *cluster)
{
    ksettle_gate *gate = gate_of(cluster);
    const uint64_t now_ms = uv_now(gate->timer.loop);
    uint64_t wake_ms = KSETTLE__NO_TIME;
    if (gate->phase == KSETTLE__PHASE_RUNNING && !gate->engine.ended)
        check_health(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_RUNNING)
        wake_ms = run(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_GATHERING)
        wake_ms = gather(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_READING)
        wake_ms = finish(gate, now_ms);
    wake_ms = KSETTLE__MIN(wake_ms, ksettle__cluster_wake_ms(cluster));
    if (gate->phase < KSETTLE__PHASE_DONE)
        wake_by(gate, KSETTLE__MIN(wake_ms, ksettle__tracker_wake_ms(&gate->tracker)), now_ms);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle_gate *gate = timer->data;
    gate->wake_ms = KSETTLE__NO_TIME;
    gate->cluster.health_known = false; /* the process may have been stopped for a while */
    ksettle__cluster_work(&gate->cluster);
    ksettle__tracker_work(&gate->tracker);
    advance(&gate->cluster);
}

static void on_pod_change(const ksettle__pod_watch *watch, const ksettle_object *object)
{
    ksettle__tracker_wake(&gate_of(watch->watch.cluster)->tracker, watch, object);
}

static bool is_item(ksettle__cluster *cluster, const char *ns, const char *name)
{
    return ksettle__engine_find(&gate_of(cluster)->engine, NULL, ns, name) != NULL;
}

static void on_gap(ksettle__cluster *cluster)
{
    ksettle__engine_see_gap(&gate_of(cluster)->engine, ksettle__cluster_now(cluster));
}

static void on_log(ksettle__cluster *cluster, const ksettle__log_source *source, const char *line)
{
    ksettle__engine *engine = &gate_of(cluster)->engine;
    on_engine_event(engine, &(ksettle_event){.type = KSETTLE_EVENT_LOG,
                                             .item = ksettle__engine_find(engine, source->kind,
                                                                          source->ns, source->item),
                                             .message = line,
                                             .pod = source->pod,
                                             .container = source->container});
}

static void on_wake(ksettle__cluster *cluster)
{
    if (gate_of(cluster)->phase < KSETTLE__PHASE_DONE)
        wake_by(gate_of(cluster), 0, ksettle__cluster_now(cluster));
}

static void on_notice(ksettle__cluster *cluster, const char *line)
{
    ksettle__engine_notice(&gate_of(cluster)->engine, "%s", line);
}

static void connect_cluster(ksettle_gate *gate, ksettle_client *client)
{
    static const ksettle__cluster_handler handler = {
        .on_resolved = ksettle__wiring_on_resolved,
        .on_absence = ksettle__wiring_on_absence,
        .on_seen = ksettle__wiring_on_seen,
        .on_deleted = ksettle__wiring_on_deleted,
        .on_listed = ksettle__wiring_on_listed,
        .on_pod_change = on_pod_change,
        .is_item = is_item,
        .on_gap = on_gap,
        .on_log = on_log,
        .on_wake = on_wake,
        .on_notice = on_notice,
        .on_failure = on_failure,
        .on_turn_end = advance,
    };
    const ksettle__engine *engine = &gate->engine;
    gate->cluster =
        (ksettle__cluster){.client = client,
                           .handler = &handler,
                           .mode = engine->settings.mode,
                           .until_deleted = engine->settings.until_deleted,
                           .until_drained = engine->settings.until_drained,
                           .needs_reports = ksettle__settings_need_reports(&engine->settings),
                           .checks_uptime = engine->settings.min_uptime_ms > 0,
                           .streams_logs = engine->settings.streams_logs,
                           .gains_items = engine->selects,
                           .ns = engine->ns,
                           .label_selector = engine->label_selector,
                           .field_selector = engine->field_selector,
                           .shard = engine->settings.shard,
                           .shard_count = engine->settings.shard_count};
}

static int create(const ksettle_gate_opts *opts, uint64_t now_ms, ksettle_gate **out,
                  ksettle_error **error)
{
    ksettle_gate *gate = calloc(1, sizeof *gate);
    if (!gate)
        return KSETTLE__NOMEM(error);
    ksettle__tracker_init(&gate->tracker, &gate->engine, &gate->cluster);
    const int rc = ksettle__engine_init(&gate->engine, opts, now_ms, error);
    if (rc)
        destroy(gate);
    else
        *out = gate;
    return rc;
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
    int rc;
    if ((rc = ksettle__options_read(&own, sizeof own, opts, error)) ||
        (rc = create(&own, uv_now(loop), &made, error)))
        return rc;
    if ((rc = ksettle__engine_add_targets(&made->engine, &own, ksettle_client_namespace(client),
                                          error)) ||
        (rc = ksettle__child_attach(client, &made->child, on_client_closed, error))) {
        destroy(made);
        return rc;
    }
    connect_cluster(made, client);
    made->wake_ms = KSETTLE__NO_TIME;
    uv_timer_init(loop, &made->timer);
    made->timer.data = made;
    if ((rc = ksettle__wiring_start(&made->engine, &made->cluster, own.revision, error))) {
        ksettle_gate_close(made);
        return rc;
    }
    made->engine.emit = on_engine_event;
    made->engine.on_judged = on_judged;
    made->engine.on_removed = on_removed;
    made->on_event = own.on_event;
    made->on_done = own.on_done;
    made->arg = own.arg;
    wake_by(made, 0, uv_now(loop));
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
    if (rc || (rc = create(&own, 0, &made, error)))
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
