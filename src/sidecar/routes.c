#include "sidecar/routes.h"

#include "base/ci_commands.h"
#include "base/text.h"
#include "sidecar/logs.h"
#include "sidecar/metrics.h"
#include "sidecar/query.h"
#include "sidecar/status.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "/page/"
#define INDEX "index.html"

/* Nothing runs or loads but these files, and no script can turn text into markup. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; " \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "                                \
    "require-trusted-types-for 'script'; trusted-types worker"

enum {
    /* Each held request may walk all items, so the pause between rounds grows with that cost. */
    SHORTEST_PAUSE_MS = 5,
    VISITS_PER_PAUSE_MS = 5000,
};

/* A request for /gate that is held until the gate opens. */
typedef struct waiter {
    ksettle__response base;
    ksettle__ring link;
    sidecar_routes *routes;
    uint64_t deadline_ms;
    const char *target; /* NULL for all */
    char storage[];
} waiter;

static ksettle__response_step produce_gate(ksettle__response *response, ksettle__buffer *out)
{
    const waiter *self = (const waiter *)response;
    const sidecar_context *context = self->routes->context;
    const uint64_t now_ms = uv_now(context->loop);
    char why[SIDECAR_WHY_SIZE];
    const bool ready = sidecar_is_ready(context, self->target, why);
    if (!ready && now_ms < self->deadline_ms) {
        response->wait_ms = self->deadline_ms - now_ms;
        return KSETTLE__RESPONSE_WAIT;
    }
    response->status = ready ? 200 : 503;
    ksettle__buffer_printf(out, "%s\n", why);
    ksettle__escape_ci_commands(out, 0, KSETTLE__SYNTAX_TEXT);
    return KSETTLE__RESPONSE_DONE;
}

static void release_gate(ksettle__response *response)
{
    waiter *self = (waiter *)response;
    ksettle__ring_remove(&self->link);
    self->routes->waiter_count--;
}

static ksettle__response *respond_with_gate(sidecar_routes *routes, const sidecar_query *query)
{
    char why[SIDECAR_WHY_SIZE];
    const bool ready = sidecar_is_ready(routes->context, query->target, why);
    /* An answer that is known takes none of the places for held requests. */
    if (ready || query->timeout_ms == 0)
        return ksettle__response_line(ready ? 200 : 503, "%s", why);

    const size_t size = query->target ? strlen(query->target) + 1 : 0;
    waiter *self = calloc(1, sizeof *self + size);
    if (!self)
        return NULL;
    self->base = (ksettle__response){.produce = produce_gate,
                                     .release = release_gate,
                                     .share = KSETTLE__SHARE_HELD,
                                     .content_type = KSETTLE__PLAIN_TEXT};
    self->routes = routes;
    self->deadline_ms = uv_now(routes->context->loop) + query->timeout_ms;
    if (query->target)
        self->target = memcpy(self->storage, query->target, size);
    ksettle__ring_append(&routes->waiters, &self->link);
    routes->waiter_count++;
    return &self->base;
}

static void on_round(uv_timer_t *timer)
{
    sidecar_routes *routes = timer->data;
    KSETTLE__RING_EACH (link, &routes->waiters)
        ksettle__response_wake(&KSETTLE__CONTAINER(link, waiter, link)->base);
}

void sidecar_routes_wake(sidecar_routes *routes)
{
    if (routes->waiter_count == 0 || uv_is_active((uv_handle_t *)&routes->timer))
        return;
    const uint64_t visits =
        (uint64_t)routes->waiter_count * ksettle_gate_count(routes->context->gate);
    uv_timer_start(&routes->timer, on_round, SHORTEST_PAUSE_MS + visits / VISITS_PER_PAUSE_MS, 0);
}

/* The files of the page. */
static const struct {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} files[] = {
#include "sidecar_page.inc"
};

static const char *type_of(const char *name)
{
    if (strcmp(name, INDEX) == 0)
        return "text/html; charset=utf-8";
    if (strstr(name, ".css"))
        return "text/css; charset=utf-8";
    return "text/javascript; charset=utf-8";
}

static ksettle__response *respond_with_file(const char *name)
{
    ksettle__buffer body = {0};
    for (size_t i = 0; i < KSETTLE__COUNT(files); i++)
        if (strcmp(files[i].name, name) == 0)
            ksettle__buffer_append(&body, files[i].bytes, files[i].size);
    assert(body.data || body.failed);
    ksettle__response *response = ksettle__response_body(200, type_of(name), &body);
    if (response)
        response->header = "Content-Security-Policy: " POLICY;
    return response;
}

static ksettle__response *respond_to_query(sidecar_routes *routes,
                                           const ksettle__server_request *request, bool is_gate)
{
    sidecar_query query;
    ksettle_error *error = NULL;
    if (sidecar_query_parse(request->parameters, is_gate, &query, &error) == 0) {
        if (is_gate)
            return respond_with_gate(routes, &query);
        return sidecar_status_response(routes->context, query.target);
    }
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
    if (ksettle__text_starts_with(path, FOLDER))
        return respond_with_file(path + strlen(FOLDER));
    /* A 200 from /readyz?target=deploy/web would be taken for that target's readiness. */
    if (has_parameter(request->parameters, "target="))
        return ksettle__response_line(400, "only /gate and /status take target=");
    if (strcmp(path, "/readyz") == 0 && !ksettle_gate_fresh(routes->context->gate))
        return respond_with_gate(routes, &(sidecar_query){0});
    if (strcmp(path, "/readyz") == 0 || strcmp(path, "/livez") == 0)
        return ksettle__response_line(200, "ok");
    if (strcmp(path, "/events") == 0)
        return sidecar_events_response(&routes->events,
                                       has_parameter(request->parameters, "summary=true"));
    if (strcmp(path, "/metrics") == 0)
        return sidecar_metrics_response(routes->context);
    if (strcmp(path, "/logs") == 0)
        return sidecar_logs_response(routes->context, request->parameters);
    return respond_with_file(INDEX);
}

void sidecar_routes_init(sidecar_routes *routes, sidecar_context *context)
{
    *routes = (sidecar_routes){.context = context};
    sidecar_events_init(&routes->events, context);
    ksettle__ring_init(&routes->waiters);
    uv_timer_init(context->loop, &routes->timer);
    routes->timer.data = routes;
}

int sidecar_routes_serve(sidecar_routes *routes, ksettle_error **error)
{
    static const char *const paths[] = {"/",       "/livez",  "/readyz",  "/gate",
                                        "/status", "/events", "/metrics", "/logs"};
    sidecar_context *context = routes->context;
    int rc = ksettle__server_open(context->loop, context->opts.listen, context->opts.allowed_hosts,
                                  &context->server, error);
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(paths); i++)
        rc = ksettle__server_add_route(context->server, paths[i], route, routes, error);
    for (size_t i = 0; !rc && i < KSETTLE__COUNT(files); i++) {
        char path[64];
        ksettle__text_format(path, sizeof path, FOLDER "%s", files[i].name);
        if (strcmp(files[i].name, INDEX) != 0)
            rc = ksettle__server_add_route(context->server, path, route, routes, error);
    }
    if (!rc)
        sidecar_notice(context, "listening on http://%s", ksettle__server_address(context->server));
    return rc;
}

void sidecar_routes_close(sidecar_routes *routes)
{
    ksettle__server_close(routes->context->server);
    routes->context->server = NULL;
    assert(routes->waiter_count == 0 && routes->context->event_readers == 0);
    uv_close((uv_handle_t *)&routes->timer, NULL);
}
