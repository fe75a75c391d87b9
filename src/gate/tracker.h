/*
 * Watches what lies beneath the items that need a report, and hands the engine those reports.
 *
 * A tracked item holds the pod watches that it needs. It rests until it or one of its pods changes,
 * or time alone will change its report, and is then due. Those that are due are examined together a
 * moment later. Where watches run short, items that only want causes queue and take turns.
 */
#ifndef KSETTLE_GATE_TRACKER_H
#define KSETTLE_GATE_TRACKER_H

#include "gate/cluster/pod_watches.h"
#include "gate/engine/engine.h"

typedef struct ksettle__tracker {
    ksettle__engine *engine;
    const ksettle__context *context;
    ksettle__cluster *cluster;

    /* Each tracked item is on one of these. */
    ksettle__ring due;
    ksettle__ring queued;
    ksettle__ring resting;
    size_t count;

    const ksettle_item *current; /* the one whose report is being handed over */
    uint64_t rest_until_ms;
    uint64_t recheck_ms;   /* when time next changes some report */
    uint64_t next_turn_ms; /* for those in the queue */
    uint64_t worked_ms;    /* when it last examined anything */
    bool stopped;
} ksettle__tracker;

void ksettle__tracker_init(ksettle__tracker *tracker, const ksettle__context *context,
                           ksettle__cluster *cluster);
void ksettle__tracker_free(ksettle__tracker *tracker);

/* An item has changed: starts to track it, makes it due, or lets it go. */
void ksettle__tracker_review(ksettle__tracker *tracker, ksettle_item *item, uint64_t now_ms);
void ksettle__tracker_drop(ksettle__tracker *tracker, ksettle_item *item, uint64_t now_ms);

/* Makes due the items that one object of a watch bears on; with NULL, all that use the watch. */
void ksettle__tracker_wake(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *object);

/* Makes due, and at once, the items whose reports would change by `until_ms`. */
void ksettle__tracker_recheck(ksettle__tracker *tracker, uint64_t until_ms);

/*
 * Does a bounded share of what is due; the second says when there is more. The API server's clock
 * shows at least `server_unix_ms`, which is 0 if that is not known.
 */
void ksettle__tracker_work(ksettle__tracker *tracker, uint64_t now_ms, int64_t server_unix_ms);
uint64_t ksettle__tracker_wake_ms(const ksettle__tracker *tracker);

/* Whether some report is about to be made or changed. */
bool ksettle__tracker_pending(const ksettle__tracker *tracker);

#endif
