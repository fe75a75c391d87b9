#include "cli/report.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "cli/describe.h"
#include "cli/live.h"

#include <string.h>

enum {
    FRAME_MS = 100,
    HEARTBEAT_MS = 30 * 1000,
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
                           .home_ns = arguments->client.ns ? arguments->client.ns : "default",
                           .out = cli_output_open(out_fd),
                           .err = cli_output_open(err_fd)};
    report->progress = choose_progress(arguments, &report->out.canvas.terminal);
}

int cli_report_close(cli_report *report, int code)
{
    cli_report_make_room(report);
    cli_output_flush(&report->err);
    ksettle__buffer_free(&report->err.canvas.text);
    ksettle__table_free(&report->told_verdicts);
    ksettle__table_free(&report->told_causes);
    return cli_output_close(&report->out, code);
}

void cli_report_flush(cli_report *report)
{
    cli_output_flush(&report->out);
}

void cli_report_make_room(cli_report *report)
{
    if (report->drawn)
        cli_live_erase(&report->out.canvas);
    report->drawn = false;
    cli_report_flush(report);
}

static void stamp(cli_canvas *canvas)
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
    cli_report_make_room(report);
    if (report->progress == CLI_PROGRESS_LINES || report->arguments->command == CLI_WATCH)
        stamp(canvas);
    cli_print(canvas, CLI_YELLOW, "note:");
    cli_print(canvas, CLI_PLAIN, " %s", message);
    cli_end_line(canvas);
    cli_output_flush(&report->err);
}

void cli_report_obstacle(cli_report *report)
{
    const int obstacle = report->out.spool ? cli_spool_obstacle(report->out.spool) : 0;
    if (obstacle && obstacle != report->obstacle)
        cli_report_notice(report, "cannot write the output: %s; trying again", strerror(obstacle));
    report->obstacle = obstacle;
}

static bool same_item(const void *item, const void *key)
{
    return item == key;
}

static uint32_t hash_item(const ksettle_item *item)
{
    return ksettle__hash(&item, sizeof item, 0);
}

/* Remembers what the canvas holds from `start` as the item's last. Without memory all is news. */
static bool is_news(ksettle__table *told, ksettle_item *item, const cli_canvas *canvas,
                    size_t start)
{
    const uint32_t mark = ksettle__hash_text(ksettle__buffer_text(&canvas->text) + start, 0);
    ksettle__slot *slot = ksettle__table_find(told, hash_item(item), same_item, item);
    if (slot && slot->mark == mark)
        return false;
    if (slot || (slot = ksettle__table_add(told, hash_item(item), item)))
        slot->mark = mark;
    return true;
}

static void forget(ksettle__table *told, const ksettle_item *item)
{
    ksettle__slot *slot = ksettle__table_find(told, hash_item(item), same_item, item);
    if (slot)
        ksettle__table_remove(told, slot);
}

static void take_back(cli_canvas *canvas, size_t start)
{
    canvas->text.size = start;
    canvas->text.data[start] = '\0';
}

/*
 * Most events change nothing that a person would read, and a change of counts need not repeat the
 * causes. A wait keeps the story of a failure, and all logs, for its last lines.
 */
static void tell_change(cli_report *report, ksettle_item *item)
{
    cli_canvas *canvas = &report->out.canvas;
    const bool verbose = report->arguments->verbosity > 0;
    const bool ends_wait = report->arguments->command == CLI_WAIT && !verbose &&
                           ksettle_item_state(item) == KSETTLE_STATE_FAILED;
    const size_t start = canvas->text.size;
    stamp(canvas);
    const size_t verdict_start = canvas->text.size;
    if (ends_wait) {
        char label[KSETTLE__LABEL_SIZE];
        cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, report->home_ns));
        cli_print(canvas, CLI_RED, "failed");
        cli_end_line(canvas);
    } else {
        cli_describe_verdict(canvas, item, report->home_ns);
    }
    const bool new_verdict = is_news(&report->told_verdicts, item, canvas, verdict_start);

    const size_t causes_start = canvas->text.size;
    const ksettle_cause *cause;
    for (size_t i = 0; !ends_wait && (cause = ksettle_item_cause_at(item, i)); i++)
        cli_describe_cause(canvas, cause, LINE_INDENT);
    if (canvas->text.failed)
        return;
    const bool has_causes = canvas->text.size > causes_start;
    const bool new_causes = is_news(&report->told_causes, item, canvas, causes_start) && has_causes;
    if (!new_causes && !verbose)
        take_back(canvas, new_verdict ? causes_start : start);
    if (canvas->text.size > start)
        report->told_ms = report->elapsed_ms;
}

