#include "cli/describe.h"

#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "gate/private.h"

#include <stdio.h>
#include <string.h>

/* In two steps: erasing a whole screen from its first row makes tmux save it as history. */
#define ERASE_BELOW "\r\033[K\n\033[J\033[A"

/* Terminals that know these show a frame at once; the rest ignore them. */
#define BEGIN_FRAME "\033[?2026h"
#define END_FRAME "\033[?2026l"

/* The terminal may narrow during a frame, and a wrapped line would misplace the cursor. */
#define CLIP_LINES "\033[?7l"
#define WRAP_LINES "\033[?7h"

enum {
    PODS_NAMED = 2,
    GAP = 2,
    CAUSE_INDENT = 4,
    LONG_LABEL = 80, /* a longer one overruns its column instead of widening it */
    SCORE_SIZE = 24,
    STATE_WIDTH = sizeof "progressing" - 1,
};

bool cli_walk_next(cli_walk *walk)
{
    if (walk->order == CLI_AS_GIVEN)
        return (walk->item = ksettle_gate_next(walk->gate, walk->item)) != NULL;
    const size_t states = KSETTLE__STATE_COUNT - (walk->order != CLI_WORST_FIRST);
    for (; walk->states_done < states; walk->states_done++) {
        size_t rank = walk->states_done;
        if (walk->order == CLI_PROBLEMS_REVERSED)
            rank = states - 1 - rank;
        while ((walk->item = ksettle_gate_next(walk->gate, walk->item))) {
            if (ksettle_item_state(walk->item) == ksettle__worst_first[rank])
                return true;
        }
    }
    return false;
}

const char *cli_label(char out[KSETTLE__LABEL_SIZE], const ksettle_item *item, const char *home_ns)
{
    ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                  .name = ksettle_item_name(item),
                                  .context = ksettle_item_context(item)};
    if (!ksettle__text_equal(ksettle_item_namespace(item), home_ns))
        parts.ns = ksettle_item_namespace(item);
    return ksettle__label(out, KSETTLE__LABEL_KUBECTL, &parts);
}

static const struct {
    cli_style style;
    const char *marks[2]; /* in ASCII, and in Unicode */
} looks[KSETTLE__STATE_COUNT] = {
    [KSETTLE_STATE_READY] = {CLI_GREEN, {"+", "✓"}},
    [KSETTLE_STATE_PROGRESSING] = {CLI_CYAN, {"*", "●"}},
    [KSETTLE_STATE_DEGRADED] = {CLI_YELLOW, {"!", "!"}},
    [KSETTLE_STATE_FAILED] = {CLI_RED, {"x", "✗"}},
    [KSETTLE_STATE_PAUSED] = {CLI_YELLOW, {"=", "‖"}},
    [KSETTLE_STATE_TERMINATING] = {CLI_PLAIN, {"?", "○"}},
    [KSETTLE_STATE_MISSING] = {CLI_PLAIN, {"?", "○"}},
    [KSETTLE_STATE_UNKNOWN] = {CLI_PLAIN, {"?", "○"}},
};

void cli_describe_mark(cli_canvas *canvas, ksettle_state state)
{
    if (canvas->terminal.live)
        cli_print(canvas, looks[state].style, "%s ", looks[state].marks[canvas->terminal.unicode]);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return KSETTLE__MAX(low, KSETTLE__MIN(value, high));
}

/* How many of the desired pods are surely both updated and available. */
static int32_t count_done(const ksettle_counts *counts)
{
    const int64_t old = KSETTLE__MAX((int64_t)counts->current - counts->updated, 0);
    return (int32_t)clamp(counts->available - old, 0, counts->desired);
}

static void repeat(cli_canvas *canvas, cli_style style, const char *cell, int64_t count)
{
    char run[256] = "";
    char *end = run;
    for (; count > 0 && end + strlen(cell) < run + sizeof run; count--)
        end = stpcpy(end, cell);
    cli_print(canvas, style, "%s", run);
}

