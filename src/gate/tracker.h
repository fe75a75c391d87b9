/*
 * Watches the pods and events of targets that are not ready, and hands the engine their reports.
 *
 * A tracked item holds the pod watches that it needs. It rests until it or one of its pods changes,
 * and is then due. Those that are due are examined together a moment later.
 */
#ifndef KSETTLE_GATE_TRACKER_H
#define KSETTLE_GATE_TRACKER_H

#include "gate/cluster/pod_watches.h"
#include "gate/engine/engine.h"

typedef struct ksettle__tracker {
    ksettle__engine *engine;
    ksettle__cluster *cluster;

    /* Each tracked item is on one of these. */
    ksettle__ring due;
    ksettle__ring queued; /* there is no room for its watches */
    ksettle__ring resting;

    const ksettle_item *current; /* the one whose report is being handed over */
    uint64_t rest_until_ms;
    uint64_t sweep_ms;
    uint64_t halt_ms; /* when some DaemonSet may have come to a halt */
    bool stopped;
} ksettle__tracker;

void ksettle__tracker_init(ksettle__tracker *tracker, ksettle__engine *engine,
                           ksettle__cluster *cluster);
void ksettle__tracker_free(ksettle__tracker *tracker);

/* An item has changed: starts to track it, makes it due, or lets it go. */
void ksettle__tracker_review(ksettle__tracker *tracker, ksettle_item *item);

/* Makes due the items that one object of a watch bears on; with NULL, all that use the watch. */
void ksettle__tracker_wake(ksettle__tracker *tracker, const ksettle__pod_watch *watch,
                           const ksettle_object *object);

/* Makes due the DaemonSets that were moving when last examined. */
void ksettle__tracker_wake_moving(ksettle__tracker *tracker);

/* Does a bounded share of what is due; the second says when there is more. */
void ksettle__tracker_work(ksettle__tracker *tracker);
uint64_t ksettle__tracker_wake_ms(const ksettle__tracker *tracker);

/* Whether some report is about to be made or changed. */
bool ksettle__tracker_pending(const ksettle__tracker *tracker);

#endif
