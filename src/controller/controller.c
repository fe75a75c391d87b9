/* A controller's life: options, start, leadership, stop and close. */
#include "controller/controller.h"

#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "controller/run.h"

#include <stdlib.h>

uint64_t ksettle__controller_now_ms(const ksettle_controller *controller)
{
    return uv_now(controller->timer.loop);
}

bool ksettle__controller_may_act(const ksettle_controller *controller)
{
    if (controller->closed || controller->stopped || controller->term == 0)
        return false;
    const ksettle_election *election = controller->follower.election;
    return !election || ksettle__election_term(election) == controller->term;
}

void ksettle__controller_cut_off(ksettle_controller *controller, const char *why)
{
    KSETTLE__RING_EACH (node, &controller->runs)
        ksettle__run_cut_off(KSETTLE__CONTAINER(node, ksettle_run, link),
                             ksettle__error_new(KSETTLE_ECANCELED, "%s", why));
    ksettle__recorder_cancel(&controller->recorder);
}

static void on_term(ksettle__follower *follower, uint64_t term)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    controller->term = term;
    ksettle__controller_wake(controller);
    if (term == 0) {
        ksettle__controller_cut_off(controller, "the lease was lost");
        return;
    }
    for (size_t i = 0; i < controller->watches.count; i++) {
        ksettle__watch *watch = controller->watches.items[i];
        watch->listing = true;
        ksettle_informer_relist(watch->informer);
    }
    ksettle__keys_enqueue_all(controller, false);
}

static void begin_stop(ksettle__follower *follower, uint32_t grace_ms)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    const uint64_t deadline_ms = ksettle__controller_now_ms(controller) + grace_ms;
    controller->stop_deadline_ms = KSETTLE__MIN(controller->stop_deadline_ms, deadline_ms);
    controller->stopping = true;
    ksettle__recorder_hurry(&controller->recorder);
    ksettle__controller_wake(controller);
}

void ksettle_controller_stop(ksettle_controller *controller, uint32_t grace_ms,
                             ksettle_stopped_cb on_stopped, void *arg)
{
    if (controller->stop_asked)
        return;
    controller->stop_asked = true;
    controller->on_stopped = on_stopped;
    controller->stopped_arg = arg;
    begin_stop(&controller->follower, grace_ms);
}

static void set_default(uint32_t *option, uint32_t value)
{
    if (*option == 0)
        *option = value;
}

static int read_options(ksettle_controller_opts *opts, const ksettle_controller_opts *given,
                        ksettle_error **error)
{
    const int rc = ksettle__options_read(opts, sizeof *opts, given, error);
    if (rc != 0)
        return rc;
    if (ksettle__text_empty(opts->name))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a controller needs a name");
    if (ksettle__text_empty(opts->resource))
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a resource", opts->name);
    if (!opts->reconcile)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "controller %s needs a reconcile function",
                             opts->name);
    set_default(&opts->max_runs, 8);
    set_default(&opts->run_timeout_ms, 120000);
    set_default(&opts->cache_wait_ms, 30000);
    set_default(&opts->retry_first_ms, 5);
    set_default(&opts->retry_max_ms, 1000000);
    set_default(&opts->retries_per_second, 10);
    set_default(&opts->retry_burst, 100);
    return 0;
}

static void initialize(ksettle_controller *controller, ksettle_client *client,
                       const ksettle_controller_opts *opts)
{
    controller->client = client;
    controller->opts = *opts;
    controller->references = 2;
    uv_idle_init(ksettle_client_loop(client), &controller->idle);
    uv_timer_init(ksettle_client_loop(client), &controller->timer);
    controller->idle.data = controller;
    controller->timer.data = controller;
    controller->queue = (ksettle__queue){
        .max_running = opts->max_runs,
        .retry_first_ms = opts->retry_first_ms,
        .retry_max_ms = opts->retry_max_ms,
        .retries = {.per_second = opts->retries_per_second, .burst = opts->retry_burst},
    };
    ksettle__recorder_init(&controller->recorder, controller);
    ksettle__ring_init(&controller->runs);
    ksettle__ring_init(&controller->awake);
    ksettle__ring_init(&controller->lagging);
    ksettle__ring_init(&controller->triggers);
    controller->resync_ms =
        opts->resync_ms ? ksettle__controller_now_ms(controller) + opts->resync_ms : KSETTLE__NEVER;
    controller->recovery_ms = KSETTLE__NEVER;
    controller->stop_deadline_ms = KSETTLE__NEVER;
    controller->follower = (ksettle__follower){.on_term = on_term, .stop = begin_stop};
    controller->term = opts->election ? 0 : 1;
}

