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

/* Opens the context's server, with every route. */
int sidecar_routes_serve(sidecar_routes *routes, ksettle_error **error);

#endif
