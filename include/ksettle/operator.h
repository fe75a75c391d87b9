/* The rest of an operator's program: metrics, the manager and main(). */
#ifndef KSETTLE_OPERATOR_H
#define KSETTLE_OPERATOR_H

#include <ksettle/controller.h>

KSETTLE_BEGIN_DECLS

/*
 * Your own Prometheus metrics. A manager serves them beside the library's; or take their text, and
 * serve that yourself. Any thread may make any of these calls.
 */

typedef struct ksettle_metrics ksettle_metrics;
typedef struct ksettle_metric ksettle_metric;

KSETTLE_API int ksettle_metrics_new(ksettle_metrics **metrics, ksettle_error **error);

/* Frees each of its metrics too. Accepts NULL. */
KSETTLE_API void ksettle_metrics_free(ksettle_metrics *metrics);

typedef enum ksettle_metric_type {
    KSETTLE_METRIC_COUNTER,
    KSETTLE_METRIC_GAUGE,
    KSETTLE_METRIC_HISTOGRAM,
} ksettle_metric_type;

typedef struct ksettle_metric_opts {
    size_t size;

    /*
     * Required. A counter's ends in "_total", and no other's does. It cannot end in "_sum",
     * "_count" or "_bucket", nor start with "ksettle_" or "process_".
     */
    const char *name;

    const char *help; /* required */
    ksettle_metric_type type;
    const char *const *labels; /* their names; at most 16 */
    const double *bounds;      /* of a histogram's buckets, rising; default: 0.005 to 10 seconds */
    uint32_t bound_count;      /* at most 16 */
} ksettle_metric_opts;

/* Fails with KSETTLE_EINVAL for a name that is bad or taken. The metric lives as `metrics` does. */
KSETTLE_API int ksettle_metrics_define(ksettle_metrics *metrics, const ksettle_metric_opts *opts,
                                       ksettle_metric **metric, ksettle_error **error);

/*
 * Each changes the series that has these values for the metric's labels, as in
 * KSETTLE_LIST("shop"), and makes it at 0 if it is new. A value may be any text. `labels` is NULL
 * for a metric that has none.
 *
 * Add to a counter or a gauge, set a gauge, and observe with a histogram. They return false, and
 * change nothing, for another type, a wrong number of labels, a counter that would fall, or without
 * memory. So they do for a NULL metric, which lets a test leave its metrics undefined.
 */
KSETTLE_API bool ksettle_metric_add(ksettle_metric *metric, const char *const *labels,
                                    double amount);
KSETTLE_API bool ksettle_metric_set(ksettle_metric *metric, const char *const *labels,
                                    double value);
KSETTLE_API bool ksettle_metric_observe(ksettle_metric *metric, const char *const *labels,
                                        double value);

/* A series stays until it is removed. Returns whether it was there. */
KSETTLE_API bool ksettle_metric_remove(ksettle_metric *metric, const char *const *labels);

/* All of them in Prometheus's text format, for free(). NULL without memory. */
KSETTLE_API char *ksettle_metrics_text(ksettle_metrics *metrics);

/*
 * A manager runs controllers as one program: it gives them an election, serves their probes and
 * metrics, and stops them gracefully. Each of those parts is optional, and so are the controllers.
 * It runs on your client and your loop; ksettle_main() brings those as well.
 */

typedef struct ksettle_manager ksettle_manager;

/* NULL if the program is ready; else a line that says why not, which is copied. */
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

    /*
     * Requests are answered if their Host is an address, has no dot, or is under localhost, svc or
     * cluster.local. These are more names, such as "*.example.com,shop.internal".
     */
    const char *allowed_hosts;

    ksettle_metrics *metrics; /* yours, to serve too; it must outlive the manager */
    ksettle_not_ready_fn not_ready;

    uint32_t grace_ms; /* that a stop gives to open runs; default 10 s */
    bool signals;      /* SIGTERM or SIGINT stops it, and a second one cuts that short */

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

