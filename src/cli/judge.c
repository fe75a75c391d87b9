#include "cli/commands.h"
#include "cli/exit_code.h"
#include "cli/results.h"
#include "cli/session.h"
#include "cli/summary.h"

int cli_judge(const cli_arguments *arguments)
{
    cli_session session;
    cli_results results;
    ksettle_error *error = NULL;
    cli_session_init(&session, arguments);
    int rc = cli_results_open(&results, arguments->result_paths, &error);
    if (!rc) {
        cli_results_guard(&results);
        rc = cli_session_read(&session, &error);
        cli_results_unguard();
    }
    if (!rc)
        rc = cli_session_start(&session, &error);

    cli_ending ending;
    if (rc) {
        ending = cli_ending_of_error(error);
    } else {
        cli_session_run(&session);
        ending = cli_ending_of_gate(session.gate, session.signal, session.report.elapsed_ms);
    }

    /* The files come first: standard output may be a pipe that nobody reads. */
    int code = cli_results_close(&results, &ending);
    cli_summarize(&session.report, &ending);
    ksettle_error_free(error);
    code = cli_session_close(&session, code);
    return session.signal ? CLI_EXIT_SIGNAL + session.signal : code;
}
