/*
 * A controller calls `reconcile` for each object of one resource, and again when that object, or
 * one that it depends on, changes. A key is an object's namespace and name; see run.h for a run.
 *
 * - A key has one run at a time. Any number of changes before a run cause one run; any number
 *   during it cause exactly one more.
 * - No run starts until every cache has synced, nor while one is stale: keys wait in the queue.
 * - A key does not run again until the caches show what its last run wrote or deleted.
 * - A failed run is retried with back-off. A change does not wait for the back-off.
 * - Changes go before the keys of a first list, an election or a resync. Those get one turn in ten
 *   while changes wait, so that they are never starved.
 */
#ifndef KSETTLE_CONTROLLER_H
#define KSETTLE_CONTROLLER_H

#include <ksettle/election.h>
#include <ksettle/informer.h>
#include <ksettle/run.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_controller ksettle_controller;

/* Whether a change causes a run. `before` is NULL for a new object, `after` for a deleted one. */
typedef bool (*ksettle_filter_fn)(const ksettle_object *before, const ksettle_object *after,
                                  void *arg);

/*
 * Ready-made filters. Each passes an object that is new, deleted or undecodable, and the start of a
 * deletion. Besides those:
 *
 *   generation  passes a new generation, or any change in a kind that has none;
 *   labels      passes a change of labels;
 *   counts      passes the desired and current counts becoming equal, or ceasing to be.
 */
KSETTLE_API bool ksettle_filter_generation(const ksettle_object *before,
                                           const ksettle_object *after, void *arg);
KSETTLE_API bool ksettle_filter_labels(const ksettle_object *before, const ksettle_object *after,
                                       void *arg);
KSETTLE_API bool ksettle_filter_counts(const ksettle_object *before, const ksettle_object *after,
                                       void *arg);

typedef struct ksettle_controller_opts {
    size_t size;
    const char *name;              /* required: the field manager, and the source of Events */
    const char *resource;          /* required: see resource.h */
    const char *const *owns;       /* resources whose changes run their controlling owner */
    const char *const *namespaces; /* of `resource` and `owns`; default: all */
    const char *label_selector;    /* this and the next two apply to `resource` alone */
    const char *field_selector;
    ksettle_filter_fn filter;

    /*
     * Runs start, and writes are sent, only while it leads. Caches are kept up meanwhile. Once
     * elected, the controller lists again, to see what the last leader wrote, and runs every key.
     * The two may be closed in either order.
     */
    ksettle_election *election;

    /*
     * Required. `object` is the newest in the cache, or NULL if it is not there: it may have been
     * deleted, or lie outside the namespaces and selectors.
     */
    void (*reconcile)(ksettle_run *run, const ksettle_object *object, void *arg);

    /* A run has ended; `error` is NULL if it succeeded. May be NULL. Failures are also logged. */
    void (*on_run_ended)(ksettle_run *run, const ksettle_error *error, void *arg);

    void *arg;

    ksettle_detail detail;        /* of `resource` and `owns`; default: KSETTLE_DETAIL_WHOLE */
    uint32_t max_runs;            /* open at once; default 8 */
    uint32_t run_timeout_ms;      /* an open run then fails with KSETTLE_ETIMEDOUT; default 2 min */
    uint32_t resync_ms;           /* how often to run keys that are at rest; default: never */
    uint32_t cache_wait_ms;       /* the longest that a key waits for its writes; default 30 s */
    ksettle_flag run_while_stale; /* once synced, start runs even on a stale cache */
    uint32_t retry_first_ms;      /* doubles with each failure in a row; default 5 ms */
    uint32_t retry_max_ms;        /* default 1,000 s */
    uint32_t retries_per_second;  /* of all keys together; default 10 */
    uint32_t retry_burst;         /* default 100 */

    /*
     * A cache that has not synced by then is logged as an error, and is still tried. Default 2 min;
     * may be KSETTLE_NEVER. See ksettle_controller_when_synced().
     */
    uint32_t sync_timeout_ms;

    /*
     * These mistakes fail the run, where by default they are logged as warnings: to write a field
     * that the server does not know, to read a path of an object that is not whole, and to give a
     * condition a status that Kubernetes does not have.
     */
    ksettle_flag strict;
} ksettle_controller_opts;

/* `controller` may be NULL. */
KSETTLE_API int ksettle_controller_start(ksettle_client *client,
                                         const ksettle_controller_opts *opts,
                                         ksettle_controller **controller, ksettle_error **error);

/* With neither `map` nor `owned`, a watch is only a cache for runs to read. */
typedef struct ksettle_watch_opts {
    size_t size;
    const char *resource;
    const char *const *namespaces; /* default: the controller's */
    const char *label_selector;
    const char *field_selector;
    ksettle_filter_fn filter;

    /*
     * Calls ksettle_controller_enqueue() for each key that depends on `object`. For a change it is
     * called with the old version and with the new.
     */
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);

    void *arg;
    ksettle_detail detail; /* default: KSETTLE_DETAIL_WHOLE */
    ksettle_flag owned;    /* as if it were in `owns` */
} ksettle_watch_opts;

/* Watches one more resource. No run starts until that has synced too. */
KSETTLE_API int ksettle_controller_watch(ksettle_controller *controller,
                                         const ksettle_watch_opts *opts, ksettle_error **error);

