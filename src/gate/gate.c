/* A gate's handle: an engine, a cluster for each context, and one timer. */
#include "base/display.h"
#include "base/error.h"
#include "base/misread.h"
#include "base/text.h"
#include "gate/cluster.h"
#include "gate/engine/engine.h"
#include "gate/private.h"

#include <assert.h>
#include <stdlib.h>

struct ksettle_gate {
    ksettle__engine *engine;
    uv_timer_t timer; /* not set up by ksettle_gate_judge() */
    uint64_t wake_ms;
    bool closed; /* it is freed once its timer has closed */

    void (*on_event)(ksettle_gate *gate, const ksettle_event *event, void *arg);
    void (*on_done)(ksettle_gate *gate, ksettle_outcome outcome, void *arg);
    void *arg;

    size_t cluster_count;
    ksettle__client_cluster clusters[];
};

static void on_timer_closed(uv_handle_t *timer)
{
    ksettle_gate *gate = timer->data;
    ksettle__engine_free(gate->engine);
    free(gate);
}

void ksettle_gate_close(ksettle_gate *gate)
{
    if (!gate || gate->closed)
        return;
    gate->closed = true;
    gate->timer.data = gate;
    if (!gate->timer.loop) {
        on_timer_closed((uv_handle_t *)&gate->timer);
        return;
    }
    if (gate->engine)
        ksettle__engine_stop(gate->engine);
    for (size_t i = 0; i < gate->cluster_count; i++)
        ksettle__cluster_close(&gate->clusters[i]);
    uv_close((uv_handle_t *)&gate->timer, on_timer_closed);
}

static void on_timer(uv_timer_t *timer);

/* A timer that is early does no harm, and one with no delay could starve the loop. */
static void wake_by(ksettle_gate *gate, uint64_t wake_ms)
{
    const uint64_t now_ms = uv_now(gate->timer.loop);
    if (wake_ms >= gate->wake_ms)
        return;
    gate->wake_ms = wake_ms;
    uv_timer_start(&gate->timer, on_timer, wake_ms > now_ms ? wake_ms - now_ms : 1, 0);
}

/* The user may close the gate at any event of a step. */
static void step(ksettle_gate *gate, const ksettle__input *input)
{
    assert(!gate->closed);
    const uint64_t wake_ms = ksettle__engine_step(gate->engine, input, uv_now(gate->timer.loop));
    const ksettle__engine_status status = ksettle__engine_get_status(gate->engine);
    ksettle__misread_clear(); /* the gate reads paths of any object on purpose */
    if (gate->closed)
        return;
    if (!status.done) {
        wake_by(gate, wake_ms);
        return;
    }
    uv_timer_stop(&gate->timer);
    if (gate->on_done)
        gate->on_done(gate, status.outcome, gate->arg);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle_gate *gate = timer->data;
    gate->wake_ms = KSETTLE__NO_TIME;
    step(gate, &(ksettle__input){.type = KSETTLE__INPUT_TIME});
}

static void on_input(const ksettle__input *input, void *arg)
{
    step(arg, input);
}

static void on_client_closed(void *arg)
{
    ksettle_gate_close(arg);
}

static void on_engine_event(const ksettle_event *event, void *arg)
{
    ksettle_gate *gate = arg;
    if (gate->on_event)
        gate->on_event(gate, event, gate->arg);
}

static int add_cluster(ksettle_gate *gate, ksettle_client *client, const char *name,
                       ksettle_error **error)
{
    static const ksettle__cluster_owner owner = {on_input, on_client_closed};
    return ksettle__cluster_open(&gate->clusters[gate->cluster_count++], client, name, &owner, gate,
                                 error);
}

static int add_context(ksettle_gate *gate, const ksettle_gate_context *given, ksettle_error **error)
{
    ksettle_gate_context context;
    const int rc = ksettle__options_read(&context, sizeof context, given, error);
    if (rc)
        return rc;
    if (ksettle__text_empty(context.name) || !context.client ||
        ksettle_client_loop(context.client) != gate->timer.loop)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "each context needs a name, and a client on the gate's loop");
    return add_cluster(gate, context.client, context.name, error);
}

