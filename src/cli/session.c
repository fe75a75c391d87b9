#include "cli/session.h"

#include "base/error.h"
#include "base/text.h"

#include <unistd.h>

static const int handled[CLI_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGTSTP};

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    cli_session *session = arg;
    cli_report_event(&session->report, event);
    if (session->on_event)
        session->on_event(gate, event, session->arg);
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
    cli_report_make_room(&session->report);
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
    cli_report_obstacle(&session->report);
    if (session->report.out.failure && session->report.arguments->command == CLI_WATCH)
        uv_stop(prepare->loop);
}

static int open_loop(cli_session *session, ksettle_error **error)
{
    uv_loop_t *loop = &session->loop;
    const int rc = uv_loop_init(loop);
    if (rc)
        return KSETTLE__FAIL(error, KSETTLE_ENOMEM, "cannot make a loop: %s", uv_strerror(rc));
    session->has_loop = true;
    loop->data = session;
    session->started_ms = uv_now(loop);

    /* Once only: a second signal ends a command that is stuck writing to a full pipe. */
    for (size_t i = 0; i < CLI_SIGNAL_COUNT; i++) {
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

static int start_gate(cli_session *session, ksettle_gate_opts *opts, ksettle_error **error)
{
    int rc;
    if ((rc = open_loop(session, error)) ||
        (rc = cli_clients_open(&session->clients, &session->loop, &session->report, error)))
        return rc;
    const bool everywhere = ksettle__text_equal(opts->ns, KSETTLE_ALL_NAMESPACES);
    session->report.home_ns = everywhere ? NULL : cli_clients_namespace(&session->clients);
    opts->contexts = session->clients.contexts;
    opts->on_event = on_event;
    opts->on_done = on_done;
    opts->arg = session;
    return ksettle_gate_start(session->clients.first, opts, &session->gate, error);
}

static int read_rules(const cli_list *paths, ksettle_rules **rules, ksettle_error **error)
{
    int rc = paths->count > 0 ? ksettle_rules_new(rules, error) : 0;
    for (size_t i = 0; !rc && i < paths->count; i++)
        rc = ksettle_rules_add_file(*rules, paths->items[i], error);
    return rc;
}

void cli_session_init(cli_session *session, const cli_arguments *arguments)
{
    *session = (cli_session){0};
    cli_report_open(&session->report, arguments, STDOUT_FILENO, STDERR_FILENO);
}

int cli_session_read(cli_session *session, ksettle_error **error)
{
    const cli_arguments *arguments = session->report.arguments;
    const int rc = cli_targets_read(&session->targets, arguments, error);
    return rc ? rc : read_rules(&arguments->rule_files, &session->rules, error);
}

static void free_input(cli_session *session)
{
    ksettle_rules_unref(session->rules);
    session->rules = NULL;
    cli_targets_free(&session->targets);
}

/* Says where the command line may not mean what it seems to. */
static void note_surprises(cli_session *session)
{
    cli_report *report = &session->report;
    const cli_arguments *arguments = report->arguments;
    const cli_files *files = &session->targets.files;
    if (files->skipped_folder)
        cli_report_notice(report, "the folder %s was not read; -R reads it", files->skipped_folder);
    if (arguments->local)
        return;
    if (arguments->context.repeated)
        cli_report_notice(report, "--context was given more than once, and only the last counts; "
                                  "--contexts A,B takes several");
    char text[1024];
    if (arguments->client.ns && cli_files_stray(files, arguments->client.ns, text, sizeof text))
        cli_report_notice(report, "%s", text);
}

int cli_session_start(cli_session *session, ksettle_error **error)
{
    const cli_arguments *arguments = session->report.arguments;
    ksettle_gate_opts opts = arguments->gate;
    opts.rules = session->rules;
    opts.targets = session->targets.words.items;
    opts.manifests = session->targets.files.objects;
    if (!opts.targets) /* -A is for kinds, and leaves files alone */
        opts.ns = arguments->client.ns;
    const int rc = arguments->local ? ksettle_gate_judge(&opts, &session->gate, error)
                                    : start_gate(session, &opts, error);
    if (!rc)
        note_surprises(session);
    free_input(session);
    return rc;
}

void cli_session_run(cli_session *session)
{
    if (!session->has_loop)
        return;
    const uint32_t tick_ms = cli_report_tick_ms(&session->report);
    if (tick_ms > 0)
        uv_timer_start(&session->ticker, on_tick, tick_ms, tick_ms);
    uv_run(&session->loop, UV_RUN_DEFAULT);
    session->report.elapsed_ms = uv_now(&session->loop) - session->started_ms;
}

static void restore_signals(const cli_session *session)
{
    for (size_t i = 0; i < CLI_SIGNAL_COUNT; i++)
        sigaction(handled[i], &session->inherited[i], NULL);
}

static void close_loop(cli_session *session)
{
    uv_close((uv_handle_t *)&session->ticker, NULL);
    uv_close((uv_handle_t *)&session->flusher, NULL);

    /* A signal that libuv has caught but not yet delivered must still prevent an exec. */
    restore_signals(session);
    uv_run(&session->loop, UV_RUN_NOWAIT);
    for (size_t i = 0; i < CLI_SIGNAL_COUNT; i++)
        uv_close((uv_handle_t *)&session->signals[i], NULL);
    restore_signals(session);

    uv_run(&session->loop, UV_RUN_DEFAULT);
    uv_loop_close(&session->loop);
}

int cli_session_close(cli_session *session, int code)
{
    cli_report_make_room(&session->report);
    free_input(session);
    ksettle_gate_close(session->gate);
    cli_clients_close(&session->clients);
    if (session->has_loop)
        close_loop(session);
    cli_clients_free(&session->clients);
    return cli_report_close(&session->report, code);
}
