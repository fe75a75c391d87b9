#include "sidecar/sidecar.h"

#include "base/error.h"
#include "gate/private.h"
#include "sidecar/hooks.h"
#include "sidecar/metrics.h"
#include "sidecar/routes.h"
#include "sidecar/status.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/wait.h>

enum {
    REAP_PAUSE_MS = 10
};

struct sidecar {
    sidecar_context context;
    sidecar_routes routes;
    sidecar_hooks hooks;
    sidecar_status_file *status_file; /* NULL without --status-file */
    uv_signal_t child_signal;
    uv_timer_t reap_timer;
};

typedef struct ended_child {
    pid_t pid;
    bool by_libuv;
} ended_child;

static void check_handle(uv_handle_t *handle, void *arg)
{
    ended_child *child = arg;
    if (handle->type == UV_PROCESS && uv_is_active(handle) &&
        uv_process_get_pid((uv_process_t *)handle) == child->pid)
        child->by_libuv = true;
}

/*
 * Waits for the orphans that a container's first process inherits. It peeks at each child first,
 * as libuv would never report one of its own that was waited for here.
 */
static void reap(uv_timer_t *timer)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0)
            return;
        ended_child child = {.pid = ended.si_pid};
        uv_walk(timer->loop, check_handle, &child);
        if (child.by_libuv) {
            uv_timer_start(timer, reap, REAP_PAUSE_MS,
                           0); /* it hides any orphans until libuv takes it */
            return;
        }
        waitpid(child.pid, NULL, WNOHANG);
    }
}

static void on_child_ended(uv_signal_t *signal, int number)
{
    uv_timer_t *timer = signal->data;
    (void)number;
    if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, reap, REAP_PAUSE_MS, 0);
}

int sidecar_start(uv_loop_t *loop, ksettle_gate *gate, const sidecar_opts *opts, sidecar **out,
                  ksettle_error **error)
{
    sidecar *self = *out = calloc(1, sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    sidecar_context *context = &self->context;
    int rc = sidecar_context_init(context, loop, gate, opts, error);
    sidecar_routes_init(&self->routes, context);
    uv_timer_init(loop, &self->reap_timer);
    uv_signal_init(loop, &self->child_signal);
    self->child_signal.data = &self->reap_timer;
    uv_signal_start(&self->child_signal, on_child_ended, SIGCHLD);
    uv_timer_start(&self->reap_timer, reap, 0, 0);

    if (opts->listen && !opts->serve_logs)
        ksettle__gate_hide_output(gate);

    /* The server comes first: a second sidecar on a busy port must not touch the first's file. */
    if (!rc && opts->listen)
        rc = sidecar_routes_serve(&self->routes, error);
    if (!rc && opts->exec)
        rc = sidecar_hooks_start(&self->hooks, context, error);
    if (!rc && opts->status_file)
        rc = sidecar_status_file_start(context, &self->status_file, error);
    return rc;
}

bool sidecar_take_event(sidecar *self, const ksettle_event *event)
{
    sidecar_context *context = &self->context;
    assert(context->gate);
    const ksettle_event_type type = ksettle_event_get_type(event);
    if (type == KSETTLE_EVENT_STALE || type == KSETTLE_EVENT_FRESH)
        sidecar_stale_ms(context);
    if (self->status_file)
        sidecar_status_file_take_event(self->status_file, event);
    sidecar_routes_wake(&self->routes);
    if (type > KSETTLE_EVENT_MISSING) { /* no item has changed */
        sidecar_events_take_event(&self->routes.events, event, NULL);
        return true;
    }
    if (context->opts.listen || context->opts.status_file) {
        ksettle_item *item = ksettle_event_item(event);
        sidecar_entry *entry = sidecar_roster_touch(&context->roster, item);
        if (!entry)
            return false;
        sidecar_events_take_event(&self->routes.events, event, entry);
        if (type == KSETTLE_EVENT_DELETED && !ksettle_item_named(item))
            sidecar_roster_remove(&context->roster, entry);
        else if (!sidecar_time_rollout(context, entry, type))
            return false;
    }
    return !self->hooks.context || sidecar_hooks_take_event(&self->hooks, event);
}

void sidecar_close(sidecar *self)
{
    if (!self || !self->context.gate)
        return;
    self->context.gate = NULL;
    sidecar_hooks_close(&self->hooks);
    sidecar_routes_close(&self->routes);
    if (self->status_file)
        sidecar_status_file_close(self->status_file);
    uv_close((uv_handle_t *)&self->child_signal, NULL);
    uv_close((uv_handle_t *)&self->reap_timer, NULL);
}

void sidecar_free(sidecar *self)
{
    if (!self)
        return;
    assert(!self->context.gate);
    sidecar_hooks_free(&self->hooks);
    if (self->status_file)
        sidecar_status_file_free(self->status_file);
    sidecar_context_free(&self->context);
    free(self);
}
