#include "cli/markdown.h"

#include "base/ci_commands.h"
#include "base/duration.h"
#include "cli/describe.h"
#include "cli/markup.h"
#include "cli/urgency.h"

/* GitHub drops a step's whole summary past 1 MiB, and a step may hold several gates. */
enum {
    TABLE_BYTES = 128 * 1024,
    CAUSES_BYTES = 128 * 1024,
};

static const char *headline(ksettle_outcome outcome)
{
    switch (outcome) {
    case KSETTLE_OUTCOME_PENDING:
        return "not ready";
    case KSETTLE_OUTCOME_TIMEOUT:
        return "timed out";
    default:
        return ksettle_outcome_name(outcome);
    }
}

/* Does nothing once the buffer reaches `end`. Returns how many rows it added. */
static size_t put_row(ksettle__buffer *out, const ksettle_item *item, size_t end)
{
    if (out->size >= end)
        return 0;
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    const char *emphasis = verdict.state == KSETTLE_STATE_READY ? "" : "**";
    ksettle__buffer_puts(out, "| ");
    cli_put_markdown(out, cli_label(label, item, NULL));
    ksettle__buffer_printf(out, " | %s%s%s | ", emphasis, ksettle_state_name(verdict.state),
                           emphasis);
    cli_put_markdown(out, verdict.message);
    ksettle__buffer_puts(out, " |\n");
    return 1;
}

static void put_table(ksettle__buffer *out, const ksettle_gate *gate)
{
    const size_t end = out->size + TABLE_BYTES;
    size_t left = ksettle_gate_count(gate);
    if (left == 0)
        return;
    ksettle__buffer_puts(out, "| Object | State | Detail |\n| --- | --- | --- |\n");
    for (cli_problem_walk walk = {.gate = gate}; cli_problem_next(&walk);)
        left -= put_row(out, walk.item, end);
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (ksettle_item_state(item) == KSETTLE_STATE_READY)
            left -= put_row(out, item, end);
    }
    if (left > 0)
        ksettle__buffer_printf(out, "| and %zu more | | |\n", left);
    ksettle__buffer_putc(out, '\n');
}

/* Markdown is not read inside <pre>, so a log cannot end the block as it could a fence. */
static void put_causes(ksettle__buffer *out, const ksettle_gate *gate)
{
    const size_t end = out->size + CAUSES_BYTES;
    for (cli_problem_walk walk = {.gate = gate}; cli_problem_next(&walk);) {
        if (!ksettle_item_cause_at(walk.item, 0))
            continue;
        if (out->size >= end) {
            ksettle__buffer_puts(out, "Further causes are left out.\n\n");
            return;
        }
        char label[KSETTLE__LABEL_SIZE];
        ksettle__buffer_puts(out, "#### ");
        cli_put_markdown(out, cli_label(label, walk.item, NULL));
        ksettle__buffer_puts(out, "\n\n<pre>\n");
        cli_put_causes(out, walk.item);
        ksettle__buffer_puts(out, "</pre>\n\n");
    }
}

void cli_put_summary(ksettle__buffer *out, const cli_ending *ending)
{
    const size_t start = out->size;
    char time[KSETTLE__DURATION_SIZE];

    /* What is already in the file may lack its last line break. */
    ksettle__buffer_printf(out, "\n### ksettle: %s\n\nAfter %s: ", headline(ending->outcome),
                           ksettle__duration_format(time, ending->elapsed_ms));
    cli_put_markdown(out, ending->message);
    ksettle__buffer_puts(out, "\n\n");
    if (ending->gate) {
        const char *rule = ksettle_gate_missing_rule(ending->gate);
        if (*rule) {
            ksettle__buffer_puts(out, "Add this to the rules of a Role or ClusterRole:\n\n<pre>\n");
            cli_put_xml(out, rule);
            ksettle__buffer_puts(out, "</pre>\n\n");
        }
        put_causes(out, ending->gate);
        put_table(out, ending->gate);
    }
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_MARKUP);
}
