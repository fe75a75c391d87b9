/*
 * Looks beneath unfinished items. Each has a probe, which holds the taps that it needs. A change
 * in a tap makes the probe due, and due probes are diagnosed together a moment later.
 */
#ifndef KSETTLE_GATE_INQUIRY_H
#define KSETTLE_GATE_INQUIRY_H

#include "base/ring.h"
#include "base/vector.h"
#include "gate/taps.h"

typedef struct ksettle__inquiry {
    ksettle__vector taps;

    /* Each probe is on one of these. */
    ksettle__ring due;
    ksettle__ring crowded_out; /* there was no room for its taps */
    ksettle__ring resting;

    const ksettle_item *current; /* the one whose findings are being told */
    uint64_t rest_until_ms;
    uint64_t sweep_ms;
    uint64_t halt_ms; /* when some DaemonSet may have come to a halt */
    bool stopped;
} ksettle__inquiry;

void ksettle__inquiry_init(ksettle__inquiry *inquiry);
void ksettle__inquiry_stop(ksettle_gate *gate);
void ksettle__inquiry_free(ksettle_gate *gate);

/* Gives an item that has changed a probe, makes it due, or takes it away. */
void ksettle__inquiry_review(ksettle_gate *gate, ksettle_item *item);

/* Make due the probes that one object of a tap bears on, and all that use the tap. */
void ksettle__inquiry_trace(const ksettle__tap *tap, const ksettle_object *object);
void ksettle__inquiry_wake_users(const ksettle__tap *tap);

/* Makes due the DaemonSets that were moving when last examined. */
void ksettle__inquiry_wake_movers(ksettle_gate *gate);

/* Does a bounded share of what is due; the second says when there is more. */
void ksettle__inquiry_work(ksettle_gate *gate);
uint64_t ksettle__inquiry_wake_ms(const ksettle_gate *gate);

/* The state of the taps (taps.c). The last three concern only those that draining depends on. */
bool ksettle__inquiry_pending(const ksettle_gate *gate);
bool ksettle__inquiry_stale(const ksettle_gate *gate);
const ksettle_error *ksettle__inquiry_error(const ksettle_gate *gate);
void ksettle__inquiry_relist(ksettle_gate *gate);
bool ksettle__inquiry_confirmed(const ksettle_gate *gate);

#endif
