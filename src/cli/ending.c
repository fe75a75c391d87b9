#include "cli/ending.h"

#include "cli/exit_code.h"

#include <signal.h>

static int code_of_error(const ksettle_error *error)
{
    switch (ksettle_error_code(error)) {
    case KSETTLE_EINVAL:
    case KSETTLE_ECONFIG:
    case KSETTLE_ENOKIND:
    case KSETTLE_ENOMEM:
        return CLI_EXIT_USAGE;
    case KSETTLE_EREJECTED: /* the server alone knows which field selectors a kind has */
        if (ksettle_error_http_status(error) == 400 && *ksettle_error_reason(error))
            return CLI_EXIT_USAGE;
        return CLI_EXIT_CLUSTER;
    default:
        return CLI_EXIT_CLUSTER;
    }
}

static int code_of_gate(const ksettle_gate *gate)
{
    switch (ksettle_gate_outcome(gate)) {
    case KSETTLE_OUTCOME_READY:
        return CLI_EXIT_READY;
    case KSETTLE_OUTCOME_FAILED:
        return CLI_EXIT_FAILED;
    case KSETTLE_OUTCOME_SUPERSEDED:
    case KSETTLE_OUTCOME_DELETED:
        return CLI_EXIT_SUPERSEDED;
    case KSETTLE_OUTCOME_ERROR:
        return code_of_error(ksettle_gate_error(gate));
    default:
        return CLI_EXIT_NOT_READY;
    }
}

cli_ending cli_ending_of_gate(const ksettle_gate *gate, int signal, uint64_t elapsed_ms)
{
    cli_ending ending = {.gate = gate, .signal = signal, .elapsed_ms = elapsed_ms};
    if (signal) {
        ending.outcome = KSETTLE_OUTCOME_ERROR;
        ending.message = signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM";
        ending.code = CLI_EXIT_SIGNAL + signal;
    } else {
        ending.outcome = ksettle_gate_outcome(gate);
        ending.message = ksettle_gate_message(gate);
        ending.code = code_of_gate(gate);
    }
    return ending;
}

cli_ending cli_ending_of_error(const ksettle_error *error)
{
    cli_ending ending = {.outcome = KSETTLE_OUTCOME_ERROR,
                         .message = ksettle_error_message(error),
                         .code = code_of_error(error)};
    if (ksettle_error_code(error) == KSETTLE_ELIMIT) /* of a file */
        ending.code = CLI_EXIT_USAGE;
    return ending;
}

json_t *cli_ending_record(const cli_ending *ending)
{
    json_t *record;
    if (ending->gate)
        record = ksettle_gate_result_json(ending->gate);
    else
        record = json_pack("{ss ss ss s[]}", "event", "result", "outcome", "error", "message",
                           ending->message, "objects");
    if (!record || !ending->signal)
        return record;
    json_t *changes = json_pack("{ss ss si}", "outcome", "error", "message", ending->message,
                                "signal", ending->signal);
    if (json_object_update_new(record, changes) == 0)
        return record;
    json_decref(record);
    return NULL;
}

size_t cli_ending_unfinished(const cli_ending *ending)
{
    if (!ending->gate)
        return 0;
    return ksettle_gate_count(ending->gate) -
           ksettle_gate_count_in(ending->gate, KSETTLE_STATE_READY);
}
