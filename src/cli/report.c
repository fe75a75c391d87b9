#include "cli/report.h"

#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "cli/describe.h"
#include "gate/private.h"

#include <string.h>
#include <sys/stat.h>

#define GAP "lines were dropped here, as they were not read in time"

enum {
    FRAME_MS = 100,
    HEARTBEAT_MS = 30 * 1000,
    MESSAGE_SIZE = 2048,
    MAX_CAUSES_REMEMBERED = 64 * 1024,
    FLUSH_SIZE = 64 * 1024,
    LINE_INDENT = sizeof "2006-01-02T15:04:05Z" + 2,
};

static cli_progress choose_progress(const cli_arguments *arguments, const cli_terminal *terminal)
{
    if (arguments->quiet || arguments->command == CLI_STATUS || arguments->format == CLI_NAME)
        return CLI_PROGRESS_NONE;
    if (arguments->format == CLI_JSON)
        return CLI_PROGRESS_RECORDS;
    if (arguments->command == CLI_WAIT && terminal->live && arguments->verbosity == 0)
        return CLI_PROGRESS_LIVE;
    return CLI_PROGRESS_LINES;
}

void cli_report_open(cli_report *report, const cli_arguments *arguments, int out_fd, int err_fd)
{
    *report = (cli_report){.arguments = arguments,
                           .home_ns = "default",
                           .out = cli_output_open(out_fd),
                           .err = cli_output_open(err_fd)};
    if (arguments->client.ns)
        report->home_ns = arguments->client.ns;
    report->progress = choose_progress(arguments, &report->out.canvas.terminal);
}

bool cli_report_spool(cli_report *report)
{
    report->out.gap = report->err.gap = "note: " GAP "\n";
    if (report->progress == CLI_PROGRESS_RECORDS)
        report->out.gap = "{\"event\":\"notice\",\"message\":\"" GAP "\"}\n";

    /* Two threads on one file would cut into each other's lines. */
    report->out.spool = report->err.spool = cli_spool_start(report->err.fd);
    if (!cli_same_file(report->out.fd, report->err.fd))
        report->out.spool = cli_spool_start(report->out.fd);
    return report->out.spool && report->err.spool;
}

void cli_report_unspool(cli_report *report, bool is_patient)
{
    if (report->out.spool != report->err.spool)
        cli_spool_close(report->out.spool, is_patient);
    cli_spool_close(report->err.spool, is_patient);
    report->out.spool = report->err.spool = NULL;
}

void cli_report_spool_pipes(cli_report *report)
{
    struct stat info;
    if (fstat(report->out.fd, &info) == 0 && (S_ISFIFO(info.st_mode) || S_ISSOCK(info.st_mode)) &&
        !cli_report_spool(report))
        cli_report_unspool(report, true);
}

int cli_report_close(cli_report *report, int code)
{
    cli_report_erase_frame(report);
    cli_output_flush(&report->err);
    ksettle__buffer_free(&report->err.canvas.text);
    ksettle__table_free(&report->printed_verdicts);
    ksettle__table_free(&report->printed_causes);
    code = cli_output_close(&report->out, code);
    cli_report_unspool(report, false);
    return code;
}

void cli_report_erase_frame(cli_report *report)
{
    if (report->drawn)
        cli_live_erase(&report->out.canvas);
    report->drawn = false;
    cli_output_flush(&report->out);
}

static void print_time(cli_canvas *canvas)
{
    char now[KSETTLE__TIMESTAMP_SIZE];
    ksettle__timestamp_format(now, ksettle__timestamp_now_us() / 1000000);
    cli_print(canvas, CLI_DIM, "%s ", now);
}

void cli_report_notice(cli_report *report, const char *format, ...)
{
    cli_canvas *canvas = &report->err.canvas;
    char message[4096];
    va_list args;
    va_start(args, format);
    ksettle__text_vformat(message, sizeof message, format, args);
    va_end(args);
    cli_report_erase_frame(report);
    if (report->progress == CLI_PROGRESS_LINES || report->arguments->command == CLI_WATCH)
        print_time(canvas);
    cli_print(canvas, CLI_YELLOW, "note:");
    cli_print(canvas, CLI_PLAIN, " %s", message);
    cli_end_line(canvas);
    cli_output_flush(&report->err);
}

void cli_report_flush(cli_report *report)
{
    cli_output_flush(&report->out);
    if (!report->out.spool)
        return;
    const int failure = cli_spool_retry_error(report->out.spool);
    if (failure && failure != report->retry_error)
        cli_report_notice(report, "cannot write the output: %s; trying again", strerror(failure));
    report->retry_error = failure;
}

