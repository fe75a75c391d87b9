/*
 * A manager runs controllers as one program: it gives them an election, serves their probes and
 * metrics, and stops them gracefully. Each of those parts is optional, and so are the controllers.
 * It runs on your client and your loop; ksettle_main(), in main.h, brings those as well.
 */
#ifndef KSETTLE_MANAGER_H
#define KSETTLE_MANAGER_H

#include <ksettle/controller.h>
#include <ksettle/metrics.h>

KSETTLE_BEGIN_DECLS

typedef struct ksettle_manager ksettle_manager;

/* NULL if the program is ready as far as you know; else a line that says why not, which is copied.
 */
typedef const char *(*ksettle_not_ready_fn)(void *arg);

/* Any callback may be NULL. */
typedef struct ksettle_manager_opts {
    size_t size;
    const char *name;              /* for a controller or a Lease that is given none */
    const char *const *namespaces; /* for a controller that is given none; default: all */

    /*
     * With this, the controllers run only while it leads. To lose the lease ends the manager with
     * KSETTLE_ECANCELED, unless there is an on_lost: the election then stands again.
     */
    const ksettle_election_opts *election;

    /*
     * Where to serve /livez, /readyz and /metrics, over plain HTTP: ":8080", "127.0.0.1:8080" or
     * "[::1]:8080". Port 0 takes a free one. Default: nowhere.
     */
    const char *listen;

    ksettle_metrics *metrics; /* yours, to serve too; it must outlive the manager */
    ksettle_not_ready_fn not_ready;

    /*
     * Comes once, before a lease is released. End your own work here, and that of any thread which
     * uses the election.
     */
    void (*on_stopping)(ksettle_manager *manager, void *arg);

    /*
     * The controllers, the election and the server have closed; the manager must still be closed.
     * `error` is NULL unless the lease was lost, a cache missed its `sync_timeout_ms`, a second
     * signal came, or you called ksettle_manager_fail(). Without this callback it is logged.
     */
    void (*on_stopped)(ksettle_manager *manager, const ksettle_error *error, void *arg);

    void *arg;
    uint32_t grace_ms;    /* that a stop gives to open runs; default 10 s */
    ksettle_flag signals; /* SIGTERM or SIGINT stops it, and a second one cuts that short */
} ksettle_manager_opts;

/* `opts` may be NULL. Fails as ksettle_election_start() does, or if it cannot listen. */
KSETTLE_API int ksettle_manager_start(ksettle_client *client, const ksettle_manager_opts *opts,
                                      ksettle_manager **manager, ksettle_error **error);

/*
 * Starts a controller, which must have no election of its own. `controller` may be NULL; it is for
 * watches and triggers. The manager stops and closes it, and uses its
 * ksettle_controller_when_synced(). No two may have both the same name and the same resource.
 */
KSETTLE_API int ksettle_manager_add(ksettle_manager *manager, const ksettle_controller_opts *opts,
                                    ksettle_controller **controller, ksettle_error **error);

KSETTLE_API ksettle_client *ksettle_manager_client(const ksettle_manager *manager);

/* Each is NULL if there is none. The address has the port that was taken. */
KSETTLE_API ksettle_metrics *ksettle_manager_metrics(const ksettle_manager *manager);
KSETTLE_API const ksettle_election *ksettle_manager_election(const ksettle_manager *manager);
KSETTLE_API const char *ksettle_manager_address(const ksettle_manager *manager);

/*
 * What /readyz and /metrics answer, for an HTTP server of your own. The first fails, and says why,
 * if a cache is not fresh, the manager is stopping or `not_ready` objects; leading is not needed.
 * The second gives text for free(), or NULL without memory.
 */
KSETTLE_API int ksettle_manager_check(const ksettle_manager *manager, ksettle_error **error);
KSETTLE_API char *ksettle_manager_metrics_text(const ksettle_manager *manager);

/* Logs through the client. In a run, ksettle_run_log() adds the key. */
KSETTLE_API void ksettle_manager_log(const ksettle_manager *manager, ksettle_log_level level,
                                     const char *format, ...) KSETTLE_PRINTF(3, 4);

/*
 * Starts no more runs, gives open ones `grace_ms`, releases the lease, and calls on_stopped. The
 * second does the same, and gives on_stopped an error with this message and KSETTLE_EREJECTED.
 */
KSETTLE_API void ksettle_manager_stop(ksettle_manager *manager);
KSETTLE_API void ksettle_manager_fail(ksettle_manager *manager, const char *format, ...)
    KSETTLE_PRINTF(2, 3);

/* Closes all its parts at once. Accepts NULL. */
KSETTLE_API void ksettle_manager_close(ksettle_manager *manager);

KSETTLE_END_DECLS

#endif
