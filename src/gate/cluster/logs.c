/*
 * A followed log waits for one of the open streams, is read until it ends or meets a limit, and
 * then stays, so that it is not followed twice and its last lines can be shown. A log is no part of
 * the verdict, so one that cannot be had, even for lack of memory, is left out.
 */
#include "gate/cluster/logs.h"

#include "base/text.h"
#include "client/runtime/pod_log.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN = 16,
    MAX_RUNS = 1000,
    MAX_RUN_MIB = 1,
    MAX_TOTAL_MIB = 16,
    LINES_A_TURN = 500,
    FIRST_LINES_MS = 300, /* how long those already written may take to come */

    TAIL_LINES = 10,
    CAUSE_LINE_SIZE = 500,
    CAUSE_BYTES = 64 * 1024,
};

typedef struct followed_log {
    ksettle__pod_log log;
    ksettle__cluster *cluster;
    ksettle__log_source source;
    const char **strings; /* those of `source` */
    uint64_t started_ms;
    bool waiting; /* for its turn */
} followed_log;

typedef struct cause_log {
    ksettle__pod_log log;
    ksettle__cluster *cluster;
    ksettle__cause *cause;
} cause_log;

static const ksettle__permission permission = {
    .group = "", .resource = "pods/log", .verbs = "\"get\""};

static void want_work(ksettle__cluster *cluster)
{
    cluster->logs_unread = true;
    cluster->handler->on_wake(cluster);
}

static void on_data(ksettle__pod_log *log, size_t size)
{
    const followed_log *self = KSETTLE__CONTAINER(log, followed_log, log);
    if (!self->source.quiet)
        self->cluster->log_bytes += size;
    want_work(self->cluster);
}

static void on_followed_end(ksettle__pod_log *log, const ksettle_error *error)
{
    const followed_log *self = KSETTLE__CONTAINER(log, followed_log, log);
    const ksettle__log_source *source = &self->source;
    want_work(self->cluster);
    if (!error || source->quiet)
        return;
    if (ksettle_error_code(error) == KSETTLE_EFORBIDDEN)
        ksettle__cluster_notice_denial(self->cluster, &permission, "no logs can be shown");
    else
        ksettle__cluster_notice(self->cluster, "cannot follow the log of %s/%s: %s", source->pod,
                                source->container, ksettle_error_message(error));
}

void ksettle__logs_follow(ksettle__cluster *cluster, const ksettle__log_source *source)
{
    ksettle__vector *logs = &cluster->log_streams;
    if (logs->count == MAX_RUNS) {
        if (!source->quiet)
            ksettle__cluster_notice(cluster, "the logs of only %d containers are shown", MAX_RUNS);
        return;
    }
    for (size_t i = logs->count; i-- > 0;) {
        followed_log *known = logs->items[i];
        if (strcmp(known->source.run, source->run) == 0) {
            known->source.ends |= source->ends;
            return;
        }
    }
    followed_log *self = malloc(sizeof *self);
    const char **strings = ksettle__list_copy(
        KSETTLE_LIST(source->ns, source->pod, source->container, source->run, source->item));
    if (!self || !strings || !ksettle__vector_push(logs, self)) {
        free(self);
        free(strings);
        return;
    }
    *self = (followed_log){.log = {.lines = {.line_size = KSETTLE__LOG_LINE_SIZE,
                                             .tail_lines = TAIL_LINES,
                                             .max_bytes = (size_t)MAX_RUN_MIB << 20},
                                   .on_data = on_data,
                                   .on_end = on_followed_end},
                           .cluster = cluster,
                           .source = *source,
                           .strings = strings,
                           .waiting = true};
    self->source.ns = strings[0];
    self->source.pod = strings[1];
    self->source.container = strings[2];
    self->source.run = strings[3];
    self->source.item = strings[4];
    want_work(cluster);
}

const ksettle__log_source *ksettle__logs_find(const ksettle__cluster *cluster,
                                              const ksettle__log_source *like, const char **tail)
{
    for (size_t i = cluster->log_streams.count; i-- > 0;) {
        const followed_log *self = cluster->log_streams.items[i];
        const ksettle__log_source *source = &self->source;
        if (!self->log.lines.tail.size || source->kind != like->kind ||
            strcmp(source->item, like->item) != 0 || strcmp(source->ns, like->ns) != 0)
            continue;
        if (!like->pod || (strcmp(source->pod, like->pod) == 0 &&
                           strcmp(source->container, like->container) == 0)) {
            *tail = self->log.lines.tail.data;
            return source;
        }
    }
    return NULL;
}

static void free_cause_log(cause_log *self)
{
    ksettle__vector_remove(&self->cluster->log_reads, self);
    ksettle__pod_log_free(&self->log);
    free(self);
}

