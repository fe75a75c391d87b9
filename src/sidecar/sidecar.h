/* What `ksettle watch` adds to a gate: a server, a status file, hooks, and the duties of PID 1. */
#ifndef KSETTLE_SIDECAR_SIDECAR_H
#define KSETTLE_SIDECAR_SIDECAR_H

#include <ksettle/gate.h>

typedef struct sidecar sidecar;

/* Strings are borrowed for as long as the loop runs. A NULL leaves that part out. */
typedef struct sidecar_opts {
    const char *listen; /* see server/address.h, as for the next */
    const char *allowed_hosts;
    const char *status_file;
    const char *exec;
    uint32_t exec_timeout_ms; /* 0 is none */
    uint32_t exec_parallel;   /* at least 1 */

    /*
     * With this, /logs serves the last lines of failing containers, read through `client`. A server
     * without it keeps what containers wrote or were given out of the gate's causes too.
     */
    bool serve_logs;
    ksettle_client *client;

    /* One line for a person. It may be called until the loop has stopped. */
    void (*on_notice)(const char *message, void *arg);
    void *arg;
} sidecar_opts;

/*
 * Call this before the gate's first event; it takes the items' data pointers. Unless `*out` is
 * NULL, it must be closed even after a failure.
 */
int sidecar_start(uv_loop_t *loop, ksettle_gate *gate, const sidecar_opts *opts, sidecar **out,
                  ksettle_error **error);

/* Takes each of the gate's events. False without memory, after which it can only be closed. */
bool sidecar_take_event(sidecar *self, const ksettle_event *event);

/*
 * Lets go of the gate at once. Run the loop until it stops, which takes well under a second, and
 * then free the sidecar. Both accept NULL.
 */
void sidecar_close(sidecar *self);
void sidecar_free(sidecar *self);

#endif
