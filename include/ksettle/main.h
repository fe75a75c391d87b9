/*
 * All of an operator's main() in one call, and the flags and the log output that it is made of.
 *
 *     return ksettle_main(argc, argv, KSETTLE_OPTS(ksettle_main_opts, .name = "sites",
 *         .controllers = KSETTLE_OPTS_LIST(ksettle_controller_opts, sites)));
 *
 * ksettle_main() and ksettle_log_print() are the only calls of the library that print.
 */
#ifndef KSETTLE_MAIN_H
#define KSETTLE_MAIN_H

#include <ksettle/manager.h>

#ifndef __cplusplus
/* A list of pointers to option structs that ends in NULL, alive as KSETTLE_LIST is. */
#define KSETTLE_OPTS_LIST(type, ...) ((const type *const[]){__VA_ARGS__, NULL})
#endif

KSETTLE_BEGIN_DECLS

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
 * default. The struct is the library's, and grows at its end; its strings may point into argv.
 */
typedef struct ksettle_flags {
    const char *help; /* after --help, the text to print; the rest then means nothing */
    const char *kubeconfig;
    const char *context;
    const char *const *namespaces;
    const char *listen;
    const char *lease_name;
    const char *lease_ns;
    ksettle_flag leader_elect;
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
