/* What the parts of a sidecar share. */
#ifndef KSETTLE_SIDECAR_CONTEXT_H
#define KSETTLE_SIDECAR_CONTEXT_H

#include "server/server.h"
#include "sidecar/rollouts.h"
#include "sidecar/roster.h"
#include "sidecar/sidecar.h"

enum {
    SIDECAR_WHY_SIZE = 1536,
};

typedef enum sidecar_hook_result {
    SIDECAR_HOOK_OK,
    SIDECAR_HOOK_FAILED,
    SIDECAR_HOOK_TIMEOUT,
    SIDECAR_HOOK_RESULTS,
} sidecar_hook_result;

/* For /metrics. */
typedef struct sidecar_tally {
    uint64_t hook_runs[SIDECAR_HOOK_RESULTS];
    uint64_t hooks_waiting;
    uint64_t status_file_errors;
    uint64_t event_readers;
} sidecar_tally;

typedef struct sidecar_context {
    uv_loop_t *loop;
    ksettle_gate *gate;      /* NULL once the sidecar is closing */
    ksettle__server *server; /* NULL without --listen */
    sidecar_opts opts;
    sidecar_roster roster;
    sidecar_rollouts rollouts;
    sidecar_tally tally;
    uint64_t fresh_until_ms; /* 0 unless the gate has been found stale; as uv_now() counts */
    unsigned log_reads;
} sidecar_context;

void sidecar_notice(const sidecar_context *context, const char *format, ...) KSETTLE_PRINTF(2, 3);

/*
 * Whether all is fresh, and `target` is ready; NULL is every target. `why` is filled either way.
 * Never keep the answer: the process may be frozen at any time, and no event tells of that.
 */
bool sidecar_is_ready(const sidecar_context *context, const char *target,
                      char why[SIDECAR_WHY_SIZE]);

/*
 * How old the objects are: 0 while the gate is fresh, or has never synced. Call it at each change
 * of freshness too, as the server may be heard from again long before the caches have caught up.
 */
uint64_t sidecar_stale_ms(sidecar_context *context);

#endif
