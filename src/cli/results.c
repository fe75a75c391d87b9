#include "cli/results.h"

#include "base/ci_commands.h"
#include "base/file.h"
#include "base/macros.h"
#include "base/text.h"
#include "base/time.h"
#include "cli/describe.h"
#include "gate/private.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* GitHub drops a step's whole summary past 1 MiB, and a step may hold several gates. */
enum {
    TABLE_BYTES = 128 * 1024,
    CAUSES_BYTES = 128 * 1024,
};

static int code_of_error(const ksettle_error *error)
{
    switch (ksettle_error_code(error)) {
    case KSETTLE_EINVAL:
    case KSETTLE_ECONFIG:
    case KSETTLE_ENOKIND:
    case KSETTLE_ENOMEM:
        return CLI_EXIT_USAGE;
    case KSETTLE_EREJECTED: /* the server alone knows which field selectors a kind has */
        if (ksettle_error_http_status(error) == 400 && *ksettle_error_reason(error))
            return CLI_EXIT_USAGE;
        return CLI_EXIT_CLUSTER;
    default:
        return CLI_EXIT_CLUSTER;
    }
}

static int code_of_gate(const ksettle_gate *gate)
{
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

cli_ending cli_ending_of_gate(const ksettle_gate *gate, int signal, uint64_t elapsed_ms)
{
    assert(gate || signal);
    cli_ending ending = {.gate = gate, .signal = signal, .elapsed_ms = elapsed_ms};
    if (signal) {
        ending.outcome = KSETTLE_OUTCOME_ERROR;
        ending.message = signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM";
        ending.code = CLI_EXIT_SIGNAL + signal;
    } else {
        ending.outcome = ksettle_gate_outcome(gate);
        ending.message = ksettle_gate_message(gate);
        ending.code = code_of_gate(gate);
    }
    return ending;
}

cli_ending cli_ending_of_error(const ksettle_error *error)
{
    cli_ending ending = {.outcome = KSETTLE_OUTCOME_ERROR,
                         .message = ksettle_error_message(error),
                         .code = code_of_error(error)};
    if (ksettle_error_code(error) == KSETTLE_ELIMIT) /* of a file */
        ending.code = CLI_EXIT_USAGE;
    return ending;
}

json_t *cli_ending_record(const cli_ending *ending)
{
    json_t *record;
    if (ending->gate)
        record = ksettle_gate_result_json(ending->gate);
    else
        record = json_pack("{ss ss ss s[]}", "event", "result", "outcome", "error", "message",
                           ending->message, "objects");
    if (!record || !ending->signal)
        return record;
    json_t *changes = json_pack("{ss ss si}", "outcome", "error", "message", ending->message,
                                "signal", ending->signal);
    if (json_object_update_new(record, changes) == 0)
        return record;
    json_decref(record);
    return NULL;
}

size_t cli_ending_unfinished(const cli_ending *ending)
{
    if (!ending->gate)
        return 0;
    return ksettle_gate_count(ending->gate) -
           ksettle__gate_count_in(ending->gate, KSETTLE_STATE_READY);
}

/* Text from the cluster, written so that it stays text in XML, HTML and Markdown. */

/* Line breaks aside, what make_plain() lets through is valid in XML, but for U+FFFE and U+FFFF. */
static void put_line(ksettle__buffer *out, const char *line, size_t length, const char *special)
{
    char *plain = strndup(line, length);
    if (!plain) {
        out->failed = true;
        return;
    }
    ksettle__text_make_plain(plain);
    for (const char *at = plain; *at; at++) {
        if (ksettle__text_starts_with(at, "\xEF\xBF\xBE") ||
            ksettle__text_starts_with(at, "\xEF\xBF\xBF")) {
            ksettle__buffer_putc(out, '?');
            at += 2;
        } else if (*at == '<') {
            ksettle__buffer_puts(out, "&lt;");
        } else if (*at == '>') {
            ksettle__buffer_puts(out, "&gt;");
        } else if (*at == '&') {
            ksettle__buffer_puts(out, "&amp;");
        } else if (*at == '@' && strchr(special, *at)) {
            ksettle__buffer_puts(out, "<span>@</span>");
        } else if (strchr(special, *at)) {
            ksettle__buffer_printf(out, "&#%d;", *at);
        } else {
            ksettle__buffer_putc(out, *at);
        }
    }
    free(plain);
}

/* For an element or a quoted attribute. Line breaks are kept. */
static void put_xml(ksettle__buffer *out, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, "\n");
        put_line(out, text, length, "\"");
        text += length;
        if (*text)
            ksettle__buffer_putc(out, *text++);
    }
}

