/* Reports on a gate as the flags ask: progress on standard output, trouble on standard error. */
#ifndef KSETTLE_CLI_REPORT_H
#define KSETTLE_CLI_REPORT_H

#include "base/table.h"
#include "cli/arguments.h"
#include "cli/output.h"

typedef enum cli_progress {
    CLI_PROGRESS_NONE,
    CLI_PROGRESS_LINES,
    CLI_PROGRESS_LIVE,
    CLI_PROGRESS_RECORDS,
} cli_progress;

typedef struct cli_report {
    const cli_arguments *arguments;
    const char *home_ns; /* which labels leave out */
    cli_output out;
    cli_output err;
    cli_progress progress;
    uint64_t elapsed_ms; /* as of the last tick */
    uint64_t printed_ms; /* when the last line or frame was written */
    int retry_error;     /* of the spool of standard output, as last reported */
    bool changed;        /* since the last frame */
    bool drawn;          /* a frame is on the screen */

    /* Of items, each marked with a hash of what was last written about it. */
    ksettle__table printed_verdicts;
    ksettle__table printed_causes;
} cli_report;

void cli_report_open(cli_report *report, const cli_arguments *arguments, int out_fd, int err_fd);

/* From now on, threads write both streams: see spool.h. False if they cannot be started. */
bool cli_report_spool(cli_report *report);

/* The same, if standard output is a pipe or a socket; and its end, as in spool.h. */
void cli_report_spool_pipes(cli_report *report);
void cli_report_unspool(cli_report *report, bool is_patient);

/* Returns the exit code to use in place of `code`: see cli_output_close(). */
int cli_report_close(cli_report *report, int code);

/* Output is gathered until the flush, which also says so once if the spool cannot write. */
void cli_report_event(cli_report *report, const ksettle_event *event);
void cli_report_flush(cli_report *report);

/* A line on standard error, at once. */
void cli_report_notice(cli_report *report, const char *format, ...) KSETTLE_PRINTF(2, 3);

/* How often a tick is needed; 0 for never. */
uint32_t cli_report_tick_ms(const cli_report *report);

/* Redraws the table, or prints the progress after a long silence. */
void cli_report_tick(cli_report *report, const ksettle_gate *gate, uint64_t elapsed_ms);

/* Takes the live table off the screen and flushes, so that other output can follow. */
void cli_report_erase_frame(cli_report *report);

/* Prints the last lines of a command. */
void cli_report_ending(cli_report *report, const cli_ending *ending);

#endif
