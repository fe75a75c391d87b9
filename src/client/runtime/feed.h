/* One source, shared by every informer of a client that follows the same objects. */
#ifndef KSETTLE_RUNTIME_FEED_H
#define KSETTLE_RUNTIME_FEED_H

#include "client/runtime/source.h"

typedef struct ksettle__feed ksettle__feed;
typedef struct ksettle__subscription ksettle__subscription;

/* From a task, for each step that is news. It may end any subscription. */
typedef void (*ksettle__news_fn)(ksettle__subscription *subscription, const ksettle__step *step);

struct ksettle__subscription {
    ksettle__ring link;
    ksettle__feed *feed;
    ksettle__news_fn on_news;
    size_t replay_cursor;
    size_t replayed_states;
};

/*
 * The subscriber is first told of each object already in the cache, and then of its state.
 * Not from inside `on_news`. False without memory.
 */
bool ksettle__feed_subscribe(ksettle_client *client, const ksettle__scope *scope,
                             ksettle__subscription *subscription, ksettle__news_fn on_news);

/* The last to leave stops the watch. The cache is readable until the running callback returns. */
void ksettle__feed_unsubscribe(ksettle__subscription *subscription);

ksettle__source *ksettle__feed_source(ksettle__feed *feed);

/* See ksettle__mirror_relist(). */
uint64_t ksettle__feed_relist(ksettle__feed *feed);

/* See ksettle__mirror_confirm(). */
uint64_t ksettle__feed_confirm(ksettle__feed *feed);

#endif
