/*
 * Every command reads its input, starts a gate on a loop of its own, and runs the loop until the
 * gate ends or a signal comes. It reports while the gate still exists, and only then closes it.
 */
#include "cli/commands.h"

#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/vector.h"
#include "cli/report.h"
#include "cli/targets.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    GATE_MAX_BACKOFF_MS = 5000,
    SIGNAL_COUNT = 3,
    LAST_LINES_S = 3,
};

static const int handled[SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGTSTP};

/* The command's client, or that of one context of --contexts. */
typedef struct cli_client {
    ksettle_gate_context context;
    cli_report *report;
    char name[]; /* "" without --contexts */
} cli_client;

typedef struct cli_session {
    cli_report report;
    ksettle_gate *gate;
    ksettle_error *error; /* of starting, or of the sidecar */
    int signal;           /* SIGINT or SIGTERM, once one has come */

    /* These are freed as soon as the gate has started. */
    cli_targets targets;
    ksettle_rules *rules;

    /* With --local there is no loop, and none of the rest. */
    bool has_loop;
    uv_loop_t loop;
    uint64_t started_ms;
    uv_signal_t signals[SIGNAL_COUNT];
    struct sigaction inherited[SIGNAL_COUNT];
    uv_timer_t ticker;
    uv_prepare_t flusher;
    ksettle__vector clients;
    const ksettle_gate_context **contexts; /* for the gate's options; NULL without --contexts */
    sidecar *sidecar;                      /* only a watch has one */
} cli_session;

static void on_log(ksettle_log_level level, const char *message, void *arg)
{
    const cli_client *self = arg;
    const cli_arguments *arguments = self->report->arguments;
    uint32_t shown = KSETTLE_LOG_WARNING;
    if (arguments->quiet)
        shown = KSETTLE_LOG_ERROR;
    if (level > shown + arguments->verbosity)
        return;
    if (*self->name)
        cli_report_notice(self->report, "context %s: %s", self->name, message);
    else
        cli_report_notice(self->report, "%s", message);
}

static cli_client *client_at(const cli_session *session, size_t index)
{
    return session->clients.items[index];
}

/* Labels leave out the clients' default namespace, if they all have the same. */
static int open_client(cli_session *session, const char *name, size_t length)
{
    const cli_arguments *arguments = session->report.arguments;
    const size_t index = session->clients.count;
    cli_client *added = calloc(1, sizeof *added + length + 1);
    if (!added || !ksettle__vector_push(&session->clients, added)) {
        free(added);
        return KSETTLE__NOMEM(&session->error);
    }
    memcpy(added->name, name, length);
    added->report = &session->report;
    added->context = (ksettle_gate_context){.size = sizeof added->context, .name = added->name};
    for (size_t i = 0; i < index; i++)
        if (strcmp(client_at(session, i)->name, added->name) == 0)
            return CLI_USAGE(&session->error, "--contexts names %s twice", added->name);

    ksettle_client_opts opts = arguments->client;
    opts.context = ksettle__text_or(added->name, opts.context);
    opts.on_log = on_log;
    opts.arg = added;
    if (arguments->command != CLI_WATCH)
        opts.max_backoff_ms = GATE_MAX_BACKOFF_MS;
    const int rc =
        ksettle_client_new(&session->loop, &opts, &added->context.client, &session->error);
    if (rc && *added->name)
        ksettle__error_prefix(&session->error, "context %s", added->name);
    if (rc)
        return rc;
    const char *ns = ksettle_client_namespace(added->context.client);
    if (index == 0)
        session->report.home_ns = ns;
    else if (!ksettle__text_equal(ns, session->report.home_ns))
        session->report.home_ns = NULL;
    return 0;
}

