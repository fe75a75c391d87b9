/*
 * Carries runs out: sends what each asks for, starts its gates, and gives its key back to the
 * schedule. A run is open from its start until it has no step left, and is then ended here.
 */
#include "base/error.h"
#include "base/metrics.h"
#include "client/runtime/child.h"
#include "client/runtime/reply.h"
#include "gate/sharing.h"
#include "operator/controller.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    /* A gate's own watches see only its pods. It takes several gates to pay for a namespace's. */
    GATES_APART = 2,
    GATE_PAUSE_MS = 30000,
};

/* A run, with what it takes to carry it out. */
typedef struct open_run {
    ksettle_run run; /* first, as the run frees it */
    ksettle_controller *controller;
    ksettle__key *key; /* NULL once the run has ended */
    ksettle__ring link;
    ksettle__ring awake_link;
    ksettle_request *request;
    uint64_t started_ms;
    uint64_t timed_from_ms; /* the start, or the end of its last gate */
    bool gated;             /* when the time-outs were last looked at */
    uint64_t started_ns;    /* the loop's clock would miss the time of the reconcile function */
} open_run;

static open_run *open_of(ksettle_run *run)
{
    return KSETTLE__CONTAINER(run, open_run, run);
}

/* What a run asks of its host */

static int start_gate(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_gate **gate,
                      ksettle_error **error)
{
    ksettle_controller *controller = open_of(run)->controller;
    const int rc = ksettle_gate_start(controller->client, opts, gate, error);
    if (rc != 0)
        return rc;
    controller->gates.pause_at_ms = ksettle__controller_now_ms(controller) + GATE_PAUSE_MS;
    if (++controller->gates.count > GATES_APART)
        ksettle__gate_share_watches(*gate, &controller->gates.shared);
    return 0;
}

static const ksettle__resource *find_resource(const ksettle_run *run, const char *name)
{
    return ksettle__resource_find(((const open_run *)run)->controller->client, name);
}

static bool may_act(const ksettle_run *run)
{
    return ksettle__controller_may_act(((const open_run *)run)->controller);
}

static void wake(ksettle_run *run)
{
    open_run *open = open_of(run);
    assert(open->key);
    if (!ksettle__ring_empty(&open->awake_link))
        return;
    ksettle__ring_append(&open->controller->awake, &open->awake_link);
    ksettle__controller_wake(open->controller);
}

static void note_effect(ksettle_run *run, const ksettle__effect *effect)
{
    ksettle__key_await(open_of(run)->key, &run->context->caches, effect);
}

static bool record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message)
{
    return ksettle__events_add(open_of(run)->controller, run->object, severity, reason, message);
}

static void destroy(ksettle__run_context *context)
{
    free(KSETTLE__CONTAINER(context, ksettle_controller, context));
}

const ksettle__run_host ksettle__controller_run_host = {
    .find_resource = find_resource,
    .record_event = record_event,
    .start_gate = start_gate,
    .destroy = destroy,
    .may_act = may_act,
    .wake = wake,
    .note_effect = note_effect,
};

/* From a run's start to its end */

void ksettle__runs_start(ksettle_controller *controller, ksettle__key *key)
{
    assert(controller->state == KSETTLE__CONTROLLER_RUNNING && key->work.running);
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    open_run *open = ksettle__run_new(&controller->context, sizeof *open, key->work.ns,
                                      key->work.name, &key->memos, key->work.failures);
    if (!open) {
        ksettle__schedule_finish(&controller->schedule, key, KSETTLE__FAILED, KSETTLE__NEVER,
                                 now_ms);
        return;
    }
    open->controller = controller;
    open->key = key;
    open->started_ms = now_ms;
    open->timed_from_ms = now_ms;
    open->started_ns = uv_hrtime();
    ksettle__ring_init(&open->awake_link);
    ksettle__ring_append(&controller->runs, &open->link);
    ksettle__run_begin(&open->run);
}

static void cut_off(open_run *open, ksettle_error *error)
{
    if (open->run.state < KSETTLE__RUN_CUT_OFF && (open->request || open->run.holds > 0))
        ksettle__election_note_abandoned_write(&open->controller->follower);
    ksettle_request_cancel(open->request);
    open->request = NULL;
    ksettle__run_cut_off(&open->run, error);
}

void ksettle__runs_cut_off(ksettle_controller *controller, const char *why)
{
    KSETTLE__RING_EACH (node, &controller->runs)
        cut_off(KSETTLE__CONTAINER(node, open_run, link),
                ksettle__error_new(KSETTLE_ECANCELED, "%s", why));
}

