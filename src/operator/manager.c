/*
 * A manager goes through its phases in order. Only its task moves it past the second, so the user
 * is called from the loop and from nowhere else.
 *
 *   RUNNING     until a stop is asked for
 *   STOP_ASKED  no longer ready; on_stopping is due
 *   DRAINING    waits for each controller to stop, while the lease is still renewed
 *   RELEASING   waits for the election to release the lease
 *   ENDED       its parts are closed
 *
 * A stop that is cut short goes the same way, but cuts the runs off and releases no lease.
 */
#include "base/error.h"
#include "base/macros.h"
#include "base/text.h"
#include "client/runtime/client.h"
#include "operator/controller.h"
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
    DRAINING,
    RELEASING,
    ENDED,
} manager_phase;

static const int stop_signals[] = {SIGTERM, SIGINT};

struct ksettle_manager {
    ksettle__child child;
    ksettle_client *client;
    ksettle_manager_opts opts; /* only the callbacks, the metrics and the grace */
    char *name;
    const char **namespaces;

    ksettle__vector controllers;
    ksettle_election *election;
    ksettle__follower follower; /* joined only if a lost lease is to end the manager */
    ksettle__server *server;
    uv_signal_t signals[KSETTLE__COUNT(stop_signals)];
    size_t signal_count;
    ksettle__task task;
    size_t references; /* from the task and the signals */

    manager_phase phase;
    size_t parts_stopping;
    bool signalled;
    bool cut_short;
    bool closed;
    ksettle_error *error; /* the first reason to stop that was a failure */
};

void ksettle_manager_log(const ksettle_manager *manager, ksettle_log_level level,
                         const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ksettle__vlog_about(ksettle__client_logger(manager->client), &(ksettle__log_fields){0}, level,
                        format, args);
    va_end(args);
}

/* Closing */

static void unref(ksettle_manager *manager)
{
    if (--manager->references > 0)
        return;
    ksettle_error_free(manager->error);
    free(manager->name);
    free(manager->namespaces);
    free(manager);
}

static void on_signal_closed(uv_handle_t *handle)
{
    unref(handle->data);
}

static void on_task_retired(ksettle__task *task)
{
    unref(KSETTLE__CONTAINER(task, ksettle_manager, task));
}

static void close_parts(ksettle_manager *manager)
{
    manager->phase = ENDED;
    ksettle__task_cancel(&manager->task);
    ksettle__election_leave(&manager->follower);
    for (size_t i = 0; i < manager->controllers.count; i++)
        ksettle_controller_close(manager->controllers.items[i]);
    ksettle__vector_free(&manager->controllers);
    ksettle_election_close(manager->election);
    manager->election = NULL;
    ksettle__server_close(manager->server);
    manager->server = NULL;
    while (manager->signal_count > 0)
        uv_close((uv_handle_t *)&manager->signals[--manager->signal_count], on_signal_closed);
}

void ksettle_manager_close(ksettle_manager *manager)
{
    if (!manager || manager->closed)
        return;
    manager->closed = true;
    ksettle__child_detach(&manager->child);
    close_parts(manager);
    ksettle__task_retire(&manager->client->dispatcher, &manager->task, on_task_retired);
}

/* The election and the controllers are newer children, so the client has closed them already. */
static void close_child(ksettle__child *child)
{
    ksettle_manager *manager = KSETTLE__CONTAINER(child, ksettle_manager, child);
    manager->controllers.count = 0;
    manager->election = NULL;
    ksettle_manager_close(manager);
}

/* Stopping */

static void on_part_stopped(void *arg)
{
    ksettle_manager *manager = arg;
    assert((manager->phase == DRAINING || manager->phase == RELEASING) &&
           manager->parts_stopping > 0);
    if (--manager->parts_stopping == 0)
        ksettle__task_post(&manager->client->dispatcher, &manager->task);
}

