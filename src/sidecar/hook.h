/* One run of the --exec command, in a process group of its own. */
#ifndef KSETTLE_SIDECAR_HOOK_H
#define KSETTLE_SIDECAR_HOOK_H

#include "sidecar/context.h"

#define SIDECAR_SHELL "/bin/sh"

typedef struct sidecar_hook sidecar_hook;

/* Everything is copied. */
typedef struct sidecar_hook_opts {
    const char *kind;
    const char *ns;
    const char *name;
    ksettle_state state;
    ksettle_state previous_state;
    const char *record;
    void (*on_end)(void *arg); /* once, on a later turn, whether or not the command could start */
    void *arg;
} sidecar_hook_opts;

/* A run reports and counts its own failure, and frees itself after on_end. NULL without memory. */
sidecar_hook *sidecar_hook_start(sidecar_context *context, const sidecar_hook_opts *opts);

/* Asks the process group to stop, and kills it shortly after. */
void sidecar_hook_stop(sidecar_hook *hook);

#endif
