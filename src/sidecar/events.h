/*
 * /events. Readers share one log of recent records, which is freed with the last of them. A new
 * reader is first sent every object, and meanwhile only changes to those that it has been sent.
 */
#ifndef KSETTLE_SIDECAR_EVENTS_H
#define KSETTLE_SIDECAR_EVENTS_H

#include "sidecar/context.h"

typedef struct sidecar_events {
    sidecar_context *context;
    ksettle__ring readers;
    ksettle__buffer log;
    uint64_t log_start; /* how many bytes have left the log */
} sidecar_events;

void sidecar_events_init(sidecar_events *events, sidecar_context *context);

/* With `summaries`, the reader also gets what /gate would say. NULL without memory. */
ksettle__response *sidecar_events_response(sidecar_events *events, bool summaries);

/* `entry` is that of the event's item, or NULL. Drops the readers that lag too far. */
void sidecar_events_take_event(sidecar_events *events, const ksettle_event *event,
                               const sidecar_entry *entry);

#endif
