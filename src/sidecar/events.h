/*
 * /events. Readers share one log of recent records, and each has only a place in it. A reader is
 * first told of every object, and meanwhile only of changes to those that it has been told of.
 */
#ifndef KSETTLE_SIDECAR_EVENTS_H
#define KSETTLE_SIDECAR_EVENTS_H

#include "server/response.h"
#include "sidecar/context.h"

typedef struct sidecar_events {
    sidecar_context *context;
    ksettle__ring readers;
    ksettle__buffer log;
    uint64_t log_start; /* how many bytes have left the log */
} sidecar_events;

void sidecar_events_init(sidecar_events *events, sidecar_context *context);
void sidecar_events_free(sidecar_events *events);

/* With `summaries`, the reader is kept told what /gate would say. NULL without memory. */
ksettle__response *sidecar_events_response(sidecar_events *events, bool summaries);

/* `entry` is that of the event's item, or NULL. Drops the readers that cannot be told. */
void sidecar_events_tell(sidecar_events *events, const ksettle_event *event,
                         const sidecar_entry *entry);

#endif
