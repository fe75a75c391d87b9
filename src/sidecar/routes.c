#include "sidecar/routes.h"

#include "base/text.h"
#include "sidecar/logs.h"
#include "sidecar/metrics.h"
#include "sidecar/page.h"
#include "sidecar/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct status_response {
    ksettle__response base;
    sidecar_status status;
    char target[];
} status_response;

typedef struct metrics_response {
    ksettle__response base;
    sidecar_metrics metrics;
} metrics_response;

static ksettle__response_step produce_status(ksettle__response *response, ksettle__buffer *out)
{
    return sidecar_status_put(&((status_response *)response)->status, out) ? KSETTLE__RESPONSE_DONE
                                                                           : KSETTLE__RESPONSE_MORE;
}

static void release_status(ksettle__response *response)
{
    sidecar_status_end(&((status_response *)response)->status);
}

static ksettle__response *respond_with_status(sidecar_context *context, const char *target)
{
    const size_t size = target ? strlen(target) + 1 : 0;
    status_response *response = calloc(1, sizeof *response + size);
    if (!response)
        return NULL;
    response->base = (ksettle__response){.produce = produce_status,
                                         .release = release_status,
                                         .share = KSETTLE__SHARE_BULK,
                                         .status = 200,
                                         .content_type = "application/json"};
    response->status.context = context;
    response->status.target = target ? memcpy(response->target, target, size) : NULL;
    return &response->base;
}

static ksettle__response_step produce_metrics(ksettle__response *response, ksettle__buffer *out)
{
    sidecar_metrics *metrics = &((metrics_response *)response)->metrics;
    return sidecar_metrics_put(metrics, out) ? KSETTLE__RESPONSE_DONE : KSETTLE__RESPONSE_MORE;
}

static void release_metrics(ksettle__response *response)
{
    sidecar_metrics_end(&((metrics_response *)response)->metrics);
}

static ksettle__response *respond_with_metrics(sidecar_context *context)
{
    metrics_response *response = calloc(1, sizeof *response);
    if (!response)
        return NULL;
    response->base = (ksettle__response){.produce = produce_metrics,
                                         .release = release_metrics,
                                         .share = KSETTLE__SHARE_BULK,
                                         .status = 200,
                                         .content_type = KSETTLE__PROMETHEUS_TEXT};
    response->metrics.context = context;
    return &response->base;
}

static ksettle__response *respond_with_freshness(const sidecar_context *context)
{
    if (ksettle_gate_fresh(context->gate))
        return ksettle__response_line(200, "ok");
    char why[SIDECAR_WHY_SIZE];
    sidecar_is_ready(context, NULL, why);
    return ksettle__response_line(503, "%s", why);
}

static ksettle__response *respond_to_query(sidecar_routes *routes,
                                           const ksettle__server_request *request, bool is_gate)
{
    sidecar_query query;
    ksettle_error *error = NULL;
    if (sidecar_query_parse(request->parameters, is_gate, &query, &error) == 0)
        return is_gate ? sidecar_waiters_response(&routes->waiters, &query)
                       : respond_with_status(routes->context, query.target);
    ksettle__response *refusal = ksettle__response_line(400, "%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return refusal;
}

static bool has_parameter(const char *const *parameters, const char *start)
{
    for (; *parameters; parameters++)
        if (ksettle__text_starts_with(*parameters, start))
            return true;
    return false;
}

static ksettle__response *route(const ksettle__server_request *request, void *arg)
{
    sidecar_routes *routes = arg;
    const char *path = request->path;
    if (strcmp(path, "/gate") == 0)
        return respond_to_query(routes, request, true);
    if (strcmp(path, "/status") == 0)
        return respond_to_query(routes, request, false);
    /* A 200 from /readyz?target=deploy/web would be taken for that target's readiness. */
    if (has_parameter(request->parameters, "target="))
        return ksettle__response_line(400, "only /gate and /status take target=");
    if (strcmp(path, "/livez") == 0)
        return ksettle__response_line(200, "ok");
    if (strcmp(path, "/readyz") == 0)
        return respond_with_freshness(routes->context);
    if (strcmp(path, "/events") == 0)
        return sidecar_events_response(&routes->events,
                                       has_parameter(request->parameters, "summary=true"));
    if (strcmp(path, "/metrics") == 0)
        return respond_with_metrics(routes->context);
    if (strcmp(path, "/logs") == 0)
        return sidecar_logs_response(routes->context, request->parameters);
    return sidecar_page_response();
}

int sidecar_routes_serve(sidecar_routes *routes, ksettle_error **error)
{
    static const char *const paths[] = {"/",       "/livez",  "/readyz",  "/gate",
                                        "/status", "/events", "/metrics", "/logs"};
    sidecar_context *context = routes->context;
    int rc = ksettle__server_open(context->loop, context->opts.listen, &context->server, error);
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(paths); i++)
        rc = ksettle__server_add_route(context->server, paths[i], route, routes, error);
    if (!rc)
        rc = sidecar_page_add_files(context->server, error);
    if (!rc)
        sidecar_notice(context, "listening on http://%s", ksettle__server_address(context->server));
    return rc;
}