/* Whether the text from `start` differs from the item's last, which it then replaces. */
static bool is_new_text(ksettle__table *printed, ksettle_item *item, const cli_canvas *canvas,
                        size_t start)
{
    const uint32_t mark = ksettle__hash_text(ksettle__buffer_text(&canvas->text) + start, 0);
    ksettle__slot *slot =
        ksettle__table_find(printed, ksettle__hash_address(item), ksettle__same_address, item);
    if (slot && slot->mark == mark)
        return false;
    if (slot || (slot = ksettle__table_add(printed, ksettle__hash_address(item), item)))
        slot->mark = mark;
    return true;
}

/* A crash loop's causes come and go, so each is said once until its item has been ready again. */
static bool is_new_cause(ksettle__table *printed, ksettle_item *item, const ksettle_cause *cause)
{
    const uint64_t since_ms = ksettle__item_unsettled_since_ms(item);
    uint32_t hash = ksettle__hash(&since_ms, sizeof since_ms, ksettle__hash_address(item));
    hash = ksettle__hash_text(cause->message, ksettle__hash_text(cause->reason, hash));
    if (ksettle__table_find(printed, hash, NULL, NULL))
        return false;
    if (printed->count == MAX_CAUSES_REMEMBERED)
        ksettle__table_free(printed);
    ksettle__table_add(printed, hash, item);
    return true;
}

/*
 * Most events change nothing that a person would read, and a change of counts need not repeat the
 * causes. A wait leaves the details of a failure, and all logs, to its last lines.
 */
static void print_change(cli_report *report, ksettle_item *item)
{
    cli_canvas *canvas = &report->out.canvas;
    const bool verbose = report->arguments->verbosity > 0;
    const bool ends_wait = report->arguments->command == CLI_WAIT && !verbose &&
                           ksettle_item_state(item) == KSETTLE_STATE_FAILED;
    const size_t start = canvas->text.size;
    print_time(canvas);
    const size_t verdict_start = canvas->text.size;
    if (ends_wait) {
        char label[KSETTLE__LABEL_SIZE];
        cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, report->home_ns));
        cli_print(canvas, CLI_RED, "failed");
        cli_end_line(canvas);
    } else {
        cli_describe_verdict(canvas, item, report->home_ns);
    }
    const bool new_verdict = is_new_text(&report->printed_verdicts, item, canvas, verdict_start);

    const size_t causes_start = canvas->text.size;
    const ksettle_cause *cause;
    for (size_t i = 0; !ends_wait && (cause = ksettle_item_cause_at(item, i)); i++)
        if (is_new_cause(&report->printed_causes, item, cause) || verbose)
            cli_describe_cause(canvas, cause, LINE_INDENT);
    if (canvas->text.failed)
        return;
    if (!new_verdict && !verbose && canvas->text.size == causes_start) {
        canvas->text.size = start; /* it has been said before */
        canvas->text.data[start] = '\0';
    }
    if (canvas->text.size > start)
        report->printed_ms = report->elapsed_ms;
}

static void print_deletion(cli_report *report, const ksettle_event *event)
{
    const ksettle_item *item = ksettle_event_item(event);
    cli_canvas *canvas = &report->out.canvas;
    char label[KSETTLE__LABEL_SIZE];
    print_time(canvas);
    cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, report->home_ns));
    cli_print(canvas, CLI_PLAIN, "%s", ksettle__text_or(ksettle_event_message(event), "deleted"));
    cli_end_line(canvas);
    ksettle__slot *slot = ksettle__table_find(
        &report->printed_verdicts, ksettle__hash_address(item), ksettle__same_address, item);
    if (slot)
        ksettle__table_remove(&report->printed_verdicts, slot);
}

/* Logs were asked for, so -q does not hide them; they stay out of the way of -o name. */
static void print_log(cli_report *report, const ksettle_event *event)
{
    if (report->arguments->format == CLI_JSON) {
        cli_output_record(&report->out, ksettle_event_json(event));
        return;
    }
    cli_output *output = &report->out;
    if (report->arguments->format == CLI_NAME)
        output = &report->err;
    cli_canvas *canvas = &output->canvas;
    const char *context = ksettle_item_context(ksettle_event_item(event));
    if (report->drawn)
        cli_report_erase_frame(report);
    if (report->progress == CLI_PROGRESS_LINES)
        print_time(canvas);
    const char *pod = ksettle__event_pod(event);
    if (*context)
        cli_print(canvas, CLI_DIM, "[%s %s/%s] ", context, pod, ksettle__event_container(event));
    else
        cli_print(canvas, CLI_DIM, "[%s/%s] ", pod, ksettle__event_container(event));
    cli_print(canvas, CLI_PLAIN, "%s", ksettle_event_message(event));
    cli_end_line(canvas);
    if (output == &report->err)
        cli_output_flush(output);
}

