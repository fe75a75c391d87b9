/*
 * A followed log waits for one of the open streams, is read until it ends or meets a limit, and
 * then stays, so that it is not followed twice and its last lines can be shown. The log of a cause
 * is read once, at the end. A log is no part of the verdict, so one that cannot be had, even for
 * lack of memory, is left out.
 */
#include "gate/pods/logs.h"

#include "base/error.h"
#include "base/text.h"
#include "gate/engine/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPEN = 16,
    MAX_RUNS = 1000,
    MAX_RUN_MIB = 1,
    MAX_TOTAL_MIB = 16,
    LINES_A_TURN = 500,
    FIRST_LINES_MS = 300, /* how long those already written may take to come */

    MAX_LAST_LOGS = 5,
    TAIL_LINES = 10,
    CAUSE_LINE_SIZE = 500,
    CAUSE_BYTES = 64 * 1024,
};

/* The log of one run of a container. */
typedef struct run_log {
    ksettle__log_channel reader;
    ksettle__context *context;
    ksettle__log_source source;
    const char **strings;  /* those of `source` */
    ksettle__cause *cause; /* NULL; or it is not followed, and only gives this its last lines */
    uint64_t started_ms;
    bool waiting; /* for its turn */
    bool is_cut;  /* lines were dropped, and its last ones have yet to be asked for */
} run_log;

static const ksettle__permission permission = {
    .group = "", .resource = "pods/log", .verbs = "\"get\""};

static void want_work(ksettle__context *context)
{
    context->logs.due = true;
    context->engine->wake_ms = context->engine->now_ms;
}

static bool start(run_log *self, ksettle__log_query query)
{
    const ksettle__context *context = self->context;
    query.ns = self->source.ns;
    query.pod = self->source.pod;
    query.container = self->source.container;
    self->waiting = false;
    return context->engine->phase != KSETTLE__DONE &&
           context->cluster->ops->read_log(&self->reader, &query);
}

static void stop(run_log *self)
{
    self->waiting = false;
    ksettle__cancel(&self->reader.channel);
    self->reader.log.lines.ended = true;
}

static bool take_followed(ksettle__channel *channel, const ksettle__input *input)
{
    const run_log *self = KSETTLE__CONTAINER(channel, run_log, reader.channel);
    const ksettle__log_source *source = &self->source;
    want_work(self->context);
    if (source->quiet)
        return false;
    self->context->logs.bytes += input->size;
    if (input->error && input->error->code == KSETTLE_EFORBIDDEN)
        ksettle__notice_denial(self->context, &permission, "no logs can be shown");
    else if (input->error)
        ksettle__context_notice(self->context, "cannot follow the log of %s/%s: %s", source->pod,
                                source->container, input->error->message);
    return false;
}

/* Copies `source`. NULL without memory. */
static run_log *add_log(ksettle__context *context, const ksettle__log_source *source)
{
    run_log *self = malloc(sizeof *self);
    const char **strings = ksettle__list_copy(
        KSETTLE_LIST(source->ns, source->pod, source->container, source->run, source->item));
    if (!self || !strings || !ksettle__vector_push(&context->logs.all, self)) {
        free(self);
        free(strings);
        return NULL;
    }
    *self = (run_log){.reader = {.channel = {.cluster = context->cluster, .take = take_followed},
                                 .log.lines = {.line_size = KSETTLE__LOG_LINE_SIZE,
                                               .tail_lines = TAIL_LINES,
                                               .max_bytes = (size_t)MAX_RUN_MIB << 20}},
                      .context = context,
                      .source = *source,
                      .strings = strings,
                      .waiting = true};
    self->source.ns = strings[0];
    self->source.pod = strings[1];
    self->source.container = strings[2];
    self->source.run = strings[3];
    self->source.item = strings[4];
    return self;
}

void ksettle__logs_follow(ksettle__context *context, const ksettle__log_source *source)
{
    const ksettle__vector *logs = &context->logs.all;
    if (logs->count == MAX_RUNS) {
        if (!source->quiet)
            ksettle__context_notice(context, "the logs of only %d containers are shown", MAX_RUNS);
        return;
    }
    for (size_t i = logs->count; i-- > 0;) {
        run_log *known = logs->items[i];
        if (strcmp(known->source.run, source->run) == 0) {
            known->source.ends |= source->ends;
            return;
        }
    }
    if (add_log(context, source))
        want_work(context);
}

