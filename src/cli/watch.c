#include "base/error.h"
#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/session.h"
#include "cli/summary.h"

#include <errno.h>

typedef struct watch {
    cli_session session;
    sidecar *sidecar;
    ksettle_error *error; /* of the sidecar, or of starting */
} watch;

static void on_notice(const char *message, void *report)
{
    cli_report_notice(report, message);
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

static int start(watch *self, const cli_arguments *arguments)
{
    cli_session *session = &self->session;
    const int rc = cli_session_open(session, arguments, &self->error);
    if (rc)
        return rc;
    session->on_event = on_event;
    session->arg = self;
    sidecar_opts opts = arguments->sidecar;
    opts.on_notice = on_notice;
    opts.arg = &session->report;
    return sidecar_start(&session->loop, session->gate, &opts, &self->sidecar, &self->error);
}

static int code_of_ending(watch *self)
{
    cli_session *session = &self->session;
    if (self->error)
        return cli_summarize_error(&session->report, self->error);
    if (session->signal)
        return CLI_EXIT_READY;
    if (session->report.out.failure)
        return session->report.out.failure == EPIPE ? CLI_EXIT_SIGNAL + SIGPIPE : CLI_EXIT_USAGE;
    return cli_summarize_error(&session->report,
                               ksettle_error_copy(ksettle_gate_error(session->gate)));
}

int cli_watch(const cli_arguments *arguments)
{
    watch self = {0};
    if (start(&self, arguments) == 0)
        cli_session_run(&self.session);
    sidecar_close(self.sidecar);
    const int code = cli_session_close(&self.session, code_of_ending(&self));
    sidecar_free(self.sidecar);
    return code;
}
