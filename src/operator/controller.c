/* A controller's life: start, leadership, stop and close. */
#include "operator/controller.h"

#include "base/error.h"
#include "base/text.h"
#include "operator/halt.h"

#include <stdlib.h>

static void on_term(ksettle__follower *follower, uint64_t term)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    controller->term = term;
    controller->schedule.open = term != 0 && !controller->stopping;
    ksettle__controller_wake(controller);
    if (term == 0) {
        ksettle__runs_cut_off(controller, "the lease was lost");
        return;
    }
    ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++) {
        watch->listing = true;
        ksettle_informer_relist(watch->informer);
    }
    ksettle__schedule_add(&controller->schedule, NULL, NULL, KSETTLE__LISTED,
                          ksettle__controller_now_ms(controller));
}

static void begin_stop(ksettle__follower *follower, uint32_t grace_ms)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(follower, ksettle_controller, follower);
    const uint64_t deadline_ms = ksettle__controller_now_ms(controller) + grace_ms;
    controller->stop_deadline_ms = KSETTLE__MIN(controller->stop_deadline_ms, deadline_ms);
    controller->stopping = true;
    controller->schedule.open = false;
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

void ksettle__controller_halt(ksettle_controller *controller, const char *why)
{
    controller->term = 0;
    ksettle__runs_cut_off(controller, why);
    while (!controller->closed && ksettle__runs_step(controller))
        continue;
}

void ksettle_controller_when_synced(ksettle_controller *controller, ksettle_synced_cb on_synced,
                                    void *arg)
{
    controller->on_synced = on_synced;
    controller->synced_arg = arg;
    ksettle__controller_wake(controller);
}

static void on_lag_expired(ksettle__schedule *schedule, const ksettle__key *key)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(schedule, ksettle_controller, schedule);
    controller->context.stats.cache_waits_expired++;
    ksettle__controller_log(controller, key->work.ns, key->work.name, KSETTLE_LOG_WARNING,
                            "the caches still do not show the last run's writes");
}

static bool may_send_event(const ksettle__recorder *recorder)
{
    const void *controller = (const char *)recorder - offsetof(ksettle_controller, recorder);
    return ksettle__controller_may_act(controller);
}

static void on_event_sent(ksettle__recorder *recorder)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(recorder, ksettle_controller, recorder);
    controller->context.stats.event_writes++;
}

static void on_event_answered(ksettle__recorder *recorder)
{
    ksettle_controller *controller = KSETTLE__CONTAINER(recorder, ksettle_controller, recorder);
    ksettle__controller_wake(controller);
}

static void on_event_lost(ksettle__recorder *recorder, const char *ns, const char *name,
                          const char *reason, const ksettle_error *error)
{
    ksettle__controller_log(KSETTLE__CONTAINER(recorder, ksettle_controller, recorder), ns, name,
                            KSETTLE_LOG_WARNING, "cannot record the Event %s: %s", reason,
                            error->message);
}

static void initialize(ksettle_controller *controller, ksettle_client *client)
{
    static const double seconds[] = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 15, 60, 300};
    const ksettle_histogram no_durations = {.bounds = seconds,
                                            .bound_count = KSETTLE__COUNT(seconds)};
    controller->context.stats.queue_time = controller->context.stats.run_time = no_durations;
    static const ksettle__recorder_host recorder_host = {may_send_event, on_event_sent,
                                                         on_event_answered, on_event_lost};
    const ksettle_controller_opts *opts = &controller->context.opts;
    controller->client = client;
    controller->context.default_ns = controller->default_ns;
    controller->references = 2;
    uv_idle_init(ksettle_client_loop(client), &controller->idle);
    uv_timer_init(ksettle_client_loop(client), &controller->timer);
    controller->idle.data = controller;
    controller->timer.data = controller;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    ksettle__schedule_init(&controller->schedule, opts, now_ms);
    controller->schedule.on_lag_expired = on_lag_expired;
    controller->schedule.open = !opts->election;
    ksettle__recorder_init(&controller->recorder, client, controller->context.name, &recorder_host);
    ksettle__ring_init(&controller->runs);
    ksettle__ring_init(&controller->awake);
    ksettle__ring_init(&controller->triggers);
    controller->sync_deadline_ms = KSETTLE__NEVER;
    if (opts->sync_timeout_ms != KSETTLE_NEVER)
        controller->sync_deadline_ms = now_ms + opts->sync_timeout_ms;
    controller->stop_deadline_ms = KSETTLE__NEVER;
    controller->follower = (ksettle__follower){.on_term = on_term, .stop = begin_stop};
    controller->term = opts->election ? 0 : 1;
}

static void close_child(ksettle__child *child)
{
    ksettle_controller_close(KSETTLE__CONTAINER(child, ksettle_controller, child));
}

/* All that can fail before the controller has handles to close. */
static int prepare(ksettle_controller *controller, ksettle_client *client,
                   const ksettle_controller_opts *opts, ksettle_error **error)
{
    const int rc =
        ksettle__run_context_init(&controller->context, &ksettle__controller_run_host, opts, error);
    if (rc != 0)
        return rc;
    const ksettle_election *election = controller->context.opts.election;
    if (election && ksettle__election_client(election) != client)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "the election belongs to another client");
    if (!ksettle__text_copy(&controller->default_ns, ksettle_client_namespace(client)))
        return KSETTLE__NOMEM(error);
    return ksettle__child_attach(client, &controller->child, close_child, error);
}

int ksettle_controller_start(ksettle_client *client, const ksettle_controller_opts *opts,
                             ksettle_controller **controller, ksettle_error **error)
{
    if (controller)
        *controller = NULL;
    ksettle_controller *made = calloc(1, sizeof *made);
    if (!made)
        return KSETTLE__NOMEM(error);
    int rc = prepare(made, client, opts, error);
    if (rc != 0) {
        free(made->context.name);
        free(made->default_ns);
        free(made);
        return rc;
    }
    initialize(made, client);
    ksettle_watch_opts watch;
    for (size_t i = 0; ksettle__run_context_watch(&made->context, i, &watch); i++) {
        if ((rc = ksettle_controller_watch(made, &watch, error)) != 0) {
            ksettle_controller_close(made);
            return rc;
        }
    }
    if (made->context.opts.election)
        ksettle__election_join(made->context.opts.election, &made->follower);
    ksettle__controller_wake(made); /* to set the timer for the first sync */
    if (controller)
        *controller = made;
    return 0;
}

static void on_handle_closed(uv_handle_t *handle)
{
    ksettle__runs_discard(handle->data);
    ksettle__controller_unref(handle->data);
}

void ksettle_controller_close(ksettle_controller *controller)
{
    if (!controller || controller->closed)
        return;
    controller->closed = true;
    controller->recorder.closed = true;
    ksettle__child_detach(&controller->child);
    ksettle__runs_cut_off(controller, "the controller was closed");
    ksettle__election_leave(&controller->follower);
    ksettle__triggers_close(controller);
    const ksettle__watch *watch;
    for (size_t i = 0; (watch = ksettle__controller_watch_at(controller, i)); i++)
        ksettle_informer_close(watch->informer);
    uv_close((uv_handle_t *)&controller->idle, on_handle_closed);
    uv_close((uv_handle_t *)&controller->timer, on_handle_closed);
}
