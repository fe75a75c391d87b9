/*
 * A single request, and its reply. A request is scheduled, looks its resource up if that is not
 * known, and makes a call. A failure that is safe to retry schedules it again. Once it has ended,
 * its task calls back and frees it; a cancel replaces that task with one that only frees it.
 */
#include "base/backoff.h"
#include "base/error.h"
#include "base/text.h"
#include "client/kube/message.h"
#include "client/runtime/call.h"
#include "client/runtime/client.h"
#include "client/runtime/reply.h"
#include "object/codec/packed.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_RETRIES = 5,
    FIRST_RETRY_MS = 100,
    LONGEST_RETRY_MS = 60000,
    LARGEST_REPLY_MIB = 128,
    MAX_WRITES_APART = 16,
};

struct ksettle_request {
    ksettle_client *client;
    ksettle__child child;
    ksettle__task task; /* makes the next attempt or, once it has ended, calls back */
    ksettle__lookup lookup;
    ksettle__call call;

    ksettle__message message;
    ksettle__buffer target;
    const char *accept;
    uint32_t timeout_ms;
    bool immediate;
    bool (*may_send)(void *arg);
    void *may_send_arg;
    void (*on_body)(const char *data, size_t size, void *arg);
    void *on_body_arg;

    const ksettle__resource *resource; /* of the last attempt; NULL for a path */
    bool just_discovered;
    uint32_t retries;
    ksettle_reply reply;
    ksettle_reply_cb on_reply;
    ksettle__resource_cb on_resolved; /* if set, the request ends once its resource is known */
    void *arg;
};

void ksettle__reply_clear(ksettle_reply *reply)
{
    ksettle_error_free(reply->error);
    ksettle__buffer_free(&reply->body);
    ksettle__buffer_free(&reply->warnings);
    ksettle_object_unref(reply->object);
    *reply = (ksettle_reply){0};
}

/* Puts the string that opens at `at` into `text`, and gives its end; NULL if it has none. */
static const char *unquote(const char *at, ksettle__buffer *text)
{
    ksettle__buffer_clear(text);
    for (at++; *at && *at != '"'; at++) {
        if (*at == '\\' && at[1])
            at++;
        ksettle__buffer_putc(text, *at);
    }
    if (!*at)
        return NULL;
    return at + 1;
}

/*
 * Takes the texts from Warning headers that have commas between them, and leaves bad ones out. Each
 * is `CODE AGENT "TEXT"`, perhaps with a quoted date. The API server's code is 299.
 */
static void set_warnings(ksettle_reply *reply, const char *headers)
{
    ksettle__buffer text = {0};
    ksettle__buffer_clear(&reply->warnings);
    for (const char *at = headers; at && *at;) {
        at += strspn(at, ", \t\r\n");
        bool wanted = ksettle__text_starts_with(at, "299 ");
        while (at && *(at += strcspn(at, ",\"")) == '"') {
            at = unquote(at, &text);
            if (wanted && at && text.size > 0 && !text.failed) {
                ksettle__text_make_plain(text.data);
                ksettle__buffer_append(&reply->warnings, text.data, strlen(text.data) + 1);
            }
            wanted = false;
        }
    }
    ksettle__buffer_free(&text);
}

const char *ksettle_reply_warning_at(const ksettle_reply *reply, size_t index)
{
    const ksettle__buffer *all = &reply->warnings;
    for (size_t at = 0; at < all->size; at += strlen(all->data + at) + 1) {
        if (index-- == 0)
            return all->data + at;
    }
    return NULL;
}

const ksettle_error *ksettle_reply_error(const ksettle_reply *reply)
{
    return reply->error;
}

int ksettle_reply_http_status(const ksettle_reply *reply)
{
    return reply->http_status;
}

const char *ksettle_reply_body(const ksettle_reply *reply, size_t *size)
{
    if (size)
        *size = reply->body.size;
    return ksettle__buffer_text(&reply->body);
}

