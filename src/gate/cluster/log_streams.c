#include "gate/cluster/log_streams.h"

#include "base/text.h"
#include "client/runtime/child.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN = 16,
    MAX_RUNS = 1000,
    MAX_RUN_MIB = 1,
    MAX_TOTAL_MIB = 16,
    MAX_LINE = 2000,
    TAIL_LINES = 10,
    LINES_A_TURN = 500,
    FIRST_LINES_MS = 300, /* how long those already written may take to come */
};

typedef ksettle__log_stream stream;

static void want_reading(ksettle__cluster *cluster)
{
    cluster->logs_unread = true;
    cluster->handler->on_wake(cluster);
}

static void cancel(stream *self)
{
    ksettle_request_cancel(self->request);
    self->request = NULL;
}

/* This runs inside the transport, so it only keeps the bytes. */
static void on_body(const char *data, size_t size, void *arg)
{
    stream *self = arg;
    if (self->bytes >= (size_t)MAX_RUN_MIB << 20)
        return;
    self->bytes += size;
    if (!self->source.quiet)
        self->cluster->log_bytes += size;
    ksettle__buffer_append(&self->unread, data, size);
    want_reading(self->cluster);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    static const ksettle__permission permission = {
        .group = "", .resource = "pods/log", .verbs = "\"get\""};
    stream *self = arg;
    const ksettle_error *error = ksettle_reply_error(reply);
    const ksettle__log_source *source = &self->source;
    self->request = NULL;
    want_reading(self->cluster);
    if (!error || source->quiet)
        return;
    if (ksettle_error_code(error) == KSETTLE_EFORBIDDEN)
        ksettle__cluster_notice_denial(self->cluster, &permission, "no logs can be shown");
    else
        ksettle__cluster_notice(self->cluster, "cannot follow the log of %s/%s: %s", source->pod,
                                source->container, ksettle_error_message(error));
}

static void start(ksettle__cluster *cluster, stream *self)
{
    const ksettle__log_source *source = &self->source;
    char since[16];
    snprintf(since, sizeof since, "%u", source->since_s);
    const char *params[] = {"container", source->container, "follow", "true", NULL, NULL, NULL};
    if (source->quiet || source->since_s) {
        params[4] = source->quiet ? "tailLines" : "sinceSeconds";
        params[5] = source->quiet ? "10" : since;
    }
    self->started_ms = ksettle__cluster_now(cluster);
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .resource = "pods.v1.", .ns = source->ns,
                     .name = source->pod, .subresource = "log", .params = params,
                     .on_reply = on_reply, .arg = self, .immediate = true);
    /* A log is no part of the verdict, so one that cannot be had is left out. */
    if (ksettle_request_start(cluster->client, opts, &self->request, NULL) == 0)
        ksettle__request_stream(self->request, on_body, self);
}

void ksettle__log_streams_add(ksettle__cluster *cluster, const ksettle__log_source *source)
{
    ksettle__vector *streams = &cluster->log_streams;
    if (streams->count == MAX_RUNS) {
        if (!source->quiet)
            ksettle__cluster_notice(cluster, "the logs of only %d containers are shown", MAX_RUNS);
        return;
    }
    for (size_t i = streams->count; i-- > 0;) {
        stream *known = streams->items[i];
        if (strcmp(known->source.run, source->run) == 0) {
            known->source.ends |= source->ends;
            return;
        }
    }
    stream *self = calloc(1, sizeof *self);
    const char **strings = ksettle__list_copy(
        KSETTLE_LIST(source->ns, source->pod, source->container, source->run, source->item));
    if (!self || !strings || !ksettle__vector_push(streams, self)) {
        free(self);
        free(strings);
        return;
    }
    self->cluster = cluster;
    self->strings = strings;
    self->source = *source;
    self->source.ns = strings[0];
    self->source.pod = strings[1];
    self->source.container = strings[2];
    self->source.run = strings[3];
    self->source.item = strings[4];
    want_reading(cluster);
}

