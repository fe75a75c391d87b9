/*
 * Carries runs out: sends what each asks for, starts its gates, and gives its key back to the
 * schedule. A run is open from its start until it has no step left, and is then ended here.
 */
#include "base/error.h"
#include "base/metrics.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "operator/controller.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* A run, with what it takes to carry it out. */
typedef struct open_run {
    ksettle_run run; /* first, as the run frees it */
    ksettle_controller *controller;
    ksettle__key *key; /* NULL once the run has ended */
    ksettle__ring link;
    ksettle__ring awake_link;
    ksettle__ring gates;
    ksettle_request *request;
    uint64_t started_ms;
    uint64_t started_ns; /* the loop's clock would miss the time of the reconcile function */
} open_run;

/* A gate keeps its run open, and never outlives it. */
typedef struct run_gate {
    ksettle__ring link;
    open_run *open;
    ksettle_gate *gate;
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;
} run_gate;

static open_run *open_of(ksettle_run *run)
{
    return KSETTLE__CONTAINER(run, open_run, run);
}

/* Gates */

static void close_gate(run_gate *self)
{
    self->open->run.gates--;
    ksettle__ring_remove(&self->link);
    ksettle_gate_close(self->gate);
    free(self);
}

static void close_gates(open_run *open)
{
    KSETTLE__RING_EACH (node, &open->gates)
        close_gate(KSETTLE__CONTAINER(node, run_gate, link));
}

static void on_gate_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    const run_gate *self = arg;
    if (self->on_event && ksettle_run_active(&self->open->run))
        self->on_event(gate, event, self->arg);
}

/* A gate may share a cache that had yet to show the run's write. */
static const ksettle_item *find_outdated(const ksettle_run *run, const ksettle_gate *gate)
{
    const ksettle_item *item = NULL;
    while ((item = ksettle_gate_next(gate, item)))
        if (ksettle_item_object(item) && ksettle__run_has_outdated(run, ksettle_item_object(item)))
            break;
    return item;
}

static void on_gate_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    run_gate *self = arg;
    ksettle_run *run = &self->open->run;
    const ksettle_item *outdated = find_outdated(run, gate);
    /* The user may close the controller, which closes every gate that is still in the ring. */
    ksettle__ring_remove(&self->link);
    if (outdated) {
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_ECONFLICT,
                                    "the gate judged another version of %s %s than the run wrote",
                                    ksettle_item_kind(outdated), ksettle_item_name(outdated)));
    } else if (self->on_done && ksettle_run_active(run)) {
        ksettle__misread_clear();
        self->on_done(gate, outcome, self->arg);
        ksettle__run_report_misread(run);
    } else if (outcome != KSETTLE_OUTCOME_READY) {
        ksettle_run_fail(run, "%s", ksettle_gate_message(gate));
    }
    close_gate(self);
    ksettle__run_wake(run);
}

static int start_gate(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_error **error)
{
    open_run *open = open_of(run);
    ksettle_gate_opts own;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    if (rc != 0)
        return rc;
    if (own.mode == KSETTLE_GATE_WATCH)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run's gate must end, so it cannot watch");
    /* Another client would close the gate behind the run's back. */
    if (own.contexts && own.contexts[0])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run's gate cannot have contexts");
    run_gate *self = malloc(sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self =
        (run_gate){.open = open, .on_event = own.on_event, .on_done = own.on_done, .arg = own.arg};
    own.size = sizeof own;
    own.on_event = on_gate_event;
    own.on_done = on_gate_done;
    own.arg = self;
    if (ksettle__text_empty(own.ns))
        own.ns = ksettle__run_default_ns(run);
    if ((rc = ksettle_gate_start(open->controller->client, &own, &self->gate, error)) != 0) {
        free(self);
        return rc;
    }
    ksettle__ring_append(&open->gates, &self->link);
    run->gates++;
    return 0;
}

/* The rest of what a run asks of its host */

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
    open->started_ns = uv_hrtime();
    ksettle__ring_init(&open->awake_link);
    ksettle__ring_init(&open->gates);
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
    close_gates(open);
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
    KSETTLE__RING_EACH (node, &controller->runs) {
        open_run *open = KSETTLE__CONTAINER(node, open_run, link);
        if (open->started_ms + timeout_ms > now_ms)
            return open->started_ms + timeout_ms;
        if (open->run.state >= KSETTLE__RUN_CUT_OFF)
            continue;
        controller->context.stats.runs_timed_out++;
        cut_off(open,
                ksettle__error_new(KSETTLE_ETIMEDOUT, "the run was still open after %" PRIu32 " ms",
                                   timeout_ms));
    }
    return KSETTLE__NEVER;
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
    assert(open->key && !open->request && ksettle__ring_empty(&open->gates));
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

static void end(open_run *open)
{
    ksettle_run *run = &open->run;
    ksettle_controller_stats *stats = &run->context->stats;
    ksettle__outcome outcome = KSETTLE__SUCCEEDED;
    if (run->error && run->gave_up)
        outcome = KSETTLE__GAVE_UP;
    else if (run->error)
        outcome = KSETTLE__FAILED;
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
    ksettle_error *error = NULL;
    request->on_reply = on_reply;
    request->arg = open;
    if (ksettle_request_start(open->controller->client, request, &open->request, &error) == 0)
        ksettle__request_guard(open->request, may_send, &open->run);
    else
        ksettle__run_refuse(&open->run, error);
}

bool ksettle__runs_step(ksettle_controller *controller)
{
    ksettle__ring *node = ksettle__ring_shift(&controller->awake);
    if (!node)
        return false;
    open_run *open = KSETTLE__CONTAINER(node, open_run, awake_link);
    if (open->run.state < KSETTLE__RUN_CUT_OFF && !ksettle__controller_may_act(controller))
        cut_off(open, ksettle__error_new(KSETTLE_ECANCELED, "the lease was lost"));
    if (!ksettle__run_takes_writes(&open->run))
        close_gates(open);
    ksettle_request_opts request;
    const ksettle__run_step step = ksettle__run_next(&open->run, &request);
    if (step == KSETTLE__STEP_SEND)
        send_request(open, &request);
    else if (step == KSETTLE__STEP_DONE)
        end(open);
    return true;
}
