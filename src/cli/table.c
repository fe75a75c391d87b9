#include "cli/table.h"

#include "base/macros.h"
#include "cli/describe.h"
#include "cli/urgency.h"

#include <stdio.h>
#include <string.h>

enum {
    GAP = 2,
    CAUSE_INDENT = 4,
    LONG_LABEL = 80, /* one that is not cut overruns its column, and does not widen it */
    SCORE_SIZE = 24,
    STATE_WIDTH = sizeof "progressing" - 1,
};

typedef struct table {
    cli_canvas *canvas;
    const ksettle_gate *gate;
    const char *home_ns;
    bool problems_only;
    size_t label_width;
    size_t score_width; /* 0 if no item has counts */
    size_t bar_width;
    size_t lines; /* that the whole table would take */
} table;

static const ksettle_counts *counts_of(const ksettle_item *item)
{
    const ksettle_object *object = ksettle_item_object(item);
    return object && ksettle_object_has_counts(object) ? ksettle_object_counts(object) : NULL;
}

static size_t format_score(char out[SCORE_SIZE], const ksettle_counts *counts)
{
    return (size_t)snprintf(out, SCORE_SIZE, "%d/%d", cli_counts_done(counts), counts->desired);
}

static size_t count_causes(const ksettle_item *item)
{
    size_t count = 0;
    while (ksettle_item_cause_at(item, count))
        count++;
    return count;
}

static void measure(table *layout)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(layout->gate, item));) {
        if (layout->problems_only && ksettle_item_state(item) == KSETTLE_STATE_READY)
            continue;
        char text[KSETTLE__LABEL_SIZE];
        cli_label(text, item, layout->home_ns);
        const size_t label_width = cli_text_width(text, strlen(text));
        const ksettle_counts *counts = counts_of(item);
        const size_t score_width = counts ? format_score(text, counts) : 0;
        if (label_width <= LONG_LABEL || layout->canvas->limit > 0)
            layout->label_width = KSETTLE__MAX(layout->label_width, label_width);
        layout->score_width = KSETTLE__MAX(layout->score_width, score_width);
        layout->lines += 1 + count_causes(item);
    }
    const size_t width = layout->canvas->terminal.width;
    if (layout->canvas->limit > 0)
        layout->label_width = KSETTLE__MIN(layout->label_width, width * 2 / 5);
    if (layout->score_width > 0 && width >= 72)
        layout->bar_width = width >= 120 ? 20 : 10;
}

static void draw_label(const table *layout, const ksettle_item *item)
{
    cli_canvas *canvas = layout->canvas;
    const size_t limit = canvas->limit;
    const size_t end = canvas->column + layout->label_width;
    char label[KSETTLE__LABEL_SIZE];
    if (limit > end)
        canvas->limit = end;
    cli_print(canvas, CLI_PLAIN, "%s", cli_label(label, item, layout->home_ns));
    canvas->limit = limit;
    cli_pad(canvas, KSETTLE__MAX(end, canvas->column) + GAP);
}

static void draw_progress(const table *layout, const ksettle_counts *counts)
{
    cli_canvas *canvas = layout->canvas;
    const size_t bar_room = layout->bar_width > 0 ? layout->bar_width + 1 : 0;
    const size_t end = canvas->column + bar_room + layout->score_width;
    if (counts) {
        char score[SCORE_SIZE];
        cli_describe_bar(canvas, counts, layout->bar_width);
        cli_pad(canvas, end - format_score(score, counts));
        cli_print(canvas, CLI_PLAIN, "%s", score);
    }
    cli_pad(canvas, end + GAP);
}

static void draw_row(const table *layout, const ksettle_item *item)
{
    cli_canvas *canvas = layout->canvas;
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    cli_describe_mark(canvas, verdict.state);
    draw_label(layout, item);
    if (layout->score_width > 0)
        draw_progress(layout, counts_of(item));
    cli_print(canvas, cli_state_style(verdict.state), "%-*s", STATE_WIDTH + GAP,
              ksettle_state_name(verdict.state));
    cli_print(canvas, verdict.state == KSETTLE_STATE_READY ? CLI_DIM : CLI_PLAIN, "%s",
              verdict.message);
    cli_end_line(canvas);
}

/* Draws items in one state until the canvas has `end` lines, and returns how many. */
static size_t draw_some(const table *layout, ksettle_state state, size_t end)
{
    cli_canvas *canvas = layout->canvas;
    size_t drawn = 0;
    const ksettle_item *item = NULL;
    while (canvas->lines < end && (item = ksettle_gate_next(layout->gate, item))) {
        if (ksettle_item_state(item) != state)
            continue;
        draw_row(layout, item);
        drawn++;
        const ksettle_cause *cause = ksettle_item_cause_at(item, 0);
        if (cause && canvas->lines < end)
            cli_describe_cause(canvas, cause, CAUSE_INDENT);
    }
    return drawn;
}

static void draw_worst(const table *layout, size_t max_lines)
{
    cli_canvas *canvas = layout->canvas;
    const size_t end = canvas->lines + max_lines - 1;
    size_t hidden[KSETTLE__STATE_COUNT];
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        hidden[i] = ksettle_gate_count_in(layout->gate, ksettle__worst_first[i]);
        hidden[i] -= hidden[i] > 0 ? draw_some(layout, ksettle__worst_first[i], end) : 0;
    }
    const char *separator = "  and";
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        if (hidden[i] == 0)
            continue;
        cli_print(canvas, CLI_DIM, "%s %zu more %s", separator, hidden[i],
                  ksettle_state_name(ksettle__worst_first[i]));
        separator = ",";
    }
    if (canvas->column > 0)
        cli_end_line(canvas);
}

void cli_table_draw(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns,
                    size_t max_lines)
{
    table layout = {.canvas = canvas, .gate = gate, .home_ns = home_ns};
    measure(&layout);
    if (layout.lines > max_lines) {
        if (max_lines > 0)
            draw_worst(&layout, max_lines);
        return;
    }
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        draw_row(&layout, item);
        cli_describe_causes(canvas, item, CAUSE_INDENT);
    }
}

void cli_table_draw_problems(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns)
{
    table layout = {.canvas = canvas, .gate = gate, .home_ns = home_ns, .problems_only = true};
    measure(&layout);
    for (cli_problem_walk walk = {.gate = gate}; cli_problem_next(&walk);) {
        draw_row(&layout, walk.item);
        cli_describe_causes(canvas, walk.item, CAUSE_INDENT);
    }
}
