#include "client/runtime/source.h"

#include "base/error.h"
#include "base/text.h"
#include "client/kube/url.h"
#include "client/runtime/client.h"

#include <stdlib.h>
#include <string.h>

#define JSON "application/json"
#define PROTOBUF "application/vnd.kubernetes.protobuf"
#define METADATA ";g=meta.k8s.io;v=v1;as=PartialObjectMetadata"

enum {
    /* Reading stops while this much waits for the callbacks. */
    MOST_WAITING = 512,
    MOST_WAITING_BYTES = 8 * 1024 * 1024,
    /* A generous bound on what a watch adds to its target once its transport is chosen. */
    WATCH_PARAMS_SIZE = 128,
};

static ksettle__source *source_of(ksettle__call *call)
{
    return KSETTLE__CONTAINER(call, ksettle__source, call);
}

static uint64_t now_ms(ksettle__source *source)
{
    ksettle__clock *clock = &source->client->dispatcher.clock;
    ksettle__clock_now(clock, source->client->loop);
    if (source->held_until_ms != clock->held_until_ms) {
        source->held_until_ms = clock->held_until_ms;
        ksettle__reflector_held_up(&source->mirror.reflector, clock->held_from_ms,
                                   clock->held_until_ms);
    }
    return clock->now_ms;
}

static void set_paused(ksettle__source *source, bool paused)
{
    if (source->paused != paused)
        ksettle__call_pause(&source->call, paused);
    source->paused = paused;
}

static void notify(ksettle__source *source)
{
    ksettle__task_post(&source->client->dispatcher, source->on_input);
}

static int on_accepted(ksettle__call *call, const ksettle__head *head, ksettle_error **error)
{
    ksettle__source *source = source_of(call);
    source->removal_suspected = false;
    notify(source); /* the deadline has changed */
    return ksettle__mirror_opened(&source->mirror, now_ms(source), source->decoder,
                                  ksettle__text_starts_with(head->content_type, PROTOBUF), error);
}

static int on_data(ksettle__call *call, const char *data, size_t size, bool ends_message,
                   ksettle_error **error)
{
    ksettle__source *source = source_of(call);
    const int rc =
        ksettle__mirror_received(&source->mirror, now_ms(source), data, size, ends_message, error);
    source->waiting_bytes += size;
    if (source->mirror.inbox.count >= MOST_WAITING ||
        (source->waiting_bytes >= MOST_WAITING_BYTES && call->opts.transfer.pausable))
        set_paused(source, true);
    notify(source);
    return rc;
}

static void on_pong(ksettle__call *call)
{
    ksettle__source *source = source_of(call);
    ksettle__mirror_heard(&source->mirror, now_ms(source));
    notify(source); /* it may have come too late */
}

/* Takes the error. */
static void end_attempt(ksettle__source *source, ksettle_error *error)
{
    const ksettle_resource *resource = source->scope.resource;
    const bool listing = source->mirror.reflector.phase == KSETTLE__PHASE_LIST;
    if (error && error->code == KSETTLE_ENOTFOUND && listing)
        source->resource_gone = true;
    /* The server's own words name the resource, unless it is one that cannot be listed. */
    if (error && (!*error->reason || strcmp(error->reason, "MethodNotAllowed") == 0) &&
        error->code != KSETTLE_ENOKIND)
        ksettle__error_prefix(&error, "cannot %s %s", listing ? "list" : "watch", resource->plural);
    ksettle__mirror_ended(&source->mirror, now_ms(source), error);
    ksettle_error_free(error);
    notify(source);
}

static void on_call_end(ksettle__call *call, ksettle_error *error)
{
    end_attempt(source_of(call), error);
}

static const char *accept_header(const ksettle__source *source, bool listing, bool metadata_will_do)
{
    const bool protobuf =
        !source->client->json_only && ksettle__decoder_takes_protobuf(source->decoder);
    if (source->scope.detail != KSETTLE_DETAIL_METADATA && !metadata_will_do)
        return protobuf ? "Accept: " PROTOBUF "," JSON : "Accept: " JSON;
    if (listing)
        return protobuf ? "Accept: " PROTOBUF METADATA "List," JSON METADATA "List," JSON
                        : "Accept: " JSON METADATA "List," JSON;
    return protobuf ? "Accept: " PROTOBUF METADATA "," JSON METADATA "," JSON
                    : "Accept: " JSON METADATA "," JSON;
}

static void write_selection(const ksettle__scope *scope, ksettle__buffer *target)
{
    ksettle__buffer_clear(target);
    ksettle__url_collection(target, scope->resource, scope->ns);
    ksettle__url_param(target, "labelSelector", scope->label_selector);
    ksettle__url_param(target, "fieldSelector", scope->field_selector);
}

