#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/session.h"
#include "cli/summary.h"

#include <errno.h>

static int code_of_ending(cli_session *session)
{
    if (session->signal)
        return CLI_EXIT_READY;
    if (session->report.out.failure)
        return session->report.out.failure == EPIPE ? CLI_EXIT_SIGNAL + SIGPIPE : CLI_EXIT_USAGE;
    return cli_summarize_error(&session->report,
                               ksettle_error_copy(ksettle_gate_error(session->gate)));
}

int cli_watch(const cli_arguments *arguments)
{
    cli_session session;
    ksettle_error *error = NULL;
    if (cli_session_open(&session, arguments, &error))
        return cli_session_close(&session, cli_summarize_error(&session.report, error));

    cli_session_run(&session);
    return cli_session_close(&session, code_of_ending(&session));
}
