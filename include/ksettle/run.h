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
 * is taken over, even then, so that json_pack() can stand as the argument.
 *
 * The default namespace is the run's; for a run that has none, it is the client's.
 */
#ifndef KSETTLE_RUN_H
#define KSETTLE_RUN_H

#include <ksettle/request.h>

KSETTLE_BEGIN_DECLS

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
 * watch's selectors match reads as missing, and so does everything once the run is cut off.
 */
KSETTLE_API const ksettle_object *ksettle_run_get(ksettle_run *run, const char *resource,
                                                  const char *ns, const char *name);
KSETTLE_API const ksettle_object *ksettle_run_owned(ksettle_run *run, const char *resource,
                                                    const char *name);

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
 * Each apply replaces all that this controller has applied to the object before. It creates an
 * object that is missing, even one that was just deleted, unless `object` has a metadata.uid.
 */
KSETTLE_API bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                                   void *arg);

/*
 * The same, with the run's object as the controlling owner. It adopts an object that has no
 * controller, and fails with KSETTLE_ECONFLICT for one that has another. It is dropped while the
 * garbage collector is deleting or orphaning the owner's dependents. An owner that is being deleted
 * adopts nothing.
 */
KSETTLE_API bool ksettle_run_apply_owned(ksettle_run *run, json_t *object,
                                         ksettle_write_cb on_written, void *arg);

/*
 * Deletes this very object, never a later one of its name, and its dependents in the background.
 * Returns false, and sends nothing, if it is NULL or is being deleted. To find it gone is success.
 * A run whose object is being deleted deletes what that controls only if it is unchanged, in case
 * it was orphaned; otherwise the write fails with KSETTLE_ECONFLICT.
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
 * The next four change the run's object. They send nothing if it is gone or nothing would change.
 * If anyone else has changed or replaced it since, the write fails with KSETTLE_ECONFLICT and the
 * key runs again.
 *
 * These two return whether there is something to do. An object being deleted gets no finalizer.
 */
KSETTLE_API bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer);
KSETTLE_API bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer);

/*
 * Replaces the status, but keeps its conditions unless `status` has some. This and the next need
 * whole objects and the status subresource, and share one write.
 */
KSETTLE_API void ksettle_run_set_status(ksettle_run *run, json_t *status);

/*
 * Sets one condition, with the generation that the run saw. `status` is "True", "False" or
 * "Unknown", and the transition time moves only when it does. Returns whether the status or the
 * reason is new, which is when an Event is due.
 */
KSETTLE_API bool ksettle_run_set_condition(ksettle_run *run, const char *type, const char *status,
                                           const char *reason, const char *format, ...)
    KSETTLE_PRINTF(5, 6);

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
 * Keeps the run open for work of your own, such as uv_queue_work(). Release each hold once, on the
 * loop's thread. A held run is still cut off by its time-out, a lost lease, a stop or a close; the
 * handle then stays valid until it is released, and calls on it do nothing.
 */
KSETTLE_API void ksettle_run_hold(ksettle_run *run);
KSETTLE_API void ksettle_run_release(ksettle_run *run);

/* Whether the run may still act: it would take a write, and its controller still leads. */
KSETTLE_API bool ksettle_run_active(const ksettle_run *run);

/*
 * Calls `dispose(data)` when the handle is freed, however the run ended; it must not use the run or
 * its controller. Without memory it is called at once, the run fails, and false is returned.
 */
KSETTLE_API bool ksettle_run_defer(ksettle_run *run, void (*dispose)(void *data), void *data);

/*
 * Makes `owner` the controlling owner in the metadata of `object`, and gives the object the owner's
 * namespace if it has none. Fails with KSETTLE_ECONFLICT if it names another controller, and with
 * KSETTLE_EINVAL for another namespace, where the garbage collector would delete it.
 */
KSETTLE_API int ksettle_set_owner(json_t *object, const ksettle_object *owner,
                                  ksettle_error **error);

KSETTLE_END_DECLS

#endif