/*
 * The latest followed run that has brought any lines, or NULL. It is of the item in `like`, and of
 * its pod and container if it has those. `tail` receives the run's last lines.
 */
static const ksettle__log_source *find_followed(const ksettle__context *context,
                                                const ksettle__log_source *like, const char **tail)
{
    for (size_t i = context->logs.all.count; i-- > 0;) {
        const run_log *self = context->logs.all.items[i];
        const ksettle__log_source *source = &self->source;
        if (!self->reader.log.lines.tail.size || self->cause || source->kind != like->kind ||
            strcmp(source->item, like->item) != 0 || strcmp(source->ns, like->ns) != 0)
            continue;
        if (!like->pod || (strcmp(source->pod, like->pod) == 0 &&
                           strcmp(source->container, like->container) == 0)) {
            *tail = self->reader.log.lines.tail.data;
            return source;
        }
    }
    return NULL;
}

static bool take_cause_log(ksettle__channel *channel, const ksettle__input *input)
{
    run_log *self = KSETTLE__CONTAINER(channel, run_log, reader.channel);
    ksettle__log_lines *lines = &self->reader.log.lines;
    ksettle__log_lines_skip_to_end(lines);
    ksettle__cause_set_log(self->cause, ksettle__buffer_text(&lines->tail));
    if (input->error && input->error->code == KSETTLE_EFORBIDDEN)
        ksettle__notice_denial(self->context, &permission,
                               "the last lines of a container's log cannot be shown");
    return true;
}

/* No report is made after this, so the cause lasts. */
static void read_cause_log(ksettle__context *context, const ksettle__log_source *source,
                           ksettle__cause *cause)
{
    run_log *self = add_log(context, source);
    if (!self)
        return;
    self->cause = cause;
    self->reader.channel.take = take_cause_log;
    self->reader.log.lines.line_size = CAUSE_LINE_SIZE;
    self->reader.log.lines.max_bytes = CAUSE_BYTES;
    start(self, (ksettle__log_query){.previous = cause->shown.previous_log, .tail_only = true});
}

static size_t read_logs_of(ksettle__context *context, const ksettle_item *item, size_t most)
{
    const bool followed =
        item->state == KSETTLE_STATE_FAILED &&
        ksettle__loses_its_pods(item->subject.kind->workload, item->subject.object);
    ksettle__log_source like = {.ns = ksettle_item_namespace(item),
                                .item = ksettle_item_name(item),
                                .kind = item->subject.kind,
                                .run = "",
                                .quiet = true};
    const ksettle__log_source *last;
    const char *tail;
    if (followed && (last = find_followed(context, &like, &tail)))
        ksettle__report_add_lost_pod(item->subject.report, last);

    size_t count = 0;
    for (size_t i = 0; count < most && i < item->subject.report->causes.count; i++) {
        ksettle__cause *cause = item->subject.report->causes.items[i];
        if (!cause->symptom.has_log || !cause->pods[0])
            continue;
        like.pod = cause->pods[0];
        like.container = cause->shown.container;
        if (followed && find_followed(context, &like, &tail))
            ksettle__cause_set_log(cause, tail);
        else
            read_cause_log(context, &like, cause);
        count++;
    }
    return count;
}

void ksettle__logs_read_last(ksettle__context *context)
{
    size_t left = MAX_LAST_LOGS;
    for (const ksettle_state *state = ksettle__worst_first; *state != KSETTLE_STATE_READY; state++)
        EACH_ITEM (item, context->engine)
            if (left && item->state == *state && ksettle__item_is_unfinished(item) &&
                ksettle__context_of(item) == context && ksettle__subject_report(&item->subject))
                left -= read_logs_of(context, item, left);
}

static void emit_line(const ksettle__context *context, const ksettle__log_source *source,
                      const char *line)
{
    ksettle_item *item = ksettle__item_find(source->kind, source->ns, source->item);
    if (item && !item->left_out)
        ksettle__emit(context->engine, &(ksettle_event){.type = KSETTLE_EVENT_LOG,
                                                        .item = item,
                                                        .message = line,
                                                        .pod = source->pod,
                                                        .container = source->container});
}