/*
 * For one line of a paragraph or a table's cell. GitHub makes links of "https://" and "www.", but
 * not if they hold entities and lie in <code>. It finds mail addresses after it has decoded
 * entities, so only an element can break one up.
 */
static void put_markdown(ksettle__buffer *out, const char *text)
{
    const bool looks_like_link = strstr(text, "://") || strstr(text, "www.") || strchr(text, '@');
    if (!looks_like_link) {
        put_line(out, text, strlen(text), "\\`*_~[]|$#");
        return;
    }
    ksettle__buffer_puts(out, "<code>");
    put_line(out, text, strlen(text), "\\`*_~[]|$#:.@");
    ksettle__buffer_puts(out, "</code>");
}

/* An item's causes with their logs, as the last lines of a wait have them. */
static void put_causes(ksettle__buffer *out, const ksettle_item *item)
{
    cli_canvas canvas = {0};
    cli_describe_causes(&canvas, item, 0);
    put_xml(out, ksettle__buffer_text(&canvas.text));
    out->failed |= canvas.text.failed;
    ksettle__buffer_free(&canvas.text);
}

/* What the outcome rests on, and the notes, between two tags. */
static void put_evidence(ksettle__buffer *out, const ksettle_gate *gate, const char *open,
                         const char *close)
{
    cli_canvas canvas = {0};
    const char *note;
    cli_describe_checks(&canvas, gate, NULL);
    for (size_t i = 0; (note = ksettle__gate_note_at(gate, i)); i++) {
        cli_print(&canvas, CLI_PLAIN, "note: %s", note);
        cli_end_line(&canvas);
    }
    if (canvas.text.size) {
        ksettle__buffer_puts(out, open);
        put_xml(out, canvas.text.data);
        ksettle__buffer_puts(out, close);
    }
    out->failed |= canvas.text.failed;
    ksettle__buffer_free(&canvas.text);
}

/* --junit: a test case for each item. */

static void put_attribute(ksettle__buffer *out, const char *name, const char *value)
{
    ksettle__buffer_printf(out, " %s=\"", name);
    put_xml(out, value);
    ksettle__buffer_putc(out, '"');
}

/* Viewers group cases by class, and some show only the name. */
static void put_item(ksettle__buffer *out, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle__buffer_puts(out, "    <testcase");
    put_attribute(out, "classname", ksettle__text_or(ksettle_item_namespace(item), "cluster"));
    ksettle__label_parts parts = {.kind = ksettle_item_kind(item),
                                  .name = ksettle_item_name(item),
                                  .context = ksettle_item_context(item)};
    /* Groups with a dot may share a kind, as Istio and the Gateway API do. */
    if (strchr(ksettle_item_api_version(item), '.'))
        parts.api_version = ksettle_item_api_version(item);
    put_attribute(out, "name", ksettle__label(label, KSETTLE__LABEL_KUBECTL, &parts));

    ksettle_verdict verdict;
    ksettle_item_verdict(item, &verdict);
    if (verdict.state == KSETTLE_STATE_READY) {
        ksettle__buffer_puts(out, "/>\n");
        return;
    }
    ksettle__buffer_puts(out, ">\n      <failure");
    put_attribute(out, "type", verdict.reason);
    put_attribute(out, "message", verdict.message);
    cli_brief_verdict(item, &verdict);
    ksettle__buffer_printf(out, ">%s: ", ksettle_state_name(verdict.state));
    put_xml(out, verdict.message);
    ksettle__buffer_putc(out, '\n');
    put_causes(out, item);
    ksettle__buffer_puts(out, "</failure>\n    </testcase>\n");
}

