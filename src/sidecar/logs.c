#include "sidecar/logs.h"

#include "base/ci_commands.h"
#include "base/text.h"
#include "client/runtime/pod_log.h"
#include "sidecar/query.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_READS = 4, /* clients have no credentials, so they may not keep the API server busy */
    TAIL_LINES = 100,
    MAX_BYTES = 256 * 1024,
    WAIT_MS = 60 * 1000, /* the request has its own time-out, and wakes the response */
};

typedef struct log_response {
    ksettle__response base;
    sidecar_context *context;
    ksettle__pod_log log;
} log_response;

static void on_end(ksettle__pod_log *log, const ksettle_error *error)
{
    log_response *self = KSETTLE__CONTAINER(log, log_response, log);
    self->base.status = 200;
    if (error) {
        const char *message = ksettle_error_message(error);
        ksettle__log_lines_feed(&log->lines, message, strlen(message));
        self->base.status = 502;
    }
    log->lines.tail.failed |= log->lines.unread.failed;
    ksettle__log_lines_skip_to_end(&log->lines);
    ksettle__escape_ci_commands(&log->lines.tail, 0, KSETTLE__SYNTAX_TEXT);
    ksettle__response_wake(&self->base);
}

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    const ksettle__pod_log *log = &((const log_response *)response)->log;
    if (log->request)
        return KSETTLE__RESPONSE_WAIT;
    ksettle__buffer_append(out, log->lines.tail.data, log->lines.tail.size);
    out->failed |= log->lines.tail.failed;
    return KSETTLE__RESPONSE_DONE;
}

static void release(ksettle__response *response)
{
    log_response *self = (log_response *)response;
    self->context->log_reads--;
    ksettle__pod_log_free(&self->log);
}

static const ksettle_cause *find_cause(const ksettle_gate *gate, const ksettle__log_query *query)
{
    for (const ksettle_item *item = NULL; (item = ksettle_gate_next(gate, item));) {
        if (!ksettle__text_equal(ksettle_item_namespace(item), query->ns))
            continue;
        const ksettle_cause *cause;
        for (size_t i = 0; (cause = ksettle_item_cause_at(item, i)); i++) {
            if (!ksettle__text_equal(cause->container, query->container))
                continue;
            for (const char *const *pod = cause->pods; *pod; pod++)
                if (ksettle__text_equal(*pod, query->pod))
                    return cause;
        }
    }
    return NULL;
}

static ksettle__response *start_read(sidecar_context *context, const ksettle__log_query *query)
{
    log_response *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (log_response){.base = {.produce = produce,
                                    .release = release,
                                    .share = KSETTLE__SHARE_HELD,
                                    .content_type = KSETTLE__PLAIN_TEXT,
                                    .wait_ms = WAIT_MS},
                           .context = context,
                           .log = {.lines = {.line_size = KSETTLE__LOG_LINE_SIZE,
                                             .tail_lines = TAIL_LINES,
                                             .max_bytes = MAX_BYTES},
                                   .on_end = on_end}};
    if (ksettle__pod_log_start(&self->log, context->opts.client, query)) {
        free(self);
        return NULL;
    }
    context->log_reads++;
    return &self->base;
}

ksettle__response *sidecar_logs_response(sidecar_context *context, const char *const *parameters)
{
    if (!context->opts.serve_logs)
        return ksettle__response_line(403, "logs are served only with --serve-logs");
    ksettle__log_query query = {.tail_only = true};
    while (*parameters && (sidecar_query_take(*parameters, "namespace=", &query.ns) ||
                           sidecar_query_take(*parameters, "pod=", &query.pod) ||
                           sidecar_query_take(*parameters, "container=", &query.container)))
        parameters++;
    if (*parameters || ksettle__text_empty(query.ns) || ksettle__text_empty(query.pod) ||
        ksettle__text_empty(query.container))
        return ksettle__response_line(
            400, "this route takes one each of namespace=, pod= and container=");
    const ksettle_cause *cause = find_cause(context->gate, &query);
    if (!cause)
        return ksettle__response_line(404, "no cause names container %s of pod %s/%s at present",
                                      query.container, query.ns, query.pod);
    if (context->log_reads >= MOST_READS)
        return ksettle__response_line(503, "too many logs are being read at once");
    /* The plain log of a container that waits to restart is its last run's, whichever that is. */
    query.previous = cause->previous_log && !cause->harmful;
    return start_read(context, &query);
}
