#include "cli/live.h"

#include "base/duration.h"
#include "base/macros.h"
#include "cli/table.h"

/* In two steps: erasing a whole screen from its first row makes tmux save it as history. */
#define ERASE_BELOW "\r\033[K\n\033[J\033[A"

/* Terminals that know these show a frame at once; the rest ignore them. */
#define BEGIN_FRAME "\033[?2026h"
#define END_FRAME "\033[?2026l"

/* A terminal may narrow before we hear of it. A wrapped line would spoil the way back up. */
#define CLIP_LINES "\033[?7l"
#define WRAP_LINES "\033[?7h"

void cli_describe_progress(cli_canvas *canvas, const ksettle_gate *gate, cli_clock clock)
{
    const size_t count = ksettle_gate_count(gate);
    const size_t ready = ksettle_gate_count_in(gate, KSETTLE_STATE_READY);
    const uint64_t elapsed_ms = clock.elapsed_ms / 1000 * 1000;
    char time[KSETTLE__DURATION_SIZE];
    cli_print(canvas, CLI_BOLD, "%zu of %zu ready", ready, count);
    cli_print(canvas, CLI_PLAIN, " after %s", ksettle__duration_format(time, elapsed_ms));
    if (clock.timeout_ms > elapsed_ms)
        cli_print(canvas, CLI_PLAIN, ", %s left",
                  ksettle__duration_format(time, clock.timeout_ms - elapsed_ms));

    const bool fresh = ksettle_gate_fresh(gate);
    if (ready == count || !fresh || !canvas->terminal.live) {
        char why[1024];
        ksettle_gate_is_open(gate, NULL, why, sizeof why);
        cli_print(canvas, fresh ? CLI_PLAIN : CLI_YELLOW, ": %s", why);
    }
    cli_end_line(canvas);
}

void cli_live_draw(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns,
                   cli_clock clock)
{
    /* A line that fills the last column wraps on some terminals; the cursor needs a last row. */
    const size_t first = canvas->lines;
    canvas->limit = KSETTLE__MAX(canvas->terminal.width, 2U) - 1;
    ksettle__buffer_puts(&canvas->text, BEGIN_FRAME CLIP_LINES ERASE_BELOW);
    cli_pad(canvas, 2);
    cli_describe_progress(canvas, gate, clock);
    cli_table_draw(canvas, gate, home_ns, KSETTLE__MAX(canvas->terminal.height, 2U) - 2);
    ksettle__buffer_printf(&canvas->text, "\033[%zuA" WRAP_LINES END_FRAME, canvas->lines - first);
    canvas->limit = 0;
}

void cli_live_erase(cli_canvas *canvas)
{
    ksettle__buffer_puts(&canvas->text, ERASE_BELOW);
}
