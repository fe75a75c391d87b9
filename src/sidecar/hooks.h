/*
 * Decides when hooks run: a few at once, and one at a time for each object. An object that changes
 * again while it waits gets one run, from the state that its last run was told to the newest.
 */
#ifndef KSETTLE_SIDECAR_HOOKS_H
#define KSETTLE_SIDECAR_HOOKS_H

#include "base/table.h"
#include "sidecar/context.h"

/* Zero is one that was never started. */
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
bool sidecar_hooks_tell(sidecar_hooks *hooks, const ksettle_event *event);

/* Stops the hooks that run, and forgets those that wait. Free it once the loop has stopped. */
void sidecar_hooks_close(sidecar_hooks *hooks);
void sidecar_hooks_free(sidecar_hooks *hooks);

#endif
