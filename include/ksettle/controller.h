/* Leader election, the calls of a reconcile function, and controllers. */
#ifndef KSETTLE_CONTROLLER_H
#define KSETTLE_CONTROLLER_H

#include <ksettle/gate.h>

KSETTLE_BEGIN_DECLS

/*
 * Leader election on a Lease, with the record that client-go reads and writes. It needs get, create
 * and update on leases. Expiry is counted on this machine's clock, so clocks need not agree.
 *
 * Use it alone, or give it to any number of controllers of the same client.
 */

typedef struct ksettle_election ksettle_election;

/* Any callback may be NULL. */
typedef struct ksettle_election_opts {
    size_t size;
    const char *name;     /* of the Lease, which is created if need be */
    const char *ns;       /* default: the client's */
    const char *identity; /* no two candidates may share one; default: host name and random part */

    /* Each must be less than the one before. */
    uint32_t lease_ms; /* how long others wait for a silent leader; default 15 s */
    uint32_t renew_ms; /* how long one renewal lets the leader act; default 10 s */
    uint32_t retry_ms; /* the pause between requests; default 2 s */

    void (*on_elected)(ksettle_election *election, void *arg);

    /*
     * The lease was not renewed in time, or was taken. Open runs have been cut off. The election
     * stands again, unless it is closed: to exit instead, close the client here.
     */
    void (*on_lost)(ksettle_election *election, void *arg);

    /* A request failed, and will be made again. Without this callback the failure is logged. */
    void (*on_error)(ksettle_election *election, const ksettle_error *error, void *arg);

    void *arg;
} ksettle_election_opts;

/* `election` may be NULL. */
KSETTLE_API int ksettle_election_start(ksettle_client *client, const ksettle_election_opts *opts,
                                       ksettle_election **election, ksettle_error **error);

/*
 * Whether this process may act now. It reads the clock, so it is false from the renew deadline on,
 * even before on_lost has come. Ask just before each action. Any thread may call it, until the
 * election or its client is closed.
 */
KSETTLE_API bool ksettle_election_leading(const ksettle_election *election);

typedef void (*ksettle_stopped_cb)(void *arg);

/*
 * Stops the election's controllers: they start no more runs, and open runs and unsent Events get
 * `grace_ms` to finish before they are cut off. Then it releases the lease so that another may lead
 * at once, and calls back. on_lost is not called for the release. `on_stopped` may be NULL. A
 * second call does nothing. The handles must still be closed.
 *
 * While work may yet take effect, the lease is left to expire instead: that is, if a write or a
 * held run has just been cut off, or a write went unanswered.
 */
KSETTLE_API void ksettle_election_stop(ksettle_election *election, uint32_t grace_ms,
                                       ksettle_stopped_cb on_stopped, void *arg);

/* Leaves the lease to expire. Its controllers never run again. Accepts NULL. */
KSETTLE_API void ksettle_election_close(ksettle_election *election);

/*
 * A run is one attempt at one key. It ends when `reconcile` has returned, every write started
 * through it has answered, and every hold is released. The handle is valid until then.
 *
 * Writes are sent one at a time, in the order of the calls; then the status, then Events. A failed
 * write fails the run and drops all that was waiting behind it, so nothing reports work that was
 * not done. From then on only the callbacks of writes can add more: the failed one's is the place
 * to report the failure.
 *
 * These calls return no errors. One that cannot be carried out (no memory, a NULL body, a resource
 * that is not watched) fails the run, and nothing more is sent for it. A json_t that is not const
 * is taken over, even then, so that json_pack() can stand as the argument. A getter's mistake in a
 * callback of the run fails it likewise: see ksettle_object_string(). The server is asked to refuse
 * a field that it does not know.
 *
 * The default namespace is the run's; for a run that has none, it is the client's.
 */

typedef struct ksettle_run ksettle_run;

/* The key. The namespace is "" for a resource that has none. */
KSETTLE_API const char *ksettle_run_namespace(const ksettle_run *run);
KSETTLE_API const char *ksettle_run_name(const ksettle_run *run);

/* The object that `reconcile` was given. It lives as long as the run. */
KSETTLE_API const ksettle_object *ksettle_run_object(const ksettle_run *run);

/* How many runs of this key failed in a row before this one. */
KSETTLE_API uint32_t ksettle_run_failures(const ksettle_run *run);

/*
 * An object in the controller's caches, or NULL; borrowed until control returns to the loop.
 * `ns` may be NULL for the default. The second looks only there, and gives only what the run's
 * object controls. To ask for a resource or a namespace that is not watched fails the run. What no
 * watch's selectors match reads as missing, and so does everything once the run is cut off. Of
 * several watches that select an object, the one that keeps the most detail answers.
 */
