/* Shows a gate's items as text: single lines, the table, and the frame that a wait redraws. */
#ifndef KSETTLE_CLI_DESCRIBE_H
#define KSETTLE_CLI_DESCRIBE_H

#include "base/display.h"
#include "cli/output.h"

#include <ksettle/gate.h>

/* The last three follow ksettle__worst_first. */
typedef enum cli_order {
    CLI_AS_GIVEN,
    CLI_WORST_FIRST,
    CLI_PROBLEMS, /* only those that are not ready */
    CLI_PROBLEMS_REVERSED,
} cli_order;

/* `for (cli_walk walk = {gate, order}; cli_walk_next(&walk);)` visits a gate's items. */
typedef struct cli_walk {
    const ksettle_gate *gate;
    cli_order order;
    size_t states_done;
    const ksettle_item *item;
} cli_walk;

bool cli_walk_next(cli_walk *walk);

/* "deployment/web", " -n shop" unless that is `home_ns`, and any " --context eu". Returns `out`. */
const char *cli_label(char out[KSETTLE__LABEL_SIZE], const ksettle_item *item, const char *home_ns);

/* On a live terminal, a sign of the state and a space. */
void cli_describe_mark(cli_canvas *canvas, ksettle_state state);

void cli_describe_bar(cli_canvas *canvas, const ksettle_counts *counts, size_t width);

/* One line; and beneath it the container's log, if that has been read. */
void cli_describe_cause(cli_canvas *canvas, const ksettle_cause *cause, size_t indent);
void cli_describe_log(cli_canvas *canvas, const ksettle_cause *cause, size_t indent);

/* Both, for each cause; or why causes are not known. */
void cli_describe_causes(cli_canvas *canvas, const ksettle_item *item, size_t indent);

/* The item's verdict, less the clause that repeats its first cause. */
void cli_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict);

/* "LABEL STATE: MESSAGE" to the end of the line. */
void cli_describe_verdict(cli_canvas *canvas, const ksettle_item *item, const char *home_ns);

/* A line for each line of `text`, after `indent` spaces and `prefix`. */
void cli_describe_lines(cli_canvas *canvas, const char *text, size_t indent, const char *prefix);

/*
 * Draws a row for each item of the walk, with its causes beneath, in at most `max_lines`, which may
 * be SIZE_MAX. If that is too few, it shows the items in the worst states, and counts the rest on
 * its last line.
 */
void cli_table_draw(cli_canvas *canvas, cli_walk walk, const char *home_ns, size_t max_lines);

/* Ends a line with "LEAD 1 failed, 2 degraded", or with `word` before each state. */
void cli_describe_tally(cli_canvas *canvas, cli_style style, const char *lead, const char *word,
                        const size_t in_state[KSETTLE__STATE_COUNT]);

typedef struct cli_clock {
    uint64_t elapsed_ms;
    uint32_t timeout_ms; /* 0 is none */
} cli_clock;

/* "2 of 5 ready after 12s, 9m48s left", and why where the counts do not tell. */
void cli_describe_progress(cli_canvas *canvas, const ksettle_gate *gate, cli_clock clock);

/*
 * Draws the table of a wait over its last frame. Between frames the cursor rests at the table's
 * top, where it stays however the terminal wraps the lines after a resize.
 */
void cli_live_draw(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns,
                   cli_clock clock);

void cli_live_erase(cli_canvas *canvas);

/* The checks that applied to any item, and then a line for each kind of weaker evidence. */
void cli_describe_checks(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns);

#endif
