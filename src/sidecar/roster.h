/* The items that a gate has told of, in that order, for walks that last many turns of the loop. */
#ifndef KSETTLE_SIDECAR_ROSTER_H
#define KSETTLE_SIDECAR_ROSTER_H

#include "base/buffer.h"
#include "base/ring.h"

#include <ksettle/gate.h>

typedef struct sidecar_entry {
    ksettle__ring link;
    ksettle_item *item;
    uint64_t serial; /* from 1, rising along the roster */
    char *members;   /* the record less its "event", from the first reading to the next change */
    int64_t generation;
    uint64_t rollout_since_ms; /* 0 unless one was seen to begin */
} sidecar_entry;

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

void sidecar_roster_init(sidecar_roster *roster);
void sidecar_roster_free(sidecar_roster *roster);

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