static void send_attempt(ksettle__source *source)
{
    const ksettle__attempt *attempt = &source->mirror.reflector.attempt;
    const bool listing = attempt->phase == KSETTLE__PHASE_LIST;
    ksettle__buffer *target = &source->target;
    write_selection(&source->scope, target);
    if (listing) {
        if (attempt->page_size > 0)
            ksettle__url_param_number(target, "limit", attempt->page_size);
        ksettle__url_param(target, "continue", attempt->continue_token);
    } else {
        ksettle__url_param(target, "watch", "true");
        ksettle__url_param(target, "allowWatchBookmarks", "true");
        ksettle__url_param(target, "resourceVersion", attempt->version);
        ksettle__url_param_number(target, "timeoutSeconds", attempt->timeout_seconds);
    }
    if (target->failed) {
        end_attempt(source, ksettle__error_nomem());
        return;
    }
    /* A page is small enough to take whole. */
    const bool pausable = listing ? attempt->page_size == 0 : !source->scope.shares_connection;
    const ksettle__call_opts opts = {
        .transfer.method = "GET",
        .transfer.target = target->data,
        .transfer.websocket = attempt->websocket,
        .transfer.gzip = listing && source->client->compress,
        .transfer.pausable = pausable,
        .transfer.replayable = true,
        .transfer.head_timeout_ms = attempt->head_timeout_ms,
        .transfer.idle_timeout_ms = attempt->idle_timeout_ms,
        .accept = accept_header(source, listing, false),
        .paced = source->scope.shares_connection,
    };
    ksettle__call_start(&source->call, &opts);
}

static ksettle__source *source_of_read(ksettle__call *call)
{
    return KSETTLE__CONTAINER(call, ksettle__source, read);
}

static int on_read_accepted(ksettle__call *call, const ksettle__head *head, ksettle_error **error)
{
    ksettle__source *source = source_of_read(call);
    return ksettle__mirror_read_opened(&source->mirror, source->decoder,
                                       ksettle__text_starts_with(head->content_type, PROTOBUF),
                                       error);
}

static int on_read_data(ksettle__call *call, const char *data, size_t size, bool ends_message,
                        ksettle_error **error)
{
    (void)ends_message;
    return ksettle__mirror_read_received(&source_of_read(call)->mirror, data, size, error);
}

static void on_read_end(ksettle__call *call, ksettle_error *error)
{
    ksettle__source *source = source_of_read(call);
    source->reading = false;
    ksettle__mirror_read_ended(&source->mirror, now_ms(source), error);
    ksettle_error_free(error);
    notify(source);
}

static void send_read(ksettle__source *source)
{
    ksettle__buffer *target = &source->read_target;
    write_selection(&source->scope, target);
    ksettle__url_param_number(target, "limit", KSETTLE__PAGE_SIZE);
    ksettle__url_param(target, "continue",
                       ksettle__buffer_text(&source->mirror.confirmation.continue_token));
    if (target->failed) {
        on_read_end(&source->read, ksettle__error_nomem());
        return;
    }
    const ksettle__call_opts opts = {
        .transfer.method = "GET",
        .transfer.target = target->data,
        .transfer.gzip = source->client->compress,
        .transfer.replayable = true,
        .transfer.head_timeout_ms = source->client->request_timeout_ms,
        .transfer.idle_timeout_ms = source->client->request_timeout_ms,
        .accept = accept_header(source, true, !source->scope.sieve.keeps),
        .paced = source->scope.shares_connection,
    };
    source->reading = true;
    ksettle__call_start(&source->read, &opts);
}

static bool use_resource(ksettle__source *source, const ksettle_resource *resource)
{
    ksettle__decoder *decoder =
        ksettle__decoder_new(resource->api_version, resource->kind, source->scope.detail);
    if (!decoder)
        return false;
    ksettle__decoder_release(source->decoder);
    source->decoder = decoder;
    source->scope.resource = resource;
    return true;
}

static bool is_served_in_another_version(const ksettle__source *source)
{
    const ksettle_resource *old = source->scope.resource;
    char spelling[512];
    ksettle__text_format(spelling, sizeof spelling, "%s.%s", old->plural, old->group);
    const ksettle_resource *other = ksettle_resource_find(source->client, spelling);
    return other && other->namespaced == old->namespaced;
}

/*
 * A definition takes its objects with it. But a balancer may answer 404 while a server restarts,
 * and that server's discovery is then incomplete for a moment. So both are asked once more.
 */
static void weigh_removal(ksettle__source *source)
{
    if (source->removal_suspected)
        ksettle__mirror_empty(&source->mirror);
    else
        source->resource_gone = false;
    source->removal_suspected = true;
}

/* A definition that was deleted may come back with another version. */
static void on_looked_up(ksettle__lookup *lookup, const ksettle_resource *resource,
                         ksettle_error *error)
{
    ksettle__source *source = KSETTLE__CONTAINER(lookup, ksettle__source, lookup);
    const ksettle_resource *old = source->scope.resource;
    if (resource && resource->namespaced != old->namespaced)
        error = ksettle__error_new(KSETTLE_ENOKIND, "the scope of %s has changed", old->name);
    else if (resource && resource != old && !use_resource(source, resource))
        error = ksettle__error_nomem();
    if (error) {
        if (error->code == KSETTLE_ENOKIND && !is_served_in_another_version(source))
            weigh_removal(source);
        end_attempt(source, error);
        return;
    }
    source->resource_gone = false;
    send_attempt(source);
}

