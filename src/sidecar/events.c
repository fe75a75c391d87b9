#include "sidecar/events.h"
#include "gate/private.h"

#include "base/display.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LAG = 4 * 1024 * 1024,
    HEARTBEAT_MS = 10000,
    SUMMARY_PAUSE_MS = 500,  /* its message may take a walk over all items */
    STALE_SUMMARY_MS = 2000, /* the error may change with no event */
};

#define ALL_SENT UINT64_MAX

/* In the log, this stands before each event's text. */
typedef struct log_header {
    uint64_t serial; /* of the entry that it is about, or ALL_SENT */
    size_t size;
} log_header;

typedef struct events_reader {
    ksettle__response base;
    ksettle__ring link;
    sidecar_events *events;
    sidecar_walk walk;
    uint64_t sent;     /* the serial of the last entry that it was sent, and in the end ALL_SENT */
    uint64_t position; /* in the log, counting the bytes dropped from its start */
    uint64_t heartbeat_ms;

    bool wants_summaries;
    bool said_fresh; /* in the last summary */
    bool said_ready;
    uint64_t summary_due_ms;
} events_reader;

void sidecar_events_init(sidecar_events *events, sidecar_context *context)
{
    *events = (sidecar_events){.context = context};
    ksettle__ring_init(&events->readers);
}

static uint64_t log_end(const sidecar_events *events)
{
    return events->log_start + events->log.size;
}

static void put_event(ksettle__buffer *out, json_t *record)
{
    ksettle__buffer_puts(out, "data: ");
    ksettle__put_record(out, record);
    ksettle__buffer_puts(out, "\n\n");
}

static void put_gate_state(const sidecar_context *context, ksettle__buffer *out)
{
    char why[SIDECAR_WHY_SIZE];
    const bool open = sidecar_is_ready(context, NULL, why);
    const bool synced = ksettle__gate_synced(context->gate);
    if (synced)
        put_event(out, json_pack("{ss}", "event", "synced"));
    if (!ksettle_gate_fresh(context->gate))
        put_event(out, json_pack("{ss ss}", "event", synced ? "stale" : "notice", "message", why));
    put_event(out, json_pack("{ss}", "event", open ? "opened" : "closed"));
}

static void put_next_object(events_reader *self, ksettle__buffer *out)
{
    sidecar_entry *entry = sidecar_walk_next(&self->walk);
    if (!entry) {
        sidecar_walk_end(&self->walk);
        self->sent = ALL_SENT;
        put_gate_state(self->events->context, out);
        return;
    }
    self->sent = entry->serial;
    const bool exists = ksettle_item_object(entry->item);
    ksettle__buffer_puts(out, "data: ");
    sidecar_entry_put_record(entry, exists ? "added" : "missing", out);
    ksettle__buffer_puts(out, "\n\n");
}

static void put_next_change(events_reader *self, ksettle__buffer *out)
{
    assert(self->position >= self->events->log_start);
    const char *at = self->events->log.data + (self->position - self->events->log_start);
    log_header next;
    memcpy(&next, at, sizeof next);
    if (next.serial <= self->sent)
        ksettle__buffer_append(out, at + sizeof next, next.size);
    self->position += sizeof next + next.size;
}

/* Sends a summary at once if the gate's answer has changed, and soon if its reason may have. */
static void put_summary_if_due(events_reader *self, ksettle__buffer *out, uint64_t now_ms)
{
    sidecar_context *context = self->events->context;
    if (out->size > 0)
        self->summary_due_ms = KSETTLE__MIN(self->summary_due_ms, now_ms + SUMMARY_PAUSE_MS);
    const bool fresh = ksettle_gate_fresh(context->gate);
    const bool ready = fresh && ksettle_gate_is_open(context->gate, NULL, NULL, 0);
    if (now_ms < self->summary_due_ms && fresh == self->said_fresh && ready == self->said_ready)
        return;

    char why[SIDECAR_WHY_SIZE];
    self->said_fresh = fresh;
    self->said_ready = sidecar_is_ready(context, NULL, why);
    self->summary_due_ms = now_ms + HEARTBEAT_MS;
    if (!fresh)
        self->summary_due_ms = now_ms + STALE_SUMMARY_MS;
    put_event(out, json_pack("{ss sb sb sb ss sI sb}", "event", "summary", "synced",
                             ksettle__gate_synced(context->gate), "fresh", fresh, "ready",
                             self->said_ready, "message", why, "staleSeconds",
                             (json_int_t)(sidecar_stale_ms(context) / 1000), "logs",
                             context->opts.serve_logs));
}

