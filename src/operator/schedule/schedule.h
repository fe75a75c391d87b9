/*
 * Which key runs when. It does no I/O and has no clock: the caller gives the time.
 *
 * A key is at rest, queued, running or lagging. It lags from the end of a run until the caches show
 * that run's writes, so that the next run does not act on what they replaced. A key at rest is kept
 * for as long as its object is cached, for its count of failures and its memos.
 */
#ifndef KSETTLE_OPERATOR_SCHEDULE_SCHEDULE_H
#define KSETTLE_OPERATOR_SCHEDULE_SCHEDULE_H

#include "base/ring.h"
#include "operator/cache.h"
#include "operator/schedule/queue.h"

typedef struct ksettle__key {
    ksettle__queue_item work;
    struct ksettle__memos *memos; /* what its runs remember: NULL, or one block for free() */

    /* The writes of its last run that the caches have yet to show. */
    ksettle__vector awaited;
    bool awaits_unknown; /* and one that could not be noted, which is never shown */
    ksettle__ring lag_link;
    uint64_t lag_deadline_ms;
    char text[];
} ksettle__key;

/* Why a key is added. */
typedef enum ksettle__add_reason {
    KSETTLE__CHANGED,
    KSETTLE__LISTED,   /* gives way to changes */
    KSETTLE__RESYNCED, /* likewise, and is not for a key that is running or failing */
} ksettle__add_reason;

typedef struct ksettle__schedule ksettle__schedule;

struct ksettle__schedule {
    /* The caller sets these three. */
    const ksettle__cache *primary;
    bool open; /* while it is false, keys that are added are ignored */
    void (*on_lag_expired)(ksettle__schedule *schedule, const ksettle__key *key);

    ksettle__queue queue;
    uint32_t cache_wait_ms;
    uint32_t resync_ms;
    uint64_t next_resync_ms;
    uint64_t recovery_ms;  /* when every key is added, as there was no memory for one */
    ksettle__ring lagging; /* oldest first */
    size_t lagging_count;
    bool caches_changed;
    uint64_t added;
};

/* `opts` has its defaults filled in. */
void ksettle__schedule_init(ksettle__schedule *schedule, const ksettle_controller_opts *opts,
                            uint64_t now_ms);
void ksettle__schedule_free(ksettle__schedule *schedule);

/* With no name, every cached object in `ns`, which may then be NULL for all. */
void ksettle__schedule_add(ksettle__schedule *schedule, const char *ns, const char *name,
                           ksettle__add_reason reason, uint64_t now_ms);

/* Any cache has changed. Returns whether a key is waiting for that. */
bool ksettle__schedule_note_change(ksettle__schedule *schedule);

/* An object has left the primary cache. */
void ksettle__schedule_note_deletion(ksettle__schedule *schedule, const char *ns, const char *name);

/* Resyncs and ends lags as they are due. Returns when next to call it, or KSETTLE__NEVER. */
uint64_t ksettle__schedule_advance(ksettle__schedule *schedule, uint64_t now_ms);

/* The key whose turn it is, and how long it has waited; or NULL. It is running until finished. */
ksettle__key *ksettle__schedule_take(ksettle__schedule *schedule, uint64_t now_ms,
                                     uint64_t *waited_ms);

/* A running key waits for each of `caches` that holds the resource. NULL is an unknown effect. */
void ksettle__key_await(ksettle__key *key, const ksettle__vector *caches,
                        const ksettle__effect *effect);

/* `requeue_ms` is a delay, or KSETTLE__NEVER; it counts only after success. May free the key. */
void ksettle__schedule_finish(ksettle__schedule *schedule, ksettle__key *key,
                              ksettle__outcome outcome, uint64_t requeue_ms, uint64_t now_ms);

#endif