void cli_report_event(cli_report *report, const ksettle_event *event)
{
    const cli_arguments *arguments = report->arguments;
    const ksettle_event_type type = ksettle_event_get_type(event);
    const bool lines = report->progress == CLI_PROGRESS_LINES;
    report->changed = true;
    if (type == KSETTLE_EVENT_LOG)
        print_log(report, event);
    else if (report->progress == CLI_PROGRESS_RECORDS)
        cli_output_record(&report->out, ksettle_event_json(event));
    else if (lines && type == KSETTLE_EVENT_DELETED)
        print_deletion(report, event);
    else if (lines && (type == KSETTLE_EVENT_ADDED || type == KSETTLE_EVENT_MODIFIED ||
                       type == KSETTLE_EVENT_MISSING))
        print_change(report, ksettle_event_item(event));

    if (!arguments->quiet || arguments->command == CLI_WATCH) {
        /* With -o name, nothing else would say what a wait is waiting for. */
        const bool unexplained = type == KSETTLE_EVENT_MISSING && arguments->command == CLI_WAIT &&
                                 arguments->format == CLI_NAME;
        if (type == KSETTLE_EVENT_NOTICE || type == KSETTLE_EVENT_STALE || unexplained)
            cli_report_notice(report, "%s", ksettle_event_message(event));
        else if (type == KSETTLE_EVENT_FRESH)
            cli_report_notice(report, "in contact with the cluster again");
    }
    if (report->out.canvas.text.size >= FLUSH_SIZE)
        cli_output_flush(&report->out);
}

uint32_t cli_report_tick_ms(const cli_report *report)
{
    if (report->progress == CLI_PROGRESS_LIVE)
        return FRAME_MS;
    if (report->progress == CLI_PROGRESS_LINES && report->arguments->command == CLI_WAIT)
        return 1000;
    return 0;
}

void cli_report_tick(cli_report *report, const ksettle_gate *gate, uint64_t elapsed_ms)
{
    cli_canvas *canvas = &report->out.canvas;
    const cli_clock clock = {elapsed_ms, report->arguments->gate.timeout_ms};
    report->elapsed_ms = elapsed_ms;
    if (report->progress == CLI_PROGRESS_LIVE) {
        report->changed |= cli_terminal_measure(&canvas->terminal, report->out.fd);
        if (report->drawn && !report->changed && elapsed_ms / 1000 == report->printed_ms / 1000)
            return;
        if (!cli_in_foreground(report->out.fd))
            return;
        cli_live_draw(canvas, gate, report->home_ns, clock);
        report->drawn = true;
        report->changed = false;
    } else {
        if (elapsed_ms - report->printed_ms < HEARTBEAT_MS)
            return;
        print_time(canvas);
        cli_describe_progress(canvas, gate, clock);
    }
    report->printed_ms = elapsed_ms;
}

/* The last lines of each command. */

/* For -o json and -o name. Without --problems, only ready items are named. */
static void list_items(cli_report *report, cli_walk walk)
{
    cli_canvas *canvas = &report->out.canvas;
    while (cli_walk_next(&walk)) {
        const ksettle_item *item = walk.item;
        if (report->arguments->format == CLI_JSON) {
            cli_output_record(&report->out, ksettle_item_json(item));
        } else if (walk.order == CLI_PROBLEMS || ksettle_item_state(item) == KSETTLE_STATE_READY) {
            const ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                                .name = ksettle_item_name(item),
                                                .context = ksettle_item_context(item),
                                                .api_version = ksettle_item_api_version(item)};
            char name[KSETTLE__LABEL_SIZE];
            cli_print(canvas, CLI_PLAIN, "%s",
                      ksettle__label(name, KSETTLE__LABEL_KUBECTL, &parts));
            cli_end_line(canvas);
        }
        if (canvas->text.size >= FLUSH_SIZE)
            cli_output_flush(&report->out);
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
    for (cli_walk walk = {.gate = ending->gate, .order = CLI_PROBLEMS_REVERSED};
         cli_walk_next(&walk);) {
        if (!canvas->terminal.live)
            cli_pad(canvas, 2);
        cli_describe_mark(canvas, ksettle_item_state(walk.item));
        cli_describe_verdict(canvas, walk.item, report->home_ns);
        cli_describe_causes(canvas, walk.item, 4);
    }
}

/*
 * Standard output comes first, so that this is last where the two share a log. `listed` says that
 * each item's verdict has just been printed, and need not be repeated.
 */
