/*
 * Tests a reconcile function with no cluster. You give the objects of its caches, run a key, and
 * look at what it wrote. The run is a real one: the same writes are ordered, skipped and refused.
 *
 * This is no API server. A write is stored as it was sent, so that the next run sees it. Nothing is
 * defaulted, validated, pruned or collected as garbage, and no other controller acts: put the
 * status that one would report. JSON patches, strategic patches and writes to a subresource other
 * than the status are recorded, and change nothing. A request for a path gets a 404.
 *
 * A run's gate takes targets of the form KIND/NAME, and judges those objects as they are stored. It
 * ends at once: ready, failed, or else with KSETTLE_OUTCOME_TIMEOUT.
 */
#ifndef KSETTLE_TESTING_H
#define KSETTLE_TESTING_H

#include <ksettle/controller.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_test ksettle_test;

/*
 * Takes the options of the real controller. Those for elections, queues and times are not used, and
 * the default namespace is "default". `loop` is run while a run is held or does blocking work, and
 * may otherwise be NULL.
 */
KSETTLE_API int ksettle_test_new(uv_loop_t *loop, const ksettle_controller_opts *opts,
                                 ksettle_test **test, ksettle_error **error);

/* Accepts NULL. */
KSETTLE_API void ksettle_test_free(ksettle_test *test);

/* As ksettle_controller_watch(). */
KSETTLE_API int ksettle_test_watch(ksettle_test *test, const ksettle_watch_opts *opts,
                                   ksettle_error **error);

/*
 * Stores the objects of some YAML or JSON. One that exists is changed as by a merge patch, so a
 * status or a deletionTimestamp can be put alone. Each gets a namespace, a UID, a generation and a
 * resource version, unless it gives the first three itself.
 *
 * A custom kind is taken to have namespaces and a regular plural, unless its
 * CustomResourceDefinition was put first. One that is watched needs that, or an object.
 */
KSETTLE_API int ksettle_test_put(ksettle_test *test, const char *yaml, ksettle_error **error);

/*
 * A stored object, whole, or NULL; borrowed until the next call that changes the test. Here and
 * below, `ns` may be NULL for the default.
 */
KSETTLE_API const ksettle_object *ksettle_test_get(const ksettle_test *test, const char *resource,
                                                   const char *ns, const char *name);

/* Removes an object at once, whatever its finalizers. Returns whether it was there. */
KSETTLE_API bool ksettle_test_remove(ksettle_test *test, const char *resource, const char *ns,
                                     const char *name);

/*
 * The next write to that resource, such as "deployments" or "sites/status", is answered with this
 * HTTP status, from 400 to 599. `name` may be NULL for any. Each call fails one write, those with a
 * name first.
 */
KSETTLE_API int ksettle_test_fail_write(ksettle_test *test, const char *resource, const char *name,
                                        int http_status, ksettle_error **error);

/*
 * Runs a key once, and fails as the run does. A run that is still held when the loop has nothing
 * left to do is cut off with KSETTLE_ETIMEDOUT.
 */
KSETTLE_API int ksettle_test_run(ksettle_test *test, const char *ns, const char *name,
                                 ksettle_error **error);

/*
 * Whether a change since the key's last run, by the test or by a run, would have run it again: as
 * the filters, `owns` and the maps decide. A map may only enqueue: its controller has no informers.
 */
KSETTLE_API bool ksettle_test_is_due(ksettle_test *test, const char *ns, const char *name);

/* The rest tell of the last run. What they give lives until the next. */

typedef struct ksettle_test_write {
    ksettle_verb verb;
    int http_status;      /* of the answer */
    const char *resource; /* the plural, such as "deployments"; or the request's path */
    const char *subresource;
    const char *ns; /* these three may be "" */
    const char *name;
    const json_t *body; /* may be NULL */
} ksettle_test_write;

typedef struct ksettle_test_event {
    ksettle_severity severity;
    const char *reason;
    const char *message;
} ksettle_test_event;

/* Each gives NULL past the last. Writes that were skipped, and reads, are not among them. */
KSETTLE_API const ksettle_test_write *ksettle_test_write_at(const ksettle_test *test, size_t index);
KSETTLE_API const ksettle_test_event *ksettle_test_event_at(const ksettle_test *test, size_t index);
KSETTLE_API const ksettle_log_record *ksettle_test_log_at(const ksettle_test *test, size_t index);

/* The delay that the run asked for with ksettle_run_requeue(), or -1. */
KSETTLE_API int64_t ksettle_test_requeue_ms(const ksettle_test *test);

KSETTLE_END_DECLS

#endif