static void tell_deletion(cli_report *report, const ksettle_item *item)
{
    cli_canvas *canvas = &report->out.canvas;
    char label[KSETTLE__LABEL_SIZE];
    stamp(canvas);
    cli_print(canvas, CLI_BOLD, "%s ", cli_label(label, item, report->home_ns));
    cli_print(canvas, CLI_PLAIN, "deleted");
    cli_end_line(canvas);
    forget(&report->told_verdicts, item);
    forget(&report->told_causes, item);
}

/* Logs were asked for, so -q does not hide them; they stay out of the way of -o name. */
static void tell_log(cli_report *report, const ksettle_event *event)
{
    if (report->arguments->format == CLI_JSON) {
        cli_output_record(&report->out, ksettle_event_json(event));
        return;
    }
    cli_output *output = report->arguments->format == CLI_NAME ? &report->err : &report->out;
    cli_canvas *canvas = &output->canvas;
    const char *context = ksettle_item_context(ksettle_event_item(event));
    if (report->drawn)
        cli_report_make_room(report);
    if (report->progress == CLI_PROGRESS_LINES)
        stamp(canvas);
    cli_print(canvas, CLI_DIM, "[%s%s%s/%s] ", context, *context ? " " : "",
              ksettle_event_pod(event), ksettle_event_container(event));
    cli_print(canvas, CLI_PLAIN, "%s", ksettle_event_message(event));
    cli_end_line(canvas);
    if (output == &report->err)
        cli_output_flush(output);
}

static void tell_line(cli_report *report, const ksettle_event *event)
{
    switch (ksettle_event_get_type(event)) {
    case KSETTLE_EVENT_ADDED:
    case KSETTLE_EVENT_MODIFIED:
    case KSETTLE_EVENT_MISSING:
        tell_change(report, ksettle_event_item(event));
        break;
    case KSETTLE_EVENT_DELETED:
        tell_deletion(report, ksettle_event_item(event));
        break;
    default:
        break;
    }
}

/* NULL if the event has nothing for standard error. */
static const char *notice_of(const cli_report *report, const ksettle_event *event)
{
    if (report->arguments->quiet && report->arguments->command != CLI_WATCH)
        return NULL;
    switch (ksettle_event_get_type(event)) {
    case KSETTLE_EVENT_NOTICE:
    case KSETTLE_EVENT_STALE:
        return ksettle_event_message(event);
    case KSETTLE_EVENT_FRESH:
        return "in contact with the cluster again";
    case KSETTLE_EVENT_MISSING:
        return report->arguments->command == CLI_WAIT && report->arguments->format == CLI_NAME
                   ? ksettle_event_message(event)
                   : NULL;
    default:
        return NULL;
    }
}

void cli_report_event(cli_report *report, const ksettle_event *event)
{
    report->changed = true;
    if (ksettle_event_get_type(event) == KSETTLE_EVENT_LOG)
        tell_log(report, event);
    else if (report->progress == CLI_PROGRESS_RECORDS)
        cli_output_record(&report->out, ksettle_event_json(event));
    else if (report->progress == CLI_PROGRESS_LINES)
        tell_line(report, event);
    const char *notice = notice_of(report, event);
    if (notice)
        cli_report_notice(report, "%s", notice);
    if (report->out.canvas.text.size >= FLUSH_SIZE)
        cli_report_flush(report);
}

uint32_t cli_report_tick_ms(const cli_report *report)
{
    if (report->progress == CLI_PROGRESS_LIVE)
        return FRAME_MS;
    const bool logged = report->progress == CLI_PROGRESS_LINES;
    return logged && report->arguments->command == CLI_WAIT ? 1000 : 0;
}

void cli_report_tick(cli_report *report, const ksettle_gate *gate, uint64_t elapsed_ms)
{
    cli_canvas *canvas = &report->out.canvas;
    const cli_clock clock = {elapsed_ms, report->arguments->gate.timeout_ms};
    report->elapsed_ms = elapsed_ms;
    if (report->progress == CLI_PROGRESS_LIVE) {
        report->changed |= cli_terminal_measure(&canvas->terminal, report->out.fd);
        if (report->drawn && !report->changed && elapsed_ms / 1000 == report->told_ms / 1000)
            return;
        if (!cli_in_foreground(report->out.fd))
            return;
        cli_live_draw(canvas, gate, report->home_ns, clock);
        report->drawn = true;
        report->changed = false;
    } else {
        if (elapsed_ms - report->told_ms < HEARTBEAT_MS)
            return;
        stamp(canvas);
        cli_describe_progress(canvas, gate, clock);
    }
    report->told_ms = elapsed_ms;
}