KSETTLE_API const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource,
                                                  const char *ns, const char *name);
KSETTLE_API const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource,
                                                    const char *name);

/*
 * Cached objects, sorted by namespace and name, and then NULL; never NULL itself. The array and the
 * objects live as long as the run. These fail the run as ksettle_run_get() does.
 *
 * The first takes KSETTLE_ALL_NAMESPACES for all that are watched, and its selector may be NULL.
 * The second gives what the run's object controls.
 */
KSETTLE_API const ksettle_object *const *ksettle_run_list(ksettle_run *run, const char *resource,
                                                          const char *ns,
                                                          const char *label_selector);
KSETTLE_API const ksettle_object *const *ksettle_run_children(ksettle_run *run,
                                                              const char *resource);

/*
 * Makes an object, for the first argument of a write, from one YAML document with placeholders. The
 * YAML is parsed first, so no value can change its structure, and a string stays a string.
 *
 *     $(name)          the member of `values`, a JSON object
 *     $(.spec.image)   the value at that path of the run's object
 *     $(name?)         either, if it may be absent or null: its member or item is then left out
 *     $(name|text)     either, as a string
 *     $(name...)       as an item of a list, the items of a list; as a key with no value, the
 *                      members of a map, less those that the template has itself
 *     $$(              stands for "$("
 *
 * A "?" comes last. A placeholder that is a whole value takes any JSON value. In a key or a longer
 * text it takes a string, a number or a boolean. The call takes over `values`, which may be NULL. A
 * mistake fails the run, naming the line and the placeholder, and gives NULL.
 */
KSETTLE_API json_t *ksettle_run_template(ksettle_run *run, const char *yaml, json_t *values);

/* Logs through the client, with the controller, its resource and the key as fields. */
KSETTLE_API void ksettle_run_log(const ksettle_run *run, ksettle_log_level level,
                                 const char *format, ...) KSETTLE_PRINTF(3, 4);

/*
 * The answer to a write: an error, or the object as it now is (NULL if it is gone, or the reply is
 * no object). It comes for a skipped write too, but not for one that was dropped or cut off, so
 * give `arg` to ksettle_run_defer() if it must be freed. The callback may be NULL.
 */
typedef void (*ksettle_write_cb)(ksettle_run *run, const ksettle_object *object,
                                 const ksettle_error *error, void *arg);

/*
 * Server-side apply, with force. Returns false, and sends nothing, if a cache of whole objects
 * shows that nothing would change. To notice fields that are no longer set, a digest of the field
 * names is kept in an annotation, "ksettle/applied-" and a digest of the controller's name.
 *
 * Each apply replaces all that this controller has applied to the object before, the keys of a
 * Secret's stringData too. It creates an object that is missing, but never the run's own: that
 * apply is dropped, or fails. An object that names the run's as its controller is applied as a
 * child.
 */
KSETTLE_API bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                                   void *arg);

/*
 * The same, with the run's object as the controlling owner. It fails with KSETTLE_ECONFLICT if the
 * name is taken by an object that is not the owner's, whether or not a cache shows that. A child
 * that an owner of the same kind and name left as an orphan is taken back; the annotation
 * "ksettle/child-of" tells it, and hands over any other object. Even if a cache lags, a child that
 * has just been orphaned stays so.
 *
 * It is dropped while the garbage collector is deleting or orphaning the owner's dependents. An
 * owner that is being deleted takes nothing back.
 */
KSETTLE_API bool ksettle_run_apply_child(ksettle_run *run, json_t *object,
                                         ksettle_write_cb on_written, void *arg);

/*
 * Creates a child once, such as a Secret with a generated password, and never changes it. If there
 * is an object of that name, the callback gets that, and it is not adopted; but if another owner
 * controls it, the write fails with KSETTLE_ECONFLICT. Returns false if nothing need be sent.
 */
KSETTLE_API bool ksettle_run_create_child(ksettle_run *run, json_t *object,
                                          ksettle_write_cb on_written, void *arg);

/*
 * A merge patch that holds only for this version of `object`: if anyone else has changed or
 * replaced it, the write fails with KSETTLE_ECONFLICT and the key runs again. Returns false, and
 * sends nothing, if `object` is NULL, or is whole and would not change.
 */
KSETTLE_API bool ksettle_run_patch(ksettle_run *run, const ksettle_object *object, json_t *patch,
                                   ksettle_write_cb on_written, void *arg);

