#include "client/runtime/feed.h"

#include "base/error.h"
#include "base/text.h"
#include "client/kube/message.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#define JSON "application/json"
#define PROTOBUF "application/vnd.kubernetes.protobuf"
#define METADATA KSETTLE__AS_METADATA

enum {
    /* Reading stops while this much waits for the callbacks. */
    MAX_WAITING = 512,
    MAX_WAITING_BYTES = 8 * 1024 * 1024,
    /* A generous bound on what a watch adds to its target once its transport is chosen. */
    WATCH_PARAMS_SIZE = 128,
};

static ksettle__feed *feed_of(ksettle__call *call)
{
    return KSETTLE__CONTAINER(call, ksettle__feed, call);
}

static uint64_t now_ms(ksettle__feed *feed)
{
    ksettle__clock *clock = &feed->client->dispatcher.clock;
    ksettle__clock_now(clock, feed->client->loop);
    if (feed->held_until_ms != clock->held_until_ms) {
        feed->held_until_ms = clock->held_until_ms;
        ksettle__reflector_held_up(&feed->mirror.reflector, clock->held_from_ms,
                                   clock->held_until_ms);
    }
    return clock->now_ms;
}

static void set_paused(ksettle__feed *feed, bool paused)
{
    if (feed->paused != paused)
        ksettle__call_pause(&feed->call, paused);
    feed->paused = paused;
}

static void wake(ksettle__feed *feed)
{
    ksettle__task_post(&feed->client->dispatcher, &feed->task);
}

static int on_accepted(ksettle__call *call, const ksettle__head *head, ksettle_error **error)
{
    ksettle__feed *feed = feed_of(call);
    feed->removal_suspected = false;
    wake(feed); /* the deadline has changed */
    return ksettle__mirror_opened(&feed->mirror, now_ms(feed), feed->decoder,
                                  ksettle__text_starts_with(head->content_type, PROTOBUF), error);
}

static int on_data(ksettle__call *call, const char *data, size_t size, bool ends_message,
                   ksettle_error **error)
{
    ksettle__feed *feed = feed_of(call);
    const int rc =
        ksettle__mirror_received(&feed->mirror, now_ms(feed), data, size, ends_message, error);
    feed->waiting_bytes += size;
    if (feed->mirror.inbox.count >= MAX_WAITING ||
        (feed->waiting_bytes >= MAX_WAITING_BYTES && call->opts.transfer.pausable))
        set_paused(feed, true);
    wake(feed);
    return rc;
}

static void on_pong(ksettle__call *call)
{
    ksettle__feed *feed = feed_of(call);
    ksettle__mirror_heard(&feed->mirror, now_ms(feed));
    wake(feed); /* it may have come too late */
}

/* Takes the error. */
static void end_attempt(ksettle__call *call, ksettle_error *error)
{
    ksettle__feed *feed = feed_of(call);
    const ksettle__resource *resource = feed->scope.resource;
    const bool listing = feed->mirror.reflector.phase == KSETTLE__PHASE_LIST;
    if (error && error->code == KSETTLE_ENOTFOUND && listing)
        feed->resource_gone = true;
    /* The server's own words name the resource, unless it is one that cannot be listed. */
    if (error && (!*error->reason || strcmp(error->reason, "MethodNotAllowed") == 0) &&
        error->code != KSETTLE_ENOKIND)
        ksettle__error_prefix(&error, "cannot %s %s", listing ? "list" : "watch", resource->plural);
    ksettle__mirror_ended(&feed->mirror, now_ms(feed), error);
    ksettle_error_free(error);
    wake(feed);
}

static const char *accept_header(const ksettle__feed *feed, bool listing, bool metadata_will_do)
{
    const bool protobuf =
        !feed->client->json_only && ksettle__decoder_takes_protobuf(feed->decoder);
    /* Without protobuf, and then with it. */
    static const char *const whole[] = {"Accept: " JSON, "Accept: " PROTOBUF "," JSON};
    static const char *const list[] = {"Accept: " JSON METADATA "List," JSON,
                                       "Accept: " PROTOBUF METADATA "List," JSON METADATA
                                       "List," JSON};
    static const char *const events[] = {"Accept: " JSON METADATA "," JSON,
                                         "Accept: " PROTOBUF METADATA "," JSON METADATA "," JSON};
    if (feed->scope.detail != KSETTLE_DETAIL_METADATA && !metadata_will_do)
        return whole[protobuf];
    if (listing)
        return list[protobuf];
    return events[protobuf];
}

