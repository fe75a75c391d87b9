#include "sidecar/logs.h"

#include "base/ci_commands.h"
#include "base/text.h"
#include "sidecar/query.h"

#include <ksettle/client.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_READS = 4, /* clients have no credentials, so they may not keep the API server busy */
    LINE_SIZE = 2000,
    WAIT_MS = 60 * 1000, /* the request has its own time-out, and wakes the response */
};

typedef struct log_response {
    ksettle__response base;
    sidecar_context *context;
    ksettle_request *request; /* NULL once the reply has come */
    ksettle__buffer body;
} log_response;

/* A log may hold any bytes. */
static void put_plain_lines(ksettle__buffer *out, const char *text, size_t size)
{
    for (const char *end = text + size; text < end;) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        if (!line_end)
            line_end = end;
        const size_t length = KSETTLE__MIN((size_t)(line_end - text), (size_t)LINE_SIZE);
        char line[LINE_SIZE];
        ksettle__text_format(line, sizeof line, "%.*s", (int)length, text);
        ksettle__text_make_plain(line);
        ksettle__buffer_printf(out, "%s\n", line);
        text = line_end + 1;
    }
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    log_response *self = arg;
    self->request = NULL;
    size_t size;
    const char *text = ksettle_reply_body(reply, &size);
    self->base.status = 200;
    if (ksettle_reply_error(reply)) {
        text = ksettle_error_message(ksettle_reply_error(reply));
        size = strlen(text);
        self->base.status = 502;
    }
    put_plain_lines(&self->body, text, size);
    ksettle__escape_ci_commands(&self->body, 0, KSETTLE__SYNTAX_TEXT);
    ksettle__response_wake(&self->base);
}

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    const log_response *self = (const log_response *)response;
    if (self->request)
        return KSETTLE__RESPONSE_WAIT;
    ksettle__buffer_append(out, self->body.data, self->body.size);
    out->failed |= self->body.failed;
    return KSETTLE__RESPONSE_DONE;
}

static void release(ksettle__response *response)
{
    log_response *self = (log_response *)response;
    ksettle_request_cancel(self->request);
    self->context->log_reads--;
    ksettle__buffer_free(&self->body);
}

static const ksettle_cause *find_cause(const ksettle_gate *gate, const sidecar_log_query *query)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (strcmp(ksettle_item_namespace(item), query->ns) != 0)
            continue;
        const ksettle_cause *cause;
        for (size_t i = 0; (cause = ksettle_item_cause_at(item, i)); i++) {
            if (strcmp(cause->container, query->container) != 0)
                continue;
            for (const char *const *pod = cause->pods; *pod; pod++)
                if (strcmp(*pod, query->pod) == 0)
                    return cause;
        }
    }
    return NULL;
}

static ksettle__response *start_read(sidecar_context *context, const sidecar_log_query *query,
                                     bool previous)
{
    log_response *self = malloc(sizeof *self);
    ksettle_request *request;
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .resource = "pods.v1.", .ns = query->ns,
                     .name = query->pod, .subresource = "log",
                     .params = KSETTLE_LIST("container", query->container, "previous",
                                            previous ? "true" : "false", "tailLines", "100",
                                            "limitBytes", "262144"),
                     .on_reply = on_reply, .arg = self, .immediate = true);
    if (!self || ksettle_request_start(context->opts.client, opts, &request, NULL)) {
        free(self);
        return NULL;
    }
    *self = (log_response){.base = {.produce = produce,
                                    .release = release,
                                    .share = KSETTLE__SHARE_HELD,
                                    .content_type = KSETTLE__PLAIN_TEXT,
                                    .wait_ms = WAIT_MS},
                           .context = context,
                           .request = request};
    context->log_reads++;
    return &self->base;
}

ksettle__response *sidecar_logs_response(sidecar_context *context, const char *const *parameters)
{
    if (!context->opts.serve_logs)
        return ksettle__response_line(403, "logs are served only with --serve-logs");
    sidecar_log_query query;
    if (!sidecar_log_query_parse(parameters, &query))
        return ksettle__response_line(
            400, "this route takes one each of namespace=, pod= and container=");
    const ksettle_cause *cause = find_cause(context->gate, &query);
    if (!cause)
        return ksettle__response_line(404, "no cause names container %s of pod %s/%s at present",
                                      query.container, query.ns, query.pod);
    if (context->log_reads >= MOST_READS)
        return ksettle__response_line(503, "too many logs are being read at once");
    return start_read(context, &query, cause->previous_log);
}