/*
 * The controller's informers, for queries and figures; never close one. The first is that of
 * `resource`, then come `owns` and the watches, in order. NULL if there is no such informer.
 */
KSETTLE_API ksettle_informer *ksettle_controller_informer(const ksettle_controller *controller,
                                                          const char *resource);
KSETTLE_API ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller,
                                                             size_t index);

/* The resource of that informer, as the options spell it. NULL likewise. */
KSETTLE_API const char *ksettle_controller_resource_at(const ksettle_controller *controller,
                                                       size_t index);

KSETTLE_API const char *ksettle_controller_name(const ksettle_controller *controller);

/*
 * Runs a key as a change would; `ns` defaults to the client's. With no name, it runs every cached
 * object in `ns`, which then defaults to all. Without memory for a key, every cached object is run
 * later instead. A controller that is not leading, or is stopping, ignores the call.
 */
KSETTLE_API void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns,
                                            const char *name);

/* A way to enqueue from other threads. It stays valid after its controller has closed. */
typedef struct ksettle_trigger ksettle_trigger;

KSETTLE_API int ksettle_trigger_new(ksettle_controller *controller, ksettle_trigger **trigger,
                                    ksettle_error **error);

/*
 * Leads to ksettle_controller_enqueue(), from any thread but not from a signal handler. Fails with
 * KSETTLE_ECANCELED once the controller has closed.
 */
KSETTLE_API int ksettle_trigger_fire(ksettle_trigger *trigger, const char *ns, const char *name,
                                     ksettle_error **error);

/* From any thread. What was fired still runs. Accepts NULL. */
KSETTLE_API void ksettle_trigger_free(ksettle_trigger *trigger);

/* Whether every cache has synced and is fresh, leading or not. Suits a readiness probe. */
KSETTLE_API bool ksettle_controller_fresh(const ksettle_controller *controller);

/*
 * The same as a code. The error names the first cache that is not fresh. It is that cache's last
 * failure, or KSETTLE_EBUSY if there was none.
 */
KSETTLE_API int ksettle_controller_check(const ksettle_controller *controller,
                                         ksettle_error **error);

/* `error` is NULL, or is KSETTLE_ETIMEDOUT and names a cache and its last failure. */
typedef void (*ksettle_synced_cb)(ksettle_controller *controller, const ksettle_error *error,
                                  void *arg);

/*
 * Calls back once: when every cache has synced, or when `sync_timeout_ms` has passed since the
 * start. The error is then not logged. A second call replaces a callback that has not come yet.
 */
KSETTLE_API void ksettle_controller_when_synced(ksettle_controller *controller,
                                                ksettle_synced_cb on_synced, void *arg);

#define KSETTLE_HISTOGRAM_BUCKETS 12

/* Durations, counted as Prometheus counts them: each bucket includes those before it. */
typedef struct ksettle_histogram {
    uint64_t count;
    uint64_t sum_us;
    uint64_t buckets[KSETTLE_HISTOGRAM_BUCKETS];
} ksettle_histogram;

/* The longest duration that a bucket counts, from 1 ms to 5 min; 0 past the last bucket. */
KSETTLE_API uint32_t ksettle_histogram_bound_ms(size_t bucket);

/* Owned by the controller, filled in by each call, and grows at its end. */
typedef struct ksettle_controller_stats {
    /* Now. */
    uint64_t keys_ready;   /* waiting for their turn */
    uint64_t keys_delayed; /* waiting for a retry or a requeue */
    uint64_t keys_lagging; /* waiting for the caches to show their writes */
    uint64_t runs_open;
    uint64_t oldest_run_ms;

    /* Totals. */
    uint64_t runs; /* that have ended */
    uint64_t runs_failed;
    uint64_t runs_timed_out;
    uint64_t queue_ms; /* spent by keys between being ready and running */
    uint64_t run_ms;
    uint64_t writes; /* requests that runs started, less reads and Events */
    uint64_t writes_skipped;
    uint64_t event_writes;
    uint64_t cache_waits_expired;
    uint64_t keys_added;     /* by changes, lists, resyncs and calls; not while ready already */
    uint64_t retries;        /* failed runs whose keys were queued again */
    uint64_t requeues;       /* runs that succeeded, and asked for another */
    uint64_t writes_failed;  /* of `writes` */
    uint64_t write_warnings; /* from the server */
    ksettle_histogram queue_time;
    ksettle_histogram run_time;

    /* Now: those of `keys_ready` that give way to changes. */
    uint64_t keys_low_priority;
} ksettle_controller_stats;

KSETTLE_API const ksettle_controller_stats *
ksettle_controller_get_stats(ksettle_controller *controller);

/*
 * Starts no more runs, gives open runs and unsent Events `grace_ms` to finish, cuts off what is
 * left, and calls back. `on_stopped` may be NULL. A second call does nothing. The controller must
 * still be closed. To release a lease as well, call ksettle_election_stop() instead.
 */
KSETTLE_API void ksettle_controller_stop(ksettle_controller *controller, uint32_t grace_ms,
                                         ksettle_stopped_cb on_stopped, void *arg);

/* Cuts off open runs at once. A run that is held must still be released. Accepts NULL. */
KSETTLE_API void ksettle_controller_close(ksettle_controller *controller);

KSETTLE_END_DECLS

#endif
