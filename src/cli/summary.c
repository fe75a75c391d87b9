#include "cli/summary.h"

#include "base/duration.h"
#include "base/macros.h"
#include "cli/describe.h"
#include "cli/exit_code.h"
#include "cli/table.h"

#include <signal.h>

static int code_of_error(const ksettle_error *error)
{
    switch (ksettle_error_code(error)) {
    case KSETTLE_EINVAL:
    case KSETTLE_ECONFIG:
    case KSETTLE_ENOKIND:
    case KSETTLE_ENOMEM:
        return CLI_EXIT_USAGE;
    case KSETTLE_EREJECTED: /* the server alone knows which field selectors a kind has */
        return ksettle_error_http_status(error) == 400 && *ksettle_error_reason(error)
                   ? CLI_EXIT_USAGE
                   : CLI_EXIT_CLUSTER;
    default:
        return CLI_EXIT_CLUSTER;
    }
}

static int code_of(const ksettle_gate *gate, int signal)
{
    if (signal)
        return CLI_EXIT_SIGNAL + signal;
    switch (ksettle_gate_outcome(gate)) {
    case KSETTLE_OUTCOME_READY:
        return CLI_EXIT_READY;
    case KSETTLE_OUTCOME_FAILED:
        return CLI_EXIT_FAILED;
    case KSETTLE_OUTCOME_SUPERSEDED:
    case KSETTLE_OUTCOME_DELETED:
        return CLI_EXIT_SUPERSEDED;
    case KSETTLE_OUTCOME_ERROR:
        return code_of_error(ksettle_gate_error(gate));
    default:
        return CLI_EXIT_NOT_READY;
    }
}

static const char *interruption(int signal)
{
    return signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM";
}

static void list_ready_names(cli_report *report, const ksettle_gate *gate)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (ksettle_item_state(item) == KSETTLE_STATE_READY)
            cli_describe_name(&report->out.canvas, item);
    }
}

static void list_unfinished(cli_report *report, const ksettle_gate *gate)
{
    cli_canvas *canvas = &report->err.canvas;
    const size_t count = ksettle_gate_count(gate);
    const size_t unfinished = count - ksettle_gate_count_in(gate, KSETTLE_STATE_READY);
    if (unfinished == 0)
        return;
    cli_print(canvas, CLI_PLAIN, "Unfinished (%zu of %zu):", unfinished, count);
    cli_end_line(canvas);
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (ksettle_item_state(item) == KSETTLE_STATE_READY)
            continue;
        if (!canvas->terminal.live)
            cli_pad(canvas, 2);
        cli_describe_mark(canvas, ksettle_item_state(item));
        cli_describe_item(canvas, item, report->home_ns, 4);
    }
}

/* Standard output comes first, so that this is last where the two share a log. */
static void tell_ending(cli_report *report, const ksettle_gate *gate, int signal)
{
    cli_report_make_room(report);
    cli_output_flush(&report->err);
    if (signal) {
        char why[1024];
        ksettle_gate_is_open(gate, NULL, why, sizeof why);
        cli_complain("%s: %s", interruption(signal), why);
        return;
    }
    cli_complain("%s", ksettle_gate_message(gate));
    const char *rule = ksettle_gate_missing_rule(gate);
    if (*rule) {
        cli_complain("add this to the rules of a Role or ClusterRole that the user is bound to:");
        cli_describe_lines(&report->err.canvas, rule, 0, "");
    }
}

static json_t *result_record(const ksettle_gate *gate, int signal)
{
    json_t *record = ksettle_gate_result_json(gate);
    if (!record || !signal)
        return record;
    if (json_object_update_new(record, json_pack("{ss ss si}", "outcome", "error", "message",
                                                 interruption(signal), "signal", signal)) == 0)
        return record;
    json_decref(record);
    return NULL;
}

static void tell_success(cli_report *report, const ksettle_gate *gate)
{
    cli_canvas *canvas = &report->out.canvas;
    if (report->progress == CLI_PROGRESS_LIVE) {
        canvas->limit = canvas->terminal.width;
        cli_table_draw(canvas, gate, report->home_ns,
                       KSETTLE__MAX(canvas->terminal.height, 3U) - 2);
        canvas->limit = 0;
    }
    char time[KSETTLE__DURATION_SIZE];
    cli_print(canvas, CLI_GREEN, "%s", ksettle_gate_message(gate));
    cli_print(canvas, CLI_DIM, " (%s)", ksettle__duration_format(time, report->elapsed_ms));
    cli_end_line(canvas);
}

int cli_summarize_wait(cli_report *report, const ksettle_gate *gate, int signal)
{
    const cli_arguments *arguments = report->arguments;
    const int code = code_of(gate, signal);
    cli_report_make_room(report);
    if (arguments->format == CLI_JSON)
        cli_output_record(&report->out, result_record(gate, signal));
    else if (code == CLI_EXIT_READY && arguments->format == CLI_NAME)
        list_ready_names(report, gate);
    else if (code == CLI_EXIT_READY && !arguments->quiet)
        tell_success(report, gate);
    if (code == CLI_EXIT_READY)
        return code;

    /* An error that came before anything was known needs no list of unknowns. */
    const bool blind =
        ksettle_gate_outcome(gate) == KSETTLE_OUTCOME_ERROR && !ksettle_gate_synced(gate);
    if (arguments->format != CLI_JSON && !blind)
        list_unfinished(report, gate);
    tell_ending(report, gate, signal);
    return code;
}

static void list_records(cli_report *report, const ksettle_gate *gate)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        cli_output_record(&report->out, ksettle_item_json(item));
        cli_report_flush(report);
    }
}

int cli_summarize_status(cli_report *report, const ksettle_gate *gate, int signal)
{
    const cli_arguments *arguments = report->arguments;
    const int code = code_of(gate, signal);
    const bool judged = !signal && ksettle_gate_outcome(gate) != KSETTLE_OUTCOME_ERROR;
    if (judged && arguments->format == CLI_JSON)
        list_records(report, gate);
    else if (judged && arguments->format == CLI_NAME)
        list_ready_names(report, gate);
    else if (judged && !arguments->quiet)
        cli_table_draw(&report->out.canvas, gate, report->home_ns, SIZE_MAX);
    if (!judged || (code != CLI_EXIT_READY && !arguments->quiet))
        tell_ending(report, gate, signal);
    return code;
}

int cli_summarize_error(cli_report *report, ksettle_error *error)
{
    const char *message = ksettle_error_message(error);
    if (report->arguments->command == CLI_WAIT && report->arguments->format == CLI_JSON)
        cli_output_record(&report->out, json_pack("{ss ss ss s[]}", "event", "result", "outcome",
                                                  "error", "message", message, "objects"));
    cli_report_make_room(report);
    cli_complain("%s", message);
    const int code = ksettle_error_code(error) == KSETTLE_ELIMIT ? CLI_EXIT_USAGE /* of a file */
                                                                 : code_of_error(error);
    ksettle_error_free(error);
    return code;
}
