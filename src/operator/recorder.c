#include "operator/recorder.h"

#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "client/runtime/child.h"
#include "operator/run/compare.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_ENTRIES = 4096,
    MAX_REQUESTS = 4,
    MAX_ATTEMPTS = 5,
    FIRST_PAUSE_MS = 1000, /* between the writes of one Event, doubling */
    MAX_PAUSE_MS = 5 * 60 * 1000,
    MEMORY_MS = 10 * 60 * 1000, /* a repeat that comes later is a new Event */
};

enum {
    API_VERSION,
    KIND,
    NAMESPACE,
    NAME,
    UID,
    TYPE,
    REASON,
    MESSAGE
};

typedef struct entry {
    ksettle__work work; /* named by `digest` */
    ksettle__ring link;
    ksettle__recorder *recorder;
    ksettle_request *request;
    const char **texts;
    char digest[17];
    uint64_t id;
    int64_t first_time;
    int64_t last_time;
    uint64_t paused_until_ms;
    uint32_t count;
    uint32_t count_sending;
    uint32_t count_sent;
    uint32_t writes;
} entry;

void ksettle__recorder_init(ksettle__recorder *recorder, ksettle_client *client,
                            const char *component, const ksettle__recorder_host *host)
{
    *recorder = (ksettle__recorder){
        .host = host,
        .client = client,
        .component = component,
        .queue = {.max_running = MAX_REQUESTS,
                  .retry_first_ms = FIRST_PAUSE_MS,
                  .retry_max_ms = MAX_PAUSE_MS},
    };
    ksettle__ring_init(&recorder->entries);
}

static uint64_t clock_ms(const ksettle__recorder *recorder)
{
    return uv_now(ksettle_client_loop(recorder->client));
}

static void forget(ksettle__recorder *recorder, entry *event)
{
    recorder->unsent -= event->count != event->count_sent;
    ksettle__queue_remove(&recorder->queue, &event->work);
    ksettle__ring_remove(&event->link);
    free(event->texts);
    free(event);
}

static void make_room(ksettle__recorder *recorder)
{
    KSETTLE__RING_EACH (node, &recorder->entries) {
        entry *event = KSETTLE__CONTAINER(node, entry, link);
        if (recorder->queue.keys.count < MAX_ENTRIES)
            return;
        if (!event->work.running)
            forget(recorder, event);
    }
}

static entry *entry_for(ksettle__recorder *recorder, const char *const *texts)
{
    entry model = {.recorder = recorder};
    ksettle__text_format(model.digest, sizeof model.digest, "%016" PRIx64,
                         ksettle__digest_texts(texts));
    ksettle__work *known = ksettle__queue_find(&recorder->queue, "", model.digest);
    if (known)
        return KSETTLE__CONTAINER(known, entry, work);

    make_room(recorder);
    entry *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = model;
    event->work = (ksettle__work){.ns = "", .name = event->digest};
    event->id = ksettle__random_next(ksettle__client_random(recorder->client));
    ksettle__ring_init(&event->link);
    event->texts = ksettle__list_copy(texts);
    if (event->texts && ksettle__queue_insert(&recorder->queue, &event->work))
        return event;
    free(event->texts);
    free(event);
    return NULL;
}

static void schedule(entry *event)
{
    const uint64_t now_ms = clock_ms(event->recorder);
    uint64_t due_ms =
        event->recorder->hurried ? now_ms : KSETTLE__MAX(now_ms, event->paused_until_ms);
    if (event->count == event->count_sent)
        due_ms = now_ms + MEMORY_MS;
    ksettle__queue_add(&event->recorder->queue, &event->work, due_ms);
}

bool ksettle__recorder_add(ksettle__recorder *recorder, const ksettle_object *object,
                           const char *type, const char *reason, const char *message)
{
    entry *event = entry_for(
        recorder, KSETTLE_LIST(ksettle_object_api_version(object), ksettle_object_kind(object),
                               ksettle_object_namespace(object), ksettle_object_name(object),
                               ksettle_object_uid(object), type, reason, message));
    if (!event)
        return false;
    event->last_time = ksettle__timestamp_now_us() / 1000000;
    if (event->count == 0)
        event->first_time = event->last_time;
    if (event->count < INT32_MAX)
        recorder->unsent += event->count++ == event->count_sent;
    ksettle__ring_remove(&event->link);
    ksettle__ring_append(&recorder->entries, &event->link);
    if (!event->work.running)
        schedule(event);
    return true;
}

static bool is_worth_retrying(const entry *event, const ksettle_error *error)
{
    const bool refused = error->http_status / 100 == 4 && error->code != KSETTLE_EBUSY;
    return !refused && event->work.failures + 1 < MAX_ATTEMPTS && !event->recorder->hurried;
}