static int start_engine(ksettle_gate *gate, const ksettle_gate_opts *opts, ksettle_error **error)
{
    ksettle__cluster **clusters = calloc(gate->cluster_count, sizeof *clusters);
    if (!clusters)
        return KSETTLE__NOMEM(error);
    for (size_t i = 0; i < gate->cluster_count; i++)
        clusters[i] = &gate->clusters[i].base;
    const int rc = ksettle__engine_new(opts, clusters, gate->cluster_count, on_engine_event, gate,
                                       uv_now(gate->timer.loop), &gate->engine, error);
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
    ksettle_gate *made =
        calloc(1, sizeof *made + KSETTLE__MAX(contexts, 1) * sizeof made->clusters[0]);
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
        ksettle_gate_close(made);
        return rc;
    }
    wake_by(made, 0);
    if (gate)
        *gate = made;
    return 0;
}

int ksettle_gate_judge(const ksettle_gate_opts *opts, ksettle_gate **gate, ksettle_error **error)
{
    ksettle_gate_opts own;
    *gate = NULL;
    int rc = ksettle__options_read(&own, sizeof own, opts, error);
    if (rc)
        return rc;
    ksettle_gate *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    rc = ksettle__engine_judge(&own, &made->engine, error);
    if (rc)
        free(made);
    else
        *gate = made;
    return rc;
}

bool ksettle__gate_synced(const ksettle_gate *gate)
{
    return ksettle__engine_get_status(gate->engine).synced;
}

bool ksettle_gate_fresh(const ksettle_gate *gate)
{
    return ksettle__engine_fresh(gate->engine);
}

bool ksettle_gate_is_open(const ksettle_gate *gate, const char *target, char *why, size_t why_size)
{
    return ksettle__engine_is_open(gate->engine, target, why, why_size);
}

ksettle_outcome ksettle_gate_outcome(const ksettle_gate *gate)
{
    return ksettle__engine_get_status(gate->engine).outcome;
}

const char *ksettle_gate_message(const ksettle_gate *gate)
{
    return ksettle__engine_get_status(gate->engine).message;
}

void ksettle__gate_brief_message(const ksettle_gate *gate, char *out, size_t size)
{
    ksettle__engine_brief_message(gate->engine, out, size);
}

const ksettle_error *ksettle_gate_error(const ksettle_gate *gate)
{
    return ksettle__engine_error(gate->engine);
}

const char *ksettle_gate_missing_rule(const ksettle_gate *gate)
{
    return ksettle__engine_missing_rule(gate->engine);
}

json_t *ksettle_gate_result_json(const ksettle_gate *gate)
{
    return ksettle__engine_result_json(gate->engine);
}

ksettle_informer *ksettle__gate_informer_at(const ksettle_gate *gate, size_t index,
                                            const char **name)
{
    const ksettle__channel *watch = ksettle__engine_watch_at(gate->engine, index, name);
    return watch ? watch->handle : NULL;
}

ksettle_item *ksettle_gate_next(const ksettle_gate *gate, const ksettle_item *item)
{
    return ksettle__engine_next(gate->engine, item);
}

size_t ksettle_gate_count(const ksettle_gate *gate)
{
    return ksettle__engine_get_status(gate->engine).count;
}

const char *ksettle__gate_note_at(const ksettle_gate *gate, size_t index)
{
    const ksettle__vector *notes = ksettle__engine_get_status(gate->engine).notes;
    return index < notes->count ? notes->items[index] : NULL;
}

void ksettle__gate_hide_output(ksettle_gate *gate)
{
    ksettle__engine_hide_output(gate->engine);
}

void ksettle__gate_share_watches(ksettle_gate *gate, ksettle__vector *shared)
{
    gate->clusters[0].shared = shared;
    gate->clusters[0].base.shares_watches = true;
}

size_t ksettle__gate_count_in(const ksettle_gate *gate, ksettle_state state)
{
    if ((unsigned)state >= KSETTLE__STATE_COUNT)
        return 0;
    return ksettle__engine_get_status(gate->engine).in_state[state];
}
