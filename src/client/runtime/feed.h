/*
 * A mirror with its I/O, shared by every informer of a client that follows the same objects. It
 * builds each list and watch, feeds the replies back, and hands the mirror's steps to subscribers.
 *
 * Its task reports one step each time that it runs. A new subscriber is first told of the present
 * state, and the mirror stands still meanwhile, so that it misses no change and sees none twice.
 */
#ifndef KSETTLE_RUNTIME_FEED_H
#define KSETTLE_RUNTIME_FEED_H

#include "base/text.h"
#include "client/core/mirror.h"
#include "client/runtime/call.h"
#include "client/runtime/client.h"

/* Which objects are followed, and how much of them. */
typedef struct ksettle__feed_scope {
    const ksettle__resource *resource;
    const char *ns; /* "" for all */
    const char *label_selector;
    const char *field_selector;
    ksettle__object_filter filter;
    ksettle_detail detail;
    const char *const *paths; /* this and the next are for ksettle__decoder_keep() */
    const char *owner_kind;
    uint32_t shard;
    uint32_t shard_count;
    bool shares_connection;
    bool keeps_version; /* if the resource goes away, no other version of it will do */
} ksettle__feed_scope;

typedef struct ksettle__feed {
    ksettle__mirror mirror;
    ksettle__feed_scope scope;
    ksettle_client *client;
    ksettle__ring link; /* in the client */
    ksettle__task task; /* posted when the mirror may have a step */

    ksettle__ring subscribers;
    ksettle__ring newcomers;     /* still being told of the present state */
    ksettle__ring *next_to_tell; /* a callback may end that subscription too */

    const char **strings; /* these two hold those of the scope */
    const char **paths;
    ksettle__decoder *decoder;
    ksettle__call call;
    ksettle__lookup lookup;
    char spelling[KSETTLE__SPELLING_SIZE]; /* for that */
    ksettle__buffer target;
    ksettle__call read; /* a page of the confirmation */
    ksettle__buffer read_target;
    bool reading;
    uint64_t held_until_ms; /* of the last hold-up that the mirror was told of */
    size_t waiting_bytes;   /* read since the mirror last had nothing to report */
    bool paused;
    bool resource_gone;
    bool removal_suspected;
} ksettle__feed;

/* Whether the cache is fresh by the clock, however long ago the last step was. */
bool ksettle__feed_is_fresh(ksettle__feed *feed);

typedef struct ksettle__subscription ksettle__subscription;

/* From a task, for each step that is reported. It may end any subscription. */
typedef void (*ksettle__step_cb)(ksettle__subscription *subscription, const ksettle__step *step);

struct ksettle__subscription {
    ksettle__ring link;
    ksettle__feed *feed;
    ksettle__step_cb on_step;
    size_t replay_cursor;
    size_t replayed_states;
};

/*
 * The subscriber is first told of each object already in the cache, and then of its state.
 * Not from inside `on_step`. False without memory.
 */
bool ksettle__feed_subscribe(ksettle_client *client, const ksettle__feed_scope *scope,
                             ksettle__subscription *subscription, ksettle__step_cb on_step);

/* The last to leave stops the watch. The cache is readable until the running callback returns. */
void ksettle__feed_unsubscribe(ksettle__subscription *subscription);

/* See ksettle__mirror_relist(). */
uint64_t ksettle__feed_relist(ksettle__feed *feed);

/* See ksettle__mirror_confirm(). */
uint64_t ksettle__feed_confirm(ksettle__feed *feed);

#endif