static void write_selection(const ksettle__feed_scope *scope, ksettle__buffer *target)
{
    ksettle__buffer_clear(target);
    ksettle__url_collection(target, scope->resource, scope->ns);
    ksettle__url_param(target, "labelSelector", scope->label_selector);
    ksettle__url_param(target, "fieldSelector", scope->field_selector);
}

static void send_get(const ksettle__feed *feed, ksettle__call *call, const ksettle__buffer *target,
                     ksettle__call_opts opts)
{
    opts.transfer.method = "GET";
    opts.transfer.target = target->data;
    opts.transfer.replayable = true;
    opts.paced = feed->scope.shares_connection;
    if (target->failed)
        call->handler->on_end(call, ksettle__error_nomem());
    else
        ksettle__call_start(call, &opts);
}

static void send_attempt(ksettle__feed *feed)
{
    const ksettle__attempt *attempt = &feed->mirror.reflector.attempt;
    const bool listing = attempt->phase == KSETTLE__PHASE_LIST;
    ksettle__buffer *target = &feed->target;
    write_selection(&feed->scope, target);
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
    /* A page is small enough to wait in memory. */
    const bool pausable = listing ? attempt->page_size == 0 : !feed->scope.shares_connection;
    const ksettle__call_opts opts = {
        .transfer.websocket = attempt->websocket,
        .transfer.gzip = listing && feed->client->compress,
        .transfer.pausable = pausable,
        .transfer.head_timeout_ms = attempt->head_timeout_ms,
        .transfer.idle_timeout_ms = attempt->idle_timeout_ms,
        .accept = accept_header(feed, listing, false),
    };
    send_get(feed, &feed->call, target, opts);
}

static ksettle__feed *feed_of_read(ksettle__call *call)
{
    return KSETTLE__CONTAINER(call, ksettle__feed, read);
}

static int on_read_accepted(ksettle__call *call, const ksettle__head *head, ksettle_error **error)
{
    ksettle__feed *feed = feed_of_read(call);
    return ksettle__mirror_read_opened(&feed->mirror, feed->decoder,
                                       ksettle__text_starts_with(head->content_type, PROTOBUF),
                                       error);
}

static int on_read_data(ksettle__call *call, const char *data, size_t size, bool ends_message,
                        ksettle_error **error)
{
    (void)ends_message;
    return ksettle__mirror_read_received(&feed_of_read(call)->mirror, data, size, error);
}

static void on_read_end(ksettle__call *call, ksettle_error *error)
{
    ksettle__feed *feed = feed_of_read(call);
    feed->reading = false;
    ksettle__mirror_read_ended(&feed->mirror, now_ms(feed), error);
    ksettle_error_free(error);
    wake(feed);
}

static void send_read(ksettle__feed *feed)
{
    ksettle__buffer *target = &feed->read_target;
    write_selection(&feed->scope, target);
    ksettle__url_param_number(target, "limit", KSETTLE__PAGE_SIZE);
    ksettle__url_param(target, "continue",
                       ksettle__buffer_text(&feed->mirror.confirmation.continue_token));
    const ksettle__call_opts opts = {
        .transfer.gzip = feed->client->compress,
        .transfer.head_timeout_ms = feed->client->request_timeout_ms,
        .transfer.idle_timeout_ms = feed->client->request_timeout_ms,
        .accept = accept_header(feed, true,
                                !feed->scope.filter.keeps || feed->scope.filter.reads_metadata),
    };
    assert(!feed->reading);
    feed->reading = true;
    send_get(feed, &feed->read, target, opts);
}

static bool use_resource(ksettle__feed *feed, const ksettle__resource *resource)
{
    ksettle__decoder *decoder =
        ksettle__decoder_new(resource->api_version, resource->kind, feed->scope.detail);
    if (!decoder || !ksettle__decoder_keep(decoder, feed->paths, feed->scope.owner_kind)) {
        ksettle__decoder_release(decoder);
        return false;
    }
    ksettle__decoder_release(feed->decoder);
    feed->decoder = decoder;
    feed->scope.resource = resource;
    return true;
}

