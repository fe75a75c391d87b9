/* Runs the command of --exec when an object's state changes. */
#ifndef KSETTLE_SIDECAR_HOOKS_H
#define KSETTLE_SIDECAR_HOOKS_H

#include "base/table.h"
#include "sidecar/context.h"

/* One that is zero, as it was never started, can be closed and freed. */
typedef struct sidecar_hooks {
    sidecar_context *context;
    ksettle__table jobs; /* by name, so that an object that is made anew keeps its turn */
    ksettle__ring waiting;
    size_t running;
    bool skipping; /* has been reported, since the queue was last empty */
} sidecar_hooks;

/* Fails if there is no shell. */
int sidecar_hooks_start(sidecar_hooks *hooks, sidecar_context *context, ksettle_error **error);

/* Takes an event about an item's object. False without memory. */
bool sidecar_hooks_take_event(sidecar_hooks *hooks, const ksettle_event *event);

/* Stops the hooks that run, and forgets those that wait. Free it once the loop has stopped. */
void sidecar_hooks_close(sidecar_hooks *hooks);
void sidecar_hooks_free(sidecar_hooks *hooks);

#endif