static void print_failure(cli_report *report, const cli_ending *ending, bool listed)
{
    cli_report_erase_frame(report);
    cli_output_flush(&report->err);
    char why[MESSAGE_SIZE];
    if (listed)
        ksettle__gate_brief_message(ending->gate, why, sizeof why);
    else if (ending->signal)
        ksettle_gate_is_open(ending->gate, NULL, why, sizeof why);
    else
        ksettle__text_format(why, sizeof why, "%s", ending->message);
    if (ending->signal)
        cli_complain("%s: %s", ending->message, why);
    else
        cli_complain("%s", why);

    const char *rule = ksettle_gate_missing_rule(ending->gate);
    if (*rule && !ending->signal) {
        cli_complain("add this to the rules of a Role or ClusterRole that the user is bound to:");
        cli_describe_lines(&report->err.canvas, rule, 0, "");
    }
}

static void print_success(cli_report *report, const cli_ending *ending)
{
    cli_canvas *canvas = &report->out.canvas;
    if (report->progress == CLI_PROGRESS_LIVE) {
        canvas->limit = canvas->terminal.width;
        cli_table_draw(canvas, (cli_walk){.gate = ending->gate}, report->home_ns,
                       KSETTLE__MAX(canvas->terminal.height, 3U) - 2);
        canvas->limit = 0;
    }
    cli_describe_checks(canvas, ending->gate, report->home_ns);
    char time[KSETTLE__DURATION_SIZE];
    cli_print(canvas, CLI_GREEN, "%s", ending->message);
    cli_print(canvas, CLI_DIM, " (%s)", ksettle__duration_format(time, ending->elapsed_ms));
    cli_end_line(canvas);
}

static void print_wait_ending(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    const ksettle_gate *gate = ending->gate;
    if (ending->code == CLI_EXIT_READY) {
        if (arguments->format == CLI_NAME)
            list_items(report, (cli_walk){.gate = gate});
        else if (arguments->format == CLI_TEXT && !arguments->quiet)
            print_success(report, ending);
        return;
    }

    /* An error that came before anything was known needs no list of unknowns. */
    const bool nothing_known =
        ksettle_gate_outcome(gate) == KSETTLE_OUTCOME_ERROR && !ksettle__gate_synced(gate);
    if (!nothing_known)
        list_unfinished(report, ending);
    print_failure(report, ending, !nothing_known);
}

/* "3 of 40 objects are not ready: 1 failed, 2 degraded" */
static void print_total(cli_canvas *canvas, const cli_ending *ending)
{
    const size_t unfinished = cli_ending_unfinished(ending);
    const size_t count = ksettle_gate_count(ending->gate);
    const char *noun = count == 1 ? "object" : "objects";
    const char *verb = unfinished == 1 ? "is" : "are";
    cli_print(canvas, CLI_BOLD, "%zu of %zu %s %s not ready", unfinished, count, noun, verb);
    size_t in_state[KSETTLE__STATE_COUNT] = {0};
    for (cli_walk walk = {.gate = ending->gate, .order = CLI_PROBLEMS}; cli_walk_next(&walk);)
        in_state[ksettle_item_state(walk.item)]++;
    cli_describe_tally(canvas, CLI_PLAIN, ":", "", in_state);
}

static void print_status_ending(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    cli_canvas *canvas = &report->out.canvas;
    if (ending->outcome == KSETTLE_OUTCOME_ERROR) {
        print_failure(report, ending, false);
        return;
    }
    cli_walk walk = {.gate = ending->gate};
    if (arguments->problems)
        walk.order = CLI_PROBLEMS;
    const bool has_table = arguments->format == CLI_TEXT;
    if (!has_table)
        list_items(report, walk);
    if (arguments->quiet)
        return;
    if (has_table)
        cli_table_draw(canvas, walk, report->home_ns, SIZE_MAX);

    if (has_table && arguments->problems && cli_ending_unfinished(ending) > 0) {
        print_total(canvas, ending);
    } else if (ending->code != CLI_EXIT_READY) {
        print_failure(report, ending, has_table);
    } else if (has_table && arguments->problems) {
        cli_print(canvas, CLI_GREEN, "%s", ending->message);
        cli_end_line(canvas);
    }
}

void cli_report_ending(cli_report *report, const cli_ending *ending)
{
    const cli_arguments *arguments = report->arguments;
    if (arguments->command == CLI_WAIT && arguments->format == CLI_JSON)
        cli_output_record(&report->out, cli_ending_record(ending));
    cli_report_erase_frame(report);
    if (!ending->gate)
        cli_complain("%s", ending->message);
    else if (arguments->command == CLI_WAIT)
        print_wait_ending(report, ending);
    else
        print_status_ending(report, ending);
}
