/*
 * A controller owns the clock, the informers and the requests. It joins two parts that have none of
 * those and do not know each other:
 *
 *     informers -> watches.c -> schedule/ -> controller.c -> run/ -> runs.c -> the API server
 *                               which key                    what to
 *                               runs when                    write
 *
 * Closing only marks it and cuts off its work. Nothing is freed before a later turn of the loop, so
 * code that has called the user need only check the state.
 */
#ifndef KSETTLE_OPERATOR_CONTROLLER_H
#define KSETTLE_OPERATOR_CONTROLLER_H

#include "base/time.h"
#include "client/runtime/child.h"
#include "client/runtime/dispatcher.h"
#include "operator/election.h"
#include "operator/run/run.h"
#include "operator/schedule/schedule.h"

/* A controller goes through these in order, but may close from any. */
typedef enum ksettle__controller_state {
    KSETTLE__CONTROLLER_RUNNING,
    KSETTLE__CONTROLLER_STOPPING, /* starts no runs, and waits for open runs and unsent Events */
    KSETTLE__CONTROLLER_STOPPED,
    KSETTLE__CONTROLLER_CLOSED,
} ksettle__controller_state;

struct ksettle_controller {
    ksettle__run_context context;
    ksettle__child child;
    ksettle_client *client; /* NULL in a test */
    ksettle__controller_state state;

    uv_idle_t idle; /* active while there may be something to do */
    uv_idle_cb on_idle;
    ksettle__task alarm; /* wakes it at the next deadline */

    ksettle__schedule schedule;
    ksettle__add_reason reason; /* of the keys that are enqueued now */
    ksettle__ring runs;         /* the open ones, oldest first */
    ksettle__ring awake;        /* those with a step to take */
    ksettle__ring triggers;

    struct {
        ksettle__queue queue;
        ksettle__ring all; /* the one that was repeated longest ago first */
        size_t unsent;     /* how many have a count that the server lacks */
    } events;

    struct {
        uint32_t count;         /* that have started since there was a pause */
        uint64_t pause_at_ms;   /* when there will have been one, if no gate is open until then */
        ksettle__vector shared; /* the watches that they have in common */
    } gates;

    ksettle__follower follower;
    atomic_bool leading; /* as far as it was told; with no election, until it is cut off */

    uint64_t sync_deadline_ms;
    bool sync_decided;
    ksettle_error *sync_error;
    ksettle_synced_cb on_synced;
    void *synced_arg;

    uint64_t stop_deadline_ms;
    ksettle_stopped_cb on_stopped;
    void *stopped_arg;
};

static inline uint64_t ksettle__controller_now_ms(const ksettle_controller *controller)
{
    if (!controller->client)
        return 0; /* in a test, where no time passes */
    return uv_now(controller->idle.loop);
}

/* There may be something to do on the next turn of the loop. */
static inline void ksettle__controller_wake(ksettle_controller *controller)
{
    if (controller->client && controller->state != KSETTLE__CONTROLLER_CLOSED)
        uv_idle_start(&controller->idle, controller->on_idle);
}

/* Whether it may act now, for any thread. This reads the clock, as a term can end at any time. */
static inline bool ksettle__controller_may_act(const ksettle_controller *controller)
{
    return controller->leading && ksettle__uptime_ms() < controller->follower.lead_until_ms;
}

/* Each file calls only those that follow it here. */

/*
 * controller.c. Starts no more runs, gives open runs and unsent Events `grace_ms` to finish, cuts
 * off what is left, and calls back. Call it once. `on_stopped` may be NULL.
 */
void ksettle__controller_stop(ksettle_controller *controller, uint32_t grace_ms,
                              ksettle_stopped_cb on_stopped, void *arg);

/* It acts no more until it is next elected. Its open runs end, and the user hears of each, soon. */
void ksettle__controller_cut_off(ksettle_controller *controller, const char *why);

/* trigger.c */
void ksettle__triggers_close(ksettle_controller *controller);

/* watches.c. NULL past the last. The first is that of the controller's own resource. */
ksettle__cache *ksettle__controller_cache_at(const ksettle_controller *controller, size_t index);

/* Enqueues the keys that a change in this watch's cache concerns, if its filter passes it. */
void ksettle__cache_route(const ksettle__cache *cache, const ksettle_object *before,
                          const ksettle_object *after);

/* runs.c */
extern const ksettle__run_host ksettle__controller_run_host;
void ksettle__runs_start(ksettle_controller *controller, ksettle__key *key);

/* Of a run that is done. */
ksettle__outcome ksettle__run_outcome(const ksettle_run *run);

/* A cache has changed, which a run with a gate may be waiting for. */
void ksettle__runs_note_change(ksettle_controller *controller);

/* Takes one step of the run that has been awake longest. False if none is. */
bool ksettle__runs_step(ksettle_controller *controller);

/* Cuts off those that have been open too long, and closes idle gates' watches. Returns when next.
 */
uint64_t ksettle__runs_time_out(ksettle_controller *controller, uint64_t now_ms);
void ksettle__runs_cut_off(ksettle_controller *controller, const char *why);

/* Ends them all without telling the user. */
void ksettle__runs_discard(ksettle_controller *controller);

/* How long the oldest has been open, or 0. */
uint64_t ksettle__runs_oldest_ms(const ksettle_controller *controller);

/* events.c */
void ksettle__events_init(ksettle_controller *controller);
void ksettle__events_free(ksettle_controller *controller);

/* False without memory. */
bool ksettle__events_add(ksettle_controller *controller, const ksettle_object *object,
                         ksettle_severity severity, const char *reason, const char *message);

/* The first does one thing that is due, if there is one. The second tells when there will be. */
bool ksettle__events_step(ksettle_controller *controller);
uint64_t ksettle__events_next_ms(const ksettle_controller *controller);

/* For a stop. The first makes every unsent count due; the second tells whether to wait for any. */
void ksettle__events_flush(ksettle_controller *controller);
bool ksettle__events_busy(const ksettle_controller *controller);

/* Cancels the requests under way. */
void ksettle__events_cancel(ksettle_controller *controller);

#endif