static void on_cause_end(ksettle__pod_log *log, const ksettle_error *error)
{
    cause_log *self = KSETTLE__CONTAINER(log, cause_log, log);
    ksettle__cluster *cluster = self->cluster;
    ksettle__log_lines_skip_to_end(&log->lines);
    ksettle__cause_set_log(self->cause, ksettle__buffer_text(&log->lines.tail));
    free_cause_log(self);
    if (error && ksettle_error_code(error) == KSETTLE_EFORBIDDEN)
        ksettle__cluster_notice_denial(cluster, &permission,
                                       "the last lines of a container's log cannot be shown");
    cluster->handler->on_turn_end(cluster);
}

void ksettle__logs_read_last(ksettle__cluster *cluster, const char *ns, ksettle__cause *cause)
{
    cause_log *self = malloc(sizeof *self);
    if (!self)
        return;
    *self = (cause_log){.log = {.lines = {.line_size = CAUSE_LINE_SIZE,
                                          .tail_lines = TAIL_LINES,
                                          .max_bytes = CAUSE_BYTES},
                                .on_end = on_cause_end},
                        .cluster = cluster,
                        .cause = cause};
    const ksettle__log_query query = {.ns = ns,
                                      .pod = cause->pods[0],
                                      .container = cause->container,
                                      .previous = cause->shown.previous_log,
                                      .tail_only = true};
    if (!ksettle__vector_push(&cluster->log_reads, self) ||
        ksettle__pod_log_start(&self->log, cluster->client, &query))
        free_cause_log(self);
}

static void stop_following(followed_log *self)
{
    self->waiting = false;
    ksettle__pod_log_stop(&self->log);
}

static void enforce_limits(followed_log *self)
{
    ksettle__cluster *cluster = self->cluster;
    const ksettle__log_source *source = &self->source;
    ksettle__log_lines *lines = &self->log.lines;
    if (ksettle__log_lines_full(lines)) {
        stop_following(self);
        if (lines->unread.size) {
            cluster->logs_unread = true;
        } else if (lines->tail.size) {
            ksettle__buffer_free(&lines->tail); /* those are not its last lines */
            lines->tail_count = 0;
            if (!source->quiet)
                ksettle__cluster_notice(cluster, "the log of %s/%s is cut off after %d MiB",
                                        source->pod, source->container, MAX_RUN_MIB);
        }
    } else if (cluster->log_bytes >= (size_t)MAX_TOTAL_MIB << 20 && !source->quiet) {
        stop_following(self);
        ksettle__cluster_notice(cluster, "logs are cut off after %d MiB in all", MAX_TOTAL_MIB);
    }
}

void ksettle__logs_work(ksettle__cluster *cluster, uint64_t now_ms)
{
    if (!cluster->logs_unread)
        return;
    cluster->logs_unread = false;
    size_t budget = LINES_A_TURN;
    size_t open = 0;
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        followed_log *self = cluster->log_streams.items[i];
        const ksettle__log_source *source = &self->source;
        char line[KSETTLE__LOG_LINE_SIZE];
        for (; budget && ksettle__log_lines_next(&self->log.lines, line); budget--)
            if (!source->quiet)
                cluster->handler->on_log(cluster, source, line);
        enforce_limits(self);
        if (self->waiting && open < MAX_OPEN) {
            self->waiting = false;
            self->started_ms = now_ms;
            ksettle__pod_log_start(&self->log, cluster->client,
                                   &(ksettle__log_query){.ns = source->ns,
                                                         .pod = source->pod,
                                                         .container = source->container,
                                                         .follows = true,
                                                         .tail_only = source->quiet,
                                                         .since_s = source->since_s});
        } else if (self->waiting && !source->quiet) {
            ksettle__cluster_notice(cluster, "only %d logs are followed at once", MAX_OPEN);
        }
        open += self->log.request != NULL;
    }
    if (!budget || cluster->logs_unread)
        want_work(cluster);
}

uint64_t ksettle__logs_busy_until(const ksettle__cluster *cluster)
{
    if (cluster->logs_unread || cluster->log_reads.count)
        return UINT64_MAX;
    uint64_t until_ms = 0;
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        const followed_log *self = cluster->log_streams.items[i];
        if (self->log.request && self->source.ends && !self->source.quiet)
            return UINT64_MAX;
        if (self->log.request && !self->log.lines.bytes)
            until_ms = KSETTLE__MAX(until_ms, self->started_ms + FIRST_LINES_MS);
    }
    return until_ms;
}

void ksettle__logs_stop(ksettle__cluster *cluster)
{
    for (size_t i = cluster->log_reads.count; i-- > 0;)
        free_cause_log(cluster->log_reads.items[i]);
    for (size_t i = 0; i < cluster->log_streams.count; i++)
        stop_following(cluster->log_streams.items[i]);
}

void ksettle__logs_free(ksettle__cluster *cluster)
{
    ksettle__logs_stop(cluster);
    for (size_t i = 0; i < cluster->log_streams.count; i++) {
        followed_log *self = cluster->log_streams.items[i];
        ksettle__pod_log_free(&self->log);
        free(self->strings);
        free(self);
    }
    ksettle__vector_free(&cluster->log_streams);
    ksettle__vector_free(&cluster->log_reads);
}
