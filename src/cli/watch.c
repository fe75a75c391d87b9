#include "base/error.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/session.h"
#include "cli/summary.h"

#include <errno.h>

#define GAP "lines were dropped here, as they were not read in time"

typedef struct watch {
    cli_session session;
    sidecar *sidecar;
    cli_spool *out_spool; /* NULL if standard output shares the other */
    cli_spool *err_spool;
    ksettle_error *error; /* of the sidecar, or of starting */
} watch;

static void on_notice(const char *message, void *report)
{
    cli_report_notice(report, "%s", message);
}

static void on_event(ksettle_gate *gate, const ksettle_event *event, void *arg)
{
    watch *self = arg;
    (void)gate;
    if (self->error || sidecar_take_event(self->sidecar, event))
        return;
    self->error = ksettle__error_nomem();
    sidecar_close(self->sidecar);
    uv_stop(&self->session.loop);
}

/* Two threads on one file would cut into each other's lines. */
static int spool_output(watch *self)
{
    cli_report *report = &self->session.report;
    report->err.gap = "note: " GAP "\n";
    report->out.gap = report->progress == CLI_PROGRESS_RECORDS
                          ? "{\"event\":\"notice\",\"message\":\"" GAP "\"}\n"
                          : report->err.gap;
    report->err.spool = self->err_spool = cli_spool_start(report->err.fd);
    if (cli_same_file(report->out.fd, report->err.fd))
        report->out.spool = self->err_spool;
    else
        report->out.spool = self->out_spool = cli_spool_start(report->out.fd);
    if (report->out.spool && report->err.spool)
        return 0;
    return KSETTLE__FAIL(&self->error, KSETTLE_ENOMEM, "cannot start a thread for the output");
}

static int start(watch *self, const cli_arguments *arguments)
{
    cli_session *session = &self->session;
    cli_session_init(session, arguments);
    int rc;
    if ((rc = cli_session_read(session, &self->error)) ||
        (rc = cli_session_start(session, &self->error)))
        return rc;
    session->on_event = on_event;
    session->arg = self;
    sidecar_opts opts = arguments->sidecar;
    opts.client = session->clients.first;
    opts.on_notice = on_notice;
    opts.arg = &session->report;
    rc = sidecar_start(&session->loop, session->gate, &opts, &self->sidecar, &self->error);

    /* Where the output is all that is asked for, it is better late than incomplete. */
    const bool serves_others = opts.listen || opts.status_file || opts.exec;
    return !rc && serves_others ? spool_output(self) : rc;
}

static int code_of_ending(watch *self)
{
    cli_session *session = &self->session;
    const int failure = session->report.out.failure;
    if (!self->error && session->signal)
        return CLI_EXIT_READY;
    if (!self->error && failure)
        return failure == EPIPE ? CLI_EXIT_SIGNAL + SIGPIPE : CLI_EXIT_USAGE;
    const cli_ending ending =
        cli_ending_of_error(self->error ? self->error : ksettle_gate_error(session->gate));
    cli_summarize(&session->report, &ending);
    return ending.code;
}

int cli_watch(const cli_arguments *arguments)
{
    watch self = {0};
    if (start(&self, arguments) == 0)
        cli_session_run(&self.session);
    sidecar_close(self.sidecar);
    const int code = cli_session_close(&self.session, code_of_ending(&self));
    sidecar_free(self.sidecar);
    ksettle_error_free(self.error);
    cli_spool_close(self.out_spool);
    cli_spool_close(self.err_spool);
    return code;
}
