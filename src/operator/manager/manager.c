/*
 * A manager goes through its phases in order, and only its timer moves it past the second, so that
 * the user is called from the loop and from nowhere else:
 *
 *   RUNNING     until a stop is asked for
 *   STOP_ASKED  no longer ready; on_stopping is due
 *   STOPPING    waits for the election, or else for each controller, unless it is cut short
 *   ENDED       its parts are closed
 */
#include "base/error.h"
#include "base/macros.h"
#include "base/options.h"
#include "base/text.h"
#include "client/runtime/child.h"
#include "operator/halt.h"
#include "operator/metrics.h"
#include "server/server.h"

#include <assert.h>
#include <ksettle/operator.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_GRACE_MS = 10000,
    MESSAGE_SIZE = 1024,
};

typedef enum manager_phase {
    RUNNING,
    STOP_ASKED,
    STOPPING,
    ENDED,
} manager_phase;

static const int stop_signals[] = {SIGTERM, SIGINT};

struct ksettle_manager {
    ksettle__child child;
    ksettle_client *client;
    ksettle_manager_opts opts;           /* only the callbacks, the metrics and the grace */
    ksettle_election_opts election_opts; /* only the callbacks */
    char *name;
    const char **namespaces;

    ksettle__vector controllers;
    ksettle_election *election;
    ksettle__server *server;
    uv_signal_t signals[KSETTLE__COUNT(stop_signals)];
    size_t signal_count;
    uv_timer_t timer;
    size_t open_handles;

    manager_phase phase;
    size_t parts_stopping;
    bool signalled;
    bool cut_short;
    bool closed;
    ksettle_error *error; /* the first reason to stop that was a failure */
};

static void on_handle_closed(uv_handle_t *handle)
{
    ksettle_manager *manager = handle->data;
    if (--manager->open_handles > 0)
        return;
    ksettle_error_free(manager->error);
    free(manager->name);
    free(manager->namespaces);
    free(manager);
}

static void close_parts(ksettle_manager *manager)
{
    manager->phase = ENDED;
    uv_timer_stop(&manager->timer);
    for (size_t i = 0; i < manager->controllers.count; i++)
        ksettle_controller_close(manager->controllers.items[i]);
    ksettle__vector_free(&manager->controllers);
    ksettle_election_close(manager->election);
    manager->election = NULL;
    ksettle__server_close(manager->server);
    manager->server = NULL;
    while (manager->signal_count > 0)
        uv_close((uv_handle_t *)&manager->signals[--manager->signal_count], on_handle_closed);
}

void ksettle_manager_close(ksettle_manager *manager)
{
    if (!manager || manager->closed)
        return;
    manager->closed = true;
    ksettle__child_detach(&manager->child);
    close_parts(manager);
    uv_close((uv_handle_t *)&manager->timer, on_handle_closed);
}

/* The election and the controllers are newer children, so the client has closed them already. */
static void close_child(ksettle__child *child)
{
    ksettle_manager *manager = KSETTLE__CONTAINER(child, ksettle_manager, child);
    manager->controllers.count = 0;
    manager->election = NULL;
    ksettle_manager_close(manager);
}

void ksettle_manager_log(const ksettle_manager *manager, ksettle_log_level level,
                         const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    ksettle__log(ksettle__client_logger(manager->client), level, "%s", message);
}

static void on_timer(uv_timer_t *timer);

static void on_part_stopped(void *arg)
{
    ksettle_manager *manager = arg;
    assert(manager->phase == STOPPING && manager->parts_stopping > 0);
    if (--manager->parts_stopping == 0)
        uv_timer_start(&manager->timer, on_timer, 0, 0);
}

static void stop_parts(ksettle_manager *manager)
{
    const uint32_t grace_ms = manager->opts.grace_ms;
    if (manager->election) {
        manager->parts_stopping = 1;
        ksettle_election_stop(manager->election, grace_ms, on_part_stopped, manager);
        return;
    }
    manager->parts_stopping = manager->controllers.count;
    for (size_t i = 0; i < manager->controllers.count; i++)
        ksettle_controller_stop(manager->controllers.items[i], grace_ms, on_part_stopped, manager);
}

static void on_timer(uv_timer_t *timer)
{
    ksettle_manager *manager = timer->data;
    assert(manager->phase == STOP_ASKED || manager->phase == STOPPING);
    if (manager->phase == STOP_ASKED) {
        manager->phase = STOPPING;
        if (manager->opts.on_stopping)
            manager->opts.on_stopping(manager, manager->opts.arg);
        if (manager->closed)
            return;
        if (!manager->cut_short)
            stop_parts(manager);
    }
    if (manager->parts_stopping > 0 && !manager->cut_short)
        return;
    for (size_t i = 0; manager->cut_short && i < manager->controllers.count; i++)
        ksettle__controller_halt(manager->controllers.items[i], manager->error->message);
    if (manager->closed)
        return;
    close_parts(manager);
    if (manager->opts.on_stopped)
        manager->opts.on_stopped(manager, manager->error, manager->opts.arg);
    else if (manager->error)
        ksettle_manager_log(manager, KSETTLE_LOG_ERROR, "%s", manager->error->message);
}

