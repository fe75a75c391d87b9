/* What runs a gate on a loop: a cluster for each context, and one timer. */
#include "base/error.h"
#include "base/misread.h"
#include "base/text.h"
#include "gate/cluster.h"
#include "gate/engine/engine.h"
#include "gate/sharing.h"

#include <assert.h>
#include <stdlib.h>

typedef struct runner {
    ksettle__engine *engine;
    uv_timer_t timer;
    uint64_t wake_ms;
    bool closed; /* it is freed once its timer has closed */

    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;

    size_t cluster_count;
    ksettle__client_cluster clusters[];
} runner;

static void on_timer_closed(uv_handle_t *timer)
{
    runner *self = timer->data;
    ksettle__engine_free(self->engine);
    free(self);
}

static void close_runner(runner *self)
{
    if (self->closed)
        return;
    self->closed = true;
    if (self->engine)
        ksettle__engine_stop(self->engine);
    for (size_t i = 0; i < self->cluster_count; i++)
        ksettle__cluster_close(&self->clusters[i]);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

static void on_timer(uv_timer_t *timer);

/* A timer that is early does no harm, and one with no delay could starve the loop. */
static void wake_by(runner *self, uint64_t wake_ms)
{
    const uint64_t now_ms = uv_now(self->timer.loop);
    if (wake_ms >= self->wake_ms)
        return;
    self->wake_ms = wake_ms;
    uv_timer_start(&self->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

/* The user may close the gate at any event of a step. */
static void step(runner *self, const ksettle__input *input)
{
    assert(!self->closed);
    const uint64_t wake_ms = ksettle__engine_step(self->engine, input, uv_now(self->timer.loop));
    ksettle__misread_clear(); /* the gate reads paths of any object on purpose */
    if (self->closed)
        return;
    if (!ksettle__engine_is_done(self->engine)) {
        wake_by(self, wake_ms);
        return;
    }
    uv_timer_stop(&self->timer);
    if (self->on_done)
        self->on_done(self->engine, ksettle_gate_outcome(self->engine), self->arg);
}

static void on_timer(uv_timer_t *timer)
{
    runner *self = timer->data;
    self->wake_ms = KSETTLE__NO_TIME;
    step(self, &(ksettle__input){.type = KSETTLE__INPUT_TIME});
}

static void on_input(const ksettle__input *input, void *arg)
{
    step(arg, input);
}

static void on_client_closed(void *arg)
{
    close_runner(arg);
}

static void on_engine_event(const ksettle_event *event, void *arg)
{
    runner *self = arg;
    if (self->on_event)
        self->on_event(self->engine, event, self->arg);
}

static int add_cluster(runner *self, ksettle_client *client, const char *name,
                       ksettle_error **error)
{
    static const ksettle__cluster_owner owner = {on_input, on_client_closed};
    return ksettle__cluster_open(&self->clusters[self->cluster_count++], client, name, &owner, self,
                                 error);
}

static int add_context(runner *self, const ksettle_gate_context *given, ksettle_error **error)
{
    ksettle_gate_context context;
    const int rc = ksettle__options_read(&context, sizeof context, given, error);
    if (rc)
        return rc;
    if (ksettle__text_empty(context.name) || !context.client ||
        ksettle_client_loop(context.client) != self->timer.loop)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "each context needs a name, and a client on the gate's loop");
    return add_cluster(self, context.client, context.name, error);
}

static int start_engine(runner *self, const ksettle_gate_opts *opts, ksettle_error **error)
{
    ksettle__cluster **clusters = calloc(self->cluster_count, sizeof *clusters);
    if (!clusters)
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < self->cluster_count; i++)
        clusters[i] = &self->clusters[i].base;
    const int rc = ksettle__engine_new(opts, clusters, self->cluster_count, on_engine_event, self,
                                       uv_now(self->timer.loop), &self->engine, error);
    free(clusters);
    return rc;
}

int ksettle_gate_start(ksettle_client *client, const ksettle_gate_opts *opts, ksettle_gate **gate,
                       ksettle_error **error)
{
    ksettle_gate_opts own;
    if (gate)
        *gate = NULL;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    if (rc)
        return rc;
    size_t contexts = 0;
    while (own.contexts && own.contexts[contexts])
        contexts++;
    runner *made = calloc(1, sizeof *made + KSETTLE__MAX(contexts, 1) * sizeof made->clusters[0]);
    if (!made)
        return KSETTLE__NOMEM(error);
    made->wake_ms = KSETTLE__NO_TIME;
    made->on_event = own.on_event;
    made->on_done = own.on_done;
    made->arg = own.arg;
    uv_update_time(ksettle_client_loop(client));
    uv_timer_init(ksettle_client_loop(client), &made->timer);
    made->timer.data = made;

    if (!contexts)
        rc = add_cluster(made, client, "", error);
    for (size_t i = 0; !rc && i < contexts; i++)
        rc = add_context(made, own.contexts[i], error);
    if (rc || (rc = start_engine(made, &own, error))) {
        close_runner(made);
        return rc;
    }
    wake_by(made, 0);
    if (gate)
        *gate = made->engine;
    return 0;
}

int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error)
{
    ksettle_gate_opts own;
    *gate = NULL;
    const int rc = ksettle__options_read(&own, sizeof own, opts, error);
    return rc ? rc : ksettle__engine_judge(&own, gate, error);
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (gate && ksettle__engine_arg(gate))
        close_runner(ksettle__engine_arg(gate));
    else
        ksettle__engine_free(gate);
}

void ksettle__gate_share_watches(ksettle_gate *gate, ksettle__vector *shared)
{
    runner *self = ksettle__engine_arg(gate);
    self->clusters[0].shared = shared;
    self->clusters[0].base.shares_watches = true;
}