static void finish(entry *event, const ksettle_error *error)
{
    ksettle__recorder *recorder = event->recorder;
    const uint64_t now_ms = clock_ms(recorder);
    if (error && is_worth_retrying(event, error)) {
        ksettle__queue_finish(&recorder->queue, &event->work, KSETTLE__FAILED, now_ms);
        return;
    }
    if (error)
        recorder->host->on_lost(recorder, event->texts[NAMESPACE], event->texts[NAME],
                                event->texts[REASON], error);
    event->count_sent = event->count_sending;
    recorder->unsent -= event->count == event->count_sent;
    event->paused_until_ms =
        now_ms + ksettle__backoff_ms(FIRST_PAUSE_MS, MAX_PAUSE_MS, event->writes++);
    schedule(event);
    ksettle__queue_finish(&recorder->queue, &event->work, KSETTLE__SUCCEEDED, now_ms);
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    entry *event = arg;
    ksettle__recorder *recorder = event->recorder;
    event->request = NULL;
    finish(event, ksettle_reply_error(reply));
    recorder->host->on_answered(recorder);
}

static json_t *body_of(const entry *event)
{
    const char *const *texts = event->texts;
    const char *component = event->recorder->component;
    char first[KSETTLE__TIMESTAMP_SIZE];
    char last[KSETTLE__TIMESTAMP_SIZE];
    char stem[200];
    ksettle__timestamp_format(first, event->first_time);
    ksettle__timestamp_format(last, event->last_time);
    ksettle__text_format(stem, sizeof stem, "%s", texts[NAME]);
    json_t *about = json_pack("{s:s, s:s, s:s, s:s, s:s}", "apiVersion", texts[API_VERSION], "kind",
                              texts[KIND], "namespace", texts[NAMESPACE], "name", texts[NAME],
                              "uid", texts[UID]);
    json_t *metadata = json_pack("{s:o, s:s}", "name", json_sprintf("%s.%" PRIx64, stem, event->id),
                                 "namespace", *texts[NAMESPACE] ? texts[NAMESPACE] : "default");
    return json_pack("{s:s, s:s, s:o, s:o, s:s, s:s, s:s, s:{s:s}, s:s, s:s, s:s, s:I}",
                     "apiVersion", "v1", "kind", "Event", "metadata", metadata, "involvedObject",
                     about, "type", texts[TYPE], "reason", texts[REASON], "message", texts[MESSAGE],
                     "source", "component", component, "reportingComponent", component,
                     "firstTimestamp", first, "lastTimestamp", last, "count",
                     (json_int_t)event->count);
}

static bool may_send(void *arg)
{
    const ksettle__recorder *recorder = arg;
    return recorder->host->may_send(recorder);
}

/* An apply creates the Event, raises its count or revives it once expired, and may be resent. */
static int send_event(entry *event, ksettle_error **error)
{
    ksettle__recorder *recorder = event->recorder;
    json_t *body = body_of(event);
    if (!body)
        return KSETTLE__NOMEM(error);
    const int rc = ksettle_request_start(
        recorder->client,
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_APPLY, .body = body, .force = true,
                     .field_manager = recorder->component, .on_reply = on_reply, .arg = event),
        &event->request, error);
    json_decref(body);
    if (rc != 0)
        return rc;
    ksettle__request_guard(event->request, may_send, recorder);
    recorder->host->on_sent(recorder);
    return 0;
}

bool ksettle__recorder_step(ksettle__recorder *recorder)
{
    const uint64_t now_ms = clock_ms(recorder);
    if (ksettle__recorder_next_ms(recorder) > now_ms)
        return false;
    uint64_t waited_ms;
    ksettle__work *work = ksettle__queue_take(&recorder->queue, now_ms, &waited_ms);
    entry *event = KSETTLE__CONTAINER(work, entry, work);
    if (event->count == event->count_sent) {
        ksettle__queue_finish(&recorder->queue, work, KSETTLE__SUCCEEDED, now_ms);
        forget(recorder, event);
        return true;
    }
    event->count_sending = event->count;
    ksettle_error *error = NULL;
    if (send_event(event, &error) != 0)
        finish(event, error);
    ksettle_error_free(error);
    return true;
}

uint64_t ksettle__recorder_next_ms(const ksettle__recorder *recorder)
{
    if (!recorder->host->may_send(recorder))
        return KSETTLE__NEVER;
    return ksettle__queue_next_ms(&recorder->queue);
}

void ksettle__recorder_hurry(ksettle__recorder *recorder)
{
    recorder->hurried = true;
    KSETTLE__RING_EACH (node, &recorder->entries) {
        entry *event = KSETTLE__CONTAINER(node, entry, link);
        if (!event->work.running)
            schedule(event);
    }
}

bool ksettle__recorder_busy(const ksettle__recorder *recorder)
{
    return recorder->queue.running > 0 ||
           (recorder->unsent > 0 && recorder->host->may_send(recorder));
}

void ksettle__recorder_cancel(ksettle__recorder *recorder)
{
    static const ksettle_error cancelled = {.code = KSETTLE_ECANCELED,
                                            .message = "the request was cancelled"};
    KSETTLE__RING_EACH (node, &recorder->entries) {
        entry *event = KSETTLE__CONTAINER(node, entry, link);
        if (!event->request)
            continue;
        ksettle_request_cancel(event->request);
        event->request = NULL;
        if (!recorder->closed)
            finish(event, &cancelled);
    }
}

void ksettle__recorder_free(ksettle__recorder *recorder)
{
    KSETTLE__RING_EACH (node, &recorder->entries)
        forget(recorder, KSETTLE__CONTAINER(node, entry, link));
    ksettle__queue_free(&recorder->queue);
}