/*
 * Deletes this very object, never a later one of its name, and its dependents in the background.
 * Returns false, and sends nothing, if it is NULL or is being deleted. To find it gone is success.
 *
 * A run whose object is being deleted honours `kubectl delete --cascade=orphan`. It returns false
 * for a dependent that is being orphaned, and for a child that has been: any object that an apply
 * or ksettle_run_create_child() gave this controlling owner. It deletes any other dependent only if
 * that is unchanged; otherwise the write fails with KSETTLE_ECONFLICT.
 */
KSETTLE_API bool ksettle_run_delete(ksettle_run *run, const ksettle_object *object,
                                    ksettle_write_cb on_written, void *arg);

/*
 * Any other request, such as a patch, a create or a change of scale. It is never skipped. The
 * namespace is first looked for in the body. `opts->on_reply` must be NULL.
 */
KSETTLE_API void ksettle_run_request(ksettle_run *run, const ksettle_request_opts *opts,
                                     ksettle_write_cb on_written, void *arg);

/* In the callback of a failed write: the failure is expected, and the run goes on without it. */
KSETTLE_API void ksettle_run_ignore_error(ksettle_run *run);

/*
 * The next six change the run's object. They send nothing if it is gone or nothing would change. If
 * someone has changed it meanwhile, they are made on the newer version. But if that has another UID
 * or generation, or its deletion has begun, they fail with KSETTLE_ECONFLICT and the key runs
 * again.
 *
 * These two return whether there is something to do. An object being deleted gets no finalizer.
 */
KSETTLE_API bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer);
KSETTLE_API bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer);

/*
 * Replaces the status, but keeps its conditions unless `status` has some. This and the next three
 * need whole objects and the status subresource, and share one write.
 */
KSETTLE_API void ksettle_run_set_status(ksettle_run *run, json_t *status);

/* Sets one member of the status, and leaves the others. json_null() removes it. */
KSETTLE_API void ksettle_run_set_status_field(ksettle_run *run, const char *key, json_t *value);

/*
 * Sets one condition, with the generation that the run saw. `status` is "True", "False" or
 * "Unknown", in any letter case; any other fails the run. The transition time moves only when the
 * status does. Returns whether the status or the reason is new, which is when an Event is due.
 */
KSETTLE_API bool ksettle_run_set_condition(ksettle_run *run, const char *type, const char *status,
                                           const char *reason, const char *format, ...)
    KSETTLE_PRINTF(5, 6);

/* Returns whether the object has that condition. */
KSETTLE_API bool ksettle_run_remove_condition(ksettle_run *run, const char *type);

typedef enum ksettle_severity {
    KSETTLE_SEVERITY_NORMAL,
    KSETTLE_SEVERITY_WARNING,
} ksettle_severity;

/*
 * Records an Event about the run's object, which needs create and patch on events. It is sent in
 * the background, and its failure is only logged. Repeats raise the count of one Event.
 */
KSETTLE_API void ksettle_run_record_event(ksettle_run *run, ksettle_severity severity,
                                          const char *reason, const char *format, ...)
    KSETTLE_PRINTF(4, 5);

/*
 * Runs the key again this long after the run succeeds, unless it runs sooner. The shortest wins.
 * A negative delay, as for a date that has passed, is 0. After a failure the back-off decides.
 */
KSETTLE_API void ksettle_run_requeue(ksettle_run *run, int64_t delay_ms);

/*
 * Both fail the run with KSETTLE_EREJECTED, unless it has failed already; its writes are still
 * sent. After the first the key is retried with back-off. After the second it waits for a change.
 */
