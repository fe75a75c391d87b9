#include "client/runtime/feed.h"

#include "client/runtime/client.h"

#include <stdlib.h>
#include <string.h>

struct ksettle__feed {
    ksettle__ring link; /* in the client */
    ksettle__task task; /* gives one piece of news each time that it runs */
    ksettle__source source;
    ksettle__ring subscribers;
    ksettle__ring newcomers;     /* still being told of the present state */
    ksettle__ring *next_to_tell; /* a callback may end that subscription too */
};

static ksettle__subscription *subscription_of(ksettle__ring *link)
{
    return KSETTLE__CONTAINER(link, ksettle__subscription, link);
}

static ksettle__dispatcher *dispatcher_of(const ksettle__feed *feed)
{
    return &feed->source.client->dispatcher;
}

static bool is_part_of_state(const ksettle__mirror *mirror, ksettle__step_type type)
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

/* Bad news goes first, except while a newcomer is told of the state that it would outdate. */
static ksettle__subscription *next_newcomer(const ksettle__feed *feed)
{
    if (ksettle__ring_empty(&feed->newcomers))
        return NULL;
    ksettle__subscription *first = subscription_of(feed->newcomers.next);
    return first->replayed_states == 0 && ksettle__mirror_has_bad_news(&feed->source.mirror)
               ? NULL
               : first;
}

/* The mirror takes no other step meanwhile, so the store holds still and no snapshot is needed. */
static void replay_one(ksettle__feed *feed, ksettle__subscription *newcomer)
{
    static const ksettle__step_type states[] = {KSETTLE__STEP_ERROR, KSETTLE__STEP_FRESHNESS,
                                                KSETTLE__STEP_SYNCED};
    const ksettle__mirror *mirror = &feed->source.mirror;
    const ksettle__slot *slot =
        ksettle__table_next(&mirror->store.objects, &newcomer->replay_cursor);
    if (slot) {
        newcomer->on_news(
            newcomer, &(ksettle__step){.type = KSETTLE__STEP_CHANGE, .change.after = slot->item});
    } else if (newcomer->replayed_states < KSETTLE__COUNT(states)) {
        const ksettle__step step = {.type = states[newcomer->replayed_states++]};
        if (is_part_of_state(mirror, step.type))
            newcomer->on_news(newcomer, &step);
    } else {
        ksettle__ring_remove(&newcomer->link);
        ksettle__ring_append(&feed->subscribers, &newcomer->link);
    }
}

static void tell_all(ksettle__feed *feed, const ksettle__step *step)
{
    for (feed->next_to_tell = feed->subscribers.next; feed->next_to_tell != &feed->subscribers;) {
        ksettle__subscription *subscription = subscription_of(feed->next_to_tell);
        feed->next_to_tell = feed->next_to_tell->next;
        subscription->on_news(subscription, step);
    }
}

/* The task is posted before any callback, since one of them may retire it. */
static void advance(ksettle__task *task)
{
    ksettle__feed *feed = KSETTLE__CONTAINER(task, ksettle__feed, task);
    ksettle__subscription *newcomer = next_newcomer(feed);
    if (newcomer) {
        ksettle__task_post(dispatcher_of(feed), task);
        replay_one(feed, newcomer);
        return;
    }
    const ksettle__step step = ksettle__source_step(&feed->source);
    if (step.type != KSETTLE__STEP_WAIT) {
        ksettle__task_post(dispatcher_of(feed), task);
        tell_all(feed, &step);
    } else if (step.wake_ms != UINT64_MAX && ksettle__ring_empty(&task->link)) {
        ksettle__task_post_at(dispatcher_of(feed), task,
                              ksettle__clock_to_loop(&dispatcher_of(feed)->clock, step.wake_ms));
    }
}

static void destroy(ksettle__task *task)
{
    ksettle__feed *feed = KSETTLE__CONTAINER(task, ksettle__feed, task);
    if (ksettle__store_shed(&feed->source.mirror.store)) {
        ksettle__task_retire(dispatcher_of(feed), task, destroy);
        return;
    }
    ksettle__source_free(&feed->source);
    free(feed);
}

static bool same_scope(const ksettle__scope *a, const ksettle__scope *b)
{
    return a->resource == b->resource && a->detail == b->detail && a->shard == b->shard &&
           a->shard_count == b->shard_count && a->sieve.arg == b->sieve.arg &&
           a->shares_connection == b->shares_connection && strcmp(a->ns, b->ns) == 0 &&
           strcmp(a->label_selector, b->label_selector) == 0 &&
           strcmp(a->field_selector, b->field_selector) == 0;
}

static ksettle__feed *find_or_start(ksettle_client *client, const ksettle__scope *scope)
{
    KSETTLE__RING_EACH (link, &client->feeds) {
        ksettle__feed *feed = KSETTLE__CONTAINER(link, ksettle__feed, link);
        if (same_scope(&feed->source.scope, scope))
            return feed;
    }
    ksettle__feed *feed = calloc(1, sizeof *feed);
    if (!feed)
        return NULL;
    if (!ksettle__source_init(&feed->source, client, scope, &feed->task)) {
        destroy(&feed->task);
        return NULL;
    }
    ksettle__task_init(&feed->task, advance);
    ksettle__ring_init(&feed->subscribers);
    ksettle__ring_init(&feed->newcomers);
    ksettle__ring_append(&client->feeds, &feed->link);
    return feed;
}

bool ksettle__feed_subscribe(ksettle_client *client, const ksettle__scope *scope,
                             ksettle__subscription *subscription, ksettle__news_fn on_news)
{
    ksettle__feed *feed = find_or_start(client, scope);
    if (!feed)
        return false;
    feed->source.scope.keeps_version |= scope->keeps_version;
    *subscription = (ksettle__subscription){.feed = feed, .on_news = on_news};
    ksettle__ring_append(&feed->newcomers, &subscription->link);
    ksettle__task_post(dispatcher_of(feed), &feed->task);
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
        ksettle__source_stop(&feed->source);
        ksettle__task_retire(dispatcher_of(feed), &feed->task, destroy);
    }
}

ksettle__source *ksettle__feed_source(ksettle__feed *feed)
{
    return &feed->source;
}

uint64_t ksettle__feed_relist(ksettle__feed *feed)
{
    ksettle__task_post(dispatcher_of(feed), &feed->task);
    return ksettle__mirror_relist(&feed->source.mirror);
}

uint64_t ksettle__feed_confirm(ksettle__feed *feed)
{
    ksettle__task_post(dispatcher_of(feed), &feed->task);
    return ksettle__mirror_confirm(&feed->source.mirror);
}
