/*
 * A client with a loop of its own, for a program that has no libuv loop. Either poll one descriptor
 * and call ksettle_loop_step(), or block in a wait. Callbacks come from inside those calls, on the
 * calling thread, so never step or wait in a callback. A loop is for one thread at a time.
 *
 * Other threads may ask ksettle_election_leading(), read a view (view.h) and fire a trigger.
 */
#ifndef KSETTLE_LOOP_H
#define KSETTLE_LOOP_H

#include <ksettle/gate.h>

KSETTLE_BEGIN_DECLS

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

KSETTLE_END_DECLS

#endif