static int open_clients(cli_session *session)
{
    const cli_list *given = &session->report.arguments->contexts;
    if (given->count == 0)
        return open_client(session, "", 0);
    for (size_t i = 0; i < given->count; i++) {
        const char *names = given->items[i];
        do {
            names += strspn(names, " ");
            const size_t length = strcspn(names, ",");
            if (length == 0)
                return CLI_USAGE(&session->error,
                                 "a name in --contexts is empty; is a variable unset?");
            const int rc = open_client(session, names, length);
            if (rc)
                return rc;
            names += length;
        } while (*names++ == ',');
    }
    if (!(session->contexts = calloc(session->clients.count + 1, sizeof *session->contexts)))
        return KSETTLE__NOMEM(&session->error);
    for (size_t i = 0; i < session->clients.count; i++)
        session->contexts[i] = &client_at(session, i)->context;
    return 0;
}

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    cli_session *session = arg;
    (void)gate;
    cli_report_event(&session->report, event);
    if (!session->sidecar || session->error || sidecar_take_event(session->sidecar, event))
        return;
    session->error = ksettle__error_nomem();
    sidecar_close(session->sidecar);
    uv_stop(&session->loop);
}

static void on_done(ksettle_gate *gate, ksettle_outcome outcome, void *arg)
{
    (void)gate;
    (void)outcome;
    uv_stop(&((cli_session *)arg)->loop);
}

static void on_signal(uv_signal_t *handle, int number)
{
    cli_session *session = handle->loop->data;
    session->signal = number;
    uv_stop(handle->loop);
}

/* The cursor rests at the top of the live table, where the shell would put its prompt. */
static void on_suspend(uv_signal_t *handle, int number)
{
    cli_session *session = handle->loop->data;
    cli_report_erase_frame(&session->report);
    uv_signal_stop(handle);
    raise(number);
    uv_signal_start(handle, on_suspend, number);
}

static void on_tick(uv_timer_t *timer)
{
    cli_session *session = timer->loop->data;
    cli_report_tick(&session->report, session->gate, uv_now(timer->loop) - session->started_ms);
}

/* Before the loop sleeps: a burst of events costs one write, and none is held back. */
static void on_flush(uv_prepare_t *prepare)
{
    cli_session *session = prepare->loop->data;
    cli_report_flush(&session->report);
    if (session->report.out.failure && session->report.arguments->command == CLI_WATCH)
        uv_stop(prepare->loop);
}

static int open_loop(cli_session *session)
{
    uv_loop_t *loop = &session->loop;
    const int rc = ksettle__loop_init(loop);
    if (rc)
        return KSETTLE__FAIL(&session->error, KSETTLE_ELIMIT, "cannot make an event loop: %s",
                             uv_strerror(rc));
    session->has_loop = true;
    loop->data = session;
    session->started_ms = uv_now(loop);

    /* Once only: a second signal ends a command that is stuck writing to a full pipe. */
    for (size_t i = 0; i < SIGNAL_COUNT; i++) {
        sigaction(handled[i], NULL, &session->inherited[i]);
        uv_signal_init(loop, &session->signals[i]);
        if (handled[i] != SIGTSTP)
            uv_signal_start_oneshot(&session->signals[i], on_signal, handled[i]);
        else if (session->report.progress == CLI_PROGRESS_LIVE &&
                 session->inherited[i].sa_handler != SIG_IGN)
            uv_signal_start(&session->signals[i], on_suspend, handled[i]);
    }
    uv_prepare_init(loop, &session->flusher);
    uv_prepare_start(&session->flusher, on_flush);
    uv_timer_init(loop, &session->ticker);
    return 0;
}

/* Reads the targets and the rules, which may wait for standard input. */
static int read_input(cli_session *session)
{
    const cli_arguments *arguments = session->report.arguments;
    const cli_list *paths = &arguments->rule_files;
    int rc = cli_targets_read(&session->targets, arguments, &session->error);
    if (!rc && paths->count > 0)
        rc = ksettle_rules_new(&session->rules, &session->error);
    for (size_t i = 0; !rc && i < paths->count; i++)
        rc = ksettle_rules_add_file(session->rules, paths->items[i], &session->error);
    return rc;
}

