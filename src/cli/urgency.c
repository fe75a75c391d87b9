#include "cli/urgency.h"

const ksettle_state cli_states_by_urgency[CLI_STATE_COUNT] = {
    KSETTLE_STATE_FAILED,      KSETTLE_STATE_DEGRADED, KSETTLE_STATE_PAUSED,
    KSETTLE_STATE_MISSING,     KSETTLE_STATE_UNKNOWN,  KSETTLE_STATE_TERMINATING,
    KSETTLE_STATE_PROGRESSING, KSETTLE_STATE_READY,
};

bool cli_problem_next(cli_problem_walk *walk)
{
    const size_t unready_states = CLI_STATE_COUNT - 1;
    for (; walk->states_done < unready_states; walk->states_done++) {
        size_t rank = walk->states_done;
        if (walk->worst_last)
            rank = unready_states - 1 - rank;
        while ((walk->item = ksettle_gate_next(walk->gate, walk->item))) {
            if (ksettle_item_state(walk->item) == cli_states_by_urgency[rank])
                return true;
        }
    }
    return false;
}