static void advance_stop(ksettle__task *task)
{
    ksettle_manager *manager = KSETTLE__CONTAINER(task, ksettle_manager, task);
    const ksettle__vector *controllers = &manager->controllers;
    assert(manager->phase != RUNNING && manager->phase != ENDED);

    if (manager->phase == STOP_ASKED) {
        manager->phase = DRAINING;
        if (manager->opts.on_stopping)
            manager->opts.on_stopping(manager, manager->opts.arg);
        if (manager->closed)
            return;
        manager->parts_stopping = controllers->count;
        for (size_t i = 0; i < controllers->count; i++)
            ksettle__controller_stop(controllers->items[i], manager->opts.grace_ms, on_part_stopped,
                                     manager);
    }
    if (manager->phase == DRAINING) {
        for (size_t i = 0; manager->cut_short && i < controllers->count; i++)
            ksettle__controller_cut_off(controllers->items[i], manager->error->message);
        if (manager->parts_stopping > 0)
            return;
        manager->phase = RELEASING;
        if (manager->election && !manager->cut_short) {
            manager->parts_stopping = 1;
            ksettle_election_stop(manager->election, 0, on_part_stopped, manager);
        }
    }
    if (manager->parts_stopping > 0 && !manager->cut_short)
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
        ksettle__task_post(&manager->client->dispatcher, &manager->task);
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

/* The runs are cut off and the lease is not ours to release, so there is nothing to wait for. */
static void on_term(ksettle__follower *follower, bool leading)
{
    if (!leading)
        cut_short(KSETTLE__CONTAINER(follower, ksettle_manager, follower), "the lease was lost");
}

static void on_election_stopping(ksettle__follower *follower, uint32_t grace_ms)
{
    (void)grace_ms;
    ksettle__election_leave(follower);
}

/* Probes and metrics */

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

/* Starting */

static int start_server(ksettle_manager *manager, const ksettle_manager_opts *opts,
                        ksettle_error **error)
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
    int rc = ksettle__server_open(ksettle_client_loop(manager->client), opts->listen,
                                  opts->allowed_hosts, &manager->server, error);
    for (size_t i = 0; rc == 0 && i < KSETTLE__COUNT(routes); i++)
        rc = ksettle__server_add_route(manager->server, routes[i].path, routes[i].serve, manager,
                                       error);
    if (rc == 0)
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "listening on http://%s",
                            ksettle__server_address(manager->server));
    return rc;
}

static int handle_signals(ksettle_manager *manager, ksettle_error **error)
{
    for (size_t i = 0; i < KSETTLE__COUNT(stop_signals); i++) {
        uv_signal_t *handle = &manager->signals[i];
        int rc = uv_signal_init(ksettle_client_loop(manager->client), handle);
        if (rc == 0) {
            handle->data = manager;
            manager->signal_count++;
            manager->references++;
            rc = uv_signal_start(handle, on_signal, stop_signals[i]);
        }
        if (rc != 0)
            return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "cannot handle signals: %s",
                                 uv_strerror(rc));
    }
    return 0;
}

static int start_election(ksettle_manager *manager, ksettle_error **error)
{
    ksettle_election_opts opts;
    int rc = ksettle__options_read(&opts, sizeof opts, manager->opts.election, error);
    if (rc != 0)
        return rc;
    if (!opts.name)
        opts.name = manager->name;
    if ((rc = ksettle_election_start(manager->client, &opts, &manager->election, error)))
        return rc;
    manager->follower = (ksettle__follower){.on_term = on_term, .stop = on_election_stopping};
    if (!opts.on_lost)
        ksettle__election_join(manager->election, &manager->follower);
    return 0;
}

int ksettle_manager_start(ksettle_client *client, const ksettle_manager_opts *given,
                          ksettle_manager **out, ksettle_error **error)
{
    *out = NULL;
    ksettle_manager *manager = calloc(1, sizeof *manager);
    if (!manager)
        return KSETTLE__NOMEM(error);
    ksettle_manager_opts *opts = &manager->opts;
    int rc = ksettle__options_read(opts, sizeof *opts, given, error);
    if (rc != 0 || (rc = ksettle__child_attach(client, &manager->child, close_child, error))) {
        free(manager);
        return rc;
    }
    manager->client = client;
    manager->references = 1;
    ksettle__task_init(&manager->task, advance_stop);
    if (opts->grace_ms == 0)
        opts->grace_ms = DEFAULT_GRACE_MS;

    if (!ksettle__text_copy(&manager->name, opts->name) ||
        (opts->namespaces && !(manager->namespaces = ksettle__list_copy(opts->namespaces))))
        rc = KSETTLE__NOMEM(error);
    if (rc == 0 && opts->election)
        rc = start_election(manager, error);
    if (rc == 0 && opts->signals)
        rc = handle_signals(manager, error);
    if (rc == 0 && opts->listen)
        rc = start_server(manager, opts, error);
    if (rc == 0)
        *out = manager;
    else
        ksettle_manager_close(manager);
    return rc;
}

static void on_synced(ksettle_controller *controller, const ksettle_error *error, void *arg)
{
    ksettle_manager *manager = arg;
    if (!error)
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "the caches for %s have synced",
                            controller->schedule.primary->spelling);
    else if (manager->phase == RUNNING)
        ask_to_stop(manager, ksettle_error_copy(error));
}

static int check_addition(const ksettle_manager *manager, const ksettle_controller_opts *opts,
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
        if (ksettle__text_equal(other->context.name, opts->name) &&
            ksettle__text_equal(other->schedule.primary->spelling, opts->resource))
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
    if ((rc = check_addition(manager, &opts, error)))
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
    if (!manager->server)
        return NULL;
    return ksettle__server_address(manager->server);
}