KSETTLE_API void ksettle_run_fail(ksettle_run *run, const char *format, ...) KSETTLE_PRINTF(2, 3);
KSETTLE_API void ksettle_run_give_up(ksettle_run *run, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/*
 * Calls `work`, which may block, on a thread of its own; and then `on_done`, which may be NULL, on
 * the loop's. The run stays open meanwhile. Work starts once the writes that were called before it
 * have succeeded, such as that of a finalizer. Later writes wait for it, and are dropped if
 * `on_done` fails the run; but the status and Events wait only behind another write. Neither
 * function is called for a run that has ceased to be active, so give `arg` to ksettle_run_defer()
 * if it must be freed.
 *
 * `work` may ask ksettle_run_active(), and should stop once that is false: the library cannot stop
 * it, and the key may run again. Of the library's other calls it may use the run's key and the
 * getters of the run's object, but may take no reference to that.
 */
KSETTLE_API void ksettle_run_work(ksettle_run *run, void (*work)(const ksettle_run *run, void *arg),
                                  void (*on_done)(ksettle_run *run, void *arg), void *arg);

/*
 * Keeps the run open for I/O of your own that does not block. Release each hold once, on the
 * loop's thread. A held run is still cut off by its time-out, a lost lease, a stop or a close; the
 * handle then stays valid until it is released, and calls on it do nothing.
 */
KSETTLE_API void ksettle_run_hold(ksettle_run *run);
KSETTLE_API void ksettle_run_release(ksettle_run *run);

/*
 * Whether the run may still act: it would take a write, and its controller still leads. Any thread
 * may ask while the run is held.
 */
KSETTLE_API bool ksettle_run_active(const ksettle_run *run);

typedef void (*ksettle_cut_off_cb)(ksettle_run *run, const ksettle_error *why, void *arg);

/*
 * Calls back once if the run ceases to be active while it is held: at its time-out, a lost lease, a
 * stop or a failed write, but not at a close. Cancel your work there; the hold must still be
 * released. A second call replaces the first.
 */
KSETTLE_API void ksettle_run_on_cut_off(ksettle_run *run, ksettle_cut_off_cb on_cut_off, void *arg);

/*
 * Starts a gate, and keeps the run open until that ends. The gate is the run's: never close it. It
 * is closed, with no on_done, once the run ceases to be active. Without an on_done, any outcome but
 * ready fails the run. `opts->ns` defaults to the run's. The mode cannot be KSETTLE_GATE_WATCH, and
 * there can be no `contexts`. Its time-out is 10 min by default; the run's own starts again when
 * the gate ends. on_done comes once the controller's caches show what the gate saw.
 *
 * To wait for what the run writes, call it from that write's callback: it fails the run if an
 * apply, patch or delete has yet to be answered. A gate that judged an older generation than the
 * run wrote, or an object that replaced it, fails the run too, with no on_done.
 */
KSETTLE_API void ksettle_run_gate(ksettle_run *run, const ksettle_gate_opts *opts);

/*
 * Calls `dispose(data)` when the handle is freed, however the run ended; it must not use the run or
 * its controller. Without memory it is called at once, the run fails, and false is returned.
 */
KSETTLE_API bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data);

/*
 * A controller calls `reconcile` for each object of one resource, and again when that object, or
 * one that it depends on, changes. A key is an object's namespace and name.
 *
 * - A key has one run at a time. Any number of changes before a run cause one run; any number
 *   during it cause exactly one more.
 * - No run starts until every cache has synced, nor while one is stale: keys wait in the queue.
 * - A key does not run again until the caches show what its last run wrote or deleted.
 * - A failed run is retried with back-off. A change does not wait for the back-off.
 * - Changes go before the keys of a first list, an election or a resync. Those get one turn in ten
 *   while changes wait, so that they are never starved.
 */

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
    const char *name; /* required: the field manager, and the source of Events */

    /*
     * What it watches. Of `owns`, an object is whole only if one of `resource`'s kind controls it
     * or a controller applied it; the others have KSETTLE_DETAIL_STATUS. To read those, add a
     * watch.
     */
    const char *resource;          /* required: a resource name; see client.h */
    const char *const *owns;       /* resources whose changes run their controlling owner */
    const char *const *namespaces; /* of `resource` and `owns`; default: all */
    ksettle_detail detail;         /* of those too; default: KSETTLE_DETAIL_WHOLE */
    const char *label_selector;    /* this and the next three apply to `resource` alone */
    const char *field_selector;
    const char *const *paths; /* see ksettle_informer_opts */
    ksettle_filter_fn filter;

    /*
     * A cache that has not synced by then is logged as an error, and is still tried. Default 2 min;
     * may be KSETTLE_NEVER. See ksettle_controller_when_synced().
     */
    uint32_t sync_timeout_ms;

    /*
     * Runs start, and writes are sent, only while it leads. Caches are kept up meanwhile. Once
     * elected, the controller lists again, to see what the last leader wrote, and runs every key.
     * The two may be closed in either order.
     */
    ksettle_election *election;

    /* When keys run. */
    uint32_t max_runs;       /* open at once; default 8 */
    uint32_t run_timeout_ms; /* an open run then fails with KSETTLE_ETIMEDOUT; default 2 min */
    uint32_t resync_ms;      /* how often to run keys that are at rest; default: never */
    uint32_t cache_wait_ms;  /* the longest that a key waits for its writes; default 30 s */
    bool run_while_stale;    /* once synced, start runs even on a stale cache */

    /* Retries of failed runs. */
    uint32_t retry_first_ms;     /* doubles with each failure in a row; default 5 ms */
    uint32_t retry_max_ms;       /* default 1,000 s */
    uint32_t retries_per_second; /* of all keys together; default 10 */
    uint32_t retry_burst;        /* default 100 */

    bool strict; /* has no effect: every controller is */

    /*
     * Required. `object` is the newest in the cache, or NULL if it is not there: it may have been
     * deleted, or lie outside the namespaces and selectors.
     */
    void (*reconcile)(ksettle_run *run, const ksettle_object *object, void *arg);

    /* A run has ended; `error` is NULL if it succeeded. May be NULL. Failures are also logged. */
    void (*on_run_ended)(ksettle_run *run, const ksettle_error *error, void *arg);

    void *arg;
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
    ksettle_detail detail;         /* default: KSETTLE_DETAIL_WHOLE */
    const char *const *paths;      /* see ksettle_informer_opts */
    const char *label_selector;
    const char *field_selector;

    ksettle_filter_fn filter;
    bool owned; /* as if it were in `owns`; but with a filter or a map, every object is whole */

    /*
     * Calls ksettle_controller_enqueue() for each key that depends on `object`. For a change it is
     * called with the old version and with the new.
     */
    void (*map)(ksettle_controller *controller, const ksettle_object *object, void *arg);

    void *arg;
} ksettle_watch_opts;

