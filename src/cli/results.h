/* How a wait or a status ended, and the files of --junit, --summary and --result-file. */
#ifndef KSETTLE_CLI_RESULTS_H
#define KSETTLE_CLI_RESULTS_H

#include <ksettle/gate.h>

typedef struct cli_ending {
    const ksettle_gate *gate; /* NULL if none could be started */
    ksettle_outcome outcome;  /* an error, after a signal */
    const char *message;      /* borrowed from the gate or the error */
    int signal;
    int code;
    uint64_t elapsed_ms;
} cli_ending;

/* `signal` is the one that interrupted the gate, or 0. `gate` may then be NULL. */
cli_ending cli_ending_of_gate(const ksettle_gate *gate, int signal, uint64_t elapsed_ms);

/* For a command that could not start. */
cli_ending cli_ending_of_error(const ksettle_error *error);

/* The "result" record. A new reference; NULL without memory. */
json_t *cli_ending_record(const cli_ending *ending);

/* How many items are not ready; 0 without a gate. */
size_t cli_ending_unfinished(const cli_ending *ending);

typedef enum cli_result_kind {
    CLI_JUNIT,
    CLI_SUMMARY,
    CLI_RESULT_RECORD,
    CLI_RESULT_KINDS,
} cli_result_kind;

/* The files are opened before the gate starts, and written after it has ended. */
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
 * For while input is read, before there is a loop to catch signals: between these two calls, SIGINT
 * and SIGTERM write the files and end the process.
 */
void cli_results_guard(const cli_results *results);
void cli_results_unguard(void);

/* Writes and closes. Gives the exit code, in which a lost file turns a success into a failure. */
int cli_results_close(cli_results *results, const cli_ending *ending);

#endif
