/* Carries runs out: sends what each asks for, and gives its key back to the schedule. */
#include "base/error.h"
#include "operator/controller.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static ksettle__open_run *open_of(ksettle_run *run)
{
    return KSETTLE__CONTAINER(run, ksettle__open_run, run);
}

static ksettle_controller *controller_of(const ksettle_run *run)
{
    return KSETTLE__CONTAINER(run->context, ksettle_controller, context);
}

static const ksettle_resource *find_resource(const ksettle_run *run, const char *name)
{
    return ksettle_resource_find(controller_of(run)->client, name);
}

static bool may_act(const ksettle_run *run)
{
    return ksettle__controller_may_act(controller_of(run));
}

static void wake(ksettle_run *run)
{
    ksettle__open_run *open = open_of(run);
    assert(open->key);
    if (!ksettle__ring_empty(&open->awake_link))
        return;
    ksettle__ring_append(&open->controller->awake, &open->awake_link);
    ksettle__controller_wake(open->controller);
}

static void note_effect(ksettle_run *run, const ksettle__effect *effect)
{
    ksettle__lag_add(&open_of(run)->key->lag, &run->context->caches, effect);
}

static bool record_event(ksettle_run *run, ksettle_severity severity, const char *reason,
                         const char *message)
{
    const char *type = severity == KSETTLE_SEVERITY_WARNING ? "Warning" : "Normal";
    return ksettle__recorder_add(&controller_of(run)->recorder, run->object, type, reason, message);
}

static const ksettle__logger *logger(const ksettle_run *run)
{
    return ksettle__controller_logger(controller_of(run));
}

static void destroy(ksettle_run *run)
{
    ksettle_controller *controller = controller_of(run);
    free(open_of(run));
    ksettle__controller_unref(controller);
}

const ksettle__run_host ksettle__controller_run_host = {
    .find_resource = find_resource,
    .may_act = may_act,
    .wake = wake,
    .note_effect = note_effect,
    .record_event = record_event,
    .start_gate = ksettle__gates_start,
    .logger = logger,
    .destroy = destroy,
};

void ksettle__runs_start(ksettle_controller *controller, ksettle__key *key)
{
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    const size_t ns_size = strlen(key->work.ns) + 1;
    const size_t name_size = strlen(key->work.name) + 1;
    ksettle__open_run *open = calloc(1, sizeof *open + ns_size + name_size);
    if (!open) {
        ksettle__schedule_finish(&controller->schedule, key, KSETTLE__FAILED, KSETTLE__NEVER,
                                 now_ms);
        return;
    }
    const char *ns = memcpy(open->text, key->work.ns, ns_size);
    const char *name = memcpy(open->text + ns_size, key->work.name, name_size);
    ksettle__run_init(&open->run, &controller->context, ns, name, &key->memos, key->work.failures);
    open->controller = controller;
    open->key = key;
    open->started_ms = now_ms;
    open->started_ns = uv_hrtime();
    ksettle__ring_init(&open->awake_link);
    ksettle__ring_init(&open->gates);
    ksettle__ring_append(&controller->runs, &open->link);
    controller->references++;
    ksettle__run_begin(&open->run);
}

static void cut_off(ksettle__open_run *open, ksettle_error *error)
{
    if (!open->run.cut_off && (open->request || open->run.holds > 0))
        ksettle__election_note_stray_write(&open->controller->follower);
    ksettle__run_cut_off(&open->run, error);
    if (open->request) {
        ksettle_request_cancel(open->request);
        open->request = NULL;
        ksettle__run_drop_reply(&open->run);
    }
    ksettle__gates_close(open);
}

void ksettle__runs_cut_off(ksettle_controller *controller, const char *why)
{
    KSETTLE__RING_EACH (node, &controller->runs)
        cut_off(KSETTLE__CONTAINER(node, ksettle__open_run, link),
                ksettle__error_new(KSETTLE_ECANCELED, "%s", why));
    ksettle__recorder_cancel(&controller->recorder);
    ksettle__controller_wake(controller);
}

uint64_t ksettle__runs_time_out(ksettle_controller *controller, uint64_t now_ms)
{
    const uint32_t timeout_ms = controller->context.opts.run_timeout_ms;
    KSETTLE__RING_EACH (node, &controller->runs) {
        ksettle__open_run *open = KSETTLE__CONTAINER(node, ksettle__open_run, link);
        if (open->started_ms + timeout_ms > now_ms)
            return open->started_ms + timeout_ms;
        if (open->run.cut_off)
            continue;
        controller->context.stats.runs_timed_out++;
        cut_off(open,
                ksettle__error_new(KSETTLE_ETIMEDOUT, "the run was still open after %" PRIu32 " ms",
                                   timeout_ms));
    }
    return KSETTLE__NEVER;
}

static void detach(ksettle__open_run *open)
{
    ksettle__ring_remove(&open->link);
    ksettle__ring_remove(&open->awake_link);
    open->key = NULL;
}

void ksettle__runs_discard(ksettle_controller *controller)
{
    for (ksettle__ring *node; (node = ksettle__ring_shift(&controller->runs));) {
        ksettle__open_run *open = KSETTLE__CONTAINER(node, ksettle__open_run, link);
        detach(open);
        ksettle__run_discard(&open->run);
    }
}

static void end(ksettle__open_run *open)
{
    ksettle_run *run = &open->run;
    ksettle_controller_stats *stats = &run->context->stats;
    ksettle__outcome outcome = KSETTLE__SUCCEEDED;
    if (run->error)
        outcome = run->gave_up ? KSETTLE__GAVE_UP : KSETTLE__FAILED;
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
    ksettle__open_run *open = arg;
    open->request = NULL;
    if (ksettle__run_write_may_land(&open->run, ksettle_reply_error(reply)))
        ksettle__election_note_stray_write(&open->controller->follower);
    ksettle__run_answer(&open->run, reply);
}

static bool may_send(void *run)
{
    return ksettle__run_may_send(run);
}

static void send_request(ksettle__open_run *open, ksettle_request_opts *request)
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
    ksettle__open_run *open = KSETTLE__CONTAINER(node, ksettle__open_run, awake_link);
    if (!open->run.cut_off && !ksettle__controller_may_act(controller))
        cut_off(open, ksettle__error_new(KSETTLE_ECANCELED, "the lease was lost"));
    if (!ksettle__run_takes_writes(&open->run))
        ksettle__gates_close(open);
    ksettle_request_opts request;
    const ksettle__run_step step = ksettle__run_next(&open->run, &request);
    if (step == KSETTLE__RUN_SENDS)
        send_request(open, &request);
    else if (step == KSETTLE__RUN_IS_DONE)
        end(open);
    return true;
}