json_t *ksettle_reply_json(const ksettle_reply *reply)
{
    if (reply->body.size == 0)
        return NULL;
    return ksettle__json_load(reply->body.data, reply->body.size);
}

const ksettle_object *ksettle_reply_object(ksettle_reply *reply)
{
    if (!reply->object && reply->body.size > 0 &&
        ksettle_object_parse(reply->body.data, reply->body.size, &reply->object, NULL))
        reply->object = NULL;
    return reply->object;
}

static ksettle_request *request_of(ksettle__call *call)
{
    return KSETTLE__CONTAINER(call, ksettle_request, call);
}

static void free_request(ksettle_request *request)
{
    ksettle__reply_clear(&request->reply);
    ksettle__buffer_free(&request->target);
    ksettle__message_free(&request->message);
    free(request);
}

static void call_back(ksettle__task *task)
{
    ksettle_request *request = KSETTLE__CONTAINER(task, ksettle_request, task);
    const ksettle_error *error = request->reply.error;
    if (request->on_resolved)
        request->on_resolved(request->resource, error, request->arg);
    else if (request->on_reply)
        request->on_reply(&request->reply, request->arg);
    else if (error && error->code != KSETTLE_ECANCELED)
        ksettle__log(&request->client->logger, KSETTLE_LOG_WARNING, "a %s request failed: %s",
                     request->message.method, error->message);
    ksettle__task_cancel(task); /* the callback may have cancelled the request */
    free_request(request);
}

static void stop(ksettle_request *request)
{
    ksettle__child_detach(&request->child);
    ksettle__lookup_cancel(&request->lookup);
    ksettle__call_cancel(&request->call);
}

/* Takes the error, which may be NULL. */
static void end(ksettle_request *request, ksettle_error *error)
{
    assert(request->task.run != call_back);
    stop(request);
    if (error) {
        ksettle__buffer_free(&request->reply.body);
        request->resource = NULL;
        request->reply.error = error;
        request->reply.http_status = error->http_status;
    }
    request->task.run = call_back;
    ksettle__task_post(&request->client->dispatcher, &request->task);
}

static void schedule(ksettle_request *request, uint64_t delay_ms)
{
    ksettle_client *client = request->client;
    const uint64_t now_ms = uv_now(client->loop);
    if (!request->message.reads && !request->immediate) {
        const uint64_t turn_ms = ksettle__bucket_take_ms(&client->writes, now_ms);
        delay_ms = KSETTLE__MAX(delay_ms, turn_ms);
    }
    ksettle__task_post_at(&client->dispatcher, &request->task, now_ms + delay_ms);
}

static bool deserves_retry(const ksettle_request *request, const ksettle_error *error,
                           bool was_sent)
{
    const bool harmless = !was_sent || request->message.reads;
    if (request->immediate || request->retries >= MAX_RETRIES ||
        error->retry_after_ms > LONGEST_RETRY_MS)
        return false;
    switch (error->code) {
    case KSETTLE_EBUSY:
        return true;
    case KSETTLE_ESERVER:
        return error->retry_after_ms > 0 && (harmless || request->message.repeatable);
    case KSETTLE_ECONNECT:
        return harmless;
    case KSETTLE_ETIMEDOUT: /* once, in case it went out on a pooled connection that had died */
        return harmless && request->retries == 0;
    default:
        return false;
    }
}

/* Takes the error. */
static void attempt_failed(ksettle_request *request, ksettle_error *error, bool was_sent)
{
    if (!deserves_retry(request, error, was_sent)) {
        end(request, error);
        return;
    }
    const uint32_t own_ms = ksettle__jitter_ms(
        ksettle__backoff_ms(FIRST_RETRY_MS, LONGEST_RETRY_MS, request->retries++),
        &request->client->random);
    ksettle__reply_clear(&request->reply);
    schedule(request, (uint64_t)error->retry_after_ms + own_ms);
    ksettle_error_free(error);
}

