/* The life of a gate: its start, its one timer, its end and its close. */
#include "gate/gate.h"

#include "base/error.h"
#include "base/options.h"

#include <stdlib.h>

enum {
    LINGER_MS = 2000,
    ONCE_CAUSES_MS = 5000,
};

uint64_t ksettle__gate_now(const ksettle_gate *gate)
{
    return uv_now(gate->timer.loop);
}

static void destroy(ksettle_gate *gate)
{
    ksettle__inquiry_free(gate);
    ksettle__sources_free(&gate->sources);
    ksettle__ledger_free(&gate->ledger);
    ksettle__gate_free_notices(gate);
    ksettle__vector_free(&gate->log_reads);
    ksettle_error_free(gate->error);
    free(gate->missing_rule);
    free(gate);
}

void ksettle__gate_release(ksettle_gate *gate)
{
    if (--gate->holds == 0)
        destroy(gate);
}

static void on_timer_closed(uv_handle_t *timer)
{
    ksettle__gate_release(timer->data);
}

static void stop_work(ksettle_gate *gate, ksettle__phase phase)
{
    gate->phase = phase;
    uv_timer_stop(&gate->timer);
    ksettle__sources_stop(&gate->sources);
    ksettle__inquiry_stop(gate);
    ksettle__logs_cancel(gate);
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (!gate || gate->phase == KSETTLE__PHASE_CLOSED)
        return;
    if (!gate->client) {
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

static void on_ledger_event(ksettle__ledger *ledger, const ksettle_event *event)
{
    ksettle_gate *gate = KSETTLE__CONTAINER(ledger, ksettle_gate, ledger);
    if (gate->phase >= KSETTLE__PHASE_DONE)
        return;
    if (event->type == KSETTLE_EVENT_ADDED && ledger->selects)
        ksettle__taps_recall(gate, event->item);
    if (event->type <= KSETTLE_EVENT_DELETED)
        ksettle__inquiry_review(gate, event->item);
    if (gate->on_event)
        gate->on_event(gate, event, gate->arg);
}

static void set_error(ksettle_gate *gate, ksettle_error *error)
{
    gate->error = error;
    ksettle__ledger_end(&gate->ledger, KSETTLE_OUTCOME_ERROR, "%s", ksettle_error_message(error));
}

void ksettle__gate_fail(ksettle_gate *gate, ksettle_error *error)
{
    if (gate->ledger.ended)
        ksettle_error_free(error);
    else
        set_error(gate, error);
}

/* A deadline that finds the cluster out of reach says nothing about the targets. */
static void blame_cluster(ksettle_gate *gate)
{
    const ksettle_error *error = ksettle_gate_error(gate);
    const char *deadline = "still failing at the deadline";
    if (error && !ksettle__error_is_absence(error))
        set_error(gate, ksettle__error_like(error, "%s: %s", deadline, error->message));
    else if (!error && !ksettle__sources_had_contact(&gate->sources))
        set_error(gate, ksettle__error_new(KSETTLE_ETIMEDOUT, "no answer from %s by the deadline",
                                           ksettle_client_server(gate->client)));
}

static void begin_ending(ksettle_gate *gate, uint64_t now_ms)
{
    const ksettle__ledger *ledger = &gate->ledger;
    if (ledger->outcome == KSETTLE_OUTCOME_TIMEOUT && ledger->sight == KSETTLE__SIGHT_NONE)
        blame_cluster(gate);
    if (ledger->outcome == KSETTLE_OUTCOME_ERROR && !gate->error)
        gate->error = ksettle__error_nomem();
    const bool explain =
        ledger->settings.mode == KSETTLE_GATE_WAIT && ledger->settings.finds_causes &&
        (ledger->outcome == KSETTLE_OUTCOME_FAILED || ledger->outcome == KSETTLE_OUTCOME_TIMEOUT);
    ksettle__sources_stop(&gate->sources);
    ksettle__inquiry_wake_movers(gate);
    gate->phase = explain ? KSETTLE__PHASE_GATHERING : KSETTLE__PHASE_READING;
    gate->linger_until_ms = now_ms + LINGER_MS;
}

/* Each phase returns when it must next be woken. */
static uint64_t run(ksettle_gate *gate, uint64_t now_ms)
{
    ksettle__ledger *ledger = &gate->ledger;
    const bool hurried = ledger->settings.mode == KSETTLE_GATE_ONCE && gate->surveyed &&
                         !ledger->settings.until_drained;
    ledger->findings_pending =
        ksettle__inquiry_pending(gate) && !(hurried && now_ms >= gate->linger_until_ms);
    const ksettle__decision decision = ksettle__ledger_decide(ledger, now_ms);
    if (gate->phase != KSETTLE__PHASE_RUNNING)
        return KSETTLE__NO_TIME;
    if (ledger->ended) {
        begin_ending(gate, now_ms);
    } else if (decision.relist) {
        ksettle__sources_relist(&gate->sources);
        ksettle__inquiry_relist(gate);
        if (ksettle__sources_confirmed(&gate->sources) && ksettle__inquiry_confirmed(gate)) {
            ksettle__ledger_confirm(ledger); /* an empty shard has nothing to list */
            return now_ms;
        }
    }
    const uint64_t wake_ms = KSETTLE__MIN(decision.wake_ms, gate->sources.retry_ms);
    return hurried && now_ms < gate->linger_until_ms ? KSETTLE__MIN(wake_ms, gate->linger_until_ms)
                                                     : wake_ms;
}

static uint64_t gather(ksettle_gate *gate, uint64_t now_ms)
{
    const uint64_t until_ms = gate->linger_until_ms - LINGER_MS / 2;
    if (ksettle__inquiry_pending(gate) && now_ms < until_ms)
        return until_ms;
    gate->phase = KSETTLE__PHASE_READING;
    gate->linger_until_ms = now_ms + LINGER_MS;
    ksettle__inquiry_stop(gate);
    ksettle__logs_start(gate);
    return KSETTLE__NO_TIME;
}

static uint64_t finish(ksettle_gate *gate, uint64_t now_ms)
{
    if (gate->log_reads.count && now_ms < gate->linger_until_ms)
        return gate->linger_until_ms;
    stop_work(gate, KSETTLE__PHASE_DONE);
    if (gate->on_done)
        gate->on_done(gate, gate->ledger.outcome, gate->arg);
    return KSETTLE__NO_TIME;
}

static void on_timer(uv_timer_t *timer)
{
    ksettle_gate *gate = timer->data;
    gate->wake_ms = KSETTLE__NO_TIME;
    if (gate->phase == KSETTLE__PHASE_RUNNING)
        ksettle__sources_retry(gate);
    if (gate->phase <= KSETTLE__PHASE_GATHERING)
        ksettle__inquiry_work(gate);
    ksettle__gate_survey(gate);
}

/* A timer that is early does no harm, and one with no delay could starve the loop. */
static void wake_by(ksettle_gate *gate, uint64_t wake_ms, uint64_t now_ms)
{
    if (wake_ms >= gate->wake_ms)
        return;
    gate->wake_ms = wake_ms;
    uv_timer_start(&gate->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

void ksettle__gate_advance(ksettle_gate *gate)
{
    const uint64_t now_ms = ksettle__gate_now(gate);
    uint64_t wake_ms = KSETTLE__NO_TIME;
    if (gate->phase == KSETTLE__PHASE_RUNNING)
        wake_ms = run(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_GATHERING)
        wake_ms = gather(gate, now_ms);
    if (gate->phase == KSETTLE__PHASE_READING)
        wake_ms = finish(gate, now_ms);
    if (gate->phase < KSETTLE__PHASE_DONE)
        wake_by(gate, KSETTLE__MIN(wake_ms, ksettle__inquiry_wake_ms(gate)), now_ms);
}

static void tell_freshness(ksettle_gate *gate, bool fresh)
{
    if (gate->fresh == fresh)
        return;
    const bool first = !gate->synced;
    gate->fresh = fresh;
    gate->synced = true;
    if (fresh) {
        ksettle__ledger_tell(&gate->ledger, first ? KSETTLE_EVENT_SYNCED : KSETTLE_EVENT_FRESH,
                             NULL, NULL);
        return;
    }
    const ksettle_error *error = ksettle_gate_error(gate);
    ksettle__ledger_tell(&gate->ledger, KSETTLE_EVENT_STALE, NULL,
                         error ? error->message : "contact with the cluster was lost");
}

static void end_first_survey(ksettle_gate *gate)
{
    char lack[KSETTLE__SENTENCE_SIZE];
    gate->surveyed = true;
    gate->linger_until_ms = ksettle__gate_now(gate) + ONCE_CAUSES_MS;
    if (gate->ledger.settings.mode != KSETTLE_GATE_ONCE &&
        gate->ledger.sight == KSETTLE__SIGHT_FULL &&
        ksettle__ledger_lacks(&gate->ledger, lack, sizeof lack))
        ksettle__gate_notice(gate, "%s yet", lack);
}

/* What pods did during a break has yet to be counted when their cache turns fresh. */
static bool is_recounting(const ksettle_gate *gate)
{
    return gate->ledger.settings.until_drained && gate->ledger.findings_stale &&
           !ksettle__ring_empty(&gate->inquiry.due);
}

void ksettle__gate_survey(ksettle_gate *gate)
{
    ksettle__ledger *ledger = &gate->ledger;
    if (gate->phase == KSETTLE__PHASE_RUNNING && !ledger->ended) {
        ksettle__sight sight = ksettle__sources_sight(gate);
        ledger->findings_stale = ksettle__inquiry_stale(gate) || is_recounting(gate);
        if (ledger->findings_stale && ledger->settings.until_drained)
            sight = KSETTLE__SIGHT_NONE;
        ksettle__ledger_set_sight(ledger, sight, ksettle__gate_now(gate));
        if (ksettle__sources_confirmed(&gate->sources) && ksettle__inquiry_confirmed(gate))
            ksettle__ledger_confirm(ledger);
        tell_freshness(gate, sight == KSETTLE__SIGHT_FULL);
        if (sight != KSETTLE__SIGHT_NONE && !gate->surveyed)
            end_first_survey(gate);
    }
    ksettle__gate_advance(gate);
}

static int create(const ksettle_gate_opts *opts, uint64_t now_ms, ksettle_gate **out,
                  ksettle_error **error)
{
    ksettle_gate *gate = calloc(1, sizeof *gate);
    if (!gate)
        return KSETTLE__NOMEM(error);
    ksettle__inquiry_init(&gate->inquiry);
    const int rc = ksettle__ledger_init(&gate->ledger, opts, now_ms, error);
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
    if ((rc = ksettle__ledger_add_targets(&made->ledger, &own, ksettle_client_namespace(client),
                                          error)) ||
        (rc = ksettle__child_attach(client, &made->child, on_client_closed, error))) {
        destroy(made);
        return rc;
    }
    made->client = client;
    made->holds = 1;
    made->wake_ms = KSETTLE__NO_TIME;
    uv_timer_init(loop, &made->timer);
    made->timer.data = made;
    if ((rc = ksettle__sources_start(made, &own, error))) {
        ksettle_gate_close(made);
        return rc;
    }
    made->ledger.tell = on_ledger_event;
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
    if (rc || (rc = create(&own, 0, &made, error)))
        return rc;
    if (!(rc = ksettle__ledger_add_objects(&made->ledger, &own, error))) {
        ksettle__ledger_set_sight(&made->ledger, KSETTLE__SIGHT_FULL, 0);
        ksettle__ledger_decide(&made->ledger, 0);
        if (made->ledger.out_of_memory)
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