/* A log may hold any bytes. */
static void take_line(ksettle__cluster *cluster, stream *self, const char *data, size_t size)
{
    char line[MAX_LINE + 1];
    if (size && data[size - 1] == '\r')
        size--;
    size = KSETTLE__MIN(size, MAX_LINE);
    for (size_t i = 0; i < size; i++)
        line[i] = (char)(data[i] ? data[i] : '?');
    line[size] = '\0';
    ksettle__text_make_plain(line);
    if (self->tail_lines == TAIL_LINES)
        ksettle__buffer_consume(&self->tail, strcspn(self->tail.data, "\n") + 1);
    else
        self->tail_lines++;
    if (!ksettle__buffer_printf(&self->tail, "%s\n", line)) {
        ksettle__buffer_free(&self->tail);
        self->tail_lines = 0;
    }
    if (!self->source.quiet)
        cluster->handler->on_log(cluster, &self->source, line);
}

static void read_lines(ksettle__cluster *cluster, stream *self, size_t *budget)
{
    size_t taken = 0;
    while (taken < self->unread.size && *budget) {
        const char *start = self->unread.data + taken;
        const char *end = memchr(start, '\n', self->unread.size - taken);
        const size_t size = end ? (size_t)(end - start) : self->unread.size - taken;
        if (!end && self->request && size < MAX_LINE)
            break;
        if (!self->skipping)
            take_line(cluster, self, start, size);
        self->skipping = !end;
        taken += size + (end != NULL);
        (*budget)--;
    }
    if (taken)
        ksettle__buffer_consume(&self->unread, taken);
    if (!self->unread.size)
        ksettle__buffer_free(&self->unread);
}

static void enforce_limits(ksettle__cluster *cluster, stream *self)
{
    const ksettle__log_source *source = &self->source;
    if (self->bytes >= (size_t)MAX_RUN_MIB << 20 && !self->unread.size && self->tail.size) {
        cancel(self);
        ksettle__buffer_free(&self->tail); /* those are not its last lines */
        self->tail_lines = 0;
        if (!source->quiet)
            ksettle__cluster_notice(cluster, "the log of %s/%s is cut off after %d MiB",
                                    source->pod, source->container, MAX_RUN_MIB);
    } else if (self->bytes >= (size_t)MAX_RUN_MIB << 20) {
        cancel(self);
        cluster->logs_unread |= self->unread.size > 0;
    } else if (cluster->log_bytes >= (size_t)MAX_TOTAL_MIB << 20 && !source->quiet) {
        cancel(self);
        self->started_ms = 1;
        ksettle__cluster_notice(cluster, "logs are cut off after %d MiB in all", MAX_TOTAL_MIB);
    }
}

void ksettle__log_streams_read(ksettle__cluster *cluster)
{
    if (!cluster->logs_unread)
        return;
    cluster->logs_unread = false;
    size_t budget = LINES_A_TURN;
    size_t open = 0;
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        stream *self = cluster->log_streams.items[i];
        read_lines(cluster, self, &budget);
        enforce_limits(cluster, self);
        if (!self->started_ms && open < MAX_OPEN)
            start(cluster, self);
        else if (!self->started_ms && !self->source.quiet)
            ksettle__cluster_notice(cluster, "only %d logs are followed at once", MAX_OPEN);
        open += self->request != NULL;
    }
    if (!budget || cluster->logs_unread)
        want_reading(cluster);
}

uint64_t ksettle__log_streams_busy_until(const ksettle__cluster *cluster)
{
    uint64_t until_ms = cluster->logs_unread ? UINT64_MAX : 0;
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        const stream *self = cluster->log_streams.items[i];
        if (self->request && self->source.ends && !self->source.quiet)
            return UINT64_MAX;
        if (self->request && !self->bytes)
            until_ms = KSETTLE__MAX(until_ms, self->started_ms + FIRST_LINES_MS);
    }
    return until_ms;
}

void ksettle__log_streams_cancel(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        stream *self = cluster->log_streams.items[i];
        cancel(self);
        self->started_ms = 1;
    }
}

void ksettle__log_streams_free(ksettle__cluster *cluster)
{
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        stream *self = cluster->log_streams.items[i];
        ksettle__buffer_free(&self->unread);
        ksettle__buffer_free(&self->tail);
        free(self->strings);
        free(self);
    }
    ksettle__vector_free(&cluster->log_streams);
}