/* Takes `error`, which may be NULL. */
static void ask_to_stop(ksettle_manager *manager, ksettle_error *error)
{
    if (manager->error)
        ksettle_error_free(error);
    else
        manager->error = error;
    if (manager->phase == RUNNING)
        manager->phase = STOP_ASKED;
    if (manager->phase != ENDED)
        uv_timer_start(&manager->timer, on_timer, 0, 0);
}

void ksettle_manager_stop(ksettle_manager *manager)
{
    ask_to_stop(manager, NULL);
}

void ksettle_manager_fail(ksettle_manager *manager, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    ask_to_stop(manager, ksettle__error_new(KSETTLE_EREJECTED, "%s", message));
}

static void cut_short(ksettle_manager *manager, const char *why)
{
    manager->cut_short = true;
    ask_to_stop(manager, ksettle__error_new(KSETTLE_ECANCELED, "%s", why));
}

static void on_signal(uv_signal_t *handle, int number)
{
    ksettle_manager *manager = handle->data;
    if (manager->signalled) {
        cut_short(manager, "a second signal cut the stop short");
        return;
    }
    manager->signalled = true;
    ksettle_manager_log(manager, KSETTLE_LOG_INFO, "stopping on %s",
                        number == SIGTERM ? "SIGTERM" : "SIGINT");
    ksettle_manager_stop(manager);
}

static int handle_signals(ksettle_manager *manager, ksettle_error **error)
{
    for (size_t i = 0; i < KSETTLE__COUNT(stop_signals); i++) {
        uv_signal_t *handle = &manager->signals[i];
        int rc = uv_signal_init(manager->timer.loop, handle);
        if (rc == 0) {
            handle->data = manager;
            manager->signal_count++;
            manager->open_handles++;
            rc = uv_signal_start(handle, on_signal, stop_signals[i]);
        }
        if (rc != 0)
            return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "cannot handle signals: %s",
                                 uv_strerror(rc));
    }
    return 0;
}

static void on_elected(ksettle_election *election, void *arg)
{
    const ksettle_election_opts *user = &((const ksettle_manager *)arg)->election_opts;
    if (user->on_elected)
        user->on_elected(election, user->arg);
}

static void on_election_error(ksettle_election *election, const ksettle_error *error, void *arg)
{
    const ksettle_election_opts *user = &((const ksettle_manager *)arg)->election_opts;
    user->on_error(election, error, user->arg);
}

/* The runs are cut off and the lease is not ours to release, so there is nothing to wait for. */
static void on_lost(ksettle_election *election, void *arg)
{
    ksettle_manager *manager = arg;
    if (manager->election_opts.on_lost)
        manager->election_opts.on_lost(election, manager->election_opts.arg);
    else
        cut_short(manager, "the lease was lost");
}

static int start_election(ksettle_manager *manager, const ksettle_election_opts *given,
                          ksettle_error **error)
{
    ksettle_election_opts opts;
    const int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    manager->election_opts = opts;
    opts.size = sizeof opts;
    if (!opts.name)
        opts.name = manager->name;
    opts.on_elected = on_elected;
    opts.on_lost = on_lost;
    if (opts.on_error)
        opts.on_error = on_election_error;
    opts.arg = manager;
    return ksettle_election_start(manager->client, &opts, &manager->election, error);
}

int ksettle_manager_check(const ksettle_manager *manager, ksettle_error **error)
{
    if (manager->phase != RUNNING)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "stopping");
    for (size_t i = 0; i < manager->controllers.count; i++) {
        const int rc = ksettle_controller_check(manager->controllers.items[i], error);
        if (rc != 0)
            return rc;
    }
    const char *why = NULL;
    if (manager->opts.not_ready)
        why = manager->opts.not_ready(manager->opts.arg);
    if (why)
        return KSETTLE__FAIL(error, KSETTLE_EREJECTED, "%s", why);
    return 0;
}

static ksettle__buffer metrics_of(const ksettle_manager *manager)
{
    ksettle__buffer out = {0};
    ksettle__operator_metrics_put(&out, &manager->controllers, manager->election);
    if (manager->opts.metrics)
        ksettle__metrics_put(&out, manager->opts.metrics);
    return out;
}

char *ksettle_manager_metrics_text(const ksettle_manager *manager)
{
    ksettle__buffer text = metrics_of(manager);
    return ksettle__buffer_take(&text);
}

/* That it is answered shows that the loop turns. A restart would cure no fault of the cluster. */
static ksettle__response *serve_livez(const ksettle__server_request *request, void *manager)
{
    (void)request, (void)manager;
    return ksettle__response_line(200, "ok");
}

static ksettle__response *serve_readyz(const ksettle__server_request *request, void *manager)
{
    (void)request;
    ksettle_error *error = NULL;
    if (ksettle_manager_check(manager, &error) == 0)
        return ksettle__response_line(200, "ok");
    ksettle__response *response = ksettle__response_line(503, "%s", ksettle_error_message(error));
    ksettle_error_free(error);
    return response;
}