static void put_gate(ksettle__buffer *out, const cli_ending *ending, const char *element)
{
    ksettle__buffer_printf(out, "    <testcase classname=\"ksettle\" name=\"gate\">\n      <%s",
                           element);
    put_attribute(out, "type", ksettle_outcome_name(ending->outcome));
    put_attribute(out, "message", ending->message);
    ksettle__buffer_putc(out, '>');
    put_xml(out, ending->message);
    ksettle__buffer_putc(out, '\n');
    if (ending->gate)
        put_xml(out, ksettle_gate_missing_rule(ending->gate));
    ksettle__buffer_printf(out, "</%s>\n    </testcase>\n", element);
}

/* Where the items' cases would not show why the gate did not pass, the gate is one more. */
static bool needs_own_case(const cli_ending *ending)
{
    switch (ending->outcome) {
    case KSETTLE_OUTCOME_READY:
        return false;
    case KSETTLE_OUTCOME_FAILED:
        return ksettle__gate_count_in(ending->gate, KSETTLE_STATE_FAILED) == 0;
    case KSETTLE_OUTCOME_PENDING:
    case KSETTLE_OUTCOME_TIMEOUT:
        return cli_ending_unfinished(ending) == 0;
    default:
        return true;
    }
}

static void put_junit(ksettle__buffer *out, const cli_ending *ending)
{
    const ksettle_gate *gate = ending->gate;
    const size_t start = out->size;
    const size_t own_cases = needs_own_case(ending);
    const size_t errors = ending->outcome == KSETTLE_OUTCOME_ERROR;
    const size_t failures = cli_ending_unfinished(ending) + own_cases - errors;
    size_t tests = own_cases;
    if (gate)
        tests += ksettle_gate_count(gate);

    ksettle__buffer_puts(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    for (const char *const *tag = KSETTLE_LIST("<testsuites", "  <testsuite"); *tag; tag++)
        ksettle__buffer_printf(
            out,
            "%s name=\"ksettle\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
            *tag, tests, failures, errors, (double)ending->elapsed_ms / 1000);
    for (const ksettle_item *item = NULL; gate && (item = ksettle_gate_next(gate, item));)
        put_item(out, item);
    if (errors > 0)
        put_gate(out, ending, "error");
    else if (own_cases > 0)
        put_gate(out, ending, "failure");
    if (gate)
        put_evidence(out, gate, "    <system-out>", "</system-out>\n");
    ksettle__buffer_puts(out, "  </testsuite>\n</testsuites>\n");
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_MARKUP);
}

/* --summary: the outcome, the causes, and a table with the worst first. */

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

static void put_row(ksettle__buffer *out, const ksettle_item *item)
{
    char label[KSETTLE__LABEL_SIZE];
    ksettle_verdict verdict;
    cli_brief_verdict(item, &verdict);
    ksettle__buffer_puts(out, "| ");
    put_markdown(out, cli_label(label, item, NULL));
    if (verdict.state == KSETTLE_STATE_READY)
        ksettle__buffer_puts(out, " | ready | ");
    else
        ksettle__buffer_printf(out, " | **%s** | ", ksettle_state_name(verdict.state));
    put_markdown(out, verdict.message);
    ksettle__buffer_puts(out, " |\n");
}

