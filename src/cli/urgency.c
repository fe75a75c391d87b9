#include "cli/urgency.h"

bool cli_problem_next(cli_problem_walk *walk)
{
    const size_t unready_states = KSETTLE__STATE_COUNT - 1;
    for (; walk->states_done < unready_states; walk->states_done++) {
        size_t rank = walk->states_done;
        if (walk->worst_last)
            rank = unready_states - 1 - rank;
        while ((walk->item = ksettle_gate_next(walk->gate, walk->item))) {
            if (ksettle_item_state(walk->item) == ksettle__worst_first[rank])
                return true;
        }
    }
    return false;
}