/* In any version, but not as the user spelt it: a bare name could now be another group's. */
static const char *spell_with_group(ksettle__feed *feed)
{
    const ksettle__resource *resource = feed->scope.resource;
    ksettle__text_format(feed->spelling, sizeof feed->spelling, "%s.%s", resource->plural,
                         resource->group);
    return feed->spelling;
}

static bool is_served_in_another_version(ksettle__feed *feed)
{
    const ksettle__resource *other = ksettle__resource_find(feed->client, spell_with_group(feed));
    return other && other->namespaced == feed->scope.resource->namespaced;
}

/*
 * A definition takes its objects with it. But a balancer may answer 404 while a server restarts,
 * and that server's discovery is then incomplete for a moment. So both are asked once more.
 */
static void suspect_removal(ksettle__feed *feed)
{
    if (feed->removal_suspected)
        ksettle__mirror_empty(&feed->mirror);
    else
        feed->resource_gone = false;
    feed->removal_suspected = true;
}

/* A definition that was deleted may come back with another version. */
static void on_looked_up(ksettle__lookup *lookup, const ksettle__resource *resource,
                         ksettle_error *error)
{
    ksettle__feed *feed = KSETTLE__CONTAINER(lookup, ksettle__feed, lookup);
    const ksettle__resource *old = feed->scope.resource;
    if (resource && resource->namespaced != old->namespaced)
        error = ksettle__error_new(KSETTLE_ENOKIND, "the scope of %s has changed", old->name);
    else if (resource && resource != old && !use_resource(feed, resource))
        error = ksettle__error_nomem();
    if (error) {
        if (error->code == KSETTLE_ENOKIND && !is_served_in_another_version(feed))
            suspect_removal(feed);
        end_attempt(&feed->call, error);
        return;
    }
    feed->resource_gone = false;
    send_attempt(feed);
}

static bool can_upgrade(ksettle__feed *feed)
{
    if (feed->mirror.reflector.phase == KSETTLE__PHASE_LIST ||
        feed->mirror.reflector.opts.transport == KSETTLE_TRANSPORT_HTTP)
        return false;
    write_selection(&feed->scope, &feed->target);
    ksettle__buffer_printf(&feed->target, "%*s", WATCH_PARAMS_SIZE, "");
    return ksettle__net_can_upgrade(feed->client->net, ksettle__buffer_text(&feed->target));
}

static void cancel_attempt(ksettle__feed *feed)
{
    ksettle__call_cancel(&feed->call);
    ksettle__lookup_cancel(&feed->lookup);
}

bool ksettle__feed_is_fresh(ksettle__feed *feed)
{
    if (ksettle__mirror_is_fresh(&feed->mirror,
                                 ksettle__clock_read(&feed->client->dispatcher.clock)))
        return true;
    wake(feed);
    return false;
}

/* The mirror's next step to report or to wait for; the others are carried out. */
static ksettle__step next_step(ksettle__feed *feed)
{
    for (;;) {
        const ksettle__step step = ksettle__mirror_step(&feed->mirror, now_ms(feed));
        if (feed->reading && feed->mirror.confirmation.state != KSETTLE__CONFIRMATION_READING) {
            ksettle__call_cancel(&feed->read);
            feed->reading = false;
        }
        if (step.type == KSETTLE__STEP_BEGIN) {
            ksettle__mirror_begin(&feed->mirror, now_ms(feed), can_upgrade(feed));
            feed->paused = false;
            if (!feed->resource_gone)
                send_attempt(feed);
            else if (feed->scope.keeps_version)
                ksettle__lookup_start(feed->client, &feed->lookup, feed->scope.resource->name);
            else
                ksettle__lookup_start(feed->client, &feed->lookup, spell_with_group(feed));
        } else if (step.type == KSETTLE__STEP_READ) {
            send_read(feed);
        } else if (step.type == KSETTLE__STEP_ABANDON) {
            if (step.timed_out && feed->call.transfer)
                ksettle__transfer_drop_connections(feed->call.transfer);
            cancel_attempt(feed);
        } else {
            if (step.type == KSETTLE__STEP_WAIT) {
                feed->waiting_bytes = 0;
                set_paused(feed, false);
            }
            return step;
        }
    }
}

static ksettle__subscription *subscription_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle__subscription, link);
}

