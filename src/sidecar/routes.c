#include "sidecar/routes.h"

#include "base/text.h"
#include "sidecar/metrics.h"
#include "sidecar/page.h"
#include "sidecar/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct status_reply {
    ksettle__response base;
    sidecar_status status;
    char target[];
} status_reply;

typedef struct metrics_reply {
    ksettle__response base;
    sidecar_metrics metrics;
} metrics_reply;

static ksettle__response_step produce_status(ksettle__response *reply, ksettle__buffer *out)
{
    return sidecar_status_put(&((status_reply *)reply)->status, out) ? KSETTLE__RESPONSE_DONE
                                                                     : KSETTLE__RESPONSE_MORE;
}

static void release_status(ksettle__response *reply)
{
    sidecar_status_end(&((status_reply *)reply)->status);
}

static ksettle__response *reply_status(sidecar_context *context, const char *target)
{
    const size_t size = target ? strlen(target) + 1 : 0;
    status_reply *reply = calloc(1, sizeof *reply + size);
    if (!reply)
        return NULL;
    reply->base = (ksettle__response){.produce = produce_status,
                                      .release = release_status,
                                      .share = KSETTLE__SHARE_BULK,
                                      .status = 200,
                                      .content_type = "application/json"};
    reply->status.context = context;
    reply->status.target = target ? memcpy(reply->target, target, size) : NULL;
    return &reply->base;
}

static ksettle__response_step produce_metrics(ksettle__response *reply, ksettle__buffer *out)
{
    sidecar_metrics *metrics = &((metrics_reply *)reply)->metrics;
    return sidecar_metrics_put(metrics, out) ? KSETTLE__RESPONSE_DONE : KSETTLE__RESPONSE_MORE;
}

static void release_metrics(ksettle__response *reply)
{
    sidecar_metrics_end(&((metrics_reply *)reply)->metrics);
}

static ksettle__response *reply_metrics(sidecar_context *context)
{
    metrics_reply *reply = calloc(1, sizeof *reply);
    if (!reply)
        return NULL;
    reply->base = (ksettle__response){.produce = produce_metrics,
                                      .release = release_metrics,
                                      .share = KSETTLE__SHARE_BULK,
                                      .status = 200,
                                      .content_type = KSETTLE__PROMETHEUS_TEXT};
    reply->metrics.context = context;
    return &reply->base;
}

static ksettle__response *reply_freshness(const sidecar_context *context)
{
    if (ksettle_gate_fresh(context->gate))
        return ksettle__response_line(200, "ok");
    char why[SIDECAR_WHY_SIZE];
    sidecar_is_ready(context, NULL, why);
    return ksettle__response_line(503, "%s", why);
}

static ksettle__response *reply_to_query(sidecar_routes *routes,
                                         const ksettle__server_request *request, bool is_gate)
{
    sidecar_query query;
    ksettle_error *error = NULL;
    if (sidecar_query_parse(request->parameters, is_gate, &query, &error) == 0)
        return is_gate ? sidecar_waiters_reply(&routes->waiters, &query)
                       : reply_status(routes->context, query.target);
    ksettle__response *refusal = ksettle__response_line(400, "%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return refusal;
}

static bool names_a_target(const char *const *parameters)
{
    for (; *parameters; parameters++)
        if (ksettle__text_starts_with(*parameters, "target="))
            return true;
    return false;
}

static ksettle__response *route(const ksettle__server_request *request, void *arg)
{
    sidecar_routes *routes = arg;
    const char *path = request->path;
    if (strcmp(path, "/gate") == 0)
        return reply_to_query(routes, request, true);
    if (strcmp(path, "/status") == 0)
        return reply_to_query(routes, request, false);
    /* A 200 from /readyz?target=deploy/web would be taken for that target's readiness. */
    if (names_a_target(request->parameters))
        return ksettle__response_line(400, "only /gate and /status take target=");
    if (strcmp(path, "/livez") == 0)
        return ksettle__response_line(200, "ok");
    if (strcmp(path, "/readyz") == 0)
        return reply_freshness(routes->context);
    if (strcmp(path, "/events") == 0)
        return sidecar_events_reply(&routes->events);
    if (strcmp(path, "/metrics") == 0)
        return reply_metrics(routes->context);
    return sidecar_page_reply();
}

int sidecar_routes_serve(sidecar_routes *routes, ksettle_error **error)
{
    static const char *const paths[] = {"/",       "/livez",  "/readyz", "/gate",
                                        "/status", "/events", "/metrics"};
    sidecar_context *context = routes->context;
    int rc = ksettle__server_open(context->loop, context->opts.listen, &context->server, error);
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(paths); i++)
        rc = ksettle__server_add_route(context->server, paths[i], route, routes, error);
    if (!rc)
        sidecar_notice(context, "listening on http://%s", ksettle__server_address(context->server));
    return rc;
}
