/* A whole program: the flags, the log and a client around one manager. */
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "client/net/lws_context.h"

#include <ksettle/operator.h>
#include <stdio.h>

enum {
    EXIT_FAILED = 1,
    EXIT_BAD_USAGE = 2,
    LINGER_MS = 3000, /* for the program's own handles and work, once the client has closed */
};

/* Static, as what is left behind on the loop may still point into it. */
static struct main_state {
    ksettle_flags *flags;
    ksettle_metrics *metrics;
    ksettle_client *client;
    uv_timer_t linger;
    bool succeeded; /* any other end of the loop, such as a closed client, is a failure */
} program;

static void print_record(const ksettle_log_record *record, void *arg)
{
    (void)arg;
    if (record->level <= program.flags->log_level)
        ksettle_log_print(record, program.flags->log_format);
}

static void on_lingered(uv_timer_t *timer)
{
    print_record(&(ksettle_log_record){.level = KSETTLE_LOG_WARNING,
                                       .message = "leaving work or handles behind on the loop"},
                 NULL);
    uv_stop(timer->loop);
}

/* Also ends a start that failed. Without a manager, the error goes to standard error. */
static void on_stopped(ksettle_manager *manager, const ksettle_error *error, void *arg)
{
    (void)arg;
    if (!error)
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "stopped");
    else if (manager)
        ksettle_manager_log(manager, KSETTLE_LOG_ERROR, "%s", error->message);
    else
        print_record(&(ksettle_log_record){.message = error->message}, NULL);
    program.succeeded = !error;
    ksettle_client_close(program.client);
    uv_timer_start(&program.linger, on_lingered, LINGER_MS, 0);
}

static int start(uv_loop_t *loop, const ksettle_main_opts *opts, ksettle_manager **manager,
                 ksettle_error **error)
{
    const ksettle_flags *flags = program.flags;
    ksettle_client_opts client;
    ksettle_election_opts election;
    int rc;
    if ((rc = ksettle__options_read(&client, sizeof client, opts->client, error)) ||
        (rc = ksettle__options_read(&election, sizeof election, opts->election, error)) ||
        (rc = ksettle_metrics_new(&program.metrics, error)))
        return rc;

    client.size = sizeof client;
    if (flags->kubeconfig)
        client.kubeconfig = flags->kubeconfig;
    if (flags->context)
        client.context = flags->context;
    if (!client.name)
        client.name = opts->name;
    if (!client.on_log && !client.on_log_record)
        client.on_log_record = print_record;

    election.size = sizeof election;
    if (flags->lease_name)
        election.name = flags->lease_name;
    if (flags->lease_ns)
        election.ns = flags->lease_ns;

    const ksettle_manager_opts manager_opts = {
        .size = sizeof manager_opts,
        .name = opts->name,
        .namespaces = flags->namespaces,
        .election = flags->leader_elect ? &election : NULL,
        .listen = flags->listen,
        .allowed_hosts = flags->allowed_hosts,
        .metrics = program.metrics,
        .not_ready = opts->not_ready,
        .grace_ms = flags->grace_ms,
        .signals = true,
        .on_stopping = opts->on_stopping,
        .on_stopped = on_stopped,
        .arg = opts->arg,
    };
    if ((rc = ksettle_client_new(loop, &client, &program.client, error)) ||
        (rc = ksettle_manager_start(program.client, &manager_opts, manager, error)))
        return rc;
    for (size_t i = 0; opts->controllers && opts->controllers[i]; i++)
        if ((rc = ksettle_manager_add(*manager, opts->controllers[i], NULL, error)))
            return rc;
    if (opts->setup)
        rc = opts->setup(*manager, opts->arg, error);
    if (rc != 0 && !*error)
        *error = ksettle__error_new(KSETTLE_EREJECTED, "the program's setup failed");
    return rc;
}

static void run(uv_loop_t *loop, const ksettle_main_opts *opts)
{
    ksettle__lws_silence();
    uv_timer_init(loop, &program.linger);
    uv_unref((uv_handle_t *)&program.linger);

    ksettle_manager *manager = NULL;
    ksettle_error *error = NULL;
    if (start(loop, opts, &manager, &error) != 0)
        on_stopped(manager, error, NULL);
    ksettle_error_free(error);
    const bool busy = uv_run(loop, UV_RUN_DEFAULT) != 0;
    uv_close((uv_handle_t *)&program.linger, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    /* Work that was left behind on a thread may still count something. */
    if (!busy)
        ksettle_metrics_free(program.metrics);
}

int ksettle_main(int argc, char *const *argv, const ksettle_main_opts *given)
{
    program = (struct main_state){0};
    ksettle_main_opts opts;
    ksettle_error *error = NULL;
    int exit_code = EXIT_FAILED;
    int rc = ksettle__options_read(&opts, sizeof opts, given, &error);
    if (rc == 0 && ksettle__text_empty(opts.name))
        rc = KSETTLE__FAIL(&error, KSETTLE_EINVAL, "ksettle_main() needs a name");
    if (rc == 0 && !(ksettle__file_can_open(KSETTLE__FILES_OF_LOOP) && uv_default_loop()))
        rc = KSETTLE__FAIL(&error, KSETTLE_ELIMIT, "cannot make an event loop");

    if (rc != 0) {
        fprintf(stderr, "%s\n", error->message);
    } else if ((rc = ksettle_flags_parse(argc, argv, opts.flags, &program.flags, &error))) {
        fprintf(stderr, "%s: %s\nSee --help.\n", opts.name, error->message);
        if (rc == KSETTLE_EINVAL)
            exit_code = EXIT_BAD_USAGE;
    } else if (program.flags->help) {
        fputs(program.flags->help, stdout);
        exit_code = 0;
    } else {
        run(uv_default_loop(), &opts);
        if (program.succeeded)
            exit_code = 0;
    }
    ksettle_error_free(error);
    ksettle_flags_free(program.flags);
    return exit_code;
}
