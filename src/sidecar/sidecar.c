#include "sidecar/sidecar.h"

#include "base/error.h"
#include "sidecar/hooks.h"
#include "sidecar/reaper.h"
#include "sidecar/routes.h"
#include "sidecar/status_file.h"

#include <stdlib.h>

struct sidecar {
    sidecar_context context;
    sidecar_routes routes;
    sidecar_status_file status_file;
    sidecar_hooks hooks;
    sidecar_reaper reaper;
};

static bool keeps_roster(const sidecar *self)
{
    return self->context.opts.listen || self->context.opts.status_file;
}

/* The server comes first: a second sidecar on a busy port must not touch the first one's file. */
static int start_parts(sidecar *self, ksettle_error **error)
{
    sidecar_context *context = &self->context;
    int rc = 0;
    if (context->opts.listen)
        rc = sidecar_routes_serve(&self->routes, error);
    if (!rc && context->opts.exec)
        rc = sidecar_hooks_start(&self->hooks, context, error);
    if (!rc && context->opts.status_file)
        rc = sidecar_status_file_start(&self->status_file, context, error);
    return rc;
}

int sidecar_start(uv_loop_t *loop, ksettle_gate *gate, const sidecar_opts *opts, sidecar **out,
                  ksettle_error **error)
{
    sidecar *self = *out = calloc(1, sizeof *self);
    if (!self)
        return KSETTLE__NOMEM(error);
    sidecar_context *context = &self->context;
    *context = (sidecar_context){.loop = loop, .gate = gate, .opts = *opts};
    sidecar_roster_init(&context->roster);
    self->routes.context = context;
    sidecar_events_init(&self->routes.events, context);
    sidecar_waiters_init(&self->routes.waiters, context);
    sidecar_reaper_start(&self->reaper, loop);
    return start_parts(self, error);
}

static bool take_change(sidecar *self, const ksettle_event *event)
{
    sidecar_context *context = &self->context;
    const ksettle_event_type type = ksettle_event_get_type(event);
    ksettle_item *item = ksettle_event_item(event);
    sidecar_entry *entry = sidecar_roster_touch(&context->roster, item);
    if (!entry)
        return false;
    sidecar_events_tell(&self->routes.events, event, entry);
    if (type == KSETTLE_EVENT_DELETED && !ksettle_item_named(item)) {
        sidecar_roster_remove(&context->roster, entry);
        return true;
    }
    return sidecar_rollouts_see(&context->rollouts, entry, type, ksettle_gate_synced(context->gate),
                                uv_now(context->loop));
}

bool sidecar_take_event(sidecar *self, const ksettle_event *event)
{
    const ksettle_event_type type = ksettle_event_get_type(event);
    if (type == KSETTLE_EVENT_STALE || type == KSETTLE_EVENT_FRESH)
        sidecar_stale_ms(&self->context);
    sidecar_status_file_tell(&self->status_file, event);
    sidecar_waiters_stir(&self->routes.waiters);
    if (type > KSETTLE_EVENT_MISSING) {
        sidecar_events_tell(&self->routes.events, event, NULL);
        return true;
    }
    return (!keeps_roster(self) || take_change(self, event)) &&
           sidecar_hooks_tell(&self->hooks, event);
}

void sidecar_close(sidecar *self)
{
    if (!self || !self->context.gate)
        return;
    self->context.gate = NULL;
    sidecar_hooks_close(&self->hooks);
    ksettle__server_close(self->context.server);
    self->context.server = NULL;
    sidecar_waiters_close(&self->routes.waiters);
    sidecar_status_file_close(&self->status_file);
    sidecar_reaper_close(&self->reaper);
}

void sidecar_free(sidecar *self)
{
    if (!self)
        return;
    sidecar_hooks_free(&self->hooks);
    sidecar_events_free(&self->routes.events);
    sidecar_rollouts_free(&self->context.rollouts);
    sidecar_roster_free(&self->context.roster);
    free(self);
}
