/* Joins one context of the engine to its cluster: needs go down, and what is seen comes up. */
#ifndef KSETTLE_GATE_WIRING_H
#define KSETTLE_GATE_WIRING_H

#include "client/runtime/child.h"
#include "gate/tracker.h"

typedef struct ksettle__wiring {
    ksettle__context *context;
    ksettle__cluster cluster;
    ksettle__cluster_handler handler;
    ksettle__tracker tracker;
    ksettle__child child; /* for its owner */
} ksettle__wiring;

/* The context has its targets. The two callbacks are those of ksettle__cluster_handler. */
void ksettle__wiring_init(ksettle__wiring *wiring, ksettle__context *context,
                          ksettle_client *client, void (*on_turn_end)(ksettle__cluster *),
                          void (*on_wake)(ksettle__cluster *));
void ksettle__wiring_free(ksettle__wiring *wiring);

/* Starts whatever lookups, watches and reads the engine has come to need, in any context. */
int ksettle__wiring_meet_needs(ksettle__engine *engine, ksettle_error **error);

/* Fails with KSETTLE_EINVAL for what can be seen to be wrong once the needs have first been met. */
int ksettle__wiring_check(const ksettle__wiring *wiring, ksettle_error **error);

static inline ksettle__wiring *ksettle__wiring_of(ksettle__cluster *cluster)
{
    return KSETTLE__CONTAINER(cluster, ksettle__wiring, cluster);
}

#endif