static void free_input(cli_session *session)
{
    ksettle_rules_unref(session->rules);
    session->rules = NULL;
    cli_targets_free(&session->targets);
}

/* With --local, the gate has also ended when this returns. */
static int start_gate(cli_session *session)
{
    assert(!session->gate && !session->error);
    const cli_arguments *arguments = session->report.arguments;
    ksettle_gate_opts opts = arguments->gate;
    opts.rules = session->rules;
    opts.targets = session->targets.words.items;
    opts.manifests = session->targets.objects;
    if (!opts.targets) /* -A is for kinds, and leaves files alone */
        opts.ns = arguments->client.ns;
    int rc;
    if (arguments->local) {
        rc = ksettle_gate_judge(&opts, &session->gate, &session->error);
    } else if (!(rc = open_loop(session)) && !(rc = open_clients(session))) {
        if (ksettle__text_equal(opts.ns, KSETTLE_ALL_NAMESPACES))
            session->report.home_ns = NULL;
        opts.contexts = session->contexts;
        opts.on_event = on_event;
        opts.on_done = on_done;
        opts.arg = session;
        rc = ksettle_gate_start(client_at(session, 0)->context.client, &opts, &session->gate,
                                &session->error);
    }
    free_input(session);
    return rc;
}

/* Until the gate ends, a signal comes, or a watch has nowhere to write. */
static void run_loop(cli_session *session)
{
    assert(session->gate && session->has_loop);
    const uint32_t tick_ms = cli_report_tick_ms(&session->report);
    if (tick_ms > 0)
        uv_timer_start(&session->ticker, on_tick, tick_ms, tick_ms);
    uv_run(&session->loop, UV_RUN_DEFAULT);
    session->report.elapsed_ms = uv_now(&session->loop) - session->started_ms;
}

static void restore_signals(const cli_session *session)
{
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        sigaction(handled[i], &session->inherited[i], NULL);
}

static void close_loop(cli_session *session)
{
    uv_close((uv_handle_t *)&session->ticker, NULL);
    uv_close((uv_handle_t *)&session->flusher, NULL);

    /* A signal that libuv has caught but not yet delivered must still prevent an exec. */
    restore_signals(session);
    uv_run(&session->loop, UV_RUN_NOWAIT);
    for (size_t i = 0; i < SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&session->signals[i], NULL);
    restore_signals(session);

    uv_run(&session->loop, UV_RUN_DEFAULT);
    uv_loop_close(&session->loop);
}

/* Returns the exit code to use in place of `code`. A signal that came meanwhile is in `signal`. */
static int close_session(cli_session *session, int code)
{
    cli_report_erase_frame(&session->report);
    free_input(session);
    ksettle_gate_close(session->gate);
    for (size_t i = 0; i < session->clients.count; i++)
        ksettle_client_close(client_at(session, i)->context.client);
    if (session->has_loop)
        close_loop(session);
    for (size_t i = 0; i < session->clients.count; i++)
        free(session->clients.items[i]);
    ksettle__vector_free(&session->clients);
    free(session->contexts);
    sidecar_free(session->sidecar);
    ksettle_error_free(session->error);
    return cli_report_close(&session->report, code);
}

static volatile sig_atomic_t code_if_stalled;

static void on_stall(int number)
{
    _exit(number == SIGALRM ? code_if_stalled : CLI_EXIT_SIGNAL + number);
}