static int add_watches(ksettle_controller *controller, ksettle_error **error)
{
    const ksettle_controller_opts *opts = &controller->opts;
    const bool scoped = ksettle__list_count(opts->namespaces) > 0;
    controller->namespaces =
        ksettle__list_copy(scoped ? opts->namespaces : KSETTLE_LIST(KSETTLE_ALL_NAMESPACES));
    if (!controller->namespaces || !ksettle__text_copy(&controller->name, opts->name))
        return KSETTLE__NOMEM(error);
    int rc = ksettle_controller_watch(
        controller,
        KSETTLE_OPTS(ksettle_watch_opts, .resource = opts->resource,
                     .label_selector = opts->label_selector, .field_selector = opts->field_selector,
                     .filter = opts->filter, .arg = opts->arg, .detail = opts->detail),
        error);
    for (size_t i = 0; rc == 0 && i < ksettle__list_count(opts->owns); i++)
        rc = ksettle_controller_watch(controller,
                                      KSETTLE_OPTS(ksettle_watch_opts, .resource = opts->owns[i],
                                                   .detail = opts->detail, .owned = true),
                                      error);
    return rc;
}

static void close_child(ksettle__child *child)
{
    ksettle_controller_close(KSETTLE__CONTAINER(child, ksettle_controller, child));
}

int ksettle_controller_start(ksettle_client *client, const ksettle_controller_opts *opts,
                             ksettle_controller **controller, ksettle_error **error)
{
    if (controller)
        *controller = NULL;
    ksettle_controller_opts options;
    int rc = read_options(&options, opts, error);
    if (rc != 0)
        return rc;
    if (options.election && ksettle__election_client(options.election) != client)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the election belongs to another client");
    ksettle_controller *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    if ((rc = ksettle__child_attach(client, &made->child, close_child, error))) {
        free(made);
        return rc;
    }
    initialize(made, client, &options);
    if ((rc = add_watches(made, error))) {
        ksettle_controller_close(made);
        return rc;
    }
    if (options.election)
        ksettle__election_join(options.election, &made->follower);
    if (controller)
        *controller = made;
    return 0;
}

const ksettle_controller_stats *ksettle_controller_get_stats(ksettle_controller *controller)
{
    ksettle_controller_stats *stats = &controller->stats;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    stats->keys_ready = ksettle__queue_count_due(&controller->queue, now_ms);
    stats->keys_delayed = controller->queue.heap.count - stats->keys_ready;
    stats->runs_open = controller->queue.running;
    const ksettle_run *oldest = ksettle__run_oldest(controller);
    stats->oldest_run_ms = oldest ? now_ms - oldest->started_ms : 0;
    return stats;
}

void ksettle__controller_unref(ksettle_controller *controller)
{
    if (--controller->references > 0)
        return;
    ksettle__keys_free(controller);
    ksettle__recorder_free(&controller->recorder);
    for (size_t i = 0; i < controller->watches.count; i++)
        ksettle__watch_free(controller->watches.items[i]);
    ksettle__vector_free(&controller->watches);
    free(controller->namespaces);
    free(controller->name);
    free(controller);
}

static void on_handle_closed(uv_handle_t *handle)
{
    ksettle_controller *controller = handle->data;
    for (ksettle_run *run; (run = ksettle__run_oldest(controller));)
        ksettle__run_discard(run);
    ksettle__controller_unref(controller);
}

void ksettle_controller_close(ksettle_controller *controller)
{
    if (!controller || controller->closed)
        return;
    controller->closed = true;
    ksettle__child_detach(&controller->child);
    ksettle__controller_cut_off(controller, "the controller was closed");
    ksettle__election_leave(&controller->follower);
    ksettle__triggers_close(controller);
    for (size_t i = 0; i < controller->watches.count; i++)
        ksettle_informer_close(ksettle_controller_informer_at(controller, i));
    uv_close((uv_handle_t *)&controller->idle, on_handle_closed);
    uv_close((uv_handle_t *)&controller->timer, on_handle_closed);
}
