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

#include <ksettle/gate.h>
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
 * ksettle_template_fill() with the run's object, for the first argument of a write. It takes over
 * `values`, which may be NULL. A mistake fails the run, and gives NULL.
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
 * Each apply replaces all that this controller has applied to the object before. It creates an
 * object that is missing, even one that was just deleted, unless `object` has a metadata.uid.
 */
KSETTLE_API bool ksettle_run_apply(ksettle_run *run, json_t *object, ksettle_write_cb on_written,
                                   void *arg);

/*
 * The same, with the run's object as the controlling owner. It fails with KSETTLE_ECONFLICT if the
 * name is taken by an object that is not the owner's, whether or not a cache shows that. A child
 * that an owner of the same kind and name left as an orphan is taken back; the annotation
 * "ksettle/child-of" tells it.
 *
 * It is dropped while the garbage collector is deleting or orphaning the owner's dependents. An
 * owner that is being deleted takes nothing back.
 */
KSETTLE_API bool ksettle_run_apply_child(ksettle_run *run, json_t *object,
                                         ksettle_write_cb on_written, void *arg);

/*
 * As ksettle_run_apply_child(), but adopts any object that has no controller, whoever made it. That
 * object is then overwritten, and is deleted with its owner.
 */
KSETTLE_API bool ksettle_run_apply_owned(ksettle_run *run, json_t *object,
                                         ksettle_write_cb on_written, void *arg);

/*
 * Creates a child once, such as a Secret with a generated password, and never changes it. If there
 * is an object of that name, the callback gets that, and it is not adopted; but if another owner
 * controls it, the write fails with KSETTLE_ECONFLICT. Returns false if a cache shows the object.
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
 * The next five change the run's object. They send nothing if it is gone or nothing would change.
 * If anyone else has changed or replaced it since, the write fails with KSETTLE_ECONFLICT and the
 * key runs again.
 *
 * These two return whether there is something to do. An object being deleted gets no finalizer.
 */
KSETTLE_API bool ksettle_run_add_finalizer(ksettle_run *run, const char *finalizer);
KSETTLE_API bool ksettle_run_remove_finalizer(ksettle_run *run, const char *finalizer);

/*
 * Replaces the status, but keeps its conditions unless `status` has some. This and the next two
 * need whole objects and the status subresource, and share one write.
 */
KSETTLE_API void ksettle_run_set_status(ksettle_run *run, json_t *status);

/*
 * Sets one condition, with the generation that the run saw. `status` is "True", "False" or
 * "Unknown", in any letter case; any other is sent with a warning, or fails a strict run. The
 * transition time moves only when the status does. Returns whether the status or the reason is new,
 * which is when an Event is due.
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
 * Keeps the run open for work of your own, such as uv_queue_work(). Release each hold once, on the
 * loop's thread. A held run is still cut off by its time-out, a lost lease, a stop or a close; the
 * handle then stays valid until it is released, and calls on it do nothing.
 */
KSETTLE_API void ksettle_run_hold(ksettle_run *run);
KSETTLE_API void ksettle_run_release(ksettle_run *run);

/* Whether the run may still act: it would take a write, and its controller still leads. */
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
 * there can be no `contexts`.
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
 * Makes `owner` the controlling owner in the metadata of `object`, and gives the object the owner's
 * namespace if it has none. Fails with KSETTLE_ECONFLICT if it names another controller, and with
 * KSETTLE_EINVAL for another namespace, where the garbage collector would delete it.
 */
KSETTLE_API int ksettle_set_owner(json_t *object, const ksettle_object *owner,
                                  ksettle_error **error);

KSETTLE_END_DECLS

#endif
