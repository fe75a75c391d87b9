#include "sidecar/waiters.h"

#include "base/ci_commands.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Each question may walk all items, so rounds are spaced by their cost. */
    SHORTEST_PAUSE_MS = 5,
    VISITS_PER_PAUSE_MS = 5000,
};

typedef struct waiter {
    ksettle__response base;
    ksettle__ring link;
    sidecar_waiters *waiters;
    uint64_t deadline_ms;
    char target[]; /* "" for all */
} waiter;

void sidecar_waiters_init(sidecar_waiters *waiters, sidecar_context *context)
{
    *waiters = (sidecar_waiters){.context = context};
    ksettle__ring_init(&waiters->all);
    uv_timer_init(context->loop, &waiters->timer);
    waiters->timer.data = waiters;
}

void sidecar_waiters_close(sidecar_waiters *waiters)
{
    uv_close((uv_handle_t *)&waiters->timer, NULL);
}

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    const waiter *self = (const waiter *)response;
    const sidecar_context *context = self->waiters->context;
    const uint64_t now_ms = uv_now(context->loop);
    char why[SIDECAR_WHY_SIZE];
    const bool ready = sidecar_is_ready(context, *self->target ? self->target : NULL, why);
    if (!ready && now_ms < self->deadline_ms) {
        response->wait_ms = self->deadline_ms - now_ms;
        return KSETTLE__RESPONSE_WAIT;
    }
    response->status = ready ? 200 : 503;
    ksettle__buffer_printf(out, "%s\n", why);
    ksettle__escape_ci_commands(out, 0, KSETTLE__SYNTAX_TEXT);
    return KSETTLE__RESPONSE_DONE;
}

static void release(ksettle__response *response)
{
    waiter *self = (waiter *)response;
    ksettle__ring_remove(&self->link);
    self->waiters->count--;
}

ksettle__response *sidecar_waiters_response(sidecar_waiters *waiters, const sidecar_query *query)
{
    char why[SIDECAR_WHY_SIZE];
    const bool ready = sidecar_is_ready(waiters->context, query->target, why);
    if (ready || query->timeout_ms == 0)
        return ksettle__response_line(ready ? 200 : 503, "%s", why);

    const char *target = query->target ? query->target : "";
    const size_t size = strlen(target) + 1;
    waiter *self = malloc(sizeof *self + size);
    if (!self)
        return NULL;
    self->base = (ksettle__response){.produce = produce,
                                     .release = release,
                                     .share = KSETTLE__SHARE_HELD,
                                     .content_type = KSETTLE__PLAIN_TEXT};
    self->waiters = waiters;
    self->deadline_ms = uv_now(waiters->context->loop) + query->timeout_ms;
    memcpy(self->target, target, size);
    ksettle__ring_append(&waiters->all, &self->link);
    waiters->count++;
    return &self->base;
}

static void on_round(uv_timer_t *timer)
{
    sidecar_waiters *waiters = timer->data;
    KSETTLE__RING_EACH (link, &waiters->all)
        ksettle__response_wake(&KSETTLE__CONTAINER(link, waiter, link)->base);
}

void sidecar_waiters_stir(sidecar_waiters *waiters)
{
    if (waiters->count == 0 || uv_is_active((uv_handle_t *)&waiters->timer))
        return;
    const uint64_t visits = (uint64_t)waiters->count * ksettle_gate_count(waiters->context->gate);
    uv_timer_start(&waiters->timer, on_round, SHORTEST_PAUSE_MS + visits / VISITS_PER_PAUSE_MS, 0);
}
