/* The last words of each command. Each returns the exit code. */
#ifndef KSETTLE_CLI_SUMMARY_H
#define KSETTLE_CLI_SUMMARY_H

#include "cli/report.h"

/* `signal` is the one that interrupted the gate, or 0. */
int cli_summarize_wait(cli_report *report, const ksettle_gate *gate, int signal);
int cli_summarize_status(cli_report *report, const ksettle_gate *gate, int signal);

/* For a command that could not start. Frees `error`. */
int cli_summarize_error(cli_report *report, ksettle_error *error);

#endif