static bool is_part_of_state(const ksettle__mirror *mirror, ksettle__mirror_step_type type)
{
    switch (type) {
    case KSETTLE__STEP_ERROR:
        return mirror->last_error && !mirror->error_unreported;
    case KSETTLE__STEP_SYNCED:
        return mirror->synced_list > 0;
    default:
        return mirror->fresh;
    }
}

/* A failure is reported first, unless the newcomer is already being told of the state. */
static ksettle__subscription *next_newcomer(const ksettle__feed *feed)
{
    if (ksettle__ring_empty(&feed->newcomers))
        return NULL;
    ksettle__subscription *first = subscription_of(feed->newcomers.next);
    if (first->replayed_states == 0 && ksettle__mirror_has_failure(&feed->mirror))
        return NULL;
    return first;
}

/* The mirror takes no other step meanwhile, so the store holds still and no snapshot is needed. */
static void replay_one(ksettle__feed *feed, ksettle__subscription *newcomer)
{
    static const ksettle__mirror_step_type states[] = {KSETTLE__STEP_ERROR, KSETTLE__STEP_FRESHNESS,
                                                       KSETTLE__STEP_SYNCED};
    const ksettle__mirror *mirror = &feed->mirror;
    const ksettle__slot *slot =
        ksettle__table_next(&mirror->store.objects, &newcomer->replay_cursor);
    if (slot) {
        newcomer->on_step(
            newcomer, &(ksettle__step){.type = KSETTLE__STEP_CHANGE, .change.after = slot->item});
    } else if (newcomer->replayed_states < KSETTLE__COUNT(states)) {
        const ksettle__step step = {.type = states[newcomer->replayed_states++]};
        if (is_part_of_state(mirror, step.type))
            newcomer->on_step(newcomer, &step);
    } else {
        ksettle__ring_remove(&newcomer->link);
        ksettle__ring_append(&feed->subscribers, &newcomer->link);
    }
}

/* The task is posted before any callback, since one of them may retire it. */
static void advance(ksettle__task *task)
{
    ksettle__feed *feed = KSETTLE__CONTAINER(task, ksettle__feed, task);
    ksettle__subscription *newcomer = next_newcomer(feed);
    if (newcomer) {
        wake(feed);
        replay_one(feed, newcomer);
        return;
    }
    const ksettle__step step = next_step(feed);
    if (step.type != KSETTLE__STEP_WAIT) {
        wake(feed);
        feed->next_to_tell = feed->subscribers.next;
        while (feed->next_to_tell != &feed->subscribers) {
            ksettle__subscription *subscription = subscription_of(feed->next_to_tell);
            feed->next_to_tell = feed->next_to_tell->next;
            subscription->on_step(subscription, &step);
        }
    } else if (step.wake_ms != UINT64_MAX && ksettle__ring_empty(&task->link)) {
        ksettle__task_post_at(
            &feed->client->dispatcher, task,
            ksettle__clock_to_loop(&feed->client->dispatcher.clock, step.wake_ms));
    }
}

static void destroy(ksettle__task *task)
{
    ksettle__feed *feed = KSETTLE__CONTAINER(task, ksettle__feed, task);
    if (ksettle__store_free_some(&feed->mirror.store)) {
        ksettle__task_retire(&feed->client->dispatcher, task, destroy);
        return;
    }
    ksettle__mirror_free(&feed->mirror);
    ksettle__decoder_release(feed->decoder);
    ksettle__buffer_free(&feed->target);
    ksettle__buffer_free(&feed->read_target);
    free(feed->strings);
    free(feed->paths);
    free(feed);
}

static bool same_scope(const ksettle__feed_scope *a, const ksettle__feed_scope *b)
{
    const size_t path_count = ksettle__list_count(a->paths);
    bool same_paths = path_count == ksettle__list_count(b->paths);
    for (size_t i = 0; same_paths && i < path_count; i++)
        same_paths = strcmp(a->paths[i], b->paths[i]) == 0;
    return same_paths && ksettle__text_equal(a->owner_kind, b->owner_kind) &&
           a->resource == b->resource && a->detail == b->detail && a->shard == b->shard &&
           a->shard_count == b->shard_count && a->filter.keeps == b->filter.keeps &&
           a->filter.arg == b->filter.arg && a->filter.reads_metadata == b->filter.reads_metadata &&
           a->shares_connection == b->shares_connection && strcmp(a->ns, b->ns) == 0 &&
           strcmp(a->label_selector, b->label_selector) == 0 &&
           strcmp(a->field_selector, b->field_selector) == 0;
}

