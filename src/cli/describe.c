#include "cli/describe.h"

#include "base/macros.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum {
    PODS_NAMED = 2
};

const char *cli_label(char out[KSETTLE__LABEL_SIZE], const ksettle_item *item, const char *home_ns)
{
    ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                  .name = ksettle_item_name(item),
                                  .context = ksettle_item_context(item)};
    if (!ksettle__text_equal(ksettle_item_namespace(item), home_ns))
        parts.ns = ksettle_item_namespace(item);
    return ksettle__label(out, KSETTLE__LABEL_KUBECTL, &parts);
}

void cli_describe_name(cli_canvas *canvas, const ksettle_item *item)
{
    const ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                        .name = ksettle_item_name(item),
                                        .context = ksettle_item_context(item),
                                        .api_version = ksettle_item_api_version(item)};
    char label[KSETTLE__LABEL_SIZE];
    cli_print(canvas, CLI_PLAIN, "%s", ksettle__label(label, KSETTLE__LABEL_KUBECTL, &parts));
    cli_end_line(canvas);
}

typedef struct look {
    cli_style style;
    const char *unicode;
    const char *ascii;
} look;

static look look_of(ksettle_state state)
{
    switch (state) {
    case KSETTLE_STATE_READY:
        return (look){CLI_GREEN, "✓", "+"};
    case KSETTLE_STATE_PROGRESSING:
        return (look){CLI_CYAN, "●", "*"};
    case KSETTLE_STATE_DEGRADED:
        return (look){CLI_YELLOW, "!", "!"};
    case KSETTLE_STATE_FAILED:
        return (look){CLI_RED, "✗", "x"};
    case KSETTLE_STATE_PAUSED:
        return (look){CLI_YELLOW, "‖", "="};
    default:
        return (look){CLI_PLAIN, "○", "?"};
    }
}

cli_style cli_state_style(ksettle_state state)
{
    return look_of(state).style;
}

void cli_describe_mark(cli_canvas *canvas, ksettle_state state)
{
    const look mark = look_of(state);
    if (canvas->terminal.live)
        cli_print(canvas, mark.style, "%s ", canvas->terminal.unicode ? mark.unicode : mark.ascii);
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return KSETTLE__MAX(low, KSETTLE__MIN(value, high));
}

int32_t cli_counts_done(const ksettle_counts *counts)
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
    int64_t done = counts->current > 0 ? 0 : cells;
    int64_t begun = done;
    if (counts->desired > 0) {
        done = cli_counts_done(counts) * cells / counts->desired;
        begun = clamp(counts->updated * cells / counts->desired, done, cells);
    }
    const bool unicode = canvas->terminal.unicode;
    repeat(canvas, CLI_GREEN, unicode ? "━" : "#", done);
    repeat(canvas, CLI_CYAN, unicode ? "╍" : "=", begun - done);
    repeat(canvas, CLI_DIM, unicode ? "─" : ".", cells - begun);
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
    cli_print(canvas, CLI_DIM, " (%s", cause->pod_count == 1 ? "pod" : "pods");
    for (size_t i = 0; i < named; i++)
        cli_print(canvas, CLI_DIM, "%s %s", i > 0 ? "," : "", cause->pods[i]);
    if (cause->pod_count > named)
        cli_print(canvas, CLI_DIM, " and %zu more", cause->pod_count - named);
    if (*cause->container && !ksettle__text_starts_with(cause->message, "container "))
        cli_print(canvas, CLI_DIM, "; container %s", cause->container);
    cli_print(canvas, CLI_DIM, ")");
}

void cli_describe_cause(cli_canvas *canvas, const ksettle_cause *cause, size_t indent)
{
    cli_pad(canvas, indent);
    cli_print(canvas, cause->harmful ? CLI_YELLOW : CLI_PLAIN, "%s", cause->reason);
    if (*cause->message)
        cli_print(canvas, CLI_PLAIN, ": %s", cause->message);
    describe_pods(canvas, cause);
    cli_end_line(canvas);
}

void cli_describe_log(cli_canvas *canvas, const ksettle_cause *cause, size_t indent)
{
    cli_describe_lines(canvas, cause->log, indent + 2, canvas->terminal.unicode ? "│ " : "| ");
}

void cli_describe_causes(cli_canvas *canvas, const ksettle_item *item, size_t indent)
{
    const ksettle_cause *cause;
    for (size_t i = 0; (cause = ksettle_item_cause_at(item, i)); i++) {
        cli_describe_cause(canvas, cause, indent);
        cli_describe_log(canvas, cause, indent);
    }
    cli_describe_lines(canvas, ksettle_item_causes_note(item), indent, "");
}

void cli_brief_verdict(const ksettle_item *item, ksettle_verdict *verdict)
{
    ksettle_item_verdict(item, verdict);
    const ksettle_cause *cause = ksettle_item_cause_at(item, 0);
    char opening[64];
    if (!cause || !*cause->message)
        return;
    snprintf(opening, sizeof opening, "%s", cause->message); /* the verdict may have cut the rest */
    char *repeated = strstr(verdict->message, opening);
    while (repeated && repeated > verdict->message && *repeated != ';')
        repeated--;
    if (repeated && repeated > verdict->message)
        *repeated = '\0';
}

void cli_describe_verdict(cli_canvas *canvas, const ksettle_item *item, const char *home_ns)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, home_ns));
    cli_print(canvas, cli_state_style(verdict.state), "%s", ksettle_state_name(verdict.state));
    cli_print(canvas, CLI_PLAIN, ": %s", verdict.message);
    cli_end_line(canvas);
}
