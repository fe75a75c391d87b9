/* What each path answers. Paths, parameters and statuses are a contract. */
#ifndef KSETTLE_SIDECAR_ROUTES_H
#define KSETTLE_SIDECAR_ROUTES_H

#include "sidecar/events.h"
#include "sidecar/waiters.h"

typedef struct sidecar_routes {
    sidecar_context *context;
    sidecar_events events;
    sidecar_waiters waiters;
} sidecar_routes;

/* A sidecar_route_fn, whose `arg` is a sidecar_routes. */
sidecar_reply *sidecar_route(const sidecar_request *request, void *arg);

#endif
