/* The files of --junit, --summary and --result-file: opened before a gate, and written after it. */
#ifndef KSETTLE_CLI_RESULTS_H
#define KSETTLE_CLI_RESULTS_H

#include "cli/ending.h"

typedef enum cli_result_kind {
    CLI_JUNIT,
    CLI_SUMMARY,
    CLI_RESULT_RECORD,
    CLI_RESULT_KINDS,
} cli_result_kind;

typedef struct cli_results {
    const char *const *paths; /* borrowed; NULL for each that was not asked for */
    int fds[CLI_RESULT_KINDS];
} cli_results;

/* A usage error if one of `paths` is the file `input`, which may be NULL. Opens nothing. */
int cli_results_check_input(const char *const paths[CLI_RESULT_KINDS], const char *input,
                            ksettle_error **error);

/*
 * Empties the files that are not appended to, so that no earlier pass outlives a killed command.
 * Call cli_results_close() even after a failure: the files that did open get that error.
 */
int cli_results_open(cli_results *results, const char *const paths[CLI_RESULT_KINDS],
                     ksettle_error **error);

/*
 * For while input is read, before a loop can hear signals: between these two calls, SIGINT and
 * SIGTERM write the files and end the process.
 */
void cli_results_guard(const cli_results *results);
void cli_results_unguard(void);

/* Writes and closes. Gives the exit code, in which a file that was lost spoils a success. */
int cli_results_close(cli_results *results, const cli_ending *ending);

#endif