/* Watches one more resource. No run starts until that has synced too. */
KSETTLE_API int ksettle_controller_watch(ksettle_controller *controller,
                                         const ksettle_watch_opts *opts, ksettle_error **error);

/*
 * The controller's informers, for queries and figures; never close one. The first is that of
 * `resource`, then come `owns` and the watches, in order. NULL past the last.
 */
KSETTLE_API ksettle_informer *ksettle_controller_informer_at(const ksettle_controller *controller,
                                                             size_t index);

/*
 * Runs a key as a change would; `ns` defaults to the client's. With no name, it runs every cached
 * object in `ns`, which then defaults to all. Without memory for a key, every cached object is run
 * later instead. A controller that is not leading, or is stopping, ignores the call.
 */
KSETTLE_API void ksettle_controller_enqueue(ksettle_controller *controller, const char *ns,
                                            const char *name);

/*
 * Runs each cached object of the controller's resource that matches; all of them, with a warning,
 * if the query fails. With an index, this is all that most maps need.
 */
KSETTLE_API void ksettle_controller_enqueue_matching(ksettle_controller *controller,
                                                     const ksettle_query *query);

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

/*
 * Fails unless every cache has synced and is fresh, leading or not; this suits a readiness probe.
 * The error names the first cache that is not. It is that cache's last failure, or KSETTLE_EBUSY.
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

#define KSETTLE_HISTOGRAM_BUCKETS 16

/* As in Prometheus, a bucket counts all values up to its bound. Durations are in seconds. */
typedef struct ksettle_histogram {
    const double *bounds; /* rising */
    size_t bound_count;
    uint64_t buckets[KSETTLE_HISTOGRAM_BUCKETS];
    uint64_t count;
    double sum;
} ksettle_histogram;

/* Owned by the controller, and filled in by each call. */
typedef struct ksettle_controller_stats {
    /* The queue now. */
    uint64_t keys_ready;        /* waiting for their turn */
    uint64_t keys_low_priority; /* those of `keys_ready` that give way to changes */
    uint64_t keys_delayed;      /* waiting for a retry or a requeue */
    uint64_t keys_lagging;      /* waiting for the caches to show their writes */

    /* Its totals. */
    uint64_t keys_added; /* by changes, lists, resyncs and calls; not while ready already */
    uint64_t retries;    /* failed runs whose keys were queued again */
    uint64_t requeues;   /* runs that succeeded, and asked for another */
    uint64_t cache_waits_expired;
    ksettle_histogram queue_time; /* between being ready and running */

    /* Runs: the first two are of now, and the rest are totals. */
    uint64_t runs_open;
    uint64_t oldest_run_ms;
    uint64_t runs; /* that have ended */
    uint64_t runs_failed;
    uint64_t runs_timed_out;
    ksettle_histogram run_time;

    /* Totals of writes. */
    uint64_t writes;        /* requests that runs tried, less reads and Events */
    uint64_t writes_failed; /* of `writes` */
    uint64_t writes_skipped;
    uint64_t write_warnings; /* from the server */
    uint64_t event_writes;
} ksettle_controller_stats;

KSETTLE_API const ksettle_controller_stats *
ksettle_controller_get_stats(ksettle_controller *controller);

/*
 * Cuts off open runs at once. A run that is held must still be released. Accepts NULL. To let open
 * runs finish first, use a manager or ksettle_election_stop().
 */
KSETTLE_API void ksettle_controller_close(ksettle_controller *controller);

KSETTLE_END_DECLS

#endif
