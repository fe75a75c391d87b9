/*
 * A view follows a set of objects, as a gate in KSETTLE_GATE_WATCH does, and keeps a copy of the
 * verdicts that any thread may read.
 *
 * It never passes old news for current. The view is not open, and every verdict is unknown, while a
 * cache is not fresh, once the loop has not run for five seconds, and after the client has closed.
 */
#ifndef KSETTLE_VIEW_H
#define KSETTLE_VIEW_H

#include <ksettle/gate.h>

KSETTLE_BEGIN_DECLS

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
