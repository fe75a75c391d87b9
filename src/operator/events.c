/*
 * Sends a controller's Events in the background, folding repeats into a count.
 *
 * Each distinct Event is an item in a queue. While the server lacks its count, it is due at the end
 * of a pause that doubles with each write. Once the server has it, it is due to be forgotten, and
 * only its digest is kept: a repeat brings the texts again.
 */
#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "base/time.h"
#include "operator/controller.h"
#include "operator/run/compare.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_EVENTS = 4096,
    MAX_REQUESTS = 4,
    MAX_ATTEMPTS = 5,
    FIRST_PAUSE_MS = 1000, /* between the writes of one Event, doubling */
    MAX_PAUSE_MS = 5 * 60 * 1000,
    MEMORY_MS = 10 * 60 * 1000, /* a repeat that comes later is a new Event */
};

/* The texts that tell one Event from another. */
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

typedef struct recorded_event {
    ksettle__queue_item work; /* named by `digest` */
    ksettle__ring link;
    ksettle_controller *controller;
    ksettle_request *request;
    const char **texts; /* NULL while the server has its count */
    char digest[17];
    uint64_t id;
    int64_t first_time;
    int64_t last_time;
    uint64_t paused_until_ms;
    uint32_t count;
    uint32_t count_sending;
    uint32_t count_sent;
    uint32_t writes;
} recorded_event;

void ksettle__events_init(ksettle_controller *controller)
{
    controller->events.queue = (ksettle__queue){.max_running = MAX_REQUESTS,
                                                .retry_first_ms = FIRST_PAUSE_MS,
                                                .retry_max_ms = MAX_PAUSE_MS};
    ksettle__ring_init(&controller->events.all);
}

static void forget(ksettle_controller *controller, recorded_event *event)
{
    assert(!event->request);
    controller->events.unsent -= event->count != event->count_sent;
    ksettle__queue_remove(&controller->events.queue, &event->work);
    ksettle__ring_remove(&event->link);
    free(event->texts);
    free(event);
}

void ksettle__events_free(ksettle_controller *controller)
{
    KSETTLE__RING_EACH (node, &controller->events.all)
        forget(controller, KSETTLE__CONTAINER(node, recorded_event, link));
    ksettle__queue_free(&controller->events.queue);
}

/* NULL without memory. */
static recorded_event *find_or_add(ksettle_controller *controller, const char *const *texts)
{
    ksettle__queue *queue = &controller->events.queue;
    recorded_event model = {.controller = controller};
    ksettle__text_format(model.digest, sizeof model.digest, "%016" PRIx64,
                         ksettle__digest_texts(texts));
    ksettle__queue_item *known = ksettle__queue_find(queue, "", model.digest);
    if (known)
        return KSETTLE__CONTAINER(known, recorded_event, work);

    KSETTLE__RING_EACH (node, &controller->events.all) {
        recorded_event *oldest = KSETTLE__CONTAINER(node, recorded_event, link);
        if (queue->keys.count < MAX_EVENTS)
            break;
        if (!oldest->work.running)
            forget(controller, oldest);
    }
    recorded_event *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = model;
    event->work = (ksettle__queue_item){.ns = "", .name = event->digest};
    event->id = ksettle__random_next(ksettle__client_random(controller->client));
    ksettle__ring_init(&event->link);
    if (ksettle__queue_insert(queue, &event->work))
        return event;
    free(event);
    return NULL;
}

static void schedule(recorded_event *event)
{
    ksettle_controller *controller = event->controller;
    uint64_t due_ms = ksettle__controller_now_ms(controller);
    if (event->count == event->count_sent)
        due_ms += MEMORY_MS;
    else if (controller->state == KSETTLE__CONTROLLER_RUNNING)
        due_ms = KSETTLE__MAX(due_ms, event->paused_until_ms);
    ksettle__queue_add(&controller->events.queue, &event->work, due_ms);
}

bool ksettle__events_add(ksettle_controller *controller, const ksettle_object *object,
                         ksettle_severity severity, const char *reason, const char *message)
{
    const char *type = severity == KSETTLE_SEVERITY_WARNING ? "Warning" : "Normal";
    const char **texts = ksettle__list_copy(
        KSETTLE_LIST(ksettle_object_api_version(object), ksettle_object_kind(object),
                     ksettle_object_namespace(object), ksettle_object_name(object),
                     ksettle_object_uid(object), type, reason, message));
    recorded_event *event = NULL;
    if (!texts || !(event = find_or_add(controller, texts))) {
        free(texts);
        return false;
    }
    free(event->texts);
    event->texts = texts;
    event->last_time = ksettle__timestamp_now_us() / 1000000;
    if (event->count == 0)
        event->first_time = event->last_time;
    if (event->count < INT32_MAX)
        controller->events.unsent += event->count++ == event->count_sent;
    ksettle__ring_remove(&event->link);
    ksettle__ring_append(&controller->events.all, &event->link);
    if (!event->work.running)
        schedule(event);
    return true;
}

