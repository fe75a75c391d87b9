/* How a wait or a status ended: what the last lines, the exit code and the result files tell. */
#ifndef KSETTLE_CLI_ENDING_H
#define KSETTLE_CLI_ENDING_H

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

#endif
