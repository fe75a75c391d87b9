#include "gate/cluster/log_reads.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ksettle/client.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_SIZE = 500,
    MAX_LINES = 10,
};

typedef struct log_read {
    ksettle__cluster *cluster;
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
        ksettle__cluster_notice_denial(read->cluster, &permission,
                                       "the last lines of a container's log cannot be shown");
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    log_read *read = arg;
    ksettle__cluster *cluster = read->cluster;
    ksettle__vector_remove(&cluster->log_reads, read);
    take_reply(read, reply);
    free(read);
    cluster->handler->on_turn_end(cluster);
}

void ksettle__log_read(ksettle__cluster *cluster, const char *ns, ksettle__cause *cause)
{
    log_read *read = malloc(sizeof *read);
    if (!read)
        return;
    *read = (log_read){.cluster = cluster, .cause = cause};
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .resource = "pods.v1.", .ns = ns, .name = cause->pods[0],
                     .subresource = "log",
                     .params = KSETTLE_LIST("container", cause->container, "previous",
                                            cause->shown.previous_log ? "true" : "false",
                                            "tailLines", "10", "limitBytes", "65536"),
                     .on_reply = on_reply, .arg = read, .immediate = true);
    if (ksettle__vector_push(&cluster->log_reads, read) &&
        ksettle_request_start(cluster->client, opts, &read->request, NULL) == 0)
        return;
    ksettle__vector_remove(&cluster->log_reads, read);
    free(read);
}

void ksettle__log_reads_cancel(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->log_reads.count; i++) {
        log_read *read = cluster->log_reads.items[i];
        ksettle_request_cancel(read->request);
        free(read);
    }
    ksettle__vector_free(&cluster->log_reads);
}