/* Copies the scope, whose strings must not be NULL. NULL without memory. */
static ksettle__feed *new_feed(ksettle_client *client, const ksettle__feed_scope *scope)
{
    static const ksettle__call_handler handler = {
        .on_accepted = on_accepted, .on_data = on_data, .on_pong = on_pong, .on_end = end_attempt};
    static const ksettle__call_handler read_handler = {
        .on_accepted = on_read_accepted, .on_data = on_read_data, .on_end = on_read_end};
    const ksettle__mirror_opts mirror_opts = {
        .reflector.transport =
            scope->shares_connection ? KSETTLE_TRANSPORT_HTTP : client->watch_transport,
        .reflector.max_backoff_ms = client->max_backoff_ms,
        .reflector.request_timeout_ms = client->request_timeout_ms,
        .reflector.seed = ksettle__random_next(&client->random),
        .reflector.polls = strcmp(scope->resource->name, "componentstatuses.v1.") == 0,
        .reflector.lists_metadata = scope->detail == KSETTLE_DETAIL_METADATA,
        .filter = scope->filter,
        .shard = scope->shard,
        .shard_count = scope->shard_count,
    };
    ksettle__feed *feed = malloc(sizeof *feed);
    if (!feed)
        return NULL;
    *feed = (ksettle__feed){.scope = *scope, .client = client};
    ksettle__mirror_init(&feed->mirror, &mirror_opts);
    feed->strings =
        ksettle__list_copy(KSETTLE_LIST(scope->ns, scope->label_selector, scope->field_selector));
    feed->scope.paths = feed->paths = ksettle__list_copy(scope->paths);
    if (!feed->strings || !feed->paths || !use_resource(feed, scope->resource)) {
        destroy(&feed->task);
        return NULL;
    }
    feed->scope.ns = feed->strings[0];
    feed->scope.label_selector = feed->strings[1];
    feed->scope.field_selector = feed->strings[2];
    ksettle__call_init(&feed->call, client, &handler);
    ksettle__call_init(&feed->read, client, &read_handler);
    ksettle__lookup_init(&feed->lookup, on_looked_up);
    ksettle__task_init(&feed->task, advance);
    ksettle__ring_init(&feed->subscribers);
    ksettle__ring_init(&feed->newcomers);
    ksettle__ring_append(&client->feeds, &feed->link);
    return feed;
}

bool ksettle__feed_subscribe(ksettle_client *client, const ksettle__feed_scope *scope,
                             ksettle__subscription *subscription, ksettle__step_cb on_step)
{
    ksettle__feed *feed = NULL;
    KSETTLE__RING_EACH (link, &client->feeds) {
        ksettle__feed *known = KSETTLE__CONTAINER(link, ksettle__feed, link);
        if (same_scope(&known->scope, scope)) {
            feed = known;
            break;
        }
    }
    if (!feed && !(feed = new_feed(client, scope)))
        return false;
    feed->scope.keeps_version |= scope->keeps_version;
    *subscription = (ksettle__subscription){.feed = feed, .on_step = on_step};
    ksettle__ring_append(&feed->newcomers, &subscription->link);
    wake(feed);
    return true;
}

void ksettle__feed_unsubscribe(ksettle__subscription *subscription)
{
    ksettle__feed *feed = subscription->feed;
    if (feed->next_to_tell == &subscription->link)
        feed->next_to_tell = subscription->link.next;
    ksettle__ring_remove(&subscription->link);
    if (ksettle__ring_empty(&feed->subscribers) && ksettle__ring_empty(&feed->newcomers)) {
        ksettle__ring_remove(&feed->link);
        cancel_attempt(feed);
        ksettle__call_cancel(&feed->read);
        ksettle__task_retire(&feed->client->dispatcher, &feed->task, destroy);
    }
}

uint64_t ksettle__feed_relist(ksettle__feed *feed)
{
    wake(feed);
    return ksettle__mirror_relist(&feed->mirror);
}

uint64_t ksettle__feed_confirm(ksettle__feed *feed)
{
    wake(feed);
    return ksettle__mirror_confirm(&feed->mirror);
}
