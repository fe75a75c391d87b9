/* Reads the last lines that crashed containers wrote, once a wait has ended badly. */
#include "base/buffer.h"
#include "base/text.h"
#include "gate/gate.h"

#include <ksettle/request.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LOGS = 5,
    LINE_SIZE = 500,
    MAX_LINES = 10,
};

typedef struct log_read {
    ksettle_gate *gate;
    ksettle__cause *cause;
    ksettle_request *request;
} log_read;

/* A log may hold any bytes. NULL without memory. */
static char *plain_lines(const char *text)
{
    ksettle__buffer lines = {0};
    ksettle__buffer_puts(&lines, "");
    for (int count = 0; *text && count < MAX_LINES; count++) {
        const size_t size = strcspn(text, "\n");
        const size_t shown = size && text[size - 1] == '\r' ? size - 1 : size;
        char line[LINE_SIZE];
        ksettle__text_format(line, sizeof line, "%.*s", (int)KSETTLE__MIN(shown, sizeof line),
                             text);
        ksettle__text_make_plain(line);
        ksettle__buffer_printf(&lines, "%s\n", line);
        text += text[size] ? size + 1 : size;
    }
    return ksettle__buffer_take(&lines);
}

/* The outcome is settled, so a log that cannot be had, even for lack of memory, is left out. */
static void take_reply(const log_read *read, const ksettle_reply *reply)
{
    static const ksettle__permission permission = {
        .group = "", .resource = "pods/log", .verbs = "\"get\""};
    const ksettle_error *error = ksettle_reply_error(reply);
    if (!error && (read->cause->log = plain_lines(ksettle_reply_body(reply, NULL))))
        read->cause->shown.log = read->cause->log;
    if (error && ksettle_error_code(error) == KSETTLE_EFORBIDDEN)
        ksettle__gate_notice_denial(read->gate, &permission,
                                    "the last lines of a crashed container cannot be shown");
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    log_read *read = arg;
    ksettle_gate *gate = read->gate;
    ksettle__vector_remove(&gate->log_reads, read);
    if (gate->phase == KSETTLE__PHASE_READING) {
        take_reply(read, reply);
        ksettle__gate_advance(gate);
    }
    free(read);
    ksettle__gate_release(gate);
}

static void start_read(ksettle_gate *gate, const ksettle_item *item, ksettle__cause *cause)
{
    log_read *read = malloc(sizeof *read);
    if (!read)
        return;
    *read = (log_read){.gate = gate, .cause = cause};
    const ksettle_request_opts *opts = KSETTLE_OPTS(
        ksettle_request_opts, .resource = "pods.v1.", .ns = ksettle_item_namespace(item),
        .name = cause->pods[0], .subresource = "log",
        .params = KSETTLE_LIST("container", cause->container, "previous",
                               cause->restarted ? "true" : "false", "tailLines", "10", "limitBytes",
                               "65536"),
        .on_reply = on_reply, .arg = read, .immediate = true);
    if (ksettle__vector_push(&gate->log_reads, read) &&
        ksettle_request_start(gate->client, opts, &read->request, NULL) == 0) {
        gate->holds++;
        return;
    }
    ksettle__vector_remove(&gate->log_reads, read);
    free(read);
}

static void start_reads(ksettle_gate *gate, ksettle_state state)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        const ksettle__findings *findings =
            item->state == state ? ksettle__item_findings(item) : NULL;
        for (size_t i = 0; findings && i < findings->causes.count; i++) {
            ksettle__cause *cause = findings->causes.items[i];
            if (cause->crashed && gate->log_reads.count < MAX_LOGS)
                start_read(gate, item, cause);
        }
    }
}

void ksettle__logs_start(ksettle_gate *gate)
{
    start_reads(gate, KSETTLE_STATE_FAILED);
    start_reads(gate, KSETTLE_STATE_DEGRADED);
    start_reads(gate, KSETTLE_STATE_PROGRESSING);
}

void ksettle__logs_cancel(ksettle_gate *gate)
{
    for (size_t i = 0; i < gate->log_reads.count; i++)
        ksettle_request_cancel(((const log_read *)gate->log_reads.items[i])->request);
    ksettle__vector_free(&gate->log_reads);
}
