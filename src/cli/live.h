/*
 * The table that a wait redraws on a terminal. Between frames the cursor rests at the table's top,
 * where it stays however the terminal wraps lines anew after a resize.
 */
#ifndef KSETTLE_CLI_LIVE_H
#define KSETTLE_CLI_LIVE_H

#include "cli/terminal.h"

#include <ksettle/gate.h>

typedef struct cli_clock {
    uint64_t elapsed_ms;
    uint32_t timeout_ms; /* 0 is none */
} cli_clock;

/* "2 of 5 ready after 12s, 9m48s left", and why where the counts do not tell. */
void cli_describe_progress(cli_canvas *canvas, const ksettle_gate *gate, cli_clock clock);

/* Adds a frame that fits the terminal, in place of the last. */
void cli_live_draw(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns,
                   cli_clock clock);

void cli_live_erase(cli_canvas *canvas);

#endif
