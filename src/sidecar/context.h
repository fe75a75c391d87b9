/* What the parts of a sidecar share: the gate, the list of its items, and the metrics. */
#ifndef KSETTLE_SIDECAR_CONTEXT_H
#define KSETTLE_SIDECAR_CONTEXT_H

#include "base/metrics.h"
#include "base/ring.h"
#include "server/server.h"
#include "sidecar/sidecar.h"

enum {
    SIDECAR_WHY_SIZE = 1536,
};

typedef struct sidecar_entry {
    ksettle__ring link;
    ksettle_item *item;
    uint64_t serial; /* from 1, rising along the roster */
    char *members;   /* the record less its "event", cached until the next change */
    int64_t generation;
    uint64_t rollout_since_ms; /* 0 unless a rollout was seen to begin */
} sidecar_entry;

/* The items that the gate has reported, in that order, for walks that last many loop turns. */
typedef struct sidecar_roster {
    ksettle__ring entries;
    ksettle__ring walks;
    uint64_t last_serial;
} sidecar_roster;

typedef struct sidecar_walk {
    ksettle__ring link;
    sidecar_roster *roster;
    ksettle__ring *passed;
    uint64_t last_serial; /* later entries are left out, so that no name comes twice */
} sidecar_walk;

typedef struct sidecar_context {
    uv_loop_t *loop;
    ksettle_gate *gate;      /* NULL once the sidecar is closing */
    ksettle__server *server; /* NULL without --listen */
    sidecar_opts opts;
    sidecar_roster roster;
    uint64_t fresh_until_ms; /* 0 unless the gate has been found stale; as uv_now() counts */
    unsigned log_reads;

    /* For /metrics. */
    ksettle_metrics *metrics;
    ksettle_metric *hook_runs;
    ksettle_metric *status_file_errors;
    ksettle_metric *rollout_seconds;
    size_t hooks_waiting;
    size_t event_readers;
} sidecar_context;

/* Call the second even if the first fails. */
int sidecar_context_init(sidecar_context *context, uv_loop_t *loop, ksettle_gate *gate,
                         const sidecar_opts *opts, ksettle_error **error);
void sidecar_context_free(sidecar_context *context);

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

/* The entry of an item that is new or has changed. NULL without memory. */
sidecar_entry *sidecar_roster_touch(sidecar_roster *roster, ksettle_item *item);

void sidecar_roster_remove(sidecar_roster *roster, sidecar_entry *entry);

/* Appends the item's record, with `event` as its "event". */
void sidecar_entry_put_record(sidecar_entry *entry, const char *event, ksettle__buffer *out);

/* Entries may come and go during a walk. Ending one twice, or a zero one, is harmless. */
void sidecar_walk_begin(sidecar_walk *walk, sidecar_roster *roster);
sidecar_entry *sidecar_walk_next(sidecar_walk *walk);
void sidecar_walk_end(sidecar_walk *walk);

#endif