static bool may_send(ksettle__call *call)
{
    const ksettle_request *request = request_of(call);
    return !request->may_send || request->may_send(request->may_send_arg);
}

static void on_warnings(ksettle__call *call, const char *headers)
{
    set_warnings(&request_of(call)->reply, headers);
}

static int on_accepted(ksettle__call *call, const ksettle__head *head, ksettle_error **error)
{
    (void)error;
    ksettle_request *request = request_of(call);
    request->reply.http_status = head->status;
    if (request->on_body)
        request->on_body("", 0, request->on_body_arg);
    return 0;
}

static int on_data(ksettle__call *call, const char *data, size_t size, bool ends_message,
                   ksettle_error **error)
{
    (void)ends_message;
    ksettle_request *request = request_of(call);
    if (request->on_body) {
        request->on_body(data, size, request->on_body_arg);
        return 0;
    }
    ksettle__buffer *body = &request->reply.body;
    if (body->size + size > (size_t)LARGEST_REPLY_MIB << 20)
        return KSETTLE__FAIL(error, KSETTLE_ELIMIT, "the reply is larger than %d MiB",
                             LARGEST_REPLY_MIB);
    if (!ksettle__buffer_append(body, data, size))
        return KSETTLE__NOMEM(error);
    return 0;
}

/* A 404 about an object names it. One about a path is plain text, or has these fixed words. */
static bool may_have_moved(const ksettle__resource *resource, const ksettle_error *error)
{
    static const ksettle__catalog built_in;
    return resource && error->code == KSETTLE_ENOTFOUND &&
           (!*error->reason ||
            strcmp(error->message, "the server could not find the requested resource") == 0) &&
           !ksettle__catalog_find(&built_in, resource->name);
}

static void on_call_end(ksettle__call *call, ksettle_error *error)
{
    ksettle_request *request = request_of(call);
    if (!error) {
        end(request, NULL);
    } else if (!request->just_discovered && may_have_moved(request->resource, error)) {
        ksettle_error_free(error);
        ksettle__lookup_start(request->client, &request->lookup, request->message.resource);
    } else {
        attempt_failed(request, error, true);
    }
}

static void send_to(ksettle_request *request, const ksettle__resource *resource)
{
    const ksettle__message *message = &request->message;
    request->resource = resource;
    if (request->on_resolved) {
        end(request, NULL);
        return;
    }
    if (!ksettle__message_target(message, resource, &request->target)) {
        end(request, ksettle__error_nomem());
        return;
    }
    /*
     * libcurl reports a stream that a GOAWAY refused as it does a break, so what must not be sent
     * twice avoids HTTP/2, and is paced to bound the connections that this takes. Other writes
     * avoid it while they are few: libcurl visits every stream of a connection for each frame.
     */
    const bool apart = !message->repeatable || (!message->reads && !request->immediate &&
                                                request->client->turns_taken < MAX_WRITES_APART);
    const ksettle__call_opts opts = {
        .transfer.method = message->method,
        .transfer.target = request->target.data,
        .transfer.body = message->body.data,
        .transfer.body_size = message->body.size,
        .transfer.gzip = message->reads && request->client->compress && !request->on_body,
        .transfer.replayable = message->repeatable,
        .transfer.head_timeout_ms = request->timeout_ms,
        .transfer.idle_timeout_ms = request->on_body ? 0 : request->timeout_ms,
        .accept = request->accept,
        .content_type = message->content_type,
        .transfer.unshared = apart,
        .paced = apart,
    };
    ksettle__call_start(&request->call, &opts);
}

static void on_looked_up(ksettle__lookup *lookup, const ksettle__resource *resource,
                         ksettle_error *error)
{
    ksettle_request *request = KSETTLE__CONTAINER(lookup, ksettle_request, lookup);
    request->just_discovered = resource != NULL;
    if (resource)
        send_to(request, resource);
    else
        attempt_failed(request, error, false);
}

