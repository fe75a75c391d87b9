/* How long rollouts took: from a new object or generation that is not ready, until it is. */
#ifndef KSETTLE_SIDECAR_ROLLOUTS_H
#define KSETTLE_SIDECAR_ROLLOUTS_H

#include "base/metrics.h"
#include "base/vector.h"
#include "sidecar/roster.h"

typedef struct sidecar_histogram {
    ksettle_histogram seconds;
    char kind[];
} sidecar_histogram;

typedef struct sidecar_rollouts {
    ksettle__vector histograms; /* one for each kind */
} sidecar_rollouts;

/*
 * Takes a change to an item. A rollout that was under way before the gate had `synced` is not
 * timed, as its start is unknown. False without memory.
 */
bool sidecar_rollouts_see(sidecar_rollouts *rollouts, sidecar_entry *entry, ksettle_event_type type,
                          bool synced, uint64_t now_ms);

void sidecar_rollouts_free(sidecar_rollouts *rollouts);

#endif
