#include "client/runtime/pod_log.h"

#include "client/runtime/child.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

static void on_body(const char *data, size_t size, void *arg)
{
    ksettle__pod_log *log = arg;
    if (size && ksettle__log_lines_full(&log->lines))
        return;
    if (size)
        ksettle__log_lines_feed(&log->lines, data, size);
    log->on_data(log, size);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    ksettle__pod_log *log = arg;
    const ksettle_error *error = ksettle_reply_error(reply);
    size_t size;
    const char *body = ksettle_reply_body(reply, &size); /* empty if it was followed */
    if (!error && size)
        ksettle__log_lines_feed(&log->lines, body, size);
    log->request = NULL;
    log->lines.ended = true;
    log->on_end(log, error);
}

int ksettle__pod_log_start(ksettle__pod_log *log, ksettle_client *client,
                           const ksettle__log_query *query)
{
    assert(!log->request && log->on_end && (log->on_data || !query->follows));
    char tail[24] = "";
    char since[24] = "";
    char limit[24] = "";
    if (query->tail_only)
        snprintf(tail, sizeof tail, "%zu", log->lines.tail_lines);
    else if (query->since_s)
        snprintf(since, sizeof since, "%" PRIu32, query->since_s);
    if (!query->follows)
        snprintf(limit, sizeof limit, "%zu", log->lines.max_bytes);
    /* Those that are empty are left out. */
    static const char *const flag[] = {"", "true"};
    const char *const *params = KSETTLE_LIST(
        "container", query->container, "previous", flag[query->previous], "tailLines", tail,
        "sinceSeconds", since, "follow", flag[query->follows], "limitBytes", limit);

    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .resource = "pods.v1.", .ns = query->ns,
                     .name = query->pod, .subresource = "log", .params = params,
                     .on_reply = on_reply, .arg = log, .immediate = true);
    const int rc = ksettle_request_start(client, opts, &log->request, NULL);
    if (!rc && query->follows)
        ksettle__request_stream(log->request, on_body, log);
    return rc;
}

void ksettle__pod_log_free(ksettle__pod_log *log)
{
    ksettle_request_cancel(log->request);
    log->request = NULL;
    log->lines.ended = true;
    ksettle__log_lines_free(&log->lines);
}
