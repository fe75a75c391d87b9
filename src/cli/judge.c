#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/session.h"
#include "cli/summary.h"

int cli_judge(const cli_arguments *arguments)
{
    cli_session session;
    ksettle_error *error = NULL;
    if (cli_session_open(&session, arguments, &error))
        return cli_session_close(&session, cli_summarize_error(&session.report, error));

    cli_session_run(&session);
    int code = arguments->command == CLI_WAIT
                   ? cli_summarize_wait(&session.report, session.gate, session.signal)
                   : cli_summarize_status(&session.report, session.gate, session.signal);
    code = cli_session_close(&session, code);
    return session.signal ? CLI_EXIT_SIGNAL + session.signal : code;
}
