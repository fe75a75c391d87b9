/* /metrics. Names and labels are a contract. */
#ifndef KSETTLE_SIDECAR_METRICS_H
#define KSETTLE_SIDECAR_METRICS_H

#include "sidecar/context.h"

/* NULL without memory. */
ksettle__response *sidecar_metrics_response(sidecar_context *context);

/*
 * Takes a change to an item. A rollout lasts from a new object or generation until it is ready. One
 * that began before the gate had synced is not timed. False without memory.
 */
bool sidecar_time_rollout(sidecar_context *context, sidecar_entry *entry, ksettle_event_type type);

#endif
