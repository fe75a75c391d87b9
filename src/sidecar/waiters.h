/* /gate, and the requests that are held until it opens. */
#ifndef KSETTLE_SIDECAR_WAITERS_H
#define KSETTLE_SIDECAR_WAITERS_H

#include "server/response.h"
#include "sidecar/context.h"
#include "sidecar/query.h"

typedef struct sidecar_waiters {
    sidecar_context *context;
    ksettle__ring all;
    size_t count;
    uv_timer_t timer;
} sidecar_waiters;

void sidecar_waiters_init(sidecar_waiters *waiters, sidecar_context *context);
void sidecar_waiters_close(sidecar_waiters *waiters);

/* NULL without memory. */
ksettle__response *sidecar_waiters_response(sidecar_waiters *waiters, const sidecar_query *query);

/* Something has changed, so each is to ask the gate again soon. */
void sidecar_waiters_stir(sidecar_waiters *waiters);

#endif