/* A write has ended. `error` is NULL if it succeeded. */
static void finish(recorded_event *event, const ksettle_error *error)
{
    ksettle_controller *controller = event->controller;
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    assert(event->work.running && event->count_sending > event->count_sent);
    event->request = NULL;
    if (error) {
        const bool refused = error->http_status / 100 == 4 && error->code != KSETTLE_EBUSY;
        if (!refused && event->work.failures + 1 < MAX_ATTEMPTS &&
            controller->state == KSETTLE__CONTROLLER_RUNNING) {
            ksettle__queue_finish(&controller->events.queue, &event->work, KSETTLE__FAILED, now_ms);
            return;
        }
        ksettle__run_context_log(&controller->context, event->texts[NAMESPACE], event->texts[NAME],
                                 KSETTLE_LOG_WARNING, "cannot record the Event %s: %s",
                                 event->texts[REASON], error->message);
    }
    event->count_sent = event->count_sending;
    if (event->count == event->count_sent) {
        controller->events.unsent--;
        free(event->texts);
        event->texts = NULL;
    }
    event->paused_until_ms =
        now_ms + ksettle__backoff_ms(FIRST_PAUSE_MS, MAX_PAUSE_MS, event->writes++);
    schedule(event);
    ksettle__queue_finish(&controller->events.queue, &event->work, KSETTLE__SUCCEEDED, now_ms);
}

static bool is_first_write(const recorded_event *event)
{
    return event->writes == 0 && event->work.failures == 0;
}

static void on_reply(ksettle_reply *reply, void *arg)
{
    recorded_event *event = arg;
    const ksettle_error *error = ksettle_reply_error(reply);
    if (error && error->code == KSETTLE_ECONFLICT && is_first_write(event))
        error = NULL; /* it was sent twice */
    finish(event, error);
    ksettle__controller_wake(event->controller);
}

static json_t *body_of(const recorded_event *event)
{
    const char *const *texts = event->texts;
    const char *component = event->controller->context.name;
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

static bool may_send(void *controller)
{
    return ksettle__controller_may_act(controller);
}

/* A create costs the server least. An apply raises the count, or revives an Event that expired. */
static int send_event(recorded_event *event, ksettle_error **error)
{
    ksettle_controller *controller = event->controller;
    json_t *body = body_of(event);
    if (!body)
        return KSETTLE__NOMEM(error);
    ksettle_verb verb = KSETTLE_APPLY;
    if (is_first_write(event))
        verb = KSETTLE_CREATE;
    const int rc = ksettle_request_start(
        controller->client,
        KSETTLE_OPTS(ksettle_request_opts, .verb = verb, .body = body, .force = true,
                     .field_manager = controller->context.name, .on_reply = on_reply, .arg = event),
        &event->request, error);
    json_decref(body);
    if (rc != 0)
        return rc;
    ksettle__request_allow_repeat(event->request);
    ksettle__request_guard(event->request, may_send, controller);
    controller->context.stats.event_writes++;
    return 0;
}

uint64_t ksettle__events_next_ms(const ksettle_controller *controller)
{
    if (!ksettle__controller_may_act(controller))
        return KSETTLE__NEVER;
    return ksettle__queue_next_ms(&controller->events.queue);
}

bool ksettle__events_step(ksettle_controller *controller)
{
    const uint64_t now_ms = ksettle__controller_now_ms(controller);
    if (ksettle__events_next_ms(controller) > now_ms)
        return false;
    uint64_t waited_ms;
    ksettle__queue_item *work = ksettle__queue_take(&controller->events.queue, now_ms, &waited_ms);
    recorded_event *event = KSETTLE__CONTAINER(work, recorded_event, work);
    if (event->count == event->count_sent) {
        ksettle__queue_finish(&controller->events.queue, work, KSETTLE__SUCCEEDED, now_ms);
        forget(controller, event);
        return true;
    }
    event->count_sending = event->count;
    ksettle_error *error = NULL;
    if (send_event(event, &error) != 0)
        finish(event, error);
    ksettle_error_free(error);
    return true;
}

void ksettle__events_flush(ksettle_controller *controller)
{
    assert(controller->state == KSETTLE__CONTROLLER_STOPPING);
    KSETTLE__RING_EACH (node, &controller->events.all) {
        recorded_event *event = KSETTLE__CONTAINER(node, recorded_event, link);
        if (!event->work.running)
            schedule(event);
    }
}

bool ksettle__events_busy(const ksettle_controller *controller)
{
    return controller->events.queue.running > 0 ||
           (controller->events.unsent > 0 && ksettle__controller_may_act(controller));
}

void ksettle__events_cancel(ksettle_controller *controller)
{
    static const ksettle_error cancelled = {.code = KSETTLE_ECANCELED,
                                            .message = "the request was cancelled"};
    KSETTLE__RING_EACH (node, &controller->events.all) {
        recorded_event *event = KSETTLE__CONTAINER(node, recorded_event, link);
        if (event->request) {
            ksettle_request_cancel(event->request);
            finish(event, &cancelled);
        }
    }
}