void cli_describe_bar(cli_canvas *canvas, const ksettle_counts *counts, size_t width)
{
    const int64_t cells = (int64_t)width;
    int64_t done = 0;
    int64_t begun = 0;
    if (counts->desired > 0) {
        done = count_done(counts) * cells / counts->desired;
        begun = clamp(counts->updated * cells / counts->desired, done, cells);
    } else if (counts->current <= 0) {
        done = begun = cells;
    }
    static const char *const glyphs[2][3] = {{"#", "=", "."}, {"━", "╍", "─"}};
    const char *const *glyph = glyphs[canvas->terminal.unicode];
    repeat(canvas, CLI_GREEN, glyph[0], done);
    repeat(canvas, CLI_CYAN, glyph[1], begun - done);
    repeat(canvas, CLI_DIM, glyph[2], cells - begun);
}

void cli_describe_lines(cli_canvas *canvas, const char *text, size_t indent, const char *prefix)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        cli_pad(canvas, indent);
        cli_print(canvas, CLI_DIM, "%s", prefix);
        cli_print(canvas, CLI_PLAIN, "%.*s", (int)length, text);
        cli_end_line(canvas);
        text += length + (text[length] == '\n');
    }
}

static void describe_pods(cli_canvas *canvas, const ksettle_cause *cause)
{
    const size_t named = KSETTLE__MIN(ksettle__list_count(cause->pods), (size_t)PODS_NAMED);
    if (named == 0)
        return;
    cli_print(canvas, CLI_DIM, " (%s %s", cause->pod_count == 1 ? "pod" : "pods", cause->pods[0]);
    for (size_t i = 1; i < named; i++)
        cli_print(canvas, CLI_DIM, ", %s", cause->pods[i]);
    if (cause->pod_count > named)
        cli_print(canvas, CLI_DIM, " and %zu more", cause->pod_count - named);
    /* Only the kubelet's report of a failed probe does not name its container. */
    if (*cause->container && strcmp(cause->reason, "Unhealthy") == 0)
        cli_print(canvas, CLI_DIM, "; container %s", cause->container);
    cli_print(canvas, CLI_DIM, ")");
}

void cli_describe_cause(cli_canvas *canvas, const ksettle_cause *cause, size_t indent)
{
    cli_pad(canvas, indent);
    const cli_style style = cause->harmful ? CLI_YELLOW : CLI_PLAIN;
    cli_print(canvas, style, "%s", cause->reason);
    if (*cause->message)
        cli_print(canvas, CLI_PLAIN, ": %s", cause->message);
    describe_pods(canvas, cause);
    cli_end_line(canvas);
}

void cli_describe_log(cli_canvas *canvas, const ksettle_cause *cause, size_t indent)
{
    static const char *const margins[2] = {"| ", "│ "};
    cli_describe_lines(canvas, cause->log, indent + 2, margins[canvas->terminal.unicode]);
}

void cli_describe_causes(cli_canvas *canvas, const ksettle_item *item, size_t indent)
{
    const ksettle_cause *cause;
    for (size_t i = 0; (cause = ksettle_item_cause_at(item, i)); i++) {
        cli_describe_cause(canvas, cause, indent);
        cli_describe_log(canvas, cause, indent);
    }
    cli_describe_lines(canvas, ksettle__item_causes_note(item), indent, "");
}

void cli_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle__item_brief_verdict(item, verdict);
    const ksettle_cause *cause = ksettle_item_cause_at(item, 0);
    if (!cause || !*cause->message || strcmp(verdict->reason, "ReplicaFailure") != 0)
        return;

    /* Both quote that condition, and the verdict may have room only for its start. */
    char quote[64];
    snprintf(quote, sizeof quote, "; %s", cause->message);
    char *repeated = strstr(verdict->message, quote);
    if (repeated)
        *repeated = '\0';
}

void cli_describe_verdict(cli_canvas *canvas, const ksettle_item *item, const char *home_ns)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, home_ns));
    cli_print(canvas, looks[verdict.state].style, "%s", ksettle_state_name(verdict.state));
    cli_print(canvas, CLI_PLAIN, ": %s", verdict.message);
    cli_end_line(canvas);
}

