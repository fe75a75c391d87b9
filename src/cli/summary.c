#include "cli/summary.h"

#include "base/duration.h"
#include "base/macros.h"
#include "base/text.h"
#include "cli/describe.h"
#include "cli/exit_code.h"
#include "cli/table.h"
#include "cli/urgency.h"

#include <string.h>

enum {
    MESSAGE_SIZE = 2048
};

static void list_ready_names(cli_report *report, const ksettle_gate *gate)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (ksettle_item_state(item) == KSETTLE_STATE_READY)
            cli_describe_name(&report->out.canvas, item);
    }
}

/* The worst come last, as the end of a log is what a person sees first. */
static void list_unfinished(cli_report *report, const cli_ending *ending)
{
    cli_canvas *canvas = &report->err.canvas;
    const size_t unfinished = cli_ending_unfinished(ending);
    if (unfinished == 0)
        return;
    cli_print(canvas, CLI_PLAIN, "Unfinished (%zu of %zu):", unfinished,
              ksettle_gate_count(ending->gate));
    cli_end_line(canvas);
    for (cli_problem_walk walk = {.gate = ending->gate, .worst_last = true};
         cli_problem_next(&walk);) {
        if (!canvas->terminal.live)
            cli_pad(canvas, 2);
        cli_describe_mark(canvas, ksettle_item_state(walk.item));
        cli_describe_verdict(canvas, walk.item, report->home_ns);
        cli_describe_causes(canvas, walk.item, 4);
    }
}

/* The gate's sentence may end with the verdict of one item, which has just been listed. */
static void drop_listed_verdict(char *message, const ksettle_gate *gate)
{
    for (cli_problem_walk walk = {.gate = gate}; cli_problem_next(&walk);) {
        ksettle_verdict verdict;
        ksettle_item_verdict(walk.item, &verdict);
        ksettle__text_make_plain(verdict.message);
        for (char *colon = message; (colon = strstr(colon, ": ")); colon++) {
            if (strcmp(colon + strlen(": "), verdict.message) == 0) {
                *colon = '\0';
                return;
            }
        }
    }
}

/* Standard output comes first, so that this is last where the two share a log. */
static void tell_ending(cli_report *report, const cli_ending *ending, bool listed)
{
    cli_report_make_room(report);
    cli_output_flush(&report->err);
    char message[MESSAGE_SIZE];
    if (ending->signal) {
        char why[MESSAGE_SIZE / 2];
        ksettle_gate_is_open(ending->gate, NULL, why, sizeof why);
        ksettle__text_format(message, sizeof message, "%s: %s", ending->message, why);
    } else {
        ksettle__text_format(message, sizeof message, "%s", ending->message);
    }
    if (listed)
        drop_listed_verdict(message, ending->gate);
    cli_complain("%s", message);

    const char *rule = ksettle_gate_missing_rule(ending->gate);
    if (*rule && !ending->signal) {
        cli_complain("add this to the rules of a Role or ClusterRole that the user is bound to:");
        cli_describe_lines(&report->err.canvas, rule, 0, "");
    }
}

static void tell_success(cli_report *report, const cli_ending *ending)
{
    cli_canvas *canvas = &report->out.canvas;
    if (report->progress == CLI_PROGRESS_LIVE) {
        canvas->limit = canvas->terminal.width;
        cli_table_draw(canvas, ending->gate, report->home_ns,
                       KSETTLE__MAX(canvas->terminal.height, 3U) - 2);
        canvas->limit = 0;
    }
    char time[KSETTLE__DURATION_SIZE];
    cli_print(canvas, CLI_GREEN, "%s", ending->message);
    cli_print(canvas, CLI_DIM, " (%s)", ksettle__duration_format(time, ending->elapsed_ms));
    cli_end_line(canvas);
}

static void summarize_wait(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    const ksettle_gate *gate = ending->gate;
    if (ending->code == CLI_EXIT_READY) {
        if (arguments->format == CLI_NAME)
            list_ready_names(report, gate);
        else if (arguments->format == CLI_TEXT && !arguments->quiet)
            tell_success(report, ending);
        return;
    }

    /* An error that came before anything was known needs no list of unknowns. */
    const bool blind =
        ksettle_gate_outcome(gate) == KSETTLE_OUTCOME_ERROR && !ksettle_gate_synced(gate);
    if (!blind)
        list_unfinished(report, ending);
    tell_ending(report, ending, !blind);
}

static void list_item(cli_report *report, const ksettle_item *item)
{
    if (report->arguments->format == CLI_JSON)
        cli_output_record(&report->out, ksettle_item_json(item));
    else
        cli_describe_name(&report->out.canvas, item);
    cli_report_flush(report);
}

/* "3 of 40 objects are not ready: 1 failed, 2 degraded" */
static void tell_total(cli_canvas *canvas, const cli_ending *ending)
{
    const size_t unfinished = cli_ending_unfinished(ending);
    const size_t count = ksettle_gate_count(ending->gate);
    cli_print(canvas, CLI_BOLD, "%zu of %zu %s %s not ready", unfinished, count,
              count == 1 ? "object" : "objects", unfinished == 1 ? "is" : "are");
    const char *separator = ":";
    for (size_t i = 0; i < KSETTLE__STATE_COUNT; i++) {
        const ksettle_state state = ksettle__worst_first[i];
        const size_t in_state = ksettle_gate_count_in(ending->gate, state);
        if (in_state == 0 || state == KSETTLE_STATE_READY)
            continue;
        cli_print(canvas, CLI_PLAIN, "%s %zu %s", separator, in_state, ksettle_state_name(state));
        separator = ",";
    }
    cli_end_line(canvas);
}

static void list_problems(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    cli_canvas *canvas = &report->out.canvas;
    if (arguments->format != CLI_TEXT) {
        for (cli_problem_walk walk = {.gate = ending->gate}; cli_problem_next(&walk);)
            list_item(report, walk.item);
    } else if (arguments->quiet) {
        return;
    } else if (cli_ending_unfinished(ending) > 0) {
        cli_table_draw_problems(canvas, ending->gate, report->home_ns);
        tell_total(canvas, ending);
    } else if (ending->code == CLI_EXIT_READY) {
        cli_print(canvas, CLI_GREEN, "%s", ending->message);
        cli_end_line(canvas);
    }
}

static void summarize_status(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    const ksettle_gate *gate = ending->gate;
    if (ending->outcome == KSETTLE_OUTCOME_ERROR) {
        tell_ending(report, ending, false);
        return;
    }
    if (arguments->problems) {
        list_problems(report, ending);
    } else if (arguments->format == CLI_JSON) {
        for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));)
            list_item(report, item);
    } else if (arguments->format == CLI_NAME) {
        list_ready_names(report, gate);
    } else if (!arguments->quiet) {
        cli_table_draw(&report->out.canvas, gate, report->home_ns, SIZE_MAX);
    }

    const bool listed = arguments->format == CLI_TEXT;
    const bool totalled = listed && arguments->problems && cli_ending_unfinished(ending) > 0;
    if (ending->code != CLI_EXIT_READY && !arguments->quiet && !totalled)
        tell_ending(report, ending, listed);
}

void cli_summarize(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    if (arguments->command == CLI_WAIT && arguments->format == CLI_JSON)
        cli_output_record(&report->out, cli_ending_record(ending));
    cli_report_make_room(report);
    if (!ending->gate)
        cli_complain("%s", ending->message);
    else if (arguments->command == CLI_WAIT)
        summarize_wait(report, ending);
    else
        summarize_status(report, ending);
}
