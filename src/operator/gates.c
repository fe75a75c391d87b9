/* The gates that a run has started. They keep it open, and never outlive it. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "operator/controller.h"

#include <stdlib.h>

typedef struct run_gate {
    ksettle__ring link;
    ksettle__open_run *open;
    ksettle_gate *gate;
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;
} run_gate;

static void close_gate(run_gate *self)
{
    self->open->run.gates--;
    ksettle__ring_remove(&self->link);
    ksettle_gate_close(self->gate);
    free(self);
}

void ksettle__gates_close(ksettle__open_run *open)
{
    KSETTLE__RING_EACH (node, &open->gates)
        close_gate(KSETTLE__CONTAINER(node, run_gate, link));
}

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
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

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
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
    run->context->host->wake(run);
}

int ksettle__gates_start(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_error **error)
{
    ksettle__open_run *open = KSETTLE__CONTAINER(run, ksettle__open_run, run);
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
    own.on_event = on_event;
    own.on_done = on_done;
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