static void enforce_limits(run_log *self)
{
    ksettle__context *context = self->context;
    const ksettle__log_source *source = &self->source;
    ksettle__log_lines *lines = &self->reader.log.lines;
    if (context->engine->phase == KSETTLE__CLOSING)
        return;
    if (ksettle__log_lines_full(lines)) {
        stop(self);
        if (lines->unread.size) {
            context->logs.due = true;
        } else if (lines->tail.size) {
            ksettle__buffer_free(&lines->tail); /* those are not its last lines */
            lines->tail_count = 0;
            self->is_cut = true;
            if (!source->quiet)
                ksettle__context_notice(context, "the log of %s/%s is cut off after %d MiB",
                                        source->pod, source->container, MAX_RUN_MIB);
        }
    } else if (context->logs.bytes >= (size_t)MAX_TOTAL_MIB << 20 && !source->quiet) {
        self->is_cut |= self->waiting || self->reader.channel.handle;
        stop(self);
        ksettle__context_notice(context, "logs are cut off after %d MiB in all", MAX_TOTAL_MIB);
    }
}

void ksettle__logs_work(ksettle__context *context)
{
    if (!context->logs.due)
        return;
    context->logs.due = false;
    size_t budget = LINES_A_TURN;
    size_t open = 0;
    for (size_t i = 0; i < context->logs.all.count; i++) {
        run_log *self = context->logs.all.items[i];
        const ksettle__log_source *source = &self->source;
        char line[KSETTLE__LOG_LINE_SIZE];
        for (; budget && ksettle__log_lines_next(&self->reader.log.lines, line); budget--)
            if (!source->quiet)
                emit_line(context, source, line);
        enforce_limits(self);
        if (self->waiting && open < MAX_OPEN) {
            self->started_ms = context->engine->now_ms;
            start(self, (ksettle__log_query){.follows = true,
                                             .tail_only = source->quiet,
                                             .since_s = source->since_s});
        } else if (self->waiting && !source->quiet) {
            ksettle__context_notice(context, "only %d logs are followed at once", MAX_OPEN);
        }
        open += self->reader.channel.handle != NULL;
    }
    if (!budget || context->logs.due)
        want_work(context);
}

void ksettle__logs_show_ends(ksettle__context *context)
{
    size_t left = MAX_OPEN;
    for (size_t i = 0; i < context->logs.all.count; i++) {
        run_log *self = context->logs.all.items[i];
        ksettle__log_source *source = &self->source;
        ksettle__log_lines *lines = &self->reader.log.lines;
        const bool is_short = self->is_cut || self->waiting || lines->taken < lines->unread.size ||
                              (source->ends && self->reader.channel.handle);
        if (self->cause)
            continue;
        stop(self);
        ksettle__log_lines_free(lines);
        *lines = (ksettle__log_lines){.line_size = KSETTLE__LOG_LINE_SIZE,
                                      .tail_lines = TAIL_LINES,
                                      .max_bytes = CAUSE_BYTES};
        if (!is_short || source->quiet)
            continue;
        source->ends = true;
        if (left && start(self, (ksettle__log_query){.tail_only = true})) {
            ksettle__context_notice(
                context, "the log of %s/%s was not shown whole; its last %d lines follow",
                source->pod, source->container, TAIL_LINES);
            left--;
        } else {
            ksettle__context_notice(context, "more logs were not shown whole");
        }
    }
}

uint64_t ksettle__logs_busy_until_ms(const ksettle__context *context)
{
    if (context->logs.due)
        return KSETTLE__NO_TIME;
    uint64_t until_ms = 0;
    for (size_t i = 0; i < context->logs.all.count; i++) {
        const run_log *self = context->logs.all.items[i];
        if (self->reader.channel.handle &&
            (self->cause || (self->source.ends && !self->source.quiet)))
            return KSETTLE__NO_TIME;
        if (self->reader.channel.handle && !self->reader.log.lines.bytes)
            until_ms = KSETTLE__MAX(until_ms, self->started_ms + FIRST_LINES_MS);
    }
    return until_ms;
}

void ksettle__logs_stop(ksettle__context *context)
{
    for (size_t i = 0; i < context->logs.all.count; i++)
        stop(context->logs.all.items[i]);
}

void ksettle__logs_free(ksettle__context *context)
{
    for (size_t i = 0; i < context->logs.all.count; i++) {
        run_log *self = context->logs.all.items[i];
        ksettle__log_lines_free(&self->reader.log.lines);
        free(self->strings);
        free(self);
    }
    ksettle__vector_free(&context->logs.all);
}