uint64_t ksettle__runs_time_out(ksettle_controller *controller, uint64_t now_ms)
{
    const uint32_t timeout_ms = controller->context.opts.run_timeout_ms;
    uint64_t next_ms = KSETTLE__NEVER;
    KSETTLE__RING_EACH (node, &controller->runs) {
        open_run *open = KSETTLE__CONTAINER(node, open_run, link);
        /* A gate has a time-out of its own, and must live to report it. */
        if (open->gated) {
            open->timed_from_ms = now_ms;
            controller->gates.pause_at_ms = now_ms + GATE_PAUSE_MS;
        }
        open->gated = ksettle__run_awaits_gate(&open->run);
        if (open->gated || open->run.state >= KSETTLE__RUN_CUT_OFF)
            continue;
        if (open->timed_from_ms + timeout_ms > now_ms) {
            next_ms = KSETTLE__MIN(next_ms, open->timed_from_ms + timeout_ms);
            continue;
        }
        controller->context.stats.runs_timed_out++;
        cut_off(open,
                ksettle__error_new(KSETTLE_ETIMEDOUT, "the run was still open after %" PRIu32 " ms",
                                   timeout_ms));
    }
    if (now_ms < controller->gates.pause_at_ms)
        return KSETTLE__MIN(next_ms, controller->gates.pause_at_ms);
    controller->gates.count = 0;
    ksettle__shared_watches_close(&controller->gates.shared);
    return next_ms;
}

void ksettle__runs_note_change(ksettle_controller *controller)
{
    KSETTLE__RING_EACH (node, &controller->runs) {
        open_run *open = KSETTLE__CONTAINER(node, open_run, link);
        if (!ksettle__ring_empty(&open->run.gates))
            wake(&open->run);
    }
}

uint64_t ksettle__runs_oldest_ms(const ksettle_controller *controller)
{
    if (ksettle__ring_empty(&controller->runs))
        return 0;
    const open_run *oldest = KSETTLE__CONTAINER(controller->runs.next, open_run, link);
    return ksettle__controller_now_ms(controller) - oldest->started_ms;
}

static void detach(open_run *open)
{
    assert(open->key && !open->request);
    ksettle__ring_remove(&open->link);
    ksettle__ring_remove(&open->awake_link);
    open->key = NULL;
}

void ksettle__runs_discard(ksettle_controller *controller)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(&controller->runs));) {
        open_run *open = KSETTLE__CONTAINER(node, open_run, link);
        detach(open);
        ksettle__run_discard(&open->run);
    }
}

ksettle__outcome ksettle__run_outcome(const ksettle_run *run)
{
    if (!run->error)
        return KSETTLE__SUCCEEDED;
    if (run->gave_up)
        return KSETTLE__GAVE_UP;
    return KSETTLE__FAILED;
}

static void end(open_run *open)
{
    ksettle_run *run = &open->run;
    ksettle_controller_stats *stats = &run->context->stats;
    const ksettle__outcome outcome = ksettle__run_outcome(run);
    stats->runs++;
    stats->runs_failed += outcome != KSETTLE__SUCCEEDED;
    stats->retries += outcome == KSETTLE__FAILED;
    stats->requeues += outcome == KSETTLE__SUCCEEDED && run->requeue_ms != KSETTLE__NEVER;
    ksettle__histogram_observe(&stats->run_time, (double)(uv_hrtime() - open->started_ns) / 1e9);
    ksettle__schedule_finish(&open->controller->schedule, open->key, outcome, run->requeue_ms,
                             ksettle__controller_now_ms(open->controller));
    detach(open);
    ksettle__run_end(run);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    open_run *open = arg;
    open->request = NULL;
    if (ksettle__run_write_may_land(&open->run, ksettle_reply_error(reply)))
        ksettle__election_note_abandoned_write(&open->controller->follower);
    ksettle__run_answer(&open->run, reply);
}

static bool may_send(void *run)
{
    return ksettle__run_may_send(run);
}

static void send_request(open_run *open, ksettle_request_opts *request)
{
    ksettle_reply refusal = {0};
    request->on_reply = on_reply;
    request->arg = open;
    if (ksettle_request_start(open->controller->client, request, &open->request, &refusal.error) ==
        0)
        ksettle__request_guard(open->request, may_send, &open->run);
    else
        ksettle__run_answer(&open->run, &refusal);
    ksettle_error_free(refusal.error);
}

bool ksettle__runs_step(ksettle_controller *controller)
{
    ksettle__ring *node = ksettle__ring_shift(&controller->awake);
    if (!node)
        return false;
    open_run *open = KSETTLE__CONTAINER(node, open_run, awake_link);
    if (open->run.state < KSETTLE__RUN_CUT_OFF && !ksettle__controller_may_act(controller))
        cut_off(open, ksettle__error_new(KSETTLE_ECANCELED, "the lease was lost"));
    ksettle_request_opts request;
    const ksettle__run_step step = ksettle__run_next(&open->run, &request);
    if (step == KSETTLE__STEP_SEND)
        send_request(open, &request);
    else if (step == KSETTLE__STEP_DONE)
        end(open);
    return true;
}