/*
 * All of an operator's main() in one call, and the flags and the log output that it is made of.
 *
 *     return ksettle_main(argc, argv, KSETTLE_OPTS(ksettle_main_opts, .name = "sites",
 *         .controllers = KSETTLE_OPTS_LIST(ksettle_controller_opts, sites)));
 */

/* A flag of your own. Give either `value` or `on`; what it points to is the default. */
typedef struct ksettle_flag_opts {
    size_t size;
    const char *name;        /* without the dashes; it replaces a usual flag of that name */
    const char *placeholder; /* for the value, in the help; default "VALUE" */
    const char *help;
    const char **value; /* --NAME VALUE or --NAME=VALUE; it receives a pointer into argv */
    bool *on;           /* --NAME, --NAME=true or --NAME=false */
} ksettle_flag_opts;

/* Only `name` is required. */
typedef struct ksettle_main_opts {
    size_t size;
    const char *name; /* of the program; the default for its client, controllers and Lease */
    const ksettle_controller_opts *const *controllers; /* see ksettle_manager_add() */
    const ksettle_flag_opts *const *flags;

    /*
     * What the flags leave alone. A client with a log callback takes the place of --log-level and
     * --log-format. The election is held only with --leader-elect.
     */
    const ksettle_client_opts *client;
    const ksettle_election_opts *election;

    /*
     * Called once, when the flags have been read and before anything runs: define metrics in
     * ksettle_manager_metrics(), and add controllers that need watches or flags. Any result but 0
     * ends the program with `*error`, which is never NULL itself.
     */
    int (*setup)(ksettle_manager *manager, void *arg, ksettle_error **error);

    /* As in ksettle_manager_opts. Close the handles that you put on the loop in on_stopping. */
    ksettle_not_ready_fn not_ready;
    void (*on_stopping)(ksettle_manager *manager, void *arg);

    void *arg;
} ksettle_main_opts;

/*
 * Reads the flags, runs a manager on uv_default_loop() until it is stopped, and frees all. It logs
 * to standard error, handles SIGTERM and SIGINT, and turns libwebsockets' own logging off.
 *
 * Returns the exit code: 0 after a graceful stop or --help, 2 for a bad flag, and 1 for any
 * failure.
 */
KSETTLE_API int ksettle_main(int argc, char *const *argv, const ksettle_main_opts *opts);

typedef enum ksettle_log_format {
    KSETTLE_LOG_TEXT, /* key=value pairs */
    KSETTLE_LOG_JSON,
} ksettle_log_format;

/*
 * Writes one line to standard error, with "time", "level", "msg" and those of "controller",
 * "resource", "namespace" and "name" that apply. A log callback may call it, on any thread.
 */
KSETTLE_API void ksettle_log_print(const ksettle_log_record *record, ksettle_log_format format);

/*
 * The usual flags. What was not given is NULL or 0, which the option of the same name takes as its
 * default. The struct is the library's, and its strings may point into argv.
 */
typedef struct ksettle_flags {
    const char *help; /* after --help, the text to print; the rest then means nothing */
    const char *kubeconfig;
    const char *context;
    const char *const *namespaces;
    const char *listen;
    const char *allowed_hosts;
    bool leader_elect;
    const char *lease_name;
    const char *lease_ns;
    uint32_t grace_ms;
    ksettle_log_level log_level; /* default: KSETTLE_LOG_INFO */
    ksettle_log_format log_format;
} ksettle_flags;

/* `own` may be NULL. Fails with KSETTLE_EINVAL, naming the flag. */
KSETTLE_API int ksettle_flags_parse(int argc, char *const *argv,
                                    const ksettle_flag_opts *const *own, ksettle_flags **flags,
                                    ksettle_error **error);

/* Accepts NULL. */
KSETTLE_API void ksettle_flags_free(ksettle_flags *flags);

KSETTLE_END_DECLS

#endif
