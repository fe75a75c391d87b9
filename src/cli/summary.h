/* The last words of each command. */
#ifndef KSETTLE_CLI_SUMMARY_H
#define KSETTLE_CLI_SUMMARY_H

#include "cli/ending.h"
#include "cli/report.h"

void cli_summarize(cli_report *report, const cli_ending *ending);

#endif
