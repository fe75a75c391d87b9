/* What each path answers. Paths, parameters and statuses are a contract. */
#ifndef KSETTLE_SIDECAR_ROUTES_H
#define KSETTLE_SIDECAR_ROUTES_H

#include "sidecar/events.h"

typedef struct sidecar_routes {
    sidecar_context *context;
    sidecar_events events;
    ksettle__ring waiters; /* requests that are held until the gate opens */
    size_t waiter_count;
    uv_timer_t timer; /* until they are next woken */
} sidecar_routes;

void sidecar_routes_init(sidecar_routes *routes, sidecar_context *context);

/* Opens the context's server, with every route. */
int sidecar_routes_serve(sidecar_routes *routes, ksettle_error **error);

/* Something has changed, so each held request is to ask the gate again soon. */
void sidecar_routes_wake(sidecar_routes *routes);

/* Closes the server too, if there is one. */
void sidecar_routes_close(sidecar_routes *routes);

#endif
