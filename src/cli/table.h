/* A row for each item, with its causes beneath. */
#ifndef KSETTLE_CLI_TABLE_H
#define KSETTLE_CLI_TABLE_H

#include "cli/terminal.h"

#include <ksettle/gate.h>

/*
 * Takes at most `max_lines`, which may be SIZE_MAX. If that is too few, it shows the items in the
 * worst states, and counts the rest on its last line.
 */
void cli_table_draw(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns,
                    size_t max_lines);

/* Only the items that are not ready, worst first. */
void cli_table_draw_problems(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns);

#endif
