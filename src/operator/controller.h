/*
 * The controller's handle. It owns the clock, the informers and the requests, and joins two parts
 * that have none of those and do not know each other:
 *
 *     informers -> watches.c -> schedule/ -> dispatch.c -> run/ -> runs.c -> the API server
 *                               which key                  what to
 *                               runs when                  write
 *
 * Closing only marks it and cuts off its work; nothing is freed before a later turn, so code that
 * has called the user need only check `closed`.
 */
#ifndef KSETTLE_CONTROLLER_CONTROLLER_H
#define KSETTLE_CONTROLLER_CONTROLLER_H

#include "base/metrics.h"
#include "client/runtime/child.h"
#include "operator/follower.h"
#include "operator/recorder.h"
#include "operator/run/run.h"
#include "operator/schedule/schedule.h"

typedef struct ksettle__watch {
    ksettle__cache cache;
    ksettle_controller *controller;
    ksettle_informer *informer;
    ksettle_filter_fn filter;
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);
    void *arg;
    bool owned;
    bool listing; /* for the first time, or again after an election */
} ksettle__watch;

/* A run, with what it takes to carry it out. */
typedef struct ksettle__open_run {
    ksettle_run run;
    ksettle_controller *controller;
    ksettle__key *key; /* NULL once the run has ended */
    ksettle__ring link;
    ksettle__ring awake_link;
    ksettle__ring gates;
    ksettle_request *request;
    uint64_t started_ms;
    uint64_t started_ns; /* the loop's clock would miss the time of the reconcile function */
    char text[];
} ksettle__open_run;

struct ksettle_controller {
    ksettle__child child;
    ksettle_client *client;
    ksettle__run_context context; /* each of its caches is that of a watch */
    char *default_ns;             /* for held runs, which may outlive the client */
    size_t references;            /* from its two handles, its runs and its Events' requests */

    uv_idle_t idle;
    uv_timer_t timer;
    ksettle__schedule schedule;
    ksettle__occasion occasion; /* of the keys that are enqueued now */
    ksettle__recorder recorder;
    ksettle__ring runs;  /* the open ones, oldest first */
    ksettle__ring awake; /* those with a step to take */
    ksettle__ring triggers;

    uint64_t sync_deadline_ms;
    bool sync_decided;
    ksettle_error *sync_error;
    ksettle_synced_cb on_synced;
    void *synced_arg;

    ksettle__follower follower;
    uint64_t term; /* 0 while another leads; always 1 without an election */

    bool stop_asked; /* by the user, rather than by the election */
    bool stopping;
    bool stopped;
    uint64_t stop_deadline_ms;
    ksettle_stopped_cb on_stopped;
    void *stopped_arg;
    bool closed;
};

/* Each file calls only those above it, but that runs.c wakes dispatch.c. */

/* state.c */
uint64_t ksettle__controller_now_ms(const ksettle_controller *controller);
bool ksettle__controller_may_act(const ksettle_controller *controller);
void ksettle__controller_unref(ksettle_controller *controller);

/* NULL past the last. The first is the primary. */
ksettle__watch *ksettle__controller_watch_at(const ksettle_controller *controller, size_t index);

/* The first watch that has not synced; with `or_stale`, that is not fresh. Or NULL. */
const ksettle__watch *ksettle__controller_unready(const ksettle_controller *controller,
                                                  bool or_stale);

/* One that does nothing, once the controller has closed. */
const ksettle__logger *ksettle__controller_logger(const ksettle_controller *controller);

/* `ns` and `name` may be NULL. */
void ksettle__controller_log(const ksettle_controller *controller, const char *ns, const char *name,
                             ksettle_log_level level, const char *format, ...) KSETTLE_PRINTF(5, 6);

/* gates.c */
int ksettle__gates_start(ksettle_run *run, const ksettle_gate_opts *opts, ksettle_error **error);
void ksettle__gates_close(ksettle__open_run *open);

/* runs.c */
extern const ksettle__run_host ksettle__controller_run_host;
void ksettle__runs_start(ksettle_controller *controller, ksettle__key *key);

/* Takes one step of the run that has been awake longest. False if none is. */
bool ksettle__runs_step(ksettle_controller *controller);

/* Cuts off those that have been open too long, and returns when the next will have been. */
uint64_t ksettle__runs_time_out(ksettle_controller *controller, uint64_t now_ms);

/* Also cancels the Events under way. */
void ksettle__runs_cut_off(ksettle_controller *controller, const char *why);
void ksettle__runs_discard(ksettle_controller *controller);

/* dispatch.c: there may be something to do on the next turn. */
void ksettle__controller_wake(ksettle_controller *controller);

/* trigger.c */
void ksettle__triggers_close(ksettle_controller *controller);

#endif
