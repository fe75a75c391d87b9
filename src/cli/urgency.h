/* A gate's items in order of how much they need a person. */
#ifndef KSETTLE_CLI_URGENCY_H
#define KSETTLE_CLI_URGENCY_H

#include "base/display.h"

#include <ksettle/gate.h>

/* `for (cli_problem_walk walk = {gate}; cli_problem_next(&walk);)` */
typedef struct cli_problem_walk {
    const ksettle_gate *gate;
    bool worst_last;
    size_t states_done;
    const ksettle_item *item;
} cli_problem_walk;

/* Moves to the next item that is not ready. */
bool cli_problem_next(cli_problem_walk *walk);

#endif