/* The table: a row for each item, with its causes beneath. */
typedef struct table_layout {
    cli_canvas *canvas;
    const char *home_ns;
    size_t label_width;
    size_t score_width; /* 0 if no item has counts */
    size_t bar_width;
    size_t lines; /* that the whole table would take */
} table_layout;

static const ksettle_counts *counts_of(const ksettle_item *item)
{
    const ksettle_object *object = ksettle_item_object(item);
    if (!object || !ksettle_object_has_counts(object))
        return NULL;
    return ksettle_object_counts(object);
}

static size_t format_score(char out[SCORE_SIZE], const ksettle_counts *counts)
{
    return (size_t)snprintf(out, SCORE_SIZE, "%d/%d", count_done(counts), counts->desired);
}

static void measure(table_layout *layout, cli_walk walk)
{
    while (cli_walk_next(&walk)) {
        const ksettle_item *item = walk.item;
        char text[KSETTLE__LABEL_SIZE];
        cli_label(text, item, layout->home_ns);
        const size_t label_width = cli_text_width(text, strlen(text));
        const ksettle_counts *counts = counts_of(item);
        if (label_width <= LONG_LABEL || layout->canvas->limit > 0)
            layout->label_width = KSETTLE__MAX(layout->label_width, label_width);
        if (counts) {
            const size_t score_width = format_score(text, counts);
            layout->score_width = KSETTLE__MAX(layout->score_width, score_width);
        }
        layout->lines++;
        for (size_t i = 0; ksettle_item_cause_at(item, i); i++)
            layout->lines++;
    }
    const size_t width = layout->canvas->terminal.width;
    if (layout->canvas->limit > 0)
        layout->label_width = KSETTLE__MIN(layout->label_width, width * 2 / 5);
    if (width >= 120)
        layout->bar_width = 20;
    else if (width >= 72)
        layout->bar_width = 10;
}

static void draw_row(const table_layout *layout, const ksettle_item *item)
{
    cli_canvas *canvas = layout->canvas;
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    cli_describe_mark(canvas, verdict.state);

    char text[KSETTLE__LABEL_SIZE];
    const size_t limit = canvas->limit;
    size_t end = canvas->column + layout->label_width;
    canvas->limit = KSETTLE__MIN(limit, end);
    cli_print(canvas, CLI_PLAIN, "%s", cli_label(text, item, layout->home_ns));
    canvas->limit = limit;
    cli_pad(canvas, KSETTLE__MAX(end, canvas->column) + GAP);

    if (layout->score_width > 0) {
        end = canvas->column + layout->score_width;
        if (layout->bar_width > 0)
            end += layout->bar_width + 1;
        const ksettle_counts *counts = counts_of(item);
        if (counts) {
            cli_describe_bar(canvas, counts, layout->bar_width);
            cli_pad(canvas, end - format_score(text, counts));
            cli_print(canvas, CLI_PLAIN, "%s", text);
        }
        cli_pad(canvas, end + GAP);
    }

    cli_print(canvas, looks[verdict.state].style, "%-*s", STATE_WIDTH + GAP,
              ksettle_state_name(verdict.state));
    cli_print(canvas, verdict.state == KSETTLE_STATE_READY ? CLI_DIM : CLI_PLAIN, "%s",
              verdict.message);
    cli_end_line(canvas);
}

void cli_describe_tally(cli_canvas *canvas, cli_style style, const char *lead, const char *word,
                        const size_t in_state[KSETTLE__STATE_COUNT])
{
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        const ksettle_state state = ksettle__worst_first[i];
        if (in_state[state] == 0)
            continue;
        cli_print(canvas, style, "%s %zu %s%s", lead, in_state[state], word,
                  ksettle_state_name(state));
        lead = ",";
    }
    if (canvas->column > 0)
        cli_end_line(canvas);
}