static ksettle__response_step produce(ksettle__response *response, ksettle__buffer *out)
{
    events_reader *self = (events_reader *)response;
    const uint64_t now_ms = uv_now(self->events->context->loop);
    while (self->position < log_end(self->events) || self->sent != ALL_SENT) {
        if (out->size >= KSETTLE__PIECE_SIZE || out->failed)
            return KSETTLE__RESPONSE_MORE;
        if (self->position < log_end(self->events))
            put_next_change(self, out);
        else
            put_next_object(self, out);
    }
    if (self->wants_summaries) {
        put_summary_if_due(self, out, now_ms);
        response->wait_ms = self->summary_due_ms - now_ms;
        return KSETTLE__RESPONSE_WAIT;
    }
    /* Named, so that a browser's onmessage is spared it; a comment would be hidden altogether. */
    if (out->size == 0 && now_ms >= self->heartbeat_ms)
        ksettle__buffer_puts(out, "event: heartbeat\ndata: {\"event\":\"heartbeat\"}\n\n");
    if (out->size > 0)
        self->heartbeat_ms = now_ms + HEARTBEAT_MS;
    response->wait_ms = self->heartbeat_ms - now_ms;
    return KSETTLE__RESPONSE_WAIT;
}

static void release(ksettle__response *response)
{
    events_reader *self = (events_reader *)response;
    sidecar_walk_end(&self->walk);
    ksettle__ring_remove(&self->link);
    if (--self->events->context->event_readers == 0)
        ksettle__buffer_free(&self->events->log);
}

ksettle__response *sidecar_events_response(sidecar_events *events, bool summaries)
{
    events_reader *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base = (ksettle__response){.produce = produce,
                                     .release = release,
                                     .share = KSETTLE__SHARE_STREAM,
                                     .status = 200,
                                     .content_type = "text/event-stream",
                                     .header = "X-Accel-Buffering: no" /* for nginx */};
    self->events = events;
    self->wants_summaries = summaries;
    self->position = log_end(events);
    sidecar_walk_begin(&self->walk, &events->context->roster);
    self->walk.last_serial = ALL_SENT;
    ksettle__ring_append(&events->readers, &self->link);
    events->context->event_readers++;
    return &self->base;
}

/* A "deleted" record does not say whether its object is still a target, so a "missing" follows. */
static void put_missing(ksettle__buffer *out, const ksettle_item *item)
{
    json_t *record = ksettle_item_json(item);
    static const char *const of_object[] = {"uid", "resourceVersion", "generation", "counts",
                                            "status"};
    for (size_t i = 0; i < KSETTLE__COUNT(of_object); i++)
        json_object_del(record, of_object[i]);
    if (json_object_set_new(record, "event", json_string("missing")) != 0)
        out->failed = true;
    put_event(out, record);
}

static void append(ksettle__buffer *log, const ksettle_event *event, const sidecar_entry *entry)
{
    const size_t start = log->size;
    const ksettle_item *item = ksettle_event_item(event);
    log_header made = {.serial = ALL_SENT};
    if (entry)
        made.serial = entry->serial;
    ksettle__buffer_append(log, &made, sizeof made);
    put_event(log, ksettle_event_json(event));
    if (ksettle_event_get_type(event) == KSETTLE_EVENT_DELETED && ksettle_item_named(item))
        put_missing(log, item);
    if (log->failed)
        return;
    made.size = log->size - start - sizeof made;
    memcpy(log->data + start, &made, sizeof made);
}

void sidecar_events_take_event(sidecar_events *events, const ksettle_event *event,
                               const sidecar_entry *entry)
{
    if (ksettle__ring_empty(&events->readers))
        return;
    append(&events->log, event, entry);
    const bool lost = events->log.failed;
    const uint64_t end = log_end(events);
    uint64_t needed_from = end;
    KSETTLE__RING_EACH (link, &events->readers) {
        events_reader *each = KSETTLE__CONTAINER(link, events_reader, link);
        if (lost || end - each->position > LONGEST_LAG) {
            ksettle__response_abandon(&each->base);
        } else {
            needed_from = KSETTLE__MIN(needed_from, each->position);
            ksettle__response_wake(&each->base);
        }
    }
    /* Drop what all have read only once it is half of the log, so that each byte is moved about
     * once. */
    const size_t spent = (size_t)(needed_from - events->log_start);
    if (events->log.size > 0 && spent >= events->log.size / 2) {
        ksettle__buffer_consume(&events->log, spent);
        events->log_start = needed_from;
    }
}