static ksettle__response *serve_metrics(const ksettle__server_request *request, void *manager)
{
    (void)request;
    ksettle__buffer text = metrics_of(manager);
    return ksettle__response_body(200, KSETTLE__PROMETHEUS_TEXT, &text);
}

static int start_server(ksettle_manager *manager, const char *address, ksettle_error **error)
{
    static const struct {
        const char *path;
        ksettle__route_fn serve;
    } routes[] = {
        {"/livez", serve_livez},
        {"/healthz", serve_livez},
        {"/readyz", serve_readyz},
        {"/metrics", serve_metrics},
    };
    int rc = ksettle__server_open(manager->timer.loop, address, &manager->server, error);
    for (size_t i = 0; rc == 0 && i < KSETTLE__COUNT(routes); i++)
        rc = ksettle__server_add_route(manager->server, routes[i].path, routes[i].serve, manager,
                                       error);
    if (rc == 0)
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "listening on http://%s",
                            ksettle__server_address(manager->server));
    return rc;
}

static int start_parts(ksettle_manager *manager, ksettle_error **error)
{
    const ksettle_manager_opts *opts = &manager->opts;
    if (!ksettle__text_copy(&manager->name, opts->name) ||
        (opts->namespaces && !(manager->namespaces = ksettle__list_copy(opts->namespaces))))
        return KSETTLE__NOMEM(error);
    int rc = 0;
    if (opts->election)
        rc = start_election(manager, opts->election, error);
    if (rc == 0 && opts->signals)
        rc = handle_signals(manager, error);
    if (rc == 0 && opts->listen)
        rc = start_server(manager, opts->listen, error);
    return rc;
}

int ksettle_manager_start(ksettle_client *client, const ksettle_manager_opts *opts,
                          ksettle_manager **manager, ksettle_error **error)
{
    *manager = NULL;
    ksettle_manager *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = ksettle__options_read(&made->opts, sizeof made->opts, opts, error);
    if (rc != 0 || (rc = ksettle__child_attach(client, &made->child, close_child, error))) {
        free(made);
        return rc;
    }
    made->client = client;
    if (made->opts.grace_ms == 0)
        made->opts.grace_ms = DEFAULT_GRACE_MS;
    uv_timer_init(ksettle_client_loop(client), &made->timer);
    made->timer.data = made;
    made->open_handles = 1;
    if ((rc = start_parts(made, error)))
        ksettle_manager_close(made);
    else
        *manager = made;
    return rc;
}

static void on_synced(ksettle_controller *controller, const ksettle_error *error, void *arg)
{
    ksettle_manager *manager = arg;
    if (!error)
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "the caches for %s have synced",
                            ksettle_controller_resource_at(controller, 0));
    else if (manager->phase == RUNNING)
        ask_to_stop(manager, ksettle_error_copy(error));
}

static int check_newcomer(const ksettle_manager *manager, const ksettle_controller_opts *opts,
                          ksettle_error **error)
{
    if (manager->phase != RUNNING)
        return KSETTLE__FAIL(error, KSETTLE_ECANCELED, "the manager is stopping");
    if (opts->election)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                             "give the election to the manager, not to its controllers");
    /* These two are the labels that tell their metrics apart. */
    for (size_t i = 0; i < manager->controllers.count; i++) {
        const ksettle_controller *other = manager->controllers.items[i];
        if (ksettle__text_equal(ksettle_controller_name(other), opts->name) &&
            ksettle__text_equal(ksettle_controller_resource_at(other, 0), opts->resource))
            return KSETTLE__FAIL(error, KSETTLE_EINVAL,
                                 "there is a controller %s for %s already: give each its own name",
                                 opts->name, opts->resource);
    }
    return 0;
}

int ksettle_manager_add(ksettle_manager *manager, const ksettle_controller_opts *given,
                        ksettle_controller **controller, ksettle_error **error)
{
    if (controller)
        *controller = NULL;
    ksettle_controller_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc != 0)
        return rc;
    opts.size = sizeof opts;
    if (!opts.name)
        opts.name = manager->name;
    if (!opts.namespaces)
        opts.namespaces = manager->namespaces;
    if ((rc = check_newcomer(manager, &opts, error)))
        return rc;
    opts.election = manager->election;

    ksettle_controller *made;
    if ((rc = ksettle_controller_start(manager->client, &opts, &made, error)))
        return rc;
    if (!ksettle__vector_push(&manager->controllers, made)) {
        ksettle_controller_close(made);
        return KSETTLE__NOMEM(error);
    }
    ksettle_controller_when_synced(made, on_synced, manager);
    if (controller)
        *controller = made;
    return 0;
}

ksettle_client *ksettle_manager_client(const ksettle_manager *manager)
{
    return manager->client;
}

ksettle_metrics *ksettle_manager_metrics(const ksettle_manager *manager)
{
    return manager->opts.metrics;
}

const ksettle_election *ksettle_manager_election(const ksettle_manager *manager)
{
    return manager->election;
}

const char *ksettle_manager_address(const ksettle_manager *manager)
{
    return manager->server ? ksettle__server_address(manager->server) : NULL;
}