static void put_table(ksettle__buffer *out, const ksettle_gate *gate)
{
    const size_t end = out->size + TABLE_BYTES;
    size_t left = ksettle_gate_count(gate);
    if (left == 0)
        return;
    ksettle__buffer_puts(out, "| Object | State | Detail |\n| --- | --- | --- |\n");
    for (cli_walk walk = {.gate = gate, .order = CLI_WORST_FIRST};
         out->size < end && cli_walk_next(&walk); left--)
        put_row(out, walk.item);
    if (left > 0)
        ksettle__buffer_printf(out, "| and %zu more | | |\n", left);
    ksettle__buffer_putc(out, '\n');
}

/* Markdown is not read inside <pre>, so a log cannot end the block as it could a fence. */
static void put_cause_sections(ksettle__buffer *out, const ksettle_gate *gate)
{
    const size_t end = out->size + CAUSES_BYTES;
    for (cli_walk walk = {.gate = gate, .order = CLI_PROBLEMS}; cli_walk_next(&walk);) {
        if (!ksettle_item_cause_at(walk.item, 0))
            continue;
        if (out->size >= end) {
            ksettle__buffer_puts(out, "Further causes are left out.\n\n");
            return;
        }
        char label[KSETTLE__LABEL_SIZE];
        ksettle__buffer_puts(out, "#### ");
        put_markdown(out, cli_label(label, walk.item, NULL));
        ksettle__buffer_puts(out, "\n\n<pre>\n");
        put_causes(out, walk.item);
        ksettle__buffer_puts(out, "</pre>\n\n");
    }
}

static void put_summary(ksettle__buffer *out, const cli_ending *ending)
{
    const size_t start = out->size;
    char time[KSETTLE__DURATION_SIZE];

    /* What is already in the file may lack its last line break. */
    ksettle__buffer_printf(out, "\n### ksettle: %s\n\nAfter %s: ", headline(ending->outcome),
                           ksettle__duration_format(time, ending->elapsed_ms));
    put_markdown(out, ending->message);
    ksettle__buffer_puts(out, "\n\n");
    if (ending->gate) {
        const char *rule = ksettle_gate_missing_rule(ending->gate);
        if (*rule) {
            ksettle__buffer_puts(out, "Add this to the rules of a Role or ClusterRole:\n\n<pre>\n");
            put_xml(out, rule);
            ksettle__buffer_puts(out, "</pre>\n\n");
        }
        put_cause_sections(out, ending->gate);
        put_table(out, ending->gate);
        put_evidence(out, ending->gate, "<pre>\n", "</pre>\n\n");
    }
    ksettle__escape_ci_commands(out, start, KSETTLE__SYNTAX_MARKUP);
}

/* The files. */

static void put_record(ksettle__buffer *out, const cli_ending *ending)
{
    ksettle__put_record(out, cli_ending_record(ending));
    ksettle__buffer_putc(out, '\n');
}

static const struct {
    const char *flag;
    void (*put)(ksettle__buffer *out, const cli_ending *ending);
} kinds[CLI_RESULT_KINDS] = {
    [CLI_JUNIT] = {"--junit", put_junit},
    [CLI_SUMMARY] = {"--summary", put_summary},
    [CLI_RESULT_RECORD] = {"--result-file", put_record},
};

int cli_results_check_input(const char *const paths[CLI_RESULT_KINDS], const char *input,
                            ksettle_error **error)
{
    for (size_t kind = 0; input && kind < CLI_RESULT_KINDS; kind++) {
        struct stat written;
        struct stat given;
        if (paths[kind] && stat(paths[kind], &written) == 0 && S_ISREG(written.st_mode) &&
            stat(input, &given) == 0 && given.st_dev == written.st_dev &&
            given.st_ino == written.st_ino)
            return CLI_USAGE(error, "%s %s would overwrite an input", kinds[kind].flag,
                             paths[kind]);
    }
    return 0;
}

