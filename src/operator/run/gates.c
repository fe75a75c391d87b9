/*
 * A run's gates. Each keeps the run open, and never outlives it. A gate has watches of its own, so
 * its end is reported only once the controller's caches show what it saw: a patch that follows then
 * holds for the right version.
 */
#include "base/error.h"
#include "base/misread.h"
#include "base/text.h"
#include "operator/run/write.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10 * 60 * 1000 /* a Deployment's default progress deadline */
};

typedef struct run_gate {
    ksettle__ring link;
    ksettle_run *run;
    ksettle_gate *gate;
    bool ended;
    ksettle_outcome outcome;
    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;
} run_gate;

/* Starting */

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    const run_gate *self = arg;
    ksettle_run *run = self->run; /* which outlasts the gate, if the user closes the controller */
    if (!self->on_event || !ksettle_run_active(run))
        return;
    ksettle__misread_clear();
    self->on_event(gate, event, self->arg);
    ksettle__run_report_misread(run);
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    (void)gate;
    run_gate *self = arg;
    self->outcome = outcome;
    self->ended = true;
    ksettle__run_wake(self->run);
}

static bool could_change_a_verdict(const ksettle__write *write)
{
    return write && !write->skipped && !write->type->edits_own_object &&
           ksettle__write_changes(write);
}

static int start(ksettle_run *run, const ksettle_gate_opts *given, ksettle_error **error)
{
    /* A gate that started ahead of a write would pass the release that the write replaces. */
    bool early = could_change_a_verdict(run->sending);
    KSETTLE__RING_EACH (node, &run->waiting)
        early = early || could_change_a_verdict(KSETTLE__CONTAINER(node, ksettle__write, link));
    if (early)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "a gate would start before the run's writes are made: start it in "
                             "the callback of the last");
    ksettle_gate_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    if (opts.mode == KSETTLE_GATE_WATCH)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run's gate must end, so it cannot watch");
    /* Another client would close the gate behind the run's back. */
    if (opts.contexts && opts.contexts[0])
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a run's gate cannot have contexts");
    run_gate *self = malloc(sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    *self =
        (run_gate){.run = run, .on_event = opts.on_event, .on_done = opts.on_done, .arg = opts.arg};
    opts.size = sizeof opts;
    opts.on_event = on_event;
    opts.on_done = on_done;
    opts.arg = self;
    opts.ns = ksettle__text_or(opts.ns, ksettle__run_default_ns(run));
    if (opts.timeout_ms == 0)
        opts.timeout_ms = DEFAULT_TIMEOUT_MS;
    rc = run->context->host->start_gate(run, &opts, &self->gate, error);
    if (rc == 0)
        ksettle__ring_append(&run->gates, &self->link);
    else
        free(self);
    return rc;
}

void ksettle_run_gate(ksettle_run *run, const ksettle_gate_opts *opts)
{
    ksettle_error *error = NULL;
    if (ksettle__run_takes_writes(run) && start(run, opts, &error) != 0)
        ksettle__run_seal(run, error);
    ksettle__run_wake(run);
}

/* Ending */

bool ksettle__run_awaits_gate(const ksettle_run *run)
{
    KSETTLE__RING_EACH (node, &run->gates)
        if (!KSETTLE__CONTAINER(node, run_gate, link)->ended)
            return true;
    return false;
}

static void close_gate(run_gate *self)
{
    ksettle__ring_remove(&self->link);
    ksettle_gate_close(self->gate);
    free(self);
}

void ksettle__gates_close(ksettle_run *run)
{
    KSETTLE__RING_EACH (node, &run->gates)
        close_gate(KSETTLE__CONTAINER(node, run_gate, link));
}

/* Whether a write of the run left a later generation of this object, or another in its place. */
static bool is_outdated(const ksettle_run *run, const ksettle_object *object)
{
    const ksettle_object *written = NULL;
    KSETTLE__RING_EACH (node, &run->answered) {
        const ksettle_object *result = KSETTLE__CONTAINER(node, ksettle__write, link)->result;
        if (result && strcmp(ksettle_object_name(result), ksettle_object_name(object)) == 0 &&
            strcmp(ksettle_object_namespace(result), ksettle_object_namespace(object)) == 0 &&
            strcmp(ksettle_object_kind(result), ksettle_object_kind(object)) == 0)
            written = result;
    }
    return written && (strcmp(ksettle_object_uid(written), ksettle_object_uid(object)) != 0 ||
                       ksettle_object_generation(written) > ksettle_object_generation(object));
}

static bool is_ahead_of_caches(const ksettle_run *run, const ksettle_object *object)
{
    const ksettle__resource *resource = ksettle__run_resource_of(
        run, ksettle_object_api_version(object), ksettle_object_kind(object));
    const ksettle_object *cached =
        ksettle__caches_get(&run->context->caches, resource, ksettle_object_namespace(object),
                            ksettle_object_name(object));
    return cached && ksettle__object_revision(cached) < ksettle__object_revision(object);
}

/* The first of the gate's objects for which `holds` does, or NULL. */
static const ksettle_object *find_object(const run_gate *self,
                                         bool (*holds)(const ksettle_run *run,
                                                       const ksettle_object *object))
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(self->gate, item));)
        if (ksettle_item_object(item) && holds(self->run, ksettle_item_object(item)))
            return ksettle_item_object(item);
    return NULL;
}

static void report(run_gate *self)
{
    ksettle_run *run = self->run;
    /* A gate may share a cache that had yet to show the run's write. */
    const ksettle_object *outdated = find_object(self, is_outdated);
    /* The user may close the controller, which closes every gate that is still in the ring. */
    ksettle__ring_remove(&self->link);
    ksettle__run_wake(run);
    if (outdated) {
        ksettle__run_seal(
            run, ksettle__error_new(KSETTLE_ECONFLICT,
                                    "the gate judged another version of %s %s than the run wrote",
                                    ksettle_object_kind(outdated), ksettle_object_name(outdated)));
    } else if (self->on_done) {
        ksettle__misread_clear();
        self->on_done(self->gate, self->outcome, self->arg);
        ksettle__run_report_misread(run);
    } else if (self->outcome != KSETTLE_OUTCOME_READY) {
        ksettle_run_fail(run, "%s", ksettle_gate_message(self->gate));
    }
    close_gate(self);
}

bool ksettle__gates_step(ksettle_run *run)
{
    if (!ksettle__run_takes_writes(run)) {
        ksettle__gates_close(run);
        return false;
    }
    KSETTLE__RING_EACH (node, &run->gates) {
        run_gate *self = KSETTLE__CONTAINER(node, run_gate, link);
        if (self->ended && !find_object(self, is_ahead_of_caches)) {
            report(self);
            return true;
        }
    }
    return false;
}