/* The last lines wait for a slow reader, but not past the deadline or a signal. */
static void limit_writing(const cli_session *session, int code)
{
    const uint64_t timeout_ms = session->report.arguments->gate.timeout_ms;
    const uint64_t left_ms = timeout_ms - KSETTLE__MIN(timeout_ms, session->report.elapsed_ms);
    const struct sigaction action = {.sa_handler = on_stall};
    code_if_stalled = code == CLI_EXIT_READY ? CLI_EXIT_USAGE : code;
    for (const int *number = (const int[]){SIGINT, SIGTERM, SIGALRM, 0}; *number; number++)
        sigaction(*number, &action, NULL);
    if (session->signal)
        alarm(LAST_LINES_S);
    else if (timeout_ms)
        alarm((unsigned)(left_ms / 1000) + LAST_LINES_S);
}

int cli_judge(const cli_arguments *arguments)
{
    cli_session session = {0};
    cli_results results;
    cli_report_open(&session.report, arguments, STDOUT_FILENO, STDERR_FILENO);
    static const char *const no_paths[CLI_RESULT_KINDS];
    int rc = cli_targets_find(&session.targets, arguments, &session.error);
    if (rc)
        cli_results_open(&results, no_paths, NULL);
    else
        rc = cli_results_open(&results, arguments->result_paths, &session.error);
    if (!rc) {
        cli_results_guard(&results);
        rc = read_input(&session);
        cli_results_unguard();
    }

    cli_ending ending;
    if (rc || start_gate(&session) != 0) {
        ending = cli_ending_of_error(session.error);
    } else {
        if (arguments->command == CLI_WAIT)
            cli_report_spool_pipes(&session.report);
        if (session.has_loop)
            run_loop(&session);
        ending = cli_ending_of_gate(session.gate, session.signal, session.report.elapsed_ms);
    }

    /* The files come first: standard output may be a pipe that nobody reads. */
    int code = cli_results_close(&results, &ending);
    const bool may_stall = session.report.err.spool != NULL;
    if (may_stall)
        limit_writing(&session, code);
    cli_report_unspool(&session.report, true);
    cli_report_ending(&session.report, &ending);
    if (may_stall) {
        cli_output_flush(&session.report.out);
        cli_output_flush(&session.report.err);
        alarm(0);
    }
    code = close_session(&session, code);
    if (session.signal)
        return CLI_EXIT_SIGNAL + session.signal;
    return code;
}

static void on_notice(const char *message, void *report)
{
    cli_report_notice(report, "%s", message);
}

static int start_sidecar(cli_session *session)
{
    cli_report *report = &session->report;
    sidecar_opts opts = report->arguments->sidecar;
    opts.client = client_at(session, 0)->context.client;
    opts.on_notice = on_notice;
    opts.arg = report;
    const int rc =
        sidecar_start(&session->loop, session->gate, &opts, &session->sidecar, &session->error);

    /* Where the output is all that is asked for, it is better late than incomplete. */
    const bool serves_others = opts.listen || opts.status_file || opts.exec;
    if (rc || !serves_others || cli_report_spool(report))
        return rc;
    return KSETTLE__FAIL(&session->error, KSETTLE_ENOMEM, "cannot start a thread for the output");
}

int cli_watch(const cli_arguments *arguments)
{
    cli_session session = {0};
    cli_report_open(&session.report, arguments, STDOUT_FILENO, STDERR_FILENO);
    if (cli_targets_find(&session.targets, arguments, &session.error) == 0 &&
        read_input(&session) == 0 && start_gate(&session) == 0 && start_sidecar(&session) == 0)
        run_loop(&session);
    sidecar_close(session.sidecar);

    const ksettle_error *error = session.error;
    const int failure = session.report.out.failure;
    if (!error && session.signal)
        return close_session(&session, CLI_EXIT_READY);
    if (!error && failure == EPIPE)
        return close_session(&session, CLI_EXIT_SIGNAL + SIGPIPE);
    if (!error && failure)
        return close_session(&session, CLI_EXIT_USAGE);
    if (!error)
        error = ksettle_gate_error(session.gate);
    const cli_ending ending = cli_ending_of_error(error);
    cli_report_ending(&session.report, &ending);
    return close_session(&session, ending.code);
}