/* Not as the user spelt it: a bare name could now be another group's. */
static void look_up_again(ksettle__source *source)
{
    const ksettle_resource *gone = source->scope.resource;
    ksettle__buffer *spelling = &source->target;
    ksettle__buffer_clear(spelling);
    if (source->scope.keeps_version
            ? ksettle__buffer_puts(spelling, gone->name)
            : ksettle__buffer_printf(spelling, "%s.%s", gone->plural, gone->group))
        ksettle__lookup_start(source->client, &source->lookup, spelling->data);
    else
        end_attempt(source, ksettle__error_nomem());
}

static bool can_upgrade(ksettle__source *source)
{
    if (source->mirror.reflector.phase == KSETTLE__PHASE_LIST ||
        source->mirror.reflector.opts.transport == KSETTLE_TRANSPORT_HTTP)
        return false;
    write_selection(&source->scope, &source->target);
    ksettle__buffer_printf(&source->target, "%*s", WATCH_PARAMS_SIZE, "");
    return ksettle__net_can_upgrade(source->client->net, ksettle__buffer_text(&source->target));
}

static void begin_attempt(ksettle__source *source)
{
    ksettle__mirror_begin(&source->mirror, now_ms(source), can_upgrade(source));
    source->paused = false;
    if (source->resource_gone)
        look_up_again(source);
    else
        send_attempt(source);
}

bool ksettle__source_init(ksettle__source *source, ksettle_client *client,
                          const ksettle__scope *scope, ksettle__task *on_input)
{
    static const ksettle__call_handler handler = {
        .on_accepted = on_accepted, .on_data = on_data, .on_pong = on_pong, .on_end = on_call_end};
    static const ksettle__call_handler read_handler = {
        .on_accepted = on_read_accepted, .on_data = on_read_data, .on_end = on_read_end};
    const ksettle__mirror_opts mirror_opts = {
        .reflector.transport =
            scope->shares_connection ? KSETTLE_TRANSPORT_HTTP : client->watch_transport,
        .reflector.max_backoff_ms = client->max_backoff_ms,
        .reflector.request_timeout_ms = client->request_timeout_ms,
        .reflector.seed = ksettle__random_next(&client->random),
        .sieve = scope->sieve,
        .shard = scope->shard,
        .shard_count = scope->shard_count,
    };
    *source = (ksettle__source){.scope = *scope, .client = client, .on_input = on_input};
    ksettle__mirror_init(&source->mirror, &mirror_opts);
    ksettle__call_init(&source->call, client, &handler);
    ksettle__call_init(&source->read, client, &read_handler);
    ksettle__lookup_init(&source->lookup, on_looked_up);

    source->strings =
        ksettle__list_copy(KSETTLE_LIST(scope->ns, scope->label_selector, scope->field_selector));
    if (!source->strings)
        return false;
    source->scope.ns = source->strings[0];
    source->scope.label_selector = source->strings[1];
    source->scope.field_selector = source->strings[2];
    return use_resource(source, scope->resource);
}

void ksettle__source_free(ksettle__source *source)
{
    ksettle__mirror_free(&source->mirror);
    ksettle__decoder_release(source->decoder);
    ksettle__buffer_free(&source->target);
    ksettle__buffer_free(&source->read_target);
    free(source->strings);
}

static void cancel_attempt(ksettle__source *source)
{
    ksettle__call_cancel(&source->call);
    ksettle__lookup_cancel(&source->lookup);
}

void ksettle__source_stop(ksettle__source *source)
{
    cancel_attempt(source);
    ksettle__call_cancel(&source->read);
}

bool ksettle__source_is_fresh(ksettle__source *source)
{
    const ksettle__reflector *reflector = &source->mirror.reflector;
    if (reflector->fresh && ksettle__clock_read(&source->client->dispatcher.clock) <
                                ksettle__reflector_stale_ms(reflector))
        return true;
    notify(source);
    return false;
}

ksettle__step ksettle__source_step(ksettle__source *source)
{
    for (;;) {
        const ksettle__step step = ksettle__mirror_step(&source->mirror, now_ms(source));
        if (source->reading && source->mirror.confirmation.state != KSETTLE__CONFIRMATION_READING) {
            ksettle__call_cancel(&source->read);
            source->reading = false;
        }
        if (step.type == KSETTLE__STEP_BEGIN) {
            begin_attempt(source);
        } else if (step.type == KSETTLE__STEP_READ) {
            send_read(source);
        } else if (step.type == KSETTLE__STEP_ABANDON) {
            if (step.timed_out && source->call.transfer)
                ksettle__transfer_drop_connections(source->call.transfer);
            cancel_attempt(source);
        } else {
            if (step.type == KSETTLE__STEP_WAIT) {
                source->waiting_bytes = 0;
                set_paused(source, false);
            }
            return step;
        }
    }
}