/* Until the canvas has `end` lines, and then one that counts the rest. */
static void draw_worst(const table_layout *layout, const ksettle_gate *gate, size_t end)
{
    cli_canvas *canvas = layout->canvas;
    size_t hidden[KSETTLE__STATE_COUNT] = {0};
    for (cli_walk walk = {.gate = gate, .order = CLI_WORST_FIRST}; cli_walk_next(&walk);) {
        const ksettle_cause *cause = ksettle_item_cause_at(walk.item, 0);
        if (canvas->lines < end)
            draw_row(layout, walk.item);
        else
            hidden[ksettle_item_state(walk.item)]++;
        if (cause && canvas->lines < end)
            cli_describe_cause(canvas, cause, CAUSE_INDENT);
    }
    cli_describe_tally(canvas, CLI_DIM, "  and", "more ", hidden);
}

void cli_table_draw(cli_canvas *canvas, cli_walk walk, const char *home_ns, size_t max_lines)
{
    table_layout layout = {.canvas = canvas, .home_ns = home_ns};
    measure(&layout, walk);
    if (layout.lines > max_lines) {
        if (max_lines > 0)
            draw_worst(&layout, walk.gate, canvas->lines + max_lines - 1);
        return;
    }
    while (cli_walk_next(&walk)) {
        draw_row(&layout, walk.item);
        cli_describe_causes(canvas, walk.item, CAUSE_INDENT);
    }
}

void cli_describe_progress(cli_canvas *canvas, const ksettle_gate *gate, cli_clock clock)
{
    const size_t count = ksettle_gate_count(gate);
    const size_t ready = ksettle__gate_count_in(gate, KSETTLE_STATE_READY);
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
    cli_table_draw(canvas, (cli_walk){.gate = gate}, home_ns,
                   KSETTLE__MAX(canvas->terminal.height, 2U) - 2);
    ksettle__buffer_printf(&canvas->text, "\033[%zuA" WRAP_LINES END_FRAME, canvas->lines - first);
    canvas->limit = 0;
}

void cli_live_erase(cli_canvas *canvas)
{
    ksettle__buffer_puts(&canvas->text, ERASE_BELOW);
}

/* A constant that some items have, and the first of those. */
typedef struct shared_text {
    const char *text;
    const ksettle_item *first;
    size_t count;
} shared_text;

enum {
    MAX_SHARED = 24 /* there are fewer checks, and fewer kinds of weaker evidence */
};

static void count_texts(shared_text all[MAX_SHARED], const char *const *texts,
                        const ksettle_item *item)
{
    for (; *texts; texts++) {
        size_t i = 0;
        while (i + 1 < MAX_SHARED && all[i].text && all[i].text != *texts)
            i++;
        if (!all[i].count++)
            all[i] = (shared_text){*texts, item, 1};
    }
}

void cli_describe_checks(cli_canvas *canvas, const ksettle_gate *gate, const char *home_ns)
{
    shared_text names[MAX_SHARED] = {0};
    shared_text weaker[MAX_SHARED] = {0};
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        ksettle__item_checks checks;
        ksettle__item_list_checks(item, &checks);
        count_texts(names, checks.names, item);
        count_texts(weaker, checks.weaker, item);
    }
    for (size_t i = 0; i < MAX_SHARED && names[i].text; i++)
        cli_print(canvas, CLI_DIM, "%s %s", i ? "," : "checks:", names[i].text);
    if (names[0].text)
        cli_end_line(canvas);
    for (size_t i = 0; i < MAX_SHARED && weaker[i].text; i++) {
        char label[KSETTLE__LABEL_SIZE];
        cli_print(canvas, CLI_YELLOW, "weaker evidence:");
        cli_print(canvas, CLI_PLAIN, " %s", cli_label(label, weaker[i].first, home_ns));
        if (weaker[i].count > 1)
            cli_print(canvas, CLI_PLAIN, " and %zu more", weaker[i].count - 1);
        cli_print(canvas, CLI_PLAIN, ": %s", weaker[i].text);
        cli_end_line(canvas);
    }
}
