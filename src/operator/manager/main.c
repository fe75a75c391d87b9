/* Joins the flags, the log, a client and a manager into a whole program. */
#include "base/error.h"
#include "base/options.h"
#include "base/text.h"
#include "client/net/lws_context.h"

#include <ksettle/operator.h>
#include <stdio.h>

enum {
    EXIT_FAILED = 1,
    EXIT_BAD_USAGE = 2,
    LINGER_MS = 3000, /* for the program's own handles and work, once the client has closed */
};

typedef struct program {
    ksettle_main_opts opts;
    ksettle_flags *flags;
    ksettle_metrics *metrics;
    ksettle_client *client;
    ksettle_manager *manager;
    uv_timer_t linger;
    bool succeeded; /* any other end of the loop, such as a closed client, is a failure */
} program;

static void print_record(const ksettle_log_record *record, void *arg)
{
    const ksettle_flags *flags = arg;
    if (record->level <= flags->log_level)
        ksettle_log_print(record, flags->log_format);
}

/* Only a client knows where the program's log goes, so without one this goes to standard error. */
static void report(const program *self, const ksettle_error *error)
{
    if (self->manager)
        ksettle_manager_log(self->manager, KSETTLE_LOG_ERROR, "%s", error->message);
    else
        print_record(&(ksettle_log_record){.message = error->message}, self->flags);
}

static void on_lingered(uv_timer_t *timer)
{
    const program *self = timer->data;
    print_record(&(ksettle_log_record){.level = KSETTLE_LOG_WARNING,
                                       .message = "leaving work or handles behind on the loop"},
                 self->flags);
    uv_stop(timer->loop);
}

static void close_client(program *self)
{
    ksettle_client_close(self->client);
    uv_timer_start(&self->linger, on_lingered, LINGER_MS, 0);
}

static const char *not_ready(void *arg)
{
    const ksettle_main_opts *opts = &((const program *)arg)->opts;
    return opts->not_ready ? opts->not_ready(opts->arg) : NULL;
}

static void on_stopping(ksettle_manager *manager, void *arg)
{
    const ksettle_main_opts *opts = &((const program *)arg)->opts;
    if (opts->on_stopping)
        opts->on_stopping(manager, opts->arg);
}

static void on_stopped(ksettle_manager *manager, const ksettle_error *error, void *arg)
{
    program *self = arg;
    if (error)
        report(self, error);
    else
        ksettle_manager_log(manager, KSETTLE_LOG_INFO, "stopped");
    self->succeeded = !error;
    close_client(self);
}

static int start_client(program *self, ksettle_error **error)
{
    ksettle_client_opts opts;
    const int rc = ksettle__options_read(&opts, sizeof opts, self->opts.client, error);
    if (rc != 0)
        return rc;
    opts.size = sizeof opts;
    if (self->flags->kubeconfig)
        opts.kubeconfig = self->flags->kubeconfig;
    if (self->flags->context)
        opts.context = self->flags->context;
    if (!opts.name)
        opts.name = self->opts.name;
    if (!opts.on_log && !opts.on_log_record) {
        opts.on_log_record = print_record;
        opts.arg = self->flags;
    }
    return ksettle_client_new(self->linger.loop, &opts, &self->client, error);
}

static int start_manager(program *self, ksettle_error **error)
{
    const ksettle_flags *flags = self->flags;
    ksettle_election_opts election;
    const int rc = ksettle__options_read(&election, sizeof election, self->opts.election, error);
    if (rc != 0)
        return rc;
    election.size = sizeof election;
    if (flags->lease_name)
        election.name = flags->lease_name;
    if (flags->lease_ns)
        election.ns = flags->lease_ns;
    const ksettle_manager_opts opts = {
        .size = sizeof opts,
        .name = self->opts.name,
        .namespaces = flags->namespaces,
        .election = flags->leader_elect ? &election : NULL,
        .listen = flags->listen,
        .metrics = self->metrics,
        .not_ready = not_ready,
        .on_stopping = on_stopping,
        .on_stopped = on_stopped,
        .arg = self,
        .grace_ms = flags->grace_ms,
        .signals = true,
    };
    return ksettle_manager_start(self->client, &opts, &self->manager, error);
}

static int start(program *self, ksettle_error **error)
{
    const ksettle_main_opts *opts = &self->opts;
    int rc;
    if ((rc = ksettle_metrics_new(&self->metrics, error)) || (rc = start_client(self, error)) ||
        (rc = start_manager(self, error)))
        return rc;
    for (size_t i = 0; opts->controllers && opts->controllers[i]; i++)
        if ((rc = ksettle_manager_add(self->manager, opts->controllers[i], NULL, error)))
            return rc;
    if (opts->setup)
        rc = opts->setup(self->manager, opts->arg, error);
    if (rc != 0 && !*error)
        *error = ksettle__error_new(KSETTLE_EREJECTED, "the program's setup failed");
    return rc;
}

static void run(program *self, uv_loop_t *loop)
{
    ksettle__lws_silence();
    uv_timer_init(loop, &self->linger);
    uv_unref((uv_handle_t *)&self->linger);
    self->linger.data = self;

    ksettle_error *error = NULL;
    if (start(self, &error) != 0) {
        report(self, error);
        close_client(self);
    }
    ksettle_error_free(error);
    const bool busy = uv_run(loop, UV_RUN_DEFAULT) != 0;
    uv_close((uv_handle_t *)&self->linger, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    /* Work that was left behind on a thread may still count something. */
    if (!busy)
        ksettle_metrics_free(self->metrics);
}

int ksettle_main(int argc, char *const *argv, const ksettle_main_opts *opts)
{
    static program self; /* what is left behind on the loop may still point into it */
    self = (program){0};
    ksettle_error *error = NULL;
    int exit_code = EXIT_FAILED;
    int rc = ksettle__options_read(&self.opts, sizeof self.opts, opts, &error);
    if (rc == 0 && ksettle__text_empty(self.opts.name))
        rc = KSETTLE__FAIL(&error, KSETTLE_EINVAL, "ksettle_main() needs a name");
    if (rc == 0 && !uv_default_loop())
        rc = KSETTLE__FAIL(&error, KSETTLE_ELIMIT, "cannot make an event loop");

    if (rc != 0) {
        fprintf(stderr, "%s\n", error->message);
    } else if ((rc = ksettle_flags_parse(argc, argv, self.opts.flags, &self.flags, &error))) {
        fprintf(stderr, "%s: %s\nSee --help.\n", self.opts.name, error->message);
        if (rc == KSETTLE_EINVAL)
            exit_code = EXIT_BAD_USAGE;
    } else if (self.flags->help) {
        fputs(self.flags->help, stdout);
        exit_code = 0;
    } else {
        run(&self, uv_default_loop());
        if (self.succeeded)
            exit_code = 0;
    }
    ksettle_error_free(error);
    ksettle_flags_free(self.flags);
    return exit_code;
}