static void attempt(ksettle__task *task)
{
    ksettle_request *request = KSETTLE__CONTAINER(task, ksettle_request, task);
    const char *spelling = request->message.resource;
    const ksettle__resource *resource = ksettle__resource_find(request->client, spelling);
    if (spelling && !resource)
        ksettle__lookup_start(request->client, &request->lookup, spelling);
    else
        send_to(request, resource);
}

static void close_with_client(ksettle__child *child)
{
    end(KSETTLE__CONTAINER(child, ksettle_request, child),
        ksettle__error_new(KSETTLE_ECANCELED, "the client was closed"));
}

int ksettle_request_start(ksettle_client *client, const ksettle_request_opts *given,
                          ksettle_request **out, ksettle_error **error)
{
    static const ksettle__call_handler handler = {.may_send = may_send,
                                                  .on_warnings = on_warnings,
                                                  .on_accepted = on_accepted,
                                                  .on_data = on_data,
                                                  .on_end = on_call_end};
    ksettle_request_opts opts;
    if (out)
        *out = NULL;
    int rc = ksettle__options_read(&opts, sizeof opts, given, error);
    if (rc)
        return rc;
    ksettle_request *request = calloc(1, sizeof *request);
    if (!request)
        return KSETTLE__NOMEM(error);
    if ((rc = ksettle__message_init(&request->message, &opts, ksettle_client_namespace(client),
                                    client->name, error)) ||
        (rc = ksettle__child_attach(client, &request->child, close_with_client, error))) {
        free_request(request);
        return rc;
    }
    request->client = client;
    request->accept = "Accept: application/json, */*"; /* logs are plain text */
    request->timeout_ms = opts.timeout_ms ? opts.timeout_ms : client->request_timeout_ms;
    request->immediate = opts.immediate;
    request->on_reply = opts.on_reply;
    request->arg = opts.arg;
    ksettle__task_init(&request->task, attempt);
    ksettle__lookup_init(&request->lookup, on_looked_up);
    ksettle__call_init(&request->call, client, &handler);
    schedule(request, 0);
    if (out)
        *out = request;
    return 0;
}

int ksettle__resource_resolve(ksettle_client *client, const char *name,
                              ksettle__resource_cb on_resolved, void *arg, ksettle_request **out,
                              ksettle_error **error)
{
    const ksettle_request_opts *opts =
        KSETTLE_OPTS(ksettle_request_opts, .verb = KSETTLE_LIST_PAGE, .resource = name,
                     .ns = KSETTLE_ALL_NAMESPACES, .immediate = true, .arg = arg);
    if (out)
        *out = NULL;
    if (!on_resolved)
        return KSETTLE__FAIL(error, KSETTLE_EINVAL, "a lookup needs a callback");
    ksettle_request *request;
    const int rc = ksettle_request_start(client, opts, &request, error);
    if (request)
        request->on_resolved = on_resolved;
    if (out)
        *out = request;
    return rc;
}

static void on_retired(ksettle__task *task)
{
    free_request(KSETTLE__CONTAINER(task, ksettle_request, task));
}

void ksettle_request_cancel(ksettle_request *request)
{
    if (!request)
        return;
    stop(request);
    ksettle__task_retire(&request->client->dispatcher, &request->task, on_retired);
}

void ksettle__request_accept(ksettle_request *request, const char *header)
{
    request->accept = header;
}

void ksettle__request_allow_repeat(ksettle_request *request)
{
    request->message.repeatable = true;
}

void ksettle__request_stream(ksettle_request *request,
                             void (*on_body)(const char *data, size_t size, void *arg), void *arg)
{
    request->on_body = on_body;
    request->on_body_arg = arg;
    request->immediate = true;
}

void ksettle__request_guard(ksettle_request *request, bool (*guard)(void *arg), void *arg)
{
    request->may_send = guard;
    request->may_send_arg = arg;
}
