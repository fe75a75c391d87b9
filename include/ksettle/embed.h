/* For programs that have no libuv loop, and for their other threads. */
#ifndef KSETTLE_EMBED_H
#define KSETTLE_EMBED_H

#include <ksettle/gate.h>

KSETTLE_BEGIN_DECLS

/*
 * A client with a loop of its own, for a program that has no libuv loop. Either poll one descriptor
 * and call ksettle_loop_step(), or block in a wait. Callbacks come from inside those calls, on the
 * calling thread, so never step or wait in a callback. A loop is for one thread at a time.
 *
 * Other threads may ask ksettle_election_leading(), read a view and fire a trigger.
 */

typedef struct ksettle_loop ksettle_loop;

/* Takes the options of ksettle_client_new(), and fails as that does, or with KSETTLE_ELIMIT. */
KSETTLE_API int ksettle_loop_new(const ksettle_client_opts *opts, ksettle_loop **loop,
                                 ksettle_error **error);

/* The client to start handles on; NULL if it has been closed. */
KSETTLE_API ksettle_client *ksettle_loop_client(const ksettle_loop *loop);

/*
 * A descriptor that is readable whenever a step is due, for I/O and timers alike. It never changes.
 * Give it to poll(), select() or a level-triggered epoll; do not read or close it.
 */
KSETTLE_API int ksettle_loop_fd(const ksettle_loop *loop);

/*
 * Does a bounded part of what is due, without blocking. It is harmless if nothing is.
 *
 * What you start or stop outside a callback takes effect in the next step. The descriptor asks for
 * one at least once a second; step straight after such a call to save that delay.
 */
KSETTLE_API void ksettle_loop_step(ksettle_loop *loop);

/* Whether a wait is over. It is asked after each step, and when a signal interrupts the wait. */
typedef bool (*ksettle_done_fn)(void *arg);

/*
 * Steps until `done` holds, and returns true; or returns false after `timeout_ms`, which may be
 * KSETTLE_NEVER, or once the client has closed. A NULL `done` never holds.
 */
KSETTLE_API bool ksettle_loop_wait(ksettle_loop *loop, ksettle_done_fn done, void *arg,
                                   uint32_t timeout_ms);

/*
 * Starts a gate, and steps until it has ended: at the latest, by its `timeout_ms`. Returns 0
 * whatever the outcome; read that from `gate`, and close it. The callbacks must not close it. Fails
 * as ksettle_gate_start() does, for KSETTLE_GATE_WATCH or `contexts`, or with KSETTLE_ECANCELED if
 * the client closes.
 */
KSETTLE_API int ksettle_loop_wait_gate(ksettle_loop *loop, const ksettle_gate_opts *opts,
                                       ksettle_gate **gate, ksettle_error **error);

/*
 * Closes the client, and steps until all is freed; in a callback, that follows the callback. This
 * waits for a name look-up that is under way, and for handles and work that you put on
 * ksettle_client_loop() yourself. Stop polling the descriptor first. Accepts NULL.
 */
KSETTLE_API void ksettle_loop_close(ksettle_loop *loop);

/*
 * A view follows a set of objects, as a gate in KSETTLE_GATE_WATCH does, and keeps a copy of the
 * verdicts that any thread may read.
 *
 * The view is not open, and every verdict is unknown, while a cache is not fresh, once the loop has
 * not run for five seconds, and after the client has closed.
 */

typedef struct ksettle_view ksettle_view;

/*
 * On the loop's thread. It fails as ksettle_gate_start() does, and for `contexts`. `mode` is taken
 * to be KSETTLE_GATE_WATCH. The callbacks come as usual, once the view shows the event; they must
 * not close the gate that they are given.
 */
KSETTLE_API int ksettle_view_new(ksettle_client *client, const ksettle_gate_opts *opts,
                                 ksettle_view **view, ksettle_error **error);

/* From any thread: whether the gate is open. `why`, which may be NULL, receives a sentence. */
KSETTLE_API bool ksettle_view_is_open(ksettle_view *view, char *why, size_t why_size);

/*
 * From any thread: the gate's verdict on one object. `kind` is as the object spells it, such as
 * "Deployment", and `ns` is ignored if it has none; NULL is the client's. An object that the gate
 * does not have is KSETTLE_STATE_UNKNOWN, with the reason "NotWatched". If objects of two API
 * groups have that kind and name, the verdict is ready only if both are.
 */
KSETTLE_API void ksettle_view_verdict(ksettle_view *view, const char *kind, const char *ns,
                                      const char *name, ksettle_verdict *verdict);

/*
 * From any thread but the loop's: blocks until the gate is open, and returns true; or returns false
 * after `timeout_ms`, which may be KSETTLE_NEVER, or once the client has closed.
 */
KSETTLE_API bool ksettle_view_wait(ksettle_view *view, uint32_t timeout_ms);

/*
 * On the loop's thread, before or after the client is closed, when no other thread uses the view
 * any more. Accepts NULL.
 */
KSETTLE_API void ksettle_view_free(ksettle_view *view);

KSETTLE_END_DECLS

#endif