static int open_one(cli_results *results, size_t kind, ksettle_error **error)
{
    const char *path = results->paths[kind];
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    struct stat info;
    bool own = fd >= 0 && fstat(fd, &info) == 0 && S_ISREG(info.st_mode);

    /* A path such as /dev/stdout may lead to a log. That is not emptied, and has one offset. */
    for (int stream = STDOUT_FILENO; own && stream <= STDERR_FILENO; stream++) {
        if (cli_same_file(fd, stream)) {
            close(fd);
            fd = fcntl(stream, F_DUPFD_CLOEXEC, 0);
            own = false;
        }
    }
    if (fd < 0)
        return CLI_USAGE(error, "cannot write %s %s: %s", kinds[kind].flag, path, strerror(errno));
    for (size_t other = 0; own && other < kind; other++) {
        if (cli_same_file(fd, results->fds[other])) {
            close(fd);
            return CLI_USAGE(error, "%s and %s are the same file, %s", kinds[other].flag,
                             kinds[kind].flag, path);
        }
    }
    results->fds[kind] = fd;
    if (own && kind != CLI_SUMMARY && ftruncate(fd, 0) != 0)
        return CLI_USAGE(error, "cannot write %s %s: %s", kinds[kind].flag, path, strerror(errno));
    return 0;
}

int cli_results_open(cli_results *results, const char *const paths[CLI_RESULT_KINDS],
                     ksettle_error **error)
{
    results->paths = paths;
    int rc = 0;
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        results->fds[kind] = -1;
        if (paths[kind] && open_one(results, kind, error) != 0) {
            rc = KSETTLE_EINVAL;
            error = NULL; /* only the first is reported */
        }
    }
    return rc;
}

/* A handler may not allocate, so what each signal would write is composed beforehand. */
static struct signal_guard {
    const int number;
    struct sigaction inherited;
    ksettle__buffer texts[CLI_RESULT_KINDS];
} guards[] = {{.number = SIGINT}, {.number = SIGTERM}};

static const cli_results *guarded;

static void on_signal(int number)
{
    const struct signal_guard *guard = &guards[number == SIGTERM];
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        const ksettle__buffer *text = &guard->texts[kind];
        if (text->size > 0 && !text->failed &&
            write(guarded->fds[kind], text->data, text->size) < 0)
            continue; /* the exit code already says that the gate did not pass */
    }
    _exit(CLI_EXIT_SIGNAL + number);
}

void cli_results_guard(const cli_results *results)
{
    assert(!guarded);
    guarded = results;
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < KSETTLE__COUNT(guards); i++) {
        const cli_ending ending = cli_ending_of_gate(NULL, guards[i].number, 0);
        for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
            if (results->fds[kind] >= 0)
                kinds[kind].put(&guards[i].texts[kind], &ending);
        }
        sigaction(guards[i].number, &action, &guards[i].inherited);
    }
}

void cli_results_unguard(void)
{
    for (size_t i = 0; i < KSETTLE__COUNT(guards); i++) {
        sigaction(guards[i].number, &guards[i].inherited, NULL);
        for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++)
            ksettle__buffer_free(&guards[i].texts[kind]);
    }
    guarded = NULL;
}

int cli_results_close(cli_results *results, const cli_ending *ending)
{
    int code = ending->code;
    for (size_t kind = 0; kind < CLI_RESULT_KINDS; kind++) {
        const int fd = results->fds[kind];
        if (fd < 0)
            continue;
        ksettle__buffer text = {0};
        kinds[kind].put(&text, ending);
        int failure = ENOMEM;
        if (!text.failed)
            failure = ksettle__file_write_fd(fd, &text);
        ksettle__buffer_free(&text);
        if (close(fd) != 0 && !failure)
            failure = errno;
        if (!failure)
            continue;
        cli_complain("cannot write %s %s: %s", kinds[kind].flag, results->paths[kind],
                     strerror(failure));
        if (code == CLI_EXIT_READY)
            code = CLI_EXIT_USAGE;
    }
    return code;
}
